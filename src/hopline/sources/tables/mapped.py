"""Ordinary tables, turned into nodes and edges by a mapping in the configuration."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import PurePosixPath

import pyarrow as pa
import pyarrow.compute as pc

from hopline.core.batches import NAME, Batch, Source
from hopline.core.errors import FileError, did_you_mean
from hopline.sources.file import File
from hopline.sources.format import Format
from hopline.sources.options import ForeignKey, KeyColumn, TableMapping
from hopline.sources.tables.list_cells import listed_keys
from hopline.sources.tables.table_batches import edge_batches, named, node_batches, warn_of_repeats
from hopline.sources.tables.table_rows import Column, Columns, Rows
from hopline.sources.vocabulary import some

_NO_KEY = ("NULL", "\\N", "#N/A", "N/A", "n/a", "-")
"""What databases, spreadsheets and people write in a foreign key that points nowhere."""


def read(file: File) -> Source:
    mapping = mapping_for(file)
    assert mapping is not None
    if mapping.source and mapping.target:
        return file.source(batches=_edges(file, mapping, mapping.source, mapping.target))
    return file.source(batches=_nodes(file, mapping))


def _position(file: File, column: str) -> int:
    if (position := file.header.find([column])) is None:
        cause = f"Its mapping names {column}, which is not a column. {did_you_mean(column, file.header)}"
        raise FileError(file.path, cause, file.header_line)
    return position


def _properties(rows: Rows, mapping: TableMapping, used: set[int]) -> Columns:
    if mapping.properties is None:
        return rows.properties(used)
    wanted = {_position(rows.file, column) for column in mapping.properties}
    return rows.properties(set(range(len(rows.file.header))) - wanted)


def _edges(file: File, mapping: TableMapping, source: KeyColumn, target: KeyColumn) -> Iterator[Batch]:
    one, other = _position(file, source.column), _position(file, target.column)
    rows = Rows(file, [one, other])
    properties = _properties(rows, mapping, {one, other}) | rows.origins
    return edge_batches(
        file, (source.label, rows.text(one)), mapping.type, (target.label, rows.text(other)), properties
    )


def _nodes(file: File, mapping: TableMapping) -> Iterator[Batch]:
    key_columns = [
        _position(file, one) for one in ([mapping.key] if isinstance(mapping.key, str) else mapping.key)
    ]
    links = {_position(file, column): link for column, link in mapping.links.items()}
    name = _position(file, mapping.name) if mapping.name else file.header.find([NAME])
    rows = Rows(file, key_columns)
    keys = _keys(rows, key_columns)
    properties = _properties(rows, mapping, {*key_columns, *links, *([] if name is None else [name])})
    properties = named(properties, file) if name is None else {**properties, NAME: rows.text(name)}
    nodes = list(node_batches(file, mapping.label, keys, properties))
    warn_of_repeats(file, nodes)
    yield from nodes
    for position, link in links.items():
        yield from link_batches(rows, str(mapping.label), keys, link, _foreign_keys(rows, position))


def _keys(rows: Rows, positions: list[int]) -> Column:
    parts = [rows.table.text(position) for position in positions]
    keys = pc.binary_join_element_wise(*parts, "/")
    if len(parts) > 1 and pc.count_distinct(keys) != pc.count_distinct(
        pc.binary_join_element_wise(*parts, "\0")
    ):
        raise rows.file.error(
            "Two rows' key columns differ, but are the same once joined with /. Add a key column."
        )
    return keys


def _foreign_keys(rows: Rows, position: int) -> Column:
    cells = rows.table.text(position)
    is_gap = pc.is_in(cells, pa.array(_NO_KEY))
    if gaps := cells.filter(is_gap).unique().to_pylist():
        rows.file.assume(f"in {rows.table.header[position]}, there is no link for {some(map(repr, gaps))}")
    return pc.if_else(is_gap, None, cells)


def link_batches(rows: Rows, label: str, keys: Column, link: ForeignKey, cells: Column) -> Iterator[Batch]:
    own = pa.table({"own": keys, **rows.origins})
    if link.separator:
        cells, from_rows = listed_keys(cells, link.separator)
        own = own.take(from_rows)
    # A table that isn't normalised repeats a row's key, and with it the same link.
    pairs = (
        own.append_column("other", cells)
        .drop_null()
        .group_by(["own", "other"], use_threads=False)
        .aggregate([(name, "min") for name in rows.origins])
    )
    origins = {name: pairs[f"{name}_min"] for name in rows.origins}
    ends = [(label, pairs["own"]), (link.label, pairs["other"])]
    source, target = reversed(ends) if link.reverse else ends
    return edge_batches(rows.file, source, link.type, target, origins)


def mapping_for(file: File) -> TableMapping | None:
    paths = [one.known_path.as_posix().lower() for one in (file, file.whole) if one]
    names = [PurePosixPath(name) for path in paths for name in (path, path.removesuffix(".gz"))]
    for pattern, mapping in file.options.tables.items():
        if any(name.match(pattern.lower() or "?") for name in names):
            return mapping
    return None


def is_mapped(file: File) -> bool:
    mapping = mapping_for(file)
    if mapping is None:
        return False
    keys = [mapping.key] if isinstance(mapping.key, str) else mapping.key
    columns = [*keys, *(end.column for end in (mapping.source, mapping.target) if end)]
    return file.header.has(*([column] for column in columns))


FORMATS = (Format("table", read=read, is_table=is_mapped, priority=6),)
