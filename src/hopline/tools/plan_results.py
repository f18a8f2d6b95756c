"""What plans found, as a result and in words. `follow` and pack tools share this."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from hopline.core.phrases import counted, joined, listed
from hopline.core.results import Reason, Result, Row
from hopline.tools.bounds import report_bounds
from hopline.tools.definition import Paged
from hopline.tools.sentences import capitalised, total_of
from hopline.traversal.plans.language import ENTITY, EXAMPLES, LOWER_BOUNDS, OTHER_PATHS, ROW_KEYS
from hopline.traversal.view import View

if TYPE_CHECKING:
    from hopline.traversal.plans.executor import PlanOutput

CITED = 3
GAP = "That may be a gap in the graph."


def result_of(
    view: View,
    shown: PlanOutput,
    page: Paged | None,
    every: Sequence[PlanOutput],
    *,
    needs_rows: bool = False,
) -> Result:
    """`shown` gives the rows, and is among `every`. With no `page`, its rows are a top few by design.

    A count of zero is an answer, unless the caller `needs_rows`.
    """
    result = Result(rows=shown.rows, total=shown.total)
    for found in every:
        result.values |= found.values
    if lower_bounds := [key for found in every for key in found.lower_bounds]:
        result.values[LOWER_BOUNDS] = lower_bounds
    notes = [note for found in every for note in found.notes]
    if not shown.total and (needs_rows or not any(found.total or found.counts for found in every)):
        is_cut = any(found.stopped for found in every)
        result.outcome = "refused" if is_cut else "not_in_graph"
        notes[:0] = ["A bound was hit before anything matched."] * is_cut
    result.message = joined(*dict.fromkeys(notes))
    _report(result, view, page, every)
    result.total_exact = shown.total_exact
    return result


def say_what_is_absent(result: Result, absence: str) -> None:
    if result.outcome == "not_in_graph":
        result.message = joined(absence, GAP, result.message)


def refusal_of(view: View, message: str, reason: Reason) -> Result:
    return _report_stop(Result(outcome="refused", message=message), view, reason)


def _report_stop(result: Result, view: View, reason: Reason) -> Result:
    whole = Paged.model_construct(offset=0, limit=result.total)
    return report_bounds(result, view, whole, reason, view.max_depth)


def _report(result: Result, view: View, page: Paged | None, every: Sequence[PlanOutput]) -> None:
    reasons = {found.stopped for found in every if found.stopped}
    for reason in sorted(reasons, reverse=True):
        _report_stop(result, view, reason)
    if any(found.stopped and found.lower_bounds for found in every):
        result.hint = f"{result.hint} Counts are lower bounds."
    if any(found.stopped and found.values.keys() - set(found.counts) for found in every):
        result.hint = f"{result.hint} Figures that need the whole match are left out."
    if page is not None:
        report_bounds(result, view, page)
    if "depth_limit" not in reasons and (beyond := next(filter(None, (each.beyond for each in every)), None)):
        result.cut("depth_limit", f"More lies beyond {counted(beyond, 'hop')}; allow more hops to see it.")


def plan_sentence(result: Result) -> str:
    bounded = result.values.get(LOWER_BOUNDS, ())
    figures = [
        f"{_spaced(name)}: {'at least ' * (name in bounded)}{in_words(value)}"
        for name, value in result.values.items()
        if name not in (ENTITY, LOWER_BOUNDS)
    ]
    parts = [f"{capitalised('; '.join(figures))}."] if figures else []
    if result.rows:
        are_nodes = not any(EXAMPLES in row and "path" not in row for row in result.rows)
        found = total_of(result, "match", "matches") if are_nodes else total_of(result, "group")
        parts.append(f"Found {found}: {rows_in_words(result.rows, result.total)}.")
    return (
        " ".join([*parts, *filter(None, [result.message])])
        or f"Found {total_of(result, 'match', 'matches')}."
    )


def rows_in_words(rows: Sequence[Row], total: int = 0, *, detailed: bool = True) -> str:
    return listed([_row_in_words(row, detailed) for row in rows], total)


def _row_in_words(row: Row, detailed: bool) -> str:
    """Its name, or its group's value, with what else it holds in brackets."""
    head = "name" if "id" in row and "name" in row else next(iter(row))
    unsaid = (head, *ROW_KEYS, OTHER_PATHS, EXAMPLES)
    details = [
        f"{_spaced(key)}: {in_words(value)}"
        for key, value in row.items()
        if key not in unsaid and value is not None
    ]
    name = f"no {_spaced(head)}" if row[head] is None else in_words(row[head])
    return f"{name} ({'; '.join(details)})" if details and detailed else name


def in_words(value: Any) -> str:
    match value:
        case None:
            return "unknown"
        case bool():
            return "yes" if value else "no"
        case int():
            return f"{value:,}" if abs(value) >= 10_000 else str(value)  # A year takes no comma.
        case float():
            return (
                in_words(int(value))
                if value.is_integer()
                else f"{value:.4g}"
                if abs(value) < 1
                else f"{round(value, 2):,}"
            )
        case list():
            return listed([in_words(item) for item in value]) or "none"
        case dict():
            return _row_in_words(value, detailed=True) if value else "none"
    return str(value)


def _spaced(key: str) -> str:
    return key.replace("_", " ")
