"""Traces, bills of materials, dbt manifests and general graphs."""

import json

import networkx as nx
import pytest

from tests.support.reading import named, refusal


def otlp(service, *spans, namespace=None):
    names = {"service.name": service, "service.namespace": namespace}
    resource = {"attributes": [{"key": key, "value": {"stringValue": value}} for key, value in names.items()]}
    listed = [{"traceId": "t", **span} for span in spans]
    return json.dumps({"resourceSpans": [{"resource": resource, "scopeSpans": [{"spans": listed}]}]}) + "\n"


def test_calls_are_counted_across_lines_and_files(tmp_path):
    api = otlp(
        "api",
        {"spanId": "3", "parentSpanId": "1"},
        {"spanId": "4", "parentSpanId": "1"},
        {"spanId": "5", "parentSpanId": "4"},
    )
    mail = otlp(
        "mail", {"spanId": "6", "kind": "SPAN_KIND_CONSUMER", "links": [{"traceId": "t", "spanId": "2"}]}
    )
    web = otlp("web", {"spanId": "1", "kind": 3}, {"spanId": "2", "kind": 4})
    found = named(tmp_path, {"a.json": '{"resourceLogs": []}\n' + api + api + mail, "b.json": web})
    assert found.edges == [
        ("Service:web", "DEPENDS_ON", "Service:api", {"calls": 2, "weight": 2, "kind": "sync"}),
        (
            "Service:mail",
            "DEPENDS_ON",
            "Service:web",
            {"calls": 1, "weight": 1, "kind": "async", "asynchronous": True},
        ),
    ]


def test_span_ids_match_in_any_case(tmp_path):
    lines = [otlp("web", {"spanId": "0A"}), otlp("db", {"spanId": "0b", "parentSpanId": "0a"})]
    assert named(tmp_path, {"t.jsonl": "\n".join(lines)}).pairs() == ["web>db"]


def test_a_name_in_two_namespaces_is_two_services(tmp_path):
    text = otlp("api", {"spanId": "1"}, namespace="eu") + otlp(
        "api", {"spanId": "2", "parentSpanId": "1"}, namespace="us"
    )
    assert named(tmp_path, {"t.jsonl": text}).pairs() == ["eu/api>us/api"]


def test_a_database_that_leaves_no_spans_can_be_inferred(tmp_path):
    attributes = [{"key": "db.system", "value": {"stringValue": "redis"}}]
    files = {"t.json": otlp("web", {"spanId": "1", "kind": 3, "attributes": attributes})}
    assert named(tmp_path, files).edges == []
    [(_, _, target, properties)] = named(tmp_path, files, infer=True).edges
    assert (target, properties["inferred"]) == ("Service:redis", True)


def test_jaeger_references_say_whether_the_caller_waited(tmp_path):
    def span(id_, how=None):
        return {"spanID": id_, "processID": id_, "references": how and [{"refType": how, "spanID": "a"}]}

    spans = [span("a"), span("b", "CHILD_OF"), span("c", "FOLLOWS_FROM")]
    trace = {"traceID": "t", "spans": spans, "processes": {name: {"serviceName": name} for name in "abc"}}
    found = named(tmp_path, {"t.json": json.dumps({"data": [trace]})})
    assert [(edge[0], edge[2], edge[3]["kind"]) for edge in found.edges] == [
        ("Service:a", "Service:b", "sync"),
        ("Service:c", "Service:a", "async"),
    ]


def test_a_wrong_shape_in_json_names_its_line(tmp_path):
    rows = [{"parent": "a", "child": "b", "callCount": 1}, {"parent": "a", "child": "c", "callCount": "many"}]
    assert "line 11: callCount should be" in refusal(
        tmp_path, {"d.json": json.dumps({"data": rows}, indent=1)}
    )


def test_bills_of_materials_join_on_package_urls(tmp_path):
    def spdx_package(name):
        reference = {"referenceType": "purl", "referenceLocator": f"pkg:{name}"}
        return {"SPDXID": name, "name": name, "externalRefs": [reference]}

    cyclonedx = {
        "bomFormat": "CycloneDX",
        "metadata": {"component": {"bom-ref": "r", "name": "app", "version": "1"}},
        "components": [{"bom-ref": "x", "name": "a", "purl": "pkg:a", "components": [{"name": "inner"}]}],
        "dependencies": [{"ref": "r", "dependsOn": ["x", "x", "lost"]}],
    }
    stated = [
        ("SPDXRef-DOCUMENT", "DESCRIBES", "a"),
        ("b", "DEV_DEPENDENCY_OF", "a"),
        ("c", "CONTAINED_BY", "b"),
        ("c", "DEPENDS_ON", "NONE"),
    ]
    fields = ("spdxElementId", "relationshipType", "relatedSpdxElement")
    spdx = {
        "spdxVersion": "SPDX-2.3",
        "packages": list(map(spdx_package, "abc")),
        "relationships": [dict(zip(fields, one, strict=True)) for one in stated],
    }
    found = named(tmp_path, {"a.json": json.dumps(cyclonedx), "b.json": json.dumps({"sbom": spdx})})
    pairs = [pair.replace("Package:", "") for pair in found.pairs()]
    assert pairs == ["app@1>lost", "app@1>pkg:a", "pkg:a>inner", "pkg:a>pkg:b", "pkg:b>pkg:c"]
    assert found.nodes["Package:lost"] == {"undeclared": True}


def test_dbt_resources_and_their_owners(tmp_path):
    manifest = {
        "macros": {},
        "nodes": {
            "model.p.orders": {
                "name": "orders",
                "group": "finance",
                "depends_on": {"nodes": ["source.p.raw.orders"]},
            }
        },
        "sources": {"source.p.raw.orders": {"name": "orders", "meta": {"owner": "data"}}},
        "exposures": {"exposure.p.board": {"name": "board", "owner": {"name": "Ana", "email": None}}},
        "parent_map": {"exposure.p.board": ["model.p.orders"], "model.p.orders": ["source.p.raw.orders"]},
    }
    found = named(tmp_path, {"manifest.json": json.dumps(manifest)})
    assert found.pairs() == [
        "Exposure:exposure.p.board>Model:model.p.orders",
        "Model:model.p.orders>Source:source.p.raw.orders",
    ]
    assert [pair.partition(">")[0] for pair in found.pairs("OWNS")] == [
        "Person:Ana",
        "Team:data",
        "Team:finance",
    ]


@pytest.mark.parametrize("kind", [nx.MultiDiGraph, nx.Graph])
@pytest.mark.parametrize(
    "text",
    [
        lambda graph: "\n".join(nx.generate_graphml(graph)),
        lambda graph: json.dumps(nx.node_link_data(graph, edges="links")),
        lambda graph: json.dumps(nx.node_link_data(graph, edges="edges")),
    ],
)
def test_what_networkx_writes(tmp_path, kind, text):
    graph = kind(nx.gnm_random_graph(12, 20, seed=1, directed=True))
    nx.set_node_attributes(graph, {node: {"size": node * 2, "name": f"<{node}>"} for node in graph})
    nx.set_edge_attributes(graph, 1.5, "weight")
    found = named(tmp_path, {"graph": text(graph)})
    assert found.nodes == {f"Entity:{node}": data for node, data in graph.nodes(data=True)}
    type_ = "DEPENDS_ON" if graph.is_directed() else "CONNECTED_TO"
    assert found.pairs(type_) == sorted(f"Entity:{one}>Entity:{other}" for one, other in graph.edges())
    assert {edge[3]["weight"] for edge in found.edges} == {1.5}


@pytest.mark.parametrize(
    "document",
    [
        {"nodes": [{"name": "a"}, {"name": "b"}], "links": [{"source": 0, "target": 1}]},
        {
            "elements": {
                "nodes": [{"data": {"id": id_}} for id_ in "ab"],
                "edges": [{"data": {"source": "a", "target": "b"}}],
            }
        },
        {"graph": {"nodes": {"a": {}, "b": {}}, "edges": [{"source": "a", "target": "b"}]}},
        {"nodes": ["a", "b"], "edges": [["a", "b"]]},
    ],
)
def test_other_node_link_layouts(tmp_path, document):
    assert named(tmp_path, {"g.json": json.dumps(document)}).pairs() == ["Entity:a>Entity:b"]


def test_apoc_relationships_bring_their_nodes(tmp_path):
    ends = {"start": {"id": "0", "labels": ["A", "B"]}, "end": {"id": "1", "labels": ["C"]}}
    found = named(tmp_path, {"r.json": json.dumps({"id": "0", "type": "relationship", "label": "R", **ends})})
    assert found.edges == [("A:0", "R", "C:1", {})]
    assert found.nodes["A:0"] == {"labels": ["A", "B"]}


def test_graphml_defaults_labels_and_declared_encoding(tmp_path):
    text = """<?xml version="1.0" encoding="ISO-8859-2"?><graphml>
        <key id="k" for="node" attr.name="up" attr.type="boolean"><default>true</default></key>
        <graph><node id="Ł" labels=":Town"/><node id="b"><data key="k">false</data></node>
        <edge source="Ł" target="b" label="ROAD"/></graph></graphml>"""
    found = named(tmp_path, {"g.xml": text.encode("iso-8859-2")})
    assert found.nodes == {"Town:Ł": {"up": True}, "Entity:b": {"up": False}}
    assert found.pairs("ROAD") == ["Town:Ł>Entity:b"]


def test_graphml_loads_no_entity(tmp_path):
    (tmp_path / "other.txt").write_text("private")
    doctype = f'<!DOCTYPE graphml [<!ENTITY x SYSTEM "{(tmp_path / "other.txt").as_uri()}">]>'
    text = f'{doctype}<graphml><graph><node id="a"><data key="name">&x;</data></node></graph></graphml>'
    assert "XML entity" in refusal(tmp_path, {"g.graphml": text})


def call_in_jaeger(trace):
    spans = [{"spanID": "1", "processID": "p"}, {"spanID": "2", "processID": "q", "parentSpanID": "1"}]
    processes = {"p": {"serviceName": "web"}, "q": {"serviceName": "db"}}
    return json.dumps({"traceID": trace, "spans": spans, "processes": processes})


def test_calls_are_counted_once_each_over_all_files(tmp_path):
    files = {f"{name}.json": call_in_jaeger(trace) for name, trace in zip("abc", "112", strict=True)}
    assert [edge[3]["calls"] for edge in named(tmp_path, files).edges] == [2, 2, 2]


SPANS = {"resourceSpans": [{"scopeSpans": [{"spans": [{"traceId": "1", "spanId": "1"}]}]}]}
BOM = {"bomFormat": "CycloneDX", "components": [{"name": "a", "licenses": ["MIT"]}]}


@pytest.mark.parametrize(
    ("text", "node"),
    [
        (json.dumps({"result": SPANS}), "Service:unknown_service"),
        (json.dumps({"trace": SPANS}), "Service:unknown_service"),
        ("{}\n" + json.dumps(SPANS), "Service:unknown_service"),
        (json.dumps({"predicateType": "cyclonedx", "predicate": BOM}), "Package:a"),
    ],
)
def test_documents_as_apis_wrap_them(tmp_path, text, node):
    assert list(named(tmp_path, {"a.json": text}).nodes) == [node]


@pytest.mark.parametrize(
    ("name", "text", "advice"),
    [
        ("kustomization.yaml", "kind: Kustomization\nresources: [a.yaml]", "kubectl kustomize"),
        ("Chart.yaml", "apiVersion: v2\nappVersion: 1.0", "helm template"),
        ("a.spdx", "SPDXVersion: SPDX-2.3\nDataLicense: CC0-1.0", "SPDX 2 JSON"),
        ("dbt_project.yml", "name: shop\nconfig-version: 2", "manifest.json"),
    ],
)
def test_a_file_one_step_from_a_source_is_told_the_step(tmp_path, name, text, advice):
    assert advice in refusal(tmp_path, {name: text})


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiGraph])
def test_networkx_adjacency_data(tmp_path, kind):
    graph = kind([("a", "b"), ("b", "a"), ("b", "c"), ("c", "c")])
    found = named(tmp_path, {"g.json": json.dumps(nx.adjacency_data(graph))})
    assert sorted((edge[0][-1], edge[2][-1]) for edge in found.edges) == sorted(graph.edges())


@pytest.mark.parametrize(
    ("graph", "pair"),
    [
        (
            {"elements": [{"data": {"id": "e", "source": "a", "target": "a"}}, {"data": {"id": "a"}}]},
            "a>Entity:a",
        ),
        ({"nodes": [{"name": "a"}, {"name": "a"}], "links": [{"source": 0, "target": 1}]}, "a>Entity:a/1"),
    ],
)
def test_flat_elements_and_namesakes_known_by_position(tmp_path, graph, pair):
    assert named(tmp_path, {"g.json": json.dumps(graph)}).pairs() == [f"Entity:{pair}"]


def test_graphml_with_shared_key_ids_missing_integers_and_drawn_text(tmp_path):
    text = """<graphml>
      <key id="w" for="node" attr.type="string"/><key id="w" for="edge" attr.type="double"/>
      <key id="n" for="node" attr.type="int"/>
      <graph><node id="a"><data key="w">wide</data><data key="n">NaN</data>
        <data key="d"><y:Label><y:Label.Text>Order
          service</y:Label.Text></y:Label></data></node>
      <edge source="a" target="a"><data key="w">2</data></edge></graph></graphml>"""
    found = named(tmp_path, {"g.graphml": text})
    assert found.nodes == {"Entity:a": {"w": "wide", "name": "Order service"}}
    assert found.edges[0][3] == {"w": 2.0}


def test_build_tools_count_only_where_dependencies_mention_them(tmp_path):
    tools = [{"bom-ref": f"tool:{name}", "name": name} for name in ("make", "cc", "scanner")]
    bom = {
        "bomFormat": "CycloneDX",
        "metadata": {"tools": {"components": tools[1:]}},
        "formulation": [{"components": tools[:1]}],
        "dependencies": [{"ref": "tool:make", "dependsOn": ["tool:cc"]}],
    }
    assert sorted(named(tmp_path, {"bom.json": json.dumps(bom)}).nodes) == ["Package:cc", "Package:make"]


@pytest.mark.parametrize(
    "graph",
    [
        nx.cytoscape_data(nx.Graph([("a", "b")])),
        {
            "graphs": [
                {"directed": False, "nodes": {"a": {}, "b": {}}, "edges": [{"source": "a", "target": "b"}]}
            ]
        },
        {"options": {"type": "undirected"}, "nodes": ["a", "b"], "edges": [{"source": "a", "target": "b"}]},
        {"directed": False, "nodes": ["a", "b"], "relationships": [{"fromId": "a", "toId": "b"}]},
    ],
)
def test_each_layout_says_in_its_own_way_that_it_is_undirected(tmp_path, graph):
    assert named(tmp_path, {"g.json": json.dumps(graph)}).pairs("CONNECTED_TO") == ["Entity:a>Entity:b"]


def cyclonedx_of(project):
    parts = [
        {"bom-ref": "m", "name": "go.mod", "type": "application"},
        {"bom-ref": "p", "name": f"lib-{project}"},
    ]
    needs = [{"ref": "m", "dependsOn": ["p"]}]
    return {
        "bomFormat": "CycloneDX",
        "metadata": {"component": {"name": project}},
        "components": parts,
        "dependencies": needs,
    }


def spdx_of(project):
    parts = [
        {"SPDXID": "m", "name": "go.mod", "primaryPackagePurpose": "APPLICATION"},
        {"SPDXID": "p", "name": f"lib-{project}"},
    ]
    needs = [{"spdxElementId": "m", "relationshipType": "CONTAINS", "relatedSpdxElement": "p"}]
    return {"spdxVersion": "SPDX-2.3", "name": project, "packages": parts, "relationships": needs}


@pytest.mark.parametrize("bill", [cyclonedx_of, spdx_of])
def test_two_projects_do_not_share_a_lock_file(tmp_path, bill):
    found = named(tmp_path, {f"{name}.json": json.dumps(bill(name)) for name in "ab"})
    assert found.pairs() == ["Package:a:go.mod>Package:lib-a", "Package:b:go.mod>Package:lib-b"]


@pytest.mark.parametrize(
    ("ends", "pairs"),
    [([0, 1, 1, 2], "5>0 0>7"), (["0", "1", "1", "2"], "5>0 0>7"), ([0, 5, 5, 7], "0>5 5>7")],
)
def test_all_ends_of_a_node_link_file_are_ids_or_else_positions(tmp_path, ends, pairs):
    links = [{"source": ends[at], "target": ends[at + 1]} for at in (0, 2)]
    found = named(
        tmp_path, {"g.json": json.dumps({"nodes": [{"id": 5}, {"id": 0}, {"id": 7}], "links": links})}
    )
    assert [f"{edge[0]}>{edge[2]}".replace("Entity:", "") for edge in found.edges] == pairs.split()


def test_a_node_link_edge_keeps_what_it_says_of_itself(tmp_path):
    edge = {"source": "a", "target": "a", "directed": False, "metadata": {"source": "wiki"}}
    found = named(tmp_path, {"g.json": json.dumps({"nodes": [{"id": "a"}], "edges": [edge]})})
    assert found.edges == [
        ("Entity:a", "CONNECTED_TO", "Entity:a", {"metadata.source": "wiki", "undirected": True})
    ]


def test_jaeger_ids_match_with_or_without_leading_zeros(tmp_path):
    parent = {"spanID": "1", "process": {"serviceName": "web"}}
    child = {
        "spanID": "2",
        "process": {"serviceName": "db"},
        "references": [{"traceID": "00a", "spanID": "0001"}],
    }
    assert named(tmp_path, {"t.json": json.dumps({"traceID": "a", "spans": [parent, child]})}).pairs() == [
        "web>db"
    ]
