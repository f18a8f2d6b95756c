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
_CALENDAR_UNIT = "(?P<unit>week|month|quarter|year)"
_LATE_EVENING, _DAWN = 22, 6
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
_OF_A_YEAR = r"(?:(?: ,| of)? (?P<year>(?:19|20)\d\d|(?:last|this|next) year))?"
_YEARS_ON = {"last year": -1, "this year": 0, "next year": 1}
_AFTER_A_PREPOSITION = "(?:(?<=in )|(?<=since )|(?<=before )|(?<=after )|(?<=from )|(?<=during )|(?<=of ))"

_BEFORE = ("before", "prior to", "earlier than", "older than", "more than", "over")
_UNTIL = ("until", "till", "up to", "up until")
_COMPARING = ("than", "under", "least", "most", "exceeding", "above", "below", "lasted", "lasting", "took")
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
    moment: datetime | None = None
    """Where the words name one, as "at 3pm" and "2 days ago" do."""
    ends: datetime | None = None
    """When "today" or "this week" will be over."""
    is_by_the_calendar: bool = False
    """As "last month" is, which some people say for the last 30 days."""

    @property
    def is_rolling(self) -> bool:
        """Whether its length says all: "the last 6 hours"."""
        return self.length is not None and self.since is None and self.until is None

    def start(self, now: datetime) -> datetime | None:
        return now - self.length if self.length and self.is_rolling else self.since


def unit_of_time(form: str) -> timedelta | None:
    """The length of "minute", "mins" or "h". "Ms" is no plural."""
    return _UNITS.get(form) or (_UNITS.get(form.removesuffix("s")) if len(form) > 2 else None)


def as_duration(length: timedelta) -> str:
    """Such as `90m`, `6h` or `7d`."""
    minutes = max(1, round(length / timedelta(minutes=1)))
    size, unit = next(pair for pair in ((1440, "d"), (60, "h"), (1, "m")) if minutes % pair[0] == 0)
    return f"{minutes // size}{unit}"


def period_in(
    forms: Sequence[str], now: datetime, *, years: bool, lasting: bool = False, forwards: bool = False
) -> Period | None:
    """`forms` are the words in lower case, with a NUL for each word of a name. Days begin in the zone of `now`.

    With `years`, "in 2025" is a period. Without, it is left to be a test of some property. With `lasting`, so is
    "30 minutes" with no "in" or "last". With `forwards`, "on Monday" is the coming one.
    """
    period = _stretch(forms, now, years, forwards)
    if period is None:
        return None
    others = ["\0" if at in period.places else form for at, form in enumerate(forms)]
    other = _stretch(others, now, years, forwards)
    if _is_how_long(period, forms, lasting):
        return other and _with_its_preposition(other, forms, now)
    if other:
        first, last = sorted((period, other), key=lambda each: each.places.start)
        between = forms[first.places.stop : last.places.start]
        if between in ([], ["at"], ["on"], [","]) and (timed := _on_that_day(first, last)):
            return _with_its_preposition(timed, forms, now)
        if between in (["and"], ["to"], ["until"], ["-"]):
            opening = forms[max(0, first.places.start - 1)] in ("between", "from", "since", "in")
            places = range(first.places.start - opening, last.places.stop)
            return Period(first.start(now), last.until, places=places)
        if (
            "between" in forms[last.places.stop :]
        ):  # "Fine on 3 May and broken on 9 May: what changed in between?"
            return Period(first.start(now), last.until, places=range(first.places.start, last.places.stop))
    return _with_its_preposition(period, forms, now)


def _is_how_long(period: Period, forms: Sequence[str], lasting: bool) -> bool:
    """ "Longer than 30 minutes" tests a property. "Older than 30 days" and "not in more than 2 years" are periods."""
    first, before = forms[period.places.start], ["", "", "", *forms[: period.places.start]]
    if not (period.is_rolling and period.length) or period.moment:
        return False
    is_short = period.length < _DAY
    if lasting and is_short and (first[0].isdigit() or first == "for"):
        return True
    is_an_age = before[-2] in ("older", "earlier", "newer") or before[-3] == "in"
    is_an_age |= before[-3] == "for" and not is_short
    return first[0].isdigit() and before[-1] in _COMPARING and not is_an_age


def _on_that_day(first: Period, last: Period) -> Period | None:
    """A day and a time of day, in either order, as one moment and the rest of its day."""
    for day, time in ((first, last), (last, first)):
        end = day.until or day.ends
        if end and (day.since or end - _DAY) == end - _DAY and time.moment and not time.length:
            moment = datetime.combine(end - _DAY, time.moment.timetz())
            places = range(first.places.start, last.places.stop)
            return replace(day, since=moment, moment=moment, length=None, places=places)
    return None


def _with_its_preposition(period: Period, forms: Sequence[str], now: datetime) -> Period | None:
    first = period.places.start - (forms[period.places.start - 1 : period.places.start] == ["the"])
    before = " ".join(["", *forms[:first]])
    said = next(
        (each for each in ("since", "after", *_BEFORE, *_UNTIL, *_DURING) if before.endswith(f" {each}")), ""
    )
    places = range(first - len(said.split()), period.places.stop)
    if said == "more than" and {"ago", "old"}.isdisjoint(forms):
        return replace(period, places=places)  # "In more than 2 years" is a stretch up to now.
    # "Over a week ago" is before then, but "over the last week" is during it.
    if said in _BEFORE and (said != "over" or forms[places.stop - 1] == "ago"):
        return Period(None, period.start(now), ahead=period.ahead, casual=period.casual, places=places)
    if said in _UNTIL:
        return Period(
            None, period.moment or period.until or period.start(now), ahead=period.ahead, places=places
        )
    if said in ("since", "after") and not period.is_rolling:
        since = period.moment or (period.until if said == "after" and period.until else period.since)
        return Period(since, ahead=period.ahead or False, casual=period.casual, places=places)
    return replace(period, places=places)


def _stretch(forms: Sequence[str], now: datetime, years: bool, forwards: bool) -> Period | None:
    """The words for a stretch of time, without any "since" or "before"."""
    for pattern, read in _WORDINGS.items():
        found = first_match(forms, [pattern])
        if found and (years or read is not _year):
            try:
                period = read(found.match, now)
                if forwards and read in _COMES_ROUND and not found.match[0].startswith(("last", "next")):
                    # The coming one is the latest, as seen from nearly one round later.
                    length = period.until - period.since if period.since and period.until else _UNITS["m"]
                    period = read(found.match, now + _COMES_ROUND[read] - length)
                return replace(period, places=found.places)
            except ValueError:
                return None  # Such as 31 February. Its number is then left over, which stops the question.
    return None


def _midnight(now: datetime) -> datetime:
    return now.replace(hour=0, minute=0, second=0, microsecond=0)


def _length(match: re.Match[str]) -> timedelta:
    return min(amount_in(match) * _UNITS[match["unit"]], _LONGEST)


def _past(match: re.Match[str], now: datetime) -> Period:
    return Period(length=_length(match))


def _ago(match: re.Match[str], now: datetime) -> Period:
    return Period(length=_length(match), moment=now - _length(match))


def _coming(match: re.Match[str], now: datetime) -> Period:
    return Period(length=_length(match), ahead=True, casual=True)


def _either_way(match: re.Match[str], now: datetime) -> Period:
    moment = now + _length(match) if match[0].startswith("in ") else None
    return Period(length=_length(match), ahead=None, casual=True, moment=moment)


def _current(match: re.Match[str], now: datetime) -> Period:
    since = _start_of(match["unit"], now)
    ends = since and _start_of(match["unit"], since + _length(match) * 1.5)
    return Period(since, length=_length(match), ahead=None, casual=True, ends=ends)


def _by_the_calendar(match: re.Match[str], now: datetime) -> Period:
    """ "Last month" is the one before this, where "the last month" is 30 days."""
    unit, ahead = match["unit"], match["side"] == "next"
    this = _start_of(unit, now) or now
    # Halfway into a unit is inside it, however long each is.
    since = _start_of(unit, this + _UNITS[unit] * (1.5 if ahead else -0.5)) or now
    until = _start_of(unit, since + _UNITS[unit] * 1.5)
    return Period(since, until, _UNITS[unit], ahead=ahead, casual=ahead, is_by_the_calendar=True)


def _start_of(unit: str, moment: datetime) -> datetime | None:
    today = _midnight(moment)
    starts = {
        "week": today - today.weekday() * _DAY,
        "month": today.replace(day=1),
        "quarter": today.replace(month=today.month - (today.month - 1) % 3, day=1),
        "year": today.replace(month=1, day=1),
    }
    return starts.get(unit)


def _today(match: re.Match[str], now: datetime) -> Period:
    return Period(length=_DAY, ahead=None, casual=True, ends=_midnight(now) + _DAY)


def _tonight(match: re.Match[str], now: datetime) -> Period:
    moment = now.replace(hour=_LATE_EVENING, minute=0) if _DAWN <= now.hour < _LATE_EVENING else None
    return Period(length=_DAY, ahead=None, casual=True, moment=moment)


def _tomorrow(match: re.Match[str], now: datetime) -> Period:
    start = _midnight(now) + _DAY * (1 + ("after" in match[0]))
    moment = start.replace(hour=_LATE_EVENING) if "night" in match[0] else None
    return Period(start, start + _DAY, start - _midnight(now), ahead=True, casual=True, moment=moment)


def _this_weekend(match: re.Match[str], now: datetime) -> Period:
    saturday = _midnight(now) + (_WEEKDAYS.index("saturday") - now.weekday()) * _DAY
    saturday += 7 * _DAY * (match["side"] == "next" and saturday <= now)
    return Period(saturday, saturday + 2 * _DAY, 7 * _DAY, ahead=True, casual=True)


def _yesterday(match: re.Match[str], now: datetime) -> Period:
    return Period(_midnight(now) - _DAY, _midnight(now))


def _weekday(match: re.Match[str], now: datetime) -> Period:
    is_weekend, side = match["day"] == "weekend", match["side"]
    days_ago = (now.weekday() - _WEEKDAYS.index("saturday" if is_weekend else match["day"])) % 7
    start = _midnight(now) - (days_ago or 7 * (side == "last")) * _DAY + 7 * _DAY * (side == "next")
    ahead = {"last": False, "next": True}.get(side)
    moment = start.replace(hour=_LATE_EVENING) if "night" in match[0] and not is_weekend else None
    return Period(start, start + (1 + is_weekend) * _DAY, ahead=ahead, casual=side != "last", moment=moment)


def _time_of_day(match: re.Match[str], now: datetime) -> Period:
    said = match.groupdict()
    hour, half = int(said.get("hour") or 12 * (match[0] != "midnight")), said.get("half")
    moment = _midnight(now).replace(hour=hour % 12 + 12 * (half == "pm") if half else hour)
    moment = moment.replace(minute=int(said.get("minute") or 0))
    moment -= _DAY * (moment > now)
    return Period(moment, ahead=None, casual=True, moment=moment)


def _day_in(year: str | None, month: int, day: int, now: datetime) -> datetime:
    """With no year, the latest such day that has begun."""
    if year is None:
        return _midnight(now).replace(now.year - ((month, day) > (now.month, now.day)), month, day)
    return _midnight(now).replace(now.year + _YEARS_ON[year] if year in _YEARS_ON else int(year), month, day)


def _date(match: re.Match[str], now: datetime) -> Period:
    said = match.groupdict()
    names = [month[:3] for month in _MONTHS]
    month = int(said["month"]) if said["month"].isdigit() else names.index(said["month"][:3]) + 1
    start = _day_in(said["year"], month, int(said.get("day") or 1), now)
    return Period(start, start + _DAY if said.get("day") else (start + 31 * _DAY).replace(day=1))


def _year(match: re.Match[str], now: datetime) -> Period:
    start = _midnight(now).replace(year=int(match["year"]), month=1, day=1)
    return Period(start, start.replace(year=start.year + 1))


def _quarter(match: re.Match[str], now: datetime) -> Period:
    start = _day_in(match["year"], 3 * int(match["nth"]) - 2, 1, now)
    return Period(start, _start_of("quarter", start + _UNITS["quarter"] * 1.5), is_by_the_calendar=True)


# A date that is up to a month behind is the one just gone, even in the present tense.
_COMES_ROUND = {_time_of_day: _DAY, _weekday: 7 * _DAY, _date: 335 * _DAY}

_WORDINGS: dict[str, Callable[[re.Match[str], datetime], Period]] = {
    rf"{_YEAR}-(?P<month>\d\d)(?:-(?P<day>\d\d))?": _date,
    f"{_MONTH} {_DAY_NUMBER}{_OF_A_YEAR}": _date,
    f"{_DAY_NUMBER} (?:of )?{_MONTH}{_OF_A_YEAR}": _date,
    f"(?:last |(?<=and )|(?<=to )|(?<=until )|(?<=between )|{_AFTER_A_PREPOSITION}){_MONTH}{_OF_A_YEAR}": _date,
    f"q(?P<nth>[1-4]){_OF_A_YEAR}": _quarter,
    f"{_AFTER_A_PREPOSITION}{_YEAR}": _year,
    f"(?<!the )(?<!in )(?<!over )(?P<side>last|next) {_CALENDAR_UNIT}(?: 's)?": _by_the_calendar,
    rf"(?:last|past|previous|recent) (?:{AMOUNT}(?:[ -]|(?<=\d)))?{_UNIT}(?: 's)?": _past,
    rf"(?:next|coming) (?:{AMOUNT}(?:[ -]|(?<=\d)))?{_UNIT}": _coming,
    f"{_LENGTH} (?:ago|back|earlier)": _ago,
    f"(?:in|within|for) {_LENGTH}": _either_way,
    rf"(?=\d){_LENGTH}(?! old)": _past,
    f"this {_UNIT}(?: 's)?": _current,
    "yesterday(?: 's| morning| afternoon| evening)?": _yesterday,
    "(?:day after )?tomorrow(?: night| morning)?": _tomorrow,
    "(?P<side>this|next) weekend": _this_weekend,
    f"(?:(?P<side>last|this|next) )?(?P<day>{'|'.join(_WEEKDAYS)}|weekend)(?: night| morning)?": _weekday,
    r"(?P<hour>\d\d?)(?::(?P<minute>\d\d))? ?(?P<half>am|pm)": _time_of_day,
    r"(?P<hour>\d\d?):(?P<minute>\d\d)": _time_of_day,
    "noon|midday|midnight": _time_of_day,
    "tonight|this evening": _tonight,
    "(?:earlier )?today(?: 's)?|overnight|this (?:morning|afternoon)|at night": _today,
}
