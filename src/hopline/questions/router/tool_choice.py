"""The calls that a question may be asking for: by the classifier's intents, and by the examples of other tools."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from hopline.core.wording import listed
from hopline.questions.classifier.learned_model import learned_model
from hopline.questions.classifier.question_features import marks_of
from hopline.questions.explore.cues import focus_of
from hopline.questions.explore.vocabulary import PART
from hopline.questions.language.dependence import IS_NEEDED, NEEDS, dependence
from hopline.questions.mentions import Mention
from hopline.questions.parses import Parse
from hopline.questions.router.askable_tools import AskableTool, Repertoire
from hopline.questions.router.example_match import SLOT, ExampleMatch
from hopline.questions.router.intents import INTENTS, Intent
from hopline.questions.router.leftovers import Understood, leftovers_of, leftovers_of_a_report
from hopline.questions.router.question_arguments import QuestionArguments
from hopline.questions.walks.property_tests import Conditions

_WAYS = {"dependents": IS_NEEDED, "dependencies": NEEDS}


@dataclass(frozen=True)
class ToolChoice:
    tool: AskableTool
    parse: Parse
    arguments: QuestionArguments
    calls: list[dict[str, Any]]
    wording: str
    """The question that these calls answer, plainly put."""
    confidence: float
    unapplied: Sequence[str]
    """Words that change the question, and that the tool can't apply. Such a choice is only ever suggested."""
    ignored: Sequence[str]
    intent: str | None = None


class ToolChooser:
    def __init__(self, repertoire: Repertoire, conditions: Conditions) -> None:
        self._repertoire, self._conditions = repertoire, conditions

    def by_intent(self, name: str, parse: Parse, confidence: float) -> ToolChoice | None:
        """None where no tool answers that intent here, or the question has the wrong number of names for it."""
        intent = INTENTS.get(name)
        tool = self._repertoire.tool_for(intent) if intent else None
        wording = intent and (intent.named if parse.names else intent.unnamed)
        if not (intent and tool and wording):
            return None
        labels = self._repertoire.dependent_labels if intent.on_dependencies else ()
        arguments = QuestionArguments(self._repertoire, tool, parse, intent.tools[tool.name], labels)
        names = _in_order(parse, intent)
        if not arguments.take_names(names):
            return None
        arguments.take_the_rest(looks_ahead=False, labelled=self._label_places(parse, intent))
        if tool.name == "path" and intent.on_dependencies and self._repertoire.impact:
            # Whether one thing needs another is no matter of a shared team.
            arguments.values.setdefault("relations", list(map(str, self._repertoire.impact)))
        if "by" in tool.parameters and parse.says("cause"):
            arguments.values["by"] = "hops"  # The reason why A needs B is the direct edge, however heavy.
        seen = learned_model().seen(name)
        shared = {at: marks_of(parse, at) & seen for at in range(len(parse.terms))}
        same = {at for at, marks in shared.items() if any(mark[0] != "[" for mark in marks)}
        alike = {at for at, marks in shared.items() if marks}
        understood = Understood(arguments.used, same, alike)
        left = (
            leftovers_of_a_report(parse)
            if name == "outage"
            else leftovers_of(parse, understood, self._conditions)
        )
        if name in _WAYS and parse.names and dependence(parse.terms, min(parse.names)).way == -_WAYS[name]:
            confidence /= 2  # The grammar says that it is asked the other way round.
        shown = [each.refs[0].name if len(each.refs) == 1 else each.text for each in names]
        wording = (
            wording.format(*shown) if wording.count("{}") == len(shown) else wording.format(listed(shown))
        )
        wording = _with_phrases(wording, arguments.phrases)
        # Any question about a name would pass for "tell me about it" if its other words were dropped.
        unapplied = [*arguments.unapplied, *left.changing, *(left.colouring if name == "describe" else ())]
        return ToolChoice(
            tool, parse, arguments, arguments.calls(), wording, confidence, unapplied, left.colouring, name
        )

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
        return ToolChoice(
            tool,
            parse,
            arguments,
            calls,
            wording if is_whole else parse.question.text,
            match.score(arguments.used),
            [] if match.is_verbatim else [*arguments.unapplied, *left.changing],
            left.colouring,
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


def _with_phrases(wording: str, phrases: Sequence[str]) -> str:
    if not phrases:
        return wording
    bare = wording.rstrip("?").removesuffix(" recently").removesuffix(" right now")
    return f"{bare} {' '.join(phrases)}?"


def _plain(value: Any) -> str:
    return listed(value) if isinstance(value, list) else str(value)
