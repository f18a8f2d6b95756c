"""Fills in a tool's arguments from a question."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import permutations
from typing import Any

from hopline.questions.explore.vocabulary import ALIKE, SAME, Vocabulary
from hopline.questions.language.dependence import dependence
from hopline.questions.language.terms import Span, Term
from hopline.questions.mentions import Mention
from hopline.questions.router.features import Feature
from hopline.questions.router.parses import Parse
from hopline.questions.router.signatures import Parameter, Signature, Wording
from hopline.text.words import spaced, stem
from hopline.traversal.relations import Relation

_MOST_REPEATS = 5
_ALONG = ("via", "through", "along", "over", "using", "by", "following")
_OPPOSITES = {("from", "to"), ("to", "from")}


@dataclass
class Filling:
    """What one wording of one tool takes from a question."""

    values: dict[str, Any] = field(default_factory=dict)
    names: dict[str, list[Mention]] = field(default_factory=dict)
    """Several for an argument that takes one means a call for each."""
    used: set[int] = field(default_factory=set)
    """The places of the terms that gave a value."""
    swapped: bool = False
    """The two names stand the other way round from the example's."""
    mislabelled: bool = False
    foreign: bool = False
    """A name is of a label that nothing depends on, such as a Change, where the tool takes any entity."""
    otherwise: dict[str, Any] = field(default_factory=dict)
    """Looser values, for a second call if the first finds nothing."""
    inexpressible: list[str] = field(default_factory=list)


class Filler:
    def __init__(
        self, parse: Parse, features: Sequence[Feature], vocabulary: Vocabulary, impact: Sequence[Relation]
    ) -> None:
        self._parse, self._terms, self._features = parse, parse.terms, features
        self._vocabulary, self._impact = vocabulary, impact

    def fill(self, signature: Signature, wording: Wording) -> Filling | None:
        """None where the question lacks something that the wording needs, or has names to spare."""
        filling = Filling(dict(wording.example.arguments))
        if not self._names(signature, wording, filling):
            return None
        self._measures(signature, wording, filling)
        outside = bool(self._impact) and any(
            name.refs and name.labels.isdisjoint(self._reachable) for name in self._parse.names.values()
        )
        of_needs = any(feature.senses.get("need") for feature in wording.features)
        takes_any = not any(signature.parameters[name].label for name in filling.names)
        filling.foreign = (
            outside and takes_any and not any(each.senses.get("need") for each in self._features)
        )
        # An incident affects things, but not by their depending on it.
        filling.mislabelled |= outside and of_needs
        for parameter in signature.parameters.values():
            if parameter.name not in filling.values or parameter.kind == "choice":
                self._from_words(parameter, signature, wording, filling)
        self._numbers(signature, filling)
        if of_needs and len(filling.names) == 2:
            self._along_dependencies(signature, filling)
        elif (
            "relations" in filling.values
            and "from" in _prepositions(self._parse)
            and "direction" in signature.parameters
        ):
            # A flight goes one way, but a road may be stored one way and driven both.
            filling.values.setdefault("direction", "out")
            filling.otherwise["direction"] = "both"
        given = {*filling.values, *filling.names}
        wanted = [each.name for each in signature.parameters.values() if each.required]
        wanted += [
            name
            for name in wording.slots
            if signature.parameters[name].kind == "label" and not wording.features
        ]
        return filling if given.issuperset(wanted) else None

    def _names(self, signature: Signature, wording: Wording, filling: Filling) -> bool:
        names = list(self._parse.names.values())
        slots = [signature.parameters[name] for name in wording.slots]
        slots = [each for each in slots if each.kind in ("entity", "text")]
        slots += [
            each
            for each in signature.of_kind("entity")
            if each not in slots and each.name not in filling.values
        ]
        if not names:
            return True
        if slots and slots[0].many and len(names) > 1 and not self._parse.listed:
            return False
        if slots and (slots[0].many or (self._parse.listed and len(slots) == 1)):
            together = not slots[0].many and any(each.term.means("common") for each in self._features)
            filling.names[slots[0].name] = names
            filling.mislabelled = not all(_fits(name, slots[0]) for name in names)
            return (
                len(names) >= slots[0].fewest
                if slots[0].many
                else len(names) <= _MOST_REPEATS and not together
            )
        if len(names) > len(slots):
            return False
        filling.swapped = (
            len(names) == 2 and len(wording.parse.names) == 2 and self._is_reversed(wording.parse)
        )
        names = names[::-1] if filling.swapped else names
        best = max(permutations(slots, len(names)), key=lambda order: sum(map(_fits, names, order)))
        filling.names = {slot.name: [name] for slot, name in zip(best, names, strict=True)}
        filling.mislabelled = not all(map(_fits, names, best))
        return True

    def _is_reversed(self, example: Parse) -> bool:
        asked, shown = (
            dependence(parse.terms, next(iter(parse.names))).way for parse in (self._parse, example)
        )
        if asked and shown:
            return asked != shown
        return any(
            pair in _OPPOSITES
            for pair in zip(_prepositions(self._parse), _prepositions(example), strict=True)
        )

    def _measures(self, signature: Signature, wording: Wording, filling: Filling) -> None:
        given, shown = self._parse.quantities, wording.parse.quantities
        depth, duration = (next(iter(signature.of_kind(kind)), None) for kind in ("depth", "duration"))
        if depth and (given.depth is not None or (given.any_depth and depth.most)):
            filling.values[depth.name] = depth.most if given.depth is None else given.depth
        elif given.depth not in (None, shown.depth):
            filling.inexpressible.append("a depth")
        # "Next week" says nothing in "can I stop X next week", but all in "what changes next week".
        is_beside_the_point = given.vague and not duration and (self._parse.names or not given.ahead)
        if given.minutes is not None and duration and given.ahead in (None, signature.looks_ahead):
            filling.values[duration.name] = given.duration
        elif given.minutes not in (None, shown.minutes) and not is_beside_the_point:
            filling.inexpressible.append("a period of time")
        if given.another_day and signature.of_kind("moment") and not (duration and given.minutes):
            filling.inexpressible.append("another day than today")

    def _from_words(
        self, parameter: Parameter, signature: Signature, wording: Wording, filling: Filling
    ) -> None:
        for feature in self._features:
            if feature.place in filling.used or not feature.term.meaningful:
                continue
            value = self._value(parameter, feature, signature, wording)
            if value is not None:
                filling.values[parameter.name] = [value] if parameter.many else value
                filling.used.add(feature.place)
                return

    def _value(self, parameter: Parameter, feature: Feature, signature: Signature, wording: Wording) -> Any:
        term = feature.term
        if parameter.kind in ("choice", "flag"):
            # A direction is read from the grammar, in which "dependencies" can mean either.
            options = (
                {True: parameter.name}
                if parameter.kind == "flag"
                else {each: str(each) for each in parameter.options}
            )
            fixed = parameter.name in wording.example.arguments and (
                parameter.name == "direction" or not signature.from_pack
            )
            return (
                None
                if fixed
                else next((value for value, text in options.items() if _spells(term, text)), None)
            )
        if parameter.kind == "label" and not feature.senses.get("need"):
            return self._label(feature, signature, wording)
        if parameter.kind == "relations":
            return self._relation(feature.place, signature)
        if parameter.kind == "weight":
            schema = self._vocabulary.schema
            numeric = {
                name
                for each in schema.types
                for name, kind in schema.edge_properties(each).items()
                if kind == "number"
            }
            return _only(
                {name: fit for name, fit in self._vocabulary.properties(term).items() if name in numeric}
            )
        return None

    def _label(self, feature: Feature, signature: Signature, wording: Wording) -> str | None:
        term = feature.term
        label = _only(self._vocabulary.labels(term))
        if label is None or not signature.ways(wording):
            is_wording = any(feature.likeness(each) and each.weight == 1 for each in wording.features)
            return None if is_wording else label
        reachable = self._reachable
        return label if label in reachable and (len(reachable) > 1 or not term.means("thing")) else None

    @cached_property
    def _reachable(self) -> set[str]:
        """The labels that impact can come from or go to."""
        types = {relation.type for relation in self._impact}
        triples = [triple for triple in self._vocabulary.schema.triples if not types or triple.type in types]
        return {end for triple in triples for end in (triple.source, triple.target)}

    def _relation(self, at: int, signature: Signature) -> str | None:
        """With one name, a relation's own word is a walk along it, unless it comes after "via" or the like."""
        term, alone = self._terms[at], len(self._parse.names) == 1 or len(signature.of_kind("entity")) == 1
        if self._terms.at(at - 1).form not in _ALONG and (alone or not term.means("path", "fly")):
            return None
        fits = self._vocabulary.relations(self._terms, Span(at, at), at)
        least = ALIKE if term.means("fly") and not term.means("around") else SAME
        return _only({relation: fit.strength for relation, fit in fits.items() if fit.strength >= least})

    def _numbers(self, signature: Signature, filling: Filling) -> None:
        """A number goes to the argument that is named beside it, or else it is how many to give."""
        free = [each for each in signature.of_kind("number") if each.name not in filling.values]
        for at in self._terms.places("number"):
            beside = {place: self._terms.at(place) for place in (at - 1, at + 1)}
            named = [
                (each, place) for each in free for place, term in beside.items() if _names(term, each.name)
            ]
            of_a_property = any(
                self._vocabulary.properties(term) for term in beside.values() if term.meaningful
            )
            compared = beside[at - 1].means("gt", "lt", "ge", "le") or beside[at - 1].kind == "preposition"
            if not named and not of_a_property and not compared:
                named = [
                    (each, at)
                    for each in sorted(free, key=lambda each: each.name == "limit")
                    if _counts(each)
                ]
            if named:
                parameter, place = named[0]
                filling.values[parameter.name] = self._terms[at].number
                filling.used.add(place)
                free.remove(parameter)
            else:
                filling.inexpressible.append(f"'{self._terms[at].text}'")

    def _along_dependencies(self, signature: Signature, filling: Filling) -> None:
        """Whether one thing needs another is a matter of the relations that carry impact, not of a shared team."""
        for parameter in signature.of_kind("relations") if self._impact else ():
            filling.values.setdefault(parameter.name, [str(relation) for relation in self._impact])


def _prepositions(parse: Parse) -> list[str]:
    before = (parse.terms.at(parse.terms.next(at, -1, ["determiner"])) for at in parse.names)
    return [term.forms[-1] if term.forms else "" for term in before]


def _fits(name: Mention, parameter: Parameter) -> bool:
    return parameter.label is None or not name.refs or parameter.label in name.labels


def _spells(term: Term, text: str) -> bool:
    return [stem(form) for form in term.forms] == [stem(form) for form in spaced(text).split()]


def _names(term: Term, parameter: str) -> bool:
    return term.meaningful and stem(term.forms[0]) in map(stem, spaced(parameter).split())


def _counts(parameter: Parameter) -> bool:
    return parameter.name in ("limit", "count", "top", "n", "k") or parameter.required


def _only(fits: dict[str, float]) -> str | None:
    best = [name for name, fit in fits.items() if fit == max(fits.values())]
    return best[0] if len(best) == 1 else None
