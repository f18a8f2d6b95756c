"""A small fictional graph for the Cypher tests."""

from datetime import UTC, date, datetime

from hopline.core.batches import Edge, Node, Source, batched
from hopline.cypher.examples import generated
from hopline.graph.internals import runtime_of
from hopline.tools.cypher.guide import samples_of

SERVICES = {
    "web": Node("Service", "web", "web shop", {"tier": 1, "region": "eu-west", "born": date(2024, 5, 1)}),
    "cart": Node("Service", "cart", "cart", {"tier": 1, "region": "us-east", "tags": ["a", "b"]}),
    "cache": Node("Service", "cache", "valkey-cache", {"tier": 2, "region": "eu-west"}),
    "mail": Node("Service", "mail", "O'Neil's \\ mailer", {"tier": 3}),
}
TEAM = Node("Team", "shop", "Storefront", {"tier": "gold"})
ORDER = Node("Order", "o1", "first order", {"desc": "two hats", "at": datetime(2026, 1, 2, 3, 4, tzinfo=UTC)})
ODD = Node("onto.Disease `β`", "flu", "flu", {"Name": "Influenza", "code name": "J10"})


def estate():
    web, cart, cache, _ = (node.end for node in SERVICES.values())
    edges = [
        Edge(web, "DEPENDS_ON", cart, {"kind": "http"}),
        Edge(cart, "DEPENDS_ON", cache, {"kind": "redis"}),
        Edge(TEAM.end, "OWNS", web),
        Edge(TEAM.end, "OWNS", cart),
        Edge(ORDER.end, "IN", cart),
        Edge(ODD.end, "seen.by", TEAM.end),
    ]
    return Source("estate", "test", batched([*SERVICES.values(), TEAM, ORDER, ODD, *edges]))


def folder_contents(folder):
    return {path.relative_to(folder): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def assert_every_example_runs(graph, empty_forms=("neighbours", "absence")):
    """Each example that the schema gives passes the guard unrepaired, and the engine runs it."""
    view = runtime_of(graph).toolbox().view()
    examples = generated(
        view.schema, view.dialect, {label: samples_of(view, label) for label in view.schema.labels}
    )
    assert len(set(examples.values())) == 10
    for example, form in examples.items():
        result = graph.call("cypher", query=example.query)
        may_be_empty = form in empty_forms and result.outcome == "not_in_graph"
        assert result.outcome == "answered" or may_be_empty, (example.query, result.message)
        assert result.values["query"] == example.query
