"""One step of a plan, walked: where it ends, in how few hops, and over which edges.

A range of hops ends wherever repeating a single hop that many times could. Its sources may lie at different
distances from the plan's start, so a node is crossed again whenever a shorter way to it turns up.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hopline.core.arrays import NONE, Numbers, concatenated, distinct, first_of_each, numbers
from hopline.engines.reader import Links, Marks, Reader
from hopline.traversal.paths import Hop, best_into_each, hops_in
from hopline.traversal.plans.pairs import each_once, is_dense

_HOP_BITS = 8
_UNREACHED = 2**_HOP_BITS - 1


class Stage(NamedTuple):
    """Distinct nodes, ascending, each with its fewest hops from the start."""

    nodes: Numbers
    hops: Numbers

    @staticmethod
    def at_start(nodes: Numbers) -> Stage:
        return Stage(nodes, np.zeros(len(nodes), np.intp))

    @staticmethod
    def nearest(nodes: Numbers, hops: Numbers) -> Stage:
        """From nodes in any order, some of them repeated."""
        if is_dense(nodes):
            fewest = np.full(nodes.max() + 1, _UNREACHED, np.uint8)
            for count in range(hops.max(), hops.min() - 1, -1):
                fewest[nodes[hops == count]] = count
            nodes = np.flatnonzero(fewest != _UNREACHED)
            return Stage(nodes, fewest.take(nodes).astype(np.intp))
        packed = np.sort(nodes << _HOP_BITS | hops)
        packed = packed[first_of_each(packed >> _HOP_BITS)]
        return Stage(packed >> _HOP_BITS, packed & (2**_HOP_BITS - 1))

    def hops_to(self, nodes: Numbers) -> Numbers:
        """The nodes must be of this stage."""
        if not is_dense(nodes):
            return self.hops.take(self.nodes.searchsorted(nodes))
        by_node = np.zeros(self.nodes[-1] + 1, np.intp)
        by_node[self.nodes] = self.hops
        return by_node.take(nodes)

    def only(self, nodes: Numbers) -> Stage:
        kept = np.isin(self.nodes, nodes)
        return Stage(self.nodes[kept], self.hops[kept])


class WalkedLeg:
    """`frontiers[n]` is where `n` hops of the step lead, and `rounds[n]` holds every edge out of there."""

    def __init__(self, before: Stage, fewest: int, most: int, size: int) -> None:
        self.fewest, self.most = fewest, most
        self.frontiers = [before]
        self.rounds: list[Links] = []
        self.end = Stage(NONE, NONE)
        self._best = Marks(size)
        if fewest == 0:
            self._record(before)

    @property
    def is_over(self) -> bool:
        return len(self.rounds) == self.most or not len(self.frontiers[-1].nodes)

    def offered_by(self, links: Links) -> Stage:
        """The next frontier, if these are the edges out of the last one."""
        last, reached = self.frontiers[-1], links.reached
        if len(reached) and last.hops.min() == last.hops.max():
            hops = np.broadcast_to(last.hops[0] + 1, len(reached))
        else:
            hops = last.hops_to(links.origin) + 1
        if len(self.rounds) < self.fewest:
            return Stage.nearest(reached, hops)
        known = self._best[reached]
        better = (known == 0) | (known > hops + 1)
        return Stage.nearest(reached[better], hops[better])

    def extend(self, links: Links, frontier: Stage) -> None:
        self.rounds.append(links)
        self.frontiers.append(frontier)
        if len(self.rounds) >= self.fewest:
            self._record(frontier)

    def is_known(self, nodes: Numbers) -> bool:
        return bool(self._best[nodes].all())

    def finish(self, passing: Callable[[Numbers], Numbers]) -> None:
        """End on those of the nodes in range that pass a test."""
        in_range = [frontier.nodes for frontier in self.frontiers[self.fewest :]]
        nodes = passing(in_range[0] if len(in_range) == 1 else each_once(concatenated(in_range)))
        self.end = Stage(nodes, self._best[nodes].astype(np.intp) - 1)

    @cached_property
    def links(self) -> Links:
        """Every walk that the step allows runs over these, and every walk over these is one that it allows."""
        return Links.joined(self.rounds)

    def arrivals(self, nodes: Numbers) -> Links:
        """The last edge of each walk that ends on one of these nodes. An edge may be there more than once."""
        last = self.rounds[max(self.fewest - 1, 0) :]
        return Links.joined([links[np.isin(links.reached, nodes)] for links in last])

    def reversed(self, ends: Stage, size: int) -> WalkedLeg:
        """The way back from some of its ends to the sources that lead to them. It reads nothing more."""
        back = WalkedLeg(ends, self.fewest, self.most, size)
        while not back.is_over:
            links = self.links[np.isin(self.links.reached, back.frontiers[-1].nodes)].flipped()
            back.extend(links, back.offered_by(links))
        back.finish(lambda nodes: nodes[np.isin(nodes, self.frontiers[0].nodes)])
        return back

    def chains(self, reader: Reader, nodes: list[int]) -> dict[int, list[Hop]]:
        """For each of these ends, this leg's part of a shortest chain to it."""
        waiting = distinct(numbers(nodes))
        chains: dict[int, list[Hop]] = {node: [] for node in nodes}
        heads: dict[int, int] = {}
        for count in range(len(self.rounds), 0, -1):
            before, here = self.frontiers[count - 1 : count + 1]
            # The last round to reach a node is the one that found the shortest way.
            joining = np.isin(waiting, here.nodes)
            heads.update((node, node) for node in waiting[joining].tolist())
            waiting = waiting[~joining]
            if not heads:
                continue
            links = self.rounds[count - 1]
            links = links[np.isin(links.reached, numbers(list(heads.values())))]
            links = links[before.hops_to(links.origin) + 1 == here.hops_to(links.reached)]
            into = {hop.reached: hop for hop in hops_in(best_into_each(reader, links))}
            for node, head in heads.items():
                chains[node].insert(0, into[head])
                heads[node] = into[head].origin
        return chains

    def _record(self, stage: Stage) -> None:
        # A mark is one more than the hops, since zero is unmarked.
        for hops in np.flatnonzero(np.bincount(stage.hops)).tolist():
            self._best[stage.nodes[stage.hops == hops]] = hops + 1
