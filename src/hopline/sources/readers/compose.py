"""Docker Compose: services, and what each needs."""

from __future__ import annotations

import re
from collections.abc import Iterator

from hopline.core.batches import Edge, End, Node, Source
from hopline.sources.file import EmptyFile, File
from hopline.sources.readers.compose_project import Project, Service, interpolate, read_variables
from hopline.sources.readers.hosts import hosts_in
from hopline.sources.vocabulary import (
    DEPENDS_ON,
    INFERRED,
    SERVICE,
    distinct,
    present,
    some,
    tier_in,
    with_undeclared,
)

_BASE_STEMS = ("compose", "docker-compose")


def read_together(files: list[File]) -> Iterator[Source]:
    projects = [(group, Project.of(group)) for group in _overlays(files)]
    pulled_in = {path for _, project in projects for path in project.pulled_in}
    bases = {file.path.parent: file for file in files if _is_base(file)}
    for group, project in projects:
        first = group[0]
        if not first.named and first.path in pulled_in and not _is_base(first):
            first.skip_as_empty("read as part of the Compose file that refers to it")
        elif project.services:
            if not first.named and not _is_base(first) and (base := bases.get(first.path.parent)):
                first.assume(f"it stands alone; to lay it over {base.name}, name the two in that order")
            yield _source(group, project)
        elif first.named:
            raise EmptyFile(first.path, "It defines no services.")
        else:
            first.skip_as_empty("it defines no services")


def _is_base(file: File) -> bool:
    return file.stem.lower() in _BASE_STEMS


def _overlays(files: list[File]) -> list[list[File]]:
    """Named files overlay each other in order, until another folder's base file starts a new project.

    In a folder, only `compose.override.yaml` overlays its base, as it does for Compose itself.
    """
    groups: list[list[File]] = []
    for file in files:
        if file.named:
            if groups and (file.path.parent == groups[-1][0].path.parent or not _is_base(file)):
                groups[-1].append(file)
            else:
                groups.append([file])
    found = {(file.path.parent, file.stem.lower(), file.suffix): [file] for file in files if not file.named}
    for folder, stem, suffix in [key for key in found if key[1].endswith(".override")]:
        bases = ((folder, stem.removesuffix(".override"), ending) for ending in (".yaml", ".yml"))
        if base := next(filter(found.__contains__, bases), None):
            found[base] += found.pop((folder, stem, suffix))
    return [*found.values(), *groups]


def _source(group: list[File], project: Project) -> Source:
    first = group[0]
    if len(group) > 1:
        first.assume(f"it is overlaid by {some(file.name for file in group[1:])}")
    nodes = [_node(name, service) for name, service in project.services.items()]
    containers = {service.container_name: name for name, service in project.services.items()}
    edges = [edge for name in project.services for edge in _declared(name, project, containers)]
    if first.options.infer:
        edges += _inferred(first, project)
    edges = distinct(edges)
    first.load.references.update(edge.target for edge in edges)
    return first.source(with_undeclared(nodes, edges), files=[file.name for file in group])


def _node(name: str, service: Service) -> Node:
    properties = present(image=service.image, profiles=service.profiles, tier=tier_in(service.labels))
    return Node(SERVICE, name, name, properties)


def _declared(name: str, project: Project, containers: dict[str | None, str]) -> Iterator[Edge]:
    def edge(other: str, via: str, **properties: object) -> Iterator[Edge]:
        # A name that a variable supplies is kept only if it is a service's: the value may be anything.
        resolved = interpolate(other, project.variables)
        if other:
            target = End(SERVICE, resolved if resolved in project.services else other)
            yield Edge(End(SERVICE, name), DEPENDS_ON, target, present(via=via, **properties))

    service = project.services[name]
    for other, how in service.depends_on.items():
        optional = str(how.required).lower() == "false"
        yield from edge(other, "depends_on", condition=how.condition, optional=optional or None)
    for link in service.links:
        yield from edge(_first_part(link), "links")
    shared = [
        ("volumes_from", one if one.startswith(("container:", "service:")) else f"service:{one}")
        for one in service.volumes_from
    ]
    shared += [(via, getattr(service, via) or "") for via in ("network_mode", "net", "ipc", "pid")]
    for via, setting in shared:
        kind, _, rest = (setting if ":$" in setting else interpolate(setting, project.variables)).partition(
            ":"
        )
        other = _first_part(rest)
        if kind in ("service", "container"):
            yield from edge(containers.get(other, other) if kind == "container" else other, via)


def _first_part(text: str) -> str:
    """`db` of `db:alias`. The colon of `${DB:-db}` divides nothing."""
    return re.split(r":(?![^{]*\})", text)[0]


def _inferred(file: File, project: Project) -> Iterator[Edge]:
    hosts = {
        interpolate(host, project.variables).lower(): name
        for name, service in project.services.items()
        for host in (
            service.container_name,
            service.hostname,
            *(alias for network in service.networks.values() for alias in network.aliases),
        )
        if host
    } | {name.lower(): name for name in project.services}
    for name, service in project.services.items():
        for variable, value in _environment(file, service, project).items():
            for other in map(hosts.get, hosts_in(variable, value)):
                if other and other != name:
                    marks = {INFERRED: True, "variable": variable}
                    yield Edge(End(SERVICE, name), DEPENDS_ON, End(SERVICE, other), marks)


def _environment(file: File, service: Service, project: Project) -> dict[str, str]:
    values: dict[str, str] = {}
    for path in (path for entry in service.env_file for path in entry.path):
        values |= read_variables(file.beside(interpolate(path, project.variables)), project.variables.items())
    for variable, value in service.environment.items():
        values[variable] = interpolate(f"${{{variable}}}" if value is None else value, project.variables)
    return values
