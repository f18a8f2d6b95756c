"""The words in `languages.yaml`, for all of its languages at once."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files

import yaml

from hopline.text.name_finder import plain_words

MINUTE, DAY = 60, 86_400
SECONDS_IN = {
    "minute": MINUTE,
    "hour": 60 * MINUTE,
    "day": DAY,
    "week": 7 * DAY,
    "month": 30.44 * DAY,
    "year": 365.25 * DAY,
}
# What the words of each ordered list stand for, by their place in it.
_MEANINGS = {
    "numbers": range(2, 21),
    "months": range(1, 13),
    "units": SECONDS_IN.values(),
    "scales": (1e3, 1e6, 1e9),
}


@dataclass
class SmallWords:
    values: dict[str, dict[str, float]] = field(default_factory=lambda: defaultdict(dict))
    """For `numbers`, `months`, `units` (in seconds) and `scales`: what each word stands for."""
    senses: dict[tuple[str, ...], set[str]] = field(default_factory=lambda: defaultdict(set))
    """For the words of a phrase, the lists that it is in and the codes of their languages."""


@cache
def small_words() -> SmallWords:
    known = SmallWords()
    languages = yaml.safe_load(files(__package__).joinpath("languages.yaml").read_text("utf-8"))
    for code, language in languages.items():
        for sense, entries in language.items():
            if sense in _MEANINGS:
                known.values[sense] |= _by_place(entries, list(_MEANINGS[sense]))
            else:
                for phrase in entries:
                    # A contraction is split at its apostrophe, which leaves "t" of "n't".
                    known.senses[tuple(plain_words(phrase.removeprefix("n'")))].update((sense, code))
    return known


def _by_place(entries: str, meanings: list[float]) -> dict[str, float]:
    values: dict[str, float] = {}
    for place, entry in enumerate(entries.split()):
        spellings, _, value = entry.partition("=")
        if spellings != "_":
            values |= dict.fromkeys(spellings.split("/"), float(value or meanings[place]))
    return values
