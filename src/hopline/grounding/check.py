"""The check itself: read the reply, gather the evidence, and apply each rule."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import PydanticUserError, TypeAdapter
from pydantic_core import to_jsonable_python

from hopline.core.errors import OutOfTime
from hopline.core.results import Step
from hopline.grounding.counts import unsupported_counts
from hopline.grounding.evidence import Evidence, dicts_in, queries_of, strings_in
from hopline.grounding.hops import unwalked_hops
from hopline.grounding.layout import misplaced
from hopline.grounding.mentions import read
from hopline.grounding.names import unheld_names
from hopline.grounding.passages import Passage, passages_in, passages_of_fields
from hopline.grounding.stance import wrong_stance
from hopline.grounding.truncation import passed_off_as_whole
from hopline.grounding.words import is_form_of, roots, words_in
from hopline.tools.toolbox import Toolbox

LONGEST_REPLY = 30_000
_MOST_REASONS = 6


@dataclass(frozen=True)
class Verdict:
    reasons: tuple[str, ...] = ()
    """They may quote the reply, so they are for the model and the audit log, not for the reader."""

    @property
    def grounded(self) -> bool:
        return not self.reasons

    @property
    def feedback(self) -> str:
        """What to tell the model before its second try."""
        return f"Your reply was rejected. {' '.join(self.reasons)} Answer again, from the tool results alone."


_TOO_LONG = Verdict((f"It is over {LONGEST_REPLY:,} characters long.",))


def check_reply(
    reply: str, question: str, steps: Sequence[Step], toolbox: Toolbox, *, earlier: Sequence[Step] = ()
) -> Verdict:
    """Whether the steps' results support a reply in English, plain or Markdown.

    The `earlier` steps of a conversation may be cited too. The graph is read only as the caller sees it, so a
    hidden name is treated like one that doesn't exist.
    """
    if len(reply) > LONGEST_REPLY:
        return _TOO_LONG
    queries = [query for step in (*earlier, *steps) for query in queries_of(step)]
    if not (passages := list(passages_in(reply, queries))):
        return Verdict(("It is empty.",))
    return _verdict(passages, question, steps, toolbox, earlier)


def check_output(
    output: Any, question: str, steps: Sequence[Step], toolbox: Toolbox, *, earlier: Sequence[Step] = ()
) -> Verdict:
    """The same check on every text and number in a typed reply. The type's own choices aren't claims."""
    try:
        choices = set(_choices(TypeAdapter(type(output)).json_schema(mode="serialization")))
    except PydanticUserError:
        choices = set()
    passages = list(passages_of_fields(to_jsonable_python(output, fallback=str), choices))
    if sum(len(passage.text) for passage in passages) > LONGEST_REPLY:
        return _TOO_LONG
    return _verdict(passages, question, steps, toolbox, earlier, typed=True)


def check_note(text: str, question: str, steps: Sequence[Step], toolbox: Toolbox) -> Verdict:
    """For a finding that is to be kept, which may also just repeat what the user said."""
    said = {root for word in words_in(question) for root in roots(word)}
    if all(is_form_of(word, said) or word in ("a", "an", "the", "is", "are") for word in words_in(text)):
        return Verdict()
    return check_reply(text, question, steps, toolbox)


def _choices(schema: Any) -> Iterator[str]:
    for part in dicts_in(schema):
        yield from strings_in([part.get("enum"), part.get("const"), part.get("default")])


def _verdict(
    passages: list[Passage],
    question: str,
    steps: Sequence[Step],
    toolbox: Toolbox,
    earlier: Sequence[Step],
    *,
    typed: bool = False,
) -> Verdict:
    view = toolbox.view()
    try:
        evidence = Evidence(question, steps, earlier, view.schema, toolbox.catalogue)
        reading = read(passages, evidence, view.reader, typed=typed)
        reasons = list(unheld_names(reading, evidence, view))
    except OutOfTime:
        return Verdict(("It could not be checked in time. Make it shorter.",))
    for rule in (wrong_stance, unsupported_counts, unwalked_hops, misplaced, passed_off_as_whole):
        reasons += rule(reading, evidence)
    return Verdict(tuple(dict.fromkeys(reasons))[:_MOST_REASONS])
