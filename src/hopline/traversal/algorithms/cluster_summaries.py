"""Clusters with what there is to say about each, kept for as long as the graph and the view stay the same."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from hopline.core.arrays import Numbers
from hopline.core.limits import DEEPEST, Deadline
from hopline.engines.reader import Move, Reader
from hopline.traversal.algorithms import partition
from hopline.traversal.algorithms.network import Arcs, Network, bounds, read_network, summed
from hopline.traversal.paths import Hop
from hopline.traversal.view import View

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Method = Literal["communities", "weak", "strong"]

_METHODS: dict[Method, Callable[[Network, Deadline], partition.Partition]] = {
    "communities": partition.communities,
    "weak": partition.weak,
    "strong": partition.strong,
}
_MOST_CENTRAL = 5
_MOST_LABELS = 4
_MOST_LINKS = 3


@dataclass(frozen=True)
class Clusters:
    nodes: Numbers
    """The reader's numbers, in id order. The other arrays are by position in this one."""
    partition: partition.Partition
    sizes: Numbers
    starts: Numbers
    by_cluster: Numbers
    """Each cluster's members from its `start`, most central first."""
    inner_degree: Numbers
    between: csr_array
    """How many edges join each pair of clusters, either way round."""
    inside: Network | None
    """The edges within clusters, where a cycle may be asked for."""

    def members(self, cluster: int) -> Numbers:
        return self.by_cluster[self.starts[cluster] :][: self.sizes[cluster]]

    def summary(self, view: View, cluster: int) -> dict[str, Any]:
        """Its size, main labels, central members and strongest links. Clusters are shown counted from one."""
        members = self.nodes[self.members(cluster)]
        central = view.reader.identify(members[:_MOST_CENTRAL])
        row = slice(*self.between.indptr[cluster : cluster + 2])
        others, edges = self.between.indices[row], self.between.data[row]
        strongest = np.lexsort((others, -edges))[:_MOST_LINKS]
        return {
            "cluster": cluster + 1,
            "size": len(members),
            "labels": _main_labels(view, members),
            "central": [ref.name for ref in central],
            "links": [{"cluster": int(others[at]) + 1, "edges": int(edges[at])} for at in strongest],
        }

    def cycles(self, reader: Reader, clusters: list[int]) -> list[list[Hop]]:
        """For each strong component, a shortest cycle through its most central member, unless it is very long."""
        if self.inside is None:
            return [[] for _ in clusters]
        matrix = self.inside.matrix()
        rounds = [_cycle(matrix, np.sort(members := self.members(each)), members[0]) for each in clusters]
        tails = np.array([stop for stops in rounds for stop in stops[:-1]], np.int32)
        heads = np.array([stop for stops in rounds for stop in stops[1:]], np.int32)
        hops = iter(self.inside.hops(reader, tails, heads))
        chains = [[next(hops) for _ in stops[1:]] for stops in rounds]
        # There and back along one undirected edge shows nothing.
        return [chain if len({hop.edge for hop in chain}) == len(chain) else [] for chain in chains]


def clusters_of(view: View, method: Method, move: Move, weight: str | None) -> Clusters:
    def compute() -> Clusters:
        network = read_network(view, move, weight)
        return _summarised(network, _METHODS[method](network, view.deadline), keep_edges=method == "strong")

    return view.reader.cache.get(("clusters", method, move, weight, *bounds(view)), compute)


def _summarised(network: Network, found: partition.Partition, *, keep_edges: bool) -> Clusters:
    source, target = found.cluster.take(network.source), found.cluster.take(network.target)
    within = source == target
    inner = np.add(
        *(np.bincount(end[within], minlength=network.size) for end in (network.source, network.target))
    )
    sizes = np.bincount(found.cluster)
    crossing = summed(Arcs(source[~within], target[~within], np.ones(len(within) - within.sum())), len(sizes))
    return Clusters(
        nodes=network.nodes,
        partition=found,
        sizes=sizes,
        starts=sizes.cumsum() - sizes,
        by_cluster=np.argsort(found.cluster * (inner.max(initial=0) + 1) - inner, kind="stable"),
        inner_degree=inner,
        between=(crossing + crossing.T).tocsr(),
        inside=network.only(within) if keep_edges else None,
    )


def _main_labels(view: View, members: Numbers) -> dict[str, int]:
    if len(members) <= 50 * len(view.schema.labels):
        counts = Counter(ref.label for ref in view.reader.identify(members))
    else:
        counts = Counter({label: len(view.reader.with_label(members, label)) for label in view.schema.labels})
    return dict(sorted((+counts).items(), key=lambda pair: (-pair[1], pair[0]))[:_MOST_LABELS])


def _cycle(matrix: csr_array, members: Numbers, centre: int) -> list[int]:
    from scipy.sparse.csgraph import breadth_first_order

    inner, start = matrix[members][:, members], int(members.searchsorted(centre))
    order, parents = breadth_first_order(inner, start)
    tails, heads = inner.tocoo().coords
    closing = tails[(heads == start) & ((tails != start) | (len(members) == 1))]
    if not len(closing):
        return []
    stops = [start, order[np.isin(order, closing)][0]]
    while stops[-1] != start and len(stops) <= DEEPEST:
        stops.append(parents[stops[-1]])
    cycle: list[int] = members[stops[::-1]].tolist()
    return cycle if stops[-1] == start else []
