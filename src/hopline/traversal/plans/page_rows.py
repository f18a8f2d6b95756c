"""Chooses one page of a plan's rows, and fills them in."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from hopline.core.arrays import NONE, Numbers, first_of_each
from hopline.core.columns import values_of
from hopline.core.results import Row
from hopline.core.values import shown
from hopline.engines.reader import Reader
from hopline.traversal.paths import rows_for
from hopline.traversal.plans.groups import Groups
from hopline.traversal.plans.language import END, EXAMPLES, OTHER_PATHS, ROW_KEYS
from hopline.traversal.plans.pairs import Pairs
from hopline.traversal.plans.plan_fields import PlanField, ranked

MOST_IN_A_CELL = 20
EXAMPLES_A_GROUP = 3
HOPS = "hops"


class Ordering(NamedTuple):
    by: PlanField | str
    """A field, an aggregate's name, or `hops`."""
    descending: bool


def page_of_groups(
    groups: Groups, orderings: Sequence[Ordering], measured: Mapping[str, pa.Array], offset: int, limit: int
) -> Numbers:
    """By the orderings, with missing values last; then nodes by hops and name, and values ascending."""
    if offset >= groups.count or not limit:
        return NONE
    keys = [_sort_key(groups, ordering, measured) for ordering in orderings]
    if groups.values is not None:
        keys.append(np.arange(groups.count))
    else:
        keys.append(groups.match.hops_to(groups.nodes(), groups.place.stage))
    near = _contenders(keys[0], offset + limit)
    keys = [key[near] for key in keys]
    if groups.values is None:
        keys.append(groups.match.scope.reader.ranks(groups.nodes()[near], "name"))
    while len(keys) > 1 and keys[0].min() == keys[0].max():
        del keys[0]
    nearer = _contenders(keys[0], offset + limit)
    return near[nearer][np.lexsort([key[nearer] for key in reversed(keys)])][offset : offset + limit]


def _contenders(key: Numbers, most: int) -> Numbers:
    """The positions that can be among the first few by this key, which saves sorting the rest."""
    if len(key) <= most:
        return np.arange(len(key))
    return np.flatnonzero(key <= np.partition(key, most - 1)[most - 1])


def _sort_key(groups: Groups, ordering: Ordering, measured: Mapping[str, pa.Array]) -> Numbers:
    """A row with several values of a field goes by the one that puts it first."""
    if isinstance(field := ordering.by, str):
        ranks = ranked(measured[field]) if field in measured else groups.match.hops.astype(np.intp)
    else:
        pairs = groups.at(field.place)
        each = field.ranks(groups.match, groups.read(field, pairs))
        ranks = groups.extremes(pairs.owners, each, highest=ordering.descending)
    return np.where(ranks < 0, ranks.max() + 1, -ranks if ordering.descending else ranks)


def node_rows(page: Groups) -> list[Row]:
    match, nodes = page.match, page.nodes().tolist()
    reader = match.scope.reader
    rows = rows_for(reader, nodes, match.chains(nodes, page.place.stage))
    for chains in match.proofs(nodes) if page.place == match.last else ():
        for row, other in zip(rows, rows_for(reader, nodes, chains), strict=True):
            if other["path"]:
                row.setdefault(OTHER_PATHS, []).append(other["path"])
    return rows


def add_examples(rows: list[Row], page: Groups) -> None:
    """A group of values has no path, so it names a few of its matches to cite."""
    names, _ = names_of_each(page.match.scope.reader, page.at(page.match.last), page.count, EXAMPLES_A_GROUP)
    for row, few in zip(rows, names, strict=True):
        row.setdefault(EXAMPLES, few)


def add_field(rows: list[Row], page: Groups, field: PlanField, *, highest_first: bool) -> None:
    """A row gets its value, or a list where several nodes or edges on the way to it have different ones."""
    key = field.key
    if key in ROW_KEYS and "path" in rows[0]:
        own = page.place if page.values is None else page.match.last
        if field.place == own and (field.is_built_in or field.property == key == "name"):
            return
        key = f"{END}.{key}"
    pairs = page.at(field.place)
    values = page.read(field, pairs)
    ranks = field.ranks(page.match, values)
    if highest_first:
        ranks = np.where(ranks < 0, ranks, ranks.max(initial=0) - ranks)
    chosen, totals = _first_few(pairs.owners, ranks, page.count, MOST_IN_A_CELL)
    cells = _dealt(pairs.owners[chosen], map(shown, values_of(values.take(chosen))), page.count)
    for row, cell, total in zip(rows, cells, totals, strict=True):
        row[key] = None if not cell else cell[0] if total == 1 else with_rest(cell, total)


def names_of_each(reader: Reader, pairs: Pairs, count: int, most: int) -> tuple[list[list[str]], list[int]]:
    """For each owner, the first few of its nodes by name, and how many it has."""
    if not len(pairs.items):
        return [[] for _ in range(count)], [0] * count
    chosen, totals = _first_few(pairs.owners, reader.ranks(pairs.items, "name"), count, most)
    return _dealt(
        pairs.owners[chosen], (ref.name for ref in reader.identify(pairs.items[chosen])), count
    ), totals


def with_rest(cell: list[Any], total: int) -> list[Any]:
    return [*cell, f"… <{total - len(cell):,} more>"] if total > len(cell) else cell


def _first_few(owners: Numbers, ranks: Numbers, count: int, most: int) -> tuple[Numbers, list[int]]:
    """Positions of each owner's first few distinct ranks, and how many each owner has in all."""
    present = np.flatnonzero(ranks >= 0)
    packed = owners[present] * (ranks.max(initial=0) + 1) + ranks[present]
    order = packed.argsort()
    chosen = present[order[first_of_each(packed[order])]]
    totals = np.bincount(owners[chosen], minlength=count)
    within = np.arange(len(chosen)) - (totals.cumsum() - totals).take(owners[chosen])
    return chosen[within < most], totals.tolist()


def _dealt(owners: Numbers, values: Iterable[Any], count: int) -> list[list[Any]]:
    cells: list[list[Any]] = [[] for _ in range(count)]
    for owner, value in zip(owners.tolist(), values, strict=True):
        cells[owner].append(value)
    return cells
