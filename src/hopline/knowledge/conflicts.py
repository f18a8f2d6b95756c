"""Whether what a proposal names has changed, and which proposals can't both be right."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple

from hopline.core.arrays import distinct, numbers
from hopline.core.records import CHANGE_KIND
from hopline.engines.writes import KEPT_CHANGES
from hopline.knowledge.entity_differences import differences_from, differences_in_history, way_of
from hopline.knowledge.entity_lookup import by_id, edges_of
from hopline.knowledge.proposal_records import SOURCE_PREFIX, Proposal
from hopline.knowledge.rights import sees_every_edge, who
from hopline.traversal.view import View, unfiltered_records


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
        entries = unfiltered_records(view).read(CHANGE_KIND, ids=unread)
        known.update(dict.fromkeys(unread) | {entry.id: entry.body["nodes"] for entry in entries})
    listed = [nodes for version in versions if (nodes := known[version]) is not None]
    changed = {end.id for end in proposal.ends if any(end.id in nodes for nodes in listed)}
    # A proposal that came from another graph may name a version that this one hasn't reached.
    return Logged(changed, since <= current and first == since + 1 and len(listed) == len(versions))


def changes_since(
    view: View, proposal: Proposal, others: Sequence[Proposal], looked_at: int | None
) -> list[str]:
    """What has changed since the proposer looked, or since the reviewer did, if they say at which version."""
    if looked_at == view.reader.version:
        return []
    since = proposal.expected_version if looked_at is None else looked_at
    seen = proposal.seen if looked_at is None else None
    accepted = _accepted_since(others, since)
    # Proposals from one reading of one text mustn't each put the next in conflict.
    excused = {version for version, other in accepted.items() if _is_same_run(proposal, other)}
    log = Logged(set(), complete=False)
    if view.caller.access.unrestricted:
        log = logged_changes(view, proposal, since, excused)
    differences = differences_from(view, proposal, seen, edges_too=not excused) if seen else {}

    # A reviewer with rules has no log, and may count other edges than the proposer did. They do see decisions.
    reasons, decided = [], []
    for version, other in accepted.items():
        if why := rivalry(view, proposal, other):
            reasons.append(f"It contradicts {_decision(other)}. {why}")
        elif version not in excused:
            decided.append(other)
    for end in proposal.ends:
        details = differences.get(end.id, [])
        details += [_decision(other) for other in decided if _names(other, end.id)]
        if details or end.id in log.changed:
            said = "; ".join(differences_in_history(view, end.id, since) or details)
            reasons.append(f"{end.name} changed after version {since}{': ' if said else ''}{said}.")
    if not (reasons or log.complete or seen):
        return [f"There is no telling what changed after version {since}."]
    return reasons


def _accepted_since(proposals: Sequence[Proposal], since: int) -> dict[int, Proposal]:
    """The proposals that were accepted after that version, by the version that each one made."""
    return {
        each.verdict.graph_version + 1: each
        for each in proposals
        if each.verdict and each.status == "accepted" and each.verdict.graph_version >= since
    }


def _names(proposal: Proposal, node_id: str) -> bool:
    return node_id in (proposal.subject.id, proposal.object.id)


def _is_same_run(one: Proposal, other: Proposal) -> bool:
    return one.run is not None and one.run == other.run


def _decision(accepted: Proposal) -> str:
    assert accepted.verdict is not None
    done = "added" if accepted.change == "add" else "retracted"
    return f"{accepted.statement}, {done} on the decision of {who(accepted.verdict.by)}"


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
    """Why a pending proposal is at odds with another, pending or accepted, if it is."""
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
    is_in_graph = other.status == "accepted"
    if is_in_graph and _is_same_run(one, other):
        return None
    for end, other_end, is_outgoing in (
        (one.subject, other.subject, True),
        (one.object, other.object, False),
    ):
        if end.id == other_end.id and has_one_each(view, other, is_outgoing):
            but = "nothing else" if is_in_graph else "nothing"
            edge = f"an {way_of(is_outgoing)} {one.relation} edge"
            return f"Both give {end.name} {edge}, and {but} in the graph has two."
    return None


def has_one_each(view: View, proposal: Proposal, is_outgoing: bool) -> bool:
    """Whether, but for this proposal, no node has two edges of its relation that go this way."""

    def count_surplus() -> int:
        links = view.reader.edges(frozenset({proposal.relation}))
        return len(links) - len(distinct(links.origin if is_outgoing else links.reached))

    surplus = view.reader.cache.get(("surplus edges", proposal.relation, is_outgoing), count_surplus)
    if surplus != 1 or proposal.status != "accepted":
        return surplus == 0
    end = proposal.subject if is_outgoing else proposal.object
    degrees = (view.reader.degrees(entity.node) for entity in by_id(view, [end.id]).values())
    return any(counts.get((proposal.relation, is_outgoing)) == 2 for counts in degrees)
