"""On-call rotas: who covers which team, from when and until when."""

from __future__ import annotations

import re
from collections.abc import Iterator
from datetime import date, datetime, timedelta

from hopline.core.batches import Edge, End, Node, Source
from hopline.core.values import in_utc
from hopline.files.times import as_datetime, is_unclear
from hopline.sources.file import Fact, File
from hopline.sources.format import Format
from hopline.sources.options import find_zone
from hopline.sources.tables import headings
from hopline.sources.tables.lists import names_in
from hopline.sources.tables.moments import CLOCK, moments, time_columns, zone_in
from hopline.sources.tables.table_rows import Rows
from hopline.sources.vocabulary import ONCALL_FOR, PERSON, SERVICE, TEAM, present

_DAY = timedelta(days=1)


def read(file: File) -> Source:
    return file.source(_facts(file))


def _facts(file: File) -> Iterator[Fact]:
    header = file.header
    person, team = header.find(headings.PERSON) or 0, header.find([*headings.TEAM, *headings.SERVICES]) or 0
    label = TEAM if header.has(headings.TEAM) else SERVICE
    start, end = _columns(file, headings.SHIFT_START), _columns(file, headings.SHIFT_END)
    email, zone = header.find(["email", "user_email"]), header.find(["timezone", "tz", "zone"])
    rows = Rows(file, [person, team, start[0], end[0]])
    people, teams, emails, zones = (_cells(rows, position) for position in (person, team, email, zone))
    firsts, lasts = moments(rows, start), moments(rows, end)
    if start[0] == end[0]:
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
    for row, (cell, group) in enumerate(zip(people, teams, strict=True)):
        if ends[row] <= starts[row]:
            raise rows.table.error(row, "This shift doesn't end after it starts.")
        yield Node(label, group, group)
        if not (names := names_in(cell, r"[;\n]| [/&] ")):
            file.warn(f"{cell!r} is nobody, so those shifts are not covered")
        for name in names:
            yield Node(PERSON, name, name, present(email=emails[row] if len(names) == 1 else None))
            window = {"from": starts[row], "to": ends[row]}
            yield Edge(End(PERSON, name), ONCALL_FOR, End(label, group), extras[row] | window)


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
    return any(first == last or (team, _next_day(last)) in starts for team, first, last in shifts)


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
    if headings.ROTA_NAME.search(file.stem):
        return file.header.has(
            headings.PERSON, (*headings.TEAM, *headings.SERVICES), headings.SHIFT_START, headings.SHIFT_END
        )
    # Staff and projects have a name, a team and two dates too, beside an id.
    lists_things = file.header.has(["id"]) and not re.search(
        "(?i)shift|schedule", " ".join([file.stem, *file.header])
    )
    return file.header.has(
        headings.ON_CALL if lists_things else headings.PERSON,
        headings.TEAM,
        headings.SHIFT_START,
        headings.SHIFT_END,
    )


FORMATS = (Format("rota", read=read, is_table=is_rota, pack="ops", joins_by_name=True),)
