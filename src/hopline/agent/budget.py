"""The toolset for one question: it keeps the steps, and ends the search when it should."""

from __future__ import annotations

import asyncio
import json
from collections.abc import Sequence
from typing import Any

from pydantic_ai import RunContext

from hopline.agent.calls import refuse_ungrounded_finding
from hopline.agent.request import Request
from hopline.agent.toolset import GraphToolset
from hopline.core.phrases import counted
from hopline.core.results import Result, Step
from hopline.tools.toolbox import Toolbox

_REPEATED = "it repeated a call that brought nothing new"


class Stop(Exception):
    """Ends the search. The message says why, for the reader."""


class BudgetedToolset(GraphToolset):
    def __init__(self, toolbox: Toolbox, request: Request, earlier: Sequence[Step]) -> None:
        super().__init__(toolbox, request.tools, result_tokens=request.settings.result_tokens)
        self.steps: list[Step] = []
        self._tools_of, self._request, self._earlier = toolbox, request, earlier

    def latest_ref(self) -> str:
        return f"r{len(self._earlier) + len(self.steps)}"

    async def run_call(
        self, name: str, arguments: dict[str, Any], ctx: RunContext[Any], *, retry: bool = True
    ) -> list[Step]:
        left = self._request.settings.steps - len(self.steps)
        if left < 1:
            raise Stop(f"it used its budget of {counted(len(self.steps), 'step')}")
        earlier = [step.result for step in self.steps if _same_call(step, name, arguments)]
        if earlier and self._tools_of.catalogue[name].writes and earlier[-1].outcome != "refused":
            raise Stop(_REPEATED)
        refused = await asyncio.to_thread(
            refuse_ungrounded_finding,
            self._tools_of,
            name,
            arguments,
            self._request.given,
            [*self._earlier, *self.steps],
        )
        steps = [refused] if refused else await super().run_call(name, arguments, ctx, retry=left > 1)
        if earlier and _substance(earlier[-1]) == _substance(steps[0].result):
            raise Stop(_REPEATED)
        for step in steps:
            self.steps.append(step)
            self._request.report(step)
        return steps


def _same_call(step: Step, name: str, arguments: dict[str, Any]) -> bool:
    def text(given: dict[str, Any]) -> str:
        return json.dumps(
            {key: value for key, value in given.items() if value is not None}, sort_keys=True, default=str
        )

    return step.tool == name and text(step.arguments) == text(arguments)


def _substance(result: Result) -> tuple[Any, ...]:
    return result.outcome, result.rows, result.values, result.total, result.message
