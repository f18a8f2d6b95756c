"""The bounds on one call."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Event

from pydantic import BaseModel, ConfigDict, Field

from hopline.core.errors import OutOfTime

DEEPEST = 64
DEFAULT_SECONDS = 5.0


class Limits(BaseModel):
    """A bound that is left out is the default one: 5 seconds, and the engine's own node budget."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    depth: int | None = Field(None, ge=1, le=DEEPEST)
    """The most hops of a walk. By default, 64."""
    nodes: int | None = Field(None, ge=1)
    """The most nodes that one call may reach. By default, 2,000,000, or 50,000 on a server."""
    seconds: float | None = Field(None, gt=0, allow_inf_nan=False)
    """The longest that one call may take. By default, 5."""

    def within(self, other: Limits) -> Limits:
        """The tighter of each pair of bounds."""
        mine = {name: bound for name, bound in self if bound is not None}
        tighter = {name: min(bound, getattr(other, name) or bound) for name, bound in mine.items()}
        return other.model_copy(update=tighter) if tighter else other


_cancelled: ContextVar[Event | None] = ContextVar("cancelled", default=None)


@contextmanager
def cancellable() -> Iterator[None]:
    """Calls that start in this context, in any thread that inherits it, run out of time once it is left."""
    token = _cancelled.set(event := Event())
    try:
        yield
    finally:
        event.set()
        _cancelled.reset(token)


class Deadline:
    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self._cancelled = _cancelled.get()
        self.restart()

    def restart(self) -> None:
        self._end = time.monotonic() + self.seconds

    @property
    def remaining(self) -> float:
        if self._cancelled is not None and self._cancelled.is_set():
            return 0.0
        return max(0.0, self._end - time.monotonic())

    def check(self) -> None:
        if not self.remaining:
            raise OutOfTime
