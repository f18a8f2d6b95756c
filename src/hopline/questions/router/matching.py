"""How well a question fits each tool's example wordings."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from hopline.questions.explore.cues import focus_of
from hopline.questions.explore.vocabulary import PART, SAME, Vocabulary
from hopline.questions.language.dependence import in_condition, is_asked
from hopline.questions.language.terms import Span
from hopline.questions.router.arguments import Filler, Filling
from hopline.questions.router.features import FULL, HALF, LIGHT, NEED, Feature, features_of
from hopline.questions.router.parses import Parse
from hopline.questions.router.signatures import Signature, Wording, subject_of
from hopline.traversal.relations import Relation

# How far a word counts as explained when it is in another of the tool's examples, or only in its description.
_ELSEWHERE, _DESCRIBED = 0.9, 0.7
# With less of an example than this, the question must have nothing else in it, and more than a label.
_FAIR_RECALL, _LEAST_RECALL = 0.45, 0.25
# What a word weighs against a tool that has no use for it, if it is no condition.
_STRAY = 0.55
_SURE_RECALL = 0.6
_FOR_ITS_NAME = 0.04
_FOR_A_PACK = 0.06
_FOR_MISSING_DATA = -0.15
_FOR_A_WRONG_LABEL = -0.25
_FOR_A_NAME_AS_TEXT = -0.15
_FOR_ANOTHER_SUBJECT = -0.3
_FOR_ANOTHER_SHAPE = -0.08
_HARMLESS = ("kind", "person", "company", "past", "best", "most", "aside", "light")
_COMPARING = ("gt", "lt", "ge", "le", "mean", "sum")


@dataclass(frozen=True)
class Match:
    score: float
    signature: Signature
    parse: Parse
    filling: Filling
    ignored: tuple[str, ...]
    """Words that the tool has no use for, and that seem to add no condition."""
    inexpressible: tuple[str, ...]
    """Conditions that it can't apply. Such a match isn't called."""


def matches(
    parse: Parse, signatures: Sequence[Signature], vocabulary: Vocabulary, impact: Sequence[Relation]
) -> Iterator[Match]:
    matcher = _Matcher(parse, vocabulary, impact)
    for signature in signatures:
        yield from filter(None, (matcher.match(signature, wording) for wording in signature.wordings))


def _asks_for_things(parse: Parse) -> bool:
    """Unlike "what happens to A if B fails" and "through what does A need B"."""
    terms = parse.terms
    return any(
        terms[at].form in ("what", "which", "who")
        and terms.at(at - 1).kind != "preposition"
        and not terms.at(terms.next(at, 1, ["auxiliary"])).means("effect")
        and not (terms.at(at + 1).kind == "be" and terms.at(at + 2).kind == "determiner")
        for at in terms.places("question")
    )


def _senses(wording: Wording) -> set[str]:
    return {sense for feature in wording.features for sense in feature.senses}


def _ways(features: Sequence[Feature]) -> set[int]:
    return {feature.senses.get(NEED, 0) for feature in features} - {0}


def _slack(feature: Feature) -> float:
    """Words such as "show" and "who" count for little against a tool that has no use for them."""
    return 0.7 if feature.weight == LIGHT or feature.term.form in ("who", "whom", "whose") else 0


class _Matcher:
    def __init__(self, parse: Parse, vocabulary: Vocabulary, impact: Sequence[Relation]) -> None:
        self._parse, self._terms, self._vocabulary = parse, parse.terms, vocabulary
        self._features = features_of(parse, vocabulary)
        self._filler = Filler(parse, self._features, vocabulary, impact)

    def match(self, signature: Signature, wording: Wording) -> Match | None:
        if len(self._parse.names) < 2 and self._recall(signature, wording, swapped=False) < _LEAST_RECALL:
            return None
        if (
            len(self._parse.names) == 1
            and _ways(self._features) == {-way for way in signature.ways(wording)} != set()
        ):
            return None
        if len(wording.parse.names) == 2 and _ways(wording.features) and not _ways(self._features):
            return None
        filling = self._filler.fill(signature, wording)
        if filling is None or (recall := self._recall(signature, wording, filling.swapped)) < _LEAST_RECALL:
            return None
        covers = {feature: self._cover(feature, signature, wording, filling) for feature in self._features}
        left = [feature for feature, cover in covers.items() if not cover]
        if (
            recall < _SURE_RECALL
            and not all(name.refs for name in self._parse.names.values())
            and not _ways(self._features)
        ):
            return None  # Almost any sentence would pass for a weak likeness about an unknown name.
        if recall < _FAIR_RECALL and not self._is_terse(left, wording):
            return None
        if not wording.features and not self._is_bare(left, filling):
            return None
        if (
            len(wording.parse.names) == 2
            and _asks_for_things(self._parse)
            and not _asks_for_things(wording.parse)
            and NEED in _senses(wording)
        ):
            return None
        covers = {each: cover or _slack(each) for each, cover in covers.items()}
        weights = {each: self._weight_astray(each) if each in left else each.weight for each in covers}
        total = sum(weights.values())
        precision = (
            sum(weights[each] * cover for each, cover in covers.items()) / total
            if wording.features and total
            else 1
        )
        conditions = [f"'{each.term.text}'" for each in left if self._is_a_condition(each)]
        score = precision * (0.4 + 0.6 * recall) + self._leaning(signature, wording, filling)
        ignored = tuple(
            each.term.text for each in left if each.weight == FULL and not each.term.means("light")
        )
        return Match(score, signature, self._parse, filling, ignored, (*filling.inexpressible, *conditions))

    def _recall(self, signature: Signature, wording: Wording, swapped: bool) -> float:
        """How much of the example the question has."""
        if not wording.features:
            return 0.9
        found = sum(
            signature.emphasis[wanted]
            * max((each.likeness(wanted, swapped=swapped) for each in self._features), default=0)
            for wanted in wording.features
        )
        return found / sum(signature.emphasis[wanted] for wanted in wording.features)

    def _cover(self, feature: Feature, signature: Signature, wording: Wording, filling: Filling) -> float:
        """How far the tool explains one word of the question."""
        if feature.place in filling.used:
            return 1
        if here := max(
            (feature.likeness(each, swapped=filling.swapped) for each in wording.features), default=0
        ):
            return here
        fixed = wording.example.arguments
        others = [
            each
            for other in signature.wordings
            if all(fixed.get(name) == value for name, value in other.example.arguments.items())
            for each in other.features
        ]
        if feature.term.kind == "not" or (feature.term.means("own") and self._names_a_relation(feature)):
            return 0
        elsewhere = max((feature.likeness(each, swapped=filling.swapped) for each in others), default=0)
        if elsewhere or feature.senses.get(NEED):
            return _ELSEWHERE * elsewhere
        return _DESCRIBED * max((feature.likeness(each) for each in signature.described), default=0)

    def _weight_astray(self, feature: Feature) -> float:
        """Right after a name, a stray word may be the rest of another name."""
        if feature.term.kind == "unknown":
            return HALF
        return feature.weight if feature.place - 1 in self._parse.names else min(feature.weight, _STRAY)

    def _is_terse(self, left: Sequence[Feature], wording: Wording) -> bool:
        telling = [
            each for each in self._features if each.weight == FULL and not self._vocabulary.labels(each.term)
        ]
        shown = any(each.likeness(wanted) for each in telling for wanted in wording.features)
        return shown and bool(self._parse.names) and all(each.weight == LIGHT for each in left)

    def _is_bare(self, left: Sequence[Feature], filling: Filling) -> bool:
        """Whether the question is as bare as "What is X?". Any phrase would fit that as an unknown name."""
        if (len(self._parse.names) > 1 and not self._parse.listed) or any(
            each.term.means("fail", "find") or (each.weight > LIGHT and each.term.form != "who")
            for each in left
        ):
            return False
        for at, name in self._parse.names.items():
            plain = name.text.islower() and name.text.replace(" ", "").isalpha()
            if (
                not name.refs
                and plain
                and (self._terms.at(at - 1).kind == "determiner" or self._parse.doubt > HALF / 2)
            ):
                return False
        if not self._parse.names and (len(left) > 2 or any(each.weight > LIGHT for each in left)):
            return False
        idle = all(term.kind != "preposition" for term in self._terms) or not self._parse.names
        return idle and bool(filling.names or filling.used)

    def _is_a_condition(self, feature: Feature) -> bool:
        """Whether leaving this word out would answer another question than the one asked."""
        term, at, vocabulary = feature.term, feature.place, self._vocabulary
        if feature.senses.keys() & {"not", "opposite"} or feature.senses.get(NEED):
            return True
        if term.means(*_COMPARING):
            return not (term.means("past") or self._befalls(at + 1))
        supposed = "fail" in feature.senses and in_condition(self._terms, at) and not _ways(self._features)
        if supposed or term.means("only") or (term.means("max") and self._parse.names):
            return True
        if not term.meaningful or feature.weight == LIGHT:
            return False
        named = [*vocabulary.labels(term).values(), *vocabulary.properties(term).values()]
        if max(named, default=0) >= PART or self._names_a_relation(feature):
            return True
        if term.means("need", "own", "wake", "up", "common"):
            return True
        before = self._terms.at(self._terms.next(at, -1, ["determiner"]))
        if term.kind == "unknown" and before.kind in ("preposition", "and") and before.form != "to":
            return True  # "In staging".
        if (at == 0 and term.text.isalpha()) or term.means(*_HARMLESS) or not is_asked(self._terms, at):
            return False
        # There are endless ways to ask what a failure does, and a plain word more changes none of them.
        is_of_a_failure = any(
            each.senses.keys() <= {"fail", NEED} and "fail" in each.senses for each in self._features
        )
        return not (
            is_of_a_failure and term.text.islower() and before.form != "how" and at != focus_of(self._terms)
        )

    def _names_a_relation(self, feature: Feature) -> bool:
        fits = self._vocabulary.relations(self._terms, Span(feature.place, feature.place), feature.place)
        return any(fit.strength == SAME for fit in fits.values())

    def _befalls(self, at: int) -> bool:
        """As "changing" does in "after changing X", which compares nothing."""
        return (
            self._terms.at(at).means("fail") and self._terms.next(at, 1, ["determiner"]) in self._parse.names
        )

    def _asks_for_something_else(self, signature: Signature, filling: Filling) -> bool:
        """ "Which controls have no regulation" has every word of "which regulations have no control"."""
        asked = subject_of(self._parse, self._vocabulary)
        is_argument = focus_of(self._terms) in filling.used
        return bool(asked and signature.subjects) and not is_argument and asked.isdisjoint(signature.subjects)

    def _leaning(self, signature: Signature, wording: Wording, filling: Filling) -> float:
        texts = {each.name for each in signature.of_kind("text")}
        # Any text may be searched for, so its not being a name is nothing against it.
        forgiven = 0.0
        if filling.names and texts.issuperset(filling.names):
            is_a_name = any(name.refs for name in self._parse.names.values())
            forgiven = _FOR_A_NAME_AS_TEXT if is_a_name else self._parse.doubt / 2
        lacks_a_slot = not {*filling.values, *filling.names}.issuperset(wording.slots)
        named = [
            any(each.likeness(word) for each in self._features)
            for word in signature.named
            if signature.from_pack
        ]
        return (
            forgiven
            + _FOR_ANOTHER_SUBJECT * self._asks_for_something_else(signature, filling)
            + _FOR_ITS_NAME * sum(named) / max(1, len(named))
            - self._parse.doubt
            + _FOR_MISSING_DATA * signature.missing
            + _FOR_A_PACK * signature.from_pack
            + _FOR_A_WRONG_LABEL * (filling.mislabelled and not signature.missing)
            + _FOR_ANOTHER_SHAPE
            * any(
                len(names) > 1 and not signature.parameters[name].many
                for name, names in filling.names.items()
            )
            + _FOR_ANOTHER_SHAPE * (lacks_a_slot or not set(wording.slots).issuperset(filling.names))
        )
