"""One direction of the graph in compressed sparse rows."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from hopline.core.arrays import Numbers

Stored = NDArray[np.integer[Any]]
Value = TypeVar("Value", bound=np.generic)


class Adjacency(NamedTuple):
    """Node `n`'s edges are at positions `start[n]` up to `start[n + 1]` of the other three arrays."""

    start: Stored
    node: Stored
    edge: Stored
    block: Stored

    @staticmethod
    def of(size: int, near: Stored, far: Stored, block: Stored) -> Adjacency:
        # Sorting the packed pairs is several times faster than a stable argsort, and gives the same order.
        packed = near.astype(np.int64) << 32 | np.arange(len(near))
        packed.sort()
        edge = packed.astype(np.int32)
        start = np.zeros(size + 1, np.int32)
        np.cumsum(np.bincount(near, minlength=size), out=start[1:])
        return Adjacency(start, far[edge], edge, block[edge])

    def spans(self, nodes: Numbers) -> tuple[Stored, Stored]:
        """Where each node's edges start, and how many there are."""
        first = self.start.take(nodes)
        return first, self.start[1:].take(nodes) - first

    def gathered(self, column: NDArray[Value], nodes: Numbers) -> NDArray[Value]:
        """What a column with an entry for each position holds at these nodes' edges. For many nodes at once."""
        # Seen as one byte string for each node, Arrow copies whole spans. That is ten times faster than `positions`.
        kind, offset = (pa.binary(), np.int32) if column.nbytes < 2**31 else (pa.large_binary(), np.int64)
        offsets = np.multiply(self.start, column.itemsize, dtype=offset)
        buffers = [None, pa.py_buffer(offsets), pa.py_buffer(column)]
        taken = pa.Array.from_buffers(kind, len(offsets) - 1, buffers).take(nodes)
        return np.frombuffer(taken.buffers()[2], column.dtype, taken.total_values_length // column.itemsize)

    def origins(self) -> Numbers:
        """The node that each position belongs to."""
        return np.repeat(np.arange(len(self.start) - 1), np.diff(self.start))

    def edited(
        self, size: int, added: Sequence[tuple[int, int, int, int]], removed: Sequence[int]
    ) -> Adjacency:
        """A copy with `(near, far, edge, block)` rows added and positions removed. Nothing is sorted again."""
        start = np.pad(self.start, (0, size + 1 - len(self.start)), mode="edge")
        added, removed = sorted(added), sorted(removed)
        new = np.array(added, np.int32).reshape(-1, 4)
        places = start[new[:, 0] + 1]
        places -= np.searchsorted(removed, places).astype(np.int32)
        growth = np.zeros(size + 1, np.int32)
        np.add.at(growth, new[:, 0] + 1, 1)
        np.subtract.at(growth, np.searchsorted(start, removed, side="right"), 1)
        columns = [
            _inserted(np.delete(old, removed) if removed else old, places, new[:, position])
            for position, old in enumerate((self.node, self.edge, self.block), 1)
        ]
        return Adjacency(start + np.cumsum(growth, dtype=np.int32), *columns)


def _inserted(old: Stored, places: Stored, values: Stored) -> Stored:
    pieces = np.split(old, places)
    joined = [part for at, piece in enumerate(pieces) for part in (piece, values[at : at + 1])]
    # Block numbers are kept in the smallest type that holds them, which a new block may outgrow.
    fits = values.max(initial=0) <= np.iinfo(old.dtype).max
    return np.concatenate(joined, dtype=old.dtype if fits else values.dtype, casting="unsafe")


def positions(first: Stored, counts: Stored) -> Numbers:
    """Every position in the spans, in order."""
    if len(first) == 1:
        return np.arange(first[0], first[0] + counts[0], dtype=np.intp)
    ends = counts.cumsum(dtype=np.intp)
    spread: Numbers = (first - ends + counts).repeat(counts)
    spread += np.arange(len(spread))
    return spread
