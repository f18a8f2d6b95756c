"""Every failure is a status and one JSON object, `{"detail": "..."}`, that says what to do."""

from __future__ import annotations

from http import HTTPStatus
from typing import Any

from fastapi import Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel

from hopline.core.history import HistoryForbidden, NoHistory
from hopline.graph.review import NoSuchRecord, NotAReviewer

_MOST_PROBLEMS = 5
_CALLERS_FAULTS = {NotAReviewer: 403, NoSuchRecord: 404, HistoryForbidden: 403, NoHistory: 409}
_PLAINER = {
    "dict_type": "It must be a JSON object",
    "model_attributes_type": "It must be a JSON object",
    "string_pattern_mismatch": "It is blank",
}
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
    # FastAPI leaves a body unread unless it is said to be JSON, which `curl -d` doesn't say.
    if isinstance(error.body, bytes):
        return JSONResponse({"detail": "Send the body with 'Content-Type: application/json'."}, 422)
    problems = (
        f"{'.'.join(map(str, each['loc']))}: {_PLAINER.get(each['type'], each['msg'])}."
        for each in error.errors()[:_MOST_PROBLEMS]
    )
    return JSONResponse({"detail": " ".join(problems)}, 422)


async def on_no_route(request: Request, error: Any) -> JSONResponse:
    """Our own 404s say what is missing. The framework's have only the status's name."""
    detail = error.detail
    if detail == HTTPStatus(error.status_code).phrase:
        detail = f"There is no route {request.method} {request.url.path}. /openapi.json lists the routes."
    return JSONResponse({"detail": detail}, error.status_code, error.headers)


async def on_failure(request: Request, error: Any) -> JSONResponse:
    if status := _CALLERS_FAULTS.get(type(error)):
        return JSONResponse({"detail": str(error)}, status)
    return JSONResponse({"detail": request.state.requester.explain(error)}, 503)
