"""Properties by number. Each label, and each triple, has a run of numbers and a table in the same order."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property
from typing import Any, Generic, TypeVar

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from hopline.core.arrays import NONE, Mask, Numbers, distinct
from hopline.core.columns import stack, values_of
from hopline.core.filters import Filter
from hopline.engines.embedded.index.column_filters import passing

Kind = TypeVar("Kind")


class Blocks(Generic[Kind]):
    """A node's or an edge's number is that of its row, with one exception.

    A delta adds blocks after the built ones, so a label or a triple may have two. A node that it changes gets a
    row there, but keeps its number, which the adjacency holds.
    """

    def __init__(self, kinds: Sequence[Kind], sizes: Sequence[int], table: Callable[[int], pa.Table]) -> None:
        self.kinds, self.sizes = list(kinds), list(sizes)
        self.starts: Numbers = np.cumsum([0, *sizes], dtype=np.intp)
        self.size = int(self.starts[-1])
        self.table = cache(table)
        self.built = self.size
        """How many rows there are without the delta's."""
        self.outdated = NONE
        """The built rows that the delta took out or replaced."""
        self._moved = self._moved_to = NONE

    @staticmethod
    def of(tables: Sequence[tuple[Kind, pa.Table]]) -> Blocks[Kind]:
        # Taking rows from a column in several chunks would join the chunks every time.
        whole = [table.combine_chunks() for _, table in tables]
        return Blocks([kind for kind, _ in tables], [len(table) for table in whole], whole.__getitem__)

    def with_delta(
        self, more: Blocks[Kind], outdated: Numbers, replaced: Numbers | None = None
    ) -> Blocks[Kind]:
        """These blocks and then `more`. `replaced` has, for each row of those, the number that it keeps, or -1."""
        count = len(self.kinds)
        both = Blocks(
            self.kinds + more.kinds,
            self.sizes + more.sizes,
            lambda block: self.table(block) if block < count else more.table(block - count),
        )
        both.built, both.outdated = self.size, outdated
        if replaced is not None:
            both._moved, both._moved_to = replaced[replaced >= 0], np.flatnonzero(replaced >= 0) + self.size
        return both

    def rows_holding(self, items: Numbers) -> Numbers:
        return items + self._distances.take(items) if len(self._moved) else items

    def numbers_of(self, rows: Numbers) -> Numbers:
        """The number of what each row holds, or -1 for an outdated row."""
        if not len(self.outdated):
            return rows
        return np.where(self._is_outdated.take(rows), -1, rows + self._distances.take(rows))

    def by_number(self, chosen_rows: Mask) -> Mask:
        """Turns a mask over rows into one over numbers, in place. Numbers that are not in use are left out."""
        chosen_rows[self.outdated] = False
        chosen_rows[self._moved] = chosen_rows[self._moved_to]
        chosen_rows[self._moved_to] = False
        return chosen_rows

    def by_row(self, chosen: Mask | None) -> Mask | None:
        """A mask over numbers as one over rows, without the outdated ones. None is all."""
        if not len(self.outdated):
            return chosen
        if chosen is None:
            return ~self._is_outdated
        rows = chosen.copy()
        rows[self._moved_to] = chosen[self._moved]
        rows[self.outdated] = False
        return rows

    # Pages of zeros cost nothing until they are written to, so these two cost what the delta does.

    @cached_property
    def _distances(self) -> NDArray[np.int32]:
        """From a changed node's number to its row, and from that row back."""
        distances = np.zeros(self.size, np.int32)
        distances[self._moved] = self._moved_to - self._moved
        distances[self._moved_to] = self._moved - self._moved_to
        return distances

    @cached_property
    def _is_outdated(self) -> Mask:
        is_outdated = np.zeros(self.size, bool)
        is_outdated[self.outdated] = True
        return is_outdated

    def span(self, block: int) -> slice:
        return slice(int(self.starts[block]), int(self.starts[block + 1]))

    def block_of(self, items: Numbers) -> Numbers:
        return self.starts.searchsorted(items, side="right") - 1

    def kinds_of(self, items: Numbers) -> list[Kind]:
        if len(self.kinds) == 1:
            return self.kinds * len(items)
        return [self.kinds[block] for block in self.block_of(items).tolist()]

    def rows(self, items: Numbers, wanted: Callable[[str], bool]) -> list[dict[str, Any]]:
        rows: list[dict[str, Any]] = [{} for _ in items]
        for places, table, offsets in self.grouped(items):
            chosen, taken = [rows[place] for place in places.tolist()], pa.array(offsets)
            for name in sorted(filter(wanted, table.column_names)):
                for row, value in zip(chosen, values_of(table[name].take(taken)), strict=True):
                    if value is not None:
                        row[name] = value
        return rows

    def column(self, items: Numbers, name: str) -> pa.Array:
        parts = [
            pa.table(
                {"place": places}
                | ({"value": table[name].take(offsets)} if name in table.column_names else {})
            )
            for places, table, offsets in self.grouped(items)
        ]
        whole = stack(parts) if parts else pa.table({})
        if "value" not in whole.column_names:
            return pa.nulls(len(items), pa.string())
        return (whole.sort_by("place") if len(parts) > 1 else whole)["value"].combine_chunks()

    def passing(self, items: Numbers, where: Filter, hidden: frozenset[str]) -> Mask:
        passed = np.zeros(len(items), bool)
        tested = {condition.property for condition in where} - hidden
        for places, table, offsets in self.grouped(items):
            columns = {name: table[name].take(offsets) for name in tested.intersection(table.column_names)}
            passed[places] = passing(columns, len(offsets), where)
        return passed

    def grouped(self, items: Numbers) -> Iterator[tuple[Numbers, pa.Table, Numbers]]:
        """For each block: which of the items are in it, its table, and their rows there."""
        if len(self.kinds) == 1 and len(items):
            yield np.arange(len(items)), self.table(0), items
            return
        rows = self.rows_holding(items)
        blocks = self.block_of(rows)
        for block in distinct(blocks).tolist():
            places = np.flatnonzero(blocks == block)
            yield places, self.table(block), rows[places] - self.starts[block]
