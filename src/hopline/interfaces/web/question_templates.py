"""Questions to suggest for a graph, with a gap where the page puts one of the graph's own names."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import Any

from pydantic import BaseModel

from hopline.core.phrases import listed
from hopline.tools.definition import Tool
from hopline.tools.toolbox import Toolbox

_SLOT = re.compile(r"\{(\w+)\}")


class QuestionTemplate(BaseModel):
    before: str
    after: str = ""
    takes_name: bool = False
    label: str | None = None
    """What the name in the gap must be of."""


def templates(toolbox: Toolbox) -> list[QuestionTemplate]:
    """Of each tool on offer, the first example that needs at most an entity and that no earlier tool gave."""
    found: dict[str, QuestionTemplate] = {}
    for tool in toolbox.offered():
        fresh = (each for each in _fillable(tool) if each.before + each.after not in found)
        if not tool.writes and tool.name != "recall" and (template := next(fresh, None)):
            found[template.before + template.after] = template
    return list(found.values())


def _fillable(tool: Tool[Any]) -> Iterator[QuestionTemplate]:
    for example in tool.examples:
        before, *rest = _SLOT.split(example.question)
        field = tool.arguments.model_fields.get(rest[0]) if len(rest) == 2 else None
        if not rest:
            yield QuestionTemplate(before=before)
        elif field and field.title == "Entity":
            extra = field.json_schema_extra
            label = extra.get("label") if isinstance(extra, dict) else None
            yield QuestionTemplate(
                before=before, after=rest[1], takes_name=True, label=str(label) if label else None
            )


def question_for(tool: Tool[Any], arguments: Mapping[str, Any]) -> str:
    """A call in the words of the tool's example that says most of its arguments, and none that it lacks."""
    best, most = tool.name.replace("_", " ").capitalize(), -1
    for example in tool.examples:
        slots = set(_SLOT.findall(example.question))
        fits = slots <= arguments.keys() and all(arguments.get(k) == v for k, v in example.arguments.items())
        if fits and (said := len(slots) + len(example.arguments)) > most:
            best, most = _SLOT.sub(lambda slot: _in_words(arguments[slot[1]]), example.question), said
    return best


def _in_words(value: Any) -> str:
    return listed([str(each) for each in value]) if isinstance(value, list) else str(value)
