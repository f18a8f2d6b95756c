"""Sorts the words that a tool has no use for into those that change the question, and those that only colour it.

A classifier gives the nearest intent, and "which python services need kafka" is very near "which services need
kafka". So these rules, and not the classifier, have the last word.
"""

from __future__ import annotations

from collections.abc import Collection
from typing import NamedTuple

from hopline.questions.explore.cues import focus_of
from hopline.questions.explore.schema_words import PART, SAME
from hopline.questions.language.dependence import in_condition, is_said_of_the_answer
from hopline.questions.language.lexicon import WordDirection
from hopline.questions.language.terms import Span, Terms
from hopline.questions.parses import Parse
from hopline.questions.walks.property_tests import Conditions
from hopline.questions.walks.tallies import group_in
from hopline.sources.vocabulary import ADVISORY, CHANGE, INCIDENT, LIBRARY, PACKAGE, PERSON, SERVICE, TEAM

_HARMLESS = ("list", "count", "find", "aside", "light", "graph", "kind", "person")
_NARROWING = ("narrow", "setting", "spared", "reading", "approve")
_COMPARING = ("max", "min", "gt", "lt", "ge", "le", "mean", "sum")
_ALSO_TOLD = dict.fromkeys(("packages", "who_ships", "change_impact"), (PACKAGE, LIBRARY, ADVISORY))
_SETTINGS = ("in", "on", "over", "via", "through", "within", "inside", "across", "under", "per")


class Leftovers(NamedTuple):
    changing: list[str]
    """Words that the answer would be wrong without."""
    colouring: list[str]
    """Words that are passed over, and then named in the answer."""


class Understood(NamedTuple):
    """Places of terms."""

    used: Collection[int]
    """They became arguments."""
    same: Collection[int]
    """The tool's own questions have these very words."""
    alike: Collection[int]
    """They have these words, or others of the same sense."""


def leftovers_of(parse: Parse, understood: Understood, conditions: Conditions) -> Leftovers:
    found = Leftovers([], [])
    for at, term in enumerate(parse.terms):
        if at in understood.used or not parse.is_asked(term):
            continue
        if _changes_the_question(parse, at, understood, conditions):
            found.changing.append("not" if term.form == "not" else term.text)
        elif term.meaningful and at not in understood.alike:
            is_worth_naming = not (term.means(*_HARMLESS) or in_condition(parse.terms, at))
            found.colouring.extend([term.text] * is_worth_naming)
    return found


def leftovers_of_a_report(parse: Parse) -> Leftovers:
    """ "Kafka is 502ing" asks nothing, so only a setting such as "in staging" can change what is meant."""
    return Leftovers([term.text for term in parse.terms if term.means("setting")], [])


def untold(parse: Parse, used: Collection[int], intent: str, conditions: Conditions) -> list[str]:
    """Words for this graph's own labels, properties and groups that the intent's answer doesn't tell of.

    The classifier was taught "APIs" and "packages" as loose words for services, which here they aren't.
    """
    terms, vocabulary = parse.terms, parse.question.vocabulary
    told = () if intent == "list" else (SERVICE, TEAM, PERSON, CHANGE, INCIDENT, *_ALSO_TOLD.get(intent, ()))
    found = []
    for at, term in enumerate(terms):
        if at in used or not term.meaningful or not parse.is_asked(term) or in_condition(terms, at):
            continue
        labels = {label for label, fit in vocabulary.labels(term).items() if fit == SAME}
        is_asked_for = at == focus_of(terms) or intent == "list"
        is_a_property = SAME in vocabulary.properties(term).values() and terms.at(at + 1).form == "of"
        is_a_value = intent == "list" and terms.at(at - 1).form == "in" and conditions.is_a_value(term.text)
        if (
            (is_asked_for and labels and labels.isdisjoint(told))
            or (is_a_property and intent in ("dependents", "dependencies"))
            or (intent in ("list", "common_cause") and term.means("own") and term.is_a_noun)
            or is_a_value
            or (intent == "incidents" and term.means("open"))
            or (intent != "most_dependencies" and _counts_what_is_needed(terms, at))
            or at == group_in(terms, vocabulary)
        ):
            found.append(term.text)
    return found


def _changes_the_question(parse: Parse, at: int, understood: Understood, conditions: Conditions) -> bool:
    terms, term = parse.terms, parse.terms[at]
    is_own, is_familiar = at in understood.same, at in understood.alike
    if term.kind in ("number", "not"):
        return not (is_own or in_condition(terms, at)) or term.form in ("except", "excluding")
    if not term.meaningful:
        return False
    is_a_grade = term.means("narrow") and term.form[-1].isdigit()  # As "sev1" is.
    is_a_bound = term.form in ("before", "after") and _compares(terms, at)
    if term.means("only"):  # ", on-calls only" says no more than its other word does.
        stands_apart = terms.at(at - 2).kind in ("stop", "comma") and terms.at(at + 1).kind in (
            "stop",
            "edge",
        )
        return not (stands_apart and at - 1 in understood.same)
    is_ranked_by = terms.at(at - 1).form in ("most", "least") and not is_familiar  # "The most isolated".
    if is_a_grade or is_a_bound or is_ranked_by or term.form == "next":
        return True
    if not is_own and (term.means(*_NARROWING) or (not is_familiar and _compares(terms, at))):
        return True
    picks = _picks_among_the_answers(terms, at, is_own=is_own) and not (
        is_familiar and term.means("open", "fix")
    )
    if picks or _is_a_second_step(terms, at) or (not is_own and conditions.narrows(terms, at)):
        return True
    if is_familiar or (in_condition(terms, at) and not _is_a_setting(terms, at)):
        return False  # There are endless ways to say that something fails.
    is_all_it_says = not (understood.alike or understood.used or term.means(*_HARMLESS))
    return (
        is_all_it_says or _is_in_the_schema(parse, at) or _is_a_setting(terms, at) or _is_asked_for(terms, at)
    )


def _counts_what_is_needed(terms: Terms, at: int) -> bool:
    """ "What depends on the most services" isn't "the most depended on"."""
    after = terms.next(at, 1, ["determiner", "preposition"])
    needs = terms[at].senses.get("need", WordDirection()).verb > 0
    return needs and terms.at(after).form == "most" and terms.at(after + 1).means("thing")


def _compares(terms: Terms, at: int) -> bool:
    """ "After changing X" and "before I restart X" don't."""
    after = terms.at(at + 1)
    opens_a_clause = after.gerund or after.kind in ("speaker", "name", "edge", "stop") or after.form == "this"
    return terms[at].means(*_COMPARING) and not (terms[at].means("gt", "lt") and opens_a_clause)


def _is_a_second_step(terms: Terms, at: int) -> bool:
    """As the second "calls" is in "what calls the services that call X"."""
    is_relative = terms[at].means("need") and terms.at(terms.next(at, -1, ["unknown"])).kind == "that"
    verbs = (term for term in terms[:at] if term.senses.get("need", WordDirection()).verb > 0)
    return is_relative and any(not term.means("wake", "fail") and term.form != "need" for term in verbs)


def _picks_among_the_answers(terms: Terms, at: int, *, is_own: bool) -> bool:
    """As in "which dependencies of X are down" and "which slow services need X" and "which queues"."""
    term = terms[at]
    if in_condition(terms, at) or term.means("list", "count", "aside", "effect", "light"):
        return False
    if at == focus_of(terms) and term.means("kind") and not (is_own or term.means("thing", "change")):
        return True
    qualifies = at == focus_of(terms) and terms.at(at + 1).means("thing") and not term.means("thing", "kind")
    return is_said_of_the_answer(terms, at) or (qualifies and (term.means("fail") or not is_own))


def _is_a_setting(terms: Terms, at: int) -> bool:
    """As in "in eu-west-1" and "over grpc"."""
    is_a_whole_phrase = terms.at(at + 1).kind not in ("name", "determiner", "pronoun")
    return terms.at(at - 1).form in _SETTINGS and is_a_whole_phrase and not terms[at].means(*_HARMLESS)


def _is_asked_for(terms: Terms, at: int) -> bool:
    """As in "which regions need X" and "how often does A call B"."""
    return not terms[at].means(*_HARMLESS) and (
        terms.at(at - 1).form == "which" or terms.at(at - 1).means("count") or terms[at].form == "often"
    )


def _is_in_the_schema(parse: Parse, at: int) -> bool:
    vocabulary, term = parse.question.vocabulary, parse.terms[at]
    named = [*vocabulary.labels(term).values(), *vocabulary.properties(term).values()]
    relations = vocabulary.relations(parse.terms, Span(at, at), at).values()
    return max(named, default=0) >= PART or any(fit.strength == SAME for fit in relations)
