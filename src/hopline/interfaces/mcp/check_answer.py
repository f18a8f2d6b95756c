"""`check_answer`: the grounding check for an outside agent, against the calls that it made."""

from __future__ import annotations

import os
import time
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

from pydantic import BaseModel, Field

from hopline.answers.conclusion import outcome_of
from hopline.answers.own_answers import answer_from
from hopline.answers.unchecked_marks import marked
from hopline.core.errors import Refusal
from hopline.core.results import Answer, Statement, Step
from hopline.tools.definition import Arguments
from hopline.tools.toolbox import Toolbox

NAME = "check_answer"
DESCRIPTION = (
    "Check your draft reply against the results of your calls, before the user sees it. "
    "It finds names, numbers and hops that contradict them. Give the user the `text` that it returns, which has the "
    "caveats and marks what wasn't checked. {{rID.total}} or {{rID.rows.name}}, where ID is a call id, is written out."
)
_NO_ANSWER = "No call gave an answer, so give the user the fallback as it is."
MOST_CALLS = 32
KEPT_SECONDS = 30 * 60


class CheckArguments(Arguments):
    answer: str = Field(min_length=1, description="The reply that you mean to give.")
    question: str = Field("", max_length=10_000, description="What the user asked.")
    calls: list[str] = Field(
        [],
        max_length=MOST_CALLS,
        description="The ids of the calls that it rests on. By default, those since the last answer that passed.",
    )


class Check(BaseModel):
    grounded: bool
    reasons: list[str]
    calls: list[str] = Field(description="The calls that it was checked against.")
    fallback: str | None = Field(description="If it failed, a reply that is built from the results.")
    text: str = Field(
        description="What to tell the user: your reply with its caveats and marks, or the fallback."
    )
    statements: list[Statement] = Field(description="All of that text, each rendered, matched or unchecked.")
    caveats: list[str] = Field(
        description="What is empty, cut, stale, unverified or inferred in the results."
    )


class Call(NamedTuple):
    id: str
    step: Step
    at: float
    round: int


class Ledger:
    """One caller's latest calls. A round of them ends with an answer that passes."""

    def __init__(self) -> None:
        self._calls: deque[Call] = deque(maxlen=MOST_CALLS)
        self._round = 0

    def add(self, step: Step) -> str:
        self._calls.append(call := Call(os.urandom(3).hex(), step, time.monotonic(), self._round))
        return call.id

    def end_round(self) -> None:
        self._round += 1

    def calls(self, ids: Sequence[str] = ()) -> list[Call]:
        """Those with these ids, or else the latest round."""
        oldest = time.monotonic() - KEPT_SECONDS
        kept = [call for call in self._calls.copy() if call.at > oldest]
        if not ids:
            return [call for call in kept if call.round == kept[-1].round]
        if unknown := set(ids) - {call.id for call in kept}:
            raise Refusal(f"Call '{min(unknown)}' isn't among your latest calls. Make it again.")
        return [call for call in kept if call.id in ids]


def check_answer(toolbox: Toolbox, ledger: Ledger, given: CheckArguments) -> Check:
    from hopline.grounding.check import check_reply

    calls = ledger.calls(given.calls)
    steps = [call.step for call in calls]
    refs = {f"r{call.id}": call.step for call in calls}
    verdict = check_reply(given.answer, given.question, steps, toolbox, refs=refs)
    checked = Answer(outcome=outcome_of(steps), text=given.answer, grounded=verdict.grounded, steps=steps)
    toolbox.trail.answer(toolbox.asking(given.question or None).caller, checked, reasons=verdict.reasons)
    if verdict.grounded:
        ledger.end_round()
    told = verdict if verdict.grounded else answer_from(steps, toolbox)
    return Check(
        grounded=verdict.grounded,
        reasons=[*verdict.reasons, *([_NO_ANSWER] if verdict.has_nothing_to_rest_on else [])],
        calls=[call.id for call in calls],
        fallback=None if verdict.grounded else told.text,
        text=marked(told.text, told.statements),
        statements=told.statements,
        caveats=told.caveats,
    )
