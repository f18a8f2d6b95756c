import random
from itertools import islice, pairwise

import networkx as nx
import pytest

from tests.support.graphs import in_memory
from tests.support.random_graphs import TYPES, as_networkx, id_of, random_graph, stops_of


# The large ones reach the code for wide frontiers, which works from the unvisited nodes backwards.
@pytest.mark.parametrize(
    ("seed", "size", "density"), [*((n, 30, 1 + n % 3) for n in range(20)), (1, 1500, 6), (2, 1500, 9)]
)
def test_impact(seed, size, density):
    nodes, edges = random_graph(seed, size, density)
    graph, chance = in_memory(nodes, edges), random.Random(seed)
    for _ in range(8):
        start, depth = id_of(chance.choice(nodes)), chance.randint(1, 8)
        direction, types = (
            chance.choice(["dependents", "dependencies"]),
            chance.sample(TYPES, chance.randint(1, 3)),
        )
        real = as_networkx(nodes, edges, types)
        walked = real.reverse(copy=False) if direction == "dependents" else real
        distances = nx.single_source_shortest_path_length(walked, start)
        expected = sorted(
            (hops, real.nodes[n]["name"], n) for n, hops in distances.items() if 0 < hops <= depth
        )
        offset = chance.choice([0, len(expected) // 2])

        result = graph.call(
            "impact", entity=start, depth=depth, direction=direction, relations=types, offset=offset
        )

        assert [(row["hops"], row["name"], row["id"]) for row in result.rows] == expected[
            offset : offset + 50
        ]
        assert (result.total, result.total_exact) == (len(expected), True)
        assert result.outcome == ("answered" if expected else "not_in_graph")
        beyond = "depth_limit" if max(distances.values()) > depth else None
        assert result.reason == ("row_limit" if len(expected) > offset + 50 else beyond)
        for row in result.rows:
            ends = (row["id"], start) if direction == "dependents" else (start, row["id"])
            stops = stops_of(row["path"], ends[0], real)
            assert (stops[-1], len(stops) - 1) == (ends[1], row["hops"])
            from_start = stops[::-1] if direction == "dependents" else stops
            for parent, child in pairwise(from_start):
                assert parent == min(
                    p for p in walked.pred[child] if distances.get(p) == distances[child] - 1
                )


def simple_graph(real, direction, weight):
    """The lightest edge between each pair, pointing the way that it may be walked."""
    simple = nx.DiGraph()
    simple.add_nodes_from(real)
    for a, b, data in real.edges(data=True):
        cost = data.get(weight, 1)
        for pair in {"out": [(a, b)], "in": [(b, a)], "both": [(a, b), (b, a)]}[direction]:
            simple.add_edge(*pair, cost=min(cost, simple.get_edge_data(*pair, {"cost": cost})["cost"]))
    return simple


@pytest.mark.parametrize("seed", range(30))
def test_routes_are_the_best_of_all_simple_paths(seed):
    nodes, edges = random_graph(seed, size=12, density=1.8)
    graph, chance, real = in_memory(nodes, edges), random.Random(seed), as_networkx(nodes, edges)
    types = sorted({edge.type for edge in edges})
    for _ in range(8):
        source, target = map(id_of, chance.sample(nodes, 2))
        direction, weight = chance.choice(["out", "in", "both"]), chance.choice([None, "weight"])
        count, depth = chance.randint(1, 6), chance.choice([1, 2, 3, 5, 11])
        simple = simple_graph(real, direction, weight)
        every = nx.all_simple_paths(simple, source, target, cutoff=depth)
        expected = sorted((nx.path_weight(simple, stops, "cost"), len(stops), stops) for stops in every)[
            :count
        ]

        arguments = {
            "direction": direction,
            "weight": weight,
            "count": count,
            "depth": depth,
            "relations": types,
        }
        result = graph.call("path", source=source, target=target, **arguments)

        assert [stops_of(row["path"], source, real) for row in result.rows] == [
            stops for *_, stops in expected
        ]
        assert [row.get("weight", row["hops"]) for row in result.rows] == [cost for cost, *_ in expected]
        if not expected:
            assert result.outcome == "not_in_graph"
            assert result.reason == "depth_limit" or not nx.has_path(simple, source, target)


@pytest.mark.parametrize("weight", [None, "weight"])
def test_routes_in_a_large_graph(weight):
    nodes, edges = random_graph(7, size=2000, density=5)
    graph, chance, real = in_memory(nodes, edges), random.Random(7), as_networkx(nodes, edges)
    simple = simple_graph(real, "out", weight)
    for _ in range(3):
        source, target = map(id_of, chance.sample(nodes, 2))
        best = islice(nx.shortest_simple_paths(simple, source, target, "cost"), 2)
        result = graph.call("path", source=source, target=target, direction="out", weight=weight, count=2)
        found = [nx.path_weight(simple, stops_of(row["path"], source, real), "cost") for row in result.rows]
        assert found == [nx.path_weight(simple, stops, "cost") for stops in best]
