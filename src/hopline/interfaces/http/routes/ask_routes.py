"""Questions, answered at once or with each step as it happens."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Coroutine
from contextlib import aclosing
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException, Response
from fastapi.sse import EventSourceResponse, ServerSentEvent
from pydantic import BaseModel, ConfigDict, Field

from hopline.agent.answer_flow import Request, answer_request
from hopline.answers.conclusion import decisive
from hopline.core.errors import HoplineError, did_you_mean
from hopline.core.results import Answer, Step, Suggestion
from hopline.interfaces.http.problems import Problem
from hopline.interfaces.http.routes import Admitted
from hopline.interfaces.requester import Requester
from hopline.interfaces.threads import in_thread

router = APIRouter(tags=["ask"])


class AskRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    question: str = Field(min_length=1, max_length=4_000, pattern=r"\S")
    tools: list[str] | None = Field(None, max_length=100, description="Offered in place of the usual ones.")
    tool: str | None = Field(
        None, description="With `arguments`, the call of a suggestion that is being taken up."
    )
    arguments: dict[str, Any] = Field(default_factory=dict)
    use_model: bool = Field(
        True, description="If false, the router answers even where a model is configured."
    )


class ServedAnswer(Answer):
    evidence: list[int] = Field(description="The places in `steps` of the calls that the answer rests on.")


def served(given: Answer) -> ServedAnswer:
    chosen = set(map(id, decisive(given.steps)))
    return ServedAnswer(
        **dict(given), evidence=[at for at, step in enumerate(given.steps) if id(step) in chosen]
    )


async def _with_known_tools(requester: Admitted, asked: AskRequest) -> AskRequest:
    """Checked before a stream starts, while there is still a status to give."""
    if asked.tools:
        permitted = await in_thread(lambda: [tool.name for tool in requester.toolbox().permitted()])
        if unknown := [name for name in asked.tools if name not in permitted]:
            raise HTTPException(
                422, f"You have no tool '{unknown[0]}'. {did_you_mean(unknown[0], permitted)}"
            )
    return asked


Asked = Annotated[AskRequest, Depends(_with_known_tools)]


@router.post("/ask", response_model=ServedAnswer)
async def ask(requester: Admitted, asked: Asked) -> Response:
    """Answer a question, with the configured model or else the router."""
    return Response((await _answer(requester, asked)).model_dump_json(), media_type="application/json")


@router.post("/ask/stream", response_class=EventSourceResponse)
async def ask_streaming(requester: Admitted, asked: Asked) -> AsyncIterator[ServerSentEvent]:
    """The same as server-sent events: a `step` for each call as it ends, then one `answer` or one `error`."""
    async with aclosing(answer_events(requester, partial(_answer, requester, asked))) as events:
        async for event in events:
            yield event


async def answer_events(
    requester: Requester, find_answer: Callable[[Callable[[Step], None]], Coroutine[None, None, Answer]]
) -> AsyncGenerator[ServerSentEvent]:
    """`find_answer` is given a function to report each step to. Closing the events cancels it."""
    steps: asyncio.Queue[Step | None] = asyncio.Queue()
    answering = asyncio.create_task(find_answer(steps.put_nowait))
    answering.add_done_callback(lambda task: steps.put_nowait(None))
    try:
        while step := await steps.get():
            yield ServerSentEvent(event="step", data=step)
        yield ServerSentEvent(event="answer", data=answering.result())
    except HoplineError as error:
        yield ServerSentEvent(event="error", data=Problem(detail=requester.explain(error)))
    finally:
        answering.cancel()


async def _answer(
    requester: Requester, asked: AskRequest, on_step: Callable[[Step], None] | None = None
) -> ServedAnswer:
    runtime = requester.runtime
    model = runtime.model() if asked.use_model and not asked.tool else None
    offered = (
        Suggestion(question=asked.question, tool=asked.tool, arguments=asked.arguments)
        if asked.tool
        else None
    )
    request = Request(
        asked.question, model, asked.tools, None, runtime.config.agent, on_step=on_step, suggestion=offered
    )
    return served(await answer_request(await in_thread(requester.toolbox), request, runtime.config.memory))
