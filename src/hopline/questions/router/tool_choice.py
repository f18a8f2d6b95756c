"""The calls that a question may be asking for: by the classifier's intents, and by the examples of other tools."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import reduce
from typing import Any

from hopline.core.phrases import listed
from hopline.questions.classifier.learned_model import learned_model
from hopline.questions.classifier.question_features import marks_of
from hopline.questions.explore.cues import focus_of
from hopline.questions.explore.readings import Leg
from hopline.questions.explore.schema_words import PART
from hopline.questions.explore.search import Ends
from hopline.questions.language.dependence import IS_NEEDED, NEEDS, dependence
from hopline.questions.language.terms import Terms
from hopline.questions.mentions import Mention, argument_for, meant_by
from hopline.questions.parses import Parse
from hopline.questions.router.askable_tools import AskableTool, Repertoire
from hopline.questions.router.estate_plans import LAST_CHANGES, Asked, without_their_teams
from hopline.questions.router.example_match import SLOT, ExampleMatch
from hopline.questions.router.intents import INTENTS, Intent
from hopline.questions.router.leftovers import (
    Leftovers,
    Understood,
    leftovers_of,
    leftovers_of_a_report,
    untold,
)
from hopline.questions.router.question_arguments import QuestionArguments, dates_taken, moment_asked_about
from hopline.questions.router.rota_questions import rota_question
from hopline.questions.walks.property_tests import Conditions, Test, can_all_hold
from hopline.questions.walks.walk_plans import time_test, without
from hopline.sources.vocabulary import DEPENDS_ON, INCIDENT, LIBRARY, OWNS, PERSON, SERVICE, TEAM
from hopline.traversal.plans.language import MOST_HOPS

_WAYS = {"dependents": IS_NEEDED, "dependencies": NEEDS}
_DENIALS = ("unaffected", "uncalled", "self_contained", "unowned", "unchanged")
_RANKINGS = ("expert", "load_bearing", "single_points", "hubs", "bottlenecks", "common_cause")


@dataclass(frozen=True)
class ToolChoice:
    tool: AskableTool
    parse: Parse
    calls: list[dict[str, Any]]
    wording: str
    """The question that these calls answer, plainly put."""
    confidence: float
    unapplied: Sequence[str]
    """Words that change the question, and that the tool can't apply. Such a choice is only ever suggested."""
    ignored: Sequence[str]
    names_fit: bool
    """Whether each name is of a label that the tool is meant for."""
    intent: str | None = None
    as_of: datetime | None = None
    """The moment whose graph is asked about, where that isn't now."""
    heading: str | None = None
    """What the rows are, where the call is a plan."""
    holder: str | None = None
    """The one that is asked about, of all that ship a package or are on call."""
    opening: str = ""
    """What is said before the calls' own sentences."""
    note: str = ""
    """What is said after them, of how some words were taken."""


class ToolChooser:
    def __init__(self, repertoire: Repertoire, conditions: Conditions) -> None:
        self._repertoire, self._conditions = repertoire, conditions

    def by_intent(self, name: str, parse: Parse, confidence: float) -> ToolChoice | None:
        """None where no tool answers that intent here, or the question has the wrong number of names for it."""
        intent = INTENTS.get(name)
        if intent is None or not (intent.named if parse.names else intent.unnamed):
            return None
        if name in _WAYS and parse.names and dependence(parse.terms, min(parse.names)).way == -_WAYS[name]:
            confidence /= 2  # The grammar says that it is asked the other way round.
        choice = self._with_a_tool(name, parse, confidence)
        is_narrowed = not choice or choice.unapplied or not choice.names_fit or _needs_all(parse)
        if is_narrowed and self._repertoire.can_plan(intent):
            planned = self._with_a_plan(name, parse, confidence)
            if planned and (not choice or len(planned.unapplied) < max(len(choice.unapplied), 1)):
                return planned
        return choice

    def _with_a_tool(self, name: str, parse: Parse, confidence: float) -> ToolChoice | None:
        intent = INTENTS[name]
        if (tool := self._repertoire.tool_for(intent)) is None:
            return None
        labels = self._repertoire.dependent_labels if intent.on_dependencies else ()
        if name == "wake":
            return self._about_a_rota(tool, parse, confidence)
        arguments = QuestionArguments(self._repertoire, tool, parse, intent.tools[tool.name], labels)
        holders = _sought_among_the_rows(name, parse)
        names = [each for each in _in_order(parse, intent) if each not in holders[-1:]]
        if not arguments.take_names(names):
            return None
        arguments.take_the_rest(looks_ahead=False, labelled=self._label_places(parse, intent))
        are_services = all(each.labels == {SERVICE} for each in names)
        if name in ("dependencies", "diagnose") and are_services and self._repertoire.has_plumbing:
            arguments.values.setdefault("label", SERVICE)
        if name == "connection" and are_services and "relations" not in arguments.values:
            arguments.values |= self._along_dependencies(names)
        is_a_chain = intent.on_dependencies or (are_services and name != "connection")
        if tool.name == "path" and self._repertoire.impact and is_a_chain:
            # Whether one thing needs another is no matter of a shared team.
            arguments.values.setdefault("relations", list(map(str, self._repertoire.impact)))
        if "by" in tool.parameters and (parse.says("cause") or not parse.says("best")):
            arguments.values["by"] = "hops"  # The reason why A needs B is the direct edge, however heavy.
        left = self._leftovers(name, parse, arguments.used)
        # A ranking that still has the name answers the question all the same, and a list doesn't.
        is_a_ranking = name in _RANKINGS
        (left.colouring if is_a_ranking else left.changing).extend(_exclusion(parse))
        if name == "changes":  # "Before INC-2107" is a time, and nothing that is changed.
            left.changing.extend(each.text for each in names if each.labels == {INCIDENT})
        if name in ("dependents", "expert", "changes", "incidents") and _needs_all(parse):
            left.changing.append("both")
        wording = _with_phrases(_wording(intent, names), arguments.phrases)
        wording = parse.question.text if holders or "at" in arguments.values else wording
        unapplied = [*arguments.unapplied, *left.changing]
        return ToolChoice(
            tool,
            parse,
            arguments.calls(),
            wording,
            confidence,
            unapplied,
            left.colouring,
            arguments.names_fit,
            name,
            arguments.as_of,
            holder=holders[-1].refs[0].name if holders else None,
            note=arguments.note,
        )

    def _about_a_rota(self, tool: AskableTool, parse: Parse, confidence: float) -> ToolChoice | None:
        asked = rota_question(self._repertoire.view, parse, list(parse.names.values()))
        fixed: dict[str, Any] = {"entity": asked.team} if asked.team else {}
        fixed |= {"depth": 0} if asked.is_of_one_rota and (asked.team or asked.names) else {}
        arguments = QuestionArguments(self._repertoire, tool, replace(parse, period=None), fixed)
        if not arguments.take_names(asked.names):
            return None
        arguments.take_the_rest(looks_ahead=False, labelled=())
        left = self._leftovers("wake", parse, arguments.used | asked.used)
        incidents = [each.text for each in asked.names if each.labels == {INCIDENT}]
        unapplied = [*asked.unapplied, *arguments.unapplied, *left.changing, *_exclusion(parse), *incidents]
        times = [{"at": each} for each in asked.times if not unapplied]
        is_plain = unapplied or not (times or asked.holder or asked.opening)
        wording = _with_phrases(_wording(INTENTS["wake"], asked.names), arguments.phrases)
        return ToolChoice(
            tool,
            parse,
            [call | time for call in arguments.calls() for time in times or [{}]],
            wording if is_plain else parse.question.text,
            confidence,
            unapplied,
            left.colouring,
            arguments.names_fit,
            "wake",
            holder=asked.holder,
            opening=asked.opening,
        )

    def _along_dependencies(self, names: Sequence[Mention]) -> dict[str, Any]:
        """Of two services, a chain of calls says more than a shared dependency, and that than a shared commit."""
        ends = [self._repertoire.view.resolve(ref.id).node for ref in map(meant_by, names) if ref]
        for way in ("out", "in", "both") if len(ends) == 2 and self._repertoire.is_an_estate else ():
            if ends[1] in Ends(self._repertoire.view, ends[0]).of((Leg((DEPENDS_ON,), way, hops=MOST_HOPS),)):
                return {"relations": [DEPENDS_ON], "direction": way}
        return {}

    def _with_a_plan(self, name: str, parse: Parse, confidence: float) -> ToolChoice | None:
        intent, view, terms = INTENTS[name], self._repertoire.view, parse.terms
        names, plan, excluded = list(parse.names.values()), intent.plan, parse.excluded
        is_of_changes, authors = plan is LAST_CHANGES, {}
        if is_of_changes:
            people = {"in": names, "not_in": excluded}
            authors = {op: found for op, some in people.items() if (found := _names_of_people(some))}
            names, excluded = ([each for each in some if each.labels != {PERSON}] for some in people.values())
        labels = frozenset(label for each in names for label in each.labels)
        owners = {triple.source for triple in view.schema.triples if triple.type == OWNS}
        subjects = owners if name == "owned" else {TEAM, *self._repertoire.dependent_labels}
        subjects = {SERVICE, LIBRARY} if is_of_changes else subjects
        if plan is None or not labels <= subjects or len(labels) > 1 or (len(names) > 1 and not parse.listed):
            return None
        tests = [] if is_of_changes else self._tests_of_services(parse)
        used = {at for test in tests for at in test.places}
        # "Only the tier 1 ones" and "tier 1 only" say no more than the test. "Tier 1 services only need X" does.
        used |= {
            at
            for at, term in enumerate(terms)
            if term.means("only")
            and (
                terms.next(at, 1, ["determiner"]) in used
                or (at - 1 in used and not terms.at(at + 1).meaningful)
                or (terms.at(at - 1).kind == "speaker" and at + 2 in used)  # "I only care about tier 1".
            )
        }
        counts = [at for at in terms.places("number") if at not in used and plan.is_ranked][:1]
        period = parse.period if plan.is_dated else None
        asked = Asked(
            [argument_for(view, each) for each in names],
            labels,
            reduce(lambda where, test: test.added_to(where), tests, {}),
            {"at": time_test(period)} if period else {},
            parse.depth,
            next((int(terms[at].number) for at in counts), None),
            _needs_all(parse) and name != "unaffected",
            authors,
        )
        heading, arguments = plan.build(asked)
        if parse.excludes_its_team:
            arguments = without_their_teams(arguments, asked)
        as_of, unapplied = (None, []) if plan.is_dated else moment_asked_about(parse)
        phrases = [parse.question.typed(each.places) for each in (parse.depth, period) if each]
        phrases += [f"where {listed(list(map(str, tests)))}"] * bool(tests) + _exclusion(parse)
        left = self._leftovers(name, parse, {*used, *counts})
        return ToolChoice(
            self._repertoire.tools["follow"],
            parse,
            [without(arguments, excluded, view)],
            _with_phrases(_wording(intent, names), phrases),
            confidence,
            [*unapplied, *left.changing],
            left.colouring,
            True,
            name,
            as_of,
            ", ".join([heading, *phrases]),
            note=dates_taken(parse) if period else "",
        )

    def _tests_of_services(self, parse: Parse) -> list[Test]:
        properties = self._repertoire.view.schema.labels[SERVICE].properties
        tests = [
            test
            for test in self._conditions.tests(parse.terms)
            if test.property in properties
            and (test.labels is None or SERVICE in test.labels)
            and all(parse.is_asked(parse.terms[at]) for at in test.places)
        ]
        return tests if can_all_hold(tests, either=len({test.property for test in tests}) == 1) else []

    def _leftovers(self, name: str, parse: Parse, used: set[int]) -> Leftovers:
        if name == "outage":
            return leftovers_of_a_report(parse)
        seen = learned_model().seen(name)
        shared = {at: marks_of(parse, at) & seen for at in range(len(parse.terms))}
        same = {at for at, marks in shared.items() if any(mark[0] != "[" for mark in marks)}
        alike = {at for at, marks in shared.items() if marks}
        if name in (
            *_WAYS,
            "load_bearing",
        ):  # They were taught with "databases" and "workers", which only a plan can apply.
            same -= {
                at
                for at in same
                if parse.terms[at].means("kind") or self._conditions.narrows(parse.terms, at)
            }
        denials = [at for at, term in enumerate(parse.terms) if term.kind == "not" or term.means("spared")]
        denials = [at for at in denials if parse.is_asked(parse.terms[at])]
        # "Which services does nobody call" has a denial of its own. A second one would be another question.
        used = used | set(denials[:1] if name in _DENIALS else ())
        if INTENTS[name].is_a_verdict:
            # But "what A calls that B doesn't" is a list after all.
            said = (at for at in denials if not _is_a_subtraction(parse.terms, at))
            used |= {*said, *parse.terms.places("number")}
        left = leftovers_of(parse, Understood(used, same, alike), self._conditions)
        left.changing.extend(untold(parse, used, name, self._conditions))
        # Any question about a name would pass for "tell me about it" if its other words were dropped.
        return Leftovers([*left.changing, *left.colouring], []) if name == "describe" else left

    def by_examples(self, parse: Parse, tools: Iterable[AskableTool]) -> list[ToolChoice]:
        """The best for each of the tools, best first."""
        choices = filter(None, (self._like_an_example(tool, parse) for tool in tools if tool.tool.examples))
        return sorted(choices, key=lambda each: (-each.confidence, not each.tool.from_pack))

    def _like_an_example(self, tool: AskableTool, parse: Parse) -> ToolChoice | None:
        examples, names = tool.examples(parse.question), list(parse.names.values())
        required = {each.name for each in tool.parameters.values() if each.required}
        for match in sorted(examples.matches(parse), key=lambda each: (not each.is_verbatim, -each.recall)):
            arguments = QuestionArguments(self._repertoire, tool, parse, match.example.example.arguments)
            if arguments.take_names(names, match.example.slots) and arguments.names_fit:
                unexplained = set(range(len(parse.terms))) - match.explained
                arguments.take_the_rest(looks_ahead=examples.looks_ahead, labelled=unexplained)
                if required <= {*arguments.values, *arguments.names}:
                    return self._example_choice(tool, parse, match, arguments)
        return None

    def _example_choice(
        self, tool: AskableTool, parse: Parse, match: ExampleMatch, arguments: QuestionArguments
    ) -> ToolChoice:
        stems, terms = tool.examples(parse.question).stems, parse.terms
        same = {at for at in match.explained if terms[at].means(*stems) or terms[at].kind == "not"}
        left = leftovers_of(parse, Understood(arguments.used, same, match.explained), self._conditions)
        calls = arguments.calls()
        wording = SLOT.sub(lambda slot: _plain(calls[0].get(slot[1], "")), match.example.example.question)
        # The example may lack a slot for what was asked, and the question itself is then the best wording.
        is_whole = set(match.example.slots) == calls[0].keys() - match.example.example.arguments.keys()
        unapplied = [] if match.is_verbatim else [*arguments.unapplied, *left.changing, *_exclusion(parse)]
        wording = wording if is_whole else parse.question.text
        score = match.score(arguments.used)
        return ToolChoice(
            tool,
            parse,
            calls,
            wording,
            score,
            unapplied,
            left.colouring,
            True,
            as_of=arguments.as_of,
            note=arguments.note,
        )

    def _label_places(self, parse: Parse, intent: Intent) -> list[int]:
        """Of what depends on X, "which models" narrows the answer, but "which teams" and "which things" don't."""
        terms, vocabulary = parse.terms, self._repertoire.vocabulary
        if not parse.names or not intent.on_dependencies:
            return [at for at, term in enumerate(terms) if parse.is_asked(term) and not term.means("need")]
        at, reachable = focus_of(terms), self._repertoire.dependent_labels
        if at is None or len(reachable) < 2:
            return []
        return (
            [at]
            if any(fit >= PART and label in reachable for label, fit in vocabulary.labels(terms[at]).items())
            else []
        )


def _in_order(parse: Parse, intent: Intent) -> list[Mention]:
    """The source first, though the question may have it last: "how do I get to B from A"."""
    names, terms = list(parse.names.values()), parse.terms
    if len(names) != 2:
        return names
    before = [terms.at(terms.next(at, -1, ["determiner"])).form for at in parse.names]
    is_a_route = "path" in intent.tools and not intent.on_dependencies
    ends_with_the_source = is_a_route and before[1].endswith("from") and not before[1].startswith("far")
    return names[::-1] if intent.reverse or (ends_with_the_source and not parse.has_word("far")) else names


def _sought_among_the_rows(intent: str, parse: Parse) -> list[Mention]:
    """The names that are no argument of the call: "does cart ship lodash"."""
    names = parse.names.values()
    return [each for each in names if each.labels == {SERVICE} and intent == "who_ships" and len(names) == 2]


def _is_a_subtraction(terms: Terms, denial: int) -> bool:
    before = terms.at(terms.next(denial, -1, ("auxiliary", "be")))
    is_between_names = (
        min(terms.places("name"), default=denial) < denial < max(terms.places("name"), default=0)
    )
    return terms.at(denial + 1).kind in ("edge", "stop") or (
        is_between_names and before.form in ("but", "that")
    )


def _needs_all(parse: Parse) -> bool:
    """ "What needs both A and B" does, and "what breaks if we lose both A and B" doesn't."""
    return (
        parse.listed
        and parse.has_word("both", "common", "share", "shared")
        and not parse.says("fail")
        and not parse.remarks
    )


def _names_of_people(names: Sequence[Mention]) -> list[str]:
    return [ref.name for ref in map(meant_by, names) if ref and ref.label == PERSON]


def _exclusion(parse: Parse) -> list[str]:
    if parse.excludes_its_team:
        return ["of other teams"]
    return [f"except {listed([name.text for name in parse.excluded])}"] if parse.excluded else []


def _wording(intent: Intent, names: Sequence[Mention]) -> str:
    wording = (intent.named if names else intent.unnamed) or ""
    shown = [each.refs[0].name if len(each.refs) == 1 else each.text for each in names]
    wording = wording.replace("goes down", "go down") if len(shown) > 1 else wording
    return wording.format(*shown) if wording.count("{}") == len(shown) else wording.format(listed(shown))


def _with_phrases(wording: str, phrases: Sequence[str]) -> str:
    if not phrases:
        return wording
    bare = wording.rstrip("?").removesuffix(" recently").removesuffix(" right now")
    return f"{bare}{',' * bare.endswith('down')} {' '.join(phrases)}?"


def _plain(value: Any) -> str:
    return listed(value) if isinstance(value, list) else str(value)
