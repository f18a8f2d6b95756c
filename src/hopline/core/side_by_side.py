"""Two pieces of work on two cores. Arrow and NumPy let go of the interpreter while they handle a large array."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

First = TypeVar("First")
Second = TypeVar("Second")

# Below this, a thread costs more than it saves.
_MANY_ROWS = 50_000


def side_by_side(first: Callable[[], First], second: Callable[[], Second], rows: int) -> tuple[First, Second]:
    """Both results. The two must not depend on each other, and `rows` is about how many each handles."""
    if rows < _MANY_ROWS:
        return first(), second()
    with ThreadPoolExecutor(1) as pool:
        other = pool.submit(second)
        return first(), other.result()
