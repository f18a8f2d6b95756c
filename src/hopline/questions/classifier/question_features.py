"""What the classifier weighs in a question."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise

from hopline.questions.classifier.tokens import BREAK, NAME, NAMES, Token
from hopline.questions.language.dependence import dependence
from hopline.questions.language.terms import Term
from hopline.questions.parses import Parse
from hopline.text.words import stem

_IN_A_LIST = ("and", "or", BREAK, "the", "servic")
_UNTELLING = ("the", "a", "an", "our", "my", BREAK)
_PRONOUNS = ("it", "its", "them", "they")


def features_of(parse: Parse) -> set[str]:
    """Words, pairs of words, and the lexicon's senses, by which the model understands words it never met."""
    tokens = [token for token in _with_lists_joined(parse.tokens) if token.text not in _UNTELLING]
    remarked = [token.text for token in tokens if token.place in parse.remarks]
    asked = [token.text for token in tokens if token.place not in parse.remarks]
    if subject := next((text for text in remarked if text in (NAME, NAMES)), None):
        asked = [subject if text in _PRONOUNS else text for text in asked]
    features = {f"names={min(len(parse.names), 2)}", *asked, *(f"remark:{text}" for text in remarked)}
    features.update(f"{first} {second}" for first, second in pairwise(["^", *asked, "$"]))
    features.update(_senses(parse))
    if parse.names:
        way = dependence(parse.terms, min(parse.names)).way
        features.add(f"way={way},names={1 if parse.listed else min(len(parse.names), 2)}")
    return features


def _senses(parse: Parse) -> Iterator[str]:
    asked = []
    for term in parse.terms:
        if term.span.first in parse.remarks:
            yield from (f"remark:{sense}" for sense in _classes(term))
        elif classes := _classes(term):
            yield from classes
            asked.append(classes)
    for these, those in pairwise([["^"], *asked, ["$"]]):
        yield from (f"{this} {that}" for this in these for that in those)


def _classes(term: Term) -> list[str]:
    if term.kind == "question":
        return [f"[{term.form.removesuffix('s').replace('whom', 'who').replace('which', 'what')}]"]
    if term.kind in ("determiner", "comma", "stop", "preposition"):
        return []
    senses = [f"[{sense}]" for sense in term.senses if not sense.startswith("=")]
    return senses if term.meaningful and senses else [f"[{'word' if term.meaningful else term.kind}]"]


def _with_lists_joined(tokens: Sequence[Token]) -> list[Token]:
    """ "A, B and C" is one token."""
    joined: list[Token] = []
    for token in tokens:
        last = next((at for at in reversed(range(len(joined))) if joined[at].text not in _IN_A_LIST), None)
        if (
            token.text == NAME
            and last is not None
            and last < len(joined) - 1
            and joined[last].text in (NAME, NAMES)
        ):
            joined[last:] = [joined[last]._replace(text=NAMES)]
        else:
            joined.append(token)
    return joined


def marks_of(parse: Parse, at: int) -> set[str]:
    """What shows that a term is at home in a question of some intent: its stems, or one of its senses.

    A negation is at home only before the very word that it was seen with: "no redundancy", "nobody on call".
    """
    term = parse.terms[at]
    if term.kind == "not":
        after = parse.terms.at(parse.terms.next(at, 1, ("be", "determiner", "speaker", "auxiliary")))
        return {f"not+{'+'.join(map(stem, after.forms)) or after.kind}"}
    if not term.meaningful:
        return set()
    return {
        "+".join(map(stem, term.forms)),
        *(f"[{sense}]" for sense in term.senses if sense[0] != "=" and sense != "order"),
    }
