"""Reads a question and its steps back out of an agent's messages."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import count

from langchain_core.messages import AIMessage, AnyMessage, HumanMessage, ToolMessage

from hopline.core.results import Result, Step


@dataclass
class Transcript:
    question: str = ""
    steps: list[Step] = field(default_factory=list)
    """The graph's calls since the question."""
    turns: list[list[Step]] = field(default_factory=list)
    """Those of each earlier question that made any."""
    other_results: list[str] = field(default_factory=list)
    """What the agent's other tools have returned since the question."""


def read_transcript(messages: Sequence[AnyMessage], ours: Collection[str]) -> Transcript:
    read, arguments = Transcript(), {}
    for message in messages:
        if isinstance(message, HumanMessage):
            read = Transcript(message.text, turns=[*read.turns, read.steps] if read.steps else read.turns)
        elif isinstance(message, AIMessage):
            arguments = {call["id"]: call["args"] for call in message.tool_calls}
        elif isinstance(message, ToolMessage) and message.name in ours and isinstance(message.artifact, dict):
            result = Result.model_validate(message.artifact)
            read.steps.append(
                Step(tool=result.tool, arguments=arguments.get(message.tool_call_id, {}), result=result)
            )
        elif isinstance(message, ToolMessage) and message.status == "success":
            read.other_results.append(message.text)
    return read


def with_refs(messages: Sequence[AnyMessage], ours: Collection[str]) -> list[AnyMessage]:
    """Gives each of the graph's results the name by which a reply may refer to it: r1, r2 and so on."""
    numbers = count(1)
    return [
        message.model_copy(update={"content": f'{message.text[:-1]},"ref":"r{next(numbers)}"}}'})
        if isinstance(message, ToolMessage) and message.name in ours and isinstance(message.artifact, dict)
        else message
        for message in messages
    ]
