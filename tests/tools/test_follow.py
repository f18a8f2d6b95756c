import json
from datetime import UTC, datetime, timedelta
from decimal import Decimal

import pytest

from hopline.tools.schemas import portable_schema
from hopline.traversal.plans import pairs
from hopline.traversal.plans.times import duration, in_words
from tests.support.command import hopline_json
from tests.support.graphs import edge, in_memory, node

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


def names(result):
    assert result.outcome == "answered", result.message
    return [row["name"] for row in result.rows]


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
        graph.toolbox().sentence(result) == "Count: 3. Found 2 groups: paid (count: 2) and open (count: 1)."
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


@pytest.mark.parametrize(
    ("values", "total", "least"),
    [
        ([2**62, 2**62, 2**62], 3 * 2**62, 2**62),
        ([10**30, 1], 10**30 + 1, 1),
        ([0.1, 0.2, float("nan")], 0.3, 0.1),
        ([Decimal("1.10"), 2], 3.1, 1.1),
    ],
)
def test_awkward_numbers_add_up(values, total, least):
    with in_memory(
        [node(f"n{at}", value=value, kind="k") for at, value in enumerate(values)] + [node("x")]
    ) as graph:
        aggregates = [{"op": op, "of": "value", "name": op} for op in ("sum", "min")]
        result = graph.call("follow", start={"label": "Service"}, aggregates=aggregates, group_by="kind")
    assert result.values == {"sum": total, "min": least}
    assert [row["sum"] for row in result.rows] == [total, 0]


def test_values_of_several_kinds_sort_and_group():
    values = ["b", 2, None, 1.5, ["x"], "a", 2]
    with in_memory([node(f"n{at}", value=value) for at, value in enumerate(values)]) as graph:
        assert names(graph.call("follow", start={}, order_by="value")) == [
            "n3",
            "n1",
            "n6",
            "n5",
            "n0",
            "n4",
            "n2",
        ]
        rows = graph.call("follow", start={}, group_by="value").rows
    assert [(row["value"], row["count"]) for row in rows] == [
        (1.5, 1),
        (2, 2),
        ("a", 1),
        ("b", 1),
        (["x"], 1),
        (None, 1),
    ]


def test_awkward_names_stay_names():
    odd = {"service.name": "x", "cost as of": 2, "year(x)": 3}
    facts = (
        [node("we`ird Label:a"), node("we`ird Label:b", **odd)],
        [edge("we`ird Label:a", "we`ird Label:b", "HAS: it")],
    )
    with in_memory(*facts) as graph:
        [row] = graph.call("follow", start="a", steps=["HAS: it"], properties=list(odd)).rows
    assert {key: row[key] for key in odd} == odd


class TestBounds:
    @staticmethod
    def star(**limits):
        leaves = [node(f"Order:o{at:02}", amount=1) for at in range(30)]
        edges = [edge("Person:hub", f"Order:o{at:02}", "PLACED") for at in range(30)]
        return in_memory(leaves, edges, config={"limits": limits})

    def test_rows(self):
        with self.star() as graph:
            result = graph.call("follow", start="hub", steps=["PLACED"], limit=2, offset=3)
            [cell] = graph.call(
                "follow", start={"label": "Order"}, steps=["PLACED"], properties=["start"]
            ).rows
        assert (names(result), result.total, result.reason) == (["o03", "o04"], 30, "row_limit")
        assert cell["start"][-1] == "… <10 more>"

    def test_nodes_leave_counts_as_lower_bounds_and_withhold_the_rest(self):
        with self.star(nodes=11) as graph:
            result = graph.call(
                "follow", start="hub", steps=["PLACED"], aggregates=["count", {"op": "sum", "of": "amount"}]
            )
            assert "at least 10" in graph.toolbox().sentence(result)
        assert (result.reason, result.total_exact) == ("node_limit", False)
        assert (result.values["count"], result.values["sum_amount"], result.values["lower_bounds"]) == (
            10,
            None,
            ["count"],
        )

    def test_the_count_of_a_label_is_exact_past_the_node_limit(self):
        with self.star(nodes=11) as graph:
            result = graph.call("follow", start={"label": "Order"}, aggregates=["count"])
        assert (result.values, result.total, result.total_exact) == ({"count": 30}, 30, True)

    def test_an_unfinished_subtraction_gives_no_rows(self):
        with self.star(nodes=11) as graph:
            result = graph.call("follow", start="o29", subtract=[{"start": "hub", "steps": ["PLACED"]}])
        assert (result.outcome, result.reason, result.rows) == ("refused", "node_limit", [])

    def test_time(self):
        with self.star(seconds=1e-9) as graph:
            result = graph.call("follow", start="hub", steps=["PLACED"])
        assert (result.outcome, result.reason, result.total_exact) == ("refused", "timeout", False)

    def test_pairs(self, monkeypatch):
        monkeypatch.setattr(pairs, "MOST_PAIRS", 100)
        with self.star() as graph:
            result = graph.call(
                "follow", start={"label": "Order"}, steps=["PLACED", "PLACED"], group_by="start"
            )
        assert (result.outcome, "Start from fewer" in result.message) == ("refused", True)

    def test_hops(self):
        with in_memory(edges=[edge(f"s{at}", f"s{at + 1}") for at in range(4)]) as graph:

            def reach(**hops):
                result = graph.call("follow", start="s0", steps=[{"relation": "DEPENDS_ON", **hops}])
                return result.total, result.reason, result.total_exact

            assert reach(max_hops=2) == (2, "depth_limit", True)
            assert reach(max_hops=4) == (4, None, True)
            assert reach(min_hops=2, max_hops=2) == reach() == reach(max_hops=0) == (1, None, True)


def test_the_schema_is_small_and_has_no_free_form_map(graph):
    text = json.dumps(portable_schema(graph.toolbox().catalogue["follow"].arguments), separators=(",", ":"))
    assert len(text) < 6_500
    assert '"additionalProperties":true' not in text


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ("6h", "6 hours"),
        ("1h30m", "90 minutes"),
        ("2 weeks", "14 days"),
        ("P1Y", "1 year"),
        ("PT90S", "90 seconds"),
        ("3mo", "90 days"),
    ],
)
def test_durations(given, words):
    assert in_words(duration(given)) == words
    assert duration(words) == duration(given)


@pytest.mark.parametrize("given", ["", "6", "0h", "-1d", "P", "5ms", "1h and a bit", "9" * 40 + "d", None])
def test_what_is_not_a_duration(given):
    with pytest.raises(ValueError, match="duration"):
        duration(given)
