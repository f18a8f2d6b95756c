import random

import networkx as nx
import pytest

from tests.support.graphs import edge, in_memory
from tests.support.random_graphs import TYPES, as_networkx, random_graph


@pytest.mark.parametrize("heaviest", [False, True])
@pytest.mark.parametrize("seed", range(8))
def test_the_forest_agrees_with_networkx(seed, heaviest):
    nodes, edges = random_graph(seed, density=0.8 + seed / 4)
    oracle = nx.MultiGraph(list(as_networkx(nodes, edges).edges(data=True)))
    expected = (nx.maximum_spanning_tree if heaviest else nx.minimum_spanning_tree)(oracle)
    arguments = {"weight": "weight", "relations": list(TYPES), "heaviest": heaviest}
    result = in_memory(nodes, edges).call("backbone", **arguments)

    assert (result.total, result.values["total_weight"]) == (expected.size(), expected.size("weight"))
    assert sum(row["weight"] for row in result.rows) == result.values["total_weight"]
    forest = nx.MultiGraph()
    for row in result.rows:
        [hop] = row["path"]
        stored = as_networkx(nodes, edges)[hop["source_id"]][hop["target_id"]].values()
        assert (hop["type"], row["weight"]) in {(each["type"], each.get("weight", 1)) for each in stored}
        forest.add_edge(hop["source_id"], hop["target_id"])
    assert nx.is_forest(forest)
    assert result.values["trees"] == nx.number_connected_components(forest)
    shuffled = in_memory(nodes, random.Random(0).sample(edges, len(edges)))
    assert shuffled.call("backbone", **arguments).rows == result.rows


def test_a_self_loop_connects_nothing():
    assert in_memory(edges=[edge("a", "a")]).call("backbone").outcome == "not_in_graph"
