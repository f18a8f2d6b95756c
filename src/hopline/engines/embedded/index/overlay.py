"""Small changes laid over a built index, so that they don't force a rebuild."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from hopline.core.arrays import numbers
from hopline.core.batches import FROM, TO
from hopline.core.columns import table_of
from hopline.core.names import fold
from hopline.core.schema import Triple
from hopline.engines.embedded.index.adjacency import Adjacency
from hopline.engines.embedded.index.index import Index, edge_blocks, names_of, node_blocks

_Row = dict[str, Any]


@dataclass(frozen=True)
class Overlay:
    """Rows are as in `Facts`. Removals apply to the built index only."""

    nodes: Sequence[tuple[str, _Row]] = ()
    edges: Sequence[tuple[Triple, _Row]] = ()
    removed: Sequence[tuple[Triple, str, str]] = ()
    sources: Sequence[tuple[int, str]] = ()

    def __len__(self) -> int:
        return len(self.nodes) + len(self.edges) + len(self.removed)

    def then(self, later: Overlay) -> Overlay:
        gone = set(later.removed)
        kept = [(triple, row) for triple, row in self.edges if (triple, row[FROM], row[TO]) not in gone]
        return Overlay(
            [*self.nodes, *later.nodes],
            [*kept, *later.edges],
            [*self.removed, *later.removed],
            [*self.sources, *later.sources],
        )

    @staticmethod
    def from_json(saved: dict[str, Any]) -> Overlay:
        return Overlay(
            saved["nodes"],
            [(Triple(*triple), row) for triple, row in saved["edges"]],
            [(Triple(*triple), source, target) for triple, source, target in saved["removed"]],
            saved["sources"],
        )


def node_number(index: Index, label: str, key: str) -> int | None:
    for node in index.names.find([fold(key)])[0]:
        if index.names.key[node].as_py() == key and index.nodes.kinds_of(numbers([node])) == [label]:
            return node
    return None


def edge_positions(
    index: Index, triple: Triple, source_key: str, target_key: str
) -> tuple[list[int], list[int]]:
    """Where the edges between two nodes are, in the outgoing and the incoming adjacency."""
    source, target = (
        node_number(index, triple.source, source_key),
        node_number(index, triple.target, target_key),
    )
    if source is None or target is None:
        return [], []

    def between(side: Adjacency, near: int, far: int) -> list[int]:
        first = int(side.start[near])
        found = (np.flatnonzero(side.node[first : side.start[near + 1]] == far) + first).tolist()
        return [position for position in found if index.edges.kinds[side.block[position]] == triple]

    return between(index.outgoing, source, target), between(index.incoming, target, source)


def overlaid(built: Index, overlay: Overlay, version: int) -> Index:
    index = replace(built, version=version, sources={**built.sources, **dict(overlay.sources)})
    if not overlay:
        return index
    found = [edge_positions(built, *edge) for edge in set(overlay.removed)]
    gone_out, gone_in = [p for out, _ in found for p in out], [p for _, back in found for p in back]

    if overlay.nodes:
        tables = {label: table_of(rows) for label, rows in _grouped(overlay.nodes).items()}
        index = replace(
            index, nodes=built.nodes + node_blocks(tables), names=built.names.extended(names_of(tables))
        )

    added: list[tuple[int, int, int, int]] = []
    by_triple = _grouped(overlay.edges)
    for block, (triple, rows) in enumerate(by_triple.items(), len(built.edges.kinds)):
        for row in rows:
            source, target = (
                node_number(index, triple.source, row[FROM]),
                node_number(index, triple.target, row[TO]),
            )
            if source is None or target is None:
                raise ValueError("the overlay has an edge to a node that is not there")
            added.append((source, target, built.edges.size + len(added), block))
    backwards = [(target, source, edge, block) for source, target, edge, block in added]
    return replace(
        index,
        edges=built.edges + edge_blocks({triple: table_of(rows) for triple, rows in by_triple.items()}),
        outgoing=built.outgoing.edited(index.nodes.size, added, gone_out),
        incoming=built.incoming.edited(index.nodes.size, backwards, gone_in),
        removed_edges=tuple(built.outgoing.edge[gone_out].tolist()),
    )


def _grouped(rows: Sequence[tuple[Any, _Row]]) -> dict[Any, list[_Row]]:
    groups = defaultdict(list)
    for kind, row in rows:
        groups[kind].append(row)
    return groups
