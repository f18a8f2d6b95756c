"""The `hopline` command."""

from __future__ import annotations

import io
import pkgutil
import sys
from importlib import import_module
from typing import Annotated

import typer

from hopline.interfaces.cli import commands


def build_app() -> typer.Typer:
    app = typer.Typer(
        no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
    )
    app.callback()(_hopline)
    for module in pkgutil.iter_modules(commands.__path__):
        import_module(f"{commands.__name__}.{module.name}").register(app)
    return app


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        # A console that can't show a name mustn't stop the answer.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    build_app()(prog_name="hopline")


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

    Try: hopline ask "What breaks if redis goes down?" -g compose.yaml
    """
