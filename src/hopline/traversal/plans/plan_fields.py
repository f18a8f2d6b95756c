"""Fields: what a plan shows, sorts by, groups by or totals, written `[STEP.][edge.]property`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hopline.core.arrays import Mask, Numbers
from hopline.core.batches import NAME
from hopline.core.columns import MIXED, TIMESTAMP, values_of
from hopline.core.errors import Refusal
from hopline.core.filters import as_moment
from hopline.core.values import encode, is_number
from hopline.traversal.plans.language import EDGE, END, START
from hopline.traversal.plans.matches import Match, PlanPlace

_ALIAS = re.compile(r"(.+) as (\w+)", re.DOTALL)
_CALL = re.compile(r"(days_since|days_until|year|month)\((.+)\)", re.DOTALL)
_BETWEEN = re.compile(r"days_between\((.+?), *(.+)\)", re.DOTALL)
_MICROSECONDS_A_DAY = 86_400_000_000


@dataclass(frozen=True)
class PlanField:
    key: str
    """What a row calls it."""
    place: PlanPlace
    property: str | None
    """None is the node or edge itself."""
    function: str | None = None
    is_built_in: bool = False
    """It is a node's `id` or `label` or an edge's `type`, and no property has that name."""
    until: str | None = None
    """For `days_between`, the later of its two properties."""

    def column(self, match: Match, items: Numbers) -> pa.Array:
        reader, name = match.scope.reader, self.property or NAME
        if not len(items):
            return pa.nulls(0, pa.string())
        if self.place.of_edges:
            is_type = self.is_built_in or self.property is None
            values = pa.array(reader.types(items)) if is_type else reader.edge_column(items, name)
        elif self.is_built_in:
            values = pa.array([getattr(ref, name) for ref in reader.identify(items)])
        else:
            values = reader.node_column(items, name)
        if self.until:
            later = (reader.edge_column if self.place.of_edges else reader.node_column)(items, self.until)
            (first, lacks_first), (last, lacks_last) = self._microseconds(values), self._microseconds(later)
            return pa.array((last - first) // _MICROSECONDS_A_DAY, mask=lacks_first | lacks_last)
        return values if self.function is None else self._of_times(values, match.scope.view.now)

    def ranks(self, match: Match, values: pa.Array) -> Numbers:
        return ranked(values, () if self.function else match.scope.scales.get(self.property or "", ()))

    def _microseconds(self, values: pa.Array) -> tuple[Numbers, Mask]:
        """Each time as a number, and which are missing."""
        if not (pa.types.is_timestamp(values.type) or pa.types.is_date(values.type)):
            given = values_of(values)
            moments = [as_moment(value) for value in given]
            if moments.count(None) > given.count(None):
                raise Refusal(f"{self.function} needs times, and '{self.property}' holds something else.")
            values = pa.array(moments, TIMESTAMP)
        microseconds = values.cast(TIMESTAMP).cast(pa.int64()).fill_null(0).to_numpy(zero_copy_only=False)
        return microseconds, np.asarray(values.is_null())

    def _of_times(self, values: pa.Array, now: datetime) -> pa.Array:
        microseconds, missing = self._microseconds(values)
        if self.function in ("year", "month"):
            months = microseconds.astype("datetime64[us]").astype("datetime64[M]")
            found = months.astype(str) if self.function == "month" else months.astype(np.int64) // 12 + 1970
        else:
            days = (pa.scalar(now, TIMESTAMP).value - microseconds) // _MICROSECONDS_A_DAY
            found = days if self.function == "days_since" else -days
        return pa.array(found, mask=missing)


def parse_field(match: Match, text: str) -> PlanField:
    """A property that the matches have is taken as it is, whatever its name looks like."""
    own = match.schema_at(match.last).kinds
    key, function = text, None
    if text not in own and (alias := _ALIAS.fullmatch(text)):
        text, key = alias.groups()
    if text not in own and (between := _BETWEEN.fullmatch(text)):
        first, last = (parse_field(match, each.strip()) for each in between.groups())
        if (
            first.place != last.place
            or first.function
            or last.function
            or not (first.property and last.property)
        ):
            raise Refusal("days_between takes two times of one entity or one edge. Use Cypher for others.")
        return PlanField(key, first.place, first.property, "days_between", until=last.property)
    if text not in own and (call := _CALL.fullmatch(text)):
        function, text = call.groups()
    is_step = any(step.name == text for step in match.plan.steps)
    place, name = (match.last, text) if text in own and not is_step else _split(match, text)
    if name is None:
        if function:
            raise Refusal(f"{function} takes a property, and '{text}' isn't one.")
        return PlanField(key, place, None)
    holder = match.schema_at(place)
    if name not in holder.kinds and name in (("type",) if place.of_edges else ("id", "label")):
        return PlanField(key, place, name, function, is_built_in=True)
    on_edge = (
        place == match.last and place.stage and name in match.schema_at(PlanPlace(place.stage, True)).kinds
    )
    return PlanField(
        key, place, holder.property(name, f"The edge has it: use edge.{name}." if on_edge else ""), function
    )


def _split(match: Match, text: str) -> tuple[PlanPlace, str | None]:
    steps = match.plan.steps
    stages = {START: 0, END: len(steps)} | {step.name: at for at, step in enumerate(steps, 1) if step.name}
    parts, stage = text.split("."), len(steps)
    if parts[0] in stages:
        stage = stages[parts.pop(0)]
    if of_edges := parts[:1] == [EDGE]:
        parts.pop(0)
    if of_edges and stage == 0:
        raise Refusal(f"'{text}' means the edges that a step crossed, and no step leads there.")
    if match.plan.union and stage != len(steps):
        raise Refusal(
            f"'{text}' is of one branch only. With a union, use fields of the match or its last edge."
        )
    return PlanPlace(stage, of_edges), ".".join(parts) if parts else None


def ranked(values: pa.Array, scale: Sequence[Any] = ()) -> Numbers:
    """Numbers from 0 that sort as the values do, with -1 for a missing one. Those on the scale come first."""
    if pa.types.is_floating(values.type):
        values = pc.if_else(pc.is_nan(values), None, pc.add(values, 0.0))  # Adding zero turns -0.0 into 0.0.
    if values.null_count == len(values):
        return np.full(len(values), -1, np.intp)
    if pa.types.is_list(values.type):
        values = pa.array([None if value is None else encode(value) for value in values.to_pylist()])
    if pa.types.is_floating(values.type) and not scale:
        # Floats seldom repeat, so a dictionary of them would only cost time.
        present = np.asarray(values.is_valid())
        ranks = np.full(len(values), -1, np.intp)
        ranks[present] = np.unique(np.asarray(values.drop_null()), return_inverse=True)[1]
        return ranks
    coded = values.dictionary_encode()
    if scale or values.type == MIXED:
        places = {str(value).casefold(): place for place, value in enumerate(scale)}
        keys = [
            (places.get(str(each).casefold(), len(places)), _in_order(each))
            for each in values_of(coded.dictionary)
        ]
        order = {key: rank for rank, key in enumerate(sorted(set(keys)))}
        ranks = np.array([order[key] for key in keys])
    else:
        ranks = np.asarray(pc.rank(coded.dictionary), np.intp) - 1
    found: Numbers = np.append(ranks, -1).take(np.asarray(coded.indices.fill_null(-1)))
    return found


def _in_order(value: Any) -> tuple[int, Any]:
    """Numbers, then times, then text, then the rest."""
    if is_number(value) and value == value:
        return 0, value
    if isinstance(value, date):
        return 1, as_moment(value)
    return (2, value) if isinstance(value, str) else (3, encode(value))
