"""Puts the service together: the gate, then the routes, MCP and the page."""

from __future__ import annotations

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from mcp.server.streamable_http_manager import StreamableHTTPASGIApp, StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from starlette.routing import Route
from starlette.types import ASGIApp

from hopline.core.cache import Cache
from hopline.core.errors import HoplineError
from hopline.graph.graph import Graph
from hopline.graph.internals import runtime_of
from hopline.interfaces.http import problems
from hopline.interfaces.http.callers import MCP_PATH, Callers
from hopline.interfaces.http.gate import Gate
from hopline.interfaces.http.openapi import document_for
from hopline.interfaces.http.routes import Admitted, ask_routes, proposal_routes, status_routes, tool_routes
from hopline.interfaces.http.sign_in import METADATA_PATH, public_url, resource_metadata
from hopline.interfaces.mcp.handlers import Desk
from hopline.interfaces.mcp.server import Context, build_server
from hopline.interfaces.threads import allow_threads, in_thread
from hopline.interfaces.web.page import add_page

_MOST_BUSY_CALLERS = 16


def build_app(
    graph: Graph, more_tools: Sequence[str] = (), hosts: Sequence[str] = (), *, compact: bool = False
) -> ASGIApp:
    """`more_tools` are offered over MCP beside the usual ones, and `hosts` answered to beside the configured."""
    settings, callers = runtime_of(graph).config.server, Callers(graph)
    mcp = _mcp(callers, more_tools, settings.max_body_bytes, compact=compact)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        allow_threads(settings.concurrent_requests * min(callers.most, _MOST_BUSY_CALLERS))
        async with mcp.run():
            yield

    app = FastAPI(
        title="Hopline",
        version=version("hopline"),
        summary="Answers about how things connect, with the hops that prove each one.",
        lifespan=lifespan,
        # FastAPI's own pages load scripts from a CDN, and its document is the same for every caller.
        openapi_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
        exception_handlers={
            RequestValidationError: problems.on_invalid_request,
            HoplineError: problems.on_failure,
            404: problems.on_no_route,
            405: problems.on_no_route,
        },
    )
    for routes in (tool_routes, ask_routes, proposal_routes, status_routes):
        app.include_router(
            routes.router, prefix="/v1", responses=problems.documented(400, 401, 413, 422, 429, 503)
        )
    app.router.routes.append(Route(MCP_PATH, StreamableHTTPASGIApp(mcp)))
    add_page(app)

    @app.head("/health", include_in_schema=False)
    @app.get("/health", tags=["graph"])
    async def alive() -> dict[str, str]:
        """Whether the process is up. It needs no token, and reads nothing."""
        return {"status": "ok"}

    @app.get("/openapi.json", include_in_schema=False)
    async def openapi(requester: Admitted) -> dict[str, Any]:
        return await in_thread(
            lambda: document_for(requester.toolbox(), app.openapi(), need_tokens=callers.need_tokens)
        )

    if oidc := runtime_of(graph).config.oidc:

        @app.get(METADATA_PATH, include_in_schema=False)
        @app.get(METADATA_PATH + MCP_PATH, include_in_schema=False)
        async def where_to_sign_in(request: Request) -> dict[str, Any]:
            resource = request.scope["path"].removeprefix(METADATA_PATH)
            return resource_metadata(oidc, public_url(oidc, request) + resource)

    return Gate(app, callers, {*settings.hosts, *hosts}, settings.max_body_bytes)


def _mcp(
    callers: Callers, more_tools: Sequence[str], max_body_bytes: int, *, compact: bool
) -> StreamableHTTPSessionManager:
    desks = Cache(callers.most)

    def desk_of(context: Context) -> Desk:
        assert context.request is not None
        requester = context.request.state.requester
        return desks.get(requester, lambda: Desk(requester, more_tools, compact))

    return StreamableHTTPSessionManager(
        build_server(desk_of),
        # With no sessions, each request is authorised by its own token, and an absent client holds no memory.
        stateless=True,
        # The gate has checked Host and Origin.
        security_settings=TransportSecuritySettings(enable_dns_rebinding_protection=False),
        max_request_body_size=max_body_bytes,
    )
