"""The columns by which rows can be ranked."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from math import inf

from hopline.grounding.evidence import ABOUT, HOPS, Cells, stems_of, terms_in
from hopline.grounding.quantities import Quantity

# Tier 1 may be called the highest or the lowest.
_GRADES = stems_of("tier", "rank", "priority", "severity", "level", "position")
_AGES = stems_of("ago", "age")
_DISTANCES = stems_of(HOPS, "dist", "distance")
_YEARS = (1900, 2100)
_SPANS = stems_of("open", "since")
_WAITS = stems_of("left", "until", "renewal")


@dataclass(eq=False)
class Measure:
    """One number or time for each of some records: a field, the length of a list, or the size of a group."""

    values: list[Quantity]

    @property
    def words(self) -> frozenset[str]:
        return self.values[0].words

    @property
    def is_a_field(self) -> bool:
        return self.values[0].origin == "field" and self.values[0].column != HOPS

    @property
    def is_a_grade(self) -> bool:
        return bool(self.words & _GRADES)

    @property
    def is_an_age(self) -> bool:
        return bool(self.words & _AGES or (self.values[0].unit and self.words & _SPANS))

    @property
    def is_a_distance(self) -> bool:
        return bool(self.words & _DISTANCES) and len(set(self.scores)) > 1

    @property
    def is_a_time(self) -> bool:
        is_a_year = all(_YEARS[0] <= each.number < _YEARS[1] for each in self.values)
        return is_a_year or isinstance(self.values[0].value, datetime)

    @property
    def is_temporal(self) -> bool:
        return self.is_a_time or self.is_an_age or bool(self.words & _WAITS)

    @cached_property
    def scores(self) -> list[float]:
        return [x.value.timestamp() if isinstance(x.value, datetime) else x.value for x in self.values]

    @cached_property
    def rows_of(self) -> dict[str, list[int]]:
        """For each term, the places of the records that it alone fills a cell of."""
        places = defaultdict(list)
        for at, each in enumerate(self.values):
            for term in _single_terms(each.record or {}):
                places[term].append(at)
        return {term: found for term, found in places.items() if len(found) < len(self.values)}

    @cached_property
    def direction(self) -> int:
        """1 if the rows are ranked from its highest score down, -1 if from its lowest up, and otherwise 0."""
        if not (self.is_a_field and is_sorted(self.scores)) or self.is_a_grade:
            return 0
        return 1 if self.scores[0] > self.scores[-1] else -1

    def places(self, term: str, sign: int) -> tuple[int, int, int]:
        """A name's place where equal scores count once, and the first and last of the places that it shares."""
        best = max((score * sign for score in self.scores_of(term)), default=-inf)
        ahead = [score for score in self.scores if score * sign > best]
        return len(set(ahead)) + 1, len(ahead) + 1, len(ahead) + self.scores.count(best * sign)

    def shows_its_end(self, sign: int) -> bool:
        """Whether its highest (1) or lowest (-1) score is sure to be among the rows, which may have been cut."""
        table = self.values[0].table
        return self.direction == sign or not (table and table.is_cut)

    def scores_of(self, term: str) -> list[float]:
        return [self.scores[at] for at in self.rows_of.get(term, ())]


def measures_in(quantities: Iterable[Quantity]) -> list[Measure]:
    columns = defaultdict(list)
    for each in quantities:
        if each.record and each.origin in ("field", "count", "total") and each.column != "path":
            columns[each.table, each.origin, each.column, isinstance(each.value, datetime)].append(each)
    measures = list[list[Quantity]]()
    for values in columns.values():
        calls = defaultdict(list)
        for each in values:
            calls[tuple((each.record or {}).get(ABOUT, ()))].append(each)
        # Each call's rows are ranked apart, but calls that give one value each are compared with one another.
        measures += [values] if len(calls) == len(values) else calls.values()
    return [Measure(values) for values in measures if values[1:]]


def is_sorted(values: Sequence[float], distinct: int = 2) -> bool:
    return len(set(values)) >= distinct and sorted(values) in (values, values[::-1])


def _single_terms(record: Cells) -> set[str]:
    return terms_in(cell[0] for name, cell in record.items() if len(cell) == 1 and name != "path")
