"""On-call rotas as iCalendar, which is what paging services export. Each event is a shift."""

from __future__ import annotations

import re
import warnings
from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta, tzinfo
from typing import Any

from hopline.core.batches import End, Source
from hopline.core.errors import FileError
from hopline.core.phrases import counted
from hopline.core.values import in_utc
from hopline.files.text import MEGABYTE
from hopline.files.times import as_datetime
from hopline.sources.file import EmptyFile, File, NotASource
from hopline.sources.format import Format
from hopline.sources.options import find_zone
from hopline.sources.shifts import OVERRIDE, Shift, facts_by_file
from hopline.sources.tables.list_cells import names_in
from hopline.sources.vocabulary import TEAM

LARGEST_CALENDAR = 32 * MEGABYTE
MOST_SHIFTS = 50_000
HORIZON = timedelta(days=731)
"""How far ahead an event that repeats is followed."""

_LINE = "X-HOPLINE-LINE"
_TITLES = (
    r"On.?Call - (?P<person>.+?)( - (?P<team>.+))?",  # PagerDuty
    r"(?P<person>.+?)( \(\w+\))? is on.?call( for (schedule:? ?)?(?P<team>.+?))?\.?",  # Opsgenie
    r"(?:(?P<team>.+?) )?on.?call( shift)? ?[:–-] ?(?P<person>.+)",
    r"(?P<person>.+?) [(–-]? ?on.?call\)?",
    r".+ - (?P<person>\S+@\S+)",  # Grafana's rotation, and then the person
    r"(?P<person>.+)",
)
_LEVEL = re.compile(r"^\[L(\d\d?)\] *")
"""Grafana's layers, of which the highest is on call."""
_OVERRIDE = re.compile(r"[ (\[–-]*\boverride\b[ )\]:–-]*", re.IGNORECASE)
_ON_CALL = re.compile(
    r"on.?call|\brota\b|rotation|roster|\bduty\b|pagerduty|opsgenie|\bshifts?\b", re.IGNORECASE
)
_SAYS_ON_CALL = re.compile(r"\bon.?call\b", re.IGNORECASE)
_ABSENCE = re.compile(r"\b(OOO|PTO|out of (the )?office|vacation|on holiday|leave|freeze)\b", re.IGNORECASE)
_ROLES = ("", "primary", "secondary", "backup")
_AROUND_TEAM = re.compile(
    r"^on.?call( schedule)?( for\b|:| -|$)|[ _-]on.?call( schedule| rota)?$", re.IGNORECASE
)
_LEAST_COVER = 0.2
"""Office hours are a quarter of the week. Meetings and holidays fill far less."""


def read_together(files: list[File]) -> Iterator[Source]:
    shifts: list[Shift] = []
    for file in files:
        try:
            shifts += _shifts(file)
        except FileError as error:
            file.give_up(error)
    return (file.source(facts) for file, facts in facts_by_file(shifts).items())


def _shifts(file: File) -> list[Shift]:
    file.require("calendars", "recurring_ical_events")
    says_so = _ON_CALL.search(f"{file.stem.replace('_', ' ')} {file.head}")
    if not says_so and not file.named:
        raise NotASource(file.path, "a calendar that doesn't speak of being on call. Name it to load it")
    try:
        shifts = [shift for calendar in _calendars(file) for shift in _shifts_in(file, calendar)]
    except (ValueError, KeyError, TypeError, OverflowError) as error:
        raise file.error(f"This is not a valid calendar: {str(error)[:200].rstrip('.')}.") from None
    if not shifts:
        raise EmptyFile(file.path, "It holds no shifts.")
    if not says_so:
        _check_cover(file, shifts)
    return shifts


def _check_cover(file: File, shifts: list[Shift]) -> None:
    whole = max(one.end for one in shifts) - min(one.start for one in shifts)
    if sum((one.end - one.start for one in shifts), timedelta()) < whole * _LEAST_COVER:
        cause = "It is a calendar that doesn't speak of being on call, and is mostly empty."
        raise NotASource(file.path, f"{cause} If it is a rota, put that word in the file's name.")
    file.assume("it is a rota, in which each event's title says who is on call")


def _calendars(file: File) -> list[Any]:
    """The library keeps no lines, so each event is given its own as a property."""
    from icalendar import Calendar

    # Spaces at the end of a line mean nothing, unless the next line goes on with it.
    lines = re.sub(r"(?<! ) +\n(?![ \t])", "\n", file.text_within(LARGEST_CALENDAR).read()).split("\n")
    marked = [
        f"BEGIN:VEVENT\n{_LINE}:{number}" if line.strip().upper() == "BEGIN:VEVENT" else line
        for number, line in enumerate(lines, 1)
    ]
    with warnings.catch_warnings(action="ignore"):
        calendars: list[Any] = Calendar.from_ical("\n".join(marked).lstrip().encode(), multiple=True)
    if not calendars:
        raise file.error("It has no END:VCALENDAR, as if cut short.", len(lines))
    return calendars


def _shifts_in(file: File, calendar: Any) -> Iterator[Shift]:
    import recurring_ical_events

    events = calendar.walk("VEVENT")
    for event in events:
        _check(file, event)
    if not events:
        return
    last = max(as_datetime(event["DTSTART"].dt).date() for event in events)
    horizon = max(last, (datetime.now(UTC) + HORIZON).date())
    zone = find_zone(str(calendar.pop("X-WR-TIMEZONE", "")) or file.options.timezone or "")
    team = _AROUND_TEAM.sub("", str(calendar.get("X-WR-CALNAME") or calendar.get("NAME") or "")).strip()
    names_its_shifts = any(_SAYS_ON_CALL.search(_title(event)) for event in events)
    occurrences: Iterator[Any] = recurring_ical_events.of(calendar).all()
    for count, event in enumerate(occurrences):
        if count >= MOST_SHIFTS:
            raise file.error(f"It has more than the limit of {counted(MOST_SHIFTS, 'shift')}.", _line(event))
        if as_datetime(event["DTSTART"].dt).date() > horizon:
            file.assume(f"shifts that repeat are followed until {horizon}; load it again before then")
            return
        if str(event.get("STATUS", "")).upper() == "CANCELLED":
            continue
        if _is_a_shift(event, among_named_shifts=names_its_shifts):
            yield from _shift(file, event, team, zone)
        else:
            file.warn(f"{_title(event)!r} on line {_line(event)} doesn't look like a shift, and was left out")


def _is_a_shift(event: Any, *, among_named_shifts: bool) -> bool:
    """A rota's calendar often holds leave and freezes too. Where its shifts say what they are, the rest are none."""
    title = _title(event)
    if _ON_CALL.search(title) or _is_override(event) or title.lower() in _ROLES:
        return True
    return not (among_named_shifts or _ABSENCE.search(title))


def _title(event: Any) -> str:
    return " ".join(str(event.get("SUMMARY", "")).split())[:500].replace(" – ", " - ")


def _is_override(event: Any) -> bool:
    categories = (str(one.cats).lower() for one in _listed(event.get("CATEGORIES")))
    return bool(_OVERRIDE.search(_title(event))) or any("override" in each for each in categories)


def _line(event: Any) -> int:
    return int(event[_LINE])


def _check(file: File, event: Any) -> None:
    for name, _ in event.errors:
        if name in (None, "DTSTART", "DTEND", "DURATION", "RRULE", "RDATE", "EXDATE", "RECURRENCE-ID"):
            raise file.error(f"This event's {name or 'text'} can't be read.", _line(event))
    if "DTSTART" not in event:
        raise file.error("This event has no DTSTART.", _line(event))
    for name in ("DTSTART", "DTEND"):
        zone = event[name].params.get("TZID") if name in event else None
        if zone and getattr(event[name].dt, "tzinfo", UTC) is None:
            raise file.error(
                f"{zone!r} is not a time zone, and the calendar doesn't define it.", _line(event)
            )
    start, end = (as_datetime(event.get(name, event["DTSTART"]).dt) for name in ("DTSTART", "DTEND"))
    # The library would swap the two without a word.
    if (start.tzinfo is None) == (end.tzinfo is None) and end < start:
        raise file.error("This shift ends before it starts.", _line(event))
    for rule in _listed(event.get("RRULE")):
        if {"SECONDLY", "MINUTELY"} & set(rule.get("FREQ", ())) or len(rule.get("BYSECOND", ())) > 1:
            raise file.error("This event repeats more often than any shift does.", _line(event))
        # A rule that no hour fits would be tried on every hour until the year 9999.
        if "HOURLY" in rule.get("FREQ", ()) and rule.keys() & {"BYMONTHDAY", "BYYEARDAY", "BYSETPOS"}:
            raise file.error(
                "An event that repeats by the hour can't also choose days of the month.", _line(event)
            )
        if min(rule.get("INTERVAL", [1])) < 1:
            raise file.error("This event's INTERVAL must be 1 or more.", _line(event))


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _shift(file: File, event: Any, team: str, zone: tzinfo | None) -> Iterator[Shift]:
    start, end = (_placed(file, event, event[name].dt, zone) for name in ("DTSTART", "DTEND"))
    title = _title(event)
    level = int(match[1]) if (match := _LEVEL.match(title)) else 0
    if _is_override(event):
        level = OVERRIDE
    title = _OVERRIDE.sub(" - ", _LEVEL.sub("", title)).strip(" -")
    matches = (re.fullmatch(pattern, title, re.IGNORECASE) for pattern in _TITLES)
    parts = next((match.groupdict() for match in matches if match), {})
    people, email = _people(event, parts.get("person", ""))
    if not people or end <= start:
        file.warn(
            f"the event on line {_line(event)} has no {'length' if people else 'person'}, and was left out"
        )
        return
    if not (name := parts.get("team") or team):
        file.assume(f"it names no team, so the team is {file.stem}")
    yield Shift(file, _line(event), people, End(TEAM, name or file.stem), start, end, {"email": email}, level)


def _people(event: Any, titled: str) -> tuple[list[str], str]:
    """Who is on call, and the email of a lone attendee. A title such as `Primary on call` names nobody."""
    attendees = {
        re.sub(r"(?i)^mailto:", "", str(one)): str(one.params.get("CN", ""))
        for one in _listed(event.get("ATTENDEE"))
        if str(one.params.get("PARTSTAT", "")).upper() != "DECLINED"
    }
    email = next(iter(attendees)) if len(attendees) == 1 else ""
    if _ON_CALL.search(titled) or titled.lower() in _ROLES:
        return [name or address for address, name in attendees.items()], email
    return [name.removeprefix("@") for name in names_in(titled, r"[;&]| / | (?=@)")], email


def _placed(file: File, event: Any, value: date, zone: tzinfo | None) -> datetime:
    """Nothing is guessed here: a guess wakes the wrong person."""
    moment = as_datetime(value)
    if moment.tzinfo is None and zone is None:
        cause = f"The time {moment:%Y-%m-%d %H:%M} has no zone. Set the timezone option (--timezone)."
        raise file.error(cause, _line(event))
    return in_utc(moment if moment.tzinfo else moment.replace(tzinfo=zone))


FORMATS = (
    Format(
        "icalendar",
        title="iCalendar",
        read_together=read_together,
        is_file=lambda file: file.head.lstrip()[:15].upper() == "BEGIN:VCALENDAR",
        suffixes=(".ics", ".ical"),
        pack="ops",
        joins_by_name=True,
    ),
)
