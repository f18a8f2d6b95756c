"""Gremlin CSV, as Amazon Neptune's bulk loader takes it."""

from __future__ import annotations

from collections.abc import Iterator

from hopline.core.batches import DEFAULT_LABEL, DEFAULT_TYPE, NodeBatch, Source
from hopline.sources.file import File
from hopline.sources.format import Format
from hopline.sources.tables.declared import declared_properties, labels_of, split_labels
from hopline.sources.tables.table_batches import edge_batches, named, node_batches, or_default
from hopline.sources.tables.table_rows import Rows, with_rows
from hopline.sources.vocabulary import LABELS


def read_together(files: list[File]) -> Iterator[Source]:
    """Nodes go first: an edge gives only ids, and their labels are in the node files."""
    edge_files = [file for file in files if file.header.has(["~from"], ["~to"])]
    nodes: list[NodeBatch] = []
    for file in with_rows(file for file in files if file not in edge_files):
        batches = list(_nodes(file))
        nodes += batches
        yield file.source(batches=batches)
    for file in with_rows(edge_files):
        yield _edges(file, nodes)


def _nodes(file: File) -> Iterator[NodeBatch]:
    key, label = file.header.find(["~id"]) or 0, file.header.find(["~label"])
    rows = Rows(file, [key])
    properties = named(declared_properties(rows, {key, label}), file)
    first, several = split_labels(rows.table.text(label), ";") if label is not None else (None, None)
    if several is not None:
        properties[LABELS] = several
    return node_batches(
        file, or_default(file, first, DEFAULT_LABEL, "label"), rows.table.text(key), properties
    )


def _edges(file: File, nodes: list[NodeBatch]) -> Source:
    id_, type_, source, target = (file.header.find([name]) for name in ("~id", "~label", "~from", "~to"))
    rows = Rows(file, [source or 0, target or 0])
    sources, targets = rows.text(source), rows.text(target)
    batches = edge_batches(
        file,
        (labels_of(sources, nodes), sources),
        or_default(file, rows.text(type_), DEFAULT_TYPE, "type"),
        (labels_of(targets, nodes), targets),
        declared_properties(rows, {id_, type_, source, target}) | rows.origins,
    )
    return file.source(batches=batches)


def _is_gremlin(file: File) -> bool:
    return file.header.has(["~id"]) or file.header.has(["~from"], ["~to"])


FORMATS = (Format("gremlin-csv", read_together=read_together, is_table=_is_gremlin, priority=3),)
