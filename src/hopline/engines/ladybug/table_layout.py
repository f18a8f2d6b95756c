"""Which table and column holds each label, type and property.

They keep their own names, so that Cypher reads naturally, unless Ladybug can't hold the name. It ignores
letter case, has one namespace for labels and types, and misreads some characters even in backticks.
"""

from __future__ import annotations

import json
import re
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa

from hopline.core.batches import FROM, NAME, OWN_COLUMNS, TO
from hopline.core.columns import MIXED, TIMESTAMP, values_of
from hopline.core.values import encode

_TYPE_NAMES = {
    pa.string(): "STRING",
    pa.int64(): "INT64",
    pa.float64(): "DOUBLE",
    pa.bool_(): "BOOLEAN",
    pa.date32(): "DATE",
    TIMESTAMP: "TIMESTAMP",
    pa.list_(pa.string()): "STRING[]",
    pa.list_(pa.int64()): "INT64[]",
    pa.list_(pa.float64()): "DOUBLE[]",
    MIXED: "MIXED",
}
_ARROW_TYPES = {name: kind for kind, name in _TYPE_NAMES.items()}

_BAD_IN_TABLE = re.compile(r"[.'\"\\\x00-\x1f]")
_BAD_IN_COLUMN = re.compile(r"[\\\x00-\x1f]|^\*$")
_RESERVED_COLUMNS = {
    *("_id", "_label", "_src", "_dst", "_nodes", "_rels", "_length", "_direction"),
    *("_row_offset", "_src_offset", "_dst_offset", "_place_holder"),
}


@dataclass
class LadybugTable:
    name: str
    columns: dict[str, tuple[str, str]] = field(default_factory=dict)
    """For each property, its column's name and type."""
    pairs: list[list[str]] = field(default_factory=list)
    """The source and target labels of a relation's edges."""

    def to_ladybug(self, rows: pa.Table, name: str) -> pa.Array | pa.ChunkedArray:
        kind = _ARROW_TYPES[self.columns[name][1]]
        values = rows[name] if name in rows.column_names else pa.nulls(len(rows), kind)
        if kind == MIXED:
            return pa.array([_mixed_text(value) for value in values_of(values)], pa.string())
        return values.cast(pa.timestamp("us")) if kind == TIMESTAMP else values

    def from_ladybug(self, values: pa.ChunkedArray, name: str) -> pa.Array | pa.ChunkedArray:
        kind = _ARROW_TYPES[self.columns[name][1]]
        if kind == MIXED:
            texts = values.to_pylist()
            return pa.array(
                [text if text is None or _is_json(text) else encode(text) for text in texts], MIXED
            )
        return values.cast(kind)


@dataclass
class TableLayout:
    nodes: dict[str, LadybugTable] = field(default_factory=dict)
    edges: dict[str, LadybugTable] = field(default_factory=dict)

    def new_table(self, name: str, rows: pa.Table) -> LadybugTable:
        """A table whose name is free, with a column for each property of the rows."""
        tables = {table.name.lower() for table in (*self.nodes.values(), *self.edges.values())}
        table = LadybugTable(_free_name(name, _BAD_IN_TABLE, tables))
        taken = set(_RESERVED_COLUMNS)
        for each in sorted(set(rows.column_names) - {FROM, TO}, key=_first_choice):
            column = _free_name(each, _BAD_IN_COLUMN, taken)
            taken.add(column.lower())
            table.columns[each] = (column, _type_name(rows.schema.field(each).type))
        return table

    @staticmethod
    def from_json(saved: dict[str, Any]) -> TableLayout:
        """As store format 1 kept it."""

        def tables(part: str) -> dict[str, LadybugTable]:
            return {
                name: LadybugTable(table, dict(columns), pairs) for name, table, columns, pairs in saved[part]
            }

        return TableLayout(tables("nodes"), tables("edges"))


def _type_name(kind: pa.DataType) -> str:
    # Not by hash, which tells equal types apart if they call a list's items differently.
    return next(name for known, name in _TYPE_NAMES.items() if known == kind)


def _first_choice(name: str) -> tuple[bool, bool, bool, str]:
    """The order of a table's columns, in which they pick their names: ours first, and `tier` before `Tier`."""
    return name not in OWN_COLUMNS, name != NAME, not name.islower(), name


def _free_name(wanted: str, bad: re.Pattern[str], taken: Collection[str]) -> str:
    name = safe = bad.sub("_", wanted) or "_"
    number = 1
    while name.lower() in taken:
        number += 1
        name = f"{safe}_{number}"
    return name


def _mixed_text(value: Any) -> str | None:
    """Plain text stays plain, so that Cypher can match it, unless it could be taken for JSON."""
    if value is None or (isinstance(value, str) and value.isprintable() and not _is_json(value)):
        return value
    return encode(value)


def _is_json(text: str) -> bool:
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True
