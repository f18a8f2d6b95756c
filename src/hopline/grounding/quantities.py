"""Every number and time that the results hold, and the counts and sums that follow from their rows."""

from __future__ import annotations

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import accumulate
from statistics import fmean, median
from typing import Literal

from hopline.core.results import Step
from hopline.grounding.conclusion import has_answer
from hopline.grounding.evidence import HOPS, NAME, Evidence, Record, Table, Value, stems_of, terms_in
from hopline.grounding.numerals import figures_in
from hopline.grounding.small_words import SECONDS_IN
from hopline.text.words import stem


@dataclass(frozen=True, eq=False)
class Quantity:
    value: float | datetime
    origin: Literal["field", "total", "part", "derived", "given"]
    """A `field` of a record; the `total` of a result or the count of a `part` of it; otherwise `derived` from
    fields; or `given` in the question or a call."""
    words: frozenset[str] = frozenset()
    """The stems that say what it measures."""
    table: Table | None = None
    record: Record | None = None
    """What it is about."""
    column: str = ""

    @property
    def is_summary(self) -> bool:
        """Whether it is one of a result's values, and so not about any one row."""
        return self.origin == "field" and self.table is not None and len(self.table.records) == 1

    @property
    def unit(self) -> float | None:
        """For a duration, the seconds in its unit."""
        return next((seconds for name, seconds in SECONDS_IN.items() if stem(name) in self.words), None)


def quantities_in(evidence: Evidence) -> list[Quantity]:
    found = [Quantity(evidence.view.now, "given"), *_written(evidence.question)]
    for table in evidence.tables:
        found += _fields(table, evidence)
    for step, rows in evidence.rows:
        if has_answer(step):
            found += _of_call(step, rows)
            found += _of_rows(rows, evidence)
    by_label = Counter(
        label for term, labels in evidence.labels.items() if term not in evidence.subjects for label in labels
    )
    found += (Quantity(count, "part", stems_of(label)) for label, count in by_label.items())
    for kind, pairs in evidence.edges.items():
        found += _degrees(kind, pairs, evidence)
    return found


def _written(text: str, words: frozenset[str] = frozenset()) -> Iterator[Quantity]:
    for figure in figures_in(text.replace("_", " ")):
        units = {stem(name) for name, seconds in SECONDS_IN.items() if seconds == figure.unit}
        yield from (Quantity(amount.value, "given", words | units) for amount in figure.amounts)
        for parts in figure.moments:
            yield from (Quantity(number, "given") for number in parts.values())
            with suppress(ValueError):
                moment = datetime(2000, 1, 1, tzinfo=UTC).replace(**parts)  # type: ignore[arg-type]
                # A period that ends before the first of a month is told by its last day.
                yield from (Quantity(each, "given") for each in (moment, moment - timedelta(days=1)))


def _fields(table: Table, evidence: Evidence) -> Iterator[Quantity]:
    for column in table.columns:
        yield from _written(column)
    for record in table.records:
        for column, values in record.items():
            words = stems_of(column)
            for value in values:
                if not isinstance(value, str):
                    yield Quantity(value, "field", words, table, record, column)
                elif value not in evidence.labels or " " in evidence.spellings[value]:
                    within = (
                        _written(evidence.spellings[value])
                        if any(map(str.isdigit, value)) or " " in value
                        else ()
                    )
                    yield from (Quantity(each.value, "derived", each.words, table, record) for each in within)
            if len(values) != 1 and column[:1] != " ":
                yield Quantity(len(values), "part", words | _labels(values, evidence), table, record)


def _labels(values: Iterable[object], evidence: Evidence) -> frozenset[str]:
    labels = {label for value in values if isinstance(value, str) for label in evidence.labels.get(value, ())}
    return frozenset().union(*map(stems_of, labels))


def _of_call(step: Step, rows: Table) -> Iterator[Quantity]:
    result, nouns = step.result, frozenset().union(*map(stems_of, rows.labels))
    yield Quantity(result.total, "total", nouns, rows)
    yield Quantity(len(result.rows), "part", nouns)
    yield from _written(f"{json.dumps(step.arguments, default=str)} {result.message} {result.hint}")
    yield from (
        Quantity(each.line, "given") for each in result.citations[:50] if each.line and each.line > 12
    )
    by_hops = result.values.get("by_hops")
    if isinstance(by_hops, dict) and by_hops:
        counts = [count for count in by_hops.values() if isinstance(count, int)]
        yield Quantity(by_hops.get("1", 0), "part", nouns | {"direct"})
        yield Quantity(len(counts), "derived", stems_of(HOPS))
        yield from (Quantity(n, "part", nouns) for n in (*counts, *accumulate(counts), sum(counts[1:])))


def _of_rows(rows: Table, evidence: Evidence) -> Iterator[Quantity]:
    nouns = frozenset().union(*map(stems_of, rows.labels)) or _labels(rows.columns.get(NAME, ()), evidence)
    for place, record in enumerate(rows.records, 1):
        yield Quantity(place, "part", frozenset({"rank"}), rows, record, "rank")
    for column, values in rows.columns.items():
        words, numbers = stems_of(column), [value for value in values if isinstance(value, float)]
        if column[:1] == " ":
            continue
        yield Quantity(len(set(values)), "part", words | _labels(values, evidence))
        if numbers and column != HOPS:
            figures = (*accumulate(numbers), fmean(numbers), median(numbers), max(numbers) - min(numbers))
            yield from (Quantity(figure, "derived", words) for figure in figures[1:])
        groups = defaultdict(list)
        for record in rows.records if column != NAME else ():
            for value in set(record.get(column, ())):
                groups[value].append(record)
        yield from _of_groups(column, groups, nouns, evidence)


def _of_groups(
    column: str, groups: dict[Value, list[Record]], nouns: frozenset[str], evidence: Evidence
) -> Iterator[Quantity]:
    table = Table([{column: [value] if isinstance(value, str) else []} for value in groups])
    for key, members in zip(table.records, groups.values(), strict=True):
        words = nouns.union(
            *(stems_of(term) for term in terms_in(key[column]) if term not in evidence.labels)
        )
        yield Quantity(len(members), "part", words, table, key, "count")
        for other, values in Table(members).columns.items() if len(members) > 1 else ():
            numbers = [value for value in values if isinstance(value, float)]
            for figure in (sum(numbers), fmean(numbers)) if numbers and other != HOPS else ():
                yield Quantity(figure, "derived", stems_of(other), table, key, other)


def _degrees(kind: str, pairs: set[tuple[str, str]], evidence: Evidence) -> Iterator[Quantity]:
    for near in (0, 1):
        counts = Counter(pair[near] for pair in pairs)
        words = _labels((pair[1 - near] for pair in pairs), evidence) | {"direct"}
        table = Table([{NAME: [term]} for term in counts])
        for record, count in zip(table.records, counts.values(), strict=True):
            if count > 1:
                yield Quantity(count, "part", words, table, record, kind)
