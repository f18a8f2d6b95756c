"""Ladybug matches by rules of its own. The translation must give openCypher's rows, found here by brute force."""

import random
from collections import Counter
from itertools import permutations

import networkx as nx
import pytest

from tests.support.graphs import edge, in_memory, node

NAMES = [f"n{number}" for number in range(14)]


@pytest.fixture(scope="module")
def network():
    chance = random.Random(4)
    network = nx.DiGraph()
    network.add_nodes_from((name, {"tier": chance.randint(1, 3)}) for name in NAMES)
    for pair in chance.sample(list(permutations(NAMES[:-1], 2)), 30):
        network.add_edge(*pair, cost=chance.randint(1, 9))
    return network


@pytest.fixture(scope="module")
def graph(network):
    nodes = [node(name, **values) for name, values in network.nodes(data=True)]
    with in_memory(nodes, [edge(*ends, **values) for *ends, values in network.edges(data=True)]) as graph:
        yield graph


def rows(graph, query):
    result = graph.call("cypher", query=query, limit=1_000)
    assert result.outcome in ("answered", "not_in_graph"), result.message
    assert not result.truncated
    return [tuple(row.values()) for row in result.rows]


def ends_of_trails(network, at, directions, used=()):
    """One end for each way of taking these steps, each `>`, `<` or `-`, that uses no edge twice."""
    if not directions:
        yield at
        return
    for source, target in network.edges:
        if (source, target) not in used:
            for direction, start, end in ((">", source, target), ("<", target, source)):
                if start == at and directions[0] in (direction, "-"):
                    yield from ends_of_trails(network, end, directions[1:], (*used, (source, target)))


@pytest.mark.parametrize(
    ("pattern", "shapes"),
    [
        ("(a)-->()<--(b)", ["><"]),
        ("(a)--()--(b)", ["--"]),
        ("(a)-[one:DEPENDS_ON]->(d), (b)-[:DEPENDS_ON]->(d)", ["><"]),
        ("(a)<-[]-()-[]->(b) WHERE a.tier < 9 OR b.tier < 9", ["<>"]),
        ("(a)-->()-->()-->(b)", [">>>"]),
        ("(a)-[:DEPENDS_ON*1..2]-(b)", ["-", "--"]),
        ("(a)-[r*3]-(b)", ["---"]),
        ("(a)-[*2..4]->(b)", [">>", ">>>", ">>>>"]),
    ],
)
def test_one_match_uses_no_edge_twice(graph, network, pattern, shapes):
    expected = Counter(
        (start, end) for start in NAMES for shape in shapes for end in ends_of_trails(network, start, shape)
    )
    found = rows(graph, f"MATCH {pattern} RETURN a.name, b.name, count(*)")
    assert {(start, end): count for start, end, count in found} == expected


def test_two_matches_may_share_an_edge(graph, network):
    expected = sum(degree**2 for _, degree in network.in_degree)
    assert rows(graph, "MATCH (a)-->(d) MATCH (b)-->(d) RETURN count(*)") == [(expected,)]


@pytest.mark.parametrize(
    ("condition", "dearest", "avoided"),
    [
        ("all(r IN relationships(p) WHERE r.cost < 7)", 6, []),
        ("none(r IN relationships(p) WHERE r.cost > 6)", 6, []),
        ("none(n IN nodes(p) WHERE n.name IN ['n3', 'n7'])", 9, ["n3", "n7"]),
        (
            "all(n IN nodes(p) WHERE n.name <> 'n3') AND all(r IN relationships(p) WHERE r.cost < 9)",
            8,
            ["n3"],
        ),
    ],
)
def test_a_shortest_path_is_the_shortest_that_meets_its_conditions(
    graph, network, condition, dearest, avoided
):
    dear = [(source, target) for source, target, cost in network.edges(data="cost") if cost > dearest]
    allowed = nx.restricted_view(network, avoided, dear)
    expected = {
        (start, end, length)
        for start, lengths in nx.all_pairs_shortest_path_length(allowed)
        for end, length in lengths.items()
        if length
    }
    assert any(length > nx.shortest_path_length(network, start, end) for start, end, length in expected)
    query = f"MATCH p = shortestPath((a)-[*..12]->(b)) WHERE a <> b AND {condition} RETURN a.name, b.name, length(p)"
    assert set(rows(graph, query)) == expected


def test_a_parameter_in_a_list_test_is_refused_with_a_form_that_works(graph, network):
    query = "MATCH p = (a)-->(b) WHERE all(n IN nodes(p) WHERE n.tier < {}) RETURN count(p) AS paths"
    refused = graph.call("cypher", query=query.format("$most"), parameters={"most": 3})
    assert "WITH $most AS most" in refused.message
    named = graph.call("cypher", query="WITH $most AS most " + query.format("most"), parameters={"most": 3})
    expected = sum(all(network.nodes[end]["tier"] < 3 for end in ends) for ends in network.edges)
    assert named.rows == [{"paths": expected}]


@pytest.mark.parametrize("hop", ["-[:DEPENDS_ON]->", "-[:DEPENDS_ON*1..2]->"])
def test_an_optional_path_is_null_where_there_is_none(graph, network, hop):
    query = f"MATCH (a:Service) OPTIONAL MATCH p = (a){hop}() RETURN a.name, p IS NULL, count(p) > 0"
    expected = {(name, not degree, bool(degree)) for name, degree in network.out_degree}
    assert set(rows(graph, query)) == expected


def test_what_an_optional_match_left_null_has_no_type_or_label(graph, network):
    query = "MATCH (a:Service) OPTIONAL MATCH (a)-[r:DEPENDS_ON]->(b) RETURN a.name, type(r), labels(b), b:Service"
    for name, *values in rows(graph, query):
        assert values == (["DEPENDS_ON", ["Service"], True] if network.out_degree(name) else [None] * 3)
