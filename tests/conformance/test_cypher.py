"""Raw Cypher gives the same values on every engine, and changes nothing even with no guard before it."""

from datetime import UTC, date, datetime

import pytest

from hopline.core.errors import OutOfTime, Refusal
from hopline.engines.servers.connection import Rejected
from tests.support.graphs import edge, in_memory, node, store
from tests.support.servers import ENGINES, timeless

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


def run(graph, text, timeout=20, max_rows=10, **parameters):
    return graph.owned_tenant("query").facts.query(text, parameters, timeout=timeout, max_rows=max_rows)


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
    engine = graph.owned_tenant("query").facts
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
