"""Totals that the server works out."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from hopline.engines.servers.query_builder import chunks
from hopline.engines.servers.read_scope import ReadScope, Seconds
from hopline.engines.servers.server_connection import Select
from hopline.engines.summary import Summary

# FalkorDB adds in doubles.
_LARGEST_EXACT = 2**53


def whole_totals(
    scope: ReadScope, ids: Sequence[Any], name: str, *, of_edges: bool, seconds: Seconds
) -> Summary | None:
    """None unless the values are whole numbers: the last digits of other sums depend on the order of adding."""
    parts = []
    for part in chunks(ids):
        query = scope.query()
        match, of = (query.edges_by_id(part), "r") if of_edges else (query.nodes_by_id(part), "n")
        match += f" WITH {query.value(of, name)} AS given"
        match += f" WITH given, CASE WHEN {scope.syntax.is_kind('given', 'integer')} THEN given END AS v"
        columns = ["count(*)", "count(given)", "count(v)", "sum(toFloat(v))", "min(v)", "max(v)"]
        counted = f"{match} WITH {Select('', columns).projection()} WITH [c0, c1, c2, toIntegerOrNull(c3), c4, c5] AS t"
        [[[found, given, whole, total, least, most]]] = scope.read(
            query, Select(counted, ["t"]), seconds=seconds
        )
        if found != len(part) or whole != given or (whole and whole * max(most, -least) >= _LARGEST_EXACT):
            return None
        parts += [(whole, total, least, most)] if whole else []
    if not parts:
        return Summary(0, 0, None, None)
    counts, totals, lows, highs = zip(*parts, strict=True)
    return Summary(sum(counts), sum(totals), min(lows), max(highs))
