"""Rows that stand for two things at once: the values of two fields, a start and an end, or the ends of an edge."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from hopline.core.arrays import Numbers, numbers
from hopline.core.columns import values_of
from hopline.core.errors import Refusal
from hopline.core.results import Row
from hopline.core.values import shown
from hopline.traversal.paths import rows_for
from hopline.traversal.plans.groups import Groups
from hopline.traversal.plans.language import START
from hopline.traversal.plans.matches import Match, PlanPlace
from hopline.traversal.plans.pairs import Pairs
from hopline.traversal.plans.plan_fields import PlanField


@dataclass(frozen=True, kw_only=True)
class JointGroups(Groups):
    """Each group has the walks that pass through one group of each of two fields.

    Its `members` are at the later place, and `earlier` has those at the other. `values` pairs the two groups' numbers.
    """

    earlier: Groups
    sides: tuple[Groups, Groups]

    @staticmethod
    def by_both(match: Match, first: PlanField, second: PlanField) -> JointGroups:
        for field in (first, second):
            _refuse_if_crossed_both_ways(match, field.place)
        sides = _in_order(Groups.by(match, first)), _in_order(Groups.by(match, second))

        def coded(own: int) -> Pairs:
            side, others = sides[own], sides[1 - own].at(sides[own].place)
            group = side.members.owners[side.members.items.searchsorted(others.items)]
            one, other = (group, others.owners) if own == 0 else (others.owners, group)
            return Pairs(one * sides[1].count + other, others.items)

        both = [coded(0), coded(1)]
        codes = np.unique(both[0].owners)
        early, late = sorted((0, 1), key=lambda at: sides[at].place.order)
        members = [Pairs.of(codes.searchsorted(each.owners), each.items) for each in both]
        earlier = Groups(match, sides[early].place, members[early], len(codes))
        return JointGroups(
            match, sides[late].place, members[late], len(codes), pa.array(codes), earlier=earlier, sides=sides
        )

    def only(self, chosen: Numbers) -> Groups:
        return replace(super().only(chosen), earlier=self.earlier.only(chosen))  # type: ignore[call-arg]

    def at(self, place: PlanPlace) -> Pairs:
        if place.order <= self.earlier.place.order:
            return self.earlier.at(place)
        later = super().at(place)
        if place.order >= self.place.order:
            return later
        is_one_edge_apart = self.place.stage == self.earlier.place.stage + 1
        if not is_one_edge_apart or any(side.values is not None for side in self.sides):
            _refuse_if_crossed_both_ways(self.match, place)
        return later.shared_with(self.earlier.at(place))

    def named_rows(self, keys: tuple[str, str]) -> list[Row]:
        cells = [self._heads(side, chosen) for side, chosen in zip(self.sides, self._halves(), strict=True)]
        return [dict(zip(keys, pair, strict=True)) for pair in zip(*cells, strict=True)]

    def pair_rows(self) -> list[Row]:
        """Where the fields are the start and the end: the end's row, with the path from that start."""
        starts, ends = (
            side.nodes()[half].tolist() for side, half in zip(self.sides, self._halves(), strict=True)
        )
        chains = [self.match.chain_through(0, start, end) for start, end in zip(starts, ends, strict=True)]
        return _with_origins(self.match, START, starts, rows_for(self.match.scope.reader, ends, chains))

    def _halves(self) -> tuple[Numbers, Numbers]:
        return np.divmod(np.asarray(self.values), self.sides[1].count)

    def _heads(self, side: Groups, chosen: Numbers) -> list[Any]:
        if side.values is not None:
            return list(map(shown, values_of(side.values.take(chosen))))
        return [ref.name for ref in self.match.scope.reader.identify(side.nodes()[chosen])]


def edge_groups(match: Match) -> Groups:
    """A group for each edge that the last step crosses, in the order of the names at its ends."""
    steps = match.plan.steps
    if match.plan.union or not steps or (steps[-1].fewest, steps[-1].most) != (1, 1):
        raise Refusal("A row for each edge needs a last step of one hop, and no union. Try each: pair.")
    place, reader = PlanPlace(len(steps), of_edges=True), match.scope.reader
    links = match.arrivals(place.stage)
    if not len(links):
        return Groups(match, place, Pairs(links.edge, links.edge), 0, pa.array(links.edge))
    types = np.unique(reader.types(links.edge), return_inverse=True)[1]
    order = np.lexsort([types, reader.ranks(links.reached, "name"), reader.ranks(links.origin, "name")])
    # An edge that was crossed both ways is there twice, and keeps the place of its first.
    edges = links.edge[order][np.sort(np.unique(links.edge[order], return_index=True)[1])]
    return Groups(match, place, Pairs.each(edges), len(edges), pa.array(edges))


def edge_rows(page: Groups) -> list[Row]:
    """The row of the entity that each edge leads to, with a path that ends on that edge."""
    match = page.match
    hops = [match.hop_among(page.place.stage, numbers([edge])) for edge in np.asarray(page.values)]
    origins = [hop.origin for hop in hops]
    chains = [
        [*chain, hop] for chain, hop in zip(match.chains(origins, page.place.stage - 1), hops, strict=True)
    ]
    return _with_origins(
        match, "from", origins, rows_for(match.scope.reader, [hop.reached for hop in hops], chains)
    )


def _with_origins(match: Match, key: str, origins: list[int], rows: list[Row]) -> list[Row]:
    refs = match.scope.reader.identify(numbers(origins))
    return [row | {key: ref.name} for row, ref in zip(rows, refs, strict=True)]


def _refuse_if_crossed_both_ways(match: Match, place: PlanPlace) -> None:
    """A group holds an edge but not the way that it was crossed, so it would gain the walks of the other way."""
    if place.of_edges:
        links = match.arrivals(place.stage)
        if len(Pairs.of(links.reached, links.edge).items) > len(np.unique(links.edge)):
            raise Refusal(
                "Some edges of that step are crossed both ways, so they can't be shared out between two fields. "
                "Give the step the direction out or in, or group by one field."
            )


def _in_order(groups: Groups) -> Groups:
    """Groups of values are in order already. Those of entities go by name."""
    if groups.values is not None or not groups.count:
        return groups
    return groups.only(groups.match.scope.reader.ranks(groups.nodes(), "name").argsort())
