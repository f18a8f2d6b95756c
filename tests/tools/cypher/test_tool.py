import json

import pytest

import hopline


def test_a_returned_path_is_the_same_evidence_as_the_path_tool_gives(graph):
    query = "MATCH p = (:Service {name: 'valkey-cache'})<-[*2]-(:Service) RETURN p"
    [row] = graph.call("cypher", query=query).rows
    [walked] = graph.call("path", source="valkey-cache", target="web shop").rows
    assert row["p"] == row["path"] == walked["path"]
    assert (row["id"], row["hops"]) == ("Service:web", 2)


def test_evidence_never_displaces_a_column(graph):
    [row] = graph.call("cypher", query="MATCH p = (:Order)-->() RETURN p, 7 AS hops, 'x' AS name, 1, 1").rows
    assert (row["hops"], row["name"], row["1"], row["1_2"], len(row["path"])) == (7, "x", 1, 1, 1)
    assert "id" not in row


def test_names_that_the_engine_cannot_hold_are_written_and_shown_unchanged(graph):
    query = "MATCH (d:`onto.Disease ``β```)-[r:`seen.by`]->() RETURN d, d.Name, d.name, r"
    [row] = graph.call("cypher", query=query).rows
    assert row["d"] == {
        "id": "onto.Disease `β`:flu",
        "name": "flu",
        "label": "onto.Disease `β`",
        "properties": {"Name": "Influenza", "code name": "J10"},
    }
    assert (row["d.Name"], row["d.name"], row["r"]["type"]) == ("Influenza", "flu", "seen.by")


def test_the_stores_own_records_and_columns_are_not_results(graph):
    assert graph.call("cypher", query="MATCH (n) RETURN count(n) AS n").rows == [{"n": 7}]
    assert "__source" not in graph.call("cypher", query="MATCH (n:Team) RETURN n, n.*").model_dump_json()


def test_every_value_is_valid_json(graph):
    values = {
        "o.at": "2026-01-02T03:04:00Z",
        "date('2026-01-02')": "2026-01-02",
        "interval('1 day 2 seconds')": "P1DT2S",
        "CAST(1.5 AS DECIMAL(4, 2))": "1.50",
        "blob('hi')": "aGk=",
        "0.0 / 0.0": "NaN",
        "map([1], [o.desc])": {"1": "two hats"},
        "list_transform(range(1, 1536), x -> x / 2.0)": "<vector of 1,536 numbers>",
    }
    result = graph.call("cypher", query=f"MATCH (o:Order) RETURN {', '.join(values)}")
    assert json.loads(json.dumps(result.rows, allow_nan=False)) == [values]


def test_a_long_list_is_whole_or_its_cut_is_reported(graph):
    whole, cut = (graph.call("cypher", query=f"RETURN range(1, {size}) AS all") for size in (200, 5000))
    assert (whole.rows[0]["all"], whole.truncated) == (list(range(1, 201)), False)
    assert (cut.rows[0]["all"][-1], cut.truncated) == ("… <4,000 more>", True)


def test_rows_are_capped_and_paged(graph):
    query = "UNWIND range(1, 5) AS n RETURN n ORDER BY n"
    first, last = (graph.call("cypher", query=query, limit=3, offset=offset) for offset in (0, 3))
    assert ([row["n"] for row in first.rows], first.reason, first.total_exact) == (
        [1, 2, 3],
        "row_limit",
        False,
    )
    assert ([row["n"] for row in last.rows], last.truncated, last.total, last.total_exact) == (
        [4, 5],
        False,
        5,
        True,
    )


def test_a_turned_arrow_is_reported_with_the_query_that_ran(graph):
    result = graph.call("cypher", query="MATCH (s:Service)-[:OWNS]->(t:Team) RETURN count(s) AS n")
    assert result.rows == [{"n": 2}]
    assert result.values["query"] == "MATCH (s:Service)<-[:OWNS]-(t:Team) RETURN count(s) AS n"
    assert result.values["query"] in result.message


@pytest.mark.parametrize(
    ("query", "offered"),
    [
        ("MATCH (s:Service {name: 'valkey cach'}) RETURN s", "'valkey-cache'"),
        ("MATCH (s) WHERE $team = s.name RETURN count(s)", "'Storefront'"),
        ("MATCH (s:Service) WHERE s.region IN ['eu-west', 'us_east'] RETURN s", "'us-east'"),
        ("MATCH (s:Service) WHERE s.name CONTAINS 'Valkey' RETURN s", "'valkey-cache'"),
        ("MATCH (t:Team) WHERE toLower(t.name) = 'storfront' RETURN t", "'Storefront'"),
        ("MATCH ()-[r {kind: 'HTTP'}]->() RETURN r", "'http'"),
    ],
)
def test_text_that_nearly_matches_gets_a_hint(graph, query, offered):
    assert (
        f"Did you mean {offered}?"
        in graph.call("cypher", query=query, parameters={"team": "storefront"}).hint
    )


@pytest.mark.parametrize("test", ["s.name = 'cart'", "s.name = 'zzzz'", "toUpper(s.region) = 'EU-WEST'"])
def test_text_that_matches_or_is_far_off_gets_none(graph, test):
    result = graph.call("cypher", query=f"MATCH (s:Service) WHERE {test} AND s.tier = 9 RETURN s")
    assert (result.outcome, result.hint) == ("not_in_graph", None)


@pytest.mark.parametrize(
    ("query", "says"),
    [
        ("MATCH (n) DELETE n", "line 1, column 11"),
        ("MATCH (s:Service) RETURN s.teir", "Did you mean tier?"),
        ("RETURN $absent", "$absent, but no value was given"),
        ("RETURN 1 / 0", "Divide by zero"),
    ],
)
def test_refusals_say_why(graph, query, says):
    result = graph.call("cypher", query=query)
    assert result.outcome == "refused"
    assert says in result.message


def test_a_principal_who_sees_part_of_the_graph_has_no_cypher(graph):
    assert graph.call("cypher", query="MATCH (t:Team) RETURN t", principal="guest").outcome == "refused"


def test_the_configuration_sets_the_timeout_and_extends_the_allowlist(graph, store):
    query = "CALL storage_version() RETURN *"
    assert graph.call("cypher", query=query).outcome == "refused"
    config = {"cypher_allow": ["storage_version"], "limits": {"seconds": 1}}
    with hopline.connect(store, config=config) as configured:
        assert configured.call("cypher", query=query).outcome == "answered"
        endless = "UNWIND range(1, 100000) AS a UNWIND range(1, 100000) AS b RETURN sum(a % b)"
        assert configured.call("cypher", query=endless).reason == "timeout"
