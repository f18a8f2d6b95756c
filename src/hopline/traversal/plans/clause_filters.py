"""A plan's clauses as conditions, with time windows fixed and values read as their property's kind."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

import numpy as np
import pyarrow as pa

from hopline.core.arrays import Mask, Numbers
from hopline.core.errors import Refusal
from hopline.core.filters import Condition, Filter, as_moment
from hopline.core.names import spelt
from hopline.core.schema import Kind
from hopline.core.values import is_number
from hopline.engines.embedded.index.column_filters import passing
from hopline.traversal.plans.language import ORDERINGS, Clause
from hopline.traversal.plans.periods import as_text, duration, offset_from_now, period
from hopline.traversal.plans.plan_validation import PlanChecker

ColumnOf = Callable[[Numbers, str], pa.Array]

_EQUALITIES = ("eq", "ne", "in", "not_in")
_TEXT_TESTS = ("contains", "starts_with", "ends_with")


@dataclass(frozen=True)
class BoundFilter:
    firm: Filter = ()
    """An engine can apply these itself."""
    lenient: Filter = ()
    """A missing property passes these, so they are applied here."""

    def __bool__(self) -> bool:
        return bool(self.firm or self.lenient)

    def __and__(self, other: BoundFilter) -> BoundFilter:
        return BoundFilter(self.firm + other.firm, self.lenient + other.lenient)

    @property
    def rest(self) -> BoundFilter:
        """What is left once an engine has applied `firm`."""
        return BoundFilter((), self.lenient)

    def passes(self, items: Numbers, column_of: ColumnOf) -> Mask:
        names = {condition.property for condition in self.firm + self.lenient} if len(items) else ()
        columns = {name: pa.chunked_array([column_of(items, name)]) for name in names}
        passed = passing(columns, len(items), self.firm)
        for condition in self.lenient if len(items) else ():
            missing = np.asarray(columns[condition.property].is_null())
            passed &= missing | passing(columns, len(items), (condition,))
        return passed


@dataclass(frozen=True)
class PlaceSchema:
    """The nodes or edges at one place in a plan, as far as the schema knows them."""

    called: str
    kinds: Mapping[str, Kind]
    checker: PlanChecker

    def property(self, given: str, advice: str = "") -> str:
        return self.checker.property(given, self.kinds, self.called, advice)

    def bound_filter(
        self, clauses: Sequence[Clause], now: datetime, advice: Mapping[str, str] | None = None
    ) -> BoundFilter:
        """`advice` says, for some properties that aren't here, where they are."""
        found: dict[bool, list[Condition]] = {False: [], True: []}
        for clause in clauses:
            # That nothing has the property is one of the answers that `or_missing` and `exists` look for.
            if clause.or_missing:
                name = spelt(clause.property, self.kinds) or clause.property
            elif clause.op == "exists":
                name = self.checker.noted_property(clause.property, self.kinds, self.called)
            else:
                name = self.property(clause.property, (advice or {}).get(clause.property, ""))
            if self.kinds.get(name) == "text" and clause.op in (*ORDERINGS, "last", "next"):
                self.checker.note_text_order(name)
            found[clause.or_missing] += _conditions(clause, name, self.kinds.get(name), now)
        return BoundFilter(tuple(found[False]), tuple(found[True]))


def _conditions(clause: Clause, name: str, kind: Kind | None, now: datetime) -> Iterator[Condition]:
    op, value = clause.op, clause.value
    if op == "last" or op == "next":
        span = duration(value)
        first, last = (now - span, now) if op == "last" else (now, now + span)
        yield Condition(name, "ge", moment_for(first, name, kind))
        yield Condition(name, "le", moment_for(last, name, kind))
    elif op in ORDERINGS and (offset := offset_from_now(value)) is not None:
        yield Condition(name, op, moment_for(now + offset, name, kind))
    elif kind in ("date", "datetime") and op in ("eq", *ORDERINGS) and (bounds := period(value)):
        yield from _against_period(name, op, *bounds)
    elif kind in ("number", "boolean", "date", "datetime") and op in _TEXT_TESTS:
        raise Refusal(f"'{name}' holds a {kind}, and {op} tests text. Use eq, or a range with ge and le.")
    elif kind == "list" and op in _EQUALITIES:
        if op != "eq":
            raise Refusal(f"'{name}' holds lists, so {op} can't test it. To look for an item, use contains.")
        yield Condition(name, "contains", value)
    elif op in ("in", "not_in"):
        yield Condition(name, op, [_read_as(item, name, kind) for item in value])
    else:
        yield Condition(name, op, _read_as(value, name, kind) if op in ORDERINGS + _EQUALITIES else value)


def _against_period(name: str, op: str, first: datetime, after: datetime) -> Iterator[Condition]:
    """A day is more than its midnight: noon is on it, and not after it."""
    if op in ("eq", "ge", "gt"):
        yield Condition(name, "ge", after if op == "gt" else first)
    if op in ("eq", "le", "lt"):
        yield Condition(name, "lt", first if op == "lt" else after)


def moment_for(moment: datetime, name: str, kind: Kind | None) -> date | str:
    if kind in ("number", "boolean", "list"):
        raise Refusal(f"'{name}' holds a {kind}, not a time, so it can't be compared with now.")
    # By the day, so that something that lasts until today still holds this afternoon.
    return moment.date() if kind == "date" else as_text(moment) if kind == "text" else moment


def _read_as(value: Any, name: str, kind: Kind | None) -> Any:
    """Models send `"1"` for 1. A value that can never be of the kind is refused, not left to match nothing."""
    if kind == "text" and isinstance(value, date):
        return as_text(value) if isinstance(value, datetime) else value.isoformat()
    if kind == "text":
        return str(value).lower() if isinstance(value, bool) else str(value) if is_number(value) else value
    if kind == "number":
        read = value if is_number(value) else _number(value)
    elif kind == "boolean":
        read = {"true": True, "false": False}.get(str(value).lower())
    elif kind in ("date", "datetime"):
        read = as_moment(value)
    else:
        return value
    if read is None:
        wanted = {"number": "numbers", "boolean": "true or false"}.get(
            kind, "times, written as in 2026-01-31"
        )
        raise Refusal(f"'{name}' holds {wanted}, so it can't be compared with {str(value)[:80]!r}.")
    return read


def _number(value: Any) -> float | None:
    for read in (int, float):
        try:
            return read(str(value))
        except ValueError:
            continue
    return None
