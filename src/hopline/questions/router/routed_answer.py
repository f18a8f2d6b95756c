"""Makes the calls that a question asks for, and words the answer."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

from hopline.core.errors import OutOfTime
from hopline.core.results import UNANSWERED, Answer, Step, Suggestion
from hopline.questions.mentions import Mention, argument_for, meant_by
from hopline.questions.parses import Parse
from hopline.questions.router.askable_tools import Repertoire
from hopline.questions.router.decision import Decision
from hopline.questions.router.intents import INTENTS
from hopline.questions.router.refusals import in_plain_words, quoted_words, refusal, unanswerable
from hopline.questions.router.suggestions import (
    as_suggestion,
    best_of,
    first_questions,
    next_questions,
    suggest,
    with_each_candidate,
)
from hopline.questions.router.tool_choice import ToolChoice
from hopline.questions.walks.asked_walk import Walk
from hopline.questions.walks.walk_plans import plan_for
from hopline.questions.walks.walk_sentences import as_a_question, how_it_was_read, what_was_found
from hopline.text.words import words_in
from hopline.tools.narrower_retry import run_call
from hopline.tools.toolbox import Toolbox

MOST_WORDS, MOST_LETTERS = 120, 2_000
_REMEMBER = re.compile(r"(?is)\s*(?:please,?\s+)?remember(?:\s+that\s+|\s*:\s*)(?P<text>[^?\s][^?]*)")
_PREFERENCE = re.compile(r"(?i)(?:i|we) (?:always |usually )?(?:prefer|like|want)\b")
# A second reading this likely is offered before any next question.
_WORTH_OFFERING = 0.1


def answer_question(toolbox: Toolbox, question: str, tools: Sequence[str] | None = None) -> Answer:
    """`tools` narrows the choice to those named. Only "remember that ..." calls one that writes."""
    if tools is not None:
        toolbox.offered(tools)  # Raises where one is unknown.
    try:
        return _Router(toolbox, tools).answer(question)
    except OutOfTime:
        return Answer(outcome="refused", text="The graph took too long to look up that question's words.")


def answer_suggestion(toolbox: Toolbox, suggestion: Suggestion, tools: Sequence[str] | None = None) -> Answer:
    """Makes the call of a question that an earlier answer offered. No such call writes."""
    if suggestion.tool not in Repertoire(toolbox, tools).tools:
        return Answer(outcome="refused", text="None of your tools answers that.")
    answer = _answer_of(toolbox, suggestion.tool, suggestion.arguments)
    answer.suggestions = suggest(toolbox, answer.steps, tools)
    return answer


class _Router:
    def __init__(self, toolbox: Toolbox, tools: Sequence[str] | None) -> None:
        self._toolbox, self._repertoire = toolbox, Repertoire(toolbox, tools)
        self._view = self._repertoire.view
        self._may_remember = any(
            tool.name == "remember" and (tools is None or tool.name in tools) for tool in toolbox.permitted()
        )
        self._view.deadline.restart()

    def answer(self, question: str) -> Answer:
        if len(question) > MOST_LETTERS or len(words_in(question)) > MOST_WORDS:
            limit = f"Without a model, I read at most {MOST_WORDS} words or {MOST_LETTERS:,} characters."
            return Answer(
                outcome="refused", text=limit, suggestions=best_of(first_questions(self._repertoire, None))
            )
        if note := _REMEMBER.fullmatch(question):
            return self._remember(note["text"].strip())
        decision = Decision(self._repertoire, question)
        why = None if decision.intent == "outage" else unanswerable(decision.parse)
        if why or (chosen := decision.outcome) is None:
            return refusal(self._repertoire, decision, why)
        answer = self._walk(chosen) if isinstance(chosen, Walk) else self._call(chosen, decision)
        # The calls have used up the time that this view had.
        self._view.deadline.restart()
        if answer.outcome not in UNANSWERED:
            answer.text += _respellings(chosen.parse)
        others = (
            each for each in decision.alternatives() if each.intent and each.confidence >= _WORTH_OFFERING
        )
        offers = chain(
            answer.suggestions,
            self._corrections(chosen.parse, answer.steps),
            filter(None, map(as_suggestion, others)),
            next_questions(self._repertoire, answer.steps),
        )
        answer.suggestions = best_of(offers, answer.steps)
        return answer

    def _call(self, choice: ToolChoice, decision: Decision) -> Answer:
        toolbox = self._toolbox
        if choice.arguments.as_of:
            return refusal(self._repertoire, decision, "This graph keeps no history that you can ask about.")
        made = [run_call(toolbox, choice.tool.name, arguments) for arguments in choice.calls]
        notes = ""
        if choice.intent == "route" and made[0][-1].result.outcome == "not_in_graph":
            # A flight goes one way, but a road may be stored one way and driven both.
            made[0] += run_call(toolbox, choice.tool.name, choice.calls[0] | {"direction": "both"})
            notes = " No route follows the arrows, so this one ignores them." * bool(made[0][-1].result.rows)
        outcomes = [steps[-1].result.outcome for steps in made]
        outcome = "answered" if "answered" in outcomes else outcomes[0]
        if outcome not in UNANSWERED:
            notes += _passed_over(choice.ignored)
            for name in INTENTS[choice.intent].along_with if choice.intent else ():
                also = decision.chooser.by_intent(name, choice.parse, 1)
                made += (run_call(toolbox, also.tool.name, each) for each in also.calls) if also else ()
        text = "\n".join(in_plain_words(toolbox.sentence(steps[-1].result)) for steps in made)
        return Answer(outcome=outcome, text=text + notes, steps=list(chain(*made)))

    def _walk(self, walk: Walk) -> Answer:
        names = list(walk.parse.names.values())
        stopping = [each for each in names if not each.refs]
        if len({each.branches[0].reading.labels[0] for each in (walk, *walk.rivals)}) > 1:
            stopping += (each for each in names[:1] if meant_by(each) is None)
        plan = self._plan(walk)
        if stopping:
            answer = _answer_of(self._toolbox, "follow", {"start": stopping[0].text})
            step = answer.steps[-1].model_copy(update={"arguments": plan})
            answer.suggestions = list(
                with_each_candidate(self._repertoire, walk.parse.question.text, stopping[0].text, step)
            )
            return answer
        if walk.rivals:
            readings = best_of(self._as_suggestions([walk, *walk.rivals]))
            return Answer(
                outcome="refused", text="I can read that in more than one way.", suggestions=readings
            )
        answer = _answer_of(self._toolbox, "follow", plan)
        if answer.outcome not in UNANSWERED:
            found = what_was_found(walk, answer.steps[-1].result, answer.text)
            unchecked = [word for each in walk.branches for word in each.reading.unchecked]
            answer.text = f"{found} {how_it_was_read(walk)}".strip() + _passed_over(unchecked)
        return answer

    def _plan(self, walk: Walk) -> dict[str, Any]:
        return plan_for(walk, self._view, self._repertoire.vocabulary) or {}

    def _as_suggestions(self, walks: Sequence[Walk]) -> Iterator[Suggestion]:
        for walk in walks:
            if plan := self._plan(walk):
                yield Suggestion(question=as_a_question(walk), tool="follow", arguments=plan)

    def _corrections(self, parse: Parse, steps: Sequence[Step]) -> Iterator[Suggestion]:
        """For a name that wasn't resolved, unless one call would cover only part of the question."""
        unresolved = [name for name in parse.names.values() if meant_by(name) is None]
        if len(unresolved) == len(steps) == 1:
            [name], [step] = unresolved, steps
            has_every_name = not parse.listed or "entities" in step.arguments or "target" in step.arguments
            if has_every_name and (step.tool != "follow" or "steps" in step.arguments):
                yield from with_each_candidate(self._repertoire, parse.question.text, name.text, step)

    def _remember(self, text: str) -> Answer:
        if not self._may_remember:
            return Answer(outcome="refused", text="You have no tool to remember that with.")
        if _PREFERENCE.match(text):
            return _answer_of(self._toolbox, "remember", {"text": text, "kind": "preference"})
        name: Mention | None = next(iter(Decision(self._repertoire, text).parse.names.values()), None)
        about = {"entity": argument_for(self._view, name)} if name else {}
        answer = _answer_of(self._toolbox, "remember", about | {"text": text})
        answer.suggestions = best_of(next_questions(self._repertoire, answer.steps))
        return answer


def _answer_of(toolbox: Toolbox, tool: str, arguments: dict[str, Any]) -> Answer:
    steps = run_call(toolbox, tool, arguments)
    return Answer(
        outcome=steps[-1].result.outcome, text=in_plain_words(toolbox.sentence(steps[-1].result)), steps=steps
    )


def _passed_over(words: Sequence[str]) -> str:
    return f" I took no account of {quoted_words(list(words))}." if words else ""


def _respellings(parse: Parse) -> str:
    respelt = [
        (name.text, ref.name) for name in parse.names.values() if name.respelt and (ref := meant_by(name))
    ]
    return "".join(f" I took {typed!r} to mean {name}." for typed, name in respelt)
