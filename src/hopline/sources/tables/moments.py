"""A column that must hold times, as a rota's does."""

from __future__ import annotations

import re
from collections.abc import Iterable
from datetime import UTC, date, datetime

import pyarrow as pa
import pyarrow.compute as pc

from hopline.files.table import Header, Table, folded
from hopline.sources.tables.table_rows import Column, Rows

CLOCK = r"(?i)^\d\d?(:\d\d|\s*[ap]\.?m)"
_ZONE_IN_HEADING = re.compile(r"\((\w+/[\w/-]+)\)|(?i:[(_ ](?:utc|gmt)(?![\w+-]))")


def time_columns(header: Header, spellings: Iterable[str]) -> list[int]:
    """The column that holds a time; or the two, as with `Start Date` and `Start Time`."""
    position = header.find(spellings) or 0
    stem = re.sub(r"(date|time)?(\(.*\))?$", "", folded(header[position]))
    day, clock = header.find(filter(None, [f"{stem}date", stem])), header.find([f"{stem}time"])
    return [position] if day is None or clock is None else [day, clock]


def zone_in(header: Header, positions: list[int]) -> str | None:
    """The time zone that a heading such as `Start (UTC)` names."""
    match = _ZONE_IN_HEADING.search(" ".join(header[position] for position in positions))
    return match and (match[1] or "UTC")


def _texts(table: Table, positions: list[int]) -> Column:
    day, clock = table.text(positions[0]), table.text(positions[-1])
    if len(positions) == 1:
        return day
    is_clock = pc.match_substring_regex(clock, CLOCK)
    return pc.coalesce(pc.if_else(is_clock, pc.binary_join_element_wise(day, clock, " "), clock), day)


def moments(rows: Rows, positions: list[int]) -> list[date]:
    """Each row's date or time, with no zone where the cell gives none."""
    table, position = rows.table, positions[0]
    cells = table.columns[position]
    if len(positions) == 1 and (pa.types.is_timestamp(cells.type) or pa.types.is_date(cells.type)):
        return list(cells.to_pylist())
    texts = _texts(table, positions)
    parsed = rows.typist.spelled_times(position, texts)
    found: list[date] = []
    for row, text in enumerate(texts.to_pylist()):
        value = parsed[text] or _since_1970(text)
        if value is None:
            cause = (
                f"In {table.header[position]}, {text[:40]!r} is not a time. Write it as 2025-04-03T09:00Z."
            )
            raise table.error(row, cause)
        found.append(value)
    return found


def _since_1970(text: str) -> datetime | None:
    match = re.fullmatch(r"([12][0-9]{9})([0-9]{3})?", text)
    return datetime.fromtimestamp(int(match[1]) + int(match[2] or 0) / 1000, UTC) if match else None
