import pytest

from tests.support.graphs import in_memory

SERVICE, NEEDED = "MATCH (s:Service)", "(s)<-[:DEPENDS_ON]-()"


def column(graph, query):
    result = graph.call("cypher", query=query)
    assert result.outcome == "answered", result.message
    return [next(iter(row.values())) for row in result.rows]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("MATCH (n:Team) RETURN labels(n)", [["Team"]]),
        ("MATCH (n:Team) RETURN labels(n)[0]", ["Team"]),
        ("MATCH (n) WHERE 'Service' IN labels(n) RETURN count(n)", [4]),
        ("MATCH (n) WHERE labels(n) = 'Team' OR labels(n) = ['Order'] RETURN count(n)", [2]),
        ("MATCH (n) WHERE n:Team|Order OR n:`onto.Disease ``β``` RETURN count(n)", [3]),
        ("MATCH (n) WHERE n:Team:Order RETURN count(n)", [0]),
        ("MATCH (:Team)-[r]->() RETURN DISTINCT type(r)", ["OWNS"]),
        (f"{SERVICE} WHERE s.tier != 1 AND exists(s.region) RETURN s.name", ["valkey-cache"]),
        (f"{SERVICE} WHERE NOT exists({NEEDED}) RETURN count(s)", [2]),
        (f"{SERVICE} WHERE EXISTS {{ {NEEDED} }} RETURN count(s)", [2]),
        (f"{SERVICE} RETURN size({NEEDED}) AS n ORDER BY n", [0, 0, 1, 1]),
        (f"{SERVICE} WHERE COUNT {{ MATCH {NEEDED} }} = 0 RETURN count(s)", [2]),
        ("MATCH p = shortestPath((:Order)-[*..5]-(:Team)) RETURN length(p)", [2]),
        ("MATCH p = allShortestPaths((:Team)-[*]->(:Service {tier: 2})) RETURN length(p)", [2]),
        ("RETURN round(toFloat(head([7, 1])) / last([1, 4]))", [2]),
        ("MATCH (o:Order) RETURN o.at < datetime() AND date('2026-01-01') < date()", [True]),
        ("RETURN 'type(r) != size((a)-->())'", ["type(r) != size((a)-->())"]),
        (f"{SERVICE} RETURN sum(s.tier)", [7]),
        (f"{SERVICE} RETURN {{total: [sum(s.tier)]}}", [{"total": [7]}]),
    ],
)
def test_everyday_cypher_gives_its_usual_value(graph, query, expected):
    assert column(graph, query) == expected


def test_a_column_keeps_the_text_that_was_written(graph):
    assert graph.call("cypher", query="MATCH (:Order)-[r]->() RETURN type(r)").rows == [{"type(r)": "IN"}]


@pytest.mark.parametrize(
    ("query", "warning"),
    [
        ("RETURN [10, 20][1]", "Lists count from 1"),
        ("RETURN substring('hello', 1, 2)", "counts from 1"),
        ("MATCH (n:Team:Order) RETURN count(n)", "either label"),
    ],
)
def test_what_this_engine_reads_in_its_own_way_gets_a_hint(graph, query, warning):
    assert warning in graph.call("cypher", query=query).hint


def test_what_every_engine_reads_alike_gets_none(graph):
    assert graph.call("cypher", query="MATCH (n:Team) RETURN labels(n)[0], [10, 20][-1]").hint is None


def test_a_missing_function_is_refused_with_what_to_write(graph):
    assert "CAST(x AS INT64)" in graph.call("cypher", query="RETURN toInteger('3')").message


def test_an_empty_graph_does_not_show_the_stores_own_records():
    with in_memory() as empty:
        result = empty.call("cypher", query="MATCH (n) RETURN n")
    assert (result.outcome, result.rows) == ("not_in_graph", [])
