"""Figures that were worked out from public files without Hopline."""

import re
from collections import Counter

import pytest

import hopline
from tests.support.reading import Read

OTEL = "compose-otel-demo/compose.yaml"
FULL = f"{OTEL} compose-otel-demo/compose.full.yaml compose-otel-demo/compose.extras.yaml"
SWARM = "compose-deathstarbench/socialNetwork/docker-compose-swarm.yml"
KEYCLOAK = "sbom-cyclonedx/keycloak-10.0.2/bom.json"
ROUTES = "air-routes/air-routes-latest-nodes.csv air-routes/air-routes-latest-edges.csv"


def paths(corpus, patterns):
    return [path for pattern in patterns.split() for path in (corpus / "data").glob(pattern)]


@pytest.mark.parametrize(
    ("files", "nodes", "type_", "edges"),
    [
        (OTEL, 20, None, 46),
        (FULL, 23, None, 51),
        (SWARM, 31, None, 61),
        ("backstage-parasol", 272, "DEPENDS_ON", 115),
        ("backstage-parasol/parasol-catalog-index.yaml", 272, "DEPENDS_ON", 115),
        ("traces-otlp", 8, None, 9),
        ("traces-jaeger/large.json", 1_238, None, 4_271),
        ("traces-jaeger/testTrace.json", 2, None, 1),
        (KEYCLOAK, 903 + 1, "DEPENDS_ON", 994),
        ("sbom-spdx-github/kubernetes*", 425, None, 424),
        ("dbt-jaffle-shop/manifest-v12.json", 43 + 1, "DEPENDS_ON", 47),
        (ROUTES, 3_749, None, 57_645),
        (ROUTES, 3_749, "route", 50_637),
        ("ldbc-snb", 34_735, None, 70_842),
        *((f"apoc-json/all{layout}.json", 3, None, 1) for layout in ("", "_array", "_fields", "_id_as_keys")),
        ("nodelink-topohub/sndlib/germany50.json", 50, None, 88),
    ],
)
def test_sizes(corpus, files, nodes, type_, edges):
    """The added nodes are keycloak's root and the owner of dbt's exposures."""
    found = Read(paths(corpus, files), corpus)
    assert len(found.nodes) == nodes
    assert sum(type_ in (None, edge[1]) for edge in found.edges) == edges


@pytest.mark.parametrize(
    ("files", "entity", "direct", "reach"),
    [
        (OTEL, "valkey-cart", 1, 5),
        (OTEL, "flagd", 10, 11),
        (FULL, "kafka", 3, 6),
        (SWARM, "cassandra", 1, 30),
        ("traces-jaeger/large.json", "Service43", 231, 833),
        (KEYCLOAK, "keycloak-common", 6, 27),
        ("dbt-jaffle-shop/manifest-v12.json", "stg_payments", 8, 27),
    ],
)
def test_reach(corpus, files, entity, direct, reach):
    with hopline.connect(paths(corpus, files)) as graph:
        assert [graph.call("impact", entity=entity, depth=depth).total for depth in (1, 16)] == [
            direct,
            reach,
        ]


def test_a_walk_through_cycles_stops_at_its_depth(corpus):
    with hopline.connect(paths(corpus, "traces-jaeger/large.json")) as graph:
        result = graph.call("impact", entity="Service43", depth=4)
    assert (result.total, result.truncated) == (706, True)


def test_air_routes_go_by_their_codes(corpus):
    with hopline.connect(paths(corpus, ROUTES)) as graph:
        question = {"source": "AUS", "target": "WLG", "relations": ["route"], "direction": "out"}
        [shortest] = graph.call("path", **question, weight="dist").rows
        assert [hop["target"] for hop in shortest["path"]] == ["IAH", "AKL", "WLG"]
        assert shortest["weight"] == 7_856
        [fewest] = graph.call("path", **question).rows
        assert [hop["type"] for hop in fewest["path"]] == ["route"] * 3
        outcomes = [graph.call("describe", entity=code).outcome for code in ("NAN", "NUL", "AF")]
        assert outcomes == ["answered", "answered", "ambiguous"]
        assert {one.name for one in graph.call("describe", entity="NA").candidates} == {"NA"}


def test_a_catalog_accounts_for_what_it_merged_and_added(corpus):
    found = Read(paths(corpus, "backstage-giantswarm"), corpus)
    assert [
        sum(one.details[count] for one in found.sources.values()) for count in ("entities", "references")
    ] == [105, 164]
    assert "85 references to" in found.warnings
    assert sum(map(int, re.findall(r"merged, for (\d+) id", found.warnings))) == 8


def test_packages_that_share_a_name_stay_apart(corpus):
    names = Counter(node["name"] for node in Read(paths(corpus, KEYCLOAK), corpus).nodes.values())
    assert sum(count > 1 for count in names.values()) == 110


@pytest.mark.parametrize("files", [KEYCLOAK, "sbom-spdx-github/kubernetes*", "dbt-jaffle-shop/*v12.json"])
def test_dependency_graphs_get_the_tools_for_them(corpus, files):
    with hopline.connect(paths(corpus, files)) as graph:
        assert graph.call("load_bearing").outcome == "answered"


def test_a_compose_file_with_no_edges_says_so(corpus):
    found = Read(paths(corpus, "compose-deathstarbench/mediaMicroservices/docker-compose.yml"), corpus)
    assert found.edges == []
    assert "it has no edges" in found.warnings


def test_spans_are_counted(corpus):
    [source] = Read(paths(corpus, "traces-otlp"), corpus).sources.values()
    assert source.details["spans"] == 547
