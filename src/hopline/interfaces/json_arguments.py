"""Lists and objects that arrive as JSON text, as they do from a shell and from some MCP clients."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from hopline.core.errors import HoplineError

if TYPE_CHECKING:
    from hopline.tools.definition import Tool

# Such as a list with its end cut off, but not "[OPS-7] says so".
_LOOKS_LIKE_JSON = re.compile(r'[\[{](\s*["\[{].*|.*[\]}])', re.DOTALL)


class NotJson(HoplineError):
    """An argument starts like a list or an object, and is neither."""


def decoded(tool: Tool[Any] | None, arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Other values stay text, so that `007` names what it says. The tool makes numbers where it wants them."""
    fields = tool.arguments.model_fields if tool else {}
    texts = {name for name, field in fields.items() if field.annotation in (str, str | None)}
    return {name: value if name in texts else _decoded(name, value) for name, value in arguments.items()}


def _decoded(name: str, value: Any) -> Any:
    if not (isinstance(value, str) and _LOOKS_LIKE_JSON.fullmatch(value.strip())):
        return value
    try:
        return json.loads(value)
    except (ValueError, RecursionError) as error:
        raise NotJson(f"The value of {name} is not valid JSON: {error}.") from None
