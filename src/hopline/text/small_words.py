"""The words in `languages.yaml`, for all of its languages at once."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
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
_LONGEST_ENDING = 3
# What the words of each ordered list stand for, by their place in it.
_MEANINGS = {
    "numbers": range(2, 21),
    "places": range(1, 11),
    "shares": range(2, 7),
    "months": range(1, 13),
    "units": SECONDS_IN.values(),
    "scales": (1e3, 1e6, 1e9),
}


@dataclass
class SmallWords:
    values: dict[str, dict[str, float]] = field(default_factory=lambda: defaultdict(dict))
    """For `numbers`, `places`, `shares`, `months`, `units` (in seconds) and `scales`: what each word stands for."""
    senses: dict[tuple[str, ...], set[str]] = field(default_factory=lambda: defaultdict(set))
    """For the words of a phrase, the lists that it is in and `en` if it is English."""

    def senses_of(self, words: Sequence[str]) -> set[str]:
        """With those of a word that is listed by its beginning, as `größt*` is."""
        found = self.senses.get(tuple(words), set())
        ends = range(max(len(words[0]) - _LONGEST_ENDING, 1), len(words[0]) + 1) if len(words) == 1 else ()
        return found.union(*(self.senses.get((words[0][:end], "*"), ()) for end in ends))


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
                    words = plain_words(phrase.removeprefix("n'")) + ["*"] * phrase.endswith("*")
                    known.senses[tuple(words)].update([sense, "en"] if code == "en" else [sense])
    for sense in ("place", "share"):
        for word in known.values[f"{sense}s"]:
            known.senses[word,].add(sense)
    return known


def _by_place(entries: str, meanings: list[float]) -> dict[str, float]:
    values: dict[str, float] = {}
    for place, entry in enumerate(entries.split()):
        spellings, _, value = entry.partition("=")
        if spellings != "_":
            values |= dict.fromkeys(spellings.split("/"), float(value or meanings[place]))
    return values
