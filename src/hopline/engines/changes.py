"""What differs between two sets of facts."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TypeVar

import pyarrow as pa
import pyarrow.compute as pc

from hopline.core.batches import FROM, KEY, TO
from hopline.core.columns import stack, values_of
from hopline.core.values import encode
from hopline.engines.facts import Facts

Kind = TypeVar("Kind")
_SIGN = "__sign"


def changed_keys(before: Facts, after: Facts) -> Iterator[tuple[str, pa.ChunkedArray]]:
    """Labels and keys of the nodes that came, went or changed, or that have an edge which did."""
    for label, rows in changed_rows(before.nodes, after.nodes):
        yield label, rows[KEY]
    for triple, rows in changed_rows(before.edges, after.edges):
        yield triple.source, rows[FROM]
        yield triple.target, rows[TO]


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
    both = stack(
        [
            table.append_column(_SIGN, pa.repeat(sign, len(table)))
            for table, sign in ((before, -1), (after, 1))
        ]
    )
    both = pa.table({name: _groupable(both[name]) for name in both.column_names})
    sums = both.group_by([name for name in both.column_names if name != _SIGN]).aggregate([(_SIGN, "sum")])
    return sums.filter(pc.not_equal(sums[f"{_SIGN}_sum"], 0))


def _groupable(values: pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    return (
        pa.array([encode(value) for value in values_of(values)]) if pa.types.is_list(values.type) else values
    )
