"""Reads a question as a walk along the graph's own relations."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import product

from hopline.core.batches import DEFAULT_LABEL
from hopline.questions.explore.cues import KINDS, focus_of, question_word
from hopline.questions.explore.readings import Leg, WalkReading
from hopline.questions.explore.schema_words import PART, SAME, Vocabulary
from hopline.questions.explore.search import grower_for, search
from hopline.questions.language.dependence import dependence
from hopline.questions.language.lexicon import WordDirection
from hopline.questions.language.terms import Span, Term, Terms
from hopline.questions.mentions import Mention
from hopline.questions.parses import Parse
from hopline.questions.walks.asked_walk import MOST_LEGS, AskedBranch, AskedWalk, place_of
from hopline.questions.walks.grades import by_grade
from hopline.questions.walks.property_tests import Conditions, Test, can_all_hold
from hopline.questions.walks.tallies import Tally, group_in, tally_in
from hopline.questions.walks.walk_ranker import Ranker
from hopline.sources.vocabulary import OWNS, SERVICE, TEAM
from hopline.traversal.view import View

_MOST_NAMES = 4
_MOST_CUES = 12
_MOST_LEFT_OUT = 4
_MOST_PER_BRANCH = 6
_LONE_PREPOSITIONS = {
    "from": (("citizen", "born"), WordDirection(verb=1)),
    "under": (("manage",), WordDirection(verb=-1)),
}
_IMPLYING = ("in", "at", "on", "from", "with", "for")
_TIMES = ("year", "=time", "=day", "=month", "=dob", "=birthday")
_TO_HAPPEN = ("happen", "occur", "start", "begin", "made")
_FIGURES = ("max", "min", "mean", "sum")


class WalkReader:
    def __init__(self, view: View, vocabulary: Vocabulary, conditions: Conditions) -> None:
        self._view, self._vocabulary, self._conditions = view, vocabulary, conditions
        self._ranker = Ranker(view, vocabulary)

    def read(self, parse: Parse) -> AskedWalk | None:
        """The walk that accounts for every word that matters, if there is one."""
        parse = self._with_values(self._with_lone_prepositions(parse))
        terms = parse.terms
        if len(parse.names) > _MOST_NAMES or sum(term.meaningful for term in terms) > _MOST_CUES:
            return None
        if any(self._is_only_a_word(terms, at) for at, name in parse.names.items() if not name.refs):
            return None
        tests = self._conditions.tests(terms)
        if not can_all_hold(tests, either=any(term.form == "or" for term in terms)):
            return None
        taken = {at for test in tests for at in test.places}
        if (tally := tally_in(terms, taken, self._vocabulary)) is None:
            return None
        taken |= tally.places
        among = {
            at
            for at, term in enumerate(terms)
            if term.meaningful and at not in taken and not _is_ours(terms, at)
        }
        figures = ((at, sense) for at in sorted(among) for sense in _FIGURES if terms[at].means(sense))
        figure = next(figures, None) or next(((at, "max") for at in among if terms[at].form == "top"), None)
        if figure and not self._vocabulary.properties(terms[figure[0]]):
            among.remove(figure[0])
        found = (replace(walk, tests=tests, tally=tally) for walk in self._walks(parse, among, tests, tally))
        walks = [
            replace(walk, figure=figure and self._figure(walk, terms[figure[0]], figure[1]))
            for walk in found
            if walk.ends and all(place_of(test, walk, self._view) for test in tests)
        ]
        fitting = filter(self._is_what_is_asked, walks)
        whole = [
            each for each in fitting if _says_enough(each) or self._says_where(each) or self._says_when(each)
        ]
        best = self._ranker.best(whole)
        best = best and by_grade(best, self._view, self._vocabulary)
        return self._as_a_lookup(parse, among, tests) or best

    def nearest(self, parse: Parse) -> Iterator[AskedWalk]:
        """The walks that account for all but one word: first those without a word that the graph has no use for."""
        terms = parse.terms
        places = [at for at, term in enumerate(terms) if term.meaningful]
        for at in sorted(places, key=lambda at: not self._vocabulary.lacks(terms[at]))[:_MOST_LEFT_OUT]:
            names = {place - (place > at): name for place, name in parse.names.items()}
            fewer = replace(parse, terms=Terms([*terms[:at], *terms[at + 1 :]]), names=names)
            yield from filter(None, [self.read(fewer)])

    def _as_a_lookup(self, parse: Parse, among: set[int], tests: Sequence[Test]) -> AskedWalk | None:
        """ "Is kafka a tier 1 service" is best answered by its tier, and "when was INC-7" by its one date."""
        terms = parse.terms
        if len(parse.names) != 1 or any(len(each.labels) != 1 for each in parse.names.values()):
            return None
        [(at, name)], vocabulary = parse.names.items(), self._vocabulary
        kinds = self._view.schema.labels[min(name.labels)].properties
        rest = [terms[place] for place in among if name.labels.isdisjoint(vocabulary.labels(terms[place]))]
        fields = []
        if terms[0].kind == "be" and at == 1 and not rest:
            fields = [test.property for test in tests if test.property in kinds]
        elif terms[0].form == "when" and not tests and all(term.form in _TO_HAPPEN for term in rest):
            fields = [field for field, kind in kinds.items() if "date" in kind]
        if len(fields) != 1 or len(tests) > 1:
            return None
        return AskedWalk(parse, (AskedBranch(name, WalkReading((name.labels,), property=fields[0])),))

    def _is_what_is_asked(self, walk: AskedWalk) -> bool:
        """ "When" isn't answered by a place, nor "who" or "where" by a number."""
        asks, reading = walk.parse.terms.at(0).form, walk.branches[0].reading
        if reading.property:
            shapes = (self._view.schema.labels[label] for label in walk.ends)
            is_a_number = any(shape.properties.get(reading.property) == "number" for shape in shapes)
            return not (is_a_number and asks in ("who", "where") and not walk.figure)
        if (
            asks == "who"
            and reading.guessed
            and self._vocabulary.agents.isdisjoint(walk.ends)
            and walk.branches[0].name
        ):
            return False
        at = focus_of(walk.parse.terms)
        labels = self._vocabulary.labels(walk.parse.terms.at(-1 if at is None else at))
        if SAME in labels.values() and walk.branches[0].name and walk.ends.isdisjoint(labels):
            return False
        return asks != "when" or (
            any(self._vocabulary.relation_means(leg.types[0], *_TIMES) for leg in reading.legs[-1:])
            or any(map(self._vocabulary.is_year, walk.ends))
        )

    def _is_only_a_word(self, terms: Terms, at: int) -> bool:
        """In "which drugs are not at risk", nothing is called "drugs" or "risk"."""
        text = terms[at].text
        return text.islower() and (
            self._vocabulary.lexicon.knows(text) or terms.at(at - 1).kind == "question"
        )

    def _figure(self, walk: AskedWalk, term: Term, sense: str) -> str:
        """The oldest has the greatest age, but the earliest year."""
        field = walk.branches[0].reading.property
        dated = field and term.means("age") and self._vocabulary.is_dated(field)
        return {"max": "min", "min": "max"}[sense] if dated else sense

    def _walks(
        self, parse: Parse, among: set[int], tests: Sequence[Test], tally: Tally
    ) -> Iterator[AskedWalk]:
        terms, places = parse.terms, list(parse.names)
        negations = _negations(terms, tests)
        if not places:
            yield from self._from_a_label(parse, among, tests, tally.per)
        elif tally.per is not None:
            return
        elif len(places) == 1 and len(negations) == 1:
            yield from self._all_but(parse, among, negations[0])
        elif len(places) == 2 and not parse.listed:
            yield from self._from_two(parse, among, negations)
        elif joints := [at for at in terms.places("and") if {at - 1, at + 1} <= among]:
            if len(places) == len(joints) == 1 and not negations:
                yield from self._by_two_verbs(parse, among, joints[0])
        elif not negations and (len(places) == 1 or parse.listed):
            either = any(term.form == "or" for term in terms) and not parse.says("common")
            first = self._readings(terms, places[0], parse.names[places[0]], among)
            for reading in first:
                if all(not name.refs or name.labels & reading.labels[0] for name in parse.names.values()):
                    branches = tuple(AskedBranch(name, reading) for name in parse.names.values())
                    together = parse.says("common") or not (either or self._ranker.is_one_each(branches))
                    yield AskedWalk(parse, branches, "intersect" if together else "union")

    def _by_two_verbs(self, parse: Parse, among: set[int], joint: int) -> Iterator[AskedWalk]:
        """ "What did X write and direct" is no chain of two relations."""
        [(at, name)], terms = parse.names.items(), parse.terms
        sides = (self._readings(terms, at, name, among - {other}) for other in (joint + 1, joint - 1))
        for this, that in product(*sides):
            if len(this.named) == len(this.legs) == len(that.named) == len(that.legs) == 1:
                join = "union" if terms[joint].form == "or" else "intersect"
                yield AskedWalk(parse, (AskedBranch(name, this), AskedBranch(name, that)), join)

    def _all_but(self, parse: Parse, among: set[int], negation: int) -> Iterator[AskedWalk]:
        """Such as "which customers don't own X". What doesn't depend on X is left out: it isn't thereby safe."""
        [(at, name)], terms = parse.names.items(), parse.terms
        subject = terms.next(negation, -1, ("auxiliary", "be", "have", "that", "name"))
        if negation > at + 1 or subject not in among:
            return
        for reading in self._readings(terms, at, name, among):
            labels = reading.labels[-1]
            if (
                len(reading.legs) == len(labels) == 1
                and (reading.closed or not labels.isdisjoint(self._vocabulary.labels(terms[subject])))
                and not (reading.dependent or reading.property)
            ):
                yield AskedWalk(
                    parse, (AskedBranch(None, WalkReading((labels,))), AskedBranch(name, reading)), "subtract"
                )

    def _from_a_label(
        self, parse: Parse, among: set[int], tests: Sequence[Test], per: int | None
    ) -> Iterator[AskedWalk]:
        """Such as "which services have no owner", or "which team owns the most services"."""
        terms = parse.terms
        lacking = [*_negations(terms, tests), *(at for at in among if terms[at].form in ("without", "w/o"))]
        named = [
            at
            for at in sorted(among)
            if max(self._vocabulary.labels(terms[at]).values(), default=0) >= PART - 0.1
            and not terms[at].means(*_FIGURES)
            and terms.at(at - 1).form not in ("most", "fewest")  # That is what is counted.
        ]
        starts = [
            (at, label)
            for at in ([per] if per in named else named[:1])
            if at is not None
            for label in self._vocabulary.labels(terms[at])
        ]
        # In "which databases are tier 1", a value stands for the label that has it.
        starts = starts or [
            (at, label)
            for test in tests
            for at in test.places & {focus_of(terms)}
            for label in sorted(test.labels or ())
        ]
        # In a graph with no labels of its own, "services" are whatever it has.
        if not starts and tests and list(self._vocabulary.schema.labels) == [DEFAULT_LABEL]:
            starts = [(at, DEFAULT_LABEL) for at in sorted(among)[:1] if terms[at].means("thing")]
        if terms.at(0).form == "who" and (lacking or (not starts and (tests or parse.says("max", "min")))):
            starts = [(0, label) for label in sorted(self._vocabulary.people)]
        if not starts and terms.at(0).form == "what":
            held = {label for test in tests for label in test.labels or ()}
            starts = [(0, label) for label in sorted(held & {SERVICE} or held)]
        for at, label in starts if len(lacking) < 2 else ():
            if lacking and lacking[0] < at:
                return  # In "what does no service call", the services aren't what is asked for.
            for reading in self._search(terms, at, frozenset({label}), among - {at, *lacking}):
                if reading.legs or not lacking:
                    yield AskedWalk(
                        parse, (AskedBranch(None, reading, at),), "subtract" if lacking else "intersect"
                    )

    def _from_two(self, parse: Parse, among: set[int], negations: Sequence[int]) -> Iterator[AskedWalk]:
        terms = parse.terms
        (first, one), (second, other) = parse.names.items()
        if terms.at(0).kind in ("be", "auxiliary", "have") and not negations and not terms.places("question"):
            for reading in self._readings(terms, first, one, among):
                if not other.refs or other.labels & reading.labels[-1]:
                    yield AskedWalk(
                        parse,
                        (AskedBranch(one, reading), AskedBranch(other, WalkReading((reading.labels[-1],)))),
                        "whether",
                    )
            return
        if len(negations) == 1 and negations[0] > second:
            yield from self._one_without_the_other(parse, among, negations[0])
            return
        if len(negations) > 1 or any(
            not first < at < second or terms[at].form not in ("not", "never") for at in negations
        ):
            return
        # The kind of thing that is asked for serves both names, and a verb or a word such as "friends" doesn't.
        focus = {at for at in among if at == focus_of(terms) and not self._is_a_relation(terms, at)}
        either = any(term.form == "or" for term in terms[first:second])
        join = "subtract" if negations else "union" if either else "intersect"
        joints = [at for at in range(first, second) if terms[at].kind in ("and", "not")]
        cuts = joints[:1] or [first, *(at for at in sorted(among) if first < at < second)]
        # What befalls a name belongs with it, as "hit" does in "hit by an outage of B".
        if (event := dependence(terms, second)).event and not joints:
            cuts = [
                cut
                for cut in cuts
                if cut < min(event.event | {at for at in event.asking if at > first}, default=0)
            ]
        for cut in (cut for cut in cuts if cut >= max(dependence(terms, first).event, default=0)):
            left, right = {at for at in among if at <= cut}, {at for at in among if at > cut}
            these = self._readings(terms, first, one, left | focus)
            # In "depends on A but not on B", the one verb serves both names.
            has_no_verb = joints and not right and not any(term.kind == "be" for term in terms[cut:second])
            those = these if has_no_verb else self._readings(terms, second, other, right | focus)
            for this, that in product(these, those):
                # A word that is no name of the graph's is taken for one only where a relation points at it.
                named = (one.refs or this.named) and (other.refs or that.named)
                if named and this.legs and that.legs and not (this.property or that.property):
                    yield AskedWalk(parse, (AskedBranch(one, this), AskedBranch(other, that)), join)

    def _one_without_the_other(self, parse: Parse, among: set[int], negation: int) -> Iterator[AskedWalk]:
        """Such as "what does A need that B doesn't", where the verb is said once or twice."""
        terms, ((first, one), (second, other)) = parse.terms, parse.names.items()
        opener = terms.at(terms.next(second, -1, ["determiner"]))
        said = {sense for at in among if at < second for sense in terms[at].senses}
        is_repeated = all(terms[at].means(*said) for at in among if at > second)
        if is_repeated and (opener.kind in ("that", "and") or opener.form in ("but", "which")):
            for reading in self._readings(terms, first, one, {at for at in among if at < second}):
                if reading.legs and not reading.property and other.labels & reading.labels[0]:
                    yield AskedWalk(
                        parse, (AskedBranch(one, reading), AskedBranch(other, reading)), "subtract"
                    )

    def _is_a_relation(self, terms: Terms, at: int) -> bool:
        vocabulary = self._vocabulary
        is_a_kind = vocabulary.labels(terms[at]) or terms[at].means(*KINDS)
        return not is_a_kind and bool(
            terms[at].means("need") or vocabulary.relations(terms, Span(at, at), at)
        )

    def _readings(self, terms: Terms, at: int, name: Mention, among: Collection[int]) -> list[WalkReading]:
        starts = [frozenset({label}) for label in sorted(name.labels)] or [
            frozenset(self._vocabulary.schema.labels)
        ]
        return [reading for labels in starts for reading in self._search(terms, at, labels, among, name)]

    def _search(
        self,
        terms: Terms,
        at: int,
        labels: frozenset[str],
        among: Collection[int],
        name: Mention | None = None,
    ) -> list[WalkReading]:
        grower = grower_for(
            self._view, self._vocabulary, terms, at, among, self._ranker.ends_from(name, labels)
        )
        found = search(grower, labels, min(MOST_LEGS, len(among) + 1, self._view.max_depth))
        # "People in Finance" doesn't say how they are in it, but it does ask for one leg.
        before = terms.at(terms.next(at, -1, ["determiner"]))
        is_a_kind = before.kind == "be" and terms.at(at - 1).form in ("a", "an")
        implied = (
            {0} if is_a_kind or before.form in _IMPLYING or before.kind in ("have", "question") else set()
        )
        implied |= {0} if at == group_in(terms, self._vocabulary) else set()  # "Incidents by team".
        found = [each for each in found if not each.missed and implied.issuperset(_guesses(each))]
        if before.form == "in":
            found = [each for each in found if not self._leaves_unasked(each)]
        return found[:_MOST_PER_BRANCH]

    def _leaves_unasked(self, reading: WalkReading) -> bool:
        """What is in India isn't what India is in."""
        return 0 not in reading.named and any(
            leg.direction == "out" and self._vocabulary.points_at_container(leg.types[0])
            for leg in reading.legs[:1]
        )

    def _says_when(self, walk: AskedWalk) -> bool:
        """As "people born after 1988" does, whose period is the only test."""
        field = walk.branches[0].reading.property
        return bool(field and walk.parse.period and self._vocabulary.is_dated(field) and not walk.figure)

    def _says_where(self, walk: AskedWalk) -> bool:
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
        if question_word(terms) == "where":
            [leg] = branch.reading.legs
            locates = walk.ends <= self._vocabulary.places or self._vocabulary.relation_means(
                leg.types[0], "locate"
            )
            return locates and self._leads_outwards(leg)
        before = terms.at(terms.next(min(walk.parse.names), -1, ["determiner"]))
        return before.form in ("in", "on", "at") and not self._leads_outwards(branch.reading.legs[0])

    def _leads_outwards(self, leg: Leg) -> bool:
        """Whether it goes from a thing to what the thing is in."""
        return (leg.direction == "out") == self._vocabulary.points_at_container(leg.types[0])

    def _with_lone_prepositions(self, parse: Parse) -> Parse:
        """Gives "from" and "under" a sense, where they belong to no verb and the graph has such a relation."""
        terms, types = Terms(parse.terms), self._view.schema.types
        for at in terms.places("preposition"):
            senses, turn = _LONE_PREPOSITIONS.get(terms[at].form, ((), WordDirection()))
            sense = next(
                (s for s in senses for each in types if self._vocabulary.relation_means(each, s)), None
            )
            governed = any(each.verb for name, each in terms.at(at - 1).senses.items() if name[0] != "=")
            if sense and not governed:
                terms[at] = replace(terms[at], kind="content", senses={sense: turn})
        return replace(parse, terms=terms)

    def _with_values(self, parse: Parse) -> Parse:
        """Takes "Old Trafford" for a value, where no entity has that name but some have it in a property."""
        terms = Terms(parse.terms)
        values = [
            at for at, name in parse.names.items() if not name.refs and self._conditions.is_a_value(name.text)
        ]
        for at in values:
            terms[at] = replace(terms[at], kind="unknown", forms=tuple(terms[at].text.lower().split()))
        return replace(
            parse, terms=terms, names={at: name for at, name in parse.names.items() if at not in values}
        )


def _negations(terms: Terms, tests: Sequence[Test]) -> list[int]:
    return [at for at in terms.places("not") if not any(at in test.places for test in tests)]


def _guesses(reading: WalkReading) -> list[int]:
    """A team that is said to need something stands for its services."""
    is_of_a_team = reading.dependent and reading.labels[0] == {TEAM} and reading.legs[0].types == (OWNS,)
    return [at for at in reading.guessed if at or not is_of_a_team]


def _is_ours(terms: Terms, at: int) -> bool:
    """ "That we rely on" says only that it is in the graph."""
    return (
        terms.at(at - 1).form == "we"
        and terms[at].means("need")
        and not terms.places("name")
        and not terms.places("not")
    )


def _says_enough(walk: AskedWalk) -> bool:
    branch = walk.branches[0]
    reading = branch.reading
    is_counted = walk.tally.having or walk.tally.per is not None
    if walk.tally.top and not walk.figure:
        return False
    if walk.tally.per is not None and walk.tally.per != branch.place:
        return not (walk.figure or reading.legs) and bool(reading.property)  # "People by gender".
    if (walk.figure or is_counted) and not reading.property:
        counts = branch.name is None and walk.join != "subtract" and walk.figure not in ("mean", "sum")
        return counts and bool(reading.legs and reading.used)
    if walk.tally.having:
        return False
    if walk.figure and branch.name and not reading.legs:
        return False  # "The latest version of X" isn't the version that X has.
    if branch.name is None:
        is_a_table = reading.property and walk.parse.has_word("their")  # "Services and their tiers".
        return len(walk.branches) > 1 or bool(
            (reading.legs and reading.used) or walk.tests or walk.figure or is_a_table
        )
    return bool(
        reading.property
        or (reading.legs and (any(each.reading.used for each in walk.branches) or walk.tests))
    )
