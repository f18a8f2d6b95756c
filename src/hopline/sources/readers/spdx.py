"""SPDX 2 JSON. Every relationship that means "needs" becomes DEPENDS_ON, whichever way it was written."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from pydantic import Field

from hopline.core.batches import Edge, End, Node, Source
from hopline.core.phrases import counted
from hopline.files.documents import Document
from hopline.sources.file import File
from hopline.sources.packages.after_load import bill_format
from hopline.sources.packages.bill import Bill, describe_bill, note_repeats, package_key, source_of
from hopline.sources.packages.distributions import build_facts
from hopline.sources.shapes import Incidental, Name, Shape
from hopline.sources.vocabulary import PACKAGE, present, some

_NEEDS = frozenset(
    {"DEPENDS_ON", "CONTAINS", "STATIC_LINK", "DYNAMIC_LINK", "HAS_PREREQUISITE", "GENERATED_FROM"}
)
_NEEDED_FOR_DEVELOPMENT_BY = frozenset(
    {"DEV_DEPENDENCY_OF", "TEST_DEPENDENCY_OF", "BUILD_TOOL_OF", "DEV_TOOL_OF", "TEST_TOOL_OF"}
)
_NEEDED_BY = _NEEDED_FOR_DEVELOPMENT_BY | (
    {"DEPENDENCY_OF", "BUILD_DEPENDENCY_OF", "OPTIONAL_DEPENDENCY_OF", "PROVIDED_DEPENDENCY_OF"}
    | {"RUNTIME_DEPENDENCY_OF", "CONTAINED_BY", "PREREQUISITE_FOR", "OPTIONAL_COMPONENT_OF", "GENERATES"}
    | {"PACKAGE_OF"}
)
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
    source_info: Incidental[str] = ""
    license_concluded: Incidental[str] = ""
    license_declared: Incidental[str] = ""
    external_refs: list[_ExternalReference] = []
    has_files: list[str] = []


class _File(Shape):
    id: Name = Field(alias="SPDXID")
    file_name: str = ""


class _Snippet(Shape):
    id: Name = Field(alias="SPDXID")
    snippet_from_file: str = ""


class _Relationship(Shape):
    spdx_element_id: str
    relationship_type: Name
    related_spdx_element: str


class _OtherDocument(Shape):
    external_document_id: str
    spdx_document: str


class _Spdx(Shape):
    id: str = Field("SPDXRef-DOCUMENT", alias="SPDXID")
    spdx_version: str
    name: str = ""
    document_namespace: str = ""
    document_describes: list[str] = []
    external_document_refs: list[_OtherDocument] = []
    packages: list[_Package] = []
    files: list[_File] = []
    snippets: Incidental[list[_Snippet]] = []
    relationships: list[_Relationship] = []


class _Stated(NamedTuple):
    source: str
    type: str
    target: str
    line: int


def read(file: File) -> Source:
    bills = [_bill(file, document) for document in file.documents()]
    note_repeats(file, [node.end for bill in bills for node in bill.nodes], "package")
    return source_of(file, bills)


def _bill(file: File, document: Document) -> Bill:
    bom, bill = document.parse(_Spdx), Bill(file)
    own = _elements(file, bom)
    others = {one.external_document_id: one.spdx_document for one in bom.external_document_refs}
    # A snippet stands for the file that it is a part of.
    same = {one.id: one.snippet_from_file for one in bom.snippets}

    def end(id_: str) -> End:
        other, _, element = id_.partition(":")
        if node := own.get(same.get(id_, id_)):
            return node.end
        return bill.link(others[other], element) if other in others else End(PACKAGE, id_)

    described, not_needs = list(bom.document_describes), Counter[str]()
    for source, type_, target, line in _relationships(bom, document):
        if type_ in ("DESCRIBES", "DESCRIBED_BY") and bom.id in (source, target):
            described.append(target if source == bom.id else source)
        elif {source, target} & {bom.id, *_NO_VALUE}:
            continue
        elif type_ in _NEEDS | _NEEDED_BY:
            ends = (end(target), end(source)) if type_ in _NEEDED_BY else (end(source), end(target))
            via = None if type_ in ("DEPENDS_ON", "DEPENDENCY_OF") else type_.lower()
            bill.need(*ends, line, development=type_ in _NEEDED_FOR_DEVELOPMENT_BY, via=via)
        else:
            not_needs[type_] += 1
            bill.other_edges.append(Edge(end(source), type_, end(target), origin=file.origin(line)))
    if not_needs:
        kinds = some((f"{count:,} {type_}" for type_, count in not_needs.most_common()), len(not_needs))
        file.assume(f"these relationships keep their type, and are not followed as dependencies: {kinds}")

    touched = {end for edge in bill.edges() for end in (edge.source, edge.target)}
    bill.nodes = [node for node in own.values() if node.label == PACKAGE or node.end in touched]
    if unmentioned := len(own) - len(bill.nodes):
        file.skip(f"{counted(unmentioned, 'listed file')} that no relationship mentions")
    roots = [own[id_] for id_ in dict.fromkeys(described) if id_ in own and own[id_].label == PACKAGE]
    _describe(bill, roots, bom.name, document.line_of(("name",)))
    if bom.document_namespace:
        root = roots[0].end if len(roots) == 1 else None
        elements = {id_: node.end for id_, node in own.items()} | ({bom.id: root} if root else {})
        bill.offer(bom.document_namespace, elements, root)
    return bill


def _describe(bill: Bill, roots: list[Node], title: str, line: int) -> None:
    # A package that is only, say, an ancestor or a patch of another is no part of what is described.
    related = {end for edge in bill.other_edges for end in (edge.source, edge.target) if edge.type != "OTHER"}
    listed = (node.end for node in bill.nodes if node.label == PACKAGE and node.end not in related)
    ends = [root.end for root in roots]
    tops = bill.unreached(ends, listed)
    if len(roots) == 1:
        bill.hang_from(ends[0], tops, line, needed=True)
        describe_bill(bill, ends, roots[0], line, title)
    else:
        describe_bill(bill, [*ends, *tops], None, line, title)


def _relationships(bom: _Spdx, document: Document) -> Iterator[_Stated]:
    for at, one in enumerate(bom.relationships):
        type_, line = one.relationship_type.upper().replace("-", "_"), document.line_of(("relationships", at))
        yield _Stated(one.spdx_element_id, type_, one.related_spdx_element, line)
    for at, package in enumerate(bom.packages):
        for id_ in package.has_files:
            yield _Stated(package.id, "CONTAINS", id_, document.line_of(("packages", at, "hasFiles")))


def _elements(file: File, bom: _Spdx) -> dict[str, Node]:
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
    key = package_key(purl, package.name or package.id, version)
    if package.primary_package_purpose in ("APPLICATION", "FILE") and not (purl or version) and key != scope:
        key = f"{scope}:{key}"  # Such as a go.mod, which is another in every project.
    properties = present(
        version=version, purl=purl, supplier=known(package.supplier), licenses=licence and [licence]
    )
    source = package.source_info.partition("built package from: ")[2]  # As Trivy gives it.
    properties |= build_facts(purl, "@".join(source.split()[:2]))
    return Node(PACKAGE, key, package.name or None, properties)


FORMATS = (
    bill_format(
        "spdx",
        title="SPDX",
        read=read,
        is_document=lambda document, _: "spdxVersion" in document,
        marker="spdxVersion",
        whole=True,
    ),
)
