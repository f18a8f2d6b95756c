"""What a tool is."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, Generic, TypeVar

from pydantic import BeforeValidator, Field

from hopline.core.coercion import CoercingModel, unpacked
from hopline.core.limits import Limits
from hopline.core.results import Result
from hopline.core.schema import Schema
from hopline.traversal.relations import DirectedRelation
from hopline.traversal.view import View

MOST_ROWS = 1_000

EntityName = Annotated[
    str, Field(min_length=1, max_length=2_000, description="An entity's name, key or id.", title="Entity")
]
"""Marks an argument that names a node: its JSON schema has the title `Entity`."""


def _as_list(given: Any) -> Any:
    """People type `A,B` for a list. A type with a comma in its name goes in a real list."""
    if isinstance(given := unpacked(given), str):
        return [part.strip() for part in given.split(",")]
    return [given] if isinstance(given, Mapping) else given or None


Relations = Annotated[
    list[DirectedRelation] | None,
    BeforeValidator(_as_list),
    Field(description="The relation types to follow, each with an optional direction."),
]


class Arguments(CoercingModel):
    """What a tool takes. A key that it does not know is refused."""


class Paged(Arguments):
    limit: int = Field(50, ge=1, le=MOST_ROWS, description="The most rows to return.")
    offset: int = Field(0, ge=0, le=10**9, description="How many rows to skip.")


@dataclass(frozen=True)
class Example:
    """A way to ask for a tool. `{name}` stands for an argument that the question gives."""

    question: str
    arguments: Mapping[str, Any] = field(default_factory=dict)
    """The arguments that this wording fixes."""


def examples(*questions: str, **arguments: Any) -> tuple[Example, ...]:
    return tuple(Example(question, arguments) for question in questions)


A = TypeVar("A", bound=Arguments)


@dataclass(frozen=True)
class Tool(Generic[A]):
    name: str
    description: str
    arguments: type[A]
    run: Callable[[View, A], Result]
    """Raises `Refusal` to refuse. The caller fills in the result's `tool`, version and time."""
    examples: Sequence[Example] = ()
    sentence: Callable[[Result], str] | None = None
    """Says an answered result in plain words, from the result alone. Its message and hint are added afterwards."""
    writes: bool = False
    """It stores a record. A principal has it only if their `tools` names it."""
    runs_cypher: bool = False
    """On a server, it works only for a principal who sees the whole tenant."""
    reads_history: bool = False
    """A principal has it only with `history: true`."""
    limits: Limits = Limits()  # noqa: RUF009
    missing: Callable[[Schema], str | None] = lambda schema: None
    """Says what data the tool needs that a graph lacks. Such a tool isn't offered."""
