"""How the entities that a proposal names differ from what they were, in words for a reviewer."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from hopline.core.history import NoHistory
from hopline.core.phrases import counted
from hopline.core.results import Row
from hopline.core.values import to_json
from hopline.knowledge.entity_lookup import by_id, edge_properties, edges_of, properties_by_id
from hopline.knowledge.proposal_records import Proposal, Seen
from hopline.knowledge.record_models import digest
from hopline.knowledge.rights import fingerprint
from hopline.knowledge.support import digests
from hopline.traversal.change_rows import change_groups, page_of_changes
from hopline.traversal.view import View

_MOST_NAMED = 5


def seen_now(view: View, proposal: Proposal) -> Seen:
    """The proposal's entities as this caller sees them."""
    found = by_id(view, [end.id for end in proposal.ends if not end.new])
    parallel = edge_properties(view, edges_of(view, [proposal.link])).get(proposal.link, [])
    degrees = {node_id: sorted(view.reader.degrees(entity.node).items()) for node_id, entity in found.items()}
    return Seen(
        access=fingerprint(view.caller.access),
        properties={i: digests([row]) for i, row in properties_by_id(view, found.values()).items()},
        edges={node_id: digest([counts, digests(parallel)]) for node_id, counts in degrees.items()},
        degrees={
            node_id: {f"{way_of(is_outgoing)} {relation}": count for (relation, is_outgoing), count in counts}
            for node_id, counts in degrees.items()
        },
    )


def way_of(is_outgoing: bool) -> str:
    return "outgoing" if is_outgoing else "incoming"


def differences_from(
    view: View, proposal: Proposal, before: Seen, *, edges_too: bool
) -> dict[str, list[str]]:
    """For each entity, in words, how it differs from what the proposer saw."""
    now = seen_now(view, proposal)
    ignored = {*proposal.support.unseen, *view.caller.access.hidden}
    # Two callers with other rules count other edges.
    are_edges_comparable = edges_too and before.access == now.access
    found = {}
    for node_id, values in properties_by_id(view, by_id(view, now.properties).values()).items():
        old, new = before.properties[node_id], now.properties[node_id]
        found[node_id] = [
            _now(name, values.get(name))
            for name in sorted({*old, *new} - ignored)
            if old.get(name) != new.get(name)
        ]
        if are_edges_comparable and before.edges[node_id] != now.edges[node_id]:
            found[node_id] += _edge_differences(node_id, before, now)
    return found


def _edge_differences(node_id: str, before: Seen, now: Seen) -> list[str]:
    if before.degrees is None or now.degrees is None:
        return ["its edges differ"]
    old, new = Counter(before.degrees[node_id]), Counter(now.degrees[node_id])
    return [
        *(f"it gained {counted(count, f'{kind} edge')}" for kind, count in (new - old).items()),
        *(f"it lost {counted(count, f'{kind} edge')}" for kind, count in (old - new).items()),
    ] or ["the edge that is proposed has other properties"]


def differences_in_history(view: View, node_id: str, since: int) -> list[str]:
    """What happened to a node and its edges after that version. Nothing where the caller can't look back so far."""
    try:
        before = view.at_version(since)
        groups = change_groups(view.changes_since(before, {node_id}))
    except NoHistory:
        return []
    rows = page_of_changes(groups, before, view, 0, _MOST_NAMED)
    rest = sum(map(len, groups)) - len(rows)
    return [*(words for row in rows for words in _in_words(row)), *([f"and {rest:,} more"] if rest else [])]


def _in_words(row: Row) -> Iterator[str]:
    if row["kind"] == "edge":
        yield f"{row['source']} -[{row['type']}]-> {row['target']} was {row['change']}"
    elif row["change"] == "changed":
        yield from (_now(name, value) for name, value in row["after"].items())
    else:
        yield f"it was {row['change']}"


def _now(name: str, value: object) -> str:
    return f"its {name} was removed" if value is None else f"its {name} is now {to_json(value)}"
