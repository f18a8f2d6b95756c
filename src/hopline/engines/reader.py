"""The operations that every walk is built from.

Nodes and edges are numbers that mean something only to the reader that gave them. Node numbers are small
and dense, so arrays can be indexed by them. A reader never gives out a number for something hidden.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from types import MappingProxyType
from typing import Any, Literal, NamedTuple, Protocol

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from hopline.core.arrays import NONE, Mask, Numbers, concatenated, distinct, numbers
from hopline.core.cache import Cache
from hopline.core.columns import values_of
from hopline.core.filters import Condition, Filter
from hopline.core.names import ALIASES, NodeRef, aliases_in, fold
from hopline.core.schema import Schema
from hopline.engines.foreign import Caption, as_stored
from hopline.engines.procedure_results import ServerGroups, ServerScores
from hopline.engines.summary import Summary, summarise
from hopline.facts.fact_tables import Claim

_FIRST_LOOK = 64


@dataclass(frozen=True)
class Move:
    """One hop: the types to follow along and against their arrows, and tests on the edge and its far end."""

    outgoing: frozenset[str] = frozenset()
    incoming: frozenset[str] = frozenset()
    labels: frozenset[str] | None = None
    where: Filter = ()
    edge_where: Filter = ()

    def reversed(self) -> Move:
        """The way back over the same edges, to any node."""
        return Move(self.incoming, self.outgoing, edge_where=self.edge_where)


@dataclass(slots=True)
class Links:
    """Edges as a walk met them, in no fixed order. A self-loop followed both ways is there twice."""

    origin: Numbers
    reached: Numbers
    edge: Numbers
    forward: Mask
    """True where the stored arrow points from `origin` to `reached`."""
    complete: bool = True
    """False where the engine stopped at its node budget."""

    def __len__(self) -> int:
        return len(self.edge)

    def __getitem__(self, which: Numbers | Mask) -> Links:
        return Links(
            self.origin[which], self.reached[which], self.edge[which], self.forward[which], self.complete
        )

    def flipped(self) -> Links:
        return Links(self.reached, self.origin, self.edge, ~self.forward, self.complete)

    @staticmethod
    def joined(parts: Sequence[Links]) -> Links:
        if len(parts) == 1:
            return parts[0]
        return Links(
            concatenated(part.origin for part in parts),
            concatenated(part.reached for part in parts),
            concatenated(part.edge for part in parts),
            np.concatenate([np.empty(0, bool), *(part.forward for part in parts)]),
            all(part.complete for part in parts),
        )


class Layer(NamedTuple):
    """The nodes that one hop reached for the first time."""

    nodes: Numbers
    links: Links | None
    """The edges into them from the frontier. None where it is cheaper to look a few up afterwards."""
    complete: bool = True


class Selection(NamedTuple):
    nodes: Numbers
    total: int
    """More than there are `nodes` where the engine stopped at its node budget."""


class Marks:
    """A small number for each node, zero until it is set."""

    def __init__(self, size: int) -> None:
        self.values = np.zeros(size, np.uint8)

    def __getitem__(self, nodes: Numbers) -> NDArray[np.uint8]:
        try:
            return self.values[nodes]
        except IndexError:
            self._grow(nodes)
            return self.values[nodes]

    def __setitem__(self, nodes: Numbers, mark: int) -> None:
        try:
            self.values[nodes] = mark
        except IndexError:
            self._grow(nodes)
            self.values[nodes] = mark

    def _grow(self, nodes: Numbers) -> None:
        # A server's reader numbers nodes as it meets them.
        self.values = np.pad(self.values, (0, 2 * int(nodes.max()) + 1 - len(self.values)))


class Procedures(Protocol):
    """Algorithms that a server runs itself, for a graph that is too large to copy.

    They ignore policies, so only a reader that sees everything offers them. Each gives None where the server's
    procedure can't do what is asked.
    """

    server: str
    """Whose procedures these are, for saying so."""

    def scores(
        self, method: Literal["pagerank", "betweenness"], types: frozenset[str], label: str | None, most: int
    ) -> ServerScores | None:
        """Along the arrows, and with no weights."""

    def groups(
        self,
        method: Literal["components", "communities"],
        types: frozenset[str],
        *,
        label: str | None,
        holding: int | None,
        most: int,
        members: int,
    ) -> ServerGroups | None:
        """Groups of nodes, whichever way the arrows point. Only those of the `label` are counted and listed."""

    def routes(
        self, source: int, target: int, move: Move, *, depth: int, count: int, weight: str | None
    ) -> list[Links] | None:
        """The best routes, each as its hops in order."""


class Reader(ABC):
    """One version of one tenant's graph, as one `Access` sees it. Hidden properties read as missing."""

    version: int
    cache: Cache
    """For values worked out from this version under this access, and from nothing else."""
    captions: Mapping[str, Caption] = MappingProxyType({})
    """For the labels of nodes that another program made."""

    @property
    def lasting_cache(self) -> Cache:
        """As `cache`, for values that hold no node's number. On a server, only this one outlasts a call."""
        return self.cache

    @property
    @abstractmethod
    def size(self) -> int:
        """One more than the highest node number so far. It says nothing of what is visible."""

    @abstractmethod
    def schema(self) -> Schema: ...

    @abstractmethod
    def lookup(self, texts: Sequence[str]) -> list[Numbers]:
        """For each text, the nodes whose id it is, or whose key or name it is once both are folded."""

    @abstractmethod
    def search(self, text: str, label: str | None) -> Selection:
        """The nodes whose folded key or name contains the folded text."""

    @abstractmethod
    def similar(self, text: str, most: int) -> Numbers:
        """The nodes with the names nearest to a misspelt one, best first (`core.names.nearest`)."""

    @abstractmethod
    def scan(self, label: str | None, where: Filter = ()) -> Selection: ...

    @abstractmethod
    def expand(self, frontier: Numbers, move: Move) -> Links:
        """Every edge that the move allows from these distinct nodes."""

    @abstractmethod
    def identify(self, nodes: Numbers) -> list[NodeRef]: ...

    @abstractmethod
    def types(self, edges: Numbers) -> list[str]: ...

    @abstractmethod
    def node_properties(self, nodes: Numbers) -> list[dict[str, Any]]:
        """Each node's properties, `name` among them."""

    @abstractmethod
    def edge_properties(self, edges: Numbers) -> list[dict[str, Any]]: ...

    @abstractmethod
    def node_column(self, nodes: Numbers, name: str) -> pa.Array:
        """One property of many nodes, typed as in `core.columns`."""

    @abstractmethod
    def edge_column(self, edges: Numbers, name: str) -> pa.Array: ...

    @abstractmethod
    def node_sources(self, nodes: Numbers) -> list[list[str]]:
        """The sources that declare each node. There are none for one that edges only mention."""

    @abstractmethod
    def edge_sources(self, edges: Numbers) -> list[list[str]]: ...

    @abstractmethod
    def edge_claims(self, edges: Numbers, names: Sequence[str]) -> list[list[Claim]]:
        """For each edge, what each of its sources says: these properties unless hidden, `FILE` and `LINE`."""

    def aliased(self, text: str) -> Numbers:
        """The nodes that have the text among their `aliases`, however it is spelt."""
        if ALIASES not in self.schema().properties:
            return NONE
        return distinct(numbers(self.cache.get(ALIASES, self._by_alias).get(fold(text), [])))

    def _by_alias(self) -> dict[str, list[int]]:
        labels = [label for label, shape in self.schema().labels.items() if ALIASES in shape.properties]
        has_aliases = (Condition(ALIASES, "exists", True),)
        nodes = concatenated(self.scan(label, has_aliases).nodes for label in labels)
        found: dict[str, list[int]] = {}
        for node, value in zip(nodes.tolist(), values_of(self.node_column(nodes, ALIASES)), strict=True):
            for alias in filter(None, map(fold, aliases_in(value))):
                found.setdefault(alias, []).append(node)
        return found

    def stored_schema(self) -> Schema:
        """The schema that Cypher meets."""
        return as_stored(self.schema(), self.captions) if self.captions else self.schema()

    def read_ahead(self, starts: Numbers, move: Move, hops: int) -> None:
        """Says that such a walk comes next, in case its hops are cheaper to fetch together."""
        return

    def advance(self, frontier: Numbers, move: Move, seen: Marks) -> Layer:
        """One level of a breadth-first walk: the unmarked nodes that the move reaches."""
        links = self.expand(frontier, move)
        links = links[seen[links.reached] == 0]
        return Layer(distinct(links.reached), links, links.complete)

    def goes_further(self, frontier: Numbers, move: Move, seen: Marks) -> bool:
        """Whether another level would, or might, reach an unmarked node."""
        # Where there is more, a few nodes usually show it.
        parts = (frontier[:_FIRST_LOOK], frontier[_FIRST_LOOK:])
        layers = (self.advance(part, move, seen) for part in parts if len(part))
        return any(len(layer.nodes) or not layer.complete for layer in layers)

    def summary(self, items: Numbers, name: str, *, of_edges: bool = False) -> Summary | None:
        """Totals of one property over distinct nodes or edges. None where some value isn't a number."""
        return summarise(self.edge_column(items, name) if of_edges else self.node_column(items, name))

    def with_label(self, nodes: Numbers, label: str) -> Numbers:
        return nodes.compress([ref.label == label for ref in self.identify(nodes)])

    def edges(self, types: frozenset[str]) -> Links:
        """Every edge of these types, once, from its source to its target."""
        everything = self.scan(None)
        links = self.expand(everything.nodes, Move(outgoing=types))
        complete = links.complete and everything.total == len(everything.nodes)
        return replace(links, complete=complete)

    def degrees(self, node: int) -> dict[tuple[str, bool], int]:
        """How many edges the node has, by type and by whether they point away from it."""
        every = frozenset(self.schema().types)
        links = self.expand(numbers([node]), Move(every, every))
        return Counter(zip(self.types(links.edge), links.forward.tolist(), strict=True))

    def ranks(self, nodes: Numbers, by: Literal["id", "name"]) -> Numbers:
        """Numbers that sort these nodes by id, or by name and then id. They compare within one call only."""
        each = distinct(nodes)
        refs = self.identify(each)
        keys = [(ref.name if by == "name" else "", f"{ref.label}:", ref.key) for ref in refs]
        rank = np.empty(len(each), np.intp)
        rank[sorted(range(len(each)), key=keys.__getitem__)] = np.arange(len(each))
        return rank.take(np.searchsorted(each, nodes))

    def procedures(self) -> Procedures | None:
        """The server's own algorithms, if it has any and this reader sees everything."""
        return None

    def doubt(self) -> str | None:
        """Asked once a call has its result: why that may not be true of any one version of the graph."""
        return None

    def advice(self) -> list[str]:
        """Sentences on what would make calls on this graph quicker."""
        return []
