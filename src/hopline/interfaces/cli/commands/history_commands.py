"""`diff`, `versions` and `purge`."""

from typing import Annotated

import typer

from hopline.graph.internals import runtime_of
from hopline.interfaces.cli.invocation import Invocation, exit_for, print_json, printable

_WHEN = "A version's number, an ISO 8601 time, or how long ago, such as 7d."


def diff(
    invocation: Invocation,
    entity: Annotated[
        str | None, typer.Argument(metavar="ENTITY", help="Show only this entity and its edges.")
    ] = None,
    since: Annotated[
        str | None, typer.Option("--since", metavar="WHEN", help=f"{_WHEN} [default: one version back]")
    ] = None,
    until: Annotated[
        str | None, typer.Option("--until", metavar="WHEN", help="Written as --since is. [default: now]")
    ] = None,
    limit: Annotated[int, typer.Option("--limit", metavar="N", help="The most changes to list.")] = 200,
    offset: Annotated[int, typer.Option("--offset", metavar="N", help="How many to skip.")] = 0,
) -> None:
    """Show what was added, removed and changed.

    Try: hopline diff --since 7d
    """
    given = {"entity": entity, "since": since, "until": until, "limit": limit, "offset": offset}
    with invocation.connect() as graph:
        toolbox = runtime_of(graph).toolbox()
        result = toolbox.call(
            "graph_changes", {name: value for name, value in given.items() if value is not None}
        )
    if invocation.as_json:
        print_json(result)
    else:
        from hopline.interfaces.cli.display import show_result

        show_result(result, toolbox.sentence(result))
    exit_for(result.outcome)


def versions(invocation: Invocation) -> None:
    """List the kept versions, for --as-of and diff."""
    from hopline.interfaces.cli.display import show_table
    from hopline.traversal.version_lookup import shown_time

    with invocation.connect() as graph:
        rows = [
            {"version": each.number, "written_at": shown_time(each.written_at)} for each in graph.versions()
        ]
    if invocation.as_json:
        print_json(rows)
    else:
        show_table(rows)


def purge(
    invocation: Invocation,
    source: Annotated[
        str, typer.Argument(metavar="SOURCE", help="Its name or its file. It needn't still be loaded.")
    ],
) -> None:
    """Erase a source from the graph and its past.

    This can't be undone.
    """
    from hopline.core.phrases import counted

    with invocation.connect() as graph:
        report = graph.purge(source)
    if invocation.as_json:
        print_json(report)
    else:
        erased = f"Erased {report.source} from {counted(report.versions, 'version')}."
        print(printable(" ".join([erased, *report.warnings])))
