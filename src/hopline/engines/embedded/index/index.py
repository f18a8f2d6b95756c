"""The index as a value, and how it is built from facts. Nodes are numbered in the order of their ids."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hopline.core.arrays import Numbers, among
from hopline.core.batches import FROM, KEY, TO
from hopline.core.schema import Triple
from hopline.core.side_by_side import side_by_side
from hopline.engines.embedded.index.adjacency import Adjacency, Integers, positions
from hopline.engines.embedded.index.blocks import Blocks
from hopline.engines.embedded.index.name_table import NameTable
from hopline.engines.embedded.index.node_names import NodeNames
from hopline.engines.protocol import Contents
from hopline.engines.reader import Links
from hopline.engines.writes import source_names
from hopline.facts.fact_tables import with_column


@dataclass(frozen=True)
class Index:
    version: int
    nodes: Blocks[str]
    edges: Blocks[Triple]
    outgoing: tuple[Adjacency, ...]
    """The built edges and then, if there are any, those that a delta added."""
    incoming: tuple[Adjacency, ...]
    names: NodeNames
    sources: Mapping[int, str]

    def degrees(self, nodes: Numbers) -> Numbers:
        """How many edges leave or reach each node. A self-loop counts twice."""
        degrees: Numbers = np.sum([side.degrees(nodes) for side in self.outgoing + self.incoming], axis=0)
        return degrees

    def edges_from(self, nodes: Numbers) -> Links:
        """Every edge that leaves these distinct nodes, from its source to its target, whatever any policy says."""
        return Links.joined([_open_links(side, nodes, forward=True) for side in self.outgoing])

    def edges_into(self, nodes: Numbers) -> Links:
        return Links.joined([_open_links(side, nodes, forward=False) for side in self.incoming]).flipped()

    def edges_between(self, sources: Numbers, targets: Numbers) -> Links:
        """The edges from any of some nodes to any of some others. Each list is distinct and ascending."""
        if not len(sources) or not len(targets):
            return Links.joined([])
        if self.outgoing[0].spans(sources)[1].sum() <= self.incoming[0].spans(targets)[1].sum():
            links = self.edges_from(sources)
            return links[among(links.reached, targets)]
        links = self.edges_into(targets)
        return links[among(links.origin, sources)]


def _open_links(side: Adjacency, nodes: Numbers, *, forward: bool) -> Links:
    first, counts = side.spans(nodes)
    places = positions(first, counts)
    reached, edges = (column.take(places).astype(np.intp) for column in (side.node, side.edge))
    links = Links(nodes.repeat(counts), reached, edges, np.full(len(places), forward))
    return links[~among(places, side.closed)] if len(side.closed) else links


def build_index(contents: Contents) -> Index:
    node_tables = in_id_order(contents.facts.nodes)
    triples = sorted(contents.facts.edges, key=lambda triple: (triple.type, triple))
    edge_tables = {triple: contents.facts.edges[triple] for triple in triples}
    nodes, edges = node_blocks(node_tables), edge_blocks(edge_tables)
    blocks = block_numbers(edges)

    sources, targets = side_by_side(
        lambda: _numbered([(t.source, table[FROM]) for t, table in edge_tables.items()], node_tables, nodes),
        lambda: _numbered([(t.target, table[TO]) for t, table in edge_tables.items()], node_tables, nodes),
        edges.size,
    )
    sides, names = side_by_side(
        lambda: (
            Adjacency.of(nodes.size, sources, targets, blocks),
            Adjacency.of(nodes.size, targets, sources, blocks),
        ),
        lambda: NameTable.of(node_tables),
        edges.size,
    )
    return Index(
        version=contents.version,
        nodes=nodes,
        edges=edges,
        outgoing=(sides[0],),
        incoming=(sides[1],),
        names=NodeNames(nodes, names),
        sources=source_names(contents.records),
    )


def _numbered(
    columns: Sequence[tuple[str, pa.ChunkedArray]], node_tables: Mapping[str, pa.Table], nodes: Blocks[str]
) -> Integers:
    """The node for each key in these columns, one after another. Each column comes with its label."""
    starts = np.cumsum([0, *(len(keys) for _, keys in columns)])
    by_label: dict[str, list[int]] = defaultdict(list)
    for at, (label, _) in enumerate(columns):
        by_label[label].append(at)
    numbered = np.empty(starts[-1], np.int32)
    for label, places in by_label.items():
        # One look-up for all the columns of a label, since each builds a hash table of its keys.
        keys = pa.chunked_array([chunk for at in places for chunk in columns[at][1].chunks], pa.string())
        rows, first = pc.index_in(keys, node_tables[label][KEY]), int(nodes.starts[nodes.kinds.index(label)])
        for at in places:
            size = len(columns[at][1])
            np.add(rows[:size].to_numpy(), first, out=numbered[starts[at] : starts[at + 1]])
            rows = rows[size:]
    return numbered


def id_prefix(label: str) -> str:
    return f"{label}:"


def in_id_order(nodes: Mapping[str, pa.Table]) -> dict[str, pa.Table]:
    return {label: nodes[label].sort_by(KEY) for label in sorted(nodes, key=id_prefix)}


def block_numbers(edges: Blocks[Triple], first: int = 0) -> Integers:
    """The block of each edge, in the smallest type that holds them all."""
    last = first + len(edges.kinds)
    return np.arange(first, last, dtype=np.min_scalar_type(last)).repeat(edges.sizes)


def node_blocks(tables: Mapping[str, pa.Table]) -> Blocks[str]:
    return Blocks.of([(label, table.drop_columns(KEY)) for label, table in tables.items()])


def edge_blocks(tables: Mapping[Triple, pa.Table]) -> Blocks[Triple]:
    # The adjacency has the ends. An empty column stands in, so that a table with no properties keeps its length.
    return Blocks.of(
        [
            (triple, with_column(table.drop_columns(TO), FROM, pa.nulls(len(table))))
            for triple, table in tables.items()
        ]
    )
