"""What the tools that store records have in common."""

from __future__ import annotations

from typing import Annotated

from pydantic import BeforeValidator, Field, StringConstraints

from hopline.core.results import Result

LONGEST_PROSE = 4_000

Id = Annotated[str, StringConstraints(min_length=1, max_length=200)]
Prose = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=LONGEST_PROSE)]
Passages = Annotated[
    list[Prose],
    Field(max_length=20),
    BeforeValidator(lambda given: [given] if isinstance(given, str) else given),
]
_Text = Annotated[str, StringConstraints(max_length=LONGEST_PROSE)]
Values = Annotated[
    dict[Id, _Text | int | float | bool | Annotated[list[_Text], Field(max_length=100)]], Field(max_length=50)
]
IdempotencyKey = Annotated[
    Id | None,
    Field(description="A key of your choosing. Repeating the call with it gives the first outcome."),
]


def its_message(result: Result) -> str:
    return result.message or ""
