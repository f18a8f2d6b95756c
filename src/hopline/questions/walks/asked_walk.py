"""A walk along the graph's own relations, as a question asks for it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from hopline.questions.explore.readings import WalkReading
from hopline.questions.mentions import Mention
from hopline.questions.parses import Parse
from hopline.questions.walks.property_tests import Test
from hopline.questions.walks.tallies import Tally
from hopline.sources.vocabulary import OWNS, PART_OF
from hopline.traversal.view import View

MOST_LEGS = 3


@dataclass(frozen=True)
class AskedBranch:
    name: Mention | None
    """Where it starts. With no name, that is every entity of the reading's first label."""
    reading: WalkReading
    place: int = 0
    """Of the term that names that label."""


@dataclass(frozen=True)
class AskedWalk:
    parse: Parse
    branches: tuple[AskedBranch, ...]
    join: str = "intersect"
    """Or `union`, `subtract`, or `whether` for a question that yes or no answers."""
    tests: Sequence[Test] = ()
    figure: str | None = None
    """`max`, `min`, `mean` or `sum`."""
    tally: Tally = field(default_factory=Tally)
    rivals: Sequence[AskedWalk] = field(default=(), compare=False)
    """Others that read as well, so that this one can't be trusted."""
    note: str = ""
    """What to say after the answer, of how some words were taken."""

    @property
    def ends(self) -> frozenset[str]:
        if self.branches[0].name is None and (
            self.join == "subtract" or not self.branches[0].reading.property
        ):
            return self.branches[0].reading.labels[0]
        return frozenset.intersection(*(branch.reading.labels[-1] for branch in self.branches))

    @property
    def is_plain_dependence(self) -> bool:
        """Whether it asks no more than `impact` or `path` would tell."""
        reading = self.branches[0].reading
        return (
            reading.dependent
            and len(reading.legs) == 1
            and not (self.tests or reading.property or self.figure)
        )

    @property
    def unnamed_legs(self) -> int:
        """How many of its legs are along a relation that the question doesn't name, and can't take for granted."""
        return sum(
            sum(
                at not in each.named and leg.types[0] not in (OWNS, PART_OF)
                for at, leg in enumerate(each.legs)
            )
            - bool(each.turn)
            for each in (branch.reading for branch in self.branches)
        )

    @property
    def literal(self) -> bool:
        return any(branch.reading.literal for branch in self.branches)


def _is_past_the_verb(test: Test, walk: AskedWalk, start: int) -> bool:
    """As "tier 3" is in "which services need tier 3 services", and not in "which services are tier 3"."""
    terms, first = walk.parse.terms, min(test.places)
    tested = {at for each in walk.tests for at in each.places}
    has_a_verb = any(terms[at].meaningful for at in range(start + 1, first) if at not in tested)
    return has_a_verb and terms.at(terms.next(first, -1, ["determiner"])).kind not in ("be", "have", "and")


def place_of(test: Test, walk: AskedWalk, view: View) -> tuple[int, int, str] | None:
    """The branch, the leg (-1 for a start with no name) and the key of the plan that take this test."""
    schema = view.schema
    for number, branch in enumerate(walk.branches):
        reading = branch.reading
        legs = list(reversed(range(len(reading.legs))))
        if branch.name is None:
            legs.insert(len(legs) if _is_past_the_verb(test, walk, branch.place) else 0, -1)
        for leg in legs:
            labels = reading.labels[leg + 1] if test.labels is None else reading.labels[leg + 1] & test.labels
            if any(test.property in schema.labels[label].properties for label in labels):
                return number, leg, "where"
            if leg >= 0 and any(
                test.property in schema.edge_properties(each) for each in reading.legs[leg].types
            ):
                return number, leg, "edge_where"
    return None
