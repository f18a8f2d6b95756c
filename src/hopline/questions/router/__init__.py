"""Answers a question with no model: by a tool's example phrasings, or by reading it against the schema."""

from hopline.questions.router.answering import answer_question

__all__ = ["answer_question"]
