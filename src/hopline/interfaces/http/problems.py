"""Every failure is a status and one JSON object, `{"detail": "..."}`, that says what to do."""

from __future__ import annotations

from typing import Any

from fastapi import Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel

from hopline.graph.review import NoSuchRecord, NotAReviewer

_MOST_PROBLEMS = 5
_CALLERS_FAULTS = {NotAReviewer: 403, NoSuchRecord: 404}
_MEANINGS = {
    400: "The body isn't JSON.",
    401: "The token is missing or unknown.",
    403: "The caller may not do this.",
    404: "There is no such thing, as far as the caller may see.",
    409: "It can't be done as things stand.",
    413: "The body is too large.",
    422: "The request has the wrong shape.",
    429: "Too many requests. Retry-After says how long to wait.",
    503: "The engine or the model failed.",
}


class Problem(BaseModel):
    detail: str


def documented(*statuses: int) -> dict[int | str, dict[str, Any]]:
    return {status: {"model": Problem, "description": _MEANINGS[status]} for status in statuses}


async def on_invalid_request(request: Request, error: RequestValidationError) -> JSONResponse:
    problems = (
        f"{'.'.join(map(str, each['loc']))}: {each['msg']}." for each in error.errors()[:_MOST_PROBLEMS]
    )
    return JSONResponse({"detail": " ".join(problems)}, 422)


async def on_failure(request: Request, error: Any) -> JSONResponse:
    if status := _CALLERS_FAULTS.get(type(error)):
        return JSONResponse({"detail": str(error)}, status)
    return JSONResponse({"detail": request.state.seat.explain(error)}, 503)
