"""Rows for pairs, edges and two fields, filters on aggregates, and lists that line up."""

import random
from collections import Counter
from datetime import date

import pytest

from hopline.core.batches import Edge
from tests.support.graphs import in_memory, node
from tests.support.plan_oracle import Oracle, random_plan, small_graph
from tests.support.random_graphs import as_networkx, stops_of

ROUTES = {
    ("LHR", "JFK"): 3440,
    ("LGW", "JFK"): 3458,
    ("SIN", "JFK"): 9526,
    ("ATL", "JFK"): 759,
    ("LHR", "EWR"): 3453,
}


def walks_only(seed, count=30):
    """Each random plan without what it returns, with its graph and oracle."""
    nodes, edges = small_graph(seed)
    chance, oracle = random.Random(seed), Oracle(nodes, edges)
    with in_memory(nodes, edges) as graph:
        for plan in (random_plan(chance, nodes) for _ in range(count)):
            if plan["steps"] and "union" not in plan:
                walk = {key: plan[key] for key in ("start", "steps", "intersect", "subtract") if key in plan}
                yield graph, oracle, walk | {"limit": 1000}, plan.get("aggregates"), chance


@pytest.mark.parametrize("seed", range(5))
def test_two_fields_and_a_filter_on_their_aggregate_agree_with_the_oracle(seed):
    for graph, oracle, plan, aggregates, chance in walks_only(seed):
        places = ["start.", *(f"{step['name']}.{edge}" for step in plan["steps"] for edge in ("", "edge."))]
        by = [chance.choice(places) + "tag", chance.choice(places) + "n"]
        counted = {"name": "c", "op": "count", "of": chance.choice(places).rstrip(".")}
        plan |= {
            "group_by": by,
            "aggregates": [counted, *(each for each in aggregates or () if "period" not in each)],
        }
        expected = oracle.joint_rows(plan)
        for having, least in (({}, 0), ({"c": {"ge": 2}}, 2)):
            result = graph.call("follow", **plan, having=having)
            if result.outcome == "refused":
                assert "crossed both ways" in result.message
                assert any(step["direction"] == "both" for step in plan["steps"])
                break
            rows = result.rows
            assert {(row[by[0]], row[by[1]]) for row in rows} == {
                key for key, figures in expected.items() if figures["c"] >= least
            }, plan
            for row in rows:
                figures = expected[row[by[0]], row[by[1]]]
                assert {name: row[name] for name in figures} == pytest.approx(figures), plan


@pytest.mark.parametrize("seed", range(5))
def test_a_row_for_each_pair_or_edge_agrees_with_the_oracle(seed):
    for graph, oracle, plan, _, _ in walks_only(seed):
        walks = [places for _, places in oracle.matching(plan)]
        stored = as_networkx(oracle.nodes.values(), oracle.edges, types=("R", "S"))
        rows = graph.call("follow", **plan, each="pair").rows
        found = [(stops_of(row["path"][::-1], row["id"], stored)[-1], row["id"]) for row in rows]
        assert sorted(found) == sorted({(each["start"], each["end"]) for each in walks}), plan
        if (plan["steps"][-1]["min_hops"], plan["steps"][-1]["max_hops"]) == (1, 1):
            rows = graph.call("follow", **plan, each="edge", properties=["edge.x"]).rows
            edges = {each["edge"] for each in walks}
            assert Counter(row["edge.x"] for row in rows) == Counter(
                oracle.has[at].get("x") for at in edges
            ), plan


@pytest.fixture
def flights():
    airports = {code: node(f"Airport:{code}") for code in ("LHR", "LGW", "SIN", "ATL", "JFK", "EWR")}
    edges = [
        Edge(airports[a].end, "ROUTE", airports[b].end, {"dist": miles}) for (a, b), miles in ROUTES.items()
    ]
    with in_memory(list(airports.values()), edges) as graph:
        yield lambda **plan: graph.call(
            "follow", **{"start": {"label": "Airport"}, "steps": ["ROUTE:out"]} | plan
        )


def test_a_rows_lists_line_up(flights):
    for row in flights(properties=["start.name", "edge.dist"]).rows[1:]:
        pairs = zip(row["start.name"], row["edge.dist"], strict=True)
        assert dict(pairs) == {a: miles for (a, b), miles in ROUTES.items() if b == row["name"]}


def test_values_from_different_edges_are_not_paired_where_some_are_missing():
    a, b, d = map(node, "ABD")
    edges = [Edge(a.end, "R", d.end, {"dist": 500}), Edge(b.end, "R", d.end, {"line": "z"})]
    with in_memory([a, b, d], edges) as graph:
        [row] = graph.call(
            "follow", start=["A", "B"], steps=["R"], properties=["edge.dist", "edge.line"]
        ).rows
    assert (row["edge.dist"], row["edge.line"]) == ([500, None], [None, "z"])


@pytest.mark.parametrize("each", ["edge", "pair"])
def test_a_plain_count_is_of_what_the_rows_stand_for(flights, each):
    assert flights(each=each, aggregates=["count"]).values["count"] == len(ROUTES)


def test_a_row_shows_the_edge_that_ranks_it(flights):
    assert flights(order_by="-edge.dist").rows[0]["path"][0]["source"] == "SIN"


def test_an_empty_group_is_a_row(flights):
    assert [row["name"] for row in flights(group_by="start", having={"count": 0}).rows] == ["EWR", "JFK"]


def test_the_values_say_how_many_groups_have_matches_and_that_groups_share_them(flights):
    result = flights(group_by="start")
    assert (result.total, result.values["groups_with_matches"], result.values["count"]) == (6, 4, 2)
    assert "several rows may share it" in result.message
    assert flights(group_by="start", aggregates=["count(edge)"]).message is None


def test_an_aggregates_filter_may_name_its_own_place_but_no_other(flights):
    count = {"op": "count", "where": {"edge.dist": {"gt": 3450}}}
    assert flights(aggregates=[count | {"of": "edge"}]).values["count_edge"] == 3
    assert "filter that step" in flights(aggregates=[count]).message


def test_examples_beside_an_aggregate_are_flagged_as_cut(flights):
    result = flights(steps=[], aggregates=["count"])
    assert (result.values["count"], len(result.rows), result.truncated) == (6, 3, True)


def test_an_exact_range_of_hops_is_not_cut(flights):
    step = {"relation": "ROUTE", "direction": "both", "max_hops": 2}
    assert flights(start="SIN", steps=[step]).truncated
    assert not flights(start="SIN", steps=[step | {"min_hops": 1}]).truncated


def test_the_days_between_two_dates():
    tickets = [
        node("Ticket:a", opened=date(2026, 1, 30), closed=date(2026, 3, 1)),
        node("Ticket:b", opened=date(2026, 1, 1)),
    ]
    rows = (
        in_memory(tickets, [])
        .call("follow", start={"label": "Ticket"}, properties=["days_between(opened, closed) as d"])
        .rows
    )
    assert [row["d"] for row in rows] == [30, None]
