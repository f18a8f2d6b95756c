"""Writes the router's model from the questions beside this file: `python -m training.train`.

It also prints how the classifier does on voices that it wasn't taught. With `--misses`, it lists those
that it gets wrong. With `--quick`, it skips that and keeps the threshold.
"""

from __future__ import annotations

import hashlib
import sys
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, sparse, special

from hopline.core.schema import KindSummary, Schema
from hopline.questions.classifier.learned_model import END, contexts, learned_model
from hopline.questions.classifier.question_features import features_of, marks_of
from hopline.questions.explore.schema_words import Vocabulary
from hopline.questions.language.terms import Span
from hopline.questions.mentions import Mention
from hopline.questions.parses import Parse, Question
from hopline.questions.router.intents import INTENTS, call_made_by
from hopline.text.words import stem, words_in
from training.wordings import FOLDER, NAME, NONSENSE, Wording, with_variants, written_wordings

MODEL = FOLDER.parent / "src/hopline/questions/classifier/model.txt"

_NOW = datetime(2026, 6, 15, 12, tzinfo=UTC)
_FOLDS = 3
_PENALTY = 2.5
_SMALLEST_WEIGHT = 0.05
_FEWEST_OCCURRENCES = 8
_FREQUENT = 60
_MOST_WRONG = 0.04
"""Of the held-out questions, the share that may pass the threshold with the wrong intent."""

Weights = NDArray[np.float64]


class Sample(NamedTuple):
    wording: Wording
    parse: Parse
    features: dict[str, float]


def samples_of(wordings: Sequence[Wording]) -> list[Sample]:
    varied = list(with_variants(wordings))
    words = _words_of(varied)
    vocabulary = Vocabulary(Schema({"Widget": KindSummary(1)}, {}), words=words)
    known = {*words, *map(stem, words), "'s"}
    samples = []
    for wording in varied:
        question = Question(wording.text.replace("{label}", "widgets"), vocabulary, known, _NOW)
        typed = [question.text[word.start : word.end] for word in question.words]
        names = [Mention(Span(at, at + 1), text, ()) for at, text in enumerate(typed)]
        parse = question.parse([each for each in names if NAME.fullmatch(each.text) or each.form != "name"])
        samples.append(Sample(wording, parse, features_of(parse)))
    return samples


def model_text(samples: Sequence[Sample], threshold: float) -> str:
    classifier = _Classifier(samples)
    following: dict[str, Counter[str]] = defaultdict(Counter)
    seen: dict[str, set[str]] = defaultdict(set)
    for sample in samples:
        tokens = [token.text for token in sample.parse.tokens]
        for at, token in enumerate([*tokens, END]):
            for context in contexts(tokens[:at]):
                following[context][token] += 1
        if not sample.wording.is_variant:
            seen[sample.wording.intent].update(
                *(
                    marks_of(sample.parse, at)
                    for at, term in enumerate(sample.parse.terms)
                    if sample.parse.is_asked(term)
                )
            )
    lines = [
        f"# Written by training/train.py. Do not edit. Sources: {sources_digest()}",
        f"setting\tthreshold\t{threshold}",
        f"setting\twords\t{' '.join(_words_of(each.wording for each in samples))}",
        *(f"seen\t{intent}\t{' '.join(sorted(marks))}" for intent, marks in sorted(seen.items())),
        *(f"following\t{context}\t{_pairs(counts)}" for context, counts in sorted(following.items())),
        *(f"weights\t{feature}\t{_pairs(weights)}" for feature, weights in classifier.by_feature()),
    ]
    return "\n".join(lines) + "\n"


def sources_digest() -> str:
    """Of the questions and the word lists, so that a test can tell when the model is out of date."""
    paths = [*sorted(FOLDER.rglob("*.txt")), MODEL.parents[1] / "language" / "lexicon.txt"]
    return hashlib.sha256("".join(path.read_text(encoding="utf-8") for path in paths).encode()).hexdigest()[
        :16
    ]


class _Classifier:
    """Multinomial logistic regression. Small weights are dropped, and the rest are then fitted again."""

    def __init__(self, samples: Sequence[Sample]) -> None:
        counts = Counter(feature for sample in samples for feature in sample.features)
        self._features = sorted(feature for feature, count in counts.items() if count >= _FEWEST_OCCURRENCES)
        self.intents = sorted({sample.wording.intent for sample in samples})
        inputs = self._matrix(samples)
        wanted = np.array(
            [[sample.wording.intent == each for each in self.intents] for sample in samples], float
        )
        # A rare feature may speak only for the intents that it was seen with, which keeps the model small.
        is_frequent = np.array([counts[feature] >= _FREQUENT for feature in self._features])
        weights = _fitted(inputs, wanted, (abs(inputs).T @ wanted > 0) | is_frequent[:, None])
        self._weights = _fitted(inputs, wanted, abs(weights) >= _SMALLEST_WEIGHT).round(2)

    def probabilities(self, samples: Sequence[Sample]) -> Weights:
        return np.asarray(special.softmax(self._matrix(samples) @ self._weights, axis=1))

    def by_feature(self) -> Iterator[tuple[str, dict[str, float]]]:
        for feature, row in zip(self._features, self._weights.tolist(), strict=True):
            if weights := {
                intent: weight for intent, weight in zip(self.intents, row, strict=True) if weight
            }:
                yield feature, weights

    def _matrix(self, samples: Sequence[Sample]) -> sparse.csr_array:
        columns = {feature: at for at, feature in enumerate(self._features)}
        rows, places, values = zip(
            *(
                (row, columns[feature], value)
                for row, sample in enumerate(samples)
                for feature, value in sample.features.items()
                if feature in columns
            ),
            strict=True,
        )
        return sparse.csr_array((values, (rows, places)), shape=(len(samples), len(columns)))


def _fitted(inputs: sparse.csr_array, wanted: Weights, free: NDArray[np.bool_]) -> Weights:
    weights = np.zeros(free.shape)

    def loss_and_gradient(values: Weights) -> tuple[float, Weights]:
        weights[free] = values
        log_probabilities = special.log_softmax(inputs @ weights, axis=1)
        loss = -(wanted * log_probabilities).sum() + _PENALTY * (values**2).sum()
        return loss, (inputs.T @ (np.exp(log_probabilities) - wanted))[free] + 2 * _PENALTY * values

    best = optimize.minimize(
        loss_and_gradient, weights[free], jac=True, method="L-BFGS-B", options={"maxiter": 50}
    )
    weights[free] = best.x
    return weights


class HeldOut(NamedTuple):
    wording: Wording
    guess: str
    probability: float
    rank: int
    """Of the right intent, from 0."""


def held_out(samples: Sequence[Sample]) -> Iterator[HeldOut]:
    """Each question of each voice, as judged by a classifier that was taught nothing in that voice."""
    voices = sorted({each.wording.voice for each in samples if each.wording.voice})
    for left_out in (voices[fold::_FOLDS] for fold in range(_FOLDS)):
        classifier = _Classifier([each for each in samples if each.wording.voice not in left_out])
        unseen = [each for each in samples if each.wording.voice in left_out and not each.wording.is_variant]
        for sample, row in zip(unseen, classifier.probabilities(unseen), strict=True):
            ranked = [classifier.intents[at] for at in np.argsort(-row)]
            calls = list(map(call_made_by, ranked))
            confidence = sum(
                p for p, call in zip(sorted(row, reverse=True), calls, strict=True) if call == calls[0]
            )
            rank = list(dict.fromkeys(calls)).index(call_made_by(sample.wording.intent))
            yield HeldOut(sample.wording, ranked[0], confidence, rank)


def calibrated_threshold(results: Collection[HeldOut]) -> float:
    """The lowest at which few enough held-out questions are given the wrong intent."""
    wrong = [each.probability for each in results if each.rank and each.guess in INTENTS]
    steps = (step / 20 for step in range(7, 20))
    return next((step for step in steps if sum(p >= step for p in wrong) <= _MOST_WRONG * len(results)), 0.95)


def _words_of(wordings: Iterable[Wording]) -> list[str]:
    forms = {
        word.form for each in wordings for word in words_in(NAME.sub("", each.text.replace("{label}", "")))
    }
    parts = {part for form in forms for part in form.split("-")}
    return sorted(part for part in parts if part.isalpha() and part != NONSENSE)


def _pairs(values: Mapping[str, float]) -> str:
    return " ".join(f"{key} {value:g}" for key, value in sorted(values.items()))


def main() -> None:
    samples = samples_of(written_wordings())
    if "--quick" in sys.argv:
        MODEL.write_text(model_text(samples, learned_model().threshold), encoding="utf-8")
        return
    results = list(held_out(samples))
    threshold = calibrated_threshold(results)
    MODEL.write_text(model_text(samples, threshold), encoding="utf-8")
    for each in results if "--misses" in sys.argv else ():
        if each.rank:
            print(
                f"{each.wording.intent} taken for {each.guess} ({each.probability:.2f}): {each.wording.text}"
            )
    print(f"{len(results)} questions, each held out with its voice. The threshold is {threshold}.")
    print(f"Right intent first: {np.mean([each.rank == 0 for each in results]):.1%}.")
    print(f"Among the first three: {np.mean([each.rank < 3 for each in results]):.1%}.")


if __name__ == "__main__":
    main()
