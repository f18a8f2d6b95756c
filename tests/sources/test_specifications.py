"""dbt, neo4j-admin and Backstage, read as their makers describe them."""

import json
from datetime import UTC, datetime
from itertools import permutations

import pytest

import hopline
from tests.support.reading import named, refusal, write


def manifest(nodes=(), sources=()):
    return json.dumps({"macros": {}, "nodes": dict(nodes), "sources": dict(sources)}, indent=1)


def model(name, *parents, **fields):
    return {"name": name, "depends_on": {"nodes": parents}, **fields}


def consumer(project, **table):
    source = f"source.{project}.core.orders"
    return manifest(
        {f"model.{project}.{project}": model(project, source)}, {source: {"name": "orders", **table}}
    )


CORE = manifest(
    {
        "model.core.stg_orders": model("stg_orders"),
        "model.core.orders": model("orders", "model.core.stg_orders", relation_name='"wh"."marts"."orders"'),
    }
)


def test_a_dbt_source_is_joined_to_the_model_that_builds_it_in_any_order(tmp_path):
    paths = write(
        tmp_path, {"core.json": CORE, "finance.json": consumer("revenue", relation_name="WH.MARTS.ORDERS")}
    )
    for number, order in enumerate(permutations(paths)):
        with hopline.connect(tmp_path / f"store{number}") as graph:
            assert [graph.load(path) for path in order][-1].edges == 3
            assert graph.call("impact", entity="stg_orders").rows[-1]["name"] == "revenue"


def test_two_dbt_sources_for_one_table_stand_for_each_other(tmp_path):
    files = {
        "a.json": consumer("a", relation_name="`wh`.`raw`.`orders`"),
        "b.json": consumer("b", database="wh", schema="raw"),
    }
    with hopline.connect(write(tmp_path, files)) as graph:
        for project in "ab":
            rows = graph.call("impact", entity=f"source.{project}.core.orders").rows
            assert {"a", "b"} < {row["name"] for row in rows}


def test_dbt_versions_have_their_own_names_and_macros_are_reported(tmp_path):
    nodes = {f"model.shop.buyers.v{n}": model("buyers", "model.shop.base", version=n) for n in (1, 2)}
    text = manifest(
        nodes | {"model.shop.base": {"name": "base", "depends_on": {"macros": ["macro.shop.cents"]}}}
    )
    found = named(tmp_path, {"manifest.json": text})
    assert [node["name"] for node in found.nodes.values()] == ["buyers.v1", "buyers.v2", "base"]
    assert [text.splitlines()[line - 1].strip() for _, line in found.origins] == ['"model.shop.base"'] * 2
    assert "dependencies on 1 macro" in found.skipped


HOSTS = "site:ID(G),rack:ID(G),name,:LABEL\nams,4,edge-a,Host\nfra,7,edge-b,Host\n"


@pytest.mark.parametrize(
    "edges",
    [
        ":START_ID(G),:END_ID(G),:TYPE\nams4,fra7,R\n",
        ":START_ID(G),:START_ID(G),:TYPE,:END_ID(G),:END_ID(G)\nams,4,R,fra,7\n",
    ],
)
def test_neo4j_composite_ids_in_one_column_or_several(tmp_path, edges):
    found = named(tmp_path, {"rels.csv": edges, "nodes.csv": HOSTS})
    assert (found.pairs("R"), found.origins) == (["Host:ams/4>Host:fra/7"], [("rels.csv", 2)])


def test_neo4j_composite_ids_never_run_into_one(tmp_path):
    nodes = ":ID,:ID\na/b,c\na,b/c\na1,1\na,11\n"
    assert len(named(tmp_path, {"n.csv": nodes}).nodes) == 4
    assert "line 2: The id a11 fits several" in refusal(
        tmp_path, {"n.csv": nodes, "r.csv": ":START_ID,:END_ID\na11,a/bc\n"}
    )


def test_neo4j_vectors_and_zoned_times(tmp_path):
    text = (
        'id:ID(label:P),"emb:vector{coordinateType:float,dimensions:2}",t:datetime{timezone:Asia/Tokyo},w:float\n'
        "1,0.1;0.2,2018-05-10T10:30,NaN\n2,0.3;0.4,2018-05-10T10:30[Europe/Berlin],1\n"
    )
    assert named(tmp_path, {"n.csv": text}).nodes == {
        "P:1": {"emb": [0.1, 0.2], "t": datetime(2018, 5, 10, 1, 30, tzinfo=UTC)},
        "P:2": {"emb": [0.3, 0.4], "t": datetime(2018, 5, 10, 8, 30, tzinfo=UTC), "w": 1.0},
    }


def test_neo4j_actions(tmp_path):
    files = {
        "n.csv": "id:ID,:+LABEL,:-LABEL,:ACTION\n1,P,,CREATE\n2,P,,DELETE\n3,P,Q,u\n",
        "r.csv": ":START_ID,:END_ID,:TYPE,:ACTION\n1,2,K,\n1,3,K,\n3,1,K,C\n3,1,K,D\n",
    }
    found = named(tmp_path, files)
    assert (found.nodes, found.edges) == ({"P:1": {}, "P:3": {}}, [("P:1", "K", "P:3", {})])
    assert ":-LABEL was not read" in found.warnings
    assert "line 2: 'MERGE' is no :ACTION" in refusal(tmp_path, {"n.csv": ":ID,:ACTION\n1,MERGE\n"})


def entity(kind="Component", rest=""):
    return {"c.yaml": f"apiVersion: backstage.io/v1alpha1\nkind: {kind}\nmetadata: {{name: web}}\n{rest}"}


@pytest.mark.parametrize(
    ("files", "warning"),
    [
        (entity("Component."), "'Component.' is no kind that Backstage knows, though Component is"),
        (entity(rest="spec: {dependsOn: ['resouce:db']}"), "'resouce' is no kind"),
        (
            entity(rest="spec: {dependson: [db]}"),
            "spec.dependson, which may mean spec.dependsOn, was not read",
        ),
        (entity(rest="dependsOn: [db]"), "dependsOn, which belongs under spec, was not read"),
        (
            entity(rest="relations: [{type: monitoredBy, targetRef: 'component:x'}]"),
            "the relation monitoredBy was not read",
        ),
    ],
)
def test_backstage_says_what_it_could_not_read(tmp_path, files, warning):
    assert warning in named(tmp_path, files).warnings


def test_backstage_relations_from_either_end_cite_their_lines(tmp_path):
    rest = (
        "spec:\n  dependsOn:\n  - component:a\n  - component:b\nrelations:\n"
        "- {type: dependencyOf, targetRef: 'component:default/c'}\n"
        "- {type: partOf, target: {kind: system, namespace: default, name: shop}}\n"
    )
    found = named(tmp_path, entity(rest=rest))
    assert (found.pairs(), found.pairs("PART_OF")) == (["c>web", "web>a", "web>b"], ["web>System:shop"])
    assert [line for _, line in found.origins] == [6, 7, 9, 10]


@pytest.mark.parametrize(
    ("files", "lines"),
    [
        ({"e.csv": 'Title\n\nservice,depends_on\nweb,"a;b"\n\njobs,a\n'}, [4, 4, 6]),
        ({"n.csv": "name,depends_on\na,\nweb,a\n"}, [3]),
        ({"incidents.csv": "id,at,service\n\n1,2025-01-02T03:04Z,web\n"}, [3]),
        ({"g.json": '{"nodes": [{"id": "a"}],\n"links": [\n{"source": "a", "target": "a"}]}'}, [3]),
        (
            {
                "g.graphml": '<graphml><graph>\n<node id="a"/>\n<edge source="a" target="a"/></graph></graphml>'
            },
            [3],
        ),
        (
            {"d.json": '[\n{"parent": "a", "child": "b", "callCount": 1},\n{"parent": "a", "child": "c"}]'},
            [2, 3],
        ),
    ],
)
def test_each_edge_has_its_line(tmp_path, files, lines):
    assert [line for _, line in named(tmp_path, files).origins] == lines
