"""On-call rotas: who covers which team, from when and until when."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import datetime

from hopline.core.batches import Edge, End, Node, Source
from hopline.core.values import in_utc
from hopline.files.times import is_unclear
from hopline.sources.file import Fact, File
from hopline.sources.options import find_zone
from hopline.sources.tables import headings
from hopline.sources.tables.moments import moments, time_columns, zone_in
from hopline.sources.tables.rows import Rows
from hopline.sources.vocabulary import ONCALL_FOR, PERSON, SERVICE, TEAM, present


def read(file: File) -> Source:
    return file.source(_facts(file))


def _facts(file: File) -> Iterator[Fact]:
    header = file.header
    person, team = header.find(headings.PERSON) or 0, header.find([*headings.TEAM, *headings.SERVICES]) or 0
    label = TEAM if header.has(headings.TEAM) else SERVICE
    start, end = time_columns(header, headings.SHIFT_START), time_columns(header, headings.SHIFT_END)
    email, zone = header.find(["email", "user_email"]), header.find(["timezone", "tz", "zone"])
    rows = Rows(file, [person, team, start[0], end[0]])
    people, teams, emails, zones = (_cells(rows, position) for position in (person, team, email, zone))
    starts, ends = (_placed(rows, positions, zones) for positions in (start, end))
    extras = rows.each_properties({person, team, *start, *end, email, zone})
    for row, (name, group) in enumerate(zip(people, teams, strict=True)):
        if ends[row] <= starts[row]:
            raise rows.table.error(row, "This shift doesn't end after it starts.")
        yield Node(PERSON, name, name, present(email=emails[row]))
        yield Node(label, group, group)
        window = {"from": starts[row], "to": ends[row]}
        yield Edge(End(PERSON, name), ONCALL_FOR, End(label, group), extras[row] | window)


def _cells(rows: Rows, position: int | None) -> list[str]:
    return [""] * len(rows.table) if position is None else rows.table.text(position).fill_null("").to_pylist()


def _placed(rows: Rows, positions: list[int], zones: list[str]) -> list[datetime]:
    """Each time in UTC. Nothing is guessed here: a guess wakes the wrong person."""
    placed = []
    for row, moment in enumerate(moments(rows, positions)):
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
