"""Which nodes lie on every route from the starts to some other."""

from __future__ import annotations

from collections import defaultdict
from typing import Any

import numpy as np

from hopline.core.arrays import Numbers
from hopline.engines.reader import Links
from hopline.traversal.algorithms.network import Network

_ROOT = -1


class Dominators:
    """The dominator tree of the nodes that a walk reached. All its starts hang from one root."""

    def __init__(self, starts: Numbers, reached: Numbers, links: Links) -> None:
        """`reached` is nearest first, and `links` are edges from the starts and from those nodes."""
        import rustworkx

        nodes = [_ROOT, *starts.tolist(), *reached.tolist()]
        place = {node: at for at, node in enumerate(nodes)}
        ends = zip(links.origin.tolist(), links.reached.tolist(), strict=True)
        graph: rustworkx.PyDiGraph[Any, Any] = rustworkx.PyDiGraph()
        graph.add_nodes_from(nodes)
        graph.extend_from_edge_list([(0, at) for at in range(1, len(starts) + 1)])
        graph.extend_from_edge_list([(place[tail], place[head]) for tail, head in ends if head in place])
        self._above = {
            nodes[at]: nodes[above] for at, above in rustworkx.immediate_dominators(graph, 0).items()
        }
        self._below: dict[int, list[int]] = defaultdict(list)
        self._starts = {_ROOT, *starts.tolist()}
        self.behind: dict[int, int] = {}
        """For each node but the starts, how many others can be reached only through it, if any."""
        for node in reversed(reached.tolist()):
            if (above := self._above[node]) not in self._starts:
                self._below[above].append(node)
                self.behind[above] = self.behind.get(above, 0) + self.behind.get(node, 0) + 1

    def guarding(self, node: int) -> list[int]:
        """The nodes on every route to this one, from the starts' side."""
        found = []
        while (node := self._above[node]) not in self._starts:
            found.append(node)
        return found[::-1]

    def next_behind(self, node: int) -> list[int]:
        """The nodes whose last unavoidable stop is this one."""
        return self._below.get(node, [])


def entry_points(network: Network) -> Numbers:
    """The nodes that lead somewhere and that nothing leads to, and those of a cycle that nothing else leads to."""
    from scipy.sparse.csgraph import connected_components

    component = connected_components(network.matrix(), connection="strong")[1]
    tail, head, _ = network.arcs()
    entered, leads = np.zeros((2, network.size), bool)
    entered[component[head][component[tail] != component[head]]] = True
    leads[tail] = True
    return np.sort(network.nodes[leads & ~entered[component]])
