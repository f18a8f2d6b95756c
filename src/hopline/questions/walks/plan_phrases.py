"""A plan as an English phrase, such as "teams that own services that depend on kafka"."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from hopline.core.phrases import listed
from hopline.questions.explore.schema_words import Vocabulary
from hopline.questions.explore.triples import is_bare_triples
from hopline.questions.language.lexicon import grammar_kind
from hopline.sources.vocabulary import ONCALL_FOR
from hopline.text.words import is_participle, plural, relation_in_words, singulars, spaced, with_its_name
from hopline.tools.builtin.follow import FollowArguments
from hopline.traversal.plans.language import MOST_HOPS, Branch, Clause, Plan, PlanStep, Scan
from hopline.traversal.view import View

_TESTS = {
    "eq": "",
    "in": "",
    "ne": "other than ",
    "not_in": "other than ",
    "gt": "> ",
    "lt": "< ",
    "ge": "≥ ",
}
_TESTS |= {"le": "≤ ", "last": "in the last ", "next": "in the next "}
_JOINS = {"intersect": " and ", "union": " or ", "subtract": ", except those "}


class _Verb(NamedTuple):
    """Each form has `{}` for its object."""

    of_one: str
    of_many: str


class _Things(NamedTuple):
    noun: str
    clause: str = ""
    is_one: bool = False

    def __str__(self) -> str:
        return f"{self.noun} {self.clause}".strip()


class PlanPhrases:
    def __init__(self, arguments: Mapping[str, Any], view: View, vocabulary: Vocabulary) -> None:
        self.plan = FollowArguments.model_validate(arguments).plan
        self._view, self._vocabulary = view, vocabulary

    def matches(self, *, joined: bool = True) -> str:
        """What the plan finds. Unless `joined`, that is before its other branches are applied."""
        things = self._reached(self.plan, self._start(self.plan))
        phrase = str(things)
        for join, joiner in _JOINS.items() if joined else ():
            for branch in getattr(self.plan, join):
                if branch.start is None:
                    phrase += " " + self._onwards(
                        branch.steps, self._labels(self.plan)[-1], join == "subtract"
                    )
                else:
                    other = self._reached(branch, self._start(branch))
                    phrase += joiner + other.clause if branch.steps else f", except {other}"
        branches = [self.plan, *(each for join in _JOINS if joined for each in getattr(self.plan, join))]
        return phrase + _how_far([step for each in branches for step in each.steps])

    def groups(self) -> tuple[str, str]:
        """For a plan with a row for each start: those, and what is counted for each."""
        counted = self._reached(self.plan, _Things("each", is_one=True))
        return str(self._start(self.plan)), f"{counted}{_how_far(self.plan.steps)}"

    def statement(self, found: str) -> str | None:
        """Such as "Ada plays for clubs that are based in `found`", where every step follows its arrow."""
        plan, steps = self.plan, _telling(self.plan.steps)
        is_simple = not (isinstance(plan.start, Scan) or plan.union or plan.intersect or plan.subtract)
        if not (is_simple and steps) or any(
            each.direction == "in" or each.where or each.edge_where for each in steps
        ):
            return None
        subject, labels = self._start(plan), self._labels(plan)
        for at, step in reversed(list(enumerate(steps))):
            said = self._verb(step)[at > 0 or not subject.is_one].format(found)
            found = f"{self._noun(labels[at]) + ' that' if at else subject} {said}"
        return found

    def _reached(self, branch: Plan | Branch, things: _Things) -> _Things:
        for step, labels in zip(_telling(branch.steps), self._labels(branch)[1:], strict=True):
            verb = self._verb(step)
            if step.direction == "in":
                clause = f"that {verb.of_many.format(things)}"
            else:
                clause = f"that {things} {verb[not things.is_one].replace(' {}', '')}"
            things = _Things(self._noun(labels, step.where), clause + _with(step.edge_where))
        return things

    def _onwards(self, steps: Sequence[PlanStep], labels: frozenset[str], is_denied: bool = False) -> str:
        """What is said of each match: "that depend on no services"."""
        if not (steps := _telling(steps)):
            return ""
        step, ends = steps[0], self._ends(steps[0], labels)
        others = f"{'no ' * is_denied}{self._noun(ends, step.where)} {self._onwards(steps[1:], ends)}".strip()
        verb = self._verb(step).of_many
        said = f"{others} {verb.replace(' {}', '')}" if step.direction == "in" else verb.format(others)
        return f"that {said}{_with(step.edge_where)}"

    def _start(self, branch: Plan | Branch) -> _Things:
        if isinstance(branch.start, list):
            found = zip(branch.start, self._view.lookup(branch.start), strict=True)
            names = [
                self._view.reader.identify(nodes)[0].name if len(nodes) else text for text, nodes in found
            ]
            return _Things(listed(names, joiner="or"), is_one=True)
        return _Things(self._noun(self._labels(branch)[0], branch.start.where if branch.start else ()))

    def _labels(self, branch: Plan | Branch) -> list[frozenset[str]]:
        """Those of the start, and then of the end of each step."""
        view, start = self._view, branch.start
        if isinstance(start, list):
            refs = (ref for nodes in view.lookup(start) if len(nodes) for ref in view.reader.identify(nodes))
            labels = [frozenset(ref.label for ref in refs)]
        else:
            labels = [frozenset([start.label] if start and start.label else view.schema.labels)]
        for step in _telling(branch.steps):
            labels.append(self._ends(step, labels[-1]))
        return labels

    def _ends(self, step: PlanStep, labels: frozenset[str]) -> frozenset[str]:
        if step.label:
            return frozenset({step.label})
        triples = [each for each in self._view.schema.triples if each.type in step.relation]
        onwards = {each.target for each in triples if each.source in labels and step.direction != "in"}
        back = {each.source for each in triples if each.target in labels and step.direction != "out"}
        return frozenset(onwards | back)

    def _noun(self, labels: frozenset[str], where: Sequence[Clause] = ()) -> str:
        is_known = len(labels) == 1 and not is_bare_triples(self._view.schema)
        return (plural(spaced(min(labels))) if is_known else "things") + _with(where)

    def _verb(self, step: PlanStep) -> _Verb:
        """Relations are named as verbs, participles and nouns: `WORK_AT`, `BUILT_FROM`, `HAS_CREATOR`."""
        vocabulary, names = (
            self._vocabulary,
            [each for each in step.relation if each in self._view.schema.types],
        )
        if not names:
            return _Verb("is linked to {}", "are linked to {}")
        relation = next((each for each in names if vocabulary.relation_means(each, "need")), names[0])
        if relation == ONCALL_FOR:  # A walk takes in every shift, and not only the current one.
            return _Verb("is on the rota of {}", "are on the rota of {}")
        words = relation_in_words(relation) or relation
        first, _, rest = words.partition(" ")
        is_linked = grammar_kind(words.split()[-1]) == "preposition"
        if first == "is":
            return _Verb(f"is {rest} {{}}", f"are {rest} {{}}")
        if is_participle(first) and vocabulary.relation_means(relation, "locate", "born"):
            words += "" if rest else " in"
        elif is_participle(first) and not words.endswith((" by", " from", " to")):
            return _Verb(f"{words} {{}}", f"{words} {{}}")
        if is_participle(first) or grammar_kind(first) == "preposition" or words == "part of":
            return _Verb(f"is {words} {{}}", f"are {words} {{}}")
        if words.endswith(" of") and not first.endswith("s"):
            return _Verb(f"is a {words} {{}}", f"are {plural(words.removesuffix(' of'))} of {{}}")
        if first != "has" and first.endswith("s") and (rest or not vocabulary.is_a_noun(relation)):
            return _Verb(f"{words} {{}}", f"{singulars(first)[0]}{words.removeprefix(first)} {{}}")
        if is_linked:
            return _Verb(f"{plural(first)} {rest} {{}}", f"{words} {{}}")
        noun = words.removeprefix("has ")
        how = f"a {noun} to {{}}" if vocabulary.relation_means(relation, "path") else f"{{}} as {noun}"
        return _Verb(f"has {how}", f"have {how}")


def field_in_words(field: str) -> str:
    words = spaced(field.removeprefix("-").removeprefix("edge."))
    return "time" if words == "at" else words


def tests_in_words(tests: Sequence[Clause]) -> str:
    def value(test: Clause) -> str:
        return (
            listed(list(map(str, test.value)), joiner="or")
            if isinstance(test.value, list)
            else str(test.value)
        )

    return listed(
        [
            with_its_name(field_in_words(each.property), _TESTS.get(each.op, f"{each.op} ") + value(each))
            for each in tests
        ]
    )


def _with(tests: Sequence[Clause]) -> str:
    return f" with {tests_in_words(tests)}" if tests else ""


def _how_far(steps: Sequence[PlanStep]) -> str:
    most = max((step.max_hops or 0 for step in _telling(steps)), default=0)
    return {0: "", 1: ", directly", MOST_HOPS: ", directly or not"}.get(most, f", within {most} hops")


def _telling(steps: Sequence[PlanStep]) -> list[PlanStep]:
    """Less those that may be skipped: who lives in a city that is part of India lives in India."""
    kept: list[PlanStep] = []
    for step in steps:
        if step.fewest:
            kept.append(step)
        elif kept:
            kept[-1] = kept[-1].model_copy(update={"where": [*kept[-1].where, *step.where]})
    return kept
