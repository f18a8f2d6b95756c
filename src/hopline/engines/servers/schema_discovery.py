"""Finds the schema by looking: at a graph that another program made, or at what a policy leaves of ours.

Every label and type is looked at, but only so many nodes and edges of each.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import product
from typing import get_args

from hopline.core.batches import DEFAULT_LABEL, KEY, NAME, RESERVED_LABEL_PREFIX
from hopline.core.policy import EVERYTHING, Access
from hopline.core.schema import Kind, Schema, Triple, merge_kinds
from hopline.engines.foreign import Caption, Naming, Profile, naming_of
from hopline.engines.servers.census import Census, schema_of
from hopline.engines.servers.head_record import HeadRecord, count_nodes
from hopline.engines.servers.query_builder import QueryBuilder, where
from hopline.engines.servers.server_connection import Rows, Select, ServerConnection
from hopline.engines.servers.stored_form import EXACT, IS_NODE
from hopline.engines.servers.stored_names import Role, StoredNames
from hopline.engines.settings import EngineSettings

SAMPLE = 5_000
_MOST_COMPARED = 250_000
_MOST_NAMESAKES = 10_000


@dataclass(frozen=True)
class GraphOverview:
    """What a reader knows before its first query. It holds nothing that its access hides."""

    head: HeadRecord
    spelling: StoredNames
    schema: Schema
    foreign: bool = False
    """Whether there are nodes that we didn't write."""
    namings: dict[str, Naming] = field(default_factory=dict)
    captions: dict[str, Caption] = field(default_factory=dict)
    """Both for the labels of those."""
    namesakes: dict[str, frozenset[str]] = field(default_factory=dict)
    """Where a label's key is its name, the names that several nodes have, and that so are no key."""
    unlabelled: bool = False
    """Whether some of those may have no label."""


def overview_of(
    connection: ServerConnection, head: HeadRecord, access: Access, settings: EngineSettings
) -> GraphOverview:
    ours = sum(shape.count for shape in head.schema.labels.values())
    foreign = head.foreign or count_nodes(connection, settings.wait_seconds) != ours
    overview = GraphOverview(
        head, StoredNames(connection.syntax, head.aliases), head.schema, foreign, unlabelled=foreign
    )
    if foreign or replace(access, hidden=frozenset()) != EVERYTHING:
        return _Survey(connection, overview, access, settings).run()
    return replace(overview, schema=schema_of(head.census, access.hidden)) if access.hidden else overview


class _Survey:
    def __init__(
        self, connection: ServerConnection, overview: GraphOverview, access: Access, settings: EngineSettings
    ) -> None:
        self._connection, self._overview, self._access, self._settings = (
            connection,
            overview,
            access,
            settings,
        )
        self._syntax, self._spelling = connection.syntax, overview.spelling
        self._census: Census = Counter()
        self._namings: dict[str, Naming] = {}
        self._captions: dict[str, Caption] = {}
        self._namesakes: dict[str, frozenset[str]] = {}
        self._complete = True

    def run(self) -> GraphOverview:
        overview = self._overview
        if overview.foreign:
            overview = self._overview = replace(overview, unlabelled=self._has_unlabelled())
            for label in {*self._listed("label"), *([DEFAULT_LABEL] if overview.unlabelled else [])}:
                self._nodes(label)
            self._types(self._listed("type"))
        else:
            for label in overview.schema.labels:
                self._nodes(label)
            for triple in overview.schema.triples:
                self._triple(triple)
        schema = schema_of(self._census, complete=self._complete)
        return replace(
            overview, schema=schema, namings=self._namings, captions=self._captions, namesakes=self._namesakes
        )

    def _query(self) -> QueryBuilder:
        return QueryBuilder(self._syntax, self._spelling, self._access, unlabelled=self._overview.unlabelled)

    def _read(self, query: QueryBuilder, match: str, *columns: str) -> Rows:
        return self._connection.read([Select(match, columns)], query.parameters, self._settings.wait_seconds)

    def _listed(self, role: Role) -> list[str]:
        procedure, column = (
            ("labels", "label") if role == "label" else ("relationshipTypes", "relationshipType")
        )
        rows = self._read(self._query(), f"CALL db.{procedure}() YIELD {column}", column)
        return [
            self._spelling.shown(role, name)
            for [name] in rows
            if not name.startswith(RESERVED_LABEL_PREFIX) and self._syntax.can_write(name)
        ]

    def _has_unlabelled(self) -> bool:
        query = self._query()
        match = f"{query.nodes_of(None)} WITH n LIMIT {10 * SAMPLE} WITH n WHERE size(labels(n)) = 0"
        return bool(self._read(query, match, "count(n)")[0][0])

    def _each_property(self, query: QueryBuilder, of: str) -> str:
        """Gives `k`, `v` and `kind`: once for each property, and once with `IS_NODE` for the thing itself."""
        names = f"[k IN {query.keys(of)} WHERE NOT k STARTS WITH '{EXACT}'] + ['{IS_NODE}']"
        kind = f"coalesce({of}['{EXACT}' + k][0], {self._syntax.type_name(f'{of}[k]')})"
        return f"UNWIND {names} AS k WITH *, {of}[k] AS v, {kind} AS kind"

    def _count(self, subject: str | Triple, column: str, type_name: str, count: int) -> None:
        if column == IS_NODE:
            self._census[subject, None, None] += count
        else:
            self._census[subject, self._spelling.shown("property", column), self._kind(type_name)] += count

    def _kind(self, type_name: str) -> Kind:
        kinds: tuple[Kind, ...] = ("number", "date", "datetime", "list", "other")
        return next((kind for kind in kinds if kind == type_name), None) or self._syntax.kind_named(type_name)

    def _nodes(self, label: str) -> None:
        query = self._query()
        match = f"{query.nodes_of(label)} WITH n LIMIT {SAMPLE + 1} {self._each_property(query, 'n')}"
        columns = ["k", "kind", "count(*)"]
        if self._overview.foreign:
            is_word = f"({self._syntax.is_kind('v', 'text')} OR {self._syntax.is_kind('v', 'integer')})"
            word = f"toStringOrNull(CASE WHEN {is_word} THEN v END)"
            columns += [f"n.{KEY} IS NULL", f"count(DISTINCT {word})", f"max(size({word}))"]
        rows = self._read(query, match, *columns)
        for column, type_name, count, *_ in rows:
            self._count(label, column, type_name, count)
        if self._overview.foreign:
            self._name(label, [row for row in rows if row[3]])
        if self._census[label, None, None] > SAMPLE:
            query, self._complete = self._query(), False
            self._census[label, None, None] = self._read(query, query.nodes_of(label), "count(n)")[0][0]

    def _name(self, label: str, rows: Rows) -> None:
        sampled = sum(count for column, _, count, *_ in rows if column == IS_NODE)
        if not sampled:
            return
        profiles: dict[str, Profile] = {}
        for column, type_name, _, _, distinct, longest in sorted(rows, key=lambda row: row[2]):
            if distinct:
                is_text = self._kind(type_name) == "text"
                profiles[self._spelling.shown("property", column)] = Profile(is_text, distinct, longest)
        naming = naming_of(label, sampled, profiles, self._settings.labels, self._access.hidden)
        stored = merge_kinds(
            {NAME: kind} for kind in get_args(Kind) if self._census.pop((label, NAME, kind), 0)
        )
        if naming.name and (naming.key is None or (naming.key == naming.name and sampled > SAMPLE)):
            naming = self._keyed_by_name(label, naming.name)
        self._namings[label] = naming
        self._captions[label] = Caption(naming.name or naming.key, stored.get(NAME))
        self._census[label, NAME, "text"] = sampled

    def _keyed_by_name(self, label: str, name: str) -> Naming:
        """Only the nodes that share a name go by number, so that a new namesake changes no other node's id."""
        query = self._query()
        text = f"toStringOrNull({query.value('n', name)})"
        match = (
            f"{query.nodes_of(label)} WITH n LIMIT {_MOST_COMPARED} WITH {text} AS text, count(*) AS nodes "
            f"WHERE nodes > 1 AND text IS NOT NULL WITH text LIMIT {_MOST_NAMESAKES + 1}"
        )
        shared = frozenset(self._syntax.received(text) for [text] in self._read(query, match, "text"))
        if len(shared) > _MOST_NAMESAKES:
            return Naming(name)
        self._namesakes[label] = shared
        return Naming(name, name)

    def _triple(self, triple: Triple) -> None:
        if self._census[triple.source, None, None] and self._census[triple.target, None, None]:
            source, target = (self._spelling.quoted("label", end) for end in (triple.source, triple.target))
            self._edges(f"(a:{source})-[r:{self._spelling.any_of([triple.type])}]->(b:{target})", SAMPLE)

    def _types(self, types: Iterable[str]) -> None:
        """FalkorDB visits every node to find the edges of a type, so the rare types share one visit."""
        counts = {name: self._count_of_type(name) for name in types}
        if rare := [name for name, count in counts.items() if 0 < count <= SAMPLE]:
            self._edges(f"(a)-[r:{self._spelling.any_of(rare)}]->(b)", SAMPLE * len(rare))
        for name, count in counts.items():
            if count > SAMPLE:
                pairs = self._edges(f"(a)-[r:{self._spelling.any_of([name])}]->(b)", SAMPLE)
                # A type that joins one pair of labels in the sample is taken to join no other.
                if len(pairs) == 1 and self._access.nodes == self._access.edges == EVERYTHING.nodes:
                    for triple in self._triples(*pairs.pop()):
                        self._census[triple, None, None] = count

    def _count_of_type(self, name: str) -> int:
        [[count]] = self._read(self._query(), f"MATCH ()-[r:{self._spelling.any_of([name])}]->()", "count(r)")
        return int(count)

    def _edges(self, pattern: str, most: int) -> set[tuple[tuple[str, ...], str, tuple[str, ...]]]:
        """Counts a sample, and gives the labels and types that it met."""
        query = self._query()
        visible = where(query.sees_node("a"), query.sees_edge("r"), query.sees_node("b"))
        match = f"MATCH {pattern}{visible} WITH a, r, b LIMIT {most + 1} {self._each_property(query, 'r')}"
        sampled: dict[tuple[tuple[str, ...], str, tuple[str, ...]], int] = defaultdict(int)
        for sources, relation, targets, column, type_name, count in self._read(
            query, match, "labels(a)", "type(r)", "labels(b)", "k", "kind", "count(*)"
        ):
            sampled[tuple(sources), relation, tuple(targets)] += count if column == IS_NODE else 0
            for triple in self._triples(sources, relation, targets):
                self._count(triple, column, type_name, count)
        self._complete &= sum(sampled.values()) <= most
        return set(sampled)

    def _triples(self, sources: Iterable[str], relation: str, targets: Iterable[str]) -> Iterator[Triple]:
        ends = ([self._spelling.shown("label", name) for name in end] for end in (sources, targets))
        for source, target in product(*(labels or [DEFAULT_LABEL] for labels in ends)):
            yield Triple(source, self._spelling.shown("type", relation), target)
