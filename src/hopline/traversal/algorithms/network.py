"""A caller's graph as arrays, numbered in id order so that no result depends on the engine or the policy."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hopline.core.arrays import Mask, Numbers, concatenated, distinct
from hopline.core.errors import Refusal
from hopline.core.filters import Condition
from hopline.core.memory_budget import BYTES_TO_ANALYSE_AN_EDGE
from hopline.engines.reader import Links, Move, Reader
from hopline.sources.vocabulary import UNDIRECTED
from hopline.traversal.paths import Hop, hops_in
from hopline.traversal.routes import Weights, edge_weights
from hopline.traversal.view import View

if TYPE_CHECKING:
    from scipy.sparse import csr_array

CLOSER = "Raise limits.seconds for a closer answer."

Places = NDArray[np.int32]
"""Positions in `Network.nodes`."""


class TooLarge(Refusal):
    """The graph is over the node bound, and part of one would give a wrong answer."""

    def __init__(self, view: View) -> None:
        super().__init__(
            f"This needs the whole graph, which is over the bound of {view.max_nodes:,} nodes. "
            "Name fewer relations, or raise limits.nodes."
        )


class Arcs(NamedTuple):
    """The edges in the directions that they may be followed. One that goes both ways is there twice."""

    tail: Places
    head: Places
    weights: Weights

    def only(self, which: Numbers | slice) -> Arcs:
        return Arcs(self.tail[which], self.head[which], self.weights[which])


@dataclass(frozen=True)
class Network:
    nodes: Numbers
    """The reader's numbers, in id order."""
    source: Places
    target: Places
    edge: Numbers
    along: Mask
    against: Mask
    """With `along`: which ways each stored edge may be followed."""
    weights: Weights

    @property
    def size(self) -> int:
        return len(self.nodes)

    def places(self, nodes: Numbers) -> Places:
        """Where the reader's nodes are, or -1 for one that takes no part."""
        return _places(self.nodes, nodes)

    def only(self, edges: Mask | Numbers) -> Network:
        """The same nodes with some of the edges."""
        names = ("source", "target", "edge", "along", "against", "weights")
        return replace(self, **{name: getattr(self, name)[edges] for name in names})

    def negated(self) -> Network:
        """The heaviest edges are now the lightest."""
        return replace(self, weights=-self.weights)

    def arcs(self) -> Arcs:
        if self.along.all() and not self.against.any():
            return Arcs(self.source, self.target, self.weights)
        along, against = self.along, self.against & ~(self.along & (self.source == self.target))
        return Arcs(
            np.concatenate([self.source[along], self.target[against]]),
            np.concatenate([self.target[along], self.source[against]]),
            np.concatenate([self.weights[along], self.weights[against]]),
        )

    def matrix(self) -> csr_array:
        """The arcs' weights, with those of parallel arcs added up."""
        return summed(self.arcs(), self.size)

    def hops(self, reader: Reader, tails: Places, heads: Places) -> list[Hop]:
        """An edge to show for each of these arcs: the lightest, then by type, then along its arrow."""
        wanted = np.zeros(self.size, bool)
        wanted[tails] = wanted[heads] = True
        near = self.only(wanted[self.source] & wanted[self.target])
        stored = Links(
            near.source.astype(np.intp), near.target.astype(np.intp), near.edge, np.ones_like(near.along)
        )
        links = Links.joined([stored[near.along], stored.flipped()[near.against]])
        weights = np.concatenate([near.weights[near.along], near.weights[near.against]])
        pairs, asked = links.origin * self.size + links.reached, tails.astype(np.intp) * self.size + heads
        fits = np.isin(pairs, asked)
        links, weights, pairs = links[fits], weights[fits], pairs[fits]
        order = np.lexsort((~links.forward, np.array(reader.types(links.edge)), weights, pairs))
        best = links[order[pairs[order].searchsorted(asked)]]
        return list(hops_in(replace(best, origin=self.nodes[tails], reached=self.nodes[heads])))


def bounds(view: View) -> tuple[float, int]:
    """Part of a cache key: callers who see the same graph may differ in these, and so in their results."""
    return view.deadline.seconds, view.max_nodes


def read_network(view: View, move: Move, weight: str | None = None) -> Network:
    """The edges that the move allows, among every node of the labels that they join.

    Where the move has every type, every node takes part. An edge marked `undirected` goes both ways.
    """
    reader, types = view.reader, move.outgoing | move.incoming
    edges = sum(shape.count for triple, shape in view.schema.triples.items() if triple.type in types)
    view.memory.expect(edges * BYTES_TO_ANALYSE_AN_EDGE)
    groups = [
        (move.outgoing - move.incoming, True, False),
        (move.incoming - move.outgoing, False, True),
        (move.incoming & move.outgoing, True, True),
    ]
    parts = [(reader.edges(group), along, against) for group, along, against in groups if group]
    links = Links.joined([part for part, *_ in parts])
    if not links.complete:
        raise TooLarge(view)
    counts = [len(part) for part, *_ in parts]
    along, against = (np.array([part[way] for part in parts], bool).repeat(counts) for way in (1, 2))
    if any(UNDIRECTED in view.schema.edge_properties(name) for name in types):
        marked = Condition(UNDIRECTED, "eq", True)
        both = np.isin(
            links.edge, reader.expand(distinct(links.origin), Move(types, edge_where=(marked,))).edge
        )
        along, against = along | both, against | both
    nodes = _taking_part(view, types, links)
    view.deadline.check()
    weights = edge_weights(reader, links.edge, weight) if weight else np.ones(len(links))
    source, target = _places(nodes, links.origin), _places(nodes, links.reached)
    return Network(nodes, source, target, links.edge, along, against, weights)


def _taking_part(view: View, types: frozenset[str], links: Links) -> Numbers:
    schema, reader = view.schema, view.reader
    labels: Sequence[str | None] = [None]
    if not types.issuperset(schema.types):
        labels = list(
            {end for each in schema.triples if each.type in types for end in (each.source, each.target)}
        )
    found = [reader.scan(label) for label in labels]
    if any(total > len(nodes) for nodes, total in found):
        raise TooLarge(view)
    # A sampled schema may lack a label that an edge reaches.
    ends = [] if schema.complete else [links.origin, links.reached]
    nodes = distinct(concatenated([*(nodes for nodes, _ in found), *ends]))
    if len(nodes) > view.max_nodes:
        raise TooLarge(view)
    return nodes[reader.ranks(nodes, "id").argsort(kind="stable")]


def _places(ordered: Numbers, nodes: Numbers) -> Places:
    if nodes.max(initial=0) < len(ordered) and np.array_equal(ordered, np.arange(len(ordered))):
        return nodes.astype(np.int32)
    place = np.full(max(ordered.max(initial=0), nodes.max(initial=0)) + 1, -1, np.int32)
    place[ordered] = np.arange(len(ordered), dtype=np.int32)
    return place.take(nodes)


def summed(arcs: Arcs, size: int) -> csr_array:
    """The arcs as a matrix that is the same to the last bit, whatever order they come in."""
    from scipy.sparse import csr_array

    tail, head, weights = arcs
    matrix = csr_array((weights, (tail, head)), shape=(size, size))
    if matrix.nnz < len(weights) and (weights != np.floor(weights)).any():
        order = np.lexsort((weights, head, tail))
        matrix = csr_array((weights[order], (tail[order], head[order])), shape=(size, size))
    return matrix


def breadth_first(matrix: csr_array, start: int) -> tuple[Places, Places]:
    """The nodes that the start reaches, nearest first, and the hops to each."""
    from scipy.sparse.csgraph import breadth_first_order

    order, parents = breadth_first_order(matrix, start)
    position = np.empty(len(parents), np.int32)
    position[order] = np.arange(len(order), dtype=np.int32)
    parents[start] = start
    above = position.take(parents.take(order))
    hops = np.ones(len(order), np.int32)
    hops[0] = 0
    # Each round doubles how far up the tree a node looks, so a long chain takes few rounds.
    while above[-1]:
        hops += hops.take(above)
        above = above.take(above)
    return order, hops


def in_seeded_order(places: Numbers) -> Numbers:
    """For sampling. Unlike Generator, RandomState promises the same order in every release of NumPy."""
    return np.random.RandomState(0).permutation(places)
