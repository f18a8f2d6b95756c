"""Gives nodes other labels or keys in a source that has already been read."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping

import pyarrow as pa
import pyarrow.compute as pc

from hopline.core.batches import (
    DEFAULT_LABEL,
    FROM,
    KEY,
    NAME,
    TO,
    Batch,
    EdgeBatch,
    End,
    Node,
    NodeBatch,
    Source,
    batched,
)
from hopline.facts.ends import given_labels
from hopline.sources.already_loaded import nodes_in
from hopline.sources.vocabulary import END_LABELS, TEAM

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


def ends_among(source: Source, ends: Collection[End]) -> Iterator[End]:
    """Those of the ends that the source has, as nodes or at an end of an edge."""
    labels = {end.label for end in ends}
    for batch in source.batches:
        columns = (
            {KEY: batch.label}
            if isinstance(batch, NodeBatch)
            else {FROM: batch.source_label, TO: batch.target_label}
        )
        for column, label in columns.items():
            keys = batch.table[column].unique().to_pylist() if label in labels else ()
            yield from (End(label, key) for key in keys if End(label, key) in ends)


def implied_labels(source: Source, batch: EdgeBatch) -> Iterator[str | None]:
    """For each end that the source didn't label, the label that the edges' type implies. None for any other.

    In a stored source such an end has the label that the store found: the default if nothing had its name, or
    `Team` if only a team did.
    """
    ends = {"source": batch.source_label, "target": batch.target_label}
    for (side, label), usual in zip(ends.items(), END_LABELS.get(batch.type, (None, None)), strict=True):
        was_found = source.details.get("unlabelled") and [batch.type, side, label] not in source.details.get(
            "labelled", ()
        )
        is_open = label is None or (was_found and label != usual and label in (DEFAULT_LABEL, TEAM))
        yield usual if is_open else None


def label_ends(source: Source, ends: Collection[End]) -> bool:
    """Gives edges' ends their implied label, where that makes one of `ends`. Returns whether there were any."""
    by_label: dict[str | None, dict[End, End]] = defaultdict(dict)
    for end in ends:
        by_label[end.label][End(None, end.key)] = end
    batches: list[Batch] = []
    is_changed = False
    for batch in source.batches:
        if isinstance(batch, NodeBatch):
            batches.append(batch)
            continue
        starts, targets = (by_label[label] for label in implied_labels(source, batch))
        for start, half in _rekeyed(batch.table, FROM, batch.source_label, starts):
            for target, table in _rekeyed(half, TO, batch.target_label, targets):
                batches.append(EdgeBatch(start, batch.type, target, table))
                is_changed = is_changed or (start, target) != (batch.source_label, batch.target_label)
    if is_changed and not source.details.get("unlabelled"):
        # As for labels that the store finds itself, so that it goes on moving the ends that match nothing.
        source.details |= {"unlabelled": True, "labelled": given_labels(source)}
    source.batches = batches
    return is_changed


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
