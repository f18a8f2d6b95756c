"""Readings on a graph of bare triples, where one label covers everything.

Its schema lets any relation follow any other, so the edges that are really there must tell the readings apart. What
a thing is shows only in the names of relations: whatever `plays_in_club` points at is a club.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from hopline.core.schema import Schema
from hopline.questions.explore.cues import Cue
from hopline.questions.explore.readings import Grower, Leg, WalkReading
from hopline.questions.explore.schema_words import SAME, Vocabulary
from hopline.text.words import spaced

_PLAIN_LABELS = ("entity", "node", "thing", "item", "resource", "concept", "vertex")
_INVERSES = ("inverse", "inv", "reverse", "rev")
# What each question word asks the last relation to be about.
_ASKED_FOR = {"where": "place", "when": "year", "why": "cause", "how": "cause"}

# Scores, on the scale of `readings`. A leg costs something, so two words of one name make one leg.
_A_LEG, _AN_UNNAMED_LEG = 0.4, 0.45
_AS_STORED = 0.25
_A_WORD_SHORT = 0.1
_AGAINST_THE_GRAMMAR = 0.3
_LEADS_NOWHERE = 0.8
_BORNE_OUT, _AS_ASKED = 0.8, 0.5


def is_bare_triples(schema: Schema) -> bool:
    return len(schema.types) > 1 and [label.lower() in _PLAIN_LABELS for label in schema.labels] == [True]


class TripleGrower(Grower):
    """Each leg takes the next cues in order: some that name its relation, then one that says what it reaches."""

    def __init__(
        self, vocabulary: Vocabulary, cues: Sequence[Cue], asks: str, leads: Callable[[tuple[Leg, ...]], bool]
    ) -> None:
        """`asks` is the question word, and `leads` whether some legs reach anything from the start."""
        asks = "why" if any(cue.term.form == "why" for cue in cues) else asks
        super().__init__(vocabulary, [cue for cue in cues if cue.term.form != "why"], ())
        asked = (sense for cue in cues if cue.focus for sense in ("place", "year") if cue.term.means(sense))
        self._asked_for, self._leads = _ASKED_FOR.get(asks) or next(asked, None), leads
        self._asks_where = asks == "where"
        names = {spaced(relation): relation for relation in vocabulary.schema.types}
        self._inverses = {names.get(f"{name} {mark}") for name in names for mark in _INVERSES}

    def _longer(self, reading: WalkReading) -> Iterator[WalkReading]:
        for leg, ends in self._legs_from(reading.labels[-1]):
            if leg.types[0] in self._inverses or reading.guessed:
                continue
            longer = replace(reading, legs=(*reading.legs, leg), labels=(*reading.labels, ends))
            for each in (*self._named(longer), *self._unnamed(longer)):
                if self._leads(each.legs):
                    yield each
                elif 0 in each.named:  # A guess that comes to nothing was a bad one.
                    yield replace(each, score=each.score - _LEADS_NOWHERE)

    def finished(self, reading: WalkReading) -> WalkReading:
        if reading.legs and self._asked_for and reading.legs[-1].direction == "out":
            as_asked = self._vocabulary.relation_means(reading.legs[-1].types[0], self._asked_for)
            reading = replace(reading, score=reading.score + _AS_ASKED * as_asked)
        return super().finished(reading)

    def _is_missed(self, cue: Cue, reading: WalkReading) -> bool:
        return _says_something(cue)

    def _next(self, reading: WalkReading) -> Iterator[int]:
        """The cues that may come next: the first that says something, and any idle one before it."""
        for at in range(max(reading.used, default=-1) + 1, len(self._cues)):
            yield at
            if _says_something(self._cues[at]):
                return

    def _named(self, reading: WalkReading, taken: tuple[int, ...] = ()) -> Iterator[WalkReading]:
        [relation] = reading.legs[-1].types
        words = {self._cues[at].relations[relation].word for at in taken}
        for at in self._next(reading):
            fit = self._cues[at].relations.get(relation)
            if fit and (fit.word not in words or self._cues[at].focus or self._is_one_noun(at, taken)):
                longer = replace(reading, used=reading.used | {at}, score=reading.score + fit.strength)
                if not self._goes_on(at, relation):
                    yield from self._directed(longer, (*taken, at))
                yield from self._named(longer, (*taken, at))

    def _is_one_noun(self, at: int, taken: Sequence[int]) -> bool:
        """As "release date" is, although either word alone would name the relation."""
        one, other = self._cues[at].term, self._cues[taken[-1]].term
        return abs(one.span.first - other.span.first) == 1 and not (one.participle or other.participle)

    def _goes_on(self, at: int, relation: str) -> bool:
        """Whether the next cue is the rest of the relation's name, as in "side effect"."""
        cue = self._cues[at]
        return any(
            abs(after.term.span.first - cue.term.span.first) == 1
            and not after.focus
            and relation in after.relations
            and after.relations[relation].strength == SAME
            and after.relations[relation].word != cue.relations[relation].word
            for after in self._cues[at + 1 : at + 2]
        )

    def _directed(self, reading: WalkReading, taken: Sequence[int]) -> Iterator[WalkReading]:
        """The leg, if it goes the way that its words say."""
        leg, cues = reading.legs[-1], [self._cues[at] for at in taken]
        [relation] = leg.types
        way = {"out": 1, "in": -1, "both": 0}[leg.direction]
        verbs, nouns = _roles(cues, relation)
        if way < 0 and any(role >= 0 for role in nouns):
            return  # A club is where `plays_in_club` ends, so going back along it reaches none.
        against = next((role for role in (*verbs, *nouns) if role), 0) * way < 0
        words = self._vocabulary.words_of(relation)
        # A name of one word may join like things, where the edges can't show which way was meant.
        if against and words < 2:
            return
        gain = _AS_STORED * (way >= 0) - _AGAINST_THE_GRAMMAR * against - _A_WORD_SHORT * (words > len(taken))
        named = (*reading.named, len(reading.legs) - 1)
        reading = replace(reading, score=reading.score + gain - _A_LEG, named=named, literal=True)
        yield reading
        if way < 0 or not (nouns or any(cue.term.is_a_noun for cue in cues)):
            yield from self._described(reading)

    def _unnamed(self, reading: WalkReading) -> Iterator[WalkReading]:
        *before, leg = reading.legs
        locates = self._vocabulary.relation_means(leg.types[0], "locate")
        if before and reading.turn == len(before):
            yield reading
            yield from self._described(reading)
        elif not before and leg.direction == "in":
            # As in "Drama films" and "players from Ghana". Alone, it is one of two constraints.
            reading = replace(reading, score=reading.score - _AN_UNNAMED_LEG)
            yield from self._described(replace(reading, literal=True))
            if locates or not any(cue.needed and not cue.focus for cue in self._cues):
                yield replace(reading, guessed=() if locates else (0,))
        elif locates and leg.direction == "out" and self._asks_where and not self._ends_on_a_verb(reading):
            yield replace(reading, score=reading.score - _AN_UNNAMED_LEG / 2)

    def _ends_on_a_verb(self, reading: WalkReading) -> bool:
        """ "Where was X born" has its place already, unlike "where is X's club"."""
        last = self._cues[max(reading.used)].term if reading.used else None
        return last is not None and last.means("born", "die", "locate", "study")

    def _described(self, reading: WalkReading) -> Iterator[WalkReading]:
        """With the next cue as a word for what the last leg reaches."""
        for at in self._next(reading):
            cue = self._cues[at]
            if not cue.describes_an_end:
                continue
            kinds = [
                relation for relation, fit in cue.relations.items() if fit.of_target or cue.term.is_a_noun
            ]
            if not kinds:
                if not (cue.relations and cue.term.participle):
                    words = (cue.term.text,) * cue.needed
                    yield replace(reading, used=reading.used | {at}, unchecked=reading.unchecked + words)
            elif any(self._is_of_the_kind(reading, cue, relation) for relation in kinds):
                yield replace(reading, used=reading.used | {at}, score=reading.score + _BORNE_OUT)

    def _is_of_the_kind(self, reading: WalkReading, cue: Cue, relation: str) -> bool:
        """A club has `plays_in_club` edges coming in, and a player has them going out."""
        fit = cue.relations[relation]
        back = Leg((relation,), "in" if fit.of_target or fit.role > 0 else "out")
        return not self._leads(reading.legs) or self._leads((*reading.legs, back))


def _roles(cues: Sequence[Cue], relation: str) -> tuple[list[int], list[int]]:
    """Which way the grammar sends the leg, and which way the words for its target do."""
    verbs, nouns = [], []
    for cue in cues:
        fit = cue.relations[relation]
        # "Which religion" asks for the target, but "which players" may ask for either end.
        if fit.of_target or (cue.focus and not cue.term.is_a_noun):
            nouns.append(1 if cue.focus else fit.role)
        else:
            verbs.append(fit.role)
    return verbs, nouns


def _says_something(cue: Cue) -> bool:
    return cue.needed and (bool(cue.relations) or not cue.term.means("light"))
