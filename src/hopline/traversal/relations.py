"""Relation types with directions, as arguments and packs give them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any, ClassVar, Literal

from pydantic import Field

from hopline.core.coercion import CoercingModel
from hopline.engines.reader import Move

Direction = Literal["out", "in", "both"]


class DirectedRelation(CoercingModel):
    """A relation type. `"OWNS"` and `"OWNS:in"` are short for `{"type": "OWNS", "direction": "in"}`."""

    other_keys: ClassVar[Mapping[str, str]] = {"relation": "type", "name": "type"}

    type: str
    """The relation. `"OWNS"` or `"OWNS:in"` alone may stand in place of the mapping."""
    direction: Direction | None = Field(None, description="out follows the stored arrow, in goes against it.")

    @classmethod
    def _from_text(cls, text: str) -> Any:
        return type_and_direction(text)

    def __str__(self) -> str:
        return self.type if self.direction is None else f"{self.type}:{self.direction}"


@lru_cache(maxsize=1024)
def relation_named(name: str) -> DirectedRelation:
    """Most calls name no relations, and validating the same ones for each would be a twentieth of a small walk."""
    return DirectedRelation(type=name)


def type_and_direction(text: str) -> dict[str, str]:
    name, _, direction = text.rpartition(":")
    return (
        {"type": name, "direction": direction}
        if name and direction in ("out", "in", "both")
        else {"type": text}
    )


def move_along(relations: Iterable[DirectedRelation], default: Direction) -> Move:
    directions = [(relation.type, relation.direction or default) for relation in relations]
    return Move(
        outgoing=frozenset(name for name, direction in directions if direction != "in"),
        incoming=frozenset(name for name, direction in directions if direction != "out"),
    )
