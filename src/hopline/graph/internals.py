"""How Hopline's own interfaces reach what a `Graph` keeps private. Importing it is cheap, which `--help` needs."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hopline.graph.graph import Graph
    from hopline.graph.runtime import GraphRuntime


def runtime_of(graph: Graph) -> GraphRuntime:
    return graph._runtime
