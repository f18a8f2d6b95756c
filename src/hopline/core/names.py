"""How nodes are named, and when two spellings are the same or near."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

ALIASES = "aliases"
"""The property that lists a node's other names."""

_SEPARATORS = re.compile(r"[\s_\-‐-―]+")
_NEAR_ENOUGH = 60


class NodeRef(NamedTuple):
    label: str
    key: str
    name: str

    @property
    def id(self) -> str:
        return f"{self.label}:{self.key}"

    def as_json(self) -> dict[str, str]:
        return {"id": self.id, "name": self.name, "label": self.label}


def fold(text: str) -> str:
    """The form in which letter case, spaces, hyphens and underscores make no difference."""
    return _SEPARATORS.sub(" ", unicodedata.normalize("NFKC", text).casefold()).strip()


def nearest(text: str, folded_names: Sequence[str], most: int) -> list[int]:
    """Positions of the names most like the text, best first. Ties keep the order given."""
    import numpy as np
    from rapidfuzz import fuzz, process

    wanted = fold(text)
    if not wanted or not folded_names:
        return []
    scores = process.cdist([wanted], folded_names, scorer=fuzz.ratio, dtype=np.float64)[0]
    if len(wanted) >= 3:
        # "valkey" is a poor likeness of "valkey cart replica", but is what someone would type for it.
        words = f" {wanted} "
        # Three letters inside a word, as "ppl" is in "apply", are there by chance.
        opening, ending = (f" {wanted}", f"{wanted} ") if len(wanted) == 3 else (wanted, wanted)
        padded = (f" {name} " for name in folded_names)
        partial = [at for at, name in enumerate(padded) if opening in name or ending in name or name in words]
        scores[partial] = np.maximum(scores[partial], 75 + scores[partial] / 10)
    near = np.flatnonzero(scores >= max(_NEAR_ENOUGH, scores.max() - 20))
    return [int(at) for at in near[np.argsort(-scores[near], kind="stable")[:most]]]


def aliases_in(value: Any) -> list[str]:
    """A table's cell has no lists, so there the aliases are one text with semicolons."""
    items = value.split(";") if isinstance(value, str) else value
    return [item for item in items if isinstance(item, str)] if isinstance(items, list) else []


def spelt(given: str, known: Collection[str]) -> str | None:
    """The known name that was meant, whatever the letter case and separators. None unless exactly one fits."""
    if given in known:
        return given
    alike = [name for name in known if fold(name) == fold(given)]
    return alike[0] if len(alike) == 1 else None
