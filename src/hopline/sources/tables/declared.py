"""What neo4j-admin and Gremlin CSV share: headings such as `dist:int`, and edges that give only ids."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from hopline.core.batches import KEY, NodeBatch
from hopline.core.columns import column as column_of
from hopline.core.columns import stored
from hopline.sources.options import find_zone
from hopline.sources.tables.table_batches import Kind
from hopline.sources.tables.table_rows import Column, Columns, Rows

_TYPED = re.compile(r"(.*?):\s*(\w+)(?:\((?:single|set)\)|\{.*\})?(\[\])?")
_INTEGERS = ("int", "integer", "long", "short", "byte")
_CASTS = {**dict.fromkeys(_INTEGERS, pa.int64()), "float": pa.float64(), "double": pa.float64()}
_CASTS |= {"boolean": pa.bool_(), "bool": pa.bool_()}
_TIMES = ("date", "datetime", "localdatetime")
_TEXTS = ("string", "char", "point", "duration", "time", "localtime")


def declared_properties(rows: Rows, used: Collection[int | None]) -> Columns:
    """Every other column, in the type that its heading declares. One that declares none is text."""
    found: Columns = {}
    for position, heading in enumerate(rows.table.header):
        match = _TYPED.fullmatch(heading)
        name, type_ = (match[1], match[2].lower()) if match else (heading, "string")
        if (
            position in used
            or type_ == "ignore"
            or rows.table.columns[position].null_count == len(rows.table)
        ):
            continue
        if type_ == "vector":
            rows.add(found, rows.property_name(name, position), _lists(rows, position, "double"))
            continue
        if type_ not in (*_CASTS, *_TIMES, *_TEXTS):
            name, type_ = heading, "string"
        values = _lists(rows, position, type_) if match and match[3] else _scalars(rows, position, type_)
        rows.add(found, rows.property_name(name, position), values)
    return found


def _scalars(rows: Rows, position: int, type_: str) -> Column:
    cells = rows.table.columns[position]
    if cells.type != pa.string():
        return stored(cells)
    if type_ in _TEXTS:
        return cells
    if type_ in _TIMES:
        zone = re.search(r"{\s*timezone\s*:\s*['\"]?([\w/+-]+)", rows.table.header[position])
        return replace(rows.typist, zone=find_zone(zone[1]) if zone else rows.typist.zone).typed(position)
    try:
        return _without_nan(cells.cast(_CASTS[type_]))
    except pa.ArrowInvalid:
        respelled = rows.typist.typed(position)  # It may have a decimal comma, or be 12.0.
    try:
        return respelled.cast(_CASTS[type_])
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        raise _not_of_type(rows, position, type_, cells) from None


def _without_nan(values: Column) -> Column:
    return pc.if_else(pc.is_nan(values), None, values) if values.type == pa.float64() else values


def _lists(rows: Rows, position: int, type_: str) -> Column:
    cells = rows.table.columns[position]
    if cells.type != pa.string():
        return stored(cells)
    # Pipes are the usual choice where the default, a semicolon, won't do. In text they may be only text.
    may_be_piped = type_ in _CASTS or rows.table.delimiter != ","
    is_piped = may_be_piped and not pc.any(pc.match_substring(cells, ";")).as_py()
    cells = pc.replace_substring(cells, "|", ";") if is_piped else cells
    # Gremlin CSV writes a semicolon within an item as `\;`.
    divided = pc.replace_substring(pc.replace_substring(cells, ";", "\x1f"), "\\\x1f", ";")
    lists = pc.split_pattern(divided, "\x1f")
    try:
        lists = lists.cast(pa.list_(_CASTS.get(type_, pa.string())))
    except pa.ArrowInvalid:
        raise _not_of_type(rows, position, type_, cells) from None
    return pa.chunked_array([column_of(lists.to_pylist())]) if type_.startswith("bool") else lists


def _not_of_type(rows: Rows, position: int, type_: str, cells: Column) -> Exception:
    def fits(text: str) -> bool:
        try:
            pa.array(text.split(";")).cast(_CASTS[type_])
        except pa.ArrowInvalid:
            return False
        return True

    odd = next((text for text in cells.drop_null().unique().to_pylist() if not fits(text)), None)
    odd = odd or cells.filter(pc.match_substring(cells, ";"))[0].as_py()
    cause = f"In {rows.table.header[position]}, {odd[:40]!r} is not of the type {type_}."
    return rows.table.error(pc.index(cells, odd).as_py(), cause)


def labels_of(keys: Column, nodes: Sequence[NodeBatch]) -> Kind:
    """The label of each key's node; null, for the store to resolve, where these batches don't hold it."""
    if not nodes:
        return None
    known = pa.concat_arrays([chunk for batch in nodes for chunk in batch.table[KEY].chunks])
    labels = pa.concat_arrays([pa.repeat(batch.label, len(batch.table)) for batch in nodes])
    return pc.take(labels, pc.index_in(keys, known))


def split_labels(cells: Column, separator: str) -> tuple[Column, Column | None]:
    """Each row's first label; and all of them, where a row has several."""
    lists = pc.split_pattern(pc.utf8_trim(cells, separator), separator)
    several = pc.greater(pc.list_value_length(lists), 1)
    return pc.list_element(lists, 0), pc.if_else(several, lists, None) if pc.any(several).as_py() else None
