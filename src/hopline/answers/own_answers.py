"""Answers that Hopline writes itself, from the results alone."""

from __future__ import annotations

from collections.abc import Sequence

from hopline.answers.caveats import caveats_of, plain_sentence, with_caveats
from hopline.answers.conclusion import decisive, outcome_of, query_of
from hopline.answers.passages import passages_in
from hopline.core.results import Answer, Statement, Step
from hopline.tools.toolbox import Toolbox

NOTHING_LOOKED_UP = "Nothing was looked up in the graph, so there is no answer to give."


def answer_from(steps: Sequence[Step], toolbox: Toolbox) -> Answer:
    """What the steps establish, with its statements and caveats. It goes out where a model's reply can't."""
    sentences = dict.fromkeys(plain_sentence(step.result, toolbox) for step in decisive(steps))
    text = " ".join(sentences) or NOTHING_LOOKED_UP
    answer = Answer(outcome=outcome_of(steps), text=text, steps=list(steps), query=query_of(steps))
    return completed(answer, toolbox)


def completed(answer: Answer, toolbox: Toolbox) -> Answer:
    """Gives a text that Hopline wrote its caveats, in place of the hints for a program, and its statements."""
    answer.caveats = caveats_of(answer.steps, toolbox)
    text = answer.text
    for step in decisive(answer.steps):
        if step.result.hint and step.result.hint not in " ".join(answer.caveats):
            text = text.replace(f" {step.result.hint}", "")
    answer.text = with_caveats(text, answer.caveats)
    answer.statements = rendered(answer.text)
    return answer


def rendered(text: str) -> list[Statement]:
    return [Statement(text=text[slice(*each.span)], status="rendered") for each in passages_in(text)]
