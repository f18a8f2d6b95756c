"""Totals of a column of numbers."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from hopline.core.columns import MIXED, values_of
from hopline.core.values import is_number


class Summary(NamedTuple):
    """Missing values and NaN are left out."""

    present: int
    total: float
    least: float | None
    most: float | None


def as_float(number: Any) -> float:
    """Infinite for a whole number that no float comes near."""
    try:
        return float(number)
    except OverflowError:
        return math.inf if number > 0 else -math.inf


def summarise(column: pa.Array) -> Summary | None:
    """None where some value isn't a number."""
    if (found := numbers_in(column)) is None:
        return None
    values, present = found
    # Sorted, so that a sum of floats doesn't depend on the order in which an engine gave them.
    values = np.sort(values[present])
    if not len(values):
        return Summary(0, 0, None, None)
    return Summary(len(values), values.sum(keepdims=True).item(), values.item(0), values.item(-1))


def numbers_in(column: pa.Array) -> tuple[NDArray[Any], NDArray[np.bool_]] | None:
    """The values in a type that can hold their sum, and which are present. None where some aren't numbers."""
    present = column.is_valid().to_numpy(zero_copy_only=False)
    if not present.any():
        return np.zeros(len(column), np.int64), present
    if column.type == MIXED:
        given = [0 if value is None else value for value in values_of(column)]
        if not all(map(is_number, given)):
            return None
        nearest = np.array(list(map(as_float, given)))
        is_whole = all(isinstance(value, int) for value in given) and np.isfinite(nearest).all()
        values = np.array(given, object) if is_whole else nearest
    elif pa.types.is_integer(column.type) or pa.types.is_floating(column.type):
        values = column.fill_null(0).to_numpy(zero_copy_only=False)
    else:
        return None
    if values.dtype.kind == "f":
        return values, present & ~np.isnan(values)
    may_overflow = max(int(values.max()), -int(values.min())) * len(values) >= 2**63
    return values.astype(object) if may_overflow else values, present
