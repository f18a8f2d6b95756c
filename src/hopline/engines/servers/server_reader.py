"""The `Reader` over a server. It lasts for one call, and numbers nodes and edges as it meets them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import count
from typing import Any

import numpy as np
import pyarrow as pa

from hopline.core.arrays import NONE, Numbers, distinct, numbers
from hopline.core.batches import CLAIMS, KEY, NAME, ORIGIN_COLUMNS, SOURCE
from hopline.core.cache import Cache
from hopline.core.columns import column
from hopline.core.errors import EngineError, OutOfTime
from hopline.core.filters import Condition, Filter
from hopline.core.limits import Deadline
from hopline.core.names import NodeRef
from hopline.core.phrases import listed
from hopline.core.schema import Schema
from hopline.engines.protocol import SERVER_NODE_BUDGET
from hopline.engines.reader import Layer, Links, Marks, Move, Reader, Selection
from hopline.engines.servers import hop_queries
from hopline.engines.servers.head_record import read_head
from hopline.engines.servers.hops_ahead import GLIMPSE, NAMED_AHEAD, HopsAhead, read_hops
from hopline.engines.servers.index_advice import index_advice
from hopline.engines.servers.name_lookup import NameLookup
from hopline.engines.servers.query_builder import TRUE, QueryBuilder, all_of, chunks
from hopline.engines.servers.read_scope import NodeIdentity, ReadScope
from hopline.engines.servers.server_connection import Rows, Select
from hopline.engines.servers.server_totals import whole_totals
from hopline.engines.servers.stored_form import unpacked, value_of
from hopline.engines.summary import Summary
from hopline.facts.fact_tables import Claim, claims_in, source_numbers

_FRONTIER_AT_ONCE = 2_000
_EDGES_A_NODE = 5
# A walk that ran out of time still has to name what it found.
_FINISHING_SECONDS = 2.0


def _asks_for_a_name(condition: Condition) -> bool:
    return condition.property == NAME and condition.op == "eq" and isinstance(condition.value, str)


class _Numbering:
    def __init__(self) -> None:
        self._numbers: dict[int, int] = defaultdict(count().__next__)
        self._ids: list[int] = []

    def __len__(self) -> int:
        return len(self._numbers)

    def of(self, ids: Sequence[int]) -> Numbers:
        return np.fromiter(map(self._numbers.__getitem__, ids), np.intp, len(ids))

    def ids(self, items: Numbers) -> list[int]:
        if len(self._ids) < len(self._numbers):
            self._ids = list(self._numbers)
        return list(map(self._ids.__getitem__, items.tolist()))


class ServerReader(Reader):
    def __init__(self, scope: ReadScope, deadline: Deadline, node_budget: int) -> None:
        self.version = scope.overview.head.version
        self.cache, self.captions = Cache(32), scope.overview.captions
        self.scope, self.nodes = scope, _Numbering()
        self._deadline = deadline
        self._overtime: Deadline | None = None
        # Under a small budget the walk makes the cut, and so makes the same one as on any other engine.
        self._most = max(node_budget, SERVER_NODE_BUDGET)
        self._most_edges = _EDGES_A_NODE * self._most
        self._names = NameLookup(scope, self._most)
        self._types = scope.overview.schema.types
        self._edge_numbers = _Numbering()
        self._edge_rows: list[hop_queries.HopRows] = []
        self._ahead: HopsAhead | None = None

    @property
    def lasting_cache(self) -> Cache:
        return self.scope.overview.cache

    @property
    def size(self) -> int:
        return len(self.nodes)

    def schema(self) -> Schema:
        return self.scope.overview.schema

    def lookup(self, texts: Sequence[str]) -> list[Numbers]:
        return [np.sort(self.nodes.of(ids)) for ids in self._names.lookup(texts)]

    def search(self, text: str, label: str | None) -> Selection:
        ids, complete = self._names.search(text, label)
        return Selection(np.sort(self.nodes.of(ids)), len(ids) + (not complete))

    def similar(self, text: str, most: int) -> Numbers:
        return self.nodes.of(self._names.similar(text, most))

    def scan(self, label: str | None, where: Filter = ()) -> Selection:
        scope, query = self.scope, self.scope.query()
        test = scope.passes(query, "n", where)
        if names := [each.value for each in where if _asks_for_a_name(each)]:
            # A lookup goes through the indexes, where a test of `name` would scan the label.
            has_label = query.has_label("n", label) if label else TRUE
            match = f"{query.nodes_by_id(self._names.lookup(names[:1])[0])} WITH n WHERE {all_of([has_label, test])}"
        else:
            match = query.nodes_of(label, test)
        rows = scope.read(query, Select(match, ["id(n)"], self._most + 1), integers=True)
        if (total := len(rows)) > self._most:
            # The first by name, since that is the order in which they are listed.
            [[total]] = scope.read(query, Select(match, ["count(n)"]))
            columns = ["id(n)", scope.name_of(query, "n"), f"n.{KEY}"]
            first = f"{match} WITH {Select('', columns, self._most, 'c1, c2').projection()} WITH c0 AS node"
            rows = scope.read(query, Select(first, ["node"]), integers=True)
        return Selection(np.sort(self.nodes.of([node for [node] in rows])), total)

    def expand(self, frontier: Numbers, move: Move) -> Links:
        parts: list[Links] = []
        for part in chunks(self.nodes.ids(frontier), _FRONTIER_AT_ONCE):
            if (room := self._most_edges - sum(map(len, parts))) < 0:
                break
            parts.append(self._hop(part, move, room))
        return Links.joined(parts)

    def read_ahead(self, starts: Numbers, move: Move, hops: int) -> None:
        if (
            hops > 0
            and len(starts) <= _FRONTIER_AT_ONCE
            and self.scope.connection.chains_hops(self.scope.seconds())
        ):
            self._ahead = read_hops(self.scope, self.nodes.ids(starts), move, self._types, hops)

    def advance(self, frontier: Numbers, move: Move, seen: Marks) -> Layer:
        """Stops between batches at the node budget, and keeps the nodes that it met first."""
        parts: list[Links] = []
        room, fresh = self._most - np.count_nonzero(seen.values), NONE
        for part in chunks(self.nodes.ids(frontier), _FRONTIER_AT_ONCE):
            links = self._hop(part, move, self._most_edges)
            parts.append(links := links[seen[links.reached] == 0])
            fresh = distinct(np.concatenate([fresh, links.reached]))
            if len(fresh) > room:
                return Layer(fresh[: max(room, 0)], Links.joined(parts), complete=False)
        links = Links.joined(parts)
        return Layer(fresh, links, links.complete)

    def goes_further(self, frontier: Numbers, move: Move, seen: Marks) -> bool:
        if self._ahead and self._ahead.move == move:
            known = self.links(self._ahead.edges_from(np.array(self.nodes.ids(frontier), np.int64)))
            if (seen[known.reached] == 0).any():
                return True
        glimpse = self._hop(self.nodes.ids(frontier[:GLIMPSE]), move, GLIMPSE)
        if (seen[glimpse.reached] == 0).any():
            return True
        saw_all = glimpse.complete and len(frontier) <= GLIMPSE
        return not saw_all and super().goes_further(frontier, move, seen)

    def edges(self, types: frozenset[str]) -> Links:
        known = sum(shape.count for triple, shape in self.schema().triples.items() if triple.type in types)
        if known > self._most_edges and not self.scope.overview.foreign:
            return replace(Links.joined([]), complete=False)
        links = self.links(hop_queries.all_edges(self.scope, types, self._types, self._most_edges + 1))
        touched = len(distinct(np.concatenate([links.origin, links.reached])))
        return replace(links, complete=len(links) <= self._most_edges and touched <= self._most)

    def degrees(self, node: int) -> dict[tuple[str, bool], int]:
        return hop_queries.degrees(self.scope, *self.nodes.ids(numbers([node])))

    def links(self, rows: hop_queries.HopRows) -> Links:
        origin, reached, edge = (rows[:, at].tolist() for at in range(3))
        known = len(self._edge_numbers)
        edges = self._edge_numbers.of(edge)
        kept = np.empty((len(self._edge_numbers) - known, rows.shape[1]), np.int64)
        kept[edges[edges >= known] - known] = rows[edges >= known]
        self._edge_rows.append(kept)
        return Links(self.nodes.of(origin), self.nodes.of(reached), edges, rows[:, 4].astype(bool))

    def identify(self, nodes: Numbers) -> list[NodeRef]:
        return [identity.ref for identity in self._identities(nodes)]

    def with_label(self, nodes: Numbers, label: str) -> Numbers:
        return nodes.compress([label in identity.labels for identity in self._identities(nodes)])

    def types(self, edges: Numbers) -> list[str]:
        return [self._types[place] for place in self._met(edges)[:, 3].tolist()]

    def node_properties(self, nodes: Numbers) -> list[dict[str, Any]]:
        rows = self._properties(self._of_nodes(nodes, lambda query: [query.pairs("n")]))
        if not self.scope.overview.foreign:
            return rows
        known = zip(rows, self._identities(nodes), strict=True)
        named = ({**identity.all_labels, **row, NAME: identity.ref.name} for row, identity in known)
        return [dict(sorted(row.items())) for row in named]

    def edge_properties(self, edges: Numbers) -> list[dict[str, Any]]:
        return self._properties(self._of_edges(edges, lambda query: [query.pairs("r")]))

    def node_column(self, nodes: Numbers, name: str) -> pa.Array:
        if name == NAME:
            return column([ref.name for ref in self.identify(nodes)])
        return self._column(
            self._of_nodes(nodes, lambda query: [query.value("n", name), query.exact("n", name)])
        )

    def edge_column(self, edges: Numbers, name: str) -> pa.Array:
        return self._column(
            self._of_edges(edges, lambda query: [query.value("r", name), query.exact("r", name)])
        )

    def node_sources(self, nodes: Numbers) -> list[list[str]]:
        return self._sources(self._of_nodes(nodes, lambda query: [f"n.{SOURCE}", f"n.{CLAIMS}"]))

    def edge_sources(self, edges: Numbers) -> list[list[str]]:
        return self._sources(self._of_edges(edges, lambda query: [f"r.{SOURCE}", f"r.{CLAIMS}"]))

    def edge_claims(self, edges: Numbers, names: Sequence[str]) -> list[list[Claim]]:
        ours = [SOURCE, CLAIMS, *ORIGIN_COLUMNS]
        shown = [name for name in names if name not in self.scope.access.hidden]

        def columns(query: QueryBuilder) -> list[str]:
            return [*(f"r.{name}" for name in ours), *(query.value("r", name) for name in shown)]

        found = []
        for values in self._of_edges(edges, columns):
            received = zip([*ours, *shown], self.scope.syntax.received(list(values)), strict=True)
            row = {name: value for name, value in received if value is not None}
            found.append(claims_in(row, {*ORIGIN_COLUMNS, *shown}, self.scope.overview.head.sources))
        return found

    def summary(self, items: Numbers, name: str, *, of_edges: bool = False) -> Summary | None:
        ids = list(map(list, self._edge_ids(items))) if of_edges else self.nodes.ids(items)
        there = whole_totals(self.scope, ids, name, of_edges=of_edges, seconds=self._finishing)
        return there or super().summary(items, name, of_edges=of_edges)

    def doubt(self) -> str | None:
        head = self.scope.overview.head
        if head.unfinished:
            which = f" of {listed(list(head.unfinished))}" if self.scope.access.unrestricted else ""
            return f"A load{which} is under way or was interrupted, so facts may be missing until it is run to its end."
        try:
            now = read_head(self.scope.connection, head, self._finishing()) if head.turn else head
        except (OutOfTime, EngineError):
            return "The server didn't confirm in time that the graph stayed the same during this call."
        if now.version != head.version or now.unfinished or (head.turn and not now.turn):
            return "The graph changed during this call, so the result may mix two versions. Ask again."
        return None

    def advice(self) -> list[str]:
        return index_advice(self.scope, self._finishing)

    def _finishing(self) -> float:
        if remaining := self._deadline.remaining:
            return remaining + _FINISHING_SECONDS
        self._overtime = self._overtime or Deadline(_FINISHING_SECONDS)
        self._overtime.check()
        return self._overtime.remaining

    def _identities(self, nodes: Numbers) -> list[NodeIdentity]:
        """Rows are named level by level, so the nodes that a walk met first are named along with any others."""
        ahead = self.nodes.ids(np.arange(min(self.size, NAMED_AHEAD)))
        return self.scope.identities(self.nodes.ids(nodes), self._finishing, ahead)

    def _hop(self, frontier: Sequence[int], move: Move, most: int) -> Links:
        ahead, ids = self._ahead, np.array(frontier, np.int64)
        if ahead and ahead.move == move and np.isin(ids, ahead.expanded).all():
            rows = ahead.edges_from(ids)[: most + 1]
        else:
            rows = hop_queries.hop(self.scope, frontier, move, self._types, most + 1)
        return replace(self.links(rows), complete=len(rows) <= most)

    def _met(self, edges: Numbers) -> hop_queries.HopRows:
        if len(self._edge_rows) != 1:
            self._edge_rows = [np.concatenate([np.empty((0, 5), np.int64), *self._edge_rows])]
        return self._edge_rows[0][edges]

    def _edge_ids(self, edges: Numbers) -> list[tuple[int, int, int]]:
        rows = self._met(edges).tolist()
        return [(a, b, edge) if forward else (b, a, edge) for a, b, edge, _, forward in rows]

    def _of_nodes(self, nodes: Numbers, columns: Callable[[QueryBuilder], Sequence[str]]) -> Rows:
        return self.scope.of_nodes(self.nodes.ids(nodes), columns, self._finishing)

    def _of_edges(self, edges: Numbers, columns: Callable[[QueryBuilder], Sequence[str]]) -> Rows:
        return self.scope.of_edges(self._edge_ids(edges), columns, self._finishing)

    def _properties(self, rows: Rows) -> list[dict[str, Any]]:
        return [unpacked(pairs, self.scope.syntax, self.scope.spelling) for [pairs] in rows]

    def _column(self, rows: Rows) -> pa.Array:
        return column([value_of(value, exact, self.scope.syntax) for value, exact in rows])

    def _sources(self, rows: Rows) -> list[list[str]]:
        names = self.scope.overview.head.sources
        said = ({CLAIMS: claims} if claims else {SOURCE: source} for source, claims in rows)
        return [[names[number] for number in source_numbers(row) if number in names] for row in said]
