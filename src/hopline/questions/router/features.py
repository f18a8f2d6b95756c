"""What a question or an example says, in a form in which two wordings can be compared."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from hopline.questions.explore.vocabulary import PART, Vocabulary
from hopline.questions.language.dependence import Dependence, dependence, in_condition
from hopline.questions.language.lexicon import Turn
from hopline.questions.language.roles import role
from hopline.questions.language.terms import Span, Term, Terms
from hopline.questions.router.parses import Parse

NEED = "need"
WITHOUT = ("without", "w/o")
FULL, HALF, LIGHT = 1.0, 0.4, 0.15

_IDLE = ("list", "count", "thing", "graph", "find")
_ASKS = {"who": "person", "whom": "person", "whose": "person", "when": "when", "where": "where"}
# These say which way round two things stand, so the name's part in them must agree.
_DIRECTED = ("own", "manage", "supply", "buy", "contain", "parent")
# Senses that too many unlike words share to show that two of them mean the same.
_VAGUE = frozenset(
    {"order", "kind", "place", "effect", "up", "fly", "create", "member", "locate", "direct", "light"}
)


@dataclass(frozen=True, eq=False)
class Feature:
    place: int
    term: Term
    senses: Mapping[str, int]
    """Each with the part that the first name plays in it: 1, -1, or 0 for none in particular."""
    weight: float

    def likeness(self, other: Feature, *, swapped: bool = False) -> float:
        """1 for the same word in the same role, less for a like one, and 0 for another or an opposite."""
        shared = self.senses.keys() & other.senses.keys()
        turn = -1 if swapped else 1
        if not shared or any(self.senses[sense] * other.senses[sense] * turn < 0 for sense in shared):
            return 0
        if any(sense.startswith(("=", ":")) for sense in shared):
            return 1
        if shared == {NEED}:
            # "Supplies" implies a need, but a question about needs isn't thereby one about supplies.
            return 0.5 if (self.senses.keys() | other.senses.keys()) & set(_DIRECTED) else 1
        return 0.95


def features_of(parse: Parse, vocabulary: Vocabulary) -> list[Feature]:
    terms = parse.terms
    name = next(iter(parse.names), None)
    failure = Dependence(0, frozenset(), frozenset()) if name is None else dependence(terms, name)
    later = frozenset(at for other in list(parse.names)[1:] for at in dependence(terms, other).event)
    failure = failure._replace(event=failure.event | later, asking=failure.asking - later)
    found = (_feature(terms, at, name, failure, vocabulary) for at in range(len(terms)))
    return [feature for feature in found if feature]


def _feature(
    terms: Terms, at: int, name: int | None, failure: Dependence, vocabulary: Vocabulary
) -> Feature | None:
    term = terms[at]
    if term.kind == "not" or (term.form in WITHOUT and name is None):
        return Feature(at, term, {"not": 0}, FULL)
    if term.kind == "question" and term.form in _ASKS and not (term.form == "when" and at):
        return Feature(at, term, {_ASKS[term.form]: 0}, HALF if term.form.startswith("who") else FULL * 0.6)
    both_fail = term.form == "both" and in_condition(terms, at) and terms.at(at + 1).means("fail")
    if both_fail or not term.meaningful:
        return None
    if name is None and _asks_for_the_other_end(terms, at):
        return Feature(at, term, {"opposite": 0}, FULL)
    labels = {f":{label}": 0 for label, fit in vocabulary.labels(term).items() if fit >= PART}
    if at in failure.event and (
        failure.way or in_condition(terms, at) or not term.means("change", "incident")
    ):
        implied = {NEED: failure.way} if failure.way and not failure.asking else {}
        return Feature(at, term, {"fail": 0} | implied, FULL if implied else LIGHT)
    senses = {sense: _role(terms, name, at, sense) for sense in term.senses if sense not in _VAGUE} | labels
    if at in failure.asking and not labels and not _is_a_record(terms, at):
        others = ("cause",) if failure.event or term.means("up") else (*_DIRECTED, "cause", "evidence")
        kept = {sense: part for sense, part in senses.items() if sense in others or sense[0] == "="}
        return Feature(at, term, kept | {NEED: failure.way}, FULL)
    if name is not None:
        senses.pop(NEED, None)
    if term.means("change"):
        senses.pop("fail", None)
    if labels and not term.means("thing"):
        return Feature(
            at, term, {sense: part for sense, part in senses.items() if sense not in (*_IDLE, "note")}, FULL
        )
    is_idle = (term.means(*_IDLE) and not term.participle) or (
        term.means("light") and all(s[0] == "=" for s in senses)
    )
    if is_idle and not (term.means("kind") and terms.at(at - 1).kind == "question"):
        return Feature(at, term, senses, LIGHT)
    return Feature(at, term, senses, HALF if term.means("person", "recent", "past", "best", "most") else FULL)


def _asks_for_the_other_end(terms: Terms, at: int) -> bool:
    """ "The least important" has the words of "the most important", and "has the most dependencies" of "dependents"."""
    term = terms[at]
    if term.form in ("least", "fewest", "lowest", "smallest"):
        return not terms.at(at + 1).means("path", "cost", "distance", "list")
    counted = (
        terms.at(at - 1).means("most", "min")
        and terms.at(terms.next(at - 1, -1, ["determiner"])).kind == "have"
    )
    return counted and term.senses.get(NEED, Turn()).noun == -1


def _is_a_record(terms: Terms, at: int) -> bool:
    """As "outages" is in "which outages hit X", but not in "whose outage would", nor "change" in "must change"."""
    term, before = terms[at], terms.at(at - 1)
    if term.means("wake"):
        return not term.means("need")
    if term.means("change") and term.participle and before.form == "what":
        return True
    if before.kind in ("auxiliary", "speaker") or before.form in ("to", "in", "what"):
        return False
    supposed = any(each.form in ("would", "could", "can", "might") for each in terms)
    return term.means("change") or (term.means("incident") and not supposed)


def _role(terms: Terms, name: int | None, at: int, sense: str) -> int:
    if name is None:
        return 0
    if sense in _DIRECTED or (
        sense.startswith("=") and _is_plainly_a_verb(terms, name, at) and terms[at].senses[sense].verb
    ):
        return role(terms, Span(name, name + 1), at, sense)
    return 0


def _is_plainly_a_verb(terms: Terms, name: int, at: int) -> bool:
    """For words that the lexicon gives no direction: "whom does X mentor", "who mentors X", "mentored by X"."""
    term = terms[at]
    if any(not sense.startswith("=") for sense in term.senses):
        return False
    if at > name:
        return at == name + 1 and terms.at(terms.next(name, -1, ["determiner"])).kind in (
            "auxiliary",
            "be",
            "have",
        )
    beside = terms.next(at, 1, ("determiner", "preposition")) == name
    inflected = term.participle or term.form.endswith("s") or terms.at(at - 1).kind == "auxiliary"
    return (
        beside
        and inflected
        and terms.at(at + 1).form not in ("of", "for")
        and terms.at(at - 1).kind != "determiner"
    )
