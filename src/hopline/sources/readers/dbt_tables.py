"""Joins dbt projects where one's source is a table that another builds, or that another has as a source too."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import pyarrow.compute as pc

from hopline.core.batches import Batch, Edge, EdgeBatch, End, Origin, Source, batched
from hopline.sources.already_loaded import nodes_in
from hopline.sources.file import Load
from hopline.sources.vocabulary import DEPENDS_ON, VIA

RELATION = "relation"
"""The property that holds a resource's table, as `database.schema.name`."""

_VIA_RELATION = "relation_name"


def relation_of(written: str) -> str:
    """A table's name without the quotes and the case in which warehouses and projects differ."""
    return re.sub(r"""["`\[\]]""", "", written).casefold()


def link_tables(load: Load) -> None:
    """The edges belong to the manifest that has the source, so a stored one may have to be revised."""
    if not (fresh := [source for source in load.reading.sources if source.format == "dbt"]):
        return
    stored = load.stored.of(["dbt"])
    by_table: dict[str, set[End]] = defaultdict(set)
    for node in (node for source in (*stored, *fresh) for node in nodes_in(source)):
        if RELATION in node.properties:
            by_table[node.properties[RELATION]].add(node.end)
    for source in (*stored, *fresh):
        kept, links = list(map(_without_links, source.batches)), batched(_links(source, by_table))
        if links or _size(kept) < _size(source.batches):
            source.batches = [batch for batch in (*kept, *links) if len(batch.table)]
            if any(source is one for one in stored):
                load.reading.revised[source.name] = source


def _links(source: Source, by_table: dict[str, set[End]]) -> Iterator[Edge]:
    origin = Origin(source.details.get("cited_as"))
    for node in nodes_in(source, ["Source"]):
        alike = by_table.get(node.properties.get(RELATION, ""), set()) - {node.end}
        # With no builder in sight, each name for the table stands for the others.
        for other in sorted([end for end in alike if end.label != "Source"] or alike):
            yield Edge(node.end, DEPENDS_ON, other, {VIA: _VIA_RELATION}, origin)


def _without_links(batch: Batch) -> Batch:
    if not isinstance(batch, EdgeBatch) or VIA not in batch.table.column_names:
        return batch
    return replace(
        batch, table=batch.table.filter(pc.not_equal(batch.table[VIA], _VIA_RELATION).fill_null(True))
    )


def _size(batches: list[Batch]) -> int:
    return sum(len(batch.table) for batch in batches)
