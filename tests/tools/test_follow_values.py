"""`follow` on values and names that are hard to add, sort or quote."""

from decimal import Decimal

import pytest

from hopline.graph.internals import runtime_of
from hopline.traversal.plans import pairs
from tests.support.graphs import edge, in_memory, names, node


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
            assert "at least 10" in runtime_of(graph).toolbox().sentence(result)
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
