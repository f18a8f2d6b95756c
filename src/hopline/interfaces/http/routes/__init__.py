"""The public routes, under `/v1`."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Annotated

from fastapi import Depends, Request, Response
from pydantic import BaseModel

from hopline.interfaces.requester import Requester
from hopline.interfaces.threads import in_thread
from hopline.tools.toolbox import Toolbox


async def _requester(request: Request) -> Requester:
    requester: Requester = request.state.requester
    return replace(requester, as_of=as_of) if (as_of := request.query_params.get("as_of")) else requester


Admitted = Annotated[Requester, Depends(_requester)]
"""The caller that the gate let in. With `?as_of=`, any route reads the graph as it was."""


async def reply(requester: Requester, work: Callable[[Toolbox], BaseModel]) -> Response:
    """Does the work, and writes its JSON, off the event loop."""
    return Response(
        await in_thread(lambda: work(requester.toolbox()).model_dump_json()), media_type="application/json"
    )
