"""What one caller is offered over MCP. Every method blocks."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import mcp_types as types
from mcp import MCPError
from mcp.server.apps import APP_MIME_TYPE
from pydantic import BaseModel

from hopline.agent.calls import refuse_ungrounded_finding
from hopline.agent.prompt import RULES, instructions
from hopline.core.errors import HoplineError, Refusal
from hopline.core.results import Result, Step
from hopline.interfaces.json_arguments import NotJson, decoded
from hopline.interfaces.mcp import check_answer
from hopline.interfaces.mcp.hints import annotations_of
from hopline.interfaces.mcp.mcp_results import (
    CompactResult,
    WholeResult,
    drawing_extras,
    failure,
    tool_result,
)
from hopline.interfaces.requester import Requester
from hopline.interfaces.web.mcp_app import app_document
from hopline.tools.definition import Tool
from hopline.tools.schemas import brief_schema, output_schema
from hopline.tools.toolbox import Toolbox
from hopline.tools.validation import validated

SCHEMA_URI = "hopline://schema"
APP_URI = "ui://hopline/evidence.html"
PROMPT = types.Prompt(
    name="ask",
    title="Ask the graph",
    description="The rules, the pack's prompt and the schema, followed by your question.",
    arguments=[types.PromptArgument(name="question", description="What you want to know.", required=False)],
)
CHECK_FIRST = f"Before you reply, pass your draft to {check_answer.NAME}, and correct whatever it rejects."

_SCHEMA = types.Resource(
    uri=SCHEMA_URI,
    name="schema",
    description="The graph's labels and relations, as you may see them.",
    mime_type="application/json",
)
# A model calls these to find its way, so a drawing of each would only clutter the conversation.
_UNDRAWN = frozenset(
    {"schema", "find", "sample", "resolve_entity", "explore", "recall", "tasks", check_answer.NAME}
)
# It needs the ledger, so it is run below and not by a toolbox. As a Tool it is listed and validated like the rest.
_CHECK: Tool[check_answer.CheckArguments] = Tool(
    check_answer.NAME, check_answer.DESCRIPTION, check_answer.CheckArguments, lambda view, given: Result()
)


@dataclass(frozen=True)
class Desk:
    """One caller's MCP requests, and the record of their latest calls."""

    requester: Requester
    more_tools: Sequence[str]
    """Offered beside the pack's choice, to a caller who may use them."""
    compact: bool = False
    """Whether structured results keep to the budget of the text."""
    ledger: check_answer.Ledger = field(default_factory=check_answer.Ledger)

    def instructions(self) -> str:
        """What a client is told as it connects. The pack may differ from tenant to tenant."""
        try:
            pack = self.requester.toolbox().pack
        except HoplineError:
            # The client can still connect, and its first call will say what is wrong.
            pack = None
        return "\n\n".join(filter(None, [RULES, pack.prompt.strip() if pack else "", CHECK_FIRST]))

    def list_tools(self) -> types.ListToolsResult:
        output = CompactResult if self.compact else WholeResult
        tools = [_listed(tool, output) for tool in self._offered(self.requester.toolbox())]
        return types.ListToolsResult(tools=[*tools, _listed(_CHECK, check_answer.Check)])

    def call_tool(self, name: str, arguments: Mapping[str, Any], *, may_draw: bool) -> types.CallToolResult:
        """`may_draw` is false for a client that is known to show no MCP Apps."""
        try:
            toolbox = self.requester.toolbox()
            arguments = decoded(
                _CHECK if name == check_answer.NAME else toolbox.catalogue.get(name), arguments
            )
            if name == check_answer.NAME:
                check = check_answer.check_answer(toolbox, self.ledger, validated(_CHECK, arguments))
                return types.CallToolResult(
                    content=[types.TextContent(text=check.model_dump_json(exclude_none=True))],
                    structured_content=check.model_dump(mode="json"),
                )
            return self._call(toolbox, name, arguments, may_draw=may_draw)
        except (Refusal, NotJson) as refusal:
            return failure(str(refusal))
        except HoplineError as error:
            return failure(f"{self.requester.explain(error)} Tell the user; don't guess.")

    def list_resources(self) -> types.ListResourcesResult:
        # The app is left out, as the extension allows: clients offer what is listed here as context for the model.
        may_read = any(tool.name == "schema" for tool in self.requester.toolbox().permitted())
        return types.ListResourcesResult(resources=[_SCHEMA] if may_read else [])

    def read_resource(self, uri: str) -> types.ReadResourceResult:
        if uri == APP_URI:
            app = types.TextResourceContents(
                uri=uri, mime_type=APP_MIME_TYPE, text=app_document(), _meta={"ui": {"prefersBorder": True}}
            )
            return types.ReadResourceResult(contents=[app])
        if uri not in (resource.uri for resource in self.list_resources().resources):
            raise MCPError(types.INVALID_PARAMS, f"You have no resource {uri}.")
        text = (
            self.requester.toolbox()
            .call("schema", {})
            .model_dump_json(include={"values", "message", "graph_version"})
        )
        return types.ReadResourceResult(
            contents=[types.TextResourceContents(uri=uri, mime_type=_SCHEMA.mime_type, text=text)]
        )

    def get_prompt(self, name: str, arguments: Mapping[str, str]) -> types.GetPromptResult:
        if name != PROMPT.name:
            raise MCPError(
                types.INVALID_PARAMS, f"There is no prompt '{name}'. The only one is '{PROMPT.name}'."
            )
        toolbox, question = self.requester.toolbox(), arguments.get("question", "")
        rules = instructions(toolbox, question, [tool.name for tool in self._offered(toolbox)])
        texts = filter(None, [f"{rules}\n\n{CHECK_FIRST}", question])
        return types.GetPromptResult(
            messages=[
                types.PromptMessage(role="user", content=types.TextContent(text=text)) for text in texts
            ]
        )

    def _offered(self, toolbox: Toolbox) -> list[Tool[Any]]:
        permitted = {tool.name for tool in toolbox.permitted()}
        usual = [tool.name for tool in toolbox.offered()]
        # Few clients give their model the prompt or the resource, so it needs a tool to learn the schema.
        more = [name for name in (*self.more_tools, "schema") if name in permitted]
        return toolbox.offered([*usual, *more])

    def _call(
        self, toolbox: Toolbox, name: str, arguments: Mapping[str, Any], *, may_draw: bool
    ) -> types.CallToolResult:
        # With only these in its catalogue, any other tool is refused, and audited, as one that doesn't exist.
        toolbox = replace(toolbox, catalogue={tool.name: tool for tool in self._offered(toolbox)})
        # We never see the user's words, so the passages that a finding cites stand in for them.
        said, steps = str(arguments.get("evidence") or ""), [call.step for call in self.ledger.calls()]
        refusal = (
            refuse_ungrounded_finding(toolbox, name, arguments, said, steps)
            if name in toolbox.catalogue
            else None
        )
        result = refusal.result if refusal else toolbox.call(name, arguments)
        call = self.ledger.add(Step(tool=name, arguments=dict(arguments), result=result))
        reply = tool_result(
            result, call, self.requester.runtime.config.agent.result_tokens, compact=self.compact
        )
        if may_draw and name in toolbox.catalogue and _is_drawn(toolbox.catalogue[name]):
            reply.meta = drawing_extras(result, toolbox.sentence(result), compact=self.compact)
        return reply


def _is_drawn(tool: Tool[Any]) -> bool:
    return not tool.writes and tool.name not in _UNDRAWN


def _listed(tool: Tool[Any], output: type[BaseModel]) -> types.Tool:
    return types.Tool(
        name=tool.name,
        description=tool.description,
        input_schema=brief_schema(tool.arguments),
        output_schema=output_schema(output),
        annotations=annotations_of(tool),
        _meta={"ui": {"resourceUri": APP_URI}} if _is_drawn(tool) else None,
    )
