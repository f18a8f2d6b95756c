"""What a source asserts, in the form that readers give and engines take."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from hopline.core.errors import HoplineError
from hopline.core.values import Properties

if TYPE_CHECKING:
    import pyarrow as pa

# These names are part of the stored format.
KEY = "__key"
NAME = "name"
FROM = "__from"
TO = "__to"
SOURCE = "__source"
CLAIMS = "__claims"
FILE = "__file"
"""The file that asserts an edge. Left out beside a `LINE`, it is the last part of the source's name."""
LINE = "__line"
"""The line that asserts an edge, counted from 1. It is 0 where the format has no lines."""
ORIGIN_COLUMNS = (FILE, LINE)
"""They say where a fact is written, and are no part of the fact."""
OWN_COLUMNS = frozenset({KEY, FROM, TO, SOURCE, CLAIMS, *ORIGIN_COLUMNS})
RESERVED_LABEL_PREFIX = "_Hopline"

UNDECLARED = "undeclared"
"""Marks a node that a source only refers to. The mark goes once any source declares the node."""

DEFAULT_LABEL = "Entity"
DEFAULT_TYPE = "DEPENDS_ON"


class End(NamedTuple):
    """One end of an edge.

    With no label it is the node that has this key, or else this name, in any source; failing that, a new
    `Entity`. An end that no source declares becomes a bare node, which lasts as long as an edge touches it.

    Example:
        >>> from hopline.plugins import Edge, End
        >>> edge = Edge(End("Team", "orders"), "OWNS", End(None, "checkout"))
    """

    label: str | None
    """The node's label, or None."""
    key: str
    """The node's key."""


class Origin(NamedTuple):
    """Where an edge is asserted. `file` is relative to the folder that was loaded, with forward slashes.

    With no `file` it is the file that is being read, as in `Origin(line=7)`.
    """

    file: str | None = None
    line: int | None = None


@dataclass(frozen=True, slots=True)
class Node:
    """A node. Those with the same label and key are one node, whichever sources they come from.

    Example:
        >>> from hopline.plugins import Node
        >>> node = Node("Host", "10.0.0.7", name="mail relay", properties={"zone": "eu"})
    """

    label: str
    """What kind of thing it is, such as `Service`."""
    key: str
    """What tells it from the others of its label."""
    name: str | None = None
    """What to show. By default, its key."""
    properties: Properties = field(default_factory=dict)
    """Its properties."""

    @property
    def end(self) -> End:
        return End(self.label, self.key)


@dataclass(frozen=True, slots=True)
class Edge:
    """An edge. For a dependency, it points from the dependant to what it needs.

    Example:
        >>> from hopline.plugins import Edge, End
        >>> edge = Edge(End("Service", "web"), "DEPENDS_ON", End("Service", "db"), origin=file.origin(3))
    """

    source: End
    """Where it starts."""
    type: str
    """Its relation, such as `DEPENDS_ON`."""
    target: End
    """Where it ends."""
    properties: Properties = field(default_factory=dict)
    """Its properties."""
    origin: Origin | None = None
    """The file and line that assert it, from `File.origin`."""


@dataclass(frozen=True)
class NodeBatch:
    """Nodes of one label: text columns `KEY` and optionally `NAME`, then properties in stored types.

    Rows that repeat a key are one node, and the later row's values win.
    """

    label: str
    table: pa.Table


@dataclass(frozen=True)
class EdgeBatch:
    """Edges of one type: text columns `FROM` and `TO` with the ends' keys, then properties.

    Repeated rows are parallel edges. The columns `FILE` (text) and `LINE` (integers) may say where each is written.
    """

    source_label: str | None
    type: str
    target_label: str | None
    table: pa.Table


Batch = NodeBatch | EdgeBatch


@dataclass
class Source:
    """All that one file, or one group of files, asserts. Loading its name again replaces it."""

    name: str
    format: str
    batches: list[Batch]
    details: dict[str, Any] = field(default_factory=dict)
    """JSON that the store keeps with the source and gives back when sources are listed."""


def batched(facts: Iterable[Node | Edge]) -> list[Batch]:
    """Single nodes and edges, gathered into batches."""
    from hopline.core.columns import table_of

    nodes: dict[str, list[Properties]] = defaultdict(list)
    edges: dict[tuple[str | None, str, str | None], list[Properties]] = defaultdict(list)
    for fact in facts:
        if taken := OWN_COLUMNS.intersection(fact.properties):
            raise HoplineError(f"The property name {min(taken)} is reserved. Rename it.")
        if isinstance(fact, Node):
            name = fact.properties.get(NAME) if fact.name is None else fact.name
            nodes[fact.label].append(
                {**fact.properties, KEY: fact.key, NAME: None if name is None else str(name)}
            )
        else:
            row = {FROM: fact.source.key, TO: fact.target.key, **fact.properties}
            if fact.origin:
                row |= {FILE: fact.origin.file, LINE: fact.origin.line or 0}
            edges[fact.source.label, fact.type, fact.target.label].append(row)
    return [
        *(NodeBatch(label, table_of(rows)) for label, rows in nodes.items()),
        *(EdgeBatch(*shape, table_of(rows)) for shape, rows in edges.items()),
    ]
