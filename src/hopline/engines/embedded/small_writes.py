"""Tells the writes that only add or retract a few facts, and so need no merge and no rebuild."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from hopline.core.arrays import numbers
from hopline.core.batches import CLAIMS, FROM, KEY, NAME, SOURCE, TO, EdgeBatch, NodeBatch
from hopline.core.columns import rows_of
from hopline.core.names import fold
from hopline.core.records import RETRACTION_KIND, Record, retracted_edge
from hopline.core.schema import Triple
from hopline.engines.embedded.index.index import Index
from hopline.engines.embedded.index.overlay import Overlay, edge_positions, node_number
from hopline.engines.protocol import Write
from hopline.engines.writes import suggested_pack
from hopline.facts.merge import check_names

MOST_ROWS = 50


def as_overlay(
    write: Write, index: Index, written: Sequence[Record], stored: Sequence[Record]
) -> Overlay | None:
    """The write as plain additions and removals, or None where a merge might give anything else.

    `written` holds the records of the write's sources, and `stored` the store's sources and retractions.
    """
    batches = [(source, batch) for source in write.sources for batch in source.batches]
    size = sum(len(batch.table) for _, batch in batches) + len(write.retractions)
    reloads = not set(index.sources.values()).isdisjoint(source.name for source in write.sources)
    brings_a_pack = suggested_pack(written) not in (None, index.pack)
    if write.withdraw or write.restore or reloads or brings_a_pack or not 0 < size <= MOST_ROWS:
        return None

    number = {record.id: record.body["number"] for record in written}
    nodes: list[tuple[str, dict[str, Any]]] = []
    edges: list[tuple[Triple, dict[str, Any]]] = []
    for source, batch in batches:
        check_names(source, batch)
        rows = [{**row, SOURCE: number[source.name]} for row in rows_of(batch.table)]
        match batch:
            case NodeBatch(label):
                nodes += ((label, {NAME: row[KEY], **row}) for row in rows)
            case EdgeBatch(str(source_label), relation, str(target_label)):
                edges += ((Triple(source_label, relation, target_label), row) for row in rows)
            case _:
                return None

    removed = [edge for edge in map(retracted_edge, write.retractions) if edge_positions(index, *edge)[0]]
    lifted = {record.id for record in write.delete}
    barred = [*write.retractions, *(r for r in stored if r.kind == RETRACTION_KIND and r.id not in lifted)]
    adoptable = any(record.body.get("unlabelled") for record in stored)
    plain = (
        (nodes or edges or removed)
        and _are_new_nodes(index, nodes, adoptable)
        and _are_new_edges(index, edges, nodes, {retracted_edge(record) for record in barred})
        and not _may_strand_a_node(index, removed)
    )
    return Overlay(nodes, edges, removed, [(n, name) for name, n in number.items()]) if plain else None


def touched_by(change: Overlay) -> list[str]:
    edges = [*change.removed, *((triple, row[FROM], row[TO]) for triple, row in change.edges)]
    ends = [end for edge in edges for end in _ends(*edge)]
    return [f"{label}:{key}" for label, key in (*ends, *((label, row[KEY]) for label, row in change.nodes))]


def _ends(triple: Triple, source: str, target: str) -> list[tuple[str, str]]:
    return [(triple.source, source), (triple.target, target)]


def _are_new_nodes(index: Index, nodes: Sequence[tuple[str, dict[str, Any]]], adoptable: bool) -> bool:
    ids = {(label, row[KEY]) for label, row in nodes}
    # An edge that gave no label may have left a bare node, which a new one of that key or name replaces.
    spellings = [fold(row[column]) for _, row in nodes for column in (KEY, NAME)]
    return (
        len(ids) == len(nodes)
        and all(node_number(index, *node) is None for node in ids)
        and not (adoptable and any(index.names.find(spellings)))
    )


def _are_new_edges(
    index: Index,
    edges: Sequence[tuple[Triple, dict[str, Any]]],
    nodes: Sequence[tuple[str, dict[str, Any]]],
    barred: set[tuple[Triple, str, str]],
) -> bool:
    new_nodes = {(label, row[KEY]) for label, row in nodes}
    ids = {(triple, row[FROM], row[TO]) for triple, row in edges}
    ends = {end for edge in ids for end in _ends(*edge)}
    return (
        len(ids) == len(edges)
        and ids.isdisjoint(barred)
        and all(node_number(index, *end) is not None for end in ends - new_nodes)
        and not any(edge_positions(index, *edge)[0] for edge in ids)
    )


def _may_strand_a_node(index: Index, removed: Sequence[tuple[Triple, str, str]]) -> bool:
    """Whether a bare node could lose its last edge, and so have to go too."""
    lost = sum(len(edge_positions(index, *edge)[0]) for edge in removed)
    ends = [end for edge in removed for end in _ends(*edge)]
    nodes = numbers([node for end in ends if (node := node_number(index, *end)) is not None])
    degrees = index.outgoing.spans(nodes)[1] + index.incoming.spans(nodes)[1]
    return not all(index.nodes.rows(nodes[degrees <= 2 * lost], {SOURCE, CLAIMS}.__contains__))
