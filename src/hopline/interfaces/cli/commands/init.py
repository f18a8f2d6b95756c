"""`init`."""

import shlex
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from hopline.core.errors import FileError, HoplineError
from hopline.graph.internals import runtime_of
from hopline.interfaces.cli.invocation import Invocation, print_json, printable

_USUAL_FILE = "pack.yaml"


def init(
    invocation: Invocation,
    file: Annotated[
        str | None,
        typer.Argument(
            metavar="FILE",
            help="Where to write it, or - to print it. Default: the --pack file, or pack.yaml.",
        ),
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace the file if it exists.")] = False,
) -> None:
    """Draft a pack from the graph's schema."""
    from hopline.packs.draft import draft_pack

    named = invocation.pack if invocation.pack and invocation.pack.endswith((".yaml", ".yml")) else None
    path = None if file == "-" else Path(file or named or _USUAL_FILE).expanduser()
    if path and path.exists() and not force:
        raise HoplineError(f"{path} exists already. Name another file, or replace it with --force.")
    # The configured pack may be the very file that is yet to be written.
    with replace(invocation, pack=None).connect(pack=None) as graph:
        toolbox = runtime_of(graph).toolbox()
        schema = toolbox.call("schema", {})
        if schema.outcome == "refused":
            raise HoplineError(schema.message)
        name = path.stem if path and path.name != _USUAL_FILE else Path.cwd().name or "pack"
        draft = draft_pack(name, toolbox.view().schema, toolbox.catalogue)
    if path:
        _write(path, draft.text)
    if invocation.as_json:
        print_json({"file": path and str(path), "tools": draft.tools, "pack": draft.text})
    elif path is None:
        print(draft.text, end="")
    else:
        graphs = [word for name in invocation.graph or () if "://" not in name for word in ("-g", name)]
        print(printable(f"Wrote {path} with these tools: {', '.join(draft.tools) or 'none'}."))
        print(
            printable(f"Edit it, then try: {shlex.join(['hopline', 'tools', *graphs, '--pack', str(path)])}")
        )


def _write(path: Path, text: str) -> None:
    from hopline.files.durable import replace_text

    try:
        replace_text(path, text)
    except OSError as error:
        raise FileError(path, f"It can't be written: {error.strerror}.") from None
