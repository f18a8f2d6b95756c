"""Makes the calls that a question asks for, and words the answer."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import product
from typing import Any

from hopline.core.errors import OutOfTime
from hopline.core.results import UNANSWERED, Answer, Step
from hopline.core.wording import listed
from hopline.questions.router.choosing import Choice
from hopline.questions.router.matching import Match
from hopline.questions.router.naming import argument_for, meant_by
from hopline.questions.router.parses import Parse, parses_of
from hopline.questions.router.plans import drawn, plan_for, said
from hopline.questions.router.refusals import order_in, refusal
from hopline.questions.router.signatures import repertoire
from hopline.questions.router.walks import MOST_LEGS, Walk
from hopline.text.words import words_in
from hopline.tools.narrower_retry import run_call
from hopline.tools.toolbox import Toolbox

MOST_WORDS, MOST_LETTERS = 120, 2_000
_MOST_READINGS = 5
_REMEMBER = re.compile(r"(?is)\s*(?:please,?\s+)?remember(?:\s+that\s+|\s*:\s*)(?P<text>[^?\s][^?]*)")
_PREFERENCE = re.compile(r"(?i)(?:i|we) (?:always |usually )?(?:prefer|like|want)\b")


def answer_question(toolbox: Toolbox, question: str, tools: Sequence[str] | None = None) -> Answer:
    """`tools` narrows the choice to those named. Only "remember that ..." calls one that writes."""
    try:
        return _Router(toolbox, question, tools).answer()
    except OutOfTime:
        return Answer(outcome="refused", text="The graph took too long to look up that question's words.")


def _left_out(words: Sequence[str]) -> str:
    quoted = [repr(word) for word in dict.fromkeys(words)]
    return f" I took no account of {listed(quoted, joiner='or')}." if quoted else ""


class _Router:
    def __init__(self, toolbox: Toolbox, question: str, names: Sequence[str] | None) -> None:
        self._toolbox, self._question, self._view = toolbox, question, toolbox.view()
        if names is not None:
            toolbox.offered(names)  # Raises where one is unknown.
        tools = [tool for tool in toolbox.permitted() if names is None or tool.name in names]
        self._usable = {tool.name for tool in tools}
        self._vocabulary, self._signatures = repertoire(self._view, tools, toolbox.pack)
        self._view.deadline.restart()

    def answer(self) -> Answer:
        question = self._question
        if len(question) > MOST_LETTERS or len(words_in(question)) > MOST_WORDS:
            return self._refusal(
                f"Without a model, I read at most {MOST_WORDS} words or {MOST_LETTERS:,} characters."
            )
        if note := _REMEMBER.fullmatch(question):
            return self._remember(note["text"].strip())
        choice = Choice(
            self._view, question, self._vocabulary, self._signatures, may_walk="follow" in self._usable
        )
        if verb := order_in(choice.parse, question):
            return self._refusal(f"I only answer questions about the graph, so I can't {verb} anything.")
        if choice.parse.asks_twice:
            return self._refusal("Without a model, I answer one question at a time.")
        if choice.parse.is_of_former_times:
            return self._refusal("The graph says how things are, and not how they used to be.")
        if choice.walk:
            return self._walk(choice.walk)
        if choice.match and choice.rival:
            tools = f"{choice.match.signature.tool.name} or for {choice.rival.signature.tool.name}"
            return self._refusal(f"That could be a question for {tools}, so please word it another way.")
        if choice.match:
            return self._call(choice.match)
        if miss := choice.near_miss:
            tool, conditions = miss.signature.tool.name, listed(miss.inexpressible, joiner="or")
            return self._refusal(f"The nearest tool is {tool}, but it can't take {conditions} into account.")
        return self._unanswered(choice.parse)

    def _call(self, match: Match) -> Answer:
        tool, looser = match.signature.tool.name, match.filling.otherwise
        steps, last = [], []
        for arguments in self._calls(match):
            steps += run_call(self._toolbox, tool, arguments)
            if looser and steps[-1].result.outcome == "not_in_graph":
                steps += run_call(self._toolbox, tool, arguments | looser)
            last.append(steps[-1].result)
        text = " ".join(map(self._toolbox.sentence, last))
        outcome = min((result.outcome for result in last), key=lambda outcome: outcome != "answered")
        if outcome not in UNANSWERED:
            text += _left_out(match.ignored)
        return Answer(outcome=outcome, text=text, steps=steps)

    def _calls(self, match: Match) -> list[dict[str, Any]]:
        """The arguments of each call: there is one for each name, where the tool takes one at a time."""
        choices: dict[str, list[Any]] = {}
        for name, mentions in match.filling.names.items():
            parameter = match.signature.parameters[name]
            labels = [parameter.label] if parameter.label else []
            if parameter.kind == "text":
                choices[name] = [each.text for each in mentions]
            elif parameter.many:
                choices[name] = [[argument_for(self._view, each, labels) for each in mentions]]
            else:
                # A name that can't be resolved stops the question, before any of the others is walked.
                unresolved = [each for each in mentions if meant_by(each, labels) is None]
                choices[name] = [
                    argument_for(self._view, each, labels) for each in unresolved[:1] or mentions
                ]
        return [
            dict(zip(choices, each, strict=True)) | match.filling.values
            for each in product(*choices.values())
        ]

    def _walk(self, walk: Walk) -> Answer:
        names = list(walk.parse.names.values())
        stopping = [each for each in names if not each.refs]
        if len({each.branches[0].reading.labels[0] for each in (walk, *walk.rivals)}) > 1:
            stopping += (each for each in names[:1] if meant_by(each) is None)
        if stopping:
            return self._alone("follow", {"start": stopping[0].text})
        if walk.rivals:
            readings = "".join(f"\n  {drawn(each)}" for each in (walk, *walk.rivals)[:_MOST_READINGS])
            text = f"I can read that in more than one way. Ask again with the one that you mean:{readings}"
            return Answer(outcome="refused", text=text, steps=self._explored(walk.parse))
        plan = plan_for(walk, self._view, self._vocabulary) or {}
        answer = self._alone("follow", plan)
        if answer.outcome not in UNANSWERED:
            found = said(walk, answer.steps[-1].result, answer.text)
            answer.text = f"{found} I read the question as: {drawn(walk, plan)}."
            answer.text += _left_out([word for each in walk.branches for word in each.reading.unchecked])
        return answer

    def _unanswered(self, parse: Parse) -> Answer:
        if negations := [repr(parse.terms[at].text) for at in parse.terms.places("not")]:
            return self._refusal(f"I can't take {listed(negations)} into account there.")
        strange = [
            repr(term.text) for term in parse.terms if term.meaningful and self._vocabulary.lacks(term)
        ]
        steps = self._explored(parse, depth=1 if strange else MOST_LEGS)
        if not steps or not steps[-1].result.rows:
            return self._refusal("I can't tell what that asks of the graph.")
        why = "No reading of that stands out."
        if strange:
            why = f"Nothing in the graph's schema matches {listed(strange, joiner='or')}."
        readings = "".join(f"\n  {row['sequence']}" for row in steps[-1].result.rows)
        return refusal(
            f"{why} These lead from {steps[0].arguments['entity']}:{readings}", self._signatures, steps
        )

    def _explored(self, parse: Parse, depth: int = MOST_LEGS) -> list[Step]:
        name = next(iter(parse.names.values()), None)
        if "explore" not in self._usable or name is None or meant_by(name) is None:
            return []
        arguments = {"entity": argument_for(self._view, name), "question": self._question}
        return run_call(self._toolbox, "explore", arguments | {"depth": depth, "limit": _MOST_READINGS})

    def _remember(self, text: str) -> Answer:
        if "remember" not in self._usable:
            return self._refusal("You have no tool to remember that with.")
        if _PREFERENCE.match(text):
            return self._alone("remember", {"text": text, "kind": "preference"})
        parses = sorted(parses_of(self._view.reader, text, self._vocabulary), key=lambda parse: parse.doubt)
        name = next((name for parse in parses for name in parse.names.values()), None)
        about = {"entity": argument_for(self._view, name)} if name else {}
        return self._alone("remember", about | {"text": text})

    def _alone(self, tool: str, arguments: dict[str, Any]) -> Answer:
        steps = run_call(self._toolbox, tool, arguments)
        return Answer(
            outcome=steps[-1].result.outcome, text=self._toolbox.sentence(steps[-1].result), steps=steps
        )

    def _refusal(self, why: str) -> Answer:
        return refusal(why, self._signatures)
