"""Checks the volatile values that a result cites against the systems that they were copied from."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from typing import TYPE_CHECKING, Any, NamedTuple

from hopline.core.filters import as_moment
from hopline.core.phrases import counted, joined, listed
from hopline.core.results import Result
from hopline.core.values import is_number, shown, storable
from hopline.traversal.view import View

if TYPE_CHECKING:
    from hopline.hooks.host_calls import Hosted, Reply

MOST_CHECKS = 50
LIVE = "live"


@dataclass(frozen=True)
class Cited:
    """What a verifier is asked about: a node's property, or an edge from `id` to `target_id`.

    Example:
        >>> tiers = {"Service:checkout": 3}
        >>> graph.add_verifier("Service.tier", lambda cited: tiers.get(cited.id))
        >>> row = graph.call("blast_radius", entity="stock").rows[0]
        >>> row["name"], row["tier"], row["live"]
        ('checkout', 3, {'tier': 'changed'})
    """

    what: str
    """Such as `Ticket.status`, or `ONCALL_FOR`."""
    id: str
    """The id of the node, or of the edge's source."""
    name: str
    """Its name."""
    value: Any
    """What the graph has, as JSON. For an edge, True."""
    tenant: str
    """The caller's tenant."""
    principal: str | None
    """The caller's name. None is the store's owner."""
    target_id: str | None = None
    """For an edge, the id of its target."""
    target: str | None = None
    """For an edge, the name of its target."""


class _Place(NamedTuple):
    """Where a result shows a value."""

    marked: dict[str, Any]
    """The row, or other object, that gets the mark."""
    name: str
    holder: dict[str, Any] | None
    """The object that has the value under that name. None for an edge."""


_Key = tuple[str, str, str | None]


def check_live(
    view: View, result: Result, volatile: Collection[str], verifiers: Mapping[str, Hosted]
) -> None:
    """Marks each cited value, and puts a live one in place of the graph's. All the checks run at once."""
    cited: dict[_Key, Cited] = {}
    places: dict[_Key, list[_Place]] = defaultdict(list)
    for each, place in _Search(view, {*volatile, *verifiers}).cited_in(result):
        key = (each.what, each.id, each.target_id)
        cited.setdefault(key, each)
        places[key].append(place)
    if unchecked := sorted({each.what for each in cited.values() if each.what not in verifiers}):
        result.values["unverified"] = unchecked
    keys = [key for key, each in cited.items() if each.what in verifiers]
    waits = {key: verifiers[cited[key].what].start(cited[key]) for key in keys[:MOST_CHECKS]}
    entries = [_entry(cited[key], waits[key]() if key in waits else None) for key in keys]
    for key, entry in zip(keys, entries, strict=True):
        for marked, name, holder in places[key]:
            if marked is not result.values:
                _mark(marked.setdefault(LIVE, {}), name, entry["state"])
            if holder is not None and entry["state"] == "changed":
                holder[name] = entry[LIVE]
    if entries:
        result.values[LIVE] = entries
        result.hint = joined(result.hint, *_warnings(entries))


def _mark(marks: Any, name: str, state: str) -> None:
    """A path with two edges of one type is as doubtful as the worse. A property called `live` is left alone."""
    if (
        isinstance(marks, dict)
        and marks.get(name) != "changed"
        and (state != "verified" or name not in marks)
    ):
        marks[name] = state


def _entry(cited: Cited, reply: Reply | None) -> dict[str, Any]:
    entry = {"id": cited.id, "name": cited.name, "what": cited.what}
    if cited.target_id:
        entry |= {"target_id": cited.target_id, "target": str(cited.target)}
    if reply is None:
        return entry | {"state": "unverified", "graph": cited.value, "why": f"only {MOST_CHECKS} are checked"}
    if reply.failure or reply.value is None:
        why = f"the verifier {reply.failure or 'does not know'}"
        return entry | {"state": "unverified", "graph": cited.value, "why": why}
    value = storable(reply.value)
    live = shown(value)
    holds = (
        _same(cited.value, live)
        or _same_number(cited.value, value)
        or (cited.target_id is not None and live in (cited.name, cited.id))
    )
    return entry | {"state": "verified" if holds else "changed", "graph": cited.value, LIVE: live}


def _same(stored: Any, live: Any) -> bool:
    if stored == live:
        return isinstance(stored, bool) == isinstance(live, bool)
    moment = as_moment(stored)
    return moment is not None and moment == as_moment(live)


def _same_number(stored: Any, live: Any) -> bool:
    """Many systems give a number as text. Two texts aren't compared so: version 1.10 isn't 1.1."""
    try:
        return (is_number(stored) or is_number(live)) and Decimal(str(stored)) == Decimal(str(live))
    except InvalidOperation:
        return False


def _warnings(entries: list[dict[str, Any]]) -> Iterator[str]:
    def named(entry: dict[str, Any]) -> str:
        if "target" in entry:
            return f"{entry['name']} -[{entry['what']}]-> {entry['target']}"
        return f"the {entry['what'].rpartition('.')[2]} of {entry['name']}"

    def change(entry: dict[str, Any]) -> str:
        if "target" not in entry:
            return f"{named(entry)} is now {entry[LIVE]} (the graph says {entry['graph']})"
        return f"{named(entry)} no longer holds" + (f" (it is now {entry[LIVE]})" if entry[LIVE] else "")

    if changed := [change(entry) for entry in entries if entry["state"] == "changed"]:
        yield f"Checked live: {listed(changed, most=5)}. Other figures use the graph's values."
    if failed := [entry for entry in entries if entry["state"] == "unverified"]:
        what = named(failed[0]) if len(failed) == 1 else counted(len(failed), "value")
        yield f"Unverified: {what}, as {failed[0]['why']}."


class _Search:
    """Goes through a result for nodes that show a volatile property, and paths that cross a volatile edge."""

    def __init__(self, view: View, volatile: Collection[str]) -> None:
        self._caller = view.caller
        self._types = set(view.schema.types).intersection(volatile)
        self._properties: dict[str, list[str]] = defaultdict(list)
        for what in sorted(volatile):
            for label in view.schema.labels:
                if what.startswith(f"{label}."):
                    self._properties[label].append(what[len(label) + 1 :])

    def cited_in(self, result: Result) -> Iterator[tuple[Cited, _Place]]:
        if self._types:
            for row in [*result.rows, *_objects_in(result.values)]:
                if crossed := self._crossed(row):
                    yield from self._edges_of(row, crossed)
        if self._properties:
            for showing in _objects_in(result.rows):
                yield from self._properties_of(showing, showing)
            if isinstance(entity := result.values.get("entity"), dict):
                yield from self._properties_of(entity, result.values)
            for showing in _objects_in(result.values):
                yield from self._properties_of(showing, showing)

    def _crossed(self, row: dict[str, Any]) -> list[dict[str, Any]]:
        """The volatile hops of a row's paths. This runs for every row of a plain walk, so it is kept lean."""
        try:
            paths = [row["path"], *row.get("also", ())]
            return [hop for path in paths for hop in path if hop["type"] in self._types]
        except (KeyError, TypeError):
            return []  # It has no path, or a Cypher column of that name holds something else.

    def _properties_of(self, node: dict[str, Any], showing: dict[str, Any]) -> Iterator[tuple[Cited, _Place]]:
        node_id = node.get("id")
        if not isinstance(node_id, str):
            return
        label = node.get("label") or node_id.partition(":")[0]
        for name in self._properties.get(label, ()) if isinstance(label, str) else ():
            for holder in (showing, showing.get("properties")):
                if isinstance(holder, dict) and holder.get(name) is not None:
                    called = str(node.get("name", node_id))
                    cited = Cited(f"{label}.{name}", node_id, called, holder[name], *self._asker)
                    yield cited, _Place(showing, name, holder)

    def _edges_of(self, row: dict[str, Any], hops: list[dict[str, Any]]) -> Iterator[tuple[Cited, _Place]]:
        for hop in hops:
            match hop:
                case {"type": str(relation), "source_id": str(source), "target_id": str(target)}:
                    names = str(hop.get("source", source)), str(hop.get("target", target))
                    cited = Cited(relation, source, names[0], True, *self._asker, target, names[1])
                    yield cited, _Place(row, relation, None)

    @property
    def _asker(self) -> tuple[str, str | None]:
        return self._caller.tenant, self._caller.name


def _objects_in(holder: dict[str, Any] | list[Any]) -> Iterator[dict[str, Any]]:
    """The objects inside this one, at any depth, but for the hops of paths."""
    items = holder if isinstance(holder, list) else (item for name, item in holder.items() if name != "path")
    for item in items:
        if isinstance(item, dict):
            yield item
        if isinstance(item, dict | list):
            yield from _objects_in(item)
