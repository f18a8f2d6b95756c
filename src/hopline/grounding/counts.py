"""Numbers that the results don't support."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from hopline.grounding.evidence import Evidence
from hopline.grounding.figures import MOMENT, NUMBER, Figures, value_of
from hopline.grounding.mentions import NAME, NAMES, Reading, sentences_of
from hopline.grounding.words import is_form_of, listed_as

_CONTEXT = 300
_DISTANCES = frozenset({"hop", "level", "step", "layer", "degree"})
_DIRECT = frozenset({"direct", "directly", "immediate"})
_AT_LEAST = re.compile(r"(?:over|more than|at least|upwards of|>)\s*$", re.IGNORECASE)
_ABOUT = re.compile(
    r"(?:about|around|roughly|approximately|nearly|almost|some|close to|under|less than|~)\s*$", re.I
)
_GRADE = re.compile(
    r"(?:\b(?:tier|level|sev|severity|priority|step|option|depth|hop|top|first|last)[ -]|#)$", re.I
)
_AT_MOST_ONE_MORE = re.compile(r"\b(?:including|itself|counting|plus)\b")
_THE_REST = re.compile(r"\b(?:others?|more(?! than)|another|further|additional|remaining|rest)\b")
_OF_DISTANCE = re.compile(
    r"direct|immediate|transitive|hop|level|depth|degree|first|second|then|next|away|turn|through|via"
)
_LEAST = {"dozens": 20, "hundreds": 150, "thousands": 1_500, "millions": 1_500_000}
_VAGUE = re.compile(rf"\b({'|'.join(_LEAST)}) of (?:other |downstream )?(\w+)", re.IGNORECASE)
# What a stated number may be divided by to give it in each unit.
_UNITS: dict[str, tuple[float, ...]] = {
    **dict.fromkeys(("%", "percent"), (1, 0.01)),
    **dict.fromkeys(("k", "thousand"), (1e3,)),
    **dict.fromkeys(("million", "m"), (1e6, 1)),
    **dict.fromkeys(("billion", "bn"), (1e9,)),
    "second": (1, 1e3),
    "minute": (1, 60),
    "hour": (1, 60, 1 / 24),
    "day": (1,),
    "week": (1, 7),
    "month": (1, 30.4),
    "year": (1, 365),
}


class _Claim(NamedTuple):
    text: str
    value: float
    before: str
    after: str

    @property
    def nouns(self) -> list[str]:
        """The words that say what is counted."""
        phrase = re.match(rf"\+?[ -]((?:(?:[\w-]+|{NAME}) ?){{1,3}})", self.after)
        words = phrase[1].casefold().split() if phrase else []
        stop = next((at for at, word in enumerate(words) if word in listed_as("after_a_count")), len(words))
        return words[:stop]

    def fits(self, supported: set[float]) -> bool:
        if _AT_LEAST.search(self.before) or self.after.startswith("+"):
            return any(self.value <= each <= 2 * self.value + 1 for each in supported)
        if _ABOUT.search(self.before):
            return any(abs(each - self.value) <= 0.1 * each for each in supported)
        return self.value in supported


def unsupported_counts(reading: Reading, evidence: Evidence) -> Iterator[str]:
    figures = Figures(evidence)
    own = _OwnCounts(reading, figures)
    for at, line in enumerate(reading.lines):
        for sentence in sentences_of(line):
            for moment in MOMENT.finditer(sentence):
                if not figures.has_moment(moment[0]):
                    yield f"No result holds the date or time {moment[0]}."
            for vague in _VAGUE.finditer(sentence):
                if (
                    is_form_of(vague[2], listed_as("things") | evidence.label_roots)
                    and max(figures.parts) < _LEAST[vague[1].casefold()]
                ):
                    yield f"The results don't support {reading.quoted(vague[0])}."
            for claim in _claims(MOMENT.sub("…", sentence)):
                if not _is_supported(claim, figures, evidence, own.beside(claim, at)):
                    said = " ".join([claim.text, *claim.nouns[:2]])
                    yield f"The results don't support {reading.quoted(said)}."


def _claims(sentence: str) -> Iterator[_Claim]:
    for found in NUMBER.finditer(sentence):
        start, end = found.span()
        before, after = sentence[max(0, start - _CONTEXT) : start], sentence[end : end + _CONTEXT]
        claim = _Claim(found[0], value_of(found[0]), before, after)
        is_a_numbering = claim.before.endswith("(") and claim.after.startswith(") ") and claim.value < 10
        if not is_a_numbering and not re.match(r"st\b|nd\b|rd\b|th\b|xx|/7\b|\s?[ap]\.?m\b", claim.after):
            yield claim


def _is_supported(claim: _Claim, figures: Figures, evidence: Evidence, own: set[float]) -> bool:
    """`own` has the counts of what the reply itself lists."""
    nouns = claim.nouns
    if _GRADE.search(claim.before):
        return claim.value <= 5 or claim.fits(figures.anywhere | own)
    if nouns and is_form_of(nouns[0], _DISTANCES):
        return claim.value in figures.distances or claim.fits(figures.stated)
    counted = [
        noun
        for noun in nouns
        if is_form_of(noun, listed_as("things")) or is_form_of(noun, evidence.label_roots)
    ]
    if counted or re.search(r"\b(?:total|count)(?: of| is|:)? $", claim.before, re.IGNORECASE):
        return _is_a_supported_count(claim, counted, figures, evidence, own)
    if claim.text.casefold() == "one" or (claim.text.isalpha() and claim.value <= 3):
        # "Two things stand out" counts nothing in the graph.
        return True
    unit = re.match(r"[ -]?(%|[a-z]+?(?=s?\b))?", claim.after.casefold())
    if unit and unit[1] in ("%", "percent") and _is_rounded(claim, figures.percentages):
        return True
    if scales := _UNITS.get(unit[1] if unit else ""):
        return _is_rounded(claim, {each / scale for scale in scales for each in figures.measures})
    return claim.fits(figures.anywhere | own) or _is_rounded(claim, figures.stated | figures.differences)


def _is_a_supported_count(
    claim: _Claim, counted: list[str], figures: Figures, evidence: Evidence, own: set[float]
) -> bool:
    """A count with nothing to narrow it must be of the whole. Any other may be of a part."""
    around = f"{claim.before} {claim.after}".casefold()
    narrowing = {word for word in re.findall(r"[^\W\d]+", around) if not _is_plain(word, evidence)}
    listing = re.fullmatch(rf"[^:,;\d]*: ({NAMES})\.?", claim.after)
    counts_it = not (NUMBER.search(claim.before) or _THE_REST.search(around) or claim.value == 1)
    if (
        listing
        and counts_it
        and not claim.fits(figures.wholes(counted) | {len(re.findall(NAME, listing[1]))})
    ):
        return False
    if (
        claim.value > figures.most_of(counted)
        and claim.value not in own
        and not _AT_MOST_ONE_MORE.search(around)
    ):
        return claim.fits(figures.wholes(counted) | figures.stated_in_words)
    is_a_part = NUMBER.search(around) or _THE_REST.search(around) or not evidence.answering
    if not is_a_part and not narrowing:
        return claim.fits(figures.wholes(counted))
    if not is_a_part and narrowing <= _DIRECT and figures.direct:
        return claim.fits(figures.direct | figures.wholes(counted) - figures.totals)
    by_distance = figures.by_distance if _OF_DISTANCE.search(around) or _THE_REST.search(around) else set()
    return claim.text.casefold() == "one" or claim.fits(figures.parts | by_distance | own)


def _is_plain(word: str, evidence: Evidence) -> bool:
    if word in _DIRECT:
        return False
    return any(
        is_form_of(word, known)
        for known in (listed_as("plain"), listed_as("things"), evidence.label_roots, evidence.question_roots)
    )


def _is_rounded(claim: _Claim, stated: set[float]) -> bool:
    half = 0.5 * 10 ** -len(claim.text.partition(".")[2]) + 1e-9
    return claim.fits(stated) or any(abs(each - claim.value) <= half for each in stated)


class _OwnCounts:
    """A reply may count what it lists itself."""

    def __init__(self, reading: Reading, figures: Figures) -> None:
        self._reading, self._totals = reading, figures.wholes([])
        named = reading.keys_in(reading.text)
        self._overall = {len(named), len(named & figures.row_names)}
        self._in_line = [len(reading.keys_in(line.text)) for line in reading.lines]
        self._items = Counter(line.passage.siblings for line in reading.lines if re.search(NAME, line.text))

    def beside(self, claim: _Claim, at: int) -> set[float]:
        """How many names stand near the number, in line `at` or the next, and how many that leaves of a total."""
        runs = re.findall(NAMES, re.sub(r" \([^()]*\)", "", claim.before + claim.after))
        texts = (*runs, *re.findall(NAMES, claim.after), claim.after, claim.before)
        sizes = {len(self._reading.keys_in(text)) for text in texts} | self._overall
        sizes |= {self._items[line.passage.siblings] for line in self._reading.lines[at : at + 2]}
        sizes = (sizes | set(self._in_line[at : at + 2])) - {0}
        is_the_rest = _THE_REST.search(f"{claim.before[-12:]} {claim.after[:12]}".casefold())
        return {*sizes, *(total - size for total in self._totals for size in sizes if is_the_rest)}
