"""Who is on call for a team or a service at some moment."""

from __future__ import annotations

import re
from collections import defaultdict
from datetime import UTC, date, datetime, timedelta
from typing import Any

import numpy as np

from hopline.core.arrays import Numbers, distinct, numbers
from hopline.core.columns import values_of
from hopline.core.filters import as_moment
from hopline.engines.reader import Links
from hopline.files.table import Header
from hopline.packs.bundled.ops.estate import Radius
from hopline.sources.shifts import (
    ANYONE,
    ROLE_COLUMNS,
    SAYS_OVERRIDE,
    STANDS_IN_FOR,
    Period,
    gives_way,
    left_of,
)
from hopline.sources.vocabulary import ONCALL_FOR, PART_OF, TEAM
from hopline.traversal.paths import Hop, hops_in
from hopline.traversal.view import View

Duty = list[Hop]
"""From what someone is on call for, down through any child teams, to the person. The last hop is the shift."""

EVER, NEVER = datetime.min.replace(tzinfo=UTC), datetime.max.replace(tzinfo=UTC)
_DAY = re.compile(r"\d{4}-\d\d-\d\d")


def duties_at(radius: Radius, holders: Numbers, at: datetime) -> tuple[list[Duty], dict[int, datetime]]:
    """The current shifts for these teams and services, and when each one's edge stops being in force.

    A team with none has those of its nearest child teams.
    """
    shifts, ends = _current(radius, holders, at)
    duties = [[shift] for shift in hops_in(shifts)]
    if PART_OF not in radius.view.schema.types:
        return duties, ends
    uncovered = radius.view.reader.with_label(holders[~np.isin(holders, shifts.origin)], TEAM).tolist()
    seen = {(team, team) for team in uncovered}
    searching: list[tuple[int, int, list[Hop]]] = [(team, team, []) for team in uncovered]
    while searching:
        children = _by_origin(
            radius.pointing_at(PART_OF, distinct(numbers([team for _, team, _ in searching])))
        )
        level = []
        for top, team, chain in searching:
            for hop in children[team]:
                if (top, hop.reached) not in seen:
                    seen.add((top, hop.reached))
                    level.append((top, hop.reached, [*chain, hop]))
        shifts, their_ends = _current(radius, distinct(numbers([team for _, team, _ in level])), at)
        on_call, ends = _by_origin(shifts), ends | their_ends
        duties += [[*chain, shift] for _, team, chain in level for shift in on_call[team]]
        covered = {top for top, team, _ in level if on_call[team]}
        searching = [each for each in level if each[0] not in covered]
    return duties, ends


def _by_origin(links: Links) -> dict[int, list[Hop]]:
    found = defaultdict(list)
    for hop in hops_in(links):
        found[hop.origin].append(hop)
    return found


def _current(radius: Radius, holders: Numbers, at: datetime) -> tuple[Links, dict[int, datetime]]:
    shifts = radius.pointing_at(ONCALL_FOR, holders)
    hours = zip(shifts.edge.tolist(), hours_of(radius.view, shifts.flipped()), strict=True)
    ends = {edge: end for edge, periods in hours for start, end in periods if start <= at < end}
    return shifts[np.isin(shifts.edge, list(ends))], ends


def hours_of(view: View, shifts: Links) -> list[list[Period]]:
    """For each link from a person to a team, when it is in force: from `from` up to `to`, less any overrides.

    A missing end is open, and one that isn't a time covers nothing.
    """
    reader = view.reader
    starts, ends, replaced = (
        values_of(reader.edge_column(shifts.edge, name)) for name in ("from", "to", STANDS_IN_FOR)
    )
    firsts = (EVER if start is None else as_moment(start) for start in starts)
    lasts = (NEVER if end is None else _end_of(end) for end in ends)
    hours = [[(first, last)] if first and last else [] for first, last in zip(firsts, lasts, strict=True)]
    if not any(replaced):
        return hours
    teams, roles = shifts.reached.tolist(), _roles(view, shifts)
    overrides: dict[int, list[tuple[str, str, Period]]] = defaultdict(list)
    for at, name in enumerate(replaced):
        overrides[teams[at]] += [(str(name).casefold(), roles[at], period) for period in hours[at] if name]
    for at, person in enumerate(reader.identify(shifts.origin)):
        if hours[at] and not replaced[at]:
            [(start, end)] = hours[at]
            taken = (
                (first, last)
                for name, role, (first, last) in overrides[teams[at]]
                if first < end
                and last > start
                and name in (ANYONE, person.name.casefold(), person.key.casefold())
                and gives_way(roles[at], role, is_named=name != ANYONE)
            )
            hours[at] = list(left_of((start, end), sorted(taken)))
    return hours


def _roles(view: View, shifts: Links) -> list[str]:
    """Each table keeps the role under its own heading."""
    shapes = (shape for triple, shape in view.schema.triples.items() if triple.type == ONCALL_FOR)
    held = sorted({name for shape in shapes for name in shape.properties})
    names = [name for word in ROLE_COLUMNS for name in held if Header([name]).has([word])] or ["role"]
    columns = (values_of(view.reader.edge_column(shifts.edge, name)) for name in names)
    roles = (next((str(cell) for cell in row if cell is not None), "") for row in zip(*columns, strict=True))
    return ["" if SAYS_OVERRIDE.fullmatch(role) else role for role in roles]


def _end_of(value: Any) -> datetime | None:
    """The moment at which something that lasts until this time is over. A bare date counts in full."""
    moment = as_moment(value)
    is_day = type(value) is date or (isinstance(value, str) and _DAY.fullmatch(value))
    return moment + timedelta(days=1) if moment and is_day and moment.year < 9999 else moment
