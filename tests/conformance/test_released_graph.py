"""A server's graph in format 1, as the first release left it after loading two tables and remembering a note."""

import json
from pathlib import Path

import hopline
from tests.support.graphs import edge, names, source, write

STORED = json.loads(Path(__file__).with_name("released_graph.json").read_text())


def test_it_opens_whole_and_takes_loads(server, server_url):
    for label, properties in STORED["nodes"]:
        server.run(server_url, f"CREATE (n:{label}) SET n = $properties", properties=properties)
    for start, relation, end, properties in STORED["edges"]:
        joined = (
            f"MATCH (a {{__key: $a}}), (b {{__key: $b}}) CREATE (a)-[r:{relation}]->(b) SET r = $properties"
        )
        server.run(server_url, joined, a=start, b=end, properties=properties)
    with hopline.connect(server_url) as graph:
        assert names(graph.call("impact", entity="orders-db")) == ["Cart API", "web"]
        assert graph.call("describe", entity="db").rows[0]["edge"] == {"odd`name": 0.1 + 0.2}
        assert [row["text"] for row in graph.call("recall", entity="cart").rows] == ["Drains slowly."]
        write(graph, source([edge("mobile", "cart")]))
        assert graph.call("impact", entity="db").total == 3
        graph.unload("/srv/estate/edges.csv")
        assert names(graph.call("impact", entity="cart")) == ["mobile"]
