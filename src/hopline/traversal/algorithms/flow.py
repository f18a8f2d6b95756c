"""The most that can flow between two nodes, and the edges that limit it."""

from __future__ import annotations

from dataclasses import replace
from math import floor, fsum, log2
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from hopline.core.arrays import Mask
from hopline.core.limits import Deadline
from hopline.traversal.algorithms.network import CLOSER, Network, breadth_first

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_EDGES_A_SECOND = 200_000
_LARGEST_UNITS = 2**29
_NEGLIGIBLE = 1e-13


class Flow(NamedTuple):
    value: float
    cut: Network
    """The minimum cut nearest the source, with each edge marked only in the direction that it is full."""
    approximation: str | None = None


def maximum_flow(network: Network, source: int, target: int, deadline: Deadline) -> Flow | None:
    """None where no route leads from the source to the target."""
    matrix = network.matrix()
    detour = _hops_from(matrix, source) + _hops_from(matrix.T.tocsr(), target)
    if np.isinf(detour[source]):
        return None
    used, how = np.isfinite(detour), None
    network = network.only(used[network.source] & used[network.target])
    if len(network.edge) > (most := int(_EDGES_A_SECOND * deadline.seconds)):
        longest = np.maximum(detour[network.source], detour[network.target])
        limit = max(detour[source], np.partition(longest, most)[most] - 1)
        network = network.only(longest <= limit)
        how = f"A lower bound, from the entities on routes of up to {limit:.0f} hops. {CLOSER}"
    near = _source_side(network.matrix(), source, target, deadline)
    along = network.along & near[network.source] & ~near[network.target]
    against = network.against & near[network.target] & ~near[network.source]
    cut = replace(network, along=along, against=against).only(along | against)
    return Flow(fsum(cut.weights), cut, how)


def _hops_from(matrix: csr_array, start: int) -> np.ndarray:
    order, hops = breadth_first(matrix, start)
    found = np.full(matrix.shape[0], np.inf)
    found[order] = hops
    return found


def _source_side(capacity: csr_array, source: int, target: int, deadline: Deadline) -> Mask:
    """SciPy takes only 32-bit whole numbers, so each round pushes what the last left over, in finer units."""
    from scipy.sparse.csgraph import breadth_first_order
    from scipy.sparse.csgraph import maximum_flow as whole_flow

    spare, near = capacity, np.zeros(capacity.shape[0], bool)
    near[source] = True
    while (gap := _across(spare, near)) > max(_NEGLIGIBLE * _across(capacity, near), 1e-290):
        deadline.check()
        scale = 2.0 ** floor(log2(_LARGEST_UNITS / 2 / gap))
        units = spare.copy()
        units.data = np.floor(units.data.clip(0, 2 * gap) * scale).astype(np.int32)
        flow = whole_flow(units, source, target).flow
        spare, open_ = spare - flow / scale, (units - flow) > 0
        near = np.zeros_like(near)
        near[breadth_first_order(open_, source, return_predecessors=False)] = True
    return near


def _across(matrix: csr_array, near: Mask) -> float:
    return float((matrix @ (~near).astype(float))[near].sum())
