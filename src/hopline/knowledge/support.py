"""What a record rests on, and so who may read it and whether it still holds."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from hopline.core.arrays import numbers
from hopline.core.batches import NAME
from hopline.core.values import Properties, encode, to_json
from hopline.knowledge.entity_lookup import (
    EdgeIds,
    by_id,
    edge_properties,
    edges_of,
    mentions,
    properties_by_id,
)
from hopline.knowledge.hidden_names import name_something_hidden
from hopline.knowledge.record_models import RecordPart, digest
from hopline.knowledge.rights import fingerprint, sees_every_edge, sees_every_node
from hopline.traversal.view import View

Standing = Literal["fresh", "stale", "hidden"]
Digests = dict[str, str]
"""Of property values, by name."""


class SupportingEdge(RecordPart):
    source_id: str
    type: str
    target_id: str
    source: str
    target: str
    count: int
    properties: Digests = {}
    quoted: list[str] = []
    """The properties whose values are in the record's text."""

    @property
    def link(self) -> EdgeIds:
        return EdgeIds(self.source_id, self.type, self.target_id)

    def as_hop(self) -> dict[str, str]:
        return {name: getattr(self, name) for name in ("source", "type", "target", "source_id", "target_id")}


class Support(RecordPart):
    nodes: dict[str, Digests] = {}
    """By id, each with those of its properties whose values are in the record's text."""
    names: list[str] = []
    """Names in the text that could mean several nodes."""
    edges: list[SupportingEdge] = []
    unseen: list[str] = []
    """The properties that were hidden from the author."""
    access: str | None = None
    """A fingerprint of the author's rules."""


class Written(NamedTuple):
    """What decides who may read a record."""

    support: Support
    text: str
    by_reader: bool
    ordinary: frozenset[str] = frozenset()
    """Words that name nothing in this text."""


def gather(
    view: View,
    text: str,
    ids: Iterable[str] = (),
    links: Iterable[EdgeIds] = (),
    ordinary: Collection[str] = (),
) -> Support:
    """The support of a text: these nodes and edges, and whatever it names or quotes."""
    named = {name: nodes for name, nodes in mentions(view, text).items() if name.casefold() not in ordinary}
    edges = edge_properties(view, edges_of(view, links))
    found = by_id(view, {*ids, *(end for link in edges for end in (link.source, link.target))})
    for entity in view.entities(numbers([nodes[0] for nodes in named.values() if len(nodes) == 1])):
        found[entity.ref.id] = entity
    nodes = {
        node_id: digests([{name: properties[name] for name in _quoted([properties], text) if name != NAME}])
        for node_id, properties in sorted(properties_by_id(view, found.values()).items())
    }
    supporting = [
        SupportingEdge(
            source_id=link.source,
            type=link.type,
            target_id=link.target,
            source=found[link.source].ref.name,
            target=found[link.target].ref.name,
            count=len(parallel),
            properties=digests(parallel),
            quoted=_quoted(parallel, text),
        )
        for link, parallel in sorted(edges.items())
    ]
    unclear = [name for name, meant in named.items() if len(meant) > 1]
    access = view.caller.access
    return Support(
        nodes=nodes, names=unclear, edges=supporting, unseen=sorted(access.hidden), access=fingerprint(access)
    )


def digests(rows: Sequence[Properties]) -> Digests:
    """One for each property of a node, or of some parallel edges. Each engine gives the same."""
    names = sorted({name for row in rows for name in row})
    return {name: digest(sorted(encode(_plain(row[name])) for row in rows if name in row)) for name in names}


def differ(before: Digests, after: Digests, ignoring: Collection[str]) -> bool:
    return any(before.get(name) != after.get(name) for name in {*before, *after} if name not in ignoring)


def standings(view: View, records: Sequence[Written]) -> list[Standing]:
    """How each record stands for this reader now."""
    if not records:
        return []
    # Records have no history, so what a reader could once see mustn't open what has been written since.
    view = view.at_present()
    now, rules = _Present(view, [record.support for record in records]), fingerprint(view.caller.access)
    # To hide a text from its author for a name in it would tell them that what they named exists.
    own = [record.by_reader and record.support.access in (None, rules) for record in records]
    texts = ["" if is_own else record.text for record, is_own in zip(records, own, strict=True)]
    leaking = name_something_hidden(view, texts, [record.ordinary for record in records])
    return [
        "hidden" if leaks else now.standing(record.support, is_own=is_own)
        for record, is_own, leaks in zip(records, own, leaking, strict=True)
    ]


def readable(view: View, records: Sequence[Written]) -> list[bool]:
    if view.caller.access.unrestricted:
        return [True] * len(records)
    return [standing != "hidden" for standing in standings(view, records)]


class _Present:
    """All that some records rest on, read once."""

    def __init__(self, view: View, supports: Sequence[Support]) -> None:
        self._access = view.caller.access
        found = by_id(view, {node_id for support in supports for node_id in support.nodes})
        self._nodes = properties_by_id(view, found.values())
        self._edges = edge_properties(view, edges_of(view, (e.link for s in supports for e in s.edges)))
        names = list({name for support in supports for name in support.names})
        meant = view.lookup(names) if names else []
        self._names = {name for name, nodes in zip(names, meant, strict=True) if len(nodes)}

    def standing(self, support: Support, *, is_own: bool) -> Standing:
        access = self._access
        lacks_a_node = not (support.nodes.keys() <= self._nodes.keys() and self._names >= set(support.names))
        thinned = [edge for edge in support.edges if len(self._edges.get(edge.link, ())) < edge.count]
        quoted = {name for names in support.nodes.values() for name in names}
        quoted.update(name for edge in support.edges for name in edge.quoted)
        # What is missing for a reader with rules may be hidden and not gone, and they mustn't learn which.
        # Its author saw the edge, and "stale" tells them no more than a walk would.
        edge_may_be_hidden = not is_own and not all(sees_every_edge(access, edge.type) for edge in thinned)
        node_may_be_hidden = lacks_a_node and not sees_every_node(access)
        if node_may_be_hidden or edge_may_be_hidden or not quoted.isdisjoint(access.hidden):
            return "hidden"
        return "stale" if lacks_a_node or thinned or self._has_changed(support) else "fresh"

    def _has_changed(self, support: Support) -> bool:
        ignoring = {*support.unseen, *self._access.hidden}
        return any(
            differ(edge.properties, digests(self._edges[edge.link]), ignoring) for edge in support.edges
        ) or any(
            not quoted.items() <= digests([self._nodes[node_id]]).items()
            for node_id, quoted in support.nodes.items()
            if quoted
        )


def _quoted(rows: Iterable[Mapping[str, Any]], text: str) -> list[str]:
    folded = text.casefold()

    def appears(value: Any) -> bool:
        if isinstance(value, list | tuple):
            return any(map(appears, value))
        said = str(_plain(value)).casefold()
        return bool(said and said in folded and re.search(rf"(?<!\w){re.escape(said)}(?!\w)", folded))

    return sorted({name for row in rows for name, value in row.items() if appears(value)})


def _plain(value: Any) -> Any:
    """A column of whole numbers turns into floats when a fraction joins it, which changes no value."""
    return int(value) if isinstance(value, float) and value.is_integer() else to_json(value)
