"""The changes since an index was built, and how they are laid over it at a cost that follows their size."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa

from hopline.core.arrays import Numbers, concatenated, distinct
from hopline.core.batches import FROM, KEY, TO
from hopline.core.schema import Triple
from hopline.engines.embedded.index.adjacency import Adjacency
from hopline.engines.embedded.index.bisection import find_texts
from hopline.engines.embedded.index.index import (
    Index,
    block_numbers,
    edge_blocks,
    id_prefix,
    in_id_order,
    node_blocks,
)
from hopline.engines.embedded.index.name_table import NameTable
from hopline.engines.embedded.index.node_names import NodeNames
from hopline.engines.reader import Links
from hopline.facts.fact_tables import Facts, Subject
from hopline.facts.patches import Patch, chained

# Handling a table at all costs about as much as this many of its rows.
_ROWS_A_TABLE = 500
# A row of a change is merged and compared several times over, and one of a whole graph about once.
_SMALL_SHARE = 8


@dataclass(frozen=True)
class Delta:
    patches: Mapping[Subject, Patch] = field(default_factory=dict)
    sources: Mapping[int, str] = field(default_factory=dict)
    """The names of the sources that came since."""
    spent: int = 0
    """What carrying it has cost so far, in rows: each write handles all of it again."""

    def then(self, later: Mapping[Subject, Patch], sources: Mapping[int, str]) -> Delta:
        patches = dict(self.patches)
        for subject, patch in later.items():
            patches[subject] = chained([patches[subject], patch]) if subject in patches else patch
        cost = _cost(patch.size for patch in patches.values())
        return Delta(patches, {**self.sources, **sources}, self.spent + cost)

    def can_take(self, rows: int, built: Index) -> bool:
        """Whether a change of this many rows is cheaper as a delta than as a new index.

        Once the delta has cost as much as a build would, a build pays for itself.
        """
        rebuild = _cost([*built.nodes.sizes, *built.edges.sizes])
        held = sum(patch.size for patch in self.patches.values())
        return (held + rows) * _SMALL_SHARE < rebuild and self.spent <= rebuild


def _cost(table_sizes: Iterable[int]) -> int:
    return sum(size + _ROWS_A_TABLE for size in table_sizes)


def with_delta(built: Index, delta: Delta, version: int) -> Index:
    """The index as the delta leaves it. It shares every large array with the built one."""
    withdrawn = Facts.of({s: p.withdrawn for s, p in delta.patches.items() if p.withdrawn is not None})
    added = Facts.of({s: p.rows for s, p in delta.patches.items() if p.rows is not None})
    index = replace(built, version=version, sources={**built.sources, **delta.sources})
    if withdrawn.nodes or added.nodes:
        index = _with_nodes(index, withdrawn.nodes, in_id_order(added.nodes))
    if withdrawn.edges or added.edges:
        index = _with_edges(index, _built_edges(built, withdrawn.edges), added.edges)
    return index


def _with_nodes(built: Index, withdrawn: Mapping[str, pa.Table], added: Mapping[str, pa.Table]) -> Index:
    outdated = concatenated(
        built.names.locate(label, _keys(table, KEY)) for label, table in withdrawn.items()
    )
    found = [
        find_texts(built.names.built.key, _span(built, label), _keys(added[label], KEY)) for label in added
    ]
    places = concatenated(places for places, _ in found)
    replaced = concatenated(np.where(is_there, places, -1) for places, is_there in found)
    nodes = built.nodes.with_delta(node_blocks(added), outdated[outdated >= 0], replaced)
    names = NodeNames(nodes, built.names.built, NameTable.of(added) if added else None, places)
    return replace(built, nodes=nodes, names=names)


def _span(built: Index, label: str) -> slice:
    """The label's built rows or, if it has none, the empty run where they would be."""
    block = bisect_left(built.nodes.kinds, id_prefix(label), key=id_prefix)
    if built.nodes.kinds[block : block + 1] == [label]:
        return built.nodes.span(block)
    return slice(int(built.nodes.starts[block]), int(built.nodes.starts[block]))


def _built_edges(built: Index, withdrawn: Mapping[Triple, pa.Table]) -> Links:
    """The built edges that have these triples and ends."""
    found = []
    for triple, table in withdrawn.items():
        if triple in built.edges.kinds:
            sources, targets = _ends(built, triple, table)
            links = built.edges_between(distinct(sources[sources >= 0]), distinct(targets[targets >= 0]))
            links = links[built.edges.block_of(links.edge) == built.edges.kinds.index(triple)]
            found.append(links[np.isin(links.origin << 32 | links.reached, sources << 32 | targets)])
    return Links.joined(found)


def _with_edges(index: Index, closed: Links, added: Mapping[Triple, pa.Table]) -> Index:
    outgoing = [index.outgoing[0].without(closed.origin, closed.edge)]
    incoming = [index.incoming[0].without(closed.reached, closed.edge)]
    edges = edge_blocks(added)
    if added:
        ends = [_ends(index, triple, table) for triple, table in added.items()]
        sources, targets = (concatenated(side) for side in zip(*ends, strict=True))
        blocks = block_numbers(edges, first=len(index.edges.kinds))
        outgoing.append(Adjacency.of(index.nodes.size, sources, targets, blocks, index.edges.size))
        incoming.append(Adjacency.of(index.nodes.size, targets, sources, blocks, index.edges.size))
    return replace(
        index,
        edges=index.edges.with_delta(edges, closed.edge),
        outgoing=tuple(outgoing),
        incoming=tuple(incoming),
    )


def _ends(index: Index, triple: Triple, edges: pa.Table) -> tuple[Numbers, Numbers]:
    locate = index.names.locate
    return locate(triple.source, _keys(edges, FROM)), locate(triple.target, _keys(edges, TO))


def _keys(table: pa.Table, column: str) -> pa.Array:
    return table[column].combine_chunks()
