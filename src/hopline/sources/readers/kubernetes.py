"""Kubernetes manifests.

A workload is a `Service` of the ops vocabulary, so that it joins Compose files, catalogs and traces. The
Kubernetes object of that name is a `KubernetesService`, and depends on the workloads that it selects.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from hopline.core.batches import Edge, End, Node, Source
from hopline.files.documents import Document
from hopline.sources import vocabulary as words
from hopline.sources.already_loaded import nodes_in
from hopline.sources.file import File, NotASource
from hopline.sources.readers import kubernetes_objects as objects
from hopline.sources.readers.hosts import hosts_in
from hopline.sources.readers.kubernetes_cluster import SERVICE_PREFIX, Cluster
from hopline.sources.readers.kubernetes_inputs import manifests
from hopline.sources.readers.kubernetes_objects import CLAIM, CONFIG_MAP, SECRET
from hopline.sources.vocabulary import DEPENDS_ON, KUBERNETES_SERVICE, SERVICE, present

_WORKLOADS = frozenset(
    {"Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "ReplicationController", "Job", "CronJob", "Pod"}
    | {"Rollout", "DeploymentConfig"}
)
_ROUTES = frozenset(
    {"Ingress", "Route", "HTTPRoute", "GRPCRoute", "TCPRoute", "TLSRoute", "UDPRoute"}
    | {"VirtualService", "IngressRoute"}
)
_KINDS = _WORKLOADS | _ROUTES | {"Service", CONFIG_MAP, SECRET, CLAIM}
_KNOWN_GROUP = re.compile(
    r"[^.]*|(.+\.)?((k8s|openshift|argoproj|istio|traefik|kruise)\.io|knative\.dev|containo\.us)/.*"
)
"""Operators have kinds of their own that are called `Service`, `Route` or `Secret`."""


@dataclass(eq=False)
class _Thing:
    file: File
    document: Document
    kind: str
    name: str
    namespace: str
    is_workload: bool
    owner: str | None
    """The name of the workload that made it. A live cluster lists pods and replica sets too."""
    prefix: str = ""

    @cached_property
    def workload(self) -> objects.Workload:
        return self.document.parse(objects.Workload)

    @property
    def end(self) -> End:
        label = SERVICE if self.is_workload else _label(self.kind)
        return _end(self.file, label, self.prefix + self.name, self.namespace)

    def needs(self, kind: str, name: str, namespace: str | None = None, **properties: Any) -> Iterator[Edge]:
        if name:
            target = _end(self.file, _label(kind), name, namespace or self.namespace)
            yield Edge(self.end, DEPENDS_ON, target, present(**properties))


def read_together(files: list[File]) -> Iterator[Source]:
    load = files[0].load
    by_file = {file: list(_things(file)) for file in manifests(files)}
    nodes = {
        thing: _node(thing) for thing in _settled([one for things in by_file.values() for one in things])
    }
    stored = load.stored.of([files[0].format])
    cluster = Cluster([*nodes.values(), *(node for source in stored for node in nodes_in(source))])
    load.reading.revised |= {source.name: source for source in stored if cluster.reselect(source)}
    links = _Links(nodes, cluster)
    for file, found in by_file.items():
        if things := [thing for thing in found if thing in nodes]:
            edges = words.distinct(edge for thing in things for edge in links.edges(thing))
            load.references.update(edge.target for edge in edges)
            yield file.source(words.with_undeclared([cluster.named(nodes[one]) for one in things], edges))
        elif file.named and len(files) == 1:
            raise NotASource(file.path, "It holds no workload, Service, Ingress, ConfigMap, Secret or claim.")
        else:
            load.reading.emptied.add(file.name)


def _label(kind: str) -> str:
    return KUBERNETES_SERVICE if kind == "Service" else kind


def _end(file: File, label: str, name: str, namespace: str) -> End:
    name = SERVICE_PREFIX + name if label == KUBERNETES_SERVICE else name
    return End(label, words.namespaced(name, namespace, file.options.namespace))


def _documents(document: Document, kind: str = "") -> Iterator[tuple[Document, str]]:
    """Each object, and its kind. The items of a `DeploymentList` don't give their own."""
    for item in document.items():
        fields = item.value if isinstance(item.value, dict) else {}
        if isinstance(fields.get("items"), list):
            yield from _documents(item.at("items"), str(fields.get("kind", "")).removesuffix("List"))
        else:
            yield item, str(fields.get("kind") or kind)


def _things(file: File) -> Iterator[_Thing]:
    found: list[tuple[Document, str, objects.Object]] = []
    left_out: Counter[str] = Counter()
    for document, kind in (item for whole in file.documents() for item in _documents(whole)):
        if kind not in _KINDS:
            left_out[kind or "with no kind"] += 1
        elif not _KNOWN_GROUP.fullmatch((header := document.parse(objects.Object)).api_version):
            left_out[f"{kind} of {header.api_version}"] += 1
        elif "{{" in f"{header.metadata.name} {header.metadata.namespace}":
            left_out["unrendered template"] += 1
        elif "test" in str(header.metadata.annotations.get("helm.sh/hook")):
            left_out["Helm test"] += 1
        else:
            found.append((document, kind, header))
    if left_out:
        kinds = words.some((f"{count} {kind}" for kind, count in left_out.most_common()), most=8)
        file.skip(f"objects that are not read ({kinds})")
    home = _home(file, {header.metadata.namespace for _, _, header in found})
    for document, kind, header in found:
        metadata = header.metadata
        if not (name := metadata.name or metadata.generate_name.rstrip("-")):
            raise document.error(f"This {kind} has no metadata.name.", "metadata")
        is_workload = kind in _WORKLOADS or (kind == "Service" and "knative" in header.api_version)
        owner = next(
            (one.name for one in metadata.owner_references if is_workload and one.kind in _WORKLOADS), None
        )
        yield _Thing(file, document, kind, name, metadata.namespace or home, is_workload, owner)


def _home(file: File, namespaces: set[str | None]) -> str:
    """Helm puts all of a release in one namespace, which only some of a chart's templates write out."""
    given = list(filter(None, namespaces))
    if len(given) == 1 and len(namespaces) > 1 and re.search(r"(?m)^# Source: \S+/templates/", file.head):
        file.assume(f"it is one Helm release, so objects with no namespace are in {given[0]} like the rest")
        return given[0]
    return "default"


def _settled(things: list[_Thing]) -> Iterator[_Thing]:
    """Without the workloads that others here made, and with a key of its own for each of the rest."""
    # Where a Deployment and a CronJob share a name, the one that serves keeps it.
    things = sorted(things, key=lambda one: "Job" in one.kind)
    workloads = {(one.namespace, one.name) for one in things if one.is_workload}
    kinds: dict[tuple[str, str], str] = {}
    made: Counter[File] = Counter()
    for thing in things:
        # A pod's replica set is often not listed, and is named after its Deployment.
        makers = (thing.owner, thing.owner.rpartition("-")[0]) if thing.owner else ()
        if any((thing.namespace, name) in workloads for name in makers):
            made[thing.file] += 1
            continue
        if thing.is_workload and kinds.setdefault((thing.namespace, thing.name), thing.kind) != thing.kind:
            thing.prefix = f"{thing.kind.lower()}/"
        yield thing
    for file, count in made.items():
        file.skip(f"pods, replica sets and jobs that its other workloads made ({count:,})")


def _node(thing: _Thing) -> Node:
    properties: dict[str, Any] = {}
    if thing.is_workload:
        workload = thing.workload
        replicas = workload.spec.replicas or ""
        properties = present(
            workload=thing.kind,
            image=next((container.image for container in workload.pod.spec.containers), None),
            replicas=int(replicas) if re.fullmatch("[0-9]{1,9}", replicas) else None,
            tier=words.tier_in(workload.pod.metadata.labels | workload.metadata.labels),
            pod_labels=_pairs(workload.pod.metadata.labels),
        )
    elif thing.kind == "Service":
        spec = thing.document.parse(objects.Service).spec
        properties = present(type=spec.type, external_name=spec.external_name, selector=_pairs(spec.selector))
    elif thing.kind in _ROUTES:
        properties = present(hosts=thing.document.parse(objects.Route).hosts())
    properties |= present(namespace=thing.namespace if thing.namespace != "default" else None)
    return Node(str(thing.end.label), thing.end.key, thing.name, properties)


def _pairs(labels: Mapping[str, object]) -> list[str]:
    return [f"{name}={value or ''}" for name, value in sorted(labels.items())]


class _Links:
    """The edges that each object's manifest asserts."""

    def __init__(self, nodes: Mapping[_Thing, Node], cluster: Cluster) -> None:
        self._nodes, self._cluster = nodes, cluster
        self._config_maps = {(one.namespace, one.name): one for one in nodes if one.kind == CONFIG_MAP}
        self._numbered_claims: dict[tuple[str, str], list[str]] = defaultdict(list)
        for claim in nodes:
            if claim.kind == CLAIM and (match := re.fullmatch(r"(.+)-\d+", claim.name)):
                self._numbered_claims[claim.namespace, match[1]].append(claim.name)

    def edges(self, thing: _Thing) -> Iterator[Edge]:
        if thing.is_workload:
            yield from self._mounted(thing)
            if thing.file.options.infer:
                yield from self._inferred(thing)
        elif thing.kind == "Service":
            node = self._nodes[thing]
            if "selector" in node.properties and not self._cluster.selected(node):
                thing.file.warn(f"the Service {thing.name} selects no workload that is loaded")
            yield from self._cluster.edges(node)
        elif thing.kind in _ROUTES:
            route = thing.document.parse(objects.Route)
            for name, namespace in route.services():
                yield from thing.needs("Service", name, namespace, via="backend")
            for certificate in route.spec.tls:
                yield from thing.needs(SECRET, certificate.secret_name, via="tls")

    def _mounted(self, thing: _Thing) -> Iterator[Edge]:
        for kind, name, optional in thing.workload.pod.spec.references():
            yield from thing.needs(kind, name, optional=optional or None)
        for template in thing.workload.spec.volume_claim_templates:
            for name in self._numbered_claims[thing.namespace, f"{template.metadata.name}-{thing.name}"]:
                yield from thing.needs(CLAIM, name)

    def _inferred(self, thing: _Thing) -> Iterator[Edge]:
        for variable, value in self._environment(thing):
            for host in hosts_in(variable, value):
                target = self._cluster.behind(host, thing.namespace)
                if target and target != thing.end:
                    yield Edge(thing.end, DEPENDS_ON, target, {words.INFERRED: True, "variable": variable})

    def _environment(self, thing: _Thing) -> Iterator[tuple[str, str]]:
        spec = thing.workload.pod.spec
        for container in (*spec.containers, *spec.init_containers):
            for holder in container.env_from:
                if holder.config_map_ref:
                    settings = self._settings(thing, holder.config_map_ref.name)
                    yield from ((name, str(value)) for name, value in settings.items())
            for variable in container.env:
                reference = variable.value_from.config_map_key_ref
                value = (
                    self._settings(thing, reference.name).get(reference.key) if reference else variable.value
                )
                yield variable.name, str(value or "")

    def _settings(self, thing: _Thing, name: str) -> Mapping[str, Any]:
        found = self._config_maps.get((thing.namespace, name))
        return found.document.parse(objects.ConfigMap).data if found else {}
