"""The index as a value, and how it is built from facts. Nodes are numbered in the order of their ids."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hopline.core.batches import FROM, KEY, NAME, TO
from hopline.core.schema import Triple
from hopline.engines.embedded.index.adjacency import Adjacency, Stored
from hopline.engines.embedded.index.blocks import Blocks
from hopline.engines.embedded.index.names import Names, name_ranks
from hopline.engines.protocol import Contents
from hopline.engines.writes import source_names, suggested_pack
from hopline.facts.fact_tables import with_column


@dataclass(frozen=True)
class Index:
    version: int
    nodes: Blocks[str]
    edges: Blocks[Triple]
    outgoing: Adjacency
    incoming: Adjacency
    names: Names
    name_rank: Stored
    """Nodes added since the index was built are past its end, and out of id order."""
    sources: Mapping[int, str]
    pack: str | None
    removed_edges: tuple[int, ...] = ()
    """Edges that are still in their block, but no longer in the adjacency."""


def build_index(contents: Contents) -> Index:
    facts = contents.facts
    tables = {label: facts.nodes[label].sort_by(KEY) for label in sorted(facts.nodes, key="{}:".format)}
    nodes = node_blocks(tables)
    triples = sorted(facts.edges, key=lambda triple: (triple.type, triple))
    edges = edge_blocks({triple: facts.edges[triple] for triple in triples})

    ends = np.empty((2, edges.size), np.int32)
    for block, label in enumerate(nodes.kinds):
        # One look-up for all the ends of a label, since each builds a hash table of its keys.
        places = [
            (side, at, facts.edges[triple][column])
            for at, triple in enumerate(triples)
            for side, (column, end_label) in enumerate(((FROM, triple.source), (TO, triple.target)))
            if end_label == label
        ]
        keys = pa.chunked_array([chunk for *_, column in places for chunk in column.chunks], pa.string())
        found = pc.index_in(keys, tables[label][KEY]).to_numpy()
        done = 0
        for side, at, column in places:
            ends[side, edges.span(at)] = found[done : done + len(column)] + nodes.starts[block]
            done += len(column)

    blocks = np.repeat(np.arange(len(triples), dtype=np.min_scalar_type(len(triples))), edges.sizes)
    names = names_of(tables)
    return Index(
        version=contents.version,
        nodes=nodes,
        edges=edges,
        outgoing=Adjacency.of(nodes.size, ends[0], ends[1], blocks),
        incoming=Adjacency.of(nodes.size, ends[1], ends[0], blocks),
        names=names,
        name_rank=name_ranks(names.name),
        sources=source_names(contents.records),
        pack=suggested_pack(contents.records),
    )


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


def names_of(tables: Mapping[str, pa.Table]) -> Names:
    def joined(column: str) -> pa.Array:
        chunks = [chunk for table in tables.values() for chunk in table[column].chunks]
        return pa.chunked_array(chunks, pa.string()).combine_chunks()

    return Names.of(joined(KEY), joined(NAME))
