"""A caller's tools as a pydantic-ai toolset."""

from __future__ import annotations

import asyncio
import json
from collections.abc import Callable, Sequence
from typing import Any

from pydantic_ai import RunContext, ToolDefinition, ToolReturn
from pydantic_ai.toolsets import AbstractToolset, ToolsetTool
from pydantic_core import SchemaValidator, core_schema

from hopline.agent.calls import as_evidence
from hopline.core.limits import cancellable
from hopline.core.results import Step
from hopline.tools.model_text import DEFAULT_TOKENS
from hopline.tools.narrower_retry import run_call
from hopline.tools.schemas import brief_schema
from hopline.tools.toolbox import Toolbox

# The toolbox validates the arguments itself, so that a refusal is audited and worded as it is everywhere.
ANY_ARGUMENTS = SchemaValidator(core_schema.dict_schema(core_schema.str_schema()))
_MALFORMED_CALLS = 3


class GraphToolset(AbstractToolset[Any]):
    """Keeps no state, so runs may share one. Each return has its `Step` as `metadata`.

    `toolbox` may be a function of the run's context, for a host that has a principal in its `deps`.
    """

    def __init__(
        self,
        toolbox: Toolbox | Callable[[RunContext[Any]], Toolbox],
        tools: Sequence[str] | None = None,
        *,
        result_tokens: int = DEFAULT_TOKENS,
    ) -> None:
        self._toolbox, self._tools, self._result_tokens = toolbox, tools, result_tokens

    @property
    def id(self) -> str:
        return "hopline"

    def toolbox(self, ctx: RunContext[Any]) -> Toolbox:
        return self._toolbox if isinstance(self._toolbox, Toolbox) else self._toolbox(ctx)

    async def get_tools(self, ctx: RunContext[Any]) -> dict[str, ToolsetTool[Any]]:
        """Asked before every request, so the offer follows a schema that changes."""
        offered = await asyncio.to_thread(lambda: self.toolbox(ctx).offered(self._tools))
        return {
            tool.name: ToolsetTool(
                toolset=self,
                tool_def=ToolDefinition(
                    name=tool.name,
                    description=tool.description,
                    parameters_json_schema=brief_schema(tool.arguments),
                    sequential=True,
                ),
                max_retries=_MALFORMED_CALLS,
                args_validator=ANY_ARGUMENTS,
            )
            for tool in offered
        }

    async def call_tool(
        self, name: str, tool_args: dict[str, Any], ctx: RunContext[Any], tool: ToolsetTool[Any]
    ) -> ToolReturn:
        *timed_out, step = await self.run_call(name, tool_args, ctx)
        note = f"That timed out. This is the result for {json.dumps(step.arguments)}." if timed_out else None
        text = as_evidence(step.result, self._result_tokens, note, ref=self.latest_ref())
        return ToolReturn(text, metadata=step)

    def latest_ref(self) -> str | None:
        """What a reply calls the last result in a reference. None where nothing will write references out."""
        return None

    async def run_call(
        self, name: str, arguments: dict[str, Any], ctx: RunContext[Any], *, retry: bool = True
    ) -> list[Step]:
        with cancellable():
            return await asyncio.to_thread(lambda: run_call(self.toolbox(ctx), name, arguments, retry=retry))
