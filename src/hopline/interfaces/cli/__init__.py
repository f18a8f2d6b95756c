"""The `hopline` command."""

from __future__ import annotations

import atexit
import codecs
import gc
import io
import sys
from collections.abc import Callable, Mapping
from typing import Annotated

import typer

from hopline.interfaces.cli.commands import (
    ask,
    audit,
    call,
    export,
    history_commands,
    init,
    load_commands,
    review_commands,
    risk,
    serve,
)
from hopline.interfaces.cli.commands.eval import run_suite
from hopline.interfaces.cli.invocation import command

_COMMANDS: Mapping[str, Callable[..., None]] = {
    "ask": ask.ask,
    "call": call.call,
    "schema": call.schema,
    "tools": call.tools,
    "risk": risk.risk,
    "load": load_commands.load,
    "sync": load_commands.sync,
    "sources": load_commands.sources,
    "unload": load_commands.unload,
    "diff": history_commands.diff,
    "versions": history_commands.versions,
    "purge": history_commands.purge,
    "export": export.export,
    "init": init.init,
    "serve": serve.serve,
    "mcp": serve.mcp,
    "token": serve.token,
    "eval": run_suite,
    "audit": audit.audit,
}
_REVIEW_COMMANDS: Mapping[str, Callable[..., None]] = {
    "list": review_commands.list_proposals,
    "show": review_commands.show,
    "accept": review_commands.accept,
    "reject": review_commands.reject,
    "preferences": review_commands.preferences,
    "approve": review_commands.approve,
}
_READING = frozenset(
    {"ask", "call", "schema", "tools", "sources", "export", "diff", "init", "serve", "mcp", "eval"}
)
"""The commands that take --as-of."""
_OBJECTS_AT_START = 500_000
_IN_ASCII = str.maketrans({"→": "->", "←": "<-", "─": "-", "›": ">", "“": '"', "”": '"'})


def build_app() -> typer.Typer:
    app = _group(_COMMANDS)
    app.callback()(_hopline)
    app.add_typer(_group(_REVIEW_COMMANDS), name="review", help="Decide on proposed changes to the graph.")
    return app


def main() -> None:
    _collect_garbage_late()
    codecs.register_error("hopline", _in_ascii)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="hopline")
    build_app()(prog_name="hopline")


def _collect_garbage_late() -> None:
    """Imports make many objects and little garbage, and a short command needs no collection at its exit either."""
    usual = gc.get_threshold()

    def as_usual(phase: str, details: object) -> None:
        gc.set_threshold(*usual)
        gc.callbacks.remove(as_usual)

    gc.set_threshold(_OBJECTS_AT_START)
    gc.callbacks.append(as_usual)
    atexit.register(gc.freeze)


def _group(commands: Mapping[str, Callable[..., None]]) -> typer.Typer:
    group = typer.Typer(
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for name, function in commands.items():
        group.command(name)(command(function, reads=name in _READING))
    return group


def _in_ascii(error: UnicodeError) -> tuple[str, int]:
    """A console that can't show an arrow or a name mustn't stop the answer."""
    assert isinstance(error, UnicodeEncodeError)
    text = error.object[error.start : error.end]
    return text.translate(_IN_ASCII).encode("ascii", "backslashreplace").decode(), error.end


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"hopline {version('hopline')}")
        raise typer.Exit


def _hopline(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    """Ask how things connect, and get the hops that prove each answer.

    \b
    Options such as -g follow the command. Try a demo, then a file of your own:
      hopline ask "What breaks if kafka goes down?" -g demo:ops
      hopline serve -g compose.yaml
    """
