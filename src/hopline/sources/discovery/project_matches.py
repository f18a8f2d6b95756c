"""Gives each unit its code, and makes a unit of each program that no deployment file mentions."""

from __future__ import annotations

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace

from hopline.sources.discovery.build_files import Project, project_folder
from hopline.sources.discovery.comments import tokens_for
from hopline.sources.discovery.conventions import Conventions
from hopline.sources.discovery.findings import Definition, Findings, Platform
from hopline.sources.discovery.ownership import upwards
from hopline.sources.discovery.spellings import endings, image_name, repository_of, squashed, without_role
from hopline.sources.discovery.tree import Tree, resolved
from hopline.sources.discovery.units import Unit

_DEEPEST_NAMED_FOLDER = 4
_VERSION = re.compile(r"-(v\d.*|blue|green|canary|stable|primary)")
_ASIDE = re.compile(r"/(docs?|documentation|scripts|hack|tools|examples?)(/|$)")
"""A program in one of these folders is no service, unless a deployment file starts it."""

Forms = Callable[[str], Iterable[str]]


class ProjectMatcher:
    """The surest evidence goes first: a build folder, a name, a like name, a port."""

    def __init__(
        self, units: list[Unit], projects: dict[str, Project], tree: Tree, conventions: Conventions
    ) -> None:
        self.units = units
        self._projects, self._tree, self._conventions = projects, tree, conventions
        self._taken: set[Project] = set()
        self._deployed = {unit.name.lower() for unit in units}
        self._holding = {
            one for project in projects.values() if project.runs for one in list(upwards(project.folder))[1:]
        }

    def match(self, findings: Findings) -> None:
        self._merge_versions()
        self._by_build_folder(findings)
        for of_project, of_unit in (
            (_whole, _whole),
            (_without_role, _without_role),
            (_whole, endings),
            (endings, _whole),
            (_without_role, _endings_without_role),
            (_endings_without_role, _without_role),
        ):
            self._by_name(of_project, of_unit, exact=of_project is of_unit is _whole)
        self._by_port()
        self._add_unmatched_programs()
        self._by_folder_name()

    def _merge_versions(self) -> None:
        """`cart-v1` and `cart-v2` behind the Service `cart` are one, where the program `cart` is here."""
        programs = {name for one in self._projects.values() if one.runs for name in self._project_names(one)}
        behind: dict[tuple[str | None, str], list[Unit]] = defaultdict(list)
        for unit in self.units:
            first = unit.definitions[0]
            for name in {name for one in unit.definitions for name in (*one.hosts, *one.aliases)} & programs:
                if first.platform is Platform.KUBERNETES and _VERSION.fullmatch(unit.name.removeprefix(name)):
                    behind[unit.namespace, name].append(unit)
        for (_, name), (unit, *others) in behind.items():
            if others:
                first = unit.definitions[0]
                unit.definitions.insert(
                    0, replace(first, name=name, key=first.key.removesuffix(first.name) + name)
                )
            for other in others:
                unit.absorb(other)
        self.units = [unit for unit in self.units if unit.definitions]

    def _by_build_folder(self, findings: Findings) -> None:
        builders: dict[str, list[Unit]] = defaultdict(list)
        for unit in self.units:
            folders = [one.folder for one in unit.definitions]
            working = (one.working_folder for one in unit.definitions)
            folders += [folder for folder in working if folder and self._has_code(folder)]
            folders += [findings.built_images.get(repository_of(image)) for image in unit.images]
            for folder in dict.fromkeys(
                self._code_in(one) for one in folders if one in self._tree.folders and one
            ):
                builders[folder].append(unit)
        for folder, units in builders.items():
            # The folder that all the services are built in is no one service's.
            if folder in self._holding and (
                len(units) > 1 or (folder in self._tree.roots and not self._runs(folder))
            ):
                continue
            if len(units) == 2 and units[0].variants.isdisjoint(units[1].variants) and self._has_code(folder):
                units.sort(key=lambda one: -len(one.definitions))
                units[0].absorb(units[1])
            left = [one for one in units if one.definitions]
            for unit in left:
                unit.folders.append(folder)
                if project := self._projects.get(folder):
                    self._attach(project, unit, shared=not _is_foremost(unit, left))
        self.units = [unit for unit in self.units if unit.definitions]

    def _runs(self, folder: str) -> bool:
        return folder in self._projects and self._projects[folder].runs and self._has_code(folder)

    def _has_code(self, folder: str) -> bool:
        return folder in self._projects and self._projects[folder].has_code

    def _code_in(self, folder: str) -> str:
        return folder if folder in self._projects else project_folder(folder, self._tree)

    def _by_name(self, of_project: Forms, of_unit: Forms, exact: bool) -> None:
        index: dict[str, list[Unit]] = defaultdict(list)
        for unit in self.units:
            for form in {form for name in _unit_names(unit) for form in of_unit(name)}:
                index[form].append(unit)
        fitting: dict[Project, list[Unit]] = {}
        for project in self._free():
            # Its names are tried in turn, so that a template's leftover artifact name decides nothing.
            for name in self._project_names(project) if project.runs or exact else ():
                found = dict.fromkeys(unit for form in of_project(name) for unit in index[form])
                units = [unit for unit in found if self._could_be(project, unit, exact)]
                if units and (exact or len({unit.name for unit in units}) == 1):
                    fitting[project] = [
                        unit for unit in units if squashed(unit.name) == squashed(name)
                    ] or units
                    break
        programs: dict[Unit, list[Project]] = defaultdict(list)
        for project, units in fitting.items():
            for unit in units if project.has_code and project.runs else ():
                programs[unit].append(project)
        for project, units in fitting.items():
            kept = [unit for unit in units if self._beats_rivals(project, unit, programs[unit], exact)]
            for unit in kept:
                self._attach(project, unit, shared=not _is_foremost(unit, kept))

    def _beats_rivals(self, project: Project, unit: Unit, programs: list[Project], exact: bool) -> bool:
        """Of the programs that fit a unit, those with its own name win, or else the one with a Dockerfile."""
        if not project.has_code or not programs:
            return True
        if not exact:
            return [project] == ([one for one in programs if one.dockerfile] or programs)
        name = squashed(unit.name)
        namesakes = [one for one in programs if name in map(squashed, self._project_names(one))]
        return project in (namesakes or programs)

    def _could_be(self, project: Project, unit: Unit, exact: bool) -> bool:
        if not project.has_code:
            return True
        if unit.has_code:
            return exact and any(squashed(name) == squashed(unit.name) for name in project.application_names)
        if project.folder in self._holding and not (project.dockerfile or project.has_main):
            return False
        # A stock database or broker is not the code that happens to be named after it.
        products = self._conventions.kinds_of(unit.images[:1], ())
        own = self._conventions.kinds_of([], project.packages)
        return not products or bool(products.keys() & own.keys()) or (exact and project.runs)

    def _by_port(self) -> None:
        listeners: dict[int, list[Unit]] = defaultdict(list)
        for unit in (one for one in self.units if not one.has_code):
            for port in unit.ports:
                listeners[port].append(unit)
        free = [project for project in self._free() if project.runs and project.has_code]
        uses = Counter(port for project in free for port in project.ports)
        for project in free:
            # 80 and 8080 are everyone's.
            for port in (
                port for port in sorted(project.ports - {80, 8080}) if uses[port] == 1 == len(listeners[port])
            ):
                if project not in self._taken and self._could_be(project, listeners[port][0], exact=False):
                    self._attach(project, listeners[port][0])

    def _add_unmatched_programs(self) -> None:
        by_name = {squashed(unit.name): unit for unit in self.units if unit.name == unit.end.key}
        owned = {folder for unit in self.units for folder in unit.folders} - set(self._tree.roots)
        programs = [one for one in self._free() if one.runs]
        proper = [one for one in programs if not (self._is_aside(one) or self._is_base_image(one))]
        for project in proper if proper or self.units else programs:
            is_deployed = bool(project.dockerfile or project.application_names)
            is_part = not owned.isdisjoint(upwards(project.folder))
            if (is_part and not is_deployed) or (
                project.folder in self._holding and not (project.application_names or project.has_main)
            ):
                continue
            name = self._project_names(project)[0]
            if (unit := by_name.get(squashed(name))) and unit.has_code and not project.application_names:
                name = posixpath.relpath(project.folder, self._tree.root_of(project.folder))
            if (unit := by_name.get(squashed(name))) is None:
                unit = by_name[squashed(name)] = Unit(
                    [Definition(name, Platform.CODE, project.place, "code")]
                )
                self.units.append(unit)
            self._attach(project, unit)

    def _is_aside(self, project: Project) -> bool:
        return bool(_ASIDE.match(project.folder.removeprefix(self._tree.root_of(project.folder) or "")))

    def _is_base_image(self, project: Project) -> bool:
        """Where files deploy the services, a Dockerfile that they leave out, with no code or port, is a tool."""
        is_product = self._conventions.kinds_of(project.base_images, ())
        is_bare = not (project.has_code or project.exposed_ports or self._holds_code(project.folder))
        return bool(self._deployed) and is_bare and not is_product

    def _by_folder_name(self) -> None:
        """A unit with no code of its own takes the folders that are called what it is."""
        owned = {folder for unit in self.units for folder in unit.folders if folder not in self._tree.roots}
        owned |= {
            project.folder for project in self._projects.values() if project.folder not in self._holding
        }
        owned -= set(self._tree.roots)
        shared = Counter(folder for unit in self.units for folder in unit.folders)
        named: dict[str, list[str]] = defaultdict(list)
        for folder in sorted(self._tree.folders - set(self._tree.roots)):
            root = self._tree.root_of(folder) or ""
            is_in_one_program = shared[root] == 1 and root not in self._holding and self._has_code(root)
            depth = folder[len(root) :].count("/")
            if depth <= (1 if is_in_one_program else _DEEPEST_NAMED_FOLDER) and owned.isdisjoint(
                upwards(folder)
            ):
                named[squashed(posixpath.basename(folder))].append(folder)
        for unit in self.units:
            is_shared = all(shared[folder] > 1 for folder in unit.folders)
            if is_shared or not unit.has_code or any(one.place.path.endswith(".go") for one in unit.projects):
                is_product = not unit.projects and self._conventions.kinds_of(unit.products, ())
                unit.folders += [
                    folder
                    for folder in named.get(squashed(unit.name), ())
                    # Code in a folder called `redis` is a client of it.
                    if folder not in self._holding and not (is_product and self._holds_code(folder))
                ]

    def _holds_code(self, folder: str) -> bool:
        return any(map(tokens_for, self._tree.under(folder)))

    def _free(self) -> list[Project]:
        return [project for project in self._projects.values() if project not in self._taken]

    def _project_names(self, project: Project) -> list[str]:
        """The likeliest first. The top folder is called whatever its clone was, so that comes last."""
        folder, built = (
            [posixpath.basename(project.folder)],
            [name.rpartition("/")[2] for name in project.names],
        )
        others = [*built, *folder] if project.folder in self._tree.roots else [*folder, *built]
        return list(dict.fromkeys(filter(None, [*project.application_names, *others]))) or ["app"]

    def _attach(self, project: Project, unit: Unit, shared: bool = False) -> None:
        self._taken.add(project)
        unit.projects.append(project)
        unit.folders += [project.folder] * (project.folder not in unit.folders)
        unit.clues.ports |= project.ports or project.exposed_ports
        if not shared:
            names = self._project_names(project)
            hidden = [names.pop()] if project.folder in self._tree.roots and len(names) > 1 else []
            # A name that was copied along with another service's settings stays that service's.
            others = self._deployed - {name.lower() for name in unit.names}
            names = [name for name in names if name.lower() not in others] or [unit.name]
            unit.definitions.append(
                Definition(
                    names[0],
                    Platform.CODE,
                    project.place,
                    "code",
                    unit.end.key,
                    aliases=names[1:],
                    hosts=hidden,
                )
            )
        if not project.has_code and project.dockerfile:
            self._attach_copied_code(project, unit)

    def _attach_copied_code(self, project: Project, unit: Unit) -> None:
        """A Dockerfile that is kept apart from its program copies that program's folder or its build."""
        root = self._tree.root_of(project.folder) or ""
        copied = (resolved(base, path) for path in project.copies for base in (project.folder, root))
        found = {next((one for one in upwards(path) if self._has_code(one)), None) for path in copied}
        programs = [
            self._projects[one] for one in found if one and self._runs(one) and one not in self._holding
        ]
        if len(programs) == 1 and programs[0] not in self._taken and programs[0].folder != root:
            self._attach(programs[0], unit)


def _is_foremost(unit: Unit, sharers: list[Unit]) -> bool:
    """Whether a program's names mean this one of those that run it: `cart` beside `cart-2`, or the one that listens."""
    others = [one for one in sharers if one.name != unit.name]
    is_only_listener = bool(_stated_ports(unit)) and not any(map(_stated_ports, others))
    return is_only_listener or all(one.name.startswith(unit.name) for one in others)


def _stated_ports(unit: Unit) -> set[int]:
    return {port for one in unit.definitions for port in one.ports}


def _unit_names(unit: Unit) -> list[str]:
    own_images = (image for one in unit.definitions for image in one.images[:1])
    return [*unit.names, *filter(None, map(image_name, own_images))]


def _whole(name: str) -> list[str]:
    return [squashed(name)]


def _without_role(name: str) -> list[str]:
    return [without_role(name)]


def _endings_without_role(name: str) -> list[str]:
    return [without_role(ending) for ending in endings(name)]
