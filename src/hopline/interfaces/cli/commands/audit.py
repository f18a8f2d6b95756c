"""`audit`."""

import json
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated, Any

import typer

from hopline.core.errors import HoplineError
from hopline.graph.internals import runtime_of
from hopline.interfaces.cli.invocation import Invocation, print_json, printable

if TYPE_CHECKING:
    from hopline.audit.log_search import Entry

_COMMON_FIELDS = ("time", "event", "tenant", "principal", "holder", "run", "question", "write", "begun")


def audit(
    invocation: Invocation,
    run: Annotated[
        str | None, typer.Option(metavar="ID", help="Show one run as a trace; 'last' is the latest.")
    ] = None,
    principal_name: Annotated[
        str | None, typer.Option("--principal", metavar="NAME", help="Only this principal's lines.")
    ] = None,
    tool: Annotated[str | None, typer.Option(metavar="NAME", help="Only calls of this tool.")] = None,
    outcome: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only this outcome, such as refused.")
    ] = None,
    event: Annotated[str | None, typer.Option(metavar="KIND", help="Such as call, answer or review.")] = None,
    entity: Annotated[
        str | None, typer.Option(metavar="ID", help="Only calls that returned this id or key.")
    ] = None,
    since: Annotated[str | None, typer.Option(metavar="WHEN", help="Such as 6h, 7d or 2026-03-01.")] = None,
    limit: Annotated[int, typer.Option(min=0, help="How many of the latest entries; 0 for all.")] = 100,
) -> None:
    """Show who asked what, and what they were given."""
    from hopline.audit.log_search import search

    with invocation.connect() as graph:
        log, caller = runtime_of(graph).trail.log, runtime_of(graph).caller()
    fields = {
        "tenant": invocation.tenant,
        "principal": principal_name,
        "tool": tool,
        "outcome": outcome,
        "event": event,
    }
    if run == "last":
        run = next((entry["run"] for entry in search(log, caller, fields, last=1)), None) or run
    entries = search(
        log, caller, fields | {"run": run}, entity=entity, since=_moment(since), last=limit or None
    )
    if run and not entries:
        raise HoplineError(f"{log.path} has no run '{run}'.")
    if invocation.as_json:
        print_json(entries)
    elif run:
        _show_trace(entries)
    elif entries:
        _show_table(entries)
    else:
        print(f"Nothing in {log.path} matches.")


def _moment(given: str | None) -> datetime | None:
    from hopline.core.filters import as_moment
    from hopline.traversal.plans.periods import duration

    try:
        return None if given is None else as_moment(given) or datetime.now(UTC) - duration(given)
    except ValueError:
        raise HoplineError(
            f"--since takes a duration such as 6h, or an ISO 8601 time, not '{given}'."
        ) from None


def _show_table(entries: list["Entry"]) -> None:
    from hopline.interfaces.cli.display import show_table

    rows = [
        {
            "time (UTC)": entry["time"][:19].replace("T", " "),
            "run": entry["run"],
            "tenant": entry["tenant"],
            "principal": _who(entry, "(owner)"),
            "what": _what(entry)[:80],
            "outcome": _outcome(entry),
        }
        for entry in entries
    ]
    show_table(rows)


def _show_trace(entries: list["Entry"]) -> None:
    first = entries[0]
    lines = [
        f"Run {first['run']}, by {_who(first, 'the owner')} on tenant {first['tenant']}, at {first['time']}"
    ]
    lines += [f"Question: {first['question']}"] if first["question"] else []
    for number, entry in enumerate(entries, 1):
        lines += ["", f"{number}. {_what(entry)}"]
        details = [
            _outcome(entry),
            entry.get("message"),
            entry.get("text"),
            ", ".join(entry.get("row_ids", ())),
        ]
        lines += [f"   {detail}" for detail in details if detail]
    print(printable("\n".join(lines)))


def _who(entry: "Entry", owner: str) -> str:
    principal: str = entry["principal"] or owner
    return f"{entry['holder']} as {principal}" if entry.get("holder") else principal


def _what(entry: "Entry") -> str:
    if entry["event"] == "answer":
        return f"answer by {entry['model'] or 'the router'}"
    name, fields = entry["event"], {key: value for key, value in entry.items() if key not in _COMMON_FIELDS}
    if name == "call":
        name, fields = entry["tool"], entry["arguments"]
    return " ".join([name, *(f"{key}={_word(value)}" for key, value in fields.items())])


def _outcome(entry: "Entry") -> str:
    parts = [entry.get("outcome")]
    if entry["event"] == "call":
        parts += [
            f"{entry['rows']} of {entry['total']} rows",
            entry["reason"],
            f"{entry['duration_ms']:.1f} ms",
        ]
    if entry["event"] == "answer":
        parts.append(
            "reply replaced" if entry["fallback"] else "grounded" if entry["grounded"] else "not grounded"
        )
    return ", ".join(filter(None, parts))


def _word(value: Any) -> str:
    return value if isinstance(value, str) and value.isprintable() and " " not in value else json.dumps(value)
