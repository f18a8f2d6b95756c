"""Which workloads a Kubernetes Service selects, and what a host name reaches in a cluster.

It goes by nodes and not by manifests, so that what was loaded earlier takes part.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from hopline.core.batches import FROM, TO, UNDECLARED, Batch, Edge, EdgeBatch, End, Node, Source, batched
from hopline.core.columns import rows_of
from hopline.sources.already_loaded import nodes_in
from hopline.sources.vocabulary import DEPENDS_ON, KUBERNETES_SERVICE, distinct

SERVICE_PREFIX = "svc/"
"""A Service is nearly always named after its workload, and that name should mean the workload."""

_ADDED_BY_CONTROLLERS = frozenset(
    {"pod-template-hash", "rollouts-pod-template-hash", "controller-revision-hash", "deploymentconfig"}
    | {
        "statefulset.kubernetes.io/pod-name",
        "apps.kubernetes.io/pod-index",
        "job-name",
        "batch.kubernetes.io/job-name",
    }
)


def _place(node: Node) -> tuple[str, str]:
    """Its namespace and its name there."""
    return node.properties.get("namespace", "default"), (node.name or node.key).removeprefix(SERVICE_PREFIX)


class Cluster:
    def __init__(self, nodes: Iterable[Node]) -> None:
        self._workloads: dict[tuple[str, str], Node] = {}
        self._services: dict[tuple[str, str], Node] = {}
        self._labelled: dict[tuple[str, str], list[Node]] = defaultdict(list)
        self._by_end: dict[End, Node] = {}
        for node in (node for node in nodes if UNDECLARED not in node.properties):
            place = _place(node)
            if "workload" in node.properties:
                self._workloads.setdefault(place, node)
                for label in node.properties.get("pod_labels", ()):
                    self._labelled[place[0], label].append(node)
            elif node.label == KUBERNETES_SERVICE and (
                place not in self._services or "selector" in node.properties
            ):
                self._services[place] = self._by_end[node.end] = node

    def selected(self, service: Node) -> list[End]:
        selector, namespace = set(service.properties.get("selector", ())), _place(service)[0]
        if found := self.labelled(namespace, selector):
            return found
        # A controller adds labels to pods that their workload's manifest doesn't show.
        added = {label for label in selector if label.partition("=")[0] in _ADDED_BY_CONTROLLERS}
        for key, _, value in (label.partition("=") for label in added):
            maker = re.sub(r"-\d+$", "", value) if key.endswith("pod-name") else value
            if key.endswith("-name") and (workload := self._workloads.get((namespace, maker))):
                return [workload.end]
        return self.labelled(namespace, selector - added) if added else []

    def labelled(self, namespace: str, labels: set[str]) -> list[End]:
        """The workloads whose pods have all of these labels, each written `key=value`."""
        fewest = min((self._labelled[namespace, label] for label in labels), key=len, default=[])
        return list(
            dict.fromkeys(node.end for node in fewest if labels.issubset(node.properties["pod_labels"]))
        )

    def workloads_behind(self, end: End) -> list[End]:
        """What a Service selects. A workload stands for itself."""
        return self.selected(self._by_end[end]) if end in self._by_end else [end]

    def edges(self, service: Node) -> Iterator[Edge]:
        for workload in self.selected(service):
            yield Edge(service.end, DEPENDS_ON, workload, {"via": "selector"})
        host = service.properties.get("external_name", "")
        if ".svc" in host and (target := self.behind(host, _place(service)[0])):
            yield Edge(service.end, DEPENDS_ON, target, {"via": "external_name"})

    def behind(self, host: str, home: str) -> End | None:
        """What `name`, `name.namespace[.svc...]` or `pod.name[.namespace...]` reaches."""
        parts = re.sub(r"\.svc(\..*)?$", "", host).split(".")
        for name, *rest in filter(None, (parts, parts[1:] if re.search(r"-\d+$", parts[0]) else None)):
            if len(rest) > 1:
                continue
            place = (rest[0] if rest else home, name)
            workload, service = self._workloads.get(place), self._services.get(place)
            # Going straight to the workload of the same name gives the edge that traces would show.
            if workload and (service is None or workload.end in self.selected(service)):
                return workload.end
            if service:
                return service.end
        return None

    def named(self, node: Node) -> Node:
        """A Service gives up its bare name to a workload that has it."""
        is_namesake = node.label == KUBERNETES_SERVICE and (place := _place(node)) in self._workloads
        return replace(node, name=SERVICE_PREFIX + place[1]) if is_namesake else node

    def reselect(self, source: Source) -> bool:
        """Brings a stored source's Services up to date, and says whether any changed."""
        services = list(nodes_in(source, [KUBERNETES_SERVICE]))
        named = [self.named(node) if node.name else node for node in services]
        edges = distinct(edge for node in services for edge in self.edges(node))
        old = [batch for batch in source.batches if isinstance(batch, EdgeBatch) and _is_of_services(batch)]
        before = {(row[FROM], row[TO]) for batch in old for row in rows_of(batch.table)}
        if named == services and before == {(edge.source.key, edge.target.key) for edge in edges}:
            return False
        source.batches = [batch for batch in source.batches if not _is_of_services(batch)]
        source.batches += batched([*named, *edges])
        return True


def _is_of_services(batch: Batch) -> bool:
    return (batch.source_label if isinstance(batch, EdgeBatch) else batch.label) == KUBERNETES_SERVICE
