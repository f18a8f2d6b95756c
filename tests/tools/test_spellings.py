"""Arguments as a language model is likely to write them."""

from datetime import UTC, date, datetime

import pytest

from tests.support.graphs import edge, in_memory, names, node

NODES = [
    node(
        "Order:eve",
        amount=1,
        state="paid",
        at=datetime(2025, 12, 31, 23, 59, tzinfo=UTC),
        due=date(2025, 12, 31),
    ),
    node(
        "Order:noon", amount=2, state="paid", at=datetime(2026, 1, 31, 12, tzinfo=UTC), due=date(2026, 1, 31)
    ),
    node("Order:next", amount=6, state="open", at=datetime(2026, 2, 1, tzinfo=UTC), due=date(2026, 2, 1)),
    node("Setting:theme", key="colour", value="red"),
    node('Setting:["odd'),
]
EDGES = [
    *(edge("Person:ana", order.label + ":" + order.key, "PLACED") for order in NODES[:3]),
    edge("Person:ana", "Person:bo", "KNOWS"),
    edge("Person:bo", "Person:cy", "KNOWS"),
]
BASE = {
    "follow": {"start": "ana", "steps": ["PLACED"]},
    "impact": {"entity": "bo"},
    "path": {"source": "ana", "target": "cy"},
    "rank": {},
}


@pytest.fixture(scope="module")
def graph():
    with in_memory(NODES, EDGES) as opened:
        yield opened


def orders(where):
    return {"steps": [{"relation": "PLACED", "where": where}]}


@pytest.mark.parametrize(
    ("tool", "written", "meant"),
    [
        ("impact", {"relations": [{"relation": "KNOWS", "direction": "in"}]}, {"relations": ["KNOWS:in"]}),
        ("impact", {"relations": '["KNOWS:in"]'}, {"relations": ["KNOWS:in"]}),
        ("path", {"direction": "Outgoing", "weight": ""}, {"direction": "out"}),
        ("rank", {"method": "Degree"}, {"method": "degree"}),
        ("follow", {"steps": '[{"type": "KNOWS", "label": "", "name": ""}]'}, {"steps": ["KNOWS"]}),
        ("follow", {"start": '{"label": "Person"}'}, {"start": {"label": "Person"}}),
        (
            "follow",
            {"start": "bo", "steps": ["KNOWS:in"]},
            {"start": "bo", "steps": [{"relation": "KNOWS", "direction": "in"}]},
        ),
        ("follow", orders({"amount": {"$gte": 2}}), orders({"amount": {"ge": 2}})),
        ("follow", orders([{"field": "amount", "operator": ">", "value": 2}]), orders({"amount": {"gt": 2}})),
        ("follow", orders([{"state": "paid"}, {"amount": 2}]), orders({"state": "paid", "amount": 2})),
        ("follow", {"aggregates": ["count(*)"]}, {"aggregates": ["count"]}),
        ("follow", {"aggregates": ["AVG(amount)"]}, {"aggregates": [{"op": "mean", "of": "amount"}]}),
        ("follow", {"order_by": "amount DESC"}, {"order_by": "-amount"}),
        ("follow", {"group_by": ["state"], "order_by": ""}, {"group_by": "state"}),
    ],
)
def test_what_can_mean_only_one_thing_is_taken(graph, tool, written, meant):
    got, wanted = (graph.call(tool, **BASE[tool] | each) for each in (written, meant))
    assert (got.outcome, got.rows, got.values) == ("answered", wanted.rows, wanted.values), got.message


@pytest.mark.parametrize(
    ("tool", "written", "words"),
    [
        ("impact", {"direction": "upstream"}, "'dependents' or 'dependencies'"),
        (
            "impact",
            {"relations": [{"type": "KNOWS", "relation": "PLACED"}]},
            "'relations.0' takes: type, direction",
        ),
        ("follow", {"steps": [{"hops": 2}]}, "'steps.0' takes: relation, direction"),
        ("follow", {"start": {"name": "ana"}}, "no argument 'start.name'. 'start' takes: label, where."),
        ("follow", {"start": "order"}, 'For every Order, start from {"label": "Order"}.'),
        ("follow", orders("amount > 2"), "a list of tests"),
        ("follow", orders({"or": [{"amount": 1}, {"state": "open"}]}), "add a union"),
        ("follow", orders({"amount": {"contains": "1"}}), "contains tests text"),
        ("follow", orders({"at": "2026-13"}), "holds times"),
        ("follow", {"group_by": ["state", "amount", "at"]}, "one or two fields"),
    ],
)
def test_anything_else_is_stopped_with_what_would_work(graph, tool, written, words):
    result = graph.call(tool, **BASE[tool] | written)
    assert result.outcome in ("refused", "unknown_entity")
    assert words in result.message


def test_names_that_look_like_other_spellings_stay_names(graph):
    assert names(graph.call("follow", start={"where": {"key": "colour", "value": "red"}})) == ["theme"]
    assert names(graph.call("follow", start='["odd')) == ['["odd']


@pytest.mark.parametrize("time", ["at", "due"])
@pytest.mark.parametrize(
    ("test", "expected"),
    [
        ("2026-01-31", ["noon"]),
        ({"le": "2026-01-31"}, ["eve", "noon"]),
        ({"le": date(2026, 1, 31)}, ["eve", "noon"]),
        ({"gt": "2026-01-31"}, ["next"]),
        ({"lt": "2026-01-31"}, ["eve"]),
        ({"ge": "2026-02"}, ["next"]),
        ("2025-12", ["eve"]),
        (2026, ["next", "noon"]),
    ],
)
def test_a_day_a_month_or_a_year_stands_for_all_of_it(graph, time, test, expected):
    assert names(graph.call("follow", start="ana", **orders({time: test}))) == expected


def test_the_furthest_can_come_first(graph):
    steps = [{"relation": "KNOWS", "max_hops": 4}]
    assert names(graph.call("follow", start="ana", steps=steps, order_by="-hops")) == ["cy", "bo"]


@pytest.mark.parametrize(("code", "words"), [("c7", "Did you mean C7?"), ("Cuba", "like C0, C1, C10.")])
def test_a_value_that_is_not_among_very_many_is_pointed_out(code, words):
    with in_memory([node(f"n{at}", code=f"C{at}") for at in range(300)]) as many:
        assert words in many.call("follow", start={"where": {"code": code}}).message
