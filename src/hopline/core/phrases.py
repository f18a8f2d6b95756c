"""Counts and lists in a sentence."""

from __future__ import annotations

from collections.abc import Sequence


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(names: Sequence[str], total: int = 0, joiner: str = "and", most: int = 12) -> str:
    """The first few names, and how many of the total are left."""
    shown = list(names[:most])
    if rest := max(total, len(names)) - len(shown):
        shown.append(f"{rest:,} more")
    return f"{', '.join(shown[:-1])} {joiner} {shown[-1]}" if len(shown) > 1 else "".join(shown)


def joined(*sentences: str | None) -> str | None:
    """The sentences that there are, as one text. None where there are none."""
    return " ".join(filter(None, sentences)) or None
