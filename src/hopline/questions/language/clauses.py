"""Tells the question itself from the remarks round it: "kafka is down, who owns it? need it for a doc"."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise

from hopline.questions.language.lexicon import grammar_kind

NAME = "\0"
"""Stands for each word of a name, among the forms of the other words."""

_BREAKS = (",", ".", ";", ":", "?", "!", "—", "–", "-", "…", "so", "because", "cause", "cuz")
_OPENING_WORDS = ("any", "anything", "anyone", "list", "show", "give", "tell", "find")
# A clause that begins so goes on with the question: "what needs kafka, except checkout".
_CONTINUING = ("if", "not", "preposition", "and")


def remarks_in(forms: Sequence[str]) -> frozenset[int]:
    """The places of the words that only set the scene. There are none unless another clause asks something."""
    clauses = [part for clause in _clauses(forms) for part in _split_before_a_question(forms, clause)]
    asking = [clause for clause in clauses if _asks(forms[clause.start : clause.stop])]
    if not asking:
        return frozenset()
    remarks = [
        clause
        for clause in clauses
        if clause not in asking and not _belongs(forms, clause, follows=clause.start > asking[0].start)
    ]
    return frozenset(place for clause in remarks for place in clause)


def _clauses(forms: Sequence[str]) -> Iterator[range]:
    edges = [-1, *(at for at, form in enumerate(forms) if form in _BREAKS), len(forms)]
    return (range(before + 1, after) for before, after in pairwise(edges) if after > before + 1)


def _split_before_a_question(forms: Sequence[str], clause: range) -> list[range]:
    """People leave the comma out of "kafka is down whats affected". "X depends on what" is one clause."""
    start = next((at for at in clause[:-1] if _is_a_question_word(forms, at)), clause.start)
    before = forms[clause.start : start]
    if NAME not in before or _asks(before) or grammar_kind(before[-1]) == "preposition":
        return [clause]
    return [range(clause.start, start), range(start, clause.stop)]


def _is_a_question_word(forms: Sequence[str], at: int) -> bool:
    if forms[at] == "when":  # "When X fails" asks nothing.
        return any(grammar_kind(form) in ("auxiliary", "be") for form in forms[at + 1 : at + 2])
    return forms[at] == "why" or grammar_kind(forms[at]) == "question"


def _asks(forms: Sequence[str]) -> bool:
    opens = forms[0] in _OPENING_WORDS or grammar_kind(forms[0]) in ("auxiliary", "be", "have")
    is_denial = forms[1:2] == ["not"]  # "Can't reach kafka".
    return (opens and not is_denial) or any(_is_a_question_word(forms, at) for at in range(len(forms)))


def _belongs(forms: Sequence[str], clause: range, *, follows: bool) -> bool:
    """Whether a clause that asks nothing itself is part of the question all the same."""
    words = forms[clause.start : clause.stop]
    if grammar_kind(words[0]) == "if" or words[0] == "when":
        return True
    narrows = "only" in (words[0], words[-1]) or "tier" in words or list(words[:2]) == ["just", "the"]
    narrows &= words[-1] not in ("incident", "outage")
    if not follows:
        return narrows and NAME not in words
    goes_on = grammar_kind(words[0]) in _CONTINUING or words[0] in ("only", "but", "without", NAME)
    return goes_on or words[-1] == "only" or (narrows and NAME not in words)
