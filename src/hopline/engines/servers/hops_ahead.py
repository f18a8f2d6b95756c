"""A walk's first hops in one statement, since a statement costs Neo4j more than a few hundred edges do."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hopline.engines.reader import Move
from hopline.engines.servers.hop_queries import HopRows, as_hop_rows, hop_patterns
from hopline.engines.servers.read_scope import ReadScope
from hopline.engines.servers.server_connection import Select

MOST_HOPS = 4
_MOST_EDGES_A_HOP = 2_000
"""A hop with more is left to a statement of its own."""
GLIMPSE = 16
"""So many edges are mostly enough to show whether a walk could go further."""
NAMED_AHEAD = 100
"""Naming this many nodes costs about as much as one more statement."""


@dataclass(frozen=True)
class HopsAhead:
    move: Move
    rows: HopRows
    expanded: NDArray[np.int64]
    """The nodes whose every edge is among the rows. Other nodes may have some there."""

    def edges_from(self, nodes: NDArray[np.int64]) -> HopRows:
        return self.rows[np.isin(self.rows[:, 0], nodes)]


def read_hops(
    scope: ReadScope, starts: Sequence[int], move: Move, types: Sequence[str], hops: int
) -> HopsAhead | None:
    """Those hops, a glimpse of the next, and the names of the nearest nodes. None unless the move goes one way."""
    query = scope.query()
    patterns = hop_patterns(scope, query, move, types)
    if len(patterns) != 1:
        return None
    [(pattern, columns)] = patterns
    limits = [_MOST_EDGES_A_HOP] * min(hops, MOST_HOPS) + [GLIMPSE]
    match = f"{query.nodes_by_id(starts, 'a')} WITH collect(a) AS level0"
    for at, most in enumerate(limits):
        edges, level = f"collect([{', '.join(columns)}]) AS edges", "collect(DISTINCT b) AS level"
        match += (
            f" CALL {{ WITH level{at} UNWIND level{at} AS a {pattern} WITH a, r, b LIMIT {most + 1}"
            f" WITH {edges}, {level}"
            f" RETURN edges AS hop{at}, CASE WHEN size(edges) > {most} THEN [] ELSE level END AS level{at + 1} }}"
        )
    nearest = " + ".join(f"level{at}" for at in range(1, len(limits)))
    names = f"[n IN ({nearest})[..{NAMED_AHEAD}] | [id(n), {', '.join(scope.identity_columns(query))}]]"
    select = Select(match, [names, *(f"hop{at}" for at in range(len(limits)))])
    [[named, *found]] = scope.read(query, select)
    for node, *identity in named:
        scope.learn(node, identity)

    levels = list(map(as_hop_rows, found))
    expanded, frontier = [np.empty(0, np.int64)], np.array(starts, np.int64)
    for rows, most in zip(levels, limits, strict=True):
        if len(rows) > most:
            break
        expanded.append(frontier)
        frontier = rows[:, 1]
    # A node that is reached at two depths gives its edges twice.
    rows = np.concatenate(levels)
    _, first = np.unique(rows[:, 2], return_index=True)
    return HopsAhead(move, rows[np.sort(first)], np.concatenate(expanded))
