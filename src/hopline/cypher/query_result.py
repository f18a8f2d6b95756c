"""What a query returns, in the same terms on every engine."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

Dialect = Literal["ladybug", "falkordb", "neo4j"]


@dataclass(frozen=True)
class NodeValue:
    """A node. `id` is "Label:key", and `properties` holds none of the store's own columns."""

    id: str
    name: str
    label: str
    properties: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class EdgeValue:
    """An edge in its stored direction. Its ends have an id, a name and a label, but may lack properties."""

    type: str
    source: NodeValue
    target: NodeValue
    properties: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class PathValue:
    """A path in the order that it was walked: `edges[i]` joins `nodes[i]` and `nodes[i + 1]`, either way."""

    nodes: Sequence[NodeValue]
    edges: Sequence[EdgeValue]


@dataclass(frozen=True)
class QueryRows:
    """Rows of Python values, nodes, edges and paths, which may sit inside lists and maps."""

    columns: list[str]
    rows: list[list[Any]]
    truncated: bool = False
    """Whether the query had more rows than were asked for."""
