"""Tools as a person at a terminal looks them up."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from rich.console import Console
from rich.text import Text

from hopline.interfaces.cli.display import console
from hopline.interfaces.cli.invocation import printable
from hopline.tools.definition import Tool
from hopline.tools.schemas import portable_schema

Schema = Mapping[str, Any]

_INDENT = "    "
_PAGING = ("limit", "offset")
_KINDS = {"string": "text", "integer": "whole number", "boolean": "true or false"}


def list_tools(tools: Sequence[Tool[Any]]) -> None:
    screen = console()
    for tool in tools:
        schema = portable_schema(tool.arguments)
        required = schema.get("required", ())
        names = [name if name in required else f"[{name}]" for name in _in_order(schema)]
        _entry(screen, tool.name, " ".join(names), tool.description)


def explain_tool(tool: Tool[Any]) -> None:
    list_tools([tool])
    screen = console()
    screen.print()
    for name, takes, meaning in described_arguments(portable_schema(tool.arguments)):
        _entry(screen, name, takes, meaning)


def _entry(screen: Console, name: str, usage: str, text: str) -> None:
    screen.print(Text.assemble((printable(name), "bold cyan"), printable(f" {usage}".rstrip())))
    for line in (
        Text(printable(text), "dim").wrap(screen, max(screen.width - len(_INDENT), 1)) if text else ()
    ):
        line.rstrip()
        screen.print(Text.assemble(_INDENT, line))


def _in_order(schema: Schema) -> list[str]:
    required = schema.get("required", ())
    return sorted(schema.get("properties", {}), key=lambda name: (name not in required, name in _PAGING))


def described_arguments(schema: Schema, prefix: str = "") -> Iterator[tuple[str, str, str]]:
    """Each argument, followed by the keys of an object that it takes."""
    for name in _in_order(schema):
        field = schema["properties"][name]
        notes = [_takes(field), *(["required"] if name in schema.get("required", ()) else [])]
        if (default := field.get("default")) not in (None, "", [], {}):
            notes.append(f"default {default if isinstance(default, str) else json.dumps(default)}")
        yield prefix + name, f"({'; '.join(notes)})", field.get("description", "")
        yield from described_arguments(
            field.get("items", field), f"{prefix}{name}{'[]' * ('items' in field)}."
        )


def _takes(field: Schema) -> str:
    if "enum" in field:
        return ", ".join(map(str, field["enum"]))
    if "anyOf" in field:
        return " or ".join(dict.fromkeys(map(_takes, field["anyOf"])))
    if "items" in field:
        return f"list of {_takes(field['items'])}"
    if {"minimum", "maximum"} <= field.keys():
        return f"{field['minimum']:,} to {field['maximum']:,}"
    kind = str(field.get("type", "any"))
    return _KINDS.get(kind, kind)
