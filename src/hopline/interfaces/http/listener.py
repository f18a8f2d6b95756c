"""Binds the service to an address, where that is safe, and runs it."""

from __future__ import annotations

import errno
import socket
from collections.abc import Callable, Sequence

import uvicorn
from starlette.types import ASGIApp

from hopline.core.errors import HoplineError, did_you_mean
from hopline.core.phrases import counted
from hopline.graph.graph import Graph
from hopline.graph.internals import runtime_of
from hopline.interfaces.http.app import build_app
from hopline.interfaces.http.host_checks import is_loopback

_SHUTDOWN_SECONDS = 5


def serve(
    graph: Graph,
    host: str,
    port: int,
    more_tools: Sequence[str],
    announce: Callable[[str], None],
    *,
    compact: bool = False,
) -> None:
    """Serves until it is interrupted. `announce` is given the URL once the port is open."""
    check_exposure(graph, host)
    _check_readable(graph, more_tools)
    app = build_app(graph, more_tools, [] if is_loopback(host) else [host.lower()], compact=compact)
    with listen(host, port) as listener:
        announce(f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}")
        server_for(app).run([listener])


def who_may_call(graph: Graph) -> str:
    """One line for the start-up message."""
    config, caller = runtime_of(graph).config, runtime_of(graph).caller()
    if not (config.tokens or config.oidc):
        rights = (
            f"principal '{caller.name}'" if caller.name else "the owner, who sees and may change everything"
        )
        return f"Anyone on this machine, as {rights}. No tokens are configured."
    holders = [f"holders of {counted(len(config.tokens), 'token')}"] if config.tokens else []
    people = [f"people who sign in at {config.oidc.issuer}"] if config.oidc else []
    return f"Only {' and '.join([*holders, *people])}."


def check_exposure(graph: Graph, host: str) -> None:
    config = runtime_of(graph).config
    if not (config.tokens or config.oidc) and (config.server.hosts or not is_loopback(host)):
        where = f"'{host}'" if not is_loopback(host) else "the names in server.hosts"
        raise HoplineError(
            f"Serving on {where} needs tokens, or anyone who can reach it could read the graph. "
            "Make one with 'hopline token'."
        )


def listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (while")[0]
        option = "--port" if error.errno in (errno.EADDRINUSE, errno.EACCES) else "--host"
        raise HoplineError(f"Can't listen on {host}, port {port}: {cause}. Try another {option}.") from None
    # Connections inherit this. Without it a reply's body waits some 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def server_for(app: ASGIApp) -> uvicorn.Server:
    config = uvicorn.Config(
        app,
        ws="none",
        lifespan="on",
        log_level="warning",
        server_header=False,
        # A header must never decide whether a caller is local.
        proxy_headers=False,
        timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
    )
    return uvicorn.Server(config)


def _check_readable(graph: Graph, more_tools: Sequence[str]) -> None:
    """A mistyped graph or tool is an error now, not at the first request. Other tenants may be loaded later."""
    runtime = runtime_of(graph)
    first = next(iter(runtime.config.tokens.values()), None)
    toolbox = runtime.toolbox(first.principal, first.tenant) if first else runtime.toolbox()
    toolbox.view()
    if unknown := [name for name in more_tools if name not in toolbox.catalogue]:
        raise HoplineError(
            f"There is no tool '{unknown[0]}' to offer. {did_you_mean(unknown[0], toolbox.catalogue)}"
        )
