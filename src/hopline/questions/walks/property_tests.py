"""Tests on properties in a question: "tier 1", "released after 2000", "open tickets"."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from hopline.core.filters import Condition
from hopline.core.schema import KindSummary, Triple
from hopline.engines.reader import Move, Reader
from hopline.questions.explore.cues import focus_of
from hopline.questions.explore.schema_words import LOOSE, PART, Vocabulary
from hopline.questions.language.terms import Span, Term, Terms
from hopline.text.words import is_gerund, is_participle

_COMPARISONS = {"gt": ">", "lt": "<", "ge": "≥", "le": "≤"}
_COMPARING_WORDS = {"over": "gt", "under": "lt", "since": "ge", ">": "gt"}
_MOST_SCANS = 24
_YEARS = range(1000, 2200)
_BY_MEANS_OF = ("over", "via", "through")
_SHORT_FOR = {"db": "database", "datastore": "database"}
_Holder = str | Triple
"""A label, or a kind of edge."""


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


def _is_a_state(terms: Terms, at: int) -> bool:
    """As "open" is in "which tickets are open". The verb would be "opened"."""
    is_a_verb = is_participle(terms[at].form) or is_gerund(terms[at].form)
    follows_be = terms.at(terms.next(at, -1, ["not"])).kind == "be"
    return follows_be and not is_a_verb and not terms.at(at + 1).meaningful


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
        self._holders: dict[tuple[_Holder, str, str], str | None] = {}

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
        # As in "just the databases: what does X need".
        is_asked_for |= at == 1 and terms[0].form == "the" and terms.at(2).kind in ("comma", "stop")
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
        years = self._vocabulary.year_properties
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
        describes = self._qualifies(terms, at) or _is_a_state(terms, at)
        qualifies = describes or (at == focus_of(terms) and not vocabulary.properties(term))
        qualifies &= max(vocabulary.labels(term).values(), default=0) < PART
        is_idle = term.means("list", "count", "need", "graph") and not term.means("kind")
        if is_idle or (max(fits, default=0) >= PART and not qualifies):
            return None
        beside = {
            name: place
            for place in (at + 1, terms.next(at, -1, ("be", "stop")))
            for name in self._named(terms.at(place), "text")
            if not self._qualifies(terms, at)
        }
        holders: dict[tuple[str, str], set[_Holder]] = {}
        for holder, name in list(self._columns(terms, at, list(beside)))[:_MOST_SCANS]:
            if (value := self._held(holder, name, term.text)) is not None:
                holders.setdefault((name, value), set()).add(holder)
        if len(holders) != 1:
            return None
        [((name, value), labels)] = holders.items()
        places = frozenset({at, beside.get(name, at)})
        return Test(name, "eq", value, places, frozenset(each for each in labels if isinstance(each, str)))

    def _qualifies(self, terms: Terms, at: int) -> bool:
        """Whether it stands before a label, as "open" does in "open tickets"."""
        after = terms.at(at + 1)
        return after.meaningful and max(self._vocabulary.labels(after).values(), default=0) >= PART

    def _columns(self, terms: Terms, at: int, named: Sequence[str]) -> Iterator[tuple[_Holder, str]]:
        """Where the value may be kept. How a thing is done, as in "over grpc", is kept on an edge."""
        schema = self._vocabulary.schema
        qualified = [
            label for place in (at + 1, at + 2) for label in self._vocabulary.labels(terms.at(place))
        ]
        shapes: list[tuple[_Holder, KindSummary]] = [
            (label, schema.labels[label]) for label in qualified[:1] or sorted(schema.labels)
        ]
        if terms.at(at - 1).form in _BY_MEANS_OF:
            shapes = [*schema.triples.items()]
        for holder, shape in shapes:
            for name, kind in sorted(shape.properties.items()):
                if kind == "text" and name != "name" and (not named or name in named):
                    yield holder, name

    def _held(self, holder: _Holder, name: str, text: str) -> str | None:
        """The value as the graph spells it, if anything has it."""
        if (holder, name, text) not in self._holders:
            singular = re.sub("ies$", "y", text).removesuffix("s")
            singular = _SHORT_FOR.get(singular.lower(), singular)
            cases = (str, str.lower, str.title, str.upper)
            spellings = list(
                dict.fromkeys(case(each) for each in (text, singular, f"The {text}") for case in cases)
            )
            held = (each for each in spellings if self._any_has(holder, name, [each]))
            self._holders[holder, name, text] = (
                next(held, None) if self._any_has(holder, name, spellings) else None
            )
        return self._holders[holder, name, text]

    def _any_has(self, holder: _Holder, name: str, values: list[str]) -> bool:
        where = (Condition(name, "in", values),)
        if isinstance(holder, str):
            return bool(self._reader.scan(holder, where).total)
        move = Move(outgoing=frozenset({holder.type}), edge_where=where)
        return bool(len(self._reader.expand(self._reader.scan(holder.source).nodes, move)))

    def _named(self, term: Term, *kinds: str) -> list[str]:
        fits = self._vocabulary.properties(term) if term.meaningful else {}
        fitting = [
            name
            for name, fit in fits.items()
            if fit > LOOSE and any((name, kind) in self._kinds for kind in kinds)
        ]
        return sorted(fitting, key=lambda name: -fits[name])
