"""How central each node is. The scores mean what NetworkX's functions of the same names give.

How much is sampled depends on the graph and the time allowed, not on the clock, so a result can be repeated.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from hopline.core.arrays import Mask, Numbers
from hopline.core.limits import Deadline
from hopline.traversal.algorithms.network import CLOSER, Arcs, Network, breadth_first, in_seeded_order
from hopline.traversal.routes import Weights

if TYPE_CHECKING:
    from scipy.sparse import csr_array

DAMPING = 0.85
_MANY_ARCS = 500_000
# Steps (an arc or a node, looked at once) for each second allowed. They leave about half of the time unused.
_SEARCH_STEPS_A_SECOND = 75_000_000
# The library's call can't be interrupted, so it gets only what a machine several times slower would finish.
_BRANDES_STEPS_A_SECOND = 8_000_000
_STEPS_TO_START = 20_000
_TIME_TO_FINISH = 0.1
_SOLVING_FACTOR = 5
_CACHE_MISS_FACTOR = 4


class Scores(NamedTuple):
    values: Weights
    approximation: str | None = None
    """How the scores were estimated, where they aren't exact."""
    hurried: bool = False
    """A busy machine ran out of time before the sample was complete, so another run may differ."""


def degree(network: Network, deadline: Deadline) -> Scores:
    """The edges that may be followed from each node, each at its weight. A self-loop followed both ways is two."""
    ends = ((network.source, network.along), (network.target, network.against))
    counts = (np.bincount(end, network.weights * followed, network.size) for end, followed in ends)
    return Scores(np.add(*counts).astype(np.float64))


def pagerank(network: Network, deadline: Deadline) -> Scores:
    """Sums what a unit at each node passes on in one hop, two, and so on.

    What reaches a dead end would be shared evenly, which only scales the sum, so it is left to drain away.
    """
    from scipy.sparse import coo_array

    arcs, total = network.arcs(), np.ones(network.size)
    arcs = arcs if arcs.weights.all() else arcs.only(np.flatnonzero(arcs.weights))
    leaving = np.bincount(arcs.tail, arcs.weights, network.size)
    share = np.divide(DAMPING, leaving, out=np.zeros(network.size), where=leaving > 0)
    tolerance = (1e-5 if len(arcs.tail) > _MANY_ARCS else 1e-14) * (1 - DAMPING) ** 2 * network.size
    active, moving = np.arange(network.size), np.ones(network.size)
    while len(active):
        spread = coo_array((arcs.weights, (arcs.head, arcs.tail)), shape=(len(active),) * 2)
        gained = np.zeros(len(active))
        while 2 * np.count_nonzero(moving) > len(active):
            deadline.check()
            before, moving = moving, np.atleast_1d(spread @ (moving * share))
            gained += moving
            # Once the mass shrinks by one factor everywhere, the hops to come are a geometric series.
            factor = moving.sum() / before.sum()
            if np.abs(moving - factor * before).sum() <= tolerance:
                gained += moving * (factor / (1 - factor))
                moving[:] = 0
        total[active] += gained
        # A node that a hop brings nothing never gets more. In a graph of dependencies that is soon most of them.
        kept = moving > 0
        active, moving, share, arcs = active[kept], moving[kept], share[kept], _leaving(arcs, kept)
    return Scores(total / total.sum())


def _leaving(arcs: Arcs, kept: Mask) -> Arcs:
    """The arcs out of the kept nodes, which lead only to kept nodes, with those numbered afresh."""
    tail, head, weights = arcs.only(np.flatnonzero(kept.take(arcs.tail)))
    place = kept.cumsum(dtype=np.int32) - 1
    return Arcs(place.take(tail), place.take(head), weights)


def harmonic(network: Network, deadline: Deadline) -> Scores:
    """The sum of 1 / hops from every other node."""
    matrix, scores = network.matrix(), np.zeros(network.size)
    fanout = np.diff(matrix.indptr)

    def add_from(start: int) -> int:
        order, hops = breadth_first(matrix, start)
        scores[order[1:]] += 1 / hops[1:]
        return int(fanout.take(order).sum()) + 8 * len(order) + _STEPS_TO_START

    return _from_each_start(matrix, scores, add_from, deadline)


def betweenness(network: Network, deadline: Deadline) -> Scores:
    """The share of shortest routes between other nodes that pass through each."""
    matrix, size = network.matrix(), network.size
    if size * matrix.nnz + size**2 // 2 <= _BRANDES_STEPS_A_SECOND * deadline.seconds:
        return Scores(_exact_betweenness(matrix))
    scores = np.zeros(size)

    def add_from(start: int) -> int:
        order, hops = breadth_first(matrix, start)
        reached = matrix[order]
        scores[order[1:]] += _dependence(reached, order, hops)[1:] / max(1, (size - 1) * (size - 2))
        return int(_SOLVING_FACTOR * (reached.nnz + 8 * len(order) + 3 * _STEPS_TO_START))

    return _from_each_start(matrix, scores, add_from, deadline)


def _exact_betweenness(matrix: csr_array) -> Weights:
    import rustworkx

    graph: rustworkx.PyDiGraph[Any, Any] = rustworkx.PyDiGraph()
    graph.add_nodes_from(range(matrix.shape[0]))
    graph.extend_from_edge_list(list(zip(*(end.tolist() for end in matrix.tocoo().coords), strict=True)))
    found = rustworkx.digraph_betweenness_centrality(graph)
    return np.array([found[node] for node in range(matrix.shape[0])], np.float64)


def _dependence(reached: csr_array, order: np.ndarray, hops: np.ndarray) -> Weights:
    """Brandes's sums for one start. In breadth-first order, each of its two passes is a triangular system."""
    from scipy.sparse import csr_array
    from scipy.sparse.linalg import spsolve_triangular

    size, position = len(order), np.empty(reached.shape[1], np.int32)
    position[order] = np.arange(size, dtype=np.int32)
    tail, head = (
        np.arange(size, dtype=np.int32).repeat(np.diff(reached.indptr)),
        position.take(reached.indices),
    )
    onward = hops.take(head) > hops.take(tail)
    diagonal = np.arange(size, dtype=np.int32)
    ends = (np.concatenate([diagonal, tail[onward]]), np.concatenate([diagonal, head[onward]]))
    system = csr_array((np.where(ends[0] == ends[1], 1.0, -1.0), ends), shape=(size, size))
    routes = spsolve_triangular(system.T, (hops == 0).astype(float), lower=True, unit_diagonal=True)
    # In a large grid the number of routes overflows, and those nodes get nothing from this start.
    with np.errstate(invalid="ignore"):
        shares = spsolve_triangular(system, 1 / routes, lower=False, unit_diagonal=True)
        dependence: Weights = np.nan_to_num(routes * (shares - 1 / routes), posinf=0)
    return dependence


def _from_each_start(
    matrix: csr_array, scores: Weights, add_from: Callable[[int], int], deadline: Deadline
) -> Scores:
    """Adds to the scores from one start after another, in a seeded order, until the steps are spent."""
    starts = np.flatnonzero(np.diff(matrix.indptr))
    left = _SEARCH_STEPS_A_SECOND * deadline.seconds / (_CACHE_MISS_FACTOR if matrix.nnz > _MANY_ARCS else 1)
    left -= matrix.nnz * 2
    for done, start in enumerate(in_seeded_order(starts).tolist()):
        if done and (left <= 0 or deadline.remaining < _TIME_TO_FINISH * deadline.seconds):
            how = f"Estimated from the routes that start at {done:,} of {len(starts):,} entities. {CLOSER}"
            return Scores(scores * (len(starts) / done), how, hurried=left > 0)
        left -= add_from(start) + len(scores) // 8
    return Scores(scores)


def best_first(scores: Weights, offset: int, limit: int) -> tuple[Numbers, Weights]:
    """A page of positions, highest score first, and those scores rounded. Equal ones keep their order."""
    most = offset + limit
    floor = np.partition(scores, -most)[-most] * (1 - 1e-6) if most < len(scores) else 0
    places = np.flatnonzero(scores >= floor)
    shown = rounded(scores[places])
    order = np.argsort(-shown, kind="stable")[offset:most]
    return places[order], shown[order]


def rounded(scores: Weights) -> Weights:
    """To eight significant digits, so that the order in which floats were added can't part two equals.

    Rounding to eleven first settles a score such as 1/2048, which lies exactly between two results.
    """
    places = 7 - np.floor(np.log10(np.where(scores > 1e-200, scores, 1)))
    digits = np.rint(np.rint(scores * 10 ** (places + 3)) / 1000)
    exact: Weights = np.where(places < 0, digits * 10**-places, digits / 10**places)
    return exact
