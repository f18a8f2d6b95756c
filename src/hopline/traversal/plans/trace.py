"""One branch of a plan, walked from its start through each of its steps."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from hopline.core.arrays import Numbers, distinct, numbers
from hopline.core.errors import OutOfTime
from hopline.core.memory_budget import BYTES_TO_EXPAND_A_NODE
from hopline.core.results import Reason
from hopline.engines.reader import Links, Move, Reader
from hopline.traversal.paths import Hop
from hopline.traversal.plans.clause_filters import BoundFilter, PlaceSchema
from hopline.traversal.plans.language import PlanStep, Scan
from hopline.traversal.plans.legs import Stage, WalkedLeg
from hopline.traversal.plans.plan_validation import CheckedStep, Labels, either
from hopline.traversal.plans.scope import PlanScope

_FIRST_LOOK = 32
_BYTES_PER_KEPT_EDGE = 32


@dataclass
class Trace:
    """Stage 0 is the start, and stage `n` is where leg `n - 1` ends."""

    start: Stage
    legs: list[WalkedLeg]

    def stage(self, number: int) -> Stage:
        return self.legs[number - 1].end if number else self.start

    @property
    def end(self) -> Stage:
        return self.stage(len(self.legs))

    def chains(self, reader: Reader, nodes: list[int], stage: int | None = None) -> list[list[Hop]]:
        """A shortest chain from the start to each of these nodes of a stage, by default the last."""
        chains: list[list[Hop]] = [[] for _ in nodes]
        for leg in reversed(self.legs[:stage]):
            heads = [chain[0].origin if chain else node for node, chain in zip(nodes, chains, strict=True)]
            parts = leg.chains(reader, heads)
            chains = [parts[head] + chain for head, chain in zip(heads, chains, strict=True)]
        return chains

    def reversed(self, ends: Numbers, size: int) -> Trace:
        """From some of its ends back to the start, keeping at each stage only what leads to them."""
        back = Trace(Stage.at_start(self.end.only(ends).nodes), [])
        for leg in reversed(self.legs):
            back.legs.append(leg.reversed(back.end, size))
        return back


@dataclass(frozen=True)
class _FilteredStep:
    """A checked step with its filters bound."""

    checked: CheckedStep
    on_node: BoundFilter
    on_edge: BoundFilter


class CheckedBranch:
    """A branch that has been checked against the schema, and is ready to walk.

    With no `start`, it is walked from given nodes, which have the labels `at`.
    """

    def __init__(
        self,
        scope: PlanScope,
        start: Sequence[str] | Scan | None,
        steps: Sequence[PlanStep],
        at: Labels = frozenset(),
    ) -> None:
        self._scope, self._reader, self._checker = scope, scope.reader, scope.checker
        self.entities = [] if start is None or isinstance(start, Scan) else list(map(scope.resolve, start))
        self._scan: tuple[str | None, BoundFilter] | None = None
        if isinstance(start, Scan):
            at = self._checker.labels(start.label)
            label = None if start.label is None else min(at)
            self._scan = label, self._nodes_of(at).bound_filter(start.where, scope.view.now)
        elif self.entities:
            at = frozenset(entity.ref.label for entity in self.entities)
        self.steps = self._checker.steps(at, steps)
        self.labels = [at, *(step.ends for step in self.steps)]
        """The labels that each stage can have."""
        self._filtered_steps = [self._with_filters(number) for number in range(1, len(steps) + 1)]
        self.stopped: Reason | None = None
        """The bound that kept the walk from finding all that the branch asks for."""
        self.beyond: int | None = None
        """The `max_hops` of a step that could have gone further."""
        self.scanned: int | None = None
        """How many nodes fit a start's label and filter, where the engine knows that past the node budget."""

    def schema_at(self, stage: int, *, of_edges: bool = False) -> PlaceSchema:
        if not of_edges:
            return self._nodes_of(self.labels[stage])
        move = self.steps[stage - 1].move
        return PlaceSchema(
            either(move.outgoing | move.incoming), self._checker.edge_kinds(move), self._checker
        )

    def walk(self, given: Numbers | None = None, stage: int = 0) -> Trace:
        """From its start, or from some `given` nodes of a stage."""
        trace = Trace(Stage.at_start(self._admitted(self._starts() if given is None else given)), [])
        for filtered in self._filtered_steps[stage:]:
            trace.legs.append(self._leg(trace.end, filtered))
        return trace

    def _nodes_of(self, labels: Labels) -> PlaceSchema:
        return PlaceSchema(either(labels), self._checker.node_kinds(labels), self._checker)

    def _with_filters(self, stage: int) -> _FilteredStep:
        checked, now = self.steps[stage - 1], self._scope.view.now
        nodes, edges = self.schema_at(stage), self.schema_at(stage, of_edges=True)
        return _FilteredStep(
            checked,
            nodes.bound_filter(
                checked.step.where, now, dict.fromkeys(edges.kinds, "The edge has it: use edge_where.")
            ),
            edges.bound_filter(
                checked.step.edge_where, now, dict.fromkeys(nodes.kinds, "The node has it: use where.")
            ),
        )

    def _starts(self) -> Numbers:
        if self._scan is None:
            return distinct(numbers([entity.node for entity in self.entities]))
        label, bound_filter = self._scan
        found = self._reader.scan(label, bound_filter.firm)
        if found.total > len(found.nodes):
            self._stop("node_limit")
        if not bound_filter.rest:
            self.scanned = found.total
        nodes = np.sort(found.nodes)
        return nodes[bound_filter.rest.passes(nodes, self._reader.node_column)]

    def _leg(self, before: Stage, filtered: _FilteredStep) -> WalkedLeg:
        step, label = filtered.checked.step, filtered.checked.label
        leg = WalkedLeg(before, step.fewest, step.most, self._reader.size)
        move = last = replace(filtered.checked.move, edge_where=filtered.on_edge.firm)
        bound_filter = filtered.on_node
        if step.fewest == step.most:
            # Only with an exact number of hops is it known which nodes are ends, for the engine to test.
            last = replace(
                move, labels=None if label is None else frozenset({label}), where=bound_filter.firm
            )
            label, bound_filter = None, bound_filter.rest
        try:
            while not leg.is_over:
                self._hop(leg, last if len(leg.rounds) + 1 == step.most else move, filtered.on_edge.rest)
            if step.is_open_ended and not self.stopped and self._goes_on(leg, move, filtered.on_edge.rest):
                self.beyond = step.most
        except OutOfTime:
            self._stop("timeout")

        def passing(nodes: Numbers) -> Numbers:
            if (
                step.fewest
                and step.most > 1
                and filtered is self._filtered_steps[0]
                and len(self.entities) == 1
            ):
                nodes = nodes[nodes != self.entities[0].node]
            nodes = nodes if label is None else self._reader.with_label(nodes, label)
            return nodes[bound_filter.passes(nodes, self._reader.node_column)]

        leg.finish(passing)
        return leg

    def _hop(self, leg: WalkedLeg, move: Move, on_edge: BoundFilter) -> None:
        links = self._expand(leg.frontiers[-1].nodes, move, on_edge)
        # Each hop's edges are kept for the paths, so a long plan adds up.
        if not self._scope.view.memory.hold(len(links) * _BYTES_PER_KEPT_EDGE):
            links = replace(Links.joined([]), complete=False)
        offered, deepest = leg.offered_by(links), self._scope.view.max_depth
        if not links.complete:
            self._stop("node_limit")
        if offered.hops.max(initial=0) > deepest:
            self._stop("depth_limit")
        admitted = self._admitted(offered.nodes[offered.hops <= deepest])
        if len(admitted) < len(offered.nodes):
            links = links[~np.isin(links.reached, np.setdiff1d(offered.nodes, admitted, assume_unique=True))]
            offered = offered.only(admitted)
        leg.extend(links, offered)

    def _goes_on(self, leg: WalkedLeg, move: Move, on_edge: BoundFilter) -> bool:
        frontier = leg.frontiers[-1].nodes
        # Where there is more, a few nodes usually show it.
        for part in (frontier[:_FIRST_LOOK], frontier[_FIRST_LOOK:]):
            if len(part):
                links = self._expand(part, move, on_edge)
                onward = links.reached[~np.isin(links.reached, leg.frontiers[0].nodes)]
                if not links.complete or not leg.is_known(onward):
                    return True
        return False

    def _expand(self, frontier: Numbers, move: Move, on_edge: BoundFilter) -> Links:
        self._scope.view.deadline.check()
        if not (move.outgoing or move.incoming):
            return Links.joined([])
        self._scope.view.memory.expect(len(frontier) * BYTES_TO_EXPAND_A_NODE)
        links = self._reader.expand(frontier, move)
        return links[on_edge.passes(links.edge, self._reader.edge_column)] if on_edge else links

    def _admitted(self, nodes: Numbers) -> Numbers:
        admitted = self._scope.admit(nodes)
        if len(admitted) < len(nodes):
            self._stop("node_limit")
        return admitted

    def _stop(self, reason: Reason) -> None:
        if self.stopped in (None, "depth_limit"):
            self.stopped = reason
