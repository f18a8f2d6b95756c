"""Finds the tool that the classifier was never taught, such as a user's own, by likeness to its few examples."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from operator import mul
from typing import Any, NamedTuple

from hopline.questions.explore.cues import focus_of
from hopline.questions.explore.schema_words import PART
from hopline.questions.language.dependence import dependence
from hopline.questions.language.roles import role
from hopline.questions.language.terms import Span, Term, Terms
from hopline.questions.mentions import Mention
from hopline.questions.parses import Parse, Question
from hopline.questions.router.tool_parameters import Kind, ToolParameter
from hopline.text.words import spaced
from hopline.tools.definition import Example, Tool

SLOT = re.compile(r"\{(\w+)\}")
# What stands for a slot while an example is read.
_STAND_INS: dict[Kind, str] = {"entity": "X", "text": "X", "depth": "2", "duration": "6h", "number": "2"}

# What a word weighs: most words, "who" and the like, and those such as "show" that any question may have.
_FULL, _HALF, _LIGHT = 1.0, 0.4, 0.1
_IDLE = ("list", "count", "thing", "graph", "find", "light", "aside")
_MINOR = ("person", "recent", "past", "best", "most")
_QUESTION_SENSES = {"who": "person", "whom": "person", "whose": "person", "when": "when", "where": "where"}
# Senses that too many unlike words share to show that two of them mean the same.
_VAGUE = ("order", "kind", "place", "effect", "up", "fly", "create", "member", "locate", "direct", "light")
_DIRECTED = ("own", "manage", "supply", "buy", "contain", "parent")
_SYNONYM = 0.9


class ReadExample(NamedTuple):
    example: Example
    parse: Parse
    slots: tuple[str, ...]
    """The arguments that it has in braces, in order."""


class Concept(NamedTuple):
    place: int
    senses: Mapping[str, int]
    """Each with the part that the first name plays in it: 1, -1, or 0 for none in particular."""
    weight: float

    def likeness(self, others: Sequence[Concept]) -> float:
        """1 if one of them is the same word in the same role, less for a synonym, and otherwise 0."""
        best = 0.0
        for other in others:
            shared = self.senses.keys() & other.senses.keys()
            if shared and all(self.senses[sense] * other.senses[sense] >= 0 for sense in shared):
                # "Supplies" implies a need, but a question about needs isn't thereby one about supplies.
                is_loose = shared == {"need"} and not {*self.senses, *other.senses}.isdisjoint(_DIRECTED)
                is_same = any(sense[0] in "=:" for sense in shared)
                best = max(best, 1 if is_same else 0 if is_loose else _SYNONYM)
        return best


class ExampleMatch(NamedTuple):
    example: ReadExample
    recall: float
    """How much of the example the question has."""
    concepts: Sequence[Concept]
    explained: frozenset[int]
    """The places of the question's terms that the tool's examples, name or description have too."""

    is_verbatim: bool

    def score(self, used: set[int]) -> float:
        """From 0 to 1, for the example itself. `used` are the places of the terms that became arguments."""
        if self.is_verbatim:
            return 1
        total = sum(each.weight for each in self.concepts)
        understood = sum(each.weight for each in self.concepts if each.place in self.explained | used)
        return (understood / total if total else 1) * (0.99 + self.recall) / 2


class ExampleSet:
    """A tool's examples, read with the same vocabulary as the question `like`."""

    def __init__(
        self, tool: Tool[Any], parameters: Mapping[str, ToolParameter], like: Question, *, described: bool
    ) -> None:
        """With `described`, the words of the tool's description count as its own too."""
        self._examples = [_read(example, parameters, like) for example in tool.examples]
        self._shown = [_concepts(each.parse) for each in self._examples]
        about = f"{spaced(tool.name)} {tool.description if described else ''}"
        general = _concepts(Question(about, like.vocabulary, (), like.now).parse(()))
        self._vocabulary = [*chain(*self._shown), *(each for each in general if "not" not in each.senses)]
        parses = [each.parse for each in self._examples]
        self._wordings, self._ways = list(map(_wording, parses)), list(map(_way, parses))
        takes_a_label = any("label" in each.slots for each in self._examples)
        self._subjects = set() if takes_a_label else {label for each in parses for label in _subjects(each)}
        self.stems = {sense for each in chain(*self._shown) for sense in each.senses if sense[0] == "="}
        self.looks_ahead = any(each.period and each.period.ahead for each in parses)

    def has_the_wording_of(self, parse: Parse) -> bool:
        return _wording(parse) in self._wordings

    def matches(self, parse: Parse) -> Iterator[ExampleMatch]:
        """The examples that have some telling word of the question, and that ask it the same way round."""
        concepts, asked_for = _concepts(parse), _subjects(parse)
        # "Which controls have no regulation" has every word of "which regulations have no control".
        if asked_for and self._subjects and asked_for.isdisjoint(self._subjects):
            return
        explained = frozenset(each.place for each in concepts if each.likeness(self._vocabulary))
        wording, way = _wording(parse), _way(parse)
        for at, (example, wanted) in enumerate(zip(self._examples, self._shown, strict=True)):
            found = [each.likeness(concepts) for each in wanted]
            is_telling = any(
                likeness and each.weight == _FULL for likeness, each in zip(found, wanted, strict=True)
            )
            is_verbatim = wording == self._wordings[at]
            if is_verbatim or (is_telling and way * self._ways[at] >= 0):
                weights = list(map(self._emphasis, wanted))
                recall = sum(map(mul, weights, found)) / (sum(weights) or 1)
                yield ExampleMatch(example, recall, concepts, explained, is_verbatim)

    def _emphasis(self, concept: Concept) -> float:
        """What most of a tool's examples say is the point of it."""
        return concept.weight * (
            0.5 + sum(bool(concept.likeness(each)) for each in self._shown) / len(self._shown)
        )


def _read(example: Example, parameters: Mapping[str, ToolParameter], like: Question) -> ReadExample:
    text, starts, slots = "", [], []
    for at, piece in enumerate(SLOT.split(example.question)):
        if at % 2 and piece in parameters:
            kind = parameters[piece].kind
            slots.append(piece)
            starts += [len(text)] * (kind in ("entity", "text"))
            piece = _STAND_INS.get(kind, "")
        text += piece
    question = Question(text, like.vocabulary, (), like.now)
    names = [
        Mention(Span(at, at + 1), "X", ()) for at, word in enumerate(question.words) if word.start in starts
    ]
    return ReadExample(example, question.parse(names), tuple(slots))


def _wording(parse: Parse) -> list[str]:
    """Its words, less its names and punctuation."""
    named = {at for name in parse.names.values() for at in range(*name.span)}
    words = enumerate(parse.question.words)
    return [
        "X" if at in named else word.form
        for at, word in words
        if word.form[0].isalnum() and {at, at - 1} - named
    ]


def _way(parse: Parse) -> int:
    return dependence(parse.terms, min(parse.names)).way if len(parse.names) == 1 else 0


def _subjects(parse: Parse) -> set[str]:
    at = focus_of(parse.terms)
    return set() if at is None else _labels(parse, parse.terms[at])


def _labels(parse: Parse, term: Term) -> set[str]:
    return {label for label, fit in parse.question.vocabulary.labels(term).items() if fit >= PART}


def _concepts(parse: Parse) -> list[Concept]:
    concepts = []
    for at, term in enumerate(parse.terms):
        if term.kind == "not" or (term.form in ("without", "w/o") and not parse.names):
            concepts.append(Concept(at, {"not": 0}, _FULL))
        elif term.form in _QUESTION_SENSES and not (term.form == "when" and at):
            concepts.append(Concept(at, {_QUESTION_SENSES[term.form]: 0}, _HALF))
        elif term.meaningful:
            labels = {f":{label}": 0 for label in _labels(parse, term)}
            senses = {sense: _part(parse, at, sense) for sense in term.senses if sense not in _VAGUE}
            is_idle = (
                term.means(*_IDLE)
                and not labels
                and all(s in (*_IDLE, *_VAGUE) or s[0] == "=" for s in senses)
            )
            weight = (
                _LIGHT if is_idle or not parse.is_asked(term) else _HALF if term.means(*_MINOR) else _FULL
            )
            concepts.append(Concept(at, senses | labels, weight))
    return concepts


def _part(parse: Parse, at: int, sense: str) -> int:
    if not parse.names:
        return 0
    name, terms = min(parse.names), parse.terms
    is_directed = sense in _DIRECTED or (sense[0] == "=" and _is_plainly_a_verb(terms, name, at))
    return role(terms, Span(name, name + 1), at, sense) if is_directed else 0


def _is_plainly_a_verb(terms: Terms, name: int, at: int) -> bool:
    """For words that the lexicon lacks: "whom does X mentor", "who mentors X", "mentored by X"."""
    term, before, after = terms[at], terms.at(at - 1), terms.at(at + 1)
    if any(sense[0] != "=" or not turn.verb for sense, turn in term.senses.items()):
        return False
    if at > name:
        opener = terms.at(terms.next(name, -1, ["determiner"]))
        return at == name + 1 and opener.kind in ("auxiliary", "be", "have")
    is_beside = terms.next(at, 1, ("determiner", "preposition")) == name
    is_inflected = term.participle or term.form.endswith("s") or before.kind == "auxiliary"
    return is_beside and is_inflected and after.form not in ("of", "for") and before.kind != "determiner"
