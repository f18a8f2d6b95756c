"""What differs between two sets of facts."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any, Literal, NamedTuple, TypeVar

import pyarrow as pa
import pyarrow.compute as pc

from hopline.core.batches import CLAIMS, FROM, KEY, ORIGIN_COLUMNS, SOURCE, TO
from hopline.core.columns import stack, values_of
from hopline.core.values import encode
from hopline.facts.fact_tables import Facts, Subject, identities, is_among, without_columns

Kind = TypeVar("Kind")
Change = Literal["added", "removed", "changed"]

CHANGES: tuple[Change, ...] = ("added", "removed", "changed")
_EXAMPLES = 5


class Difference(NamedTuple):
    """The rows that aren't the same in two sets of facts. Parallel edges go together: all of them, or none."""

    old: Facts
    new: Facts

    @staticmethod
    def between(before: Facts, after: Facts) -> Difference:
        old, new = before.tables, after.tables
        for subject in old.keys() & new.keys():
            changed = _unmatched(old[subject], new[subject])
            for tables in (old, new):
                tables[subject] = tables[subject].filter(is_among(tables[subject], changed))
        return Difference(Facts.of(old), Facts.of(new))

    @property
    def is_empty(self) -> bool:
        return not (self.old.tables or self.new.tables)

    def of_values(self) -> Difference:
        """Without the facts of which only the sources differ, or the lines that they are written on."""
        return Difference.between(*(_without(facts, SOURCE, CLAIMS, *ORIGIN_COLUMNS) for facts in self))

    def touched_keys(self) -> Iterator[tuple[str, pa.ChunkedArray]]:
        """Labels and keys of the nodes that came, went or changed, or that have an edge which did.

        An edge that only moved to another line or file hasn't changed.
        """
        for facts in self:
            yield from ((label, rows[KEY]) for label, rows in facts.nodes.items())
        # Claims hold origins too, and what they say of the edge itself is in its merged properties.
        edges = (_without(Facts(edges=facts.edges), CLAIMS, *ORIGIN_COLUMNS) for facts in self)
        for facts in Difference.between(*edges):
            for triple, rows in facts.edges.items():
                yield triple.source, rows[FROM]
                yield triple.target, rows[TO]

    def rows(self, change: Change) -> Facts:
        """The old rows of what was removed, or the new rows of what was added or changed."""
        shown, other = (self.old, self.new) if change == "removed" else (self.new, self.old)
        others, chosen = other.tables, {}
        for subject, table in shown.tables.items():
            if subject in others:
                in_both = is_among(table, others[subject])
                chosen[subject] = table.filter(in_both if change == "changed" else pc.invert(in_both))
            elif change != "changed":
                chosen[subject] = table
        return Facts.of(chosen)

    def summary(self) -> dict[str, dict[str, Any]]:
        """For `nodes` and `edges`, and each of `CHANGES`, a `count` and the first few `examples`."""
        values = self.of_values()
        found = {change: values.rows(change) for change in CHANGES}
        return {
            "nodes": {change: _tally(Facts(nodes=facts.nodes)) for change, facts in found.items()},
            "edges": {change: _tally(Facts(edges=facts.edges)) for change, facts in found.items()},
        }


def first_rows(table: pa.Table, most: int) -> pa.Table:
    """The first rows by key, or by their two ends."""
    order = [(name, "ascending") for name in identities(table).column_names]
    return table.take(pc.select_k_unstable(identities(table), min(most, len(table)), order))


def _tally(facts: Facts) -> dict[str, Any]:
    examples: list[Any] = []
    for subject, table in sorted(facts.tables.items()):
        if room := _EXAMPLES - len(examples):
            examples += (_named(subject, row) for row in first_rows(identities(table), room).to_pylist())
    return {"count": sum(map(len, facts.tables.values())), "examples": examples}


def _named(subject: Subject, row: Mapping[str, str]) -> str | list[str]:
    if isinstance(subject, str):
        return f"{subject}:{row[KEY]}"
    return [f"{subject.source}:{row[FROM]}", subject.type, f"{subject.target}:{row[TO]}"]


def _without(facts: Facts, *names: str) -> Facts:
    return Facts.of({subject: without_columns(table, names) for subject, table in facts.tables.items()})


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
            yield kind, identities(rows)


def _unmatched(before: pa.Table, after: pa.Table) -> pa.Table:
    if before.equals(after):
        return before.slice(0, 0)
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
