"""Changes to the owners and tiers of the services that both revisions have."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from hopline.core.phrases import counted, listed
from hopline.core.results import Row
from hopline.packs.bundled.ops.estate import TIER
from hopline.risk.comparison import RevisionDifference

OWNERS = "owners"

_MOST_SAID = 5


def changes_said(difference: RevisionDifference) -> list[str]:
    """A sentence for each set of services whose owners, or tiers, change in the same way."""
    alike: dict[tuple[str, str, str], list[str]] = defaultdict(list)
    for _, before, now in _in_both(difference):
        for what, shown in (("owner", _owners), ("tier", _tier)):
            if shown(before) != shown(now):
                alike[what, shown(before), shown(now)].append(now["name"])
    said = [
        f"The {what} of {listed(sorted(names))} changes from {old} to {new}."
        for (what, old, new), names in sorted(alike.items())
    ]
    if rest := said[_MOST_SAID:]:
        said[_MOST_SAID:] = [f"That leaves out {counted(len(rest), 'more such change')}."]
    return said


def left_without(column: str, difference: RevisionDifference) -> list[str]:
    """The ids of the services that had `owners`, or a `tier`, and now have none."""
    return [
        unit
        for unit, before, now in _in_both(difference)
        if before.get(column) not in (None, []) and now.get(column) in (None, [])
    ]


def _in_both(difference: RevisionDifference) -> Iterator[tuple[str, Row, Row]]:
    before = difference.base.standing
    for unit, now in difference.head.standing.items():
        if unit in before and unit not in difference.removed:
            yield unit, before[unit], now


def _owners(row: Row) -> str:
    return listed(row.get(OWNERS) or ["none"])


def _tier(row: Row) -> str:
    return "none" if row.get(TIER) is None else str(row[TIER])
