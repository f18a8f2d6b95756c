"""The best routes between two nodes, by hops or by weight.

A route is a sequence of nodes with none repeated; of parallel edges it takes the best. Equally good routes
go by hops, then by the ids along them.
"""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, field
from decimal import Decimal
from math import fsum

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from hopline.core.arrays import Numbers, among, distinct, numbers
from hopline.core.columns import values_of
from hopline.core.errors import OutOfTime, Refusal
from hopline.core.memory_budget import BYTES_TO_EXPAND_A_NODE
from hopline.core.results import Reason
from hopline.core.values import is_number
from hopline.engines.reader import Links, Marks, Move, Reader
from hopline.traversal.paths import Hop, best_into_each, hops_in
from hopline.traversal.view import View
from hopline.traversal.walk import Walk

Weights = NDArray[np.float64]

# Past this, sums and products of weights could overflow.
_HEAVIEST = 1e150


@dataclass(frozen=True)
class Route:
    chain: list[Hop]
    weights: list[float]

    @property
    def cost(self) -> float:
        return fsum(self.weights)

    @property
    def stops(self) -> tuple[int, ...]:
        return tuple(hop.reached for hop in self.chain)


@dataclass
class RouteSearch:
    """With a `weight`, an edge that lacks the property weighs 1."""

    view: View
    move: Move
    depth: int
    weight: str | None = None
    stopped: Reason | None = field(default=None, init=False)
    """A bound that may have hidden a route, or a better one."""

    def best(self, source: int, target: int, count: int = 1) -> list[Route]:
        """Yen's algorithm: each further route leaves an earlier one at some node and never rejoins its start."""
        if source == target:
            return [Route([], [])]
        depth = min(self.depth, self.view.max_depth)
        first = self._one(source, target, depth, [], [])
        found = [first] if first else []
        waiting: dict[tuple[int, ...], Route] = {}
        while found and len(found) < count and self.stopped in (None, "depth_limit"):
            last = found[-1]
            for at, hop in enumerate(last.chain):
                taken = [route.stops[at] for route in found if route.stops[:at] == last.stops[:at]]
                passed = [earlier.origin for earlier in last.chain[:at]]
                if rest := self._one(hop.origin, target, depth - at, passed, taken):
                    route = Route(last.chain[:at] + rest.chain, last.weights[:at] + rest.weights)
                    waiting[route.stops] = route
            if not waiting:
                break
            found.append(waiting.pop(min(waiting.values(), key=self._order).stops))
        if (
            self.stopped == "node_limit"
            and (own := self._by_the_engine(source, target, depth, count)) is not None
        ):
            return own
        if self.stopped == "depth_limit" and self.weight is None and len(found) == count:
            self.stopped = None  # Whatever lies deeper has more hops than these.
        return found

    def _by_the_engine(self, source: int, target: int, depth: int, count: int) -> list[Route] | None:
        """Past the node budget, a server's own procedure may still find the routes."""
        reader = self.view.reader
        own = reader.procedures()
        found = (
            own.routes(source, target, self.move, depth=depth, count=count, weight=self.weight)
            if own
            else None
        )
        if own is None or found is None:
            return None
        self.stopped = None
        self.view.caveats.append(
            f"Past {self.view.max_nodes:,} nodes, so {own.server}'s own procedure searched; ties may fall another way."
        )
        return [self._weighed(list(hops_in(links))) for links in found]

    def _weighed(self, chain: list[Hop]) -> Route:
        if self.weight is None:
            return Route(chain, [1.0] * len(chain))
        return Route(
            chain, edge_weights(self.view.reader, numbers([hop.edge for hop in chain]), self.weight).tolist()
        )

    def _order(self, route: Route) -> tuple[float, int, list[str]]:
        return (
            route.cost,
            len(route.chain),
            [ref.id for ref in self.view.reader.identify(numbers(route.stops))],
        )

    def _one(
        self, source: int, target: int, depth: int, passed: list[int], not_next: list[int]
    ) -> Route | None:
        """The best route that avoids the `passed` nodes, and whose first hop is to none of `not_next`."""
        try:
            if self.weight is None:
                return self._fewest_hops(source, target, depth, passed, not_next)
            return self._lightest(source, target, depth, passed, not_next, self.weight)
        except OutOfTime:
            self._stop("timeout")
            return None

    def _stop(self, reason: Reason | None) -> None:
        if reason and self.stopped in (None, "depth_limit"):
            self.stopped = reason

    def _fewest_hops(
        self, source: int, target: int, depth: int, passed: list[int], not_next: Collection[int]
    ) -> Route | None:
        """Walks from both ends, always from the smaller frontier, until they meet."""
        reader, avoiding = self.view.reader, numbers([*passed, source])
        first = reader.expand(numbers([source]), self.move)
        self._stop(None if first.complete else "node_limit")
        first = first[~among(first.reached, numbers(sorted([*passed, source, *not_next])))]
        ahead = Walk(self.view, distinct(first.reached), self.move, avoiding=avoiding)
        behind = Walk(self.view, numbers([target]), self.move.reversed(), avoiding=avoiding)
        meeting = ahead.frontier[ahead.frontier == target]
        while not len(meeting):
            walk, other = sorted((ahead, behind), key=lambda each: len(each.frontier))
            advanced = not walk.stopped and not other.stopped and walk.step(spent=other.visited)
            self._stop(walk.stopped)
            if not advanced:
                return None
            if 1 + ahead.depth + behind.depth > depth:
                self._stop("depth_limit")
                return None
            meeting = distinct(walk.frontier[other.hops_to(walk.frontier) >= 0])

        # Every link on a shortest way to the meeting, then the lowest id at each choice.
        choices = []
        for level in range(ahead.depth, 0, -1):
            choices.append(ahead.links_into(meeting, level))
            meeting = distinct(choices[-1].origin)
        choices.append(first[among(first.reached, meeting)])
        chain, at = [], source
        for links in reversed(choices):
            [hop] = hops_in(best_into_each(reader, links[links.origin == at].flipped()))
            chain.append(hop.flipped())
            at = hop.origin
        return self._weighed(chain + behind.chains([at], backwards=True)[0])

    def _lightest(
        self, source: int, target: int, depth: int, passed: list[int], not_next: list[int], weight: str
    ) -> Route | None:
        """Bellman-Ford from the target, a hop each round, since Dijkstra's can't bound the hops."""
        reader, barred = self.view.reader, Marks(self.view.reader.size)
        barred[numbers(passed)] = 1
        costs = np.full(reader.size, np.inf)
        costs[target] = 0
        frontier, visited = numbers([target]), 1
        rounds: list[Links] = []
        while len(frontier):
            self.view.deadline.check()
            self.view.memory.expect(len(frontier) * BYTES_TO_EXPAND_A_NODE)
            links = reader.expand(frontier, self.move.reversed())
            links = links[
                (barred[links.reached] == 0) & ~((links.reached == source) & np.isin(links.origin, not_next))
            ]
            costs = np.pad(costs, (0, reader.size - len(costs)), constant_values=np.inf)
            offers = costs[links.origin] + edge_weights(reader, links.edge, weight)
            better = (offers < costs[links.reached]) & (offers < costs[source])
            links, offers = links[better], offers[better]
            frontier = distinct(links.reached)
            visited += int(np.isinf(costs[frontier]).sum())
            if len(links) and len(rounds) == depth:
                self._stop("depth_limit")
                break
            if not links.complete or visited > self.view.max_nodes:
                self._stop("node_limit")
                break
            np.minimum.at(costs, links.reached, offers)
            rounds.append(links[offers == costs[links.reached]])
            frontier = frontier[frontier != source]
        return self._traced(rounds, source)

    def _traced(self, rounds: list[Links], source: int) -> Route | None:
        """The route that the last round to improve on the source found."""
        reader = self.view.reader
        while rounds and source not in rounds[-1].reached:
            rounds.pop()
        chain, at = [], source
        for links in reversed(rounds):
            [hop] = hops_in(best_into_each(reader, links[links.reached == at]))
            chain.append(hop.flipped())
            at = hop.origin
        return self._weighed(chain) if chain else None


def edge_weights(reader: Reader, edges: Numbers, name: str) -> Weights:
    """A property as weights, with 1 where it is missing. Anything but a number from zero up is refused."""
    column = reader.edge_column(edges, name)
    if not (pa.types.is_integer(column.type) or pa.types.is_floating(column.type)):
        values = values_of(column)
        if not all(value is None or is_number(value) for value in values):
            raise Refusal(f"'{name}' can't be a weight: some edges hold something other than a number in it.")
        column = pa.array(
            [None if value is None else float(Decimal(value)) for value in values], pa.float64()
        )
    weights: Weights = column.cast(pa.float64(), safe=False).fill_null(1).to_numpy(zero_copy_only=False)
    if not ((weights >= 0) & (weights <= _HEAVIEST)).all():
        raise Refusal(f"'{name}' can't be a weight: some edges hold a negative or vast number in it.")
    return weights
