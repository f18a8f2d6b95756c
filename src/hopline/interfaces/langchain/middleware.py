"""Gives an agent the graph's tools and prompt, and checks its reply before it enters the conversation."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import Any, TypeVar

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse, ToolCallRequest
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage, ToolMessage
from langgraph.runtime import get_runtime

from hopline.agent.calls import as_evidence, refuse_ungrounded_finding
from hopline.agent.prompt import instructions
from hopline.agent.settings import AgentSettings
from hopline.answers.own_answers import answer_from
from hopline.answers.unchecked_marks import marked
from hopline.core.errors import HoplineError
from hopline.core.results import Answer, Statement
from hopline.graph.event_loop import wait_for
from hopline.graph.graph import Graph
from hopline.graph.internals import runtime_of
from hopline.grounding.check import ReplyVerdict, check_output, check_reply
from hopline.interfaces.frameworks import Asker, toolbox_finder
from hopline.interfaces.langchain.langchain_tools import GraphTool, as_langchain
from hopline.interfaces.langchain.transcript import read_transcript, with_refs
from hopline.interfaces.threads import in_thread
from hopline.tools.toolbox import Toolbox

T = TypeVar("T")
Request = ModelRequest[Any]
Response = ModelResponse[Any]

VERDICT_KEY = "hopline"


class GraphMiddleware(AgentMiddleware[Any, Any, Any]):
    """Gives a LangChain agent the graph's tools and prompt, and checks its replies.

    A reply that fails the check is sent back once, and then replaced by a sentence built from the results.

    Args:
        graph: An open graph.
        tools: The tools to offer. By default, the pack's choice.
        principal: Who is asking, or a function of the run's context that says so. If that gives none, the run
            fails.
        tenant: Whose graph to use.

    Example:
        >>> from langchain.agents import create_agent
        >>> from hopline.langchain import GraphMiddleware
        >>> middleware = GraphMiddleware(graph, principal=lambda context: context.user)
        >>> agent = create_agent("anthropic:claude-sonnet-5-5", middleware=[middleware])  # doctest: +SKIP
    """

    def __init__(
        self,
        graph: Graph,
        tools: Sequence[str] | None = None,
        *,
        principal: Asker = None,
        tenant: str | None = None,
    ) -> None:
        self._find = find = toolbox_finder(graph, principal, tenant)
        widest = runtime_of(graph).toolbox(None if callable(principal) else principal, tenant)
        self.tools = [
            as_langchain(tool, graph, lambda: find(get_runtime().context)) for tool in widest.offered(tools)
        ]
        self._settings = runtime_of(graph).config.agent
        self._names = {tool.name for tool in self.tools}

    def wrap_model_call(self, request: Request, handler: Callable[[Request], Response]) -> Response:
        turn = self._turn(request)
        while turn.outcome is None:
            turn.judge(handler(turn.request))
        return turn.outcome

    async def awrap_model_call(
        self, request: Request, handler: Callable[[Request], Awaitable[Response]]
    ) -> Response:
        turn = await in_thread(lambda: self._turn(request))
        while turn.outcome is None:
            await in_thread(partial(turn.judge, await handler(turn.request)))
        return turn.outcome

    def wrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], T]
    ) -> T | ToolMessage:
        return self._refusal(request) or handler(request)

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[T]]
    ) -> T | ToolMessage:
        return await in_thread(lambda: self._refusal(request)) or await handler(request)

    def _refusal(self, request: ToolCallRequest) -> ToolMessage | None:
        """A finding is checked like a reply before it is kept."""
        name, arguments = request.tool_call["name"], request.tool_call["args"]
        if not isinstance(request.tool, GraphTool):
            return None
        read, toolbox = (
            read_transcript(request.state["messages"], self._names),
            self._find(request.runtime.context),
        )
        if (step := refuse_ungrounded_finding(toolbox, name, arguments, read.question, read.steps)) is None:
            return None
        artifact = step.result.model_dump(mode="json")
        return ToolMessage(
            as_evidence(step.result), name=name, tool_call_id=request.tool_call["id"], artifact=artifact
        )

    def _turn(self, request: Request) -> _Turn:
        toolbox = self._find(request.runtime.context)
        given = [tool for tool in request.tools if isinstance(tool, GraphTool)]
        # Tools from `graph_tools` take the place of ours, and must not bring another's view with them.
        callers = [toolbox.caller, *(tool.toolbox().caller for tool in given if tool not in self.tools)]
        if len({(caller.name, caller.tenant) for caller in callers}) > 1:
            raise HoplineError(
                "The tools and the middleware are for different callers. Give only the middleware."
            )
        return _Turn(toolbox, request, {tool.name for tool in given}, self._settings)


class _Turn:
    """One call to the model, with its second try. `request` is what to send until there is an `outcome`."""

    def __init__(self, toolbox: Toolbox, request: Request, ours: set[str], settings: AgentSettings) -> None:
        self._settings = settings
        self._read = read = read_transcript(request.messages, ours)
        self._toolbox = toolbox.asking(read.question)
        self._rejected: list[list[str]] = []
        self.outcome: Response | None = None

        # What a follow-up may rest on, as in Hopline's own loop: earlier results, until the graph changes.
        version = toolbox.view().reader.version
        turns = [[step for step in turn if step.result.graph_version == version] for turn in read.turns]
        self._earlier = [step for turn in turns for step in turn]
        self._basis = read.steps or (turns[-1] if turns and not read.other_results else [])

        offered = ours & {tool.name for tool in toolbox.available()}
        tools = [tool for tool in request.tools if isinstance(tool, dict) or tool.name not in ours - offered]
        prompt = instructions(toolbox, read.question, offered, references=request.response_format is None)
        system = _extended(request.system_message, prompt)
        self.request = request.override(
            tools=tools, system_message=system, messages=with_refs(request.messages, ours)
        )
        cited = enumerate((step for turn in (*read.turns, read.steps) for step in turn), 1)
        self._refs = {f"r{at}": step for at, step in cited if step in self._earlier or step in read.steps}

    def judge(self, response: Response) -> None:
        reply, typed = response.result[0], response.structured_response
        is_final = typed is not None or (
            isinstance(reply, AIMessage) and not (reply.tool_calls or reply.invalid_tool_calls)
        )
        # A turn that used only the agent's other tools is not the graph's to judge.
        if not is_final or (self._read.other_results and not self._basis):
            self.outcome = response
            return
        verdict = self._verdict(reply.text, typed)
        # An agent may also just talk. That is left as it is, unless it names what the graph wasn't asked about.
        is_small_talk = not (self._basis or verdict.reasons) and typed is None
        self._rejected += [list(verdict.reasons)] if verdict.reasons else []
        answer = answer_from(self._basis, self._toolbox)
        if is_small_talk:
            answer.text, answer.statements = reply.text, [Statement(text=reply.text, status="unchecked")]
        elif verdict.grounded and typed is None:
            answer.text, answer.statements, answer.caveats = verdict.text, verdict.statements, verdict.caveats
            reply.content = reply.content if answer.text == reply.text else answer.text
        elif verdict.has_nothing_to_rest_on or (not verdict.grounded and len(self._rejected) > 1):
            answer.fallback, response = True, ModelResponse([AIMessage(answer.text)])
        elif not verdict.grounded:
            retry: list[Any] = [*self.request.messages, *response.result, HumanMessage(verdict.feedback)]
            self.request = self.request.override(messages=retry)
            return
        self._conclude(response, answer)

    def _verdict(self, text: str, typed: Any) -> ReplyVerdict:
        given = "\n".join([self._read.question, *self._read.other_results])
        if typed is None:
            verdict = check_reply(
                text, given, self._basis, self._toolbox, earlier=self._earlier, refs=self._refs
            )
        else:
            verdict = check_output(typed, given, self._basis, self._toolbox, earlier=self._earlier)
        if self._settings.judge is None:
            return verdict
        from hopline.agent.judge import judged

        return wait_for(judged(verdict, given, list(self._refs.values()), self._settings))

    def _conclude(self, response: Response, answer: Answer) -> None:
        answer.grounded = bool(self._basis)
        self._toolbox.trail.answer(self._toolbox.caller, answer, rejected=self._rejected)
        shown = answer.model_dump(include={"outcome", "grounded", "fallback", "statements", "caveats"})
        shown["marked"] = marked(answer.text, answer.statements)
        response.result[0].response_metadata[VERDICT_KEY] = shown
        self.outcome = response


def _extended(system: SystemMessage | None, prompt: str) -> SystemMessage:
    if system is None:
        return SystemMessage(prompt)
    own = system.content
    more = f"{own}\n\n{prompt}" if isinstance(own, str) else [*own, {"type": "text", "text": prompt}]
    return system.model_copy(update={"content": more})
