"""Warnings where Ladybug reads a query without complaint, but not as other engines would."""

from __future__ import annotations

from collections.abc import Iterator

from hopline.cypher.grammar import parse
from hopline.cypher.outline import Outline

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
