"""A walk along the graph's own relations, as a question asks for it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from hopline.questions.explore.readings import WalkReading
from hopline.questions.mentions import Mention
from hopline.questions.parses import Parse
from hopline.questions.walks.property_tests import Test
from hopline.traversal.view import View

MOST_LEGS = 3


@dataclass(frozen=True)
class AskedBranch:
    name: Mention | None
    """Where it starts. With no name, that is every entity of the reading's first label."""
    reading: WalkReading


@dataclass(frozen=True)
class AskedWalk:
    parse: Parse
    branches: tuple[AskedBranch, ...]
    join: str = "intersect"
    """Or `union`, `subtract`, or `whether` for a question that yes or no answers."""
    tests: Sequence[Test] = ()
    figure: str | None = None
    """`max`, `min`, `mean` or `sum`."""
    rivals: Sequence[AskedWalk] = field(default=(), compare=False)
    """Others that read as well, so that this one can't be trusted."""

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
        """How many of its legs are along a relation that the question doesn't name."""
        return sum(
            len(each.reading.legs) - len(each.reading.named) - bool(each.reading.turn)
            for each in self.branches
        )

    @property
    def literal(self) -> bool:
        return any(branch.reading.literal for branch in self.branches)


def place_of(test: Test, walk: AskedWalk, view: View) -> tuple[int, int, str] | None:
    """The branch, the leg (-1 for a start with no name) and the key of the plan that take this test."""
    schema = view.schema
    for number, branch in enumerate(walk.branches):
        reading = branch.reading
        legs = [*([-1] if branch.name is None else []), *reversed(range(len(reading.legs)))]
        for leg in legs:
            labels = reading.labels[leg + 1] if test.labels is None else reading.labels[leg + 1] & test.labels
            if any(test.property in schema.labels[label].properties for label in labels):
                return number, leg, "where"
            if leg >= 0 and any(
                test.property in schema.edge_properties(each) for each in reading.legs[leg].types
            ):
                return number, leg, "edge_where"
    return None
