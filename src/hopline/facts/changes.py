"""What differs between two sets of facts."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TypeVar

import pyarrow as pa
import pyarrow.compute as pc

from hopline.core.batches import CLAIMS, FROM, KEY, ORIGIN_COLUMNS, TO
from hopline.core.columns import stack, values_of
from hopline.core.schema import Triple
from hopline.core.values import encode
from hopline.facts.fact_tables import Facts, without_columns

Kind = TypeVar("Kind")


def changed_keys(before: Facts, after: Facts) -> Iterator[tuple[str, pa.ChunkedArray]]:
    """Labels and keys of the nodes that came, went or changed, or that have an edge which did.

    An edge that only moved to another line or file hasn't changed.
    """
    for label, rows in changed_rows(before.nodes, after.nodes):
        yield label, rows[KEY]
    for triple, rows in changed_rows(_without_origins(before), _without_origins(after)):
        yield triple.source, rows[FROM]
        yield triple.target, rows[TO]


def _without_origins(facts: Facts) -> dict[Triple, pa.Table]:
    """Claims hold origins too, and what they say of the edge itself is in its merged properties."""
    return {
        triple: without_columns(table, [*ORIGIN_COLUMNS, CLAIMS]) for triple, table in facts.edges.items()
    }


def changed_rows(
    before: Mapping[Kind, pa.Table], after: Mapping[Kind, pa.Table]
) -> Iterator[tuple[Kind, pa.Table]]:
    """For each label or triple that differs, the keys or ends of the rows that aren't the same in both."""
    for kind in {**before, **after}:
        if kind in before and kind in after:
            rows = _unmatched(before[kind], after[kind])
        else:
            rows = before[kind] if kind in before else after[kind]
        if len(rows):
            yield kind, rows.select([name for name in (KEY, FROM, TO) if name in rows.column_names])


def _unmatched(before: pa.Table, after: pa.Table) -> pa.Table:
    both = stack([before, after])
    # Properties go by number, since Arrow reads a name that starts with a dot as a path, and any name may be taken.
    columns = {
        name if name in (KEY, FROM, TO) else str(at): _groupable(both.column(at))
        for at, name in enumerate(both.column_names)
    }
    signs = pa.chunked_array([pa.repeat(-1, len(before)), pa.repeat(1, len(after))])
    sums = pa.table(columns | {"sign": signs}).group_by(list(columns)).aggregate([("sign", "sum")])
    return sums.filter(pc.not_equal(sums["sign_sum"], 0))


def _groupable(values: pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    return (
        pa.array([encode(value) for value in values_of(values)]) if pa.types.is_list(values.type) else values
    )
