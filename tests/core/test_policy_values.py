import json

import pytest

from hopline import HoplineError, Principal
from tests.support.graphs import in_memory, node

NODES = [
    node("a", customer="acme", amount=1),
    node("b", customer="globex", amount=1.5),
    node("c", customer="all"),
]


def seen(test, **attributes):
    who = Principal(name="kim", nodes=[{"where": {"customer": test}}], attributes=attributes)
    return [
        row["name"] for row in in_memory(NODES).call("follow", start={"label": "Service"}, principal=who).rows
    ]


def test_an_attribute_in_a_list_is_filled_in():
    assert seen([{"attribute": "own"}, "all"], own="acme") == ["a", "c"]
    assert seen({"not_in": [{"attribute": "rival"}]}, rival="globex") == ["a", "c"]
    assert seen({"not_in": [{"attribute": "rivals"}]}, rivals=["globex", "all"]) == ["a"]


def test_a_misspelt_attribute_in_a_list_is_an_error_and_not_open_access():
    config = {
        "principals": {"kim": {"nodes": [{"where": {"customer": {"not_in": [{"atribute": "rival"}]}}}]}}
    }
    with pytest.raises(HoplineError, match="takes a list of values"):
        in_memory(NODES, config=config)


def test_a_hidden_fraction_does_not_show_in_how_a_whole_number_is_written():
    who = Principal(name="kim", nodes=[{"where": {"customer": "acme"}}])
    arguments = {"start": "a", "properties": ["amount"], "aggregates": [{"op": "sum", "of": "amount"}]}
    results = (in_memory(nodes).call("follow", principal=who, **arguments) for nodes in (NODES, NODES[:1]))
    beside_it, alone = (json.dumps([result.rows, result.values]) for result in results)
    assert beside_it == alone
