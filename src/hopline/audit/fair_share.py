"""Chooses which old lines to keep, so that one caller's flood can't push out everyone's history."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress

Author = tuple[object, ...]


def fair_share(lines: Sequence[bytes], room: int) -> list[bytes]:
    """The newest lines of each author, within `room` bytes in all. Only those who wrote the most lose any."""
    authors = [_author(line) for line in lines]
    written: Counter[Author] = Counter()
    for author, line in zip(authors, lines, strict=True):
        written[author] += len(line)
    share = _largest_share(written.values(), room)
    kept = []
    for author, line in zip(authors, lines, strict=True):
        if written[author] <= share:
            kept.append(line)
        written[author] -= len(line)
    return kept


def _author(line: bytes) -> Author:
    """A caller counts once for each kind of line, so that a flood of refusals can't bury their own decisions."""
    with suppress(ValueError):
        entry = json.loads(line)
        fields = ("tenant", "principal", "holder", "event", "outcome")
        return (*map(entry.get, fields), "begun" in entry)
    return ()


def _largest_share(sizes: Iterable[int], room: int) -> int:
    """What is left by those who need less than an equal part goes to the others."""
    waiting = sorted(sizes, reverse=True)
    while waiting and waiting[-1] <= room // len(waiting):
        room -= waiting.pop()
    return room // len(waiting) if waiting else room + max(sizes, default=0)
