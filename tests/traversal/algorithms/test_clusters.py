import random
from collections import Counter

import networkx as nx
import pytest

import hopline
from hopline.traversal.algorithms import cluster_summaries, partition
from tests.support.graphs import edge, in_memory, node, source, store, write
from tests.support.random_graphs import as_networkx, random_graph, stops_of


def groups(graph, **arguments):
    """Each cluster's row, and its members."""
    rows = graph.call("clusters", limit=1000, **arguments).rows
    members = (graph.call("clusters", entity=row["id"], limit=1000, **arguments).rows for row in rows)
    return [
        (row, frozenset(member["id"] for member in each)) for row, each in zip(rows, members, strict=True)
    ]


def planted(seed=3):
    oracle = nx.relabel_nodes(nx.planted_partition_graph(5, 20, 0.6, 0.01, seed=seed), "n{}".format)
    expected = {frozenset(f"Service:n{20 * group + n}" for n in range(20)) for group in range(5)}
    return [edge(*ends) for ends in oracle.edges], expected


@pytest.mark.parametrize("seed", range(8))
def test_components_agree_with_networkx(seed):
    facts = random_graph(seed, size=30, density=0.7 + seed / 6)
    graph, oracle = in_memory(*facts), as_networkx(*facts)
    weak = [members for _, members in groups(graph, method="weak")]
    assert weak == sorted(nx.weakly_connected_components(oracle), key=lambda each: (-len(each), min(each)))
    strong = groups(graph, method="strong")
    assert {members for _, members in strong} == {
        frozenset(each) for each in nx.strongly_connected_components(oracle) if len(each) > 1
    }
    for row, members in strong:
        stops = stops_of(row["path"], row["id"], oracle)
        assert [hop["source_id"] for hop in row["path"]] == stops[:-1]
        closing = members.intersection(oracle.predecessors(row["id"])) - {row["id"]}
        assert stops[-1] == row["id"]
        assert row["hops"] == 1 + min(nx.shortest_path_length(oracle, row["id"], last) for last in closing)


@pytest.mark.parametrize("seed", range(5))
def test_communities_are_as_good_as_louvain_and_their_summaries_are_true(seed):
    facts = random_graph(seed, size=40)
    graph, oracle = in_memory(*facts), as_networkx(*facts)
    found = groups(graph)
    number = {member: row["cluster"] for row, members in found for member in members}
    for row, members in found:
        inner = oracle.subgraph(members).degree
        central = sorted(members, key=lambda member: (-inner[member], member))[:5]
        ends = [(number[one], number[other]) for one, other in oracle.edges()]
        links = Counter(sum(pair) - row["cluster"] for pair in ends if pair.count(row["cluster"]) == 1)
        assert (row["id"], row["size"]) == (central[0], len(members))
        assert row["central"] == [oracle.nodes[member]["name"] for member in central]
        assert row["labels"] == Counter(member.partition(":")[0] for member in members)
        strongest = sorted(links.items(), key=lambda link: (-link[1], link[0]))[:3]
        assert [(link["cluster"], link["edges"]) for link in row["links"]] == strongest

    plain = nx.MultiGraph()
    plain.add_nodes_from(oracle)
    plain.add_edges_from((one, other) for one, other in oracle.edges() if one != other)
    modularity = nx.community.modularity(plain, [members for _, members in found])
    assert graph.call("clusters").values["modularity"] == pytest.approx(modularity, abs=1e-4)
    assert (
        modularity >= nx.community.modularity(plain, nx.community.louvain_communities(plain, seed=0)) - 0.02
    )


def test_planted_communities_are_found_whatever_the_order_of_loading():
    edges, expected = planted()
    found = groups(in_memory(edges=edges))
    assert {members for _, members in found} == expected
    assert groups(in_memory(edges=random.Random(0).sample(edges, len(edges)))) == found


def test_a_large_graph_is_divided_from_its_core_and_says_so(monkeypatch):
    monkeypatch.setattr(partition, "_LEIDEN_EDGES_A_SECOND", 100)
    edges, expected = planted()
    graph = in_memory([node("alone")], [*edges, edge("far", "away")])
    result = graph.call("clusters")
    assert result.values["approximate"]
    assert "best-connected" in result.message
    *large, pair, single = (members for _, members in groups(graph))
    assert (pair, single) == ({"Service:far", "Service:away"}, {"Service:alone"})
    assert sum(max(len(members & group) for group in expected) for members in large) >= 90


def test_a_filter_keeps_the_communities_that_hold_a_match():
    with hopline.connect("demo:accounts") as graph:
        everything = graph.call("clusters")
        at_risk = graph.call("clusters", label="Account", where={"risk": "high"})
        assert graph.call("clusters", label="Account", where={"risk": "unheard of"}).outcome == "not_in_graph"
    assert at_risk.total < everything.total
    assert sorted(name for row in at_risk.rows for name in row["matches"]) == ["Acme", "Hooli", "Initech"]


def test_a_partition_is_kept_until_the_graph_changes(tmp_path, monkeypatch):
    runs = []
    monkeypatch.setitem(
        cluster_summaries._METHODS, "weak", lambda *given: runs.append(1) or partition.weak(*given)
    )
    with store(tmp_path, edges=[edge("a", "b"), edge("c", "d")]) as graph:
        assert [graph.call("clusters", method="weak", limit=limit).total for limit in (1, 2)] == [2, 2]
        assert len(runs) == 1
        write(graph, source([edge("b", "c")], "more"))
        assert graph.call("clusters", method="weak").total == 1


def test_no_cycle_is_an_answer_and_a_self_loop_shows_when_asked_for():
    graph = in_memory(edges=[edge("a", "b"), edge("b", "b")])
    result = graph.call("clusters", method="strong")
    assert (result.outcome, result.total, result.values["clusters"]) == ("answered", 0, 2)
    assert [row["hops"] for row in graph.call("clusters", method="strong", min_size=1).rows] == [0, 1]
