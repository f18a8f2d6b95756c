"""Each server runs the examples that are shown for it, and finds what the embedded engine finds."""

from hopline.core.values import to_json
from hopline.cypher import check_cypher
from hopline.cypher.examples import generated
from hopline.graph.internals import runtime_of
from hopline.tools.cypher.guide import samples_of
from tests.support.cypher import ORDER, SERVICES, TEAM

EDGES = [
    ("web shop", "DEPENDS_ON", "cart"),
    ("cart", "DEPENDS_ON", "valkey-cache"),
    ("Storefront", "OWNS", "web shop"),
    ("Storefront", "OWNS", "cart"),
    ("first order", "`IN`", "cart"),
]


def test_every_example_runs_on_the_server_it_is_shown_for(graph, server, server_name, server_url):
    for node in (*SERVICES.values(), TEAM, ORDER):
        values = to_json({**node.properties, "name": node.name})
        server.run(server_url, f"CREATE (n:`{node.label}`) SET n = $values", values=values)
    for source, kind, target in EDGES:
        joined = f"MATCH (a {{name: $a}}), (b {{name: $b}}) CREATE (a)-[:{kind}]->(b)"
        server.run(server_url, joined, a=source, b=target)
    view = runtime_of(graph).toolbox().view()
    samples = {label: samples_of(view, label) for label in ("Service", "Team", "Order")}
    shown = generated(view.schema, {"bolt": "neo4j"}.get(server_name, server_name), samples)

    assert len(set(shown.values())) == 10
    for (example, form), embedded in zip(
        shown.items(), generated(view.schema, "ladybug", samples), strict=True
    ):
        assert check_cypher(example.query, view.schema).query == example.query
        found, expected = (
            server.run(server_url, example.query),
            graph.call("cypher", query=embedded.query).rows,
        )
        if form == "path":
            assert len(found) == len(expected) == 1
        else:
            assert sorted(found) == sorted(list(row.values()) for row in expected), example.query
