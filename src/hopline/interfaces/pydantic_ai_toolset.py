"""The graph's tools for a pydantic-ai agent of your own."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from pydantic_ai import RunContext
from pydantic_ai.toolsets import AbstractToolset

from hopline.agent.prompt import instructions
from hopline.agent.toolset import GraphToolset
from hopline.graph.graph import Graph
from hopline.graph.internals import runtime_of
from hopline.interfaces.frameworks import Asker, toolbox_finder
from hopline.interfaces.threads import in_thread


class _InstructingToolset(GraphToolset):
    async def get_instructions(self, ctx: RunContext[Any]) -> str:
        offered = await self.get_tools(ctx)
        question = ctx.prompt if isinstance(ctx.prompt, str) else ""
        return await in_thread(lambda: instructions(self.toolbox(ctx), question, offered))


def graph_toolset(
    graph: Graph, tools: Sequence[str] | None = None, *, principal: Asker = None, tenant: str | None = None
) -> AbstractToolset[Any]:
    """The graph's tools for a pydantic-ai agent, with the prompt that goes with them. It doesn't check the reply.

    Args:
        graph: An open graph.
        tools: The tools to offer. By default, the pack's choice.
        principal: Who is asking, or a function of the run's `deps` that says so.
        tenant: Whose graph to use.

    Example:
        >>> from pydantic_ai import Agent
        >>> from hopline.pydantic_ai import graph_toolset
        >>> agent = Agent(toolsets=[graph_toolset(graph)])
    """
    find = toolbox_finder(graph, principal, tenant)
    return _InstructingToolset(
        lambda ctx: find(ctx.deps), tools, result_tokens=runtime_of(graph).config.agent.result_tokens
    )
