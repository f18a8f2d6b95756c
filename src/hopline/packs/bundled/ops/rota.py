"""Who is on call for a team or a service at some moment."""

from __future__ import annotations

import re
from collections import defaultdict
from datetime import date, datetime, timedelta
from typing import Any

import numpy as np

from hopline.core.arrays import Numbers, distinct, numbers
from hopline.core.columns import values_of
from hopline.core.filters import as_moment
from hopline.engines.reader import Links
from hopline.packs.bundled.ops.estate import Radius
from hopline.sources.vocabulary import ONCALL_FOR, PART_OF, TEAM
from hopline.traversal.paths import Hop, hops_in

Duty = list[Hop]
"""From what someone is on call for, down through any child teams, to the person. The last hop is the shift."""

_DAY = re.compile(r"\d{4}-\d\d-\d\d")


def duties_at(radius: Radius, holders: Numbers, at: datetime) -> list[Duty]:
    """The current shifts for these teams and services. A team with none has those of its nearest child teams."""
    shifts = _current(radius, holders, at)
    duties = [[shift] for shift in hops_in(shifts)]
    if PART_OF not in radius.view.schema.types:
        return duties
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
        on_call = _by_origin(_current(radius, distinct(numbers([team for _, team, _ in level])), at))
        duties += [[*chain, shift] for _, team, chain in level for shift in on_call[team]]
        covered = {top for top, team, _ in level if on_call[team]}
        searching = [each for each in level if each[0] not in covered]
    return duties


def _by_origin(links: Links) -> dict[int, list[Hop]]:
    found = defaultdict(list)
    for hop in hops_in(links):
        found[hop.origin].append(hop)
    return found


def _current(radius: Radius, holders: Numbers, at: datetime) -> Links:
    """A shift runs from `from` up to `to`. A missing end is open, and one that isn't a time covers nothing."""

    def covers(start: Any, end: Any) -> bool:
        first, last = as_moment(start), end_of(end)
        has_begun = start is None or (first is not None and first <= at)
        return has_begun and (end is None or (last is not None and at < last))

    shifts = radius.pointing_at(ONCALL_FOR, holders)
    starts, ends = (values_of(radius.view.reader.edge_column(shifts.edge, name)) for name in ("from", "to"))
    return shifts[np.array(list(map(covers, starts, ends)), bool)]


def end_of(value: Any) -> datetime | None:
    """The moment at which something that lasts until this time is over. A bare date counts in full."""
    moment = as_moment(value)
    is_day = type(value) is date or (isinstance(value, str) and _DAY.fullmatch(value))
    return moment + timedelta(days=1) if moment and is_day and moment.year < 9999 else moment
