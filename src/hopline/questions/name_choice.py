"""Decides which words of a question are names.

Services are called "email", "search" and "details", and a name that the graph lacks can be any word at all. So each
possible choice is masked, and the choices are ranked by how natural a question that leaves.
"""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise
from typing import NamedTuple

from hopline.questions.classifier.learned_model import LearnedModel
from hopline.questions.classifier.model_tokens import LABEL, UNKNOWN, VERSION, masked
from hopline.questions.explore.triples import is_bare_triples
from hopline.questions.language.lexicon import grammar_kind
from hopline.questions.language.terms import SHORT_LENGTH, Span, is_number
from hopline.questions.mentions import Mention, is_ordinary, mentions_in
from hopline.questions.parses import Parse, Question
from hopline.questions.short_names import short_names_in
from hopline.sources.vocabulary import SERVICE
from hopline.text.words import singulars
from hopline.traversal.view import View

_MOST_OPTIONS = 10
_MOST_CHOSEN = 4
_MOST_PARSES = 6
_LEADING = ("and", "preposition", "if")
_VERBS_OF_FAILING = ("goes", "went", "dies", "died", "fails", "failed", "crashes")
_YEAR = re.compile(r"\d{4}")
_DATED = re.compile(r"(?:in|before|after|since) (?:19|20)\d\d")
_ENDINGS = ("ly", "ing", "ed")

# The chance that a name, or a word that the model never met, is this very one. Only their ratios matter.
_REAL_NAME, _SHORT_FOR_A_SERVICE, _SHORT_FOR_ANOTHER_NAME = 1.0, 0.2, 0.01
_IN_THE_BACKGROUND = 3e-4
_STRANGE_WORD_AS_NAME, _PLAIN_WORD_AS_NAME, _TAUGHT_WORD_AS_NAME = 3e-4, 3e-6, 2e-7
_REAL_NAME_AND_A_STRANGE_WORD, _REAL_NAME_AND_A_PLAIN_WORD = 1e-5, 5e-6
_BESIDE_A_REAL_NAME = 0.03
_WORD_OF_THE_GRAPH, _PLAIN_WORD, _STRANGE_WORD = 0.05, 1e-3, 1e-4
# A choice that is this much less likely than the best isn't worth reading.
_HOPELESS = math.log(1e6)


class _Option(NamedTuple):
    mention: Mention
    chance: float


def parses_of(view: View, question: Question, model: LearnedModel) -> list[Parse]:
    """The likeliest first."""
    mentions = mentions_in(view, question.text, question.words, question.vocabulary.lexicon)
    certain = [each for each in mentions if each.certain]
    depth, period = (each.places if each else range(0) for each in question.measures(certain))
    options = [_Option(each, _chance_as_a_mention(each)) for each in mentions if not each.certain]
    options += (_Option(each, _REAL_NAME) for each in _in_the_plural(view, question, mentions))
    options += sorted(
        (_if_a_slip(view, each) for each in _unknown_names(question, mentions)),
        key=lambda option: -option.chance,
    )
    # A year may be an entity's name, but no other word of a depth or a period is.
    years = {each.mention.span.first for each in options if _is_a_year(each.mention)}
    dated = (
        at
        for at, pair in enumerate(pairwise(question.words), 1)
        if _DATED.fullmatch(" ".join(each.form for each in pair))
    )
    measured = {*depth, *period, *dated} - years
    options = [each for each in options if each.mention.span.first not in measured][:_MOST_OPTIONS]

    def log_likelihood(chosen: Sequence[_Option]) -> float:
        tokens = masked(question.tokens_by_word, [each.mention for each in chosen], period, depth)
        unmet = [_chance_as_a_word(question, token.place) for token in tokens if token.text == UNKNOWN]
        chances = [*unmet, *(each.chance for each in chosen)]
        return model.log_likelihood([token.text for token in tokens]) + sum(map(math.log, chances))

    scored = sorted(
        ((log_likelihood(each), each) for each in _choices(options, certain)), key=lambda pair: -pair[0]
    )
    likely = [chosen for score, chosen in scored[:_MOST_PARSES] if score > scored[0][0] - _HOPELESS]
    return [question.parse([each.mention for each in chosen]) for chosen in likely]


def _is_a_year(mention: Mention) -> bool:
    return bool(_YEAR.fullmatch(mention.text)) and any(ref.name == mention.text for ref in mention.refs)


def _chance_as_a_mention(mention: Mention) -> float:
    # "Far" is seldom the airport FAR, and 1985 seldom whatever has that number for its key.
    is_a_code = mention.text.islower() and all(ref.name.isupper() for ref in mention.refs)
    if is_a_code or (mention.text.isdecimal() and all(ref.name != mention.text for ref in mention.refs)):
        return _PLAIN_WORD_AS_NAME
    if not mention.respelt:
        return _IN_THE_BACKGROUND if mention.in_background else _REAL_NAME
    return _SHORT_FOR_A_SERVICE if mention.labels == {SERVICE} else _SHORT_FOR_ANOTHER_NAME


def _if_a_slip(view: View, option: _Option) -> _Option:
    """A strange word that is nearly a service's name is most likely that name."""
    is_strange = option.chance >= _STRANGE_WORD_AS_NAME * _BESIDE_A_REAL_NAME
    is_a_slip = is_strange and short_names_in(view.reader).is_a_slip(option.mention.text)
    return option._replace(chance=_SHORT_FOR_A_SERVICE) if is_a_slip else option


def _choices(options: Sequence[_Option], certain: Sequence[Mention]) -> Iterator[list[_Option]]:
    """A certain name is in every choice, unless a longer one takes its place."""
    for count in range(_MOST_CHOSEN + 1):
        for chosen in combinations(options, count):
            spans = [each.mention.span for each in chosen]
            if not any(one.overlaps(other) for one, other in combinations(spans, 2)):
                kept = (each for each in certain if not any(map(each.span.overlaps, spans)))
                yield [*chosen, *(_Option(each, _REAL_NAME) for each in kept)]


def _chance_as_a_word(question: Question, at: int) -> float:
    form, lexicon = question.words[at].form, question.vocabulary.lexicon
    if lexicon.in_schema(form):
        return _WORD_OF_THE_GRAPH
    return _PLAIN_WORD if is_ordinary(form, lexicon) or form.endswith((*_ENDINGS, "s")) else _STRANGE_WORD


def _unknown_names(question: Question, mentions: Sequence[Mention]) -> Iterator[_Option]:
    """What may be a name although the graph has no such thing: a word, a run of odd words, or "kafka streams"."""
    real = {at for each in mentions for at in range(*each.span)}
    chances = {
        at: chance
        for at in range(len(question.words))
        if at not in real and (chance := _chance_as_a_name(question, at))
    }
    odd = {at for at, chance in chances.items() if chance == _STRANGE_WORD_AS_NAME}

    def option(first: int, last: int, chance: float) -> _Option:
        return _Option(Mention(Span(first, last), question.typed(range(first, last)), ()), chance)

    for at, chance in chances.items():
        # A second name is less likely than a first, unless a word such as "and" or "to" leads up to it.
        chance *= (
            _BESIDE_A_REAL_NAME if real and grammar_kind(question.words[at - 1].form) not in _LEADING else 1
        )
        yield option(at, at + 1, chance)
        end = next(place for place in range(at + 1, len(question.words) + 1) if place not in odd)
        if at in odd and at - 1 not in odd and end > at + 1:
            yield option(at, end, chance)
        elif at + 1 in chances and question.tokens_by_word[at] == question.tokens_by_word[at + 1] == [
            UNKNOWN
        ]:
            yield option(at, at + 2, chance * _PLAIN_WORD)
    for first, last in (each.span for each in mentions if each.refs):
        if last in chances and _may_end_a_name(question, last):
            yield option(
                first, last + 1, _REAL_NAME_AND_A_STRANGE_WORD if last in odd else _REAL_NAME_AND_A_PLAIN_WORD
            )
        if first - 1 in odd and first > 1:
            yield option(first - 1, last, _REAL_NAME_AND_A_STRANGE_WORD)


def _may_end_a_name(question: Question, at: int) -> bool:
    """As "streams" may after "kafka". A word that questions have, such as "connect", may only before a verb."""
    form, after = question.words[at].form, "".join(word.form for word in question.words[at + 1 : at + 2])
    phrases = [each for each in question.vocabulary.lexicon.starting(form) if each.fits([form])]
    senses = {sense for each in phrases for sense in each.senses}
    if form.endswith(_ENDINGS) or form[0].isdigit() or senses & {"kind", "thing", "fail"}:
        return False
    is_unmet = question.tokens_by_word[at] == [UNKNOWN] and not phrases
    return is_unmet or question.text[question.words[at].start].isupper() or after in _VERBS_OF_FAILING


def _chance_as_a_name(question: Question, at: int) -> float:
    word, lexicon = question.words[at], question.vocabulary.lexicon
    is_grammar = grammar_kind(word.form) or word.form == "'s" or not any(map(str.isalnum, word.form))
    phrases = [each for each in lexicon.starting(word.form) if each.fits([word.form])]
    is_padding = any(each.kind == "filler" for each in phrases) or word.form.endswith(("lly", "day"))
    is_a_superlative = word.form.endswith(("est", "most", "least")) and any(
        {"max", "min"} & each.senses.keys() for each in phrases
    )
    is_a_figure = is_number(word.form) or VERSION.fullmatch(word.form) or SHORT_LENGTH.fullmatch(word.form)
    if is_grammar or is_padding or is_a_superlative or is_a_figure:
        return 0
    is_capitalised = at > 0 and question.text[word.start].isupper()
    is_capitalised &= not (question.text.isupper() or question.text.istitle() or lexicon.in_schema(word.form))
    if is_capitalised or not is_ordinary(lexicon.corrected(word.form), lexicon):
        return _STRANGE_WORD_AS_NAME
    tokens = question.tokens_by_word[at]
    if tokens == [LABEL] or word.form in map(str.lower, question.vocabulary.schema.labels):
        return 0
    return _PLAIN_WORD_AS_NAME if tokens == [UNKNOWN] else _TAUGHT_WORD_AS_NAME


def _in_the_plural(view: View, question: Question, mentions: Sequence[Mention]) -> Iterator[Mention]:
    """ "Which thrillers" asks for things of a kind that is itself an entity, Thriller."""
    vocabulary = question.vocabulary
    for at, (before, word) in enumerate(pairwise(question.words), 1):
        span = Span(at, at + 1)
        asked_for = before.form in ("which", "what", "many") or is_bare_triples(vocabulary.schema)
        if not asked_for or not word.form.endswith("s") or grammar_kind(word.form):
            continue
        if vocabulary.lexicon.in_schema(word.form) or any(each.span.overlaps(span) for each in mentions):
            continue
        spellings = singulars(word.form)
        for singular, nodes in zip(spellings, view.lookup(spellings), strict=True):
            if len(nodes) == 1:
                yield Mention(span, singular, tuple(view.reader.identify(nodes)))
