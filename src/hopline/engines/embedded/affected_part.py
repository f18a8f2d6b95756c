"""Finds in the index the part of a graph that a write may change, with enough around it for a merge to be right."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hopline.core.arrays import NONE, Numbers, distinct, numbers
from hopline.core.batches import CLAIMS, FROM, KEY, NAME, SOURCE, TO, Batch, EdgeBatch, End, NodeBatch
from hopline.core.columns import rows_of
from hopline.core.names import fold
from hopline.core.records import retracted_edge
from hopline.core.values import decode
from hopline.engines.embedded.index.fact_export import facts_in
from hopline.engines.embedded.index.index import Index
from hopline.engines.protocol import Write
from hopline.engines.reader import Links
from hopline.facts.fact_tables import Facts, source_numbers


class AffectedPart(NamedTuple):
    facts: Facts
    anchored: dict[str, pa.Array]
    """By label, the keys of its nodes that have edges outside it."""


def affected_part(index: Index, write: Write, leaving: Mapping[int, Facts], *, loose: bool) -> AffectedPart:
    """The nodes that the write or the `leaving` claims mention, and every edge between two of them.

    `loose` says that some stored edge gave no label for an end, which may therefore move.
    """
    arriving = [batch for source in write.sources for batch in source.batches if len(batch.table)]
    mentioned = [*arriving, *(batch for claims in leaving.values() for batch in claims.batches())]
    keys: dict[str | None, list[pa.Array]] = defaultdict(list)
    for label, column in _key_columns(mentioned):
        keys[label] += column.chunks
    for triple, source, target in map(retracted_edge, write.retractions):
        keys[triple.source].append(pa.array([source]))
        keys[triple.target].append(pa.array([target]))
    each_once = {label: pc.unique(pa.chunked_array(chunks, pa.string())) for label, chunks in keys.items()}

    nodes = _joined(
        index.names.locate(label, texts) for label, texts in each_once.items() if label is not None
    )
    if None in each_once:
        nodes = _joined([nodes, _called(index, each_once[None].to_pylist())])
    if loose:
        nodes = _with_possible_moves(index, nodes, arriving, leaving.keys())
    edges = index.edges_between(nodes, nodes)
    return AffectedPart(facts_in(index, nodes, edges), _anchored(index, nodes, edges))


def nodes_called(index: Index, ends: Collection[End]) -> Facts:
    """The nodes, of any label, that have the key of one of these ends as their key or name."""
    return facts_in(index, _joined([_called(index, {end.key for end in ends})]), Links.joined([]))


def _key_columns(batches: Iterable[Batch]) -> Iterator[tuple[str | None, pa.ChunkedArray]]:
    for batch in batches:
        if isinstance(batch, EdgeBatch):
            yield batch.source_label, batch.table[FROM]
            yield batch.target_label, batch.table[TO]
        else:
            yield batch.label, batch.table[KEY]


class _DescribedNode(NamedTuple):
    label: str
    key: str
    texts: set[str]
    """Its key and name, and the names that it would take if other sources went."""
    sources: set[int]


def _with_possible_moves(
    index: Index, nodes: Numbers, arriving: list[Batch], leaving: Collection[int]
) -> Numbers:
    """Adds what is needed to move the ends of a bare node to a declared one that is called by its key."""
    holders: dict[str, set[tuple[str, str]]] = defaultdict(set)
    for batch in arriving:
        if isinstance(batch, NodeBatch):
            for row in rows_of(batch.table.select([c for c in (KEY, NAME) if c in batch.table.column_names])):
                for text in row.values():
                    holders[text].add((batch.label, row[KEY]))
    texts = {*holders, *(text for node in _described(index, nodes) for text in node.texts)}
    nodes = _joined([nodes, _called(index, texts)])

    described = _described(index, nodes)
    for node in described:
        for text in node.texts:
            holders[text].add((node.label, node.key))
    may_move = [len(holders[node.key]) > 1 and node.sources.issubset(leaving) for node in described]
    movers = nodes.compress(may_move)
    nodes = _joined([nodes, index.edges_from(movers).reached, index.edges_into(movers).origin])
    # A name that is ambiguous in the whole graph must be so in the part too.
    bare_keys = {node.key for node in _described(index, nodes) if not node.sources}
    return _joined([nodes, _called(index, bare_keys - texts)])


def _described(index: Index, nodes: Numbers) -> list[_DescribedNode]:
    def texts(key: str, row: Mapping[str, Any]) -> set[str]:
        claims = decode(row[CLAIMS]) if CLAIMS in row else ()
        return {key, row[NAME], *(said[NAME] for _, said in claims if NAME in said)}

    rows = index.nodes.rows(nodes, {NAME, SOURCE, CLAIMS}.__contains__)
    labels, keys = index.nodes.kinds_of(nodes), index.names.texts("key", nodes)
    return [
        _DescribedNode(label, key, texts(key, row), set(source_numbers(row)))
        for label, key, row in zip(labels, keys, rows, strict=True)
    ]


def _called(index: Index, texts: Collection[str]) -> Numbers:
    """The nodes with these keys or names, and those spelt nearly so."""
    return numbers([node for nodes in index.names.find(list(map(fold, texts))) for node in nodes])


def _anchored(index: Index, nodes: Numbers, edges: Links) -> dict[str, pa.Array]:
    ends = nodes.searchsorted(np.concatenate([edges.origin, edges.reached]))
    anchored = nodes[index.degrees(nodes) > np.bincount(ends, minlength=len(nodes))]
    keys: dict[str, list[str]] = defaultdict(list)
    for label, key in zip(index.nodes.kinds_of(anchored), index.names.texts("key", anchored), strict=True):
        keys[label].append(key)
    return {label: pa.array(texts, pa.string()) for label, texts in keys.items()}


def _joined(parts: Iterable[Numbers]) -> Numbers:
    """Each node once, ascending, without the -1 that stands for none."""
    nodes = np.concatenate([NONE, *parts])
    return distinct(nodes[nodes >= 0])
