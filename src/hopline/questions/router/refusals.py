"""One plain sentence on why a question wasn't answered, and up to three readings of it that can be."""

from __future__ import annotations

from itertools import chain, islice, pairwise

from hopline.core.phrases import listed
from hopline.core.results import Answer
from hopline.questions.mentions import meant_by
from hopline.questions.parses import Parse
from hopline.questions.router.askable_tools import Repertoire
from hopline.questions.router.decision import RouterDecision
from hopline.questions.router.intents import DECLINED, INTENTS
from hopline.questions.router.suggestions import as_suggestion, best_of, first_questions, walks_as_suggestions
from hopline.sources.vocabulary import SERVICE

_WORTH_A_CLICK, _DESPITE_A_DECLINE = 0.005, 0.03
# Where nothing in the question points to a reading, these are the nearest things that the graph can say.
_INSTEAD = {
    "order": ("dependents", "wake", "owner"),
    "live_state": ("dependents", "changes", "dependencies"),
    "how_to": ("describe", "owner", "expert"),
    "wake": ("owner", "expert", "dependents"),
    "owner": ("expert", "describe"),
}


def refusal(repertoire: Repertoire, decision: RouterDecision, why: str | None = None) -> Answer:
    """It offers what the question may have meant, and stock questions only where there is no such reading."""
    subject = next(filter(None, map(meant_by, decision.parse.names.values())), None)
    instead = _INSTEAD.get(decision.intent or "", ())
    readings = decision.alternatives(_DESPITE_A_DECLINE if decision.intent in DECLINED else _WORTH_A_CLICK)
    calls = filter(None, map(as_suggestion, filter(None, [decision.near_miss, *readings])))
    walks = islice(walks_as_suggestions(repertoire, decision.nearest_walks()), 1)
    meant = best_of(chain(calls, walks) if decision.intent in INTENTS else chain(walks, calls))
    stock = first_questions(repertoire, subject, instead) if subject or not meant else ()
    suggestions = best_of(chain(meant, stock))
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
    for at, term in enumerate(terms[:4]):
        is_earlier = term.form in ("those", "these", "them") and terms.at(at - 1).form == "of"
        goes_on = terms.at(terms.next(at, 1, ["content"])).kind in (
            "that",
            "question",
        )  # "Of those that need X".
        if is_earlier and not goes_on and min(parse.names, default=at) >= at:
            return "Without a model, I can't refer to an earlier answer, so please ask the whole question."
    again = (at for at in terms.places("question")[1:] if terms.at(at - 1).kind == "and")
    if any(term.kind in ("name", "pronoun") for at in again for term in terms[at:]):
        return "I answer one question at a time."
    return None


def _reason(repertoire: Repertoire, decision: RouterDecision) -> str:
    parse, intent = decision.parse, INTENTS.get(decision.intent or "")
    if decision.near_miss:
        return f"I can't take {quoted_words(list(decision.near_miss.unapplied))} into account there."
    if decision.intent in DECLINED:
        return DECLINED[decision.intent]
    if intent and not (repertoire.tool_for(intent) or repertoire.can_plan(intent)):
        has_the_tools = repertoire.tools.keys() & (intent.tools or {"follow"})
        if (
            intent.tools
            and repertoire.catalogue.isdisjoint(intent.tools)
            and not repertoire.has_a_pack
            and intent.tools.keys() != {"graph_changes"}
        ):
            return "That needs the tools of the ops pack, which `--pack ops` adds."
        if (
            has_the_tools
            and intent.plan
            and intent.plan.relation in repertoire.view.schema.types
            and SERVICE not in repertoire.view.schema.labels
        ):
            return "Nothing in the graph has the label Service. In a table, head the column of services `service`."
        return intent.lacking if has_the_tools else "None of your tools answers that."
    if intent and intent.named and not parse.names:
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
