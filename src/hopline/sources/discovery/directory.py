"""Which unit an address reaches."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable

from hopline.core.batches import End, Node
from hopline.sources.discovery.cluster import Cluster
from hopline.sources.discovery.findings import Address, Definition, Place, Platform
from hopline.sources.discovery.spellings import squashed, without_role
from hopline.sources.discovery.units import Unit
from hopline.sources.vocabulary import ALIASES, SERVICE

_THIS_MACHINE = re.compile(r"localhost|127\.0\.0\.1|host\.docker\.internal|(192\.168|172\.17)\.\d+\.\d+")
_PRIVATE_DOMAIN = re.compile(
    r"(\.svc(\..*)?|\.service(\.\w+)?\.consul|(\.[\w-]+)?\.(local|internal)|\.localhost)$"
)


def is_local(address: Address) -> bool:
    return bool(_THIS_MACHINE.fullmatch(address.host))


def is_internal(host: str) -> bool:
    """Whether only the estate's own network could resolve it."""
    return "." not in host or bool(_PRIVATE_DOMAIN.search(host))


def _usual_ports(unit: Unit) -> set[int]:
    """Its product's. A Java application that names no port listens on 8080."""
    is_default = not unit.ports and any(project.application_names for project in unit.projects)
    return {port for row in unit.kinds.values() for port in row.ports} or ({8080} if is_default else set())


class Directory:
    """`earlier` are the services of other loads. They are reached only by names that nothing here has.

    `retired_names` are host names that the deployment files no longer give. They reach nothing.
    """

    def __init__(
        self,
        units: list[Unit],
        cluster: Cluster,
        applied_namespaces: set[str],
        earlier: Iterable[Node],
        retired_names: set[str],
    ) -> None:
        self.units = {one.end: unit for unit in units for one in unit.definitions}
        """By each key that a unit is defined under."""
        self._cluster, self._applied, self._retired = cluster, applied_namespaces, retired_names
        self._indexes: list[dict[str, list[Unit]]] = [defaultdict(list) for _ in range(5)]
        self._published: dict[int, list[Unit]] = defaultdict(list)
        self._listening: dict[int, list[Unit]] = defaultdict(list)
        self._usual: dict[int, list[Unit]] = defaultdict(list)
        for unit in units:
            self._add(unit)
        for node in (one for one in earlier if one.end not in self.units):
            platform = Platform.KUBERNETES if "workload" in node.properties else Platform.CODE
            definition = Definition(node.name or node.key, platform, Place("", 0), "earlier", node.key)
            definition.namespace = node.properties.get("namespace")
            for name in (definition.name, *node.properties.get(ALIASES, ())):
                self._indexes[3][str(name).lower()].append(Unit([definition]))

    def _add(self, unit: Unit) -> None:
        own_names, other_names, spellings, _, stems = self._indexes
        hosts = [host for one in unit.definitions for host in one.hosts]
        for index, forms in (
            (own_names, {one.name.lower() for one in unit.definitions}),
            (other_names, {name.lower() for name in (*unit.names, *hosts)}),
            (spellings, set(map(squashed, unit.names))),
            (stems, set(map(without_role, unit.names))),
        ):
            for form in forms:
                index[form].append(unit)
        for ports, numbers in (
            (self._published, {port for one in unit.definitions for port in one.published_ports}),
            (self._listening, unit.ports),
            (self._usual, _usual_ports(unit)),
        ):
            for port in numbers:
                ports[port].append(unit)

    def final(self, end: End) -> End:
        """The end under the key that its unit has. A Compose file may refer to a program by its folder's name."""
        if end in self.units:
            return self.units[end].end
        named = self._indexes[1].get(end.key.lower(), []) if end.label == SERVICE else []
        return named[0].end if len(named) == 1 and named[0].projects else end

    def behind(self, end: End) -> list[Unit]:
        """The units that an end is, or that it leads to if it is a Kubernetes Service."""
        ends = (one for one in self._cluster.workloads_behind(end) if one in self.units)
        return list(dict.fromkeys(self.units[one] for one in ends))

    def find(self, address: Address, unit: Unit, definition: Definition | None = None) -> list[End]:
        """What the address reaches from a unit. `definition` is the one that holds it, if a manifest does."""
        platform = definition.platform if definition else Platform.CODE
        if is_local(address):
            return self._on_this_machine(address, unit, platform)
        stated = definition.namespace if definition else None
        is_in_cluster = platform is Platform.KUBERNETES and not address.by_name
        if is_in_cluster and (end := self._cluster.behind(address.host, stated or "default")):
            return [self.final(end)]
        name, *domain = _PRIVATE_DOMAIN.sub("", address.host).split(".")
        if not address.by_name and not self._retired.isdisjoint({name.lower(), address.host.lower()}):
            return []
        if domain and (whole := self._named(address.host, loosely=False)):
            return [one.end for one in whole[:1]]
        if domain and re.search(r"-\d+$", name):
            name, *domain = domain  # One pod of a StatefulSet.
        found = self._reachable(
            self._named(name, address.by_name), domain, stated or unit.namespace, address, platform
        )
        # Several workloads may stand behind one Kubernetes Service. Any other name that several have means none.
        is_shared = (
            all(one.definitions[0].platform is Platform.KUBERNETES for one in found) and not address.by_name
        )
        is_clear = len(found) == 1 or (is_shared and len({one.namespace for one in found}) == 1)
        return [one.end for one in found] if is_clear else []

    def _named(self, name: str, loosely: bool) -> list[Unit]:
        forms = [name.lower(), name.lower(), squashed(name) if "." not in name else "", name.lower()]
        forms += [without_role(name)] * loosely
        return next(
            (index[form] for index, form in zip(self._indexes, forms, strict=False) if form in index), []
        )

    def _reachable(
        self, units: list[Unit], domain: list[str], home: str | None, address: Address, platform: Platform
    ) -> list[Unit]:
        """Those in the namespace that the address means. Manifests with none may be applied to any."""
        if len(domain) > 1:
            return []
        wanted = domain[0] if domain else home
        if exact := [unit for unit in units if (unit.namespace or "default") == (wanted or "default")]:
            return exact
        if domain and not is_internal(address.host) and wanted not in self._applied:
            return []

        def is_possible(unit: Unit) -> bool:
            is_strict = platform is Platform.KUBERNETES and unit.variants == {"kubernetes"}
            if unit.namespace and wanted:
                return not domain and platform is not Platform.KUBERNETES
            return not is_strict or (unit.namespace or wanted) in self._applied

        return list(filter(is_possible, units))

    def _on_this_machine(self, address: Address, unit: Unit, platform: Platform) -> list[End]:
        """`localhost` reaches the one unit that listens on its port. In a pod it reaches only the pod."""
        if (
            address.port is None
            or address.port in unit.ports
            or platform in (Platform.KUBERNETES, Platform.GITOPS, Platform.HELM)
        ):
            return []
        ways = (
            [self._published]
            if platform is Platform.COMPOSE
            else [self._published, self._listening, self._usual]
        )
        found = next((ports[address.port] for ports in ways if address.port in ports), [])
        if len(found) > 1:
            found = [one for one in found if without_role(one.name).startswith(without_role(unit.name))]
        return [found[0].end] if len(found) == 1 else []
