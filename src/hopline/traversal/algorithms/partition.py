"""Ways to divide a network: connected components, and communities."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from hopline.core.arrays import Numbers
from hopline.core.limits import Deadline
from hopline.traversal.algorithms.network import CLOSER, Arcs, Network, summed

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_LEIDEN_EDGES_A_SECOND = 60_000
_FEW_EDGES = 20_000


class Partition(NamedTuple):
    cluster: Numbers
    """Each node's cluster. They are numbered from zero, largest first, and then by their lowest id."""
    modularity: float | None = None
    approximation: str | None = None


def weak(network: Network, deadline: Deadline) -> Partition:
    return _components(network, "weak")


def strong(network: Network, deadline: Deadline) -> Partition:
    return _components(network, "strong")


def _components(network: Network, connection: str) -> Partition:
    from scipy.sparse.csgraph import connected_components

    return Partition(_by_size(connected_components(network.matrix(), connection=connection)[1]))


def communities(network: Network, deadline: Deadline) -> Partition:
    """Leiden's method on modularity, with arrows and self-loops ignored."""
    kept = network.only((network.source != network.target) & (network.weights > 0))
    one_way = summed(Arcs(kept.source, kept.target, kept.weights), network.size)
    matrix = (one_way + one_way.T).tocsr()
    if not matrix.nnz:
        return Partition(np.arange(network.size))
    deadline.check()
    most, how = int(_LEIDEN_EDGES_A_SECOND * deadline.seconds), None
    if matrix.nnz // 2 <= most:
        cluster = _leiden(matrix)
    else:
        core = _best_connected(matrix, most // 2)
        cluster = _spread(matrix, core, _leiden(matrix[core][:, core]), deadline)
        how = f"Found among the {len(core):,} best-connected entities; others joined a nearest one. {CLOSER}"
    cluster = _by_size(cluster)
    return Partition(cluster, _modularity(kept, cluster), how)


def _leiden(matrix: csr_array) -> Numbers:
    from graspologic_native import leiden_csr

    size = matrix.shape[0]
    if not matrix.nnz:
        return np.arange(size)
    matrix.sort_indices()
    effort = {"iterations": 3, "trials": 3} if matrix.nnz // 2 <= _FEW_EDGES else {}
    indptr, indices = matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32)
    _, found = leiden_csr(indptr, indices, matrix.data, size, seed=1, **effort)
    return np.array([found.get(node, size + node) for node in range(size)], np.intp)


def _best_connected(matrix: csr_array, most_edges: int) -> Numbers:
    """The nodes with the most neighbours, as many as have this many edges among them."""
    size, fanout = matrix.shape[0], np.diff(matrix.indptr)
    order = np.argsort(-fanout, kind="stable")
    rank = np.empty(size, np.int32)
    rank[order] = np.arange(size, dtype=np.int32)
    joins_at = np.maximum(rank.repeat(fanout), rank.take(matrix.indices))
    count = np.bincount(joins_at, minlength=size).cumsum().searchsorted(2 * most_edges, side="right")
    return np.sort(order[: max(1, count)])


def _spread(matrix: csr_array, core: Numbers, found: Numbers, deadline: Deadline) -> Numbers:
    """Gives each node the community of a nearest node of the core. A component with none is one community."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import breadth_first_order, connected_components

    deadline.check()
    size = matrix.shape[0]
    # One more node, which points at the whole core, makes this a single search.
    indices = np.concatenate([matrix.indices, core.astype(matrix.indices.dtype)])
    indptr = np.append(matrix.indptr, len(indices)).astype(indices.dtype)
    above = breadth_first_order(csr_array((np.ones(len(indices)), indices, indptr), (size + 1,) * 2), size)[
        1
    ][:size]
    apart = np.flatnonzero(above < 0)
    above[core], above[apart] = core, apart
    while not np.array_equal(further := above.take(above), above):
        above = further
    cluster = np.empty(size, np.intp)
    cluster[core] = found
    cluster[apart] = found.max() + 1 + connected_components(matrix[apart][:, apart])[1]
    spread: Numbers = cluster.take(above)
    return spread


def _modularity(network: Network, cluster: Numbers) -> float:
    source, target, total = cluster.take(network.source), cluster.take(network.target), network.weights.sum()
    strength = sum(np.bincount(end, network.weights, len(cluster)) for end in (source, target))
    inside = network.weights[source == target].sum()
    return round(float(inside / total - np.square(strength / (2 * total)).sum()), 4)


def _by_size(cluster: Numbers) -> Numbers:
    sizes = np.bincount(cluster)
    first = np.full(len(sizes), len(cluster))
    np.minimum.at(first, cluster, np.arange(len(cluster)))
    number = np.empty(len(sizes), np.intp)
    number[np.lexsort((first, -sizes))] = np.arange(len(sizes))
    return number.take(cluster)
