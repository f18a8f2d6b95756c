"""Breadth-first walks, a whole level at a time. Paths are worked out only for the nodes that are shown."""

from __future__ import annotations

from collections import defaultdict
from contextlib import suppress

import numpy as np

from hopline.core.arrays import NONE, Numbers, among, concatenated, distinct, numbers
from hopline.core.errors import OutOfTime
from hopline.core.memory_budget import BYTES_TO_EXPAND_A_NODE
from hopline.core.results import Reason
from hopline.engines.reader import Layer, Links, Marks, Move
from hopline.traversal.paths import Hop, best_into_each, hops_in
from hopline.traversal.view import View

_BARRED = 255


class Walk:
    """`layers[n]` holds the nodes whose shortest way from a start is `n` hops."""

    def __init__(self, view: View, starts: Numbers, move: Move, *, avoiding: Numbers = NONE) -> None:
        self.layers = [Layer(starts, None)]
        self.stopped: Reason | None = None
        """The bound that ended the walk, if one did."""
        self.visited = len(starts)
        self._view, self._reader, self._move = view, view.reader, move
        self._marks = Marks(self._reader.size)
        self._marks[avoiding] = _BARRED
        self._marks[starts] = 1

    @property
    def depth(self) -> int:
        return len(self.layers) - 1

    @property
    def frontier(self) -> Numbers:
        return self.layers[-1].nodes

    @property
    def levels(self) -> list[Numbers]:
        """The nodes at one hop, at two, and so on."""
        return [layer.nodes for layer in self.layers[1:]]

    def run(self, depth: int) -> Walk:
        """Go up to this many hops, or as many as the caller may, and see whether more lies beyond."""
        depth = min(depth, self._view.max_depth)
        with suppress(OutOfTime):  # The first step then says so.
            self._reader.read_ahead(self.frontier, self._move, depth - self.depth)
        while self.depth < depth:
            if not self.step() or self.stopped:
                return self
        try:
            self._view.deadline.check()
            if self._reader.goes_further(self.frontier, self._move, self._marks):
                self.stopped = "depth_limit"
        except OutOfTime:
            self.stopped = "timeout"
        return self

    def step(self, spent: int = 0) -> bool:
        """Add a level, and say whether it found anything. `spent` is what other walks took of the node budget."""
        try:
            self._view.deadline.check()
            self._view.memory.expect(len(self.frontier) * BYTES_TO_EXPAND_A_NODE)
            nodes, links, complete = self._reader.advance(self.frontier, self._move, self._marks)
        except OutOfTime:
            self.stopped = "timeout"
            return False
        room = max(0, self._view.max_nodes - self.visited - spent)
        if len(nodes) > room:
            nodes, complete = nodes[self._reader.ranks(nodes, "id").argsort()[:room]], False
        if not complete:
            self.stopped = "node_limit"
        if len(nodes):
            self.layers.append(Layer(nodes, links))
            self._marks[nodes] = len(self.layers)
            self.visited += len(nodes)
        return bool(len(nodes))

    def hops_to(self, nodes: Numbers) -> Numbers:
        """How far each node is from a start, or -1 if the walk didn't reach it."""
        marks = self._marks[nodes].astype(np.intp)
        return np.where(marks == _BARRED, 0, marks) - 1

    def reached(self) -> Numbers:
        """Every node but the starts, nearest first."""
        return concatenated(self.levels)

    def chains(self, nodes: list[int], *, backwards: bool = False) -> list[list[Hop]]:
        """A shortest chain from a start to each of these reached nodes, or from each of them to a start."""
        wanted = numbers(nodes)
        levels = self._marks[wanted]
        chosen: list[Links] = []
        parents = NONE
        for level in range(int(levels.max(initial=1)) - 1, 0, -1):
            here = distinct(np.concatenate([parents, wanted[levels == level + 1]]))
            chosen.append(best_into_each(self._reader, self.links_into(here, level)))
            parents = chosen[-1].origin
        chain_of: dict[int, list[Hop]] = defaultdict(list)
        links = Links.joined(chosen[::-1])
        if backwards:
            for hop in hops_in(links.flipped()):
                chain_of[hop.origin] = [hop, *chain_of[hop.reached]]
        else:
            for hop in hops_in(links):
                chain_of[hop.reached] = [*chain_of[hop.origin], hop]
        return [chain_of[node] for node in nodes]

    def links_into(self, nodes: Numbers, level: int) -> Links:
        """Every edge from the level before into these nodes, which are distinct, ascending and of this level."""
        links = self.layers[level].links
        if links is None:
            back = self._reader.expand(nodes, self._move.reversed())
            return back[self._marks[back.reached] == level].flipped()
        if len(nodes) == len(self.layers[level].nodes) and not self.stopped:
            return links
        return links[among(links.reached, nodes)]
