"""A graph in which some nodes are crossed without being seen, such as the Kubernetes Service between two workloads."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection
from typing import Any, cast

import numpy as np
import pyarrow as pa

from hopline.core.arrays import Mask, Numbers, concatenated, distinct, numbers
from hopline.core.limits import Deadline
from hopline.engines.reader import Layer, Links, Marks, Move, Reader

RunEdge = tuple[int, int, int]
"""The source node, the target node and the edge."""


class ContractedReader:
    """Stands in for a reader, so that walks, routes and algorithms need know nothing of what it hides.

    A run of edges of these `relations`, through nodes that have one of these `labels`, is one edge. That edge has
    a negative number, and the properties of the first in the run. All else is as the `stored` reader has it.
    """

    def __init__(
        self,
        stored: Reader,
        relations: frozenset[str],
        labels: Collection[str],
        kept: Numbers,
        deadline: Deadline,
    ) -> None:
        self.stored = stored
        self.crossed: set[int] = set()
        """The nodes that walks have crossed so far, or have ended in."""
        self._labels, self._kept, self._deadline = labels, kept, deadline
        self._relations = relations
        self._runs: list[list[RunEdge]] = []

    def __getattr__(self, name: str) -> Any:
        return getattr(self.stored, name)

    def run_behind(self, edge: int) -> list[RunEdge]:
        """The stored edges that a negative number stands for, along their arrows."""
        return self._runs[-edge - 1]

    def expand(self, frontier: Numbers, move: Move) -> Links:
        links = self.stored.expand(frontier, move)
        types = move.outgoing | move.incoming
        is_plain = move in (Move(outgoing=types), Move(incoming=types))
        return self._contracted(links, move) if is_plain and types <= self._relations else links

    def edges(self, types: frozenset[str]) -> Links:
        links = self.stored.edges(types)
        if not types <= self._relations:
            return links
        return self._contracted(links[~self._is_crossed(links.origin)], Move(outgoing=types))

    def advance(self, frontier: Numbers, move: Move, seen: Marks) -> Layer:
        return Reader.advance(cast(Reader, self), frontier, move, seen)

    def goes_further(self, frontier: Numbers, move: Move, seen: Marks) -> bool:
        crossed = set(self.crossed)
        try:
            return Reader.goes_further(cast(Reader, self), frontier, move, seen)
        finally:
            self.crossed = crossed

    def procedures(self) -> None:
        """A server's own would walk the stored graph."""

    def types(self, edges: Numbers) -> list[str]:
        return self.stored.types(self._first_of_each_run(edges))

    def edge_properties(self, edges: Numbers) -> list[dict[str, Any]]:
        return self.stored.edge_properties(self._first_of_each_run(edges))

    def edge_column(self, edges: Numbers, name: str) -> pa.Array:
        return self.stored.edge_column(self._first_of_each_run(edges), name)

    def _first_of_each_run(self, edges: Numbers) -> Numbers:
        stored = edges.copy()
        stored[edges < 0] = [self.run_behind(edge)[0][2] for edge in edges[edges < 0].tolist()]
        return stored

    def _is_crossed(self, nodes: Numbers) -> Mask:
        each = distinct(nodes)
        crossed = concatenated(self.stored.with_label(each, label) for label in self._labels)
        return np.isin(nodes, crossed) & ~np.isin(nodes, self._kept)

    def _contracted(self, links: Links, move: Move) -> Links:
        enters = self._is_crossed(links.reached)
        if not enters.any():
            return links
        direct, entering = links[~enters], links[enters]
        onward, is_complete = self._edges_onward(distinct(entering.reached), move)
        joined = set(zip(direct.origin.tolist(), direct.reached.tolist(), strict=True))
        origins, ends, edges = [], [], []
        for origin, first_steps in self._by_origin(entering).items():
            self._deadline.check()
            for end, run in _shortest_runs(origin, first_steps, onward).items():
                if end not in onward and (origin, end) not in joined:
                    self._runs.append(run if move.outgoing else [(b, a, edge) for a, b, edge in run[::-1]])
                    origins.append(origin)
                    ends.append(end)
                    edges.append(-len(self._runs))
        forward = np.full(len(edges), bool(move.outgoing))
        return Links.joined(
            [direct, Links(numbers(origins), numbers(ends), numbers(edges), forward, is_complete)]
        )

    def _edges_onward(self, frontier: Numbers, move: Move) -> tuple[dict[int, list[RunEdge]], bool]:
        """The steps from each node that is crossed, beginning with these, and whether those are all."""
        onward: dict[int, list[RunEdge]] = {}
        is_complete = True
        while len(frontier):
            self._deadline.check()
            links = self.stored.expand(frontier, move)
            is_complete = is_complete and links.complete
            onward |= {node: [] for node in frontier.tolist()} | self._by_origin(links)
            further = distinct(links.reached[self._is_crossed(links.reached)])
            frontier = numbers([node for node in further.tolist() if node not in onward])
        self.crossed.update(onward)
        return onward, is_complete

    def _by_origin(self, links: Links) -> dict[int, list[RunEdge]]:
        """In the order of the ids reached, so that every engine picks the same of two equal runs."""
        links = links[self.stored.ranks(links.reached, "id").argsort(kind="stable")]
        steps = defaultdict(list)
        for step in zip(links.origin.tolist(), links.reached.tolist(), links.edge.tolist(), strict=True):
            steps[step[0]].append(step)
        return dict(steps)


def _shortest_runs(
    origin: int, first_steps: list[RunEdge], onward: dict[int, list[RunEdge]]
) -> dict[int, list[RunEdge]]:
    """The steps to each node that can be reached from the origin by crossing only those in `onward`."""
    runs: dict[int, list[RunEdge]] = {origin: []}
    waiting = list(first_steps)
    for step in waiting:
        before, after, _ = step
        if after not in runs:
            runs[after] = [*runs[before], step]
            waiting += onward.get(after, ())
    del runs[origin]
    return runs
