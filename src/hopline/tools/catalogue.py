"""The tools there are, and which of them a caller has."""

from __future__ import annotations

import pkgutil
from collections.abc import Iterable
from functools import cache
from importlib import import_module
from typing import Any

from hopline.core.policy import Caller
from hopline.tools import builtin
from hopline.tools.definition import Tool

CYPHER = "cypher"
OFFERED_WITHOUT_A_PACK = (
    "schema",
    "find",
    "describe",
    "impact",
    "path",
    "follow",
    "explore",
    "rank",
    "recall",
)

Catalogue = dict[str, Tool[Any]]


@cache
def builtin_tools() -> tuple[Tool[Any], ...]:
    modules = (
        import_module(f"{builtin.__name__}.{each.name}") for each in pkgutil.iter_modules(builtin.__path__)
    )
    return tuple(tool for module in modules for tool in module.TOOLS)


def catalogue(extra: Iterable[Tool[Any]] = ()) -> Catalogue:
    return {tool.name: tool for tool in (*builtin_tools(), *extra)}


def may_use(caller: Caller, tool: Tool[Any]) -> bool:
    if why_barred(caller, tool):
        return False
    if caller.principal is None:
        return True
    if caller.principal.tools is None:
        return not tool.writes and tool.name != CYPHER
    return tool.name in caller.principal.tools


def why_barred(caller: Caller, tool: Tool[Any]) -> str | None:
    """Why a caller can't have a tool, whatever their `tools` says."""
    if tool.reads_history and not caller.sees_history:
        return "That takes 'history: true'."
    if tool.writes and caller.is_in_the_past:
        return "This is the graph as it was, and the past can't be changed."
    return None
