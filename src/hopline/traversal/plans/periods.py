"""Durations such as `6h`, moments such as `now-6h`, and periods such as `2026-01`."""

from __future__ import annotations

import re
from datetime import UTC, datetime, timedelta
from typing import Any

LONGEST = timedelta(days=365 * 200)

_UNITS = (
    ("year", ("y", "yr"), timedelta(days=365)),
    ("quarter", (), timedelta(days=91)),
    ("month", ("mo",), timedelta(days=30)),
    ("week", ("w", "wk"), timedelta(weeks=1)),
    ("day", ("d",), timedelta(days=1)),
    ("hour", ("h", "hr"), timedelta(hours=1)),
    ("minute", ("m", "min"), timedelta(minutes=1)),
    ("second", ("s", "sec"), timedelta(seconds=1)),
)
_SIZES = {spelling: size for word, short, size in _UNITS for spelling in (word, *short)}
_AMOUNT = r"(\d{1,12}(?:\.\d{1,9})?)"
_PART = re.compile(rf"{_AMOUNT} ?([a-z]+) ?")
_ISO = re.compile("p(?:#y)?(?:#m)?(?:#w)?(?:#d)?(?:t(?:#h)?(?:#m)?(?:#s)?)?".replace("#", _AMOUNT))
_RELATIVE = re.compile(r"now(?: ?([+-]) ?(.+))?", re.IGNORECASE)
_PERIOD = re.compile(r"(\d{4})(?:-(\d\d)(?:-(\d\d))?)?", re.ASCII)


def duration(given: Any) -> timedelta:
    """`6h`, `90 days`, `1h30m` or ISO 8601. A month is 30 days and a year 365. Raises ValueError."""
    seconds = given.total_seconds() if isinstance(given, timedelta) else _seconds(str(given).strip().lower())
    if not seconds:
        raise ValueError(f"{str(given)[:40]!r} is not a duration, such as 30m, 6h, 90d or 1y")
    if not 0 < seconds <= LONGEST.total_seconds():
        raise ValueError(f"a duration is above zero and at most {in_words(LONGEST)}")
    return timedelta(seconds=seconds)


def _seconds(text: str) -> float | None:
    if iso := _ISO.fullmatch(text):
        parts = list(zip(iso.groups("0"), ("y", "mo", "w", "d", "h", "m", "s"), strict=True))
    elif _PART.sub("", text):
        return None
    else:
        parts = [
            (amount, unit if len(unit) < 3 else unit.removesuffix("s"))
            for amount, unit in _PART.findall(text)
        ]
    if any(unit not in _SIZES for _, unit in parts):
        return None
    return sum(float(amount) * _SIZES[unit].total_seconds() for amount, unit in parts)


def offset_from_now(given: Any) -> timedelta | None:
    """How far `now`, `now-6h` or `now+30d` is from now. None for any other value."""
    if not isinstance(given, str) or not (match := _RELATIVE.fullmatch(given.strip())):
        return None
    sign, span = match.groups()
    return timedelta() if span is None else duration(span) * (-1 if sign == "-" else 1)


def period(given: Any) -> tuple[datetime, datetime] | None:
    """When a year, a month or a day begins in UTC, and when the next does. None for any other value."""
    if not (match := _PERIOD.fullmatch(str(given))):
        return None
    year, month, day = map(int, match.groups("1"))
    try:
        first = datetime(year, month, day, tzinfo=UTC)
        if match[3]:
            return first, first + timedelta(days=1)
        years, months = divmod(month if match[2] else 12, 12)
        return first, first.replace(year=year + years, month=months + 1)
    except (ValueError, OverflowError):
        return None


def in_words(span: timedelta) -> str:
    """In the largest plain unit that fits it exactly. `duration` reads it back."""
    plain = ("year", "day", "hour", "minute")
    unit = next((unit for unit in plain if not span % _SIZES[unit]), "second")
    amount = f"{span / _SIZES[unit]:f}".rstrip("0").rstrip(".")
    return f"{amount} {unit}{'' if amount == '1' else 's'}"


def as_text(moment: datetime) -> str:
    """For comparing with times that a graph holds as ISO 8601 text in UTC."""
    return moment.strftime("%Y-%m-%dT%H:%M:%S")
