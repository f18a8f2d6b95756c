"""Backstage catalogs and Kubernetes manifests."""

import json

from tests.support.reading import Read, in_folder, named, write


def entity(kind, name, spec="{}", namespace="default"):
    metadata = f"{{name: {name}, namespace: {namespace}}}"
    return f"---\napiVersion: backstage.io/v1alpha1\nkind: {kind}\nmetadata: {metadata}\nspec: {spec}\n"


def test_references_take_their_default_kind_and_namespace(tmp_path):
    text = (
        entity(
            "Component",
            "Cart",
            "{owner: core, system: shop, dependsOn: ['resource:cart'], providesApis: [cart]}",
        )
        + entity("Resource", "cart", "{owner: 'user:ana', dependencyOf: ['component:eu/cart']}")
        + entity("API", "cart", "{definition: {$text: 'https://example.com/x'}}")
        + entity(
            "Component",
            "cart",
            "{consumesApis: [default/cart], dependsOn: [tax, 'component:default/cart']}",
            "eu",
        )
        + entity("Group", "core", "{members: [ana], parent: all}")
        + entity("User", "ana", "{memberOf: [core]}")
    )
    found = named(tmp_path, {"catalog-info.yaml": text})
    assert found.pairs() == [
        "Api:cart>Cart",
        "Cart>Resource:cart",
        "eu/cart>Api:cart",
        "eu/cart>Cart",
        "eu/cart>Resource:cart",
        "eu/cart>eu/tax",
    ]
    assert found.pairs("OWNS") == ["Person:ana>Resource:cart", "Team:core>Cart"]
    assert found.pairs("MEMBER_OF") == ["Person:ana>Team:core"]
    assert found.pairs("PART_OF") == ["Cart>System:shop", "Team:core>Team:all"]
    undeclared = {id_ for id_, properties in found.nodes.items() if properties.get("undeclared")}
    assert undeclared == {"Service:eu/tax", "System:shop", "Team:all"}


def test_locations_lead_to_local_files_only(tmp_path):
    targets = "['./parts/**/*.{yaml,yml}', all.yaml, ../secret.yaml, gone.yaml, 'https://u:pw@example.com/c.yaml?token=t']"
    files = {
        "catalog/all.yaml": entity("Location", "all", f"{{targets: {targets}}}"),
        "catalog/parts/a.yaml": entity("Component", "a", "{dependsOn: ['component:b']}"),
        "catalog/parts/deep/b.yml": entity("Component", "b"),
        "secret.yaml": entity("Component", "secret"),
    }
    found = Read(write(tmp_path, files)[:1], tmp_path)
    assert found.nodes == {
        "Location:all": {"name": "all"},
        "Service:a": {"name": "a"},
        "Service:b": {"name": "b"},
    }
    for note in (
        "https://example.com/c.yaml was not fetched",
        "outside the folder",
        "gone.yaml matches no file",
    ):
        assert note in found.warnings


def workload(name, pod="{}", kind="Deployment", namespace="default"):
    spec = f"{{template: {{metadata: {{labels: {{app: {name}, v: 1}}}}, spec: {pod}}}}}"
    spec = f"{{jobTemplate: {{spec: {spec}}}}}" if kind == "CronJob" else spec
    return manifest(kind, name, f"spec: {spec}", namespace)


def manifest(kind, name, rest="", namespace="default"):
    return f"---\napiVersion: v1\nkind: {kind}\nmetadata: {{name: {name}, namespace: {namespace}}}\n{rest}\n"


def service(name, app, namespace="default"):
    return manifest("Service", name, f"spec: {{selector: {{app: {app}}}}}", namespace)


def test_workloads_and_what_they_select_or_mount(tmp_path):
    pod = """{containers: [{envFrom: [{configMapRef: {name: web}}],
      env: [{name: P, valueFrom: {secretKeyRef: {name: db, key: p}}}]}],
      volumes: [{persistentVolumeClaim: {claimName: data}}, {projected: {sources: [{secret: {name: ca}}]}}]}"""
    rules = "spec: {rules: [{http: {paths: [{backend: {service: {name: web}}}]}}]}"
    files = {
        "a.yaml": workload("web", pod) + workload("web", namespace="eu") + manifest("Role", "r"),
        "b.yaml": service("web", "web")
        + manifest("Ingress", "in", rules)
        + manifest("Secret", "db", "stringData: {p: hunter2}"),
        "c.yaml": workload("sweep", "{volumes: [{configMap: {name: web}}]}", "CronJob"),
        "chart/templates/d.yaml": "apiVersion: v1\nkind: Service\n{{- if .Values.x }}\nmetadata: {{ x }}",
    }
    found = in_folder(tmp_path, files)
    assert found.pairs() == [
        "Ingress:in>KubernetesService:svc/web",
        "KubernetesService:svc/web>web",
        "sweep>ConfigMap:web",
        "web>ConfigMap:web",
        "web>PersistentVolumeClaim:data",
        "web>Secret:ca",
        "web>Secret:db",
    ]
    assert found.nodes["Secret:db"] == {"name": "db"}
    assert "Service:eu/web" in found.nodes
    assert "1 Role" in found.skipped
    assert "templates/d.yaml" in found.skipped


def test_hosts_in_the_environment_are_inferred_across_namespaces(tmp_path):
    pod = """{containers: [{envFrom: [{configMapRef: {name: c}}], env: [
      {name: A, value: "http://u:hunter2@api.eu.svc.cluster.local/x"}, {name: USER, value: api}]}]}"""
    text = (
        workload("web", pod)
        + manifest("ConfigMap", "c", "data: {CACHE_HOST: redis}")
        + workload("redis-main") + service("redis", "redis-main")
        + workload("api", namespace="eu") + service("api", "api", "eu")
        + workload("api")
    )  # fmt: skip
    found = named(tmp_path, {"all.yaml": text}, infer=True)
    assert sorted(edge[2] for edge in found.edges if edge[3].get("inferred")) == [
        "KubernetesService:svc/redis",
        "Service:eu/api",
    ]
    assert "hunter2" not in repr(vars(found))


def test_a_live_cluster_gives_its_workloads_and_not_their_pods(tmp_path):
    owners = [{"kind": "ReplicaSet", "name": "web-5d8f"}]
    pod = {"kind": "Pod", "metadata": {"name": "web-5d8f-x", "namespace": "shop", "ownerReferences": owners}}
    web = {"kind": "Deployment", "metadata": {"name": "web", "namespace": "shop"}, "spec": {"replicas": 2}}
    files = {"all.json": json.dumps({"apiVersion": "v1", "kind": "List", "items": [pod, web]})}
    properties = {"name": "web", "workload": "Deployment", "replicas": 2, "namespace": "shop"}
    assert named(tmp_path, files).nodes == {"Service:shop/web": properties}
    assert named(tmp_path, files, namespace="shop").nodes == {"Service:web": properties}


def test_pods_are_workloads_where_what_made_them_is_not_listed(tmp_path):
    pod = {"metadata": {"name": "db-0", "ownerReferences": [{"kind": "StatefulSet", "name": "db"}]}}
    files = {"pods.json": json.dumps({"apiVersion": "v1", "kind": "PodList", "items": [pod]})}
    assert named(tmp_path, files).nodes == {"Service:db-0": {"name": "db-0", "workload": "Pod"}}


def test_a_helm_release_is_in_one_namespace(tmp_path):
    pod = "{volumes: {}, imagePullSecrets: [registry], containers: [{env: {}}]}"
    text = service("web", "web", "shop") + workload("web", pod, namespace="null")
    rendered = named(tmp_path, {"all.yaml": "# Source: shop/templates/service.yaml\n" + text})
    assert rendered.pairs() == ["KubernetesService:shop/svc/web>shop/web", "shop/web>Secret:shop/registry"]
    assert named(tmp_path, {"all.yaml": text}).pairs() == ["web>Secret:registry"]


def test_claim_templates_external_names_and_openshift_routes(tmp_path):
    text = (
        manifest("StatefulSet", "db", "spec: {volumeClaimTemplates: [{metadata: {name: data}}]}", "eu")
        + manifest("PersistentVolumeClaim", "data-db-0", namespace="eu")
        + manifest("PersistentVolumeClaim", "data-db-old-0", namespace="eu")
        + manifest("Service", "db", "spec: {externalName: db.eu.svc.cluster.local}")
        + manifest("Route", "in", "spec: {to: {kind: Service, name: db}, tls: {termination: edge}}")
    )
    assert named(tmp_path, {"all.yaml": text}).pairs() == [
        "KubernetesService:svc/db>eu/db",
        "Route:in>KubernetesService:svc/db",
        "eu/db>PersistentVolumeClaim:eu/data-db-0",
    ]


def test_placeholders_and_skeletons_do_not_stop_a_catalog(tmp_path):
    files = {
        "all.yaml": entity("Location", "all", "{targets: ['*/catalog-info.yaml']}"),
        "a/catalog-info.yaml": entity("Component", "a", "{owner: {$text: OWNER}, type: [x], dependsOn: [a]}"),
        "skeleton/catalog-info.yaml": entity("Component", "b") + "{%- if values.x %}\n",
    }
    found = Read(write(tmp_path, files)[:1], tmp_path)
    assert list(found.nodes) == ["Location:all", "Service:a"]
    assert "a placeholder in the relations of a" in found.warnings
    assert "skeleton/catalog-info.yaml: a template" in found.skipped


def test_templates_and_patches_in_a_folder_are_not_manifests(tmp_path):
    files = {
        "base/web.yaml": workload("web", "{containers: [{image: web}]}"),
        "prod/kustomization.yaml": "patches: [{path: more/any.yaml}]\npatchesStrategicMerge: [web.yaml]",
        "prod/web.yaml": workload("web", "{containers: [{image: sidecar}]}"),
        "prod/more/any.yaml": workload("not-used"),
        "chart/Chart.yaml": "name: chart",
        "chart/templates/service.yaml": service("web", '"{{ .Values.app }}"'),
    }
    found = in_folder(tmp_path, files)
    assert {id_: node["image"] for id_, node in found.nodes.items()} == {"Service:web": "web"}
    assert list(found.sources) == ["base/web.yaml"]


def test_helm_tests_and_operators_namesakes_are_left_out(tmp_path):
    hook = "---\napiVersion: v1\nkind: Pod\nmetadata: {name: t, annotations: {helm.sh/hook: test}}\n"
    foreign = manifest("Service", "queue").replace("v1", "cloud.example.com/v1")
    found = named(tmp_path, {"all.yaml": workload("web") + hook + foreign})
    assert list(found.nodes) == ["Service:web"]
    assert "1 Helm test and 1 Service of cloud.example.com/v1" in found.skipped


def test_routes_of_istio_and_traefik(tmp_path):
    hosts = ", ".join(
        f"{{destination: {{host: {host}}}}}" for host in ("a", "b.eu.svc.cluster.local", "c.com")
    )
    text = manifest("VirtualService", "v", f"spec: {{http: [{{route: [{hosts}]}}]}}") + manifest(
        "IngressRoute", "i", "spec: {routes: [{services: [{name: a}]}], tls: {secretName: s}}"
    )
    assert named(tmp_path, {"all.yaml": text}).pairs() == [
        "IngressRoute:i>KubernetesService:svc/a",
        "IngressRoute:i>Secret:s",
        "VirtualService:v>KubernetesService:eu/svc/b",
        "VirtualService:v>KubernetesService:svc/a",
    ]


def test_relations_that_the_catalog_worked_out_count_once(tmp_path):
    text = entity("Component", "web", "{dependsOn: [component:a]}") + (
        "relations: [{type: dependsOn, targetRef: 'component:default/a'},"
        " {type: dependsOn, targetRef: 'resource:default/b'}]"
    )
    assert named(tmp_path, {"all.yaml": text}).pairs() == ["web>Resource:b", "web>a"]


def test_a_glob_leaves_manifests_to_their_own_reader(tmp_path):
    files = {
        "all.yaml": entity("Location", "all", "{target: '**/*.yaml'}"),
        "k/web.yaml": workload("web") + manifest("Certificate", "c").replace("v1", "example.com/v1"),
    }
    assert [one.format for one in in_folder(tmp_path, files).reading.sources] == ["backstage", "kubernetes"]
