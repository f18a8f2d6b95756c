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
from hopline.sources.file import File, NotASource
from hopline.sources.readers import kubernetes_objects as objects
from hopline.sources.readers.hosts import hosts_in
from hopline.sources.readers.kubernetes_objects import CLAIM, CONFIG_MAP, SECRET
from hopline.sources.vocabulary import DEPENDS_ON, SERVICE, present

KUBERNETES_SERVICE = "KubernetesService"

_WORKLOADS = frozenset(
    {"Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "ReplicationController", "Job", "CronJob", "Pod"}
    | {"Rollout", "DeploymentConfig"}
)
_ROUTES = frozenset({"Ingress", "HTTPRoute", "GRPCRoute", "TCPRoute", "TLSRoute"})
_KINDS = _WORKLOADS | _ROUTES | {"Service", CONFIG_MAP, SECRET, CLAIM}


@dataclass(eq=False)
class _Thing:
    file: File
    document: Document
    kind: str
    name: str
    namespace: str
    is_workload: bool
    key: str

    @cached_property
    def workload(self) -> objects.Workload:
        return self.document.parse(objects.Workload)

    @property
    def end(self) -> End:
        return End(SERVICE if self.is_workload else _label(self.kind), self.key)


def read_together(files: list[File]) -> Iterator[Source]:
    by_file = {file: list(_things(file)) for file in files}
    cluster = _Cluster([thing for things in by_file.values() for thing in things])
    for file, things in by_file.items():
        if things:
            nodes = [cluster.node(thing) for thing in things]
            edges = words.distinct(edge for thing in things for edge in cluster.edges(thing))
            file.load.references.update(edge.target for edge in edges)
            yield file.source(words.with_undeclared(nodes, edges))
        elif file.named and len(files) == 1:
            raise NotASource(file.path, "It holds no workload, Service, Ingress, ConfigMap, Secret or claim.")


def _label(kind: str) -> str:
    return KUBERNETES_SERVICE if kind == "Service" else kind


def _key(file: File, kind: str, name: str, namespace: str) -> str:
    # A Service is nearly always named after its workload, and that name should mean the workload.
    return words.namespaced(f"svc/{name}" if kind == "Service" else name, namespace, file.options.namespace)


def _documents(document: Document) -> Iterator[Document]:
    for item in document.items():
        if isinstance(item.value, dict) and isinstance(item.value.get("items"), list):
            yield from _documents(item.at("items"))
        else:
            yield item


def _things(file: File) -> Iterator[_Thing]:
    left_out: Counter[str] = Counter()
    for document in (item for whole in file.documents() for item in _documents(whole)):
        if not isinstance(document.value, dict) or "kind" not in document.value:
            left_out["with no kind"] += 1
            continue
        header = document.parse(objects.Object)
        kind, metadata = header.kind, header.metadata
        if "{{" in metadata.name:
            left_out["unrendered template"] += 1
            continue
        if kind not in _KINDS or (kind in _WORKLOADS and _is_managed(metadata)):
            left_out[kind] += 1
            continue
        if not (name := metadata.name or metadata.generate_name.rstrip("-")):
            raise document.error(f"This {kind} has no metadata.name.", "metadata")
        namespace = metadata.namespace or "default"
        is_workload = kind in _WORKLOADS or "knative" in header.api_version
        key = _key(file, "" if is_workload else kind, name, namespace)
        yield _Thing(file, document, kind, name, namespace, is_workload, key)
    if left_out:
        kinds = words.some((f"{count} {kind}" for kind, count in left_out.most_common()), most=8)
        file.skip(f"objects that add no dependency ({kinds})")


def _is_managed(metadata: objects.Metadata) -> bool:
    """A live cluster also lists the pods and replica sets that its workloads made."""
    return any(
        isinstance(owner, dict) and owner.get("kind") in _WORKLOADS for owner in metadata.owner_references
    )


class _Cluster:
    """The objects of all the files, since a Service often selects a workload from another."""

    def __init__(self, things: list[_Thing]) -> None:
        self._named = {(one.kind, one.namespace, one.name): one for one in things if not one.is_workload}
        self._labelled: dict[tuple[str, str, object], list[_Thing]] = defaultdict(list)
        self._workloads: dict[tuple[str, str], _Thing] = {}
        # Where a Deployment and a CronJob share a name, the one that serves keeps it.
        for thing in sorted((one for one in things if one.is_workload), key=lambda one: "Job" in one.kind):
            if self._workloads.setdefault((thing.namespace, thing.name), thing).kind != thing.kind:
                thing.key = _key(thing.file, "", f"{thing.kind.lower()}/{thing.name}", thing.namespace)
            for label, value in thing.workload.pod.metadata.labels.items():
                self._labelled[thing.namespace, label, value].append(thing)

    def node(self, thing: _Thing) -> Node:
        name, properties = thing.name, dict[str, Any]()
        if thing.is_workload:
            workload = thing.workload
            replicas = workload.spec.replicas or ""
            properties = present(
                workload=thing.kind,
                image=next((container.image for container in workload.pod.spec.containers), None),
                replicas=int(replicas) if re.fullmatch("[0-9]{1,9}", replicas) else None,
                tier=words.tier_in(workload.pod.metadata.labels | workload.metadata.labels),
            )
        elif thing.kind == "Service":
            spec = thing.document.parse(objects.Service).spec
            properties = present(type=spec.type, external_name=spec.external_name)
            name = f"svc/{name}" if (thing.namespace, name) in self._workloads else name
        elif thing.kind in _ROUTES:
            route = thing.document.parse(objects.Route).spec
            properties = present(hosts=[*route.hostnames, *(rule.host for rule in route.rules if rule.host)])
        properties |= present(namespace=thing.namespace if thing.namespace != "default" else None)
        return Node(str(thing.end.label), thing.key, name, properties)

    def edges(self, thing: _Thing) -> Iterator[Edge]:
        def needs(kind: str, name: str, namespace: str | None = None, **properties: Any) -> Iterator[Edge]:
            if name:
                target = End(_label(kind), _key(thing.file, kind, name, namespace or thing.namespace))
                yield Edge(thing.end, DEPENDS_ON, target, present(**properties))

        if thing.is_workload:
            for kind, name, optional in thing.workload.pod.spec.references():
                yield from needs(kind, name, optional=optional or None)
            if thing.file.options.infer:
                yield from self._inferred(thing)
        elif thing.kind == "Service":
            yield from (
                Edge(thing.end, DEPENDS_ON, one.end, {"via": "selector"}) for one in self._selected(thing)
            )
        elif thing.kind in _ROUTES:
            route = thing.document.parse(objects.Route)
            for name, namespace in route.services():
                yield from needs("Service", name, namespace, via="backend")
            for certificate in route.spec.tls:
                yield from needs(SECRET, certificate.secret_name, via="tls")

    def _selected(self, service: _Thing) -> list[_Thing]:
        selector = service.document.parse(objects.Service).spec.selector
        if not selector:
            return []
        fewest = min((self._labelled[service.namespace, *pair] for pair in selector.items()), key=len)
        found = [one for one in fewest if selector.items() <= one.workload.pod.metadata.labels.items()]
        if not found:
            service.file.warn(f"the Service {service.name} selects no workload in the files loaded with it")
        return found

    def _inferred(self, thing: _Thing) -> Iterator[Edge]:
        for variable, value in self._environment(thing):
            for host in hosts_in(variable, value):
                target = self._behind(host, thing.namespace)
                if target and target is not thing:
                    yield Edge(
                        thing.end, DEPENDS_ON, target.end, {words.INFERRED: True, "variable": variable}
                    )

    def _behind(self, host: str, home: str) -> _Thing | None:
        """What `name`, `name.namespace[.svc...]` or `pod.name[.namespace...]` reaches."""
        parts = re.sub(r"\.svc(\..*)?$", "", host).split(".")
        for name, *rest in filter(None, (parts, parts[1:] if re.search(r"-\d+$", parts[0]) else None)):
            namespace = rest[0] if rest else home
            if len(rest) > 1:
                continue
            workload = self._workloads.get((namespace, name))
            if service := self._named.get(("Service", namespace, name)):
                # Going straight to the workload of the same name gives the edge that traces would show.
                return workload if workload in self._selected(service) else service
            if workload:
                return workload
        return None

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
        found = self._named.get((CONFIG_MAP, thing.namespace, name))
        return found.document.parse(objects.ConfigMap).data if found else {}
