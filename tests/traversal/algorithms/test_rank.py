import random

import networkx as nx
import numpy as np
import pytest

import hopline
from hopline.traversal.algorithms import centrality
from tests.support.graphs import edge, in_memory, node
from tests.support.random_graphs import TYPES, as_networkx, random_graph

ORACLES = {
    "pagerank": lambda graph: nx.pagerank(graph, weight=None, tol=1e-13, max_iter=1000),
    "betweenness": lambda graph: nx.betweenness_centrality(nx.DiGraph(graph)),
    "harmonic": nx.harmonic_centrality,
    "degree": lambda graph: dict(graph.degree),
}


def scores(graph, **arguments):
    result = graph.call("rank", limit=1000, **arguments)
    ordered = [(-row["score"], row["id"]) for row in result.rows]
    assert ordered == sorted(ordered)
    return {row["id"]: row["score"] for row in result.rows}


@pytest.mark.parametrize("seed", range(12))
def test_every_method_agrees_with_networkx(seed):
    facts = random_graph(seed, size=30, density=1 + seed % 3)
    graph, oracle = in_memory(*facts), as_networkx(*facts)
    for method, expected in ORACLES.items():
        assert scores(graph, method=method) == pytest.approx(expected(oracle), rel=1e-7), method
    assert scores(graph, direction="in") == pytest.approx(ORACLES["pagerank"](oracle.reverse()), rel=1e-7)
    both = oracle.to_undirected()
    assert scores(graph, method="harmonic", direction="both") == pytest.approx(nx.harmonic_centrality(both))
    assert scores(graph, method="degree", direction="in") == dict(oracle.in_degree)
    named = {"weight": "weight", "relations": list(TYPES)}
    assert scores(graph, method="degree", **named) == dict(oracle.degree(weight="weight"))
    assert scores(graph, **named) == pytest.approx(nx.pagerank(oracle, tol=1e-13, max_iter=1000), rel=1e-7)


@pytest.mark.parametrize("seed", range(4))
def test_betweenness_start_by_start_is_exact_once_every_start_is_done(seed, monkeypatch):
    monkeypatch.setattr(centrality, "_BRANDES_STEPS_A_SECOND", 0)
    facts = random_graph(seed, size=30)
    expected = ORACLES["betweenness"](as_networkx(*facts))
    assert scores(in_memory(*facts), method="betweenness") == pytest.approx(expected, rel=1e-7, abs=1e-12)


@pytest.mark.parametrize(("method", "steps"), [("harmonic", 400_000), ("betweenness", 5_000_000)])
def test_an_estimate_says_so_is_close_and_is_the_same_whatever_the_order_of_loading(
    method, steps, monkeypatch
):
    monkeypatch.setattr(centrality, "_BRANDES_STEPS_A_SECOND", 0)
    monkeypatch.setattr(centrality, "_SEARCH_STEPS_A_SECOND", steps)
    oracle = nx.barabasi_albert_graph(200, 2, seed=1)
    edges = [edge(f"n{one}", f"n{other}") for one, other in oracle.edges]
    first, second = (
        in_memory(edges=each).call("rank", method=method, direction="both", limit=3)
        for each in (edges, random.Random(1).sample(edges, len(edges)))
    )
    assert first.rows == second.rows
    assert first.values["approximate"]
    assert first.message.startswith("Estimated from")
    exact = ORACLES[method](oracle)
    for row in first.rows:
        assert row["score"] == pytest.approx(exact[int(row["name"][1:])], rel=0.25)


def test_a_label_narrows_the_list_and_relations_narrow_the_graph():
    graph = in_memory(
        [node("alone"), node("Person:pat")],
        [edge("web", "db"), edge("job", "db"), edge("Team:core", "web", "OWNS")],
    )
    assert scores(graph, label="team") == {"Team:core": scores(graph)["Team:core"]}
    oracle = nx.DiGraph([("Service:web", "Service:db"), ("Service:job", "Service:db")])
    oracle.add_node("Service:alone")
    assert scores(graph, relations=["DEPENDS_ON"]) == pytest.approx(ORACLES["pagerank"](oracle))
    assert graph.call("rank", label="Person", relations=["DEPENDS_ON"]).outcome == "not_in_graph"


def test_an_undirected_edge_goes_both_ways():
    graph = in_memory(edges=[edge("a", "hub", undirected=True), edge("b", "hub", undirected=True)])
    assert scores(graph, method="betweenness") == {"Service:hub": 1, "Service:a": 0, "Service:b": 0}


def test_pages_continue_through_a_tie():
    graph = in_memory(edges=[edge(f"n{n}", f"n{(n + 1) % 9}") for n in range(9)])
    pages = [graph.call("rank", limit=4, offset=offset) for offset in (0, 4, 8)]
    assert [row["name"] for page in pages for row in page.rows] == [f"n{n}" for n in range(9)]
    assert [page.reason for page in pages] == ["row_limit", "row_limit", None]


def test_rounding_does_not_part_scores_that_differ_by_the_order_of_adding():
    on_the_boundary = 1 / 4096  # 0.000244140625 has nine digits, and the last is 5.
    nearby = np.nextafter(on_the_boundary, [0, 1])
    assert len(set(centrality.rounded(np.array([on_the_boundary, *nearby])))) == 1


def test_what_cannot_be_ranked_is_said():
    assert in_memory([node("a")]).call("rank").outcome == "not_in_graph"
    graph = in_memory(edges=[edge("a", "b", weight=-1, note="x")])
    assert "takes no weight" in graph.call("rank", method="harmonic", weight="weight").message
    assert "negative" in graph.call("rank", weight="weight").message
    assert "no property 'wieght'" in graph.call("rank", weight="wieght").message


def test_air_routes(corpus):
    with hopline.connect(sorted((corpus / "data/air-routes").glob("*.csv"))) as graph:
        top = graph.call("rank", relations=["route"], limit=4)
    assert [row["name"] for row in top.rows] == ["IST", "DFW", "ORD", "DEN"]
