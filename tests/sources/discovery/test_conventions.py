"""What frameworks imply without an address."""

import json

import pytest

from tests.support.manifests import maven, spring, workload
from tests.support.reading import in_folder, refusal

EUREKA = spring("registry", "spring-cloud-starter-netflix-eureka-server", annotations="@EnableEurekaServer")
CLIENT = "spring-cloud-starter-netflix-eureka-client"


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (spring("cart", CLIENT), ["cart>registry"]),
        (spring("cart", CLIENT, settings="eureka.client.enabled=false"), []),
        (spring("cart", "spring-cloud-starter-netflix-eureka-server"), ["cart>registry"]),
        ({**spring("cart", "common"), **maven("common", CLIENT)}, ["cart>registry"]),
        (
            {**spring("cart"), "cart/build.gradle": f"compile(\n'a:b',\n'org.example:{CLIENT}')"},
            ["cart>registry"],
        ),
        ({**spring("cart"), "cart/build.gradle": f"testCompile 'org.example:{CLIENT}'"}, []),
    ],
    ids=["a client", "switched off", "a server's library alone", "in a module", "Gradle", "only in tests"],
)
def test_a_client_needs_its_server(tmp_path, files, expected):
    assert in_folder(tmp_path, {**EUREKA, **files}).pairs() == expected


@pytest.mark.parametrize(
    ("routes", "reached"), [("", ["cart", "mail"]), ("zuul.routes.cart=/basket/**", ["cart"])]
)
def test_a_gateway_with_no_routes_serves_all_that_register(tmp_path, routes, reached):
    gateway = spring("edge", CLIENT, annotations="@EnableZuulProxy", settings=routes)
    read = in_folder(tmp_path, {**EUREKA, **gateway, **spring("cart", CLIENT), **spring("mail", CLIENT)})
    assert [pair for pair in read.pairs() if "registry" not in pair] == [f"edge>{name}" for name in reached]


def test_a_configuration_servers_files_are_its_clients(tmp_path):
    served = "config/src/main/resources/shared"
    files = {
        "compose.yaml": "services: {db: {image: example/db}, broker: {image: rabbitmq}}",
        **spring("config", annotations="@EnableConfigServer"),
        **spring("cart", "spring-cloud-starter-config"),
        **spring("mail", "spring-cloud-starter-config", "spring-boot-starter-amqp"),
        f"{served}/cart-docker.yml": "spring.datasource.url: jdbc:mysql://db/cart",
        f"{served}/application.yml": "spring.rabbitmq.host: broker",
        f"{served}/retired.yml": "mail.url: http://mail",
    }
    assert in_folder(tmp_path, files).pairs() == ["cart>config", "cart>db", "mail>broker", "mail>config"]


def test_a_driver_means_the_store_that_is_named_after_its_service(tmp_path):
    files = {
        "compose.yaml": "services: {cart-db: {image: mysql}, wiki: {image: a/b}, wiki-db: {image: mongo}}",
        **spring("cart", "mysql-connector-java"),
        **spring("mail", "mysql-connector-java", "spring-boot-starter-data-mongodb"),
    }
    assert in_folder(tmp_path, files).pairs() == ["cart>cart-db", "wiki>wiki-db"]


@pytest.mark.parametrize(
    ("clients", "expected"), [(["cart"], []), (["cart", "mail"], ["cart>kafka", "mail>kafka"])]
)
def test_a_broker_that_several_share_is_there_though_nothing_starts_it(tmp_path, clients, expected):
    files = {path: text for name in clients for path, text in spring(name, "spring-kafka").items()}
    read = in_folder(tmp_path, files)
    assert read.pairs() == expected
    assert all(node["undeclared"] for key, node in read.nodes.items() if key == "Service:kafka")


def test_traefik_serves_what_has_its_labels(tmp_path):
    compose = (
        "services: {edge: {image: traefik}, web: {labels: [traefik.enable=true]}, db: {labels: [a.b=c]}}"
    )
    assert in_folder(tmp_path, {"compose.yaml": compose}).pairs() == ["edge>web"]


def test_telemetry_runs_from_the_observed_and_carries_no_impact(tmp_path):
    files = {
        "compose.yaml": """
            services:
              web: {build: web, environment: {OTEL_EXPORTER_OTLP_ENDPOINT: 'http://agent:4317'}}
              agent: {image: example/agent}
              metrics: {image: prom/prometheus, volumes: ['./scrape.yml:/etc/prometheus.yml']}
              charts: {image: grafana/grafana, depends_on: [metrics, web]}
        """,
        "scrape.yml": "scrape_configs: [{job_name: web, static_configs: [{targets: ['web:80']}]}]",
        **spring("web"),
    }
    read = in_folder(tmp_path, files)
    assert read.pairs() == ["charts>metrics"]
    assert read.pairs("OBSERVED_BY") == ["web>agent", "web>charts", "web>metrics"]


def test_a_dashboard_that_is_built_into_a_service_leaves_its_calls_as_they_are(tmp_path):
    web = spring("web", annotations="@EnableHystrixDashboard", code='@FeignClient("cart") class Cart {}')
    assert in_folder(tmp_path, {**web, **spring("cart")}).pairs() == ["web>cart"]


def test_a_repository_adds_rows_of_its_own(tmp_path):
    files = {
        "hopline.yaml": "sources: {conventions: {servers: {flags: {images: flagd, clients: '*-flags-sdk'}}}}",
        "k8s.yaml": workload("switches", image="example/flagd:1"),
        **spring("web", "shop-flags-sdk"),
    }
    assert in_folder(tmp_path, files).pairs() == ["web>switches"]


def test_a_pattern_that_names_no_service_is_refused(tmp_path):
    files = {"hopline.yaml": "sources:\n  conventions:\n    names_in_code: [call]", **spring("web")}
    assert "needs exactly one group" in refusal(tmp_path, files, in_folder)


def test_of_a_mounted_folder_of_settings_each_gets_its_own_file(tmp_path):
    mounting = {name: {"build": name, "volumes": ["./settings:/settings"]} for name in ("cart", "mail")}
    files = {
        "compose.yaml": json.dumps({"services": {**mounting, "db": {}, "tax": {}}}),
        **spring("cart"),
        **spring("mail"),
        "settings/cart.yml": "db.host: db",
        "settings/mail.yml": "server.port: 25",
        "settings/application.yml": "tax.url: http://tax",
    }
    assert in_folder(tmp_path, files).pairs() == ["cart>db", "cart>tax", "mail>tax"]


def test_an_annotation_in_a_shared_module_counts_for_all_that_are_built_from_it(tmp_path):
    files = {
        **maven("common"),
        "common/src/main/java/Guard.java": "@EnableResourceServer class Guard {}",
        **spring("login", annotations="@EnableAuthorizationServer"),
        **spring("cart", "common"),
        **spring("mail"),
    }
    assert in_folder(tmp_path, files).pairs() == ["cart>login"]
