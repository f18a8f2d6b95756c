"""Files join in the same way whether they are loaded together or one by one."""

from pathlib import Path

import pytest

import hopline
from hopline.core.batches import FROM, TO
from hopline.core.columns import rows_of
from hopline.graph.internals import runtime_of
from hopline.graph.loads import input_group
from tests.support.reading import write

ESTATE = Path(__file__).parents[2] / "examples" / "estate"
SERVICE = "{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: web}}}"
WORKLOAD = "{apiVersion: v1, kind: Pod, metadata: {name: web, labels: {app: %s}}}"


@pytest.fixture
def graph(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with hopline.connect() as opened:
        yield opened


def edges(graph):
    tables = runtime_of(graph).owned_tenant("read").facts.contents().facts.edges
    return sorted((*triple, row[FROM], row[TO]) for triple, table in tables.items() for row in rows_of(table))


@pytest.mark.parametrize("step", [1, -1])
def test_people_are_matched_across_loads(graph, step):
    files = [ESTATE / name for name in ("rota.csv", "history.gitlog", "catalog-info.yaml")]
    for file in files[::step]:
        graph.load(file)
    with hopline.connect(files) as together:
        assert edges(graph) == edges(together)


def test_a_stored_service_selects_workloads_as_they_come_and_go(graph, tmp_path):
    write(tmp_path, {"service.yaml": SERVICE, "pod.yaml": WORKLOAD % "web"})
    [first] = graph.load("service.yaml").sources
    assert graph.load("pod.yaml").edges == 1
    assert graph.sources()[0].loaded_at == first.loaded_at
    assert [row["id"] for row in graph.call("impact", entity="web").rows] == ["KubernetesService:svc/web"]
    assert graph.load("service.yaml").edges == 1
    write(tmp_path, {"pod.yaml": WORKLOAD % "other"})
    assert graph.load("pod.yaml").edges == 0


def test_a_workload_that_has_left_the_folder_is_not_selected(graph, tmp_path):
    _, pod = write(tmp_path, {"k/service.yaml": SERVICE, "k/pod.yaml": WORKLOAD % "web"})
    graph.load("k")
    pod.unlink()
    assert graph.load("k").labels == {"KubernetesService": 1}


def test_a_source_that_another_writer_unloads_meanwhile_stays_out(graph, tmp_path, monkeypatch):
    write(tmp_path, {"service.yaml": SERVICE, "pod.yaml": WORKLOAD % "web"})
    graph.load("service.yaml")
    read = input_group.read

    def read_and_be_overtaken(*arguments, **options):
        reading = read(*arguments, **options)
        if reading.revised:
            with hopline.connect() as other:
                other.unload("service.yaml")
        return reading

    monkeypatch.setattr(input_group, "read", read_and_be_overtaken)
    assert graph.load("pod.yaml").labels == {"Service": 1}


def test_neo4j_edges_find_the_id_spaces_of_stored_nodes(graph, tmp_path):
    files = {
        "people.csv": ":ID(P),:LABEL\n1,Person",
        "films.csv": ":ID(F),:LABEL\n1,Film",
        "roles.csv": ":START_ID(P),:END_ID(F),:TYPE\n1,1,ACTED_IN",
    }
    for file in write(tmp_path, files):
        graph.load(file)
    assert edges(graph) == [("Person", "ACTED_IN", "Film", "1", "1")]


def test_warnings_take_stored_sources_into_account(graph, tmp_path):
    files = {
        "a/compose.yaml": "services: {db: {image: postgres}}",
        "a.csv": "id,name\n1,Ana",
        "b/compose.yaml": "services: {web: {depends_on: [db]}}",
        "b.csv": "id,name\n1,Pen",
    }
    paths = write(tmp_path, files)
    graph.load(*paths[:2])
    [warning] = graph.load(*paths[2:]).warnings
    assert "a.csv and b.csv use one id" in warning
