"""Reads a question and its steps back out of an agent's messages."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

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
