"""Counts of nodes, edges and the kinds of their properties, from which a schema is made."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from hopline.core.schema import Kind, KindSummary, Schema, Triple, kind_of, merge_kinds
from hopline.facts.fact_tables import Subject, properties_in

Census = Counter[tuple[Subject, str | None, Kind | None]]
"""How many of a subject have a property of some kind. With no property, how many there are."""


def count_rows(census: Census, subject: Subject, rows: Iterable[Mapping[str, Any]], sign: int) -> None:
    for row in rows:
        census[subject, None, None] += sign
        for name, value in properties_in(row).items():
            census[subject, name, kind_of(value)] += sign


def schema_of(census: Census, hidden: Collection[str] = (), *, complete: bool = True) -> Schema:
    kinds: dict[Subject, list[dict[str, Kind]]] = defaultdict(list)
    for (subject, name, kind), count in census.items():
        if count > 0 and name is not None and kind is not None and name not in hidden:
            kinds[subject].append({name: kind})
    shapes = {
        subject: KindSummary(count, merge_kinds(kinds[subject]))
        for (subject, name, _), count in census.items()
        if name is None and count > 0
    }
    labels = {subject: shape for subject, shape in shapes.items() if isinstance(subject, str)}
    triples = {subject: shape for subject, shape in shapes.items() if isinstance(subject, Triple)}
    return Schema(dict(sorted(labels.items())), dict(sorted(triples.items())), complete)


def as_json(census: Census) -> list[list[Any]]:
    return [[*entry, count] for entry, count in census.items() if count > 0]


def from_json(entries: Iterable[list[Any]]) -> Census:
    return Counter(
        {
            (subject if isinstance(subject, str) else Triple(*subject), name, kind): count
            for subject, name, kind, count in entries
        }
    )
