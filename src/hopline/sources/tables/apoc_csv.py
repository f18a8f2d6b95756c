"""What `apoc.export.csv` writes: one table, in which a row is a node or an edge."""

from __future__ import annotations

import pyarrow.compute as pc

from hopline.core.batches import DEFAULT_LABEL, Source
from hopline.sources.file import File
from hopline.sources.format import Format
from hopline.sources.tables.declared import labels_of, split_labels
from hopline.sources.tables.table_batches import edge_batches, named, node_batches, or_default
from hopline.sources.tables.table_rows import Rows
from hopline.sources.vocabulary import LABELS

_ROLES = ("_id", "_labels", "_start", "_end", "_type")


def read(file: File) -> Source:
    headings = [heading.lower() for heading in file.header]
    roles = key, label, source, target, type_ = [headings.index(role) for role in _ROLES]
    whole = Rows(file, [], headings_as_written=True)
    is_node = whole.table.columns[key].is_valid()
    nodes = whole.part(is_node, [key])
    edges = whole.part(pc.invert(is_node), [source, target, type_])

    first, several = split_labels(nodes.table.text(label), ":")
    properties = named(nodes.properties(roles), file)
    properties |= {} if several is None else {LABELS: several}
    labels = or_default(file, first, DEFAULT_LABEL, "label")
    batches = list(node_batches(file, labels, nodes.table.text(key), properties))

    sources, targets = edges.table.text(source), edges.table.text(target)
    links = edge_batches(
        file,
        (labels_of(sources, batches), sources),
        edges.table.text(type_),
        (labels_of(targets, batches), targets),
        edges.properties(roles) | edges.origins,
    )
    return file.source(batches=[*batches, *links])


def _is_apoc(file: File) -> bool:
    return {heading.lower() for heading in file.header}.issuperset(_ROLES)


FORMATS = (Format("apoc-csv", read=read, is_table=_is_apoc, priority=4, whole=True),)
