"""Relation types with directions, as arguments and packs give them."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, model_validator

from hopline.engines.reader import Move

Direction = Literal["out", "in", "both"]


class Relation(BaseModel):
    """A relation type. `"OWNS"` and `"OWNS:in"` are short for `{"type": "OWNS", "direction": "in"}`."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    type: str
    direction: Direction | None = Field(None, description="out follows the stored arrow, in goes against it.")

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, given: Any) -> Any:
        if not isinstance(given, str):
            return given
        name, _, direction = given.rpartition(":")
        return (
            {"type": name, "direction": direction}
            if name and direction in ("out", "in", "both")
            else {"type": given}
        )

    def __str__(self) -> str:
        return self.type if self.direction is None else f"{self.type}:{self.direction}"


def move_along(relations: Iterable[Relation], default: Direction) -> Move:
    directions = [(relation.type, relation.direction or default) for relation in relations]
    return Move(
        outgoing=frozenset(name for name, direction in directions if direction != "in"),
        incoming=frozenset(name for name, direction in directions if direction != "out"),
    )
