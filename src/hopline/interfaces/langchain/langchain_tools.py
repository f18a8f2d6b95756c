"""The catalogue as LangChain tools."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, Literal

from langchain_core.tools import BaseTool
from pydantic import Field

from hopline.agent.calls import as_evidence
from hopline.core.policy import Principal
from hopline.graph.graph import Graph
from hopline.graph.internals import runtime_of
from hopline.interfaces.threads import in_thread
from hopline.tools.definition import Tool
from hopline.tools.schemas import brief_schema
from hopline.tools.toolbox import Toolbox

Returned = tuple[str, dict[str, Any]]


class GraphTool(BaseTool):
    """Its schema is plain JSON, so LangChain validates nothing: the toolbox does, and audits what it refuses."""

    response_format: Literal["content", "content_and_artifact"] = "content_and_artifact"
    toolbox: Callable[[], Toolbox] = Field(exclude=True)
    result_tokens: int

    def _run(self, /, **arguments: Any) -> Returned:
        result = self.toolbox().call(self.name, arguments)
        # As JSON, the artifact survives any checkpointer.
        return as_evidence(result, self.result_tokens), result.model_dump(mode="json")

    async def _arun(self, /, **arguments: Any) -> Returned:
        return await in_thread(lambda: self._run(**arguments))


def as_langchain(tool: Tool[Any], graph: Graph, toolbox: Callable[[], Toolbox]) -> BaseTool:
    return GraphTool(
        name=tool.name,
        description=tool.description,
        args_schema=brief_schema(tool.arguments),
        toolbox=toolbox,
        result_tokens=runtime_of(graph).config.agent.result_tokens,
    )


def graph_tools(
    graph: Graph,
    tools: Sequence[str] | None = None,
    *,
    principal: str | Principal | None = None,
    tenant: str | None = None,
) -> list[BaseTool]:
    """The graph's tools, for LangChain. Each gives the model a compact text, and has the whole result as its
    `artifact`.

    Args:
        graph: An open graph.
        tools: The tools to offer. By default, the pack's choice.
        principal: Who is asking.
        tenant: Whose graph to use.

    Example:
        >>> from hopline.langchain import graph_tools
        >>> [tool.name for tool in graph_tools(graph, ["impact", "path"])]
        ['impact', 'path']
    """

    def toolbox() -> Toolbox:
        return runtime_of(graph).toolbox(principal, tenant)

    return [as_langchain(tool, graph, toolbox) for tool in toolbox().offered(tools)]
