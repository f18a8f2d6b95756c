"""Kubernetes manifests.

A workload is a unit, and so a `Service` of the ops vocabulary. The Kubernetes object of that name is a
`KubernetesService`, and depends on the workloads that it selects.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

from hopline.core.batches import End, Node
from hopline.files.documents import Document
from hopline.sources.already_loaded import nodes_in
from hopline.sources.discovery import kubernetes_references as references
from hopline.sources.discovery.addresses import AddressFinder
from hopline.sources.discovery.cluster import Cluster
from hopline.sources.discovery.dapr import APP_ID
from hopline.sources.discovery.fields import fields_at, place_of, port_numbers, settings_at, text_at, texts_at
from hopline.sources.discovery.findings import Definition, Findings, Link, Platform, Setting
from hopline.sources.discovery.gitops import read_releases
from hopline.sources.discovery.kubernetes_objects import Manifest, label_pairs, without_made_workloads
from hopline.sources.discovery.kubernetes_policies import policy_links
from hopline.sources.discovery.kubernetes_references import CLAIM, POLICY_KINDS, SECRET, WORKLOADS, Reference
from hopline.sources.discovery.kustomize import Kustomizations
from hopline.sources.discovery.pod_settings import PodSettings
from hopline.sources.discovery.tree import Tree
from hopline.sources.file import Load
from hopline.sources.vocabulary import KUBERNETES_SERVICE, SERVICE, present, tier_in

_ROUTE_HOSTS = ("spec.host", "spec.hosts", "spec.hostnames", "spec.rules.host")


def read_kubernetes(
    manifests: list[Manifest],
    overlays: Kustomizations,
    tree: Tree,
    finder: AddressFinder,
    findings: Findings,
    load: Load,
) -> Cluster:
    """Adds the objects to the findings, and returns what host names reach among them and those loaded before."""
    manifests = list(without_made_workloads(manifests))
    read_releases([one for one in manifests if one.is_release], tree, finder, findings)
    nodes = {one: _node(one) for one in manifests if not one.is_release and one.kind not in POLICY_KINDS}
    stored = load.stored.of(["kubernetes"]) if manifests else []
    cluster = Cluster([*nodes.values(), *(node for source in stored for node in nodes_in(source))])
    load.reading.revised |= {source.name: source for source in stored if cluster.reselect(source)}

    pod_settings = PodSettings(manifests, overlays, finder)
    team_labels = {one.name: _labels(one.document) for one in manifests if one.kind == "Namespace"}
    findings.applied_namespaces.update(team_labels)
    definitions: dict[End, Definition] = {}
    for manifest, node in nodes.items():
        if manifest.is_workload:
            definition = definitions[node.end] = _definition(manifest, node)
            app_ids = (value for key, value, _ in definition.labels if key == APP_ID)
            definition.aliases += (one for one in app_ids if one != definition.name)
            definition.labels += team_labels.get(manifest.namespace, [])
            pod_settings.add_to(definition, manifest)
            findings.definitions.append(definition)
        else:
            findings.plumbing.append((cluster.named(node), manifest.file))
    links = list(_DeclaredLinks(nodes, cluster, overlays).all())
    for link in links:
        # A generator or an operator makes these, so no manifest of theirs is missing.
        made = link.source if link.properties.get("via") == "makes" else link.target
        name = made.key.rpartition("/")[2]
        if made == link.source or (made.label, name) in overlays.generated:
            findings.plumbing.append((Node(str(made.label), made.key, name), link.file))
    findings.links += [*links, *policy_links(manifests, cluster)]
    _share_files_and_names(nodes, links, definitions, cluster)
    for definition in definitions.values():
        names = (definition.name, *definition.aliases)
        definition.hosts += [
            start + name + end for start, end in overlays.affixes - {("", "")} for name in names
        ]
    return cluster


def _labels(document: Document) -> list[Setting]:
    return [*settings_at(document, "metadata.labels"), *settings_at(document, "metadata.annotations")]


def _node(manifest: Manifest) -> Node:
    document = manifest.document
    properties: dict[str, Any] = {}
    if manifest.is_workload:
        replicas = text_at(document, "spec.replicas")
        labels = (*settings_at(manifest.pod, "metadata.labels"), *settings_at(document, "metadata.labels"))
        properties = present(
            workload=manifest.kind,
            image=text_at(manifest.pod, "spec.containers.image"),
            replicas=int(replicas) if re.fullmatch("[0-9]{1,9}", replicas) else None,
            tier=tier_in({key: value for key, value, _ in labels}),
            pod_labels=manifest.pod_labels,
        )
    elif manifest.kind == "Service":
        properties = present(
            type=text_at(document, "spec.type"),
            external_name=text_at(document, "spec.externalName"),
            selector=label_pairs(document, "spec.selector"),
        )
    elif manifest.kind.endswith(("Route", "Ingress", "VirtualService")):
        properties = present(hosts=[host for path in _ROUTE_HOSTS for host in texts_at(document, path)])
    # A sealed secret is how its Secret is kept in a repository.
    label, key = (
        manifest.end_of(SECRET, SECRET, manifest.name) if manifest.kind == "SealedSecret" else manifest.end
    )
    properties |= present(namespace=manifest.namespace if manifest.namespace != "default" else None)
    return Node(str(label), key, manifest.name, properties)


def _definition(manifest: Manifest, node: Node) -> Definition:
    return Definition(
        manifest.name,
        Platform.KUBERNETES,
        place_of(manifest.document),
        variant="kubernetes",
        key=node.key,
        namespace=manifest.stated_namespace,
        images=texts_at(manifest.pod, "spec.containers.image"),
        ports=port_numbers(texts_at(manifest.pod, "spec.containers.ports.containerPort")),
        labels=[
            *_labels(manifest.document),
            *(_labels(manifest.pod) if manifest.pod is not manifest.document else ()),
        ],
        properties=dict(node.properties),
        file=manifest.file,
    )


def _share_files_and_names(
    nodes: dict[Manifest, Node], links: list[Link], definitions: dict[End, Definition], cluster: Cluster
) -> None:
    """A workload goes by the names of its Services, and owns the files of those and of what it mounts."""
    mounting: dict[End, list[End]] = defaultdict(list)
    for link in links:
        if link.source in definitions:
            mounting[link.target].append(link.source)
    for manifest, node in nodes.items():
        is_service = node.label == KUBERNETES_SERVICE
        ends = cluster.selected(node) if is_service else mounting[node.end] * (not manifest.is_workload)
        for definition in (definitions[end] for end in ends if end in definitions):
            definition.manifests.append(manifest.document.path.as_posix())
            if is_service:
                (definition.aliases if len(ends) == 1 else definition.hosts).append(manifest.name)


class _DeclaredLinks:
    """The edges that the manifests state."""

    def __init__(self, nodes: dict[Manifest, Node], cluster: Cluster, overlays: Kustomizations) -> None:
        self._nodes, self._cluster, self._overlays = nodes, cluster, overlays
        self._loaded = {node.end for node in nodes.values()}
        self._numbered_claims: dict[tuple[str, str], list[str]] = defaultdict(list)
        for claim in nodes:
            if claim.kind == CLAIM and (match := re.fullmatch(r"(.+)-\d+", claim.name)):
                self._numbered_claims[claim.namespace, match[1]].append(claim.name)

    def all(self) -> Iterator[Link]:
        for manifest, node in self._nodes.items():
            yield from self._named(manifest, manifest.document, references.BY_KIND.get(manifest.kind, ()))
            _report_unread(manifest)
            if manifest.is_workload:
                yield from self._of_workload(manifest)
            elif manifest.kind == "Service":
                yield from self._of_service(manifest, node)
            elif manifest.kind == "ExternalSecret" and not text_at(manifest.document, "spec.target.name"):
                secret = manifest.end_of(None, SECRET, manifest.name)
                yield Link(secret, manifest.end, place_of(manifest.document), {"via": "makes"}, manifest.file)

    def _of_workload(self, manifest: Manifest) -> Iterator[Link]:
        for part in (manifest, *self._overlays.patches_of(manifest)):
            yield from self._named(manifest, part.pod, references.IN_POD)
            for container in part.containers:
                yield from self._named(manifest, container, references.IN_CONTAINER)
        for template in fields_at(manifest.document, "spec.volumeClaimTemplates"):
            stem = f"{text_at(template, 'metadata.name')}-{manifest.name}"
            for name in self._numbered_claims[manifest.namespace, stem]:
                yield Link(
                    manifest.end, manifest.end_of(None, CLAIM, name), place_of(template), {}, manifest.file
                )

    def _of_service(self, manifest: Manifest, node: Node) -> Iterator[Link]:
        if "selector" in node.properties and not self._cluster.selected(node):
            manifest.file.warn(f"the Service {manifest.name} selects no workload that is loaded")
        for edge in self._cluster.edges(node):
            field = "selector" if edge.properties["via"] == "selector" else "externalName"
            place = place_of(manifest.document.at("spec", field))
            yield Link(edge.source, edge.target, place, dict(edge.properties), manifest.file)

    def _as_loaded(self, end: End | None) -> End | None:
        """An object that names no namespace may be in any that an overlay puts objects in."""
        if end is None or end in self._loaded:
            return end
        namespace, _, key = end.key.partition("/")
        bare = End(end.label, key)
        return bare if namespace in self._overlays.namespaces and bare in self._loaded else end

    def _named(self, manifest: Manifest, document: Document, table: tuple[Reference, ...]) -> Iterator[Link]:
        for reference in table:
            for field in fields_at(document, reference.path):
                target = self._as_loaded(_target(manifest, field, reference))
                if target and (target in self._loaded or not reference.only_if_loaded):
                    optional = text_at(field, "optional").lower() == "true"
                    properties = present(via=reference.via, optional=optional or None)
                    link = Link(manifest.end, target, place_of(field), properties, manifest.file)
                    yield replace(link, source=target, target=manifest.end) if reference.reverse else link


def _report_unread(manifest: Manifest) -> None:
    paths = references.NOT_READ_BY_KIND.get(manifest.kind, ())
    document, paths = (
        (manifest.pod, references.NOT_READ_IN_POD) if manifest.is_workload else (manifest.document, paths)
    )
    for path in paths:
        for field in islice(fields_at(document, path), 1):
            manifest.file.skip(f"line {field.line} has {path.rpartition('.')[2]}, which is not read")


def _target(manifest: Manifest, field: Document, reference: Reference) -> End | None:
    is_mapping = isinstance(field.value, dict)
    name = text_at(field, reference.key if is_mapping else "")
    kind, namespace = text_at(field, "kind") or reference.kind, text_at(field, "namespace")
    if reference.key == "host":
        # Istio takes any other name with a dot for one outside the cluster.
        match = re.fullmatch(r"([^.]+)(?:\.([^.]+)\.svc(?:\..*)?)?", name)
        name, namespace = (match[1], match[2]) if match else ("", "")
    elif "/" in name:
        namespace, _, name = name.partition("/")
    if not name or "{{" in name:
        return None
    if kind not in references.READ_KINDS:
        manifest.file.skip(f"line {field.line} refers to a {kind}, which is not read")
        return None
    return manifest.end_of(SERVICE if kind in WORKLOADS else None, kind, name, namespace)
