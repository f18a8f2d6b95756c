"""`serve`, `mcp` and `token`."""

import json
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

import typer

from hopline.core.errors import HoplineError
from hopline.graph.internals import runtime_of
from hopline.interfaces.cli.invocation import Invocation, print_error, print_json

if TYPE_CHECKING:
    from hopline.graph.graph import Graph

MoreTools = Annotated[
    list[str] | None,
    typer.Option(
        "--tool", metavar="TOOL", help="Offer this over MCP too, beside the pack's choice. May repeat."
    ),
]
OfferCypher = Annotated[bool, typer.Option("--cypher", help="Offer the cypher tool to a model.")]
Compact = Annotated[
    bool, typer.Option("--compact", help="Keep MCP's structured results within agent.result_tokens too.")
]


def serve(
    invocation: Invocation,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Any but loopback needs tokens.")
    ] = "127.0.0.1",
    port: Annotated[
        int, typer.Option(metavar="NUMBER", min=0, max=65_535, help="0 takes a free one.")
    ] = 8000,
    model: Annotated[
        str | None, typer.Option("--model", metavar="MODEL", help="Answers questions. [default: the router]")
    ] = None,
    tools: MoreTools = None,
    cypher: OfferCypher = False,
    compact: Compact = False,
    sync: Annotated[
        str | None, typer.Option(metavar="EVERY", help="Load the sources again this often, such as 5m.")
    ] = None,
) -> None:
    """Serve the web page, the HTTP API and MCP."""
    from hopline.interfaces.http.heap import share_one_heap

    share_one_heap()
    from hopline.interfaces.http import listener
    from hopline.interfaces.http.periodic_sync import syncing

    def announce(url: str) -> None:
        access = listener.who_may_call(graph)
        lines = (
            f"Web page  {url}/\nHTTP API  {url}/openapi.json\nMCP       {url}/mcp\nOpen to   {access}\n"
            "Press Ctrl+C to stop."
        )
        print(json.dumps({"url": url, "access": access}) if invocation.as_json else lines, flush=True)

    with (
        _connect(invocation, cypher=cypher, model=model) as graph,
        syncing(graph, sync),
        suppress(KeyboardInterrupt),
    ):
        listener.serve(graph, host, port, tools or (), announce, compact=compact)


def mcp(
    invocation: Invocation,
    tools: MoreTools = None,
    cypher: OfferCypher = False,
    compact: Compact = False,
    print_config: Annotated[
        bool,
        typer.Option("--print-config", help="Print a client's configuration that works from any folder."),
    ] = False,
) -> None:
    """Serve the tools to an MCP client.

    It speaks over standard input and output.
    """
    with _connect(invocation, cypher=cypher) as graph, suppress(KeyboardInterrupt):
        # A graph that can't be read, or an unknown tool, is an error now and not at the client's first call.
        toolbox = runtime_of(graph).toolbox()
        toolbox.offered(tools or ())
        if cypher and "cypher" not in {tool.name for tool in toolbox.permitted()}:
            print_error("cypher isn't offered: this principal's `tools` doesn't name it.", "warning")
        if print_config:
            from hopline.interfaces.cli.mcp_config import client_config

            print_json(
                client_config(
                    invocation, runtime_of(graph).config, tools or (), cypher=cypher, compact=compact
                )
            )
        else:
            from hopline.interfaces.mcp.server import serve_stdio

            serve_stdio(graph, tools or (), compact=compact)


def token(
    invocation: Invocation,
    name: Annotated[str, typer.Argument(metavar="NAME", help="What to list it under, such as ci or alice.")],
    owner: Annotated[bool, typer.Option("--owner", help="It sees and may do everything.")] = False,
) -> None:
    """Make a bearer token for 'hopline serve'.

    Say whom it is for, with --as PRINCIPAL or --owner.
    """
    from hopline.engines.tenant import checked_name
    from hopline.graph.config import load_config
    from hopline.interfaces.http.bearer_tokens import hash_of, new_token

    if owner == (invocation.principal is not None):
        raise HoplineError("Say whom the token is for, with either --as PRINCIPAL or --owner.")
    config = load_config(invocation.config)
    if name in config.tokens:
        raise HoplineError(f"The configuration already has a token '{name}'. Remove it first to replace it.")
    caller = config.caller(invocation.principal, invocation.tenant or config.tenant)
    secret = new_token()
    holder = {"owner": True} if owner else {"principal": caller.name}
    entry = {"hash": hash_of(secret), **holder, "tenant": checked_name(caller.tenant)}
    if invocation.as_json:
        print_json({"token": secret, "tokens": {name: entry}})
        return
    import yaml

    section = yaml.safe_dump({"tokens": {name: entry}}, sort_keys=False)
    print(f"Give this to its holder. It is shown once, and stored nowhere:\n\n{secret}\n")
    print(f"Add this to the configuration, and restart the service:\n\n{section}", end="")


def _connect(invocation: Invocation, **flags: object) -> "Graph":
    """A flag that is left out leaves the configuration's setting as it is."""
    return invocation.connect(**{name: value for name, value in flags.items() if value})
