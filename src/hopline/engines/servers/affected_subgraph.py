"""Reads the part of a graph that a write may change, with enough around it for a merge to be right.

Another program's nodes are taken as the claims of source 0. Its edges stay out, unless they are retracted.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any

from hopline.core.batches import CLAIMS, FROM, KEY, NAME, SOURCE, TO, End
from hopline.core.columns import table_of
from hopline.core.records import Record, retracted_edge
from hopline.core.schema import Triple
from hopline.engines.foreign import THEIRS
from hopline.engines.protocol import Write
from hopline.engines.servers.name_lookup import NameLookup
from hopline.engines.servers.query_builder import QueryBuilder, any_of, chunks
from hopline.engines.servers.read_scope import ReadScope
from hopline.engines.servers.server_connection import Select
from hopline.engines.servers.stored_form import KEY_HASH, NAME_HASH, NODE_AIDS, hash_of, unpacked
from hopline.engines.servers.stored_rows import Row, StoredEdge, StoredNode, as_theirs
from hopline.engines.servers.written_names import Texts, declared_in, texts_in
from hopline.facts.fact_tables import Facts, source_numbers
from hopline.facts.merge import unified

_UNBOUNDED = 2**31 - 1
# A look-up in an index costs about as much as this many nodes of a scan.
_SCAN_RATIO = 10
_FEW_NODES = 1_000

ServerEdgeIds = tuple[int, int, int]
"""Of the source, the target and the edge."""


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

    def read_claimed(self, numbers: set[int]) -> None:
        """All that these sources assert, and the nodes at the ends of their edges."""
        self._add_nodes(self._claimed_nodes(numbers))
        edges = self._claimed_edges(numbers)
        self._add_nodes(end for source, target, _ in edges for end in (source, target))
        self._add_edges_by_id(edges)

    def read_nodes(self, ends: Iterable[End]) -> None:
        texts: Texts = defaultdict(set)
        for label, key in ends:
            texts[label].add(key)
        self._add_named(texts)

    def read_touched(self, write: Write, sources: Sequence[Record]) -> None:
        leaving = write.replaced
        dropped = {record.body["number"] for record in sources if record.id in leaving}
        loose = any(record.body["unlabelled"] for record in sources)
        self._add_nodes(self._claimed_nodes(dropped))
        self._add_nodes(end for source, target, _ in self._claimed_edges(dropped) for end in (source, target))
        self._add_named(texts_in(write, names_too=loose))
        if self._scope.overview.head.unfinished:
            self._add_nodes(self._ids(_stranded))
        if loose:
            # An end that gave no label may move to or from any node that shares its text.
            self._add_named({None: {text for node in self.nodes.values() for text in node.texts}})
        # A node that no source will declare lasts only as long as an edge touches it.
        fragile = {at for at, node in self.nodes.items() if set(source_numbers(node.row)) <= dropped}
        if len(self.nodes) > _FEW_NODES:
            wholly_read = fragile
        else:
            wholly_read = self._may_lose_edges_to_a_namesake(fragile, write) if loose else set()
            self._add_one_outside_edge(list(fragile - wholly_read))
        self._add_edges(list(wholly_read), "<-[r]-")
        self._add_edges(list(wholly_read), "-[r]->")
        if loose:
            self._add_named({None: {node.row[KEY] for node in self.nodes.values() if node.is_bare}})
        self._add_edges(list(self.nodes.keys() - wholly_read), "-[r]->", within=self.nodes.keys())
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
        edges: dict[Triple, list[Row]] = defaultdict(list)
        for edge in self.edges.values():
            triple, source, target = self.placed(edge)
            edges[triple].append({FROM: source, TO: target, **edge.row})
        return Facts(
            {label: table_of(rows) for label, rows in nodes.items()},
            unified({triple: table_of(rows) for triple, rows in edges.items()}),
        )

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

    def _may_lose_edges_to_a_namesake(self, fragile: set[int], write: Write) -> set[int]:
        """Those whose key is the key or name of another node that is declared, or is about to be."""
        declared: dict[str, set[End]] = defaultdict(set)
        arriving = declared_in(write)
        stored = ((self.end(at), node.texts) for at, node in self.nodes.items() if not node.is_bare)
        for end, texts in (*stored, *arriving.items()):
            for text in texts:
                declared[text].add(end)
        return {at for at in fragile if (end := self.end(at)) not in arriving and declared[end.key] - {end}}

    def _ids(self, match: Callable[[QueryBuilder], str]) -> list[int]:
        query = self._scope.query()
        return [node for [node] in self._scope.read(query, Select(match(query), ["id(n)"]), integers=True)]

    def _claimed_nodes(self, numbers: set[int]) -> list[int]:
        return (
            self._ids(lambda query: query.nodes_of(None, _is_claimed(query, "n", numbers))) if numbers else []
        )

    def _claimed_edges(self, numbers: set[int]) -> list[ServerEdgeIds]:
        if not numbers:
            return []
        query = self._scope.query()
        select = Select(
            f"MATCH (a)-[r]->(b) WHERE {_is_claimed(query, 'r', numbers)}", ["id(a)", "id(b)", "id(r)"]
        )
        return [
            (source, target, edge) for source, target, edge in self._scope.read(query, select, integers=True)
        ]

    def _add_named(self, texts: Texts) -> None:
        for label in self._scope.overview.schema.labels:
            if wanted := texts.get(label, set()) | texts.get(None, set()):
                self._add_nodes(self.own_ids(label, wanted))
                if label in self._scope.overview.namings:
                    self._add_nodes(self._names.theirs.exactly(wanted, [label]))

    def _add_nodes(self, ids: Iterable[int]) -> None:
        scope, new = self._scope, list(set(ids) - self.nodes.keys())
        rows = scope.of_nodes(new, lambda query: [_all_pairs(query, "n"), *scope.identity_columns(query)])
        for node, (pairs, *identity) in zip(new, rows, strict=True):
            ref, _, is_ours = scope.learn(node, identity)
            row = unpacked(pairs, scope.syntax, scope.spelling) | {KEY: ref.key, NAME: ref.name}
            self.nodes[node] = StoredNode(ref.label, row if is_ours else as_theirs(row), is_ours)

    def _add_edges(self, nodes: Sequence[int], arrow: str, within: Collection[int] | None = None) -> None:
        scope, found = self._scope, []
        for part in chunks(nodes):
            query = scope.query()
            match = f"{query.nodes_by_id(part, 'a')} MATCH (a){arrow}(b)"
            # A server goes through the list for each edge, so a long one is quicker to test here.
            if within is not None and len(within) <= _FEW_NODES:
                match += f" WITH a, r, b, id(b) AS far WHERE far IN {query.bind_plain(list(within))}"
            select = Select(match, ["id(a)", "id(b)", "id(r)", "type(r)", _all_pairs(query, "r")])
            for near, far, edge, relation, pairs in scope.read(query, select):
                if edge not in self.edges and (within is None or far in within):
                    source, target = (far, near) if arrow.startswith("<") else (near, far)
                    self._keep_edge((source, target, edge), relation, pairs)
                    found.append(far)
        self._add_nodes(found)

    def _add_one_outside_edge(self, nodes: Sequence[int]) -> None:
        """The write can't remove an edge to a node that it doesn't touch, so one shows that a node lasts.

        One of ours and one of another program's, each way. A hub's other edges stay on the server.
        """
        query = self._scope.query()
        start, inside = query.nodes_by_id(nodes, "a"), query.bind_plain(list(self.nodes))
        selects = [
            Select(
                f"{start} MATCH (a){arrow}(b) WITH a, r, b, id(b) AS far WHERE NOT far IN {inside} "
                f"WITH a, r.{SOURCE} IS NULL AND r.{CLAIMS} IS NULL AS theirs, collect({ids}) AS edges",
                ["edges[0][0]", "edges[0][1]", "edges[0][2]"],
            )
            for arrow, ids in (("-[r]->", "[id(a), id(b), id(r)]"), ("<-[r]-", "[id(b), id(a), id(r)]"))
        ]
        edges = (
            [(source, target, edge) for source, target, edge in self._scope.read(query, *selects)]
            if nodes
            else []
        )
        self._add_nodes(end for source, target, _ in edges for end in (source, target))
        self._add_edges_by_id(edges)

    def _add_edges_by_id(self, edges: Sequence[ServerEdgeIds]) -> None:
        rows = self._scope.of_edges(edges, lambda query: ["type(r)", _all_pairs(query, "r")])
        for ids, (relation, pairs) in zip(edges, rows, strict=True):
            self._keep_edge(ids, relation, pairs)

    def _keep_edge(self, ids: ServerEdgeIds, relation: str, pairs: Iterable[Any]) -> None:
        source, target, edge = ids
        row = unpacked(pairs, self._scope.syntax, self._scope.spelling)
        row = row if SOURCE in row or CLAIMS in row else row | {SOURCE: THEIRS}
        self.edges[edge] = StoredEdge(source, target, self._scope.spelling.shown("type", relation), row)


def _is_claimed(query: QueryBuilder, of: str, numbers: set[int]) -> str:
    shared = (f"{of}.{CLAIMS} CONTAINS {query.bind(f'[{number},{{')}" for number in numbers)
    return any_of([f"{of}.{SOURCE} IN {query.bind(sorted(numbers))}", *shared])


def _all_pairs(query: QueryBuilder, of: str) -> str:
    return f"[k IN keys({of}) WHERE NOT k IN {query.bind(list(NODE_AIDS))} | [k, {of}[k]]]"


def _stranded(query: QueryBuilder) -> str:
    """Bare nodes whose edges an interrupted load never wrote, or had already removed."""
    bare = query.nodes_of(None, f"n.{KEY} IS NOT NULL", f"n.{SOURCE} IS NULL", f"n.{CLAIMS} IS NULL")
    return f"{bare} WITH n WHERE NOT (n)-->() AND NOT (n)<--()"
