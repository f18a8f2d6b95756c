"""Warnings where Ladybug reads a query without complaint, but not as other engines would."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from hopline.cypher.grammar import parse
from hopline.cypher.outline import Outline, PatternHop

_FUNCTIONS = {
    "substring": "substring() counts from 1 on this engine, and takes 0 for 1.",
    "log": "log() is to base 10 on this engine; ln() is the natural one.",
}


def ladybug_pitfalls(query: str) -> list[str]:
    return list(dict.fromkeys(_pitfalls(parse(query))))


def _pitfalls(outline: Outline) -> Iterator[str]:
    yield from filter(None, (_FUNCTIONS.get(call.name.lower()) for call in outline.calls))
    if outline.counts_positions:
        yield "Lists count from 1 on this engine, and a slice includes its end."
    if outline.joins_labels:
        yield "(n:A:B) matches either label on this engine, where a node has only one."
    if any(_may_turn_back(*pair) for pair in pairwise(outline.hops)):
        yield "A pattern may come back over the same edge on this engine. Add WHERE a <> b to leave that out."


def _may_turn_back(first: PatternHop, second: PatternHop) -> bool:
    """As in `(a)-[:IN]->(group)<-[:IN]-(b)`, where b may be a."""
    types = first.edge.names, second.edge.names
    if first.right is not second.left or (all(types) and types[0].isdisjoint(types[1])):
        return False
    return not (first.head and second.head and first.head.key == second.head.key)
