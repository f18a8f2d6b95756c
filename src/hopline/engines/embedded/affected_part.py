"""Finds in the index the part of a graph that a write may change, with enough around it for a merge to be right."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hopline.core.arrays import Numbers, concatenated, distinct, numbers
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

    nodes = _union(
        index.names.locate(label, texts) for label, texts in each_once.items() if label is not None
    )
    unlabelled = set(each_once[None].to_pylist()) if None in each_once else set()
    nodes = _union([nodes, _called(index, unlabelled)])
    if loose:
        nodes = _with_possible_moves(index, nodes, arriving, leaving.keys(), unlabelled)
    edges = index.edges_between(nodes, nodes)
    return AffectedPart(facts_in(index, nodes, edges), _anchored(index, nodes, edges))


def nodes_called(index: Index, ends: Collection[End]) -> Facts:
    """The nodes, of any label, that have the key of one of these ends as their key or name."""
    return facts_in(index, _union([_called(index, {end.key for end in ends})]), Links.joined([]))


def _key_columns(batches: Iterable[Batch]) -> Iterator[tuple[str | None, pa.ChunkedArray]]:
    for batch in batches:
        if isinstance(batch, EdgeBatch):
            yield batch.source_label, batch.table[FROM]
            yield batch.target_label, batch.table[TO]
        else:
            yield batch.label, batch.table[KEY]


def _with_possible_moves(
    index: Index, nodes: Numbers, arriving: list[Batch], leaving: Collection[int], looked_up: set[str]
) -> Numbers:
    """Adds what is needed to move the ends of a bare node to a declared one that is called by its key.

    The `nodes` include all that are called by the texts already `looked_up`.
    """
    declared = [
        (text, (batch.label, row[KEY]))
        for batch in arriving
        if isinstance(batch, NodeBatch)
        for row in rows_of(batch.table.select([c for c in (KEY, NAME) if c in batch.table.column_names]))
        for text in row.values()
    ]
    mentioned = _Described.of(index, nodes)
    texts = {text for text, _ in (*declared, *mentioned.callings)}
    namesakes = _Described.of(index, np.setdiff1d(_called(index, texts - looked_up), nodes))

    holders = Counter(text for text, _ in {*declared, *mentioned.callings, *namesakes.callings})
    movers = numbers(
        [
            node
            for part in (mentioned, namesakes)
            for node, key, sources in zip(part.nodes.tolist(), part.keys, part.sources, strict=True)
            if holders[key] > 1 and all(source in leaving for source in sources)
        ]
    )
    nodes = _union([nodes, namesakes.nodes])
    ends = _union([index.edges_from(movers).reached, index.edges_into(movers).origin])
    neighbours = _Described.of(index, np.setdiff1d(ends, nodes))
    # A name that is ambiguous in the whole graph must be so in the part too.
    bare_keys = {
        key
        for part in (namesakes, neighbours)
        for key, sources in zip(part.keys, part.sources, strict=True)
        if not sources
    }
    return _union([nodes, ends, _called(index, bare_keys - texts)])


class _Described(NamedTuple):
    """Some nodes, with the key and the sources of each."""

    nodes: Numbers
    keys: list[str]
    sources: list[list[int]]
    callings: list[tuple[str, tuple[str, str]]]
    """Each key and name, and each name that a node would take if other sources went, with its label and key."""

    @staticmethod
    def of(index: Index, nodes: Numbers) -> _Described:
        rows = index.nodes.rows(nodes, {NAME, SOURCE, CLAIMS}.__contains__)
        keys = index.names.texts("key", nodes)
        identities = list(zip(index.nodes.kinds_of(nodes), keys, strict=True))
        callings = list(zip(keys, identities, strict=True))
        for identity, row in zip(identities, rows, strict=True):
            if row[NAME] != identity[1]:
                callings.append((row[NAME], identity))
            if CLAIMS in row:
                callings += [(said[NAME], identity) for _, said in decode(row[CLAIMS]) if NAME in said]
        return _Described(nodes, keys, list(map(source_numbers, rows)), callings)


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


def _union(parts: Iterable[Numbers]) -> Numbers:
    """Each node once, ascending, without the -1 that stands for none."""
    nodes = concatenated(parts)
    return distinct(nodes[nodes >= 0])
