"""One caller's queries on one graph, in the server's own ids."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from hopline.core.batches import DEFAULT_LABEL, KEY, NAME
from hopline.core.filters import Filter
from hopline.core.names import NodeRef
from hopline.core.policy import Access
from hopline.core.values import to_json
from hopline.engines.engine_settings import EngineSettings
from hopline.engines.foreign import Naming, main_label
from hopline.engines.servers.graph_overview import GraphOverview
from hopline.engines.servers.query_builder import MOST_BRANCHES, QueryBuilder, all_of, chunks, union, where
from hopline.engines.servers.server_connection import Rows, Select, ServerConnection, Vanished

Seconds = Callable[[], float]
"""How long the next query may take. It raises `OutOfTime` where there is no time left."""

Found = dict[int, NodeRef]


class NodeIdentity(NamedTuple):
    ref: NodeRef
    labels: Sequence[str]
    is_ours: bool

    @property
    def all_labels(self) -> dict[str, list[str]]:
        """As a property, which is how a node from a file keeps several."""
        return {"labels": sorted(self.labels)} if len(self.labels) > 1 else {}


class ReadScope:
    def __init__(
        self,
        connection: ServerConnection,
        overview: GraphOverview,
        access: Access,
        settings: EngineSettings,
        seconds: Seconds,
    ) -> None:
        self.connection, self.overview, self.access, self.seconds = connection, overview, access, seconds
        self.syntax, self.spelling = connection.syntax, overview.spelling
        self._settings = settings
        self._identities: dict[int, NodeIdentity] = {}
        self._naming_properties = sorted(
            {name for naming in overview.namings.values() for name in naming if name}
        )

    def query(self) -> QueryBuilder:
        return QueryBuilder(self.syntax, self.spelling, self.access, unlabelled=self.overview.unlabelled)

    def read(
        self, query: QueryBuilder, *selects: Select, integers: bool = False, seconds: Seconds | None = None
    ) -> Rows:
        if not selects:
            return []
        return self.connection.read(selects, query.parameters, (seconds or self.seconds)(), integers=integers)

    def of_nodes(
        self,
        ids: Sequence[int],
        columns: Callable[[QueryBuilder], Sequence[str]],
        seconds: Seconds | None = None,
    ) -> Rows:
        """Columns of `n` for each of these nodes, in their order."""
        found: dict[int, list[Any]] = {}
        for part in chunks(list(dict.fromkeys(ids))):
            query = self.query()
            select = Select(query.nodes_by_id(part), ["id(n)", *columns(query)])
            found.update((row[0], row[1:]) for row in self.read(query, select, seconds=seconds))
        return self._in_order(found, ids)

    def of_edges(
        self,
        ids: Sequence[tuple[int, int, int]],
        columns: Callable[[QueryBuilder], Sequence[str]],
        seconds: Seconds | None = None,
    ) -> Rows:
        """Columns of `r` for each source, target and edge."""
        found: dict[int, list[Any]] = {}
        for part in chunks(list(map(list, set(ids)))):
            query = self.query()
            select = Select(query.edges_by_id(part), ["id(r)", *columns(query)])
            found.update((row[0], row[1:]) for row in self.read(query, select, seconds=seconds))
        return self._in_order(found, [edge for _, _, edge in ids])

    def _in_order(self, found: dict[int, list[Any]], ids: Sequence[int]) -> Rows:
        try:
            return [found[each] for each in ids]
        except KeyError:
            raise Vanished(f"{self.connection.name} changed while it was being read. Try again.") from None

    def identities(
        self, ids: Sequence[int], seconds: Seconds | None = None, ahead: Sequence[int] = ()
    ) -> list[NodeIdentity]:
        """If the server must be asked, it is asked about the nodes `ahead` too."""
        known = self._identities
        if new := [each for each in ids if each not in known]:
            new += [each for each in ahead if each not in known]
            for each, row in zip(new, self.of_nodes(new, self.identity_columns, seconds), strict=True):
                self.learn(each, row)
        return [known[each] for each in ids]

    def find(
        self, query: QueryBuilder, matches: Sequence[str], most: int, text_test: str | None = None
    ) -> Found:
        """The first nodes that the matches give as `n`. With a test, each also gives the `text` that must pass it."""
        found: Found = {}
        for some in chunks(matches, MOST_BRANCHES):
            match = union(some, "n") if text_test is None else union(some, "n, text") + where(text_test)
            select = Select(f"{match} WITH DISTINCT n", ["id(n)", *self.identity_columns(query)], most)
            found |= {node: self.learn(node, identity).ref for node, *identity in self.read(query, select)}
            if len(found) >= most:
                break
        return found

    def identity_columns(self, query: QueryBuilder) -> list[str]:
        naming = (query.value("n", name) for name in self._naming_properties)
        return ["labels(n)" if self.overview.foreign else "labels(n)[0]", f"n.{KEY}", f"n.{NAME}", *naming]

    def learn(self, node: int, row: Sequence[Any]) -> NodeIdentity:
        """Keeps what the `identity_columns` say of a node."""
        if self.overview.foreign or row[1] is None or not isinstance(row[2], str):
            labels = row[0] if self.overview.foreign else [row[0]] if row[0] else []
            identity = self._any_identity(node, labels, *self.syntax.received(list(row[1:])))
        else:
            label, received = self.spelling.shown("label", row[0]), self.syntax.received
            identity = NodeIdentity(NodeRef(label, received(row[1]), received(row[2])), (label,), True)
        self._identities[node] = identity
        return identity

    def _any_identity(self, node: int, stored: list[str], key: Any, name: Any, *values: Any) -> NodeIdentity:
        labels = [self.spelling.shown("label", each) for each in stored] or [DEFAULT_LABEL]
        label, is_ours = main_label(labels, self._settings.labels), key is not None
        if not is_ours:
            said: dict[str | None, Any] = dict(zip(self._naming_properties, values, strict=True))
            name, key = map(said.get, self.overview.namings.get(label, Naming()))
            if str(key) in self.overview.namesakes.get(label, ()):
                key = None
        key = str(node if key is None else to_json(key))
        return NodeIdentity(NodeRef(label, key, key if name is None else str(to_json(name))), labels, is_ours)

    def passes(self, query: QueryBuilder, node: str, conditions: Filter) -> str:
        """A caller's conditions on a node, where `name` is whatever names it."""
        if not self.overview.namings:
            return query.passes(node, conditions)
        on_name = [each for each in conditions if each.property == NAME]
        rest = query.passes(node, tuple(each for each in conditions if each.property != NAME))
        return all_of([rest, *(query.holds(each, self.name_of(query, node), "null") for each in on_name)])

    def name_of(self, query: QueryBuilder, node: str) -> str:
        labels, cases = list(self.overview.namings), [f"WHEN {node}.{KEY} IS NOT NULL THEN {node}.{NAME}"]
        while labels:
            labels.remove(label := main_label(labels, self._settings.labels))
            values = [query.value(node, name) for name in self.overview.namings[label] if name]
            text = f"toStringOrNull(coalesce({', '.join([*values, f'id({node})'])}))"
            cases.append(f"WHEN {query.has_label(node, label)} THEN {text}")
        return f"CASE {' '.join(cases)} END" if self.overview.namings else f"{node}.{NAME}"
