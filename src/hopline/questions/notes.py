"""How remembered notes show in an answer that no model wrote."""

from __future__ import annotations

from collections.abc import Sequence

from hopline.core.phrases import counted
from hopline.core.results import Answer, Row, Step
from hopline.questions.language.lexicon import grammar_kind
from hopline.text.name_finder import plain_words
from hopline.text.words import stem
from hopline.tools.builtin.memory import quoted

_MOST_QUOTED = 3
# One shared word, such as "depends", doesn't make a note worth setting beside what the graph says now.
_ENOUGH_WORDS = 2


def add_notes(answer: Answer, question: str, recalled: Sequence[Step]) -> None:
    """A fresh note that has all the question's words is quoted, and is the answer only if there was no other."""
    fresh = [row for step in recalled for row in step.result.rows if not row["stale"]]
    asked = _topics(question) - {word for row in fresh for word in _topics(row["entity"])}
    fitting = [row for row in fresh if asked and asked <= _topics(row["text"])]
    if fitting and answer.outcome == "refused":
        answer.outcome, answer.text = "from_memory", _remembered(fitting)
        answer.remembered_at = max(row["at"] for row in fitting[:_MOST_QUOTED])
    elif fitting and len(asked) >= _ENOUGH_WORDS:
        answer.text += f" {_remembered(fitting)}"
    elif fresh and [step.tool for step in answer.steps] == ["describe"]:
        answer.text += f" {_remembered(fresh)}"
    else:
        answer.text += "".join(f" {_pointer(step)}" for step in recalled)


def _topics(text: str) -> set[str]:
    return {stem(word) for word in plain_words(text) if len(word) > 1 and not grammar_kind(word)}


def _remembered(rows: Sequence[Row]) -> str:
    return f"From memory: {quoted(rows[:_MOST_QUOTED], len(rows))}."


def _pointer(step: Step) -> str:
    result = step.result
    stale = sum(row["stale"] for row in result.rows)
    details = f"the latest from {result.rows[0]['at'][:10]}" + (f"; {stale} stale" if stale else "")
    return f"Memory has {counted(result.total, 'note')} on {result.values['entity']['name']} ({details})."
