from typing import Any

import jsonschema
import pytest
from pydantic import BaseModel

import hopline
from hopline.graph.internals import runtime_of
from hopline.packs.bundled import BUNDLED
from hopline.tools.schemas import brief_schema, portable_schema, size_of_tools


def parts(schema):
    yield schema
    for part in (
        *schema.get("properties", {}).values(),
        *schema.get("anyOf", ()),
        *filter(None, [schema.get("items")]),
    ):
        yield from parts(part)


@pytest.mark.parametrize("pack", BUNDLED)
def test_every_schema_suits_a_strict_provider(pack):
    with hopline.connect(f"demo:{pack}") as graph:
        tools = runtime_of(graph).toolbox().permitted()
    for tool in tools:
        schema = portable_schema(tool.arguments)
        jsonschema.Draft202012Validator.check_schema(schema)
        assert schema["type"] == "object"
        assert schema["properties"].keys() == tool.arguments.model_json_schema().get("properties", {}).keys()
        for part in parts(schema):
            assert not {"$ref", "$defs", "oneOf", "allOf", "const", "prefixItems"} & part.keys(), tool.name
            assert part.get("type") not in (None, "null") or len(part["anyOf"]) > 1, tool.name
            assert part.get("type") != "array" or part["items"], tool.name


def test_what_the_model_accepts_passes_the_schema():
    class Tree(BaseModel):
        title: str | None = None
        pair: tuple[int, str] = (1, "a")
        anything: Any = None
        children: list["Tree"] = []

    given = {
        "title": "t",
        "pair": [2, "b"],
        "anything": [1, "x"],
        "children": [{"children": [{"title": "u"}]}],
    }
    Tree.model_validate(given)
    jsonschema.validate(given, portable_schema(Tree))
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"title": 3}, portable_schema(Tree))


def test_a_provider_may_edit_its_copy():
    class One(BaseModel):
        name: str

    portable_schema(One)["properties"].clear()
    assert "name" in portable_schema(One)["properties"]


def with_nulls(given, schema):
    """What a provider sends when every property is required, and null stands for one left out."""
    options = schema.get("anyOf", [schema])
    if isinstance(given, list):
        return [
            with_nulls(item, next(each["items"] for each in options if "items" in each)) for item in given
        ]
    shape = next((each["properties"] for each in options if "properties" in each), None)
    if isinstance(given, dict) and shape:
        return {
            name: with_nulls(given[name], part) if name in given else None for name, part in shape.items()
        }
    return given


@pytest.mark.parametrize(
    ("tool", "given"),
    [
        ("impact", {"entity": "kafka", "relations": [{"type": "DEPENDS_ON"}]}),
        (
            "follow",
            {"start": "kafka", "steps": [{"relation": "OWNS"}], "aggregates": [{"name": "n", "op": "count"}]},
        ),
        (
            "follow",
            {"start": {"label": "Service"}, "combine": [{"op": "subtract", "steps": [{"relation": "OWNS"}]}]},
        ),
        (
            "propose_assertion",
            {
                "subject": "cart",
                "relation": "DEPENDS_ON",
                "object": "basket-db",
                "evidence": ["seen"],
                "new_entities": [{"name": "basket-db", "label": "Service"}],
            },
        ),
    ],
)
def test_a_null_at_any_depth_is_an_argument_left_out(tool, given):
    with hopline.connect("demo:ops") as graph:
        padded = with_nulls(given, portable_schema(runtime_of(graph).toolbox().catalogue[tool].arguments))
        result = graph.call(tool, **padded)
        assert result.outcome == "answered", result.message
        assert result.rows == graph.call(tool, **given).rows


@pytest.mark.parametrize("pack", ["ops", "support", "compliance", "accounts", "research"])
def test_the_default_tools_are_brief_and_lose_no_argument(pack):
    tools = runtime_of(hopline.connect(f"demo:{pack}")).toolbox().offered()
    assert size_of_tools(tools) <= 8_000
    for tool in tools:
        assert (
            brief_schema(tool.arguments)["properties"].keys()
            == portable_schema(tool.arguments)["properties"].keys()
        )
