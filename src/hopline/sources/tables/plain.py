"""Plain edge and node tables, and triples."""

from __future__ import annotations

import pyarrow.compute as pc

from hopline.core.batches import DEFAULT_LABEL, DEFAULT_TYPE, NAME, Source
from hopline.core.wording import counted
from hopline.files.table import folded
from hopline.sources.file import File
from hopline.sources.tables import headings
from hopline.sources.tables.rows import Column, Rows, edge_batches, named, node_batches, or_default

_MANY_LABELS = 50


def read(file: File) -> Source:
    if file.format == "triples":
        file.assume("it has no header, and each row is a subject, a relation and an object")
    ends = headings.ends_in(file.header)
    return _edges(file, *ends) if ends and file.format != "nodes" else _nodes(file)


def _edges(file: File, source: int, target: int) -> Source:
    header = file.header
    rows = Rows(file, [source, target])
    if folded(header[target]) == folded(headings.NEEDS):
        rows.split(target, "[;,|]")
    type_ = header.find(headings.EDGE_TYPE)
    if type_ is not None and _is_direction(rows.table.text(type_)):
        type_ = header.find(headings.EDGE_TYPE[1:])
    source_label, target_label = (header.find([f"{header[end]}_label"]) for end in (source, target))
    if source_label is None:
        file.assume(f"an end that no node file or other source declares gets the label {DEFAULT_LABEL}")
    batches = edge_batches(
        file,
        (rows.text(source_label), rows.text(source)),
        or_default(file, rows.text(type_), DEFAULT_TYPE, "type"),
        (rows.text(target_label), rows.text(target)),
        rows.properties({source, target, type_, source_label, target_label}),
    )
    return file.source(batches=batches)


def _is_direction(types: Column) -> bool:
    """Gephi's `Type` column says whether an edge is directed."""
    return {str(value).lower() for value in types.slice(0, 100).to_pylist()} <= {"directed", "undirected"}


def _nodes(file: File) -> Source:
    key, label, name = (file.header.find(spellings) for spellings in (headings.NODE_KEY, ["label"], [NAME]))
    rows = Rows(file, [key or 0])
    keys = rows.table.text(key or 0)
    properties = rows.properties({key, label, name})
    if name is None and label is not None and _holds_names(rows.table.text(label)):
        file.assume("nearly every row has a label of its own, so that column holds names")
        name, label = label, None
    properties = named(properties, file) if name is None else {**properties, NAME: rows.text(name)}
    labels = or_default(file, rows.text(label), DEFAULT_LABEL, "label")
    batches = list(node_batches(file, labels, keys, properties))
    if repeats := len(keys) - sum(pc.count_distinct(batch.table[0]).as_py() for batch in batches):
        file.warn(f"an id is repeated in {counted(repeats, 'row')}; the later values are used")
    return file.source(batches=batches)


def _holds_names(labels: Column) -> bool:
    sample = labels.slice(0, 1_000)
    return len(sample.unique()) > max(_MANY_LABELS, 0.9 * len(sample))
