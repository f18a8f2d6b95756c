"""Tests on properties in a question: "tier 1", "released after 2000", "open tickets"."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from hopline.core.filters import Condition
from hopline.engines.reader import Reader
from hopline.language.terms import Span, Term, Terms
from hopline.traversal.explore.cues import focus_of
from hopline.traversal.explore.vocabulary import LOOSE, PART, Vocabulary

_COMPARISONS = {"gt": ">", "lt": "<", "ge": "≥", "le": "≤"}
_COMPARING_WORDS = {"over": "gt", "under": "lt", "since": "ge", ">": "gt"}
_MOST_SCANS = 24
_YEARS = range(1000, 2200)


@dataclass(frozen=True)
class Test:
    property: str
    op: str
    value: Any
    places: frozenset[int]
    """The terms that say it."""
    labels: frozenset[str] | None = None
    """The labels that have this value, where that was looked up."""

    def added_to(self, where: dict[str, Any]) -> dict[str, Any]:
        """Two values of one property are alternatives, and two bounds are a range."""
        known = where.get(self.property)
        if self.op != "eq":
            bounds = known if isinstance(known, dict) else {}
            return where | {self.property: bounds | {self.op: self.value}}
        values = [*(known if isinstance(known, list) else [known]), self.value]
        return where | {self.property: self.value if known is None else values}

    def __str__(self) -> str:
        return (
            f"{self.property} {_COMPARISONS.get(self.op, 'is' if self.op == 'eq' else self.op)} {self.value}"
        )


def can_all_hold(tests: Sequence[Test], *, either: bool) -> bool:
    """Whether one filter can say them. It has no "or" but between the values of one property."""
    ops = {test.property: {each.op for each in tests if each.property == test.property} for test in tests}
    if either and len(tests) > 1:
        return list(ops.values()) == [{"eq"}]
    return all(each == {"eq"} or "eq" not in each for each in ops.values())


class Conditions:
    """Finds tests. What it looks up in the graph is kept for every parse of one question."""

    def __init__(self, reader: Reader, vocabulary: Vocabulary) -> None:
        self._reader, self._vocabulary = reader, vocabulary
        schema = vocabulary.schema
        shapes = [*schema.labels.values(), *schema.triples.values()]
        self._kinds = {(name, kind) for shape in shapes for name, kind in shape.properties.items()}
        self._holders: dict[tuple[str, str, str], str | None] = {}

    def tests(self, terms: Terms) -> list[Test]:
        found = [test for at in terms.places("number") if (test := self._numeric(terms, at))]
        for at, term in enumerate(terms):
            if term.meaningful and not any(at in test.places for test in found):
                found += filter(None, [self._flag(term, at) or self._text(terms, at)])
        return found

    def narrows(self, terms: Terms, at: int) -> bool:
        """Whether it is a value that narrows what is asked for: "which workers", "enterprise accounts"."""
        # Looking for a value scans the graph, so the verb of "what happens" is spared it.
        is_asked_for = at == focus_of(terms) and not terms[at].means("effect", "fail", "cause")
        stands_so = (is_asked_for or self._qualifies(terms, at)) and not terms[at].means("most")
        return stands_so and self._text(terms, at) is not None

    def is_a_value(self, text: str) -> bool:
        return (
            self._text(Terms([Term("unknown", text, Span(0, 1), tuple(text.lower().split()))]), 0) is not None
        )

    def _numeric(self, terms: Terms, at: int) -> Test | None:
        value, places, op = terms[at].number, {at}, "eq"
        before = terms.at(at - 1)
        if said := _COMPARING_WORDS.get(before.form) or next(filter(before.means, _COMPARISONS), None):
            op = said
            places.add(at - 1)
        nearby = [at - 1, at + 1, terms.next(min(places), -1, ("be", "preposition", "stop"))]
        for place in nearby:
            if names := self._named(terms.at(place), "number", "mixed"):
                return Test(names[0], op, value, frozenset({*places, place}))
        years = sorted(
            name for name, kind in self._kinds if kind == "number" and self._vocabulary.is_year(name)
        )
        if len(years) == 1 and value in _YEARS:
            return Test(years[0], op, value, frozenset(places))
        return None

    def _flag(self, term: Term, at: int) -> Test | None:
        names = self._named(term, "boolean")
        return (
            Test(names[0], "eq", True, frozenset({at}))
            if names and not self._vocabulary.labels(term)
            else None
        )

    def _text(self, terms: Terms, at: int) -> Test | None:
        """A word that isn't the schema's own may be one of the values in it."""
        term, vocabulary = terms[at], self._vocabulary
        relations = vocabulary.relations(terms, Span(at, at), at).values()
        fits = [
            *vocabulary.labels(term).values(),
            *vocabulary.properties(term).values(),
            *(fit.strength for fit in relations),
        ]
        qualifies = at == focus_of(terms) or self._qualifies(terms, at)
        qualifies &= max(vocabulary.labels(term).values(), default=0) < PART
        qualifies &= self._qualifies(terms, at) or not vocabulary.properties(term)
        is_idle = term.means("list", "count", "need", "graph") and not term.means("kind")
        if is_idle or (max(fits, default=0) >= PART and not qualifies):
            return None
        beside = {
            name: place
            for place in (at + 1, terms.next(at, -1, ("be", "stop")))
            for name in self._named(terms.at(place), "text")
            if not self._qualifies(terms, at)
        }
        holders: dict[tuple[str, str], set[str]] = {}
        for label, name in list(self._columns(terms, at, list(beside)))[:_MOST_SCANS]:
            if (value := self._held(label, name, term.text)) is not None:
                holders.setdefault((name, value), set()).add(label)
        if len(holders) != 1:
            return None
        [((name, value), labels)] = holders.items()
        return Test(name, "eq", value, frozenset({at, beside.get(name, at)}), frozenset(labels))

    def _qualifies(self, terms: Terms, at: int) -> bool:
        """Whether it stands before a label, as "open" does in "open tickets"."""
        after = terms.at(at + 1)
        return after.meaningful and max(self._vocabulary.labels(after).values(), default=0) >= PART

    def _columns(self, terms: Terms, at: int, named: Sequence[str]) -> Iterator[tuple[str, str]]:
        shapes = self._vocabulary.schema.labels
        qualified = [
            label for place in (at + 1, at + 2) for label in self._vocabulary.labels(terms.at(place))
        ]
        for label in qualified[:1] or sorted(shapes):
            for name, kind in sorted(shapes[label].properties.items()):
                if kind == "text" and name != "name" and (not named or name in named):
                    yield label, name

    def _held(self, label: str, name: str, text: str) -> str | None:
        """The value as the graph spells it, if any node has it."""
        if (label, name, text) not in self._holders:
            singular = re.sub("ies$", "y", text).removesuffix("s")
            cases = (str, str.lower, str.title, str.upper)
            spellings = list(
                dict.fromkeys(case(each) for each in (text, singular, f"The {text}") for case in cases)
            )

            def held(values: list[str]) -> bool:
                return bool(self._reader.scan(label, (Condition(name, "in", values),)).total)

            found = next((each for each in spellings if held([each])), None) if held(spellings) else None
            self._holders[label, name, text] = found
        return self._holders[label, name, text]

    def _named(self, term: Term, *kinds: str) -> list[str]:
        fits = self._vocabulary.properties(term) if term.meaningful else {}
        fitting = [
            name
            for name, fit in fits.items()
            if fit > LOOSE and any((name, kind) in self._kinds for kind in kinds)
        ]
        return sorted(fitting, key=lambda name: -fits[name])
