"""The labels, types and marks that readers share, so that their sources join."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from hopline.core.batches import UNDECLARED, Edge, End, Node
from hopline.core.phrases import listed

SERVICE = "Service"
TEAM = "Team"
PERSON = "Person"
CHANGE = "Change"
INCIDENT = "Incident"
PACKAGE = "Package"
ADVISORY = "Advisory"
LIBRARY = "Library"
"""Code in a repository that services are built from, and that doesn't run by itself."""
KUBERNETES_SERVICE = "KubernetesService"
ENTRANCES = frozenset(
    {"Ingress", "Route", "HTTPRoute", "GRPCRoute", "TCPRoute", "TLSRoute", "UDPRoute"}
    | {"VirtualService", "IngressRoute", "Gateway"}
)
"""The labels of what lets traffic in from outside."""
PLUMBING = ENTRANCES | (
    {KUBERNETES_SERVICE, "GatewayClass", "IngressClass", "ConfigMap", "Secret", "ServiceAccount"}
    | {"PersistentVolumeClaim", "PersistentVolume", "StorageClass"}
    | {"ExternalSecret", "SecretStore", "ClusterSecretStore", "Certificate", "Issuer", "ClusterIssuer"}
    | {"HorizontalPodAutoscaler", "ScaledObject", "TerraformResource"}
)
"""The labels of what joins and feeds services. The ops tools cross such a node without listing or counting it."""

DEPENDS_ON = "DEPENDS_ON"
OWNS = "OWNS"
MEMBER_OF = "MEMBER_OF"
PART_OF = "PART_OF"
ONCALL_FOR = "ONCALL_FOR"
WORKED_ON = "WORKED_ON"
TOUCHED = "TOUCHED"
AFFECTED = "AFFECTED"
CONNECTED_TO = "CONNECTED_TO"
BUILT_FROM = "BUILT_FROM"
"""From a service or library to a library. It carries a change, but not an outage."""
OBSERVED_BY = "OBSERVED_BY"
"""From a service to what scrapes it or takes its spans and logs. It carries no impact."""
SHIPS = "SHIPS"
"""From a service to what its bill of materials or lock file describes. It carries no impact."""
VULNERABLE_TO = "VULNERABLE_TO"
NOT_AFFECTED_BY = "NOT_AFFECTED_BY"
END_LABELS: Mapping[str, tuple[str, str]] = {
    DEPENDS_ON: (SERVICE, SERVICE),
    OWNS: (TEAM, SERVICE),
    MEMBER_OF: (PERSON, TEAM),
    ONCALL_FOR: (PERSON, TEAM),
    AFFECTED: (INCIDENT, SERVICE),
}
"""What the two ends of an edge usually are."""

ALIASES = "aliases"
"""A node's other names, each of which resolves to it."""
PATHS = "paths"
"""The files and folders that belong to a unit, relative to the folder that was loaded."""
IMAGES = "images"
DEFINED_BY = "defined_by"
"""What discovery knows a thing from, where that is no workload: a HelmRelease, CODEOWNERS or a label."""
ASYNCHRONOUS = "asynchronous"
"""Marks a dependency that runs through a queue."""
DEVELOPMENT = "development"
"""Marks a dependency on a package that only building or testing needs."""
EXTRAS = "extras"
"""On a dependency, the optional parts of its target that it asks for, as in `uvicorn[standard]`."""
LOCK_FILE = "lock_file"
"""On a service's `SHIPS` edge, the lock file's path, from the same folder as the service's `paths`."""
OR_LATER = "or later"
"""The `via` of an edge to the oldest version of a package that may be used."""
WITH_EXTRA = "with_extra"
"""On a dependency that holds only where one of these extras of its source is asked for."""
PRODUCT = "product"
"""On a statement about an advisory, the key of the one product that it holds for."""
AFFECTS = "affects"
"""An advisory's packages, each as a package URL, a space and a range of versions."""
SEVERITIES = ("critical", "high", "medium", "low", "info", "none")
VIA = "via"
INFERRED = "inferred"
HOP_MARKS = (INFERRED, ASYNCHRONOUS)
"""The marks of an edge that go with it wherever it is shown as a hop."""
UNDIRECTED = "undirected"
LABELS = "labels"
PROPERTY_PREFIX = "property."
"""Starts a CSV heading for a property whose name, such as `type`, would mean something else."""
GRAPHML_KEY = "hopline.key"
"""Holds a node's key in our GraphML, where its id must be unique across labels."""

NAME_COLUMNS = ("name", "display_name", "full_name", "title", "code", "username")
"""Where a general graph keeps the name to show, likeliest first."""

_TIER = re.compile(r"(^|[./])tier$")


def present(**properties: Any) -> dict[str, Any]:
    """The properties that have a value."""
    return {name: value for name, value in properties.items() if value not in (None, "", [])}


def tier(text: str | None) -> int | str | None:
    """A tier is a number where it can be, so that filters can compare it."""
    return int(text) if text and text.isascii() and text.isdigit() and len(text) < 5 else text


def tier_in(labels: Mapping[str, Any]) -> int | str | None:
    """The value of a label such as `tier` or `example.com/tier`."""
    return tier(next((str(value) for name, value in labels.items() if value and _TIER.search(name)), None))


def namespaced(name: str, namespace: str | None, home: str | None) -> str:
    """A key that keeps namespaces apart, and lets those at home join sources that have none."""
    return name if not namespace or namespace.lower() in ("default", home) else f"{namespace}/{name}"


def distinct(edges: Iterable[Edge]) -> list[Edge]:
    """The first edge for each pair of ends and type, for formats whose relations are sets."""
    found: dict[tuple[End, str, End], Edge] = {}
    for edge in edges:
        found.setdefault((edge.source, edge.type, edge.target), edge)
    return list(found.values())


def with_undeclared(nodes: Sequence[Node], edges: Sequence[Edge]) -> Iterator[Node | Edge]:
    """The facts with each node once, and a marked node for each end that is not among them."""
    known: dict[End, Node] = {}
    for node in nodes:
        earlier = known.get(node.end, node)
        known[node.end] = replace(node, properties={**earlier.properties, **node.properties})
    yield from known.values()
    for end in dict.fromkeys(end for edge in edges for end in (edge.source, edge.target)):
        if end.label and end not in known:
            yield Node(end.label, end.key, None, {UNDECLARED: True})
    yield from edges


def some(names: Iterable[str], most: int = 5) -> str:
    """As many of the names as suit a line of the load report."""
    return listed(list(names), most=most)
