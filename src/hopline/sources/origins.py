"""Gives every edge that is read from a file a place to cite."""

from __future__ import annotations

from dataclasses import replace
from pathlib import PurePosixPath

import pyarrow as pa

from hopline.core.batches import FILE, LINE, Batch, EdgeBatch
from hopline.facts.fact_tables import column_or_nulls, with_column


def with_origins(batch: Batch, file: str, source_name: str) -> Batch:
    """The batch with `file` as the origin of each edge for which the reader named no other."""
    if not isinstance(batch, EdgeBatch):
        return batch
    table = with_column(batch.table, LINE, _filled(batch.table, LINE, pa.scalar(0)))
    # A table of millions of rows is spared a column that only repeats its source's name.
    if FILE in table.column_names or file != PurePosixPath(source_name).name:
        table = with_column(table, FILE, _filled(table, FILE, pa.scalar(file)))
    return replace(batch, table=table)


def _filled(table: pa.Table, name: str, default: pa.Scalar) -> pa.Array | pa.ChunkedArray:
    values = column_or_nulls(table, name, default.type).cast(default.type)
    return values.fill_null(default) if values.null_count else values
