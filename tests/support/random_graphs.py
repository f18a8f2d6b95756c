"""Seeded graphs with cycles, self-loops, parallel edges, shared names and gaps in their properties."""

import random
from datetime import UTC, datetime, timedelta

import networkx as nx

from hopline.core.batches import Edge, Node

LABELS = ("Service", "Team", "Order")
TYPES = ("DEPENDS_ON", "OWNS", "CALLS")
WORDS = ("cart", "carts", "checkout", "kafka", "ledger", "mail", "search", "auth", "Billing", "édition")


def random_graph(seed, size=25, density=2.0):
    chance = random.Random(seed)

    def some(**values):
        return {name: value for name, value in values.items() if chance.random() < 0.8}

    nodes = [
        Node(
            chance.choice(LABELS),
            f"k{number}",
            f"{chance.choice(WORDS)}-{chance.randrange(size)}",
            some(
                tier=chance.randint(1, 3),
                customer=chance.choice(["acme", "birch"]),
                email=f"{chance.choice(WORDS)}@example.org",
                at=datetime(2026, 1, 1, tzinfo=UTC) + timedelta(days=chance.randrange(300)),
            ),
        )
        for number in range(size)
    ]
    edges = [
        Edge(
            chance.choice(nodes).end,
            chance.choice((*TYPES, "DEPENDS_ON")),
            chance.choice(nodes).end,
            some(weight=chance.randint(0, 6), confidential=chance.random() < 0.3),
        )
        for _ in range(int(size * density))
    ]
    return nodes, edges + chance.sample(edges, len(edges) // 10)


def id_of(end):
    return f"{end.label}:{end.key}"


def as_networkx(nodes, edges, types=TYPES):
    graph = nx.MultiDiGraph()
    graph.add_nodes_from((id_of(node), {"name": node.name}) for node in nodes)
    for edge in edges:
        if edge.type in types:
            graph.add_edge(id_of(edge.source), id_of(edge.target), type=edge.type, **edge.properties)
    return graph


def stops_of(path, start, graph):
    """The ids along a returned path, having checked that it is one chain of real edges."""
    stops = [start]
    for hop in path:
        parallel = graph.get_edge_data(hop["source_id"], hop["target_id"], default={})
        assert hop["type"] in {edge["type"] for edge in parallel.values()}
        assert (hop["source"], hop["target"]) == tuple(
            graph.nodes[hop[end]]["name"] for end in ("source_id", "target_id")
        )
        assert stops[-1] in (hop["source_id"], hop["target_id"])
        stops.append(hop["target_id"] if hop["source_id"] == stops[-1] else hop["source_id"])
    return stops
