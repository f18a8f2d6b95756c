"""Questions to suggest for a graph, with a gap where the page puts one of the graph's own names."""

from __future__ import annotations

import re
from collections.abc import Iterator

from pydantic import BaseModel

from hopline.tools.toolbox import Toolbox

_SLOT = re.compile(r"\{(\w+)\}")


class Template(BaseModel):
    before: str
    after: str = ""
    takes_name: bool = False
    label: str | None = None
    """What the name in the gap must be of."""


def templates(toolbox: Toolbox) -> Iterator[Template]:
    """Of each tool on offer, the first example that needs at most an entity."""
    for tool in toolbox.offered():
        fields = tool.arguments.model_fields
        for example in () if tool.writes else tool.examples:
            before, *rest = _SLOT.split(example.question)
            if not rest:
                yield Template(before=before)
                break
            if len(rest) == 2 and (field := fields.get(rest[0])) and field.title == "Entity":
                extra = field.json_schema_extra
                label = extra.get("label") if isinstance(extra, dict) else None
                yield Template(before=before, after=rest[1], takes_name=True, label=label and str(label))
                break
