"""The fewest and lightest edges that keep connected everything that is."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from hopline.core.arrays import first_of_each
from hopline.core.limits import Deadline
from hopline.traversal.algorithms.network import Arcs, Network


class Forest(NamedTuple):
    arcs: Arcs
    """Lightest first, and then by id, each from its lower id."""
    trees: int
    """Those with at least one edge."""


def spanning_forest(network: Network, deadline: Deadline) -> Forest:
    """Arrows are ignored. Of equal edges, the one between lower ids is taken, so there is only one answer."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import minimum_spanning_tree

    size, weights = network.size, network.weights
    low, high = np.minimum(network.source, network.target), np.maximum(network.source, network.target)
    pairs = low.astype(np.int64) << 32 | high
    order = pairs.argsort()
    first = np.flatnonzero(first_of_each(pairs[order]))
    weights = np.minimum.reduceat(weights[order], first) if len(first) else weights
    low, high = low[order[first]], high[order[first]]
    deadline.check()
    # Ranks stand in for weights: they have no ties, and no zero, which SciPy would take for a missing edge.
    by_rank, rank = weights.argsort(kind="stable"), np.empty(len(weights))
    rank[by_rank] = np.arange(1, len(weights) + 1)
    tree = minimum_spanning_tree(csr_array((rank, (low, high)), shape=(size, size)), overwrite=True)
    chosen = by_rank[np.sort(tree.data).astype(np.intp) - 1]
    joined = np.zeros(size, bool)
    joined[low[chosen]] = joined[high[chosen]] = True
    return Forest(Arcs(low[chosen], high[chosen], weights[chosen]), int(joined.sum()) - len(chosen))
