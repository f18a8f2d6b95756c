"""The MCP server. It is the same over both transports, which differ only in how they know the caller."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Sequence
from importlib.metadata import version
from typing import Any, TypeVar

import mcp_types as types
from mcp import MCPError
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server

from hopline.agent.prompt import RULES
from hopline.core.errors import HoplineError
from hopline.graph.graph import Graph
from hopline.interfaces.caller_context import Seat
from hopline.interfaces.mcp.handlers import CHECK_FIRST, PROMPT, Desk
from hopline.interfaces.threads import allow_threads, in_thread

T = TypeVar("T")
Context = ServerRequestContext[Any]


def build_server(desk_of: Callable[[Context], Desk], pack_prompt: str = "") -> Server[Any]:
    async def at_desk(context: Context, work: Callable[[Desk], T]) -> T:
        desk = desk_of(context)
        try:
            return await in_thread(lambda: work(desk))
        except HoplineError as error:
            raise MCPError(types.INTERNAL_ERROR, desk.seat.explain(error)) from None

    async def list_prompts(context: Context, params: object) -> types.ListPromptsResult:
        return types.ListPromptsResult(prompts=[PROMPT])

    async def list_templates(context: Context, params: object) -> types.ListResourceTemplatesResult:
        return types.ListResourceTemplatesResult(resource_templates=[])

    return Server(
        "hopline",
        version=version("hopline"),
        instructions="\n\n".join(filter(None, [RULES, pack_prompt.strip(), CHECK_FIRST])),
        # No argument is mirrored in a header. Without this the SDK lists the tools before each call to find out.
        get_tool_input_schema=lambda name: None,
        on_list_tools=lambda context, params: at_desk(context, Desk.list_tools),
        on_call_tool=lambda context, params: at_desk(
            context, lambda desk: desk.call_tool(params.name, params.arguments or {})
        ),
        on_list_resources=lambda context, params: at_desk(context, Desk.list_resources),
        on_read_resource=lambda context, params: at_desk(
            context, lambda desk: desk.read_resource(params.uri)
        ),
        on_list_resource_templates=list_templates,
        on_list_prompts=list_prompts,
        on_get_prompt=lambda context, params: at_desk(
            context, lambda desk: desk.get_prompt(params.name, params.arguments or {})
        ),
    )


def serve_stdio(graph: Graph, more_tools: Sequence[str]) -> None:
    """Serves until standard input closes. A graph that can't be read, or an unknown tool, is an error at once."""
    toolbox = graph.toolbox()
    toolbox.offered(more_tools)
    desk = Desk(Seat(graph), more_tools)
    server = build_server(lambda context: desk, toolbox.pack.prompt if toolbox.pack else "")

    async def serve() -> None:
        allow_threads(graph.config.server.concurrent_requests)
        # Meanwhile the SDK points standard output at standard error, so no stray print reaches the client.
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    asyncio.run(serve())
