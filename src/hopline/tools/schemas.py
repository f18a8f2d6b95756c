"""A tool's arguments as a JSON schema that strict providers accept.

It has no `$ref` and no null alternative, and every array has `items`. It may say less than the pydantic model,
which still validates each call and takes a null as an argument left out.
"""

from __future__ import annotations

import json
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from pydantic import BaseModel

from hopline.tools.definition import Tool

JsonSchema = dict[str, Any]

_KEPT = (
    *("type", "description", "enum", "required", "default"),
    *("minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems", "pattern"),
)
_LEFT_TO_VALIDATION = (
    "minimum",
    "maximum",
    "minLength",
    "maxLength",
    "minItems",
    "maxItems",
    "additionalProperties",
)
_PLAIN_ENOUGH = ("limit", "offset", "depth", "entity", "label", "since", "until", "window")
_AN_ENTITY = "An entity's name, key or id."
_WORTH_REPEATING = 80
_SCALARS = ("string", "number", "boolean")


def portable_schema(model: type[BaseModel]) -> JsonSchema:
    """A fresh copy each time, since providers edit the schema that they are given."""
    schema: JsonSchema = json.loads(_as_text(model))
    return schema


def brief_schema(model: type[BaseModel]) -> JsonSchema:
    """What a model is sent with every request: all the arguments, in fewer words.

    A part that comes again is spelt out once, and bounds are left to the refusal that names them.
    """
    return _brief(portable_schema(model), "", {})


def _brief(schema: JsonSchema, name: str, seen: dict[str, str]) -> JsonSchema:
    kept = {key: value for key, value in schema.items() if key not in _LEFT_TO_VALIDATION}
    if schema.get("additionalProperties"):
        kept["additionalProperties"] = True
    if name in _PLAIN_ENOUGH or kept.get("description") == _AN_ENTITY or {"enum", "default"} <= kept.keys():
        kept.pop("description", None)
    if not kept.get("default") or name in ("limit", "depth"):
        kept.pop("default", None)
    if "description" in kept:
        kept["description"] = kept["description"].removesuffix(".")
    if "properties" in kept:
        shape = json.dumps(kept["properties"])
        if shape in seen and len(shape) > _WORTH_REPEATING:
            return {"type": "object", "additionalProperties": True, "description": f"As in {seen[shape]}"}
        seen[shape] = name
        kept["properties"] = {key: _brief(each, key, seen) for key, each in kept["properties"].items()}
    if "items" in kept:
        kept["items"] = _brief(kept["items"], name, seen)
    if "anyOf" in kept:
        kept["anyOf"] = [_brief(each, name, seen) for each in kept["anyOf"]]
    return kept


def without_example(description: str) -> str:
    """Pydantic describes a class by its docstring, whose example in Python is no use to a reader of JSON."""
    return description.partition("\n\nExample:\n")[0]


def size_of_tools(tools: Iterable[Tool[Any]]) -> int:
    """The characters that offering these tools adds to each request."""
    offers = ([tool.name, tool.description, brief_schema(tool.arguments)] for tool in tools)
    return sum(len(json.dumps(offer, separators=(",", ":"))) for offer in offers)


@lru_cache(maxsize=8)
def output_schema(model: type[BaseModel]) -> JsonSchema:
    """For what a tool returns, where a null is a value. Clients validate against it, and models aren't shown it."""
    whole, schema = model.model_json_schema(), portable_schema(model)
    _allow_nulls(schema, whole, whole.get("$defs", {}))
    return schema


def _allow_nulls(schema: JsonSchema, original: JsonSchema, definitions: JsonSchema) -> None:
    original = definitions.get(original.get("$ref", "").rpartition("/")[2], original)
    if "items" in schema and "items" in original:
        _allow_nulls(schema["items"], original["items"], definitions)
    for name, field in schema.get("properties", {}).items():
        given = original["properties"][name]
        _allow_nulls(field, given, definitions)
        if {"type": "null"} in given.get("anyOf", ()):
            schema["properties"][name] = {"anyOf": [field, {"type": "null"}]}


@lru_cache(maxsize=256)
def _as_text(model: type[BaseModel]) -> str:
    whole = model.model_json_schema()
    schema = _portable(whole, whole.get("$defs", {}), ())
    schema.pop("description", None)
    return json.dumps({"type": "object", "properties": {}} | schema, separators=(",", ":"))


def _portable(schema: JsonSchema, definitions: JsonSchema, within: tuple[str, ...]) -> JsonSchema:
    if "$ref" in schema:
        name = schema["$ref"].rpartition("/")[2]
        beside = {key: value for key, value in schema.items() if key != "$ref"}
        # A type that holds itself can't be written out, so its inner copy is any object.
        target = {"type": "object"} if name in within else definitions[name]
        return _portable(target | beside, definitions, (*within, name))

    kept = {key: schema[key] for key in _KEPT if schema.get(key) is not None}
    if "description" in kept:
        kept["description"] = without_example(kept["description"])
    if choices := schema.get("anyOf") or schema.get("oneOf"):
        options = [_portable(each, definitions, within) for each in choices if each.get("type") != "null"]
        options = [inner for option in options for inner in option.get("anyOf", [option])]
        return (options[0] if len(options) == 1 else {"anyOf": options}) | kept
    if "const" in schema:
        kept["enum"] = [schema["const"]]
    if schema.get("format") in ("date", "date-time"):
        kept["format"] = schema["format"]
    if "type" not in kept and "enum" not in kept:
        return {"anyOf": _any_value()} | kept
    if kept.get("type") == "array":
        places = schema.get("prefixItems")
        kept["items"] = _portable(
            {"anyOf": places} if places else schema.get("items", {}), definitions, within
        )
    if "properties" in schema:
        kept["properties"] = {
            name: _portable(each, definitions, within) for name, each in schema["properties"].items()
        }
    if kept.get("type") == "object":
        kept["additionalProperties"] = schema.get("additionalProperties") is not False
    return kept


def _any_value() -> list[JsonSchema]:
    """Providers refuse a schema with no type."""
    scalars = [{"type": name} for name in _SCALARS]
    return [*scalars, {"type": "array", "items": {"anyOf": scalars}}]
