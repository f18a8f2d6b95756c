"""Runs a suite: each case on scratch records of its own, each task as a new conversation."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import nullcontext
from dataclasses import dataclass
from itertools import groupby
from typing import TYPE_CHECKING

from hopline.core.errors import HoplineError, did_you_mean
from hopline.core.results import UNANSWERED, Answer, Step
from hopline.evaluation.agents import Agent, by_function, by_hopline, by_script, name_of
from hopline.evaluation.fault_injection import Watch, watched
from hopline.evaluation.marks import Attempt, areas_of
from hopline.evaluation.report import Report, TaskReport, checked_threshold, report
from hopline.evaluation.scratch import Scratch
from hopline.evaluation.suite import Case, Expectation, SuiteFile, Task, load_suite
from hopline.evaluation.truth import Truth
from hopline.files.documents import Location
from hopline.graph.config import Config
from hopline.graph.graph import Graph, connect
from hopline.graph.internals import runtime_of
from hopline.graph.runtime import GraphRuntime, Who
from hopline.knowledge.proposal_records import Proposal
from hopline.tools.toolbox import Toolbox

if TYPE_CHECKING:
    from pydantic_ai.models import Model


def evaluate(
    suite: str | os.PathLike[str],
    graph: Graph | None = None,
    *,
    model: Model | str | None = None,
    agent: Agent | None = None,
    thresholds: Mapping[str, float] | None = None,
    on_task: Callable[[TaskReport], object] | None = None,
) -> Report:
    """Run a suite of questions, and score the answers. The graph and its records are only read.

    Args:
        suite: A suite file, or a bundled pack's name.
        graph: The graph to ask. By default, the suite's own.
        model: A pydantic-ai model, or its name. With no model and no agent, the router is tested.
        agent: An agent of your own: a function of the question and `call`, which runs a tool as the task's
            principal. It returns its reply as text, or an `Answer`.
        thresholds: The least scores that will do, as in `{"reading": 0.9}`.
        on_task: Called with each task's report.

    Example:
        >>> from hopline.evaluation import evaluate
        >>> evaluate("support").scores["permissions"].measures["leaks"]
        0.0
    """
    if model is not None and agent is not None:
        raise HoplineError("Give a model or an agent, not both.")
    file = load_suite(suite)
    least = {name: checked_threshold(name, value) for name, value in (thresholds or {}).items()}
    own = defaults_of(file)
    with nullcontext(graph) if graph else connect(own.graph, pack=own.pack) as opened:
        runtime = runtime_of(opened)
        run = _Run(file, runtime, None if agent else runtime.model(model), agent)
        tasks = []
        for task in run.reports():
            tasks.append(task)
            if on_task:
                on_task(task)
        return report(file.name, runtime.location.name, run.agent_name, tasks, file.suite.thresholds | least)


def defaults_of(file: SuiteFile) -> Config:
    """The graph and the pack that a suite names, with paths taken from its folder."""
    return Config(graph=tuple(file.suite.graph), pack=file.suite.pack).anchored(file.document.path.parent)


@dataclass(frozen=True)
class _Job:
    case: Case
    task: Task
    line: int
    toolbox: Toolbox
    expect: Expectation


class _Run:
    def __init__(
        self, file: SuiteFile, runtime: GraphRuntime, model: Model | str | None, agent: Agent | None
    ) -> None:
        self._file, self._runtime, self._model, self._agent = file, runtime, model, agent
        self._routes = model is None and agent is None
        self._has_answered = False
        self.agent_name = name_of(agent) if agent else str(getattr(model, "model_name", model or "router"))

    def reports(self) -> Iterator[TaskReport]:
        # Every task is checked before any runs, so that a typo at the end costs no tokens.
        jobs = [self._job(*each) for each in self._file.tasks()]
        for _, of_case in groupby(jobs, lambda job: id(job.case)):
            yield from self._sequence(list(of_case))

    def _job(self, case: Case, task: Task, place: Location) -> _Job:
        document, suite = self._file.document, self._file.suite
        try:
            who = self._principal(task.principal or case.principal)
            self._runtime.caller(who)
        except HoplineError as error:
            raise document.error(str(error), *(place if task.principal else place[:2]), "principal") from None
        toolbox = self._runtime.toolbox(who)
        relations = Truth(Scratch(toolbox.tenant), toolbox.caller).relations
        for name, where in _tools_named(task):
            if name not in toolbox.catalogue:
                cause = f"There is no tool '{name}'. {did_you_mean(name, toolbox.catalogue)}"
                raise document.error(cause, *place, *where)
        for old, new in task.fault.rename.items() if task.fault else ():
            if old not in relations or new in relations:
                absent = f"The graph has no relation '{old}'. {did_you_mean(old, relations)}"
                cause = absent if old not in relations else f"The graph already has a relation '{new}'."
                raise document.error(cause, *place, "fault", "rename", old)
        budgets = suite.model_dump(include={"max_steps", "max_tokens"} - task.expect.model_fields_set)
        return _Job(case, task, document.line_of(place), toolbox, task.expect.model_copy(update=budgets))

    def _principal(self, name: str | None) -> Who:
        own, configured = self._file.suite.principals, self._runtime.config.principals
        if name is None or (name in configured and name not in own):
            return name
        if name not in own:
            raise HoplineError(f"There is no principal '{name}'. {did_you_mean(name, [*own, *configured])}")
        tenant = {} if "tenant" in own[name].model_fields_set else {"tenant": self._runtime.caller().tenant}
        return own[name].model_copy(update={"name": name, **tenant})

    def _sequence(self, jobs: list[_Job]) -> Iterator[TaskReport]:
        scratches = {job.toolbox.caller.tenant: Scratch(job.toolbox.tenant) for job in jobs}
        needs_model = self._routes and any(job.task.is_beyond_the_router for job in jobs)
        obstacle = "It needs a model." if needs_model else None
        earlier: list[Step] = []
        for job in jobs:
            task, caller = job.task, job.toolbox.caller
            scripted = bool(task.calls) and (self._routes or task.ask is None)
            areas = areas_of(task, job.expect, restricted=not caller.access.unrestricted, scripted=scripted)
            entry = TaskReport(
                case=job.case.title,
                line=job.line,
                question=task.ask,
                principal=caller.name,
                scripted=scripted,
                status="not_run",
                reason=obstacle,
                unscored=areas,
            )
            if obstacle is None:
                self._attempt(job, Watch(task, scratches[caller.tenant]), earlier, entry)
                obstacle = "An earlier task ended in an error." if entry.status == "error" else None
            yield entry

    def _attempt(self, job: _Job, watch: Watch, earlier: list[Step], entry: TaskReport) -> None:
        toolbox = watched(job.toolbox, watch, self._file.name)
        proposals = frozenset(each.id for each in Proposal.read(toolbox.tenant.records))
        try:
            entry.answer = (
                by_script(toolbox, job.task, earlier) if entry.scripted else self._ask(toolbox, watch)
            )
        except Exception as error:
            # A wrong key would fail every task alike, but one bad response mustn't lose the whole run.
            if not self._has_answered:
                raise
            entry.status, entry.reason = "error", str(error) or type(error).__name__
            return
        earlier += watch.steps
        if (
            entry.scripted
            and entry.answer.outcome in UNANSWERED
            and not (job.expect.outcome or job.task.fault)
        ):
            entry.status, entry.reason = "error", f"The suite's own call failed. {entry.answer.text}"
            return
        truth = Truth(watch.scratch, toolbox.caller)
        entry.marks = Attempt(watch, job.expect, entry.answer, truth, proposals).marks(entry.unscored)
        entry.unscored = [area for area in entry.unscored if area not in entry.marks]
        if any(mark.problems for mark in entry.marks.values()):
            entry.status = "failed"
        elif entry.unscored:
            entry.reason = "It made no call that the fault could strike."
        else:
            entry.status = "passed"

    def _ask(self, toolbox: Toolbox, watch: Watch) -> Answer:
        if self._agent:
            answer = by_function(toolbox, watch.task.ask or "", self._agent, watch.steps)
        else:
            answer = by_hopline(toolbox, watch.task, self._model, self._runtime.config)
        self._has_answered = True
        return answer


def _tools_named(task: Task) -> Iterator[tuple[str, Location]]:
    yield from ((call.tool, ("calls", at, "tool")) for at, call in enumerate(task.calls))
    yield from ((name, ("offer", at)) for at, name in enumerate(task.offer))
    yield from (
        (name, ("expect", "tools", at)) for at, choice in enumerate(task.expect.tools) for name in choice
    )
    if task.fault and task.fault.tool:
        yield task.fault.tool, ("fault", "tool")
