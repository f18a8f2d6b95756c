"""Which way a question looks from a name: at what needs it, or at what it needs."""

from __future__ import annotations

from typing import NamedTuple

from hopline.questions.language.lexicon import WordDirection
from hopline.questions.language.roles import BREAKS, role
from hopline.questions.language.terms import Span, Terms

NEEDS, IS_NEEDED = 1, -1
_CONDITIONS = ("when", "after", "should", "were", "before")
_IS = ("is", "are", "was", "were")
_BEFORE_AN_EVENT = ("be", "auxiliary", "have", "possessive", "determiner", "preposition", "name", "and")


class Dependence(NamedTuple):
    way: int
    """`NEEDS` where the question asks what the name needs, `IS_NEEDED` for what needs it, or else 0."""
    asking: frozenset[int]
    """The places of the terms that say so."""
    event: frozenset[int]
    """The places of the terms that say what befalls the name, such as "goes down"."""


def dependence(terms: Terms, name: int) -> Dependence:
    """Of two names, one needs the other, so the words about the second may settle it for the first."""
    found, names = _dependence(terms, name), terms.places("name")
    if not found.way and len(names) == 2 and name == names[0] and not _is_listed(terms, name, names[1]):
        other = _dependence(terms, names[1])
        return Dependence(-other.way, other.asking, found.event)
    return found


def _dependence(terms: Terms, name: int) -> Dependence:
    anchors = [name, *(at for at in terms.places("pronoun") if len(terms.places("name")) == 1)]
    event = frozenset(at for anchor in anchors for at in _events(terms, anchor))
    rest = [at for at, term in enumerate(terms) if term.meaningful and at not in event]
    # "Connected to" goes either way, unless something is about to befall the name.
    mutual = {at for at in rest if terms[at].means("path") and terms[at].participle}
    asking = {at for at in rest if terms[at].means("need", "fail", "effect") and (event or at not in mutual)}
    voting = [
        at for at in asking - mutual if terms[at].means("need") and not _is_intransitive(terms, at, anchors)
    ]
    ways = {_vote(terms, anchors, at) for at in voting} - {0}
    if ways:
        way = ways.pop() if len(ways) == 1 else 0
    elif needed := _needed_for(terms, name, rest, event):
        way, asking = NEEDS, asking | needed
    else:
        way = _way_of_a_failure(terms, name, event, asking)
    for at in rest:
        # "What does X need to run" asks no more than what it needs.
        purpose = terms[at].means("up") and terms.at(terms.next(at, -1, ["be", "name"])).form == "to"
        if purpose or (way == NEEDS and terms[at].means("cause")):
            asking.add(at)
    return Dependence(way, frozenset(asking if way else ()), event)


def _vote(terms: Terms, anchors: list[int], at: int) -> int:
    if terms[at].form in ("hit", "hits") and any(
        anchor < at and _events(terms, anchor) for anchor in anchors
    ):
        return IS_NEEDED  # A service hits what it calls, but its outage hits its callers.
    if terms[at].form == "without" and terms.at(at + 1).kind == "question":
        return NEEDS
    nearest_first = sorted(anchors, key=lambda anchor: abs(anchor - at))
    votes = (
        role(terms, _with_its_event(terms, anchor), at, "need")
        for anchor in nearest_first
        if not any(terms[between].kind == "name" for between in range(min(at, anchor) + 1, max(at, anchor)))
        or _is_listed(terms, anchor, at)
    )
    return next((vote for vote in votes if vote), 0)


def _is_listed(terms: Terms, anchor: int, at: int) -> bool:
    return terms.at(terms.next(anchor, 1 if at > anchor else -1, ["determiner"])).kind in ("and", "comma")


def _with_its_event(terms: Terms, anchor: int) -> Span:
    before = [at for at in _events(terms, anchor) if at < anchor]
    return Span(min(before, default=anchor), anchor + 1)


def _is_intransitive(terms: Terms, at: int, anchors: list[int]) -> bool:
    """As "break" is in "what breaks with X", where it says nothing of who breaks whom."""
    after = terms.at(at + 1)
    governs = after.form == "by" or any(anchor < at for anchor in anchors) or after.kind != "preposition"
    return terms[at].means("fail") and not (governs and not after.means("need"))


def _events(terms: Terms, anchor: int) -> list[int]:
    """The failures and operations right beside the name, other than those that it suffers from the answer."""
    found = []
    after = anchor
    while True:
        after = terms.next(after, 1, _BEFORE_AN_EVENT)
        term = terms.at(after)
        if is_said_of_the_answer(terms, after):
            break
        strange = term.kind == "unknown" and after == anchor + 1 and in_condition(terms, anchor)
        strange &= not term.form.endswith("ly")
        if strange or (term.means("fail") and not _has_an_object(terms, anchor, after)):
            found.append(after)
        elif term.means("need") and _is_an_operation(terms, after + 1):
            found.append(after)  # "X needs a reboot" says nothing of what X depends on.
        elif not (term.means("thing", "kind", "common") or term.form in ("starts", "keeps")):
            break
    before = terms.next(anchor, -1, ("determiner", "preposition"))
    if terms.at(before).means("fail") and not _has_the_answer_for_subject(terms, before):
        found.append(before)
    return found


def is_said_of_the_answer(terms: Terms, at: int) -> bool:
    """As "down" is in "which dependencies of X are down", and not in "what breaks now that X is down"."""
    start = _clause_start(terms, at)
    name = next((place for place in range(at, start - 1, -1) if terms.at(place).kind == "name"), None)
    if name is None or not any(term.kind == "question" for term in terms[start:name]):
        return False
    opener = terms.at(terms.next(name, -1, ["determiner"]))
    is_an_object = opener.means("need") or (
        opener.kind == "preposition" and opener.form not in ("as", "with")
    )
    is_a_last_verb = at == name + 1 and terms.at(at).participle and terms.at(at + 1).kind in ("stop", "edge")
    return is_an_object and (is_a_last_verb or any(term.form in _IS for term in terms[name:at]))


def _is_an_operation(terms: Terms, at: int) -> bool:
    """As "a reboot" and "rebooting" are."""
    term = terms.at(at)
    return terms.at(at + 1).means("fail") if term.form in ("a", "an") else term.gerund and term.means("fail")


def _has_an_object(terms: Terms, anchor: int, verb: int) -> bool:
    """As in "what would X break", "X breaks what" and "what can X be broken by"."""
    if not terms[verb].means("need"):
        return False
    if (
        terms.at(terms.next(verb, 1, ["determiner"])).kind == "name"
        or terms.at(verb + 1).form == "by"
        or (terms.at(verb + 1).form in ("what", "which") and not in_condition(terms, anchor))
    ):
        return True
    start = _clause_start(terms, anchor)
    opening = terms[start:anchor]
    asked = any(term.form in ("what", "which", "who") or term.means("count") for term in opening)
    inverted = any(term.kind == "auxiliary" for term in opening)
    caused = any(term.means("cause") or term.form in ("make", "for") for term in opening)
    relative = bool(opening) and (opening[-1].kind == "that" or opening[-1].form == "what")
    return (relative or (asked and inverted)) and not caused and not in_condition(terms, anchor)


def _has_the_answer_for_subject(terms: Terms, verb: int) -> bool:
    """As in "what can take down X" and "what fails with X", against "if we take down X"."""
    if terms[verb].gerund and terms.at(verb - 1).kind != "be":
        return False
    if terms.at(verb - 1).kind == "determiner" or terms.at(verb + 1).form == "of":
        return False
    opening = terms[_clause_start(terms, verb) : verb]
    if any(term.kind == "speaker" or term.form == "to" for term in opening[-2:]) or in_condition(terms, verb):
        return False
    return terms.at(verb + 1).form in ("with", "by") or any(
        term.kind in ("question", "that") or term.means("count") for term in opening
    )


def _opens_condition(terms: Terms, at: int) -> bool:
    term = terms[at]
    if term.form in ("should", "were"):
        return terms.at(terms.next(at, 1, ["determiner"])).kind == "name"
    return term.kind == "if" or term.form in _CONDITIONS or term.form == "what if"


def _clause_start(terms: Terms, at: int) -> int:
    breaks = (
        place
        for place in range(at - 1, -1, -1)
        if terms[place].kind in BREAKS or _opens_condition(terms, place)
    )
    return next(breaks, -1) + 1


def in_condition(terms: Terms, at: int, *, asked: bool = False) -> bool:
    """Whether the term is under an "if". A question word ends that clause, unless it is `asked` there."""
    start = _clause_start(terms, at)
    opened = start > 0 and _opens_condition(terms, start - 1)
    return opened and (asked or not any(term.kind == "question" for term in terms[start:at]))


def is_asked(terms: Terms, at: int) -> bool:
    """Whether the term is in the question itself, and not in an "if" or in a remark beside it."""
    start = _clause_start(terms, at)
    asking = {_clause_start(terms, place) for place in terms.places("question")}
    return not in_condition(terms, at) and (start in asking or not asking)


def _needed_for(terms: Terms, name: int, rest: list[int], event: frozenset[int]) -> set[int]:
    """The terms of "what must be up for X to start", "what has to run before X" or "what do I need to run X"."""
    before = terms.next(name, -1, ["determiner"])
    working = {at for at in rest if terms[at].means("up")}
    if event or not working:
        return set()
    if terms.at(before).form in ("for", "before") and min(working) < before:
        return working | {before}
    is_purpose = terms.at(terms.next(before, -1, ["speaker"])).kind != "question"
    return working if before in working and is_purpose and terms.places("question") else set()


def _way_of_a_failure(terms: Terms, name: int, event: frozenset[int], asking: set[int]) -> int:
    """Where no word has the name for its subject or object, the shape of the sentence decides."""
    before = terms.at(terms.next(name, -1, ["determiner"]))
    supposed = any(in_condition(terms, at) for at in (name, *event))
    if not supposed and asking and _another_may_fail(terms):
        return NEEDS
    if not event:
        fails_with = before.form.endswith("with") and any(terms[at].means("fail") for at in asking)
        return IS_NEEDED if asking and (fails_with or (supposed and name < len(terms) - 1)) else 0
    if any(_asks_for_a_cause(terms, at) for at in range(len(terms))):
        return NEEDS
    if any(terms[at].senses.get("need") == WordDirection(noun=-1) for at in asking):
        return 0  # "If X fails, which dependencies matter" could go either way.
    if supposed:
        says_no_more = not any(term.meaningful for at, term in enumerate(terms) if at not in event)
        return IS_NEEDED if asking or says_no_more else 0
    if any(terms[at].means("fail") and in_condition(terms, at, asked=True) for at in asking):
        return NEEDS  # "X breaks if what goes down?"
    if asking and before.form == "for":
        return NEEDS
    may_i = terms.at(0).kind == "auxiliary" and terms.at(1).form in ("i", "we")
    return IS_NEEDED if asking or may_i else 0


def _asks_for_a_cause(terms: Terms, at: int) -> bool:
    """ "Why" and "the cause" do, and "what does that cause" doesn't."""
    term = terms[at]
    is_verb = term.senses.get("need", WordDirection()).verb and terms.at(at - 1).kind != "determiner"
    return term.means("cause") and not is_verb


def _another_may_fail(terms: Terms) -> bool:
    return any(in_condition(terms, at) for at in terms.places("name")[1:])
