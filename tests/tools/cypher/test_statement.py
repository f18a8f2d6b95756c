from dataclasses import replace

import pytest

from hopline.graph.internals import runtime_of
from hopline.packs.pack_file import PackVocabulary, ToolEntry
from hopline.packs.tool_builder import build_tool

OWNED = "MATCH (t:Team {name: $team})-[:OWNS]->(s) WHERE s.tier <= $tier RETURN s.name AS name ORDER BY name"
PARAMETERS = {
    "team": {"type": "entity", "label": "Team"},
    "tier": {"type": "integer", "min": 0, "max": 9, "default": 3},
}


def tool_of(statement, parameters):
    entry = ToolEntry(description="A fixed statement.", cypher=statement, parameters=parameters)
    return build_tool("fixed", entry, PackVocabulary(), ())


def call(graph, tool, principal=None, **arguments):
    return replace(runtime_of(graph).toolbox(principal), catalogue={"fixed": tool}).call("fixed", arguments)


def test_arguments_are_typed_and_entities_resolved(graph):
    tool = tool_of(OWNED, PARAMETERS)
    assert call(graph, tool, team="storefront").rows == [{"name": "cart"}, {"name": "web shop"}]
    assert call(graph, tool, team="shop", tier="0").outcome == "not_in_graph"
    assert call(graph, tool, team="Storfront").outcome == "unknown_entity"
    assert call(graph, tool, team="shop", tier="1 OR true").outcome == "refused"
    assert call(graph, tool, "guest", team="shop").outcome == "refused"


def test_every_type_binds(graph):
    types = {"s": "entity", "at": "datetime", "day": "date", "n": "number", "on": "boolean"}
    tool = tool_of(
        "MATCH (o:Order)-->(s {__key: $s_key}), (w:Service) WHERE o.at = $at AND w.born = $day "
        "AND s.tags = $tags AND s.tier < $n AND $on AND $unset IS NULL RETURN o.name AS name",
        {name: {"type": kind} for name, kind in types.items()}
        | {
            "unset": {"type": "text", "default": None},
            "tags": {"type": "choice", "options": {"both": ["a", "b"]}},
        },
    )
    given = {"s": "cart", "at": "2026-01-02T05:04+02:00", "day": "2024-05-01", "tags": "both", "n": 1.5}
    result = call(graph, tool, **given, on=True)
    assert (result.message, result.rows) == (None, [{"name": "first order"}])


def test_each_engine_can_have_its_own_statement(graph):
    tool = tool_of({"default": "RETURN 'any' AS x", "ladybug": "RETURN 'ladybug' AS x"}, {})
    assert call(graph, tool).rows == [{"x": "ladybug"}]
    assert "no statement for ladybug" in call(graph, tool_of({"neo4j": "RETURN 1"}, {})).message


def test_a_statement_that_does_not_fit_the_graph_is_not_offered(graph):
    assert "no label Vendor" in tool_of("MATCH (v:Vendor) RETURN v", {}).missing(
        runtime_of(graph).toolbox().view().schema
    )


@pytest.mark.parametrize(
    ("statement", "parameters", "says"),
    [
        ("MATCH (n) DELETE n", {}, "DELETE changes the graph"),
        ({"default": "RETURN 1", "neo4j": "CALL apoc.load.json('x')"}, {}, "allowlist"),
        ({"neo": "RETURN 1"}, {}, "Did you mean neo4j"),
        ("RETURN $teem", {"team": {"type": "text"}}, "Did you mean team"),
        ("RETURN 1", {"team": {"type": "text"}}, "never uses"),
    ],
)
def test_a_bad_definition_fails_when_it_is_built(statement, parameters, says):
    with pytest.raises(ValueError, match=says):
        tool_of(statement, parameters)
