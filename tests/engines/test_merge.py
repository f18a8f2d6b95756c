import pytest

from hopline import HoplineError
from hopline.core.batches import Edge, End, Node
from hopline.engines.protocol import Contents, Write
from hopline.engines.writes import applied
from tests.support.graphs import edge, node, source

NAN = float("nan")
MIXED_ENDS = source([edge("a", "d"), Edge(End(None, "x"), "OWNS", End(None, "y"))], "mixed")


def after(*sources, start=None):
    contents = start or Contents()
    for each in sources:
        contents, _ = applied(contents, Write([each]))
    return contents


def edge_count(contents):
    return sum(map(len, contents.facts.edges.values()))


@pytest.mark.parametrize("restored", [False, True])
def test_only_the_ends_that_gave_no_label_move_to_a_node_declared_later(restored):
    first = after(MIXED_ENDS)
    first = after(*first.dump().sources) if restored else first
    contents = after(source([node("Team:d"), node("Team:x")], "teams"), start=first)
    assert set(contents.facts.edges) == {("Service", "DEPENDS_ON", "Service"), ("Team", "OWNS", "Entity")}


@pytest.mark.parametrize(
    ("one", "other", "edges"), [(NAN, NAN, 1), ([NAN], [NAN], 1), (1, 1.0, 1), (1, True, 2)]
)
def test_two_sources_mean_one_edge_where_their_values_are_the_same(one, other, edges):
    contents = after(source([edge("a", "b", v=one)], "one"), source([edge("a", "b", v=other)], "other"))
    assert edge_count(contents) == edges


@pytest.mark.parametrize("name", ["__sign", "sign", "sign_sum", ".hidden", "0"])
def test_a_change_is_noticed_whatever_the_property_is_called(name):
    old, new = (source([node("a", **{name: value})]) for value in (1, 2))
    assert [after(old, again).version for again in (old, new)] == [1, 2]


@pytest.mark.parametrize(
    "fact",
    [
        Node("Service", "\ud800"),
        Node("Service", "a", "\ud800"),
        Node("\ud800", "a"),
        Node("Service", "a", None, {"\ud800": 1}),
        edge("a", "\ud800"),
    ],
    ids=["key", "name", "label", "property", "end"],
)
def test_a_name_with_a_lone_surrogate_is_a_clear_error(fact):
    with pytest.raises(HoplineError, match=r"'\\ud800' is not valid Unicode"):
        after(source([fact]))
