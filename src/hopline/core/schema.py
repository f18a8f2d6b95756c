"""The shape of a graph, as one principal sees it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import cached_property
from typing import Literal, NamedTuple

from hopline.core.batches import NAME
from hopline.core.values import is_number

Kind = Literal["text", "number", "boolean", "date", "datetime", "list", "other", "mixed"]


class Triple(NamedTuple):
    """A relation type between two labels, in its stored direction."""

    source: str
    type: str
    target: str

    def __str__(self) -> str:
        return f"({self.source})-[{self.type}]->({self.target})"


@dataclass(frozen=True)
class KindSummary:
    """How many nodes a label has, or edges a triple has, and the kinds of their properties."""

    count: int
    properties: Mapping[str, Kind] = field(default_factory=dict)
    caption: str | None = NAME
    """The property that names a label's nodes."""


@dataclass(frozen=True)
class Schema:
    labels: Mapping[str, KindSummary]
    triples: Mapping[Triple, KindSummary]
    complete: bool = True
    """False where it was sampled: every label and type is there, but a property or a triple may not be."""

    @cached_property
    def types(self) -> tuple[str, ...]:
        return tuple(sorted({triple.type for triple in self.triples}))

    @cached_property
    def properties(self) -> frozenset[str]:
        """Those of any label or type."""
        return frozenset(
            name for shape in (*self.labels.values(), *self.triples.values()) for name in shape.properties
        )

    def edge_properties(self, relation: str) -> dict[str, Kind]:
        return merge_kinds(
            shape.properties for triple, shape in self.triples.items() if triple.type == relation
        )


def kind_of(value: object) -> Kind:
    if is_number(value):
        return "number"
    kinds: tuple[tuple[type, Kind], ...] = (
        (str, "text"),
        (bool, "boolean"),
        (datetime, "datetime"),
        (date, "date"),
        (list, "list"),
    )
    return next((kind for python_type, kind in kinds if isinstance(value, python_type)), "other")


def merge_kinds(parts: Iterable[Mapping[str, Kind]]) -> dict[str, Kind]:
    """Properties by name. One that has several kinds is `mixed`."""
    merged: dict[str, Kind] = {}
    for part in parts:
        for name, kind in part.items():
            merged[name] = kind if merged.get(name, kind) == kind else "mixed"
    return dict(sorted(merged.items()))
