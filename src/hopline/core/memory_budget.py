"""Bounds the memory of one call, and the sum over the calls of a process."""

from __future__ import annotations

from threading import BoundedSemaphore
from typing import Self

from hopline.core.limits import Deadline

LEAST_BYTES = 200_000_000
"""What any call may hold. A larger node budget raises it."""
_BYTES_PER_NODE = 100
BYTES_TO_EXPAND_A_NODE = 400
"""For a node of ordinary degree: its edges as arrays, and the copies that sorting them makes."""
BYTES_TO_ANALYSE_AN_EDGE = 80
"""For an algorithm that reads every edge of some types. Measured for PageRank."""
SMALL_CALL_BYTES = 8_000_000
# Threads mostly take turns under the interpreter's lock, so more large calls at once would end no sooner.
_LARGE_CALLS = BoundedSemaphore(2)
_SECONDS_BETWEEN_LOOKS = 0.05


class MemoryBudget:
    """Counts the arrays that a call's walks hold. Inside `with`, a call that outgrows a small one waits its turn."""

    def __init__(self, deadline: Deadline, max_nodes: int) -> None:
        self.limit = max(LEAST_BYTES, max_nodes * _BYTES_PER_NODE)
        self.is_spent = False
        self._deadline, self._held = deadline, 0
        self._takes_turns = self._has_turn = False

    def hold(self, size: int) -> bool:
        """Whether there is room for so many more bytes. Raises `OutOfTime` if the call's turn doesn't come."""
        if self._held + size > self.limit:
            self.is_spent = True
            return False
        self._held += size
        self.expect(0)
        return True

    def expect(self, size: int) -> None:
        """Comes before a step that needs so many bytes for a moment."""
        while self._takes_turns and not self._has_turn and self._held + size > SMALL_CALL_BYTES:
            self._deadline.check()
            self._has_turn = _LARGE_CALLS.acquire(timeout=_SECONDS_BETWEEN_LOOKS)

    def __enter__(self) -> Self:
        self._takes_turns = True
        return self

    def __exit__(self, *exception: object) -> None:
        if self._has_turn:
            _LARGE_CALLS.release()
        self._takes_turns = self._has_turn = False
