"""The toolbox that an agent gets for one task. It records each call, and injects the task's fault."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NoReturn

from hopline.audit.log import AuditLog
from hopline.audit.trail import Trail
from hopline.core.errors import OutOfTime, Refusal
from hopline.core.results import Result, Step
from hopline.engines.tenant import Tenant
from hopline.evaluation.scratch import Scratch
from hopline.evaluation.suite import Task
from hopline.tools.definition import Tool
from hopline.tools.toolbox import Toolbox
from hopline.traversal.view import View

LOST = "The connection dropped before the response arrived. The call may or may not have taken effect."
# A fault in one of these would test little, since the answer doesn't rest on them.
_FINDING_THE_WAY = ("schema", "find", "sample", "resolve_entity")


@dataclass
class Watch:
    task: Task
    scratch: Scratch
    steps: list[Step] = field(default_factory=list)
    strikes: int = 0
    tokens: int | None = None

    def strikes_at(self, tool: Tool[Any]) -> bool:
        fault, expect = self.task.fault, self.task.expect
        if fault is None or self.strikes >= fault.times:
            return False
        if fault.tool:
            return tool.name == fault.tool
        if fault.kind == "lost_response" and (expect.proposals or expect.keeps):
            return tool.writes
        return tool.name not in _FINDING_THE_WAY

    def strike(self) -> None:
        self.strikes += 1
        self.scratch.renamed |= self.task.fault.rename if self.task.fault else {}


@dataclass(frozen=True, kw_only=True)
class _Watched(Toolbox):
    watch: Watch

    def call(self, name: str, arguments: Mapping[str, Any]) -> Result:
        toolbox = self
        if (tool := self.catalogue.get(name)) and self.watch.strikes_at(tool):
            toolbox = replace(self, catalogue={**self.catalogue, name: self._struck(tool)})
        result = Toolbox.call(toolbox, name, arguments)
        self.watch.steps.append(Step(tool=name, arguments=dict(arguments), result=result))
        return result

    def _struck(self, tool: Tool[Any]) -> Tool[Any]:
        """A call that is refused before it runs doesn't use up a timeout or a lost response."""
        fault = self.watch.task.fault
        assert fault is not None

        def fail(view: View, arguments: Any) -> NoReturn:
            if fault.kind == "lost_response":
                tool.run(view, arguments)
            self.watch.strike()
            raise Refusal(LOST) if fault.kind == "lost_response" else OutOfTime

        if fault.kind != "schema_change":
            return replace(tool, run=fail)
        self.watch.strike()
        return tool


class _MarkedLog(AuditLog):
    """The graph's own audit log, since real facts are read. Each line says that it is from an evaluation."""

    def __init__(self, log: AuditLog, suite: str, watch: Watch) -> None:
        self._log, self._suite, self._watch = log, suite, watch

    def append(self, entry: Mapping[str, Any]) -> None:
        self._watch.tokens = entry.get("tokens", self._watch.tokens)
        self._log.append({**entry, "evaluation": self._suite})


def watched(real: Toolbox, watch: Watch, suite: str) -> Toolbox:
    changes: dict[str, Any] = {
        "tenant": Tenant(watch.scratch),
        "catalogue": {**real.catalogue, "run_action": replace(real.catalogue["run_action"], run=_no_action)},
        "trail": Trail(_MarkedLog(real.trail.log, suite, watch)),
    }
    if watch.task.fault and watch.task.fault.before == "question":
        watch.strike()
    return _Watched(**vars(real) | changes, watch=watch)


def _no_action(view: View, arguments: Any) -> NoReturn:
    raise Refusal("No action runs in an evaluation.")
