"""Every hop of a result says where it was asserted, on every engine and under the caller's policy."""

import json
from dataclasses import replace

import pytest

import hopline
from hopline.core.batches import Origin
from hopline.core.records import CHANGE_KIND
from hopline.graph.internals import runtime_of
from tests.support.command import hopline as command
from tests.support.graphs import edge, in_memory, node, source, write


def written(fact, file, line=None):
    return replace(fact, origin=Origin(file, line))


def places(result):
    return [
        (each.source_id.partition(":")[2], each.target_id.partition(":")[2], each.file, each.line)
        for each in result.citations
    ]


CART = written(edge("cart", "redis", inferred=True, via="REDIS_ADDR"), "deploy/cart.yaml", 31)
WEB = written(edge("web", "cart", file="mine.txt", line="Northern"), "compose.yaml", 4)
MAIL = written(edge("mail", "web", asynchronous=True), "traces.json")
SECRET = written(edge("vault", "redis"), "vault/secret.yaml", 2)
NODES = [node("vault", secret=True)]
EDGES = [CART, WEB, MAIL, SECRET, edge("uncited", "redis")]


def guest(**policy):
    return {"principals": {"guest": {"nodes": [{}], "edges": [{}], **policy}}}


def test_each_engine_keeps_origins_apart_from_properties(engine_url):
    config = guest(nodes=[{"where": {"secret": {"exists": False}}}], hide_properties=["via"])
    with hopline.connect(engine_url, config=config) as graph:
        write(graph, source([*NODES, *EDGES]))
        result = graph.call("impact", entity="redis")
        assert places(result) == [
            ("cart", "redis", "deploy/cart.yaml", 31),
            ("vault", "redis", "vault/secret.yaml", 2),
            ("web", "cart", "compose.yaml", 4),
            ("mail", "web", "traces.json", None),
        ]
        assert result.model_dump(mode="json")["citations"][0] == {
            "source_id": "Service:cart",
            "type": "DEPENDS_ON",
            "target_id": "Service:redis",
            "file": "deploy/cart.yaml",
            "line": 31,
            "inferred": True,
            "via": "REDIS_ADDR",
        }
        marks = [(hop.get("inferred"), hop.get("asynchronous")) for hop in result.rows[-1]["path"]]
        assert marks == [(None, True), (None, None), (True, None)]

        described = graph.call("describe", entity="web")
        assert WEB.properties in [row.get("edge") for row in described.rows]
        queried = graph.call("cypher", query="MATCH (a {name: 'web'})-[r]->(b) RETURN r, keys(r) AS keys")
        assert places(queried) == [("web", "cart", "compose.yaml", 4)]
        for each in (described, queried, graph.call("schema")):
            assert "__" not in json.dumps(each.model_dump(mode="json"))

        seen = runtime_of(graph).toolbox("guest").call("impact", {"entity": "redis"}).model_dump_json()
        assert "deploy/cart.yaml" in seen
        assert "vault" not in seen
        assert "REDIS_ADDR" not in seen


def test_several_sources_assert_one_edge_and_a_moved_line_is_no_change(engine_url):
    def declared(line):
        return source([written(edge("cart", "redis"), "catalog.yaml", line)], "catalog")

    with hopline.connect(engine_url) as graph:
        write(graph, source([CART], "manifests"), declared(8))
        result = graph.call("impact", entity="redis")
        assert [(each.file, each.line, each.inferred) for each in result.citations] == [
            ("catalog.yaml", 8, False),
            ("deploy/cart.yaml", 31, True),
        ]
        assert "inferred" not in result.rows[0]["path"][0]
        assert graph.call("describe", entity="redis").total == 1

        version = write(graph, declared(9))
        assert graph.call("impact", entity="redis").citations[0].line == 9
        [logged] = runtime_of(graph).owned_tenant("read").facts.records(CHANGE_KIND, ids=[str(version)])
        assert logged.body["nodes"] == []

        write(graph, withdraw=["catalog"])
        result = graph.call("impact", entity="redis")
        assert places(result) == [("cart", "redis", "deploy/cart.yaml", 31)]
        assert result.rows[0]["path"][0]["inferred"]


def test_of_parallel_edges_the_one_that_was_taken_is_cited():
    edges = [written(edge("a", "b", cost=cost), "roads.csv", line) for line, cost in ((2, 9), (3, 1), (4, 5))]
    with in_memory(edges=edges) as graph:
        assert places(graph.call("path", source="a", target="b", weight="cost")) == [
            ("a", "b", "roads.csv", 3)
        ]


@pytest.mark.parametrize(
    ("hidden", "expected"), [("line", [("web", "cart", "compose.yaml", None)]), ("file", [])]
)
def test_a_policy_can_hide_files_and_lines(hidden, expected):
    with in_memory(edges=[WEB], config=guest(hide_properties=[hidden])) as graph:
        assert places(runtime_of(graph).toolbox("guest").call("impact", {"entity": "cart"})) == expected


def test_a_hidden_edge_is_not_cited_for_a_visible_one_beside_it():
    edges = [written(edge("a", "b", open=is_open), f"{is_open}.csv", 2) for is_open in (True, False)]
    with in_memory(edges=edges, config=guest(edges=[{"where": {"open": True}}])) as graph:
        assert places(runtime_of(graph).toolbox("guest").call("describe", {"entity": "b"})) == [
            ("a", "b", "True.csv", 2)
        ]


def test_files_are_named_from_the_folder_that_was_loaded_and_survive_a_backup(tmp_path):
    (tmp_path / "data/deep").mkdir(parents=True)
    (tmp_path / "data/top.csv").write_text("source,target\nweb,cart\n")
    (tmp_path / "data/deep/more.csv").write_text("source,target\ncart,redis\n")
    with hopline.connect(tmp_path / "store") as graph, hopline.connect(tmp_path / "copy") as copy:
        graph.load(tmp_path / "data")
        graph.export(tmp_path / "backup.jsonl")
        copy.load(tmp_path / "backup.jsonl")
        original, restored = (each.call("impact", entity="redis") for each in (graph, copy))
    assert [citation.file for citation in original.citations] == ["deep/more.csv", "top.csv"]
    assert restored.citations == original.citations


def test_the_terminal_shows_places_and_marks(tmp_path):
    with hopline.connect(tmp_path) as graph:
        write(graph, source([CART, WEB, MAIL]))
    shown = command("call", "impact", "entity=redis", "-g", tmp_path).stdout
    assert "mail ─asynchronous─→ web → cart ~> redis" in shown
    assert "cart ~> redis             deploy/cart.yaml:31 (inferred from REDIS_ADDR)" in shown
    assert "web → cart                compose.yaml:4\n" in shown
