"""Objects that say who talks to whom, and are no part of the talk: network policies and endpoints."""

from __future__ import annotations

from collections.abc import Iterator

from hopline.core.batches import End
from hopline.files.documents import Document
from hopline.sources.discovery.cluster import Cluster
from hopline.sources.discovery.fields import fields_at, place_of, text_at, texts_at
from hopline.sources.discovery.findings import Link, infers
from hopline.sources.discovery.kubernetes_objects import Manifest, label_pairs
from hopline.sources.vocabulary import INFERRED, VIA

_MOST_SELECTED = 3
"""A selector that matches more workloads than this names a tier, and not a service."""


def policy_links(manifests: list[Manifest], cluster: Cluster) -> Iterator[Link]:
    workloads = {(one.namespace, part.name): one.end for one in manifests for part in _with_made(one)}
    namespaces = {
        one.name: set(label_pairs(one.document, "metadata.labels"))
        for one in manifests
        if one.kind == "Namespace"
    }
    for manifest in manifests:
        namespaces.setdefault(manifest.namespace, set())
    for manifest in manifests:
        if manifest.kind == "NetworkPolicy" and infers(manifest.file):
            yield from _allowed(manifest, cluster, namespaces)
        elif manifest.kind.startswith("Endpoint"):
            yield from _endpoints(manifest, workloads)


def _with_made(manifest: Manifest) -> Iterator[Manifest]:
    if manifest.is_workload:
        yield manifest
        yield from (part for made in manifest.made for part in _with_made(made))


def _allowed(policy: Manifest, cluster: Cluster, namespaces: dict[str, set[str]]) -> Iterator[Link]:
    """A policy that lets one workload reach another was written because it needs to."""
    own = _selected(policy.document, "spec.podSelector", [policy.namespace], cluster)
    for path, inward in (("spec.ingress.from", True), ("spec.egress.to", False)):
        for peer in fields_at(policy.document, path):
            places = [policy.namespace]
            if isinstance(peer.value, dict) and "namespaceSelector" in peer.value:
                wanted = set(label_pairs(peer, "namespaceSelector.matchLabels"))
                places = [
                    name
                    for name, labels in namespaces.items()
                    if wanted <= {*labels, f"kubernetes.io/metadata.name={name}"}
                ]
            for other in _selected(
                peer, "podSelector", places, cluster, most=None if _lists_names(peer) else _MOST_SELECTED
            ):
                for one in (end for end in own if end != other):
                    ends = (other, one) if inward else (one, other)
                    yield Link(*ends, place_of(peer), {INFERRED: True, VIA: "NetworkPolicy"}, policy.file)


def _lists_names(peer: Document) -> bool:
    return "In" in texts_at(peer, "podSelector.matchExpressions.operator")


def _selected(
    document: Document, path: str, namespaces: list[str], cluster: Cluster, most: int | None = _MOST_SELECTED
) -> list[End]:
    labels = set(label_pairs(document, f"{path}.matchLabels"))
    choices = [labels]
    for expression in fields_at(document, f"{path}.matchExpressions"):
        if text_at(expression, "operator") != "In":
            return []
        key = text_at(expression, "key")
        choices = [
            {*one, f"{key}={value}"} for one in choices[:100] for value in texts_at(expression, "values")
        ]
    found = [end for namespace in namespaces for one in choices for end in cluster.labelled(namespace, one)]
    return found if most is None or len(found) <= most else []


def _endpoints(manifest: Manifest, workloads: dict[tuple[str, str], End]) -> Iterator[Link]:
    """A live cluster lists the pods behind each Service, also one that has no selector."""
    labels = dict(pair.split("=", 1) for pair in label_pairs(manifest.document, "metadata.labels"))
    service = manifest.end_of(None, "Service", labels.get("kubernetes.io/service-name", manifest.name))
    for path in ("endpoints.targetRef", "subsets.addresses.targetRef"):
        for pod in fields_at(manifest.document, path):
            if target := workloads.get(
                (text_at(pod, "namespace") or manifest.namespace, text_at(pod, "name"))
            ):
                yield Link(service, target, place_of(pod), {VIA: "endpoints"}, manifest.file)
