"""Runs the graph's blocking calls for an event loop."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from hopline.core.limits import cancellable

T = TypeVar("T")


async def in_thread(work: Callable[[], T]) -> T:
    """Cancelling this stops a walk at its next hop."""
    with cancellable():
        return await asyncio.to_thread(work)


def allow_threads(most: int) -> None:
    """asyncio's own pool has only a few threads, which as many slow calls would fill. These start on demand."""
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(most, "hopline"))
