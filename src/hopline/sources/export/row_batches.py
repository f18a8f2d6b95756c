"""Rows for the writers, a batch at a time."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from hopline.core.columns import rows_of

_BATCH_ROWS = 20_000


def each_row(table: pa.Table) -> Iterator[dict[str, Any]]:
    for start in range(0, len(table), _BATCH_ROWS):
        yield from rows_of(table.slice(start, _BATCH_ROWS))
