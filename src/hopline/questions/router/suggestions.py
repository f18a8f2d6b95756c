"""Questions to offer after an answer or in place of one. Each comes with a call that runs as it stands."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

from hopline.core.names import NodeRef
from hopline.core.results import UNANSWERED, Step, Suggestion
from hopline.questions.language.terms import Span
from hopline.questions.mentions import Mention, argument_for, meant_by
from hopline.questions.router.askable_tools import AskableTool, Repertoire
from hopline.questions.router.example_match import SLOT
from hopline.questions.router.intents import FIRST_QUESTIONS, INTENTS, TAUGHT_TOOLS, Intent
from hopline.questions.router.tool_choice import ToolChoice
from hopline.questions.walks.asked_walk import AskedWalk
from hopline.questions.walks.plan_phrases import PlanPhrases, field_in_words
from hopline.questions.walks.walk_plans import plan_for
from hopline.sources.vocabulary import SERVICE
from hopline.text.words import plural, spaced
from hopline.tools.toolbox import Toolbox

MOST_SUGGESTIONS = 3
# Any word can be searched for, so that is offered only where the question seems to ask for it.
_LIKELY = 0.15
_SUBJECTS = ("entity", "entities", "start", "source")


def suggest(toolbox: Toolbox, steps: Sequence[Step], tools: Sequence[str] | None = None) -> list[Suggestion]:
    """What to ask after these calls, best first. `tools` narrows the choice to those named."""
    repertoire = Repertoire(toolbox, tools)
    return best_of(next_questions(repertoire, steps), steps)


def best_of(suggestions: Iterable[Suggestion], made: Sequence[Step] = ()) -> list[Suggestion]:
    """The first few that repeat neither one another nor a call that was made."""

    def new() -> Iterator[Suggestion]:
        # The values of a result have the defaults of its call.
        calls = [(step.tool, step.result.values | step.arguments) for step in made]
        questions: set[str] = set()
        for each in suggestions:
            if (
                not any(
                    tool == each.tool and each.arguments.items() <= given.items() for tool, given in calls
                )
                and each.question not in questions
            ):
                questions.add(each.question)
                calls.append((each.tool, each.arguments))
                yield each

    return list(islice(new(), MOST_SUGGESTIONS))


def next_questions(repertoire: Repertoire, steps: Sequence[Step]) -> Iterator[Suggestion]:
    """About what the calls were about or, failing that, about the first thing that they found."""
    answered = [step for step in steps if step.result.outcome not in UNANSWERED and step.tool != "recall"]
    subject = next(filter(None, (_subject(repertoire, step) for step in answered)), None)
    followed = (_intent_of(step) for step in answered)
    then = [name for intent in followed if intent for name in intent.then]
    is_overall = answered and not any(name in answered[0].arguments for name in _SUBJECTS)
    yield from first_questions(repertoire, subject, () if is_overall and subject else then)
    if subject:  # On an unfamiliar graph, there may be little else to offer.
        yield from filter(None, [_of_an_intent(repertoire, INTENTS["schema"], None)])


def first_questions(
    repertoire: Repertoire, subject: NodeRef | None, intents: Sequence[str] = ()
) -> Iterator[Suggestion]:
    """These intents, then the pack's own tools, and then what anyone might ask."""
    own = [
        each
        for each in repertoire.tools.values()
        if each.from_pack and not each.missing and each.name not in TAUGHT_TOOLS
    ]
    yield from filter(None, (_of_an_intent(repertoire, INTENTS[name], subject) for name in intents))
    yield from filter(None, (_of_an_example(repertoire, tool, subject) for tool in own))
    yield from filter(None, (_of_an_intent(repertoire, INTENTS[name], subject) for name in FIRST_QUESTIONS))


def as_suggestion(choice: ToolChoice) -> Suggestion | None:
    """None where it has a name that the graph lacks. Of several calls it has the first, and its words ask for all."""
    takes_text = not choice.tool.of_kind("entity") or "files" in choice.calls[0]
    is_resolved = takes_text or all(map(meant_by, choice.parse.names.values()))
    if not (is_resolved and choice.names_fit) or (
        takes_text and choice.parse.names and choice.confidence < _LIKELY
    ):
        return None
    if choice.intent == "list":  # With no label, it would list everything.
        label = choice.calls[0].get("label")
        return label and Suggestion(
            question=f"List the {plural(spaced(label))}", tool=choice.tool.name, arguments=choice.calls[0]
        )
    return Suggestion(question=choice.wording, tool=choice.tool.name, arguments=choice.calls[0])


def walks_as_suggestions(repertoire: Repertoire, walks: Iterable[AskedWalk]) -> Iterator[Suggestion]:
    view, vocabulary = repertoire.view, repertoire.vocabulary
    for walk in walks:
        if walk.join != "whether" and (plan := plan_for(walk, view, vocabulary)):
            phrases, field = PlanPhrases(plan, view, vocabulary), walk.branches[0].reading.property
            asked = f"{field_in_words(field)} of " if field else ""
            if plan.get("group_by") == "start":
                asked += "{}, by the number of {}".format(*phrases.groups())
            else:
                asked += phrases.matches()
            yield Suggestion(question=f"Show the {asked}", tool="follow", arguments=plan)


def _intent_of(step: Step) -> Intent | None:
    def fits(fixed: Mapping[str, Any] | None) -> bool:
        return fixed is not None and fixed.items() <= (step.result.values | step.arguments).items()

    return next((intent for intent in INTENTS.values() if fits(intent.tools.get(step.tool))), None)


def _subject(repertoire: Repertoire, step: Step) -> NodeRef | None:
    given = [each for name in _SUBJECTS for each in _as_list(step.arguments.get(name))]
    given += (
        value for value in step.arguments.values() if isinstance(value, str) and "label" not in step.arguments
    )
    texts = [
        each for each in (*given, *(row.get("id") for row in step.result.rows[:1])) if isinstance(each, str)
    ]
    view = repertoire.view
    return next((view.reader.identify(nodes)[0] for nodes in view.lookup(texts) if len(nodes) == 1), None)


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def name_for(repertoire: Repertoire, ref: NodeRef) -> str:
    return argument_for(repertoire.view, Mention(Span(0, 0), ref.name, (ref,)))


def _of_an_intent(repertoire: Repertoire, intent: Intent, subject: NodeRef | None) -> Suggestion | None:
    if (tool := repertoire.tool_for(intent)) is None:
        return None
    fixed = dict(intent.tools[tool.name])
    if subject is None:
        return (
            Suggestion(question=intent.unnamed, tool=tool.name, arguments=fixed) if intent.unnamed else None
        )
    can_fail = bool(repertoire.impact) and subject.label in repertoire.dependent_labels
    if not intent.named or not (can_fail or tool.name == "describe"):
        return None
    name = name_for(repertoire, subject)
    arguments = {tool.of_kind("entity")[0].name: name} | fixed
    if intent is INTENTS["dependencies"] and subject.label == SERVICE and repertoire.has_plumbing:
        arguments["label"] = SERVICE
    return Suggestion(question=intent.named.format(name), tool=tool.name, arguments=arguments)


def _of_an_example(repertoire: Repertoire, tool: AskableTool, subject: NodeRef | None) -> Suggestion | None:
    """The first example that has a slot for the subject and nothing else, or no slot if there is no subject."""
    slots = [each.name for each in tool.of_kind("entity") if subject and each.label in (None, subject.label)][
        :1
    ]
    if subject and not slots:
        return None
    arguments = {slot: name_for(repertoire, subject) for slot in slots if subject}
    for example in tool.tool.examples:
        given = {*slots, *example.arguments}
        if SLOT.findall(example.question) == slots and all(
            each.name in given for each in tool.parameters.values() if each.required
        ):
            question = SLOT.sub(lambda slot: arguments[slot[1]], example.question)
            return Suggestion(
                question=question, tool=tool.name, arguments=arguments | dict(example.arguments)
            )
    return None
