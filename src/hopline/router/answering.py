"""Chooses between the tools and a walk, makes the calls, and words the answer."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

from hopline.core.errors import OutOfTime
from hopline.core.results import UNANSWERED, Answer, Step, Unresolved
from hopline.core.wording import listed
from hopline.language.words import words_in
from hopline.router.matching import Match, matches
from hopline.router.parses import Parse, parses_of
from hopline.router.plans import drawn, plan_for, said
from hopline.router.refusals import order_in, refusal
from hopline.router.signatures import repertoire
from hopline.router.walks import MOST_LEGS, Walk, WalkReader
from hopline.tools.toolbox import Toolbox
from hopline.traversal.explore.search import explicit_impact
from hopline.traversal.mentions import Mention

MOST_WORDS, MOST_LETTERS = 120, 2_000
_GOOD_ENOUGH = 0.58
_SETTLED = 0.78
_TOO_CLOSE = 0.015
# What a walk is worth against a tool's score. The graph's own name for a relation outweighs a built-in's synonym.
_WALK, _LITERAL_WALK, _UNSURE_WALK = 0.93, 1.02, 0.7
_MOST_WALKED_PARSES = 12
_MOST_READINGS = 5
_REMEMBER = re.compile(
    r"\s*(?:please\s+)?remember(?:\s+that\s+|\s*:\s*)(?P<text>\S.*?)\s*", re.IGNORECASE | re.DOTALL
)


def answer_question(toolbox: Toolbox, question: str, tools: Sequence[str] | None = None) -> Answer:
    """`tools` narrows the choice to those named. Only "remember that ..." calls one that writes."""
    router = _Router(toolbox, question, tools)
    try:
        return router.answer()
    except OutOfTime:
        return Answer(
            outcome="refused", text="The graph took too long to look up the names in that question."
        )


class _Router:
    def __init__(self, toolbox: Toolbox, question: str, names: Sequence[str] | None) -> None:
        self._toolbox, self._question, self._view = toolbox, question, toolbox.view()
        if names is not None:
            toolbox.offered(names)  # Raises where one is unknown.
        tools = [tool for tool in toolbox.permitted() if names is None or tool.name in names]
        self._usable = {tool.name for tool in tools}
        self._vocabulary, self._signatures = repertoire(self._view, tools, toolbox.pack)

    def answer(self) -> Answer:
        if len(self._question) > MOST_LETTERS or len(words_in(self._question)) > MOST_WORDS:
            return self._refusal(
                f"Without a model, I read questions of up to {MOST_WORDS} words and {MOST_LETTERS:,} characters."
            )
        if (note := _REMEMBER.fullmatch(self._question)) and "?" not in note["text"]:
            return self._remember(note["text"])
        self._view.deadline.restart()
        parses = parses_of(self._view.reader, self._question, self._vocabulary)
        impact = explicit_impact(self._view)
        found = [
            each for parse in parses for each in matches(parse, self._signatures, self._vocabulary, impact)
        ]
        found.sort(key=lambda match: -match.score)
        match = next((each for each in found if not each.inexpressible and each.score >= _GOOD_ENOUGH), None)
        worth, walk = self._best_walk(parses, match)
        chosen = walk.parse if walk else match.parse if match else parses[0]
        if verb := order_in(chosen, self._question):
            return self._refusal(f"I only answer questions about the graph, so I can't {verb} anything.")
        blocked = found[0] if found and found[0].inexpressible and found[0].score >= _GOOD_ENOUGH else None
        if walk:
            return self._walk(walk)
        if match and not (blocked and blocked.score > match.score + 0.1):
            return self._call(match, found)
        return self._unanswered(parses, found)

    def _best_walk(self, parses: Sequence[Parse], match: Match | None) -> tuple[float, Walk | None]:
        """The walk to take, if one reads better than the best tool."""
        best: tuple[float, Walk | None] = (
            match.score - 0.1 * bool(match.ignored) if match else _GOOD_ENOUGH,
            None,
        )
        if match and match.signature.from_pack and not match.ignored and match.score >= _SETTLED:
            # A pack's tool says more than a bare walk, so only the very name of a relation can outweigh it.
            best = (_WALK if match.score < _WALK else _LITERAL_WALK, None)
        if "follow" not in self._usable:
            return best
        reader = WalkReader(self._view, self._vocabulary)
        for parse in sorted(parses, key=lambda parse: parse.doubt)[:_MOST_WALKED_PARSES]:
            if _LITERAL_WALK - max(0, parse.doubt) > best[0] and (walk := reader.read(parse)):
                if match and walk.is_plain_dependence and len(walk.parse.names) <= len(match.parse.names):
                    continue
                worth = _UNSURE_WALK if walk.rivals else _LITERAL_WALK if walk.literal else _WALK
                if (
                    worth - max(0, parse.doubt) > best[0]
                    and plan_for(walk, self._view, self._name) is not None
                ):
                    best = (worth - parse.doubt, walk)
        return best

    def _call(self, match: Match, found: Sequence[Match]) -> Answer:
        tool, filling = match.signature.tool, match.filling
        rivals = [each for each in found if _is_a_rival(each, match)]
        if rivals:
            both = f"{tool.name} or for {rivals[0].signature.tool.name}"
            return self._refusal(f"That could be a question for {both}, so please word it another way.")
        choices: dict[str, list[Any]] = {}
        for name, mentions in filling.names.items():
            parameter = match.signature.parameters[name]
            labels = frozenset({parameter.label}) if parameter.label else None
            texts = [
                self._name(each, labels) if parameter.kind == "entity" else each.text for each in mentions
            ]
            choices[name] = [texts] if parameter.many else texts
        calls = [
            dict(zip(choices, each, strict=True)) | filling.values for each in product(*choices.values())
        ]
        # A name that can't be resolved stops the question, before any of the others is walked.
        calls = [each for each in calls if len(calls) > 1 and not self._resolves(each, choices)][:1] or calls
        steps = [self._step(tool.name, arguments) for arguments in calls]
        said_by = steps
        if filling.otherwise and steps[0].result.outcome == "not_in_graph":
            said_by = [self._step(tool.name, calls[0] | filling.otherwise)]
            steps = [*steps, *said_by]
        text = " ".join(self._toolbox.sentence(step.result) for step in said_by)
        outcomes = [step.result.outcome for step in said_by]
        outcome = "answered" if "answered" in outcomes else outcomes[0]
        if match.ignored and outcome not in UNANSWERED:
            text += f" I took no account of {listed([repr(word) for word in match.ignored], joiner='or')}."
        return Answer(outcome=outcome, text=text, steps=steps)

    def _walk(self, walk: Walk) -> Answer:
        names = list(walk.parse.names.values())
        unsettled = len({each.branches[0].reading.labels[0] for each in (walk, *walk.rivals)}) > 1
        if names and (
            unknown := next((each for each in names if not each.refs), names[0] if unsettled else None)
        ):
            return self._alone("follow", {"start": unknown.text})
        if walk.rivals:
            readings = "".join(f"\n  {drawn(each)}" for each in (walk, *walk.rivals)[:_MOST_READINGS])
            text = (
                f"I can read that in more than one way. Ask again with the relation that you mean:{readings}"
            )
            return Answer(outcome="refused", text=text, steps=self._explored(names))
        plan = plan_for(walk, self._view, self._name) or {}
        step = self._step("follow", plan)
        text = said(walk, step.result, self._toolbox.sentence(step.result))
        if step.result.outcome not in UNANSWERED:
            text += f" I read the question as: {drawn(walk, plan)}."
        return Answer(outcome=step.result.outcome, text=text, steps=[step])

    def _unanswered(self, parses: Sequence[Parse], found: Sequence[Match]) -> Answer:
        nearest = next(
            (each for each in found if each.inexpressible and each.score >= _GOOD_ENOUGH - 0.15), None
        )
        if nearest and not nearest.signature.missing:
            conditions = listed(nearest.inexpressible, joiner="or")
            return self._refusal(
                f"That is nearly a question for {nearest.signature.tool.name}, which can't take {conditions} into account."
            )
        parse = parses[0]
        strange = [
            repr(term.text) for term in parse.terms if term.meaningful and self._vocabulary.lacks(term)
        ]
        steps = self._explored(list(parse.names.values()), depth=1 if strange else MOST_LEGS)
        if not steps or not steps[0].result.rows:
            return self._refusal("I can't tell what that asks of the graph.")
        why = (
            f"Nothing in the graph's schema matches {listed(strange, joiner='or')}."
            if strange
            else "No reading of that stands out."
        )
        readings = "".join(f"\n  {row['sequence']}" for row in steps[0].result.rows)
        return refusal(
            f"{why} These lead from {steps[0].arguments['entity']}:{readings}", self._signatures, steps
        )

    def _explored(self, names: Sequence[Mention], depth: int = MOST_LEGS) -> list[Step]:
        if "explore" not in self._usable or not names or len(names[0].refs) != 1:
            return []
        arguments = {"entity": self._name(names[0], None), "question": self._question}
        return [self._step("explore", arguments | {"depth": depth, "limit": _MOST_READINGS})]

    def _remember(self, text: str) -> Answer:
        if "remember" not in self._usable:
            return self._refusal("You have no tool to remember that with.")
        parses = parses_of(self._view.reader, text, self._vocabulary)
        names = [name for parse in parses if parse.doubt < 0.05 for name in parse.names.values() if name.refs]
        if names and not re.match(r"(?i)(?:i|we) (?:prefer|like|want)\b", text):
            return self._alone("remember", {"entity": self._name(names[0], None), "text": text})
        return self._alone("remember", {"text": text, "kind": "preference"})

    def _name(self, mention: Mention, labels: frozenset[str] | None) -> str:
        """The plainest text that resolves to what was meant, or else what was typed, for the tool to refuse."""
        fitting = [ref for ref in mention.refs if labels is None or ref.label in labels]
        fitting = [ref for ref in fitting if mention.text in (ref.name, ref.key)] or fitting
        if len(fitting) != 1:
            return mention.text
        try:
            return fitting[0].name if self._view.resolve(fitting[0].name).ref == fitting[0] else fitting[0].id
        except Unresolved:
            return fitting[0].id

    def _resolves(self, arguments: Mapping[str, Any], names: Mapping[str, Any]) -> bool:
        try:
            return all(self._view.resolve(arguments[name]) for name in names)
        except Unresolved:
            return False

    def _alone(self, tool: str, arguments: dict[str, Any]) -> Answer:
        step = self._step(tool, arguments)
        return Answer(outcome=step.result.outcome, text=self._toolbox.sentence(step.result), steps=[step])

    def _step(self, tool: str, arguments: dict[str, Any]) -> Step:
        return Step(tool=tool, arguments=arguments, result=self._toolbox.call(tool, arguments))

    def _refusal(self, why: str) -> Answer:
        return refusal(why, self._signatures)


def _is_a_rival(other: Match, best: Match) -> bool:
    """Another tool that fits as well, where neither fits so well that the tie shows them to be alike."""
    return (
        other.signature is not best.signature
        and not other.inexpressible
        and best.score - _TOO_CLOSE < other.score < 0.85
        and not (other.signature.missing or best.signature.missing)
    )
