"""Graphs that another program made: read as they are, and never written to without leave."""

import hashlib
import re
from contextlib import closing
from pathlib import Path

import ladybug
import pytest

import hopline
from hopline.core.batches import End
from hopline.core.records import retraction
from hopline.engines.servers import schema_discovery
from hopline.graph.internals import runtime_of
from hopline.tools.cypher import cypher_guide
from tests.support.graphs import edge, names, node, source, write
from tests.support.servers import ENGINES

TABLES = """
CREATE NODE TABLE Film(id INT64 PRIMARY KEY, title STRING, genre STRING, released DATE);
CREATE NODE TABLE Person(id INT64 PRIMARY KEY, email STRING, handle STRING, country STRING);
CREATE REL TABLE ACTED_IN(FROM Person TO Film, fee INT64);
CREATE REL TABLE `SEQUEL OF`(FROM Film TO Film)
"""
FILMS = """
CREATE (a:Film {id: 1, title: 'Night Train', genre: 'drama', released: date('2001-02-03')}),
  (b:Film {id: 2, title: 'Night Train II', genre: 'drama', released: date('2011-02-03')}),
  (p:Person {id: 1, email: 'al@x.org', handle: 'ada-lovelace', country: 'UK'}),
  (q:Person {id: 2, email: 'bo@x.org', handle: 'bo-diddley', country: 'UK'}),
  (p)-[:ACTED_IN {fee: 5}]->(a), (q)-[:ACTED_IN {fee: 7}]->(b), (b)-[:`SEQUEL OF`]->(a)
"""
LATER = "CREATE (:Film {id: 3, title: 'Day Bus', genre: 'drama'})"


def in_ladybug(path, statements):
    with (
        closing(ladybug.Database(str(path))) as database,
        closing(ladybug.Connection(database)) as connection,
    ):
        for statement in statements.split(";"):
            connection.execute(statement).close()


class Theirs:
    def __init__(self, engine, request, fresh_graph, folder):
        if engine == "ladybug":
            self.path, self.server = folder / "films.lbug", None
            self.url = f"ladybug://{self.path}"
            self.run(TABLES)
        else:
            self.url, self.server = fresh_graph(engine), request.getfixturevalue(f"{engine}_server")
        self.run(FILMS)

    def run(self, statement):
        return self.server.run(self.url, statement) if self.server else in_ladybug(self.path, statement)

    def state(self):
        if not self.server:
            return {
                path.name: hashlib.sha256(path.read_bytes()).digest() for path in self.path.parent.iterdir()
            }
        nodes = self.run("MATCH (n) RETURN labels(n), properties(n) ORDER BY id(n)")
        return nodes, self.run("MATCH ()-[r]->() RETURN type(r), properties(r) ORDER BY id(r)")


@pytest.fixture(scope="module", params=ENGINES)
def films(request, fresh_module_graph, tmp_path_factory):
    """Shared by the tests that only read, and checked to be unchanged after them."""
    theirs = Theirs(request.param, request, fresh_module_graph, tmp_path_factory.mktemp("theirs"))
    before = theirs.state()
    yield theirs
    assert theirs.state() == before


def test_nodes_are_named_by_the_property_that_tells_them_apart(films):
    with hopline.connect(films.url) as graph:
        result = graph.call("impact", entity="night_train")
        assert [(row["id"], row["name"], row["hops"]) for row in result.rows] == [
            ("Film:2", "Night Train II", 1),
            ("Person:1", "al@x.org", 1),
            ("Person:2", "bo@x.org", 2),
        ]
        assert graph.call("describe", entity="Film:1").values["properties"]["released"] == "2001-02-03"
        assert graph.call("describe", entity="2").outcome == "ambiguous"
        assert graph.call("describe", entity="Nihgt Train").candidates[0].id == "Film:1"
        assert names(graph.call("find", text="TRAIN-ii")) == ["Night Train II"]
        recent = {
            "label": "Film",
            "where": {"released": {"ge": "2005-01-01"}, "name": {"starts_with": "night"}},
        }
        assert names(graph.call("follow", start=recent)) == ["Night Train II"]
        schema = graph.call("schema").values
    assert schema["labels"][0] == {
        "label": "Film",
        "count": 2,
        "properties": {"genre": "text", "id": "number", "name": "text", "released": "date", "title": "text"},
    }
    assert [(each["type"], each["count"]) for each in schema["relations"]] == [
        ("SEQUEL OF", 1),
        ("ACTED_IN", 2),
    ]


def test_the_configuration_can_choose_the_name_and_the_key(films):
    config = {"engine": {"labels": {"Person": {"name": "handle", "key": "email"}}}}
    with hopline.connect(films.url, config=config) as graph:
        entity = graph.call("describe", entity="Ada Lovelace").values["entity"]
    assert entity == {"id": "Person:al@x.org", "name": "ada-lovelace", "label": "Person"}


def test_a_hidden_property_never_names_a_node(films):
    guest = {"nodes": [{}], "edges": [{}], "hide_properties": ["email"]}
    config = {"principals": {"guest": guest}, "engine": {"labels": {"Person": {"name": "email"}}}}
    with hopline.connect(films.url, config=config) as graph:
        assert names(graph.call("sample", label="Person")) == ["al@x.org", "bo@x.org"]
        seen = graph.call("sample", label="Person", principal="guest")
        assert names(seen) == ["ada-lovelace", "bo-diddley"]
        assert "x.org" not in seen.model_dump_json()
        assert graph.call("find", text="x.org", principal="guest").total == 0


def test_it_is_read_only_and_memory_is_kept_elsewhere(films, tmp_path):
    with hopline.connect(films.url, config={"state": str(tmp_path)}) as graph:
        with pytest.raises(hopline.HoplineError, match="read-only"):
            write(graph, source([node("a")]))
        assert graph.call("remember", entity="Night Train", text="Restored in 4K.").outcome == "answered"
        assert [row["text"] for row in graph.call("recall", entity="Film:1").rows] == ["Restored in 4K."]


def test_cypher_and_export_name_nodes_as_the_tools_do(films, tmp_path):
    with hopline.connect(films.url) as graph:
        [row] = graph.call("cypher", query="MATCH (f:Film) WHERE f.id = 2 RETURN f").rows
        assert "Film:2" in str(row)
        graph.export(tmp_path / "films.jsonl")
        expected = graph.call("impact", entity="Film:1").rows
    with hopline.connect(tmp_path / "films.jsonl") as copy:
        assert copy.call("impact", entity="Film:1").rows == expected


def test_cypher_is_taught_and_checked_with_the_stored_properties(films):
    with hopline.connect(films.url) as graph:
        refusal = graph.call("cypher", query="MATCH (f:Film) RETURN f.name").message
        guide = cypher_guide(runtime_of(graph).toolbox().view(), "Which person acted in a film?")
        examples = [
            graph.call("cypher", query=line) for line in guide.splitlines() if line.startswith("MATCH")
        ]
    assert "No Film node has the property name. Use title." in refusal
    assert "(:Film {title: text like" in guide
    assert {example.outcome for example in examples} <= {"answered", "not_in_graph"}
    assert {"a.email": "al@x.org"} in examples[0].rows or {"a.email": "bo@x.org"} in examples[0].rows


def test_what_the_other_program_adds_is_found(engine_name, request, fresh_graph, tmp_path):
    theirs = Theirs(engine_name, request, fresh_graph, tmp_path)
    with hopline.connect(theirs.url) as graph:
        assert graph.call("describe", entity="Day Bus").outcome == "unknown_entity"
        theirs.run(LATER)
        assert graph.call("describe", entity="Day Bus").outcome == "answered"


def test_a_node_may_have_several_labels_or_none(server, server_url, tmp_path):
    server.run(
        server_url,
        "CREATE (a:Entity:Person {name: 'Ada'})-[:KNOWS]->(:Person:Admin {name: 'Bo'}), "
        "(a)-[:KNOWS]->({name: 'Cy'}), (a)-[:SAW]->(:Reading {value: 1.5})",
    )
    config = {"principals": {"guest": {"nodes": [{"label": "Person"}], "edges": [{}]}}}
    with hopline.connect(server_url, config=config) as graph:
        rows = graph.call("impact", entity="ada", direction="dependencies").rows
        assert [row["id"] for row in rows[1:]] == ["Admin:Bo", "Entity:Cy"]
        assert graph.call("describe", entity=rows[0]["id"]).values["properties"] == {"value": 1.5}
        assert names(graph.call("sample", label="Person")) == ["Ada", "Bo"]
        assert names(graph.call("follow", start="Ada", steps=[{"relation": "KNOWS", "label": "Person"}])) == [
            "Bo"
        ]
        assert names(graph.call("find", text="Person:Bo")) == ["Bo"]
        assert names(graph.call("describe", entity="Ada", principal="guest")) == ["Bo"]
        graph.export(tmp_path / "all.jsonl")
        with hopline.connect(tmp_path / "all.jsonl") as copy:
            for each in (graph, copy):
                assert each.call("describe", entity="Bo").values["properties"] == {
                    "labels": ["Admin", "Person"]
                }
    with hopline.connect(server_url, config={"engine": {"labels": {"Person": {}}}}) as graph:
        assert graph.call("find", text="Bo").rows[0]["id"] == "Person:Bo"


def test_a_sampled_schema_misses_no_label_or_type_and_says_which_index_would_help(
    server, server_url, monkeypatch
):
    monkeypatch.setattr(schema_discovery, "SAMPLE", 50)
    server.run(
        server_url, "UNWIND range(1, 1000) AS i CREATE (:Host {hostname: 'h' + toString(i)})-[:IN]->(:Rack)"
    )
    server.run(server_url, "MATCH (h:Host {hostname: 'h999'}) CREATE (h)-[:RARE]->(:Oddity {title: 'one'})")
    with hopline.connect(server_url) as graph:
        result = graph.call("schema")
        assert {each["label"]: each["count"] for each in result.values["labels"]} == {
            "Host": 1000,
            "Rack": 1000,
            "Oddity": 1,
        }
        assert {each["type"]: each["count"] for each in result.values["relations"]} == {"IN": 1000, "RARE": 1}
        assert "sample" in result.message
        assert names(graph.call("impact", entity="one")) == ["h999"]
        [statement] = re.findall(r"CREATE INDEX .*\)", result.message)
        server.run(server_url, statement)
        assert "INDEX" not in graph.call("schema").message
        assert graph.call("describe", entity="H999").outcome == "answered"


@pytest.mark.parametrize("sample", [3, 50])
def test_namesakes_get_ids_of_their_own_and_leave_the_others_alone(server, server_url, monkeypatch, sample):
    monkeypatch.setattr(schema_discovery, "SAMPLE", sample)
    server.run(server_url, "UNWIND range(0, 20) AS i CREATE (:Person {name: 'p' + toString(i % 20)})")
    with hopline.connect(server_url) as graph:
        assert graph.call("describe", entity="p1").values["entity"]["id"] == "Person:p1"
        candidates = graph.call("describe", entity="p0").candidates
        assert [graph.call("describe", entity=each.id).outcome for each in candidates] == ["answered"] * 2


def test_a_writable_graph_takes_loads_and_is_as_it_was_after_unloading(server_name, request, fresh_graph):
    theirs = Theirs(server_name, request, fresh_graph, None)
    before = theirs.state()
    with hopline.connect(theirs.url, config={"writable": True}) as graph:
        write(
            graph,
            source(
                [
                    node("Film:1", genre="noir", stars=4, cut=0.1 + 0.2, studio="rko"),
                    edge("Studio:rko", "Film:1", "MADE"),
                ]
            ),
        )
        properties = graph.call("describe", entity="Night Train").values["properties"]
        assert (properties["genre"], properties["stars"]) == ("noir", 4)
        assert "rko" in names(graph.call("impact", entity="Night Train"))
        write(graph, withdraw=["test"])
        nodes, edges = theirs.state()
        assert ([each for each in nodes if each[0] != ["_HoplineRecord"]], edges) == before
        write(graph, put=[retraction(End("Person", "1"), "ACTED_IN", End("Film", "1"))])
        assert names(graph.call("impact", entity="Night Train", depth=1)) == ["Night Train II"]
    with hopline.connect(theirs.url) as graph, pytest.raises(hopline.HoplineError, match="writable: true"):
        write(graph, source([node("a")]))


def test_nodes_that_another_program_adds_to_our_graph_are_read_and_kept(server, server_url):
    with hopline.connect(server_url) as graph:
        write(graph, source([edge("a", "b")]))
        server.run(
            server_url, "MATCH (b:Service {name: 'b'}) CREATE (:Host {hostname: 'h1'})-[:DEPENDS_ON]->(b)"
        )
    with hopline.connect(server_url) as graph:
        assert names(graph.call("impact", entity="b")) == ["a", "h1"]
        write(graph, withdraw=["test"])
        assert names(graph.call("impact", entity="b")) == ["h1"]


def test_ladybugs_other_types_are_read(tmp_path):
    in_ladybug(
        path := tmp_path / "odd.lbug",
        "CREATE NODE TABLE `a``b`(id UUID PRIMARY KEY, span INTERVAL, raw BLOB, price DECIMAL(5, 2), "
        "place STRUCT(x INT64), tags STRING[], vector FLOAT[2], big UINT64, at TIMESTAMP);"
        "CREATE NODE TABLE Empty(id SERIAL PRIMARY KEY); CREATE REL TABLE R(FROM `a``b` TO `a``b`, tags INT64[]);"
        "CREATE (n:`a``b` {id: uuid('00000000-0000-0000-0000-000000000001'), span: interval('1 day'), "
        "raw: blob('ab'), price: 1.5, place: {x: 1}, tags: ['t'], vector: [1.0, 2.0], big: 7, "
        "at: timestamp('2026-01-02 03:04:05')})-[:R {tags: [1]}]->(n)",
    )
    with hopline.connect(f"ladybug://{path}") as graph:
        result = graph.call("describe", entity="a`b:00000000-0000-0000-0000-000000000001")
    assert result.rows[0]["edge"] == {"tags": [1]}
    assert result.values["properties"] == {
        "at": "2026-01-02T03:04:05Z",
        "big": 7,
        "id": "00000000-0000-0000-0000-000000000001",
        "place": {"x": 1},
        "price": "1.50",
        "raw": "YWI=",
        "span": "P1DT0S",
        "tags": ["t"],
        "vector": [1.0, 2.0],
    }


@pytest.mark.parametrize(
    ("name", "config", "cause"),
    [
        ("missing.lbug", {}, "no Ladybug database file"),
        (Path(__file__), {}, "Ladybug failed"),
        ("missing.lbug", {"writable": True}, "never writes"),
    ],
)
def test_a_ladybug_address_that_cant_be_used_says_why(tmp_path, name, config, cause):
    with pytest.raises(hopline.HoplineError, match=cause):
        hopline.connect(f"ladybug://{tmp_path / name}", config=config).call("schema")
    assert not list(tmp_path.iterdir())
