"""Parquet as a table."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
from pyarrow import parquet

from hopline.core.errors import FileError
from hopline.files.table import Header, Table
from hopline.files.text import LARGEST_FILE, MEGABYTE, chunks, is_gzipped


def read_header(path: Path) -> Header:
    with _open(path) as file:
        return Header(file.schema_arrow.names)


def read_table(path: Path) -> Table:
    with _open(path) as file:
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        if sum(group.total_byte_size for group in groups) > LARGEST_FILE:
            raise FileError(path, f"It unpacks to more than the limit of {LARGEST_FILE // MEGABYTE:,} MB.")
        table = pa.Table.from_batches(file.iter_batches(), file.schema_arrow)
        table.validate(full=True)  # Arrow doesn't check that text is UTF-8 as it reads.
    columns = [
        column.cast(column.type.value_type) if pa.types.is_dictionary(column.type) else column
        for column in table.columns
    ]
    return Table(path, Header(table.column_names), columns)


@contextmanager
def _open(path: Path) -> Iterator[parquet.ParquetFile]:
    try:
        with parquet.ParquetFile(
            pa.BufferReader(b"".join(chunks(path))) if is_gzipped(path) else path
        ) as file:
            yield file
    except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
        raise FileError(path, f"This is not valid Parquet: {error}") from None
