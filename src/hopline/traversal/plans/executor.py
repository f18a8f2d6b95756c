"""Runs a plan: checks all of it, walks it, totals it, and fills in one page of rows."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from hopline.core.columns import values_of
from hopline.core.results import Reason, Row
from hopline.core.values import shown
from hopline.traversal.plans.aggregates import CheckedAggregate, figures
from hopline.traversal.plans.clause_filters import PlaceSchema
from hopline.traversal.plans.groups import Groups
from hopline.traversal.plans.joint_groups import JointGroups, edge_groups, edge_rows
from hopline.traversal.plans.language import END, START, Aggregate, Plan, PlanStep
from hopline.traversal.plans.matches import Match, PlanPlace, Unfinished, reached_from_each
from hopline.traversal.plans.page_rows import (
    HOPS,
    MOST_IN_A_CELL,
    Ordering,
    add_examples,
    add_field,
    names_of_each,
    node_rows,
    page_of_groups,
    with_rest,
)
from hopline.traversal.plans.plan_fields import PlanField, parse_field
from hopline.traversal.plans.row_lists import NOT_IN_LINE, line_up, show_what_ranks
from hopline.traversal.plans.scope import PlanScope
from hopline.traversal.plans.trace import CheckedBranch

_AS_IN_SQL = re.compile(r"(.+) (asc|desc)", re.IGNORECASE | re.DOTALL)


@dataclass(frozen=True)
class PlanOutput:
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


class PlanRun:
    """Making one checks the plan. `related` gives each row the names that some more steps reach from it."""

    def __init__(
        self,
        scope: PlanScope,
        plan: Plan,
        related: Mapping[str, Sequence[PlanStep]] | None = None,
        *,
        keeps_empty_groups: bool = False,
    ) -> None:
        self._notes: list[str] = []
        self._has_empty_groups = False
        self._scope = scope
        self.match = match = Match(scope, plan)
        self._plan, self._keeps_empty_groups = plan, keeps_empty_groups
        by = [START, END] if plan.each == "pair" else plan.group_by
        self._group_by = [parse_field(match, text) for text in by]
        self._is_grouped = bool(plan.group_by or plan.each)
        aggregates = plan.aggregates or ([Aggregate()] if plan.group_by else [])
        self._measures = [CheckedAggregate(match, aggregate) for aggregate in aggregates]
        self._fields = [parse_field(match, text) for text in plan.properties]
        self._orderings = [self._ordering(text) for text in plan.order_by]
        kinds = {key: each.kind for each in self._measures for key in each.keys}
        self._having = PlaceSchema("a group", kinds, scope.checker).bound_filter(plan.having, scope.view.now)
        at = match.main.labels[self._group_by[0].place.stage] if plan.group_by else match.labels
        self._related = {
            name: CheckedBranch(scope, None, steps, at) for name, steps in (related or {}).items()
        }

    def page(self, offset: int, limit: int) -> PlanOutput:
        match = self.match
        every = self._groups()
        groups = self._passing(every)
        values = {key: value for measure in self._measures for key, value in measure.overall().items()}
        for aggregate, measure in zip(
            self._plan.aggregates if self._plan.each else (), self._measures, strict=False
        ):
            # A plain count is of what the rows stand for.
            if aggregate.of is None and measure.is_the_total:
                values[measure.keys[0]] = every.count
        rows = self._rows(groups, offset, limit)
        if self._has_empty_groups and not self._having:
            values["groups_with_matches"] = len(match.items(PlanPlace(0)))
        if self._keeps_empty_groups and self._is_grouped and self._are_shared(rows, values):
            self._notes.append(
                "The overall figures take each entity or edge once, though several rows may share it."
            )
        known = match.known_total
        if self._is_grouped:
            known = None if match.stopped else groups.count
        uncertain = [
            each for each in self._measures if match.stopped and not (each.is_the_total and match.known_total)
        ]
        checked_branches = [*match.checked_branches, *self._related.values()]
        return PlanOutput(
            rows,
            total=groups.count if known is None else known,
            total_exact=known is not None,
            values=values,
            counts=[key for measure in self._measures for key in measure.counts],
            lower_bounds=[key for measure in uncertain for key in measure.counts],
            stopped=match.stopped
            or next(filter(None, (checked.stopped for checked in checked_branches)), None),
            beyond=next(filter(None, (checked.beyond for checked in checked_branches)), None),
            notes=[
                *(step.note for checked in match.checked_branches for step in checked.steps if step.note),
                *self._scope.checker.absent.values(),
                *self._scope.checker.doubts.values(),
                *self._notes,
            ],
        )

    def _are_shared(self, rows: list[Row], values: dict[str, Any]) -> bool:
        """Whether the rows' counts add up to more than the count over all of them."""
        keys = (key for measure in self._measures for key in measure.counts)
        return any(sum(row[key] for row in rows) > values[key] for key in keys)

    def _groups(self) -> Groups:
        match, by = self.match, self._group_by
        match.items(match.last)  # Walks the plan, so that `stopped` is known.
        if self._plan.each == "edge":
            return edge_groups(match)
        if len(by) != 1:
            return JointGroups.by_both(match, *by) if by else Groups.of_nodes(match, match.last)
        is_by_start = by[0].place == PlanPlace(0) != match.last and by[0].property is None
        if is_by_start and self._keeps_empty_groups and not match.stopped:
            self._has_empty_groups = len(match.items(PlanPlace(0))) < len(match.starts)
            return Groups.of_every_start(match)
        return Groups.by(match, by[0])

    def _passing(self, groups: Groups) -> Groups:
        if not self._having:
            return groups
        if self.match.stopped:
            raise Unfinished(self.match.stopped, "each group's figures were known")
        measured, every = self._measured(groups), np.arange(groups.count)
        return groups.only(every[self._having.passes(every, lambda _, key: measured[key])])

    def _measured(self, groups: Groups) -> dict[str, pa.Array]:
        return {key: values for measure in self._measures for key, values in measure.of_each(groups).items()}

    def _ordering(self, text: str) -> Ordering:
        own = self.match.schema_at(self.match.last).kinds
        name = text.removeprefix("-")
        descending = name != text
        if name not in own and (worded := _AS_IN_SQL.fullmatch(text)):
            name, descending = worded[1], worded[2].lower() == "desc"
        if self._is_grouped and any(name in measure.keys for measure in self._measures):
            return Ordering(name, descending)
        named = [field for field in (*self._fields, *self._group_by) if field.key == name]
        if name == HOPS and not (named or self._is_grouped or name in own):
            return Ordering(HOPS, descending)
        return Ordering(named[0] if named else parse_field(self.match, name), descending)

    def _rows(self, groups: Groups, offset: int, limit: int) -> list[Row]:
        measured = self._measured(groups) if self._is_grouped and limit else {}
        chosen = page_of_groups(groups, self._orderings, measured, offset, limit)
        if not len(chosen):
            return []
        page = groups.only(chosen)
        rows = self._bare_rows(page)
        for key, values in measured.items():
            for row, value in zip(rows, figures(values.take(chosen)), strict=True):
                row[key] = value
        descending = list(filter(self._is_descending, self._fields))
        for field in self._fields:
            add_field(rows, page, field, highest_first=field in descending)
        if len(self._fields) > 1 and not line_up(rows, page, self._fields, descending):
            self._notes.append(NOT_IN_LINE)
        if page.values is None:
            self._add_related(rows, page)
        elif not self._plan.each:
            add_examples(rows, page)
        return rows

    def _bare_rows(self, page: Groups) -> list[Row]:
        if self._plan.each == "edge":
            return edge_rows(page)
        if isinstance(page, JointGroups):
            first, second = self._group_by
            return page.pair_rows() if self._plan.each else page.named_rows((first.key, second.key))
        if page.values is not None:
            return [{self._group_by[0].key: shown(value)} for value in values_of(page.values)]
        rows = node_rows(page)
        for by, descending in self._orderings[:1]:
            if isinstance(by, PlanField) and not self._is_grouped:
                show_what_ranks(rows, page, by, highest=descending)
        return rows

    def _is_descending(self, field: PlanField) -> bool:
        """Whether rows go by its highest value, which a cell that is cut short must then show."""
        return any(
            descending and isinstance(by, PlanField) and replace(by, key=field.key) == field
            for by, descending in self._orderings
        )

    def _add_related(self, rows: list[Row], page: Groups) -> None:
        for key, checked in self._related.items():
            pairs = reached_from_each(self._scope, checked, page.nodes().tolist())
            names, totals = names_of_each(self._scope.reader, pairs, page.count, MOST_IN_A_CELL)
            for row, cell, total in zip(rows, names, totals, strict=True):
                row[key] = with_rest(cell, total)
