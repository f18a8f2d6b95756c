"""Makes the calls that a question asks for, and words the answer."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice, product
from typing import Any

from hopline.core.errors import OutOfTime
from hopline.core.history import NoHistory
from hopline.core.names import NodeRef, fold
from hopline.core.phrases import listed
from hopline.core.results import UNANSWERED, Answer, Step, Suggestion
from hopline.questions.explore.readings import Leg
from hopline.questions.explore.search import Ends
from hopline.questions.mentions import Mention, argument_for, meant_by
from hopline.questions.parses import Parse
from hopline.questions.router.answer_sentences import on_call_said, sentence_for, shipped_by
from hopline.questions.router.askable_tools import Repertoire
from hopline.questions.router.decision import RouterDecision
from hopline.questions.router.intents import INTENTS
from hopline.questions.router.question_arguments import dates_taken
from hopline.questions.router.refusals import quoted_words, refusal, unanswerable
from hopline.questions.router.suggestions import (
    MOST_SUGGESTIONS,
    as_suggestion,
    best_of,
    first_questions,
    name_for,
    next_questions,
    walks_as_suggestions,
)
from hopline.questions.router.tool_choice import ToolChoice
from hopline.questions.walks.asked_walk import AskedWalk
from hopline.questions.walks.walk_plans import plan_for
from hopline.sources.vocabulary import OBSERVED_BY, SERVICE
from hopline.text.words import words_in
from hopline.tools.narrower_retry import run_call
from hopline.tools.toolbox import Toolbox

MOST_WORDS, MOST_LETTERS = 120, 2_000
_REMEMBER = re.compile(r"(?is)\s*(?:please,?\s+)?remember(?:\s+that\s+|\s*:\s*)(?P<text>[^?\s][^?]*)")
_PREFERENCE = re.compile(r"(?i)(?:i|we) (?:always |usually )?(?:prefer|like|want)\b")
# A second reading this likely is offered before any next question.
_WORTH_OFFERING = 0.1
# Where a call finds nothing, the arguments for a second try, and what to say if that finds something.
_WIDER: dict[str, tuple[dict[str, Any], str]] = {
    # A flight goes one way, but a road may be stored one way and driven both.
    "route": ({"direction": "both"}, " No route follows the arrows, so this one ignores them."),
    "changes": ({"window": "365d", "limit": 10}, " There was none in the last day."),
}


def answer_question(toolbox: Toolbox, question: str, tools: Sequence[str] | None = None) -> Answer:
    """`tools` narrows the choice to those named. Only "remember that ..." calls one that writes."""
    if tools is not None:
        toolbox.offered(tools)  # Raises where one is unknown.
    try:
        return _Router(toolbox, tools).answer(question)
    except OutOfTime:
        return Answer(outcome="refused", text="The graph took too long to look up that question's words.")


def answer_suggestion(toolbox: Toolbox, suggestion: Suggestion, tools: Sequence[str] | None = None) -> Answer:
    """Makes the call of a question that an earlier answer offered, and any others that its words ask for.

    No such call writes.
    """
    return _Router(toolbox, tools).take_up(suggestion)


class _Router:
    def __init__(self, toolbox: Toolbox, tools: Sequence[str] | None) -> None:
        self._toolbox, self._repertoire = toolbox, Repertoire(toolbox, tools)
        self._view = self._repertoire.view
        self._may_remember = any(
            tool.name == "remember" and (tools is None or tool.name in tools) for tool in toolbox.permitted()
        )
        self._view.deadline.restart()

    def answer(self, question: str) -> Answer:
        if not _can_be_read(question):
            limit = f"Without a model, I read at most {MOST_WORDS} words or {MOST_LETTERS:,} characters."
            return Answer(
                outcome="refused", text=limit, suggestions=best_of(first_questions(self._repertoire, None))
            )
        if note := _REMEMBER.fullmatch(question):
            return self._remember(note["text"].strip())
        return self._answer(RouterDecision(self._repertoire, question))

    def take_up(self, suggestion: Suggestion) -> Answer:
        if suggestion.tool not in self._repertoire.tools:
            return Answer(outcome="refused", text="None of your tools answers that.")
        if _can_be_read(suggestion.question):
            decision = RouterDecision(self._repertoire, suggestion.question)
            if (suggestion.tool, suggestion.arguments) in self._calls_of(decision):
                return self._answer(decision)
        answer = self._answer_of(suggestion.tool, suggestion.arguments)
        answer.suggestions = best_of(next_questions(self._repertoire, answer.steps), answer.steps)
        return answer

    def _answer(self, decision: RouterDecision) -> Answer:
        why = None if decision.intent == "outage" else unanswerable(decision.parse)
        if differences := self._which_difference(decision.parse):
            return differences
        if why or (chosen := decision.outcome) is None:
            refused = refusal(self._repertoire, decision, why)
            refused.suggestions = best_of(chain(self._by_values(decision), refused.suggestions))
            return refused
        if (
            decision.intent == "unaffected"
            and not isinstance(chosen, AskedWalk)
            and (observer := self._which_link(chosen.parse))
        ):
            return observer
        if decision.intent == "unaffected" and _is_a_bare_denial(chosen.parse):
            return self._which_denial(chosen.parse)
        if mistaken := self._package_for_a_service(chosen.parse):
            return mistaken
        answer = self._walk(chosen) if isinstance(chosen, AskedWalk) else self._call(chosen, decision)
        # The calls have used up the time that this view had.
        self._view.deadline.restart()
        if answer.outcome == "unknown_entity" and (meant := best_of(self._by_values(decision))):
            # Names that are only spelt alike would mislead beside these.
            answer.steps[-1].result.candidates, answer.suggestions = [], meant
            answer.text = self._toolbox.sentence(answer.steps[-1].result)
        elif answer.outcome in UNANSWERED:
            answer.suggestions = answer.suggestions or best_of(self._corrections(chosen.parse, answer.steps))
        else:
            answer.text += _respellings(chosen.parse)
        if not answer.suggestions:
            others = (each for each in decision.alternatives(_WORTH_OFFERING) if each.intent)
            offers = chain(
                filter(None, map(as_suggestion, others)), next_questions(self._repertoire, answer.steps)
            )
            answer.suggestions = best_of(offers, answer.steps)
        return answer

    def _call(self, choice: ToolChoice, decision: RouterDecision) -> Answer:
        try:
            toolbox = self._toolbox.as_of(choice.as_of) if choice.as_of else self._toolbox
        except NoHistory as problem:
            return refusal(self._repertoire, decision, str(problem))
        vocabulary = self._repertoire.vocabulary
        made = [run_call(toolbox, choice.tool.name, arguments) for arguments in choice.calls]
        notes = f" That is how the graph stood on {choice.as_of:%Y-%m-%d at %H:%M}." if choice.as_of else ""
        wider, note = _WIDER.get(choice.intent or "", ({}, ""))
        if (
            wider
            and len(made) == 1
            and made[0][-1].result.outcome == "not_in_graph"
            and not (choice.parse.period or choice.heading)
        ):
            # A longer window takes in the shorter, whose emptiness would be said twice.
            made[0] = made[0] * ("window" not in wider) + run_call(
                toolbox, choice.tool.name, choice.calls[0] | wider
            )
            notes += note * bool(made[0][-1].result.rows)
        outcomes = [steps[-1].result.outcome for steps in made]
        outcome = "answered" if "answered" in outcomes else outcomes[0]
        lines = [sentence_for(toolbox, vocabulary, steps[-1], choice.heading) for steps in made]
        if choice.tool.name == "path_between" and made[0][-1].result.values.get("direction") == "dependents":
            lines[0] = (
                "No, it is the other way round. " * (choice.parse.terms[0].kind in ("auxiliary", "be"))
                + lines[0]
            )
        if choice.holder:
            said_of = on_call_said if choice.intent == "wake" else shipped_by
            lines[0] = said_of(choice.holder, made[0][-1].result) + lines[0]
        if outcome not in UNANSWERED:
            lines[0] = choice.opening + lines[0]
            lines[-1] += notes + choice.note + _passed_over(choice.ignored)
            for name in INTENTS[choice.intent].along_with if choice.intent else ():
                if also := decision.chooser.by_intent(name, choice.parse, 1):
                    more = [run_call(toolbox, also.tool.name, arguments) for arguments in also.calls]
                    made += more
                    lines += (sentence_for(toolbox, vocabulary, steps[-1]) for steps in more)
        return Answer(outcome=outcome, text="\n".join(lines), steps=list(chain(*made)))

    def _walk(self, walk: AskedWalk) -> Answer:
        names = list(walk.parse.names.values())
        stopping = [each for each in names if not each.refs]
        if len({each.branches[0].reading.labels[0] for each in (walk, *walk.rivals)}) > 1:
            stopping += (each for each in names[:1] if meant_by(each) is None)
        if stopping:
            return self._answer_of("follow", {"start": stopping[0].text})
        if walk.rivals:
            readings = best_of(walks_as_suggestions(self._repertoire, [walk, *walk.rivals]))
            return Answer(
                outcome="refused", text="I can read that in more than one way.", suggestions=readings
            )
        answer = self._answer_of("follow", self._plan(walk))
        if answer.outcome not in UNANSWERED:
            answer.text += walk.note + dates_taken(walk.parse)
            answer.text += _passed_over([word for each in walk.branches for word in each.reading.unchecked])
        return answer

    def _plan(self, walk: AskedWalk) -> dict[str, Any]:
        return plan_for(walk, self._view, self._repertoire.vocabulary) or {}

    def _answer_of(self, tool: str, arguments: dict[str, Any]) -> Answer:
        steps = run_call(self._toolbox, tool, arguments)
        text = sentence_for(self._toolbox, self._repertoire.vocabulary, steps[-1])
        return Answer(outcome=steps[-1].result.outcome, text=text, steps=steps)

    def _calls_of(self, decision: RouterDecision) -> list[tuple[str, dict[str, Any]]]:
        chosen = decision.outcome
        if isinstance(chosen, AskedWalk):
            return [("follow", self._plan(chosen))]
        return [(chosen.tool.name, each) for each in chosen.calls] if chosen and not chosen.as_of else []

    def _corrections(self, parse: Parse, steps: Sequence[Step]) -> Iterator[Suggestion]:
        unresolved = next(
            (name for name in (*parse.names.values(), *parse.excluded) if not meant_by(name)), None
        )
        if unresolved and steps:
            ids = (each.id for each in steps[-1].result.candidates)
            yield from self._with_each(parse, unresolved, [self._view.resolve(each).ref for each in ids])

    def _by_values(self, decision: RouterDecision) -> Iterator[Suggestion]:
        """The same question about what has its unknown names in a property: AUS for "Austin"."""
        unknown = [name.text for name in decision.parse.names.values() if not name.refs]
        if self._repertoire.is_an_estate or not unknown:
            return
        for refs in islice(product(*map(decision.conditions.holders_of, unknown)), MOST_SUGGESTIONS):
            question = decision.parse.question.text
            for typed, ref in zip(unknown, refs, strict=True):
                question = question.replace(typed, name_for(self._repertoire, ref))
            yield from self._as_it_stands(question)

    def _with_each(self, parse: Parse, typed: Mention, candidates: Sequence[NodeRef]) -> Iterator[Suggestion]:
        """The same question, with each entity that an unknown or ambiguous name may have meant."""
        text, words = parse.question.text, parse.question.words
        before, after = text[: words[typed.span.first].start], text[words[typed.span.last - 1].end :]
        for name in (name_for(self._repertoire, each) for each in candidates):
            yield from self._as_it_stands(before + name + after, name)

    def _as_it_stands(self, question: str, about: str = "") -> Iterator[Suggestion]:
        """The question with its call, if it has one. Of several calls, that is the one `about` this name."""
        decision = RouterDecision(self._repertoire, question)
        calls = self._calls_of(decision)
        if calls and decision.outcome and all(map(meant_by, decision.outcome.parse.names.values())):
            tool, arguments = max(calls, key=lambda call: about in call[1].values())
            yield Suggestion(question=question, tool=tool, arguments=arguments)

    def _which_denial(self, parse: Parse) -> Answer:
        """What doesn't call X may still need it, and to mix the two up is to call something safe that isn't."""
        asked = parse.question.text.rstrip("?. ")
        readings = (f"{asked}, not even indirectly?", f"{asked} directly?")
        offers = chain(*map(self._as_it_stands, readings), first_questions(self._repertoire, None))
        why = "That could mean no dependency at all, or only no direct one."
        return Answer(outcome="refused", text=why, suggestions=best_of(offers)[: len(readings)])

    def _which_difference(self, parse: Parse) -> Answer | None:
        refs = list(filter(None, map(meant_by, parse.names.values())))
        if len(refs) != 2 or not parse.says("differ") or not self._repertoire.impact:
            return None
        one, other = (name_for(self._repertoire, ref) for ref in refs)
        readings = (
            f"What does {one} depend on that {other} doesn't?",
            f"What does {other} depend on that {one} doesn't?",
            f"What do {one} and {other} both depend on?",
        )
        offers = best_of(chain(*map(self._as_it_stands, readings)))
        why = "I can compare what they depend on, one way at a time."
        return Answer(outcome="refused", text=why, suggestions=offers) if offers else None

    def _which_link(self, parse: Parse) -> Answer | None:
        """To send telemetry is no dependency, so every sender would be listed as "not hooked up to" a collector."""
        if parse.says("fail", "spared") or OBSERVED_BY not in self._view.schema.types:
            return None
        for ref in filter(None, map(meant_by, parse.names.values())):
            if len(Ends(self._view, self._view.resolve(ref.id).node).of((Leg((OBSERVED_BY,), "in"),))):
                name = name_for(self._repertoire, ref)
                readings = (
                    f"Which services are not observed by {name}?",
                    f"What is unaffected if {name} fails?",
                )
                offers = best_of(chain(*map(self._as_it_stands, readings)))
                why = (
                    f"Services send telemetry to {name}, which isn't a dependency, so that could mean either."
                )
                return Answer(outcome="refused", text=why, suggestions=offers)
        return None

    def _package_for_a_service(self, parse: Parse) -> Answer | None:
        """Whoever says "redis is down" means some `redis-cart`, and not the client library called `redis`."""
        for name in (each for each in parse.names.values() if each.in_background and parse.says("fail")):
            reader = self._view.reader
            if services := reader.identify(reader.search(fold(name.text), SERVICE).nodes[:MOST_SUGGESTIONS]):
                meant = listed([each.name for each in services], joiner="or")
                text = f"No service is called {name.text!r}. Did you mean {meant}?"
                offers = best_of(self._with_each(parse, name, services))
                return Answer(outcome="unknown_entity", text=text, suggestions=offers)
        return None

    def _remember(self, text: str) -> Answer:
        if not self._may_remember:
            return Answer(outcome="refused", text="You have no tool to remember that with.")
        if _PREFERENCE.match(text):
            return self._answer_of("remember", {"text": text, "kind": "preference"})
        name: Mention | None = next(iter(RouterDecision(self._repertoire, text).parse.names.values()), None)
        about = {"entity": argument_for(self._view, name)} if name else {}
        answer = self._answer_of("remember", about | {"text": text})
        answer.suggestions = best_of(next_questions(self._repertoire, answer.steps))
        return answer


def _is_a_bare_denial(parse: Parse) -> bool:
    """ "What doesn't use X", with no word on how far to look, or on a failure."""
    is_settled = parse.depth or parse.says("fail", "spared") or parse.has_word("all", "need", "needs")
    return parse.has_only_real_names and parse.says("need") and not is_settled


def _can_be_read(question: str) -> bool:
    return len(question) <= MOST_LETTERS and len(words_in(question)) <= MOST_WORDS


def _passed_over(words: Sequence[str]) -> str:
    return f" I took no account of {quoted_words(list(words))}." if words else ""


def _respellings(parse: Parse) -> str:
    respelt = [
        (name.text, ref.name) for name in parse.names.values() if name.respelt and (ref := meant_by(name))
    ]
    return "".join(f" I took {typed!r} to mean {name}." for typed, name in respelt)
