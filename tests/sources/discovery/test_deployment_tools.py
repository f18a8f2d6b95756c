"""Helm, Kustomize, Flux, Argo CD, Terraform and Aspire."""

import os
import shutil

import pytest

from tests.support.manifests import manifest, service, workload
from tests.support.reading import in_folder

DEPLOYMENT = "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: %s\nspec:\n  template:\n    spec:\n%s"
CHART = {
    "shop/Chart.yaml": "apiVersion: v2\nname: shop\nversion: 1.0.0\n",
    "shop/values.yaml": "mail: {host: shop-mail}\n",
    "shop/templates/_helpers.tpl": """
        {{- define "shop.fullname" -}}{{ .Release.Name }}{{- end }}
        {{- define "shop.cartURL" -}}http://{{ .Release.Name }}-cart{{- end }}
        {{- define "shop.env" }}
        - name: TAX_URL
          value: http://{{ .Release.Name }}-tax
        {{- end }}
    """,
    "shop/templates/settings.yaml": """
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: {{ include "shop.fullname" . }}-env
        data:
          BASKET_URL: {{ include "shop.cartURL" . }}
    """,
    "shop/templates/web.yaml": DEPLOYMENT
    % (
        '{{ include "shop.fullname" . }}-web',
        """\
      containers:
        - envFrom:
            - configMapRef:
                name: {{ include "shop.fullname" . }}-env
          env:
            - name: MAIL_HOST
              value: {{ .Values.mail.host | quote }}
            {{- include "shop.env" . | nindent 12 }}
""",
    ),
    **{
        f"shop/templates/{name}.yaml": DEPLOYMENT
        % (f"{{{{ .Release.Name }}}}-{name}", "      containers: []")
        for name in ("cart", "mail", "tax")
    },
}


def between_services(read):
    return sorted({pair for pair in read.pairs() if ":" not in pair})


def test_a_chart_is_followed_through_values_helpers_and_config_maps(tmp_path):
    read = in_folder(tmp_path, CHART)
    assert read.pairs() == ["web>cart", "web>mail", "web>tax"]
    places = {("settings.yaml", 6), ("web.yaml", 14), ("_helpers.tpl", 5)}
    assert set(read.origins) == {(f"shop/templates/{name}", line) for name, line in places}


@pytest.mark.skipif(not shutil.which("helm"), reason="helm is not installed")
def test_helm_itself_finds_the_same_edges(tmp_path):
    rendered = between_services(in_folder(tmp_path, CHART, render=True))
    assert rendered == ["shop-web>shop-cart", "shop-web>shop-mail", "shop-web>shop-tax"]


def test_without_helm_a_chart_is_read_as_text_with_a_warning(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", os.devnull)
    read = in_folder(tmp_path, CHART, render=True)
    assert len(read.pairs()) == 3
    assert "helm is not installed" in read.warnings


def test_subcharts_are_services_unless_they_are_switched_off(tmp_path):
    files = {
        "Chart.yaml": "name: wiki\ndependencies: [{name: postgresql}, {name: redis, condition: redis.enabled}]",
        "values.yaml": "image: {repository: example/wiki}\nredis: {enabled: false}",
    }
    assert in_folder(tmp_path, files).pairs() == ["wiki>postgresql"]


OVERLAY = {
    "base/kustomization.yaml": "resources: [all.yaml]",
    "base/all.yaml": workload("web", envFrom=[{"configMapRef": {"name": "hosts"}}])
    + "".join(workload(name) + service(name) for name in ("cart", "mail")),
    "prod/kustomization.yaml": """
        resources: [../base]
        patches: [{path: web.yaml}]
        configMapGenerator: [{name: hosts, literals: [CART_HOST=cart]}]
    """,
    "prod/web.yaml": workload("web", {"MAIL_HOST": "mail"}),
}


@pytest.mark.parametrize(
    "render",
    [False, pytest.param(True, marks=pytest.mark.skipif(not shutil.which("kubectl"), reason="no kubectl"))],
)
def test_an_overlay_adds_to_its_base(tmp_path, render):
    read = in_folder(tmp_path, OVERLAY, render=render)
    assert (between_services(read), read.warnings) == (["web>cart", "web>mail"], "")


def test_an_overlays_prefix_is_part_of_a_host_name(tmp_path):
    files = {
        "kustomization.yaml": "resources: [m.yaml]\nnamePrefix: eu-",
        "m.yaml": workload("web", {"CART_HOST": "eu-cart"}) + workload("cart"),
    }
    assert in_folder(tmp_path, files).pairs() == ["web>cart"]


def test_a_reference_may_name_the_namespace_that_an_overlay_gives(tmp_path):
    route = manifest("HTTPRoute", "web", {"parentRefs": [{"name": "edge", "namespace": "network"}]})
    files = {"net/kustomization.yaml": "namespace: network", "net/m.yaml": manifest("Gateway", "edge", None)}
    assert in_folder(tmp_path, {**files, "m.yaml": route}).pairs() == ["HTTPRoute:web>Gateway:edge"]


def test_an_overlay_that_would_fetch_is_not_rendered(tmp_path):
    files = {
        "kustomization.yaml": "resources: [m.yaml, 'https://example.test/base']",
        "m.yaml": workload("web"),
    }
    assert "refers to something outside the folder" in in_folder(tmp_path, files, render=True).warnings


def test_flux_argo_and_operators(tmp_path):
    flux, values = "helm.toolkit.fluxcd.io/v2", {"env": {"DB_HOST": "pg-rw"}}
    helm = {"source": {"helm": {"parameters": [{"name": "wiki.url", "value": "http://wiki"}]}}}
    objects = [
        manifest("HelmRelease", "wiki", {"dependsOn": [{"name": "certs"}], "values": values}, flux),
        manifest("HelmRelease", "certs", {"interval": "1h"}, flux),
        manifest("Cluster", "pg", {"instances": 2}, "postgresql.cnpg.io/v1"),
        manifest("Application", "search", helm, "argoproj.io/v1alpha1"),
    ]
    assert in_folder(tmp_path, {"m.yaml": "".join(objects)}).pairs() == [
        "search>wiki",
        "wiki>certs",
        "wiki>pg",
    ]


def test_terraform_references_and_attachments(tmp_path):
    text = """
        locals {
          host = module.db.address
        }
        module "db" {
          source = "example/db/aws"
        }
        module "roles" {
          source = "example/iam/aws"
        }
        resource "aws_sqs_queue" "jobs" {}
        resource "aws_lambda_function" "worker" {
          # dead_letters = aws_sqs_queue.jobs.arn
          environment { variables = { DB = local.host } }
        }
        resource "aws_lambda_event_source_mapping" "feed" {
          event_source_arn = aws_sqs_queue.jobs.arn
          function_name    = aws_lambda_function.worker.arn
        }
    """
    read, feed = (
        in_folder(tmp_path, {"main.tf": text}),
        "TerraformResource:aws_lambda_event_source_mapping.feed",
    )
    assert read.pairs() == [f"{feed}>jobs", f"worker>{feed}", "worker>db"]
    assert ("main.tf", 13) in read.origins
    assert "TerraformResource:module.roles" in read.nodes


def test_terragrunt_dependencies(tmp_path):
    files = {
        "db/terragrunt.hcl": 'terraform { source = "example" }',
        "app/terragrunt.hcl": 'dependency "db" { config_path = "../db" }',
    }
    assert in_folder(tmp_path, files).pairs() == ["app>db"]


def test_an_aspire_app_host(tmp_path):
    program = """
        var builder = DistributedApplication.CreateBuilder(args);
        var cache = builder.AddRedis("cache");
        var cart = builder.AddProject<Projects.Cart_Api>("cart").WithReference(cache);
        // cart.WithReference(web);
        var web = builder.AddProject<Projects.Web>("web")
            .WaitFor(cart);
        cart.WithEnvironment("CallBack", web.GetEndpoint("http"));
    """
    files = {
        "Host/Program.cs": program,
        "Cart.Api/Cart.Api.csproj": '<Project Sdk="Microsoft.NET.Sdk.Web" />',
    }
    read = in_folder(tmp_path, files)
    assert (read.pairs(), [line for _, line in read.origins]) == (["cart>cache", "web>cart"], [3, 6])
    assert "Cart.Api" in read.nodes["Service:cart"]["paths"]


def test_charts_that_only_wrap_one_chart_are_the_services(tmp_path):
    files = {
        "backend/Chart.yaml": "name: backend",
        "backend/templates/all.yaml": DEPLOYMENT % ("{{ .Release.Name }}", ""),
    }
    for name, more in (("web", "env: {CART_URL: 'http://cart'}"), ("cart", "")):
        files[f"{name}/Chart.yaml"] = (
            f"name: {name}\ndependencies: [{{name: backend, repository: 'file://../backend'}}]"
        )
        files[f"{name}/values.yaml"] = f"backend: {{image: {{repository: example/{name}}}, {more}}}"
    read = in_folder(tmp_path, files)
    assert (sorted(read.nodes), read.pairs()) == (["Service:cart", "Service:web"], ["web>cart"])


def test_a_dapr_component_is_for_its_scopes_or_else_for_those_that_name_it(tmp_path):
    def component(name, host):
        spec = {"metadata": [{"name": "host", "value": host}]}
        return manifest("Component", name, spec, "dapr.io/v1alpha1")

    cart = workload("cart").replace(
        "      labels:", "      annotations: {dapr.io/app-id: baskets}\n      labels:"
    )
    files = {
        "apps.yaml": cart + "".join(map(workload, ("web", "mail", "broker", "store"))),
        "dapr/events.yaml": component("shop-events", "amqp://broker:5672"),
        "dapr/state.yaml": component("state", "store:6379") + "scopes: [baskets]\n",
        "web/package.json": '{"name": "web"}',
        "web/app.js": 'publish("shop-events", state); fetch(`${sidecar}/v1.0/invoke/baskets/method/add`)',
        "mail/package.json": '{"name": "mail"}',
    }
    read = in_folder(tmp_path, files)
    assert read.pairs() == ["cart>store", "web>broker", "web>cart"]
    assert ("dapr/events.yaml", 9) in read.origins
    assert "Component" not in read.skipped
