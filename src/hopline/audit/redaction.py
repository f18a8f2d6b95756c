"""Makes a value fit for the audit log: JSON, without its secrets, and of bounded size."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any

from hopline.core.credentials import HIDDEN, is_secret_name, masked
from hopline.core.values import to_json

LONGEST_FIELD = 16_000
"""Bytes of JSON. Arguments arrive here unchecked, even from a caller who may do nothing."""
CUT = "…"
_DEEPEST = 20
_COST_OF_AN_ITEM = 4
_MARGIN = 1_000


def redacted(value: Any) -> Any:
    """What doesn't fit in `LONGEST_FIELD` is left out, and `CUT` stands in its place."""
    return _Redactor().copy(value, 0)


class _Redactor:
    def __init__(self) -> None:
        self._room = LONGEST_FIELD

    def copy(self, value: Any, depth: int) -> Any:
        self._room -= _COST_OF_AN_ITEM
        if isinstance(value, str):
            return self._text(value)
        if depth > _DEEPEST:
            return CUT
        if isinstance(value, Mapping):
            return self._mapping(value, depth + 1)
        if isinstance(value, list | tuple):
            return self._items(value, depth + 1)
        plain = to_json(value)
        if isinstance(plain, str):
            return self._text(plain)
        self._room -= len(repr(plain))
        return plain

    def _text(self, text: str) -> str:
        room = max(self._room, 0)
        # Masked with a margin, since half of a password has no shape to know it by.
        whole = masked(text[: room + _MARGIN], eager=True)
        kept = whole[:room]
        while kept and len(json.dumps(kept)) > room + 2:
            kept = kept[: len(kept) // 2]
        self._room -= len(json.dumps(kept))
        return kept if kept == whole and len(text) <= room + _MARGIN else kept + CUT

    def _mapping(self, given: Mapping[Any, Any], depth: int) -> dict[str, Any]:
        kept: dict[str, Any] = {}
        for key, item in given.items():
            if self._room <= 0:
                return {**kept, CUT: CUT}
            name = self._text(str(key))
            kept[name] = self.copy(HIDDEN if is_secret_name(name) else item, depth)
        return kept

    def _items(self, given: list[Any] | tuple[Any, ...], depth: int) -> list[Any]:
        kept: list[Any] = []
        for item in given:
            if self._room <= 0:
                return [*kept, CUT]
            kept.append(self.copy(item, depth))
        return kept
