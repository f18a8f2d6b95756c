"""The time that a question asks about: "in the last 6 hours", "since july", "before last week"."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from hopline.questions.language.amounts import AMOUNT, amount_in, first_match

_DAY = timedelta(days=1)
_UNITS = {
    **dict.fromkeys(("minute", "min", "m"), timedelta(minutes=1)),
    **dict.fromkeys(("half hour", "half an hour", "half-hour"), timedelta(minutes=30)),
    **dict.fromkeys(("hour", "hr", "h"), timedelta(hours=1)),
    **dict.fromkeys(("day", "night", "d"), _DAY),
    **dict.fromkeys(("week", "wk", "w"), 7 * _DAY),
    **dict.fromkeys(("fortnight", "sprint"), 14 * _DAY),
    **dict.fromkeys(("month", "mo"), 30 * _DAY),
    "quarter": 90 * _DAY,
    **dict.fromkeys(("year", "yr", "y"), 365 * _DAY),
}
_LONGEST = 100 * _UNITS["year"]
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_UNIT = f"(?P<unit>{'|'.join(sorted(_UNITS, key=len, reverse=True))})s?"
_LENGTH = rf"{AMOUNT}(?:[ -]|(?<=\d)){_UNIT}"
_MONTH = f"(?P<month>{'|'.join((*_MONTHS, *(month[:3] for month in _MONTHS), 'sept'))})"
_DAY_NUMBER = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_AFTER_A_PREPOSITION = "(?:(?<=in )|(?<=since )|(?<=before )|(?<=after )|(?<=from )|(?<=during )|(?<=of ))"

_BEFORE = ("before", "prior to", "earlier than", "older than", "more than", "over")
_UNTIL = ("until", "till", "up to", "up until")
_DURING = (
    "as of",
    "as at",
    "going back",
    "back in",
    "in",
    "within",
    "over",
    "during",
    "for",
    "from",
    "of",
    "on",
    "at",
)


@dataclass(frozen=True)
class Period:
    """From `since` up to `until`. None leaves that end open."""

    since: datetime | None = None
    until: datetime | None = None
    length: timedelta | None = None
    """Where it is measured from now, backwards or forwards."""
    ahead: bool | None = False
    """Whether it is still to come. None where the words don't say, as in "this week" or "on friday"."""
    casual: bool = False
    """It may be small talk, as "today" is in "can I restart kafka today"."""
    places: range = range(0)
    """The words that say it."""

    @property
    def is_rolling(self) -> bool:
        """Whether its length says all: "the last 6 hours"."""
        return self.length is not None and self.since is None and self.until is None

    def start(self, now: datetime) -> datetime | None:
        return now - self.length if self.length and self.is_rolling else self.since


def as_duration(length: timedelta) -> str:
    """Such as `90m`, `6h` or `7d`."""
    minutes = max(1, round(length / timedelta(minutes=1)))
    size, unit = next(pair for pair in ((1440, "d"), (60, "h"), (1, "m")) if minutes % pair[0] == 0)
    return f"{minutes // size}{unit}"


def period_in(forms: Sequence[str], now: datetime, *, years: bool) -> Period | None:
    """`forms` are the words in lower case, with a NUL for each word of a name. Days begin in the zone of `now`.

    With `years`, "in 2025" is a period. Without, it is left to be a test of some property.
    """
    period = _stretch(forms, now, years)
    if period is None:
        return None
    others = ["\0" if at in period.places else form for at, form in enumerate(forms)]
    if other := _stretch(others, now, years):
        first, last = sorted((period, other), key=lambda each: each.places.start)
        if forms[first.places.stop : last.places.start] in (["and"], ["to"], ["until"], ["-"]):
            opening = forms[max(0, first.places.start - 1)] in ("between", "from", "since", "in")
            places = range(first.places.start - opening, last.places.stop)
            return Period(first.start(now), last.until, places=places)
        if (
            "between" in forms[last.places.stop :]
        ):  # "Fine on 3 May and broken on 9 May: what changed in between?"
            return Period(first.start(now), last.until, places=range(first.places.start, last.places.stop))
    return _with_its_preposition(period, forms, now)


def _with_its_preposition(period: Period, forms: Sequence[str], now: datetime) -> Period | None:
    first = period.places.start - (forms[period.places.start - 1 : period.places.start] == ["the"])
    before = " ".join(["", *forms[:first]])
    said = next(
        (each for each in ("since", "after", *_BEFORE, *_UNTIL, *_DURING) if before.endswith(f" {each}")), ""
    )
    places = range(first - len(said.split()), period.places.stop)
    if said == "more than" and {"ago", "old"}.isdisjoint(forms):
        # "In more than a year" is a stretch up to now, and "lasted more than an hour" is no time at all.
        return (
            replace(period, places=places) if before.endswith((" in more than", " for more than")) else None
        )
    # "Over a week ago" is before then, but "over the last week" is during it.
    if said in _BEFORE and (said != "over" or forms[places.stop - 1] == "ago"):
        return Period(None, period.start(now), ahead=period.ahead, casual=period.casual, places=places)
    if said in _UNTIL:
        return Period(None, period.until or period.start(now), ahead=period.ahead, places=places)
    if said in ("since", "after") and not period.is_rolling:
        since = period.until if said == "after" and period.until else period.since
        return Period(since, ahead=period.ahead or False, casual=period.casual, places=places)
    return replace(period, places=places)


def _stretch(forms: Sequence[str], now: datetime, years: bool) -> Period | None:
    """The words for a stretch of time, without any "since" or "before"."""
    for pattern, read in _WORDINGS.items():
        found = first_match(forms, [pattern])
        if found and (years or read is not _year):
            try:
                return replace(read(found.match, now), places=found.places)
            except ValueError:
                return None  # Such as 31 February. Its number is then left over, which stops the question.
    return None


def _midnight(now: datetime) -> datetime:
    return now.replace(hour=0, minute=0, second=0, microsecond=0)


def _length(match: re.Match[str]) -> timedelta:
    return min(amount_in(match) * _UNITS[match["unit"]], _LONGEST)


def _past(match: re.Match[str], now: datetime) -> Period:
    return Period(length=_length(match))


def _coming(match: re.Match[str], now: datetime) -> Period:
    return Period(length=_length(match), ahead=True, casual=True)


def _either_way(match: re.Match[str], now: datetime) -> Period:
    return Period(length=_length(match), ahead=None, casual=True)


def _current(match: re.Match[str], now: datetime) -> Period:
    today = _midnight(now)
    starts = {
        "week": today - today.weekday() * _DAY,
        "month": today.replace(day=1),
        "quarter": today.replace(month=today.month - (today.month - 1) % 3, day=1),
        "year": today.replace(month=1, day=1),
    }
    return Period(starts.get(match["unit"]), length=_length(match), ahead=None, casual=True)


def _today(match: re.Match[str], now: datetime) -> Period:
    return Period(length=_DAY, ahead=None, casual=True)


def _soon(match: re.Match[str], now: datetime) -> Period:
    return Period(length=7 * _DAY if "weekend" in match[0] else _DAY, ahead=True, casual=True)


def _yesterday(match: re.Match[str], now: datetime) -> Period:
    return Period(_midnight(now) - _DAY, _midnight(now))


def _weekday(match: re.Match[str], now: datetime) -> Period:
    is_weekend, side = match["day"] == "weekend", match["side"]
    days_ago = (now.weekday() - _WEEKDAYS.index("saturday" if is_weekend else match["day"])) % 7
    start = _midnight(now) - (days_ago or 7 * (side == "last")) * _DAY
    ahead = {"last": False, "next": True}.get(side)
    return Period(start, start + (1 + is_weekend) * _DAY, ahead=ahead, casual=side != "last")


def _time_of_day(match: re.Match[str], now: datetime) -> Period:
    hour, half = int(match["hour"]), match.groupdict().get("half")
    moment = _midnight(now).replace(hour=hour % 12 + 12 * (half == "pm") if half else hour)
    moment = moment.replace(minute=int(match["minute"] or 0))
    return Period(moment - _DAY * (moment > now), ahead=None, casual=True)


def _date(match: re.Match[str], now: datetime) -> Period:
    """With no year, the latest such day or month that has begun."""
    said = match.groupdict()
    names = [month[:3] for month in _MONTHS]
    month = int(said["month"]) if said["month"].isdigit() else names.index(said["month"][:3]) + 1
    start = _midnight(now).replace(
        year=int(said["year"] or now.year), month=month, day=int(said.get("day") or 1)
    )
    if start > now and not said["year"]:
        start = start.replace(year=start.year - 1)
    return Period(start, start + _DAY if said.get("day") else (start + 31 * _DAY).replace(day=1))


def _year(match: re.Match[str], now: datetime) -> Period:
    start = _midnight(now).replace(year=int(match["year"]), month=1, day=1)
    return Period(start, start.replace(year=start.year + 1))


_WORDINGS: dict[str, Callable[[re.Match[str], datetime], Period]] = {
    rf"{_YEAR}-(?P<month>\d\d)(?:-(?P<day>\d\d))?": _date,
    f"{_MONTH} {_DAY_NUMBER}(?:(?: ,)? {_YEAR})?": _date,
    f"{_DAY_NUMBER} (?:of )?{_MONTH}(?: {_YEAR})?": _date,
    f"(?:last |(?<=and )|(?<=to )|(?<=until )|(?<=between )|{_AFTER_A_PREPOSITION}){_MONTH}(?: {_YEAR})?": _date,
    f"{_AFTER_A_PREPOSITION}{_YEAR}": _year,
    rf"(?:last|past|previous|recent) (?:{AMOUNT}(?:[ -]|(?<=\d)))?{_UNIT}(?: 's)?": _past,
    rf"(?:next|coming) (?:{AMOUNT}(?:[ -]|(?<=\d)))?{_UNIT}": _coming,
    f"{_LENGTH} (?:ago|back|earlier)": _past,
    f"(?:in|within|for) {_LENGTH}": _either_way,
    rf"(?=\d){_LENGTH}(?! old)": _past,
    f"this {_UNIT}(?: 's)?": _current,
    "yesterday(?: 's| morning| afternoon| evening)?": _yesterday,
    "tomorrow(?: night| morning)?|(?:this|next) weekend": _soon,
    f"(?:(?P<side>last|this|next) )?(?P<day>{'|'.join(_WEEKDAYS)}|weekend)(?: night| morning)?": _weekday,
    r"(?P<hour>\d\d?)(?::(?P<minute>\d\d))? ?(?P<half>am|pm)": _time_of_day,
    r"(?P<hour>\d\d?):(?P<minute>\d\d)": _time_of_day,
    "(?:earlier )?today(?: 's)?|tonight|overnight|this (?:morning|afternoon|evening)|at night": _today,
}
