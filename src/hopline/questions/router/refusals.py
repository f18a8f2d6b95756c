"""Orders, which are never carried out, and what to say when there is no answer."""

from __future__ import annotations

import re
from collections.abc import Sequence

from hopline.core.results import Answer, Step
from hopline.questions.language.terms import Terms
from hopline.questions.router.parses import Parse
from hopline.questions.router.signatures import SLOT, Signature
from hopline.text.words import is_gerund

_MOST_SUGGESTED = 10
_POLITE = ("you", "u")
_OPENERS = ("stop", "comma", "and")
_CLAUSE = re.compile(
    r"\b(?:if|when|whether|want to|plan(?:ning|s)? to|about to|going to|need to)\b", re.IGNORECASE
)


def order_in(parse: Parse, question: str) -> str | None:
    """The verb, where a clause tells the reader to do something: "restart kafka", "could you delete X"."""
    terms = parse.terms
    for at, term in enumerate(terms):
        if (
            term.means("order")
            and _is_bare(term.forms[0])
            and _opens_a_clause(terms, at, question)
            and _takes_an_object(terms, at)
        ):
            return term.text.lower()
    return None


def _is_bare(verb: str) -> bool:
    return not verb.endswith(("s", "ed")) and not is_gerund(verb)


def _opens_a_clause(terms: Terms, at: int, question: str) -> bool:
    before = terms.at(at - 1)
    if terms.at(0).form == "how" and at in (2, 3) and before.form in ("i", "we", "to"):
        return True  # The graph doesn't say how to do anything.
    if before.form in _POLITE:
        return (terms.at(at - 2).kind == "auxiliary" and not terms.places("question")) or at == 1
    if before.kind == "and":
        # "... and restart it" is an order, where "what would crash or stop" isn't.
        asked = terms.places("question") and terms.at(at + 1).kind != "pronoun"
        return not (asked or terms.places("if"))
    if (
        at == 0
        and terms.places("question")
        and _CLAUSE.match(question.lower().removeprefix("i ").removeprefix("we "))
    ):
        return False
    return at == 0 or before.kind in _OPENERS


def _takes_an_object(terms: Terms, at: int) -> bool:
    """ "Change history of X", "upgrade impact" and "open tickets" are no orders."""
    after = terms.at(at + 1)
    if (after.means("past", "need", "list", "path") and not after.means("thing")) or after.form in (
        "of",
        "for",
        "to",
    ):
        return False
    if terms[at].form == "open" and after.meaningful and after.form.endswith("s"):
        return False
    return not (after.kind == "speaker" and terms[at].form == "update")


def refusal(why: str, signatures: Sequence[Signature], steps: Sequence[Step] = ()) -> Answer:
    return Answer(outcome="refused", text=f"{why}\n{_suggestions(signatures)}", steps=list(steps))


def _suggestions(signatures: Sequence[Signature]) -> str:
    usable = [each for each in signatures if not each.missing and each.tool.examples]
    first = ("impact", "path", "describe", "rank", "schema", "find")
    usable.sort(
        key=lambda each: (
            not each.from_pack,
            first.index(each.tool.name) if each.tool.name in first else len(first),
        )
    )
    questions = [SLOT.sub(lambda slot: slot[1].upper(), each.tool.examples[0].question) for each in usable]
    if not questions:
        return "None of your tools can be asked for in words."
    return "I can answer questions such as:" + "".join(
        f"\n  {question}" for question in questions[:_MOST_SUGGESTED]
    )
