"""Superlatives, comparisons, places and ties, worked out again from the rows.

A statement seldom names the measure that it compares by. So it is wrong only if it fails by every measure that it could
mean, and confirmed only if it holds by all of them.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import dropwhile, groupby, pairwise, takewhile

from hopline.answers.passages import passages_in
from hopline.grounding.evidence import Evidence, stems_of
from hopline.grounding.figures import FigureSearch
from hopline.grounding.measures import Measure, measures_in
from hopline.grounding.quantities import Quantity
from hopline.grounding.reply_claims import Piece, ReplyClaim, read, says
from hopline.text.name_finder import plain_words
from hopline.text.small_words import SECONDS_IN, small_words

Verdicts = Iterator[bool | None]
"""Whether a phrase holds, for each thing that it could mean. None where the rows can't say."""

_COMPARING = ("most", "least", "more", "less", "equal", "place", "tie")
_ADJECTIVES = ("size", "small", "time", "far")
_FEW_WORDS = 4
_ABOUT_TWICE = (1.6, 2.5)


@dataclass(eq=False)
class Phrase:
    """Words that compare, such as "most recent", "second largest" or "plus court"."""

    claim: ReplyClaim
    words: list[Piece]
    before: list[Piece]
    """All of the statement before it."""
    after: list[Piece]
    """The rest of its clause, up to the next row's name."""

    @property
    def lead(self) -> list[Piece]:
        """Its own clause, up to it."""
        return [each for each in self.before if each.clause == self.words[0].clause and not each.is_mark]

    @property
    def margin(self) -> Piece | None:
        """The figure, or the "twice", that says by how much."""
        return next((each for each in self.lead[-2:] if each.figure or "twice" in each.senses), None)

    def has(self, *senses: str) -> bool:
        return says(self.words, *senses)

    def signs(self, measure: Measure) -> list[int]:
        """1 where it points to the high scores, -1 to the low ones, and both where that can't be known."""
        sign = -1 if self.has("least", "less") != self.has("small") else 1
        if self.has("time"):
            return [-sign if measure.is_an_age else sign]
        # "The most urgent" may have the lowest score, if the rows rise.
        may_be_first = not self.has(*_ADJECTIVES) and self.has("most", "than") and measure.direction < 0
        is_unsigned = measure.is_a_time or measure.is_a_grade or min(measure.scores) < 0
        return [1, -1] if is_unsigned or may_be_first else [sign]


class ComparisonSearch:
    def __init__(self, claims: Sequence[ReplyClaim], evidence: Evidence, figures: FigureSearch) -> None:
        self._evidence, self._figures = evidence, figures
        self._measures = measures_in(figures.quantities)
        self._named = {term for claim in claims for term in claim.terms}
        asked = plain_words(evidence.question)
        self._asked = stems_of(*asked)
        self._asked_about = {x for each in read(passages_in(evidence.question), evidence) for x in each.terms}
        self._asks_to_compare = any(small_words().senses_of([x]).intersection(_COMPARING) for x in asked)
        self._names_of = {each: set(each.words) for each in self._measures}
        """With what the reply itself calls each: after "kafka had 2 incidents", `n` counts incidents."""
        for claim in claims:
            for figure, noun in pairwise(claim.pieces):
                if figure.figure and noun.is_word and not noun.senses:
                    for measure in self._stated([figure], claim.names):
                        self._names_of[measure] |= stems_of(noun.text)
        self._given: set[tuple[Measure, int]] = set()
        """The extremes that the reply has rightly given. A second "longest" is the longest of some part."""
        self._verdicts: dict[ReplyClaim, dict[Phrase, set[bool | None]]] = defaultdict(dict)
        for phrase in (phrase for claim in claims for phrase in self._phrases(claim)):
            evidence.view.deadline.check()
            self._verdicts[phrase.claim][phrase] = set(self._judge(phrase))

    def wrong_comparisons(self, claim: ReplyClaim) -> Iterator[str]:
        for phrase, verdicts in self._verdicts[claim].items():
            if verdicts == {False}:
                first, last = phrase.words[0], phrase.words[-1]
                said = claim.passage.text[first.start : last.start + len(last.text)]
                yield f"The rows don't bear out “{said}” in “{claim.excerpt}”."

    def are_confirmed(self, claim: ReplyClaim) -> bool:
        return all(verdicts == {True} for verdicts in self._verdicts[claim].values())

    def rests_on_rows(self, claim: ReplyClaim) -> bool:
        return any(self._verdicts[claim].values())

    def _phrases(self, claim: ReplyClaim) -> Iterator[Phrase]:
        for _, group in groupby(claim.pieces, key=lambda each: says([each], *_COMPARING, *_ADJECTIVES)):
            words = list(dropwhile(lambda each: not says([each], *_COMPARING), group))
            # "More than 500" is a figure's business.
            bounded = claim.pieces[words[-1].at + 2 :][:1] if words else []
            is_a_bound = any(each.figure for each in bounded) or says(bounded, "share")
            if words and not (claim.is_a_span(words[0]) or (is_a_bound and says(words, "over", "under"))):
                rest = (each for each in claim.clause_of(words[0]) if each.at > words[-1].at)
                after = takewhile(lambda x: not (self._is_a_row(x) or x.senses & {"and", "but"}), rest)
                yield Phrase(claim, words, claim.pieces[: words[0].at], list(after))

    def _judge(self, phrase: Phrase) -> Verdicts:
        lead = [each for each in phrase.lead if not each.senses & {"than", "but"}]
        if says(lead, "not", "one", "among", "maybe") or phrase.claim.pieces[-1].text == "?":
            return
        if phrase.has("tie"):
            yield from self._tie(phrase)
        elif phrase.has("place"):
            yield from self._place(phrase)
        elif phrase.has("more", "less", "equal") and says(phrase.words + phrase.after, "rival"):
            yield from self._pair(phrase)
        elif not (says(phrase.before[-2:], "second", "some") or phrase.has("equal")):
            yield from self._extreme(phrase)

    def _extreme(self, phrase: Phrase) -> Verdicts:
        """As in "A has the most tickets" and "the two longest routes are to A and B"."""
        counts = [amount.value for x in phrase.before[-1:] if x.figure for amount in x.value.amounts]
        # Spanish "más" is both "more" and "most", so there an article or the question decides.
        may_be_extreme = self._asks_to_compare or says(phrase.lead[-2:], "the")
        is_comparative = phrase.has("more", "less") and not (phrase.has("most", "least") and may_be_extreme)
        for run in self._subjects(phrase):
            size = max([len(run), *counts])
            for measure in self._meant(phrase, run):
                # Of two rows, the larger is the largest.
                if is_comparative and (counts or len(measure.scores) > 2):
                    yield None
                    continue
                signs = phrase.signs(measure)
                holding = {x for x in signs if all(measure.places(each.term, x)[1] <= size for each in run)}
                is_repeated = any((measure, sign) in self._given for sign in signs)
                self._given.update((measure, sign) for sign in holding)
                if holding:
                    yield any(map(measure.shows_its_end, holding)) or None
                else:
                    is_known = not is_repeated and all(map(measure.shows_its_end, signs))
                    yield False if is_known and not self._is_narrowed(phrase, run, measure) else None

    def _pair(self, phrase: Phrase) -> Verdicts:
        """As in "A has 2 more tickets than B", "A is ahead of B" and "A has twice as many as B"."""
        claim, ending = phrase.claim, (phrase.words + phrase.after)[-2:]
        rivals = [each for each in claim.pieces[ending[-1].at + 1 :][:1] if self._is_a_row(each)]
        run = self._subject_before(phrase) or self._subject_carried_on(phrase)
        if not (run and rivals and says(ending, "rival") and ending[-1].senses):
            return
        # What follows the rival may name another measure, as in "ahead of B on cost".
        rest = (each for each in claim.clause_of(rivals[0]) if each.at > claim.run_of(rivals[0])[-1].at)
        trailing = takewhile(lambda each: not each.senses & {"and", "but"}, rest)
        has_a_rider = any(each.is_word and len(each.text) > 1 for each in trailing)
        meant = self._meant(phrase, run)
        # The statement may give both scores. A small one is too often there by chance.
        figures = [each for each in claim.figures if each.is_large]
        both = set(self._stated(figures, run)).intersection(self._stated(figures, rivals), meant)
        for measure in both or meant:
            is_qualified = has_a_rider or self._has_other_words(phrase.after, measure)
            match measure.scores_of(run[-1].term), measure.scores_of(rivals[0].term):
                case [own], [other]:
                    is_that_way = any((own - other) * sign > 0 for sign in phrase.signs(measure))
                    margin = _has_its_margin(phrase, own, other, measure)
                    holds = margin if phrase.has("equal") else is_that_way and margin is not False
                    yield holds or (None if is_qualified else holds)
                case _, [_, *_]:
                    yield None

    def _place(self, phrase: Phrase) -> Verdicts:
        """As in "A is third" and "in second place is A". Equal scores share their places."""
        place = small_words().values["places"].get(phrase.words[0].text.casefold(), 0)
        # "Page A first" is advice, "a third" and "the second is A" may count anything, and "A leads to B" is no place.
        following = phrase.claim.pieces[phrase.words[-1].at + 1 :][:1]
        goes_on = any(not (each.is_mark or each.senses & {"of", "is", "and"}) for each in following)
        is_vague = not (phrase.has("most", "least") or says(phrase.lead[-1:], "is")) and (
            phrase.has("top") or says(phrase.lead[-1:], "the", "one") or goes_on
        )
        for run in self._subjects(phrase) if place else ():
            having = [each for each in self._measures if run[0].term in each.rows_of and each.is_a_field]
            rankings = [each for each in having if each.direction]
            for measure in self._meant(phrase, run) if phrase.has("most", "least") else rankings:
                signs = [1, -1] if measure.is_a_time else [measure.direction]
                signs = phrase.signs(measure) if phrase.has("most", "least") else signs
                spans = [measure.places(each.term, sign) for each in run for sign in signs]
                holds = any(first <= place <= last for first, _, last in spans)
                is_open = not holds and (is_vague or self._is_narrowed(phrase, run, measure))
                yield None if is_open else holds

    def _tie(self, phrase: Phrase) -> Verdicts:
        """Those that are said to tie have one score, and the reply names all that have it."""
        claim = phrase.claim
        for run in [x for x in claim.runs if x[1:] and x[0].clause == phrase.words[0].clause][:1]:
            having = [x for x in self._measures if all(len(x.scores_of(each.term)) == 1 for each in run)]
            stated = self._stated(claim.figures, run)
            for measure in [x for x in having if x in stated] or [x for x in having if x.direction]:
                scores = {score for each in run for score in measure.scores_of(each.term)}
                named = {at for term in self._named for at in measure.rows_of.get(term, ())}
                equal = {at for at, score in enumerate(measure.scores) if score in scores}
                yield len(scores) == 1 and (equal <= named or says(claim.pieces, "some"))

    def _meant(self, phrase: Phrase, run: list[Piece]) -> list[Measure]:
        """The measures that its adjective or its noun names, or else those that the rows are plainly about."""
        having = [x for x in self._measures if all(each.term in x.rows_of for each in run)]
        if phrase.has("far"):
            return [each for each in having if each.is_a_distance]
        if phrase.has("time"):
            return [each for each in having if each.is_a_time or each.is_an_age]
        # A bare figure right after it, as in "the longest, at 140 minutes", is its value.
        end = max(phrase.words[-1].at, run[-1].at)
        close = [each for each in phrase.claim.figures if 0 < each.at - end <= _FEW_WORDS][:1]
        stated = self._stated([x for x in close if self._figures.words[x] <= stems_of(*SECONDS_IN)], run)
        words = [each.text for each in phrase.words + phrase.after if each.is_word]
        nouns = stems_of(*words) | self._evidence.words_like(words)
        overlaps = {each: len(self._names_of[each] & nouns) for each in having}
        fields = [x for x in having if x.is_a_field and not x.is_a_grade and len(set(x.scores)) > 1]
        sizes = [each for each in fields if not each.is_temporal]
        if any(overlaps.values()):
            meant = [each for each in having if overlaps[each] == max(overlaps.values())]
            # "The longest routes" aren't the most routes.
            meant += sizes if phrase.has("long") and not any(each.values[0].unit for each in meant) else []
        elif not self._needs_no_noun(phrase, fields, stated):
            meant = []
        elif phrase.has("size", "small") and (not phrase.has("long") or any(x.values[0].unit for x in sizes)):
            meant = sizes
        else:
            meant = fields
        return [each for each in meant if each in stated] or meant

    def _needs_no_noun(self, phrase: Phrase, fields: list[Measure], stated: list[Measure]) -> bool:
        """Whether it plainly compares by a field, unlike "A matters most"."""
        is_ranked = any(each.direction or each in stated for each in fields)
        if phrase.has("size", "small", "than"):
            return is_ranked or self._asks_to_compare
        is_asked = stems_of(*(each.text for each in phrase.words)) <= self._asked
        is_had = says(phrase.before[-2:], "has") and not phrase.after
        return bool(phrase.margin) or (is_ranked and bool(stated or is_asked or is_had))

    def _stated(self, figures: list[Piece], names: list[Piece]) -> list[Measure]:
        """The measures of which these figures give the value for one of these names."""
        sources = {each for figure in figures for each in self._figures.sources[figure]}
        return [
            measure
            for measure in self._measures
            if any(measure.values[at] in sources for x in names for at in measure.rows_of.get(x.term, ()))
        ]

    def _is_narrowed(self, phrase: Phrase, run: list[Piece], measure: Measure) -> bool:
        """Whether it may speak of some part, as "the longest domestic route" and "in May, the longest" do."""
        claim, after = phrase.claim, phrase.after
        opening = claim.pieces[: min(phrase.words[0].at, run[0].at)]
        # In "il tema più frequente", a noun stands between the article and the phrase.
        is_its_noun = len(opening) == 2 and says(opening[:1], "the") and phrase.has("more", "less")
        beside = after + list(takewhile(lambda x: not self._is_a_row(x), [] if is_its_noun else opening))
        groups = {x.term for x in (*claim.topic, *opening, *after) if x.term} - self._evidence.subjects
        heading = claim.parent.pieces if claim.parent else []
        return (
            self._has_other_words(beside, measure)
            or any(each.figure and not self._is_expected(each, run, measure) for each in beside)
            or any(len(measure.rows_of.get(term, ())) != 1 for term in groups | {each.term for each in run})
            or says([*heading[:1], *claim.pieces[:1]], "among", "out of", "not")
            or self._is_among_a_few(phrase, run[0], measure)
            or says(claim.pieces, "apart", "except")
            or says(after, "second", "not", "direct", "indirect", "among")
            or (says(after, "of") and says(after, "top", "some", "it"))
            or (says(after, "are") and len(run) == 1)
        )

    def _is_among_a_few(self, phrase: Phrase, name: Piece, measure: Measure) -> bool:
        """Whether the question or the sentence before picks out some rows, and leaves out one that beats it."""
        terms = (self._asked_about | {each.term for each in phrase.claim.earlier}) & measure.rows_of.keys()
        groups = [set(measure.rows_of[term]) for term in terms]
        groups.append(set[int]().union(*(each for each in groups if len(each) == 1)))
        own = measure.rows_of[name.term][0]
        return any(
            at not in group and (score - measure.scores[own]) * sign > 0
            for group in groups
            if own in group and len(group) > 1
            for sign in phrase.signs(measure)
            for at, score in enumerate(measure.scores)
        )

    def _has_other_words(self, pieces: list[Piece], measure: Measure) -> bool:
        """Whether a word is neither the question's nor the results', or makes a ratio of the measure."""
        words = stems_of(*(each.text for each in pieces if each.is_word and not each.senses))
        unknown = words - self._asked - self._names_of[measure]
        return says(pieces, "ratio") or not all(self._evidence.words_like([each]) for each in unknown)

    def _is_expected(self, figure: Piece, run: list[Piece], measure: Measure) -> bool:
        """Whether a figure is a total, the question's own, or the score itself."""
        return (
            any(each.origin == "total" for each in self._figures.sources[figure])
            or figure.text in plain_words(self._evidence.question)
            or measure in self._stated([figure], run)
        )

    def _subjects(self, phrase: Phrase) -> list[list[Piece]]:
        """The names before it in its clause, and those that it leads up to. Either may be meant."""
        claim, before = phrase.claim, self._subject_before(phrase)
        later = next((x for x in claim.names if x.at > phrase.words[-1].at and self._is_a_row(x)), None)
        gap = claim.between(phrase.words[-1], later) if later else []
        is_parted = any(x.text in (",", ";", ")") for x in gap) or says(gap, "and", "not", "than", "second")
        is_announced = not before or says(gap, "is") or any(each.is_mark for each in gap)
        if later and is_announced and not (is_parted or says(claim.clause_of(phrase.words[0])[:1], "it")):
            return [run for run in (before, claim.run_of(later)) if run]
        return [before] if before else []

    def _subject_before(self, phrase: Phrase) -> list[Piece]:
        name = next((x for x in reversed(phrase.lead) if self._is_a_row(x) or "it" in x.senses), None)
        return phrase.claim.run_of(name) if name and name.term else []

    def _subject_carried_on(self, phrase: Phrase) -> list[Piece]:
        """In "A has 13, just ahead of B", the only row that the statement has named so far."""
        runs = [run for run in phrase.claim.runs if run[0] in phrase.before and self._is_a_row(run[0])]
        is_one_row = all(self._evidence.share_a_record(runs[0][0].term, run[0].term) for run in runs)
        is_bare = len(phrase.lead) <= _FEW_WORDS and not says(phrase.lead, "it", "the")
        return runs[0] if runs and is_one_row and is_bare else []

    def _is_a_row(self, piece: Piece) -> bool:
        return any(len(each.rows_of.get(piece.term, ())) == 1 for each in self._measures)


def _has_its_margin(phrase: Phrase, own: float, other: float, measure: Measure) -> bool | None:
    """Whether its margin is the difference of two scores, or their ratio. None if it gives none."""
    claim, margin = phrase.claim, phrase.margin
    if not margin or says(claim.pieces[: margin.at][-1:], "of"):
        return None
    if measure.is_a_time:
        # A span of time is checked as any figure is. A margin with no unit can't be one.
        return None if not margin.figure or margin.value.unit or says(phrase.before[-1:], "times") else False
    ratios = [a / b for a, b in ((own, other), (other, own)) if b]
    if not margin.figure:
        return None if margin.bound else any(_ABOUT_TWICE[0] <= x <= _ABOUT_TWICE[1] for x in ratios)
    if margin.value.is_percent:
        values = [own - other, *(100 * ratio - 100 for ratio in ratios)]
    else:
        values = ratios if says(phrase.before[-1:], "times") else [own - other]
    return any(Quantity(abs(each), "sum", measure.words).fits(margin, claim) for each in values)
