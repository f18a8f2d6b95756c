"""Chooses between the tool that fits a question best and a walk along the graph's own relations."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from hopline.questions.explore.search import explicit_impact
from hopline.questions.explore.vocabulary import Vocabulary
from hopline.questions.router.conditions import Conditions, restricts
from hopline.questions.router.matching import Match, matches
from hopline.questions.router.parses import Parse, parses_of
from hopline.questions.router.plans import plan_for
from hopline.questions.router.reading import WalkReader
from hopline.questions.router.signatures import Signature
from hopline.questions.router.walks import Walk
from hopline.traversal.view import View

# Scores of a tool's fit, where an example's own words give about 1.
_NEARLY, _GOOD_ENOUGH, _GOOD, _BEYOND_DOUBT = 0.43, 0.58, 0.78, 0.85
_TOO_CLOSE, _CLEARLY_BETTER = 0.015, 0.1
# What a walk is worth on that scale. The graph's own name for a relation outweighs a built-in's synonym for it.
_UNSURE_WALK, _WALK, _LITERAL_WALK = 0.7, 0.93, 1.02
_A_WORD_UNCHECKED = 0.03
_MOST_WALKED_PARSES = 12


class Choice:
    def __init__(
        self,
        view: View,
        question: str,
        vocabulary: Vocabulary,
        signatures: Sequence[Signature],
        *,
        may_walk: bool,
    ) -> None:
        self._view, self._vocabulary, self._may_walk = view, vocabulary, may_walk
        self._parses = parses_of(view.reader, question, vocabulary)
        impact = explicit_impact(view)
        found = (each for parse in self._parses for each in matches(parse, signatures, vocabulary, impact))
        self._conditions = Conditions(view.reader, vocabulary)
        self._found = sorted(found, key=lambda match: -match.score)
        self._found = [self._checked(each) if each.score >= _NEARLY else each for each in self._found]

    @property
    def parse(self) -> Parse:
        chosen = self.walk or self.match
        return chosen.parse if chosen else self._parses[0]

    @cached_property
    def match(self) -> Match | None:
        """The tool to call. There is none if another would fit clearly better but for a condition."""
        best = next((each for each in self._found if not each.inexpressible), None)
        if best and best.score >= max(_GOOD_ENOUGH, self._found[0].score - _CLEARLY_BETTER):
            return best
        return None

    @property
    def rival(self) -> Match | None:
        """Another tool that fits as well as the chosen one. Two that both fit beyond doubt are merely alike."""
        best = self.match
        if best is None or best.signature.missing:
            return None
        others = (each for each in self._found if each.signature is not best.signature)
        usable = (each for each in others if not (each.inexpressible or each.signature.missing))
        return next((each for each in usable if best.score - _TOO_CLOSE < each.score < _BEYOND_DOUBT), None)

    @property
    def near_miss(self) -> Match | None:
        """A tool that would do, but for a condition that it can't apply."""
        blocked = (each for each in self._found if each.inexpressible and not each.signature.missing)
        return next((each for each in blocked if each.score >= _NEARLY), None)

    @cached_property
    def walk(self) -> Walk | None:
        """The walk to take, if one reads better than the best tool."""
        if not self._may_walk:
            return None
        reader, to_beat, best = (
            WalkReader(self._view, self._vocabulary, self._conditions),
            self._worth_of_the_tool(),
            None,
        )
        for parse in sorted(self._parses, key=lambda parse: parse.doubt)[:_MOST_WALKED_PARSES]:
            doubt = max(0, parse.doubt)
            if (
                _LITERAL_WALK - doubt <= to_beat
                or not (walk := reader.read(parse))
                or self._repeats_the_tool(walk)
            ):
                continue
            worth = (_UNSURE_WALK if walk.rivals else _LITERAL_WALK if walk.literal else _WALK) - doubt
            worth -= _A_WORD_UNCHECKED * sum(len(each.reading.unchecked) for each in walk.branches)
            if worth > to_beat and plan_for(walk, self._view, self._vocabulary) is not None:
                to_beat, best = worth, walk
        return best

    def _checked(self, match: Match) -> Match:
        """With each word that narrows the question, and that the tool would pass over, as a condition."""
        terms, signature = match.parse.terms, match.signature
        dropped = [
            f"'{term.text}'"
            for at, term in enumerate(terms)
            if term.meaningful
            and at not in match.filling.used
            and (
                (restricts(terms, at) and not signature.has_the_sense(term))
                or (not signature.has_the_word(term) and self._conditions.narrows(terms, at))
            )
        ]
        return replace(match, inexpressible=tuple(dict.fromkeys((*match.inexpressible, *dropped))))

    def _worth_of_the_tool(self) -> float:
        if self.match is None:
            return _GOOD_ENOUGH
        if self.match.ignored:
            return self.match.score - _CLEARLY_BETTER
        if self.match.signature.from_pack and not self.match.signature.missing and self.match.score >= _GOOD:
            # A pack's tool says more than a bare walk, so only the very name of a relation can outweigh it.
            if self.match.filling.foreign:
                return _WALK - _TOO_CLOSE
            return _WALK if self.match.score < _WALK else _LITERAL_WALK
        return self.match.score

    def _repeats_the_tool(self, walk: Walk) -> bool:
        match = self.match
        return bool(match and walk.is_plain_dependence and len(walk.parse.names) <= len(match.parse.names))
