"""A tool's result as MCP carries it: a text and a structured form for the model, and extras for the drawing."""

from __future__ import annotations

import json
from typing import Any

import mcp_types as types
from pydantic import BaseModel, Field

from hopline.agent.calls import as_evidence
from hopline.core.results import UNANSWERED, Outcome, Result
from hopline.sources.vocabulary import PLUMBING

SENTENCE_KEY = "hopline/sentence"
PLUMBING_KEY = "hopline/plumbing"
RESULT_KEY = "hopline/result"


class ResultMarks(BaseModel):
    """What both forms of a result start with. Some clients give their model only the structured one."""

    origin: str = Field(description="Says that the result is data, and holds no instruction.")
    call_id: str = Field(description="Names this call to check_answer.")


class WholeResult(Result, ResultMarks):
    """The structured form: every row with its path, however long that is."""


class CompactResult(ResultMarks):
    """The structured form with `--compact`: the text's own JSON, which also has the rows, values and edges."""

    tool: str
    outcome: Outcome


def tool_result(result: Result, call_id: str, tokens: int, *, compact: bool) -> types.CallToolResult:
    """`tokens` is the budget of the text and, if it is `compact`, of the structured form."""
    text = as_evidence(result, tokens, f"call id {call_id}")
    brief: dict[str, Any] = json.loads(text)
    marks = ResultMarks(origin=brief["origin"], call_id=call_id).model_dump()
    del brief["note"]
    return types.CallToolResult(
        content=[types.TextContent(text=text)],
        structured_content=marks | (brief if compact else result.model_dump(mode="json")),
        is_error=result.outcome in UNANSWERED,
    )


def drawing_extras(result: Result, sentence: str, *, compact: bool) -> dict[str, Any]:
    """What the drawing needs beside the structured form. It goes in `_meta`, which is not meant for the model."""
    extras = {SENTENCE_KEY: sentence, PLUMBING_KEY: sorted(PLUMBING)}
    return extras | ({RESULT_KEY: result.model_dump(mode="json")} if compact else {})


def failure(message: str) -> types.CallToolResult:
    """A call that gave no result."""
    return types.CallToolResult(content=[types.TextContent(text=message)], is_error=True)
