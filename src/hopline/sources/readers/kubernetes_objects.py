"""The parts of Kubernetes objects that refer to other objects. Nothing here holds a Secret's data."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import Field

from hopline.sources.shapes import Incidental, Several, Shape, short_for

CONFIG_MAP, SECRET, CLAIM = "ConfigMap", "Secret", "PersistentVolumeClaim"


class _Reference(Shape):
    kind: str = ""
    name: str = ""
    key: str = ""
    secret_name: str = ""
    claim_name: str = ""
    optional: bool = False


class Metadata(Shape):
    name: str = ""
    generate_name: str = ""
    namespace: str | None = None
    labels: dict[str, str | bool | None] = {}
    annotations: Incidental[dict[str, Any]] = {}
    owner_references: list[_Reference] = []


class Object(Shape):
    api_version: str = ""
    metadata: Metadata = Metadata()


class _Holder(Shape):
    """A volume, a projected source, `envFrom` or `valueFrom`: they all refer to things alike."""

    config_map: _Reference | None = None
    config_map_ref: _Reference | None = None
    config_map_key_ref: _Reference | None = None
    secret: _Reference | None = None
    secret_ref: _Reference | None = None
    secret_key_ref: _Reference | None = None
    persistent_volume_claim: _Reference | None = None
    projected: _Holder | None = None
    sources: list[_Holder] = []

    def references(self) -> Iterator[tuple[str, str, bool]]:
        """The kind and name of each, and whether it is optional."""
        for kind, references in (
            (CONFIG_MAP, (self.config_map, self.config_map_ref, self.config_map_key_ref)),
            (SECRET, (self.secret, self.secret_ref, self.secret_key_ref)),
            (CLAIM, (self.persistent_volume_claim,)),
        ):
            for one in filter(None, references):
                yield kind, one.name or one.secret_name or one.claim_name, one.optional
        for inner in filter(None, (self.projected, *self.sources)):
            yield from inner.references()


class _Variable(Shape):
    name: str = ""
    value: Incidental[str] = ""
    value_from: _Holder = _Holder()


class Container(Shape):
    image: str | None = None
    env: Several[_Variable] = []
    env_from: Several[_Holder] = []


class PodSpec(Shape):
    """A pod's spec, or one that wraps it in a template, at any depth."""

    replicas: str | None = None
    template: Workload | None = None
    job_template: Workload | None = None
    containers: list[Container] = []
    init_containers: Several[Container] = []
    volumes: Several[_Holder] = []
    image_pull_secrets: Several[Annotated[_Reference, short_for("name")]] = []
    volume_claim_templates: Several[Object] = []

    def references(self) -> Iterator[tuple[str, str, bool]]:
        containers = (*self.containers, *self.init_containers)
        for holder in (
            *self.volumes,
            *(holder for container in containers for holder in container.env_from),
            *(variable.value_from for container in containers for variable in container.env),
        ):
            yield from holder.references()
        yield from ((SECRET, secret.name, False) for secret in self.image_pull_secrets)


class Workload(Shape):
    metadata: Metadata = Metadata()
    spec: PodSpec = Field(default_factory=PodSpec)

    @property
    def pod(self) -> Workload:
        inner = self.spec.template or self.spec.job_template
        return inner.pod if inner else self


class _ServiceSpec(Shape):
    selector: dict[str, str | bool | None] = {}
    type: str | None = None
    external_name: str | None = None


class Service(Shape):
    spec: _ServiceSpec = _ServiceSpec()


class ConfigMap(Shape):
    data: dict[str, Any] = {}


class _Backend(Shape):
    service: _Reference = _Reference()
    service_name: str = ""


class _Path(Shape):
    backend: _Backend = _Backend()


class _Http(Shape):
    paths: list[_Path] = []


class _BackendReference(Shape):
    kind: str = "Service"
    name: str = ""
    namespace: str | None = None


class _Rule(Shape):
    host: str = ""
    http: _Http = _Http()
    backend_refs: list[_BackendReference] = []


class _Destination(Shape):
    host: str = ""


class _Target(Shape):
    destination: _Destination = _Destination()


class _Branch(Shape):
    """A rule of Istio's or Traefik's."""

    route: list[_Target] = []
    services: list[_BackendReference] = []


class _Tls(_Branch):
    secret_name: str = ""


class _RouteSpec(Shape):
    rules: list[_Rule] = []
    hostnames: list[str] = []
    default_backend: _Backend = _Backend()
    backend: _Backend = _Backend()
    tls: Several[_Tls] = []
    host: str = ""
    to: _BackendReference = _BackendReference()
    alternate_backends: list[_BackendReference] = []
    hosts: list[str] = []
    http: list[_Branch] = []
    tcp: list[_Branch] = []
    routes: list[_Branch] = []


class Route(Shape):
    """An Ingress, or a route of the Gateway API, OpenShift, Istio or Traefik."""

    spec: _RouteSpec = _RouteSpec()

    def hosts(self) -> list[str]:
        spec = self.spec
        return list(
            filter(None, [spec.host, *spec.hosts, *spec.hostnames, *(rule.host for rule in spec.rules)])
        )

    def services(self) -> Iterator[tuple[str, str | None]]:
        """The name of each backend, and its namespace if it gives one."""
        spec = self.spec
        paths = (path.backend for rule in spec.rules for path in rule.http.paths)
        for backend in (spec.default_backend, spec.backend, *paths):
            yield backend.service.name or backend.service_name, None
        in_rules = (reference for rule in spec.rules for reference in rule.backend_refs)
        in_routes = (reference for branch in spec.routes for reference in branch.services)
        for reference in (spec.to, *spec.alternate_backends, *in_rules, *in_routes):
            if reference.kind == "Service":
                yield reference.name, reference.namespace
        for target in (target for branch in (*spec.http, *spec.tcp, *spec.tls) for target in branch.route):
            # Istio takes any other name with a dot for one outside the cluster.
            if match := re.fullmatch(r"([^.]+)(?:\.([^.]+)\.svc(?:\..*)?)?", target.destination.host):
                yield match[1], match[2]
