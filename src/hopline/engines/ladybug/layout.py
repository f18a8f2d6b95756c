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

from hopline.core.batches import FROM, OWN_COLUMNS, TO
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
class Table:
    name: str
    columns: dict[str, tuple[str, str]] = field(default_factory=dict)
    """For each property, its column's name and type."""
    pairs: list[list[str]] = field(default_factory=list)
    """The source and target labels of a relation's edges."""

    def fits(self, rows: pa.Table) -> bool:
        known = [item for item in rows.schema if item.name in self.columns]
        return all(self.columns[item.name][1] == _TYPE_NAMES[item.type] for item in known)

    def add_columns(self, rows: pa.Table) -> list[str]:
        """Gives a column to each property that has none, and returns those properties."""
        new = [name for name in rows.column_names if name not in self.columns and name not in (FROM, TO)]
        taken = {*_RESERVED_COLUMNS, *(column.lower() for column, _ in self.columns.values())}
        # Ours first, then `name` before `Name`.
        for name in sorted(new, key=lambda name: (name not in OWN_COLUMNS, not name.islower())):
            column = _free_name(name, _BAD_IN_COLUMN, taken)
            taken.add(column.lower())
            self.columns[name] = (column, _TYPE_NAMES[rows.schema.field(name).type])
        return [name for name in self.columns if name in new]

    def declared_type(self, name: str) -> str:
        return self.columns[name][1].replace("MIXED", "STRING")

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
class Layout:
    nodes: dict[str, Table] = field(default_factory=dict)
    edges: dict[str, Table] = field(default_factory=dict)

    def new_table(self, name: str) -> Table:
        taken = {table.name.lower() for table in (*self.nodes.values(), *self.edges.values())}
        return Table(_free_name(name, _BAD_IN_TABLE, {*taken, "_hoplinerecord"}))

    def as_json(self) -> dict[str, Any]:
        # Lists, since the order of the columns matters and stored maps are sorted.
        return {
            part: [
                [name, table.name, list(table.columns.items()), table.pairs] for name, table in tables.items()
            ]
            for part, tables in vars(self).items()
        }

    @staticmethod
    def from_json(saved: dict[str, Any]) -> Layout:
        def tables(part: str) -> dict[str, Table]:
            return {name: Table(table, dict(columns), pairs) for name, table, columns, pairs in saved[part]}

        return Layout(tables("nodes"), tables("edges"))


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
