"""The part that a name plays towards a word: "X reports to" against "reports to X"."""

from __future__ import annotations

from collections.abc import Collection

from hopline.questions.language.lexicon import WordDirection
from hopline.questions.language.terms import Span, Terms

BREAKS = ("stop", "comma", "if")
_SMALL = ("determiner", "preposition")
_DONE_TOGETHER = ("act", "member", "study", "create", "direct")


def role(terms: Terms, anchor: Span, at: int, sense: str, *, stative: bool = False) -> int:
    """1 if the terms of `anchor` are the A of sense(A, B), -1 if they are the B, and 0 if it doesn't show.

    A `stative` participle, such as "located", is passive only with "by".
    """
    turn = terms[at].senses[sense]
    if _apart(terms, anchor, at):
        return 0
    if sense in _DONE_TOGETHER and is_joint(terms, anchor, at):
        return turn.verb or turn.noun
    if turn.noun and (not turn.verb or used_as_noun(terms, anchor, at, sense)):
        return turn.noun * (1 if _is_complement(terms, anchor, at) else -1)
    if at < anchor.first:
        return turn.verb * (1 if _is_a_later_subject(terms, anchor, at, sense) else -1)
    is_object = _is_passive(terms, anchor, at, stative) or _has_no_subject(terms, anchor, at)
    is_object |= _returns_as_a_pronoun(terms, anchor, at)
    return turn.verb * (-1 if is_object else 1)


def is_joint(terms: Terms, anchor: Span, at: int) -> bool:
    """Whether the anchor and the answer do the same thing together: "who acted with X", "X's co-writers"."""
    term, before, after = terms[at], terms.at(at - 1), terms.at(at + 1)
    if before.form == "same" and before.span == term.span:
        return term.means(*_DONE_TOGETHER)
    is_verb = any(term.senses.get(sense, WordDirection()).verb for sense in _DONE_TOGETHER)
    stranded = at >= anchor.last and terms.at(at + 2).kind in ("stop", "edge")
    return is_verb and after.form.endswith(("with", "alongside")) and (at + 2 == anchor.first or stranded)


def _has_no_subject(terms: Terms, anchor: Span, at: int) -> bool:
    """As in "which services does nothing call", where the services are what is called."""
    between = [term.form for term in terms[anchor.last : at]]
    return not {"nothing", "nobody", "no one", "none"}.isdisjoint(between) or between[-3:-1] == [
        "no",
        "other",
    ]


def _returns_as_a_pronoun(terms: Terms, anchor: Span, at: int) -> bool:
    """As in "which service has the most services depending on it"."""
    between, after = terms[anchor.first + 1 : at], terms.at(terms.next(at, 1, ["preposition"]))
    has_others = any(term.kind == "have" for term in between) and any(term.meaningful for term in between)
    return has_others and after.form in ("it", "them")


def used_as_noun(terms: Terms, anchor: Span, at: int, sense: str) -> bool:
    term, before, after = terms[at], terms.at(at - 1), terms.at(at + 1)
    if term.participle or term.gerund or after.form == "by" or term.means("fly"):
        return False
    if (before.kind in ("possessive", "determiner", "have") and before.form != "all") or before.form in (
        "no",
        "without",
    ):
        return True
    if after.form == "of" or (terms.at(anchor.last).kind == "have" and at < anchor.first):
        return True
    # With no sentence round it, as in "kafka impact", a word is a noun unless it agrees like a verb.
    alone = not any(each.kind in ("question", "auxiliary", "that") for each in terms)
    return alone and not sense.startswith("=") and not term.form.endswith("s") and after.kind != "name"


def reading_order(terms: Terms, name: int, among: Collection[int]) -> list[tuple[int, Span]]:
    """The terms at these places from the name outwards, each with the stretch of terms that it applies to.

    "the country of the club that X plays for" gives plays for, club, country.
    """
    first, last = name, name + 1
    order = []
    while True:
        left = next((at for at in range(first - 1, -1, -1) if at in among), None)
        right = next((at for at in range(last, len(terms)) if at in among), None)
        if right is not None and (left is None or _right_binds_first(terms, left, Span(first, last), right)):
            order.append((right, Span(first, last)))
            last = right + 1
        elif left is not None:
            order.append((left, Span(first, last)))
            first = left
        else:
            return order


def _right_binds_first(terms: Terms, left: int, anchor: Span, right: int) -> bool:
    if terms.at(anchor.last).kind == "possessive" or _goes_on_as_one_noun(terms, anchor):
        return True
    if terms[left + 1].kind == "that" and left + 2 == anchor.first and terms[anchor.first].kind != "name":
        return False  # "The films that star X" is complete.
    if any(term.kind in (*BREAKS, "and", "that") for term in terms[anchor.last : right]):
        return False
    between = terms[left + 1 : anchor.first]
    if any(term.kind not in _SMALL for term in between):
        return True
    if any(term.kind == "preposition" for term in between):
        return False
    # "films X directed" leaves out "that", but in "people who know X live" the word before is X's verb.
    is_verb = any(turn.verb for sense, turn in terms[left].senses.items() if not sense.startswith("="))
    if terms[anchor.first].kind != "name":
        return terms[anchor.first].participle is False and not is_verb and right == anchor.last
    return not (is_verb or terms[left].participle)


def _goes_on_as_one_noun(terms: Terms, anchor: Span) -> bool:
    """As "the X director", "X directed films" and the two halves of "grandson" do."""
    if terms.at(anchor.last).span == terms[anchor.last - 1].span:
        return True
    name, first, second = (terms.at(anchor.first + step) for step in range(3))
    if name.kind != "name":
        return False
    is_an_object = any(term.kind == "question" for term in terms[: anchor.first])
    if is_an_object and first.participle and second.meaningful and second.form.endswith("s"):
        return anchor.last <= anchor.first + 2
    return anchor.last == anchor.first + 1 and first.is_a_noun and terms.at(anchor.first - 1).form == "the"


def _is_a_later_subject(terms: Terms, anchor: Span, at: int, sense: str) -> bool:
    """Whether an anchor that follows its verb does the deed all the same."""
    term, before = terms[at], terms.at(terms.next(anchor.first, -1, ["determiner"]))
    if by_follows(terms, at) or (term.means("fly") and before.form in ("from", "of")):
        return True
    if sense != "need":
        return False
    if term.senses[sense].verb == -1:
        return before.form == "from"  # What spreads from X.
    # What is needed for X, or to run X.
    return term.forms[0].startswith(("need", "require")) and (
        before.form in ("for", "before") or before.means("up") or "to" in (*term.forms, terms.at(at + 1).form)
    )


def by_follows(terms: Terms, at: int) -> bool:
    """As in "used by" and "depended on by"."""
    return terms.at(at + 1).form == "by" or (
        terms.at(at + 1).kind == "preposition" and terms.at(at + 2).form == "by"
    )


def _apart(terms: Terms, anchor: Span, at: int) -> bool:
    """Whether the two are in different clauses."""
    if at < anchor.first:
        return any(
            (term.kind in BREAKS and term.form != ":") or term.form == "when"
            for term in terms[at + 1 : anchor.first]
        )
    between = terms[anchor.last : at]
    return any(term.kind in ("stop", "if", "question") and term.form != ":" for term in between)


def is_title(terms: Terms, anchor: Span, at: int) -> bool:
    """As in "for the club X", "whose club is X" and "in the X club", but not "the club X plays for"."""
    if at == anchor.last:
        opens = terms.at(at - 2)
        governed = opens.kind in ("determiner", "preposition") or len(opens.forms) > 1
        return terms[at - 1].kind == "name" and governed and not terms[at].participle
    if terms.at(at - 1).form == "whose":
        return terms.next(at, 1, ("be", "determiner")) == anchor.first
    follows = terms.at(anchor.last)
    is_a_verb = terms.at(at - 1).form == "who"
    return at + 1 == anchor.first and not (is_a_verb or follows.meaningful or follows.kind in ("be", "have"))


def _is_complement(terms: Terms, anchor: Span, at: int) -> bool:
    """As in "what is X a member of", "what has X as a dependency" or "whose manager is X"."""
    between = terms[anchor.last : at]
    if at < anchor.first:
        before = terms.at(at - 1)
        return before.form == "whose" or (
            before.form == "the" and terms[anchor.first].kind == "name" and is_title(terms, anchor, at)
        )
    is_half_a_word = terms.at(at - 1).span == terms[at].span  # The "father" of "grandfather".
    if is_half_a_word or any(term.kind in ("possessive", "have") for term in between):
        return False
    if any(term.form == "as" for term in between):
        return True
    linked = terms.at(terms.next(anchor.first, -1, ["determiner"])).kind == "be" or any(
        term.kind == "be" for term in between
    )
    fronted = terms.at(0).form in ("of", "to", "for") or any(term.form == "whose" for term in terms)
    return linked and (terms.at(at + 1).form in ("of", "for", "to", "from", "in", "with", "on") or fronted)


def _is_passive(terms: Terms, anchor: Span, at: int, stative: bool) -> bool:
    term = terms[at]
    if by_follows(terms, at) or (term.participle and terms.at(0).form == "by"):
        return True
    if (
        stative
        or not term.participle
        or (len(term.forms) > 1 and term.forms[-1] not in ("in", "down", "out", "on"))
    ):
        return False
    if term.form in _STATES:
        return False
    inverted = terms.at(terms.next(anchor.first, -1, ["determiner"])).kind == "be"
    return inverted or any(each.kind == "be" for each in terms[anchor.last : at])


# Participles that the lexicon lists with their subject first.
_STATES = frozenset(
    {"based", "based on", "built on", "located", "situated", "headquartered", "hosted", "housed", "found in"}
    | {"used in", "needed in", "required in", "included in", "featured in", "cast in", "derived", "educated"}
    | {"interested", "acquainted", "affiliated", "enrolled", "connected", "awarded", "run on"}
)
