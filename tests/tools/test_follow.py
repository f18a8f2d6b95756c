import json
from datetime import UTC, datetime, timedelta

import pytest

from hopline.graph.internals import runtime_of
from hopline.tools.schemas import portable_schema
from tests.support.command import hopline_json
from tests.support.graphs import edge, in_memory, names, node

NOW = datetime.now(UTC)
TODAY = NOW.date()


def ago(**span):
    return NOW - timedelta(**span)


NODES = [
    node("Person:Alice", age=34, active=True),
    node("Person:Bob", age=41, active=False, zip="007"),
    node("Person:Cleo", age=29, path="/home/cleo"),
    node("Person:Dev"),
    node("Club:Rovers"),
    node("City:Lyon"),
    node("Order:o1", amount=100, status="open", placed=ago(days=10), noted=ago(hours=2).isoformat()),
    node("Order:o2", amount=50, status="paid", placed=ago(days=100), noted=ago(hours=9).isoformat()),
    node("Order:o3", amount=200, status="paid", placed=ago(days=400), due=TODAY + timedelta(days=30)),
]
EDGES = [
    edge("Person:Alice", "Person:Bob", "KNOWS"),
    edge("Person:Bob", "Person:Cleo", "KNOWS"),
    edge("Person:Cleo", "Person:Alice", "KNOWS"),
    edge("Person:Alice", "Club:Rovers", "PLAYS_FOR", **{"from": TODAY - timedelta(days=9), "to": TODAY}),
    edge("Person:Bob", "Club:Rovers", "PLAYS_FOR", **{"from": TODAY - timedelta(days=9)}),
    edge(
        "Person:Cleo",
        "Club:Rovers",
        "PLAYS_FOR",
        **{"from": TODAY - timedelta(days=9), "to": TODAY - timedelta(days=2)},
    ),
    edge("Person:Bob", "City:Lyon", "BORN_IN"),
    edge("Person:Dev", "City:Lyon", "BORN_IN"),
    edge("Person:Alice", "Order:o1", "PLACED", fee=1),
    edge("Person:Alice", "Order:o1", "PLACED", fee=2),
    edge("Person:Bob", "Order:o1", "PLACED", fee=4),
    edge("Person:Alice", "Order:o2", "PLACED"),
    edge("Person:Alice", "Order:o3", "PLACED"),
]


@pytest.fixture(scope="module")
def graph():
    with in_memory(NODES, EDGES) as opened:
        yield opened


def test_the_simplest_form(graph):
    result = graph.call("follow", start="Alice", steps=[{"relation": "KNOWS", "direction": "out"}])
    hop = {
        "source": "Alice",
        "type": "KNOWS",
        "target": "Bob",
        "source_id": "Person:Alice",
        "target_id": "Person:Bob",
    }
    assert result.rows == [{"id": "Person:Bob", "name": "Bob", "label": "Person", "hops": 1, "path": [hop]}]
    assert (result.total, result.truncated, result.message) == (1, False, None)


def test_it_runs_from_the_command_line(tmp_path):
    (tmp_path / "edges.csv").write_text("source,type,target\n007,KNOWS,Bob\n")
    found = hopline_json(
        "call", "follow", "start=007", 'steps=[{"relation": "KNOWS"}]', "-g", tmp_path / "edges.csv"
    )
    assert [row["name"] for row in found["rows"]] == ["Bob"]


def test_a_direction_is_inferred_or_else_said(graph):
    inferred = graph.call("follow", start="Lyon", steps=["born in"])
    assert (names(inferred), inferred.message) == (["Bob", "Dev"], None)
    assumed = graph.call("follow", start="Alice", steps=["KNOWS"])
    assert names(assumed) == ["Bob"]
    assert "followed out" in assumed.message


def test_only_a_later_step_comes_back_to_a_lone_start(graph):
    around = {"relation": "KNOWS", "direction": "out", "max_hops": 5}
    assert names(graph.call("follow", start="Alice", steps=[around])) == ["Bob", "Cleo"]
    assert names(graph.call("follow", start="Alice", steps=["PLAYS_FOR", "PLAYS_FOR"])) == [
        "Alice",
        "Bob",
        "Cleo",
    ]


@pytest.mark.parametrize(
    ("plan", "words"),
    [
        ({"steps": ["KNOWZ"]}, ["no relation 'KNOWZ'", "Did you mean KNOWS?", "(Person)-[BORN_IN]->(City)"]),
        (
            {"steps": [{"relation": "BORN_IN", "direction": "in"}]},
            ["Use direction 'out'", "(Person)-[BORN_IN]->(City)"],
        ),
        ({"steps": ["BORN_IN", "PLACED"]}, ["No PLACED edge at City", "(Person)-[BORN_IN]->(City)"]),
        ({"steps": [{"relation": "PLACED", "label": "City"}]}, ["leads to City"]),
        ({"steps": [{"label": "Town"}]}, ["no label 'Town'"]),
        (
            {"steps": [{"relation": "PLACED", "where": {"amout": 1}}]},
            ["no property 'amout' on Order", "amount"],
        ),
        ({"steps": [{"relation": "PLACED", "where": {"fee": 1}}]}, ["use edge_where"]),
        ({"steps": ["PLACED"], "order_by": "fee"}, ["use edge.fee"]),
        (
            {"steps": [{"relation": "PLACED", "where": {"amount": {"above": 1}}}]},
            ["'above' on amount is not a test"],
        ),
        ({"steps": [{"relation": "PLACED", "where": {"amount": {"gt": "lots"}}}]}, ["holds numbers"]),
        ({"steps": [{"relation": "PLACED", "where": {"amount": {"last": "6h"}}}]}, ["not a time"]),
        ({"steps": [{"relation": "PLACED", "where": {"placed": {"last": "soon"}}}]}, ["not a duration"]),
        (
            {"steps": [{"relation": "PLACED", "where": {"placed": {"gt": "now-9999y"}}}]},
            ["at most 200 years"],
        ),
        ({"steps": [{"relation": "PLACED", "where": {"status": [{"a": 1}]}}]}, ["takes a list of values"]),
        ({"steps": [{"relation": "KNOWS", "min_hops": 3, "max_hops": 2}]}, ["more than max_hops"]),
        ({"steps": [{"relation": "KNOWS", "max_hops": 17}]}, ["16"]),
        ({"steps": ["PLACED"], "aggregates": [{"op": "sum", "of": "status"}]}, ["sum needs numbers"]),
        ({"steps": ["PLACED"], "aggregates": [{"op": "sum"}]}, ["needs 'of'"]),
        ({"steps": ["PLACED"], "properties": ["days_since(amount)"]}, ["needs times"]),
        ({"aggregates": ["count", "count"]}, ["two aggregates are called 'count'"]),
        ({"aggregates": [{"name": "lower_bounds"}]}, ["another name"]),
        ({"properties": ["edge.fee"]}, ["no step leads there"]),
        ({"combine": [{"op": "union", "steps": ["KNOWS"]}]}, ["needs a start"]),
        ({"steps": ["KNOWS"], "union": [{"start": "Dev"}], "group_by": "start"}, ["one branch only"]),
    ],
)
def test_a_plan_that_cannot_work_is_refused_with_what_would(graph, plan, words):
    result = graph.call("follow", start="Alice", **plan)
    assert result.outcome == "refused"
    assert [each for each in words if each not in result.message] == []


def test_names_are_resolved_in_every_branch(graph):
    result = graph.call("follow", start="Alice", subtract=[{"start": "Bobb"}])
    assert (result.outcome, result.candidates[0].name) == ("unknown_entity", "Bob")


def test_an_intersection_proves_both_sides(graph):
    born = {"op": "intersect", "start": "Lyon", "steps": ["BORN_IN"]}
    [row] = graph.call("follow", start="Rovers", steps=["PLAYS_FOR"], combine=[born]).rows
    assert (row["name"], row["path"][0]["type"], row["also"][0][0]["type"]) == ("Bob", "PLAYS_FOR", "BORN_IN")


def test_a_branch_with_no_start_tests_each_match(graph):
    people = {"start": {"label": "Person"}}
    assert names(graph.call("follow", **people, combine=[{"op": "subtract", "steps": ["PLACED"]}])) == [
        "Cleo",
        "Dev",
    ]
    paid = {"steps": [{"relation": "PLACED", "where": {"status": "paid"}}]}
    [row] = graph.call("follow", **people, intersect=[paid]).rows
    assert (row["name"], row["path"][0]["target"]) == ("Alice", "o2")


@pytest.mark.parametrize(
    ("where", "expected"),
    [
        ({"placed": {"last": "90d"}}, ["o1"]),
        ({"placed": {"lt": "now-1y"}}, ["o3"]),
        ({"placed": {"lt": str(TODAY - timedelta(days=50))}}, ["o2", "o3"]),
        ({"due": {"next": "30 days"}}, ["o3"]),
        ({"noted": {"last": "6h"}}, ["o1"]),
        ([{"property": "amount", "op": "ge", "value": "100", "or_missing": None}], ["o1", "o3"]),
        ([{"property": "amount", "op": None, "value": ["50", "200"]}], ["o2", "o3"]),
        ([{"property": "due", "op": "exists", "value": "false"}], ["o1", "o2"]),
    ],
)
def test_filters(graph, where, expected):
    assert names(graph.call("follow", start={"label": "Order", "where": where})) == expected


def test_now_is_between_from_and_to(graph):
    def playing(to):
        step = {"relation": "PLAYS_FOR", "edge_where": {"from": {"le": "now"}, "to": to}}
        return names(graph.call("follow", start="Rovers", steps=[step]))

    assert playing({"ge": "now"}) == ["Alice"]
    assert playing({"ge": "now", "or_missing": True}) == ["Alice", "Bob"]


def test_nulls_from_a_strict_provider_are_left_out(graph):
    step = dict.fromkeys(["direction", "label", "where", "edge_where", "min_hops", "max_hops", "name"])
    nulls = dict.fromkeys(["combine", "properties", "order_by", "aggregates", "group_by", "limit"])
    assert names(graph.call("follow", start=["Lyon"], steps=[step | {"relation": ["BORN_IN"]}], **nulls)) == [
        "Bob",
        "Dev",
    ]


def test_nothing_is_counted_twice(graph):
    aggregates = [
        "count",
        {"op": "sum", "of": "amount"},
        {"op": "count", "of": "edge", "name": "edges"},
        {"op": "sum", "of": "edge.fee", "name": "fees"},
        {"op": "max", "of": "days_since(placed)", "name": "oldest"},
        {"op": "min", "of": "days_until(due)", "name": "left"},
        {"op": "sum", "of": "amount", "period": "1y", "dated_by": "placed", "name": "volume"},
    ]
    result = graph.call(
        "follow", start=["Alice", "Bob", "alice"], steps=["PLACED"], aggregates=aggregates, order_by="-amount"
    )
    assert result.values == {
        "count": 3,
        "sum_amount": 350,
        "edges": 5,
        "fees": 7,
        "oldest": 400,
        "left": 30,
        "volume": 150,
        "volume_previous": 200,
        "volume_change_pct": -25.0,
    }
    assert (names(result), result.truncated) == (["o3", "o1", "o2"], False)


def test_groups_and_their_sentence(graph):
    result = graph.call("follow", start="Alice", steps=["PLACED"], group_by="status", order_by="-count")
    assert result.rows == [
        {"status": "paid", "count": 2, "examples": ["o2", "o3"]},
        {"status": "open", "count": 1, "examples": ["o1"]},
    ]
    assert (
        runtime_of(graph).toolbox().sentence(result)
        == "Count: 3. Found 2 groups: paid (count: 2) and open (count: 1)."
    )
    by_year = graph.call(
        "follow", start={"label": "Order", "where": {"amount": 200}}, group_by="year(placed) as year"
    )
    assert by_year.rows[0]["year"] == ago(days=400).year
    by_label = graph.call("follow", start="Bob", steps=[{}], group_by="label")
    assert {row["label"]: row["count"] for row in by_label.rows} == {
        "City": 1,
        "Club": 1,
        "Order": 1,
        "Person": 2,
    }


def test_a_property_never_replaces_a_rows_own_keys(graph):
    [row] = graph.call(
        "follow", start="Bob", steps=["KNOWS"], properties=["path", "name", "id", "start as via"]
    ).rows
    assert (row["end.path"], row["path"][0]["type"], row["id"], row["via"]) == (
        "/home/cleo",
        "KNOWS",
        "Person:Cleo",
        "Bob",
    )


def test_empty_is_a_possible_gap_but_a_count_of_zero_is_an_answer(graph):
    plan = {"start": "Dev", "steps": ["PLACED"]}
    empty = graph.call("follow", **plan)
    assert (empty.outcome, "gap in the graph" in empty.message) == ("not_in_graph", True)
    counted = graph.call("follow", **plan, aggregates=["count"])
    assert (counted.outcome, counted.values["count"]) == ("answered", 0)


def test_a_value_that_nothing_has_gets_a_hint(graph):
    result = graph.call("follow", start={"label": "Order", "where": {"status": "Open"}}, aggregates=["count"])
    assert result.message == "No Order has status 'Open'. Did you mean open?"
    result = graph.call("follow", start={"label": "Order", "where": {"colour": {"exists": False}}})
    assert (result.total, result.message) == (3, "There is no property 'colour' on Order.")


def test_the_schema_is_small_and_has_no_free_form_map(graph):
    text = json.dumps(
        portable_schema(runtime_of(graph).toolbox().catalogue["follow"].arguments), separators=(",", ":")
    )
    assert len(text) < 7_000
    assert '"additionalProperties":true' not in text
