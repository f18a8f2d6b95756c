"""The hints by which an MCP client decides whether to ask the user before a call."""

from __future__ import annotations

from typing import Any

from mcp_types import ToolAnnotations

from hopline.tools.definition import Tool


def _writes(*, destroys: bool, safe_to_repeat: bool, reaches_outside: bool = False) -> ToolAnnotations:
    return ToolAnnotations(
        read_only_hint=False,
        destructive_hint=destroys,
        idempotent_hint=safe_to_repeat,
        open_world_hint=reaches_outside,
    )


_READS = ToolAnnotations(
    read_only_hint=True, destructive_hint=False, idempotent_hint=True, open_world_hint=False
)
_MAY_DO_ANYTHING = _writes(destroys=True, safe_to_repeat=False, reaches_outside=True)
_WRITERS = {
    "remember": _writes(destroys=False, safe_to_repeat=False),
    "correct": _writes(destroys=True, safe_to_repeat=False),
    "forget": _writes(destroys=True, safe_to_repeat=True),
    "propose_assertion": _writes(destroys=False, safe_to_repeat=True),
    "create_task": _writes(destroys=False, safe_to_repeat=False),
    "claim_task": _writes(destroys=False, safe_to_repeat=False),
    "update_task": _writes(destroys=True, safe_to_repeat=False),
}


def annotations_of(tool: Tool[Any]) -> ToolAnnotations:
    """A tool that writes and isn't listed, such as `run_action`, gets the most cautious hints."""
    return _WRITERS.get(tool.name, _MAY_DO_ANYTHING) if tool.writes else _READS
