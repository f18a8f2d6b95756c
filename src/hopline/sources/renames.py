"""Gives nodes other labels or keys in a source that has already been read."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping

import pyarrow as pa
import pyarrow.compute as pc

from hopline.core.batches import FROM, KEY, NAME, TO, Batch, EdgeBatch, End, Node, NodeBatch, Source, batched
from hopline.sources.already_loaded import nodes_in

Renames = Mapping[End, End]
"""An end with no label, on the left, matches any label; on the right, it keeps the one it had."""


def rename_ends(source: Source, renames: Renames) -> bool:
    """Unlike `rename`, it leaves every node its name. Returns whether the source has any of the nodes."""
    nodes = list(nodes_in(source)) if renames else []
    if not any(node.end in renames for node in nodes):
        return False
    edges = [
        new for batch in source.batches if isinstance(batch, EdgeBatch) for new in _renamed(batch, renames)
    ]
    ends = ((node, renames.get(node.end, node.end)) for node in nodes)
    moved = (Node(str(end.label), end.key, node.name or node.key, node.properties) for node, end in ends)
    source.batches = [*batched(moved), *edges]
    return True


def rename(sources: list[Source], renames: Renames) -> None:
    if renames:
        for source in sources:
            source.batches = [new for batch in source.batches for new in _renamed(batch, renames)]


def _renamed(batch: Batch, renames: Renames) -> Iterator[Batch]:
    if isinstance(batch, NodeBatch):
        for label, table in _rekeyed(batch.table, KEY, batch.label, renames):
            yield NodeBatch(label or batch.label, table)
        return
    for source_label, half in _rekeyed(batch.table, FROM, batch.source_label, renames):
        for target_label, table in _rekeyed(half, TO, batch.target_label, renames):
            yield EdgeBatch(source_label, batch.type, target_label, table)


def _rekeyed(
    table: pa.Table, column: str, label: str | None, renames: Renames
) -> Iterator[tuple[str | None, pa.Table]]:
    """The rows with new keys in a column, by the label that they then have."""
    by_label: dict[str | None, dict[str, str]] = defaultdict(dict)
    for old, new in sorted(renames.items(), key=lambda pair: pair[0].label is None):
        if old.label in (None, label):
            by_label[new.label or label][old.key] = new.key
    for new_label, keys in by_label.items():
        positions = pc.index_in(table[column], pa.array(keys, pa.string()))
        if positions.null_count == len(table):
            continue
        moved, table = table.filter(positions.is_valid()), table.filter(positions.is_null())
        new_keys = pc.take(pa.array(keys.values(), pa.string()), positions.drop_null())
        if column == KEY and NAME in moved.column_names:
            names = pc.if_else(pc.equal(moved[NAME], moved[KEY]), new_keys, moved[NAME])
            moved = moved.set_column(moved.column_names.index(NAME), NAME, names)
        yield new_label, moved.set_column(moved.column_names.index(column), column, new_keys)
    if len(table):
        yield label, table
