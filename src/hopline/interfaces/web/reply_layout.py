"""Splits an answer's text for the page: its caveats stand apart, and its unchecked statements are marked."""

from __future__ import annotations

from pydantic import BaseModel

from hopline.answers.conclusion import decisive, has_answer
from hopline.answers.unchecked_marks import pieces
from hopline.core.results import Answer


class ReplyPiece(BaseModel):
    text: str
    is_unchecked: bool


class ReplyLayout(BaseModel):
    """Between them, the two parts hold all of the text."""

    body: list[ReplyPiece]
    notices: list[str]


def lay_out(answer: Answer) -> ReplyLayout:
    # That a call found nothing is a caveat beside a model's words. In our own, it is the answer.
    is_ours = answer.model is None or answer.fallback
    findings = [step.result.message for step in decisive(answer.steps) if is_ours and not has_answer(step)]
    notices = [each for each in answer.caveats if not any(found and found in each for found in findings)]
    text = answer.text
    for notice in notices:
        before, _, after = text.rpartition(notice)
        text = before.rstrip(" ") + after
    if not text.strip():
        text, notices = answer.text, []
    body = pieces(text.strip(), answer.statements)
    return ReplyLayout(
        body=[ReplyPiece(text=part, is_unchecked=mark) for part, mark in body if part], notices=notices
    )
