"""Makes the lists in a row, and its path, agree with one another."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from hopline.core.arrays import Numbers
from hopline.core.columns import values_of
from hopline.core.results import Row
from hopline.core.values import shown
from hopline.traversal.paths import rows_for
from hopline.traversal.plans.groups import Groups
from hopline.traversal.plans.matches import Match, PlanPlace
from hopline.traversal.plans.page_rows import MOST_IN_A_CELL, with_rest
from hopline.traversal.plans.pairs import Pairs
from hopline.traversal.plans.plan_fields import PlanField

NOT_IN_LINE = (
    "The lists in a row don't line up with one another. Ask for a row for each edge or pair to pair them."
)


def line_up(
    rows: list[Row], page: Groups, fields: Sequence[PlanField], descending: Sequence[PlanField]
) -> bool:
    """Rewrites a row's lists so that their first items go together, and so on. False where some can't.

    They can where each node or edge at one field's place has just one of each other field's.
    """
    at_places = {field.place: page.at(field.place) for field in fields}
    all_did = True
    for number, row in enumerate(rows):
        items = {place: pairs.items[pairs.owners == number] for place, pairs in at_places.items()}
        several = (each for each in fields if _has_several(row, each, items[each.place], page.match))
        lists = sorted(several, key=lambda each: each not in descending)
        items = {field.place: items[field.place] for field in lists}
        if len(lists) > 1:
            tries = (_one_for_each(page.match, field.place, items) for field in lists)
            if aligned := next(filter(None, tries), None):
                row |= _cells(page.match, lists, aligned, descending)
            all_did = all_did and bool(aligned)
    return all_did


def _has_several(row: Row, field: PlanField, items: Numbers, match: Match) -> bool:
    """A gap counts as a value, or the one value of a field would seem to go with all of another's."""
    if len(items) < 2 or (cell := row.get(field.key)) is None:
        return False
    return isinstance(cell, list) or field.column(match, items).null_count > 0


def _one_for_each(
    match: Match, place: PlanPlace, items: dict[PlanPlace, Numbers]
) -> dict[PlanPlace, Numbers] | None:
    aligned = {}
    for other, allowed in items.items():
        pairs = match.related(Pairs.each(items[place]), place, other).among(allowed)
        if len(pairs.owners) != len(items[place]):
            return None
        aligned[other] = pairs.items[pairs.owners.argsort()]
    return aligned


def _cells(
    match: Match, fields: list[PlanField], aligned: dict[PlanPlace, Numbers], descending: Sequence[PlanField]
) -> dict[str, list[Any]]:
    columns = [field.column(match, aligned[field.place]) for field in fields]
    keys = []
    for field, values in zip(fields, columns, strict=True):
        ranks = field.ranks(match, values)
        keys.append(np.where(ranks < 0, len(ranks), -ranks if field in descending else ranks))
    order = np.unique(np.column_stack(keys), axis=0, return_index=True)[1]
    cells = (list(map(shown, values_of(values.take(order[:MOST_IN_A_CELL])))) for values in columns)
    return {field.key: with_rest(cell, len(order)) for field, cell in zip(fields, cells, strict=True)}


def show_what_ranks(rows: list[Row], page: Groups, field: PlanField, *, highest: bool) -> None:
    """Gives each row the path through the node or edge that earned it its place, if that is no longer."""
    match, place = page.match, field.place
    step = match.plan.steps[place.stage - 1] if place.of_edges else None
    if match.plan.union or place == match.last or (step and (step.fewest, step.most) != (1, 1)):
        return
    pairs, reader = page.at(place), match.scope.reader
    ranks = field.ranks(match, page.read(field, pairs))
    best = page.extremes(pairs.owners, ranks, highest=highest)
    for number, (row, end) in enumerate(zip(rows, page.nodes().tolist(), strict=True)):
        own = pairs.owners == number
        if own.sum() < 2 or best[number] < 0:
            continue
        items = pairs.items[own & (ranks == best[number])]
        if step:
            hop = match.hop_among(place.stage, items, end if place.stage == match.last.stage else None)
            [before] = match.chains([hop.origin], place.stage - 1)
            chain = [*before, hop, *match.chain_onward(place.stage, hop.reached, end)]
        else:
            chain = match.chain_through(place.stage, int(items[reader.ranks(items, "id").argmin()]), end)
        if len(chain) == row["hops"]:
            row["path"] = rows_for(reader, [end], [chain])[0]["path"]
