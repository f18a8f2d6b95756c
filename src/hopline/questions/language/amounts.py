"""Numbers as people write them, and patterns over whole words."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

_TWO_TO_TWELVE = ("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
NUMBER_WORDS = {word: number for number, word in enumerate(_TWO_TO_TWELVE, 2)}
NUMBER_WORDS |= {
    "fourteen": 14,
    "fifteen": 15,
    "twenty": 20,
    "thirty": 30,
    "fifty": 50,
    "sixty": 60,
    "ninety": 90,
}

# These are amounts only before a unit, as in "a week" or "the first level".
_AMOUNTS = NUMBER_WORDS | dict.fromkeys(("one", "a", "an", "a single", "first"), 1)
_AMOUNTS |= dict.fromkeys(("second", "couple", "couple of", "a couple", "a couple of"), 2)
_AMOUNTS |= dict.fromkeys(("third", "few", "a few", "several"), 3)
_SPELT = "|".join(sorted(_AMOUNTS, key=len, reverse=True))
AMOUNT = rf"(?P<amount>\d{{1,5}}(?:\.\d+)?|{_SPELT})"


class WordMatch(NamedTuple):
    match: re.Match[str]
    places: range


def amount_in(match: re.Match[str]) -> float:
    """The value of the pattern's `AMOUNT`, or 1 where that was left out."""
    amount = match.groupdict().get("amount") or "1"
    return _AMOUNTS.get(amount) or float(amount)


def first_match(forms: Sequence[str], patterns: Iterable[str]) -> WordMatch | None:
    """The first of the patterns that matches a run of whole words, with a space between each two."""
    text = " ".join(forms)
    for pattern in patterns:
        if match := re.search(rf"(?<!\S)(?:{pattern})(?!\S)", text):
            first = text.count(" ", 0, match.start())
            return WordMatch(match, range(first, first + match[0].count(" ") + 1))
    return None
