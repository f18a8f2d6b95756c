"""The tools, and the routes that are other names for one."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Annotated, Any

from fastapi import APIRouter, Body, HTTPException, Query, Response
from pydantic import BaseModel

from hopline.core.results import Result
from hopline.interfaces.http.problems import documented
from hopline.interfaces.http.routes import Admitted, reply
from hopline.interfaces.requester import Requester
from hopline.tools.builtin.memory import RecallArguments
from hopline.tools.schemas import portable_schema
from hopline.tools.toolbox import Toolbox

router = APIRouter()

ToolArguments = Annotated[dict[str, Any] | None, Body()]


class Recalling(RecallArguments, defer_build=False):
    """FastAPI can't take a query's model that is built late."""


class ListedTool(BaseModel):
    name: str
    description: str
    arguments: dict[str, Any]
    """A JSON schema."""
    offered: bool
    """Whether a model gets it by default."""
    writes: bool


class ToolList(BaseModel):
    tools: list[ListedTool]


@router.get("/tools", response_model=ToolList, tags=["tools"])
async def list_tools(requester: Admitted) -> Response:
    """The tools that you may call on this graph."""
    return await reply(requester, _tool_list)


@router.post("/tools/{name}", response_model=Result, responses=documented(403, 404, 409), tags=["tools"])
async def call_tool(requester: Admitted, name: str, arguments: ToolArguments = None) -> Response:
    """Run one tool. Every outcome has status 200, `refused` and `unknown_entity` among them."""
    return await call(requester, name, arguments, lacking=404)


@router.get("/schema", response_model=Result, responses=documented(403), tags=["graph"])
async def schema(requester: Admitted, label: str | None = None) -> Response:
    """The labels and relations that you may see."""
    return await call(requester, "schema", {"label": label})


@router.get("/memory", response_model=Result, responses=documented(403), tags=["memory"])
async def recall(requester: Admitted, arguments: Annotated[Recalling, Query()]) -> Response:
    """What is remembered, newest first."""
    return await call(requester, "recall", arguments.model_dump(exclude_defaults=True))


@router.post("/memory", response_model=Result, responses=documented(403), tags=["memory"])
async def remember(requester: Admitted, arguments: ToolArguments = None) -> Response:
    """Keep something. The body is the arguments of the `remember` tool."""
    return await call(requester, "remember", arguments)


@router.delete("/memory/{memory}", response_model=Result, responses=documented(403), tags=["memory"])
async def forget(requester: Admitted, memory: str) -> Response:
    """Delete a memory and its history."""
    return await call(requester, "forget", {"memory": memory})


async def call(
    requester: Requester, name: str, arguments: Mapping[str, Any] | None, lacking: int = 403
) -> Response:
    """`lacking` is the status for a caller who has no such tool. That attempt is audited like any call."""

    def run(toolbox: Toolbox) -> Result:
        result = toolbox.call(name, arguments or {})
        if result.outcome == "refused" and all(tool.name != name for tool in toolbox.permitted()):
            raise HTTPException(lacking, result.message)
        return result

    return await reply(requester, run)


def _tool_list(toolbox: Toolbox) -> ToolList:
    offered = {tool.name for tool in toolbox.offered()}
    entries = [
        ListedTool(
            name=tool.name,
            description=tool.description,
            arguments=portable_schema(tool.arguments),
            offered=tool.name in offered,
            writes=tool.writes,
        )
        for tool in sorted(toolbox.available(), key=lambda tool: tool.name)
    ]
    return ToolList(tools=entries)
