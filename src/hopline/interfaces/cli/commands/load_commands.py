"""`load`, `sync`, `sources` and `unload`."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from hopline.core.errors import HoplineError
from hopline.graph.internals import runtime_of
from hopline.interfaces.cli.invocation import UNANSWERED_STATUS, Invocation, print_json, printable

if TYPE_CHECKING:
    from hopline.graph.loads.reports import GraphDifference, LoadReport, SourceReport
    from hopline.sources.drift import Drift

_MOST_LINES = 12


def load(
    invocation: Invocation,
    paths: Annotated[
        list[str], typer.Argument(metavar="PATH...", help="Files, folders, URLs, or - for standard input.")
    ],
    name: Annotated[
        str | None, typer.Option("--name", metavar="NAME", help="What to call a URL or standard input.")
    ] = None,
    token_env: Annotated[
        str | None, typer.Option(metavar="VARIABLE", help="The variable that holds a URL's bearer token.")
    ] = None,
    render: Annotated[
        bool | None,
        typer.Option(
            "--render/--no-render",
            help="Run helm template and kubectl kustomize on charts and overlays.",
            show_default=False,
        ),
    ] = None,
    root: Annotated[
        Path | None,
        typer.Option(
            metavar="FOLDER",
            exists=True,
            resolve_path=True,
            help="How far up a Compose file's includes may reach.",
        ),
    ] = None,
    skip_bad_rows: Annotated[
        bool, typer.Option("--skip-bad-rows", help="Leave out rows with the wrong number of cells, or no id.")
    ] = False,
    timezone: Annotated[
        str | None, typer.Option(metavar="ZONE", help="The zone of times that have no offset.")
    ] = None,
    date_order: Annotated[str | None, typer.Option(metavar="dmy|mdy", help="How to read 03/04/2025.")] = None,
    decimal: Annotated[str | None, typer.Option(metavar="point|comma", help="The decimal mark.")] = None,
    encoding: Annotated[
        str | None, typer.Option(metavar="NAME", help="For files that are not Unicode. [default: cp1252]")
    ] = None,
    dependant: Annotated[
        str | None, typer.Option(metavar="parent|child", help="In a table of the two, which needs the other.")
    ] = None,
) -> None:
    """Read files and folders into the graph.

    The format is told from the content. Loading a file again replaces what it asserted before.
    """
    options = _checked(
        infer=invocation.infer,
        render=render,
        root=root and str(root),
        skip_bad_rows=skip_bad_rows or None,
        timezone=timezone,
        date_order=date_order,
        decimal=decimal,
        encoding=encoding,
        dependant=dependant,
    )
    with invocation.connect() as graph, _progress() as progress:
        report = graph.load(*paths, progress=progress, name=name, token_env=token_env, **options)
    _show_report(invocation, report)


def sync(invocation: Invocation) -> None:
    """Load every file, folder and URL again.

    Each keeps the options that it had. One that can't be read keeps its old facts and is reported as stale,
    with exit status 1.
    """
    from hopline.core.phrases import counted

    with invocation.connect() as graph, _progress() as progress:
        earlier = {source.name for source in graph.sources()}
        report = graph.sync(progress=progress)
    if invocation.as_json:
        print_json(report)
    else:
        checked = [source for each in report.loads for source in each.sources]
        print(f"Checked {counted(len(checked), 'source')}. The graph is at version {report.graph_version}.")
        for each in report.loads:
            _show_notes("New", [source.name for source in each.sources if source.name not in earlier], "bold")
            _show_notes("Removed", each.removed, "bold")
            _show_changes(each.changes)
            _show_notes("Warnings", each.warnings, "bold yellow")
        _show_notes("Can't be read again", report.left, "bold")
        _show_notes("Warnings", report.warnings, "bold yellow")
        _show_notes("Stale", [f"{name}, since {why}" for name, why in report.stale.items()], "bold yellow")
    if report.stale:
        raise typer.Exit(UNANSWERED_STATUS)


def sources(
    invocation: Invocation,
    drift: Annotated[
        bool, typer.Option("--drift", help="List traced calls that nothing declares, and the reverse.")
    ] = False,
) -> None:
    """List what was loaded, and when."""
    from hopline.graph.loads import stored_sources

    with invocation.connect() as graph:
        tenant = runtime_of(graph).owned_tenant("list sources")
        found = stored_sources.drift(tenant) if drift else stored_sources.list_sources(tenant)
    if not isinstance(found, list):
        (print_json if invocation.as_json else _show_drift)(found)
    elif invocation.as_json:
        print_json([source.model_dump(mode="json") for source in found])
    elif found:
        _show_table([_row(source) | {"loaded": f"{source.loaded_at:%Y-%m-%d %H:%M} UTC"} for source in found])
        _show_notes("Stale", [f"{one.name}, since {one.stale}" for one in found if one.stale], "bold yellow")
    else:
        print("Nothing is loaded.")


def unload(
    invocation: Invocation,
    names: Annotated[
        list[str],
        typer.Argument(metavar="SOURCE...", help="As 'hopline sources' lists them, or a folder of them."),
    ],
) -> None:
    """Take sources out. What other sources assert too stays."""
    with invocation.connect() as graph:
        report = graph.unload(*names)
    _show_report(invocation, report)


def _checked(**given: Any) -> dict[str, Any]:
    """The options that were set, checked as the configuration's are."""
    from pydantic import ValidationError

    from hopline.sources.options import ReadOptions

    try:
        options = ReadOptions(**{name: value for name, value in given.items() if value not in (None, "")})
    except ValidationError as error:
        problem = error.errors()[0]
        flag = str(problem["loc"][0]).replace("_", "-")
        raise HoplineError(f"--{flag}: {problem['msg'].removeprefix('Value error, ')}.") from None
    return options.model_dump(exclude_unset=True)


@contextmanager
def _progress() -> Iterator[Callable[[str], None]]:
    """A spinner with the current stage. It shows only on a terminal, and leaves nothing behind."""
    from rich.text import Text

    from hopline.interfaces.cli.display import console

    with console(stderr=True).status("Loading") as status:
        yield lambda stage: status.update(Text(printable(stage)))


def _row(source: "SourceReport") -> dict[str, Any]:
    return {"source": source.name, "format": source.format, "nodes": source.nodes, "edges": source.edges}


def _show_table(rows: list[dict[str, Any]]) -> None:
    from hopline.interfaces.cli.display import show_table

    show_table(rows)


def _show_report(invocation: Invocation, report: "LoadReport") -> None:
    if invocation.as_json:
        print_json(report)
        return
    from hopline.core.phrases import counted
    from hopline.sources.vocabulary import some

    def listed(counts: Mapping[str, int]) -> str:
        return printable(
            f": {some((f'{count:,} {name}' for name, count in counts.items()), 8)}" * bool(counts)
        )

    for line in report.found:
        print(printable(line))
    if report.sources or report.records:
        records = f" and {counted(report.records, 'record')}" if report.records else ""
        unchanged = f", {len(report.unchanged):,} unchanged" if report.unchanged else ""
        print(f"Loaded {counted(len(report.sources), 'source')}{records}{unchanged}.")
        # A repository may have hundreds of manifests, so only its largest sources are shown.
        largest = sorted(report.sources, key=lambda source: -(source.edges or 0))[:5]
        shown = (
            largest
            if report.found and len(report.sources) > _MOST_LINES
            else report.sources[: 3 * _MOST_LINES]
        )
        _show_table([_row(source) for source in shown])
        _show_rest(len(report.sources) - len(shown))
    _show_notes("Removed", report.removed, "bold")
    _show_changes(report.changes, is_first=report.graph_version == 1)
    print(f"The graph has {counted(report.nodes, 'node')}{listed(report.labels)}")
    print(f"          and {counted(report.edges, 'edge')}{listed(report.types)}")
    _show_notes("Assumed", report.assumed, "bold")
    # What was skipped for a reason goes before the files that are simply no source.
    _show_notes("Skipped", sorted(report.skipped, key=lambda note: note.endswith("not a source.")), "bold")
    _show_notes("Warnings", report.warnings, "bold yellow")


def _show_changes(changes: "GraphDifference", *, is_first: bool = False) -> None:
    """After a first load everything is new, so examples would say nothing."""
    from hopline.core.phrases import counted

    for change in ("added", "removed", "changed"):
        nodes, edges = getattr(changes.nodes, change), getattr(changes.edges, change)
        if parts := [
            counted(one.count, noun) for one, noun in ((nodes, "node"), (edges, "edge")) if one.count
        ]:
            print(f"{change.capitalize()} {' and '.join(parts)}{'.' if is_first else ':'}")
            for example in () if is_first else (*nodes.examples, *edges.examples):
                print(
                    f"  {printable(example if isinstance(example, str) else f'{example[0]} → {example[2]}')}"
                )
            _show_rest(
                0 if is_first else nodes.count + edges.count - len(nodes.examples) - len(edges.examples), ""
            )


def _show_notes(title: str, notes: list[str], style: str) -> None:
    from hopline.interfaces.cli.display import console

    if notes:
        console().print(f"{title} ({len(notes):,}):", style=style)
        for note in notes[:_MOST_LINES]:
            print(f"  {printable(note)}")
        _show_rest(len(notes) - _MOST_LINES)


def _show_rest(count: int, where: str = ", which --json lists") -> None:
    if count > 0:
        print(f"  and {count:,} more{where}")


def _show_drift(drift: "Drift") -> None:
    for title, found in (
        ("Seen in traces, and declared nowhere", drift.undeclared),
        ("Declared, and not seen in traces", drift.unobserved),
        ("Declared, with an end that is not traced", drift.untraced),
    ):
        print(f"{title}: {len(found):,}")
        if found:
            _show_table(
                [one.model_dump(exclude_none=True) | {"sources": ", ".join(one.sources)} for one in found]
            )
