"""Answers a question with no model: with the tool that it asks for, or by reading it against the schema."""

from hopline.questions.router.routed_answer import answer_question, answer_suggestion
from hopline.questions.router.suggestions import suggest

__all__ = ["answer_question", "answer_suggestion", "suggest"]
