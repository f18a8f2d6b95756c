"""CycloneDX JSON. A package's key is its package URL, so that bills of materials join."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from pydantic import Field

from hopline.core.batches import Edge, End, Node, Source
from hopline.core.wording import counted
from hopline.sources import vocabulary as words
from hopline.sources.file import File
from hopline.sources.format import Format
from hopline.sources.shapes import Incidental, Shape
from hopline.sources.vocabulary import DEPENDS_ON, PACKAGE, SERVICE, present


class _Licence(Shape):
    id: str | None = None
    name: str | None = None


class _Choice(Shape):
    license: _Licence = _Licence()
    expression: str | None = None


class _Part(Shape):
    """A component or a service."""

    ref: str | None = Field(None, alias="bom-ref")
    name: str = ""
    group: str | None = None
    version: str | None = None
    type: str | None = None
    scope: str | None = None
    purl: str | None = None
    licenses: Incidental[list[_Choice]] = []
    components: list[_Part] = []
    services: list[_Part] = []


class _Holder(Shape):
    components: list[_Part] = []


class _Metadata(Shape):
    component: _Part | None = None
    tools: Incidental[_Holder] = _Holder()


class _Dependency(Shape):
    ref: str
    depends_on: list[str] = []


class _Bom(Shape):
    metadata: _Metadata = _Metadata()
    components: list[_Part] = []
    services: list[_Part] = []
    dependencies: list[_Dependency] = []
    formulation: Incidental[list[_Holder]] = []

    def build_tools(self) -> list[_Part]:
        """What built the software is no part of it, unless the dependencies mention it."""
        mentioned = {ref for one in self.dependencies for ref in (one.ref, *one.depends_on)}
        holders = (self.metadata.tools, *self.formulation)
        return [part for holder in holders for part in holder.components if part.ref in mentioned]


Placed = tuple[str, _Part, _Part | None]
"""A label, a part, and the part that it is nested in."""


def read(file: File) -> Source:
    nodes: list[Node] = []
    edges: list[Edge] = []
    for document in file.documents():
        _add(file, document.parse(_Bom), nodes, edges)
    if repeats := len(nodes) - len({node.end for node in nodes}):
        file.assume(f"{counted(repeats, 'component')} with the same package URL as another merged with it")
    return file.source(words.with_undeclared(nodes, words.distinct(edges)))


def _add(file: File, bom: _Bom, nodes: list[Node], edges: list[Edge]) -> None:
    root = bom.metadata.component
    parts = list(_flat([*filter(None, [root]), *bom.components, *bom.build_tools()], bom.services, None))
    if root:
        file.assume(f"{root.name}, which the file describes, is a node beside its components")
    service_names = Counter(part.name for label, part, _ in parts if label == SERVICE)
    made = {id(part): _node(label, part, service_names[part.name] > 1) for label, part, _ in parts}
    scope = root.name if root and root.name.strip("./") else file.name
    for _, part, _ in parts:
        if part.type in ("application", "file") and not (part.purl or part.version) and part.name != scope:
            # Such as the go.mod that packages hang from, which is another in every project.
            made[id(part)] = replace(node := made[id(part)], key=f"{scope}:{node.key}")
    ends = {
        name: made[id(part)].end
        for field in ("purl", "ref")
        for _, part, _ in parts
        if (name := getattr(part, field))
    }
    declared = [
        Edge(ends.get(one.ref, End(PACKAGE, one.ref)), DEPENDS_ON, ends.get(other, End(PACKAGE, other)))
        for one in bom.dependencies
        for other in one.depends_on
    ]
    file.load.references.update(edge.target for edge in declared)
    # Nesting can mirror folders on disk, so it counts only where nothing else says what pulls a part in.
    needed = {edge.target for edge in declared}
    edges += declared + [
        Edge(made[id(parent)].end, DEPENDS_ON, made[id(part)].end, {"via": "contains"})
        for _, part, parent in parts
        if parent and made[id(part)].end not in needed
    ]
    nodes += made.values()


def _flat(components: Sequence[_Part], services: Sequence[_Part], parent: _Part | None) -> Iterator[Placed]:
    for label, parts in ((PACKAGE, components), (SERVICE, services)):
        for part in parts:
            yield "File" if part.type == "file" else label, part, parent
            yield from _flat(part.components, part.services, part)


def _node(label: str, part: _Part, name_is_shared: bool) -> Node:
    name = f"{part.group}/{part.name}" if (part.group or "").startswith("@") else part.name
    if label == SERVICE:
        key = (part.ref if name_is_shared else None) or part.name
    else:
        key = part.purl or "@".join(
            filter(None, ["/".join(filter(None, [part.group, part.name])), part.version])
        )
    licences = [
        text for one in part.licenses if (text := one.expression or one.license.id or one.license.name)
    ]
    properties = present(
        version=part.version,
        group=part.group,
        type=part.type,
        scope=part.scope,
        purl=part.purl,
        licenses=licences,
    )
    return Node(label, key or part.ref or "unnamed", name or None, properties)


FORMATS = (
    Format(
        "cyclonedx",
        title="CycloneDX",
        read=read,
        is_document=lambda document, _: document.get("bomFormat") == "CycloneDX",
        marker="bomFormat",
        pack="ops",
        whole=True,
    ),
)
