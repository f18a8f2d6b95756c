"""Values, names and conditions mean the same on every engine. `Condition.holds` is the oracle."""

import math
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal

import pytest

from hopline.core.batches import Edge, End, Node
from hopline.core.filters import Condition
from hopline.core.limits import Deadline
from hopline.core.policy import EVERYTHING, Access, AccessRule
from hopline.core.values import encode
from hopline.engines.reader import Move
from hopline.graph.internals import runtime_of
from tests.support.graphs import edge, in_memory, node, store
from tests.support.servers import ENGINES, timeless

NOON = datetime(2026, 3, 1, 12, tzinfo=UTC)
VALUES = [
    *(
        "",
        "a",
        "Café au lait",
        "CAFÉ",
        "1",
        "true",
        "2026-03-01",
        "a\0b",
        "q\"\\n\n'`$p0",
        "😀",
        "x" * 20_000,
    ),
    *(0, 1, -7, 2**62, 2**70, 1.0, 0.1 + 0.2, 0.3, 1e300, math.inf, math.nan, Decimal("1.50"), True, False),
    *(date(2026, 3, 1), date(999, 1, 2), NOON, NOON.replace(hour=0), NOON.replace(microsecond=5)),
    *([], ["a", "b"], [1, 2], [0.1 + 0.2, 1.0], [True], ["a", 1, None], [date(2026, 3, 1)], [[1]]),
    *({"a": 1}, b"\0\xff", time(12, 30), timedelta(days=1, microseconds=1)),
]
WANTED = [
    "a",
    "café",
    "",
    "\0",
    "{",
    1,
    0.1 + 0.2,
    1.5,
    2**70,
    True,
    "2026-03-01",
    NOON,
    "2026-03-01T13:00+01:00",
]
CONDITIONS = [
    *(Condition("v", op, wanted) for op in ("eq", "ne", "lt", "ge", "contains") for wanted in WANTED),
    *(
        Condition("v", op, wanted)
        for op in ("le", "gt", "starts_with", "ends_with")
        for wanted in ("CAF", "b", 1, NOON)
    ),
    *(
        Condition("v", op, items)
        for op in ("in", "not_in")
        for items in ([], [1, "a"], [False, NOON, None], [[1, 2]])
    ),
    *(Condition("v", "exists", wanted) for wanted in (True, False)),
]
AWKWARD = [
    *(
        "a b",
        "a:b",
        "a`b",
        "`) DETACH DELETE n //",
        "a\\u0060b",
        "a~b,c*",
        "日本語😀",
        "MATCH",
        'it\'s "so"',
        "a\nb",
    ),
    *("@rid", "__exact:v", "__node", "$p0", "é" * 200),
]


@pytest.fixture(scope="module", params=ENGINES)
def url(request, fresh_module_graph):
    return fresh_module_graph(request.param)


def reader_of(graph, access=EVERYTHING):
    return runtime_of(graph).owned_tenant("read").facts.read(access, Deadline(600), 1_000)


def keys(reader, nodes):
    return {ref.key for ref in reader.identify(nodes)}


def holding_values():
    nodes = [node(str(at), v=value) for at, value in enumerate(VALUES)] + [node("none")]
    return nodes, [edge("none", each.key, **each.properties) for each in nodes]


def test_values_come_back_unchanged(url):
    nodes, edges = holding_values()
    with store(url, nodes, edges) as graph, in_memory(nodes, edges) as reference:
        reader = reader_of(graph)
        links = reader.edges(frozenset({"DEPENDS_ON"}))
        expected = {each.key: encode(each.properties.get("v")) for each in nodes}
        for rows in (reader.node_properties(links.reached), reader.edge_properties(links.edge)):
            found = zip(reader.identify(links.reached), rows, strict=True)
            assert {ref.key: encode(row.get("v")) for ref, row in found} == expected
        assert reader.schema() == reader_of(reference).schema()


def test_conditions_hold_where_the_oracle_says(url):
    nodes, edges = holding_values()
    with store(url, nodes, edges) as graph:
        reader, wrong = reader_of(graph), []
        [start] = reader.lookup(["none"])
        for condition in CONDITIONS:
            expected = {each.key for each in nodes if condition.holds(each.properties.get("v"))}
            along = reader.expand(start, Move(frozenset({"DEPENDS_ON"}), edge_where=(condition,)))
            for found in (reader.scan("Service", (condition,)).nodes, along.reached):
                if differing := keys(reader, found) ^ expected:
                    wrong.append((condition, [str(VALUES[int(key)])[:30] for key in differing - {"none"}]))
        assert not wrong


def test_a_policy_gives_the_schema_of_the_values_that_it_leaves(url):
    nodes, edges = holding_values()
    with store(url, nodes, edges) as graph, in_memory(nodes, edges) as reference:
        for wanted in (NOON.replace(microsecond=5), 1.5, date(999, 1, 2), True):
            access = Access(nodes=frozenset({AccessRule(None, (Condition("v", "eq", wanted),))}))
            assert reader_of(graph, access).schema() == reader_of(reference, access).schema()
            assert reader_of(graph, access).schema().labels["Service"].count == 1


def test_awkward_names_load_walk_and_export_unchanged(url):
    hub = End("Hub", "a\0b")
    nodes = [Node(name, name, f"{name}!", {name: at}) for at, name in enumerate(AWKWARD)]
    edges = [Edge(each.end, each.label, hub, each.properties) for each in nodes]
    guest = {
        "nodes": [{"label": "Hub"}, {"where": {"a`b": 2}}],
        "edges": [{"type": "a`b"}],
        "hide_properties": ["a`b"],
    }
    config = {"principals": {"guest": guest}}
    with (
        store(url, nodes, edges, config=config) as graph,
        in_memory(nodes, edges, config=config) as reference,
    ):
        calls = [("schema", {}), ("impact", {"entity": "Hub:a\0b"}), ("describe", {"entity": "a\0b"})]
        for (tool, arguments), who in [(call, who) for call in calls for who in (None, "guest")]:
            results = [timeless(each.call(tool, principal=who, **arguments)) for each in (graph, reference)]
            assert results[0] == results[1]
            assert results[0]["outcome"] == "answered"
        facts = runtime_of(graph).owned_tenant("export").facts.contents().facts
        for at, name in enumerate(AWKWARD):
            assert graph.call("describe", entity=f"{name}!").values["properties"] == {name: at}
            assert (
                facts.nodes[name][name].to_pylist()
                == facts.edges[name, name, "Hub"][name].to_pylist()
                == [at]
            )


def test_a_hidden_property_is_missing_to_every_read(url):
    nodes = [node("a", secret=0.1 + 0.2), node("b", secret=3)]
    with store(url, nodes, [edge("a", "b", secret=NOON.replace(microsecond=1))]) as graph:
        reader = reader_of(graph, Access(hidden=frozenset({"secret"})))
        found, links = reader.scan(None).nodes, reader.edges(frozenset({"DEPENDS_ON"}))
        assert sorted(reader.node_properties(found), key=str) == [{"name": "a"}, {"name": "b"}]
        assert reader.edge_properties(links.edge) == [{}]
        assert reader.node_column(found, "secret").null_count == 2
        assert reader.summary(found, "secret").present == 0
        assert reader.scan(None, (Condition("secret", "exists", False),)).total == 2
        assert reader.scan(None, (Condition("__key", "exists", True),)).total == 0


def test_text_tests_follow_the_final_sigma_rule(url, request):
    if url.startswith("falkor"):
        request.applymarker(pytest.mark.xfail(reason="FalkorDB's toLower maps each letter on its own"))
    with store(url, [node("a", street="ΟΔΟΣ")]) as graph:
        assert reader_of(graph).scan(None, (Condition("street", "ends_with", "ΟΣ"),)).total == 1
