"""One plain sentence on why a question wasn't answered, and up to three readings of it that can be."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import chain, pairwise

from hopline.core.results import Answer, Suggestion
from hopline.core.wording import listed
from hopline.questions.mentions import meant_by
from hopline.questions.parses import Parse
from hopline.questions.router.askable_tools import Repertoire
from hopline.questions.router.decision import Decision
from hopline.questions.router.intents import DECLINED, INTENTS
from hopline.questions.router.suggestions import as_suggestion, best_of, first_questions
from hopline.text.words import spaced

_RELATION_NAME = re.compile(r"\b[A-Z]{2,}(?:_[A-Z]+)+\b")
# Where nothing in the question points to a reading, these are the nearest things that the graph can say.
_INSTEAD = {
    "order": ("dependents", "wake", "owner"),
    "live_state": ("dependents", "changes", "dependencies"),
    "how_to": ("describe", "owner", "expert"),
    "unaffected": ("dependents", "dependencies"),
    "wake": ("owner", "expert", "dependents"),
    "owner": ("expert", "describe"),
}


def refusal(repertoire: Repertoire, decision: Decision, why: str | None = None) -> Answer:
    subject = next(filter(None, map(meant_by, decision.parse.names.values())), None)
    instead = first_questions(repertoire, subject, _INSTEAD.get(decision.intent or "", ()))
    readings = () if decision.intent in _INSTEAD or decision.intent == "off_topic" else _readings(decision)
    near = filter(None, map(as_suggestion, filter(None, [decision.near_miss])))
    suggestions = best_of(chain(near, readings, instead))
    return Answer(outcome="refused", text=why or _reason(repertoire, decision), suggestions=suggestions)


def unanswerable(parse: Parse) -> str | None:
    """Why no reading of this could be right, whatever its intent."""
    terms = parse.terms
    pairs = set(pairwise(term.form for term in terms))
    # "What is used to build X" is about today.
    if (("used", "to") in pairs and not terms.places("be")) or (
        ("use", "to") in pairs and parse.has_word("did")
    ):
        return "To ask how things used to be, say when, as in 'last week' or 'on 3 March'."
    again = (at for at in terms.places("question")[1:] if terms.at(at - 1).kind == "and")
    if any(term.meaningful for at in again for term in terms[at:]):
        return "I answer one question at a time."
    return None


def in_plain_words(sentence: str) -> str:
    """With `SHIPS_TO` written as 'ships to'."""
    return _RELATION_NAME.sub(lambda name: repr(spaced(name[0])), sentence)


def _readings(decision: Decision) -> Iterator[Suggestion]:
    return filter(None, map(as_suggestion, decision.alternatives()))


def _reason(repertoire: Repertoire, decision: Decision) -> str:
    parse, intent = decision.parse, INTENTS.get(decision.intent or "")
    if decision.near_miss:
        return f"I can't take {quoted_words(list(decision.near_miss.unapplied))} into account there."
    if decision.intent in DECLINED:
        return DECLINED[decision.intent]
    if intent and not repertoire.tool_for(intent):
        return (
            intent.lacking if repertoire.tools.keys() & intent.tools else "None of your tools answers that."
        )
    if intent and not parse.names:
        return "I couldn't tell what in the graph that is about, so please name it."
    if parse.says("own") and not any(
        repertoire.vocabulary.relation_means(each, "own") for each in repertoire.view.schema.types
    ):
        return INTENTS["owner"].lacking
    strange = [
        term.text
        for term in parse.terms
        if term.meaningful and parse.is_asked(term) and repertoire.vocabulary.lacks(term)
    ]
    if decision.intent == "relation" and strange:
        return f"The graph records nothing that matches {quoted_words(strange)}."
    return "I'm not sure what that asks."


def quoted_words(words: list[str]) -> str:
    return listed([repr(word) for word in dict.fromkeys(words)], joiner="or")
