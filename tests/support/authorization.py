"""The authorization promise, stated once for every engine and every read tool.

A principal gets exactly what the owner gets on a copy of the graph from which all that is hidden was deleted.
Arguments are drawn from each tool's JSON schema, so a new tool is covered without a change here.
"""

import random
import re
from collections import Counter
from dataclasses import replace
from typing import NamedTuple

from hopline.graph.internals import runtime_of
from tests.support.graphs import in_memory
from tests.support.random_graphs import LABELS, TYPES, WORDS, id_of, random_graph

PROPERTIES = ("tier", "customer", "email", "at", "weight", "confidential")
_NODE_TESTS = (
    ({}, lambda has: True),
    ({"customer": "acme"}, lambda has: has.get("customer") == "acme"),
    ({"customer": {"attribute": "customer"}}, lambda has: has.get("customer") == "birch"),
    ({"tier": {"le": 2}}, lambda has: has.get("tier", 9) <= 2),
    ({"tier": [1, 3], "email": {"exists": True}}, lambda has: has.get("tier") in (1, 3) and "email" in has),
)
_EDGE_TESTS = (
    ({}, lambda has: True),
    ({"confidential": False}, lambda has: has.get("confidential") is False),
    ({"weight": {"gt": 1}}, lambda has: has.get("weight", 0) > 1),
)
_FILTERS = ({"tier": 1}, {"email": {"contains": "a"}}, {"customer": {"exists": False}}, {"weight": {"ge": 2}})
_MOST_CALLS = 150
_RECORD_ID = re.compile(r"\b[a-z]-[0-9a-f]{16}\b")
_OF_THE_MOMENT = ("elapsed_ms", "graph_version")


def check_promise(seed, open_graph, calls=6):
    """`open_graph(nodes, edges, config=, pack=)` gives the graph under test. Returns the outcomes by tool."""
    chance = random.Random(seed)
    nodes, edges = random_graph(seed, size=30, density=3)
    policy = random_policy(chance)
    visible = policy.leaves(nodes, edges)
    options = {"pack": "ops" if seed % 2 else None}
    with (
        open_graph(nodes, edges, config={"principals": {"guest": policy.as_config()}}, **options) as whole,
        in_memory(*visible, **options) as pruned,
    ):
        drawn = DrawnArguments(chance, nodes, visible[0])
        return compare_tools(
            runtime_of(whole).toolbox("guest"),
            runtime_of(pruned).toolbox(),
            runtime_of(whole).toolbox(),
            drawn,
            calls,
        )


def compare_tools(guest, on_the_copy, owner, drawn, calls, answers=0):
    """Calls each of the guest's read tools through the first two toolboxes. Returns the outcomes by tool.

    It goes on past `calls`, within reason, until a tool has given so many `answers`.
    """
    permitted = [tool for tool in guest.permitted() if not tool.writes]
    names = {tool.name for tool in permitted}
    guests, copys = ({tool.name for tool in box.available()} & names for box in (guest, on_the_copy))
    assert guests == copys
    outcomes = Counter()
    for tool in permitted:
        for made in range(_MOST_CALLS):
            if made >= calls and outcomes[tool.name, "answered"] >= answers:
                break
            arguments = drawn.for_tool(tool)
            # The owner goes first, so that anything cached for them would show.
            owner.call(tool.name, arguments)
            seen, expected = (_comparable(box.call(tool.name, arguments)) for box in (guest, on_the_copy))
            assert seen == expected, f"{tool.name} {arguments}"
            outcomes[tool.name, seen["outcome"].replace("from_memory", "answered")] += 1
    return outcomes


def _comparable(result):
    def timeless(value):
        if isinstance(value, dict):
            return {
                name: timeless(item)
                for name, item in value.items()
                if name not in ("loaded_at", "now", "run")
            }
        if isinstance(value, str):
            return _RECORD_ID.sub("an id", value)
        return [timeless(item) for item in value] if isinstance(value, list) else value

    return timeless(result.model_dump(mode="json", exclude={*_OF_THE_MOMENT, "loaded_at"}))


class Policy(NamedTuple):
    """Each rule is a label or a type, a `where`, and the same test in Python."""

    node_rules: list
    edge_rules: list
    hidden: list

    def as_config(self):
        def rules(key, given):
            return [{"where": where} | ({key: kind} if kind else {}) for kind, where, _ in given]

        return {
            "attributes": {"customer": "birch"},
            "nodes": rules("label", self.node_rules),
            "edges": rules("type", self.edge_rules),
            "hide_properties": self.hidden,
        }

    def leaves(self, nodes, edges):
        """The nodes and edges that it shows, worked out without Hopline's filters."""

        def allowed(rules, kind, fact):
            return any(wanted in (None, kind) and test(fact.properties) for wanted, _, test in rules)

        def stripped(fact):
            shown = {name: value for name, value in fact.properties.items() if name not in self.hidden}
            return replace(fact, properties=shown)

        kept = [stripped(node) for node in nodes if allowed(self.node_rules, node.label, node)]
        ends = {node.end for node in kept}
        between = [edge for edge in edges if {edge.source, edge.target} <= ends]
        return kept, [stripped(edge) for edge in between if allowed(self.edge_rules, edge.type, edge)]


def random_policy(chance):
    return Policy(
        [(chance.choice((None, *LABELS)), *chance.choice(_NODE_TESTS)) for _ in range(chance.randint(2, 4))],
        [
            (chance.choice((None, None, *TYPES)), *chance.choice(_EDGE_TESTS))
            for _ in range(chance.randint(1, 3))
        ],
        chance.sample(PROPERTIES, chance.randint(0, 2)),
    )


class DrawnArguments:
    """Values that fit a JSON schema and mean something in the graph. Hidden and misspelt names are among them."""

    def __init__(self, chance, nodes, visible):
        self.chance, self.nodes, self.visible = chance, nodes, visible or nodes
        self.root = {}

    def for_tool(self, tool):
        self.root = tool.arguments.model_json_schema()
        return self.value(self.root, "")

    def value(self, schema, name, depth=0):
        chance = self.chance
        if "$ref" in schema:
            return self.value(self.root["$defs"][schema["$ref"].rpartition("/")[2]], name, depth)
        if name.endswith("where"):
            return chance.choice(_FILTERS)
        if options := [
            each for each in schema.get("anyOf", schema.get("oneOf", ())) if each.get("type") != "null"
        ]:
            return self.value(options[0] if chance.random() < 0.6 else chance.choice(options), name, depth)
        if choices := schema.get("enum") or ([schema["const"]] if "const" in schema else None):
            return chance.choice(choices)
        match schema.get("type"):
            case "object":
                return self._fields(schema, depth)
            case "array":
                count = max(schema.get("minItems", 1), chance.randint(1, 2))
                return [self.value(schema["items"], name, depth + 1) for _ in range(count)]
            case "integer" | "number":
                low = schema.get("minimum", 1)
                return chance.randint(int(low), int(min(schema.get("maximum", 4), low + 3)))
            case "boolean":
                return chance.random() < 0.5
        return self.text(name, schema)

    def _fields(self, schema, depth):
        fields = schema.get("properties", {})
        usual = {*schema.get("required", ()), "start", "steps", "relation"}
        odds = 0 if depth > 3 else min(0.35, 1.5 / max(1, len(fields)))
        wanted = [name for name in fields if name in usual or self.chance.random() < odds]
        return {name: self.value(fields[name], name, depth + 1) for name in wanted}

    def text(self, name, schema):
        chance = self.chance
        for hints, words in (
            (("label",), LABELS),
            (("type", "relation"), TYPES),
            (("weight", "capacity"), ("weight",)),
            (("propert", "_by", "select", "show"), PROPERTIES),
            (("text", "question"), (*WORDS, "which team owns what it depends on")),
            (("since", "within", "window"), ("6h", "9000d")),
        ):
            if any(hint in name for hint in hints):
                return chance.choice(words)
        nodes = self.visible if chance.random() < 0.8 else self.nodes
        label = schema.get("label", name.title())
        node = chance.choice([each for each in nodes if each.label == label] or nodes)
        return chance.choice(
            (id_of(node), id_of(node), node.key, node.name, node.name.upper(), node.name[1:])
        )
