"""The names that could finish what is being typed in the question box."""

from __future__ import annotations

import re

from pydantic import BaseModel

from hopline.core.arrays import numbers
from hopline.core.names import fold
from hopline.core.results import Row, Unresolved
from hopline.tools.toolbox import Toolbox
from hopline.traversal.view import View

_MOST_WORDS = 4
_MOST_SOUGHT = 200
_MOST_OFFERED = 7
_WORD = re.compile(r'[^\s?,"]+')
# The words of questions, which shouldn't bring up a list for being part of some name.
_QUESTION_WORDS = """
    about an and are at between break breaks by call changed depend depends do does down fails for from go goes has
    have how if in is it me of on or owns should that the to up wake was what when where which who why with
"""


class OfferedName(BaseModel):
    name: str
    label: str
    detail: str | None
    """What tells it from its namesakes, if it has any: its version, or else its key."""
    text: str
    """What to put in the question: the name or, where that would be ambiguous, the id."""


class Completion(BaseModel):
    replaces: str = ""
    """The end of the typed text, which is the start of the name."""
    names: list[OfferedName] = []


def complete(toolbox: Toolbox, typed: str) -> Completion:
    """Complete the longest run of words, at the end of `typed`, that is part of a name."""
    view = toolbox.view()
    starts = [word.start() for word in _WORD.finditer(typed)][-_MOST_WORDS:]
    for start in starts:
        phrase, is_one_word = fold(typed[start:]), start == starts[-1]
        if len(phrase) < 2 or phrase in _QUESTION_WORDS.split() or not view.reader.search(phrase, None).total:
            continue
        rows = toolbox.call("find", {"text": phrase, "limit": _MOST_SOUGHT}).rows
        rows = [row for row in rows if is_one_word or _starts_a_word(phrase, row)]
        rows.sort(key=lambda row: (not fold(row["name"]).startswith(phrase), not _starts_a_word(phrase, row)))
        if rows:
            return Completion(
                replaces=typed[start:], names=[_offered(view, row) for row in rows[:_MOST_OFFERED]]
            )
    return Completion()


def _starts_a_word(phrase: str, row: Row) -> bool:
    return re.search(rf"(?<!\w){re.escape(phrase)}", fold(row["name"])) is not None


def _offered(view: View, row: Row) -> OfferedName:
    try:
        is_clear = view.resolve(row["name"]).ref.id == row["id"]
    except Unresolved:
        is_clear = False
    if is_clear:
        return OfferedName(name=row["name"], label=row["label"], detail=None, text=row["name"])
    entity = view.resolve(row["id"])
    [properties] = view.reader.node_properties(numbers([entity.node]))
    detail = str(properties.get("version") or entity.ref.key)
    return OfferedName(
        name=row["name"], label=row["label"], detail=detail if detail != row["name"] else None, text=row["id"]
    )
