"""Workbooks. Each sheet is read as the table that it would be if it were saved as CSV."""

from __future__ import annotations

import csv
import re

from hopline.files.workbook import Sheet, is_workbook, read_sheets
from hopline.sources.file import File
from hopline.sources.format import Format


def unpack(file: File) -> list[File]:
    file.require("workbooks", "python_calamine")
    sheets = list(read_sheets(file.path))
    for sheet in sheets:
        if sheet.is_hidden:
            file.skip(f"the sheet {sheet.title}, which is hidden")
    shown = [sheet for sheet in sheets if not sheet.is_hidden]
    return [_written(sheet, file.part(sheet.title, is_only=len(shown) == 1)) for sheet in shown]


def _written(sheet: Sheet, part: File) -> File:
    part.rows_at_lines, line = {}, 1
    with part.path.open("w", encoding="utf-8", newline="") as out:
        writer = csv.writer(out)
        for number, row in enumerate(sheet.rows, 1):
            writer.writerow(row)
            if line != number:
                part.rows_at_lines[line] = number
            line += 1 + len(re.findall(r"\r\n?|\n", ",".join(row)))
    return part


def _is_workbook(file: File) -> bool:
    # Excel keeps a lock file, whose name starts with ~$, beside a workbook that is open.
    return file.exists and not file.stem.startswith("~$") and is_workbook(file.path, file.suffix)


FORMATS = (
    Format(
        "workbook",
        title="workbooks",
        unpack=unpack,
        is_file=_is_workbook,
        suffixes=(".xlsx", ".xlsm", ".xls", ".ods"),
        priority=10,
    ),
)
