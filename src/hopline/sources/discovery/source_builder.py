"""Turns units and links into sources: one for each manifest, and one for the rest of each folder."""

from __future__ import annotations

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from hopline.core.batches import Edge, Node, Origin, Source
from hopline.core.names import fold
from hopline.sources.discovery.findings import Findings, Link, Place, Platform
from hopline.sources.discovery.libraries import Library
from hopline.sources.discovery.ownership import is_inside
from hopline.sources.discovery.spellings import image_name
from hopline.sources.discovery.units import Unit
from hopline.sources.file import File
from hopline.sources.vocabulary import (
    ALIASES,
    IMAGES,
    LIBRARY,
    PATHS,
    SERVICE,
    distinct,
    present,
    with_undeclared,
)


class SourceBuilder:
    def __init__(self, findings: Findings, folders: list[File], without_lines: set[str]) -> None:
        self._findings, self._folders, self._without_lines = findings, folders, without_lines
        self._nodes: dict[File | None, list[Node]] = defaultdict(list)
        self._edges: dict[File | None, list[Edge]] = defaultdict(list)
        self._first = next(iter([*folders, *findings.sources]))

    def cite(self, place: Place, file: File | None = None) -> Origin:
        carrier = self._carrier(file, place.path)
        if place.path == carrier.path.as_posix():
            path = carrier.origin().file
        else:
            path = posixpath.relpath(place.path, carrier.root.as_posix())
        return Origin(path, None if place.path in self._without_lines else place.line or None)

    def add_units(self, units: list[Unit]) -> None:
        # A name that is another unit's own, or that several go by, would only make questions ambiguous.
        own_names = {fold(name) for unit in units for name in (unit.name, unit.end.key)}
        uses = Counter(name for unit in units for name in {fold(name) for name in _every_name(unit)})
        for unit in units:
            aliases = [
                name
                for name in _every_name(unit)
                if fold(name) not in own_names
                and (uses[fold(name)] == 1 or name in {one.key for one in unit.definitions})
            ]
            paths = paths_of(unit)
            has_manifest = any(one.file for one in unit.definitions)
            for definition in unit.definitions:
                if definition.file or not has_manifest:
                    carrier = self._carrier(definition.file, definition.place.path)
                    shared = {ALIASES: aliases}
                    # A file by itself is all of its units' paths, and their `image` is nearly always all there is.
                    if not carrier.named or len(unit.images) > 1:
                        shared |= {PATHS: self._relative(paths, carrier), IMAGES: unit.images}
                    properties = definition.properties | present(**shared)
                    self._nodes[carrier].append(Node(SERVICE, unit.end.key, unit.name, properties))

    def add_libraries(self, libraries: Iterable[Library]) -> None:
        for library in libraries:
            carrier = self._carrier(None, library.folder)
            paths = self._relative([library.folder], carrier)
            self._nodes[carrier].append(Node(LIBRARY, library.key, library.key, {PATHS: paths}))

    def add_node(self, node: Node, file: File | None, path: str = "") -> None:
        self._nodes[self._carrier(file, path)].append(node)

    def add_links(self, links: Iterable[Link]) -> None:
        for link in links:
            edge = Edge(
                link.source, link.type, link.target, link.properties, self.cite(link.place, link.file)
            )
            self._edges[self._carrier(link.file, link.place.path)].append(edge)

    def sources(self) -> Iterator[Source]:
        load = self._first.load
        declared = {node.end for nodes in self._nodes.values() for node in nodes}
        for file in (*self._findings.sources, *self._folders):
            nodes, edges = self._nodes[file], distinct(self._edges[file])
            if not nodes and not edges:
                load.reading.emptied.add(file.name)
                continue
            load.references.update(edge.target for edge in edges)
            own = {node.end for node in nodes}
            facts = (
                fact
                for fact in with_undeclared(nodes, edges)
                if isinstance(fact, Edge) or fact.end in own or fact.end not in declared
            )
            names = self._findings.sources.get(file, [file.name])
            yield file.source(facts, files=names, root=load.name_of(file.root))

    def _carrier(self, file: File | None, path: str) -> File:
        """The file whose source holds a fact: the one given, or else the folder that the path is in."""
        return file or next(
            (one for one in self._folders if is_inside(path, one.root.as_posix())), self._first
        )

    def _relative(self, paths: list[str], carrier: File) -> list[str]:
        if carrier.path in carrier.load.names:
            return []
        root = carrier.root.as_posix()
        inside = (path for path in paths if is_inside(path, root))
        return sorted({path[len(root) :].lstrip("/") or "." for path in inside})


def _every_name(unit: Unit) -> list[str]:
    """People also call a service by what it runs: its image, or `eureka` for the program that is that server."""
    in_folder = (one for one in unit.definitions if not (one.file and one.file.named))
    images = (image_name(image) for one in in_folder for image in one.images[:1])
    products = (kind for kind, row in unit.kinds.items() if row.enabled_by)
    return list(dict.fromkeys(filter(None, [*unit.names, *images, *products])))


def paths_of(unit: Unit) -> list[str]:
    """Its folders, the files that it reads and those that define it."""
    defining = (one.place.path for one in unit.definitions if one.platform is not Platform.CODE)
    others = (path for one in unit.definitions for path in (*one.reads, *one.manifests))
    return list(dict.fromkeys([*unit.folders, *defining, *others]))
