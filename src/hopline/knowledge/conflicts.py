"""Whether what a proposal names has changed, and which proposals can't both be right."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple

from hopline.core.arrays import distinct, numbers
from hopline.core.records import CHANGE_KIND
from hopline.engines.writes import KEPT_CHANGES
from hopline.knowledge.entity_lookup import by_id, edge_properties, edges_of, properties_by_id
from hopline.knowledge.proposals import SOURCE_PREFIX, Proposal, Seen
from hopline.knowledge.record_models import digest
from hopline.knowledge.rights import fingerprint, sees_every_edge
from hopline.knowledge.support import differ, digests
from hopline.traversal.view import View


class Logged(NamedTuple):
    changed: set[str]
    """Ids of the named entities that changed, or gained or lost an edge."""
    complete: bool
    """False where a version is no longer in the log, or touched too much to list."""


def logged_changes(view: View, proposal: Proposal, since: int, excused: Collection[int] = ()) -> Logged:
    """Only for a caller who sees everything: the log doesn't say what about a node changed."""
    current = view.reader.version
    first = max(since, current - KEPT_CHANGES) + 1
    versions = [str(version) for version in range(first, current + 1) if version not in excused]
    # A queue asks about the same versions once for each proposal.
    known: dict[str, list[str] | None] = view.reader.cache.get("change log", dict)
    if unread := [version for version in versions if version not in known]:
        entries = view.records.read(CHANGE_KIND, ids=unread)
        known.update(dict.fromkeys(unread) | {entry.id: entry.body["nodes"] for entry in entries})
    listed = [nodes for version in versions if (nodes := known[version]) is not None]
    changed = {end.id for end in proposal.ends if any(end.id in nodes for nodes in listed)}
    # A proposal that came from another graph may name a version that this one hasn't reached.
    return Logged(changed, since <= current and first == since + 1 and len(listed) == len(versions))


def seen_now(view: View, proposal: Proposal) -> Seen:
    found = by_id(view, [end.id for end in proposal.ends if not end.new])
    parallel = edge_properties(view, edges_of(view, [proposal.link])).get(proposal.link, [])
    return Seen(
        access=fingerprint(view.caller.access),
        properties={i: digests([row]) for i, row in properties_by_id(view, found.values()).items()},
        edges={
            node_id: digest([sorted(view.reader.degrees(entity.node).items()), digests(parallel)])
            for node_id, entity in found.items()
        },
    )


def changes_since(
    view: View, proposal: Proposal, others: Sequence[Proposal], looked_at: int | None
) -> list[str]:
    """What has changed since the proposer looked, or since the reviewer did, if they say at which version."""
    if looked_at == view.reader.version:
        return []
    since = proposal.expected_version if looked_at is None else looked_at
    seen = proposal.seen if looked_at is None else None
    # Proposals from one reading of one text mustn't each put the next in conflict.
    excused = {
        other.verdict.graph_version + 1
        for other in others
        if other.verdict and other.status == "accepted" and other.run and other.run == proposal.run
    }
    log = Logged(set(), complete=False)
    if view.caller.access.unrestricted:
        log = logged_changes(view, proposal, since, excused)
    changed = log.changed | (_unlike(view, proposal, seen, edges_too=not excused) if seen else set())
    if not (changed or log.complete or seen):
        return [f"There is no telling what changed after version {since}."]
    return [f"{end.name} changed after version {since}." for end in proposal.ends if end.id in changed]


def _unlike(view: View, proposal: Proposal, before: Seen, *, edges_too: bool) -> set[str]:
    now = seen_now(view, proposal)
    ignoring = {*proposal.support.unseen, *view.caller.access.hidden}
    # Two callers with other rules count other edges.
    comparable = edges_too and before.access == now.access
    return {
        node_id
        for node_id, properties in now.properties.items()
        if differ(before.properties[node_id], properties, ignoring)
        or (comparable and before.edges[node_id] != now.edges[node_id])
    }


def obstacles(view: View, proposal: Proposal) -> list[str]:
    """Why it can't be applied to the graph as it is, whatever the reviewer has looked at."""
    found = by_id(view, [end.id for end in proposal.ends])
    reasons = []
    for end in proposal.ends:
        if not end.new and end.id not in found:
            reasons.append(f"{end.name} is no longer in the graph.")
        elif end.new and end.id in found:
            [sources] = view.reader.node_sources(numbers([found[end.id].node]))
            if not sources or not all(source.startswith(SOURCE_PREFIX) for source in sources):
                reasons.append(f"{end.name} is declared as new, but the graph has it.")
    if proposal.change == "retract" and not reasons:
        if not sees_every_edge(view.caller.access, proposal.relation):
            reasons.append(f"A retraction takes a reviewer who sees every {proposal.relation} edge.")
        elif not edges_of(view, [proposal.link]):
            reasons.append("The edge is no longer in the graph.")
    return reasons


def rivalry(view: View, one: Proposal, other: Proposal) -> str | None:
    """Why a person should settle these two together, if they should."""
    if one.relation != other.relation:
        return None
    if one.link == other.link:
        if one.change != other.change:
            return "One adds the edge that the other retracts."
        shared = one.qualifiers.keys() & other.qualifiers.keys()
        disputed = [name for name in shared if one.qualifiers[name] != other.qualifiers[name]]
        return f"They disagree on '{min(disputed)}'." if disputed else None
    if "retract" in (one.change, other.change):
        return None
    for end, others, side in ((one.subject, other.subject, 0), (one.object, other.object, 1)):
        if end.id == others.id and _has_one_each(view, one.relation)[side]:
            way = ("outgoing", "incoming")[side]
            return f"Both give {end.name} an {way} {one.relation} edge, and nothing in the graph has two."
    return None


def _has_one_each(view: View, relation: str) -> tuple[bool, bool]:
    """Whether no node has two edges of the relation going out, and whether none has two coming in."""

    def work_out() -> tuple[bool, bool]:
        links = view.reader.edges(frozenset({relation}))
        return len(distinct(links.origin)) == len(links), len(distinct(links.reached)) == len(links)

    return view.reader.cache.get(("one each", relation), work_out)
