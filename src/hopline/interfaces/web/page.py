"""Serves the page. The routes under `/page` change with it, and are not public."""

from __future__ import annotations

import mimetypes
import re
from pathlib import Path
from typing import Any

from fastapi import APIRouter, FastAPI, HTTPException, Response
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel, Field

from hopline.core.results import Answer, Step
from hopline.graph.conversation import configured_model
from hopline.grounding.conclusion import fallback_text, outcome_of, query_of
from hopline.interfaces.http.routes import Seated, reply
from hopline.interfaces.http.routes.asking import ServedAnswer, served
from hopline.interfaces.web.suggestions import Template, templates
from hopline.knowledge.rights import may_review
from hopline.packs.bundled import BUNDLED
from hopline.tools.toolbox import Toolbox

_FILES = Path(__file__).with_name("static")
_MOST_CALLS = 8

router = APIRouter(include_in_schema=False)


class Start(BaseModel):
    graph: str | None
    is_demo: bool
    principal: str | None
    tenant: str
    has_model: bool
    may_review: bool
    examples: list[str]
    templates: list[Template]


class Call(BaseModel):
    tool: str
    arguments: dict[str, Any]


class Replay(BaseModel):
    question: str = Field("", max_length=4_000)
    calls: list[Call] = Field(min_length=1, max_length=_MOST_CALLS)


def add_page(app: FastAPI) -> None:
    # Some Windows machines call .js plain text, which a browser won't run as a module.
    mimetypes.add_type("text/javascript", ".js")
    app.include_router(router)
    app.mount("/static", StaticFiles(directory=_FILES))


@router.api_route("/", methods=["GET", "HEAD"])
async def page() -> FileResponse:
    return FileResponse(_FILES / "index.html")


@router.get("/page/start")
async def start(seat: Seated) -> Response:
    place = seat.graph.location.name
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
            has_model=configured_model(seat.graph) is not None,
            may_review=may_review(caller),
            examples=list(pack.examples) if pack and fit else [],
            templates=list(templates(toolbox)),
        )

    return await reply(seat, read)


def _brief(place: str) -> str:
    """The last part of a path or a URL. Files that are read together are named by all their full paths."""
    return ", ".join(Path(each).name for each in re.split(r" (?=/|[A-Z]:\\)", place))


@router.post("/page/replay")
async def replay(seat: Seated, given: Replay) -> Response:
    """Makes an answer's calls again, for a link or a change of depth. Anyone can write a link, so it only reads."""

    def run(toolbox: Toolbox) -> ServedAnswer:
        named = {call.tool for call in given.calls}
        if writers := [tool.name for tool in toolbox.permitted() if tool.writes and tool.name in named]:
            raise HTTPException(403, f"A link can only read, and {min(writers)} writes.")
        toolbox = toolbox.asking(given.question or None)
        steps = [Step(**dict(call), result=toolbox.call(call.tool, call.arguments)) for call in given.calls]
        text = fallback_text(steps, toolbox)
        answer = Answer(
            outcome=outcome_of(steps), text=text, steps=steps, run=toolbox.caller.run, query=query_of(steps)
        )
        toolbox.trail.answer(toolbox.caller, answer)
        return served(answer)

    return await reply(seat, run)
