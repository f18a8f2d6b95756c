"""Shifts on call, from a table or a calendar, as edges.

An override takes its hours from the shifts of its own file here. Another file can be reloaded or unloaded alone, so its
shifts stay whole, and give way only when someone asks who is on call.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import pairwise
from typing import Any

from hopline.core.batches import Edge, End, Node
from hopline.sources.file import Fact, File
from hopline.sources.vocabulary import ONCALL_FOR, PERSON, present, some

OVERRIDE = 1_000
"""The level of an override, above any layer of a rota."""
STANDS_IN_FOR, ANYONE = "stands_in_for", "anyone"
"""The property that marks an override, and its value where that names nobody."""
ROLE_COLUMNS = ("role", "level", "escalation_level", "tier", "layer")
BACKUP_ROLES = ("secondary", "backup", "tertiary")
SAYS_OVERRIDE = re.compile(r"(schedule[d _-]*)?overrides?|swap", re.IGNORECASE)

Period = tuple[datetime, datetime]


@dataclass(frozen=True, eq=False)
class Shift:
    file: File
    line: int | None
    people: Sequence[str]
    covered: End
    """The team or service."""
    start: datetime
    end: datetime
    contact: dict[str, str] = field(default_factory=dict)
    """Ways to reach the person, such as `email` and `phone`."""
    level: int = 0
    """A shift replaces those of lower levels while it lasts. Of two overrides, the later one written wins."""
    role: str = ""
    """Such as primary or secondary."""
    replaces: str = ""
    """The one person whom an override stands in for, where it says so."""
    properties: dict[str, Any] = field(default_factory=dict)


def facts_by_file(shifts: Sequence[Shift]) -> dict[File, list[Fact]]:
    """What each file asserts."""
    facts: dict[File, list[Fact]] = defaultdict(list)
    covers, namesakes = _Covers(shifts), _namesakes(shifts)
    for shift in shifts:
        own_covers = [one for one in covers.over(shift) if one.file is shift.file]
        facts[shift.file] += _facts(shift, own_covers, namesakes.get(shift))
    covers.warn_of_doubt()
    return facts


def _namesakes(shifts: Sequence[Shift]) -> dict[Shift, str]:
    """The email in each shift of someone whose name goes with another email too. It is then their key."""
    by_name: dict[str, dict[Shift, str]] = defaultdict(dict)
    for shift in shifts:
        if len(shift.people) == 1 and "@" in (email := shift.contact.get("email", "")):
            by_name[shift.people[0].casefold()][shift] = email.casefold()
    keys: dict[Shift, str] = {}
    for emails in by_name.values():
        if len(different := sorted(set(emails.values()))) > 1:
            keys |= emails
            first = next(iter(emails))
            first.file.warn(
                f"{first.people[0]} is taken for several people, each known by an email: {some(different)}. "
                "If that is one person, give them one email"
            )
    return keys


def _facts(shift: Shift, covers: list[Shift], key: str | None) -> Iterator[Fact]:
    yield Node(str(shift.covered.label), shift.covered.key, shift.covered.key)
    ways_to_reach = present(**shift.contact) if len(shift.people) == 1 else {}
    mark = {STANDS_IN_FOR: shift.replaces or ANYONE} if shift.level == OVERRIDE else {}
    for name in shift.people:
        yield Node(PERSON, key or name, name, ways_to_reach)
        taken = [(one.start, one.end) for one in covers if one.replaces.casefold() in ("", name.casefold())]
        for start, end in left_of((shift.start, shift.end), taken):
            properties = shift.properties | mark | {"from": start, "to": end}
            yield Edge(
                End(PERSON, key or name), ONCALL_FOR, shift.covered, properties, shift.file.origin(shift.line)
            )


def left_of(period: Period, taken: Iterable[Period]) -> Iterator[Period]:
    """The parts of a period that others, which overlap it and come in the order of their starts, leave to it."""
    start, end = period
    for first, last in taken:
        if first > start:
            yield start, first
        start = max(start, last)
    if start < end:
        yield start, end


def gives_way(role: str, to_role: str, *, is_named: bool) -> bool:
    """Whether a shift's role lets an override replace it. A backup gives way only if named, or to its own role."""
    if to_role:
        return role.casefold() in ("", to_role.casefold())
    return is_named or role.casefold() not in BACKUP_ROLES


class _Covers:
    """Finds the shifts that replace part of another."""

    def __init__(self, shifts: Sequence[Shift]) -> None:
        self._rank = {
            shift: (shift.level, at if shift.level == OVERRIDE else 0) for at, shift in enumerate(shifts)
        }
        self._raised: dict[tuple[str | None, str], list[Shift]] = defaultdict(list)
        for shift in sorted((one for one in shifts if one.level), key=lambda one: one.start):
            self._raised[_group(shift)].append(shift)
        self._longest = {
            group: max(one.end - one.start for one in found) for group, found in self._raised.items()
        }
        self._replaced: dict[Shift, list[Shift]] = defaultdict(list)

    def over(self, shift: Shift) -> list[Shift]:
        if not (raised := self._raised.get(_group(shift))):
            return []
        earliest = shift.start.timestamp() - self._longest[_group(shift)].total_seconds()
        first, last = (
            bisect_left(raised, bound, key=lambda one: one.start.timestamp())
            for bound in (earliest, shift.end.timestamp())
        )
        covers = [one for one in raised[first:last] if one.end > shift.start and self._replaces(one, shift)]
        for cover in covers:
            if cover.level == OVERRIDE and not cover.replaces and not shift.level:
                self._replaced[cover].append(shift)
        return covers

    def _replaces(self, cover: Shift, shift: Shift) -> bool:
        is_higher = self._rank[cover] > self._rank[shift]
        return is_higher and gives_way(shift.role, cover.role, is_named=bool(cover.replaces))

    def warn_of_doubt(self) -> None:
        for cover, replaced in self._replaced.items():
            in_order = sorted(replaced, key=lambda one: one.start)
            if any(later.start < earlier.end for earlier, later in pairwise(in_order)):
                cover.file.warn(
                    f"the override on line {cover.line} replaces several people who are on call together"
                )


def _group(shift: Shift) -> tuple[str | None, str]:
    return shift.covered.label, shift.covered.key.casefold()
