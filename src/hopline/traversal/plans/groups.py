"""What the rows of a plan stand for: each match, each node of a step, or each value of a field."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from hopline.core.arrays import Numbers, first_of_each
from hopline.traversal.plans.matches import Match, PlanPlace
from hopline.traversal.plans.pairs import Pairs
from hopline.traversal.plans.plan_fields import PlanField


@dataclass(frozen=True)
class Groups:
    """A group is a number below `count`, and owns some of the nodes or edges at one place."""

    match: Match
    place: PlanPlace
    members: Pairs
    count: int
    values: pa.Array | None = None
    """Each group's value, ascending. None where each group is one node."""

    @staticmethod
    def of_nodes(match: Match, place: PlanPlace) -> Groups:
        nodes = match.items(place)
        return Groups(match, place, Pairs(np.arange(len(nodes)), nodes), len(nodes))

    @staticmethod
    def of_every_start(match: Match) -> Groups:
        """A start that leads nowhere is a group too, with nothing in it."""
        return Groups(
            match, PlanPlace(0), Pairs(np.arange(len(match.starts)), match.starts), len(match.starts)
        )

    @staticmethod
    def by(match: Match, field: PlanField) -> Groups:
        """Those that lack the property are a group too, the last."""
        if field.property is None and not field.place.of_edges:
            return Groups.of_nodes(match, field.place)
        items = match.items(field.place)
        values = field.column(match, items)
        ranks = field.ranks(match, values)
        is_missing = ranks < 0
        owners = np.where(is_missing, ranks.max(initial=-1) + 1, ranks)
        one_of_each = np.zeros(owners.max(initial=-1) + 1, np.intp)
        one_of_each[owners] = np.arange(len(items))
        shown = values.take(pa.array(one_of_each, mask=is_missing[one_of_each]))
        return Groups(match, field.place, Pairs(owners, items), len(shown), shown)

    def only(self, chosen: Numbers) -> Groups:
        """These groups, numbered from 0 in this order."""
        renumbered = np.full(self.count, -1, np.intp)
        renumbered[chosen] = np.arange(len(chosen))
        members = Pairs(renumbered[self.members.owners], self.members.items)
        values = None if self.values is None else self.values.take(chosen)
        return replace(self, members=members.where(members.owners >= 0), count=len(chosen), values=values)

    def nodes(self) -> Numbers:
        """Where each group is one node, that node."""
        nodes = np.empty(self.count, np.intp)
        nodes[self.members.owners] = self.members.items
        return nodes

    def at(self, place: PlanPlace) -> Pairs:
        return self.match.related(self.members, self.place, place)

    def read(self, field: PlanField, pairs: Pairs) -> pa.Array:
        """The field for each pair. An item that several groups share is fetched once."""
        first = first_of_each(pairs.items)
        values = field.column(self.match, pairs.items[first])
        return values if first.all() else values.take(first.cumsum() - 1)

    def extremes(self, owners: Numbers, ranks: Numbers, *, highest: bool) -> Numbers:
        """Each group's lowest or highest rank, or -1 where it has none."""
        best = np.full(self.count, -1, np.intp)
        np.maximum.at(best, owners, ranks)
        if not highest:
            np.minimum.at(best, owners[ranks >= 0], ranks[ranks >= 0])
        return best
