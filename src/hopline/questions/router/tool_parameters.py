"""The kind of each of a tool's arguments, which says what in a question can fill it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from hopline.tools.definition import Tool

Kind = Literal[
    "entity", "text", "label", "relations", "weight", "depth", "duration", "moment", "number", "choice", "flag",
    "other",
]  # fmt: skip

_BY_NAME: dict[str, Kind] = {
    "label": "label",
    "relations": "relations",
    "weight": "weight",
    "offset": "other",
    "at": "moment",
    "start": "entity",
}
_BY_TYPE: dict[str, Kind] = {"integer": "number", "number": "number", "boolean": "flag", "string": "text"}
_DEPTHS = ("depth", "hops", "max_hops", "levels", "max_depth")


@dataclass(frozen=True)
class ToolParameter:
    name: str
    kind: Kind
    required: bool
    many: bool = False
    label: str | None = None
    options: tuple[Any, ...] = ()
    most: int | None = None
    fewest: int = 0
    """How many a list must have."""


def parameters_of(tool: Tool[Any]) -> list[ToolParameter]:
    schema = tool.arguments.model_json_schema()
    return [
        _parameter(name, _flattened(field, schema), name in schema.get("required", ()))
        for name, field in schema.get("properties", {}).items()
    ]


def _flattened(field: Mapping[str, Any], root: Mapping[str, Any]) -> dict[str, Any]:
    """One mapping for a field that may be optional, a reference or a list."""
    inner = next((each for each in field.get("anyOf", ()) if each.get("type") != "null"), field.get("items"))
    if "$ref" in field:
        inner = root["$defs"][field["$ref"].rpartition("/")[2]]
    below = _flattened(inner, root) if inner else {}
    titles = [*below.get("titles", ()), field.get("title")]
    return {**field, **below, "titles": titles, "many": below.get("many") or field.get("type") == "array"}


def _parameter(name: str, field: Mapping[str, Any], required: bool) -> ToolParameter:
    options = tuple(field.get("enum") or ([field["const"]] if "const" in field else ()))
    kind: Kind
    if "Entity" in field["titles"]:
        kind = "entity"
    elif "Duration" in field["titles"]:
        kind = "duration"
    elif options:
        kind = "choice"
    elif name in _DEPTHS:
        kind = "depth"
    else:
        kind = _BY_NAME.get(name) or (
            "other" if "format" in field else _BY_TYPE.get(field.get("type", ""), "other")
        )
    return ToolParameter(
        name,
        kind,
        required,
        bool(field["many"]),
        field.get("label"),
        options,
        field.get("maximum"),
        field.get("minItems", 0),
    )
