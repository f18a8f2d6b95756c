"""Properties as Arrow columns.

A column is text, integer, float, boolean, date, UTC timestamp, or a list of one of the first three.
Anything else, and any column whose values differ in kind, is `MIXED`: each value in its tagged form.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from datetime import date, datetime
from typing import Any

import pyarrow as pa

from hopline.core.errors import HoplineError
from hopline.core.values import Properties, decode, encodable, encode, in_utc

MIXED = pa.binary()
TIMESTAMP = pa.timestamp("us", tz="UTC")

_SCALARS = {
    str: pa.string(),
    int: pa.int64(),
    float: pa.float64(),
    bool: pa.bool_(),
    date: pa.date32(),
    datetime: TIMESTAMP,
}
_LISTS: dict[type, pa.DataType] = {kind: pa.list_(_SCALARS[kind]) for kind in (str, int, float)}
_STORED = {*_SCALARS.values(), *_LISTS.values(), MIXED}


def column(values: Sequence[Any]) -> pa.Array:
    """The narrowest column that holds all the values unchanged. `None` is a missing value."""
    present = [value for value in values if value is not None]
    kind = _common_kind(present)
    if kind is list:
        arrow_type = _LISTS.get(_common_kind(item for value in present for item in value))
    else:
        arrow_type = _SCALARS.get(kind)
    if kind is datetime:
        values = [value and in_utc(value) for value in values]
    if arrow_type is not None:
        try:
            return pa.array(values, arrow_type)
        except (OverflowError, pa.ArrowInvalid, UnicodeEncodeError):
            pass  # Such as an integer past 64 bits, which only the tagged form keeps.
    return _mixed(values)


def _common_kind(values: Iterable[Any]) -> type:
    kinds = set(map(type, values)) or {str}
    if kinds == {int, float}:
        return float
    return kinds.pop() if len(kinds) == 1 else object


def _mixed(values: Iterable[Any]) -> pa.Array:
    return pa.array([None if value is None else encode(value) for value in values], MIXED)


def values_of(array: pa.Array | pa.ChunkedArray) -> list[Any]:
    """The column's values as Python objects."""
    values: list[Any] = array.to_pylist()
    return [value and decode(value) for value in values] if array.type == MIXED else values


def stored(array: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    """A column from elsewhere, such as Parquet, in one of the stored types. Its binary values are bytes."""
    kind = array.type
    if kind in _STORED and kind != MIXED:
        return array
    for belongs, target in (
        (pa.types.is_signed_integer, pa.int64()),
        (pa.types.is_floating, pa.float64()),
        (pa.types.is_large_string, pa.string()),
        (pa.types.is_timestamp, TIMESTAMP),
    ):
        if belongs(kind):
            return array.cast(target, safe=False)
    return column(array.to_pylist())


def table_of(rows: Sequence[Properties]) -> pa.Table:
    names = dict.fromkeys(name for row in rows for name in row)
    if broken := [encodable(name) for name in map(str, names) if encodable(name) != name]:
        raise HoplineError(f"The property name '{broken[0]}' is not valid Unicode.")
    return pa.table({name: column([row.get(name) for row in rows]) for name in names})


def rows_of(table: pa.Table) -> list[dict[str, Any]]:
    """Each row's values, leaving out the missing ones."""
    rows: list[dict[str, Any]] = [{} for _ in range(table.num_rows)]
    for name, array in zip(table.column_names, table.columns, strict=True):
        for row, value in zip(rows, values_of(array), strict=True):
            if value is not None:
                row[name] = value
    return rows


def unify(tables: Sequence[pa.Table]) -> list[pa.Table]:
    """The tables with the same columns, in the same order and of the same types."""
    found: dict[str, dict[int, pa.ChunkedArray]] = {}
    for position, table in enumerate(tables):
        for name, array in zip(table.column_names, table.columns, strict=True):
            if array.null_count < len(array):
                found.setdefault(name, {})[position] = array
    unified: list[dict[str, pa.Array]] = [{} for _ in tables]
    for name, arrays in found.items():
        alike = dict(zip(arrays, _alike(list(arrays.values())), strict=True))
        kind = next(iter(alike.values())).type
        for position, table in enumerate(tables):
            unified[position][name] = alike[position] if position in alike else pa.nulls(len(table), kind)
    return [pa.table(columns) for columns in unified]


def _alike(arrays: list[pa.ChunkedArray]) -> list[pa.Array | pa.ChunkedArray]:
    kinds = {array.type for array in arrays}
    if len(kinds) == 1 and MIXED not in kinds:
        return arrays
    # Going through the values also narrows a mixed column whose odd values have gone.
    whole = column([value for array in arrays for value in values_of(array)])
    pieces, start = [], 0
    for array in arrays:
        pieces.append(whole.slice(start, len(array)))
        start += len(array)
    return pieces


def stack(tables: Sequence[pa.Table]) -> pa.Table:
    """The rows of all the tables as one. Columns that hold no value are dropped."""
    return pa.concat_tables(unify(tables))
