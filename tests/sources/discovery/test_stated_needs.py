"""Each field of Compose, Kubernetes and the Gateway API that states a need is read, or reported as not read."""

import pytest

from tests.support.manifests import manifest, service, workload
from tests.support.reading import in_folder

GATEWAY_API = "gateway.networking.k8s.io/v1"


def route(kind="HTTPRoute", **rule):
    return manifest(kind, "a", {"rules": [rule]}, GATEWAY_API)


def mounting(**volume):
    return workload("a", pod={"volumes": [volume]})


def allowed(**spec):
    return workload("a") + workload("b") + manifest("NetworkPolicy", "p", spec, "networking.k8s.io/v1")


def pods(name):
    return {"podSelector": {"matchLabels": {"app": name}}}


READ = [
    (mounting(configMap={"name": "b"}), "a>ConfigMap:b"),
    (mounting(projected={"sources": [{"secret": {"name": "b"}}]}), "a>Secret:b"),
    (mounting(csi={"nodePublishSecretRef": {"name": "b"}}), "a>Secret:b"),
    (mounting(persistentVolumeClaim={"claimName": "b"}), "a>PersistentVolumeClaim:b"),
    (workload("a", pod={"initContainers": [{"envFrom": [{"secretRef": {"name": "b"}}]}]}), "a>Secret:b"),
    (workload("a", pod={"initContainers": [{"command": ["sh", "-c", "nc -z b 80"]}]}) + workload("b"), "a>b"),
    (
        workload("a", pod={"serviceAccountName": "b"}) + manifest("ServiceAccount", "b", None),
        "a>ServiceAccount:b",
    ),
    (
        manifest("Service", "a", {"externalName": "b.eu.svc.cluster.local"})
        + workload("b", namespace="eu")
        + service("b", namespace="eu"),
        "KubernetesService:svc/a>eu/b",
    ),
    (allowed(**pods("b"), ingress=[{"from": [pods("a")]}]), "a>b"),
    (allowed(**pods("a"), egress=[{"to": [pods("b")]}]), "a>b"),
    *(
        (route(kind, backendRefs=[{"name": "b", "namespace": "eu"}]), f"{kind}:a>KubernetesService:eu/svc/b")
        for kind in ("HTTPRoute", "GRPCRoute", "TCPRoute", "TLSRoute", "UDPRoute")
    ),
    (
        route(filters=[{"requestMirror": {"backendRef": {"name": "b"}}}]),
        "HTTPRoute:a>KubernetesService:svc/b",
    ),
    (manifest("ListenerSet", "a", {"parentRef": {"name": "b"}}, GATEWAY_API), "ListenerSet:a>Gateway:b"),
]
REPORTED = [
    (workload("a", pod={"affinity": {"podAffinity": {"x": 1}}}), "podAffinity"),
    (workload("a", pod={"runtimeClassName": "b"}), "runtimeClassName"),
    (mounting(nfs={"server": "b"}), "nfs"),
    (workload("a", readinessProbe={"httpGet": {"host": "b"}}), "host"),
    (manifest("PersistentVolumeClaim", "a", {"dataSource": {"name": "b"}}), "dataSource"),
    (manifest("Ingress", "a", {"defaultBackend": {"resource": {"name": "b"}}}), "resource"),
    (route(filters=[{"extensionRef": {"name": "b"}}]), "extensionRef"),
    (route(backendRefs=[{"kind": "ServiceImport", "name": "b"}]), "ServiceImport"),
    (workload("a") + manifest("BackendTLSPolicy", "b", None, GATEWAY_API), "BackendTLSPolicy"),
    ("services: {a: {image: a, models: [b]}}", "models"),
    ("services: {a: {image: a}, b: {provider: {type: c}}}", "provider"),
]


@pytest.mark.parametrize(("text", "pair"), READ, ids=[pair for _, pair in READ])
def test_a_field_that_is_read(tmp_path, text, pair):
    assert pair in in_folder(tmp_path, {"m.yaml": text}).pairs()


@pytest.mark.parametrize(("text", "word"), REPORTED, ids=[word for _, word in REPORTED])
def test_a_field_that_is_reported(tmp_path, text, word):
    (note,) = in_folder(tmp_path, {"m.yaml": text}).reading.skipped
    assert word in note
    assert "not read" in note
