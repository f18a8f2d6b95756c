"""Runs a plan: checks all of it, walks it, totals it, and fills in one page of rows."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from hopline.core.columns import values_of
from hopline.core.results import Reason, Row
from hopline.core.values import shown
from hopline.traversal.plans import rows as filling
from hopline.traversal.plans.aggregates import Measure, figures
from hopline.traversal.plans.fields import Field, parse_field
from hopline.traversal.plans.groups import Groups
from hopline.traversal.plans.language import Aggregate, Plan, Step
from hopline.traversal.plans.matches import Match, reached_from_each
from hopline.traversal.plans.rows import HOPS, MOST_IN_A_CELL, Ordering
from hopline.traversal.plans.scope import Scope
from hopline.traversal.plans.trace import Course

_AS_IN_SQL = re.compile(r"(.+) (asc|desc)", re.IGNORECASE | re.DOTALL)


@dataclass(frozen=True)
class Found:
    rows: list[Row]
    total: int
    """How many rows there are on all pages."""
    total_exact: bool
    values: dict[str, Any]
    """Aggregates over the whole match."""
    counts: list[str]
    """Which of the values are counts."""
    lower_bounds: list[str]
    """Which of the counts a bound may have made too low."""
    stopped: Reason | None
    """The bound that may have hidden some matches."""
    beyond: int | None
    """The `max_hops` of a step that could have gone further."""
    notes: list[str]


class Run:
    """Making one checks the plan. `related` gives each row the names that some more steps reach from it."""

    def __init__(self, scope: Scope, plan: Plan, related: Mapping[str, Sequence[Step]] | None = None) -> None:
        self._scope = scope
        self.match = match = Match(scope, plan)
        self._group_by = None if plan.group_by is None else parse_field(match, plan.group_by)
        aggregates = plan.aggregates or ([Aggregate()] if self._group_by else [])
        self._measures = [Measure(match, aggregate) for aggregate in aggregates]
        self._fields = [parse_field(match, text) for text in plan.properties]
        self._orderings = [self._ordering(text) for text in plan.order_by]
        at = match.main.labels[self._group_by.place.stage] if self._group_by else match.labels
        self._related = {name: Course(scope, None, steps, at) for name, steps in (related or {}).items()}

    def page(self, offset: int, limit: int) -> Found:
        match = self.match
        groups = Groups.by(match, self._group_by) if self._group_by else Groups.of_nodes(match, match.last)
        values = {key: value for measure in self._measures for key, value in measure.overall().items()}
        rows = self._rows(groups, offset, limit)
        known = match.known_total
        if self._group_by:
            known = None if match.stopped else groups.count
        uncertain = [
            each for each in self._measures if match.stopped and not (each.is_the_total and match.known_total)
        ]
        courses = [*match.courses, *self._related.values()]
        return Found(
            rows,
            total=groups.count if known is None else known,
            total_exact=known is not None,
            values=values,
            counts=[key for measure in self._measures for key in measure.counts],
            lower_bounds=[key for measure in uncertain for key in measure.counts],
            stopped=match.stopped or next(filter(None, (course.stopped for course in courses)), None),
            beyond=next(filter(None, (course.beyond for course in courses)), None),
            notes=[
                *(step.note for course in match.courses for step in course.steps if step.note),
                *self._scope.checker.absent.values(),
            ],
        )

    def _ordering(self, text: str) -> Ordering:
        own = self.match.holder(self.match.last).kinds
        name = text.removeprefix("-")
        descending = name != text
        if name not in own and (worded := _AS_IN_SQL.fullmatch(text)):
            name, descending = worded[1], worded[2].lower() == "desc"
        if self._group_by and any(name in measure.keys for measure in self._measures):
            return Ordering(name, descending)
        named = [field for field in (*self._fields, self._group_by) if field and field.key == name]
        if name == HOPS and not (named or self._group_by or name in own):
            return Ordering(HOPS, descending)
        return Ordering(named[0] if named else parse_field(self.match, name), descending)

    def _rows(self, groups: Groups, offset: int, limit: int) -> list[Row]:
        measures = self._measures if self._group_by and limit else []
        measured = {key: values for measure in measures for key, values in measure.of_each(groups).items()}
        chosen = filling.page_of_groups(groups, self._orderings, measured, offset, limit)
        if not len(chosen):
            return []
        page = groups.only(chosen)
        if self._group_by and page.values is not None:
            rows = [{self._group_by.key: shown(value)} for value in values_of(page.values)]
        else:
            rows = filling.node_rows(page)
        for key, values in measured.items():
            for row, value in zip(rows, figures(values.take(chosen)), strict=True):
                row[key] = value
        for field in self._fields:
            filling.add_field(rows, page, field, highest_first=self._is_descending(field))
        if page.values is None:
            self._add_related(rows, page)
        else:
            filling.add_examples(rows, page)
        return rows

    def _is_descending(self, field: Field) -> bool:
        """Whether rows go by its highest value, which a cell that is cut short must then show."""
        return any(
            descending and isinstance(by, Field) and replace(by, key=field.key) == field
            for by, descending in self._orderings
        )

    def _add_related(self, rows: list[Row], page: Groups) -> None:
        for key, course in self._related.items():
            pairs = reached_from_each(self._scope, course, page.nodes().tolist())
            names, totals = filling.names_of_each(self._scope.reader, pairs, page.count, MOST_IN_A_CELL)
            for row, cell, total in zip(rows, names, totals, strict=True):
                row[key] = filling.with_rest(cell, total)
