"""Every number and time that the results hold, and the counts and sums that follow from their rows."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property
from itertools import accumulate, product
from statistics import fmean, median
from typing import Literal

from hopline.answers.conclusion import has_answer
from hopline.core.results import Step
from hopline.grounding.evidence import ABOUT, HOPS, NAME, Cells, Evidence, ResultRecords, stems_of, terms_in
from hopline.grounding.reply_claims import Piece, ReplyClaim, says
from hopline.text.numerals import figures_in
from hopline.text.small_words import MINUTE, SECONDS_IN

DIRECT = frozenset({"direct"})
# "Over 300" is said of anything up to 360.
_BEYOND_A_BOUND = 0.2


@dataclass(frozen=True, eq=False)
class Quantity:
    value: float | datetime
    origin: Literal["field", "total", "count", "sum", "given", "rendered"]
    """A `field` of a record; the `total` of a result; the `count` or `sum` of some records; `given` in the question,
    a call or a text; or `rendered` from a reference."""
    words: frozenset[str] = frozenset()
    """The stems that say what it measures or, if it is given, that stand beside it."""
    table: ResultRecords | None = None
    record: Cells | None = None
    """What it is about."""
    column: str = ""
    is_vague: bool = True
    """For a count: whether its words could as well mean something else."""

    @property
    def number(self) -> float:
        return 0 if isinstance(self.value, datetime) else self.value

    @property
    def unit(self) -> float | None:
        """For a duration, the seconds in its unit."""
        return next((seconds for name, seconds in SECONDS_IN.items() if stems_of(name) <= self.words), None)

    @property
    def is_summary(self) -> bool:
        """Whether it is a field of the only record of its kind, as a result's values are."""
        return self.origin == "field" and self.table is not None and len(self.table.records) == 1

    @property
    def is_of_a_row(self) -> bool:
        return self.origin == "field" and not self.is_summary

    def is_named_in(self, claim: ReplyClaim) -> bool:
        """Whether the statement, or what it continues, names its record, or there is no other."""
        names = claim.topic + claim.names or claim.earlier
        return self.is_summary or not self._keys.isdisjoint([name.term for name in names])

    def is_named_within(self, claim: ReplyClaim) -> bool:
        """Whether its record's name is a word of a longer name in the statement, as `high` is of "high-risk"."""
        return any(not self._keys.isdisjoint(name.term.split()) for name in claim.names if " " in name.term)

    @cached_property
    def _keys(self) -> set[str]:
        """The terms that tell its record from others."""
        telling = (name for name, terms in (self.table.terms if self.table else {}).items() if len(terms) > 1)
        return terms_in(value for name in telling for value in (self.record or {}).get(name, ()))

    def fits(self, piece: Piece, claim: ReplyClaim) -> bool:
        figure, value = piece.value, self.value
        if isinstance(value, datetime):
            return figure.is_moment(value) or figure.equals(value.year)
        values = [value]
        if figure.unit and self.unit and figure.unit != self.unit:
            values = [span := abs(value) * self.unit / figure.unit, span // 1]
        elif figure.is_percent and self.origin in ("count", "total", "field"):
            values = [value, value * 100 * (abs(value) <= 1)] if self.origin == "field" else []
        bound = piece.bound
        for amount, exact in product(figure.amounts, values):
            if amount.is_rounding_of(exact):
                return True
            if 0 < (abs(exact) - amount.value) * bound < _BEYOND_A_BOUND * amount.value:
                return True
            if not bound and amount.is_roughly(exact):
                is_rough = figure.is_round or figure.unit == MINUTE or exact % 1 > 0
                return is_rough or says(claim.clause_of(piece), "about", "than")
        return False


def quantities_in(evidence: Evidence) -> Iterator[Quantity]:
    yield Quantity(evidence.view.now, "given")
    names = (text for term, text in evidence.spellings.items() if term in evidence.labels and " " in text)
    for text in (evidence.question, *names, *(name for table in evidence.tables for name in table.columns)):
        yield from _written(text)
    for table in evidence.tables:
        yield from _of_records(table, evidence)
        yield from _of_columns(table, evidence)
    for (step, rows), summary in zip(evidence.rows, evidence.summaries, strict=True):
        if has_answer(step):
            yield from _of_call(step, rows, summary, evidence)
    labels = (label for term, of in evidence.labels.items() if term not in evidence.subjects for label in of)
    yield from (Quantity(count, "count", stems_of(label)) for label, count in Counter(labels).items())


def _written(text: str) -> Iterator[Quantity]:
    for figure in figures_in(text := text.replace("_", " ")):
        units = (name for name, seconds in SECONDS_IN.items() if seconds == figure.unit)
        words = stems_of(*text[: figure.start].split()[-1:], *text[figure.end :].split()[:1], *units)
        yield from (Quantity(amount.value, "given", words) for amount in figure.amounts)
        for parts in figure.moments:
            yield from (Quantity(number, "given") for number in parts.values())
            with suppress(ValueError):
                yield Quantity(datetime(2000, 1, 1, tzinfo=UTC).replace(**parts), "given")  # type: ignore[arg-type]


def _of_records(table: ResultRecords, evidence: Evidence) -> Iterator[Quantity]:
    texts = set[str]().union(*table.terms.values()) - evidence.labels.keys()
    in_texts = {term: list(_written(evidence.spellings[term])) for term in texts}
    for record in table.records:
        for column, values in record.items():
            words = stems_of(column)
            if column == "count" and sum(float in map(type, cell) for cell in record.values()) == 1:
                # A lone count is of what the rest of its record says, such as a status or a type of edge.
                words |= stems_of(
                    *terms_in(x for cell in record.values() for x in cell) - evidence.labels.keys()
                )
            numbers = (each for each in values if not isinstance(each, str))
            yield from (Quantity(x, "field", words, table, record, column) for x in numbers)
            for term in terms_in(values) & texts:
                yield from (replace(each, table=table, record=record) for each in in_texts[term])
            if len(values) > 1 and column != ABOUT:
                words |= evidence.nouns_for(values)
                yield Quantity(len(values), "count", words, table, record, column)


def _of_columns(table: ResultRecords, evidence: Evidence) -> Iterator[Quantity]:
    """For the whole table, and for the records that share each value."""
    nouns = evidence.nouns_for(table.columns.get(NAME, ()))
    for column, values in table.columns.items() if table.records[1:] else ():
        kinds = evidence.nouns_for(values)
        yield Quantity(
            len(set(values)),
            "count",
            kinds,
            is_vague=table.is_cut or column in ("<", ">", "path", ABOUT) or not kinds,
        )
        yield from _sums(table.columns, column)
        groups = table.groups(column) if column not in (NAME, ABOUT) else {}
        keys = ResultRecords([{column: [value]} for value in groups] + [{}])
        for key, (value, members) in zip(keys.records, groups.items(), strict=False):
            cells, is_a_text = (
                ResultRecords(members).columns,
                isinstance(value, str) and value not in evidence.labels,
            )
            words = nouns | stems_of(str(value) if is_a_text else "" if kinds else column)
            if column in "<>":
                words = DIRECT | evidence.nouns_for(cells.get("<>".replace(column, ""), ()))
            is_vague = table.is_cut or not is_a_text or len(groups) == len(table.records)
            yield Quantity(len(members), "count", words, keys, key, is_vague=is_vague)
            for other in cells if members[1:] else ():
                yield from _sums(cells, other, keys, key)


def _sums(
    cells: Cells, column: str, table: ResultRecords | None = None, key: Cells | None = None
) -> Iterator[Quantity]:
    numbers = [value for value in cells[column] if isinstance(value, float)]
    if numbers[1:] and column != HOPS:
        figures = (
            sum(numbers),
            fmean(numbers),
            *([] if key else [median(numbers), max(numbers) - min(numbers)]),
        )
        yield from (
            Quantity(each, "sum", frozenset() if key else stems_of(column), table, key) for each in figures
        )


def _of_call(
    step: Step, rows: ResultRecords, summary: tuple[ResultRecords, Cells], evidence: Evidence
) -> Iterator[Quantity]:
    result, nouns = step.result, evidence.nouns_for(rows.columns.get(NAME, ()))
    nouns = nouns if len({row.get("label") for row in result.rows}) == 1 else frozenset()
    for total in {result.total, result.values.get("groups_with_matches", result.total)}:
        yield Quantity(total, "total", nouns, *summary)
    if len(result.rows) != result.total:
        yield Quantity(len(result.rows), "count", nouns)
    yield from _written(f"{json.dumps(step.arguments, default=str)} {result.message} {result.hint}")
    yield from (
        Quantity(each.line, "given") for each in result.citations[:50] if each.line and each.line > 12
    )
    if isinstance(by_hops := result.values.get("by_hops"), dict) and by_hops:
        counts = list(by_hops.values())
        yield Quantity(by_hops.get("1", 0), "count", nouns | DIRECT, is_vague=False)
        yield Quantity(len(counts), "count", stems_of(HOPS))
        yield from (Quantity(n, "count", nouns) for n in (*counts, *accumulate(counts), sum(counts[1:])))
