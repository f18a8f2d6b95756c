"""The phrases of `lexicon.txt`, and the words that one graph and its tools add to them."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache
from importlib.resources import files
from typing import NamedTuple

from hopline.questions.language.amounts import NUMBER_WORDS
from hopline.questions.language.word_vectors import word_vectors
from hopline.text.words import is_participle, one_slip_apart, spaced, stem


class WordDirection(NamedTuple):
    """Which way round a word says its sense, as a verb and as a noun: 1, -1, or 0 where it has no such use."""

    verb: int = 0
    noun: int = 0


@dataclass
class Phrase:
    forms: tuple[str, ...]
    kind: str = "content"
    senses: dict[str, WordDirection] = field(default_factory=dict)

    def fits(self, forms: Sequence[str]) -> bool:
        if self.kind != "content":
            return tuple(forms) == self.forms
        return len(forms) == len(self.forms) and all(map(_inflects, self.forms, forms))


def _inflects(listed: str, form: str) -> bool:
    if form.endswith("ings") or listed.endswith("ing") or (listed.endswith("ed") and is_participle(listed)):
        return form.removesuffix("s") == listed
    return stem(listed) == stem(form)


@cache
def _phrases() -> dict[str, list[Phrase]]:
    """By the stem of their first word."""
    text = files("hopline.questions.language").joinpath("lexicon.txt").read_text(encoding="utf-8")
    found: dict[tuple[str, bool], Phrase] = {}
    for line in re.sub(r"\n +", " ", text).splitlines():
        if not line or line.startswith("#"):
            continue
        head, _, listed = line.partition(": ")
        sense, *uses = head.split()
        for written in listed.split(", "):
            is_grammar = sense.startswith("<")
            phrase = found.setdefault((written, is_grammar), Phrase(tuple(written.split())))
            if is_grammar:
                phrase.kind = sense.strip("<>")
            else:
                turn = {uses[0]: -1 if "back" in uses else 1} if uses else {}
                phrase.senses[sense] = phrase.senses.get(sense, WordDirection())._replace(**turn)
    by_stem = defaultdict(list)
    for phrase in found.values():
        by_stem[stem(phrase.forms[0])].append(phrase)
    return dict(by_stem)


@cache
def _everyday_stems() -> frozenset[str]:
    text = files("hopline.questions.language").joinpath("common.txt").read_text(encoding="utf-8")
    return frozenset(map(stem, text.partition("\n")[2].split()))


def is_everyday(form: str) -> bool:
    return stem(form) in _everyday_stems()


@cache
def _listed_forms() -> frozenset[str]:
    return frozenset(form for phrases in _phrases().values() for phrase in phrases for form in phrase.forms)


class Lexicon:
    """`names` are a graph's labels, types and properties. `words` are others that are no entity's name."""

    def __init__(self, names: Iterable[str] = (), words: Iterable[str] = ()) -> None:
        split = {tuple(spaced(name).split()) for name in names} - {()}
        self._own = {form for forms in split for form in forms}
        self._forms = _listed_forms() | self._own | set(words)
        self._stems = set(map(stem, self._forms))
        self._own_stems = set(map(stem, self._own))
        self._stems.update(root for form in self._own for root in roots(form))
        self.corrected = lru_cache(maxsize=4096)(self._corrected)
        self._compounds: dict[str, list[Phrase]] = defaultdict(list)
        for forms in sorted(split):
            if len(forms) > 1 and not any(map(grammar_kind, forms)):
                self._compounds[stem(forms[0])].append(Phrase(forms))

    def starting(self, form: str) -> Iterator[Phrase]:
        yield from _phrases().get(stem(form), ())
        yield from self._compounds.get(stem(form), ())

    def knows(self, form: str) -> bool:
        return stem(form) in self._stems or not self._stems.isdisjoint(roots(form))

    def in_schema(self, form: str) -> bool:
        return stem(form) in self._own_stems

    def _corrected(self, form: str) -> str:
        """The known word that this one is a slip for, or else the word itself."""
        if (
            self.knows(form)
            or is_everyday(form)
            or form in word_vectors()
            or form in NUMBER_WORDS
            or not form.isalpha()
        ):
            return form
        near = (meant for letter in form[:2] for meant in self._spellings.get(letter, ()))
        return next((meant for meant in near if one_slip_apart(form, meant)), form)

    @cached_property
    def _spellings(self) -> dict[str, list[str]]:
        """By their first letter."""
        bare = sorted(self._forms, key=lambda form: (not grammar_kind(form), form))
        inflected = (
            spelling
            for form in bare
            if len(form) > 3 and not grammar_kind(form)
            for spelling in (re.sub("y$", "ie", form) + "s", form.removesuffix("e") + "ed", form + "ing")
        )
        by_letter = defaultdict(list)
        for spelling in (*bare, *inflected):
            by_letter[spelling[:1]].append(spelling)
        return dict(by_letter)


@lru_cache(maxsize=8192)
def grammar_kind(form: str) -> str | None:
    """`determiner`, `preposition` and so on, for a word that only holds a sentence together."""
    fitting = (each.kind for each in _phrases().get(stem(form), ()) if each.forms == (form,))
    return next((kind for kind in fitting if kind not in ("content", "filler")), None)


def roots(form: str) -> dict[str, int]:
    """The verb inside a noun such as `auditor` (1, who does it) or `mentee` (-1, to whom it is done)."""
    if found := re.fullmatch(r"(\w{4,}?)(er|or|ee)s?", form):
        return {stem(found[1]): -1 if found[2] == "ee" else 1}
    return {}
