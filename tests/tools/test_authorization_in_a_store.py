"""The authorization promise for what only a store has: Cypher, history, memory and tasks.

The graph is the ops demo, so that every tool has something to say.
"""

import os
import random
from collections import Counter
from dataclasses import replace
from datetime import UTC, datetime
from itertools import cycle

import hopline
from hopline.core.batches import FROM, KEY, NAME, TO, Edge, End, Node
from hopline.core.columns import rows_of
from hopline.facts.fact_tables import properties_in
from hopline.graph.internals import runtime_of
from tests.support.authorization import DrawnArguments, Policy, compare_tools
from tests.support.graphs import edge, node, source, write
from tests.support.random_graphs import id_of

SEEDS = int(os.environ.get("HOPLINE_AUTHORIZATION_SEEDS", "1"))
QUERIES = (
    "MATCH (n) RETURN count(n) AS nodes",
    "MATCH ()-[e]->() RETURN type(e) AS type, count(e) AS edges ORDER BY type",
    "MATCH (s:Service) RETURN s ORDER BY s.name",
    "MATCH (s:Service) WHERE s.description CONTAINS 'order' RETURN s.name AS name ORDER BY name",
    "MATCH (s:Service) RETURN s.tier AS tier, count(*) AS services ORDER BY tier",
    "MATCH (a:Service)-[:DEPENDS_ON*1..4]->(b) RETURN a.name AS name, count(DISTINCT b) AS n ORDER BY name",
    "MATCH (s:Service) WHERE NOT (s)<-[:OWNS]-() RETURN s.name AS name ORDER BY name",
    "MATCH (s:Service {name: $name}) OPTIONAL MATCH (s)--(other) RETURN count(other) AS neighbours",
)
NOT_SECRET = (None, {"secret": {"exists": False}}, lambda has: "secret" not in has)
EVERYTHING = {"nodes": [{}], "edges": [{}]}


class EstateArguments(DrawnArguments):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.queries = cycle(QUERIES)

    def for_tool(self, tool):
        chance = self.chance
        if tool.name == "cypher":
            return {"query": next(self.queries), "parameters": {"name": chance.choice(self.nodes).name}}
        if tool.name == "graph_changes":
            return super().for_tool(tool) | {"since": chance.choice([0, 1]), "until": None}
        return super().for_tool(tool)

    def text(self, name, schema):
        if name == "files":
            return f"src/{self.chance.choice(self.nodes).key}/main.py"
        if name == "package":
            return f"kit{self.chance.randrange(3)}"
        if name == "versions":
            return ">=1.0.0"
        if name == "relation":
            return self.chance.choice(["DEPENDS_ON", "OWNS", "TOUCHED"])
        is_service = name in ("entity", "entities", "source", "target", "start")
        return super().text("service" if is_service else name, schema)


def demo_facts():
    with hopline.connect("demo:ops") as demo:
        facts = runtime_of(demo).owned_tenant("test").facts.contents().facts
    nodes = [
        Node(label, row[KEY], row[NAME], {k: v for k, v in properties_in(row).items() if k != NAME})
        for label, table in facts.nodes.items()
        for row in rows_of(table)
    ]
    edges = [
        Edge(End(kind.source, row[FROM]), kind.type, End(kind.target, row[TO]), properties_in(row))
        for kind, table in facts.edges.items()
        for row in rows_of(table)
    ]
    for service in (each for each in nodes if each.label == "Service"):
        service.properties["paths"] = [f"src/{service.key}"]
    services = [id_of(each) for each in nodes if each.label == "Service"]
    for number in range(3):
        package = f"Package:kit{number}@1.0.0"
        nodes.append(node(package, f"kit{number}", version="1.0.0"))
        edges += [edge(service, package, "SHIPS") for service in services[number::5]]
    people = [id_of(each) for each in nodes if each.label in ("Person", "Team")]
    for number in range(4):
        action, check = f"Action:restart-{number}", f"Check:backup-{number}"
        nodes += [node(action, f"restart-{number}"), node(check, f"backup-{number}")]
        edges += [
            edge(action, check, "REQUIRES"),
            *(edge(p, action, "CAN_APPROVE") for p in people[number::4]),
        ]
    return nodes, edges


def a_version(chance, nodes, edges):
    """Some edges are gone and some facts are secret, so each version hides something that the other shows."""

    def marked(fact):
        return replace(fact, properties=fact.properties | {"secret": 1}) if chance.random() < 0.15 else fact

    return list(map(marked, nodes)), [marked(each) for each in edges if chance.random() < 0.9]


def note_and_task(graph, entity):
    for tool, arguments in (
        ("remember", {"text": "It is slow.", "scope": "tenant"}),
        ("create_task", {"title": "Look at it."}),
    ):
        result = graph.call(tool, entity=id_of(entity), principal="colleague", **arguments)
        assert result.outcome == "answered", result.message


def check_in_a_store(seed, folder, clock):
    chance, facts = random.Random(seed), demo_facts()
    policy = Policy([NOT_SECRET], [NOT_SECRET], [chance.choice(["description", "tier", "weight"])])
    versions = [a_version(chance, *facts) for _ in range(2)]
    visible = [policy.leaves(*version) for version in versions]
    with hopline.connect("demo:ops") as demo:
        rights = {"history": True, "tools": list(runtime_of(demo).toolbox().catalogue)}

    def opened(name, guest):
        principals = {"guest": guest | rights, "colleague": EVERYTHING | rights}
        return hopline.connect(
            folder / name, pack="ops", config={"principals": principals, "limits": {"seconds": 120}}
        )

    outcomes = Counter()
    with opened("whole", policy.as_config()) as whole, opened("pruned", EVERYTHING) as pruned:
        for graph, its_versions in ((whole, versions), (pruned, visible)):
            for nodes, edges in its_versions:
                write(graph, source([*nodes, *edges]))
        shown = {each.end for each in visible[-1][0]}
        for entity in (each for each in facts[0] if each.label == "Service" and chance.random() < 0.4):
            clock.shift(1)
            for graph in (whole, pruned) if entity.end in shown else (whole,):
                note_and_task(graph, entity)

        for version in (2, 1):
            guest, on_the_copy, owner = (
                box if version == 2 else box.as_of(version)
                for box in (
                    runtime_of(whole).toolbox("guest"),
                    runtime_of(pruned).toolbox("guest"),
                    runtime_of(whole).toolbox(),
                )
            )
            drawn = EstateArguments(chance, facts[0], visible[version - 1][0])
            outcomes += compare_tools(guest, on_the_copy, owner, drawn, calls=len(QUERIES), answers=2)
    return outcomes


def test_every_read_tool_answers_a_principal_as_it_does_on_a_pruned_store(tmp_path, clock):
    clock.move_to(datetime(2026, 3, 10, 12, tzinfo=UTC), tick=False)
    outcomes = sum((check_in_a_store(seed, tmp_path / str(seed), clock) for seed in range(SEEDS)), Counter())
    tools = {tool for tool, _ in outcomes}
    assert {"cypher", "graph_changes", "recall", "tasks"} <= tools
    # The comparison means little for a tool that refuses every drawn argument.
    assert [tool for tool in tools if outcomes[tool, "answered"] < 2] == []
