"""The rules that a change can break."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import product
from typing import Any, NamedTuple

from hopline.core.errors import near_miss
from hopline.core.forbidden_edges import ForbiddenEdge
from hopline.core.phrases import listed
from hopline.core.results import Row
from hopline.packs.bundled.ops.estate import TIER, tier_number
from hopline.risk.broken_references import dangling
from hopline.risk.comparison import RevisionDifference
from hopline.risk.snapshot import Dependency, Snapshot, key_of, only_in
from hopline.risk.standing_changes import OWNERS, left_without
from hopline.sources.vocabulary import ASYNCHRONOUS, DEPENDS_ON, KUBERNETES_SERVICE

Quote = Callable[[str], str]

_OWNER = "owner"


class Finding(NamedTuple):
    """One way in which a change breaks a rule."""

    rule: str
    names: list[str]
    """The services that it is about. For a cycle or an edge they are in order."""
    hop: Dependency | None = None
    reason: str | None = None

    def said(self, quote: Quote = str) -> str:
        """In words. `quote` wraps each text that came from the repository."""
        names = list(map(quote, self.names))
        if self.rule == "critical":
            said = f"A critical service is at risk: {listed(names)}"
        elif self.rule == "unowned":
            said = f"No owner is recorded for {listed(names)}"
        elif self.rule == "cycle":
            said = f"There is a new cycle: {' → '.join(names)}"
        elif (
            self.rule == "dangling"
            and self.hop
            and self.hop["source_id"].startswith(f"{KUBERNETES_SERVICE}:")
        ):
            said = f"{names[0]} selected {names[1]}, and now selects nothing"
        elif self.rule == "dangling":
            said = f"{names[0]} still needs {names[1]}, which was removed or renamed"
        else:
            said = f"{names[0]} may not depend on {names[1]}"
        place = f" ({quote(place_of(self.hop))})" if self.hop and self.hop["file"] else ""
        return f"{said}{place}: {quote(self.reason)}" if self.reason else f"{said}{place}."

    def as_json(self) -> dict[str, Any]:
        place = {name: self.hop[name] for name in ("file", "line")} if self.hop else {}
        return {"rule": self.rule, "message": self.said(), "names": self.names, **place}


def place_of(hop: Dependency) -> str:
    return f"{hop['file']}:{hop['line']}" if hop["line"] else str(hop["file"] or "")


def of_the_services(rows: Sequence[Row], difference: RevisionDifference) -> Iterator[Finding]:
    """`critical` and `unowned`. A change can't pass by taking a tier or an owner away. What is removed needs none."""
    before, now = difference.base.standing, difference.head.standing
    if critical := [
        row["name"] for row in rows if row.get("critical") or before.get(row["id"], {}).get("critical")
    ]:
        yield Finding("critical", critical)
    ownerless = [row["name"] for row in rows if not row.get(OWNERS) and not row.get("removed")]
    disowned = [now[unit]["name"] for unit in left_without(OWNERS, difference)]
    if unowned := list(dict.fromkeys([*ownerless, *disowned])):
        yield Finding("unowned", unowned)


def of_the_dependencies(
    difference: RevisionDifference, forbidden: Sequence[ForbiddenEdge]
) -> Iterator[Finding]:
    """`cycle`, `dangling` and `forbidden`. What the base already had is not this change's doing."""
    yield from _new_cycles(difference)
    for hop in dangling(difference):
        yield Finding("dangling", [hop["source"], hop["target"]], hop)
    for rule in forbidden:
        before = {_as_renamed(difference, hop) for hop in _forbidden_by(rule, difference.base)}
        for hop in _forbidden_by(rule, difference.head):
            if (hop["source_id"], hop["target_id"]) not in before:
                yield Finding("forbidden", [hop["source"], hop["target"]], hop, rule.reason)


def _as_renamed(difference: RevisionDifference, hop: Dependency) -> tuple[str, str]:
    source, _, target = key_of(hop)
    return difference.renamed.get(source, source), difference.renamed.get(target, target)


def untestable(forbidden: Sequence[ForbiddenEdge], head: Snapshot) -> Iterator[str]:
    """A rule about a property that nothing has would let every change pass without a word."""
    known = {
        name
        for node_id in head.things
        for properties in _as_rules_see(head, node_id)
        for name, value in properties.items()
        if value is not None
    }
    for name in dict.fromkeys(name for rule in forbidden for name in rule.properties if name not in known):
        yield f"A rule in forbid tests '{name}', which no service has. {near_miss(name, known)}".rstrip()


def _as_rules_see(side: Snapshot, node_id: str) -> list[dict[str, Any]]:
    """A node's properties, once for each of its owners and for each spelling of its tier, such as `tier-1` and 1."""
    properties = side.things[node_id].properties
    owners = side.standing.get(node_id, {}).get("owners") or [properties.get(_OWNER)]
    tiers = (properties.get(TIER), tier_number(properties.get(TIER)))
    return [{**properties, _OWNER: owner, TIER: tier} for owner in owners for tier in tiers]


def _forbidden_by(rule: ForbiddenEdge, side: Snapshot) -> Iterator[Dependency]:
    for (source, relation, target), hop in side.dependencies.items():
        pairs = product(_as_rules_see(side, source), _as_rules_see(side, target))
        if relation == DEPENDS_ON and any(rule.forbids(*pair) for pair in pairs):
            yield hop


def _new_cycles(difference: RevisionDifference) -> Iterator[Finding]:
    """The shortest through each new dependency. A queue lets either end run without the other, so it closes none."""
    head = difference.head
    needs = defaultdict(list)
    for (source, _, target), hop in head.dependencies.items():
        if not hop.get(ASYNCHRONOUS):
            needs[source].append(target)
    known = {_as_renamed(difference, hop) for hop in difference.base.dependencies.values()}
    reported = set()
    for hop in only_in(head, difference.base):
        source, target = hop["source_id"], hop["target_id"]
        if (source, target) in known or hop.get(ASYNCHRONOUS) or source == target:
            continue
        if (way_back := _shortest_way(needs, target, source)) and frozenset(way_back) not in reported:
            reported.add(frozenset(way_back))
            yield Finding("cycle", [head.things[each].ref.name for each in (source, *way_back)], hop)


def _shortest_way(needs: Mapping[str, list[str]], start: str, end: str) -> list[str] | None:
    ways, waiting = {start: [start]}, [start]
    for node in waiting:
        for further in needs.get(node, ()):
            if further not in ways:
                ways[further] = [*ways[node], further]
                waiting.append(further)
    return ways.get(end)
