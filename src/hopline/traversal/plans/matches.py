"""What a plan matches: its branches walked and combined, with the way to every match."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hopline.core.arrays import NONE, Numbers, numbers
from hopline.core.errors import Refusal
from hopline.core.results import Reason
from hopline.core.schema import merge_kinds
from hopline.engines.reader import Links
from hopline.traversal.paths import Hop, backwards, hops_in
from hopline.traversal.plans.clause_filters import PlaceSchema
from hopline.traversal.plans.language import Branch, Plan
from hopline.traversal.plans.legs import Stage
from hopline.traversal.plans.pairs import Pairs, each_once
from hopline.traversal.plans.plan_validation import either
from hopline.traversal.plans.scope import PlanScope
from hopline.traversal.plans.trace import CheckedBranch, Trace


class PlanPlace(NamedTuple):
    """The nodes of one stage of the plan's own steps, or the edges that arrive there."""

    stage: int
    of_edges: bool = False

    @property
    def order(self) -> tuple[int, bool]:
        """Sorts places as a walk meets them."""
        return self.stage, not self.of_edges


class Unfinished(Refusal):
    """A bound was hit where a part of the answer would be a wrong answer."""

    def __init__(self, reason: Reason, before: str = "it was known what to subtract") -> None:
        super().__init__(f"A bound was hit before {before}, so no match can be vouched for.")
        self.reason = reason


class Match:
    """Making one checks the plan and resolves its names. It is walked when its nodes are first wanted."""

    def __init__(self, scope: PlanScope, plan: Plan) -> None:
        self.scope, self.plan, self._reader = scope, plan, scope.reader
        self.branches = [*plan.union, *plan.intersect, *plan.subtract]
        self.last = PlanPlace(len(plan.steps))
        self.main = CheckedBranch(scope, plan.start, plan.steps)
        self._sources = [self.main, *(CheckedBranch(scope, each.start, each.steps) for each in plan.union)]
        self.labels = frozenset[str]().union(*(checked.labels[-1] for checked in self._sources))
        self._kept, self._dropped = (
            [(each, CheckedBranch(scope, each.start, each.steps, self.labels)) for each in branches]
            for branches in (plan.intersect, plan.subtract)
        )
        self.checked_branches = [*self._sources, *(checked for _, checked in self._kept + self._dropped)]
        self._proofs: list[tuple[Branch, Trace]] = []
        # With no steps of its own, a match is shown by the way through the first branch that it had to meet.
        self._borrows_path = bool(plan.intersect) and not plan.steps and not plan.union
        self._items: dict[PlanPlace, Numbers] = {}
        self._onward: dict[tuple[int, int], Trace] = {}
        self._arrived: dict[int, Links] = {}

    @cached_property
    def _traces(self) -> list[Trace]:
        return [checked.walk() for checked in self._sources]

    @cached_property
    def _end(self) -> Stage:
        end, *others = (trace.end for trace in self._traces)
        if others:
            end = Stage.nearest(*map(np.concatenate, zip(end, *others, strict=True)))
        for branch, checked in self._kept:
            self._proofs.append((branch, self._towards(end.nodes, branch, checked)))
            met = self._proofs[-1][1].end
            end = (
                met.only(end.nodes) if self._borrows_path and len(self._proofs) == 1 else end.only(met.nodes)
            )
        for branch, checked in self._dropped:
            unwanted = self._towards(end.nodes, branch, checked).end.nodes
            end = end.only(end.nodes[~np.isin(end.nodes, unwanted)])
            if checked.stopped and len(end.nodes):
                raise Unfinished(checked.stopped)
        return end

    @property
    def nodes(self) -> Numbers:
        """Distinct and ascending."""
        return self._end.nodes

    @property
    def hops(self) -> Numbers:
        return self._end.hops

    @property
    def stopped(self) -> Reason | None:
        """The bound that may have hidden some matches, once the plan has been walked."""
        reasons = [checked.stopped for checked in self.checked_branches if checked.stopped]
        return min(reasons, key=lambda reason: reason == "depth_limit", default=None)

    @property
    def known_total(self) -> int | None:
        """The number of matches, where it is known in spite of any bound."""
        count = len(self.nodes)
        if not self.stopped:
            return count
        return self.main.scanned if len(self.checked_branches) == 1 and not self.plan.steps else None

    def schema_at(self, place: PlanPlace) -> PlaceSchema:
        if place.stage != self.last.stage or len(self._sources) == 1:
            return self.main.schema_at(place.stage, of_edges=place.of_edges)
        each = [
            checked.schema_at(len(checked.steps), of_edges=place.of_edges)
            for checked in self._sources
            if checked.steps or not place.of_edges
        ]
        return PlaceSchema(
            either({one.called for one in each}), merge_kinds(one.kinds for one in each), each[0].checker
        )

    def items(self, place: PlanPlace) -> Numbers:
        """The distinct nodes or edges there that lie on the way to some match."""
        if place == self.last:
            return self.nodes
        if place not in self._items:
            self._items[place] = (
                each_once(self.arrivals(place.stage).edge)
                if place.of_edges
                else self._back.stage(self.last.stage - place.stage).nodes
            )
        return self._items[place]

    def hops_to(self, nodes: Numbers, stage: int) -> Numbers:
        return (self._end if stage == self.last.stage else self._traces[0].stage(stage)).hops_to(nodes)

    def chains(self, nodes: list[int], stage: int | None = None) -> list[list[Hop]]:
        """A shortest chain from a start to each node, through the first branch that has one."""
        if stage not in (None, self.last.stage):
            return self._traces[0].chains(self._reader, nodes, stage)
        if self._borrows_path:
            return self._through(*self._proofs[0], nodes)
        found: dict[int, list[Hop]] = {}
        for trace in reversed(self._traces):
            here = trace.end.only(numbers(nodes))
            nearest = here.nodes[here.hops == self._end.hops_to(here.nodes)].tolist()
            found.update(zip(nearest, trace.chains(self._reader, nearest), strict=True))
        return [found[node] for node in nodes]

    def chain_through(self, stage: int, node: int, end: int) -> list[Hop]:
        """A shortest chain to a match by way of one node of an earlier stage."""
        [before] = self._traces[0].chains(self._reader, [node], stage)
        return [*before, *self.chain_onward(stage, node, end)]

    def chain_onward(self, stage: int, node: int, end: int) -> list[Hop]:
        if (stage, node) not in self._onward:
            self._onward[stage, node] = self.main.walk(numbers([node]), stage)
        trace = self._onward[stage, node]
        # The second walk may run into a bound that the first did not.
        return trace.chains(self._reader, [end])[0] if end in trace.end.nodes else []

    def hop_among(self, stage: int, edges: Numbers, reached: int | None = None) -> Hop:
        """The way in which one of these edges was crossed: the first by the names at its ends."""
        links = self.arrivals(stage)
        links = links[np.isin(links.edge, edges)]
        links = links if reached is None else links[links.reached == reached]
        ranks = [self._reader.ranks(ends, "name") for ends in (links.reached, links.origin)]
        order = np.lexsort([~links.forward, np.array(self._reader.types(links.edge)), *ranks])
        return next(hops_in(links[order[:1]]))

    @property
    def starts(self) -> Numbers:
        """Those that lead to no match too."""
        return self._traces[0].start.nodes

    def proofs(self, nodes: list[int]) -> list[list[list[Hop]]]:
        """For each intersected branch that `chains` doesn't show, a chain for each of these matches."""
        return [self._through(*proof, nodes) for proof in self._proofs[self._borrows_path :]]

    def _through(self, branch: Branch, trace: Trace, nodes: list[int]) -> list[list[Hop]]:
        return [chain if branch.start else backwards(chain) for chain in trace.chains(self._reader, nodes)]

    def related(self, pairs: Pairs, source: PlanPlace, target: PlanPlace) -> Pairs:
        """Each item at the source replaced by those at the target that share a matching walk with it."""
        if source == target:
            return pairs
        stage = source.stage
        if source.of_edges:
            last = self.arrivals(stage)
            if target.stage < stage:
                pairs = self._across(pairs.through(last.edge, last.origin), stage, -1, short=1)
                stage -= 1
            else:
                pairs = pairs.through(last.edge, last.reached)
        while stage > target.stage:
            pairs, stage = self._across(pairs, stage, -1), stage - 1
        while stage < target.stage - target.of_edges:
            pairs, stage = self._across(pairs, stage + 1, 1), stage + 1
        if not target.of_edges:
            return pairs
        last = self.arrivals(target.stage)
        if stage == target.stage:
            return pairs.through(last.reached, last.edge)
        return self._across(pairs, target.stage, 1, short=1).through(last.origin, last.edge)

    def _across(self, pairs: Pairs, stage: int, way: int, short: int = 0) -> Pairs:
        """Over the leg that ends at this stage, forwards or back, leaving out its last hop if `short`."""
        leg, deadline = self._traces[0].legs[stage - 1], self.scope.view.deadline
        origin, reached = (leg.links.origin, leg.links.reached)[::way]
        pairs = pairs.spread(origin, reached, leg.fewest - short, leg.most - short, deadline)
        if way < 0:
            return pairs.among(leg.frontiers[0].nodes)
        return pairs if short else pairs.among(self.items(PlanPlace(stage)))

    def arrivals(self, stage: int) -> Links:
        """The last edge of each matching walk to a stage."""
        if stage not in self._arrived:
            self._arrived[stage] = self._find_arrivals(stage)
        return self._arrived[stage]

    def _find_arrivals(self, stage: int) -> Links:
        nodes = self.items(PlanPlace(stage))
        if stage != self.last.stage:
            return self._traces[0].legs[stage - 1].arrivals(nodes)
        if len(self._traces) == 1:
            return self._traces[0].legs[-1].arrivals(nodes)
        legs = [trace.legs[-1] for trace in self._traces if trace.legs]
        return Links.joined([leg.arrivals(leg.end.only(nodes).nodes) for leg in legs])

    @cached_property
    def _back(self) -> Trace:
        return self._traces[0].reversed(self.nodes, self._reader.size)

    def _towards(self, nodes: Numbers, branch: Branch, checked: CheckedBranch) -> Trace:
        """A trace that ends on those of the nodes that the branch holds for, and perhaps on others."""
        if not len(nodes):
            return Trace(Stage.at_start(NONE), [])
        if branch.start is not None:
            return checked.walk()
        onward = checked.walk(nodes)
        return onward.reversed(onward.end.nodes, self._reader.size)


def reached_from_each(scope: PlanScope, checked: CheckedBranch, nodes: Sequence[int]) -> Pairs:
    """Where a branch with no start leads from each node. An owner is a position among the nodes."""
    pairs = Pairs.each(numbers(nodes))
    for leg in checked.walk(pairs.items).legs:
        pairs = pairs.spread(leg.links.origin, leg.links.reached, leg.fewest, leg.most, scope.view.deadline)
        pairs = pairs.among(leg.end.nodes)
    return pairs
