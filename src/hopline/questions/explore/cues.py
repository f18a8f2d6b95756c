"""The words of a question that point at relations, labels and properties, from one name outwards."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from hopline.questions.explore.schema_words import PART, SAME, Fit, Vocabulary
from hopline.questions.language.dependence import dependence
from hopline.questions.language.roles import is_joint, reading_order, role
from hopline.questions.language.terms import Span, Term, Terms

# A word with one of these senses may go unexplained: it adds no condition.
_IDLE = ("list", "find", "count", "thing", "kind", "graph", "common", "person", "about", "aside")
KINDS = ("film", "person", "team", "company", "place", "school", "post", "thing")
_ASKING = ("which", "what", "wich", "wat", "whats")


@dataclass(frozen=True)
class Cue:
    term: Term
    relations: Mapping[str, Fit] = field(default_factory=dict)
    labels: Mapping[str, float] = field(default_factory=dict)
    properties: Mapping[str, float] = field(default_factory=dict)
    needed: bool = True
    """Whether a reading that leaves it unexplained has missed part of the question."""
    focus: bool = False
    """It names the kind of thing that is asked for."""
    describes: bool = False
    """A noun such as "actors" in "actors who starred in X", which may only say what the next leg reaches."""
    describes_an_end: bool = False
    """It stands where a word for the things reached would, as "films" does in "the films that X wrote"."""
    shared: bool = False
    """As "city" is in "the same city as X", which leads there and back."""
    of_an_edge: bool = False
    """It measures a relation, as "longest" does in "the longest route"."""
    dependence: int = 0
    """Where it speaks of dependence: 1 if the anchor is what needs, and -1 if it is what is needed."""


def cues_for(
    terms: Terms, name: int, among: Collection[int], vocabulary: Vocabulary, *, failures: bool = True
) -> list[Cue]:
    """The cues among these places, nearest to the name first. Without `failures`, "dies" is a word like any other."""
    failure = dependence(terms, name)
    if failures and failure.way and failure.event and failure.event.issubset(among):
        # "... breaks if X goes down" is one step, however many words it takes.
        order = reading_order(terms, name, set(among) - failure.asking - failure.event)
        first = [Cue(terms[min(failure.event)], dependence=failure.way)]
    else:
        order, first = reading_order(terms, name, among), []
    focus = focus_of(terms)
    if focus and terms[focus - 1].form == "what" and terms.next(focus, 1, ["determiner"]) == name:
        focus = focus if vocabulary.labels(terms[focus]) else None  # "What treats X" has a verb there.
    return [*first, *(_cue(terms, at, anchor, vocabulary, at == focus) for at, anchor in order)]


def focus_of(terms: Terms) -> int | None:
    """The place of "country" in "in which country ...", or of "players" in "how many players ..."."""
    for at, term in enumerate(terms):
        if term.form in _ASKING or term.means("count") or (at == 0 and term.means("list", "find")):
            after = terms.next(
                at,
                1,
                ("determiner", "speaker", "preposition")
                if term.kind == "content" or terms.at(at + 1).form == "of"
                else (),
            )
            return after if terms.at(after).meaningful and not terms.at(after).means("count") else None
    return None


def question_word(terms: Terms) -> str:
    return next((term.form for term in terms if term.kind == "question"), "")


def _is_shared(terms: Terms, at: int) -> bool:
    before = terms.at(terms.next(at, -1, ["determiner"]))
    if before.kind == "possessive" and at == len(terms) - 1 - (terms[-1].kind == "stop"):
        # "Who is on Ada's team" asks for people, and not for the team.
        return terms.at(at - 3).form in ("in", "on") and question_word(terms) == "who"
    with_another = len(terms.places("name")) == 1 or terms.at(at + 1).form in ("as", "with")
    return before.form in ("same", "share", "shares", "shared", "sharing") and with_another


def _cue(terms: Terms, at: int, anchor: Span, vocabulary: Vocabulary, focus: bool) -> Cue:
    term = terms[at]
    if at == 0 and term.means("list", "find"):
        return Cue(term, needed=False)
    labels, relations = vocabulary.labels(term), vocabulary.relations(terms, anchor, at)
    is_a_label = max(labels.values(), default=0) >= PART
    is_a_relation = any(fit.strength == SAME for fit in relations.values())
    after = terms.at(at + 1)
    stands_before = at < anchor.first and after.form != "of"
    # "Movies" may be "which movies" or "Drama movies". "Wrote" in "who wrote" is neither.
    opens = terms.at(at - 1)
    heads = focus or opens.kind in ("determiner", "edge", "preposition") or opens.meaningful
    heads &= not (after.kind == "be" and at + 2 == anchor.first == anchor.last - 1)
    heads &= focus or term.form.endswith("s") or after.participle or not after.meaningful
    is_attributed = at == anchor.last and (
        term.means(*KINDS) or (term.is_a_noun and terms[anchor.first].kind == "name")
    )
    # A relation such as WORKS_WITH needs no way back.
    joint = is_joint(terms, anchor, at) and not any(map(vocabulary.is_mutual, relations))
    return Cue(
        term,
        relations,
        labels,
        vocabulary.properties(term),
        # "Return the parts" says nothing, but "who returned the parts" does.
        needed=is_a_label
        or is_a_relation
        or term.participle
        or not term.means(*_IDLE)
        or (term.means("title") and after.form == "of")
        or (term.means("kind") and (focus or opens.form in ("a", "an")) and after.form != "of"),
        focus=focus,
        describes=term.is_a_noun and stands_before,
        describes_an_end=((stands_before or (focus and at > anchor.first)) and heads and not term.participle)
        or is_attributed,
        shared=joint or (_is_shared(terms, at) and not term.means("common")),
        of_an_edge=term.means("max", "min")
        and after.meaningful
        and not vocabulary.labels(after)
        and bool(vocabulary.relations(terms, anchor, at + 1)),
        dependence=role(terms, anchor, at, "need") if term.means("need") and not is_a_label else 0,
    )
