"""Reads `model.txt`, which holds a linear classifier of intents and counts of which word follows which."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache, cached_property
from importlib.resources import files
from typing import NamedTuple

START, END = "^", "$"


class Guess(NamedTuple):
    intent: str
    probability: float


class LearnedModel:
    """Each line of `text` is a section, a key and a value, with tabs between.

    A value is parsed only when it is needed, which keeps the first question quick.
    """

    def __init__(self, text: str) -> None:
        self._sections: dict[str, dict[str, str]] = defaultdict(dict)
        for line in text.splitlines():
            if not line.startswith("#"):
                section, key, value = line.split("\t")
                self._sections[section][key] = value
        self._counts: dict[str, dict[str, float]] = {}
        self.threshold = float(self._sections["setting"]["threshold"])
        """The least probability at which a guess is acted on."""
        self.words = self._sections["setting"]["words"].split()
        """The words of the questions that it was taught, as they are spelt."""

    @cached_property
    def tokens(self) -> frozenset[str]:
        return frozenset(self._following(""))

    def guesses(self, features: Mapping[str, float]) -> list[Guess]:
        """Every intent, the likeliest first."""
        scores = dict.fromkeys(self._sections["seen"], 0.0)
        for feature, value in sorted(features.items()):
            for intent, weight in _pairs(self._sections["weights"].get(feature, "")).items():
                scores[intent] += weight * value
        best = max(scores.values())
        odds = {intent: math.exp(score - best) for intent, score in scores.items()}
        total = sum(odds.values())
        return sorted(
            (Guess(intent, each / total) for intent, each in odds.items()), key=lambda each: -each[1]
        )

    def seen(self, intent: str) -> frozenset[str]:
        """The stems and senses that questions with this intent were seen to have."""
        return frozenset(self._sections["seen"][intent].split())

    def log_likelihood(self, tokens: Sequence[str]) -> float:
        """How natural a question this is, by an n-gram model with Witten-Bell smoothing."""
        total = 0.0
        for at, token in enumerate([*tokens, END]):
            probability = 1 / len(self.tokens)
            for context in contexts(tokens[:at]):
                if counts := self._following(context):
                    kinds, occurrences = len(counts), sum(counts.values())
                    probability = (counts.get(token, 0) + kinds * probability) / (occurrences + kinds)
            total += math.log(probability)
        return total

    def _following(self, context: str) -> dict[str, float]:
        if context not in self._counts:
            self._counts[context] = _pairs(self._sections["following"].get(context, ""))
        return self._counts[context]


def contexts(before: Sequence[str]) -> list[str]:
    """What a token is predicted from, shortest first. A mask says little, so the word before it counts too."""
    *_, earlier, last = START, START, *before
    return ["", last, f"{earlier} {last}"] if last.startswith("<") else ["", last]


@cache
def learned_model() -> LearnedModel:
    return LearnedModel(files(__package__).joinpath("model.txt").read_text(encoding="utf-8"))


def _pairs(text: str) -> dict[str, float]:
    items = text.split()
    return dict(zip(items[::2], map(float, items[1::2]), strict=True))
