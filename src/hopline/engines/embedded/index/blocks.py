"""Properties by number. Each label, and each triple, has a run of numbers and a table in the same order."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any, Generic, TypeVar

import numpy as np
import pyarrow as pa

from hopline.core.arrays import Mask, Numbers, distinct
from hopline.core.columns import rows_of, stack
from hopline.core.filters import Filter
from hopline.engines.embedded.index.conditions import passing

Kind = TypeVar("Kind")


class Blocks(Generic[Kind]):
    """After small writes, a label or triple has several blocks."""

    def __init__(self, kinds: Sequence[Kind], sizes: Sequence[int], table: Callable[[int], pa.Table]) -> None:
        self.kinds, self.sizes = list(kinds), list(sizes)
        self.starts: Numbers = np.cumsum([0, *sizes], dtype=np.intp)
        self.size = int(self.starts[-1])
        self.table = cache(table)

    @staticmethod
    def of(tables: Sequence[tuple[Kind, pa.Table]]) -> Blocks[Kind]:
        # Taking rows from a column in several chunks would join the chunks every time.
        whole = [table.combine_chunks() for _, table in tables]
        return Blocks([kind for kind, _ in tables], [len(table) for table in whole], whole.__getitem__)

    def __add__(self, more: Blocks[Kind]) -> Blocks[Kind]:
        count = len(self.kinds)
        return Blocks(
            self.kinds + more.kinds,
            self.sizes + more.sizes,
            lambda block: self.table(block) if block < count else more.table(block - count),
        )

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
        for places, table, offsets in self._grouped(items):
            if names := sorted(filter(wanted, table.column_names)):
                for place, row in zip(
                    places.tolist(), rows_of(table.select(names).take(offsets)), strict=True
                ):
                    rows[place] = row
        return rows

    def column(self, items: Numbers, name: str) -> pa.Array:
        parts = [
            pa.table(
                {"place": places}
                | ({"value": table[name].take(offsets)} if name in table.column_names else {})
            )
            for places, table, offsets in self._grouped(items)
        ]
        whole = stack(parts) if parts else pa.table({})
        if "value" not in whole.column_names:
            return pa.nulls(len(items), pa.string())
        return (whole.sort_by("place") if len(parts) > 1 else whole)["value"].combine_chunks()

    def passing(self, items: Numbers, where: Filter, hidden: frozenset[str]) -> Mask:
        passed = np.zeros(len(items), bool)
        tested = {condition.property for condition in where} - hidden
        for places, table, offsets in self._grouped(items):
            columns = {name: table[name].take(offsets) for name in tested.intersection(table.column_names)}
            passed[places] = passing(columns, len(offsets), where)
        return passed

    def _grouped(self, items: Numbers) -> Iterator[tuple[Numbers, pa.Table, Numbers]]:
        """For each block: which of the items are in it, its table, and their rows there."""
        blocks = self.block_of(items)
        for block in distinct(blocks).tolist():
            places = np.flatnonzero(blocks == block)
            yield places, self.table(block), items[places] - self.starts[block]
