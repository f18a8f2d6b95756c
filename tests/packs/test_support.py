import networkx as nx
import pytest

from tests.support.demos import Demo

DEMO = Demo("support")
HOLDS = nx.DiGraph((each.source.key, each.target.key) for each in DEMO.of("OWNS") + DEMO.of("CONTAINS"))
WORST_FIRST = ["critical", "high", "medium", "low"]


def inside(key):
    return {key} | nx.descendants(HOLDS, key)


@pytest.mark.parametrize("holder", [*DEMO.keys("Customer"), "Barista Pro", "heating element"])
def test_from_a_customer_to_issues_suppliers_and_recalls(holder):
    issues = {issue for part in inside(holder) for issue in DEMO.targets(part, "HAS_ISSUE")}
    rows = DEMO.graph.call("known_issues", entity=holder).rows
    assert {row["name"]: row["suppliers"] for row in rows} == {
        each: DEMO.targets(each, "TRACED_TO") for each in issues
    }
    assert [row["severity"] for row in rows] == sorted(
        (DEMO[each]["severity"] for each in issues), key=WORST_FIRST.index
    )
    assert set(DEMO.names("known_issues", entity=holder, status="open")) == issues - {"KI-104"}
    assert set(DEMO.names("suppliers_at_fault", entity=holder)) == {row["suppliers"][0] for row in rows}
    for tool, relation in (("recalls_for", "RECALLS"), ("part_suppliers", "SUPPLIES")):
        expected = {each for part in inside(holder) for each in DEMO.sources(part, relation)}
        assert set(DEMO.names(tool, entity=holder)) == expected


@pytest.mark.parametrize(
    ("entity", "parts"),
    [
        ("RC-31", {"thermal fuse"}),
        ("RC-27", {"glass carafe"}),
        ("KI-105", {"grinder motor"}),
        ("Brightpanel", {"control board", "touch display"}),
        ("Mill One", {"Mill One"}),
    ],
)
def test_a_recall_reaches_each_customer_and_unit_once(entity, parts):
    owned = [each for each in DEMO.of("OWNS") if parts & inside(each.target.key)]
    result = DEMO.graph.call("recall_impact", entity=entity)
    assert sorted(row["name"] for row in result.rows) == sorted({each.source.key for each in owned})
    assert result.values["units"] == sum(each.properties["units"] for each in owned)
    assert result.values["products"] == len({each.target for each in owned})
