"""Arrays of node and edge numbers."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.intp]
Mask = NDArray[np.bool_]

NONE: Numbers = np.empty(0, np.intp)


def numbers(values: Sequence[int]) -> Numbers:
    return np.array(values, np.intp)


def concatenated(parts: Iterable[Numbers]) -> Numbers:
    """Unlike `np.concatenate`, it also takes a generator, or no parts at all."""
    return np.concatenate([NONE, *parts])


def distinct(values: Numbers) -> Numbers:
    """Each value once, ascending. Several times faster than `np.unique` on integers."""
    if len(values) < 2:
        return values
    ordered = values.copy()
    ordered.sort()
    return ordered[first_of_each(ordered)]


def among(values: Numbers, ordered: Numbers) -> Mask:
    """Which values are in an ascending array that isn't empty. On a few, `np.isin` takes ten times as long."""
    found: Mask = ordered.take(ordered.searchsorted(values), mode="clip") == values
    return found


def first_of_each(ordered: Numbers) -> Mask:
    """Where each run of equal values starts."""
    first = np.empty(len(ordered), bool)
    first[:1] = True
    np.not_equal(ordered[1:], ordered[:-1], out=first[1:])
    return first
