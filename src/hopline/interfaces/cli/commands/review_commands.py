"""`review`: a person decides on proposals and on inferred preferences."""

from typing import TYPE_CHECKING, Annotated

import typer

from hopline.interfaces.cli.invocation import Invocation, exit_for, print_json, printable

if TYPE_CHECKING:
    from hopline.graph.review_reports import Decision, ProposalReport

ProposalId = Annotated[str, typer.Argument(metavar="ID", help="From 'hopline review list'.")]
Reason = Annotated[str | None, typer.Option("--reason", metavar="TEXT", help="Kept with the decision.")]


def list_proposals(
    invocation: Invocation,
    everything: Annotated[bool, typer.Option("--all", help="Decided ones too.")] = False,
    limit: Annotated[int | None, typer.Option("--limit", metavar="N", help="The most to list.")] = None,
    offset: Annotated[int, typer.Option("--offset", metavar="N", help="How many to skip.")] = 0,
) -> None:
    """List the pending proposals.

    Those that are at odds stand side by side.
    """
    with invocation.connect() as graph:
        reports = graph.review().proposals(None if everything else "pending", limit=limit, offset=offset)
    if invocation.as_json:
        print_json([each.model_dump(mode="json") for each in reports])
    else:
        print("\n\n".join(map(_described, reports)) or "No proposal is waiting.")


def show(invocation: Invocation, proposal: ProposalId) -> None:
    """Show a proposal's evidence, and what it would change."""
    with invocation.connect() as graph:
        report = graph.review().show(proposal)
    if invocation.as_json:
        print_json(report)
    else:
        print(_described(report, in_full=True))


def accept(
    invocation: Invocation,
    proposal: ProposalId,
    reason: Reason = None,
    at_version: Annotated[
        int | None,
        typer.Option("--at-version", metavar="N", help="You have seen the changes up to this graph version."),
    ] = None,
) -> None:
    """Apply a proposal, unless what it names has changed."""
    with invocation.connect() as graph:
        _announce(invocation, graph.review().accept(proposal, reason=reason, at_version=at_version))


def reject(invocation: Invocation, proposal: ProposalId, reason: Reason = None) -> None:
    """Turn a proposal down."""
    with invocation.connect() as graph:
        _announce(invocation, graph.review().reject(proposal, reason=reason))


def preferences(invocation: Invocation) -> None:
    """List the inferred preferences that wait for approval."""
    with invocation.connect() as graph:
        rows = graph.review().preferences()
    if invocation.as_json:
        print_json(rows)
    else:
        lines = [_line(f"{row['id']}  {row['at'][:10]}  {row['owner']}: {row['text']}") for row in rows]
        print("\n".join(lines) or "No preference is waiting.")


def approve(
    invocation: Invocation,
    memory: Annotated[str, typer.Argument(metavar="ID", help="From 'hopline review preferences'.")],
) -> None:
    """Put an inferred preference in force."""
    with invocation.connect() as graph:
        row = graph.review().approve(memory)
    if invocation.as_json:
        print_json(row)
    else:
        print(_line(f"Approved {row['id']}: {row['text']}"))


def _announce(invocation: Invocation, decision: "Decision") -> None:
    if invocation.as_json:
        print_json(decision)
    else:
        print(_line(decision.message))
    exit_for(decision.outcome)


def _described(report: "ProposalReport", *, in_full: bool = False) -> str:
    found = " (found in the source)" if report.evidence_checked else ""
    fields = [
        ("proposed", f"{report.at:%Y-%m-%d %H:%M} UTC by {_origin(report.proposer, report.source)}"),
        *(("evidence", f"“{passage}”{found}") for passage in report.evidence),
        *(("effect", effect) for effect in report.effects),
        *(("conflict", conflict) for conflict in report.conflicts),
    ]
    for rival in report.rivals:
        by = _origin(rival.proposer, rival.source)
        fields.append(("at odds", f"{rival.id} ({rival.change} {rival.statement}) by {by}. {rival.why}"))
        fields += (("", f"“{passage}”") for passage in rival.evidence if in_full)
    if report.decided_at:
        why = f": {report.reason}" if report.reason else ""
        decider = f"{report.holder} ({report.decided_by})" if report.holder else report.decided_by
        fields.append((report.status, f"{report.decided_at:%Y-%m-%d %H:%M} UTC by {decider}{why}"))
    elif in_full:
        fields.append(("version", f"proposed against {report.expected_version}; now {report.graph_version}"))
    head = f"{report.id}  {report.status}  {report.change} {report.statement}"
    return "\n".join(map(_line, [head, *(f"  {name:9} {text}" for name, text in fields)]))


def _origin(proposer: str, source: str | None) -> str:
    return f"{proposer}, from {source}" if source else proposer


def _line(text: str) -> str:
    """A line break in a proposer's text could pass for a line of ours."""
    return printable(text).replace("\n", "\\n")
