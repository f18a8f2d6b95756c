"""Sends a question to a model, or to the router where there is none."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from hopline.core.results import Answer

if TYPE_CHECKING:
    from hopline.graph.graph import Graph, Who


def ask(
    graph: Graph, question: str, model: Any, tools: Sequence[str] | None, output_type: Any, principal: Who
) -> Answer:
    from hopline.router import answer_question

    toolbox = graph.toolbox(principal).asking(question)
    with toolbox.trail.span("invoke_agent", "hopline"):
        answer = answer_question(toolbox, question, tools)
        answer.run = toolbox.caller.run
        toolbox.trail.answer(toolbox.caller, answer)
    return answer


async def aask(
    graph: Graph, question: str, model: Any, tools: Sequence[str] | None, output_type: Any, principal: Who
) -> Answer:
    return await asyncio.to_thread(ask, graph, question, model, tools, output_type, principal)
