"""One date or time, in any common spelling."""

from __future__ import annotations

import re
from datetime import MAXYEAR, MINYEAR, UTC, date, datetime, time, timedelta, timezone, tzinfo
from typing import Literal

DateOrder = Literal["dmy", "mdy"]

_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {
    spelling: number for number, name in enumerate(_MONTH_NAMES.split(), 1) for spelling in (name, name[:3])
} | {"sept": 9}
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,?\s+)?"
_CLOCK = (
    r"(?:(?:T|,?\s+(?:at\s+)?)(?P<hour>\d{1,2})(?::(?P<minute>\d\d)|(?=\s*[ap]\.?m))"
    r"(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d+))?)?\s*(?P<half>[ap]\.?m\.?)?"
    r"\s*(?P<utc>Z|UTC|GMT)?(?P<offset>[+-]\d\d?(?::?\d\d)?)?(?:\s+[A-Z]{3,5}(?<=[CT])(?(offset)|(?!)))?"
    r"(?:\[[\w/+-]+\])?)?"
)
_DAYS = (
    r"(?P<year>\d{4})(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?)",
    r"(?P<one>\d\d?)(?P<mark>[-/.])(?P<two>\d\d?)(?P=mark)(?P<year>\d{4}|(?<=/)\d\d)",
    r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?[ /-](?P<month>[a-z]{3,9})\.?,?[ /-](?P<year>\d{4}|\d\d)",
    r"(?P<month>[a-z]{3,9})\.? (?P<day>\d\d?)(?:st|nd|rd|th)?,? (?P<year>\d{4})",
)
_SPELLINGS = [re.compile(_WEEKDAY + day + _CLOCK, re.IGNORECASE) for day in _DAYS]


class AmbiguousDate(Exception):
    """Day and month could be either way round."""


def parse_time(text: str, order: DateOrder | None) -> date | datetime | None:
    """The date, or the time with whatever offset it gives; `None` if it is neither."""
    text = " ".join(text.split())  # The patterns take minutes to give up on a long run of spaces.
    match = next(filter(None, (spelling.fullmatch(text) for spelling in _SPELLINGS)), None)
    if match is None:
        return None
    parts = match.groupdict()
    try:
        day = _day(parts, order)
        return _moment(day, parts) if parts["hour"] else day
    except (ValueError, OverflowError):
        return None


def _day(parts: dict[str, str], order: DateOrder | None) -> date:
    year = int(parts["year"])
    if len(parts["year"]) == 2:
        year += 2000 if year < 69 else 1900
    if "one" not in parts:
        return date(year, _MONTHS.get(parts["month"].lower()) or int(parts["month"]), int(parts["day"]))
    one, two = int(parts["one"]), int(parts["two"])
    if order is None and one != two and max(one, two) <= 12 and min(one, two) > 0:
        raise AmbiguousDate
    return date(year, one, two) if order == "mdy" or (order is None and two > 12) else date(year, two, one)


def _moment(day: date, parts: dict[str, str]) -> datetime:
    hour, minute, second = (int(parts[name] or 0) for name in ("hour", "minute", "second"))
    if parts["half"]:
        hour = hour % 12 + 12 * (parts["half"][0].lower() == "p")
    if (hour, minute, second) == (24, 0, 0):
        day, hour = day + timedelta(days=1), 0
    microsecond = int((parts["fraction"] or "")[:6].ljust(6, "0"))
    # The first and last years stand for "never" and "for ever", and an offset could push them out of range.
    zone = UTC if day.year in (MINYEAR, MAXYEAR) else _offset(parts)
    return datetime.combine(day, time(hour, minute, second, microsecond), zone)


def _offset(parts: dict[str, str]) -> tzinfo | None:
    if not (offset := parts["offset"]):
        return UTC if parts["utc"] else None
    digits = offset[1:].replace(":", "")
    hours, minutes = (digits, "0") if len(digits) <= 2 else (digits[:-2], digits[-2:])
    span = timedelta(hours=int(hours), minutes=int(minutes))
    return timezone(-span if offset[0] == "-" else span)


def as_datetime(value: date | datetime) -> datetime:
    """A date is its first moment."""
    return value if isinstance(value, datetime) else datetime.combine(value, time())


def is_unclear(moment: datetime) -> bool:
    """Whether a change of clocks makes this local time happen twice, or never."""
    return moment.replace(fold=0).utcoffset() != moment.replace(fold=1).utcoffset()
