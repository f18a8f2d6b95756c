"""Reads numbers, dates and times of day, in any of the usual ways of writing them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from typing import NamedTuple

from hopline.text.small_words import small_words

_LETTER = "[A-Za-z\u00c0-\u052f]"
_DIGITS = r"\d{1,3}(?:[ ']\d{3})+(?:[.,]\d+)?(?!\d)|\d+(?:[.,]\d+)*"
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:_\d{2,3})*_\d{3}")
# A figure with trailing zeros, such as 9,500, may stand for anything this near.
_ROUGHLY = 0.15
# A length may be given as it is stored, or converted from miles or feet.
_AS_LENGTHS = {"km": (1 / 1.609344,), "m": (1, 1 / 0.3048)}


class Amount(NamedTuple):
    """One way to read a number."""

    value: float
    step: float
    """The worth of its last digit: 0.1 for 42.8, and 1,000 for 358k."""

    def is_rounding_of(self, exact: float) -> bool:
        return abs(abs(exact) - self.value) <= self.step / 2 + 1e-9

    def is_rounded_from(self, exact: float) -> bool:
        """As 12,600 and 13,000 are from 12,611."""
        return abs(abs(exact) - self.value) <= self._last_place / 2 + 1e-9

    def is_roughly(self, exact: float) -> bool:
        """As in "over 300" for 340, or 42 for 42.8."""
        error = abs(abs(exact) - self.value)
        return error < _ROUGHLY * abs(exact) and error < self._last_place

    @property
    def _last_place(self) -> float:
        """The worth of its last digit that isn't a zero."""
        digits = f"{self.value / self.step:.0f}"
        return float(self.step * 10 ** (len(digits) - len(digits.rstrip("0"))))


@dataclass(eq=False)
class Figure:
    """A number, date or time in a statement, with every reading that its format allows."""

    start: int
    end: int
    written: str
    amounts: tuple[Amount, ...] = ()
    moments: tuple[dict[str, int], ...] = ()
    """For a date or a time, the parts that it gives, named as `datetime` names them."""
    unit: float | None = None
    """For a duration, the seconds in its unit."""
    is_percent: bool = False

    @property
    def has_decimals(self) -> bool:
        return any(amount.step < 1 for amount in self.amounts[:1])

    @property
    def is_round(self) -> bool:
        return any(amount.value and amount.value % 100 == 0 for amount in self.amounts)

    def is_moment(self, moment: datetime) -> bool:
        return any(all(getattr(moment, part) == n for part, n in each.items()) for each in self.moments)

    def equals(self, number: float) -> bool:
        return any(amount.value == number for amount in self.amounts)


def figures_in(text: str) -> list[Figure]:
    figures = []
    for pattern in _moment_patterns():
        for found in pattern.finditer(text):
            if moments := tuple(_moments(found)):
                figures.append(Figure(*found.span(), found[0], moments=moments))
                text = blanked(text, *found.span())
    figures += filter(None, map(_number, _number_pattern().finditer(text)))
    return sorted(figures, key=lambda figure: figure.start)


def blanked(text: str, start: int, end: int) -> str:
    """The text with a stretch that has been read replaced by a mark that is neither word nor space."""
    return text[:start] + "\0" * (end - start) + text[end:]


def _any_of(kind: str) -> str:
    return "|".join(sorted(small_words().values[kind], key=len, reverse=True))


@cache
def _moment_patterns() -> list[re.Pattern[str]]:
    year, day = r"(?P<year>\d{4})", r"(?P<day>\d\d?)(?:st|nd|rd|th|er|º|\.)?"
    month = rf"(?!(?-i:may))(?P<month>{_any_of('months')})\b"
    of = r"\.?,? (?:of |del? )?"
    clock = r"(?P<hour>\d\d?):(?P<minute>\d\d)(?::[\d.]*\d)?(?:Z|\+00:00)?"
    patterns = (
        rf"{year}[-/.](?P<month>\d\d?)[-/.]{day}(?:T{clock})?",
        rf"{year} ?[年년] ?(?P<month>\d\d?) ?[月월](?: ?{day} ?[日일])?",
        rf"(?P<month>\d\d?) ?[月월] ?{day} ?[日일]",
        rf"{day}[-/.](?P<either>\d\d?)[-/.]{year}",
        rf"{year}-(?P<month>0\d|1[012])",
        rf"{day} (?:of |de )?{month}(?:{of}{year})?",
        rf"{month}\.? {day}(?:,? {year})?",
        rf"{month}{of}{year}",
        rf"{clock}(?: ?(?P<half>[ap])\.?m\b)?",
    )
    return [re.compile(rf"(?<![\d.-])(?<!{_LETTER}){each}(?!\d)", re.IGNORECASE) for each in patterns]


def _moments(found: re.Match[str]) -> Iterator[dict[str, int]]:
    written = {part: text.casefold() for part, text in found.groupdict().items() if text}
    half = written.pop("half", None)
    months = small_words().values["months"]
    parts = {part: int(months.get(text, 0) or text) for part, text in written.items()}
    if half:
        parts["hour"] = parts["hour"] % 12 + (12 if half == "p" else 0)
    if either := parts.pop("either", None):
        yield parts | {"month": either}
        yield parts | {"month": parts["day"], "day": either}
    elif parts.get("day", 1) <= 31 and parts.get("hour", 0) <= 24:
        yield parts


@cache
def _number_pattern() -> re.Pattern[str]:
    spelt = rf"(?:{_any_of('numbers')})(?!{_LETTER})"
    tens = rf"{spelt}(?:[- ](?:one\b|{spelt}))?"
    hundreds = rf"(?:a|one|{spelt})[- ]hundred\b(?: (?:and )?(?:one\b|{tens}))?"
    return re.compile(
        rf"(?<!{_LETTER})(?<![\d_])(?:(?P<digits>{_DIGITS})|(?P<spelt>{hundreds}|{tens}))"
        rf"(?: ?(?P<scale>{_any_of('scales')}|km)(?!{_LETTER}))?"
        rf"(?:(?P<percent> ?(?:%|per ?cent|prozent))|[- ]?(?P<unit>{_any_of('units')})(?!{_LETTER}))?",
        re.IGNORECASE,
    )


def _number(found: re.Match[str]) -> Figure | None:
    known = small_words().values
    if found["digits"]:
        amounts = list(_amounts(found["digits"]))
    else:
        total = 0.0
        for word in re.split(" and |[- ]", found["spelt"].casefold()):
            total = total * 100 if word == "hundred" else total + known["numbers"].get(word, 1)
        amounts = [Amount(total, 1)]
    if scale := (found["scale"] or "").casefold():
        factors = [known["scales"].get(scale, 1), *_AS_LENGTHS.get(scale, ())]
        amounts = [Amount(value * factor, step * factor) for value, step in amounts for factor in factors]
    unit = known["units"].get((found["unit"] or "").casefold())
    figure = Figure(*found.span(), found[0], tuple(amounts), unit=unit, is_percent=bool(found["percent"]))
    return figure if amounts else None


def _amounts(digits: str) -> Iterator[Amount]:
    """`1.234` is read both as a thousand and more, and as one and a bit. A version, `1.2.3`, isn't read."""
    for point, separators in ((".", ", '"), (",", ". '")):
        whole, _, fraction = digits.partition(point)
        whole = re.sub(f"[{separators}]", "_", whole)
        if (whole.isdecimal() or _GROUPED.fullmatch(whole)) and (fraction.isdecimal() or not fraction):
            yield Amount(float(f"{whole}.{fraction}"), 10 ** -len(fraction))
