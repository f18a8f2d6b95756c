"""Reads the part of a graph that a write may change, with enough around it for a merge to be right.

Another program's nodes are taken as the claims of source 0. Its edges stay out, unless they are retracted.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any, NamedTuple

import pyarrow.compute as pc

from hopline.core.batches import CLAIMS, FROM, KEY, NAME, SOURCE, TO, End, NodeBatch
from hopline.core.columns import table_of, unify
from hopline.core.records import Record, retracted_edge
from hopline.core.schema import Triple
from hopline.core.values import decode, encode
from hopline.engines.foreign import THEIRS
from hopline.engines.protocol import Write
from hopline.engines.servers.name_lookup import NameLookup
from hopline.engines.servers.query_builder import QueryBuilder, any_of
from hopline.engines.servers.read_scope import ReadScope, chunks
from hopline.engines.servers.server_connection import Select
from hopline.engines.servers.stored_form import KEY_HASH, NAME_HASH, NODE_AIDS, hash_of, unpacked
from hopline.facts.fact_tables import Facts, properties_in, source_numbers

_UNBOUNDED = 2**31 - 1
# A look-up in an index costs about as much as this many nodes of a scan.
_SCAN_RATIO = 10

Row = dict[str, Any]
Texts = dict[str | None, set[str]]
"""Keys and names by label. Under None are those that any label may have."""


class StoredNode(NamedTuple):
    label: str
    row: Row
    is_ours: bool

    @property
    def is_bare(self) -> bool:
        return not source_numbers(self.row)

    @property
    def texts(self) -> set[str]:
        """Its key and name, and the names that it would take if other sources went."""
        claims = decode(self.row[CLAIMS]) if CLAIMS in self.row else ()
        return {self.row[KEY], self.row[NAME], *(said[NAME] for _, said in claims if NAME in said)}


class StoredEdge(NamedTuple):
    source: int
    target: int
    type: str
    row: Row


class AffectedSubgraph:
    """Nodes and edges by the server's ids."""

    def __init__(self, scope: ReadScope) -> None:
        self.nodes: dict[int, StoredNode] = {}
        self.edges: dict[int, StoredEdge] = {}
        self.anchored: set[int] = set()
        """Nodes that another program's edges touch."""
        self._scope, self._names = scope, NameLookup(scope, _UNBOUNDED)

    def read_all(self) -> None:
        self._add_nodes(self._ids(lambda query: query.nodes_of(None)))
        self._add_edges(list(self.nodes), "-[r]->")
        for node, identity in zip(self.nodes.values(), self._scope.identities(list(self.nodes)), strict=True):
            node.row.update(identity.all_labels | node.row)

    def read_touched(self, write: Write, sources: Sequence[Record]) -> None:
        leaving = {*write.withdraw, *(() if write.extend else (source.name for source in write.sources))}
        dropped = {record.body["number"] for record in sources if record.id in leaving}
        loose = any(record.body["unlabelled"] for record in sources)
        self._add_claimed(dropped)
        self._add_named(_texts_in(write, names_too=loose))
        if self._scope.overview.head.unfinished:
            self._add_nodes(self._ids(_stranded))
        if loose:
            # An end that gave no label may move to or from any node that shares its text.
            self._add_named({None: {text for node in self.nodes.values() for text in node.texts}})
        # A node that no source will declare lasts only as long as an edge touches it, so all must be known.
        fragile = {at for at, node in self.nodes.items() if set(source_numbers(node.row)) <= dropped}
        self._add_edges(list(fragile), "<-[r]-")
        self._add_edges(list(fragile), "-[r]->")
        if loose:
            self._add_named({None: {node.row[KEY] for node in self.nodes.values() if node.is_bare}})
        self._add_edges(list(self.nodes.keys() - fragile), "-[r]->", within=self.nodes.keys())
        self._leave_out_bystanders(fragile, {retracted_edge(record) for record in write.retractions})

    def end(self, node: int) -> End:
        return End(self.nodes[node].label, self.nodes[node].row[KEY])

    def placed(self, edge: StoredEdge) -> tuple[Triple, str, str]:
        source, target = self.nodes[edge.source], self.nodes[edge.target]
        return Triple(source.label, edge.type, target.label), source.row[KEY], target.row[KEY]

    def facts(self) -> Facts:
        nodes: dict[str, list[Row]] = defaultdict(list)
        for node in self.nodes.values():
            nodes[node.label].append(node.row)
        edges: dict[str, dict[Triple, list[Row]]] = defaultdict(lambda: defaultdict(list))
        for edge in self.edges.values():
            triple, source, target = self.placed(edge)
            edges[edge.type][triple].append({FROM: source, TO: target, **edge.row})
        tables = {
            triple: table
            for of_type in edges.values()
            for triple, table in zip(of_type, unify(list(map(table_of, of_type.values()))), strict=True)
        }
        return Facts({label: table_of(rows) for label, rows in nodes.items()}, tables)

    def own_ids(self, label: str, keys: Collection[str]) -> list[int]:
        """Our nodes of the label with these keys or names, and perhaps a few more."""
        scope, shape = self._scope, self._scope.overview.head.schema.labels.get(label)
        if shape is None or len(keys) * _SCAN_RATIO < shape.count:
            return list(self._names.ours(keys, [label])) if shape else []
        query, wanted = scope.query(), set(map(hash_of, keys))
        match = f"MATCH (n:{scope.spelling.quoted('label', label)}) WHERE n.{KEY} IS NOT NULL"
        rows = scope.read(query, Select(match, ["id(n)", f"n.{KEY_HASH}", f"n.{NAME_HASH}"]), integers=True)
        return [node for node, key, name in rows if key in wanted or name in wanted]

    def _leave_out_bystanders(self, fragile: set[int], retracted: set[tuple[Triple, str, str]]) -> None:
        for at, edge in list(self.edges.items()):
            if edge.row.get(SOURCE) == THEIRS and self.placed(edge) not in retracted:
                self.anchored |= {edge.source, edge.target}
                del self.edges[at]
        ends = {end for edge in self.edges.values() for end in (edge.source, edge.target)} | fragile
        self.nodes = {at: node for at, node in self.nodes.items() if at in ends or not node.is_bare}

    def _ids(self, match: Callable[[QueryBuilder], str], column: str = "id(n)") -> list[int]:
        query = self._scope.query()
        return [node for [node] in self._scope.read(query, Select(match(query), [column]), integers=True)]

    def _add_claimed(self, dropped: set[int]) -> None:
        if not dropped:
            return

        def claimed(query: QueryBuilder, of: str) -> str:
            shared = (f"{of}.{CLAIMS} CONTAINS {query.bind(f'[{number},{{')}" for number in dropped)
            return any_of([f"{of}.{SOURCE} IN {query.bind(sorted(dropped))}", *shared])

        def ends(query: QueryBuilder) -> str:
            return (
                f"MATCH (a)-[r]->(b) WHERE {claimed(query, 'r')} UNWIND [id(a), id(b)] AS e WITH DISTINCT e"
            )

        self._add_nodes(
            [*self._ids(lambda query: query.nodes_of(None, claimed(query, "n"))), *self._ids(ends, "e")]
        )

    def _add_named(self, texts: Texts) -> None:
        for label in self._scope.overview.schema.labels:
            if wanted := texts.get(label, set()) | texts.get(None, set()):
                self._add_nodes(self.own_ids(label, wanted))
                if label in self._scope.overview.namings:
                    self._add_nodes(self._names.theirs(wanted, [label]))

    def _add_nodes(self, ids: Iterable[int]) -> None:
        scope, new = self._scope, list(set(ids) - self.nodes.keys())
        rows = scope.of_nodes(new, lambda query: [_all_pairs(query, "n"), *scope.identity_columns(query)])
        for node, (pairs, *identity) in zip(new, rows, strict=True):
            ref, _, is_ours = scope.learn(node, identity)
            row = unpacked(pairs, scope.syntax, scope.spelling) | {KEY: ref.key, NAME: ref.name}
            self.nodes[node] = StoredNode(ref.label, row if is_ours else _as_theirs(row), is_ours)

    def _add_edges(self, nodes: Sequence[int], arrow: str, within: Collection[int] | None = None) -> None:
        scope, found = self._scope, []
        for part in chunks(nodes):
            query = scope.query()
            select = Select(
                f"{query.nodes_by_id(part, 'a')} MATCH (a){arrow}(b)",
                ["id(a)", "id(b)", "id(r)", "type(r)", _all_pairs(query, "r")],
            )
            for near, far, edge, relation, pairs in scope.read(query, select):
                if edge not in self.edges and (within is None or far in within):
                    row = unpacked(pairs, scope.syntax, scope.spelling)
                    row = row if SOURCE in row or CLAIMS in row else row | {SOURCE: THEIRS}
                    ends = (far, near) if arrow.startswith("<") else (near, far)
                    self.edges[edge] = StoredEdge(
                        ends[0], ends[1], scope.spelling.shown("type", relation), row
                    )
                    found.append(far)
        self._add_nodes(found)


def _all_pairs(query: QueryBuilder, of: str) -> str:
    return f"[k IN keys({of}) WHERE NOT k IN {query.bind(list(NODE_AIDS))} | [k, {of}[k]]]"


def _stranded(query: QueryBuilder) -> str:
    """Bare nodes whose edges an interrupted load never wrote, or had already removed."""
    bare = query.nodes_of(None, f"n.{KEY} IS NOT NULL", f"n.{SOURCE} IS NULL", f"n.{CLAIMS} IS NULL")
    return f"{bare} WITH n WHERE NOT (n)-->() AND NOT (n)<--()"


def _as_theirs(row: Row) -> Row:
    """What the other program has changed since we merged our claims with its own becomes its claim."""
    if CLAIMS not in row:
        return row | {SOURCE: THEIRS}
    claims: dict[int, Row] = dict(decode(row[CLAIMS]))
    ours = {
        name: value for number in sorted(claims) if number != THEIRS for name, value in claims[number].items()
    }
    covered = {name: value for name, value in claims.get(THEIRS, {}).items() if name in ours}
    changed = {name: value for name, value in properties_in(row).items() if ours.get(name) != value}
    return row | {CLAIMS: encode(sorted((claims | {THEIRS: covered | changed}).items()))}


def _texts_in(write: Write, *, names_too: bool) -> Texts:
    texts: Texts = defaultdict(set)
    batches = [batch for source in write.sources for batch in source.batches if len(batch.table)]
    for batch in batches:
        if isinstance(batch, NodeBatch):
            columns: Sequence[tuple[str | None, str]] = [(batch.label, KEY)]
            if names_too:
                columns = [(None, name) for name in (KEY, NAME) if name in batch.table.column_names]
        else:
            columns = [(batch.source_label, FROM), (batch.target_label, TO)]
        for label, name in columns:
            texts[label].update(pc.unique(batch.table[name]).drop_null().to_pylist())
    for triple, source, target in map(retracted_edge, write.retractions):
        texts[triple.source].add(source)
        texts[triple.target].add(target)
    return texts
