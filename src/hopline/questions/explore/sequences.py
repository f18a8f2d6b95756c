"""The sequences of relations that exist from one entity, as rows."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from hopline.core.results import Reason, Row
from hopline.questions.explore.readings import WalkReading
from hopline.questions.explore.schema_words import Vocabulary
from hopline.questions.explore.search import BEAM, Ends, grower_for, search
from hopline.questions.explore.triples import is_bare_triples
from hopline.questions.language.lexicon import grammar_kind
from hopline.questions.language.terms import Span, Terms, terms_of
from hopline.questions.mentions import mentions_in
from hopline.text.words import spaced, words_in
from hopline.traversal.paths import first_by_name, rows_for
from hopline.traversal.view import ResolvedEntity, View

FEW_ENDS = 3
_MOST_WORDS = 60
# Likeness of meaning decides where the words leave a tie, or match nothing. It doesn't outweigh a word.
_LIKENESS = 2.0


class Sequences:
    def __init__(self, view: View, start: ResolvedEntity, question: str, depth: int) -> None:
        self._view, self._start, self._question = view, start, question
        self._ends = Ends(view, start.node)
        self._likeness: dict[str, float] = {}
        self._kept = [0] * depth
        vocabulary = Vocabulary(view.schema)
        terms, name = self._terms(vocabulary)
        among = [at for at, term in enumerate(terms) if term.meaningful]
        labels = frozenset({start.ref.label})
        grower = grower_for(view, vocabulary, terms, name, among, None)
        found = search(grower, labels, depth, keep=self._exists, bonus=self._bonuses)
        if is_bare_triples(view.schema):
            # The schema lists every sequence there, but only the edges show which one the question means.
            grower = grower_for(view, vocabulary, terms, name, among, self._ends)
            read = search(grower, labels, depth, keep=lambda each: len(self._ends.of(each.legs)) > 0)
            if best := next((each for each in read if each.legs and each.used and not each.missed), None):
                best = replace(best, score=max(best.score, found[0].score))
                found = [best, *(each for each in found if each.legs != best.legs)]
        self.readings = [reading for reading in found if reading.legs]
        self.pruned = BEAM in self._kept
        """Whether the beam was full, so that other sequences may exist."""

    @property
    def stopped(self) -> Reason | None:
        return self._ends.stopped

    def row(self, reading: WalkReading) -> Row:
        reader, ends = self._view.reader, self._ends.of(reading.legs)
        few = first_by_name(reader, ends, FEW_ENDS).tolist()
        plan = {"start": self._start.ref.id, "steps": [leg.as_step() for leg in reading.legs]}
        return {
            "sequence": reading.drawn(self._start.ref.name),
            "score": round(reading.score + self._bonuses([reading])[0], 2),
            "count": len(ends),
            "ends": rows_for(reader, few, [self._ends.chain(reading.legs, node) for node in few]),
            "plan": plan | ({"properties": [reading.property]} if reading.property else {}),
        }

    def _terms(self, vocabulary: Vocabulary) -> tuple[Terms, int]:
        """A question that neither names the entity nor says "it" is read as though the name came last."""
        question, lexicon = self._question, vocabulary.lexicon
        words = words_in(question)[:_MOST_WORDS]
        mentions = mentions_in(self._view, question, words, lexicon)
        own = [each for each in mentions if self._start.ref in each.refs]
        if own:
            span = max(own, key=lambda each: (each.certain, len(each.text))).span
        elif pronouns := [at for at, word in enumerate(words) if grammar_kind(word.form) == "pronoun"]:
            span = Span(pronouns[0], pronouns[0] + 1)
        else:
            question = f"{question[: words[-1].end].rstrip('?.! ') if words else ''} X"
            words = words_in(question)
            span = Span(len(words) - 1, len(words))
        others = [each.span for each in mentions if each.certain and not each.span.overlaps(span)]
        terms = terms_of(question, words, [span, *others], lexicon)
        name = next(at for at in terms.places("name") if terms[at].span == span)
        return terms, name

    def _exists(self, reading: WalkReading) -> bool:
        ends = self._ends.of(reading.legs)
        # Going out and back to the start alone says nothing.
        exists = len(ends) > 1 or (len(ends) == 1 and (len(reading.legs) == 1 or ends[0] != self._start.node))
        self._kept[len(reading.legs) - 1] += exists
        return exists

    def _bonuses(self, readings: Sequence[WalkReading]) -> list[float]:
        model = self._view.embeddings
        if not model or not self._question:
            return [0.0] * len(readings)
        from hopline.traversal.embeddings import embed

        texts = [_in_words(reading) for reading in readings]
        if new := sorted(set(texts) - self._likeness.keys()):
            vectors = embed([self._question.replace(self._start.ref.name, "it"), *new], model)
            self._likeness.update(zip(new, (vectors[1:] @ vectors[0]).tolist(), strict=True))
            # Loading the model isn't the walk's time.
            self._view.deadline.restart()
        return [_LIKENESS * self._likeness[text] for text in texts]


def _in_words(reading: WalkReading) -> str:
    legs = zip(reading.legs, reading.labels[1:], strict=True)
    return ", ".join(spaced(" ".join([*leg.types, *sorted(labels)])) for leg, labels in legs)
