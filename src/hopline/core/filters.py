"""Conditions on properties. Policies and plans share this syntax, and every engine shares this meaning.

    {tier: 1, region: [eu, us], opened: {ge: 2026-01-01}, closed: {exists: false}}

A missing property fails every test but `exists: false`. A value of another kind fails every comparison, `ne` among
them, and is `not_in` any list.
"""

from __future__ import annotations

import operator
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, datetime, time
from typing import Any, Literal, get_args

from hopline.core.errors import did_you_mean
from hopline.core.values import Properties, encode, in_utc, is_number

Operator = Literal[
    "eq", "ne", "lt", "le", "gt", "ge", "in", "not_in", "contains", "starts_with", "ends_with", "exists"
]
OPERATORS: tuple[Operator, ...] = get_args(Operator)

_TEXT_TESTS = {"contains": str.__contains__, "starts_with": str.startswith, "ends_with": str.endswith}


@dataclass(frozen=True)
class Condition:
    property: str
    op: Operator
    value: Any = field(compare=False)
    # Conditions are cache keys, and Python takes 1 and True for equal.
    _identity: str = field(init=False, repr=False)

    def __post_init__(self) -> None:
        if self.op in ("in", "not_in"):
            wanted = "a list of values"
            fits = isinstance(self.value, list | tuple) and not any(
                isinstance(v, Mapping) for v in self.value
            )
        elif self.op == "exists":
            wanted, fits = "true or false", isinstance(self.value, bool)
        else:
            wanted, fits = "one value", isinstance(self.value, str | int | float | date)
        if not fits:
            raise ValueError(f"'{self.op}' on {self.property} takes {wanted}, not {self.value!r}")
        object.__setattr__(self, "_identity", encode(self.value))

    def holds(self, actual: Any) -> bool:
        """Text tests ignore letter case. On a list, `contains` looks for an equal item."""
        if self.op == "exists":
            return bool((actual is not None) == self.value)
        if actual is None:
            return False
        if self.op in ("in", "not_in"):
            return any(_compare(actual, "eq", item) for item in self.value) == (self.op == "in")
        if self.op == "contains" and isinstance(actual, list):
            return any(_compare(item, "eq", self.value) for item in actual)
        if test := _TEXT_TESTS.get(self.op):
            both_text = isinstance(actual, str) and isinstance(self.value, str)
            return both_text and test(actual.lower(), self.value.lower())
        return _compare(actual, self.op, self.value)


Filter = tuple[Condition, ...]
"""Conditions that must all hold."""


def parse_filter(where: Mapping[str, Any]) -> Filter:
    """Raises ValueError, with a message for the author, where the syntax is wrong."""
    conditions = []
    for name, test in where.items():
        if not isinstance(test, Mapping):
            test = {"in" if isinstance(test, list | tuple) else "eq": test}
        if not test:
            raise ValueError(f"the condition on {name} is empty")
        for op, value in test.items():
            if op not in OPERATORS:
                raise ValueError(f"'{op}' on {name} is not a test. {did_you_mean(str(op), OPERATORS)}")
            conditions.append(Condition(name, op, value))
    return tuple(conditions)


def matches(conditions: Filter, properties: Properties) -> bool:
    return all(condition.holds(properties.get(condition.property)) for condition in conditions)


def as_moment(value: Any) -> datetime | None:
    """A datetime, a date (its midnight) or ISO 8601 text as a moment in UTC; otherwise None."""
    if isinstance(value, str):
        try:
            value = datetime.fromisoformat(value)
        except ValueError:
            return None
    if isinstance(value, datetime):
        return in_utc(value)
    return in_utc(datetime.combine(value, time())) if isinstance(value, date) else None


def _compare(actual: Any, op: str, wanted: Any) -> bool:
    if isinstance(actual, date):
        actual, wanted = as_moment(actual), as_moment(wanted)
    alike = type(actual) is type(wanted) or (is_number(actual) and is_number(wanted))
    return alike and bool(getattr(operator, op)(actual, wanted))
