"""One date or time, in any common spelling."""

from __future__ import annotations

import re
from datetime import MAXYEAR, MINYEAR, UTC, date, datetime, time, timedelta, timezone, tzinfo
from functools import cache
from typing import TYPE_CHECKING, Literal
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

if TYPE_CHECKING:
    from dateutil.parser import parser

DateOrder = Literal["dmy", "mdy"]

_DAY_AND_MONTH = re.compile(r"(?<![\w/.:-])(\d\d?)[-/.](\d\d?)[-/.]\d")
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_WHOLE_DATES = (
    r"\d{4}(?P<mark>[-/.])\d\d?(?P=mark)\d\d?",  # 2025-04-03
    r"\d\d?(?P<mark>[-/.])\d\d?(?P=mark)\d{4}",  # 03.04.2025
    r"\d\d?/\d\d?/\d\d",  # 3/4/25
    rf"([0-2]?\d|3[01])(st|nd|rd|th|\.)?[ /-]{_MONTH}\.?,?[ /-](\d{{4}}|\d\d)",  # 3rd Apr 2025
    rf"{_MONTH}\.? \d\d?(st|nd|rd|th)?,? \d{{4}}",  # April 3, 2025
)
_CLOCK = r"(T|,? (at )?)(?P<clock>\d\d?(:\d\d| ?[ap]\.?m).*)"
_CLOCK_BEFORE_YEAR = rf"{_MONTH} \d\d? (?P<clock>\d\d:\d\d:\d\d) \d{{4}}( [+-]\d{{4}})?"  # As git writes it.
_SHAPES = [
    re.compile(rf"{_WEEKDAY}(?P<rest>{shape})", re.IGNORECASE | re.ASCII)
    for shape in (*(rf"{day}(?:{_CLOCK})?" for day in _WHOLE_DATES), _CLOCK_BEFORE_YEAR)
]
"""Dateutil would make a date of `12`, `May` or `1.2.3`, so it is given only what has a day, a month and a year."""
_NAMED_ZONE = re.compile(r"\[([\w/+-]+)\]$")
_END_OF_DAY = re.compile(r"(?<=[T ])24(?=:00(:00)?(?![:.\d]))")
_NAME_BY_OFFSET = re.compile(r"(?:UTC|GMT)(?=[+-]\d)|([+-]\d\d:?\d\d) [A-Z]{3,5}$")
"""The offset says it all. Dateutil refuses `-0700 PDT`, and reads `GMT+2` as POSIX does, two hours behind."""
_LONGEST = 80


class AmbiguousDate(Exception):
    """Day and month could be either way round."""


def parse_time(text: str, order: DateOrder | None) -> date | datetime | None:
    """The date, or the time with whatever offset or zone it gives; `None` if it is neither."""
    text = " ".join(text.split())
    shape = next(filter(None, (shape.fullmatch(text) for shape in _SHAPES)), None)
    if shape is None or len(text) > _LONGEST:
        return None
    try:
        moment = _parsed(shape["rest"], _is_day_first(text, order))
    except (ValueError, OverflowError, ZoneInfoNotFoundError, OSError):
        return None
    return moment if shape["clock"] else moment.date()


def _is_day_first(text: str, order: DateOrder | None) -> bool:
    """Left to itself, dateutil would swap a day and a month that don't fit the order."""
    if not (match := _DAY_AND_MONTH.search(text)):
        return False
    first, second = int(match[1]), int(match[2])
    if order is None and first != second and 0 < min(first, second) <= max(first, second) <= 12:
        raise AmbiguousDate
    is_day_first = order == "dmy" or (order is None and second <= 12)
    day, month = (first, second) if is_day_first else (second, first)
    if month > 12 or day > 31:
        raise ValueError(text)
    return is_day_first


def _parsed(text: str, is_day_first: bool) -> datetime:
    zone = _NAMED_ZONE.search(text)
    # Dateutil knows `UTC` only in capitals, and then takes the M of `P.M.` for a zone.
    text = _NAMED_ZONE.sub("", text).upper().replace(".M", "M")
    text, days_ended = _END_OF_DAY.subn("00", _NAME_BY_OFFSET.sub(r"\1", text))
    moment: datetime = _parser().parse(text, dayfirst=is_day_first, tzinfos=_offset) + timedelta(days_ended)
    if moment.year in (MINYEAR, MAXYEAR):
        # These years stand for "never" and "for ever", and an offset could push them out of range.
        return moment.replace(tzinfo=UTC)
    return moment.replace(tzinfo=ZoneInfo(zone[1])) if zone and moment.tzinfo is None else moment


@cache
def _parser() -> parser:
    from dateutil.parser import parser, parserinfo

    class FixedCentury(parserinfo):
        def convertyear(self, year: int, century_specified: bool = False) -> int:
            """Dateutil's own rule moves with the clock, so a file would change its meaning over time."""
            return year if century_specified or year > 99 else year + (2000 if year < 69 else 1900)

    return parser(FixedCentury())


def _offset(name: str | None, seconds: int | None) -> tzinfo | None:
    """An abbreviation alone, such as CST, stands for several zones."""
    if name and seconds is None:
        raise ValueError(name)
    return None if seconds is None else timezone(timedelta(seconds=seconds))


def as_datetime(value: date | datetime) -> datetime:
    """A date is its first moment."""
    return value if isinstance(value, datetime) else datetime.combine(value, time())


def is_unclear(moment: datetime) -> bool:
    """Whether a change of clocks makes this local time happen twice, or never."""
    return moment.replace(fold=0).utcoffset() != moment.replace(fold=1).utcoffset()
