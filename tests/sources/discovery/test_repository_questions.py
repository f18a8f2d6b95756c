"""Whole questions about small repositories, asked as a user would ask them."""

import pytest

import hopline
from tests.support.command import hopline as run
from tests.support.graphs import names
from tests.support.manifests import config_map, manifest, service, workload
from tests.support.reading import write
from tests.support.repositories import GitRepository

CHAIN = (
    workload("portal", {"BILLING_URL": "http://billing:80"})
    + workload("billing", {"VAULT_URL": "http://coinvault:80"})
    + workload("coinvault")
    + "".join(map(service, ("portal", "billing", "coinvault")))
)
COMMIT = "commit {}\nAuthor: Pat Example <pat@example.test>\nDate:   {} +0000\n\n    A change\n\n{}\n\n"


@pytest.fixture
def graph_of(tmp_path):
    def connect(files, only=""):
        write(tmp_path, files)
        return hopline.connect([tmp_path / only])

    return connect


def broken_by(graph, name):
    return names(graph.ask(f"What breaks if {name} goes down?").steps[-1].result)


def test_a_fresh_clone_gives_services_owners_and_lines(tmp_path, monkeypatch):
    files = {
        ".github/CODEOWNERS": "* @shop/platform\n/cart/ @shop/baskets\n",
        "deploy/all.yaml": workload("cart") + workload("web") + workload("redis-cart", image="redis:7"),
        "cart/Dockerfile": "FROM node\nCMD node store.js\n",
        "cart/store.js": '// Baskets.\nconnect("redis://redis-cart:6379");\n',
        "web/Dockerfile": "FROM nginx\n",
        "web/nginx.conf": "server {\n  listen 80;\n  proxy_pass http://cart;\n}\n",
    }
    monkeypatch.chdir(GitRepository(tmp_path, files).folder)
    said = run("ask", "What breaks if redis-cart goes down?", "-g", ".").stdout
    assert (
        "2 services depend on redis-cart within 2 hops: cart and web. Owners: baskets and platform." in said
    )
    assert "cart/store.js:2 (inferred" in said
    assert "web/nginx.conf:3 (inferred from proxy_pass)" in said


@pytest.mark.parametrize("only", ["", "app.yaml"])
def test_a_workloads_own_service_is_no_dependant(graph_of, only):
    assert broken_by(graph_of({"app.yaml": CHAIN}, only), "coinvault") == ["billing", "portal"]


def test_single_points_are_the_same_in_kubernetes_and_compose(graph_of):
    compose = "services: {portal: {depends_on: [billing]}, billing: {depends_on: [coinvault]}, coinvault: {}}"
    files = {"app.yaml": CHAIN, "compose.yaml": compose}
    assert [names(graph_of(files, only).call("single_points_of_failure")) for only in files] == [
        ["billing"]
    ] * 2


@pytest.mark.parametrize("other", ["a-sandbox", "sandbox"])
def test_a_second_config_map_of_one_name_removes_no_edge(graph_of, other):
    portal = workload("portal", envFrom=[{"configMapRef": {"name": "endpoints"}}])
    files = {
        "prod/app.yaml": portal
        + workload("billing")
        + config_map("endpoints", {"BILLING_ADDR": "billing:80"}),
        f"{other}/config.yaml": config_map("endpoints", {"BILLING_ADDR": "billing-stub.example.test:80"}),
    }
    assert broken_by(graph_of(files), "billing") == ["portal"]


def test_a_bare_name_means_the_workload(graph_of):
    ingress = manifest("Ingress", "portal", {"defaultBackend": {"service": {"name": "portal"}}})
    graph = graph_of(
        {"app.yaml": workload("portal", labels={"team": "portal"}) + service("portal") + ingress}
    )
    assert graph.call("describe", entity="portal").values["entity"]["id"] == "Service:portal"
    assert graph.call("blast_radius", entity="portal").values["entrances"] == ["Ingress portal"]
    assert graph.call("describe", entity="Team:portal").outcome == "answered"


def test_variables_and_arguments_hold_addresses(graph_of):
    api = workload(
        "api", {"DB": "db", "DATABASE_URL": "postgres://$(DB):5432/x"}, args=["--redis=cache:6379"]
    )
    graph = graph_of({"m.yaml": api + workload("db") + service("db") + workload("cache") + service("cache")})
    assert names(graph.ask("What does api need?").steps[-1].result) == ["cache", "db"]


def test_a_gateway_and_its_routes_need_its_certificate(graph_of):
    version = "gateway.networking.k8s.io/v1"
    gateway = manifest(
        "Gateway", "edge", {"listeners": [{"tls": {"certificateRefs": [{"name": "cert"}]}}]}, version
    )
    route = manifest("HTTPRoute", "shop", {"parentRefs": [{"name": "edge"}]}, version)
    graph = graph_of({"m.yaml": gateway + route + manifest("Secret", "cert", None)})
    assert names(graph.ask("What depends on cert?").steps[-1].result) == ["edge", "shop"]


def test_a_selector_may_use_a_label_that_a_controller_adds(graph_of):
    active = manifest(
        "Service", "shop-active", {"selector": {"app": "shop", "rollouts-pod-template-hash": "7d"}}
    )
    door = manifest("Ingress", "door", {"defaultBackend": {"service": {"name": "shop-active"}}})
    graph = graph_of({"m.yaml": workload("shop", kind="Rollout") + active + door})
    assert names(graph.call("impact", entity="Service:shop")) == ["shop-active", "door"]


def test_what_is_scraped_is_no_dependency_of_the_collector(graph_of):
    compose = """
        services:
          queue: {image: example/queue}
          worker: {depends_on: [queue, collector]}
          thumbnails: {depends_on: [collector]}
          collector: {image: otel/opentelemetry-collector-contrib, environment: {QUEUE_ADDR: "queue:9092"}}
    """
    graph = graph_of({"compose.yaml": compose})
    assert broken_by(graph, "queue") == ["worker"]
    assert broken_by(graph, "collector") == []


def test_every_compose_file_of_a_folder_gets_its_variables(graph_of):
    files = {
        ".env": "API_IMAGE=example/api:7\nDB_NAME_HOST=db\n",
        "compose.yaml": 'services: {db: {image: postgres}, api: {image: "${API_IMAGE}"}}',
        "compose.reports.yaml": 'services: {reports: {environment: ["URL=postgres://${DB_NAME_HOST}:5432/x"]}}',
    }
    graph = graph_of(files)
    assert broken_by(graph, "db") == ["reports"]
    assert "example/api:7" in graph.ask("Which image does api run?").text


@pytest.mark.parametrize("only", ["", "compose.yaml"])
def test_an_included_project_has_its_own_variables(graph_of, only):
    files = {
        "compose.yaml": "include: [sub/compose.yaml]\nservices: {web: {depends_on: [api]}}",
        "sub/compose.yaml": 'services: {api: {depends_on: ["${DB}"]}, pg: {image: postgres}}',
        "sub/.env": "DB=pg\n",
    }
    assert broken_by(graph_of(files, only), "pg") == ["api", "web"]


def test_an_include_reaches_up_within_a_repository_or_a_named_root(tmp_path):
    files = {
        "stack/compose.yaml": "include: [../api/compose.yaml]\nservices: {web: {depends_on: [api]}}",
        "api/compose.yaml": "services: {api: {image: example/api}}",
    }
    top = tmp_path / "top"
    load = ("load", write(top, files)[0], "-g", tmp_path / "store")
    assert "--root" in run(*load, status=2).stderr
    assert "2 Service" in run(*load, "--root", top).stdout
    GitRepository(top, {})
    assert broken_by(hopline.connect([top / "stack/compose.yaml"]), "api") == ["web"]


def test_history_alone_shows_no_dependants(graph_of):
    log = COMMIT.format("a1" * 20, "Mon Dec 21 10:00:00 2026", "src/billing/main.go")
    answer = graph_of({"history.gitlog": log}).ask("What breaks if billing goes down?")
    assert not any(step.result.rows for step in answer.steps)
    assert "no dependencies" in answer.text


def test_a_commit_to_a_manifest_touches_its_workload(graph_of):
    log = COMMIT.format("b2" * 20, "Mon Dec 21 10:00:00 2026", "k8s/coinvault.yaml")
    graph = graph_of({"history.gitlog": log, "k8s/coinvault.yaml": workload("coinvault")})
    result = graph.call("recent_changes", entity="coinvault", at="2026-12-21T11:00Z")
    assert [name[:7] for name in names(result)] == ["b2b2b2b"]
    assert graph.call("describe", entity="k8s").outcome == "unknown_entity"


def test_the_owners_child_team_is_woken(graph_of):
    entities = [
        ("Group", "platform", {"children": ["storage"]}),
        ("Group", "storage", {"parent": "platform"}),
        ("User", "ana", {"memberOf": ["storage"]}),
        ("Component", "db", {"owner": "platform"}),
    ]
    files = {
        "catalog.yaml": "".join(manifest(*entity, "backstage.io/v1alpha1") for entity in entities),
        "rota.csv": "person,team,from,to\nana,storage,2026-03-02T09:00Z,2026-03-09T09:00Z\n",
    }
    assert names(graph_of(files).call("who_to_wake", entity="db", at="2026-03-04T00:00Z")) == ["ana"]


def test_a_compose_file_by_itself_infers_only_when_asked_and_remembers_it(tmp_path):
    compose = "services: {web: {environment: {API_URL: 'http://api'}}, api: {depends_on: [db]}, db: {}}"
    path, store = write(tmp_path, {"compose.yaml": compose})[0], tmp_path / "store"
    assert "--infer" in run("ask", "What breaks if db goes down?", "-g", path).stdout
    run("load", path, "--infer", "-g", store)
    assert "2 DEPENDS_ON" in run("load", path, "-g", store).stdout
    assert "Removed 1 edge" in run("load", path, "--no-infer", "-g", store).stdout
