"""The `Reader` over a local index. It holds no state of a call, so threads share it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from operator import methodcaller
from typing import Any, Literal, NamedTuple

import numpy as np
import pyarrow as pa

from hopline.core.arrays import NONE, Mask, Numbers, concatenated, distinct, numbers
from hopline.core.batches import CLAIMS, ORIGIN_COLUMNS, OWN_COLUMNS, SOURCE
from hopline.core.cache import Cache
from hopline.core.filters import Filter
from hopline.core.names import ALIASES, NodeRef, fold, nearest
from hopline.core.policy import Access
from hopline.core.schema import Schema
from hopline.engines.embedded.index.adjacency import Adjacency, Integers, positions
from hopline.engines.embedded.index.blocks import Blocks
from hopline.engines.embedded.index.fact_export import facts_in
from hopline.engines.embedded.index.index import Index
from hopline.engines.embedded.index.visibility import Visibility
from hopline.engines.reader import Layer, Links, Marks, Move, Reader, Selection
from hopline.facts.fact_tables import Claim, Facts, claims_in, source_numbers

# Up to this many names, comparing a misspelling with every one is quick enough.
_FEW_NAMES = 20_000
_LONGEST_SPELT_OUT = 100
_FEW_EDGES = 2_000
# Pulling along an edge costs about as much as pushing along this many.
_PULL_COST = 2
_REMEMBERED_READERS = 32
_LARGEST_SCRATCH = 30 << 20

_Spans = list[tuple[Integers, Integers]]


class _Side(NamedTuple):
    """One direction of a move, over the built edges or over those of a delta."""

    adjacency: Adjacency
    forward: bool
    blocks: Mask | None
    visible: Mask | None

    def open(self, pick: Callable[[Any], Any]) -> Mask | None:
        """Which edges the move and the policy allow, of those that `pick` takes from a column. None is all."""
        allowed: Mask | None = None if self.visible is None else pick(self.visible)
        if self.blocks is None:
            return allowed
        of_type: Mask = self.blocks.take(pick(self.adjacency.block))
        return of_type if allowed is None else of_type & allowed

    def far_ends(self, nodes: Numbers) -> tuple[Numbers, Mask | None]:
        """Where every edge of these many nodes leads, and which of those edges are open."""
        pick = partial(self.adjacency.gathered, nodes=nodes)
        return pick(self.adjacency.node).astype(np.intp), self.open(pick)


class IndexReader(Reader):
    def __init__(self, index: Index, access: Access) -> None:
        self.version = index.version
        self.cache = Cache(32)
        self._index, self._hidden = index, access.hidden
        self._visible = Visibility(index, access)
        self._moves = Cache(64)

    @property
    def size(self) -> int:
        return self._index.nodes.size

    def schema(self) -> Schema:
        return self._visible.schema

    def lookup(self, texts: Sequence[str]) -> list[Numbers]:
        names = self._index.names
        found = names.find([fold(text) for text in texts])
        for text, nodes in zip(texts, found, strict=True):
            for label in self._index.nodes.kinds if ":" in text else ():
                if text.startswith(f"{label}:"):
                    keyed = numbers(names.find([fold(text[len(label) + 1 :])])[0])
                    nodes += (n for n, ref in zip(keyed, self.identify(keyed), strict=True) if ref.id == text)
        return list(map(self._visible_among, found))

    def aliased(self, text: str) -> Numbers:
        if ALIASES in self._hidden:
            return NONE
        return self._visible_among(self._index.names.find([fold(text)], aliases=True)[0])

    def search(self, text: str, label: str | None) -> Selection:
        nodes = self.scan(label).nodes
        nodes = nodes[self._index.names.containing(fold(text))[nodes]]
        return Selection(nodes, len(nodes))

    def similar(self, text: str, most: int) -> Numbers:
        names, pool = self._index.names, NONE
        if (
            len(text) <= _LONGEST_SPELT_OUT
            and sum(s.count for s in self.schema().labels.values()) > _FEW_NAMES
        ):
            pool = self._only_visible(distinct(numbers(names.one_slip_from(fold(text)))))
        if not len(pool):
            pool = self.scan(None).nodes
        pool = pool[self.ranks(pool, "id").argsort()]
        return pool[nearest(text, names.texts("folded_name", pool), most)]

    def scan(self, label: str | None, where: Filter = ()) -> Selection:
        blocks = self._index.nodes
        spans = [blocks.span(block) for block, kind in enumerate(blocks.kinds) if label in (None, kind)]
        nodes = self._only_visible(concatenated(np.arange(s.start, s.stop) for s in spans))
        if where:
            nodes = nodes[blocks.passing(nodes, where, self._hidden)]
        return Selection(nodes, len(nodes))

    def expand(self, frontier: Numbers, move: Move) -> Links:
        sides = self._sides(move)
        return self._links(frontier, move, sides, [side.adjacency.spans(frontier) for side in sides])

    def _links(
        self, frontier: Numbers, move: Move, sides: list[_Side], spans: _Spans, seen: Marks | None = None
    ) -> Links:
        parts: list[Links] = []
        for side, (first, counts) in zip(sides, spans, strict=True):
            if parts and not counts.any():
                continue
            places, origin = positions(first, counts), frontier.repeat(counts)
            reached = side.adjacency.node.take(places).astype(np.intp)
            allowed = side.open(methodcaller("take", places))
            if seen is not None:
                unseen = seen.values.take(reached) == 0
                allowed = unseen if allowed is None else allowed & unseen
            if allowed is not None:
                places, origin, reached = places[allowed], origin[allowed], reached[allowed]
            edge = side.adjacency.edge.take(places).astype(np.intp)
            parts.append(Links(origin, reached, edge, np.full(len(places), side.forward)))
        links = Links.joined(parts)
        if move.edge_where:
            links = links[self._index.edges.passing(links.edge, move.edge_where, self._hidden)]
        if move.where:
            links = links[self._index.nodes.passing(links.reached, move.where, self._hidden)]
        return links

    def advance(self, frontier: Numbers, move: Move, seen: Marks) -> Layer:
        sides = self._sides(move)
        spans = [side.adjacency.spans(frontier) for side in sides]
        work = sum(int(counts.sum()) for _, counts in spans)
        if not work:
            return Layer(NONE, None)
        # Past this much work, a pass over an array with an entry for every node is cheaper than sorting.
        if work < max(_FEW_EDGES, self.size // 32) or move.edge_where:
            links = self._links(frontier, move, sides, spans, seen)
            return Layer(distinct(links.reached), links)
        unseen = seen.values == 0
        reached = self._pulled(frontier, move, unseen, work)
        if reached is None:
            reached = self._pushed(frontier, sides, unseen)
        if move.where:
            reached = reached[self._index.nodes.passing(reached, move.where, self._hidden)]
        return Layer(reached, None)

    def _pushed(self, frontier: Numbers, sides: list[_Side], unseen: Mask) -> Numbers:
        reached = np.zeros(self.size, bool)
        for side in sides:
            ends, allowed = side.far_ends(frontier)
            reached[ends if allowed is None else ends.compress(allowed)] = True
        return np.flatnonzero(reached & unseen)

    def _pulled(self, frontier: Numbers, move: Move, unseen: Mask, pushing: int) -> Numbers | None:
        """Asks each unseen node whether it touches the frontier, if that is less work than pushing."""
        if move.labels is not None:
            return None
        if self._visible.nodes is not None:
            unseen = unseen & self._visible.nodes
        sides, affordable = self._sides(move.reversed()), pushing // _PULL_COST
        # An estimate from the mean degree first, since the exact count is work too.
        edges = sum(len(side.adjacency.edge) for side in sides)
        if np.count_nonzero(unseen) * edges > affordable * self.size:
            return None
        if not len(waiting := np.flatnonzero(unseen)):
            return NONE
        degrees = [side.adjacency.spans(waiting)[1] for side in sides]
        if sum(int(counts.sum()) for counts in degrees) > affordable:
            return None
        in_frontier, reached = np.zeros((2, self.size), bool)
        in_frontier[frontier] = True
        for side, counts in zip(sides, degrees, strict=True):
            ends, allowed = side.far_ends(waiting)
            touches = in_frontier.take(ends)
            reached[waiting.repeat(counts).compress(touches if allowed is None else touches & allowed)] = True
        return np.flatnonzero(reached)

    def _sides(self, move: Move) -> list[_Side]:
        def side(forward: bool) -> list[_Side]:
            types = move.outgoing if forward else move.incoming
            wanted = [
                triple.type in types
                and (move.labels is None or (triple.target if forward else triple.source) in move.labels)
                for triple in self._index.edges.kinds
            ]
            if not any(wanted):
                return []
            blocks = None if all(wanted) else np.array(wanted)
            adjacencies = self._index.outgoing if forward else self._index.incoming
            masks = self._visible.outgoing if forward else self._visible.incoming
            return [_Side(each, forward, blocks, mask) for each, mask in zip(adjacencies, masks, strict=True)]

        return self._moves.get((move.outgoing, move.incoming, move.labels), lambda: side(True) + side(False))

    def with_label(self, nodes: Numbers, label: str) -> Numbers:
        blocks = self._index.nodes
        return nodes.compress(
            np.array([kind == label for kind in blocks.kinds], bool)[blocks.block_of(nodes)]
        )

    def degrees(self, node: int) -> dict[tuple[str, bool], int]:
        every = frozenset(self.schema().types)
        links = self.expand(numbers([node]), Move(every, every))
        edges, counts = self._index.edges, Counter[tuple[str, bool]]()
        for code, count in enumerate(np.bincount(edges.block_of(links.edge) * 2 + links.forward).tolist()):
            if count:
                counts[edges.kinds[code // 2].type, bool(code % 2)] += count
        return counts

    def ranks(self, nodes: Numbers, by: Literal["id", "name"]) -> Numbers:
        return self._index.names.ranks(nodes, by)

    def identify(self, nodes: Numbers) -> list[NodeRef]:
        texts = self._index.names.texts
        return list(
            map(NodeRef, self._index.nodes.kinds_of(nodes), texts("key", nodes), texts("name", nodes))
        )

    def types(self, edges: Numbers) -> list[str]:
        return [triple.type for triple in self._index.edges.kinds_of(edges)]

    def node_properties(self, nodes: Numbers) -> list[dict[str, Any]]:
        return self._index.nodes.rows(nodes, self._is_shown)

    def edge_properties(self, edges: Numbers) -> list[dict[str, Any]]:
        return self._index.edges.rows(edges, self._is_shown)

    def node_column(self, nodes: Numbers, name: str) -> pa.Array:
        return self._column(self._index.nodes, nodes, name)

    def edge_column(self, edges: Numbers, name: str) -> pa.Array:
        return self._column(self._index.edges, edges, name)

    def node_sources(self, nodes: Numbers) -> list[list[str]]:
        return self._sources(self._index.nodes, nodes)

    def edge_sources(self, edges: Numbers) -> list[list[str]]:
        return self._sources(self._index.edges, edges)

    def edge_claims(self, edges: Numbers, names: Sequence[str]) -> list[list[Claim]]:
        shown = {*ORIGIN_COLUMNS, *filter(self._is_shown, names)}
        rows = self._index.edges.rows(edges, {SOURCE, CLAIMS, *shown}.__contains__)
        return [claims_in(row, shown, self._index.sources) for row in rows]

    def facts(self, nodes: Numbers | None = None, edges: Links | None = None) -> Facts:
        """Some nodes and edges, or by default all that is visible, with no word of their sources."""
        if nodes is None:
            nodes = self.scan(None).nodes
            nodes = nodes[self.ranks(nodes, "id").argsort()]
        if edges is None:
            edges = self.expand(nodes, Move(outgoing=frozenset(self.schema().types)))
        return facts_in(self._index, nodes, edges, OWN_COLUMNS | self._hidden)

    def _column(self, blocks: Blocks[Any], items: Numbers, name: str) -> pa.Array:
        return blocks.column(items, name) if self._is_shown(name) else pa.nulls(len(items), pa.string())

    def _sources(self, blocks: Blocks[Any], items: Numbers) -> list[list[str]]:
        rows = blocks.rows(items, {SOURCE, CLAIMS}.__contains__)
        return [[self._index.sources[number] for number in source_numbers(row)] for row in rows]

    def _is_shown(self, name: str) -> bool:
        return name not in self._hidden and name not in OWN_COLUMNS

    def _visible_among(self, found: list[int]) -> Numbers:
        return self._only_visible(numbers(sorted(set(found)))) if found else NONE

    def _only_visible(self, nodes: Numbers) -> Numbers:
        return nodes if self._visible.nodes is None else nodes[self._visible.nodes[nodes]]


class Readers:
    """An index with a reader for each recent access, since a policy's masks cost a pass over the graph."""

    def __init__(self, index: Index) -> None:
        self.index = index
        self._readers = Cache(_REMEMBERED_READERS)
        # glibc keeps freed memory for reuse only once it has seen so large a block freed. Otherwise each large walk
        # faults its scratch arrays in again, which doubles its time. This block's pages are never touched.
        np.empty(min(16 * index.edges.size, _LARGEST_SCRATCH), np.uint8)

    def under(self, access: Access) -> IndexReader:
        return self._readers.get(access, lambda: IndexReader(self.index, access))
