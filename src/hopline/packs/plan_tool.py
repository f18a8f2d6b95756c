"""Runs a pack tool that is one plan, or several."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from pydantic import ValidationError

from hopline.core.errors import Refusal
from hopline.core.names import spelt
from hopline.core.phrases import counted, listed
from hopline.core.results import Result, Row
from hopline.packs.pack_file import PackPlan, PackVocabulary, ToolEntry
from hopline.packs.sentence_templates import arguments_in_words, keep_for_sentence, worded
from hopline.packs.substitution import filled
from hopline.tools.definition import Arguments, Paged
from hopline.tools.plan_results import CITED, refusal_of, result_of, say_what_is_absent
from hopline.traversal.plans.executor import PlanOutput, PlanRun
from hopline.traversal.plans.language import ENTITY
from hopline.traversal.plans.matches import Unfinished
from hopline.traversal.plans.scope import PlanScope
from hopline.traversal.view import View

_MOST_IN_A_VALUE = 50
_NO_ROWS = PlanOutput([], 0, True, {}, [], [], None, None, [])


def run_plans(entry: ToolEntry, vocabulary: PackVocabulary, view: View, arguments: Arguments) -> Result:
    scope = PlanScope(view, strict=False, scales=vocabulary.scales)
    given, starts = _bound(scope, entry, arguments)
    plans = {
        name: _plan(written)
        for name, template in entry.templates.items()
        if (written := filled(template, given, starts)) is not None
    }
    page = arguments if isinstance(arguments, Paged) else None
    try:
        found = {name: _page(scope, plan, name == entry.row_plan, page) for name, plan in plans.items()}
    except Unfinished as stop:
        return refusal_of(view, str(stop), stop.reason)

    no_rows = replace(_NO_ROWS, total_exact=not any(each.stopped for each in found.values()))
    rows = next((each for name, each in found.items() if name == entry.row_plan), no_rows)
    result = result_of(view, rows, page, list(found.values()), needs_rows=bool(entry.empty and page))
    for name, plan in plans.items():
        if name != entry.row_plan and _gives_a_list(plan):
            _add_list(result, name, plan, found[name])
    _leave_out_guesses(view, result, [found[name] for name, plan in plans.items() if _lacks_data(view, plan)])

    if entry.subject and entry.subject in starts:
        result.values = {ENTITY: scope.resolve(starts[entry.subject]).ref.as_json()} | result.values
    said = arguments_in_words(entry, arguments, {name: given[name] for name in starts})
    keep_for_sentence(result, entry, said)
    say_what_is_absent(
        result, worded(entry.empty or "The graph records nothing that matches.", result.values | said)
    )
    return result


def _lacks_data(view: View, plan: PackPlan) -> bool:
    """Whether the plan must take a step of which the graph, as this caller sees it, has no edge at all."""
    needed = (step.relation for step in plan.steps if step.relation and step.fewest)
    return not plan.union and not all(
        any(spelt(name, view.schema.types) for name in names) for names in needed
    )


def _leave_out_guesses(view: View, result: Result, without_data: list[PlanOutput]) -> None:
    """With no orders in the graph, the sum of an account's orders is unknown, and not zero."""
    if names := [name for found in without_data for name in found.values]:
        result.values |= dict.fromkeys(names)
        view.caveats.append(f"The graph has no data to work out {listed(names, joiner='or')} from.")


def _bound(scope: PlanScope, entry: ToolEntry, arguments: Arguments) -> tuple[dict[str, Any], dict[str, Any]]:
    """Each argument as a plan takes it. An entity is its name, and as a start its id."""
    given = {name: each.in_a_plan(getattr(arguments, name)) for name, each in entry.parameters.items()}
    starts: dict[str, Any] = {}
    for name, each in entry.parameters.items():
        if each.type == "entity" and given[name] is not None:
            label = each.label and (spelt(each.label, scope.view.schema.labels) or each.label)
            refs = [scope.resolve(text, label).ref for text in (given[name] if each.many else [given[name]])]
            names, ids = [ref.name for ref in refs], [ref.id for ref in refs]
            given[name], starts[name] = (names, ids) if each.many else (names[0], ids[0])
    return given, starts


def _plan(written: Any) -> PackPlan:
    try:
        return PackPlan.model_validate(written)
    except ValidationError as error:
        problem = error.errors()[0]["msg"].removeprefix("Value error, ").rstrip(".")
        raise Refusal(f"The arguments don't fit the tool's plan: {problem}.") from None


def _gives_a_list(plan: PackPlan) -> bool:
    return bool(plan.group_by) or not plan.aggregates


def _page(scope: PlanScope, plan: PackPlan, gives_rows: bool, page: Paged | None) -> PlanOutput:
    run = PlanRun(scope, plan, plan.related)
    if gives_rows and page:
        return run.page(page.offset, page.limit)
    if not gives_rows and not _gives_a_list(plan):
        return run.page(0, 0)
    found = run.page(0, plan.limit if plan.limit is not None else CITED if gives_rows else _MOST_IN_A_VALUE)
    # Among several plans, a grouped one gives its groups alone: each would otherwise add a `count`.
    return found if gives_rows or plan.aggregates else replace(found, values={}, counts=[], lower_bounds=[])


def _add_list(result: Result, name: str, plan: PackPlan, found: PlanOutput) -> None:
    is_detailed = bool(plan.properties or plan.related or plan.group_by)

    def brief(row: Row) -> Any:
        return (
            {key: value for key, value in row.items() if key not in ("hops", "path")}
            if is_detailed
            else row["name"]
        )

    items = [brief(row) for row in found.rows]
    result.values[name] = items if plan.limit != 1 else items[0] if items else None
    if plan.limit is None and len(items) < found.total:
        result.cut("row_limit", f"{name} shows {len(items)} of {counted(found.total, 'row')}.")
