"""What the classifier weighs in a question."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from hopline.questions.classifier.model_tokens import BREAK, NAME, NAMES, UNKNOWN, ModelToken
from hopline.questions.language.dependence import dependence
from hopline.questions.language.terms import Term
from hopline.questions.language.word_vectors import word_vectors
from hopline.questions.parses import Parse
from hopline.text.words import stem

_IN_A_LIST = ("and", "or", BREAK, "the", "servic")
_UNTELLING = ("the", "a", "an", "our", "my", BREAK)
_PRONOUNS = ("it", "its", "them", "they")
# What a word's vector weighs beside the other features, which weigh 1.
_IN_THE_QUESTION, _IN_A_REMARK = 2.0, 0.6


def features_of(parse: Parse) -> dict[str, float]:
    """Words and pairs of words, and the senses and vectors by which the model understands words it never met."""
    kept = [token for token in parse.tokens if token.place not in parse.exclusion]
    tokens = [token for token in _with_lists_joined(kept) if token.text not in _UNTELLING]
    remarked = [token.text for token in tokens if token.place in parse.remarks]
    asked = [token.text for token in tokens if token.place not in parse.remarks]
    if subject := next((text for text in remarked if text in (NAME, NAMES)), None):
        asked = [subject if text in _PRONOUNS else text for text in asked]
    anywhere = [token.text for token in kept]
    names = 1 if parse.listed else min(len(parse.names), 2)
    features = {f"names={min(len(parse.names), 2)}", *asked, *(f"remark:{text}" for text in remarked)}
    features.update(f"{first} {second}" for first, second in pairwise(["^", *asked, "$"]))
    features.update(f"*{text}" for text in (*anywhere, *map(" ".join, pairwise(anywhere))))
    features.update(_senses(parse))
    if parse.names:
        features.add(f"way={dependence(parse.terms, min(parse.names)).way},names={names}")
    return dict.fromkeys(features, 1.0) | _meaning(parse, kept)


def _meaning(parse: Parse, tokens: Sequence[ModelToken]) -> dict[str, float]:
    """The sum of its words' vectors."""
    question, vectors = parse.question, word_vectors()
    masks = {token.place for token in tokens if token.text.startswith("<") and token.text != UNKNOWN}
    weighed = [
        vectors[form] * (_IN_A_REMARK if at in parse.remarks else _IN_THE_QUESTION)
        for at in sorted({token.place for token in tokens} - masks)
        if (form := question.vocabulary.lexicon.corrected(question.words[at].form)) in vectors
    ]
    return {
        f"vector:{axis}": value
        for axis, value in enumerate(np.sum(weighed, axis=0).tolist() if weighed else ())
    }


def _senses(parse: Parse) -> Iterator[str]:
    asked, names = [], list(parse.names)
    for at, term in enumerate(parse.terms):
        if term.span.first in parse.remarks:
            yield from (f"remark:{sense}" for sense in _classes(term))
        elif classes := _classes(term):
            # Which side of the names a word stands on says much about the direction.
            side = f"{sum(name < at for name in names[:2])}/{len(names[:2])}"
            yield from (*classes, *(f"{each}@{side}" for each in classes))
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


def _with_lists_joined(tokens: Sequence[ModelToken]) -> list[ModelToken]:
    """ "A, B and C" is one token."""
    joined: list[ModelToken] = []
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
