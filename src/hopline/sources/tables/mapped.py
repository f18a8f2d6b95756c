"""Ordinary tables, turned into nodes and edges by a mapping in the configuration."""

from __future__ import annotations

import re
from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from hopline.core.batches import NAME, Batch, Source
from hopline.core.errors import FileError, did_you_mean
from hopline.sources.file import File
from hopline.sources.options import KeyColumn, Link, TableMapping
from hopline.sources.tables.headings import mapping_for
from hopline.sources.tables.rows import Column, Columns, Rows, edge_batches, exploded, named, node_batches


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
    properties = _properties(rows, mapping, {one, other})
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
    keys = pc.binary_join_element_wise(*map(rows.text, key_columns), "/")
    properties = _properties(rows, mapping, {*key_columns, *links, *([] if name is None else [name])})
    properties = named(properties, file) if name is None else {**properties, NAME: rows.text(name)}
    yield from node_batches(file, mapping.label, keys, properties)
    for position, link in links.items():
        yield from _links(file, str(mapping.label), keys, link, rows.table.text(position))


def _links(file: File, label: str, keys: Column, link: Link, cells: Column) -> Iterator[Batch]:
    if link.separator:
        cells, from_rows = exploded(cells, re.escape(link.separator))
        keys = keys.take(from_rows)
    # A table that isn't normalised repeats a row's key, and with it the same link.
    pairs = (
        pa.table({"own": keys, "other": cells})
        .drop_null()
        .group_by(["own", "other"], use_threads=False)
        .aggregate([])
    )
    ends = [(label, pairs["own"]), (link.label, pairs["other"])]
    source, target = reversed(ends) if link.reverse else ends
    return edge_batches(file, source, link.type, target, {})
