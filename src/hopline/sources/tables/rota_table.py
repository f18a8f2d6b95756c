"""On-call rotas: who covers which team, from when and until when."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date, datetime, timedelta

from hopline.core.batches import End, Source
from hopline.core.errors import FileError
from hopline.core.values import in_utc
from hopline.files.times import as_datetime, is_unclear
from hopline.sources.file import File, NotASource
from hopline.sources.format import Format
from hopline.sources.options import find_zone
from hopline.sources.shifts import OVERRIDE, ROLE_COLUMNS, SAYS_OVERRIDE, Shift, facts_by_file
from hopline.sources.tables import headings
from hopline.sources.tables.link_columns import holds_names
from hopline.sources.tables.list_cells import names_in
from hopline.sources.tables.moments import CLOCK, moments, time_columns, zone_in
from hopline.sources.tables.table_rows import Rows
from hopline.sources.vocabulary import SERVICE, TEAM

_DAY = timedelta(days=1)
_KIND = ("type", "kind", "shift_type", "entry_type", "source", "category")
_BACKUPS = {
    "secondary": ("secondary", "secondary_on_call", "on_call_secondary", "second_on_call", "2nd_on_call"),
    "backup": ("backup", "backup_on_call", "on_call_backup", "backup_engineer", "deputy"),
    "tertiary": ("tertiary", "tertiary_on_call"),
}
"""By role, the headings of a column of further people on the same shift."""
_PEOPLE = r"[;\n]| [/&] "
_REPLACED = ("replaces", "replacing", "covering_for", "covers_for", "overridden_user", "original_user")
_CONTACT = {
    "email": ("email", "user_email"),
    "phone": ("phone", "phone_number", "mobile", "mobile_number", "telephone"),
    "pager": ("pager",),
    "slack": ("slack", "slack_handle"),
}
_SHIFTS = re.compile(f"{headings.ROTA_NAME.pattern}|shift|override|duty|cover|primary", re.IGNORECASE)
_ABSENCE = re.compile(
    r"(?<![a-z])(holidays?|vacations?|leave|absences?|pto|ooo|time.?off|out.of.office)(?![a-z])",
    re.IGNORECASE,
)


def read_together(files: list[File]) -> Iterator[Source]:
    shifts: list[Shift] = []
    for file in files:
        try:
            shifts += list(_shifts(file))
        except FileError as error:
            file.give_up(error)
    return (file.source(facts) for file, facts in facts_by_file(shifts).items())


def _shifts(file: File) -> Iterator[Shift]:
    header = file.header
    person, team = header.find(headings.PERSON) or 0, header.find([*headings.TEAM, *headings.SERVICES]) or 0
    label = TEAM if header.has(headings.TEAM) else SERVICE
    is_weekly = not header.has(headings.SHIFT_START, headings.SHIFT_END)
    start = _columns(file, headings.WEEK if is_weekly else headings.SHIFT_START)
    end = start if is_weekly else _columns(file, headings.SHIFT_END)
    email, zone = header.find(_CONTACT["email"]), header.find(["timezone", "tz", "zone"])
    rows = Rows(file, [person, team, start[0], end[0]])
    people, teams, zones = (_cells(rows, position) for position in (person, team, zone))
    firsts, lasts = moments(rows, start), moments(rows, end)
    _check_that_it_is_one(file)
    if is_weekly:
        file.assume("each shift lasts a week, and a date with no time means the start of that day")
        lasts = [first + 7 * _DAY if first.year < date.max.year else first for first in firsts]
    elif start[0] == end[0]:
        lasts = [
            _next_day(last) if _is_overnight(first, last) else last
            for first, last in zip(firsts, lasts, strict=True)
        ]
    elif _includes_last_days(teams, firsts, lasts):
        file.assume("no shift starts on the day that another ends, so each includes its last day")
        lasts = [_next_day(last) if type(last) is date else last for last in lasts]
    elif any(type(last) is date for last in lasts):
        file.assume("a date with no time means the start of that day")
    starts, ends = _placed(rows, start, firsts, zones), _placed(rows, end, lasts, zones)
    extras = rows.each_properties({person, team, *start, *end, email, zone})
    overrides = _overrides(rows)
    roles, replaced = (_cells(rows, header.find(words)) for words in (ROLE_COLUMNS, _REPLACED))
    contacts = {way: _cells(rows, header.find(words)) for way, words in _CONTACT.items()}
    backups = _backups(rows)
    for row, (cell, group) in enumerate(zip(people, teams, strict=True)):
        if ends[row] <= starts[row]:
            raise rows.table.error(row, "This shift doesn't end after it starts.")
        if not (names := names_in(cell, _PEOPLE)):
            file.warn(f"{cell!r} is nobody, so those shifts are not covered")
        stands_in_for = next(iter(names_in(replaced[row], ";")), "")
        shift = Shift(
            file,
            rows.table.line_of(row),
            names,
            End(label, group),
            starts[row],
            ends[row],
            contact={way: cells[row] for way, cells in contacts.items()},
            level=OVERRIDE if overrides[row] or stands_in_for else 0,
            role="" if SAYS_OVERRIDE.fullmatch(roles[row]) else roles[row],
            replaces=stands_in_for,
            properties=extras[row],
        )
        if backups and not shift.role:
            yield replace(shift, role="primary", properties={"role": "primary"} | shift.properties)
        else:
            yield shift
        for role, cells in backups.items():
            if others := names_in(cells[row], _PEOPLE):
                properties = shift.properties | {"role": role}
                yield replace(shift, people=others, contact={}, role=role, replaces="", properties=properties)


def _check_that_it_is_one(file: File) -> None:
    """A sheet of leave or of postings has a person, a team and two dates too."""
    if _SHIFTS.search(words := " ".join([file.stem, *file.header])):
        return
    if absence := _ABSENCE.search(words):
        cause = f"It has a rota's columns, but going by the word {absence[0]!r} it says who is away."
        raise NotASource(file.path, f"{cause} If not, put 'rota' in the file's name.")
    file.assume("it is a rota: each person is on call for the team between the two times")


def _backups(rows: Rows) -> dict[str, list[str]]:
    """By role, the cells of each further column of people."""
    positions = {role: rows.table.header.find(words) for role, words in _BACKUPS.items()}
    return {
        role: _cells(rows, at) for role, at in positions.items() if at is not None and holds_names(rows, at)
    }


def _overrides(rows: Rows) -> list[bool]:
    """Whether each row is an override, going by its kind, by a column of yes and no, or by the file's name."""
    header = rows.table.header
    if (flag := header.find(["override", "is_override"])) is not None:
        return [cell.lower() in ("true", "yes", "y", "1", "x", "override") for cell in _cells(rows, flag)]
    kinds = [
        _cells(rows, position)
        for word in (*_KIND, *ROLE_COLUMNS)
        if (position := header.find([word])) is not None
    ]
    found = [any(SAYS_OVERRIDE.fullmatch(cells[row]) for cells in kinds) for row in range(len(rows.table))]
    if not any(found) and re.search(r"(?<!with.)(?<!and.)override", rows.file.stem, re.IGNORECASE):
        rows.file.assume("going by its name, every shift in it is an override")
        return [True] * len(found)
    return found


def _columns(file: File, spellings: tuple[str, ...]) -> list[int]:
    """Where a row is one day's shift, its start and its end share a column for the date."""
    positions, day = time_columns(file.header, spellings), file.header.find(["date", "day", "shift_date"])
    first_row = file.layout.sample[0] if file.layout and file.layout.sample else []
    is_clock = any(re.match(CLOCK, cell) for cell in first_row[positions[0] :][:1])
    return [day, positions[0]] if day is not None and is_clock else positions


def _cells(rows: Rows, position: int | None) -> list[str]:
    return [""] * len(rows.table) if position is None else rows.table.text(position).fill_null("").to_pylist()


def _is_overnight(first: date, last: date) -> bool:
    return as_datetime(last).replace(tzinfo=None) <= as_datetime(first).replace(tzinfo=None)


def _next_day(day: date) -> date:
    return day + _DAY if day.year < date.max.year else day


def _includes_last_days(teams: list[str], firsts: list[date], lasts: list[date]) -> bool:
    """Whether the rota runs Monday to Sunday, and not Monday to Monday."""
    shifts = [shift for shift in zip(teams, firsts, lasts, strict=True) if type(shift[2]) is date]
    starts = {(team, first) for team, first, _ in shifts}
    if any(first != last and (team, last) in starts for team, first, last in shifts):
        return False
    return any(
        (type(first) is date and (last - first).days in (0, 6)) or (team, _next_day(last)) in starts
        for team, first, last in shifts
    )


def _placed(rows: Rows, positions: list[int], times: list[date], zones: list[str]) -> list[datetime]:
    """Each time in UTC. Nothing is guessed here: a guess wakes the wrong person."""
    placed = []
    for row, moment in enumerate(map(as_datetime, times)):
        if moment.tzinfo is None:
            shown = f"{moment:%Y-%m-%d %H:%M}"
            if not (
                name := zones[row] or zone_in(rows.table.header, positions) or rows.file.options.timezone
            ):
                fix = "Set the timezone option (--timezone), or add a timezone column."
                raise rows.table.error(row, f"The time {shown} has no offset. {fix}")
            if (zone := find_zone(name)) is None:
                raise rows.table.error(row, f"{name!r} is not a time zone. Use a name such as Europe/Paris.")
            if is_unclear(moment := moment.replace(tzinfo=zone)):
                raise rows.table.error(row, f"The clocks change at {shown} in {name}. Give it an offset.")
        placed.append(in_utc(moment))
    return placed


def is_rota(file: File) -> bool:
    header = file.header
    has_period = header.has(headings.SHIFT_START, headings.SHIFT_END)
    if headings.ROTA_NAME.search(file.stem):
        has_times = has_period or header.has(headings.WEEK)
        return has_times and header.has(headings.PERSON, (*headings.TEAM, *headings.SERVICES))
    if not has_period:
        # A timesheet has a person, a team and a week too.
        return header.has(headings.WEEK, headings.TEAM, ("primary", "on_call")) and not header.has(
            headings.NODE_KEY
        )
    # Staff and projects have a name, a team and two dates too, beside an id.
    lists_things = file.header.has(["id"]) and not re.search(
        "(?i)shift|schedule", " ".join([file.stem, *file.header])
    )
    return header.has(headings.ON_CALL if lists_things else headings.PERSON, headings.TEAM)


FORMATS = (Format("rota", read_together=read_together, is_table=is_rota, pack="ops", joins_by_name=True),)
