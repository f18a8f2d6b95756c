"""DOT, RDF, NetworkX edge lists and tables of parent and child; and formats that are only named."""

from datetime import date
from itertools import permutations

import networkx as nx
import pytest

import hopline
from hopline.sources import file as file_module
from tests.support.reading import in_folder, named, refusal, write


def pairs(found, type_="DEPENDS_ON"):
    return [pair.replace("Entity:", "") for pair in found.pairs(type_)]


def test_dot_chains_groups_ports_and_subgraphs(tmp_path):
    text = r"""
        // Made by a build tool.
        digraph "deps" {
          node [shape=box]; rankdir=LR
          web:out -> "cart: v2" -> db [label="sql", weight=3, color=red];
          subgraph cluster_a { jobs -> {db "say \"hi\""} }
          alone [label="All\nalone"]
          db -> backup [dir=back]
          edge [style=invis]
          web -> alone
        }
    """
    found = named(tmp_path, {"g": text})
    assert pairs(found) == ["backup>db", "cart: v2>db", "jobs>db", 'jobs>say "hi"', "web>cart: v2"]
    assert found.edges[0][3] == {"label": "sql", "weight": 3.0}
    assert [line for _, line in found.origins] == [4, 4, 5, 5, 7]
    assert found.nodes["Entity:alone"] == {"name": "All alone"}
    assert "1 invisible edge" in found.skipped


def test_a_dot_subgraph_that_is_opened_again_keeps_its_nodes(tmp_path):
    text = "digraph s { subgraph s {a b} c -> subgraph s {} d -> {e} }"
    assert pairs(named(tmp_path, {"g.dot": text})) == ["c>a", "c>b", "d>e"]


def test_numbered_dot_nodes_of_two_files_stay_apart_and_join_by_label(tmp_path):
    files = {
        "a.dot": 'digraph { 0 [label="web"]; 1 [label="db"]; 0 -> 1 }',
        "b.gv": 'digraph { 0 [label="db"]; 1 [label=<<b>disk</b>>]; 0 -> 1 [label=RUNS_ON] }',
    }
    found = in_folder(tmp_path, files)
    assert (pairs(found), pairs(found, "RUNS_ON")) == (["web>db"], ["db>disk"])


def test_a_strict_undirected_dot_graph(tmp_path):
    found = named(tmp_path, {"g.dot": "strict graph { a -- b; b -- a }"})
    assert [edge[1::2] for edge in found.edges] == [("CONNECTED_TO", {"undirected": True})]


def test_a_diagram_in_a_repository_is_no_part_of_its_graph(tmp_path):
    files = {
        "calls.json": '[{"parent": "a", "child": "b", "callCount": 1}]',
        "docs/d.dot": "digraph { x -> y }",
    }
    found = in_folder(tmp_path, files)
    assert (found.pairs(), "a graph of its own" in found.skipped) == (["a>b"], True)


EX = "http://example.com/"
TURTLE = f"""
    @prefix ex: <{EX}> .
    @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
    ex:web a ex:App ;
        rdfs:label "Loja"@pt, "Shop"@en ;
        ex:tier 1 ; ex:since "2024-03-14"^^<http://www.w3.org/2001/XMLSchema#date> ;
        ex:needs ex:db ,
            [ ex:needs ex:db ] .
    ex:web ex:needs ex:db .
"""


def test_turtle_gives_labels_names_properties_and_lines(tmp_path):
    found = named(tmp_path, {"g": TURTLE})
    assert found.nodes[f"App:{EX}web"] == {
        "name": "Shop",
        "label": ["Loja", "Shop"],
        "tier": 1,
        "since": date(2024, 3, 14),
    }
    assert found.nodes[f"Entity:{EX}db"] == {"name": "db"}
    assert len(found.pairs("needs")) == 3
    assert found.origins[0] == ("g", 6)


def test_an_iri_is_one_node_in_any_order_of_loading(tmp_path):
    links = f"<{EX}web> <{EX}needs> <{EX}db> .\n<{EX}jobs> <{EX}needs> <{EX}db> <{EX}graph> .\n"
    paths = write(tmp_path, {"a.nq": links, "b.ttl": f'<{EX}db> a <{EX}Store> ; <{EX}name> "Orders" .'})
    for number, order in enumerate(permutations(paths)):
        with hopline.connect(tmp_path / f"store{number}") as graph:
            report = [graph.load(path) for path in order][-1]
            assert report.labels == {"Entity": 2, "Store": 1}
            assert graph.call("impact", entity="Orders", relations=["needs"]).total == 2


@pytest.mark.parametrize("delimiter", [" ", "\t", ","])
def test_what_networkx_writes(tmp_path, delimiter):
    graph = nx.DiGraph(
        [("web", "cart"), ("cart", "db", {"weight": 2.5, "tags": ("a b", "c"), "x": float("nan")})]
    )
    nx.write_edgelist(graph, tmp_path / "g.edgelist", delimiter=delimiter)
    found = in_folder(tmp_path, {})
    assert found.edges == [
        ("web", "DEPENDS_ON", "cart", {}),
        ("cart", "DEPENDS_ON", "db", {"weight": 2.5, "tags": ["a b", "c"]}),
    ]
    assert [line for _, line in found.origins] == [1, 2]


def test_parent_and_child_need_a_direction(tmp_path):
    files = {"parts.csv": "Parent ID,Child ID,count\n,bike,1\nbike,wheel,2\n"}
    assert "--dependant" in refusal(tmp_path, files)
    assert named(tmp_path, files, dependant="parent").edges == [("bike", "DEPENDS_ON", "wheel", {"count": 2})]
    assert named(tmp_path, files, dependant="child").pairs() == ["wheel>bike"]
    assert named(tmp_path, {"calls.csv": "parent,child,callCount\nweb,db,3\n"}).pairs() == ["web>db"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("g.dot", "digraph {\n a -> b\n c -> \n}", "line 3: It can't be read as DOT"),
        ("g.dot", "digraph { a -> b }\nleft over", "line 2: It can't be read as DOT"),
        ("g.dot", "digraph {\n" + "{" * 50 + "a" + "}" * 51, "line 2: Its subgraphs are nested too deeply"),
        ("g.dot", "digraph {" + "a -> b;" * 400_000 + "}", "limit of 2 MB"),
        ("g.ttl", f"@prefix ex: <{EX}> .\nex:a ex:b no:c .\n", "line 2: This is not valid RDF"),
        ("g.ttl", f"@prefix : <{EX}> .\n:a :b " + "<<( :a :b " * 5_000, "line 2: It is nested more than 100"),
        ("g.ttl", f"@prefix ex: <{EX}> .\n", "no triples"),
        ("g.txt", "a b {}\nNew York c {}\n", "line 2: This line should have two ends"),
        ("g.txt", "a b {'x': open('f')}\n", "line 1: This dictionary holds more than plain values"),
        (
            "g.cypher",
            "CREATE (a:App {name: 'web'})\nCREATE (b:App {name: 'db'})\n",
            "Cypher script.*apoc.export.json",
        ),
        ("g", "CREATE TABLE t (\nid, name, x\n1, 2, 3\n);", "SQL script"),
        ("g.gml", "graph [\n node [ id 1 ]\n]", "GML"),
        ("g.net", "*Vertices 2\n1 a\n2 b\n*Arcs\n1 2\n", "Pajek"),
        ("g.mmd", "graph TD\na --> b\nb --> c\n", "Mermaid"),
        ("g.json", '{"@context": {}, "@id": "a"}', "JSON-LD"),
        ("g.pb", b"\n\x40\n\x20\n\x1e\n\x0cservice.name\x12\x05", "OTLP protobuf"),
        (
            "incidents.csv",
            "incident_id,title,impact,start_timestamp\ni1,Slow,minor,2026-03-01T03:00:00Z\n",
            "incidents, which need service and at",
        ),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "bytes",
)
def test_a_refusal_names_the_cause(tmp_path, name, content, cause):
    with pytest.raises(hopline.HoplineError, match=f"^{name}.*{cause}"):
        named(tmp_path, {name: content})


def test_a_missing_extra_names_its_install_command(tmp_path, monkeypatch):
    monkeypatch.setattr(file_module, "find_spec", lambda module: None)
    files = {"g.dot": "digraph { a -> b }"}
    assert "pip install 'hopline[dot]'" in refusal(tmp_path, files)
    assert "hopline[dot]" in in_folder(tmp_path, files | {"e.csv": "source,target\na,b\n"}).skipped
