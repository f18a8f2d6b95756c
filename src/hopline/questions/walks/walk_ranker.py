"""Picks among the walks that a question could ask for, by their words and by where they really lead."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from hopline.questions.explore.cues import question_word
from hopline.questions.explore.schema_words import Vocabulary
from hopline.questions.explore.search import Ends
from hopline.questions.mentions import Mention, meant_by
from hopline.questions.walks.asked_walk import AskedBranch, AskedWalk
from hopline.traversal.view import View

# A reading stands out when no other comes this near to it.
_MARGIN = 0.2


class Ranker:
    def __init__(self, view: View, vocabulary: Vocabulary) -> None:
        self._view, self._vocabulary = view, vocabulary
        self._ends: dict[str, Ends] = {}

    def best(self, walks: Sequence[AskedWalk]) -> AskedWalk | None:
        scores = {id(walk): self._score(walk) for walk in walks}
        ranked = sorted(walks, key=lambda walk: -scores[id(walk)])
        near = [walk for walk in ranked if scores[id(walk)] > scores[id(ranked[0])] - _MARGIN]
        near = list({_shape(walk): walk for walk in reversed(near)}.values())[::-1]
        if len(near) > 1 and len({_types(walk) for walk in near}) == len(near):
            # The name may have only one of these relations. What it has never settles a direction, though.
            near = [walk for walk in near if all(map(self._exists, walk.branches))] or near
            near = [walk for walk in near if self._found(walk) != frozenset()] or near
        near.sort(key=lambda walk: -scores[id(walk)])
        if len(near) > 1 and (found := self._found(near[0])) and not near[0].tests:
            # Readings that come to the same thing leave nothing to choose.
            near[1:] = (
                walk for walk in near[1:] if self._found(walk) != found or _subject(walk) != _subject(near[0])
            )
        return replace(near[0], rivals=near[1:]) if near else None

    def _score(self, walk: AskedWalk) -> float:
        score = sum(branch.reading.score for branch in walk.branches[: 1 if walk.parse.listed else None])
        asks = question_word(walk.parse.terms)
        if asks == "where":
            # "Where is the club" isn't answered by the club, though "where does X play" is.
            of_a_thing = [term.kind for term in walk.parse.terms[1:3]] == ["be", "determiner"]
            score += (0.9 if of_a_thing else 0.25) * bool(walk.ends & self._vocabulary.places)
        if asks in ("who", "whom") and walk.join != "whether" and self._vocabulary.agents:
            score += 0.25 * bool(walk.ends & self._vocabulary.agents)
        return score

    def _exists(self, branch: AskedBranch) -> bool:
        return self._count(branch) != 0

    def is_one_each(self, branches: Sequence[AskedBranch]) -> bool:
        """Whether "and" asks for each name's own, as in "who owns A and B", and not for what they share."""
        return len(branches) > 1 and (
            bool(branches[0].reading.property) or all(self._count(each) == 1 for each in branches)
        )

    def _count(self, branch: AskedBranch) -> int | None:
        """How many entities it leads to. None where that can't be known."""
        reached = self._reached(branch)
        return None if reached is None else len(reached)

    def _reached(self, branch: AskedBranch) -> frozenset[int] | None:
        ends = self.ends_from(branch.name, branch.reading.labels[0])
        if ends is None:
            return None
        reached = ends.of(branch.reading.legs)
        return None if ends.stopped else frozenset(reached.tolist())

    def ends_from(self, name: Mention | None, labels: frozenset[str]) -> Ends | None:
        if not (ref := name and meant_by(name, labels)):
            return None
        if ref.id not in self._ends:
            self._ends[ref.id] = Ends(self._view, self._view.resolve(ref.id).node)
        return self._ends[ref.id]

    def _found(self, walk: AskedWalk) -> frozenset[int] | None:
        """What it reaches, before any test. None where that can't be known."""
        reached = [each for each in map(self._reached, walk.branches) if each is not None]
        if len(reached) < len(walk.branches) or walk.join not in ("intersect", "whether"):
            return None
        return frozenset.intersection(*reached)


def _subject(walk: AskedWalk) -> object:
    return [(each.reading.labels[0], each.reading.property) for each in walk.branches]


def _types(walk: AskedWalk) -> object:
    return tuple(
        (each.reading.labels[0], tuple((leg.types, leg.label) for leg in each.reading.legs))
        for each in walk.branches
    )


def _shape(walk: AskedWalk) -> object:
    return walk.join, tuple(
        (each.reading.labels[0], each.reading.legs, each.reading.property) for each in walk.branches
    )
