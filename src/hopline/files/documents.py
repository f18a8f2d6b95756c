"""Parsed YAML and JSON that remembers its lines, and its validation into models."""

from __future__ import annotations

import types
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar, Union, get_args, get_origin

from pydantic import BaseModel, ValidationError

from hopline.core.errors import FileError, did_you_mean

if TYPE_CHECKING:
    from pydantic_core import ErrorDetails

M = TypeVar("M", bound=BaseModel)
Location = Sequence[str | int]


class Map(dict[str, Any]):
    """A mapping with the line of each key."""

    def __init__(self) -> None:
        self.lines: dict[str, int] = {}
        self.tags: dict[str, str] = {}
        """The local tag, such as `!reset`, of each value that has one."""


class Items(list[Any]):
    """A list with the line of each item."""

    def __init__(self) -> None:
        self.lines: dict[int, int] = {}


@dataclass(frozen=True)
class Document:
    path: Path
    value: Any
    line: int

    def line_of(self, location: Location) -> int:
        """The line of the deepest part of the location that exists."""
        line = self.line
        for holder, step in _steps(self.value, location):
            line = getattr(holder, "lines", {}).get(step, line)
        return line

    def at(self, *location: str | int) -> Document:
        value = self.value
        for step in location:
            value = value[step]
        return Document(self.path, value, self.line_of(location))

    def items(self) -> Iterator[Document]:
        """Each item of a list; any other value as it is."""
        if isinstance(self.value, list):
            yield from map(self.at, range(len(self.value)))
        else:
            yield self

    def error(self, cause: str, *location: str | int) -> FileError:
        return FileError(self.path, cause, self.line_of(location))

    def parse(self, model: type[M]) -> M:
        try:
            return model.model_validate(self.value)
        except ValidationError as error:
            # A misspelt key also shows as a missing one, and a union fails once for each member.
            problem = max(
                error.errors(include_url=False),
                key=lambda one: (one["type"] == "extra_forbidden", len(self._found(one["loc"]))),
            )
            raise self.error(self._explain(problem, model), *problem["loc"]) from None

    def _found(self, location: Location) -> list[str | int]:
        return [step for _, step in _steps(self.value, location)]

    def _explain(self, problem: ErrorDetails, model: type[BaseModel]) -> str:
        """The problem in words. It never quotes the value, which may be a secret."""
        found = self._found(problem["loc"])
        if problem["type"] == "extra_forbidden":
            key, inside = str(problem["loc"][-1]), f" in {_dotted(found[:-1])}" if found[:-1] else ""
            return f"Unknown key {key!r}{inside}. {did_you_mean(key, _keys_at(model, found[:-1]), most=30)}"
        if problem["type"] == "missing":
            return f"{_dotted([*found, problem['loc'][-1]])} is missing."
        if problem["type"] in ("model_type", "dict_type", "model_attributes_type"):
            return f"{_dotted(found) or 'The document'} should be a mapping of keys to values."
        if problem["type"] in ("list_type", "tuple_type", "set_type", "frozen_set_type"):
            return f"{_dotted(found) or 'The document'} should be a list."
        message = problem["msg"].removeprefix("Value error, ").rstrip(".")
        message += "" if message.endswith("?") else "."
        if message.startswith("Input should"):
            return message.replace("Input", _dotted(found) or "The document", 1)
        return f"{_dotted(found)}: {message}" if found else message


def _steps(value: Any, location: Location) -> Iterator[tuple[Any, str | int]]:
    """Each step that exists, with what holds it. Pydantic adds others, naming a union's member."""
    for step in location:
        in_list = isinstance(value, list) and isinstance(step, int) and 0 <= step < len(value)
        if in_list or (isinstance(value, dict) and step in value):
            yield value, step
            value = value[step]


def _dotted(location: Location) -> str:
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in location).lstrip(".")


def _keys_at(annotation: Any, location: Location) -> set[str]:
    """The keys that the models at a location within a type accept."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin in (Union, types.UnionType, Annotated):
        return {key for member in arguments for key in _keys_at(member, location)}
    if origin is None and isinstance(annotation, type) and issubclass(annotation, BaseModel):
        fields = {field.alias or name: field.annotation for name, field in annotation.model_fields.items()}
        return _keys_at(fields.get(str(location[0])), location[1:]) if location else set(fields)
    if arguments and location and isinstance(origin, type):
        return _keys_at(arguments[-1 if issubclass(origin, Mapping) else 0], location[1:])
    return set()
