"""Joins what a bill of materials or a lock file describes to the services that ship it."""

from __future__ import annotations

import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from hopline.core.batches import FROM, TO, UNDECLARED, Edge, EdgeBatch, End, Origin, Source
from hopline.core.names import aliases_in, fold
from hopline.sources.already_loaded import nodes_in
from hopline.sources.discovery.ownership import upwards
from hopline.sources.file import Load
from hopline.sources.packages.bill import PROJECTS
from hopline.sources.vocabulary import ALIASES, IMAGES, INFERRED, LOCK_FILE, PATHS, SERVICE, SHIPS, VIA


@dataclass(eq=False)
class DescribedProject:
    """What a file describes, and the clues to whose it is."""

    source: str
    tops: list[list[str]]
    """The label and key of its root, or of each package that nothing pulls in where it has none."""
    file: str
    line: int | None = None
    folder: str | None = None
    """From the base of the load."""
    is_locked: bool = False
    """A lock file lies in its project's folder, where a bill of materials may lie anywhere."""
    covers: str | None = None
    """The pattern of source files by which a service in a folder below is built from this project too."""
    names: list[str] = field(default_factory=list)
    images: list[str] = field(default_factory=list)


class ServiceMatch(NamedTuple):
    service: str
    via: str


_OTHER_TAG = "image, with another tag"


class _Image(NamedTuple):
    repository: str
    tag: str

    @staticmethod
    def of(text: str) -> _Image:
        name = re.sub(r"\$\{[^}]*\}", "", text.lower()).partition("@")[0]
        folder, slash, last = name.rpartition("/")
        last, _, tag = last.partition(":")
        return _Image(f"/{folder}{slash}{last}".replace("//", "/"), tag)

    def is_like(self, other: _Image) -> bool:
        """Either may leave out the registry."""
        return self.repository.endswith(other.repository) or other.repository.endswith(self.repository)


class Services:
    """The services of a graph, by each thing that a project may know of them."""

    def __init__(self, load: Load, sources: Sequence[Source]) -> None:
        self._base, self._renamed = load.base, load.options.aliases
        self._by_name: dict[str, set[str]] = defaultdict(set)
        self._by_alias: dict[str, set[str]] = defaultdict(set)
        self._by_path: dict[str, set[str]] = defaultdict(set)
        self._images: set[tuple[_Image, str]] = set()
        self._tops: set[str] = set()
        self._top_of: dict[str, str] = {}
        for source in sources:
            self._add(source)
        self._located = {
            key for path, keys in self._by_path.items() if (self._base / path).is_dir() for key in keys
        }

    def _add(self, source: Source) -> None:
        root = str(source.details.get("root", "."))
        self._tops.add(root)
        # A table of edges declares nothing, and may be all that says what the services are.
        for batch in source.batches if source.format == "edges" else ():
            if isinstance(batch, EdgeBatch):
                for label, column in ((batch.source_label, FROM), (batch.target_label, TO)):
                    for key in batch.table[column].unique().to_pylist() if label == SERVICE else ():
                        self._by_name[fold(key)].add(key)
        for node in nodes_in(source, [SERVICE]):
            said = node.properties
            if said.get(UNDECLARED):
                continue
            for name in filter(None, (node.key, node.name)):
                self._by_name[fold(name)].add(node.key)
            for alias in aliases_in(said.get(ALIASES)):
                self._by_alias[fold(alias)].add(node.key)
            for path in aliases_in(said.get(PATHS)):
                self._by_path[posixpath.normpath(posixpath.join(root, path))].add(node.key)
                self._top_of[node.key] = root
            images = (*aliases_in(said.get(IMAGES)), *aliases_in(said.get("image")))
            self._images.update((_Image.of(image), node.key) for image in images)

    @property
    def keys(self) -> set[str]:
        return {key for keys in self._by_name.values() for key in keys}

    def ships_edges(self, project: DescribedProject, matches: Sequence[ServiceMatch]) -> Iterator[Edge]:
        origin = Origin(project.file, project.line)
        for service, via in dict(matches).items():
            said: dict[str, Any] = {INFERRED: True, VIA: via}
            if project.is_locked and via == "folder":
                path = os.path.relpath(self._base / project.source, self._base / self._top_of[service])
                said[LOCK_FILE] = Path(path).as_posix()
            for label, key in project.tops:
                yield Edge(End(SERVICE, service), SHIPS, End(label, key), said, origin)

    def shipping(self, projects: Sequence[DescribedProject]) -> dict[DescribedProject, list[ServiceMatch]]:
        covering = {project.folder for project in projects if project.covers}
        found = {project: next(filter(None, self._matches(project, covering)), []) for project in projects}
        # Of the bills for several tags of an image, a service ships the one for its own tag.
        exact = {match.service for matches in found.values() for match in matches if match.via == "image"}
        return {
            project: sorted(one for one in matches if one.via != _OTHER_TAG or one.service not in exact)
            for project, matches in found.items()
        }

    def _matches(self, project: DescribedProject, covering: set[str | None]) -> Iterator[list[ServiceMatch]]:
        """By each clue, the surest first."""
        if project.is_locked:
            yield [*self._at_folder(project), *self._below_folder(project, covering)]
        yield self._by_image(project)
        for name in (fold(self._renamed.get(name, name)) for name in project.names):
            keys = self._by_name.get(name) or self._by_alias.get(name, set())
            # A service whose code is known to be elsewhere is only a namesake of a lock file's project.
            yield [
                ServiceMatch(key, "name") for key in keys if not (project.is_locked and key in self._located)
            ]
        if not project.is_locked:
            yield self._at_folder(project)

    def _by_image(self, project: DescribedProject) -> list[ServiceMatch]:
        alike = [
            (key, image.tag == own.tag or not own.tag)
            for own in map(_Image.of, project.images)
            for image, key in self._images
            if image.is_like(own) and own.repository != "/" != image.repository
        ]
        exact = {ServiceMatch(key, "image") for key, is_same_tag in alike if is_same_tag}
        return list(exact or {ServiceMatch(key, _OTHER_TAG) for key, _ in alike})

    def _at_folder(self, project: DescribedProject) -> list[ServiceMatch]:
        if project.folder is None:
            return []
        for path in _upwards(project.folder):
            # A service that is built from the top of a repository doesn't ship every project in it.
            if path in self._tops and path != project.folder and project.is_locked:
                break
            if path in self._by_path:
                return [ServiceMatch(key, "folder") for key in self._by_path[path]]
        return []

    def _below_folder(self, project: DescribedProject, covering: set[str | None]) -> list[ServiceMatch]:
        if not project.covers or project.folder is None:
            return []
        return [
            ServiceMatch(key, "folder")
            for path, keys in self._by_path.items()
            if path != project.folder
            and next((one for one in _upwards(path) if one in covering), None) == project.folder
            and any((self._base / path).glob(project.covers))
            for key in keys
        ]


def _upwards(path: str) -> Iterator[str]:
    """What lies outside the base of the load has an absolute path, and is not below `.`."""
    return (one for one in upwards(path) if one != "." or not Path(path).is_absolute())


def projects_in(source: Source) -> list[DescribedProject]:
    return [DescribedProject(source.name, **clues) for clues in source.details.get(PROJECTS, ())]
