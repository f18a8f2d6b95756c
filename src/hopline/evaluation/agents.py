"""The four things that can take a task: a model, the router, a function, and the suite's own calls."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Protocol

from hopline.agent.answer_flow import answer_request, route_request
from hopline.agent.request import Request
from hopline.answers.conclusion import outcome_of
from hopline.answers.own_answers import answer_from
from hopline.core.errors import HoplineError
from hopline.core.results import Answer, Result, Step
from hopline.evaluation.fault_injection import LOST
from hopline.evaluation.suite import Task
from hopline.graph.config import Config
from hopline.graph.event_loop import wait_for
from hopline.grounding.check import check_reply
from hopline.knowledge.entity_lookup import mentions
from hopline.tools.narrower_retry import run_call
from hopline.tools.toolbox import Toolbox

if TYPE_CHECKING:
    from pydantic_ai.models import Model


class CallTool(Protocol):
    def __call__(self, tool: str, /, **arguments: Any) -> Result: ...


Agent = Callable[[str, CallTool], str | Answer]


def name_of(agent: Agent) -> str:
    return str(getattr(agent, "__name__", type(agent).__name__))


def by_hopline(toolbox: Toolbox, task: Task, model: Model | str | None, config: Config) -> Answer:
    """As `ask` would. A model is also offered the tools that the task can't be done without."""
    assert task.ask is not None
    if model is None:
        return route_request(toolbox, Request(task.ask), config.memory)
    needed = [*task.offer, *(["propose_assertion"] if task.expect.proposals is not None else [])]
    needed += ["recall", "remember", "correct"] if task.expect.keeps else []
    tools = [tool.name for tool in toolbox.offered()] + [
        t.name for t in toolbox.permitted() if t.name in needed
    ]
    request = Request(task.ask, model, tools, settings=config.agent)
    return wait_for(answer_request(toolbox, request, config.memory))


def by_function(toolbox: Toolbox, question: str, agent: Agent, steps: list[Step]) -> Answer:
    """`steps` grows as the toolbox is called. Nothing replaces the reply here, so it is only checked."""
    toolbox = toolbox.asking(question)
    reply = agent(question, lambda tool, /, **arguments: toolbox.call(tool, arguments))
    if isinstance(reply, Answer):
        return reply
    if not isinstance(reply, str):
        raise HoplineError(f"An agent returns text or a hopline.Answer, not {type(reply).__name__}.")
    verdict = check_reply(reply, question, steps, toolbox)
    is_a_bluff = verdict.has_nothing_to_rest_on and _brings_up_a_name(toolbox, reply, question, steps)
    grounded = bool(steps) and not (verdict.reasons or is_a_bluff)
    return Answer(outcome=outcome_of(steps), text=reply, grounded=grounded, model=name_of(agent), steps=steps)


def _brings_up_a_name(toolbox: Toolbox, reply: str, question: str, steps: Sequence[Step]) -> bool:
    """Whether the reply names an entity that neither the question nor a result did."""
    view = toolbox.view()
    given = "\n".join([question, *(step.result.model_dump_json() for step in steps)])
    return bool(mentions(view, reply).keys() - mentions(view, given).keys())


def by_script(toolbox: Toolbox, task: Task, earlier: Sequence[Step]) -> Answer:
    """A read that times out is narrowed, as it is for a model, and a call with no response is sent once more."""
    toolbox, steps = toolbox.asking(task.ask), list[Step]()
    for call in task.calls:
        known = {
            f"${name}": value for step in (*earlier, *steps) for name, value in step.result.values.items()
        }
        arguments = {
            name: known.get(value, value) if isinstance(value, str) else value
            for name, value in call.arguments.items()
        }
        steps += run_call(toolbox, call.tool, arguments)
        if steps[-1].result.message == LOST:
            steps += run_call(toolbox, call.tool, arguments)
    return answer_from(steps, toolbox)
