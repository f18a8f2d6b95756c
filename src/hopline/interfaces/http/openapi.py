"""The OpenAPI document as one caller sees it, with an operation for each of their tools."""

from __future__ import annotations

from copy import deepcopy
from typing import Any

from hopline.tools.schemas import portable_schema, without_example
from hopline.tools.toolbox import Toolbox

_ANY_TOOL = "/v1/tools/{name}"
_AS_OF = {
    "name": "as_of",
    "in": "query",
    "description": "Read the graph as it was: a version's number, an ISO 8601 time, or how long ago, such as 7d.",
    "schema": {"type": "string"},
}


def document_for(toolbox: Toolbox, common: dict[str, Any], *, need_tokens: bool) -> dict[str, Any]:
    document = deepcopy(common)
    for schema in document["components"]["schemas"].values():
        if "description" in schema:
            schema["description"] = without_example(schema["description"])
    paths = document["paths"]
    # FastAPI documents a stream's failures as streams too, but they are plain JSON.
    failures = {
        status: each for status, each in paths["/v1/ask"]["post"]["responses"].items() if status != "200"
    }
    paths["/v1/ask/stream"]["post"]["responses"] |= failures
    for tool in sorted(toolbox.available(), key=lambda tool: tool.name):
        body = {
            "required": True,
            "content": {"application/json": {"schema": portable_schema(tool.arguments)}},
        }
        operation = {
            "tags": ["tools"],
            "operationId": f"tool_{tool.name}",
            "summary": tool.name,
            "description": tool.description,
            "parameters": [] if tool.writes else [_AS_OF],
            "requestBody": body,
            "responses": paths[_ANY_TOOL]["post"]["responses"],
        }
        paths[_ANY_TOOL.format(name=tool.name)] = {"post": operation}
    if need_tokens:
        document["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        document["security"] = [{"token": []}]
        paths["/health"]["get"]["security"] = []
    return document
