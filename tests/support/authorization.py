"""The authorization promise, stated once for every engine and every read tool.

A principal gets exactly what the owner gets on a copy of the graph from which all that is hidden was deleted.
Arguments are drawn from each tool's JSON schema, so a new tool is covered without a change here.
"""

import random
from collections import Counter
from dataclasses import replace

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
_OF_THE_MOMENT = ("elapsed_ms", "graph_version")


def check_promise(seed, open_graph, calls=6):
    """`open_graph(nodes, edges, config=, pack=)` gives the graph under test. Returns the outcomes by tool."""
    chance = random.Random(seed)
    nodes, edges = random_graph(seed, size=30, density=3)
    policy, visible = _random_policy(chance, nodes, edges)
    options = {"pack": "ops" if seed % 2 else None}
    outcomes = Counter()
    with (
        open_graph(nodes, edges, config={"principals": {"guest": policy}}, **options) as whole,
        in_memory(*visible, **options) as pruned,
    ):
        guest, owner = whole.toolbox("guest"), pruned.toolbox()
        permitted = guest.permitted()
        names = {tool.name for tool in permitted}
        assert {tool.name for tool in guest.available()} == names & {tool.name for tool in owner.available()}
        for tool in permitted:
            schema = tool.arguments.model_json_schema()
            for _ in range(calls):
                arguments = _Arguments(chance, schema, nodes, visible[0]).value(schema, "")
                # The owner goes first, so that anything cached for them would show.
                whole.toolbox().call(tool.name, arguments)
                seen, expected = (_comparable(box.call(tool.name, arguments)) for box in (guest, owner))
                assert seen == expected, f"seed {seed}: {tool.name} {arguments}"
                outcomes[tool.name, seen["outcome"]] += 1
    return outcomes


def _comparable(result):
    def timeless(value):
        if isinstance(value, dict):
            return {name: timeless(item) for name, item in value.items() if name not in ("loaded_at", "now")}
        return [timeless(item) for item in value] if isinstance(value, list) else value

    return timeless(result.model_dump(mode="json", exclude={*_OF_THE_MOMENT, "loaded_at"}))


def _random_policy(chance, nodes, edges):
    """A policy, and what it leaves, worked out without Hopline's filters."""
    node_rules = [
        (chance.choice((None, *LABELS)), *chance.choice(_NODE_TESTS)) for _ in range(chance.randint(2, 4))
    ]
    edge_rules = [
        (chance.choice((None, None, *TYPES)), *chance.choice(_EDGE_TESTS))
        for _ in range(chance.randint(1, 3))
    ]
    hidden = chance.sample(PROPERTIES, chance.randint(0, 2))
    policy = {
        "attributes": {"customer": "birch"},
        "nodes": [{"where": where} | ({"label": label} if label else {}) for label, where, _ in node_rules],
        "edges": [{"where": where} | ({"type": kind} if kind else {}) for kind, where, _ in edge_rules],
        "hide_properties": hidden,
    }

    def allowed(rules, kind, fact):
        return any(wanted in (None, kind) and test(fact.properties) for wanted, _, test in rules)

    def stripped(fact):
        return replace(
            fact, properties={name: value for name, value in fact.properties.items() if name not in hidden}
        )

    kept = [stripped(node) for node in nodes if allowed(node_rules, node.label, node)]
    ends = {node.end for node in kept}
    links = [stripped(e) for e in edges if allowed(edge_rules, e.type, e) and {e.source, e.target} <= ends]
    return policy, (kept, links)


class _Arguments:
    """Values that fit a JSON schema and mean something in the graph. Hidden and misspelt names are among them."""

    def __init__(self, chance, root, nodes, visible):
        self.chance, self.root, self.nodes, self.visible = chance, root, nodes, visible or nodes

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
        return self._text(name)

    def _fields(self, schema, depth):
        fields = schema.get("properties", {})
        usual = {*schema.get("required", ()), "start", "steps", "relation"}
        odds = 0 if depth > 3 else min(0.35, 1.5 / max(1, len(fields)))
        wanted = [name for name in fields if name in usual or self.chance.random() < odds]
        return {name: self.value(fields[name], name, depth + 1) for name in wanted}

    def _text(self, name):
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
        node = chance.choice(self.visible if chance.random() < 0.8 else self.nodes)
        return chance.choice(
            (id_of(node), id_of(node), node.key, node.name, node.name.upper(), node.name[1:])
        )
