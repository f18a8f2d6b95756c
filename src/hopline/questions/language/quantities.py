"""Depths and lengths of time in a question."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

from hopline.text.words import Word

_SPELT = "one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_AMOUNTS = {word: number for number, word in enumerate(_SPELT, 1)} | {
    "a": 1,
    "an": 1,
    "a single": 1,
    "first": 1,
    "second": 2,
    "third": 3,
    "couple": 2,
    "couple of": 2,
    "a couple of": 2,
    "few": 3,
    "a few": 3,
    "fourteen": 14,
    "fifteen": 15,
    "twenty": 20,
    "thirty": 30,
    "sixty": 60,
    "ninety": 90,
}
_AMOUNT = rf"(?P<amount>\d{{1,6}}(?:\.\d+)?|{'|'.join(sorted(_AMOUNTS, key=len, reverse=True))})"
_UP_TO = (
    r"(?:(?:within|up to|at most|no more than|no further than|max|maximum|only|just|in|to|of|for|going|go) )*"
)
_HOPS = r"(?:hop|level|step|degree|layer|jump|link|edge|order|leg)s?"
_DEPTHS = (
    rf"{_UP_TO}{_AMOUNT}[ -]{_HOPS}(?: (?:deep|away|out|down|up|max|or (?:less|fewer)|at most|only))*",
    rf"(?:(?:with|at) )?{_UP_TO}(?:a )?(?:max |maximum )?depth(?: of | = |=| : | ){_AMOUNT}",
    rf"{_UP_TO}{_AMOUNT} deep",
)
_ANY_DEPTH = (
    r"(?:both )?(?:direct(?:ly)? (?:or|and) )?(?:indirect(?:ly)?|transitive(?:ly)?|recursive(?:ly)?)"
    r"(?: (?:or|and) direct(?:ly)?)?|directly or (?:not|otherwise)|ultimately|eventually"
    r"|all the way(?: down| up)?|at any (?:depth|level|distance)|however (?:far|deep|indirectly)"
)
_ONE_HOP = r"directly|immediate(?:ly)?|(?<!\x00 )direct(?= (?!the |a |any )\w)|first-hand|non-?stop(?! flight| route)"

_MINUTES = {
    "m": 1,
    "min": 1,
    "minute": 1,
    "h": 60,
    "hr": 60,
    "hour": 60,
    "d": 1440,
    "day": 1440,
    "night": 1440,
}
_MINUTES |= {"w": 10_080, "wk": 10_080, "week": 10_080, "fortnight": 20_160, "month": 43_200}
_MINUTES |= {"quarter": 129_600, "y": 525_600, "year": 525_600}
_UNIT = rf"(?P<unit>{'|'.join(sorted(_MINUTES, key=len, reverse=True))})s?"
_GAP = r"(?:[ -]|(?<=\d))"
_DURING = r"(?:(?:in|within|over|during|for|from|since|of) )?(?:the )?"
_TIMES = (
    rf"{_DURING}(?:last|past|previous|this|recent|next|coming) (?:{_AMOUNT}{_GAP})?{_UNIT}",
    rf"(?:(?:in|within|over|since|going back) ){_AMOUNT}{_GAP}{_UNIT}(?: ago)?",
    rf"{_AMOUNT}{_GAP}{_UNIT} (?:ago|back)",
    r"(?P<amount>\d{1,6})(?P<unit>[hdw])",
)
_NAMED_TIMES = {
    r"(?:since )?(?:today|this morning|this afternoon|overnight)(?: 's)?": 1440,
    r"(?:since |from )?yesterday(?: 's)?": 2880,
    rf"{_DURING}(?:last|past) half(?: an)?[ -]hour": 30,
}
_BESIDE_THE_POINT = (
    rf"for {_AMOUNT}{_GAP}{_UNIT}|(?:on |this |next )?(?:mon|tues|wednes|thurs|fri|satur|sun)day"
    r"|at \d{1,2}(?::\d\d)? ?[ap]m|(?:at|in the middle of the) night"
)
_ANOTHER_DAY = re.compile(
    r"\b(?:tomorrow|weekend|next (?:week|month)|(?:mon|tues|wednes|thurs|fri|satur|sun)day)\b"
)
# "More than 2 hops" is no upper bound, so it is left for the caller to refuse.
_NOT_A_BOUND = re.compile(r"(?:than|least|beyond|over|exactly) $")


@dataclass(frozen=True)
class Quantities:
    depth: int | None = None
    any_depth: bool = False
    minutes: int | None = None
    ahead: bool | None = None
    """Whether the time is still to come. "Within a week" doesn't say."""
    vague: bool = False
    """The time is "today" or "this week", which is no condition where nothing has a date."""
    another_day: bool = False
    """It says "tomorrow" or the like, which matters only to a tool that looks at one moment."""

    @property
    def duration(self) -> str:
        """Such as `90m`, `6h` or `7d`."""
        minutes = self.minutes or 0
        size, unit = next(pair for pair in ((1440, "d"), (60, "h"), (1, "m")) if minutes % pair[0] == 0)
        return f"{minutes // size}{unit}"


def quantities_in(words: Sequence[Word], names: set[int]) -> tuple[Quantities, set[int]]:
    """What the words outside names give, and the places of the words that gave it."""
    scan = _Scan(["\0" if at in names else word.form for at, word in enumerate(words)])
    another_day = bool(_ANOTHER_DAY.search(scan.text))
    minutes = next((minutes for pattern, minutes in _NAMED_TIMES.items() if scan.take(pattern)), None)
    vague = minutes == _MINUTES["day"]
    if minutes is None and (found := scan.take(*_TIMES)):
        minutes = round(_amount(found) * _MINUTES[found["unit"]])
        vague = found[0].startswith(("this ", "next "))
    scan.take(_BESIDE_THE_POINT)
    said = {words[at].form for at in scan.taken}
    ahead = (
        True
        if said & {"next", "coming"}
        else None
        if said & {"within", "this"} and not said & {"last", "past"}
        else False
    )
    found = scan.take(*_DEPTHS)
    any_depth = bool(scan.take(_ANY_DEPTH))
    directly = bool(scan.take(_ONE_HOP))
    depth = int(_amount(found)) if found else 1 if directly and not any_depth else None
    return Quantities(depth, any_depth, minutes, ahead, vague, another_day), scan.taken


def _amount(found: re.Match[str]) -> float:
    amount = found["amount"] or "1"
    return _AMOUNTS.get(amount) or float(amount)


class _Scan:
    def __init__(self, forms: list[str]) -> None:
        self._forms = forms
        self.taken: set[int] = set()

    @property
    def text(self) -> str:
        return " ".join("\0" if at in self.taken else form for at, form in enumerate(self._forms))

    def take(self, *patterns: str) -> re.Match[str] | None:
        """The first match of whole words, which no later pattern then sees."""
        text = self.text
        for pattern in patterns:
            found = re.search(rf"(?<!\S)(?:{pattern})(?!\S)", text)
            if found and not _NOT_A_BOUND.search(text, 0, found.start()):
                first = text.count(" ", 0, found.start())
                self.taken.update(range(first, first + found[0].count(" ") + 1))
                return found
        return None
