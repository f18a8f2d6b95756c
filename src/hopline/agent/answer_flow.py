"""One question, start to finish: memory first, then a model or the router, then the audit log."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from hopline.agent.memory_first import FirstLook, look_first
from hopline.agent.request import Request, Turn
from hopline.agent.settings import AgentSettings
from hopline.core.errors import EngineError, HoplineError, OutOfTime
from hopline.core.limits import cancellable
from hopline.core.results import Answer, Step, Suggestion
from hopline.knowledge.memory_settings import MemorySettings
from hopline.tools.toolbox import Toolbox

if TYPE_CHECKING:
    from pydantic_ai.models import Model

    from hopline.agent.loop import Search

__all__ = ["Request", "Turn", "answer", "answer_request", "route_request"]


async def answer(
    toolbox: Toolbox,
    question: str,
    *,
    model: Model | str | None = None,
    tools: Sequence[str] | None = None,
    output_type: Any = None,
    settings: AgentSettings | None = None,
    memory: MemorySettings | None = None,
    history: Sequence[Turn] = (),
    on_step: Callable[[Step], object] | None = None,
) -> Answer:
    """With no model, the router answers. `on_step` is called on the event loop as each call ends."""
    request = Request(question, model, tools, output_type, settings or AgentSettings(), history, on_step)
    return await answer_request(toolbox, request, memory or MemorySettings())


async def answer_request(toolbox: Toolbox, request: Request, memory: MemorySettings) -> Answer:
    with cancellable(), _audited(toolbox, request) as run:
        if request.model is None:
            return _reported(await asyncio.to_thread(_route, run, request, memory), request)
        look = await asyncio.to_thread(_look_in_memory, run, request)
        if look.answer is not None:
            return _reported(await asyncio.to_thread(_finish, look, look.answer, memory), request)
        # Importing the model stack takes seconds, for which a server mustn't stand still.
        search = await asyncio.to_thread(_search, run, request, look.steps)
        found = await search.run()
        found.suggestions = await asyncio.to_thread(_suggestions, run, request, found)
        return await asyncio.to_thread(_finish, look, found, memory, **search.audit_fields())


def route_request(toolbox: Toolbox, request: Request, memory: MemorySettings) -> Answer:
    """`answer_request` for the router, which needs no event loop."""
    with _audited(toolbox, request) as run:
        return _reported(_route(run, request, memory), request)


@contextmanager
def _audited(toolbox: Toolbox, request: Request) -> Iterator[Toolbox]:
    run = toolbox.asking(request.question)
    with run.trail.span("invoke_agent", "hopline"):
        try:
            yield run
        except HoplineError as error:
            run.trail.event(
                run.caller, "answer", outcome="error", model=request.model_name, message=str(error)
            )
            raise


def _search(toolbox: Toolbox, request: Request, recalled: Sequence[Step]) -> Search:
    from hopline.agent.loop import Search

    return Search(toolbox, request, recalled)


def _suggestions(toolbox: Toolbox, request: Request, found: Answer) -> list[Suggestion]:
    from hopline.questions.router import suggest

    if request.is_typed or request.attachment:
        return []
    try:
        return suggest(toolbox, found.steps, request.tools)
    except (EngineError, OutOfTime):
        return []  # The answer matters more.


def _route(toolbox: Toolbox, request: Request, memory: MemorySettings) -> Answer:
    from hopline.questions.router import answer_question, answer_suggestion

    look = _look_in_memory(toolbox, request)
    if request.suggestion:
        return _finish(look, answer_suggestion(toolbox, request.suggestion, request.tools), memory)
    if look.answer:
        look.answer.suggestions = _suggestions(toolbox, request, look.answer)
    return _finish(look, look.answer or answer_question(toolbox, request.question, request.tools), memory)


def _look_in_memory(toolbox: Toolbox, request: Request) -> FirstLook:
    follows_up = request.model is not None and request.history
    stands_alone = not (request.is_typed or request.attachment or request.suggestion or follows_up)
    return look_first(
        toolbox, request.question, model=request.model_name, tools=request.tools, reuse=stands_alone
    )


def _finish(look: FirstLook, found: Answer, memory: MemorySettings, **fields: Any) -> Answer:
    if found is not look.answer:
        found = look.finish(found, memory)
    if not found.statements:
        found = _with_statements(found, look.toolbox)
    found.run = look.toolbox.caller.run
    look.toolbox.trail.answer(look.toolbox.caller, found, **fields)
    return found


def _with_statements(found: Answer, toolbox: Toolbox) -> Answer:
    """For an answer from the router or from memory. A model's words stay its own, however long they were kept."""
    from hopline.answers.own_answers import completed

    if found.model is None:
        return completed(found, toolbox)
    from hopline.grounding.check import check_reply

    verdict = check_reply(found.text, toolbox.caller.question or "", found.steps[1:], toolbox)
    found.text, found.statements, found.caveats = verdict.text, verdict.statements, verdict.caveats
    return found


def _reported(found: Answer, request: Request) -> Answer:
    for step in found.steps:
        request.report(step)
    return found
