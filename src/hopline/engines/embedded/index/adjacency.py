"""One direction of the graph in compressed sparse rows."""

from __future__ import annotations

from typing import Any, NamedTuple, TypeVar

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from hopline.core.arrays import NONE, Mask, Numbers
from hopline.engines.embedded.index.bisection import bisect

Integers = NDArray[np.integer[Any]]
Value = TypeVar("Value", bound=np.generic)


class Adjacency(NamedTuple):
    """Node `n`'s edges are at positions `start[n]` up to `start[n + 1]` of the next three arrays, by edge number.

    A node past the end of `start` has no edges here.
    """

    start: Integers
    node: Integers
    edge: Integers
    block: Integers
    closed: Numbers = NONE
    """The positions, ascending, of edges that a delta has taken out."""

    @staticmethod
    def of(size: int, near: Integers, far: Integers, block: Integers, first_edge: int = 0) -> Adjacency:
        """Edges are numbered from `first_edge`, in the order given."""
        # Sorting the packed pairs is several times faster than a stable argsort, and gives the same order.
        # It works in place, since touching fresh memory costs as much as the sort does.
        packed = near.astype(np.int64)
        packed <<= 32
        packed |= np.arange(len(near), dtype=np.int32)
        packed.sort()
        order = packed.astype(np.int32)
        packed >>= 32
        start = _starts(packed, size)
        del packed
        reached, blocks = far[order], block[order]
        order += first_edge
        return Adjacency(start, reached, order, blocks)

    def spans(self, nodes: Numbers) -> tuple[Integers, Integers]:
        """Where each node's edges start, and how many there are. Closed ones count."""
        first = self.start.take(nodes, mode="clip")
        return first, self.start[1:].take(nodes, mode="clip") - first

    def degrees(self, nodes: Numbers) -> Numbers:
        """How many open edges each node has."""
        first, counts = self.spans(nodes)
        return counts - (self.closed.searchsorted(first + counts) - self.closed.searchsorted(first))

    def gathered(self, column: NDArray[Value], nodes: Numbers) -> NDArray[Value]:
        """What a column with an entry for each position holds at these nodes' edges. For many nodes at once."""
        if nodes.max(initial=0) >= (size := len(self.start) - 1):
            nodes = nodes[nodes < size]
        # Seen as one byte string for each node, Arrow copies whole spans. That is ten times faster than `positions`.
        kind, offset = (pa.binary(), np.int32) if column.nbytes < 2**31 else (pa.large_binary(), np.int64)
        offsets = np.multiply(self.start, column.itemsize, dtype=offset)
        buffers = [None, pa.py_buffer(offsets), pa.py_buffer(column)]
        taken = pa.Array.from_buffers(kind, size, buffers).take(nodes)
        return np.frombuffer(taken.buffers()[2], column.dtype, taken.total_values_length // column.itemsize)

    def open_positions(self) -> Mask | None:
        """None where all are open."""
        if not len(self.closed):
            return None
        is_open = np.ones(len(self.edge), bool)
        is_open[self.closed] = False
        return is_open

    def without(self, near: Numbers, edges: Numbers) -> Adjacency:
        """With these edges closed, each given with the node that it is listed under. No array is copied."""
        first, counts = self.spans(near)
        places = bisect(first, first + counts, lambda tried: self.edge.take(tried) < edges)
        return self._replace(closed=np.sort(places))


def _starts(ordered: Numbers, size: int) -> Integers:
    """Where each number from 0 to `size` first is, or would be."""
    if len(ordered) > size:
        return ordered.searchsorted(np.arange(size + 1)).astype(np.int32)
    # A delta has few edges among many nodes.
    return np.arange(len(ordered) + 1, dtype=np.int32).repeat(np.diff(ordered, prepend=-1, append=size))


def positions(first: Integers, counts: Integers) -> Numbers:
    """Every position in the spans, in order."""
    if len(first) == 1:
        return np.arange(first[0], first[0] + counts[0], dtype=np.intp)
    ends = counts.cumsum(dtype=np.intp)
    spread: Numbers = (first - ends + counts).repeat(counts)
    spread += np.arange(len(spread))
    return spread
