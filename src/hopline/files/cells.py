"""Gives a column of text its type: boolean, number, date or time. Every cell must agree, or it stays text."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, tzinfo
from typing import Literal

import pyarrow as pa
import pyarrow.compute as pc

from hopline.core.columns import TIMESTAMP
from hopline.files.table import Table, first_true
from hopline.files.times import AmbiguousDate, DateOrder, as_datetime, parse_time

DecimalMark = Literal["point", "comma"]

_MISSING = r"(?i)^(n/?a|null|none|nil|-+|–|—|\?|\\N|#(N/A|DIV/0!|VALUE!|REF!|NAME\?|NUM!|NULL!))$"
_DATABASE_NULLS = ("NULL", "\\N")
_INTEGER = r"^-?(0|[1-9]\d*)$"
_SPACES = " \u00a0\u202f'’"
_GROUPING = {"point": f"[,{_SPACES}]", "comma": f"[.{_SPACES}]"}
_NUMBER = {
    mark: rf"^[-−]?((0|[1-9]\d*|[1-9]\d{{0,2}}({_GROUPING[mark]}\d{{3}})+)({point}\d+)?|{point}\d+)"
    rf"([eE][-+]?\d{{1,3}})?$|^\+\d+{point}\d+$|^(NaN|nan|[-+]?(inf|Inf|Infinity|INF))$"
    for mark, point in (("point", r"\."), ("comma", ","))
}
_UNITS = r"\p{Sc}%"
_UNIT = rf"[{_SPACES}]?[{_UNITS}][{_SPACES}]?"
_AMOUNT = rf"^[-−]?({_UNIT}[-−]?\d[\d.,{_SPACES}]*|\d[\d.,{_SPACES}]*{_UNIT})$"
_EITHER_MARK = r"^[-−]?[1-9]\d{0,2}[.,]\d{3}$"
_MARK_EVIDENCE: dict[DecimalMark, str] = {
    "point": r"^-?(0\.\d+|[\d,]+\.(\d\d?|\d{4,}))$",
    "comma": r"^-?(0,\d+|[\d.]+,(\d\d?|\d{4,}))$",
}
_PAST_TWELVE = r"(1[3-9]|2\d|3[01])"
_ORDER_EVIDENCE: dict[DateOrder, str] = {
    "dmy": rf"(^|\s){_PAST_TWELVE}[-/.]\d\d?(/\d\d|[-.]\d{{4}})",
    "mdy": rf"(^|\s)\d\d?[-/.]{_PAST_TWELVE}(/\d\d|[-.]\d{{4}})",
}
_DOTTED_DATE = r"(^|\s)\d\d?\.\d\d?\.\d{4}"
"""Wherever dates are written with dots, the day comes first."""
_ISO_WITH_NO_OFFSET = r"^[1-8]\d{3}-\d\d-\d\d[T ]([01]\d|2[0-3]):\d\d(:\d\d(\.\d{1,6})?)?$"
_ISO_WITH_OFFSET = r"^[1-8]\d{3}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d{1,6})?)?(Z|[+-]\d\d:?\d\d)$"
_DATE_HEADING = re.compile(r"(?i)date|(^|[ _])(at|on|day)$|since|until|created|updated|born|start")
_IN_UTC = "times with no offset are in UTC; if not, set the timezone option"
_SAMPLE = 20


@dataclass
class Typist:
    """Types one table's columns. What a column leaves open, the rest of the table may settle."""

    table: Table
    decimal: DecimalMark | None
    date_order: DateOrder | None
    zone: tzinfo | None
    assume: Callable[[str], None]
    warn: Callable[[str], None]

    def typed(self, position: int) -> pa.ChunkedArray:
        cells = self.table.columns[position]
        sample = _sample(cells)
        if not any(re.search(r"\d|^(true|false)$", cell, re.IGNORECASE) for cell in sample):
            return self._text(position, cells)
        if _all(cells, _INTEGER):
            self._warn_of_day_numbers(position, sample)
            return _cast(cells, pa.int64(), otherwise=cells)
        missing = pc.match_substring_regex(cells, _MISSING)
        present = pc.if_else(missing, None, cells)
        for convert in (self._booleans, self._numbers, self._amounts, self._times):
            if (values := convert(position, present)) is not None:
                if (row := first_true(missing)) is not None:
                    self.assume(f"in {self.table.header[position]}, {cells[row].as_py()!r} means no value")
                return values
        self._warn_of_odd_cell(position, present, sample)
        return self._text(position, cells)

    def _text(self, position: int, cells: pa.ChunkedArray) -> pa.ChunkedArray:
        """`NA` and `None` may be codes and names, but only a database writes these."""
        is_null = pc.is_in(cells, pa.array(_DATABASE_NULLS))
        if (row := first_true(is_null)) is None:
            return cells
        self.assume(f"in {self.table.header[position]}, {cells[row].as_py()!r} means no value")
        return pc.if_else(is_null, None, cells)

    def _booleans(self, position: int, cells: pa.ChunkedArray) -> pa.ChunkedArray | None:
        return pc.equal(pc.utf8_lower(cells), "true") if _all(cells, "(?i)^(true|false)$") else None

    def _numbers(self, position: int, cells: pa.ChunkedArray) -> pa.ChunkedArray | None:
        fitting = [mark for mark in _MARK_EVIDENCE if _all(cells, _NUMBER[mark])]
        if not fitting:
            return None
        mark = fitting[0] if len(fitting) == 1 else self._decimal_mark(position, cells)
        plain = pc.replace_substring_regex(cells, rf"^\+|{_GROUPING[mark]}", "")
        plain = pc.replace_substring(pc.replace_substring(plain, ",", "."), "−", "-")
        is_nan = pc.equal(pc.utf8_lower(plain), "nan")
        if first_true(is_nan) is not None:
            self.assume(f"in {self.table.header[position]}, 'NaN' means no value")
            plain = pc.if_else(is_nan, None, plain)
        return _cast(plain, pa.int64() if _all(plain, _INTEGER) else pa.float64(), otherwise=None)

    def _amounts(self, position: int, cells: pa.ChunkedArray) -> pa.ChunkedArray | None:
        """Money and percentages, which a spreadsheet saves as it shows them. As text, £900 would rank above £1,200."""
        if not _all(cells, _AMOUNT):
            return None
        heading = self.table.header[position]
        units = sorted(pc.replace_substring_regex(cells, f"[^{_UNITS}]", "").drop_null().unique().to_pylist())
        if len(units) > 1:
            self.warn(f"{heading} stays text, because it mixes {units[0]} and {units[1]}")
            return None
        bare = pc.replace_substring_regex(cells, _UNIT, "")
        # No sum of money has three decimals after a comma.
        has_thousands = units != ["%"] and _any(bare, r",\d{3}$")
        typist = replace(self, decimal=self.decimal or "point") if has_thousands else self
        if (values := typist._numbers(position, bare)) is not None:
            self.assume(f"{heading} holds numbers, in {units[0]}")
        return values

    def _decimal_mark(self, position: int, cells: pa.ChunkedArray) -> DecimalMark:
        """Decides whether 1,234 and 1.234 are above a thousand."""
        row = first_true(pc.match_substring_regex(cells, _EITHER_MARK))
        if self.decimal or row is None:
            return self.decimal or "point"
        value, heading = cells[row].as_py(), self.table.header[position]
        if "." in value and self.table.delimiter == ",":
            return "point"
        shown = [mark for mark, pattern in _MARK_EVIDENCE.items() if self._anywhere(pattern)]
        if len(shown) == 1:
            return shown[0]
        if "." in value:
            self.assume(f"in {heading}, {value} has a decimal point; if not, set the decimal option to comma")
            return "point"
        raise self.table.error(
            row,
            f"In {heading}, the comma in {value} could mark decimals or thousands. "
            "Set the decimal option (--decimal) to comma or point.",
        )

    def _anywhere(self, pattern: str) -> bool:
        return any(_any(column, pattern) for column in self.table.columns if column.type == pa.string())

    def _times(self, position: int, cells: pa.ChunkedArray) -> pa.ChunkedArray | None:
        first = cells.drop_null().slice(0, 1).to_pylist()
        if not first or not _is_time(first[0]):
            return None
        for pattern, kind in ((r"^[1-9]\d{3}-\d\d-\d\d$", pa.date32()), (_ISO_WITH_OFFSET, TIMESTAMP)):
            if _all(cells, pattern):
                return _cast(cells, kind, otherwise=None)
        if self.zone is None and _all(cells, _ISO_WITH_NO_OFFSET):
            self.assume(_IN_UTC)
            return _cast(pc.binary_join_element_wise(cells, "Z", ""), TIMESTAMP, otherwise=None)
        parsed = self.spelled_times(position, cells)
        if None in parsed.values():
            return None
        values = [value for value in parsed.values() if value]
        if any(isinstance(value, datetime) for value in values):
            array = pa.array([self.placed(as_datetime(value)) for value in values], TIMESTAMP)
        else:
            array = pa.array(values, pa.date32())
        return pc.take(array, pc.index_in(cells, pa.array(parsed, pa.string())))

    def placed(self, moment: datetime) -> datetime:
        """A time with no offset is in the configured zone, or else UTC."""
        if moment.tzinfo is None and self.zone is None:
            self.assume(_IN_UTC)
        return moment.replace(tzinfo=moment.tzinfo or self.zone or UTC)

    def spelled_times(self, position: int, cells: pa.ChunkedArray) -> dict[str, date | datetime | None]:
        """What each distinct cell means as a date or time."""
        order = self._date_order(position, cells)
        parsed = {}
        for text in cells.drop_null().unique().to_pylist():
            try:
                parsed[text] = parse_time(text, order)
            except AmbiguousDate:
                raise self.table.error(
                    pc.index(cells, text).as_py(),
                    f"In {self.table.header[position]}, {text} could have the day or the month first. "
                    "Set the date_order option (--date-order) to dmy or mdy.",
                ) from None
        return parsed

    def _date_order(self, position: int, cells: pa.ChunkedArray) -> DateOrder | None:
        if self.date_order:
            return self.date_order
        rows = {order: _first_match(cells, pattern) for order, pattern in _ORDER_EVIDENCE.items()}
        shown = [order for order, row in rows.items() if row is not None]
        if rows["dmy"] is not None and rows["mdy"] is not None:
            raise self.table.error(
                max(rows["dmy"], rows["mdy"]),
                f"In {self.table.header[position]}, {cells[rows['dmy']]} has the day first and "
                f"{cells[rows['mdy']]} the month. Write them all one way.",
            )
        if not shown and _any(cells, _DOTTED_DATE):
            shown = ["dmy"]
        shown = shown or [order for order, pattern in _ORDER_EVIDENCE.items() if self._anywhere(pattern)]
        if not shown and self._anywhere(_DOTTED_DATE):
            shown = ["dmy"]
        if len(shown) != 1:
            return None
        self.assume(f"dates have the {'day' if shown[0] == 'dmy' else 'month'} first")
        return shown[0]

    def _warn_of_day_numbers(self, position: int, sample: list[str]) -> None:
        heading = self.table.header[position]
        if _DATE_HEADING.search(heading) and all(re.fullmatch(r"[2-5]\d{4}", cell) for cell in sample):
            self.warn(f"{heading} stays a number; if {sample[0]} is a spreadsheet's date, save it as a date")

    def _warn_of_odd_cell(self, position: int, cells: pa.ChunkedArray, sample: list[str]) -> None:
        """Says why a column that is mostly numbers or dates stays text."""
        number = "|".join(_NUMBER.values())
        if sum(map(_is_time, sample)) > len(sample) / 2:
            spelled = self.spelled_times(position, cells)
            odd = pa.array([text for text, value in spelled.items() if value is None], pa.string())
            kind, row = "date", first_true(pc.is_in(cells, odd))
        elif sum(bool(re.search(number, cell)) for cell in sample) > len(sample) / 2:
            kind, row = (
                "number",
                first_true(pc.invert(pc.match_substring_regex(cells, rf"{number}|^[0-9]+$"))),
            )
        else:
            return
        if row is not None:
            where = f"{cells[row].as_py()[:40]!r} on line {self.table.line_of(row)}"
            self.warn(f"{self.table.header[position]} stays text, because {where} is not a {kind}")


def _sample(cells: pa.ChunkedArray) -> list[str]:
    """The first cells that hold a value."""
    for part in (cells.slice(0, _SAMPLE), cells):
        is_gap = pc.match_substring_regex(part, f"{_MISSING}|^nan$")
        if sample := part.filter(pc.invert(is_gap)).slice(0, _SAMPLE).to_pylist():
            return list(sample)
    return []


def _is_time(text: str) -> bool:
    try:
        return parse_time(text, None) is not None
    except AmbiguousDate:
        return True


def _all(cells: pa.ChunkedArray, pattern: str) -> bool:
    # Most columns fail on their first few cells, which spares a pass over the rest.
    return all(
        pc.all(pc.match_substring_regex(part, pattern)).as_py() is not False
        for part in (cells.slice(0, _SAMPLE), cells)
    )


def _first_match(cells: pa.ChunkedArray, pattern: str) -> int | None:
    return first_true(pc.match_substring_regex(cells, pattern))


def _any(cells: pa.ChunkedArray, pattern: str) -> bool:
    return bool(pc.any(pc.match_substring_regex(cells, pattern)).as_py())


def _cast(cells: pa.ChunkedArray, kind: pa.DataType, otherwise: pa.ChunkedArray | None) -> pa.ChunkedArray:
    try:
        return cells.cast(kind)
    except pa.ArrowInvalid:
        return otherwise
