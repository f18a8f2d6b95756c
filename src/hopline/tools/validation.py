"""Checks a call's arguments, and says what is allowed where they are wrong."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, get_args

from pydantic import BaseModel, ValidationError

from hopline.core.errors import Refusal
from hopline.tools.definition import A, Tool

if TYPE_CHECKING:
    from pydantic.fields import FieldInfo
    from pydantic_core import ErrorDetails

_MOST_PROBLEMS = 5


def validated(tool: Tool[A], arguments: Mapping[str, Any]) -> A:
    try:
        return tool.arguments.model_validate(arguments)
    except ValidationError as error:
        problems = dict.fromkeys(_problem(tool, details) for details in error.errors()[:_MOST_PROBLEMS])
        raise Refusal(" ".join(problems)) from None


def _problem(tool: Tool[Any], details: ErrorDetails) -> str:
    place, fields = _place(tool.arguments, details["loc"])
    if details["type"] == "extra_forbidden":
        holder = place.removesuffix(str(details["loc"][-1])).removesuffix(".")
        takes = f"'{holder}' takes" if holder else "It takes"
        return f"{tool.name} has no argument '{place}'. {takes}: {', '.join(fields) or 'nothing'}."
    if details["type"] == "missing":
        return f"{tool.name} needs '{place}'."
    given = repr(details["input"])[:80]
    rules = fields[place].metadata if place in fields else []
    bounds = {name: getattr(rule, name) for rule in rules for name in ("ge", "le") if hasattr(rule, name)}
    if len(bounds) == 2:
        kind = "a whole number" if isinstance(bounds["le"], int) else "a number"
        return f"'{place}' must be {kind} from {bounds['ge']} to {bounds['le']}, not {given}."
    problem = details["msg"].removeprefix("Value error, ").rstrip(".")
    if details["type"] == "value_error":
        return (f"'{place}': " if place else "") + problem + ("" if problem.endswith("?") else ".")
    return f"'{place}': {problem}, not {given}."


def _place(model: type[BaseModel], location: Sequence[str | int]) -> tuple[str, dict[str, FieldInfo]]:
    """Where a problem is, without pydantic's names for the arms of a union, and the fields that stand there."""
    fields = inner = _fields(model)
    parts = []
    for position, part in enumerate(location, 1):
        if isinstance(part, str) and part in inner:
            fields = inner
            inner = {
                key: each for one in _models(inner[part].annotation) for key, each in _fields(one).items()
            }
        elif isinstance(part, str) and position == len(location):
            fields = inner
        elif isinstance(part, str):
            continue
        parts.append(str(part))
    return ".".join(parts), fields


def _fields(model: type[BaseModel]) -> dict[str, FieldInfo]:
    return {field.alias or name: field for name, field in model.model_fields.items()}


def _models(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for inner in get_args(annotation):
        yield from _models(inner)
