"""Finds the version that a number, a moment or a duration means."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import UTC, date, datetime, timedelta
from typing import NamedTuple

from hopline.core.filters import as_moment
from hopline.core.history import HistoryForbidden, NoHistory, Version
from hopline.core.policy import Caller
from hopline.core.values import to_json
from hopline.engines.protocol import Engine
from hopline.engines.tenant import Tenant
from hopline.traversal.plans.periods import duration, offset_from_now

When = int | str | date | timedelta
"""A version's number, a moment, or how long ago. As text: `3`, `2026-03-01T09:00Z` or `7d`."""

_LONGEST_NUMBER = 18


class PastMoment(NamedTuple):
    version: Version
    moment: datetime
    """The one that was asked for or, for a number, when that version was made."""


def kept_versions(engine: Engine, caller: Caller) -> list[Version]:
    """Oldest first, for a caller who may look at the past. It may start with version 0, the empty graph."""
    if not caller.sees_history:
        raise HistoryForbidden(
            f"Principal '{caller.name}' may not look at the past. That takes 'history: true'."
        )
    return engine.versions()


def past_tenant(tenant: Tenant, caller: Caller, when: When) -> Tenant:
    """The tenant as it was. Raises `NoHistory` where that isn't kept, or isn't the caller's to see."""
    versions = kept_versions(tenant.facts, caller)
    loaded = [version for version in versions if version.number] or versions
    if (found := version_at(loaded, when)) is None:
        raise NoHistory(f"The graph's history doesn't go back to {_in_words(when)}. {oldest_is(loaded)}")
    return Tenant(tenant.facts.at_version(found.version.number), moment=found.moment)


def version_at(versions: Sequence[Version], when: When) -> PastMoment | None:
    """The version of that number, or the one that was current at that time. None for a time before them all."""
    if isinstance(asked := point_in_history(when), datetime):
        earlier = [version for version in versions if version.written_at <= asked]
        return PastMoment(earlier[-1], asked) if earlier else None
    if asked > versions[-1].number:
        raise NoHistory(f"There is no version {asked}. The newest is {versions[-1].number}.")
    if asked < versions[0].number:
        raise NoHistory(f"Version {asked} isn't kept. {oldest_is(versions)}")
    version = versions[asked - versions[0].number]
    return PastMoment(version, version.written_at)


def oldest_is(versions: Sequence[Version]) -> str:
    return (
        f"The oldest version that is kept is {versions[0].number}, of {shown_time(versions[0].written_at)}."
    )


def shown_time(moment: datetime) -> str:
    return str(to_json(moment.replace(microsecond=0)))


def point_in_history(when: When) -> int | datetime:
    """A version's number, or a moment in UTC."""
    text = str(when).strip()
    if text.isascii() and text.isdigit() and len(text) <= _LONGEST_NUMBER:
        return int(text)
    if moment := as_moment(when if isinstance(when, date) else text):
        return moment
    try:
        if (offset := offset_from_now(text)) is None:
            offset = -duration(when if isinstance(when, timedelta) else text.removesuffix(" ago"))
    except ValueError:
        raise NoHistory(
            f"{text[:60]!r} is no point in the graph's history. Give a version's number such as 3, "
            "a time such as 2026-03-01T09:00Z, or how long ago, such as 7d."
        ) from None
    return datetime.now(UTC) + offset


def _in_words(when: When) -> str:
    return shown_time(when) if isinstance(when, datetime) else str(when)
