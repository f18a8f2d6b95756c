"""Beam search over sequences of relations."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Sequence

from hopline.core.arrays import Numbers, distinct, numbers
from hopline.core.batches import DEFAULT_TYPE
from hopline.core.errors import OutOfTime
from hopline.core.results import Reason
from hopline.engines.reader import Links, Move
from hopline.questions.explore.cues import cues_for, question_word
from hopline.questions.explore.readings import Grower, Leg, WalkReading
from hopline.questions.explore.schema_words import Vocabulary
from hopline.questions.explore.triples import TripleGrower, is_bare_triples
from hopline.questions.language.terms import Terms
from hopline.traversal.paths import Hop, best_into_each, hops_in
from hopline.traversal.relations import DirectedRelation, move_along, relation_named
from hopline.traversal.view import View

BEAM = 24


def search(
    grower: Grower,
    labels: frozenset[str],
    depth: int,
    *,
    keep: Callable[[WalkReading], bool] = lambda reading: True,
    bonus: Callable[[Sequence[WalkReading]], Iterable[float]] = lambda readings: [0] * len(readings),
) -> list[WalkReading]:
    """Finished readings of up to `depth` legs, best first. Only those that pass `keep` are grown further."""

    def ranked(readings: Sequence[WalkReading]) -> list[WalkReading]:
        scores = [reading.score + more for reading, more in zip(readings, bonus(readings), strict=True)]
        order = sorted(range(len(readings)), key=lambda at: (-round(scores[at], 4), _plainness(readings[at])))
        return [readings[at] for at in order]

    beam = [WalkReading((labels,))]
    found = list(beam)
    for _ in range(depth):
        longer = _best_of_each(
            (each for reading in beam for each in grower.extensions(reading)),
            lambda each: (each.legs, each.used),
        )
        beam = []
        for reading in ranked(longer):
            if len(beam) < BEAM and keep(reading):
                beam.append(reading)
        found += beam
    return ranked(_best_of_each(map(grower.finished, found), lambda each: each.legs))


def grower_for(
    view: View, vocabulary: Vocabulary, terms: Terms, name: int, among: Collection[int], ends: Ends | None
) -> Grower:
    """For the cues among these places. `ends` is None where the name means no one entity."""
    impact = explicit_impact(view)
    cues = cues_for(terms, name, among, vocabulary)
    if ends and is_bare_triples(view.schema) and not (impact and any(cue.dependence for cue in cues)):
        cues = cues_for(terms, name, among, vocabulary, failures=False)
        return TripleGrower(vocabulary, cues, question_word(terms), ends.may_exist)
    return Grower(vocabulary, cues, impact)


def explicit_impact(view: View) -> list[DirectedRelation]:
    """The relations that carry impact, unless that is every type for want of knowing better."""
    relations = view.impact_relations()
    guessed = DEFAULT_TYPE not in view.schema.types and relations == view.relations(None)
    return [] if guessed else relations


def _plainness(reading: WalkReading) -> tuple[int, str]:
    return len(reading.legs), repr(reading.legs)


def _best_of_each(readings: Iterable[WalkReading], key: Callable[[WalkReading], object]) -> list[WalkReading]:
    best: dict[object, WalkReading] = {}
    for reading in readings:
        if (known := best.get(key(reading))) is None or reading.score > known.score:
            best[key(reading)] = reading
    return list(best.values())


class Ends:
    """Where sequences of legs really lead from one node, within the view's budget."""

    def __init__(self, view: View, start: int) -> None:
        self.stopped: Reason | None = None
        self._view, self._start, self._visited = view, numbers([start]), 0
        self._reached: dict[tuple[Leg, ...], tuple[Numbers, list[Links]]] = {(): (self._start, [])}

    def of(self, legs: tuple[Leg, ...]) -> Numbers:
        """Nothing, once a bound has been hit: a count from half a walk would be wrong."""
        if legs not in self._reached:
            self._reached[legs] = self._walked(self.of(legs[:-1]), legs[-1])
        return self._reached[legs][0]

    def may_exist(self, legs: tuple[Leg, ...]) -> bool:
        return bool(len(self.of(legs)) or self.stopped)

    def chain(self, legs: tuple[Leg, ...], node: int) -> list[Hop]:
        if not legs:
            return []
        levels = self._reached[legs][1]
        first = next(at for at, links in enumerate(levels) if (links.reached == node).any())
        hops: list[Hop] = []
        for links in reversed(levels[: first + 1]):
            hops[:0] = hops_in(best_into_each(self._view.reader, links[links.reached == node]))
            node = hops[0].origin
        return [*self.chain(legs[:-1], node), *hops]

    def _walked(self, frontier: Numbers, leg: Leg) -> tuple[Numbers, list[Links]]:
        move = move_along([relation_named(name) for name in leg.types], leg.direction)
        levels: list[Links] = []
        while (
            len(frontier) and len(levels) < leg.hops and (links := self._expanded(frontier, move)) is not None
        ):
            levels.append(links)
            frontier = distinct(links.reached)
        if self.stopped or not levels:
            return numbers([]), []
        reached = distinct(Links.joined(levels).reached)
        return self._view.reader.with_label(reached, leg.label) if leg.label and len(
            reached
        ) else reached, levels

    def _expanded(self, frontier: Numbers, move: Move) -> Links | None:
        if self.stopped:
            return None
        try:
            self._view.deadline.check()
            links = self._view.reader.expand(frontier, move)
        except OutOfTime:
            self.stopped = "timeout"
            return None
        self._visited += len(distinct(links.reached))
        if self._visited > self._view.max_nodes or not links.complete:
            self.stopped = "node_limit"
        return links
