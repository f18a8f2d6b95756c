"""CycloneDX, as JSON or XML. A package's key is its package URL, so that bills of materials join."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple
from urllib.parse import unquote

from hopline.core.batches import Edge, End, Node, Source
from hopline.core.phrases import counted
from hopline.files.documents import Document, Location
from hopline.sources.file import File
from hopline.sources.packages.after_load import bill_format
from hopline.sources.packages.bill import Bill, describe_bill, note_repeats, package_key, source_of
from hopline.sources.packages.distributions import build_facts
from hopline.sources.packages.package_urls import parsed
from hopline.sources.readers import cyclonedx_xml
from hopline.sources.readers.cyclonedx_shapes import Affected, CycloneDx, Part, Vulnerability
from hopline.sources.vocabulary import (
    ADVISORY,
    NOT_AFFECTED_BY,
    PACKAGE,
    SERVICE,
    SEVERITIES,
    VULNERABLE_TO,
    present,
)

_BOM_LINK = re.compile(r"urn:cdx:(?P<serial>[^/#]+)(/\d+)?(#(?P<ref>.*))?")
_CLEARING_STATES = frozenset({"not_affected", "false_positive", "resolved", "resolved_with_pedigree"})
_ROOT = ("metadata", "component")


class _Placed(NamedTuple):
    label: str
    part: Part
    parent: Part | None
    location: Location


def read(file: File) -> Source:
    documents = [cyclonedx_xml.document_in(file)] if cyclonedx_xml.is_xml(file) else file.documents()
    bills = [_CycloneDxReader(file, document).read() for document in documents]
    parts = [node.end for bill in bills for node in bill.nodes if node.label != ADVISORY]
    note_repeats(file, parts, "component")
    return source_of(file, bills)


class _CycloneDxReader:
    def __init__(self, file: File, document: Document) -> None:
        self._file, self._line = file, document.line_of
        self._bom = bom = document.parse(CycloneDx)
        self._bill, self._root = Bill(file), bom.metadata.component
        self._parts = [
            *(_with_nested(PACKAGE, self._root, None, _ROOT) if self._root else ()),
            *_flat(bom.components, bom.services, None, ()),
            *(
                placed
                for tool in bom.build_tools()
                for placed in _with_nested(PACKAGE, tool, None, ("metadata",))
            ),
        ]
        self._nodes = self._make_nodes()
        self._named = {
            name: self._nodes[id(placed.part)]
            for field in ("purl", "ref")
            for placed in self._parts
            if (name := getattr(placed.part, field))
        }
        self._document = "urn:cdx:" + bom.serial_number.lower().removeprefix("urn:uuid:")

    def read(self) -> Bill:
        bill, bom = self._bill, self._bom
        bill.nodes += self._nodes.values()
        for_development = [
            *(one.part for one in self._parts if one.part.is_for_development),
            *bom.build_tools(),
        ]
        marked = set(map(id, for_development))
        bill.for_development = {node.end for part, node in self._nodes.items() if part in marked}
        bill.for_development -= {node.end for part, node in self._nodes.items() if part not in marked}
        self._add_dependencies()
        root = self._nodes[id(self._root)] if self._root else None
        self._describe(root)
        for at, vulnerability in enumerate(bom.vulnerabilities):
            self._add_vulnerability(vulnerability, at, root)
        if bom.serial_number:
            bill.offer(
                self._document,
                {ref: node.end for ref, node in self._named.items()},
                root.end if root else None,
            )
        if any(one.aggregate.startswith("incomplete") for one in bom.compositions):
            self._file.warn("it says of itself that it is incomplete")
        return bill

    def _make_nodes(self) -> dict[int, Node]:
        service_names = Counter(placed.part.name for placed in self._parts if placed.label == SERVICE)
        scope = self._root.name if self._root and self._root.name.strip("./") else self._file.name
        nodes = {}
        for label, part, _, _ in self._parts:
            node = _node(label, part, service_names[part.name] > 1)
            if (
                part.type in ("application", "file")
                and not (part.purl or part.version)
                and part.name != scope
            ):
                # Such as the go.mod that packages hang from, which is another in every project.
                node = replace(node, key=f"{scope}:{node.key}")
            nodes[id(part)] = node
        return nodes

    def _end(self, ref: str) -> End:
        if node := self._named.get(ref):
            return node.end
        if link := _BOM_LINK.fullmatch(ref):
            document, element = f"urn:cdx:{link['serial'].lower()}", unquote(link["ref"] or "")
            is_own = document == self._document and element in self._named
            return self._named[element].end if is_own else self._bill.link(document, element)
        return End(PACKAGE, str(parsed(ref) or ref))

    def _add_dependencies(self) -> None:
        bill, needed = self._bill, set()
        for at, one in enumerate(self._bom.dependencies):
            for place, other in enumerate(one.depends_on):
                needed.add(self._end(other))
                bill.need(
                    self._end(one.ref), self._end(other), self._line(("dependencies", at, "dependsOn", place))
                )
            # Whatever needs a standard or an algorithm needs what implements it.
            for place, other in enumerate(one.provides):
                line = self._line(("dependencies", at, "provides", place))
                bill.need(self._end(other), self._end(one.ref), line, via="provides")
        elsewhere = 0
        for _, part, parent, location in self._parts:
            end = self._nodes[id(part)].end
            # Nesting can mirror folders on disk, so it counts only where nothing else says what pulls a part in.
            if parent and end not in needed:
                bill.need(self._nodes[id(parent)].end, end, self._line(location), via="contains")
            for address in part.own_bills:
                if _BOM_LINK.fullmatch(address):
                    bill.need(end, self._end(address), self._line(location), via="bom")
                else:
                    elsewhere += 1
        if elsewhere:
            self._file.warn(
                f"it names {counted(elsewhere, 'other bill')} of materials by address. None is fetched"
            )

    def _describe(self, root: Node | None) -> None:
        bill, line = self._bill, self._line(_ROOT)
        if root is None:
            # With no subject, a list of components beside statements about them is not what anything ships.
            if self._bom.dependencies or not self._bom.vulnerabilities:
                describe_bill(bill, bill.unreached([]), None, line)
            return
        self._file.assume(f"{root.name}, which the file describes, is a node beside its components")
        # An image or a program needs all that is in it. A package, such as a parent POM, may only gather others.
        url = parsed(root.key)
        is_program = root.properties.get("type") not in (None, "library", "framework")
        is_program = is_program and (url is None or url.type in ("oci", "docker", "generic"))
        bill.hang_from(root.end, bill.unreached([root.end]), line, needed=is_program)
        describe_bill(bill, [root.end], root, line)

    def _add_vulnerability(self, vulnerability: Vulnerability, at: int, root: Node | None) -> None:
        if not (key := vulnerability.id or vulnerability.ref):
            self._file.warn("a vulnerability with no id is left out")
            return
        rated = {one.severity for one in vulnerability.ratings}
        properties = present(
            aliases=[one.id for one in vulnerability.references if one.id not in ("", key)],
            severity=next((one for one in SEVERITIES if one in rated), None),
            summary=vulnerability.description,
        )
        advisory, analysis = self._bill.add(Node(ADVISORY, key, key, properties)), vulnerability.analysis
        said = present(state=analysis.state, justification=analysis.justification, detail=analysis.detail)
        for place, affected in enumerate(vulnerability.affects):
            subject = self._end(affected.ref)
            origin = self._file.origin(self._line(("vulnerabilities", at, "affects", place)))
            for type_, versions in _verdicts(affected, analysis.state).items():
                properties = said | present(versions=versions)
                if type_ == NOT_AFFECTED_BY:
                    is_linked = subject.key.startswith("urn:cdx:")
                    properties |= present(product=subject.key if is_linked else root and root.key)
                self._bill.other_edges.append(Edge(subject, type_, advisory, properties, origin))


def _verdicts(affected: Affected, state: str | None) -> dict[str, list[str]]:
    """The relations that a statement gives, each with the versions that it is limited to."""
    if not affected.versions:
        return {NOT_AFFECTED_BY if state in _CLEARING_STATES else VULNERABLE_TO: []}
    verdicts: dict[str, list[str]] = defaultdict(list)
    for one in affected.versions:
        is_clear = state in _CLEARING_STATES or one.status == "unaffected"
        verdicts[NOT_AFFECTED_BY if is_clear else VULNERABLE_TO].append(one.range or f"={one.version}")
    return verdicts


def _flat(
    components: Sequence[Part], services: Sequence[Part], parent: Part | None, location: Location
) -> Iterator[_Placed]:
    for label, section, parts in ((PACKAGE, "components", components), (SERVICE, "services", services)):
        for at, part in enumerate(parts):
            yield from _with_nested(label, part, parent, (*location, section, at))


def _with_nested(label: str, part: Part, parent: Part | None, location: Location) -> Iterator[_Placed]:
    yield _Placed("File" if part.type == "file" else label, part, parent, location)
    yield from _flat(part.components, part.services, part, location)


def _node(label: str, part: Part, name_is_shared: bool) -> Node:
    name = f"{part.group}/{part.name}" if (part.group or "").startswith("@") else part.name
    if label == SERVICE:
        key = (part.ref if name_is_shared else None) or part.name
    else:
        key = package_key(part.purl, "/".join(filter(None, [part.group, part.name])), part.version)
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
        **build_facts(part.purl, part.source_package),
    )
    return Node(label, key or part.ref or "unnamed", name or None, properties)


FORMATS = (
    bill_format(
        "cyclonedx",
        title="CycloneDX",
        read=read,
        is_file=cyclonedx_xml.is_xml,
        is_document=lambda document, _: document.get("bomFormat") == "CycloneDX",
        marker="bomFormat",
        whole=True,
    ),
)
