"""Where a call may not mean what its author thinks, the result says so."""

import pytest

import hopline
from tests.support.bills import component, cyclonedx
from tests.support.graphs import edge, names, node, store
from tests.support.reading import write


@pytest.fixture
def plant(tmp_path):
    parts = [node("chiller", tags=["cold", "big"], fitted="22 Sep 2013"), node("coil", tags=["cold"])]
    with store(tmp_path, nodes=parts, edges=[edge("chiller", "coil", "FEEDS")]) as graph:
        yield graph


def test_a_value_finds_the_lists_that_hold_it(plant):
    assert names(plant.call("follow", start={"where": {"tags": "big"}})) == ["chiller"]
    refused = plant.call("follow", start={"where": {"tags": {"not_in": ["big"]}}})
    assert (refused.outcome, "use contains" in refused.message) == ("refused", True)


def test_text_that_is_put_in_order_is_said_to_be_text(plant):
    result = plant.call("follow", start={"where": {"fitted": {"ge": "2014-01-01"}}})
    assert "'fitted' holds text, which was compared letter by letter" in result.message


def test_impact_says_when_it_takes_any_arrow_for_a_dependency(plant):
    assert "every arrow was read as one" in plant.call("impact", entity="coil").message
    assert plant.call("impact", entity="chiller", relations=["FEEDS:in"]).message is None


def test_a_flat_bill_is_not_said_to_need_nothing_without_a_word_of_its_packages(tmp_path):
    [bill] = write(
        tmp_path,
        {"bom.json": cyclonedx("editor", components=[component("left-pad@1.0.0")], root_type="library")},
    )
    with hopline.connect(bill) as graph:
        needs = {"entity": "editor", "direction": "dependencies"}
        assert "also lists 1 package" in graph.call("impact", **needs).message
        assert names(graph.call("impact", **needs, relations=["SHIPS"])) == ["left-pad"]
