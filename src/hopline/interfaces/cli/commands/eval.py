"""`eval`."""

import os
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from hopline.core.errors import FileError, HoplineError
from hopline.core.phrases import counted
from hopline.interfaces.cli.invocation import UNANSWERED_STATUS, Invocation, print_json, printable

if TYPE_CHECKING:
    from hopline.evaluation.report import Report, Score, TaskReport

_COUNTS = ("steps", "tokens", "duplicates", "leaks")


def run_suite(
    invocation: Invocation,
    suite: Annotated[str, typer.Argument(metavar="SUITE", help="A YAML file, or a bundled pack's name.")],
    model: Annotated[
        str | None, typer.Option("--model", metavar="MODEL", help="The model to test. With none, the router.")
    ] = None,
    least: Annotated[
        list[str] | None,
        typer.Option(
            "--min", metavar="[SCORE=]SHARE", help="Exit 1 below this, such as reading=0.9. May repeat."
        ),
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Also write the report as JSON.")
    ] = None,
    draft: Annotated[
        bool, typer.Option("--draft", help="Write SUITE from paths sampled in the graph.")
    ] = False,
    cases: Annotated[int, typer.Option("--cases", min=1, metavar="N", help="Questions to draft.")] = 20,
    seed: Annotated[int, typer.Option("--seed", metavar="N", help="Draft another sample.")] = 0,
) -> None:
    """Score an agent on a suite of questions, or draft one.

    Reading, planning, updates, permissions, recovery and memory are scored apart.
    """
    if draft:
        if model or least or output:
            raise HoplineError("--draft only writes the suite. Run it afterwards, with these options.")
        _draft(invocation, Path(suite), cases, seed)
        return
    from hopline.evaluation.runner import defaults_of, evaluate
    from hopline.evaluation.suite import load_suite
    from hopline.files.durable import replacing
    from hopline.interfaces.cli.display import console

    thresholds, own = dict(map(_threshold, least or ())), defaults_of(load_suite(suite))
    invocation = replace(
        invocation, graph=invocation.graph or list(own.graph), pack=invocation.pack or own.pack
    )
    with invocation.connect() as graph, console(stderr=True).status("Running") as status:

        def progress(task: "TaskReport") -> None:
            status.update(f"Done up to line {task.line}")

        report = evaluate(suite, graph, model=model, thresholds=thresholds, on_task=progress)
    # A run may have cost tokens, so neither a closed pipe nor a bad path may lose its report.
    try:
        (print_json if invocation.as_json else _show)(report)
    finally:
        if output:
            with replacing(output) as file:
                file.write(report.model_dump_json(indent=2) + "\n")
    if not report.passed:
        raise typer.Exit(UNANSWERED_STATUS)


def _draft(invocation: Invocation, path: Path, cases: int, seed: int) -> None:
    from hopline.evaluation.suite_draft import as_yaml, sampled_suite
    from hopline.files.durable import replacing

    if path.exists():
        raise FileError(path, "It already exists, and a draft replaces nothing. Name a new file.")
    with invocation.connect() as graph:
        suite = _subject(invocation, path.parent) | sampled_suite(graph, cases, seed)
    with replacing(path) as file:
        file.write(as_yaml(suite))
    count = len(suite["cases"])
    if invocation.as_json:
        print_json({"path": str(path), "cases": count})
    else:
        where = " with the same --graph" if invocation.graph and "graph" not in suite else ""
        print(printable(f"Drafted {counted(count, 'case')} in {path}. Read them, then run it{where}."))


def _subject(invocation: Invocation, folder: Path) -> dict[str, Any]:
    """The graph and the pack that were named, as a suite in this folder names them. A URL may hold a secret."""

    def moved(given: str) -> str:
        return Path(os.path.relpath(Path(given).expanduser().resolve(), folder.resolve())).as_posix()

    graphs = [
        each if each.startswith("demo:") else moved(each)
        for each in invocation.graph or ()
        if "://" not in each
    ]
    pack = invocation.pack or ""
    subject = {"graph": graphs, "pack": moved(pack) if pack.endswith((".yaml", ".yml")) else pack}
    return {key: value for key, value in subject.items() if value}


def _threshold(given: str) -> tuple[str, float]:
    name, _, share = given.rpartition("=")
    try:
        return name or "all", float(share)
    except ValueError:
        raise HoplineError(f"--min takes a share, such as 0.9 or reading=0.9, not '{given}'.") from None


def _show(report: "Report") -> None:
    from hopline.interfaces.cli.display import console, show_table, step_line

    screen = console()
    heading = f"{report.suite}: {counted(len(report.tasks), 'task')} for {report.agent} on {report.graph}"
    screen.print(printable(heading), style="bold", end="\n\n")
    show_table([_row(area, score) for area, score in report.scores.items()])
    for task in report.tasks:
        if task.status != "passed":
            what = ": ".join(dict.fromkeys(filter(None, [task.case, task.question])))
            title = f"\n{task.status.replace('_', ' ').capitalize()}, line {task.line}: {what}"
            screen.print(printable(title), style="yellow" if task.status == "not_run" else "red")
            notes = [
                f"{area}: {' '.join(mark.problems)}" for area, mark in task.marks.items() if mark.problems
            ]
            for note in filter(None, [task.reason, *notes]):
                screen.print(f"  {printable(note)}")
            for step in task.answer.steps if task.answer else ():
                screen.print(" ", step_line(step))
    if report.failures or report.thresholds:
        verdict = "\n".join(report.failures) or "Every threshold is met."
        screen.print(f"\n{verdict}", style="bold" if report.passed else "bold red")


def _row(area: str, score: "Score") -> dict[str, str]:
    def figure(name: str, value: float) -> str:
        return (
            f"{name.replace('_', ' ')} {f'{round(value, 1):,.10g}' if name in _COUNTS else _percent(value)}"
        )

    ran = score.passed + score.failed
    return {
        "area": area,
        "score": _percent(score.score)
        if score.score is not None
        else "not run"
        if score.not_run
        else "no tasks",
        "passed": f"{score.passed}/{ran}" if ran else "",
        "scripted": str(score.scripted or ""),
        "not run": str(score.not_run or ""),
        "measures": ", ".join(figure(*each) for each in score.measures.items()),
    }


def _percent(share: float) -> str:
    # A near miss mustn't round up to a perfect score.
    return f"{min(share, 0.99) if share < 1 else share:.0%}"
