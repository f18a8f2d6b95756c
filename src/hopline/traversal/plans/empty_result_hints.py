"""Why a plan found nothing, where the cause is a value that was written differently from the graph's."""

from __future__ import annotations

from collections.abc import Iterator
from heapq import nsmallest

from hopline.core.columns import values_of
from hopline.core.errors import OutOfTime, did_you_mean, near_miss
from hopline.core.names import fold, spelt
from hopline.traversal.plans.language import Clause, Scan, as_list
from hopline.traversal.plans.matches import Match
from hopline.traversal.plans.plan_validation import Labels, either
from hopline.traversal.plans.scope import PlanScope

_MOST_NODES = 20_000
_MOST_VALUES = 200


def unheld_values(match: Match) -> list[str]:
    """A note for each test of text that no node with the label could pass, such as `Open` for `open`."""
    plan, labels = match.plan, match.main.labels
    filters = [(labels[stage], step.where) for stage, step in enumerate(plan.steps, 1)]
    filters += [(labels[0], plan.start.where)] if isinstance(plan.start, Scan) else []
    filters += [(match.labels, each.where) for each in plan.aggregates if each.of is None]
    try:
        return [note for at, where in filters for clause in where for note in _notes(match.scope, at, clause)]
    except OutOfTime:
        return []


def _notes(scope: PlanScope, labels: Labels, clause: Clause) -> Iterator[str]:
    kinds, shapes = scope.checker.node_kinds(labels), scope.view.schema.labels
    name = spelt(clause.property, kinds)
    if name is None or kinds[name] != "text" or clause.op not in ("eq", "in"):
        return
    if sum(shapes[label].count for label in labels) > min(_MOST_NODES, scope.view.max_nodes):
        return
    columns = (scope.reader.node_column(scope.reader.scan(label).nodes, name) for label in labels)
    held = {value for column in columns for value in values_of(column.unique()) if isinstance(value, str)}
    wanted = [str(value) for value in as_list(clause.value)]
    if not wanted or not held.isdisjoint(wanted):
        return
    if len(held) <= _MOST_VALUES:
        offer = did_you_mean(wanted[0], (value[:80] for value in held), most=8)
    else:
        # Among so many, a close match would be slow to find and mostly chance.
        alike = near_miss(wanted[0], (value[:80] for value in held if fold(value) == fold(wanted[0])))
        offer = alike or f"Its values are like {', '.join(value[:80] for value in nsmallest(3, held))}."
    yield f"No {either(labels)} has {name} '{wanted[0][:80]}'. {offer}"
