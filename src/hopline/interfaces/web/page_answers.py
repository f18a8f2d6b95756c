"""Answers a question from the page, or makes the calls in a link again."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from pydantic import BaseModel, Field

from hopline.agent.answer_flow import Request, answer_request
from hopline.agent.memory_first import look_first
from hopline.answers.own_answers import answer_from
from hopline.core.phrases import counted
from hopline.core.results import Answer, Step
from hopline.interfaces.http.routes.ask_routes import ServedAnswer, served
from hopline.interfaces.requester import Requester
from hopline.interfaces.threads import in_thread
from hopline.interfaces.web.page_toolbox import PageToolbox
from hopline.interfaces.web.question_templates import question_for
from hopline.interfaces.web.reply_layout import ReplyLayout, lay_out
from hopline.knowledge.memory_settings import MemorySettings
from hopline.questions.router import suggest
from hopline.sources.vocabulary import PLUMBING

_MOST_CALLS = 8


class LinkedCall(BaseModel):
    tool: str
    arguments: dict[str, Any]


class PageQuestion(BaseModel):
    """What the page's address holds, and how the reader came to it."""

    question: str = Field("", max_length=4_000)
    calls: list[LinkedCall] | None = Field(None, min_length=1, max_length=_MOST_CALLS)
    """Made in place of reading the question."""
    depth: int | None = Field(None, ge=0)
    all_rows: bool = False
    use_model: bool = False
    may_write: bool = False


class PageAnswer(ServedAnswer):
    question: str
    """The question that this answers, which differs from the one asked once the depth is changed."""
    layout: ReplyLayout
    headings: list[str]
    """For each place in `evidence`, the question that its call answers."""
    plumbing: list[str] = sorted(PLUMBING)
    """The labels that a tool about services crosses without counting a hop."""


async def answer_for_page(
    requester: Requester, asked: PageQuestion, on_step: Callable[[Step], None]
) -> PageAnswer:
    """`on_step` is told of each call as it ends."""
    config = requester.runtime.config
    model = requester.runtime.model() if asked.use_model and not asked.calls else None
    toolbox = PageToolbox(
        **vars(await in_thread(requester.toolbox)),
        may_write=asked.may_write and not asked.calls,
        depth=asked.depth,
        all_rows=asked.all_rows,
        whole_walks=model is None,
    )
    memory = config.memory if toolbox.may_write else config.memory.model_copy(update={"keep_answers": False})
    if asked.calls:
        found = await in_thread(lambda: _replay(toolbox, asked, memory))
    else:
        request = Request(asked.question, model, settings=config.agent, on_step=on_step)
        found = await answer_request(toolbox, request, memory)
    answer = served(found)
    evidence = [answer.steps[at] for at in answer.evidence]
    question = _question_shown(toolbox, asked, evidence)
    headings = [_question_of(toolbox, step) for step in evidence]
    for step in answer.steps:
        step.arguments = toolbox.adjusted(step.tool, step.arguments)
    return PageAnswer(**dict(answer), question=question, layout=lay_out(found), headings=headings)


def _replay(page_toolbox: PageToolbox, asked: PageQuestion, memory: MemorySettings) -> Answer:
    toolbox = page_toolbox.asking(asked.question or None)
    remembered = look_first(toolbox, asked.question, reuse=False)
    steps = [Step(**dict(call), result=toolbox.call(call.tool, call.arguments)) for call in asked.calls or ()]
    answer = answer_from(steps, toolbox)
    answer = remembered.finish(answer, memory)
    answer.suggestions = suggest(toolbox, steps)
    answer.run = toolbox.caller.run
    toolbox.trail.answer(toolbox.caller, answer)
    return answer


def _question_shown(toolbox: PageToolbox, asked: PageQuestion, steps: list[Step]) -> str:
    if asked.depth is None:
        return asked.question
    question = asked.question
    # A question that set a depth of its own, as with "directly", would contradict the new one.
    if not question or any("depth" in step.arguments for step in steps):
        question = " ".join(_question_of(toolbox, step) for step in steps)
    return f"{question.rstrip('?. ')}, within {counted(asked.depth, 'hop')}?"


def _question_of(toolbox: PageToolbox, step: Step) -> str:
    tool = toolbox.catalogue.get(step.tool)
    arguments = {name: value for name, value in step.arguments.items() if name != "depth"}
    return question_for(tool, arguments) if tool else ""
