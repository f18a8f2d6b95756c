import random

import pytest

from tests.support.graphs import edge, in_memory, node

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
        ("MATCH (n:Team) RETURN list_sort(keys(n))", [["name", "tier"]]),
        (f"{SERVICE} WHERE s.tier > 99 RETURN sum(s.tier)", [0]),
        ("UNWIND [2, 3, 1] AS x WITH x ORDER BY x DESC RETURN x", [3, 2, 1]),
        ("UNWIND [2, 3, 1] AS x WITH x ORDER BY x DESC RETURN collect(x)[0]", [3]),
        ("UNWIND [2, 1, 5] AS x WITH x ORDER BY x DESC LIMIT 2 RETURN sum(x)", [7]),
        ("RETURN [x IN [1, 2, 3] WHERE x != 2 | [y IN range(1, x) | y * 2]]", [[[2], [2, 4, 6]]]),
        ("RETURN [x IN [1, 2] WHERE x > 1] + [x IN [5]]", [[2, 5]]),
        ("MATCH p = (:Team)-[*1..1]->() RETURN DISTINCT [r IN relationships(p) | type(r)]", [["OWNS"]]),
        (
            "MATCH (s:Service {tier: 2}) WITH s, 5 AS n RETURN DISTINCT s {.tier, n, m: n + 1}",
            [{"tier": 2, "n": 5, "m": 6}],
        ),
        ("RETURN substring('hello', 0, 2)", ["he"]),
        ("WITH [7, 8, 9] AS l RETURN [l[0], l[1], l[-1]]", [[7, 8, 9]]),
        ("WITH split('ada@shop.example', '@') AS parts RETURN parts[1]", ["shop.example"]),
        ("RETURN [toInteger('9007199254740993'), toInteger('-2.7')]", [[9007199254740993, -2]]),
        (
            "RETURN [toString(true), toString(datetime('2026-01-01T09:00Z'))]",
            [["true", "2026-01-01T09:00:00Z"]],
        ),
        ("RETURN datetime('2026-01-01T01:30+02:00').hour", [23]),
        ("WITH '2026-01-01T01:30:00+02:00' AS text RETURN date(datetime(text))", ["2025-12-31"]),
        ("RETURN date('2026-03-31') - duration({weeks: 1 + 1, days: 3})", ["2026-03-14"]),
        ("RETURN (datetime('2026-01-01') + duration('P1M2DT3H')) = datetime('2026-02-03T03:00Z')", [True]),
        ("MATCH (o:Order) RETURN o.at.year = date(o.at).year AND o.at.year > 2000", [True]),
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
        ("MATCH (a)-[:DEPENDS_ON*1..2]->()<-[:DEPENDS_ON]-(b) RETURN count(b)", "same edge"),
        ("MATCH p = shortestPath((a)-[*..3]->(b)) WHERE length(p) > 1 RETURN count(p)", "after the search"),
    ],
)
def test_what_this_engine_reads_in_its_own_way_gets_a_hint(graph, query, warning):
    assert warning in graph.call("cypher", query=query).hint


def test_what_every_engine_reads_alike_gets_none(graph):
    assert graph.call("cypher", query="MATCH (n:Team) RETURN labels(n)[0], [10, 20][-1]").hint is None


def test_a_missing_function_is_refused_with_what_to_write(graph):
    assert "string_split(" in graph.call("cypher", query="RETURN split('a,b', ',')[1..]").message


def test_positions_that_count_in_two_ways_are_refused(graph):
    assert "Lists count from 1" in graph.call("cypher", query="WITH [7, 8] AS l RETURN l[0], l[1..]").message


@pytest.fixture(scope="module")
def values_by_name():
    """More rows than one of Ladybug's vectors holds, with nulls among them."""
    chance = random.Random(1)
    return {
        f"n{number}": {
            "amount": round(chance.uniform(-99, 99), 3),
            "text": "".join(chance.choices("aé,;", k=20)),
        }
        if chance.random() < 0.7
        else {}
        for number in range(3_000)
    }


@pytest.fixture(scope="module")
def chain(values_by_name):
    nodes = [node(name, **values) for name, values in values_by_name.items()]
    with in_memory(nodes, [edge(f"n{number // 3}", f"n{number}") for number in range(3_000)]) as graph:
        yield graph


@pytest.mark.parametrize(
    ("call", "in_python"),
    [
        ("toInteger(n.amount)", lambda amount, text: int(amount)),
        ("toString(n.amount)", lambda amount, text: str(amount)),
        ("split(n.text, ',;')", lambda amount, text: text.split(",;")),
        ("tail(split(n.text, ','))", lambda amount, text: text.split(",")[1:]),
        ("isEmpty(tail(split(n.text, ',;')))", lambda amount, text: ",;" not in text),
    ],
)
@pytest.mark.parametrize("pattern", ["(n)", "(n)-->()", "()-->(n)", "(n)-->(m) WHERE m.amount > 0"])
def test_built_functions_agree_with_python(chain, values_by_name, pattern, call, in_python):
    query = f"MATCH {pattern} RETURN n.name AS name, {call} AS value ORDER BY name DESC"
    rows = chain.call("cypher", query=query, limit=1_000).rows
    assert len(rows) > 900
    for row in rows:
        values = values_by_name[row["name"]]
        assert row["value"] == (in_python(**values) if values else None), row


def test_asking_for_an_id_names_the_key(graph):
    assert "__key" in graph.call("cypher", query="MATCH (n:Team) RETURN n.id").message


def test_an_empty_graph_does_not_show_the_stores_own_records():
    with in_memory() as empty:
        result = empty.call("cypher", query="MATCH (n) RETURN n")
    assert (result.outcome, result.rows) == ("not_in_graph", [])
