"""One thing that runs is one node, under every name that it has, and two things are two."""

import pytest

from tests.support.manifests import maven, service, spring, workload
from tests.support.reading import in_folder


def services(read):
    return sorted(key.removeprefix("Service:") for key in read.nodes if key.startswith("Service:"))


ONE_SERVICE = {
    "an image": (
        {
            "compose.yaml": "services: {cart: {image: 'shop/basket:2'}}",
            "k8s.yaml": workload("b", image="shop/basket"),
        },
        "b",
    ),
    "a Service's name": (
        {"compose.yaml": "services: {cart: {image: a/b}}", "k8s.yaml": workload("b") + service("cart", "b")},
        "b",
    ),
    "a role": (
        {"compose.yaml": "services: {cart: {image: a/b}}", "k8s.yaml": workload("cart-depl")},
        "cart-depl",
    ),
    "a build folder": ({"compose.yaml": "services: {cart: {build: basket}}", **spring("basket")}, "basket"),
    "a port": (
        {
            "compose.yaml": "services: {cart: {ports: ['7070:7070']}}",
            **spring("basket", settings="server.port=7070"),
        },
        "basket",
    ),
    "a container's name": ({"compose.yaml": "services: {cart: {container_name: shop-1}}"}, "shop-1"),
    "its product": ({"compose.yaml": "services: {cart: {image: 'redis:7'}}"}, "redis"),
}


@pytest.mark.parametrize(("files", "alias"), ONE_SERVICE.values(), ids=ONE_SERVICE)
def test_what_makes_one_service(tmp_path, files, alias):
    read = in_folder(tmp_path, files)
    (key,) = services(read)
    assert key.startswith("cart")
    assert alias in read.nodes[f"Service:{key}"]["aliases"]


def test_a_name_is_one_in_any_spelling(tmp_path):
    files = {"compose.yaml": "services: {cart_api: {image: a/b}}", "k8s.yaml": workload("cart-api")}
    assert services(in_folder(tmp_path, files)) == ["cart_api"]


def test_a_projects_prefix_tells_nothing_apart(tmp_path):
    files = {
        "compose.yaml": "services: {web: {image: a/x}, queue: {image: a/y}}",
        "k8s.yaml": "".join(map(workload, ("shop-web", "shop-queue", "shop-mail"))),
    }
    assert services(in_folder(tmp_path, files)) == ["queue", "shop-mail", "web"]


def test_what_one_setting_names_in_two_deployments_is_one(tmp_path):
    files = {
        "compose.yaml": "services: {cart: {environment: {DB_HOST: store}}, store: {image: redis}}",
        "k8s.yaml": workload("cart", {"DB_HOST": "baskets"}) + workload("baskets", image="bitnami/redis"),
    }
    read = in_folder(tmp_path, files)
    assert (services(read), set(read.pairs())) == (["cart", "store"], {"cart>store"})


def test_two_kinds_of_workload_in_two_files_are_ways_to_deploy_one(tmp_path):
    files = {
        "dev.yaml": workload("db"),
        "prod.yaml": workload("db", kind="StatefulSet") + workload("db", kind="Job"),
    }
    assert services(in_folder(tmp_path, files)) == ["db", "job/db"]


TWO_SERVICES = {
    "one product twice": {"compose.yaml": "services: {a: {image: postgres}, b: {image: postgres}}"},
    "one build, two commands": {
        "compose.yaml": "services: {api: {build: app}, worker: {build: app}}",
        **spring("app"),
    },
    "two namespaces": {"m.yaml": workload("api", namespace="hr") + workload("api", namespace="shop")},
    "two products behind one name": {
        "compose.yaml": "services: {tracing: {image: openzipkin/zipkin}}",
        "k8s.yaml": workload("jaeger", image="jaegertracing/all-in-one") + service("tracing", "jaeger"),
    },
    "two roles in one deployment": {
        "compose.yaml": "services: {cart-api: {image: a/x}, cart-app: {image: a/y}}"
    },
}


@pytest.mark.parametrize("files", TWO_SERVICES.values(), ids=TWO_SERVICES)
def test_what_stays_two_services(tmp_path, files):
    assert len(services(in_folder(tmp_path, files))) == 2


def test_programs_that_no_deployment_mentions_are_services_and_their_modules_are_not(tmp_path):
    files = {
        **spring("orders", "common"),
        **maven("common"),
        "common/src/main/resources/application.properties": "spring.application.name=common",
        "common/src/main/java/Money.java": "class Money {}",
        "web/package.json": '{"name": "web", "scripts": {"start": "node ."}}',
        "go.mod": "module example.com/shop",
        "cmd/mailer/main.go": "package main",
        "Billing/Billing.csproj": '<Project Sdk="Microsoft.NET.Sdk.Web"></Project>',
        "docs/guide.md": "Read me.",
    }
    read = in_folder(tmp_path, files)
    assert services(read) == ["Billing", "mailer", "orders", "web"]
    assert "orders>Library:common" in read.pairs("BUILT_FROM")


def test_a_client_package_is_no_part_of_the_product_that_it_is_named_after(tmp_path):
    files = {
        "compose.yaml": "services: {redis: {image: redis}, cart: {image: a/b}}",
        "pkg/redis/client.go": 'var fallback = "cart:80"',
    }
    assert in_folder(tmp_path, files).pairs() == []


def test_an_images_tag_is_not_taken_for_a_password(tmp_path):
    read = in_folder(tmp_path, {"k8s.yaml": workload("login", image="shop/shop-auth:1.0")})
    assert read.nodes["Service:login"]["image"] == "shop/shop-auth:1.0"


def test_versions_of_one_program_behind_its_service_are_one(tmp_path):
    versions = "".join(
        workload(f"cart-v{number}").replace(f"app: cart-v{number}", "app: cart") for number in (1, 2)
    )
    manifests = {"k8s.yaml": versions + service("cart")}
    assert services(in_folder(tmp_path, manifests)) == ["cart-v1", "cart-v2"]
    assert services(in_folder(tmp_path, spring("cart"))) == ["cart"]


@pytest.mark.parametrize("built", ["api: {build: cart, ports: [80]}, jobs", "api: {build: cart}, api-2"])
def test_a_programs_name_means_the_foremost_of_those_that_run_it(tmp_path, built):
    files = {"compose.yaml": f"services: {{{built}: {{build: cart}}}}", **spring("cart")}
    assert in_folder(tmp_path, files | spring("web", settings="url=http://cart")).pairs() == ["web>api"]


def test_a_compose_file_may_need_a_program_by_its_folders_name(tmp_path):
    files = {"compose.yaml": "services: {web: {depends_on: [cart]}, basket: {build: cart}}", **spring("cart")}
    assert in_folder(tmp_path, files).pairs() == ["web>basket"]


def test_a_documentation_site_is_no_service(tmp_path):
    files = {**spring("cart"), "docs/package.json": '{"scripts": {"start": "serve"}}'}
    assert services(in_folder(tmp_path, files)) == ["cart"]


@pytest.mark.parametrize(
    "files",
    [
        {"cart/Dockerfile": "FROM node", "base/Dockerfile": "FROM debian"},
        {"cart/package.json": '{"name": "cart"}', "ui-kit/package.json": '{"exports": "./index.js"}'},
        {"cart/go.mod": "module example.com/cart", "cart/cmd/server/main.go": "package main"},
        {
            **maven("cart", "money"),
            **maven("money"),
            "pom.xml": "<project><packaging>pom</packaging></project>",
        },
        {"cart/Chart.yaml": "name: cart", "cart/templates/all.yaml": '{{ include "common.deployment" . }}'},
    ],
    ids=["Dockerfile", "Node", "Go", "Maven", "Helm"],
)
def test_a_project_that_nothing_is_built_from_is_a_service(tmp_path, files):
    assert services(in_folder(tmp_path, files)) == ["cart"]


def test_a_packages_name_means_nothing_in_another_ecosystem(tmp_path):
    files = {
        "api/pyproject.toml": 'dependencies = ["emails>=0.6"]',
        "web/package.json": '{"dependencies": {"emails": "*"}}',
        "mail/package.json": '{"name": "emails"}',
    }
    assert in_folder(tmp_path, files).pairs("BUILT_FROM") == ["web>Library:mail"]


def test_a_compose_service_runs_the_code_that_is_mounted_where_it_starts(tmp_path):
    files = {
        "compose.yaml": """
            services:
              one: {build: dev, volumes: ["./code:/src:ro"], working_dir: /src/shop}
              two: {build: dev, volumes: [{source: ./code, target: /src}], working_dir: /src/post/}
              smtp: {image: example/relay}
        """,
        "dev/Dockerfile": "FROM node",
        "code/shop/package.json": '{"name": "shop"}',
        "code/shop/app.js": 'fetch("http://two/send")',
        "code/post/package.json": '{"name": "post"}',
        "code/post/app.js": 'connect("smtp:25")',
    }
    read = in_folder(tmp_path, files)
    assert (services(read), read.pairs()) == (["one", "smtp", "two"], ["one>two", "two>smtp"])


def test_the_commands_of_one_go_module_are_programs_whatever_their_files_are_called(tmp_path):
    main = "package main\nfunc main() {}\n"
    files = {
        "go.mod": "module example.com/shop",
        "cart/cmd/server/main.go": main,
        "web/cmd/server.go": main,
        "web/cmd/bot/main.go": main,
        "web/pages/basket.go": 'var url = "http://cart/basket"',
        "deploy/split.yaml": "spec: {service: cart}",
    }
    read = in_folder(tmp_path, files)
    assert (services(read), read.pairs()) == (["bot", "cart", "web"], ["web>cart"])


def test_a_program_of_a_services_name_beats_one_of_its_images_name(tmp_path):
    files = {
        "compose.yaml": "services: {web: {image: a/site}, bot: {image: a/site}, cart: {image: a/b}}",
        **spring("site", settings="cart.url=http://cart"),
        **spring("bot"),
    }
    assert in_folder(tmp_path, files).pairs() == ["web>cart"]


def test_of_two_programs_with_a_like_name_the_one_with_a_dockerfile_is_deployed(tmp_path):
    files = {
        "compose.yaml": "services: {ui: {image: a/shop-front}, cart: {image: a/b}}",
        "front/package.json": '{"name": "front"}',
        "front/Dockerfile": "FROM node",
        "front/app.js": 'fetch("http://cart/")',
        "robots/front/package.json": '{"name": "front"}',
    }
    assert in_folder(tmp_path, files).pairs() == ["ui>cart"]


def test_a_name_that_was_copied_from_another_service_stays_that_services(tmp_path):
    files = {
        "compose.yaml": "services: {cart: {build: cart}, mail: {build: mail}, web: {build: web}}",
        **spring("cart"),
        **spring("mail", settings="spring.application.name=cart"),
        **spring("web", settings="cart.url=http://cart"),
    }
    read = in_folder(tmp_path, files)
    assert read.pairs() == ["web>cart"]
    assert "cart" not in read.nodes["Service:mail"].get("aliases", ())


@pytest.mark.parametrize(
    "files",
    [
        {"webpack/package.json": '{"type": "commonjs"}'},
        {"shop-common/locks/pom.xml": "<project><artifactId>locks</artifactId></project>"},
        {"tools/diagrams/package.json": '{"scripts": {"start": "node ."}}'},
    ],
    ids=["a module type", "a shared module", "a tool"],
)
def test_what_has_a_build_file_and_is_no_service(tmp_path, files):
    assert services(in_folder(tmp_path, {**spring("database"), **files})) == ["database"]


@pytest.mark.parametrize(
    ("image", "expected"), [("shop/cart", ["cart"]), ("postgres", ["cart", "cart-jvm", "cart-native"])]
)
def test_files_that_run_ones_own_image_under_one_host_name_are_alternatives(tmp_path, image, expected):
    files = {
        f"compose.{way}.yaml": f"services: {{cart-{way}: {{image: '{image}:{way}', hostname: cart}}}}"
        for way in ("jvm", "native")
    }
    assert services(in_folder(tmp_path, files | {"k8s.yaml": workload("cart", image=image)})) == expected


def test_a_locally_built_image_joins_the_services_that_are_named_after_it(tmp_path):
    files = {
        "a/compose.yaml": "services: {blog-app: {image: blog}}",
        "b/compose.yaml": "services: {blog: {image: blog}}",
    }
    assert services(in_folder(tmp_path, files)) == ["blog"]


def test_a_dockerfile_that_is_not_deployed_needs_code_a_port_or_a_product(tmp_path):
    files = {
        "compose.yaml": "services: {cart: {image: a/b}}",
        "images/jq/Dockerfile": "FROM debian\nENTRYPOINT jq",
        "images/edge/Dockerfile": "FROM debian\nEXPOSE 80",
        "images/store/Dockerfile": "FROM postgres",
    }
    assert services(in_folder(tmp_path, files)) == ["cart", "edge", "store"]
