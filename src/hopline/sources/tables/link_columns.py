"""The columns of a table of things that stand for edges: what each row needs, and who owns it."""

from __future__ import annotations

from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from hopline.core.batches import EdgeBatch
from hopline.files.table import folded
from hopline.sources.tables import headings
from hopline.sources.tables.list_cells import listed_names
from hopline.sources.tables.table_batches import Kind, edge_batches
from hopline.sources.tables.table_rows import Column, Columns, Rows
from hopline.sources.vocabulary import DEPENDS_ON, OWNS, PERSON, TEAM

_EMAIL = r"^[^@\s]+@[^@\s]+$"


def need_edges(rows: Rows, labels: Kind, keys: Column) -> Iterator[EdgeBatch]:
    header = rows.table.header
    if (position := header.find(headings.DEPENDENCIES)) is None:
        return
    # Under another heading, such as `dependencies`, numbers are counts and not ids.
    if folded(header[position]) != folded(headings.NEEDS) and not holds_names(rows, position):
        return
    targets, from_rows = listed_names(rows.lists(position))
    source, origins = _of_rows(rows, labels, keys, from_rows)
    yield from edge_batches(rows.file, source, DEPENDS_ON, (None, targets), origins)


def owner_edges(rows: Rows, labels: Kind, keys: Column, only: Column | None = None) -> Iterator[EdgeBatch]:
    """An edge from each owner, of all rows or `only` some. An owner is a team, or a person if it is an email."""
    header = rows.table.header
    if (position := header.find(headings.OWNER)) is None or not holds_names(rows, position):
        return
    owners, from_rows = listed_names(rows.lists(position))
    pairs = pa.table({"owner": owners, "key": keys.take(from_rows), "row": from_rows})
    pairs = pairs.filter(pc.not_equal(pc.utf8_lower(owners), "unknown"))
    if only is not None:
        pairs = pairs.filter(only.take(pairs["row"]))
    firsts = pairs.group_by(["owner", "key"], use_threads=False).aggregate([("row", "min")])
    if len(firsts):
        rows.file.assume(f"the column {header[position]} names the owners")
        kinds = pc.if_else(pc.match_substring_regex(firsts["owner"], _EMAIL), PERSON, TEAM)
        target, origins = _of_rows(rows, labels, keys, firsts["row_min"])
        yield from edge_batches(rows.file, (kinds, firsts["owner"]), OWNS, target, origins)


def holds_names(rows: Rows, position: int) -> bool:
    """Whether a column has more than numbers, or yes and no."""
    column = rows.table.columns[position]
    if column.type != pa.string():
        return bool(pa.types.is_list(column.type) and pa.types.is_string(column.type.value_type))
    is_plain = pc.match_substring_regex(column, r"^([\d.,]+|yes|no|true|false|n/a|-)$", ignore_case=True)
    return not pc.all(is_plain, min_count=0).as_py()


def _of_rows(rows: Rows, labels: Kind, keys: Column, taken: pa.Array) -> tuple[tuple[Kind, Column], Columns]:
    """Some rows as ends of edges, and where each is written."""
    own = labels if labels is None or isinstance(labels, str) else labels.take(taken)
    return (own, keys.take(taken)), {name: column.take(taken) for name, column in rows.origins.items()}
