"""Writes the texts and numbers of a typed reply as statements, so that they are checked like any others."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from pydantic import PydanticUserError, TypeAdapter
from pydantic_core import to_jsonable_python

from hopline.text.name_finder import plain_words

Line = dict[str, list[Any]]
"""The fields of one statement."""

_NOT_CLAIMS = frozenset({"query", "cypher", "confidence", "probability", "certainty"})


def lines_of(output: Any) -> list[Line]:
    """Each object is a statement, and each list one of its own. The type's own choices aren't claims."""
    try:
        choices = set(_choices(TypeAdapter(type(output)).json_schema(mode="serialization")))
    except PydanticUserError:
        choices = set()
    return list(_lines(to_jsonable_python(output, fallback=str), {*choices, ""}, ""))


def as_text(lines: list[Line]) -> str:
    def written(line: Line) -> Iterator[str]:
        for name, values in line.items():
            if values and not isinstance(values[0], bool):
                yield f"{name.replace('_', ' ')}: {', '.join(map(str, values))}"

    return "\n\n".join("; ".join(written(line)) for line in lines).strip()


def _choices(schema: Any) -> Iterator[str]:
    if isinstance(schema, dict):
        fixed = [*schema.get("enum", ()), schema.get("const"), schema.get("default")]
        yield from (each for each in fixed if isinstance(each, str))
    for part in schema.values() if isinstance(schema, dict) else schema if isinstance(schema, list) else ():
        yield from _choices(part)


def _lines(value: Any, choices: set[str], name: str) -> Iterator[Line]:
    line = {}
    for key, item in value.items() if isinstance(value, dict) else [(name, value)]:
        items = item if isinstance(item, list) else [item]
        for inner in (each for each in items if isinstance(each, dict | list)):
            yield from _lines(inner, choices, key)
        plain = [each for each in items if isinstance(each, str | int | float) and each not in choices]
        if _NOT_CLAIMS.isdisjoint(plain_words(key)):
            if plain[1:]:
                yield {key: plain}
            else:
                line[key] = plain
    yield line
