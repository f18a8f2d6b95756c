"""The sheets of a workbook, as rows of text. No formula or macro is run, and no link is followed."""

from __future__ import annotations

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from datetime import date, datetime, time
from pathlib import Path
from typing import Any, NamedTuple

from hopline.core.errors import FileError
from hopline.files.text import LARGEST_EXPANSION, MEGABYTE, chunks, head_bytes

LARGEST_WORKBOOK = 1_024 * MEGABYTE
MOST_CELLS = 20_000_000
"""In the rectangle from A1 to a sheet's last row and column, all of which Calamine holds in memory."""

_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\s[^>]*?\br=["']([A-Za-z]+)(\d+)["'][^>]*(?<!/)>""")
_OPEN_DOCUMENT_TAG = re.compile(rb"<table:(?:covered-)?(table|table-row|table-cell)(\s[^<>]*|/?)>")
_REPEATS = re.compile(rb"""-repeated=["'](\d+)""")


class Sheet(NamedTuple):
    title: str
    rows: list[list[str]]
    """From the sheet's first row, so that a row's position gives its number."""
    is_hidden: bool


def is_workbook(path: Path, suffix: str) -> bool:
    """Whether it is an Excel or OpenDocument workbook. Other documents and archives start with the same bytes."""
    head = head_bytes(path)
    if head.startswith(_OLD_OFFICE):
        return suffix in (".xls", ".xlsx", ".xlsm", "") or "Workbook".encode("utf-16-le") in head
    signs = (b"xl/", b"opendocument.spreadsheet")
    return head.startswith(_ZIP) and (
        suffix in (".xlsx", ".xlsm", ".ods") or any(sign in head for sign in signs)
    )


def read_sheets(path: Path) -> Iterator[Sheet]:
    """Each sheet that has cells. A formula gives the value that was saved with it."""
    import python_calamine as calamine

    content = b"".join(chunks(path, LARGEST_WORKBOOK))
    try:
        if content.startswith(_ZIP):
            _check_size(path, content)
        with calamine.CalamineWorkbook.from_filelike(io.BytesIO(content)) as book:
            for about in book.sheets_metadata:
                if about.typ == calamine.SheetTypeEnum.WorkSheet:
                    rows = _rows(book.get_sheet_by_name(about.name))
                    if any(map(any, rows)):
                        yield Sheet(about.name, rows, about.visible != calamine.SheetVisibleEnum.Visible)
    except calamine.PasswordError:
        raise FileError(path, "The workbook has a password. Save a copy without one.") from None
    except (calamine.CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise FileError(path, f"This is not a valid workbook: {str(error).rstrip('.')}.") from None


def _check_size(path: Path, content: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        size = sum(member.file_size for member in archive.infolist())
        if size > min(LARGEST_WORKBOOK, max(64 * MEGABYTE, len(content) * LARGEST_EXPANSION)):
            limit = f"{LARGEST_WORKBOOK // MEGABYTE:,} MB, or {LARGEST_EXPANSION} times its size"
            raise FileError(path, f"It unpacks to more than the limit of {limit}. Save its sheets as CSV.")
        for member in archive.infolist():
            if member.filename.lower().endswith("workbook.bin"):
                raise FileError(path, "It is a binary workbook (.xlsb). Save it as .xlsx.")
            # Reading a member also proves that it is no larger than it says.
            area = _open_document_area if member.filename == "content.xml" else _excel_area
            if area(archive.read(member)) > MOST_CELLS:
                cause = f"A sheet spans more than the limit of {MOST_CELLS:,} cells."
                raise FileError(
                    path, f"{cause} Delete any stray cell far below or to the right of the table."
                )


def _open_document_area(content: bytes) -> int:
    """Of all sheets together. A few bytes here may stand for millions of repeated rows and cells."""
    total = rows = columns = last_row = last_column = 0
    for tag in _OPEN_DOCUMENT_TAG.finditer(content):
        repeats = int(match[1][:12]) if (match := _REPEATS.search(tag[2])) else 1
        if tag[1] == b"table":
            total, rows, last_row, last_column = total + last_row * last_column, 0, 0, 0
        elif tag[1] == b"table-row":
            rows, columns = rows + repeats, 0
        else:
            columns += repeats
            if b"value" in tag[2] or b"formula" in tag[2]:
                last_row, last_column = rows, max(last_column, columns)
    return total + last_row * last_column


def _excel_area(sheet: bytes) -> int:
    columns, last_row = set(), 0
    for match in _FILLED_CELL.finditer(sheet):
        columns.add(match[1])
        last_row = max(last_row, int(match[2][:12]))
    return last_row * max(map(_column_number, columns), default=0)


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(letters.upper()[:8][::-1]))


def _rows(sheet: Any) -> list[list[str]]:
    rows = [[_text(cell) for cell in row] for row in sheet.to_python(skip_empty_area=False)]
    # A cell that is merged downwards holds for each of its rows.
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
        if left == right and top < len(rows) and left < len(rows[top]):
            for row in rows[top + 1 : bottom + 1]:
                row[left] = rows[top][left]
    margin = sheet.start[1] if sheet.start else 0
    return [row[margin:] for row in rows]


def _text(cell: object) -> str:
    if isinstance(cell, float):
        # A workbook has no integers, and shows 15 digits of what it holds.
        return str(int(cell)) if cell.is_integer() and abs(cell) < 2**63 else f"{cell:.15g}"
    if isinstance(cell, datetime | date | time):
        return cell.isoformat()
    return str(cell)
