"""Whether each number and date in a statement is one that the results give for the names beside it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from datetime import datetime
from enum import Enum

from hopline.grounding.arithmetic import worked_out
from hopline.grounding.evidence import HOPS, Evidence, Record, terms_in
from hopline.grounding.mentions import Mention, Sentence
from hopline.grounding.numerals import Figure
from hopline.grounding.quantities import Quantity, quantities_in


class Support(Enum):
    FIRM = "The results give it, for what the statement names."
    LOOSE = "The results give such a figure, but the statement may mean something else by it."
    NONE = "The results don't give it, or give it for something else."


class Figures:
    """The figures of one reply. `rendered` are the values that its references came to."""

    def __init__(
        self, sentences: Sequence[Sentence], evidence: Evidence, rendered: Sequence[float] = ()
    ) -> None:
        self._evidence, self._sentences = evidence, sentences
        self._all = [*quantities_in(evidence), *(Quantity(value, "given") for value in rendered)]
        self._everything = [figure for sentence in sentences for figure in sentence.figures]
        self.sources: dict[Figure, list[Quantity]] = {}
        """What each figure can be read as."""
        for sentence in sentences:
            for figure in sentence.figures:
                self.sources[figure] = self._supporting(figure, sentence, self._all)
        stated = dict(self.sources)
        for sentence in sentences:
            for figure in sentence.figures:
                if figure.amounts and self.support(figure, sentence) is not Support.FIRM:
                    own = [each for each in self._all if each.origin == "field" and self._fit(each, sentence)]
                    results = worked_out(figure, sentence, sentences, stated, own, self._all, evidence)
                    self.sources[figure] = [
                        *self.sources[figure],
                        *self._supporting(figure, sentence, list(results)),
                    ]

    def support(self, figure: Figure, sentence: Sentence) -> Support:
        sources = self.sources[figure]
        if any(_is_exactly(figure, each) and self._is_meant(each, figure, sentence) for each in sources):
            return Support.FIRM
        return Support.LOOSE if sources or self._may_be_prose(figure, sentence) else Support.NONE

    def _is_meant(self, source: Quantity, figure: Figure, sentence: Sentence) -> bool:
        """Small numbers are everywhere in a result, so one needs a name or a word that ties it to its source."""
        if source.origin in ("total", "derived") or figure.moments:
            return True
        if source.origin == "given":
            return bool(sentence.known) or len(sentence.figures) > 1
        if source.origin == "part":
            nouns = frozenset().union(*(each.words for each in self._all if each.origin == "total"))
            return bool(self._binding(source, figure, sentence) or (figure.words & source.words) - nouns)
        is_alone = source.table is not None and len(source.table.records) == 1
        is_telling = is_alone or figure.words & source.words or not figure.amounts[0].value < 13
        return bool(is_telling or self._binding(source, figure, sentence))

    def _supporting(self, figure: Figure, sentence: Sentence, quantities: list[Quantity]) -> list[Quantity]:
        equal = [each for each in quantities if _is_exactly(figure, each) or _is_roughly(figure, each)]
        bindings = {each: self._binding(each, figure, sentence) for each in equal}
        fitting = [each for each in equal if bindings[each] is not False]
        if any(self._is_swapped(each, figure, sentence) for each in equal if bindings[each] is False):
            fitting = [
                each
                for each in fitting
                if bindings[each]
                or figure.words & each.words
                or each.column == "rest"
                or each.origin in ("given", "total")
            ]
        rivals = self._rivals(figure, sentence)
        if quantities is self._all and self._has_a_field_for(figure, sentence, rivals):
            fitting = [
                each
                for each in fitting
                if each.origin in ("field", "total")
                or bindings[each]
                or (each.origin == "given" and not figure.moments)
            ]
        return [each for each in fitting if not any(_is_outdone(each, rival, figure) for rival in rivals)]

    def _has_a_field_for(self, figure: Figure, sentence: Sentence, rivals: list[Quantity]) -> bool:
        """Whether the figure stands where a field of the record that is named would."""
        if figure.moments:
            dates = (each for each in self._all if isinstance(each.value, datetime) and not each.is_summary)
            return sentence.passage.kind in ("item", "row") and any(
                self._fit(each, sentence) for each in dates
            )
        is_beside = any(0 <= figure.start - each.end <= 6 for each in sentence.known)
        return is_beside and any(each.origin == "field" and not each.is_summary for each in rivals)

    def _rivals(self, figure: Figure, sentence: Sentence) -> list[Quantity]:
        """What the words beside the figure say that it is."""
        named = (
            each
            for each in self._all
            if each.words & figure.words and each.origin in ("field", "total", "part")
        )
        return [
            each
            for each in named
            if isinstance(each.value, datetime) == bool(figure.moments)
            and (each.column or each.record is None)
            and (
                each.table is None
                or each.record is None
                or len(each.table.records) == 1
                or self._fit(each, sentence)
            )
        ]

    def _fit(self, quantity: Quantity, sentence: Sentence) -> bool:
        """Whether the statement names what the quantity is about."""
        terms = sentence.terms | {mention.term for mention in sentence.topic}
        table, record = quantity.table, quantity.record or {}
        if table is None or len(table.records) == 1:
            return table is not None
        telling = (column for column, held in table.terms.items() if len(held) > 1)
        return any(terms.intersection(terms_in(record.get(column, ()))) for column in telling)

    def _is_swapped(self, quantity: Quantity, figure: Figure, sentence: Sentence) -> bool:
        """Whether the figure is another record's value, right beside a name that lacks its own."""
        is_beside = (
            any(0 <= figure.start - each.end <= 12 for each in sentence.known) or sentence.passage.cells
        )
        return bool(is_beside) and quantity.origin == "field" and quantity.column != HOPS

    def _binding(self, quantity: Quantity, figure: Figure, sentence: Sentence) -> bool | None:
        """Whether the nearest names are those of the quantity's record. None if they don't say."""
        table, record = quantity.table, quantity.record
        if table is None or record is None:
            return None
        verdicts = []
        for column, terms in table.terms.items():
            beside, said = self._nearest(figure, sentence, terms, is_tight=quantity.column == HOPS)
            own = terms_in(record.get(column, ()))
            if any(mention.term in own for mention in beside):
                if len(terms) == len(table.columns[column]) > 1:
                    return True
                verdicts += [True] if len(terms) > 1 or len(table.records) == 1 else []
            elif beside and (
                sentence.passage.cells
                or not self._have_their_own(beside, column, quantity, figure, said, sentence)
            ):
                verdicts.append(False)
        if False in verdicts and sentence.is_denied(figure):
            return None
        return all(verdicts) if verdicts else None

    def _nearest(
        self, figure: Figure, sentence: Sentence, terms: set[str], *, is_tight: bool
    ) -> tuple[list[Mention], list[Figure]]:
        """The names from one column that a figure may be about, and the figures that are said of those."""
        named = [mention for mention in sentence.known if mention.term in terms]
        before = [each for each in named if each.end <= figure.start][-1:]
        after = [each for each in named if each.start >= figure.end][:1]
        after = [each for each in after if not set(sentence.bare[figure.end : each.start]) & set(",;)")]
        if is_tight and not sentence.passage.cells and sentence.passage.kind != "item":
            gap = sentence.bare[before[0].end : figure.start] if before else ""
            before = [] if "," in gap and "(" not in gap else before
        if sentence.passage.cells and before:
            after = []
        if beside := [mention for each in (*before, *after) for mention in _sharing(each, sentence)]:
            return beside, sentence.figures
        if not named and (topic := [each for each in sentence.topic if each.term in terms]):
            return topic, self._everything
        earlier = (
            [each for each in sentence.previous.known if each.term in terms] if sentence.previous else []
        )
        return (earlier if len(earlier) == 1 and not named and not is_tight else []), self._everything

    @staticmethod
    def _have_their_own(
        beside: list[Mention],
        column: str,
        quantity: Quantity,
        figure: Figure,
        said: list[Figure],
        sentence: Sentence,
    ) -> bool:
        """As in "Elena has 389, and the next has 140"."""
        assert quantity.table is not None

        def is_said(record: Record) -> bool:
            values = (
                Quantity(value, "field")
                for value in record.get(quantity.column, ())
                if not isinstance(value, str)
            )
            return any(_is_exactly(other, value) for value in values for other in said if other is not figure)

        records = [each for each in quantity.table.records if beside[0].term in each.get(column, ())]
        # In "A with 2, then B with 3", A's value is said, but of B.
        said = [
            each
            for each in said
            if each.start < figure.start or beside[0].start > figure.start or beside[0] not in sentence.known
        ]
        said = [
            each
            for each in said
            if each not in sentence.figures or each.start > beside[0].end or beside[0].start > figure.start
        ]
        return any(map(is_said, records))

    def _may_be_prose(self, figure: Figure, sentence: Sentence) -> bool:
        """Whether a figure that nothing gives may still be honest: a count by eye, or a round threshold."""
        if (
            figure.moments
            or figure.is_percent
            or any(x.origin == "field" for x in self._rivals(figure, sentence))
        ):
            return False
        value = figure.amounts[0].value
        if figure.written.isalpha() and value == 2 and not figure.words:
            return True
        others = [each for other in sentence.figures for each in self.sources[other] if other is not figure]
        is_of_a_total = any(each.origin == "total" and value < _number(each) for each in others)
        if is_of_a_total and value == int(value) and not self._rivals(figure, sentence):
            return True
        is_round = value >= 100 and len(f"{value:.0f}".rstrip("0")) <= 2
        columns = (values for _, rows in self._evidence.rows for values in rows.columns.values())
        spans = ([each for each in values if isinstance(each, float)] for values in columns)
        return (
            is_round
            and any(len(span) > 2 and min(span) * 0.8 <= value <= max(span) for span in spans)
            and not any(0 <= figure.start - each.end <= 6 for each in sentence.known)
        )

    def added_to_lists(self, sentence: Sentence) -> Iterator[tuple[Mention, Figure]]:
        """Items of a list that lack the value that the list is said to have, as in "tier 1: a, b and c"."""
        above = (
            sentence.parent
            if sentence.passage.kind == "item" and sentence.parent and not sentence.parent.known
            else None
        )
        for holder in filter(None, (sentence, above if above and len(above.figures) <= 2 else None)):
            for figure in holder.figures:
                fields = [
                    each
                    for each in self.sources[figure]
                    if each.origin == "field" and each.words & figure.words
                ]
                for run in sentence.runs[:1] if holder is above else sentence.runs:
                    is_said_of_it = holder is above or (len(run.members) > 2 and len(sentence.figures) == 1)
                    if fields and is_said_of_it and not holder.has("not") and not holder.has("some"):
                        having = {
                            term
                            for each in fields
                            for cell in (each.record or {}).values()
                            for term in terms_in(cell)
                        }
                        listed = {
                            term
                            for each in fields
                            if each.table
                            for terms in each.table.terms.values()
                            for term in terms
                        }
                        odd = [each for each in run.members if each.term in listed - having]
                        if len(odd) == 1:
                            yield odd[0], figure


def _sharing(mention: Mention, sentence: Sentence) -> list[Mention]:
    """The names that share a figure with this one: its list, unless the items have figures of their own."""
    run = sentence.run_of(mention)
    return [mention] if any(run.start < each.start < run.end for each in sentence.figures) else run.members


def _number(quantity: Quantity) -> float:
    return 0 if isinstance(quantity.value, datetime) else quantity.value


def _is_exactly(figure: Figure, quantity: Quantity) -> bool:
    value = quantity.value
    if isinstance(value, datetime):
        return figure.is_moment(value) or figure.equals(value.year)
    if figure.moments:
        return False
    if figure.unit and quantity.unit and figure.unit != quantity.unit:
        value = abs(value) * quantity.unit / figure.unit
        return any(abs(value - amount.value) < 1 and amount.value for amount in figure.amounts)
    if figure.is_percent and quantity.origin in ("part", "total"):
        return False
    shares = [value * 100] if figure.is_percent and abs(value) <= 1 and quantity.origin == "field" else []
    return any(amount.is_rounding_of(each) for amount in figure.amounts for each in (value, *shares))


def _is_roughly(figure: Figure, quantity: Quantity) -> bool:
    value = quantity.value
    if isinstance(value, datetime):
        # A date in a language that isn't known is read as bare numbers.
        return figure.equals(value.day) and not figure.words and figure.written.rstrip(".").isdigit()
    is_a_count = quantity.origin in ("part", "total") and (value < 100 or figure.is_percent)
    return (
        not is_a_count
        and quantity.origin != "given"
        and any(amount.is_roughly(value) for amount in figure.amounts)
    )


def _is_outdone(source: Quantity, rival: Quantity, figure: Figure) -> bool:
    """Whether the words beside a figure fit the rival better than the source."""
    if source.origin == "given" or (source.origin in ("total", "derived") and not source.words):
        return False
    if figure.unit and source.unit:
        return False
    if source.origin == "field" and not (rival.origin == "field" and rival.table is source.table):
        return False
    return source.words & figure.words < rival.words & figure.words
