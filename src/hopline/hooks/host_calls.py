"""Calls the host's own functions without waiting on them for ever."""

from __future__ import annotations

import inspect
import logging
import time
from collections.abc import Awaitable, Callable
from contextvars import copy_context
from threading import BoundedSemaphore, Thread
from typing import Any, NamedTuple

from hopline.core.errors import HoplineError

log = logging.getLogger("hopline")
# Whether anything is printed is the host's choice: a result already says that a call failed.
log.addHandler(logging.NullHandler())

_MOST_AT_ONCE = 256


class Reply(NamedTuple):
    value: Any = None
    failure: str | None = None
    """Fit for any caller to read. An exception's own message may hold a secret, so it goes only to the log."""


class Hosted:
    """A function, plain or async, with a time limit. Python can't stop one that overruns, so it is left behind."""

    def __init__(self, function: Callable[[Any], Any], seconds: float) -> None:
        if not callable(function):
            raise HoplineError(f"{function!r} is not a function.")
        if not 0 < seconds < float("inf"):
            raise HoplineError(f"A timeout is a positive number of seconds, not {seconds!r}.")
        self._function, self._seconds = function, seconds
        # A function that hangs would otherwise take one more thread at every call.
        self._room = BoundedSemaphore(_MOST_AT_ONCE)

    def start(self, argument: Any) -> Callable[[], Reply]:
        """Starts the call, and gives a function that waits for it."""
        if not self._room.acquire(blocking=False):
            return lambda: Reply(failure="has too many calls still running")
        end = time.monotonic() + self._seconds
        replies: list[Reply] = []

        def run() -> None:
            try:
                replies.append(called(self._function, argument))
            finally:
                self._room.release()

        def wait() -> Reply:
            thread.join(max(0, end - time.monotonic()))
            return replies[0] if replies else Reply(failure=f"gave no answer within {self._seconds:g} s")

        thread = Thread(target=copy_context().run, args=[run], daemon=True, name="hopline-host")
        thread.start()
        return wait


def called(function: Callable[[Any], Any], argument: Any) -> Reply:
    try:
        value = function(argument)
        return Reply(_awaited(value) if inspect.isawaitable(value) else value)
    except Exception as error:
        log.warning("%r failed", function, exc_info=True)
        return Reply(failure=f"failed with {type(error).__name__}")


def _awaited(pending: Awaitable[Any]) -> Any:
    import asyncio
    from concurrent.futures import ThreadPoolExecutor

    async def wait() -> Any:
        return await pending

    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return asyncio.run(wait())
    with ThreadPoolExecutor(1) as apart:
        return apart.submit(asyncio.run, wait()).result()
