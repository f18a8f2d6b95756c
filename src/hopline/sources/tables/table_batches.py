"""Sorts a table's columns into batches of nodes and edges, one for each label or type."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from hopline.core.batches import FROM, KEY, NAME, TO, EdgeBatch, NodeBatch
from hopline.core.errors import FileError
from hopline.core.phrases import counted
from hopline.files.table import Header
from hopline.sources.file import File
from hopline.sources.tables.table_rows import Column, Columns
from hopline.sources.vocabulary import NAME_COLUMNS

Kind: TypeAlias = str | Column | None
"""A label or a type: one for all rows, or one for each."""

MOST_KINDS = 5_000
_FEW_KINDS = 16


def named(properties: Columns, file: File) -> Columns:
    """The properties with a `name`, taken from the likeliest column if there is none."""
    header = Header(properties)
    if (position := header.find(NAME_COLUMNS)) is not None:
        heading = header[position]
        if properties[heading].type not in (pa.string(), pa.int64()):
            return {key: column for key, column in properties.items() if key != NAME}
        if heading.lower() != NAME:
            file.assume(f"nodes are named by the column {heading}")
        # Where a table holds several labels, one may have a name and another a title.
        others = (properties[header[at]] for word in NAME_COLUMNS if (at := header.find([word])) is not None)
        texts = [column for column in others if column.type == pa.string()]
        return {**properties, NAME: pc.coalesce(properties[heading].cast(pa.string()), *texts)}
    parts = [
        properties[header[at]]
        for word in ("first_name", "last_name")
        if (at := header.find([word])) is not None
    ]
    if len(parts) == 2 and all(part.type == pa.string() for part in parts):
        file.assume("nodes are named by first and last name")
        return {**properties, NAME: pc.coalesce(pc.binary_join_element_wise(*parts, " "), *parts)}
    return properties


def node_batches(
    file: File, label: Kind, keys: Column, properties: Mapping[str, Column]
) -> Iterator[NodeBatch]:
    for (one,), table in _grouped(file, pa.table({KEY: keys, **properties}), [label]):
        yield NodeBatch(str(one), table)


def edge_batches(
    file: File,
    source: tuple[Kind, Column],
    type_: Kind,
    target: tuple[Kind, Column],
    properties: Mapping[str, Column],
) -> Iterator[EdgeBatch]:
    """Each end is its label and its keys."""
    whole = pa.table({FROM: source[1], TO: target[1], **properties})
    for (source_label, one, target_label), table in _grouped(file, whole, [source[0], type_, target[0]]):
        yield EdgeBatch(source_label, str(one), target_label, table)


def _grouped(
    file: File, table: pa.Table, kinds: Sequence[Kind]
) -> Iterator[tuple[list[str | None], pa.Table]]:
    """The rows for each combination of kinds, in their order, without the columns that they leave empty."""
    if not len(table):
        return
    choices = [
        [kind] if kind is None or isinstance(kind, str) else kind.unique().to_pylist() for kind in kinds
    ]
    if (most := max(map(len, choices))) > MOST_KINDS:
        cause = f"It has {most:,} different labels or types, and the limit is {MOST_KINDS:,}."
        raise FileError(file.path, f"{cause} If that column holds something else, rename it.")
    shape = tuple(map(len, choices))
    codes = np.zeros(len(table) if most > 1 else 1, np.min_scalar_type(math.prod(shape)))
    for kind, values in zip(kinds, choices, strict=True):
        if len(values) > 1:
            codes *= len(values)
            codes += pc.index_in(kind, pa.array(values, pa.string())).to_numpy().astype(codes.dtype)
    for code, part in _parts(table, codes):
        found = [values[at] for values, at in zip(choices, np.unravel_index(code, shape), strict=True)]
        yield (
            found,
            part.select([at for at, column in enumerate(part.columns) if column.null_count < len(part)]),
        )


def _parts(table: pa.Table, codes: NDArray[Any]) -> Iterator[tuple[int, pa.Table]]:
    counts = sorted((pair["values"], pair["counts"]) for pair in pc.value_counts(codes).to_pylist())
    if len(counts) == 1:
        yield counts[0][0], table
    elif len(counts) <= _FEW_KINDS:
        # A filter works a chunk at a time, where a sort would first copy each whole column.
        yield from ((code, table.filter(pa.array(codes == code))) for code, _ in counts)
    else:
        ordered, start = table.take(np.argsort(codes, kind="stable")), 0
        for code, count in counts:
            yield code, ordered.slice(start, count)
            start += count


def or_default(file: File, column: Column | None, default: str, what: str) -> Kind:
    """A column of labels or types with its gaps filled, and a note that they were."""
    if column is None:
        file.assume(f"there is no {what} column, so the {what} is {default}")
        return default
    if column.null_count:
        file.assume(f"the {what} is {default} for {counted(column.null_count, 'row')} with none")
        return column.fill_null(default)
    return column


def warn_of_repeats(file: File, nodes: Sequence[NodeBatch]) -> None:
    if repeats := sum(len(one.table) - pc.count_distinct(one.table[KEY]).as_py() for one in nodes):
        file.warn(f"an id is repeated in {counted(repeats, 'row')}; the later values are used")
