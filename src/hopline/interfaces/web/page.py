"""Serves the page. The routes under `/page` change with it, and are not public."""

from __future__ import annotations

import mimetypes
import re
from collections.abc import AsyncIterator
from contextlib import aclosing
from functools import partial
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Depends, FastAPI, HTTPException, Query, Response
from fastapi.responses import FileResponse
from fastapi.sse import EventSourceResponse, ServerSentEvent
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel

from hopline.core.errors import NothingLoaded
from hopline.core.history import NoHistory
from hopline.graph.location import DEFAULT_STORE
from hopline.interfaces.http.routes import Admitted, reply
from hopline.interfaces.http.routes.ask_routes import answer_events
from hopline.interfaces.web.blind_spots import blind_spots
from hopline.interfaces.web.mcp_app import STATIC_FOLDER
from hopline.interfaces.web.name_completion import complete
from hopline.interfaces.web.page_answers import PageQuestion, answer_for_page
from hopline.interfaces.web.question_templates import QuestionTemplate, templates
from hopline.knowledge.rights import may_review
from hopline.packs.bundled import BUNDLED
from hopline.tools.toolbox import Toolbox

router = APIRouter(include_in_schema=False)


class Start(BaseModel):
    graph: str | None
    is_demo: bool
    principal: str | None
    tenant: str
    has_model: bool
    may_review: bool
    has_history: bool
    examples: list[str]
    templates: list[QuestionTemplate]


def add_page(app: FastAPI) -> None:
    # Some Windows machines call .js plain text, which a browser won't run as a module.
    mimetypes.add_type("text/javascript", ".js")
    app.include_router(router)
    app.mount("/static", StaticFiles(directory=STATIC_FOLDER))


@router.api_route("/", methods=["GET", "HEAD"])
async def page() -> FileResponse:
    return FileResponse(STATIC_FOLDER / "index.html")


@router.get("/page/start")
async def start(requester: Admitted) -> Response:
    place = requester.runtime.location.name
    is_demo = place.startswith("demo:")

    def read(toolbox: Toolbox) -> Start:
        pack, caller = toolbox.pack, toolbox.caller
        # A pack's examples name entities: a bundled pack's are its demo's, and a principal may not see them.
        fit = pack and caller.access.unrestricted and (is_demo or pack.name not in BUNDLED)
        return Start(
            graph=_brief(place) if caller.principal is None else None,
            is_demo=is_demo,
            principal=caller.name,
            tenant=caller.tenant,
            has_model=requester.runtime.model() is not None,
            may_review=may_review(caller),
            has_history=_has_history(toolbox),
            examples=list(pack.examples) if pack and fit else [],
            templates=list(templates(toolbox)),
        )

    try:
        return await reply(requester, read)
    except NothingLoaded:
        # Unlike other failures, this one can be told to any caller, as long as it names no path.
        cure = "Its owner can load it with 'hopline load'."
        raise HTTPException(503, f"Tenant '{requester.caller.tenant}' has no graph yet. {cure}") from None


def _has_history(toolbox: Toolbox) -> bool:
    try:
        return len(toolbox.versions()) > 1 and any(
            tool.name == "graph_changes" for tool in toolbox.permitted()
        )
    except NoHistory:
        return False


def _brief(place: str) -> str:
    """The last part of a path or a URL. Files that are read together are named by all their full paths."""
    paths = map(Path, re.split(r" (?=/|[A-Z]:\\)", place))
    # A store in its usual place goes by the name of its project.
    return ", ".join(path.parent.name if path.name == DEFAULT_STORE else path.name for path in paths)


async def _asking_something(asked: PageQuestion) -> PageQuestion:
    """Checked before the stream starts, while there is still a status to give."""
    if not (asked.question.strip() or asked.calls):
        raise HTTPException(422, "There is no question.")
    return asked


@router.post("/page/ask", response_class=EventSourceResponse)
async def ask_from_page(
    requester: Admitted, asked: Annotated[PageQuestion, Depends(_asking_something)]
) -> AsyncIterator[ServerSentEvent]:
    async with aclosing(answer_events(requester, partial(answer_for_page, requester, asked))) as events:
        async for event in events:
            yield event


@router.get("/page/names")
async def names(requester: Admitted, typed: Annotated[str, Query(max_length=400)]) -> Response:
    return await reply(requester, lambda toolbox: complete(toolbox, typed))


@router.get("/page/blind-spots")
async def what_is_unseen(requester: Admitted) -> Response:
    return await reply(requester, blind_spots)
