"""A graph's facts as Arrow tables, and who asserted each.

Beside its properties a row has `SOURCE`, the number of the one source that asserts it, or `CLAIMS`, which
lists `[number, properties]` for each of several. A node with neither is bare: only edges mention it.
An edge's `FILE` and `LINE` are beside its `SOURCE`, or else among the properties of each of its `CLAIMS`.
A column that would hold no value is left out.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from hopline.core.batches import CLAIMS, FROM, KEY, OWN_COLUMNS, SOURCE, TO, Batch, EdgeBatch, NodeBatch
from hopline.core.schema import Triple
from hopline.core.values import decode

Subject = str | Triple
"""What a table holds: the nodes of a label, or the edges of a triple."""


@dataclass(frozen=True)
class Facts:
    nodes: Mapping[str, pa.Table] = field(default_factory=dict)
    """By label, with `KEY` and `NAME`. No table is empty."""
    edges: Mapping[Triple, pa.Table] = field(default_factory=dict)
    """With `FROM` and `TO`. Tables of one type agree on the types of their columns."""

    @staticmethod
    def of(tables: Mapping[Subject, pa.Table]) -> Facts:
        """The facts in those of the tables that aren't empty."""
        return Facts(
            {label: table for label, table in tables.items() if isinstance(label, str) and len(table)},
            {triple: table for triple, table in tables.items() if isinstance(triple, Triple) and len(table)},
        )

    @property
    def tables(self) -> dict[Subject, pa.Table]:
        return dict([*self.nodes.items(), *self.edges.items()])

    def batches(self) -> list[Batch]:
        return [
            *(NodeBatch(label, table) for label, table in self.nodes.items()),
            *(EdgeBatch(*triple, table) for triple, table in self.edges.items()),
        ]


class Claim(NamedTuple):
    """What one source says of an edge."""

    source: str
    said: dict[str, Any]


def claims_in(row: Mapping[str, Any], names: Collection[str], sources: Mapping[int, str]) -> list[Claim]:
    """What each source says in these columns of a stored row. Another program's claim has no source name."""
    if CLAIMS not in row:
        return [
            Claim(sources.get(row.get(SOURCE, 0), ""), {name: row[name] for name in row if name in names})
        ]
    return [
        Claim(sources.get(number, ""), {name: value for name, value in said.items() if name in names})
        for number, said in decode(row[CLAIMS])
    ]


def property_names(table: pa.Table) -> list[str]:
    return [name for name in table.column_names if name not in OWN_COLUMNS]


def properties_in(row: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in row.items() if name not in OWN_COLUMNS}


def source_numbers(row: Mapping[str, Any]) -> list[int]:
    if CLAIMS in row:
        return [number for number, _ in decode(row[CLAIMS])]
    return [row[SOURCE]] if SOURCE in row else []


def with_column(table: pa.Table, name: str, values: pa.Array | pa.ChunkedArray) -> pa.Table:
    if name in table.column_names:
        return table.set_column(table.column_names.index(name), name, values)
    return table.append_column(name, values)


def without_columns(table: pa.Table, names: Iterable[str]) -> pa.Table:
    return table.drop_columns([name for name in names if name in table.column_names])


def column_or_nulls(table: pa.Table, name: str, kind: pa.DataType) -> pa.Array | pa.ChunkedArray:
    return table[name] if name in table.column_names else pa.nulls(len(table), kind)


def identities(table: pa.Table) -> pa.Table:
    """The columns that say which node or edge each row is about: its key, or its two ends."""
    return table.select([KEY] if KEY in table.column_names else [FROM, TO])


def distinct_identities(table: pa.Table) -> pa.Table:
    rows = identities(table)
    return identities(rows.group_by(rows.column_names, use_threads=False).aggregate([]))


def is_among(table: pa.Table, others: pa.Table) -> pa.ChunkedArray:
    """Which rows have the key, or the two ends, of some row of `others`."""
    if KEY in table.column_names:
        return pc.is_in(table[KEY], others[KEY])
    # Most rows usually fail on one end, which is much cheaper to test than both.
    possible = pc.is_in(table[FROM], others[FROM]).combine_chunks()
    found = pc.is_in(_both_ends(identities(table).filter(possible)), _both_ends(others))
    return pa.chunked_array([pc.replace_with_mask(possible, possible, found.combine_chunks())])


def _both_ends(edges: pa.Table) -> pa.ChunkedArray:
    # The length goes first, since a key may hold any separator.
    length = pc.binary_length(edges[FROM]).cast(pa.string())
    return pc.binary_join_element_wise(length, edges[FROM], edges[TO], " ")
