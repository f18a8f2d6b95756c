"""Runs a coroutine for a caller who doesn't await, whether or not their thread has an event loop."""

from __future__ import annotations

import asyncio
import os
from collections.abc import Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar, copy_context
from functools import cache
from threading import Lock, Thread
from typing import Any, TypeVar

T = TypeVar("T")

_starting = Lock()
_inside: ContextVar[bool] = ContextVar("inside", default=False)


def wait_for(coroutine: Coroutine[Any, Any, T]) -> T:
    """Every call uses the same loop, since a model's open connections belong to the loop that made them."""
    if _inside.get():
        # A callback that asks another question would otherwise wait for the loop that it is holding up.
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(copy_context().run, asyncio.run, coroutine).result()
    with _starting:
        loop = _loop(os.getpid())
    future = asyncio.run_coroutine_threadsafe(_marked(coroutine), loop)
    try:
        return future.result()
    finally:
        # Ctrl-C ends the request too.
        future.cancel()


async def _marked(coroutine: Coroutine[Any, Any, T]) -> T:
    _inside.set(True)
    return await coroutine


@cache
def _loop(process: int) -> asyncio.AbstractEventLoop:
    """One for each process, since a fork leaves the thread behind."""
    loop = asyncio.new_event_loop()
    Thread(target=loop.run_forever, name="hopline-agent", daemon=True).start()
    return loop
