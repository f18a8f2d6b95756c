"""A column that must hold times, as a rota's does."""

from __future__ import annotations

import re
from datetime import UTC, date, datetime

import pyarrow as pa

from hopline.files.times import as_datetime
from hopline.sources.tables.rows import Rows


def moments(rows: Rows, position: int) -> list[datetime | None]:
    """Each row's time, with no zone where the cell gives none."""
    table = rows.table
    cells = table.columns[position]
    if pa.types.is_timestamp(cells.type) or pa.types.is_date(cells.type):
        return [value and as_datetime(value) for value in cells.to_pylist()]
    texts = table.text(position)
    parsed = rows.typist.spelled_times(position, texts)
    found: list[datetime | None] = []
    for row, text in enumerate(texts.to_pylist()):
        value = text and (parsed[text] or _since_1970(text))
        if text and value is None:
            cause = (
                f"In {table.header[position]}, {text[:40]!r} is not a time. Write it as 2025-04-03T09:00Z."
            )
            raise table.error(row, cause)
        if type(value) is date:
            rows.file.assume("a date with no time means the start of that day")
        found.append(as_datetime(value) if value else None)
    return found


def _since_1970(text: str) -> datetime | None:
    match = re.fullmatch(r"([12][0-9]{9})([0-9]{3})?", text)
    return datetime.fromtimestamp(int(match[1]) + int(match[2] or 0) / 1000, UTC) if match else None
