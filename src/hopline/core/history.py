"""Versions of a graph, the ways to name one, and how long they are kept."""

from __future__ import annotations

from datetime import datetime
from typing import NamedTuple

from pydantic import BaseModel, ConfigDict, Field

from hopline.core.errors import HoplineError


class NoHistory(HoplineError):
    """The past that was asked for isn't kept, or isn't this caller's to see."""


class HistoryForbidden(NoHistory):
    """The caller lacks the permission to look at the past."""


class Version(NamedTuple):
    """One state of a graph's facts. Each load, unload, upsert or acceptance that changes them makes the next.

    Example:
        >>> oldest = graph.versions()[0]
        >>> graph.as_of(oldest.number).call("sample", label="Service").total
        8
    """

    number: int
    """What to give `as_of`."""
    written_at: datetime
    """When it was made."""


class Retention(BaseModel):
    """The `history:` section of the configuration. A version goes once it is past any of these bounds."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    days: float = Field(90, ge=0, le=36_500, allow_inf_nan=False)
    """How long a version is kept after the next one replaced it."""
    versions: int = Field(10_000, ge=1, le=10**9)
    """The most versions, the current one among them."""
    megabytes: float = Field(1_000, ge=0, allow_inf_nan=False)
    """The most space for facts that only past versions have."""


DEFAULT_RETENTION = Retention()
