"""A question as the model sees it: stems, with names, periods and numbers masked."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from hopline.questions.explore.schema_words import PART, Vocabulary
from hopline.questions.language.lexicon import grammar_kind
from hopline.questions.language.terms import is_number, parts_of, terms_of_identifier
from hopline.questions.mentions import Mention
from hopline.text.words import Word, stem

NAME, NAMES, PERIOD, LABEL, UNKNOWN, BREAK = "<name>", "<names>", "<period>", "<label>", "<unknown>", ","
VERSION = re.compile(r"v?\d+(?:\.[\dx]+)+(?:[-+.]?\w+)*")

# The model has been taught these kinds of thing by name. Any other label is only a label to it.
_FAMILIAR = ("thing", "team", "person", "change", "incident")
_MARKS = {"→": ">", ">": ">", "&": "and", "+": "and", "/": "and"} | dict.fromkeys(",.;:?!—–-…", BREAK)


class ModelToken(NamedTuple):
    text: str
    place: int
    """Of its first word in the question."""


def word_tokens(word: Word, vocabulary: Vocabulary, known: Collection[str]) -> list[str]:
    """The tokens of a word that is no name. `known` are the tokens that the model was taught."""
    if not any(map(str.isalnum, word.form)):
        return [_MARKS[word.form]] if word.form in _MARKS else []
    if VERSION.fullmatch(word.form):
        return ["<version>"]
    parts = map(vocabulary.lexicon.corrected, parts_of(word.form, vocabulary.lexicon))
    return [_token(part, vocabulary, known) for part in parts]


def masked(
    by_word: Sequence[Sequence[str]], names: Sequence[Mention], period: range, skipped: range
) -> list[ModelToken]:
    """`by_word` has each word's own tokens, and `period` and `skipped` are places of words."""
    starts = {name.span.first: name for name in names}
    hidden = {*period, *skipped, *(at for name in names for at in range(*name.span))}
    tokens: list[ModelToken] = []
    for at, own in enumerate(by_word):
        if at in starts:
            tokens.append(ModelToken(f"<{starts[at].form}>", at))
        elif at in period[:1]:
            tokens.append(ModelToken(PERIOD, at))
        elif at not in hidden:
            tokens += (
                ModelToken(text, at) for text in own if text != BREAK or (tokens and tokens[-1].text != BREAK)
            )
    return tokens[:-1] if tokens and tokens[-1].text == BREAK else tokens


def _token(form: str, vocabulary: Vocabulary, known: Collection[str]) -> str:
    if is_number(form):
        return "<number>"
    # Grammar keeps its inflections, since "did" and "was" say that a question is about the past.
    token = form if grammar_kind(form) or form == "'s" else stem(form)
    if vocabulary.lexicon.in_schema(form):
        for term in terms_of_identifier(form, vocabulary.lexicon)[:1]:
            if max(vocabulary.labels(term).values(), default=0) >= PART and not term.means(*_FAMILIAR):
                return LABEL
    return token if token in known else UNKNOWN
