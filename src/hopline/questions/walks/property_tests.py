"""Tests on properties in a question: "tier 1", "released after 2000", "open tickets"."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from hopline.core.filters import Condition
from hopline.core.names import NodeRef
from hopline.core.phrases import listed
from hopline.core.schema import KindSummary, Triple
from hopline.engines.reader import Move, Reader
from hopline.questions.explore.cues import focus_of
from hopline.questions.explore.schema_words import LOOSE, PART, Vocabulary
from hopline.questions.language.asked_periods import unit_of_time
from hopline.questions.language.terms import Span, Term, Terms
from hopline.text.words import is_gerund, is_participle, singulars
from hopline.traversal.plans.language import as_list

_COMPARISONS = {"gt": ">", "lt": "<", "ge": "≥", "le": "≤"}
_COMPARING_WORDS = {"over": "gt", "under": "lt", "since": "ge", ">": "gt"}
_MOST_SCANS = 24
_MOST_HOLDERS = 3
_YEARS = range(1000, 2200)
# A comparison with a year, as bounds on a date: the first day of that year (0), or of the next (1).
_YEAR_BOUNDS = {"eq": {"ge": 0, "lt": 1}, "gt": {"ge": 1}, "ge": {"ge": 0}, "lt": {"lt": 0}, "le": {"lt": 1}}
_BY_MEANS_OF = ("over", "via", "through")
_OF_LASTING = ("last", "lasts", "lasted", "lasting", "took", "taking", "ran", "long", "duration")
_SHORT_FOR = {"db": "database", "datastore": "database", "women": "female", "men": "male"}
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
        values = [value for each in (known, self.value) for value in as_list(each)]
        return where | {self.property: self.value if known is None else values}

    def __str__(self) -> str:
        verb = _COMPARISONS.get(self.op, "is" if self.op == "eq" else "is not")
        return f"{self.property} {verb} {listed(list(map(str, as_list(self.value))), joiner='or')}"


def comparison_at(terms: Terms, at: int) -> tuple[str, frozenset[int]]:
    """How the number there is compared, with the places of the terms that say so and its own."""
    before = terms.at(at - 1)
    op = _COMPARING_WORDS.get(before.form) or next(filter(before.means, _COMPARISONS), None)
    return (op, frozenset({at - 1, at})) if op else ("eq", frozenset({at}))


def is_how_many_to_list(terms: Terms, at: int) -> bool:
    """As in "top 5" and "the 3 longest"."""
    is_first = terms.at(at - 1).kind in ("determiner", "edge", "question") or terms.at(at - 1).means("list")
    return terms.at(at - 1).form == "top" or (
        is_first and any(each.means("max", "min") for each in terms[at:])
    )


def _denied(test: Test, terms: Terms) -> Test:
    """The opposite test, for "that aren't tier 1". "With no tier 1 callers" denies more than the test."""
    denial = terms.next(min(test.places), -1, ("determiner", "be"))
    is_last = not terms.at(max(test.places) + 1).meaningful or terms.at(denial).form in ("non", "except")
    if test.op == "eq" and terms.at(denial).kind == "not" and terms[denial].form != "no" and is_last:
        return replace(test, op="ne", places=test.places | {denial})
    return test


def _is_a_state(terms: Terms, at: int) -> bool:
    """As "open" is in "which tickets are open". The verb would be "opened"."""
    is_a_verb = is_participle(terms[at].form) or is_gerund(terms[at].form)
    is_said = terms.at(terms.next(at, -1, ["not"])).kind == "be" or terms[at].means("open")
    return is_said and not is_a_verb and not terms.at(at + 1).meaningful


def can_all_hold(tests: Sequence[Test], *, either: bool) -> bool:
    """Whether one filter can say them. It has no "or" but between the values of one property."""
    ops = {test.property: {each.op for each in tests if each.property == test.property} for test in tests}
    if either and len(tests) > 1:
        return list(ops.values()) == [{"eq"}]
    if any(test.op == "ne" for test in tests) and len(ops) < len(tests):
        return False  # "Not databases or queues" denies both.
    return all(each == {"eq"} or "eq" not in each for each in ops.values())


class Conditions:
    """Finds tests. What it looks up in the graph is kept for every parse of one question."""

    def __init__(self, reader: Reader, vocabulary: Vocabulary) -> None:
        self._reader, self._vocabulary = reader, vocabulary
        schema = vocabulary.schema
        shapes = [*schema.labels.values(), *schema.triples.values()]
        self._kinds = {(name, kind) for shape in shapes for name, kind in shape.properties.items()}
        self._holders: dict[tuple[_Holder, str, str], tuple[str, ...]] = {}

    def tests(self, terms: Terms) -> list[Test]:
        found = [test for at in terms.places("number") for test in self._numeric(terms, at)]
        for at, term in enumerate(terms):
            if term.meaningful and not any(at in test.places for test in found):
                found += filter(None, [self._flag(term, at) or self._text(terms, at)])
        return [_denied(test, terms) for test in found]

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

    def holders_of(self, text: str) -> list[NodeRef]:
        """The first few entities with this in a property, as an airport has "Heathrow" in its description."""
        columns = [each for each in self._columns(Terms(), 0, ()) if isinstance(each[0], str)][:_MOST_SCANS]
        for test in (("in", [text, text.title()]), ("contains", text.title())):
            for label, name in columns:
                if len(nodes := self._reader.scan(str(label), (Condition(name, *test),)).nodes):
                    return self._reader.identify(nodes[:_MOST_HOLDERS])
        return []

    def _numeric(self, terms: Terms, at: int) -> list[Test]:
        value, (op, places) = terms[at].number, comparison_at(terms, at)
        nearby = [at - 1, at + 1, terms.next(min(places), -1, ("be", "preposition", "stop"))]
        if is_how_many_to_list(terms, at):
            return []
        if test := self._length_of_time(terms, at):
            return [test]
        for place in nearby:
            if names := self._named(terms.at(place), "number", "mixed"):
                # "Longer than 4000 miles" names the property twice.
                places |= {
                    each for each in nearby if names[0] in self._named(terms.at(each), "number", "mixed")
                }
                return [Test(names[0], op, value, places)]
        if op == "eq" and (test := self._numbered_text(terms, at)):
            return [test]
        if value not in _YEARS:
            return []
        if names := self._named(terms.at(nearby[-1]), "date", "datetime"):
            bounds = _YEAR_BOUNDS[op].items()
            return [Test(names[0], each, f"{value + on}-01-01", places | {nearby[-1]}) for each, on in bounds]
        years = self._vocabulary.year_properties
        return [Test(years[0], op, value, places)] if len(years) == 1 else []

    def _length_of_time(self, terms: Terms, at: int) -> Test | None:
        """ "Lasted more than 2 hours", in the unit that the graph keeps it in."""
        (op, places), kept = comparison_at(terms, at), self._vocabulary.lengths_of_time
        unit = unit_of_time(terms.at(at + 1).form)
        named = [
            name for place in (min(places) - 1, at + 1) for name in self._named(terms.at(place), "number")
        ]
        name = next((each for each in named if each in kept), min(kept) if len(kept) == 1 else None)
        if unit is None or name is None or (op == "eq" and not named):
            return None
        value = terms[at].number * unit / kept[name]
        beside = (terms.next(min(places), -1, ("be", "preposition")), at + 2)
        places |= {
            place
            for place in beside
            if terms.at(place).form in _OF_LASTING or name in self._named(terms.at(place), "number")
        }
        return Test(name, op, int(value) if value.is_integer() else value, places | {at + 1})

    def _numbered_text(self, terms: Terms, at: int) -> Test | None:
        """ "Severity 1", where the graph has `SEV1`, `S1` or `Severity 1`."""
        for label, name in self._columns(terms, at, self._named(terms.at(at - 1), "text") or [""]):
            spellings = dict.fromkeys(
                f"{prefix}{joint}{terms[at].number}".lstrip(" -")
                for prefix in ("", name, name[:3], name[0], "p")
                for joint in ("", " ", "-")
            )
            held = [value for each in spellings for value in self._held(label, name, each)]
            if held:
                return Test(name, "eq", held[0] if len(held) == 1 else held, frozenset({at - 1, at}))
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
        # "Production" may be a lifecycle.
        is_idle &= not (term.means("graph") and (describes or terms.at(at - 1).form == "in"))
        if is_idle or (max(fits, default=0) >= PART and not qualifies):
            return None
        beside = {
            name: place
            for place in (at + 1, terms.next(at, -1, ("be", "stop")))
            for name in self._named(terms.at(place), "text")
            if not self._qualifies(terms, at)
        }
        holders: dict[tuple[str, tuple[str, ...]], set[_Holder]] = {}
        for holder, name in list(self._columns(terms, at, list(beside)))[:_MOST_SCANS]:
            if values := self._held(holder, name, term.text):
                holders.setdefault((name, values), set()).add(holder)
        if len(holders) != 1:
            return None
        [((name, values), labels)] = holders.items()
        value = values[0] if len(values) == 1 else list(values)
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

    def _held(self, holder: _Holder, name: str, text: str) -> tuple[str, ...]:
        """Each way in which the graph spells the value: `Open` and `open`."""
        if (holder, name, text) not in self._holders:
            bare = (_SHORT_FOR.get(each.lower(), each) for each in singulars(text))
            cases = (str, str.lower, str.title, str.upper)
            spellings = list(
                dict.fromkeys(case(each) for each in (text, *bare, f"The {text}") for case in cases)
            )
            held = (each for each in spellings if self._any_has(holder, name, [each]))
            self._holders[holder, name, text] = tuple(held) if self._any_has(holder, name, spellings) else ()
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
