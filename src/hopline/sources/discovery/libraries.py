"""Shared code: which projects each unit is built from."""

from __future__ import annotations

import posixpath
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from hopline.core.batches import End
from hopline.sources.discovery.build_files import Project
from hopline.sources.discovery.findings import Clues, Link, Place
from hopline.sources.discovery.ownership import is_inside, upwards
from hopline.sources.discovery.spellings import squashed
from hopline.sources.discovery.tree import Tree, resolved
from hopline.sources.discovery.units import Unit
from hopline.sources.vocabulary import BUILT_FROM, LIBRARY, VIA


@dataclass(eq=False)
class Library:
    """A folder of code that doesn't run by itself."""

    key: str
    folder: str
    users: list[Unit] = field(default_factory=list)
    """The units that are built from it, directly or not."""
    packages: dict[str, Place] = field(default_factory=dict)
    clues: Clues = field(default_factory=Clues)

    @property
    def end(self) -> End:
        return End(LIBRARY, self.key)


class Builds:
    """Follows the references in build files from each unit's projects."""

    def __init__(self, units: list[Unit], projects: dict[str, Project], tree: Tree) -> None:
        self.libraries: dict[str, Library] = {}
        """By folder."""
        self.links: list[Link] = []
        self._projects, self._tree = projects, tree
        self._units: dict[str, list[Unit]] = defaultdict(list)
        self._named: dict[str, list[Project]] = defaultdict(list)
        self._keys: set[str] = set()
        for project in projects.values():
            for name in project.names:
                self._named[squashed(name)].append(project)
        for unit in units:
            for folder in unit.folders:
                self._units[folder].append(unit)
        for unit in units:
            for project in unit.projects:
                self._follow(unit, unit.end, project, {project.folder})

    def inherited(self, project: Project) -> Iterator[Project]:
        """The project, and those whose libraries it gets: its Maven parents and the Gradle builds above it."""
        seen = [project]
        while (parent := self._nearest(seen[-1].parent or "", seen[-1])) and parent not in seen:
            seen.append(parent)
        above = (self._projects.get(folder) for folder in list(upwards(project.folder))[1:])
        yield from (*seen, *(one for one in above if one and one.passes_down))

    def _follow(self, unit: Unit, source: End, project: Project, seen: set[str]) -> None:
        for folder, via, place in self._needs(project):
            if unit in self._units.get(folder, ()) or folder == project.folder:
                continue
            if folder in self._units:
                targets = [other.end for other in self._units[folder]] * (folder not in self._tree.roots)
            else:
                library = self._library(folder)
                targets = [library.end]
                if folder not in seen:
                    seen.add(folder)
                    library.users.append(unit)
                    if folder in self._projects:
                        self._follow(unit, library.end, self._projects[folder], seen)
            self.links += (Link(source, target, place, {VIA: via}, type=BUILT_FROM) for target in targets)

    def _needs(self, project: Project) -> Iterator[tuple[str, str, Place]]:
        for one in self.inherited(project):
            for name, place in one.packages.items():
                # Only these refer to a neighbour by name alone. Elsewhere a namesake is a published package.
                by_name = not place.path.endswith((".txt", "proj", "Gemfile"))
                other = self._nearest(name, project) if by_name else None
                if other and one.ecosystems[place.path] in other.ecosystems.values():
                    yield other.folder, posixpath.basename(place.path), place
        for folder, place in project.folders.items():
            if folder in self._tree.folders:
                yield folder, posixpath.basename(place.path), place
        root = self._tree.root_of(project.folder) or ""
        for copied, place in project.copies.items():
            shared = self._copied_folder(copied, project, root)
            if shared and not is_inside(project.folder, shared):
                yield shared, "COPY", place

    def _copied_folder(self, copied: str, project: Project, root: str) -> str | None:
        """The shared folder that a Dockerfile copies from, when it is built from a folder above its own."""
        for context in (folder for folder in upwards(project.folder) if is_inside(folder, root)):
            path = resolved(context, copied.lstrip("/"))
            if path in self._tree or path in self._tree.folders:
                folder = path if path in self._tree.folders else posixpath.dirname(path)
                owner = next(
                    (one for one in upwards(folder) if one in self._projects or one in self._units), root
                )
                # Copying a neighbour's build file only lets a workspace be installed.
                is_neighbours = owner in self._units and not is_inside(project.folder, owner)
                if is_inside(folder, project.folder) or is_neighbours:
                    return None
                return folder if is_inside(project.folder, owner) else owner
        return None

    def _nearest(self, name: str, to: Project) -> Project | None:
        named = [one for one in self._named.get(squashed(name), ()) if one is not to]
        return max(named, key=lambda one: len(posixpath.commonpath([one.folder, to.folder])), default=None)

    def _library(self, folder: str) -> Library:
        if folder not in self.libraries:
            root = self._tree.root_of(folder)
            names = self._projects[folder].names if folder == root and folder in self._projects else []
            key = posixpath.basename(names[0] if names else folder)
            key = posixpath.relpath(folder, root) if key in self._keys else key
            self._keys.add(key)
            packages = self._projects[folder].packages if folder in self._projects else {}
            self.libraries[folder] = Library(key, folder, packages=packages)
        return self.libraries[folder]
