"""Which nodes or edges belong with which row or group, as arrays. No pair is ever there twice."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from hopline.core.arrays import NONE, Mask, Numbers, among, distinct
from hopline.core.errors import Refusal
from hopline.core.limits import Deadline
from hopline.engines.embedded.index.adjacency import positions

MOST_PAIRS = 20_000_000

_OWNER_BITS = 26
_OWNER_MASK = 2**_OWNER_BITS - 1
_FEW = 10_000


def is_dense(values: Numbers) -> bool:
    """Whether a table with an entry for every value up to the highest is cheaper than sorting or searching."""
    return len(values) >= _FEW and int(values.max()) < 16 * len(values)


def each_once(values: Numbers) -> Numbers:
    """Ascending."""
    if not is_dense(values):
        return distinct(values)
    present = np.zeros(values.max() + 1, bool)
    present[values] = True
    return np.flatnonzero(present)


class Pairs(NamedTuple):
    """Ascending by item, then by owner. An owner is the position of a row or a group."""

    owners: Numbers
    items: Numbers

    @staticmethod
    def of(owners: Numbers, items: Numbers) -> Pairs:
        bits = int(owners.max(initial=0)).bit_length()
        packed = each_once(items << bits | owners)
        return Pairs(packed & (2**bits - 1), packed >> bits)

    @staticmethod
    def each(items: Numbers) -> Pairs:
        """Every item as the only one of its own owner."""
        return Pairs.of(np.arange(len(items)), items)

    def where(self, kept: Mask) -> Pairs:
        return Pairs(self.owners[kept], self.items[kept])

    def among(self, items: Numbers) -> Pairs:
        return self.where(np.isin(self.items, items))

    def shared_with(self, other: Pairs) -> Pairs:
        return _unpacked(np.intersect1d(_packed(*self), _packed(*other), assume_unique=True))

    def through(self, keys: Numbers, values: Numbers) -> Pairs:
        """Each item replaced by the values whose key it is."""
        if not is_dense(keys):
            first = self.items.searchsorted(keys)
            counts = self.items.searchsorted(keys, "right") - first
        else:
            sizes = np.bincount(self.items, minlength=int(keys.max()) + 1)
            first, counts = (sizes.cumsum() - sizes).take(keys), sizes.take(keys)
        _check_size(int(counts.sum()))
        return Pairs.of(self.owners.take(positions(first, counts)), values.repeat(counts))

    def spread(self, origin: Numbers, reached: Numbers, fewest: int, most: int, deadline: Deadline) -> Pairs:
        """Each node replaced by those that a range of hops over these edges leads to."""
        if fewest == most == 1:
            return self.through(origin, reached)
        frontier, found = self, _packed(*self) if fewest <= 0 else NONE
        for hops in range(1, most + 1):
            deadline.check()
            frontier = frontier.through(origin, reached)
            if hops >= fewest:
                fresh = _packed(*frontier)
                if len(found):
                    fresh = fresh[~among(fresh, found)]
                frontier, found = _unpacked(fresh), np.sort(np.concatenate([found, fresh]), kind="stable")
                _check_size(len(found))
            if not len(frontier.items):
                break
        return _unpacked(found)


def _packed(owners: Numbers, items: Numbers) -> Numbers:
    return items << _OWNER_BITS | owners


def _unpacked(packed: Numbers) -> Pairs:
    return Pairs(packed & _OWNER_MASK, packed >> _OWNER_BITS)


def _check_size(pairs: int) -> None:
    if pairs > MOST_PAIRS:
        raise Refusal(
            f"That would pair rows or groups with more than {MOST_PAIRS:,} entities. "
            "Start from fewer, add a filter, or take fewer hops."
        )
