"""Raw Cypher gives the same values on every engine, and changes nothing even with no guard before it."""

from datetime import UTC, date, datetime

import pytest

import hopline
from hopline.core.errors import OutOfTime, Refusal
from hopline.engines.servers.server_connection import Rejected
from hopline.graph.internals import runtime_of
from tests.support.cypher import assert_every_example_runs, estate
from tests.support.graphs import edge, in_memory, node, store, write
from tests.support.servers import ENGINES, NEO4J_ONLY, ON_BOLT, timeless

NODES = [node("a", "Cart", tier=1, since=date(2026, 1, 2)), node("b", tier=2), node("Odd`one:c")]
EDGES = [edge("a", "b", at=datetime(2026, 1, 2, 3, 4, 5, tzinfo=UTC)), edge("b", "Odd`one:c", "CALLS")]


@pytest.fixture(scope="module", params=ENGINES)
def graph(request, fresh_module_graph):
    with store(fresh_module_graph(request.param), NODES, EDGES) as graph:
        yield graph


@pytest.fixture(scope="module")
def reference():
    with in_memory(NODES, EDGES) as graph:
        yield graph


@pytest.mark.parametrize(
    ("query", "parameters"),
    [
        ("MATCH (n) RETURN count(n) AS nodes", {}),
        ("MATCH (n /* any */), () RETURN count(*) AS pairs", {}),
        ("MATCH (n) WHERE NOT (n)-->() OR n.tier = 1 RETURN n.name ORDER BY n.name", {}),
        ("MATCH (n) OPTIONAL MATCH (n)-[r]->() RETURN count(*), count(r)", {}),
        ("MATCH (a)-[*0..1]->(b) RETURN count(*)", {}),
        ("MATCH (n {name: 'b'}) RETURN *", {}),
        ("RETURN ['__key', 'a'] AS texts", {}),
        ("MATCH (n:Service) RETURN n ORDER BY n.tier", {}),
        ("MATCH (:Service)-[r:DEPENDS_ON]->() RETURN r, r.at", {}),
        ("MATCH p = (:Service {name: 'b'})<-[:DEPENDS_ON]-() RETURN p", {}),
        ("MATCH (n:`Odd``one`) RETURN n.name", {}),
        ("MATCH (n:Service) WHERE n.name = $name RETURN n.since, collect(n.tier) AS tiers", {"name": "Cart"}),
        ("RETURN $text AS text", {"text": '" RETURN 1 //\\'}),
    ],
)
def test_the_cypher_tool_agrees(graph, reference, query, parameters):
    found, expected = (
        timeless(each.call("cypher", query=query, parameters=parameters)) for each in (graph, reference)
    )
    assert found == expected
    assert found["rows"]


def test_a_bare_pattern_meets_no_record(reference):
    """The agreement above would also hold if every engine showed them."""
    assert reference.call("cypher", query="MATCH (n) WHERE NOT (n)--() RETURN count(n)").rows == [
        {"count(n)": 0}
    ]


def test_keys_on_a_server_are_the_users_own(server_url):
    query = "MATCH (n) WHERE 'tier' IN keys(n) AND n.tier = 2 RETURN size(keys(n)), keys(n)"
    with store(server_url, [node("b", tier=2, extra={"a": 1})]) as graph:
        [row] = graph.call("cypher", query=query).rows
    assert (row["size(keys(n))"], sorted(row["keys(n)"])) == (3, ["extra", "name", "tier"])


def test_every_example_runs_on_a_server(server_url):
    with hopline.connect(server_url) as graph:
        write(graph, estate())
        # Which nodes are sampled is up to the server, and two of them may have no path between them.
        assert_every_example_runs(graph, empty_forms=("neighbours", "absence", "reach", "path"))


def run(graph, text, timeout=20, max_rows=10, **parameters):
    return (
        runtime_of(graph)
        .owned_tenant("query")
        .facts.query(text, parameters, timeout=timeout, max_rows=max_rows)
    )


def test_a_date_is_bound_as_a_date(graph):
    found = run(graph, "MATCH (n:Service) WHERE n.since = $day RETURN n.name", day=date(2026, 1, 2))
    assert found.rows == [["Cart"]]


def test_rows_past_the_cap_are_reported(graph):
    found = run(graph, "UNWIND range(1, 50) AS i RETURN i", max_rows=3)
    assert (found.rows, found.truncated) == ([[1], [2], [3]], True)


@pytest.mark.parametrize(
    "text", ["MATCH (n:Service) SET n.tier = 9 RETURN n", "MATCH (n:Service) DETACH DELETE n"]
)
def test_the_engine_alone_keeps_no_write(graph, text):
    engine = runtime_of(graph).owned_tenant("query").facts
    with pytest.raises(Refusal):
        run(graph, text)
    if engine.dialect != "ladybug":
        # Below our parser too: the server refuses it, or its transaction is rolled back.
        try:
            engine._connections.reader.raw(text, {}, 20, 10)
        except Rejected as error:
            assert "refused" in str(error)  # noqa: PT017
    assert run(graph, "MATCH (n:Service) RETURN sum(n.tier)").rows == [[3]]


def test_a_slow_query_runs_out_of_time(graph):
    slow = "UNWIND range(1, 3000) AS a UNWIND range(1, 3000) AS b WITH a, b WHERE (a * b) % 7 = 9 RETURN count(*)"
    with pytest.raises(OutOfTime):
        run(graph, slow, timeout=0.01)


@ON_BOLT
@NEO4J_ONLY
def test_cypher_25_runs_on_bolt_whatever_the_default_language(bolt_server, fresh_graph):
    url, given = fresh_graph("bolt"), "0198c0de-0000-7000-8000-000000000001"
    [[versions]] = bolt_server.run(url, "CALL dbms.components() YIELD versions RETURN collect(versions[-1])")
    if "25" not in versions:
        pytest.skip("this release has only Cypher 5")
    with store(url, [node("a", vector=[1.0, 0.0]), node("b", vector=[0.0, 1.0])], [edge("a", "b")]) as graph:
        bolt_server.run(url, "CREATE VECTOR INDEX near FOR (n:Service) ON n.vector")
        bolt_server.run(url, "CALL db.awaitIndexes()")
        search = "SEARCH n IN (VECTOR INDEX near FOR [0.1, 0.9] LIMIT 1) SCORE AS score"
        for query, rows in {
            "MATCH (n) RETURN n NEXT RETURN count(n) AS x": [2],
            "UNWIND range(1, 5000) AS i RETURN i NEXT RETURN count(i) AS x": [5000],
            "WHEN false THEN RETURN 0 AS x ELSE MATCH (n) RETURN n.name AS x ORDER BY x": ["a", "b"],
            f"MATCH (n) {search} RETURN n.name AS x": ["b"],
            f"MATCH (n) WHERE n.name <> 'c' {search} RETURN n.name AS x": ["b"],
            "CYPHER 25 RETURN uuid($id) AS x": [given],
            "LET id = uuid($id) RETURN id IS :: UUID AS x": [True],
        }.items():
            result = graph.call("cypher", query=query, parameters={"id": given} if "$id" in query else {})
            assert result.rows == [{"x": value} for value in rows], (query, result.message)
