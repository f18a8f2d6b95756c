"""Earlier turns of a conversation, as messages.

They are rebuilt from the answers that went out, so a model never sees a reply that was rejected.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import count

from pydantic_ai.messages import (
    ModelMessage,
    ModelRequest,
    ModelResponse,
    TextPart,
    ToolCallPart,
    ToolReturnPart,
    UserPromptPart,
)

from hopline.agent.calls import as_evidence
from hopline.agent.request import Turn
from hopline.answers.conclusion import decisive
from hopline.core.results import Step

MOST_TURNS = 12
_TURNS_WITH_RESULTS = 3


def still_true(history: Sequence[Turn], version: int) -> list[list[Step]]:
    """For each recent turn, the steps that a follow-up may rest on: none, once the graph has changed."""
    turns = history[-MOST_TURNS:]
    return [
        [step for step in decisive(turn.answer.steps) if step.result.graph_version == version]
        if at >= len(turns) - _TURNS_WITH_RESULTS
        else []
        for at, turn in enumerate(turns)
    ]


def as_messages(history: Sequence[Turn], kept: Sequence[Sequence[Step]], tokens: int) -> list[ModelMessage]:
    messages: list[ModelMessage] = []
    refs = (f"r{number}" for number in count(1))
    for turn, steps in zip(history[-MOST_TURNS:], kept, strict=True):
        messages.append(ModelRequest([UserPromptPart(turn.question)]))
        for step in steps:
            call = f"earlier{len(messages)}"
            messages.append(ModelResponse([ToolCallPart(step.tool, step.arguments, call)]))
            text = as_evidence(step.result, tokens, ref=next(refs))
            messages.append(ModelRequest([ToolReturnPart(step.tool, text, call)]))
        messages.append(ModelResponse([TextPart(turn.answer.text)]))
    return messages
