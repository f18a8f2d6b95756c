"""Finds the schema by looking: at a graph that another program made, or at what a policy leaves of ours.

Every label and type is looked at, but only so many nodes and edges of each. Labels share their
statements, as types do, so that their number hardly changes how many are sent.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import product
from typing import NamedTuple, TypeVar, get_args

from hopline.core.batches import DEFAULT_LABEL, KEY, NAME, RESERVED_LABEL_PREFIX
from hopline.core.errors import EngineError
from hopline.core.policy import EVERYTHING, Access
from hopline.core.schema import Kind, Schema, Triple, merge_kinds
from hopline.engines.engine_settings import EngineSettings
from hopline.engines.foreign import Caption, Naming, Profile, naming_of
from hopline.engines.servers.census import Census, schema_of
from hopline.engines.servers.graph_overview import GraphOverview
from hopline.engines.servers.head_record import HeadRecord, count_nodes
from hopline.engines.servers.query_builder import MOST_BRANCHES, QueryBuilder, chunks, union, where
from hopline.engines.servers.server_connection import Rows, Select, ServerConnection
from hopline.engines.servers.stored_form import EXACT, IS_NODE
from hopline.engines.servers.stored_names import StoredNames

SAMPLE = 5_000
_MOST_COMPARED = 250_000
_MOST_NAMESAKES = 10_000
_MOST_ROWS_AT_ONCE = 50_000

T = TypeVar("T")
_EdgeShape = tuple[tuple[str, ...], str, tuple[str, ...]]
"""The stored labels of the source, the type, and the labels of the target."""


class _EdgeSample(NamedTuple):
    pattern: str
    most: int
    size: int
    """How many edges there are, whoever may see them."""


def overview_of(
    connection: ServerConnection, head: HeadRecord, access: Access, settings: EngineSettings
) -> GraphOverview:
    ours = sum(shape.count for shape in head.schema.labels.values())
    foreign = head.foreign or count_nodes(connection, settings.wait_seconds) != ours
    overview = GraphOverview(
        head, StoredNames(connection.syntax, head.aliases), head.schema, foreign, unlabelled=foreign
    )
    if foreign or replace(access, hidden=frozenset()) != EVERYTHING:
        return _SchemaSurvey(connection, overview, access, settings).run()
    return replace(overview, schema=schema_of(head.census, access.hidden)) if access.hidden else overview


class _SchemaSurvey:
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
        if self._overview.foreign:
            self._survey_foreign_graph()
        else:
            schema = self._overview.schema
            self._sample_nodes(self._counts(list(schema.labels), ())[0])
            self._sample_edges(list(self._samples_of_triples(schema)))
        return replace(
            self._overview,
            schema=schema_of(self._census, complete=self._complete),
            namings=self._namings,
            captions=self._captions,
            namesakes=self._namesakes,
        )

    def _survey_foreign_graph(self) -> None:
        labels, types, unlabelled = self._list_names()
        self._overview = replace(self._overview, unlabelled=unlabelled)
        node_counts, edge_counts = self._counts(labels, types)
        self._sample_nodes(node_counts)
        self._key_by_name([label for label in self._namings if self._may_have_namesakes(label)])
        self._sample_types(edge_counts)
        with suppress(EngineError):  # The user may not be allowed to list them.
            self._overview = replace(
                self._overview, indexes=self._connection.indexes(self._settings.wait_seconds)
            )

    def _query(self) -> QueryBuilder:
        return QueryBuilder(self._syntax, self._spelling, self._access, unlabelled=self._overview.unlabelled)

    def _read(self, query: QueryBuilder, selects: Sequence[Select]) -> Rows:
        return [
            row
            for some in chunks(selects, MOST_BRANCHES)
            for row in self._connection.read(some, query.parameters, self._settings.wait_seconds)
        ]

    def _list_names(self) -> tuple[list[str], list[str], bool]:
        """The labels, the types, and whether some nodes have no label."""
        query = self._query()
        first_nodes = f"{query.nodes_of(None)} WITH n LIMIT {10 * SAMPLE}"
        selects = [
            Select("CALL db.labels() YIELD label", ["'label'", "label"]),
            Select("CALL db.relationshipTypes() YIELD relationshipType", ["'type'", "relationshipType"]),
            Select(f"{first_nodes} WITH n WHERE size(labels(n)) = 0", ["'none'", f"'{DEFAULT_LABEL}'"], 1),
        ]
        names: dict[str, set[str]] = defaultdict(set)
        for role, name in self._read(query, selects):
            if not name.startswith(RESERVED_LABEL_PREFIX) and self._syntax.can_write(name):
                names[role].add(self._spelling.shown(role, name))
        return sorted(names["label"] | names["none"]), sorted(names["type"]), bool(names["none"])

    def _counts(self, labels: Sequence[str], types: Sequence[str]) -> tuple[dict[str, int], dict[str, int]]:
        """The visible nodes of each label, and all the edges of each type. Servers keep most such counts."""
        query = self._query()
        counting = [f"{query.nodes_of(label)} WITH count(n) AS amount" for label in labels]
        counting += [
            f"MATCH ()-[r:{self._spelling.any_of([name])}]->() WITH count(r) AS amount" for name in types
        ]
        rows = self._read(query, [Select(match, [str(at), "amount"]) for at, match in enumerate(counting)])
        amounts = [amount for _, amount in sorted(rows)]
        return dict(zip(labels, amounts, strict=False)), dict(zip(types, amounts[len(labels) :], strict=True))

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

    def _sample_nodes(self, counts: Mapping[str, int]) -> None:
        columns = ["place", "k", "kind", "count(*)"]
        if self._overview.foreign:
            is_word = f"({self._syntax.is_kind('v', 'text')} OR {self._syntax.is_kind('v', 'integer')})"
            word = f"toStringOrNull(CASE WHEN {is_word} THEN v END)"
            columns += [f"n.{KEY} IS NULL", f"count(DISTINCT {word})", f"max(size({word}))"]
        for labels in _in_groups({label: min(count, SAMPLE) for label, count in counts.items() if count}):
            query, found = self._query(), defaultdict(list)
            samples = [
                f"{query.nodes_of(label)} WITH n, {at} AS place LIMIT {SAMPLE + 1}"
                for at, label in enumerate(labels)
            ]
            match = f"{union(samples, 'n, place')} {self._each_property(query, 'n')}"
            for at, *row in self._read(query, [Select(match, columns)]):
                self._count(labels[at], *row[:3])
                found[labels[at]].append(row)
            for label, rows in found.items():
                if self._overview.foreign:
                    self._name(label, [row for row in rows if row[3]])
                if counts[label] > SAMPLE:
                    self._census[label, None, None], self._complete = counts[label], False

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
        self._namings[label] = naming
        self._captions[label] = Caption(naming.name or naming.key, stored.get(NAME))
        self._census[label, NAME, "text"] = sampled

    def _may_have_namesakes(self, label: str) -> bool:
        name, key = self._namings[label]
        return name is not None and (
            key is None or (key == name and self._census[label, None, None] > SAMPLE)
        )

    def _key_by_name(self, labels: Sequence[str]) -> None:
        """Only the nodes that share a name go by number, so that a new namesake changes no other node's id."""
        query, selects = self._query(), []
        for at, label in enumerate(labels):
            text = f"toStringOrNull({query.value('n', str(self._namings[label].name))})"
            match = (
                f"{query.nodes_of(label)} WITH n LIMIT {_MOST_COMPARED} WITH {text} AS text, count(*) AS nodes "
                "WHERE nodes > 1 AND text IS NOT NULL"
            )
            selects.append(Select(match, [str(at), "text"], _MOST_NAMESAKES + 1))
        shared: dict[str, set[str]] = {label: set() for label in labels}
        for at, text in self._read(query, selects):
            shared[labels[at]].add(self._syntax.received(text))
        for label, texts in shared.items():
            name = self._namings[label].name
            if len(texts) > _MOST_NAMESAKES:
                self._namings[label] = Naming(name)
            else:
                self._namings[label], self._namesakes[label] = Naming(name, name), frozenset(texts)

    def _samples_of_triples(self, schema: Schema) -> Iterator[_EdgeSample]:
        for triple, shape in schema.triples.items():
            if self._census[triple.source, None, None] and self._census[triple.target, None, None]:
                source, target = (
                    self._spelling.quoted("label", end) for end in (triple.source, triple.target)
                )
                pattern = f"(a:{source})-[r:{self._spelling.any_of([triple.type])}]->(b:{target})"
                yield _EdgeSample(pattern, SAMPLE, shape.count)

    def _sample_types(self, counts: Mapping[str, int]) -> None:
        """FalkorDB visits every node to find the edges of a type, so the rare types share one visit."""

        def sample_of(types: Sequence[str]) -> _EdgeSample:
            pattern = f"(a)-[r:{self._spelling.any_of(types)}]->(b)"
            return _EdgeSample(pattern, SAMPLE * len(types), sum(counts[name] for name in types))

        common = [name for name, count in counts.items() if count > SAMPLE]
        rare = [name for name, count in counts.items() if 0 < count <= SAMPLE]
        met = self._sample_edges(
            [sample_of(types) for types in [*([name] for name in common), rare] if types]
        )
        if self._access.nodes == self._access.edges == EVERYTHING.nodes:
            for name, shapes in zip(common, met, strict=False):
                # A type that joins one pair of labels in the sample is taken to join no other.
                if len(shapes) == 1:
                    for triple in self._triples(*shapes.pop()):
                        self._census[triple, None, None] = counts[name]

    def _sample_edges(self, samples: Sequence[_EdgeSample]) -> list[set[_EdgeShape]]:
        """Counts each sample, and gives the labels and types that it met."""
        met: list[Counter[_EdgeShape]] = [Counter() for _ in samples]
        columns = ["place", "labels(a)", "type(r)", "labels(b)", "k", "kind", "count(*)"]
        for places in _in_groups({at: min(sample.size, sample.most) for at, sample in enumerate(samples)}):
            query = self._query()
            visible = where(query.sees_node("a"), query.sees_edge("r"), query.sees_node("b"))
            # Neo4j takes long to plan each copy of a policy, so the samples that no limit cuts share one.
            matches = [
                f"MATCH {pattern}{visible if size > most else ''} WITH a, r, b, {at} AS place LIMIT {most + 1}"
                for at, (pattern, most, size) in enumerate(samples)
                if at in places
            ]
            match = f"{union(matches, 'a, r, b, place')}{visible} {self._each_property(query, 'r')}"
            for at, sources, relation, targets, column, kind, count in self._read(
                query, [Select(match, columns)]
            ):
                met[at][tuple(sources), relation, tuple(targets)] += count if column == IS_NODE else 0
                for triple in self._triples(sources, relation, targets):
                    self._count(triple, column, kind, count)
        self._complete &= all(
            shapes.total() <= sample.most for shapes, sample in zip(met, samples, strict=True)
        )
        return list(map(set, met))

    def _triples(self, sources: Iterable[str], relation: str, targets: Iterable[str]) -> Iterator[Triple]:
        ends = ([self._spelling.shown("label", name) for name in end] for end in (sources, targets))
        for source, target in product(*(labels or [DEFAULT_LABEL] for labels in ends)):
            yield Triple(source, self._spelling.shown("type", relation), target)


def _in_groups(sizes: Mapping[T, int]) -> Iterator[list[T]]:
    """As many samples as one statement can take without straining the server's memory."""
    group: list[T] = []
    rows = 0
    for item, size in sizes.items():
        if group and (rows + size > _MOST_ROWS_AT_ONCE or len(group) == MOST_BRANCHES):
            yield group
            group, rows = [], 0
        group.append(item)
        rows += size
    if group:
        yield group
