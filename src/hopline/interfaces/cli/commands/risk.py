"""`risk`."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hopline.core.errors import HoplineError, did_you_mean
from hopline.interfaces.cli.invocation import RULE_FAILED_STATUS, Invocation, print_json, printable

if TYPE_CHECKING:
    from hopline.risk.assessment import Assessment

_RULES = ("critical", "cycle", "dangling", "unowned")
_MOST_ROWS_SHOWN = 50
_SHOWN_AS_TABLES = ("edges_added", "edges_removed")


class CommentFormat(StrEnum):
    TEXT = "text"
    MARKDOWN = "markdown"


def risk(
    invocation: Invocation,
    base: Annotated[str, typer.Option("--base", metavar="REF", help="The branch that the change is for.")],
    head: Annotated[
        str | None, typer.Option("--head", metavar="REF", help="The change. [default: the working tree]")
    ] = None,
    fail_on: Annotated[
        list[str] | None,
        typer.Option(
            "--fail-on", metavar="RULE", help=f"Exit with 3 on: {', '.join(_RULES)}. Repeat for each."
        ),
    ] = None,
    format_: Annotated[
        CommentFormat, typer.Option("--format", help="markdown is a comment for a pull request.")
    ] = CommentFormat.TEXT,
    more_rules: Annotated[list[str] | None, typer.Argument(hidden=True, metavar="")] = None,
) -> None:
    """Say what a change puts at risk.

    -g is the repository, by default this folder. No store is needed. Try: hopline risk --base main
    """
    from hopline.graph.config import DEFAULT_FILE
    from hopline.packs.loader import load_pack
    from hopline.risk.assessment import RiskRequest, assess

    if more_rules and not fail_on:
        raise HoplineError(f"risk takes no argument such as '{more_rules[0]}'. Name the repository with -g.")
    folder, *others = invocation.graph or ["."]
    if others:
        raise HoplineError("risk compares two revisions of one repository. Give -g once.")
    config = invocation.configuration()
    pack = invocation.pack or config.pack
    request = RiskRequest(
        folder=Path(folder),
        base=base,
        head=head,
        fail_on=_rules([*(fail_on or ()), *(more_rules or ())]),
        forbidden=[*config.forbid, *(load_pack(pack, config.cypher_allow).forbidden if pack else ())],
        options=config.sources.model_copy(
            update={} if invocation.infer is None else {"infer": invocation.infer}
        ),
        caller=config.caller(invocation.principal, invocation.tenant),
        has_own_settings=(invocation.config or DEFAULT_FILE).resolve()
        == (Path(folder) / DEFAULT_FILE).resolve(),
    )
    assessment = assess(request)
    if invocation.as_json:
        print_json(assessment.result)
    elif format_ is CommentFormat.MARKDOWN:
        from hopline.risk.comment import comment

        print(comment(assessment), end="")
    else:
        _show(assessment)
    if assessment.failures:
        raise typer.Exit(RULE_FAILED_STATUS)


def _rules(given: list[str]) -> set[str]:
    """`--fail-on cycle dangling` and `--fail-on cycle,dangling` are as good as repeating the option."""
    rules = {rule.strip().lower() for text in given for rule in text.split(",")} - {""}
    if unknown := sorted(rules.difference(_RULES)):
        raise HoplineError(f"There is no rule '{unknown[0]}' to fail on. {did_you_mean(unknown[0], _RULES)}")
    return rules


def _show(assessment: "Assessment") -> None:
    from rich.text import Text

    from hopline.interfaces.cli.display import console, show_result
    from hopline.risk.rules import place_of
    from hopline.tools.sentences import marks_of

    result = assessment.result
    values = {"by_hops": result.values["by_hops"]}
    for name in _SHOWN_AS_TABLES:
        values[f"dependencies {name.removeprefix('edges_')}"] = [
            {"from": hop["source"], "to": hop["target"], "at": " ".join([place_of(hop), *marks_of(hop)])}
            for hop in result.values[name]
        ]
    rows = [{key: row[key] for key in row if key != "files_count"} for row in result.rows[:_MOST_ROWS_SHOWN]]
    show_result(result.model_copy(update={"rows": rows, "values": values}), assessment.sentence)
    screen = console()
    for title, style, findings in (
        ("warning", "yellow", assessment.warnings),
        ("fails", "red", assessment.failures),
    ):
        for finding in findings:
            screen.print(Text(printable(f"\n{title} ({finding.rule}): {finding.said()}"), style))
