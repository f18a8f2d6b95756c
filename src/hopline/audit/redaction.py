"""Keeps passwords and tokens out of the audit log, by the names and shapes that they usually have."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from hopline.core.values import to_json

HIDDEN = "***"
_LONGEST_TEXT = 70_000
_DEEPEST = 20

_WORDS = (
    r"(?:pass(?:word|wd|phrase)|pwd|secret|token|(?:api|access|private)[_ -]?key|credentials?|authorization)"
)
_SECRET_NAME = re.compile(rf"{_WORDS}(?:$|[^a-z])", re.IGNORECASE)
_SECRET_TEXT = re.compile(
    "|".join(
        (
            r"(?P<url>://[^/\s:@]{0,200}:)\S{1,500}(?=@)",
            r"(?P<scheme>\bbearer\s+)[\w.~+/=-]{8,}",
            rf"""(?P<named>{_WORDS}["'`]?\s{{0,5}}(?:[:=]|\sis\s)\s{{0,5}}(?:(?:bearer|basic)\s+)?)"""
            r"""(?:"[^"]*"|'[^']*'|[^\s,;&})]+)""",
            r"\b(?:sk-|gh[pousr]_|github_pat_|xox[abps]-|hl_)[\w-]{16,}|\b(?-i:AKIA)\w{16}\b|\beyJ[\w-]{8,}\.[\w.-]+",
        )
    ),
    re.IGNORECASE,
)


def redacted(value: Any, depth: int = 0) -> Any:
    """The value as JSON, without its secrets. Arguments arrive here unchecked, so size and depth are bounded."""
    if isinstance(value, str):
        return _SECRET_TEXT.sub(_masked, value[:_LONGEST_TEXT])
    if depth > _DEEPEST:
        return "…"
    if isinstance(value, Mapping):
        return {
            str(name): HIDDEN if _SECRET_NAME.search(str(name)) else redacted(item, depth + 1)
            for name, item in value.items()
        }
    if isinstance(value, list | tuple):
        return [redacted(item, depth + 1) for item in value]
    plain = to_json(value)
    return redacted(plain) if isinstance(plain, str) else plain


def _masked(found: re.Match[str]) -> str:
    return (found["url"] or found["scheme"] or found["named"] or "") + HIDDEN
