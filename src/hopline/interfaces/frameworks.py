"""What the adapters for other agent frameworks share."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from hopline.core.errors import HoplineError
from hopline.core.policy import Principal
from hopline.graph.graph import Graph
from hopline.graph.internals import runtime_of
from hopline.tools.toolbox import Toolbox

Asker = str | Principal | Callable[[Any], str | Principal] | None
"""A principal, or a function that finds one in a run's context."""


def toolbox_finder(graph: Graph, principal: Asker, tenant: str | None) -> Callable[[Any], Toolbox]:
    """A function from a run's context to its caller's tools."""
    if not callable(principal):
        runtime_of(graph).caller(principal, tenant)
        return lambda context: runtime_of(graph).toolbox(principal, tenant)

    def find(context: Any) -> Toolbox:
        # None would mean the owner, and a missing value mustn't show everything.
        if not (who := principal(context)):
            raise HoplineError("The principal function gave no principal for this run.")
        return runtime_of(graph).toolbox(who, tenant)

    return find
