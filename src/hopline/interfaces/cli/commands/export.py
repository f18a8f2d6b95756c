"""`export`."""

import io
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hopline.core.errors import FileError, HoplineError
from hopline.interfaces.cli.invocation import Invocation, print_json, printable

if TYPE_CHECKING:
    from hopline.core.results import Result


def export(
    invocation: Invocation,
    path: Annotated[
        Path | None,
        typer.Argument(metavar="PATH", help="A file, or for CSV a folder. [default: standard output]"),
    ] = None,
    format_: Annotated[
        str | None,
        typer.Option(
            "--format", metavar="FORMAT", help="jsonl, csv, graphml, mermaid or dot. [default: by PATH]"
        ),
    ] = None,
    result: Annotated[
        Path | None,
        typer.Option(
            "--result", metavar="FILE", help="Draw what 'call --json' or 'ask --json' wrote; - for a pipe."
        ),
    ] = None,
) -> None:
    """Write the graph out, or draw a result.

    JSON Lines holds the whole store, and 'hopline load' reads it back. CSV and GraphML hold the facts.
    """
    from hopline.graph import exports

    path = None if str(path) == "-" else path
    if path is None and invocation.as_json:
        raise HoplineError("With --json, standard output holds the report. Give a PATH for the export.")
    if path is None and isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    if result is not None:
        report = exports.draw(_results(result), path, format_)
    else:
        with invocation.connect() as graph:
            report = graph.export(path, format_)
    if invocation.as_json:
        print_json(report)
    elif path is not None:
        from hopline.core.phrases import counted

        sizes = f"{counted(report.nodes, 'node')} and {counted(report.edges, 'edge')}"
        records = f", with {counted(report.records, 'record')}," if report.records else ""
        print(printable(f"Wrote {sizes}{records} to {' and '.join(report.files)}."))


def _results(path: Path) -> "list[Result]":
    import json

    from hopline.core.results import Answer, Result
    from hopline.files.text import TextFile

    try:
        content = json.loads(sys.stdin.buffer.read() if str(path) == "-" else TextFile.of(path).read())
        if "steps" in content:
            return [step.result for step in Answer.model_validate(content).steps]
        return [Result.model_validate(content)]
    except (ValueError, TypeError, RecursionError):
        raise FileError(
            path, "This is not what 'hopline call --json' or 'hopline ask --json' writes."
        ) from None
