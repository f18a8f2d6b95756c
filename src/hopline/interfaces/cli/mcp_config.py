"""The snippet that starts `hopline mcp` from an MCP client, which may run it in any folder and with a bare PATH."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from hopline.graph.config import DEFAULT_FILE, Config
from hopline.graph.location import DEFAULT_STORE
from hopline.interfaces.cli.invocation import Invocation


def client_config(
    invocation: Invocation, config: Config, tools: Sequence[str], **switches: bool
) -> dict[str, Any]:
    """The same invocation, with all that it took from its folder and its environment spelt out."""
    graphs = invocation.graph or list(filter(None, [os.environ.get("HOPLINE_GRAPH")]))
    if not (graphs or config.graph):
        graphs = [DEFAULT_STORE]
    anchored = Config(graph=tuple(graphs), pack=invocation.pack).anchored(Path.cwd())
    config_file = invocation.config or DEFAULT_FILE

    options = asdict(invocation) | {
        "graph": list(anchored.graph),
        "pack": anchored.pack,
        "config": config_file.resolve() if config_file.is_file() else None,
        "tool": list(tools),
        **{name: True for name, is_on in switches.items() if is_on},
    }
    options["as"] = options.pop("principal")
    del options["as_json"]
    # -P keeps a file in the client's folder from being imported in place of one of ours.
    arguments = ["-P", "-m", "hopline", "mcp", *_as_flags(options)]
    return {"mcpServers": {"hopline": {"command": sys.executable, "args": arguments}}}


def _as_flags(options: Mapping[str, Any]) -> Iterator[str]:
    for name, value in options.items():
        flag = name.replace("_", "-")
        if isinstance(value, bool):
            yield f"--{flag}" if value else f"--no-{flag}"
        elif value is not None:
            for each in value if isinstance(value, list) else [value]:
                yield from (f"--{flag}", str(each))
