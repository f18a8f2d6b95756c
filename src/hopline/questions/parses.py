"""A question, once it is settled which of its words are names."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from itertools import pairwise

from hopline.questions.classifier.model_tokens import ModelToken, masked, word_tokens
from hopline.questions.explore.cues import KINDS
from hopline.questions.explore.schema_words import SAME, Vocabulary
from hopline.questions.explore.triples import is_bare_triples
from hopline.questions.language.asked_periods import Period, period_in
from hopline.questions.language.clauses import NAME, remarks_in
from hopline.questions.language.depths import Depth, depth_in, dismissal_in
from hopline.questions.language.exclusions import exclusion_in
from hopline.questions.language.terms import Span, Term, Terms, terms_of
from hopline.questions.mentions import Mention, text_of
from hopline.text.words import words_in

_JOINING = ("and", "comma", "determiner")


@dataclass(frozen=True)
class Parse:
    question: Question
    terms: Terms
    names: Mapping[int, Mention]
    """By the place of each among the terms."""
    tokens: Sequence[ModelToken]
    remarks: frozenset[int]
    """The places of the words that only set the scene."""
    depth: Depth | None
    period: Period | None
    excluded: Sequence[Mention] = ()
    """The names that it sets aside, which are not among `names`."""
    exclusion: range = range(0)
    """The places of the words that do so."""

    @property
    def listed(self) -> bool:
        """Whether it has several names with only "and", "or" and commas between them."""
        gaps = [self.terms[first + 1 : second] for first, second in pairwise(self.names)]
        return bool(gaps) and all(gap and all(term.kind in _JOINING for term in gap) for gap in gaps)

    @property
    def excludes_its_team(self) -> bool:
        """As "what does X need from other teams" does."""
        return bool(self.exclusion) and not self.excluded

    @property
    def has_only_real_names(self) -> bool:
        return all(name.refs for name in self.names.values())

    def says(self, *senses: str) -> bool:
        return any(term.means(*senses) for term in self.terms)

    def has_word(self, *forms: str) -> bool:
        return any(word.form in forms for word in self.question.words)

    def is_asked(self, term: Term) -> bool:
        return term.span.first not in self.remarks


class Question:
    """The words of a question, from which each `Parse` is made. `known` are the tokens that the model has."""

    def __init__(self, text: str, vocabulary: Vocabulary, known: Collection[str], now: datetime) -> None:
        self.text, self.vocabulary, self.now = text, vocabulary, now
        self.words = words_in(text)
        self.tokens_by_word = [word_tokens(word, vocabulary, known) for word in self.words]

    def typed(self, places: range) -> str:
        return text_of(self.text, self.words, Span(places.start, places.stop))

    def measures(
        self, names: Sequence[Mention], *, forwards: bool = False
    ) -> tuple[Depth | None, Period | None]:
        forms = self._forms(names)
        exclusion = exclusion_in(forms)  # "That they don't own themselves" is no depth.
        depth = depth_in(["(" if at in exclusion else form for at, form in enumerate(forms)])
        forms = [NAME if depth and at in depth.places else form for at, form in enumerate(forms)]
        years, lasting = not self.vocabulary.year_properties, self._names_what_lasts
        return depth, period_in(forms, self.now, years=years, lasting=lasting, forwards=forwards)

    @cached_property
    def _names_what_lasts(self) -> bool:
        """Whether it names a label that records how long each one lasted, as incidents may."""
        vocabulary = self.vocabulary
        terms = terms_of(self.text, self.words, (), vocabulary.lexicon) if vocabulary.lengths_of_time else ()
        labels = (label for term in terms if term.meaningful for label in vocabulary.labels(term))
        return any(
            vocabulary.lengths_of_time.keys() & vocabulary.schema.labels[each].properties for each in labels
        )

    def parse(self, names: Sequence[Mention]) -> Parse:
        depth, period = self.measures(names)
        of_depth, of_period = (each.places if each else range(0) for each in (depth, period))
        exclusion = exclusion_in(self._forms(names))
        hidden = {*of_depth, *of_period, *exclusion, *dismissal_in(self._forms(names))}
        blanked = [word._replace(form="(") if at in hidden else word for at, word in enumerate(self.words)]
        by_span = {name.span: name for name in names if name.span.first not in exclusion}
        terms = terms_of(self.text, blanked, by_span, self.vocabulary.lexicon)
        for name in list(by_span.values()):
            at = next(at for at in terms.places("name") if terms[at].span == name.span)
            by_span[name.span] = _without_its_title(terms, at, name, self.vocabulary)
        _in_place_of_its_pronoun(terms)
        # "Per owning team" says no more than "per team".
        terms = Terms(term for at, term in enumerate(terms) if not _says_whose_group(terms, at))
        if depth:
            terms = Terms(term for term in terms if not term.means("only"))
        return Parse(
            self,
            terms,
            {at: by_span[terms[at].span] for at in terms.places("name")},
            masked(self.tokens_by_word, names, of_period, of_depth),
            remarks_in(list(map(self.vocabulary.lexicon.corrected, self._forms(names)))),
            depth,
            period,
            [name for name in names if name.span not in by_span],
            exclusion,
        )

    def _forms(self, names: Sequence[Mention]) -> list[str]:
        inside = {at for name in names for at in range(*name.span)}
        return [NAME if at in inside else word.form for at, word in enumerate(self.words)]


def _without_its_title(terms: Terms, at: int, name: Mention, vocabulary: Vocabulary) -> Mention:
    """Takes "team" out of "the payments team" and "film" out of "the film Heat", and narrows the name by it."""
    for place in (at + 1, at - 1):
        term = terms.at(place)
        asked = place < at and (terms.at(place - 1).kind == "question" or terms.at(place - 1).means("count"))
        is_a_verb = (
            place > at
            and terms.at(terms.next(at, -1, ["determiner"])).kind == "auxiliary"
            and not (terms.at(place + 1).meaningful or terms.at(place + 1).kind == "have")
        )
        if term.kind != "content" or asked or is_a_verb or _is_plural(term):
            continue
        # A Change is like "touch", but "touch" is no title.
        labels = {
            label: fit
            for label, fit in vocabulary.labels(term).items()
            if fit == SAME or not term.means("fail")
        }
        fitting = tuple(ref for ref in name.refs if ref.label in labels)
        is_relation = any(
            fit.strength == SAME for fit in vocabulary.relations(terms, Span(at, at + 1), place).values()
        )
        if (
            fitting
            or (SAME in labels.values() and not name.refs)
            or (term.means("thing", "kind") and not is_relation)
            or (term.means(*KINDS) and place < at and _is_unchecked(term, vocabulary))
        ):
            name = replace(name, refs=fitting or name.refs)
            del terms[place]
    return name


def _says_whose_group(terms: Terms, at: int) -> bool:
    is_of_groups = terms.at(at - 1).form in ("per", "by", "each") and terms.at(at + 1).form == "team"
    return is_of_groups and terms[at].form == "owning"


def _is_unchecked(term: Term, vocabulary: Vocabulary) -> bool:
    return is_bare_triples(vocabulary.schema) and vocabulary.lacks(term)


def _in_place_of_its_pronoun(terms: Terms) -> None:
    """Reads "kafka: who owns it?" as "who owns kafka?"."""
    names, pronouns = terms.places("name"), [at for at in terms.places("pronoun") if terms[at].form != "its"]
    if len(names) != 1 or not pronouns or pronouns[-1] < names[0]:
        return
    stands_alone = not any(term.meaningful or term.kind == "question" for term in terms[: names[0]])
    if stands_alone and terms.at(names[0] + 1).kind in ("stop", "comma"):
        terms[pronouns[-1]] = terms[names[0]]
        del terms[: names[0] + 2]


def _is_plural(term: Term) -> bool:
    return term.form == "people" or (term.form.endswith("s") and not term.form.endswith("ss"))
