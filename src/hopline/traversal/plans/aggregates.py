"""Counts and totals over a whole match or over each of its groups, taking each node or edge once."""

from __future__ import annotations

from datetime import timedelta
from typing import Any

import numpy as np
import pyarrow as pa

from hopline.core.arrays import Numbers, first_of_each
from hopline.core.columns import column, values_of
from hopline.core.errors import Refusal
from hopline.core.filters import Condition
from hopline.core.schema import Kind
from hopline.core.values import shown
from hopline.engines.summary import numbers_in
from hopline.traversal.plans.clause_filters import BoundFilter, moment_for
from hopline.traversal.plans.groups import Groups
from hopline.traversal.plans.language import END, Aggregate
from hopline.traversal.plans.matches import Match
from hopline.traversal.plans.pairs import Pairs, each_once
from hopline.traversal.plans.periods import duration
from hopline.traversal.plans.plan_fields import PlanField, parse_field, ranked

# Engines add floats in different orders, which shows in the digits after these.
_DIGITS = 14
_TESTS_ITS_OWN = "An aggregate's where tests what its 'of' names. To test another place, filter that step."


class CheckedAggregate:
    """An aggregate that has been checked against the schema."""

    def __init__(self, match: Match, aggregate: Aggregate) -> None:
        self.keys, self._op = aggregate.keys, aggregate.op
        self._match, self._reader = match, match.scope.reader
        self.field = (
            PlanField(END, match.last, None) if aggregate.of is None else parse_field(match, aggregate.of)
        )
        if self.field.property is None and not self.counts:
            raise Refusal(f"{self._op} takes a property, and '{aggregate.of}' isn't one.")
        holder, now = match.schema_at(self.field.place), match.scope.view.now
        self._kind = holder.kinds.get(self.field.property or "")
        # A pack may name a property that the graph lacks, and a sum of 0 would then read as a fact.
        self._is_unknown = self._kind is None and self.field.property in holder.checker.absent
        place = (aggregate.of or END).removesuffix(f".{self.field.property}")
        where = [
            each.model_copy(update={"property": each.property.removeprefix(f"{place}.")})
            for each in aggregate.where
        ]
        advice = {each.property: _TESTS_ITS_OWN for each in where if "." in each.property}
        self._filters = [holder.bound_filter(where, now, advice)]
        if aggregate.period and aggregate.dated_by:
            name, span = (
                holder.property(aggregate.dated_by.rpartition("edge.")[2]),
                duration(aggregate.period),
            )

            def ending(ago: timedelta) -> BoundFilter:
                first, last = (
                    moment_for(now - each, name, holder.kinds.get(name)) for each in (ago + span, ago)
                )
                return self._filters[0] & BoundFilter(
                    (Condition(name, "gt", first), Condition(name, "le", last))
                )

            self._filters = [ending(timedelta()), ending(span)]

    @property
    def counts(self) -> tuple[str, ...]:
        """The keys whose values are still lower bounds where the match is incomplete. The rest are withheld."""
        return self.keys[:2] if self._op in ("count", "count_distinct") else ()

    @property
    def kind(self) -> Kind:
        """What its values are."""
        if self._op not in ("min", "max") or self.field.function:
            return "text" if self.field.function == "month" and not self.counts else "number"
        return self._kind or "text"

    @property
    def is_the_total(self) -> bool:
        whole = PlanField(self.field.key, self._match.last, None)
        return self._op == "count" and self.field == whole and not self._filters[0]

    def overall(self) -> dict[str, Any]:
        if self.is_the_total:
            return {self.keys[0]: self._match.known_total or len(self._match.nodes)}
        items = self._match.items(self.field.place)
        whole = Groups(self._match, self.field.place, Pairs(np.zeros(len(items), np.intp), items), 1)
        return {key: figures(values)[0] for key, values in self.of_each(whole).items()}

    def of_each(self, groups: Groups) -> dict[str, pa.Array]:
        if (self._match.stopped or self._is_unknown) and not self.counts:
            return dict.fromkeys(self.keys, pa.nulls(groups.count, pa.int64()))
        pairs = groups.at(self.field.place)
        found = [self._over(groups, self._filtered(pairs, bound_filter)) for bound_filter in self._filters]
        if len(found) == 2:
            found.append(pa.nulls(groups.count, pa.int64()) if self._match.stopped else _change(*found))
        return dict(zip(self.keys, found, strict=True))

    def _filtered(self, pairs: Pairs, bound_filter: BoundFilter) -> Pairs:
        if not bound_filter:
            return pairs
        first = first_of_each(pairs.items)
        column_of = self._reader.edge_column if self.field.place.of_edges else self._reader.node_column
        return pairs.where(bound_filter.passes(pairs.items[first], column_of)[first.cumsum() - 1])

    def _over(self, groups: Groups, pairs: Pairs) -> pa.Array:
        self._match.scope.view.deadline.check()
        if self.counts:
            return pa.array(np.bincount(self._counted(groups, pairs), minlength=groups.count))
        if groups.count == 1 and (found := self._by_the_engine(pairs)) is not None:
            return found
        values = groups.read(self.field, pairs)
        return (
            self._totals(groups, pairs, values)
            if self._op in ("sum", "mean")
            else self._extremes(groups, pairs, values)
        )

    def _counted(self, groups: Groups, pairs: Pairs) -> Numbers:
        """A group's number for each thing that counts towards it."""
        if self.field.property is None:
            return pairs.owners
        values = groups.read(self.field, pairs)
        if self._op == "count":
            return pairs.owners[np.flatnonzero(np.asarray(values.is_valid()))]
        ranks = ranked(values)
        span = ranks.max(initial=0) + 1
        owners: Numbers = each_once((pairs.owners * span + ranks)[ranks >= 0]) // span
        return owners

    def _by_the_engine(self, pairs: Pairs) -> pa.Array | None:
        """A server totals a plain number itself, and sends back no column."""
        field = self.field
        is_plain = (
            self._kind == "number" and not field.function and field.property not in self._match.scope.scales
        )
        if not is_plain or field.property is None or not len(pairs.items):
            return None
        summary = self._reader.summary(pairs.items, field.property, of_edges=field.place.of_edges)
        if summary is None:
            return None
        mean = summary.total / summary.present if summary.present else None
        return column(
            [{"sum": summary.total, "min": summary.least, "max": summary.most, "mean": mean}[self._op]]
        )

    def _totals(self, groups: Groups, pairs: Pairs, values: pa.Array) -> pa.Array:
        if (found := numbers_in(values)) is None:
            raise Refusal(f"{self._op} needs numbers, and '{self.field.key}' holds something else.")
        amounts, owners = found[0][found[1]], pairs.owners[found[1]]
        if amounts.dtype.kind == "f":
            # In ascending order, so that the sum doesn't depend on how the engine numbers things.
            order = amounts.argsort()
            amounts, owners = amounts[order], owners[order]
        totals = np.zeros(groups.count, amounts.dtype)
        np.add.at(totals, owners, amounts)
        if self._op == "sum":
            return column(totals.tolist()) if totals.dtype == object else pa.array(totals)
        counts = np.bincount(owners, minlength=groups.count)
        return pa.array(totals.astype(float) / np.maximum(counts, 1), mask=counts == 0)

    def _extremes(self, groups: Groups, pairs: Pairs, values: pa.Array) -> pa.Array:
        ranks = self.field.ranks(self._match, values)
        best = groups.extremes(pairs.owners, ranks, highest=self._op == "max")
        holding = np.zeros(ranks.max(initial=0) + 2, np.intp)
        holding[ranks] = np.arange(len(ranks))
        return values.take(pa.array(holding[best], mask=best < 0))


def _change(current: pa.Array, previous: pa.Array) -> pa.Array:
    """In per cent of the earlier period. There is none where that is zero or missing."""
    now, before = numbers_in(current), numbers_in(previous)
    if now is None or before is None:
        return pa.nulls(len(current), pa.int64())
    known = now[1] & before[1] & (before[0] != 0)
    base = np.where(known, before[0], 1).astype(float)
    return pa.array(np.round(100 * (now[0].astype(float) - base) / np.abs(base), 1), mask=~known)


def figures(values: pa.Array) -> list[Any]:
    return [
        shown(float(f"{each:.{_DIGITS}g}") if isinstance(each, float) else each) for each in values_of(values)
    ]
