"""Warnings where Ladybug reads a query without complaint, but not as other engines would."""

from __future__ import annotations

from collections.abc import Iterator

from hopline.cypher.grammar import parse
from hopline.cypher.outline import Outline
from hopline.cypher.path_conditions import conditions_on_shortest_paths

_FUNCTIONS = {
    "substring": "substring() counts from 1 on this engine, and takes 0 for 1.",
    "keys": "keys() lists every property of the label or type on this engine, even one that is null here.",
    "log": "log() is to base 10 on this engine; ln() is the natural one.",
}


def ladybug_pitfalls(query: str) -> list[str]:
    return list(dict.fromkeys(_pitfalls(parse(query))))


def _pitfalls(outline: Outline) -> Iterator[str]:
    yield from filter(None, (_FUNCTIONS.get(call.name.lower()) for call in outline.calls))
    if outline.computes_positions or (outline.positions and not outline.counts_from_zero):
        yield "Lists count from 1 on this engine, and a slice includes its end."
    if outline.joins_labels:
        yield "(n:A:B) matches either label on this engine, where a node has only one."
    if _may_repeat_an_edge(outline):
        yield "This pattern may come back over the same edge on this engine. Add WHERE a <> b to leave that out."
    if any(None in conditions for _, conditions in conditions_on_shortest_paths(outline)):
        yield (
            "On this engine, this condition on a shortest path is tested after the search, so a longer path that "
            "meets it isn't found. all() or none() of nodes(p) or relationships(p), with no other variable, "
            "is tested during it."
        )


def _may_repeat_an_edge(outline: Outline) -> bool:
    """Single hops are kept apart, unless `*` would show the names that this takes."""
    pairs = (pair for clause in outline.matches for pair in clause.hops_that_may_coincide())
    return any(outline.projects_all or one.repeats or other.repeats for one, other in pairs)
