"""The ways to divide a question into names and other words.

"What breaks if search goes down" has a name in it only if the rest then makes sense, so each likely division is
kept, with a doubt against it, and the one that fits a tool or the schema best is taken.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, pairwise

from hopline.engines.reader import Reader
from hopline.questions.explore.cues import KINDS
from hopline.questions.explore.triples import is_bare_triples
from hopline.questions.explore.vocabulary import SAME, Vocabulary
from hopline.questions.language.lexicon import Lexicon, grammar_kind, is_everyday
from hopline.questions.language.quantities import Quantities, quantities_in
from hopline.questions.language.terms import Span, Term, Terms, is_number, terms_of
from hopline.questions.mentions import Mention, is_ordinary, mentions_in, text_of
from hopline.text.words import Word, is_gerund, is_participle, words_in

_MOST_OPTIONS = 8
_MOST_CHOSEN = 3
_MOST_PARSES = 48
# Doubts, against a name that the graph lacks: of strange words, of a real name and one word more, of a plain word.
_STRANGE, _LONGER, _PLAIN = 0.1, 0.27, 0.3
# Against a real name that is also an ordinary word, and one that here ends a phrase such as "goes down".
_ORDINARY, _IN_A_PHRASE = 0.02, 0.45
_JOINING = ("and", "comma", "determiner")


@dataclass(frozen=True)
class Parse:
    terms: Terms
    names: Mapping[int, Mention]
    """By the place of each among the terms."""
    quantities: Quantities
    wants_others: bool
    """It says "also" or the like, so a name is no part of its own answer."""
    doubt: float = 0

    @property
    def listed(self) -> bool:
        """Whether it has several names with only "and", "or" and commas between them."""
        gaps = [self.terms[first + 1 : second] for first, second in pairwise(self.names)]
        return bool(gaps) and all(gap and all(term.kind in _JOINING for term in gap) for gap in gaps)

    @property
    def asks_twice(self) -> bool:
        """As "what needs X, and who owns it" does."""
        terms = self.terms
        again = (at for at in terms.places("question")[1:] if terms.at(at - 1).kind == "and")
        return any(term.meaningful for at in again for term in terms[at:])

    @property
    def is_of_former_times(self) -> bool:
        """As "who used to own X" is, and "what is used to build X" isn't."""
        forms = [term.form for term in self.terms]
        pairs = set(pairwise(forms))
        return (("used", "to") in pairs and not self.terms.places("be")) or (
            ("use", "to") in pairs and "did" in forms
        )

    def says(self, *senses: str) -> bool:
        return any(term.means(*senses) for term in self.terms)


def parses_of(reader: Reader, question: str, vocabulary: Vocabulary) -> list[Parse]:
    words, lexicon = words_in(question), vocabulary.lexicon
    mentions = mentions_in(reader, question, words, lexicon)
    _, measures = quantities_in(words, {at for each in mentions if each.certain for at in range(*each.span)})
    guesser = _Guesser(question, words, lexicon, mentions, measures)
    certain = [guesser.whole(each) for each in mentions if each.certain]
    certain = [
        each for at, each in enumerate(certain) if not any(each.span.overlaps(o.span) for o in certain[:at])
    ]
    options = [
        (each, guesser.doubt_about(each))
        for each in mentions
        if not each.certain and each.span.first not in measures
    ]
    options += ((each, _ORDINARY) for each in _in_the_plural(reader, words, mentions, vocabulary))
    options += guesser.unknown_names(certain)
    phrases = [each.span for each, _ in options if each.refs and each.span.last - each.span.first > 1]
    # Only a name can stand there in "what does frontend call".
    subjects = [each.span for each, _ in options if each.refs and words[each.span.first - 1].form == "does"]
    parses: list[Parse] = []
    for count in range(_MOST_CHOSEN + 1):
        for chosen in combinations(options[:_MOST_OPTIONS], count):
            names = [mention for mention, _ in chosen]
            if len(parses) < _MOST_PARSES and not any(
                a.span.overlaps(b.span) for a, b in combinations(names, 2)
            ):
                names += [
                    each for each in certain if not any(each.span.overlaps(other.span) for other in names)
                ]
                parse = parse_with(question, words, names, vocabulary)
                doubt = sum(doubt for _, doubt in chosen)
                doubt += _STRANGE * _passes_over(names, phrases) + _IN_A_PHRASE * _passes_over(
                    names, subjects
                )
                parses.append(replace(parse, doubt=doubt))
    return parses


def _passes_over(names: Sequence[Mention], spans: Sequence[Span]) -> bool:
    return any(not any(span.overlaps(name.span) for name in names) for span in spans)


def parse_with(text: str, words: Sequence[Word], names: Sequence[Mention], vocabulary: Vocabulary) -> Parse:
    by_span = {name.span: name for name in names}
    quantities, measures = quantities_in(words, {at for span in by_span for at in range(*span)})
    blanked = [word._replace(form="(") if at in measures else word for at, word in enumerate(words)]
    terms = terms_of(text, blanked, by_span, vocabulary.lexicon)
    for name in names:
        at = next(at for at in terms.places("name") if terms[at].span == name.span)
        by_span[name.span] = _without_its_title(terms, at, name, vocabulary)
    _in_place_of_its_pronoun(terms)
    if quantities.depth is not None:
        terms = Terms(term for term in terms if not term.means("only"))
    wants_others = any(word.form in ("also", "other", "else") for word in words)
    return Parse(
        terms, {at: by_span[terms[at].span] for at in terms.places("name")}, quantities, wants_others
    )


def _in_the_plural(
    reader: Reader, words: Sequence[Word], mentions: Sequence[Mention], vocabulary: Vocabulary
) -> Iterator[Mention]:
    """ "Which thrillers" asks for things of a kind that is itself an entity, Thriller."""
    for at, (before, word) in enumerate(pairwise(words), 1):
        span = Span(at, at + 1)
        asked_for = before.form in ("which", "what", "many") or is_bare_triples(vocabulary.schema)
        if not asked_for or not word.form.endswith("s") or grammar_kind(word.form):
            continue
        if vocabulary.lexicon.in_schema(word.form) or any(each.span.overlaps(span) for each in mentions):
            continue
        singular = re.sub("ies$", "y", word.form).removesuffix("s")
        [nodes] = reader.lookup([singular])
        if len(nodes) == 1:
            yield Mention(span, singular, tuple(reader.identify(nodes)))


def _without_its_title(terms: Terms, at: int, name: Mention, vocabulary: Vocabulary) -> Mention:
    """Takes "team" out of "the payments team" and "film" out of "the film Heat", and narrows the name by it."""
    for place in (at + 1, at - 1):
        term = terms.at(place)
        asked = place < at and (terms.at(place - 1).kind == "question" or terms.at(place - 1).means("count"))
        is_a_verb = (
            place > at
            and terms.at(terms.next(at, -1, ["determiner"])).kind == "auxiliary"
            and not terms.at(place + 1).meaningful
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


class _Guesser:
    """Finds what may be a name although the graph has no such thing."""

    def __init__(
        self,
        question: str,
        words: Sequence[Word],
        lexicon: Lexicon,
        mentions: Sequence[Mention],
        measures: set[int],
    ) -> None:
        self._question, self._words, self._lexicon = question, words, lexicon
        self._taken = measures | {at for each in mentions if each.certain for at in range(*each.span)}
        self._real = {each.span for each in mentions}

    def whole(self, mention: Mention) -> Mention:
        """A real name with a strange word beside it is another name: "kafka streams" isn't kafka."""
        span = self._widened(mention.span)
        return mention if span == mention.span else self._unknown(span)

    def doubt_about(self, mention: Mention) -> float:
        first, last = mention.span
        forms = [word.form for word in self._words[max(0, first - 1) : last]]
        in_a_phrase = any(
            "fail" in phrase.senses and not grammar_kind(forms[0]) and phrase.fits(forms)
            for phrase in self._lexicon.starting(forms[0])
            if first
        )
        if in_a_phrase:
            return _IN_A_PHRASE
        # Read as a word, "frontend" or "api" would add nothing, and the name would be lost without a trace.
        senses = {
            sense
            for phrase in self._lexicon.starting(forms[-1])
            if phrase.fits(forms[-1:])
            for sense in phrase.senses
        }
        idle = senses & {"thing", "graph"}
        beside = {first - 1, last} & self._taken or forms[0] in ("which", "what")
        if (
            beside
            or senses & {"fail", "need"}
            or grammar_kind(forms[-1])
            or not forms[-1].isalpha()
            or self._lexicon.in_schema(forms[-1])
        ):
            return _ORDINARY / (last - first)
        return -_ORDINARY * (2 if idle else 0.25)

    def unknown_names(self, certain: Sequence[Mention]) -> Iterator[tuple[Mention, float]]:
        covered = {at for each in certain for at in range(*each.span)} | self._taken
        for at, word in enumerate(self._words):
            beside = any(each.span.last == at for each in certain)
            if at not in covered and not beside and not is_ordinary(word.form, self._lexicon):
                span = self._widened(Span(at, at + 1))
                covered.update(range(*span))
                yield self._unknown(span), _STRANGE
        for each in certain:
            if each.refs and each.span.last not in covered and self._may_lengthen(each.span):
                yield self._unknown(Span(each.span.first, each.span.last + 1)), _LONGER
        for at in reversed(range(1, len(self._words))):
            if at not in covered and Span(at, at + 1) not in self._real and self._is_content(at):
                if self._is_capitalised(at):
                    yield self._unknown(self._widened(Span(at, at + 1))), _LONGER
                elif not certain and self._is_a_plain_noun(at):
                    yield self._unknown(Span(at, at + 1)), _PLAIN

    def _widened(self, span: Span) -> Span:
        first, last = span
        if self._question[: self._words[first].start].endswith(tuple("\"'`“‘«")):
            return span
        while self._continues(first - 1, first):
            first -= 1
        while self._continues(last, last - 1) and not self._is_the_verb(first, last):
            last += 1
        return Span(first, last)

    def _continues(self, at: int, inner: int) -> bool:
        if not 0 <= at < len(self._words) or at in self._taken:
            return False
        form = self._words[at].form
        if is_ordinary(form, self._lexicon):
            titled = (
                self._is_capitalised(at) and self._is_capitalised(inner) and not self._lexicon.in_schema(form)
            )
            return titled and self._is_content(at) and not self._question.isupper()
        return self._lexicon.corrected(form) == form and not form.endswith(("ly", "ing", "ed"))

    def _is_the_verb(self, first: int, at: int) -> bool:
        """As "implodes" is in "if kafka implodes"."""
        supposed = any(
            word.form in ("if", "when", "suppose", "once") for word in self._words[max(0, first - 2) : first]
        )
        return (
            supposed
            and self._words[at].form.endswith("s")
            and not (self._is_content(at + 1) or self._is_be(at + 1))
        )

    def _is_be(self, at: int) -> bool:
        return at < len(self._words) and grammar_kind(self._words[at].form) in ("be", "auxiliary", "have")

    def _is_content(self, at: int) -> bool:
        return (
            at < len(self._words)
            and self._words[at].form.isalpha()
            and not grammar_kind(self._words[at].form)
        )

    def _may_lengthen(self, span: Span) -> bool:
        """As "connect" may in "if kafka connect fails", but not "cover" in "what does GDPR cover"."""
        after_does = any(grammar_kind(word.form) == "auxiliary" for word in self._words[: span.first][-2:])
        is_the_verb = after_does and not self._is_content(span.last + 1)
        if not self._is_a_plain_noun(span.last) or is_the_verb:
            return False
        form = self._words[span.last].form
        return not (self._lexicon.in_schema(form) or is_everyday(form))

    def _is_a_plain_noun(self, at: int) -> bool:
        if not self._is_content(at) or not is_ordinary(form := self._words[at].form, self._lexicon):
            return False
        if (
            form.endswith("s")
            and self._lexicon.in_schema(form)
            and self._words[at - 1].form in ("which", "what")
        ):
            return False
        pair = [self._words[at - 1].form, form]
        if any("count" in each.senses and each.fits(pair) for each in self._lexicon.starting(pair[0])):
            return False
        listed = [phrase for phrase in self._lexicon.starting(form) if phrase.fits([form])]
        if self._lexicon.in_schema(form) and any(
            is_number(word.form) for word in self._words[at + 1 : at + 2]
        ):
            return False
        if listed and (is_participle(form) or is_gerund(form)):
            return False
        return not any(
            phrase.kind == "filler"
            or phrase.senses.keys() & {"fail", "common", "most", "min", "gt", "lt", "recent"}
            or ("need" in phrase.senses and phrase.senses["need"].verb)
            for phrase in listed
        )

    def _is_capitalised(self, at: int) -> bool:
        return at > 0 and self._question[self._words[at].start].isupper() and not self._question.istitle()

    def _unknown(self, span: Span) -> Mention:
        return Mention(span, text_of(self._question, self._words, span), ())
