"""Deadlines and retries on our side of a connection, and a client that threads share."""

from __future__ import annotations

import os
import random
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from threading import Lock, Thread
from typing import Generic, Protocol, TypeVar, cast

from hopline.core.errors import OutOfTime

T = TypeVar("T")

# Time for a server that honours its timeout to say so, which leaves the connection fit to use again.
_GRACE_SECONDS = 0.25
_CLOSING_SECONDS = 1
_MOST_IDLE = 8
_FIRST_PAUSE_SECONDS = 0.01
_LONGEST_PAUSE_SECONDS = 0.25

RECONNECT_SECONDS = 1.0
"""How long a read is tried again after losing its server."""

_Outcome = SimpleQueue[tuple[object, BaseException | None]]
_Jobs = SimpleQueue[tuple[Callable[[], object], _Outcome]]

_idle: list[_Jobs] = []
"""The queue of each thread that is waiting for work."""
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_idle.clear)


def within(seconds: float, work: Callable[[], T]) -> T:
    """Raises `OutOfTime` if the work takes longer, and leaves it to end by itself.

    Neither client can bound one call to a server that has frozen, or that ignores the timeout it was given.
    """
    try:
        jobs = _idle.pop()
    except IndexError:
        # A daemon, since an executor's thread would keep the process from ending.
        Thread(target=_serve, args=[jobs := SimpleQueue()], name="hopline-server", daemon=True).start()
    outcome: _Outcome = SimpleQueue()
    jobs.put((work, outcome))
    try:
        result, error = outcome.get(timeout=seconds + _GRACE_SECONDS)
    except Empty:
        raise OutOfTime from None
    if error is not None:
        raise error
    return cast("T", result)


def retried(seconds: float, work: Callable[[], T], patience: Callable[[Exception], float]) -> T:
    """`within`, trying again after a failure for as many seconds as `patience` gives for that error."""
    end = time.monotonic() + seconds

    def persist() -> T:
        pause, first_failure = _FIRST_PAUSE_SECONDS, None
        while True:
            try:
                return work()
            except Exception as error:
                now = time.monotonic()
                first_failure = first_failure or now
                if now + pause > min(end, first_failure + patience(error)):
                    raise
            # At random, so that callers who were turned away together don't come back together.
            time.sleep(random.uniform(pause / 2, pause))
            pause = min(2 * pause, _LONGEST_PAUSE_SECONDS)

    return within(seconds, persist)


def _serve(jobs: _Jobs) -> None:
    while _run_one(jobs):
        pass


def _run_one(jobs: _Jobs) -> bool:
    """Says whether the thread stays for more."""
    work, outcome = jobs.get()
    reply: tuple[object, BaseException | None]
    try:
        reply = work(), None
    except BaseException as error:
        reply = None, error
    if stays := len(_idle) < _MOST_IDLE:
        _idle.append(jobs)
    outcome.put(reply)
    return stays


class _Closable(Protocol):
    def close(self) -> None: ...


Client = TypeVar("Client", bound=_Closable)


@dataclass
class _ClientInUse(Generic[Client]):
    client: Client
    users: int = 0


class SharedClient(Generic[Client]):
    """Opens a client when it is first needed. Closing waits for the calls in flight, without blocking."""

    def __init__(self, open_client: Callable[[], Client]) -> None:
        self._open_client = open_client
        self._current: _ClientInUse[Client] | None = None
        self._lock = Lock()

    @contextmanager
    def using(self) -> Iterator[Client]:
        use = self._taken()
        try:
            yield use.client
        finally:
            with self._lock:
                use.users -= 1
                is_last = not use.users and use is not self._current
            if is_last:
                use.client.close()

    def close(self) -> None:
        with self._lock:
            use, self._current = self._current, None
            idle = use if use and not use.users else None
        if idle:
            with suppress(OutOfTime):
                within(_CLOSING_SECONDS, idle.client.close)

    def _taken(self) -> _ClientInUse[Client]:
        with self._lock:
            if use := self._current:
                use.users += 1
                return use
        # Opening may wait on the network, so it holds no lock. If two threads race, one's client serves once.
        use = _ClientInUse(self._open_client(), users=1)
        with self._lock:
            self._current = self._current or use
        return use
