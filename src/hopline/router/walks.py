"""Reads a question as a walk along the graph's own relations."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import product

from hopline.language.dependence import dependence
from hopline.language.lexicon import Turn
from hopline.language.terms import Terms
from hopline.router.conditions import Conditions, Test
from hopline.router.naming import meant_by
from hopline.router.parses import Parse
from hopline.traversal.explore.cues import cues_for, focus_of
from hopline.traversal.explore.readings import Grower, Leg, Reading
from hopline.traversal.explore.search import Ends, explicit_impact, search
from hopline.traversal.explore.vocabulary import PART, Vocabulary
from hopline.traversal.mentions import Mention
from hopline.traversal.view import View

MOST_LEGS = 3
_MOST_NAMES = 4
_MOST_CUES = 12
_MOST_PER_BRANCH = 6
# A reading stands out when no other comes this near to it.
_MARGIN = 0.2
_LONE_PREPOSITIONS = {"from": ("born", Turn(verb=1)), "under": ("manage", Turn(verb=-1))}
_FIGURES = ("max", "min", "mean", "sum")


@dataclass(frozen=True)
class Branch:
    name: Mention | None
    """Where it starts. With no name, that is every entity of the reading's first label."""
    reading: Reading


@dataclass(frozen=True)
class Walk:
    parse: Parse
    branches: tuple[Branch, ...]
    join: str = "intersect"
    """Or `union`, `subtract`, or `whether` for a question that yes or no answers."""
    tests: Sequence[Test] = ()
    figure: str | None = None
    """`max`, `min`, `mean` or `sum`."""
    rivals: Sequence[Walk] = field(default=(), compare=False)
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
        return reading.dependent and len(reading.legs) == 1 and not (self.tests or reading.property)

    @property
    def literal(self) -> bool:
        return any(branch.reading.literal for branch in self.branches)


class WalkReader:
    def __init__(self, view: View, vocabulary: Vocabulary) -> None:
        self._view, self._vocabulary = view, vocabulary
        self._impact = explicit_impact(view)
        self._conditions = Conditions(view.reader, vocabulary)

    def read(self, parse: Parse) -> Walk | None:
        """The walk that accounts for every word that matters, if there is one."""
        parse = self._with_lone_prepositions(parse)
        terms = parse.terms
        if len(parse.names) > _MOST_NAMES or sum(term.meaningful for term in terms) > _MOST_CUES:
            return None
        tests = self._conditions.tests(terms)
        taken = {at for test in tests for at in test.places}
        among = {at for at, term in enumerate(terms) if term.meaningful and at not in taken}
        if set(terms.places("number")) - taken:
            return None
        figure = next(
            ((at, sense) for at in sorted(among) for sense in _FIGURES if terms[at].means(sense)), None
        )
        if figure and not self._vocabulary.properties(terms[figure[0]]):
            among.remove(figure[0])
        walks = [
            replace(walk, tests=tests, figure=figure and figure[1])
            for walk in self._walks(parse, among)
            if walk.ends and all(self._can_hold(walk, test) for test in tests)
        ]
        return self._best([walk for walk in walks if _says_enough(walk) or self._says_where(walk)])

    def _walks(self, parse: Parse, among: set[int]) -> Iterator[Walk]:
        terms, places = parse.terms, list(parse.names)
        negations = terms.places("not")
        if not places:
            yield from self._from_a_label(parse, among)
        elif len(places) == 2 and not parse.listed:
            yield from self._from_two(parse, among, negations)
        elif not negations and (len(places) == 1 or parse.listed):
            either = any(term.form == "or" for term in terms) and not parse.says("common")
            first = self._readings(terms, places[0], parse.names[places[0]], among)
            for reading in first:
                if all(not name.refs or name.labels & reading.labels[0] for name in parse.names.values()):
                    branches = tuple(Branch(name, reading) for name in parse.names.values())
                    together = parse.says("common") or not (either or self._is_one_each(branches))
                    yield Walk(parse, branches, "intersect" if together else "union")

    def _from_a_label(self, parse: Parse, among: set[int]) -> Iterator[Walk]:
        """Such as "which services have no owner", or "which team owns the most services"."""
        terms = parse.terms
        lacking = [*terms.places("not"), *(at for at in among if terms[at].form == "without")]
        named = [
            at
            for at in sorted(among)
            if max(self._vocabulary.labels(terms[at]).values(), default=0) >= PART - 0.1
        ]
        if not named or len(lacking) > 1:
            return
        for label in self._vocabulary.labels(terms[named[0]]):
            for reading in self._search(terms, named[0], frozenset({label}), among - {named[0], *lacking}):
                if bool(lacking) <= bool(reading.legs):
                    yield Walk(parse, (Branch(None, reading),), "subtract" if lacking else "intersect")

    def _from_two(self, parse: Parse, among: set[int], negations: Sequence[int]) -> Iterator[Walk]:
        terms = parse.terms
        (first, one), (second, other) = parse.names.items()
        if terms.at(0).kind in ("be", "auxiliary", "have") and not negations and not terms.places("question"):
            for reading in self._readings(terms, first, one, among):
                if not other.refs or other.labels & reading.labels[-1]:
                    yield Walk(
                        parse,
                        (Branch(one, reading), Branch(other, Reading((reading.labels[-1],)))),
                        "whether",
                    )
            return
        if len(negations) > 1 or any(
            not first < at < second or terms[at].form not in ("not", "never") for at in negations
        ):
            return
        focus = {at for at in among if at == focus_of(terms)}
        either = any(term.form == "or" for term in terms[first:second])
        join = "subtract" if negations else "union" if either else "intersect"
        joints = [at for at in range(first, second) if terms[at].kind in ("and", "not")]
        cuts = joints[:1] or [first, *(at for at in sorted(among) if first < at < second)]
        # What befalls a name belongs with it.
        for cut in (cut for cut in cuts if cut >= max(dependence(terms, first).event, default=0)):
            left, right = {at for at in among if at <= cut}, {at for at in among if at > cut}
            these = self._readings(terms, first, one, left | focus)
            # In "depends on A but not on B", the one verb serves both names.
            those = these if joints and not right else self._readings(terms, second, other, right | focus)
            for this, that in product(these, those):
                # A word that is no name of the graph's is taken for one only where a relation points at it.
                named = (one.refs or this.named) and (other.refs or that.named)
                if named and this.legs and that.legs and not (this.property or that.property):
                    yield Walk(parse, (Branch(one, this), Branch(other, that)), join)

    def _readings(self, terms: Terms, at: int, name: Mention, among: Collection[int]) -> list[Reading]:
        starts = [frozenset({label}) for label in sorted(name.labels)] or [
            frozenset(self._vocabulary.schema.labels)
        ]
        return [reading for labels in starts for reading in self._search(terms, at, labels, among)]

    def _search(self, terms: Terms, at: int, labels: frozenset[str], among: Collection[int]) -> list[Reading]:
        cues = cues_for(terms, at, among, self._vocabulary)
        depth = min(MOST_LEGS, len(cues) + 1, self._view.max_depth)
        found = search(Grower(self._vocabulary, cues, self._impact), labels, depth)
        # "People in Finance" doesn't say how they are in it, but it does ask for one leg.
        before = terms.at(terms.next(at, -1, ["determiner"]))
        implied = {0} if before.form in ("in", "at", "on", "from", "with") or before.kind == "have" else set()
        return [each for each in found if not each.missed and implied.issuperset(each.guessed)][
            :_MOST_PER_BRANCH
        ]

    def _says_where(self, walk: Walk) -> bool:
        """Whether it is all that "where is X" or "who is in X" can mean."""
        [branch, *others], terms = walk.branches, walk.parse.terms
        if (
            others
            or branch.name is None
            or not branch.name.refs
            or walk.figure
            or any(term.meaningful for term in terms)
        ):
            return False
        if len(branch.reading.legs) != 1 or branch.reading.guessed:
            return False
        if _asks(walk.parse) == "where":
            return walk.ends <= self._vocabulary.places and self._leads_outwards(branch.reading.legs[0])
        before = terms.at(terms.next(min(walk.parse.names), -1, ["determiner"]))
        return before.form in ("in", "on", "at") and not self._leads_outwards(branch.reading.legs[0])

    def _leads_outwards(self, leg: Leg) -> bool:
        """Whether it goes from a thing to what the thing is in."""
        return (leg.direction == "out") == self._vocabulary.points_at_container(leg.types[0])

    def _with_lone_prepositions(self, parse: Parse) -> Parse:
        """Gives "from" and "under" a sense, where they belong to no verb and the graph has such a relation."""
        terms, types = Terms(parse.terms), self._view.schema.types
        for at in terms.places("preposition"):
            sense, turn = _LONE_PREPOSITIONS.get(terms[at].form, ("", Turn()))
            governed = any(each.verb for name, each in terms.at(at - 1).senses.items() if name[0] != "=")
            if sense and not governed and any(self._vocabulary.relation_means(each, sense) for each in types):
                terms[at] = replace(terms[at], kind="content", senses={sense: turn})
        return replace(parse, terms=terms)

    def _can_hold(self, walk: Walk, test: Test) -> bool:
        return place_of(test, walk, self._view) is not None

    def _best(self, walks: Sequence[Walk]) -> Walk | None:
        scores = {id(walk): self._score(walk) for walk in walks}
        ranked = sorted(walks, key=lambda walk: -scores[id(walk)])
        near = [walk for walk in ranked if scores[id(walk)] > scores[id(ranked[0])] - _MARGIN]
        near = list({_shape(walk): walk for walk in reversed(near)}.values())[::-1]
        if len(near) > 1 and len({_types(walk) for walk in near}) == len(near):
            # The name may have only one of these relations. What it has never settles a direction, though.
            near = [walk for walk in near if all(map(self._exists, walk.branches))] or near
        near.sort(key=lambda walk: -scores[id(walk)])
        return replace(near[0], rivals=near[1:]) if near else None

    def _score(self, walk: Walk) -> float:
        score = sum(branch.reading.score for branch in walk.branches[: 1 if walk.parse.listed else None])
        asks = _asks(walk.parse)
        if asks == "where":
            score += 0.25 * bool(walk.ends & self._vocabulary.places)
        if asks in ("who", "whom") and walk.join != "whether" and self._vocabulary.agents:
            score += 0.25 * bool(walk.ends & self._vocabulary.agents)
        return score

    def _exists(self, branch: Branch) -> bool:
        return self._count(branch) != 0

    def _is_one_each(self, branches: Sequence[Branch]) -> bool:
        """Whether "and" asks for each name's own, as in "who owns A and B", and not for what they share."""
        return len(branches) > 1 and (
            bool(branches[0].reading.property) or all(self._count(each) == 1 for each in branches)
        )

    def _count(self, branch: Branch) -> int | None:
        """How many entities it leads to. None where that can't be known."""
        ref = branch.name and meant_by(branch.name, branch.reading.labels[0])
        if not ref:
            return None
        ends = Ends(self._view, self._view.resolve(ref.id).node)
        count = len(ends.of(branch.reading.legs))
        return None if ends.stopped else count


def place_of(test: Test, walk: Walk, view: View) -> tuple[int, int, str] | None:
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


def _asks(parse: Parse) -> str:
    return next((term.form for term in parse.terms if term.kind == "question"), "")


def _says_enough(walk: Walk) -> bool:
    branch = walk.branches[0]
    reading = branch.reading
    if walk.figure and not reading.property:
        return branch.name is None and walk.figure in ("max", "min") and bool(reading.legs)
    if branch.name is None:
        return bool((reading.legs and reading.used) or walk.tests or walk.figure)
    return bool(
        reading.property
        or (reading.legs and (any(each.reading.used for each in walk.branches) or walk.tests))
    )


def _types(walk: Walk) -> object:
    return tuple(
        (each.reading.labels[0], tuple((leg.types, leg.label) for leg in each.reading.legs))
        for each in walk.branches
    )


def _shape(walk: Walk) -> object:
    return walk.join, tuple(
        (each.reading.labels[0], each.reading.legs, each.reading.property) for each in walk.branches
    )
