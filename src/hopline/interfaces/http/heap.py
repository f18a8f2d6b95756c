"""Keeps the service's memory flat."""

from __future__ import annotations

import ctypes
import os
import sys
from contextlib import suppress

_M_ARENA_MAX = -8


def share_one_heap() -> None:
    """Call it before Arrow is imported, which is when that chooses its allocator.

    Arrow's allocator and glibc's each keep heaps by thread, and every one grows to hold the largest walk that it
    has served. Threads here mostly take turns under the interpreter's lock, so they lose little by sharing.
    """
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    if sys.platform == "linux" and "MALLOC_ARENA_MAX" not in os.environ:
        with suppress(AttributeError):  # Only glibc has it.
            ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
