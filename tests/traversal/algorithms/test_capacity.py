import random
from fractions import Fraction

import networkx as nx
import pytest

from hopline.graph.internals import runtime_of
from hopline.traversal.algorithms import flow
from tests.support.graphs import edge, in_memory, node

CAPACITIES = {
    "whole": lambda chance: chance.randint(0, 9),
    "fractions": lambda chance: chance.random(),
    "past 32 bits": lambda chance: chance.randint(1, 10**12),
    "far apart": lambda chance: chance.random() * 10 ** chance.randint(-6, 12),
}


@pytest.mark.parametrize("kind", CAPACITIES)
@pytest.mark.parametrize("direction", ["out", "both"])
def test_the_flow_agrees_with_networkx_and_the_cut_is_one(kind, direction):
    answered = 0
    for seed in range(8):
        chance = random.Random(seed)
        links = [(*(f"n{chance.randrange(10)}" for _ in "ab"), CAPACITIES[kind](chance)) for _ in range(35)]
        oracle = nx.DiGraph()
        oracle.add_nodes_from(["n0", "n1"])
        for one, other, size in links:
            for ends in [(one, other), (other, one)][: 1 + (direction == "both")]:
                oracle.add_edge(
                    *ends, capacity=Fraction(size) + oracle.edges.get(ends, {"capacity": 0})["capacity"]
                )
        graph = in_memory(
            [node("n0"), node("n1")], [edge(one, other, capacity=size) for one, other, size in links]
        )
        result = graph.call("capacity", source="n0", target="n1", direction=direction)
        if not nx.has_path(oracle, "n0", "n1"):
            assert result.outcome == "not_in_graph"
            continue
        answered += 1
        assert result.values["flow"] == pytest.approx(
            float(nx.maximum_flow_value(oracle, "n0", "n1")), rel=1e-11
        )
        assert sum(row["capacity"] for row in result.rows) == pytest.approx(result.values["flow"])
        for row in result.rows:
            [hop] = row["path"]
            assert (hop["source"], hop["target"]) in {link[:2] for link in links}
            oracle.remove_edge(({hop["source"], hop["target"]} - {row["name"]}).pop(), row["name"])
        assert not nx.has_path(oracle, "n0", "n1")
    assert answered >= 5


def test_without_capacities_it_counts_independent_routes():
    graph = in_memory(edges=[edge(*ends) for ends in ("sa", "sa", "sb", "am", "am", "bm", "mt", "mt", "sx")])
    result = graph.call("capacity", source="s", target="t")
    assert result.values["flow"] == 2
    assert [(row["path"][0]["source"], row["name"], row["edges"]) for row in result.rows] == [("m", "t", 2)]
    assert (
        runtime_of(graph).toolbox().sentence(result)
        == "The graph has 2 independent routes from s to t, limited by m → t."
    )
    assert graph.call("capacity", source="t", target="s").outcome == "not_in_graph"
    assert graph.call("capacity", source="s", target="S").outcome == "refused"


def test_a_type_with_no_capacity_is_no_short_cut():
    graph = in_memory(edges=[edge("s", "t", "LINK", capacity=5), edge("s", "t", "KNOWS")])
    assert graph.call("capacity", source="s", target="t").values["flow"] == 5


def test_a_large_graph_gives_a_lower_bound_and_says_so(monkeypatch):
    monkeypatch.setattr(flow, "_EDGES_A_SECOND", 1)
    graph = in_memory(edges=[edge(*ends) for ends in ("sa", "at", "sb", "bt", "sc", "cd", "de", "et")])
    result = graph.call("capacity", source="s", target="t")
    assert (result.values["flow"], result.values["approximate"]) == (2, True)
    assert "at least 2" in runtime_of(graph).toolbox().sentence(result)
