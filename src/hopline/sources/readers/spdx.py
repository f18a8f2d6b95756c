"""SPDX 2 JSON. Every relationship that means "needs" becomes DEPENDS_ON, whichever way it was written."""

from __future__ import annotations

from collections.abc import Iterator

from pydantic import Field

from hopline.core.batches import Edge, End, Node, Source
from hopline.core.wording import counted
from hopline.sources import vocabulary as words
from hopline.sources.file import File
from hopline.sources.format import Format
from hopline.sources.shapes import Incidental, Name, Shape
from hopline.sources.vocabulary import DEPENDS_ON, PACKAGE, present

_NEEDS = frozenset(
    {"DEPENDS_ON", "CONTAINS", "STATIC_LINK", "DYNAMIC_LINK", "HAS_PREREQUISITE", "GENERATED_FROM"}
)
_NEEDED_BY = frozenset({"CONTAINED_BY", "PREREQUISITE_FOR", "OPTIONAL_COMPONENT_OF", "GENERATES"})
_NO_VALUE = ("NOASSERTION", "NONE", "")


class _ExternalReference(Shape):
    reference_type: str = ""
    reference_locator: str = ""


class _Package(Shape):
    id: Name = Field(alias="SPDXID")
    name: str = ""
    version_info: str = ""
    primary_package_purpose: Incidental[str] = ""
    supplier: Incidental[str] = ""
    license_concluded: Incidental[str] = ""
    license_declared: Incidental[str] = ""
    external_refs: list[_ExternalReference] = []
    has_files: list[str] = []


class _File(Shape):
    id: Name = Field(alias="SPDXID")
    file_name: str = ""


class _Relationship(Shape):
    spdx_element_id: str
    relationship_type: Name
    related_spdx_element: str


class _OtherDocument(Shape):
    external_document_id: str
    spdx_document: str


class _Bom(Shape):
    id: str = Field("SPDXRef-DOCUMENT", alias="SPDXID")
    spdx_version: str
    name: str = ""
    document_namespace: str = ""
    external_document_refs: list[_OtherDocument] = []
    packages: list[_Package] = []
    files: list[_File] = []
    relationships: list[_Relationship] = []


Elements = dict[str, Node]


def read_together(files: list[File]) -> Iterator[Source]:
    """One document may refer to the elements of another."""
    parsed = {file: [document.parse(_Bom) for document in file.documents()] for file in files}
    by_file = {file: [(bom, _elements(file, bom)) for bom in boms] for file, boms in parsed.items()}
    by_namespace = {bom.document_namespace: elements for boms in by_file.values() for bom, elements in boms}
    for file, boms in by_file.items():
        edges = words.distinct(edge for bom, own in boms for edge in _edges(bom, own, by_namespace))
        touched = {end for edge in edges for end in (edge.source, edge.target)}
        file.load.references.update(end for edge in edges for end in (edge.source, edge.target))
        nodes = [node for _, own in boms for node in own.values()]
        kept = [node for node in nodes if node.label == PACKAGE or node.end in touched]
        if len(kept) < len(nodes):
            file.skip(f"{counted(len(nodes) - len(kept), 'listed file')} that no relationship mentions")
        if repeats := len(kept) - len({node.end for node in kept}):
            file.assume(f"{counted(repeats, 'package')} with the same package URL as another merged with it")
        yield file.source(words.with_undeclared(kept, edges))


def _elements(file: File, bom: _Bom) -> Elements:
    scope = bom.name if bom.name.strip("./") else file.name
    files = {
        one.id: Node("File", f"{scope}:{one.file_name or one.id}", one.file_name or one.id)
        for one in bom.files
    }
    return files | {package.id: _package(package, scope) for package in bom.packages}


def _package(package: _Package, scope: str) -> Node:
    def known(*texts: str) -> str | None:
        return next((text for text in texts if text not in _NO_VALUE), None)

    purl = known(*(one.reference_locator for one in package.external_refs if one.reference_type == "purl"))
    version, licence = known(package.version_info), known(package.license_concluded, package.license_declared)
    key = purl or "@".join(filter(None, [package.name or package.id, version]))
    if package.primary_package_purpose in ("APPLICATION", "FILE") and not (purl or version) and key != scope:
        key = f"{scope}:{key}"  # Such as a go.mod, which is another in every project.
    properties = present(
        version=version, purl=purl, supplier=known(package.supplier), licenses=licence and [licence]
    )
    return Node(PACKAGE, key, package.name or None, properties)


def _edges(bom: _Bom, own: Elements, by_namespace: dict[str, Elements]) -> Iterator[Edge]:
    others = {one.external_document_id: one.spdx_document for one in bom.external_document_refs}

    def end(id_: str) -> End:
        document, _, element = id_.partition(":")
        found = own.get(id_) or by_namespace.get(others.get(document, "?"), {}).get(element)
        return found.end if found else End(PACKAGE, id_)

    stated = [
        (one.spdx_element_id, one.relationship_type, one.related_spdx_element) for one in bom.relationships
    ]
    stated += [(package.id, "CONTAINS", id_) for package in bom.packages for id_ in package.has_files]
    for source, relationship, target in stated:
        type_ = relationship.upper().replace("-", "_")
        if type_.startswith("DESCRIBE") or {source, target} & {bom.id, *_NO_VALUE}:
            continue
        if type_ in _NEEDED_BY or type_.endswith(("DEPENDENCY_OF", "TOOL_OF")):
            source, target = target, source
        elif type_ not in _NEEDS:
            yield Edge(end(source), type_, end(target))
            continue
        via = None if type_ in ("DEPENDS_ON", "DEPENDENCY_OF") else type_.lower()
        yield Edge(end(source), DEPENDS_ON, end(target), present(via=via))


FORMATS = (
    Format(
        "spdx",
        title="SPDX",
        read_together=read_together,
        is_document=lambda document, _: "spdxVersion" in document,
        marker="spdxVersion",
        pack="ops",
        whole=True,
    ),
)
