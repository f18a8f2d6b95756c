"""Docker Compose: each service is a unit, with what it declares that it needs and the addresses it is given."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from pathlib import Path

from hopline.core.batches import End
from hopline.sources.discovery.addresses import AddressFinder, arguments_as_settings
from hopline.sources.discovery.build_files import project_folder
from hopline.sources.discovery.compose_project import ComposeProject
from hopline.sources.discovery.fields import port_numbers
from hopline.sources.discovery.findings import (
    Address,
    Definition,
    Findings,
    Link,
    Place,
    Platform,
    Setting,
    infers,
)
from hopline.sources.discovery.ownership import is_inside
from hopline.sources.discovery.settings_files import settings_in_lines
from hopline.sources.discovery.tree import Tree, resolved
from hopline.sources.discovery.variables import interpolate, read_variables
from hopline.sources.file import EmptyFile, File
from hopline.sources.paths_to_files import passing_over_faults
from hopline.sources.vocabulary import BUILT_FROM, SERVICE, present, some, tier_in

_BASE_STEMS = ("compose", "docker-compose")
_NOT_READ = ("models", "provider", "post_start", "pre_stop")
_SECRET_NAME = re.compile("PASS|SECRET|TOKEN|KEY|CREDENTIAL", re.IGNORECASE)


def read_compose(files: list[File], tree: Tree, finder: AddressFinder, findings: Findings) -> None:
    projects = []
    for group in _overlays(files):
        with passing_over_faults(group[0]):
            projects.append(ComposeProject(group))
    pulled_in = {path for project in projects for path in project.pulled_in}
    findings.used.update(path.as_posix() for path in pulled_in)
    for project in projects:
        first, *overlays = project.files
        if not first.named and first.path in pulled_in and not _is_base(first):
            first.skip_as_empty("read as part of the Compose file that refers to it")
        elif project.services:
            if overlays:
                first.assume(f"it is overlaid by {some(file.name for file in overlays)}")
            findings.sources[first] = [file.name for file in project.files]
            containers = {service.container_name: name for name, service in project.services.items()}
            for name in project.services:
                reader = _ServiceReader(name, project, tree)
                findings.definitions.append(reader.definition(finder))
                findings.links += reader.links(containers)
        elif first.named:
            raise EmptyFile(first.path, "It defines no services.")
        else:
            first.skip_as_empty("it defines no services")
    _add_link_aliases(projects, findings)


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


def _add_link_aliases(projects: list[ComposeProject], findings: Findings) -> None:
    """`links: [postgres:db]` makes `db` a host name of postgres. `external_links` does so across files."""
    definitions = {(one.file, one.name): one for one in findings.definitions}
    containers = {name: one for one in findings.definitions for name in (one.name, *one.aliases)}
    for project in projects:
        for link in (link for service in project.services.values() for link in service.links):
            name, _, alias = link.partition(":")
            if alias and (definition := definitions.get((project.files[0], name))):
                definition.hosts.append(alias)
        for link in (link for service in project.services.values() for link in service.external_links):
            name, _, alias = link.partition(":")
            if alias and name in containers:
                containers[name].hosts.append(alias)


def _first_part(text: str) -> str:
    """`db` of `db:alias`. The colon of `${DB:-db}` divides nothing."""
    return re.split(r":(?![^{]*\})", text)[0]


class _ServiceReader:
    def __init__(self, name: str, project: ComposeProject, tree: Tree) -> None:
        self._name, self._project, self._tree = name, project, tree
        self._service, self._variables = project.services[name], project.variables[name]
        self._file = project.files[0]

    def definition(self, finder: AddressFinder) -> Definition:
        service = self._service
        public = {name: value for name, value in self._variables.items() if not _SECRET_NAME.search(name)}
        image = interpolate(service.image or "", public, keep_unset=True)
        names = [service.container_name, service.hostname]
        names += (alias for network in service.networks.values() for alias in network.aliases)
        names_filled = [interpolate(name, public, keep_unset=True) for name in names if name]
        environment, working_folder = self._environment(), self._working_folder()
        found = Definition(
            self._name,
            Platform.COMPOSE,
            service.place(),
            variant=self._file.path.parent.as_posix(),
            aliases=[name for name in names_filled if "$" not in name],
            images=[image] if image else [],
            folder=self._build_folder(),
            working_folder=working_folder,
            # The rest of a folder that it starts in a part of is other services' code.
            reads=[path for path in self._mounted() if not (working_folder or "").startswith(f"{path}/")],
            manifests=[*(file.path.as_posix() for file in self._project.files[:1]), *self._env_files()],
            variables={setting.key for setting in environment if setting.value and "$" not in setting.value},
            labels=[
                Setting(key, value or "", service.place("labels", key))
                for key, value in service.labels.items()
            ],
            clues=finder.clues([*environment, *self._other_settings()]),
            properties=present(image=image, profiles=service.profiles, tier=tier_in(service.labels)),
            file=self._file,
        )
        found.clues.signs |= finder.clues(found.labels).signs
        for link in service.external_links:
            found.clues.addresses.append(
                Address(
                    _first_part(link).lower(),
                    "external_links",
                    service.place("external_links", link),
                    None,
                    True,
                )
            )
        self._add_ports(found)
        if unread := [setting for setting in _NOT_READ if getattr(service, setting)]:
            self._file.skip(
                f"{self._name} has {some(unread)}, which {'is' if len(unread) == 1 else 'are'} not read"
            )
        return found

    def links(self, containers: dict[str | None, str]) -> Iterator[Link]:
        service = self._service
        for other, how in service.depends_on.items():
            optional = str(how.required).lower() == "false"
            yield from self._link(
                other, "depends_on", other, condition=how.condition, optional=optional or None
            )
        for link in service.links:
            yield from self._link(_first_part(link), "links", link)
        shared = [
            ("volumes_from", one, one if one.startswith(("container:", "service:")) else f"service:{one}")
            for one in service.volumes_from
        ]
        shared += [(via, "", getattr(service, via) or "") for via in ("network_mode", "net", "ipc", "pid")]
        for via, entry, setting in shared:
            kind, _, rest = (setting if ":$" in setting else self._filled(setting)).partition(":")
            other = _first_part(rest)
            if kind in ("service", "container"):
                yield from self._link(
                    containers.get(other, other) if kind == "container" else other, via, entry
                )
        for context in service.build.additional_contexts.values() if service.build else ():
            kind, _, other = (context or "").partition(":")
            if kind == "service" and other and infers(self._file):
                ends = End(SERVICE, self._name), End(SERVICE, other)
                yield Link(
                    *ends, service.place("build"), {"via": "additional_contexts"}, self._file, BUILT_FROM
                )

    def _link(self, other: str, via: str, entry: str, **properties: object) -> Iterator[Link]:
        # A name that a variable supplies is kept only if it is a service's: the value may be anything.
        filled = self._filled(other)
        if other:
            ends = (
                End(SERVICE, self._name),
                End(SERVICE, filled if filled in self._project.services else other),
            )
            yield Link(*ends, self._service.place(via, entry), present(via=via, **properties), self._file)

    def _filled(self, text: str) -> str:
        return interpolate(text, self._variables)

    def _path(self, setting: str, reference: str) -> str:
        return resolved(posixpath.dirname(self._service.place(setting).path), self._filled(reference))

    def _env_files(self) -> list[str]:
        paths = (self._path("env_file", path) for entry in self._service.env_file for path in entry.path)
        return [path for path in paths if self._project.beside(Path(), path)]

    def _environment(self) -> list[Setting]:
        files = (self._project.beside(Path(), path) for path in self._env_files())
        found = {one.key: one for file in files for one in read_variables(file, self._variables)}
        for name, value in self._service.environment.items():
            filled = interpolate(f"${{{name}}}" if value is None else value, self._variables, keep_unset=True)
            found[name] = Setting(name, filled, self._service.place("environment", name))
        return list(found.values())

    def _other_settings(self) -> Iterator[Setting]:
        service = self._service
        for setting in ("entrypoint", "command"):
            words = ((word, service.place(setting, word)) for word in getattr(service, setting))
            yield from arguments_as_settings(
                Setting(setting, interpolate(word, self._variables, keep_unset=True), place)
                for word, place in words
            )
        for name, value in service.build.args.items() if service.build else ():
            yield Setting(name, self._filled(value or ""), service.place("build", "args"))
        if isinstance(options := service.logging.get("options"), dict):
            yield from (Setting(key, str(value), service.place("logging")) for key, value in options.items())
        for mount in service.configs:
            _, content, place = self._project.configs.get(mount.source, (None, None, service.place()))
            yield from settings_in_lines(self._filled(content or ""), Place(place.path, place.line + 1))

    def _build_folder(self) -> str | None:
        """A Dockerfile in a subfolder of the context marks that subfolder as the service's own."""
        if (build := self._service.build) is None:
            return None
        context = self._path("build", build.context)
        dockerfile = resolved(context, self._filled(build.dockerfile))
        if not self._tree.root_of(context):
            return None
        folder = posixpath.dirname(dockerfile)
        is_own = folder.startswith(f"{context}/") and posixpath.basename(dockerfile).count(".") == 0
        return project_folder(folder if is_own else context, self._tree)

    def _working_folder(self) -> str | None:
        start = posixpath.normpath(self._filled(self._service.working_dir))
        for path, target in self._bound():
            folder = path + start.removeprefix(target)
            if (
                target
                and is_inside(start, target)
                and folder in self._tree.folders
                and self._is_below(folder)
            ):
                return folder
        return None

    def _bound(self) -> Iterator[tuple[str, str]]:
        """Each path of the repository that is mounted, and where the container sees it."""
        for mount in self._service.volumes:
            source, _, rest = self._filled(re.sub(r"\$\{PWD\}|\$PWD", ".", mount.source)).partition(":")
            if source.startswith("."):
                yield self._path("volumes", source), (mount.target or rest.partition(":")[0]).rstrip("/")

    def _is_below(self, path: str) -> bool:
        """Whether it is less than the whole folder of the Compose file."""
        return not is_inside(posixpath.dirname(self._service.place("volumes").path), path)

    def _mounted(self) -> Iterator[str]:
        for path, _ in self._bound():
            if (path in self._tree or path in self._tree.folders) and self._is_below(path):
                yield path
        for mount in self._service.configs:
            file, _, place = self._project.configs.get(mount.source, (None, None, self._service.place()))
            if file and (path := resolved(posixpath.dirname(place.path), file)) in self._tree:
                yield path

    def _add_ports(self, definition: Definition) -> None:
        definition.ports |= port_numbers([self._filled(port) for port in self._service.expose])
        for port in self._service.ports:
            if isinstance(port, dict):
                port = f"{port.get('published', '')}:{port.get('target', '')}"
            parts = self._filled(str(port)).partition("/")[0].split(":")
            definition.ports |= port_numbers(parts[-1:])
            definition.published_ports |= port_numbers(parts[-2:-1])
