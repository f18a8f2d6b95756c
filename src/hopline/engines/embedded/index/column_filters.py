"""`Condition.holds` over a whole column at once."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import datetime
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hopline.core.arrays import Mask
from hopline.core.columns import TIMESTAMP, values_of
from hopline.core.filters import Condition, Filter, as_moment
from hopline.engines.embedded.index.bisection import as_mask

_COMPARISONS = {
    "eq": "equal",
    "ne": "not_equal",
    "lt": "less",
    "le": "less_equal",
    "gt": "greater",
    "ge": "greater_equal",
}
_TEXT_TESTS = {"contains": pc.match_substring, "starts_with": pc.starts_with, "ends_with": pc.ends_with}
_PYTHON_TYPES = {
    pa.string(): (str,),
    pa.bool_(): (bool,),
    pa.int64(): (int, float),
    pa.float64(): (int, float),
    TIMESTAMP: (datetime,),
}


def passing(columns: Mapping[str, pa.ChunkedArray], size: int, where: Filter) -> Mask:
    """Which rows meet every condition. A column that isn't given is missing in all of them."""
    passed = np.ones(size, bool)
    for condition in where:
        values = columns.get(condition.property)
        passed &= condition.holds(None) if values is None else _holds(values, condition)
    return passed


def _holds(values: pa.ChunkedArray, condition: Condition) -> Mask:
    try:
        result = _by_kernel(values, condition)
    except (pa.ArrowInvalid, pa.ArrowTypeError, OverflowError, UnicodeEncodeError):
        result = None  # Such as an integer too large to compare with a float exactly.
    if result is None:
        return np.array([condition.holds(value) for value in values_of(values)], bool)
    return as_mask(result.fill_null(False))


def _by_kernel(values: pa.ChunkedArray, condition: Condition) -> pa.ChunkedArray | None:
    """None where Arrow has no kernel that means quite the same."""
    op = condition.op
    if op == "exists":
        return pc.is_valid(values) if condition.value else pc.is_null(values)
    wanted: list[Any] = list(condition.value) if op in ("in", "not_in") else [condition.value]
    if pa.types.is_temporal(values.type):
        values, wanted = values.cast(TIMESTAMP), [as_moment(value) for value in wanted]
    if values.type not in _PYTHON_TYPES or any(
        type(value) not in _PYTHON_TYPES[values.type] for value in wanted
    ):
        return None
    if op in _COMPARISONS:
        return pc.call_function(_COMPARISONS[op], [values, pa.scalar(wanted[0])])
    if op in _TEXT_TESTS:
        is_ascii = values.type == pa.string() and pc.all(pc.string_is_ascii(values)).as_py()
        return _TEXT_TESTS[op](pc.ascii_lower(values), wanted[0].lower()) if is_ascii else None
    if pa.types.is_floating(values.type):
        return None  # A set of floats would find NaN equal to itself.
    found = pc.is_in(values, pa.array(wanted).cast(values.type))
    return found if op == "in" else pc.and_not(pc.is_valid(values), found)
