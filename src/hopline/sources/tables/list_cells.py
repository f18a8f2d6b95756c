"""Cells that list several things."""

from __future__ import annotations

import re

import pyarrow as pa
import pyarrow.compute as pc

ANY_SEPARATOR = r"[;,|\n]"

_GAP = re.compile(r"[-–—?]*|n/a|tb[acd]|none|nobody|unassigned|vacant", re.IGNORECASE)


def names_in(cell: str, separator: str = ANY_SEPARATOR) -> list[str]:
    """What a cell lists, perhaps as JSON, Python or YAML would, without what only stands for a gap."""
    cell = cell.replace("\u00a0", " ")
    names = re.split(rf"(?:{separator})(?![^()]*\))", cell)  # Not inside brackets.
    if re.fullmatch(r"""\[(["'].*|[^][]*)\]""", cell, re.DOTALL):
        names = [name for _, name in re.findall(r"""(["'])(.*?)\1""", cell)] or cell[1:-1].split(",")
    return [name for name in map(str.strip, names) if not _GAP.fullmatch(name)]


def listed_names(column: pa.ChunkedArray) -> tuple[pa.ChunkedArray, pa.Array]:
    """Each name that the cells list, and the row that it is from."""
    if pa.types.is_list(column.type):
        return _items(column.combine_chunks().cast(pa.list_(pa.string())))
    cells = column.combine_chunks().dictionary_encode()
    lists = pa.array([names_in(cell) for cell in cells.dictionary.to_pylist()], pa.list_(pa.string()))
    return _items(lists.take(cells.indices))


def listed_keys(column: pa.ChunkedArray, separator: str) -> tuple[pa.ChunkedArray, pa.Array]:
    """Each key that the cells list, and the row that it is from. Unlike a name, any text may be a key."""
    return _items(pc.split_pattern(column.combine_chunks(), separator))


def _items(lists: pa.Array) -> tuple[pa.ChunkedArray, pa.Array]:
    items = pc.utf8_trim_whitespace(pc.list_flatten(lists))
    filled = pc.not_equal(items, "")
    return pa.chunked_array([items.filter(filled)]), pc.list_parent_indices(lists).filter(filled)
