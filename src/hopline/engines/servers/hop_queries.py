"""One hop as one query, with the policy inside it."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from hopline.engines.reader import Move
from hopline.engines.servers.query_builder import TRUE, QueryBuilder, any_of, where
from hopline.engines.servers.read_scope import ReadScope
from hopline.engines.servers.server_connection import Rows, Select

HopRows = NDArray[np.int64]
"""A row for each edge: the ids of its origin, its far end and itself, its type's place, and 1 if forward."""


def hop(scope: ReadScope, frontier: Sequence[int], move: Move, types: Sequence[str], most: int) -> HopRows:
    """At most so many edges in each direction. `types` lists those of the move, and maybe more."""
    query = scope.query()
    start = query.nodes_by_id(frontier, "a")
    patterns = hop_patterns(scope, query, move, types)
    return _rows(scope, query, [Select(f"{start} {pattern}", columns, most) for pattern, columns in patterns])


def hop_patterns(
    scope: ReadScope, query: QueryBuilder, move: Move, types: Sequence[str]
) -> list[tuple[str, list[str]]]:
    """For each direction of the move, the clause that leads from `a` by `r` to `b`, and the columns of its rows."""
    labels = (
        TRUE if move.labels is None else any_of(query.has_label("b", each) for each in sorted(move.labels))
    )
    tests = where(
        labels,
        query.sees_edge("r"),
        query.sees_node("b"),
        query.passes("r", move.edge_where),
        scope.passes(query, "b", move.where),
    )
    patterns = []
    for wanted, arrow, forward in ((move.outgoing, "-[r:{}]->", 1), (move.incoming, "<-[r:{}]-", 0)):
        if wanted := wanted.intersection(types):
            match = f"MATCH (a){arrow.format(query.spelling.any_of(wanted))}(b){tests}"
            patterns.append((match, _columns(query, wanted, types, forward)))
    return patterns


def all_edges(scope: ReadScope, wanted: frozenset[str], types: Sequence[str], most: int) -> HopRows:
    query, selects = scope.query(), []
    if wanted := wanted.intersection(types):
        tests = where(query.sees_node("a"), query.sees_edge("r"), query.sees_node("b"))
        match = f"MATCH (a)-[r:{query.spelling.any_of(wanted)}]->(b){tests}"
        selects.append(Select(match, _columns(query, wanted, types, 1), most))
    return _rows(scope, query, selects)


def degrees(scope: ReadScope, node: int) -> dict[tuple[str, bool], int]:
    query = scope.query()
    start, tests = query.nodes_by_id([node], "a"), where(query.sees_edge("r"), query.sees_node("b"))
    selects = [
        Select(f"{start} MATCH (a){arrow}(b){tests}", ["type(r)", forward, "count(r)"])
        for arrow, forward in (("-[r]->", "true"), ("<-[r]-", "false"))
    ]
    rows = scope.read(query, *selects)
    return {(scope.spelling.shown("type", name), forward): count for name, forward, count in rows if count}


def type_place(query: QueryBuilder, edge: str, wanted: frozenset[str], types: Sequence[str]) -> str:
    """The place of the edge's type, which is a wanted one, in `types`."""
    places = {query.spelling.stored("type", name): at for at, name in enumerate(types) if name in wanted}
    if len(places) == 1:
        return str(*places.values())
    cases = " ".join(f"WHEN {query.bind(name)} THEN {at}" for name, at in places.items())
    return f"CASE type({edge}) {cases} END"


def _columns(query: QueryBuilder, wanted: frozenset[str], types: Sequence[str], forward: int) -> list[str]:
    return ["id(a)", "id(b)", "id(r)", f"({type_place(query, 'r', wanted, types)}) * 2 + {forward}"]


def _rows(scope: ReadScope, query: QueryBuilder, selects: Sequence[Select]) -> HopRows:
    return as_hop_rows(scope.read(query, *selects, integers=True))


def as_hop_rows(received: Rows) -> HopRows:
    rows = np.array(received, np.int64).reshape(-1, 4)
    return np.column_stack([rows[:, :3], *np.divmod(rows[:, 3], 2)])
