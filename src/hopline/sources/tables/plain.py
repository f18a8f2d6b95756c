"""Plain edge and node tables, and triples."""

from __future__ import annotations

import re

import pyarrow as pa
import pyarrow.compute as pc

from hopline.core.batches import DEFAULT_LABEL, DEFAULT_TYPE, NAME, EdgeBatch, Source
from hopline.core.phrases import counted
from hopline.files.table import folded
from hopline.sources.file import File
from hopline.sources.format import Format
from hopline.sources.tables import headerless, headings
from hopline.sources.tables.link_columns import need_edges, owner_edges
from hopline.sources.tables.table_batches import (
    edge_batches,
    named,
    node_batches,
    or_default,
    warn_of_repeats,
)
from hopline.sources.tables.table_rows import Column, Rows
from hopline.sources.vocabulary import CONNECTED_TO, NAME_COLUMNS, SERVICE, UNDIRECTED

_DATE = re.compile(r"(\d{4}[-/]\d\d?[-/]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4})($|[T ])")
_MANY_LABELS = 50
_SERVICES_NAME = re.compile(r"services|service.?catalog", re.IGNORECASE)


def read(file: File) -> Source:
    ends = headings.ends_in(file.header)
    return _edges(file, *ends) if ends and file.format != "nodes" else _nodes(file)


def _edges(file: File, source: int, target: int) -> Source:
    header = file.header
    is_list = folded(header[target]) == folded(headings.NEEDS)
    rows = Rows(file, [source] if is_list else [source, target])
    if is_list and (leaves := rows.split(target)):
        file.assume(f"{counted(leaves, 'row')} with nothing in {header[target]} made no edge and no node")
    if is_list and (misplaced := header.find([*headings.OWNER, *headings.TIER])) is not None:
        file.warn(
            f"its rows are edges, so {header[misplaced]} is kept on each edge; "
            f"if it describes the service, change the heading {header[target]} to dependencies"
        )
    type_, default, direction, marks = header.find(headings.EDGE_TYPE), DEFAULT_TYPE, None, {}
    if type_ is not None and rows.table.columns[type_].null_count == len(rows.table):
        # Gephi may leave `Type` blank, and put the relation in `Label`.
        type_ = header.find(headings.EDGE_TYPE[1:])
    elif type_ is not None and (said := _directions(rows.table.text(type_))):
        direction, type_ = type_, header.find(headings.EDGE_TYPE[1:])
        if UNDIRECTED in said:
            is_undirected = pc.equal(pc.utf8_lower(rows.table.text(direction)), UNDIRECTED)
            marks = {UNDIRECTED: pc.if_else(is_undirected, True, None)}
            default = CONNECTED_TO if len(said) == 1 else default
    elif headerless.is_undirected(file):
        default, marks = CONNECTED_TO, {UNDIRECTED: pa.chunked_array([pa.repeat(True, len(rows.table))])}
    source_label, target_label = (header.find([f"{header[end]}_label"]) for end in (source, target))
    batches = edge_batches(
        file,
        (rows.text(source_label), rows.text(source)),
        or_default(file, rows.text(type_), default, "type"),
        (rows.text(target_label), rows.text(target)),
        rows.properties({source, target, type_, direction, source_label, target_label})
        | marks
        | rows.origins,
    )
    return file.source(batches=batches)


def _directions(types: Column) -> set[str]:
    """What Gephi's `Type` column says of whether edges are directed, if this is one."""
    known = {"directed", UNDIRECTED}
    if not {str(value).lower() for value in types.slice(0, 100).to_pylist()} <= known:
        return set()
    return {str(value).lower() for value in types.unique().to_pylist()}


def _nodes(file: File) -> Source:
    columns = (headings.NODE_KEY, ["label"], [NAME], [headings.NEEDS])
    key, label, name, needs = map(file.header.find, columns)
    rows = Rows(file, [key or 0])
    keys = rows.table.text(key or 0)
    properties = rows.properties({key, label, name, needs})
    if name is None and label is not None and _holds_names(rows, label):
        file.assume("nearly every row has a label of its own, so that column holds names")
        name, label = label, None
    elif name is None and label is not None and len(rows.table.text(label).unique()) == len(keys) > 2:
        file.assume(
            f"each row has a label of its own; if those are names, change {file.header[label]} to name"
        )
    service = _service_column(rows)
    if name is None and service is not None:
        file.assume(f"nodes are named by the column {file.header[service]}")
        name = service
    properties = named(properties, file) if name is None else {**properties, NAME: rows.text(name)}
    labels = or_default(file, rows.text(label), DEFAULT_LABEL, "label")
    batches = list(node_batches(file, labels, keys, properties))
    warn_of_repeats(file, batches)
    for pattern, what in headings.MEANT_AS:
        if label is None and pattern.search(file.stem):
            file.warn(f"its rows are plain nodes, and not {what}")
    needed = list(need_edges(rows, labels, keys))
    # In a table of people, `team` is no owner.
    if not isinstance(labels, str | None):
        is_service = pc.or_(pc.equal(labels, SERVICE), _has_dependencies(labels, needed))
        owners = list(owner_edges(rows, labels, keys, only=is_service))
    elif needed or service is not None or _SERVICES_NAME.search(file.stem):
        owners = list(owner_edges(rows, labels, keys))
    else:
        owners = []
    return file.source(batches=[*batches, *needed, *owners])


def _service_column(rows: Rows) -> int | None:
    """Where a table numbers its services, the column that names a different one in each row."""
    header = rows.table.header
    position = header.find(headings.SERVICE_KEY)
    if (
        position is None
        or header.has(NAME_COLUMNS)
        or not header.has([*headings.TIER, *headings.DEPENDENCIES])
    ):
        return None
    return position if pc.count_distinct(rows.table.text(position)).as_py() == len(rows.table) else None


def _has_dependencies(labels: Column, needed: list[EdgeBatch]) -> Column:
    """For each row, whether any with its label needs something."""
    return pc.is_in(labels, pa.array([batch.source_label for batch in needed], pa.string()))


def _holds_names(rows: Rows, position: int) -> bool:
    """Kinds repeat. A short table can't show that, so it must be headed and numbered as Gephi's are."""
    sample = rows.table.text(position).slice(0, 1_000)
    ids = rows.table.columns[0].slice(0, _MANY_LABELS).to_pylist()
    is_gephi = rows.table.header[:2] == ("Id", "Label") and all(str(id_).lstrip("n").isdigit() for id_ in ids)
    return len(sample.unique()) > max(1 if is_gephi else _MANY_LABELS, 0.9 * len(sample))


def _is_edges(file: File) -> bool:
    ends = headings.ends_in(file.header)
    if ends is None:
        return False
    # `from` and `to` that hold dates are a period, not two ends.
    is_from = file.header[ends[0]].lower().startswith("from")
    sample = file.layout.sample[:1] if file.layout and is_from else ()
    return not any(_DATE.match(cell) for row in sample for cell in row[ends[0] : ends[0] + 1])


def _is_nodes(file: File) -> bool:
    return file.header.has(headings.NODE_KEY)


def _is_triples(file: File) -> bool:
    return file.layout is not None and file.layout.is_headerless and file.header.has(["type"])


FORMATS = (
    Format("triples", read=read, is_table=_is_triples, priority=-1),
    Format(
        "edges",
        title="tables",
        read=read,
        is_table=_is_edges,
        suffixes=headerless.EDGE_LIST_SUFFIXES,
        priority=-2,
    ),
    Format("nodes", read=read, is_table=_is_nodes, priority=-3),
)
