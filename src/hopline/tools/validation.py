"""Checks a call's arguments, and says what is allowed where they are wrong."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError

from hopline.core.errors import Refusal
from hopline.tools.definition import A, Tool

if TYPE_CHECKING:
    from pydantic_core import ErrorDetails

_MOST_PROBLEMS = 5


def validated(tool: Tool[A], arguments: Mapping[str, Any]) -> A:
    try:
        return tool.arguments.model_validate(arguments)
    except ValidationError as error:
        problems = dict.fromkeys(_problem(tool, details) for details in error.errors()[:_MOST_PROBLEMS])
        raise Refusal(" ".join(problems)) from None


def _problem(tool: Tool[Any], details: ErrorDetails) -> str:
    place = ".".join(map(str, details["loc"]))
    fields = {field.alias or name: field for name, field in tool.arguments.model_fields.items()}
    if details["type"] == "extra_forbidden":
        takes = f" It takes: {', '.join(fields) or 'nothing'}." if len(details["loc"]) == 1 else ""
        return f"{tool.name} has no argument '{place}'.{takes}"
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
        return f"'{place}': {problem}." if place else f"{problem}."
    return f"'{place}': {problem}, not {given}."
