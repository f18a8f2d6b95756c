"""The options that every command shares, and how a command ends."""

import functools
import inspect
import json
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from hopline.core.errors import HoplineError, cure_for
from hopline.graph.internals import runtime_of

if TYPE_CHECKING:
    from hopline.graph.config import Config
    from hopline.graph.graph import Graph

UNANSWERED_STATUS = 1
ERROR_STATUS = 2
# What a shell reports for a program that SIGPIPE ended.
CLOSED_PIPE_STATUS = 141
RULE_FAILED_STATUS = 3
EXIT_STATUSES = {
    0: "The outcome is `answered`, `from_memory` or `not_in_graph`. The last may be a gap in the graph.",
    UNANSWERED_STATUS: "The outcome is `unknown_entity`, `ambiguous` or `refused`; or `sync` or `eval` fell short.",
    ERROR_STATUS: "Bad usage, a bad file, or an engine that can't be reached. In Python, a `HoplineError`.",
    RULE_FAILED_STATUS: "The change breaks a rule of `hopline risk`.",
    CLOSED_PIPE_STATUS: "The pipe that it wrote to was closed, as by `head`.",
}


@dataclass(frozen=True)
class Invocation:
    graph: Annotated[
        list[str] | None,
        typer.Option(
            "--graph",
            "-g",
            metavar="GRAPH",
            help="A store's folder, source files (repeat for each), demo:NAME or a server's URL. [default: .hopline]",
        ),
    ] = None
    config: Annotated[
        Path | None,
        typer.Option(
            "--config", metavar="FILE", help="The configuration. [default: hopline.yaml, if present]"
        ),
    ] = None
    pack: Annotated[str | None, typer.Option("--pack", metavar="PACK", help="A bundled pack or a file.")] = (
        None
    )
    tenant: Annotated[str | None, typer.Option("--tenant", metavar="NAME", help="Whose graph to use.")] = None
    principal: Annotated[
        str | None, typer.Option("--as", metavar="PRINCIPAL", help="See only what this principal may.")
    ] = None
    as_of: Annotated[
        str | None,
        typer.Option(
            "--as-of", metavar="WHEN", help="Read the graph as it was: at version 3, at a time, or 7d ago."
        ),
    ] = None
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON document.")] = False
    infer: Annotated[
        bool | None,
        typer.Option(
            "--infer/--no-infer",
            help="When files are read, add an edge where an address names a service. "
            "[default: on, but for a Compose or trace file by itself]",
            show_default=False,
        ),
    ] = None

    def configuration(self) -> "Config":
        from hopline.graph.config import DEFAULT_FILE, load_config

        misnamed = DEFAULT_FILE.with_suffix(".yml")
        if self.config is None and misnamed.is_file() and not DEFAULT_FILE.is_file():
            print_error(
                f"{misnamed} isn't read. Rename it to {DEFAULT_FILE}, or give it to --config.", "warning"
            )
        return load_config(self.config)

    def connect(self, **settings: Any) -> "Graph":
        """Open the graph. `settings` replace those of the configuration, and a mapping amends its section."""
        from hopline.graph.graph import Graph

        config = self.configuration()
        if self.infer is not None:
            settings["sources"] = settings.get("sources", {}) | {"infer": self.infer}
        for name, value in settings.items():
            if isinstance(value, dict):
                settings[name] = getattr(config, name).model_copy(update=value)
        graph = Graph(self.graph, config.model_copy(update=settings), self.pack, self.tenant, self.principal)
        for note in runtime_of(graph).location.notes:
            print_error(note, "warning")
        return graph if self.as_of is None else graph.as_of(self.as_of)


def command(function: Callable[..., None], *, reads: bool = False) -> Callable[..., None]:
    """Gives a command the shared options, as the `Invocation` that is its first parameter.

    Only one that `reads` the graph has --as-of.

    A `HoplineError`, or output that can't be written, becomes one message and exit status 2.
    """
    offered = inspect.signature(Invocation).parameters
    shared = {name: option for name, option in offered.items() if reads or name != "as_of"}
    own = list(inspect.signature(function, eval_str=True).parameters.values())[1:]

    @functools.wraps(function)
    def run(**options: Any) -> None:
        try:
            with _flushing():
                function(Invocation(**{name: options.pop(name) for name in shared}), **options)
        except BrokenPipeError:
            raise typer.Exit(CLOSED_PIPE_STATUS) from None
        except (HoplineError, OSError) as error:
            print_error(str(error))
            raise typer.Exit(ERROR_STATUS) from None
        except ImportError as error:
            print_error(f"{str(error).rstrip('.')}. {cure_for(error)}")
            raise typer.Exit(ERROR_STATUS) from None

    parameters = [each.replace(kind=inspect.Parameter.KEYWORD_ONLY) for each in (*own, *shared.values())]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in parameters}
    return run


@contextmanager
def _flushing() -> Iterator[None]:
    try:
        yield
    finally:
        try:
            sys.stdout.flush()
        except OSError:
            # Python would try again as it exits, and complain.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            raise


def print_json(value: Any) -> None:
    """A pydantic model, or JSON values. Escaped to ASCII, so that it survives any console."""
    print(json.dumps(value.model_dump(mode="json") if hasattr(value, "model_dump") else value, indent=2))


def print_error(message: str, kind: str = "error") -> None:
    print(f"hopline: {kind}: {printable(message)}", file=sys.stderr)


def printable(text: str) -> str:
    """Graph text with its control characters spelt out, so that it can't drive the terminal."""
    if text.isprintable():
        return text
    return "".join(each if each.isprintable() or each == "\n" else ascii(each)[1:-1] for each in text)


def exit_for(outcome: str) -> None:
    from hopline.core.results import UNANSWERED

    if outcome in UNANSWERED:
        raise typer.Exit(UNANSWERED_STATUS)
