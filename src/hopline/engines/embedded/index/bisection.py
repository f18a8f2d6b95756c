"""Many binary searches at once, which is how a delta finds its place in an index without reading it all."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from hopline.core.arrays import Mask, Numbers


def bisect(low: NDArray[Any], high: NDArray[Any], is_before: Callable[[Numbers], Mask]) -> Numbers:
    """For each search, the first position from `low` up to `high` that isn't before what it seeks.

    `is_before` is given one position for each search, and says which of them come too early.
    """
    first, last = low.astype(np.intp), high.astype(np.intp)
    while (searching := first < last).any():
        middle = np.where(searching, (first + last) // 2, 0)
        is_early = is_before(middle)
        first = np.where(searching & is_early, middle + 1, first)
        last = np.where(searching & ~is_early, middle, last)
    return first


def find_texts(ordered: pa.Array, within: slice, texts: pa.Array) -> tuple[Numbers, Mask]:
    """Where each text belongs in a run of a column that is sorted there, and whether it is at that place."""
    low, high = np.full(len(texts), within.start), np.full(len(texts), within.stop)
    places = bisect(low, high, lambda tried: as_mask(pc.less(ordered.take(tried), texts)))
    if within.start == within.stop:
        return places, np.zeros(len(texts), bool)
    return places, as_mask(pc.equal(ordered.take(np.minimum(places, within.stop - 1)), texts))


def as_mask(flags: pa.Array | pa.ChunkedArray) -> Mask:
    mask: Mask = flags.to_numpy(zero_copy_only=False)
    return mask
