"""A sequence of relations from an entity, with how well it accounts for a question."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from hopline.core.batches import DEFAULT_TYPE
from hopline.questions.explore.cues import Cue
from hopline.questions.explore.schema_words import SAME, Vocabulary
from hopline.traversal.relations import DirectedRelation, Direction

IMPACT_DEPTH = 4

# Scores. A word that names a relation, a label or a property outright is worth 1.
_DEPENDENCE = 0.9
_ANOTHER_WORD = 0.5
_A_WORD_SHORT = 0.1
_ONLY_ITS_END = 0.3
_UNNAMED_RELATION = 0.4
_UNNAMED_STEP = 0.6
# "Which team is Ada on" asks where she belongs, although she is on call for a team too.
_USUAL = 0.25
_OUT_OF_ORDER = 0.7
_AGAINST_THE_GRAMMAR = 0.8
_UNEXPLAINED = 1.0
# A question often passes over these: who was born in Spain was born in a city that is in Spain.
_TAKEN_FOR_GRANTED = ("locate", "contain", "member")


class Leg(NamedTuple):
    types: tuple[str, ...]
    direction: Direction
    label: str | None = None
    hops: int = 1

    def as_step(self) -> dict[str, Any]:
        """As `follow` takes it."""
        step: dict[str, Any] = {"relation": self.types[0] if len(self.types) == 1 else list(self.types)}
        step |= {"direction": self.direction} | ({"label": self.label} if self.label else {})
        return step | ({"max_hops": self.hops} if self.hops > 1 else {})


@dataclass(frozen=True)
class WalkReading:
    labels: tuple[frozenset[str], ...]
    """The labels that the start can have, and then the end of each leg."""
    legs: tuple[Leg, ...] = ()
    used: frozenset[int] = frozenset()
    """Which cues it accounts for."""
    score: float = 0
    guessed: tuple[int, ...] = ()
    """The legs that nothing in the question asks for."""
    literal: bool = False
    """Whether the question has the very name of a relation that carries no impact."""
    named: tuple[int, ...] = ()
    """The legs whose relation the question names."""
    dependent: bool = False
    """Whether it has a leg along the relations that carry impact."""
    closed: bool = False
    """It has reached the kind of thing that is asked for."""
    property: str | None = None
    """What is asked about the things reached, as a field of `follow`."""
    turn: int = 0
    """After how many legs it turns back, as "in the same city as X" does after one."""
    unchecked: tuple[str, ...] = ()
    """Words for what it reaches that nothing in the graph bears out."""
    missed: tuple[Cue, ...] = ()

    def drawn(self, start: str) -> str:
        """Such as `Ada -[PLAYS_FOR]-> Club -[BASED_IN]-> Country`."""
        text = start
        for leg, labels in zip(self.legs, self.labels[1:], strict=True):
            shaft = f"-[{'|'.join(leg.types)}{f'*1..{leg.hops}' if leg.hops > 1 else ''}]-"
            arrow = {"out": f"{shaft}>", "in": f"<{shaft}", "both": shaft}[leg.direction]
            text += f" {arrow} {'|'.join(sorted(labels)[:3])}{'|…' * (len(labels) > 3)}"
        return text


def goes_back(last: Leg, leg: Leg) -> bool:
    return last.types == leg.types and last.direction != leg.direction


class Grower:
    """Grows readings one leg at a time, by the schema alone."""

    def __init__(
        self, vocabulary: Vocabulary, cues: Sequence[Cue], impact: Sequence[DirectedRelation]
    ) -> None:
        self._vocabulary, self._cues = vocabulary, cues
        self._impact = {relation.type: relation.direction or "out" for relation in impact}

    def extensions(self, reading: WalkReading) -> Iterator[WalkReading]:
        for longer in self._longer(reading):
            if reading.turn and reading.turn == len(reading.legs) and not goes_back(*longer.legs[-2:]):
                continue
            turns = any(self._cues[at].shared for at in longer.used - reading.used)
            yield replace(longer, turn=len(longer.legs)) if turns else longer

    def _longer(self, reading: WalkReading) -> Iterator[WalkReading]:
        for leg, ends in self._legs_from(reading.labels[-1]):
            for named, confirmed in self._by_relation(reading, leg, ends):
                yield from self._by_label(named, reading, confirmed)

    def finished(self, reading: WalkReading) -> WalkReading:
        """The reading as an answer: with any property that is asked for, less what it leaves unexplained."""
        left = [at for at in range(len(self._cues)) if at not in reading.used]
        fits = [(fit, at, name) for at in left for name, fit in self._properties(reading, at)]
        if fits:
            fit, at, name = max(fits)
            left = [other for other in left if other != at and name not in self._cues[other].properties]
            reading = replace(reading, score=reading.score + fit - 0.05, property=name)
        missed = tuple(self._cues[at] for at in left if self._is_missed(self._cues[at], reading))
        if not 0 < reading.turn < len(reading.legs):
            missed += tuple(cue for cue in self._cues if cue.shared and cue not in missed)
        return replace(reading, score=reading.score - _UNEXPLAINED * len(missed), missed=missed)

    def _is_missed(self, cue: Cue, reading: WalkReading) -> bool:
        """A light verb ("takes a course") leaves the relation open, unless it names one to the same kind of thing."""
        if not (cue.needed and cue.term.means("light")):
            return cue.needed
        triples = (triple for triple in self._vocabulary.schema.triples if triple.type in cue.relations)
        rivalled = any(reading.labels[-1] & {triple.source, triple.target} for triple in triples)
        return bool(cue.labels) or (rivalled and not reading.property)

    def _properties(self, reading: WalkReading, at: int) -> Iterator[tuple[str, float]]:
        schema, cue = self._vocabulary.schema, self._cues[at]
        for name, fit in cue.properties.items():
            if not cue.of_an_edge and any(
                name in schema.labels[label].properties for label in reading.labels[-1]
            ):
                # In "what image does X use", the image is X's own, and not that of what X uses.
                if cue.focus and reading.used and self._cues[max(reading.used)].term.means("light"):
                    continue
                yield (
                    name,
                    fit - (_OUT_OF_ORDER if at < max(reading.used, default=0) and not reading.closed else 0),
                )
            elif reading.legs and any(
                name in schema.edge_properties(each) for each in reading.legs[-1].types
            ):
                yield f"edge.{name}", fit - 0.1

    def _legs_from(self, labels: frozenset[str]) -> list[tuple[Leg, frozenset[str]]]:
        ends: dict[Leg, set[str]] = {}
        for source, relation, target in self._vocabulary.schema.triples:
            mutual = source == target and self._vocabulary.is_mutual(relation)
            if source in labels:
                ends.setdefault(Leg((relation,), "both" if mutual else "out"), set()).add(target)
            if target in labels and not mutual:
                ends.setdefault(Leg((relation,), "in"), set()).add(source)
        return [(leg, frozenset(ends[leg])) for leg in sorted(ends)]

    def _by_relation(
        self, reading: WalkReading, leg: Leg, ends: frozenset[str]
    ) -> Iterator[tuple[WalkReading, bool]]:
        """The leg with each cue that names it, and with none; and whether a label must then bear it out."""
        [relation] = leg.types
        longer = replace(reading, legs=(*reading.legs, leg), labels=(*reading.labels, ends))
        # Out and back again, as for "who plays for the club that X plays for", takes a word each way.
        if reading.turn and reading.turn == len(reading.legs):
            left = (cue for at, cue in enumerate(self._cues) if at not in reading.used)
            if not any(relation in cue.relations and not cue.labels for cue in left):
                yield longer, False
        elif reading.turn and reading.turn + 1 == len(reading.legs):
            pass  # Having come back, it goes on only where a word says so.
        elif not (reading.legs and goes_back(reading.legs[-1], leg)):
            cost = _UNNAMED_RELATION - _USUAL * self._is_usual(reading, relation)
            yield replace(longer, score=reading.score - cost), False
        elif len(reading.legs) - 1 not in reading.named:
            return
        for at, cue in enumerate(self._cues):
            if at in reading.used or (relation not in cue.relations and not cue.dependence):
                continue
            named = replace(
                longer,
                used=reading.used | {at},
                score=reading.score - self._disorder(reading, at),
                closed=reading.closed or cue.focus,
                named=(*reading.named, len(reading.legs)),
            )
            if cue.dependence and relation in self._impact:
                if (cue.dependence == 1) == (leg.direction == self._impact[relation]):
                    yield self._along_impact(named), False
            elif relation in cue.relations:
                yield from self._by_word(named, at)

    def _by_word(self, reading: WalkReading, at: int) -> Iterator[tuple[WalkReading, bool]]:
        leg, cue, ends = reading.legs[-1], self._cues[at], reading.labels[-1]
        [relation] = leg.types
        fit = cue.relations[relation]
        if fit.strength < SAME and SAME in cue.labels.values() and ends.isdisjoint(cue.labels):
            return  # "Orders" may hint at PLACED, but only as the way to an Order.
        is_a_label = fit.of_target and SAME in cue.labels.values()
        if is_a_label and leg.direction == "in" and fit.role >= 0:
            return  # Going back along PLAYS_IN_CLUB reaches no club.
        used = self._with_its_other_words(reading.used, at, relation)
        others = len(used - reading.used)
        gain = (
            fit.strength
            + _ANOTHER_WORD * others
            - _ONLY_ITS_END * is_a_label
            - _A_WORD_SHORT * (self._vocabulary.words_of(relation) > others + 1)
        )
        literal = reading.literal or (fit.strength == SAME and relation != DEFAULT_TYPE)
        reading = replace(reading, used=used, score=reading.score + gain, literal=literal)
        one_way = ends.isdisjoint(reading.labels[-2])
        agrees = leg.direction == "both" or fit.role in (0, 1 if leg.direction == "out" else -1)
        if agrees or (one_way and self._vocabulary.hides_its_direction(relation)):
            yield reading, False
        elif one_way:
            yield replace(reading, score=reading.score - _AGAINST_THE_GRAMMAR), True

    def _with_its_other_words(self, used: frozenset[int], at: int, relation: str) -> frozenset[int]:
        """A type such as HOME_STADIUM is named by two words side by side."""
        if self._vocabulary.words_of(relation) < 2:
            return used
        term = self._cues[at].term
        return used | {
            other
            for other, cue in enumerate(self._cues)
            if relation in cue.relations
            and cue.relations[relation].strength == SAME
            and cue.term.form != term.form
            and not (cue.relations[relation].of_target and SAME in cue.labels.values())
            and abs(cue.term.span.first - term.span.first) <= 2
        }

    def _along_impact(self, reading: WalkReading) -> WalkReading:
        """Dependence is passed on, so the last leg takes in every relation that carries it, for several hops."""
        *legs, leg = reading.legs
        types = tuple(sorted(name for name, way in self._impact.items() if way == self._impact[leg.types[0]]))
        ends, hops = reading.labels[-2], 0
        reached: set[str] = set()
        while hops < IMPACT_DEPTH and (
            ends := frozenset(
                label
                for each, labels in self._legs_from(ends)
                if each.types[0] in types and each.direction == leg.direction
                for label in labels
            )
        ):
            reached |= ends
            hops += 1
        legs.append(Leg(types, leg.direction, hops=max(hops, 1)))
        return replace(
            reading,
            dependent=True,
            score=reading.score + _DEPENDENCE,
            legs=tuple(legs),
            labels=(*reading.labels[:-1], frozenset(reached) or reading.labels[-1]),
        )

    def _by_label(self, reading: WalkReading, before: WalkReading, must: bool) -> Iterator[WalkReading]:
        *legs, leg = reading.legs
        if before.closed:
            reading = replace(reading, score=reading.score - 2 * _OUT_OF_ORDER)
        unnamed = reading.used == before.used
        if unnamed and before.turn and before.turn == len(legs):
            yield reading
        elif unnamed:
            free = self._vocabulary.relation_means(leg.types[0], *_TAKEN_FOR_GRANTED)
            cost = _UNNAMED_STEP - _UNNAMED_RELATION + _USUAL * self._is_usual(before, leg.types[0])
            yield replace(
                reading, score=reading.score - cost, guessed=reading.guessed + (() if free else (len(legs),))
            )
        elif not must:
            yield reading
        for at, cue in enumerate(self._cues):
            # A noun such as "players" may name both the relation and the label.
            twice = at in reading.used
            if at in before.used or (twice and must):
                continue
            if (
                cue.describes
                and leg.types[0] in cue.relations
                and at - 1 in reading.used - before.used
                and not twice
            ):
                described = replace(reading, used=reading.used | {at}, closed=reading.closed or cue.focus)
                yield replace(described, score=reading.score + SAME + _UNNAMED_RELATION)
            for label in sorted(reading.labels[-1] & cue.labels.keys()):
                gain = 0.05 if twice else cue.labels[label] - self._disorder(before, at)
                narrowed = leg._replace(label=label) if len(reading.labels[-1]) > 1 else leg
                yield replace(
                    reading,
                    legs=(*legs, narrowed),
                    labels=(*reading.labels[:-1], frozenset({label})),
                    used=reading.used | {at},
                    score=reading.score + gain,
                    closed=reading.closed or cue.focus,
                )

    def _is_usual(self, reading: WalkReading, relation: str) -> bool:
        return not reading.named and self._vocabulary.relation_means(relation, "member")

    def _disorder(self, reading: WalkReading, at: int) -> float:
        return _OUT_OF_ORDER if at < max(reading.used, default=0) else 0
