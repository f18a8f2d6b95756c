"""The MCP server. It is the same over both transports, which differ only in how they know the caller."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Sequence
from importlib.metadata import version
from typing import Any, TypeVar

import mcp_types as types
from mcp import MCPError
from mcp.server import Server, ServerRequestContext
from mcp.server.apps import EXTENSION_ID, client_supports_apps
from mcp.server.context import CallNext, HandlerResult
from mcp.server.stdio import stdio_server

from hopline.core.errors import HoplineError
from hopline.graph.graph import Graph
from hopline.graph.internals import runtime_of
from hopline.interfaces.mcp.handlers import PROMPT, Desk
from hopline.interfaces.requester import Requester
from hopline.interfaces.threads import allow_threads, in_thread

T = TypeVar("T")
Context = ServerRequestContext[Any]


def build_server(desk_of: Callable[[Context], Desk]) -> Server[Any]:
    """`desk_of` gives the handlers of the caller that a request is from."""

    async def at_desk(context: Context, work: Callable[[Desk], T]) -> T:
        desk = desk_of(context)
        try:
            return await in_thread(lambda: work(desk))
        except HoplineError as error:
            raise MCPError(types.INTERNAL_ERROR, desk.requester.explain(error)) from None

    async def list_prompts(context: Context, params: object) -> types.ListPromptsResult:
        return types.ListPromptsResult(prompts=[PROMPT])

    async def list_templates(context: Context, params: object) -> types.ListResourceTemplatesResult:
        return types.ListResourceTemplatesResult(resource_templates=[])

    async def add_instructions(ctx: Context, call_next: CallNext) -> HandlerResult:
        """The SDK has one text for all callers, and ours holds the prompt of the caller's pack."""
        result = await call_next(ctx)
        if ctx.method in ("initialize", "server/discover") and isinstance(result, dict):
            return result | {"instructions": await at_desk(ctx, Desk.instructions)}
        return result

    server: Server[Any] = Server(
        "hopline",
        version=version("hopline"),
        # No argument is mirrored in a header. Without this the SDK lists the tools before each call to find out.
        get_tool_input_schema=lambda name: None,
        on_list_tools=lambda context, params: at_desk(context, Desk.list_tools),
        on_call_tool=lambda context, params: at_desk(
            context,
            lambda desk: desk.call_tool(params.name, params.arguments or {}, may_draw=_may_draw(context)),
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
    server.middleware.append(add_instructions)
    server.extensions[EXTENSION_ID] = {}
    return server


def _may_draw(context: Context) -> bool:
    """Over HTTP we keep no session, so we can't tell what a client said only in its handshake."""
    return context.session.client_capabilities is None or client_supports_apps(context)


def serve_stdio(graph: Graph, more_tools: Sequence[str], *, compact: bool = False) -> None:
    """Serves until standard input closes."""
    desk = Desk(Requester(runtime_of(graph)), more_tools, compact)
    server = build_server(lambda context: desk)

    async def serve() -> None:
        allow_threads(runtime_of(graph).config.server.concurrent_requests)
        # Meanwhile the SDK points standard output at standard error, so no stray print reaches the client.
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    asyncio.run(serve())
