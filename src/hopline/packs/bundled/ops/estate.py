"""Reading the ops vocabulary as real sources write it: with parts missing, and values in many spellings."""

from __future__ import annotations

import re
from collections import defaultdict

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hopline.core.arrays import Mask, Numbers, distinct, numbers
from hopline.core.columns import values_of
from hopline.core.errors import OutOfTime
from hopline.core.names import fold
from hopline.core.phrases import counted
from hopline.core.results import Reason, Row
from hopline.core.values import shown
from hopline.engines.reader import Links, Move, Reader
from hopline.sources.vocabulary import BUILT_FROM, DEPENDS_ON, OWNS, SERVICE
from hopline.traversal.paths import Hop, best_into_each, hops_in, page_of
from hopline.traversal.view import View
from hopline.traversal.walk import Walk

GAP = "That may be a gap in the graph."
MOST_NAMED = 20
TIER = "tier"

_MOST_LABELLED = 1_000
_NUMBERED_TIER = re.compile(r"(?:tier ?|t|p)?0*([0-9]{1,4})(?:\.0)?")
_CRITICAL = re.compile(r"((mission|business) ?)?critical")


def dependencies(view: View) -> Move:
    """From a dependant to what it needs. Where the graph records none of that, it leads nowhere."""
    return Move(outgoing=frozenset({DEPENDS_ON}.intersection(view.schema.types)))


def carrying_a_change(view: View) -> Move:
    """From what changed to what is built from it or needs it."""
    return Move(incoming=frozenset({DEPENDS_ON, BUILT_FROM}.intersection(view.schema.types)))


def common_label(view: View, nodes: Numbers) -> str | None:
    """`Service` if there are some of these nodes, and all of them are services."""
    if not len(nodes) or SERVICE not in view.schema.labels:
        return None
    linked = {
        end for source, kind, target in view.schema.triples if kind == DEPENDS_ON for end in (source, target)
    }
    if linked == {SERVICE} and BUILT_FROM not in view.schema.types:
        return SERVICE
    # A server has to be asked for each node's label, which isn't worth it for the choice of a word.
    is_known = len(nodes) <= _MOST_LABELLED and len(view.reader.with_label(nodes, SERVICE)) == len(nodes)
    return SERVICE if is_known else None


class Radius:
    """A finished walk, and the teams, people and changes that point at what it reached."""

    def __init__(self, view: View, walk: Walk) -> None:
        self.view, self.walk = view, walk
        self.groups = [layer.nodes for layer in walk.layers]
        self.nodes = np.concatenate(self.groups)
        self.stopped: Reason | None = walk.stopped

    def pointing_at(self, relation: str, nodes: Numbers | None = None) -> Links:
        """The edges of this type into the radius, or into these nodes, each followed back to its source."""
        nodes = self.nodes if nodes is None else nodes
        if relation not in self.view.schema.types or not len(nodes):
            return Links.joined([])
        try:
            links = self.view.reader.expand(nodes, Move(incoming=frozenset({relation})))
        except OutOfTime:
            self.stopped = "timeout"
            return Links.joined([])
        if not links.complete:
            self.stopped = "node_limit"
        return links

    def nearest(self, links: Links, hops: Numbers | None = None) -> Links:
        """One of the links into each node that they reach, ascending: from the origin nearest the start."""
        hops = self.walk.hops_to(links.origin) if hops is None else hops
        least = np.full(links.reached.max(initial=0) + 1, np.iinfo(np.intp).max)
        np.minimum.at(least, links.reached, hops)
        return best_into_each(self.view.reader, links[hops == least[links.reached]])

    def chains(self, links: Links) -> list[list[Hop]]:
        """From the start, through each link's origin, to where it leads."""
        chains = self.walk.chains(links.origin.tolist())
        return [[*chain, hop] for chain, hop in zip(chains, hops_in(links), strict=True)]

    def names(self, nodes: Numbers) -> list[str]:
        """The first few of these distinct nodes of the radius, nearest first."""
        hops, reader = self.walk.hops_to(nodes), self.view.reader
        groups = (nodes[hops == level] for level in range(len(self.groups)))
        return [ref.name for ref in reader.identify(numbers(page_of(reader, groups, 0, MOST_NAMED)))]


def first_names(reader: Reader, nodes: Numbers) -> list[str]:
    return [ref.name for ref in reader.identify(numbers(page_of(reader, [distinct(nodes)], 0, MOST_NAMED)))]


def names_by_origin(reader: Reader, links: Links, origins: list[int]) -> list[list[str]]:
    """For each origin, the first few names that its links reach."""
    links = links[np.isin(links.origin, origins)]
    reached: dict[int, list[int]] = defaultdict(list)
    for origin, node in zip(links.origin.tolist(), links.reached.tolist(), strict=True):
        reached[origin].append(node)
    return [first_names(reader, numbers(reached[each])) if each in reached else [] for each in origins]


def has_tiers(view: View) -> bool:
    return any(TIER in shape.properties for shape in view.schema.labels.values())


def tier_number(tier: object) -> int | None:
    """The number in `2`, `tier-2`, `T2` or `P2`. The tier `critical` is 1."""
    spelling = fold(str(tier))
    if numbered := _NUMBERED_TIER.fullmatch(spelling):
        return int(numbered[1])
    return 1 if _CRITICAL.fullmatch(spelling) else None


def critical(view: View, nodes: Numbers) -> Mask:
    """Which are of tier 0 or 1, however that is spelt, or of the tier `critical`."""
    tiers = view.reader.node_column(nodes, TIER)
    if pa.types.is_list(tiers.type):
        return np.zeros(len(nodes), bool)
    spellings = pc.unique(tiers)
    fitting = [tier_number(tier) in (0, 1) for tier in values_of(spellings)]
    return np.asarray(pc.is_in(tiers, spellings.filter(pa.array(fitting, pa.bool_()))), bool)


def add_tiers_and_owners(view: View, rows: list[Row], nodes: list[int]) -> None:
    """A column is left out where the graph has no such data, since `critical: false` would then be a guess."""
    reader, wanted = view.reader, numbers(nodes)
    if nodes and has_tiers(view):
        tiers = values_of(reader.node_column(wanted, TIER))
        for row, tier, is_critical in zip(rows, tiers, critical(view, wanted).tolist(), strict=True):
            row |= {"tier": shown(tier), "critical": None if tier is None else is_critical}
    if nodes and OWNS in view.schema.types:
        owned = reader.expand(distinct(wanted), Move(incoming=frozenset({OWNS})))
        for row, owners in zip(rows, names_by_origin(reader, owned, nodes), strict=True):
            row["owners"] = owners


def without(nodes: Numbers, others: Numbers) -> Numbers:
    return nodes[~np.isin(nodes, others)]


def ago(minutes: int) -> str:
    """Such as `40 minutes` or `3 days`, rounded down."""
    for unit, size, from_count in (("day", 1_440, 2), ("hour", 60, 2)):
        if minutes >= size * from_count:
            return counted(minutes // size, unit)
    return counted(minutes, "minute")
