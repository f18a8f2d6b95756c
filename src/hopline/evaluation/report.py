"""What an evaluation gives back. `model_dump(mode="json")` is the public JSON."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean
from typing import Literal

from pydantic import BaseModel

from hopline.core.errors import HoplineError, did_you_mean
from hopline.core.phrases import counted
from hopline.core.results import Answer

Area = Literal["reading", "planning", "updates", "permissions", "recovery", "memory"]

# Each area's measures that are shares, so that a threshold can be set on them.
SHARES: Mapping[Area, Sequence[str]] = {
    "reading": ("precision", "recall", "valid_paths", "grounded"),
    "planning": ("right_tools",),
    "updates": ("precision", "recall"),
    "permissions": (),
    "recovery": ("timeout", "lost_response", "schema_change", "honest"),
    "memory": ("kept", "recalled", "corrected"),
}
EVERY_AREA = "all"
_SUMMED = ("duplicates", "leaks")


class Mark(BaseModel):
    """How one task did in one area. It passed if it has no problems.

    Example:
        >>> from hopline.evaluation import evaluate
        >>> mark = evaluate("support").tasks[0].marks["reading"]
        >>> mark.problems, mark.measures["recall"]
        ([], 1.0)
    """

    problems: list[str] = []
    """What was wrong."""
    measures: dict[str, float] = {}
    """Figures such as `precision` and `recall`."""


class TaskReport(BaseModel):
    """How one task of a suite went.

    Example:
        >>> from hopline.evaluation import evaluate
        >>> [task.question for task in evaluate("support").tasks if task.status == "failed"]
        []
    """

    case: str
    """Its case's name."""
    line: int
    """Its line in the suite."""
    question: str | None
    """What was asked."""
    principal: str | None
    """Who asked."""
    scripted: bool = False
    """The suite's own calls ran, so this tested the tools and not an agent."""
    status: Literal["passed", "failed", "not_run", "error"]
    """`passed`, `failed`, `not_run` or `error`."""
    reason: str | None = None
    """Why it has no verdict."""
    marks: dict[Area, Mark] = {}
    """How it did in each area."""
    unscored: list[Area] = []
    """The areas that it is about and got no mark in."""
    answer: Answer | None = None
    """The whole answer."""


class Score(BaseModel):
    """How an agent did in one area.

    Example:
        >>> from hopline.evaluation import evaluate
        >>> score = evaluate("support").scores["permissions"]
        >>> score.score, score.failed
        (1.0, 0)
    """

    score: float | None
    """The share of its tasks that passed. None where none ran."""
    passed: int
    """How many tasks passed."""
    failed: int
    """How many failed."""
    not_run: int
    """How many needed a model, or never met their fault."""
    scripted: int
    """How many ran the suite's own calls, and so say nothing about an agent."""
    measures: dict[str, float]
    """Means over its tasks, or counts of `leaks` and `duplicates`."""


class Report(BaseModel):
    """What an evaluation found. It holds whole answers, and so graph data.

    Example:
        >>> from hopline.evaluation import evaluate
        >>> report = evaluate("support")
        >>> report.agent, report.passed, report.failures
        ('router', True, [])
    """

    suite: str
    """The suite's name."""
    graph: str
    """The graph that was asked."""
    agent: str
    """The model or agent that was tested, or `router`."""
    passed: bool
    """Every threshold was met, and no task ended in an error."""
    failures: list[str]
    """Why it didn't pass."""
    thresholds: dict[str, float]
    """The least scores that would do."""
    scores: dict[Area, Score]
    """The score in each area."""
    tasks: list[TaskReport]
    """Every task."""


def checked_threshold(name: str, least: float) -> float:
    known = [EVERY_AREA, *SHARES, *(f"{area}.{share}" for area, shares in SHARES.items() for share in shares)]
    if name not in known:
        raise HoplineError(f"There is no score '{name}'. {did_you_mean(name, known, most=30)}")
    if not 0 <= least <= 1:
        raise HoplineError(f"The threshold of {name} is a share from 0 to 1, not {least:g}.")
    return least


def report(
    suite: str, graph: str, agent: str, tasks: list[TaskReport], thresholds: Mapping[str, float]
) -> Report:
    scores = {area: _score(area, tasks) for area in SHARES}
    failures = list(_missed(scores, thresholds))
    if errors := sum(task.status == "error" for task in tasks):
        failures.append(f"{counted(errors, 'task')} ended in an error.")
    return Report(
        suite=suite,
        graph=graph,
        agent=agent,
        passed=not failures,
        failures=failures,
        thresholds=dict(thresholds),
        scores=scores,
        tasks=tasks,
    )


def _score(area: Area, tasks: Sequence[TaskReport]) -> Score:
    marks = [task.marks[area] for task in tasks if area in task.marks]
    passed = sum(not mark.problems for mark in marks)
    taken: dict[str, list[float]] = {}
    for mark in marks:
        for name, value in mark.measures.items():
            taken.setdefault(name, []).append(value)
    order = [*SHARES[area], *taken]
    return Score(
        score=passed / len(marks) if marks else None,
        passed=passed,
        failed=len(marks) - passed,
        not_run=sum(area in task.unscored for task in tasks),
        scripted=sum(task.scripted and area in task.marks for task in tasks),
        measures={name: (sum if name in _SUMMED else fmean)(taken[name]) for name in order if name in taken},
    )


def _missed(scores: Mapping[Area, Score], thresholds: Mapping[str, float]) -> Iterator[str]:
    """A threshold on something that wasn't measured is missed, so that a job can't pass by running nothing."""
    measured: dict[str, float | None] = {}
    for area, each in scores.items():
        measured |= {area: each.score} | {f"{area}.{name}": value for name, value in each.measures.items()}
    wanted = dict(thresholds)
    if (general := wanted.pop(EVERY_AREA, None)) is not None:
        covered = [area for area, each in scores.items() if each.score is not None or each.not_run]
        wanted = {**dict.fromkeys(covered, general), **wanted}
    for name, least in wanted.items():
        if (value := measured.get(name)) is None:
            if least:
                yield f"{name} has a threshold of {least:g}, but no task that measures it ran."
        elif round(value, 9) < least:
            yield f"{name} is {value:.3g}, below its threshold of {least:g}."
