"""How many other nodes reach each node, for all nodes at once."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from hopline.core.arrays import Numbers
from hopline.core.limits import Deadline
from hopline.traversal.algorithms.network import CLOSER, Network, in_seeded_order

_BITS = 64
_STEPS_A_SECOND = 30_000_000
_STEPS_TO_START = 5_000


class Reach(NamedTuple):
    total: Numbers
    direct: Numbers
    goes_further: bool
    """Whether more hops would have found more."""
    approximation: str | None = None


def reach(network: Network, depth: int, deadline: Deadline) -> Reach:
    """Sixty-four starts at a time each own a bit of a word, and every hop passes the words along the arcs."""
    arcs = network.only(network.source != network.target).matrix()
    into, starts = arcs.T.tocsr(), in_seeded_order(np.flatnonzero(np.diff(arcs.indptr)))
    direct = np.diff(into.indptr).astype(np.intp)
    heads, tails = np.flatnonzero(direct), into.indices.astype(np.intp)
    firsts = into.indptr[heads]
    total, goes_further, spent = np.zeros(network.size, np.intp), False, 0
    for done in range(0, len(starts), _BITS):
        if done and spent * (done + _BITS) / done > _STEPS_A_SECOND * deadline.seconds:
            how = (
                f"Estimated from {done:,} of the {len(starts):,} entities that depend on something. {CLOSER}"
            )
            estimate = np.rint(total * (len(starts) / done)).astype(np.intp)
            return Reach(estimate.clip(direct, network.size - 1), direct, goes_further, how)
        batch, words = starts[done : done + _BITS], np.zeros(network.size, np.uint64)
        words[batch] = np.uint64(1) << np.arange(len(batch), dtype=np.uint64)
        for hops in range(depth + 1):
            deadline.check()
            spent += len(tails) + len(heads) + _STEPS_TO_START
            before = words.take(heads)
            after = before | np.bitwise_or.reduceat(words.take(tails), firsts)
            if np.array_equal(before, after):
                break
            if hops == depth:
                goes_further = True
            else:
                words[heads] = after
        total += np.bitwise_count(words)
        total[batch] -= 1
    return Reach(total, direct, goes_further)
