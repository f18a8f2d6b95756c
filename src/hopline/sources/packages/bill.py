"""What one bill of materials or lock file says, gathered in the same way whatever its format."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from hopline.core.batches import Edge, End, Node, Source
from hopline.core.phrases import counted
from hopline.sources.file import File
from hopline.sources.packages.distributions import RELEASE
from hopline.sources.packages.package_urls import parsed
from hopline.sources.vocabulary import (
    DEPENDS_ON,
    DEVELOPMENT,
    PACKAGE,
    SERVICE,
    SHIPS,
    present,
    with_undeclared,
)

LOCK_FILES = {
    "package-lock": "package-lock.json",
    "pnpm-lock": "pnpm-lock.yaml",
    "yarn-lock": "yarn.lock",
    "uv-lock": "uv.lock",
    "poetry-lock": "poetry.lock",
    "cargo-lock": "Cargo.lock",
    "go-mod": "go.mod",
}
"""Each format's file name."""
BILL_FORMATS = frozenset({"cyclonedx", "spdx", *LOCK_FILES})

PROJECTS = "projects"
"""In a source's details, what it describes. Each may be joined to a service."""
DOCUMENTS = "documents"
"""In a source's details until the load ends: by the id of each of its documents, what others may link to."""
LINKS = "links"
"""In a source's details, the elements of other documents that it refers to and that aren't loaded yet."""

_WORDS_FOR_A_BILL = re.compile(r"(?i)([._-]?\b(s?bom|cdx|cyclonedx|spdx))+$|^s?bom[._-]")


def package_key(purl: str | None, name: str, version: str | None) -> str:
    """Its canonical package URL, or else `name@version`."""
    return str(parsed(purl) or purl) if purl else "@".join(filter(None, [name, version]))


class Bill:
    def __init__(self, file: File) -> None:
        self.file = file
        self.nodes: list[Node] = []
        self.other_edges: list[Edge] = []
        self.for_development: set[End] = set()
        """The packages that the file marks as not shipped."""
        self.projects: list[dict[str, Any]] = []
        self.links: list[str] = []
        self.document: dict[str, dict[str, Any]] = {}
        self._needs: dict[tuple[End, End], Edge] = {}

    def add(self, node: Node) -> End:
        self.nodes.append(node)
        return node.end

    def need(
        self, source: End, target: End, line: int | None, *, development: bool = False, **said: Any
    ) -> None:
        """Of two statements about one pair the first is kept, unless only the second one ships."""
        earlier = self._needs.get((source, target))
        if source != target and (earlier is None or (DEVELOPMENT in earlier.properties and not development)):
            properties = present(development=development or None, **said)
            self._needs[source, target] = Edge(source, DEPENDS_ON, target, properties, self.file.origin(line))

    def link(self, document: str, element: str) -> End:
        """An element of another document. It stands in until that one is loaded."""
        self.links.append(f"{document}#{element}")
        return End(PACKAGE, self.links[-1])

    def offer(self, document: str, elements: dict[str, End], root: End | None) -> None:
        """Lets other documents link to this one's elements."""
        self.document = {document: {"elements": elements, "root": root}}

    def describe(self, tops: Iterable[End], line: int | None = None, **clues: Any) -> None:
        """Notes something that a service may ship. The `clues` are those of `service_join.Project`."""
        if ends := [list(end) for end in tops if end.label != SERVICE]:
            self.projects.append(present(tops=ends, file=self.file.origin().file, line=line, **clues))

    def unreached(self, roots: Sequence[End], among: Iterable[End] | None = None) -> list[End]:
        """The fewest packages from which all can be reached that the roots don't lead to."""
        import rustworkx

        wanted = [node.end for node in self.nodes if node.label == PACKAGE] if among is None else list(among)
        ends = list(dict.fromkeys([*roots, *wanted, *(end for pair in self._needs for end in pair)]))
        place = {end: at for at, end in enumerate(ends)}
        graph: rustworkx.PyDiGraph[End, None] = rustworkx.PyDiGraph()
        graph.add_nodes_from(ends)
        graph.add_edges_from_no_data([(place[source], place[target]) for source, target in self._needs])
        groups = rustworkx.strongly_connected_components(graph)
        group_of = {ends[at]: number for number, group in enumerate(groups) for at in group}
        entered = {group_of[target] for source, target in self._needs if group_of[source] != group_of[target]}
        entered.update(group_of[root] for root in roots)
        tops: dict[int, End] = {}
        for end in wanted:
            if group_of[end] not in entered:
                tops.setdefault(group_of[end], end)
        return list(tops.values())

    def hang_from(self, root: End, tops: Sequence[End], line: int | None, *, needed: bool) -> None:
        """A file lists what its root contains, whether or not it says what pulls each part in."""
        for top in tops:
            if needed:
                self.need(root, top, line, via="contains")
            else:
                edge = Edge(root, SHIPS, top, {"via": "contains"}, self.file.origin(line))
                self.other_edges.append(edge)
        if tops:
            name = next((node.name for node in self.nodes if node.end == root), None) or root.key
            self.file.assume(
                f"{name} contains the {counted(len(tops), 'package')} that nothing else in it pulls in"
            )

    def edges(self) -> list[Edge]:
        releases = {node.end: node.properties[RELEASE] for node in self.nodes if RELEASE in node.properties}

        def marked(edge: Edge) -> Edge:
            if edge.target in releases:
                edge = replace(edge, properties={**edge.properties, RELEASE: releases[edge.target]})
            starts_development = (
                edge.target in self.for_development and edge.source not in self.for_development
            )
            if starts_development and edge.type in (DEPENDS_ON, SHIPS):
                return replace(edge, properties={**edge.properties, DEVELOPMENT: True})
            return edge

        return [marked(edge) for edge in (*self._needs.values(), *self.other_edges)]


def source_of(file: File, bills: Sequence[Bill], **details: Any) -> Source:
    nodes = [node for bill in bills for node in bill.nodes]
    # Two statements about one advisory may differ only in the versions that they hold for.
    by_content: dict[object, Edge] = {}
    for edge in (edge for bill in bills for edge in bill.edges()):
        by_content.setdefault((edge.source, edge.type, edge.target, str(edge.properties)), edge)
    edges = list(by_content.values())
    file.load.references.update(edge.target for edge in edges)
    details |= {PROJECTS: [project for bill in bills for project in bill.projects]}
    details |= present(**{LINKS: sorted({link for bill in bills for link in bill.links})})
    if documents := {name: document for bill in bills for name, document in bill.document.items()}:
        details[DOCUMENTS] = documents
    return file.source(with_undeclared(nodes, edges), **details)


def note_repeats(file: File, packages: Sequence[End], noun: str) -> None:
    if repeats := len(packages) - len(set(packages)):
        file.assume(f"{counted(repeats, noun)} with the same package URL as another merged with it")


def folder_of(file: File, below: str = ".") -> str | None:
    """A folder beside the file, from the base of the load. What came from a URL or a pipe lies in none."""
    if file.path in file.load.names:
        return None
    return posixpath.normpath(posixpath.join(posixpath.dirname(file.name), below))


def describe_bill(
    bill: Bill, tops: Sequence[End], root: Node | None, line: int | None, title: str = ""
) -> None:
    """Notes all that a bill of materials says of whose it is: its subject's image and name, and its own place."""
    url = parsed(root.key) if root else None
    subject = root.name or "" if root else title
    images = [subject]
    if url and url.type == "docker":
        images.append(
            ":".join(filter(None, ["/".join(filter(None, [url.namespace, url.name])), url.version]))
        )
    if root and (version := root.properties.get("version")) and ":" not in subject + version:
        images[0] = f"{subject}:{version}"
    last = re.split("[:@]", subject.rstrip("/").rpartition("/")[2])[0]
    stem = _WORDS_FOR_A_BILL.sub("", bill.file.stem)
    names = [name for name in dict.fromkeys([subject, last, title, stem]) if name.strip("./")]
    bill.describe(tops, line, folder=folder_of(bill.file), names=names, images=images if subject else [])
