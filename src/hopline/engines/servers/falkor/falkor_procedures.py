"""FalkorDB's own algorithms, for a graph that is too large to copy."""

from __future__ import annotations

from typing import Any, Literal

import numpy as np

from hopline.core.arrays import numbers
from hopline.engines.procedure_results import ServerGroup, ServerGroups, ServerScores
from hopline.engines.reader import Links, Move, Procedures
from hopline.engines.servers.falkor.betweenness_rounds import sampled_betweenness
from hopline.engines.servers.hop_queries import type_place
from hopline.engines.servers.query_builder import QueryBuilder, where
from hopline.engines.servers.server_connection import Rows, Select
from hopline.engines.servers.server_reader import ServerReader
from hopline.engines.servers.stored_form import RECORD

_GROUPINGS = {"components": ("WCC", "componentId"), "communities": ("labelPropagation", "communityId")}
_CONTENDERS = 2_000
"""How many nodes past the page each round of sampling reports, since another round may rank them higher."""


class FalkorReader(ServerReader):
    def procedures(self) -> Procedures | None:
        return FalkorProcedures(self) if self.scope.access.unrestricted else None


class FalkorProcedures:
    server = "FalkorDB"

    def __init__(self, reader: ServerReader) -> None:
        self._reader, self._scope = reader, reader.scope
        self._types = reader.schema().types

    def scores(
        self, method: Literal["pagerank", "betweenness"], types: frozenset[str], label: str | None, most: int
    ) -> ServerScores | None:
        query, names = self._scope.query(), self._stored(types)
        if not names:
            return None
        [[total]] = self._scope.read(query, Select(query.nodes_of(label), ["count(n)"]))
        approximation = None
        if method == "betweenness":
            found, approximation = self._betweenness(names, label, most)
        elif len(names) in (1, len(self._types)):  # It takes one type, or all.
            call = f"algo.pageRank(null, {query.bind(names[0]) if len(names) == 1 else 'null'})"
            found = self._best(query, call, label, most)
        else:
            return None
        return ServerScores(self._reader.nodes.of(list(found)), list(found.values()), total, approximation)

    def _best(self, query: QueryBuilder, call: str, label: str | None, most: int) -> dict[int, float]:
        match = f"CALL {call} YIELD node, score WITH node AS n, score{self._listed(query, label)}"
        columns = Select("", ["id(n)", "score", self._scope.name_of(query, "n")], most, "c1 DESC, c2")
        select = Select(
            f"{match} WITH {columns.projection()} WITH c0 AS node, c1 AS score", ["node", "score"]
        )
        return {node: float(score) for node, score in self._scope.read(query, select)}

    def _betweenness(self, types: list[str], label: str | None, most: int) -> tuple[dict[int, float], str]:
        def best_of_round(starts: int, seed: int) -> dict[int, float]:
            query = self._scope.query()
            options = {"relationshipTypes": types, "samplingSize": starts, "samplingSeed": seed}
            return self._best(
                query, f"algo.betweenness({{{_bound(query, options)}}})", label, most + _CONTENDERS
            )

        # It draws its starts from every node, our records among them.
        [[size]] = self._scope.read(self._scope.query(), Select("MATCH (n)", ["count(n)"]))
        return sampled_betweenness(best_of_round, size, most, self._scope.seconds())

    def groups(
        self,
        method: Literal["components", "communities"],
        types: frozenset[str],
        *,
        label: str | None,
        holding: int | None,
        most: int,
        members: int,
    ) -> ServerGroups | None:
        query, (procedure, column) = self._scope.query(), _GROUPINGS[method]
        if not (names := self._stored(types)):
            return None
        wanted = query.bind_plain(-1 if holding is None else self._id(holding))
        counted = f"NOT n:{RECORD}" if label is None else query.has_label("n", label)
        match = (
            f"CALL algo.{procedure}({{relationshipTypes: {query.bind(names)}}}) YIELD node, {column} "
            f"WITH node AS n, {column} AS place "
            f"WITH n, place, {self._scope.name_of(query, 'n')} AS shown ORDER BY shown "
            f"WITH place, collect(CASE WHEN {counted} THEN id(n) END) AS ids, min(shown) AS first, "
            f"count(CASE WHEN id(n) = {wanted} THEN 1 END) AS holds "
            f"WITH ids, first, holds WHERE {'size(ids) > 0' if holding is None else 'holds > 0'} "
            f"WITH size(ids) AS amount, ids[..{int(members)}] AS some, first ORDER BY amount DESC, first "
            "WITH collect([amount, some]) AS every"
        )
        [[total, found]] = self._scope.read(query, Select(match, ["size(every)", f"every[..{int(most)}]"]))
        return ServerGroups([ServerGroup(size, self._reader.nodes.of(ids)) for size, ids in found], total)

    def routes(
        self, source: int, target: int, move: Move, *, depth: int, count: int, weight: str | None
    ) -> list[Links] | None:
        types = move.outgoing | move.incoming
        ways = {(True, False): "outgoing", (False, True): "incoming", (True, True): "both"}
        is_plain = move == Move(move.outgoing, move.incoming) and {move.outgoing, move.incoming} <= {
            types,
            frozenset(),
        }
        if not is_plain or not (names := self._stored(types)):
            return None
        query = self._scope.query()
        options = {
            "relTypes": names,
            "relDirection": ways[bool(move.outgoing), bool(move.incoming)],
            "maxLen": depth,
            "pathCount": count,
        } | ({} if weight is None else {"weightProp": self._scope.spelling.stored("property", weight)})
        match = (
            f"MATCH (a) WHERE id(a) = {query.bind_plain(self._id(source))} "
            f"WITH a MATCH (b) WHERE id(b) = {query.bind_plain(self._id(target))} "
            f"CALL algo.SPpaths({{sourceNode: a, targetNode: b, {_bound(query, options)}}}) YIELD path, pathWeight"
        )
        edge = f"[id(r), {type_place(query, 'r', types, self._types)}, id(startNode(r))]"
        columns = [
            "pathWeight",
            "length(path)",
            "[n IN nodes(path) | id(n)]",
            f"[r IN relationships(path) | {edge}]",
        ]
        # A route is its nodes, and the procedure counts parallel edges as routes of their own.
        found = {
            tuple(row[2]): row[3]
            for row in reversed(self._scope.read(query, Select(match, columns, order="c0, c1")))
        }
        return [self._links(stops, edges) for stops, edges in found.items()][::-1]

    def _links(self, stops: tuple[int, ...], edges: Rows) -> Links:
        hops = zip(stops, stops[1:], edges, strict=False)
        rows = [
            [origin, reached, edge, place, start == origin] for origin, reached, (edge, place, start) in hops
        ]
        return self._reader.links(np.array(rows, np.int64).reshape(-1, 5))

    def _id(self, node: int) -> int:
        return self._reader.nodes.ids(numbers([node]))[0]

    def _stored(self, types: frozenset[str]) -> list[str]:
        return [self._scope.spelling.stored("type", name) for name in self._types if name in types]

    def _listed(self, query: QueryBuilder, label: str | None) -> str:
        return where(f"NOT n:{RECORD}" if label is None else query.has_label("n", label))


def _bound(query: QueryBuilder, options: dict[str, Any]) -> str:
    return ", ".join(f"{name}: {query.bind(value)}" for name, value in options.items())
