"""Shifts on call, from a table or a calendar, as edges. An override takes its hours from the shifts under it."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import pairwise
from typing import Any

from hopline.core.batches import Edge, End, Node
from hopline.sources.file import Fact, File
from hopline.sources.vocabulary import ONCALL_FOR, PERSON, present

OVERRIDE = 1_000
"""The level of an override, above any layer of a rota."""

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
    """Such as primary or secondary. A shift with a role replaces none that has another."""
    is_backup: bool = False
    """Whether only an override that names its role or its person replaces it."""
    replaces: str = ""
    """The one person whom an override stands in for, where it says so."""
    properties: dict[str, Any] = field(default_factory=dict)


def facts_by_file(shifts: Sequence[Shift]) -> dict[File, list[Fact]]:
    """What each file asserts. Overrides are often kept in a file of their own, so they reach across files."""
    facts: dict[File, list[Fact]] = defaultdict(list)
    covers = _Covers(shifts)
    for shift in shifts:
        facts[shift.file] += _facts(shift, covers.over(shift))
    covers.warn_of_doubt()
    return facts


def _facts(shift: Shift, covers: list[Shift]) -> Iterator[Fact]:
    yield Node(str(shift.covered.label), shift.covered.key, shift.covered.key)
    ways_to_reach = present(**shift.contact) if len(shift.people) == 1 else {}
    for name in shift.people:
        yield Node(PERSON, name, name, ways_to_reach)
        for start, end in _left_of(
            shift, [one for one in covers if one.replaces.casefold() in ("", name.casefold())]
        ):
            properties = shift.properties | {"from": start, "to": end}
            yield Edge(
                End(PERSON, name), ONCALL_FOR, shift.covered, properties, shift.file.origin(shift.line)
            )


def _left_of(shift: Shift, covers: list[Shift]) -> Iterator[Period]:
    """The parts of a shift that others, in the order in which they start, leave to it."""
    start = shift.start
    for cover in covers:
        if cover.start > start:
            yield start, cover.start
        start = max(start, cover.end)
    if start < shift.end:
        yield start, shift.end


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
        has_another_role = cover.role and shift.role and cover.role.casefold() != shift.role.casefold()
        is_passed_over = shift.is_backup and not (cover.role or cover.replaces)
        return self._rank[cover] > self._rank[shift] and not has_another_role and not is_passed_over

    def warn_of_doubt(self) -> None:
        for cover, replaced in self._replaced.items():
            in_order = sorted(replaced, key=lambda one: one.start)
            if any(later.start < earlier.end for earlier, later in pairwise(in_order)):
                cover.file.warn(
                    f"the override on line {cover.line} replaces several people who are on call together"
                )


def _group(shift: Shift) -> tuple[str | None, str]:
    return shift.covered.label, shift.covered.key.casefold()
