"""`follow`: run a plan that the caller writes."""

from __future__ import annotations

import json
from dataclasses import replace
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from hopline.core.names import spelt
from hopline.core.results import Result, Unresolved
from hopline.tools.definition import Paged, Tool
from hopline.tools.plan_results import CITED, plan_sentence, refusal_of, result_of, say_what_is_absent
from hopline.traversal.plans.language import AS_LIST, ENTITY, MOST_BRANCHES, Branch, Plan, PlanStep
from hopline.traversal.view import View


class Combined(Branch):
    """A branch is another walk, whose matches are combined with those of the main one."""

    op: Literal["intersect", "union", "subtract"]
    """`union` adds its matches, `intersect` keeps only what it matches too, and `subtract` drops what it matches."""

    @model_validator(mode="after")
    def _a_union_starts_somewhere(self) -> Self:
        if self.op == "union" and self.start is None:
            raise ValueError("each branch of a union needs a start")
        return self


class FollowArguments(Paged, Plan):
    combine: Annotated[list[Combined], AS_LIST] = Field(
        [],
        max_length=MOST_BRANCHES,
        description="Other walks. One with no start is tried from each match: subtract it for 'has no'.",
    )
    """Up to 6 other walks. Unions apply first, then intersections, then subtractions. They may also be given as three
    lists with no `op`, called `union`, `intersect` and `subtract`, which is how a pack writes them."""

    @property
    def plan(self) -> Plan:
        ops = {branch.op for branch in self.combine}
        return self.model_copy(
            update={op: [*getattr(self, op), *(each for each in self.combine if each.op == op)] for op in ops}
        )


def follow(view: View, arguments: FollowArguments) -> Result:
    from hopline.traversal.plans.empty_result_hints import unheld_values
    from hopline.traversal.plans.executor import PlanRun
    from hopline.traversal.plans.matches import Unfinished
    from hopline.traversal.plans.scope import PlanScope

    try:
        run = PlanRun(PlanScope(view), arguments.plan, keeps_empty_groups=True)
    except Unresolved as stop:
        raise _with_label_advice(view, arguments, stop) from None
    is_paged = bool(
        {"limit", "offset"} & arguments.model_fields_set
        or arguments.group_by
        or arguments.each
        or not arguments.aggregates
    )
    try:
        found = run.page(arguments.offset, arguments.limit if is_paged else CITED)
    except Unfinished as stop:
        return refusal_of(view, str(stop), stop.reason)
    if not found.stopped and (not found.total or any(found.values[key] == 0 for key in found.counts)):
        found.notes.extend(unheld_values(run.match))
    starts = run.match.main.entities
    origin = f" from {starts[0].ref.name}" if len(starts) == 1 else ""
    steps = [*arguments.steps, *(step for branch in run.match.branches for step in branch.steps)]
    if not any(_is_a_bound(step, found.beyond) for step in steps):
        found = replace(found, beyond=None)
    result = result_of(view, found, arguments if is_paged else None, [found])
    if not is_paged and len(result.rows) < result.total:
        result.cut(
            "row_limit", f"{result.total:,} in all; the rows are examples, so give a limit to see more."
        )
    say_what_is_absent(result, f"The graph records nothing that matches{origin}.")
    if len(starts) == 1:
        result.values = {ENTITY: starts[0].ref.as_json()} | result.values
    return result


def _is_a_bound(step: PlanStep, beyond: int | None) -> bool:
    """A range with both its ends given is what was asked for, so what lies past it isn't missing."""
    return step.max_hops == beyond and step.min_hops is None


def _with_label_advice(view: View, arguments: FollowArguments, stop: Unresolved) -> Unresolved:
    """A start of `"Ticket"` most likely means every ticket, which is never guessed."""
    names = arguments.start if isinstance(arguments.start, list) and stop.outcome == "unknown_entity" else []
    if len(names) == 1 and (label := spelt(names[0], view.schema.labels)):
        stop.args = (
            f"{stop} For every {label}, start from {json.dumps({'label': label}, ensure_ascii=False)}.",
        )
    return stop


TOOLS = (
    Tool(
        "follow",
        "Walk relations step by step, with filters. Gives where it ends, with paths, or counts and sums.",
        FollowArguments,
        follow,
        sentence=plan_sentence,
    ),
)
