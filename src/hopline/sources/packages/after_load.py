"""Ties bills to each other and to services once a load is read, so that the order of loading doesn't matter."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from hopline.core.batches import FILE, FROM, LINE, TO, Edge, EdgeBatch, End, Origin, Source, batched
from hopline.core.columns import rows_of
from hopline.core.errors import FileError
from hopline.core.phrases import counted
from hopline.sources.already_loaded import nodes_in
from hopline.sources.detection import detect
from hopline.sources.file import File, Load
from hopline.sources.format import Format
from hopline.sources.origins import with_origins
from hopline.sources.packages.bill import BILL_FORMATS, DOCUMENTS, LINKS, PROJECTS
from hopline.sources.packages.service_join import Services, projects_in
from hopline.sources.vocabulary import DEPENDS_ON, PACKAGE, PRODUCT, SERVICE, SHIPS, distinct, some

_TABLE_FORMATS = frozenset({"nodes", "edges", "table"})
_DOCUMENT_IDS = "document_ids"
_SHIPPED_BY = "shipped_by"

Documents = dict[str, dict[str, Any]]


def tie_bills(load: Load) -> None:
    fresh = [source for source in load.reading.sources if source.format in BILL_FORMATS]
    has_services = any(_names_services(source) for source in load.reading.sources)
    if not fresh and not has_services:
        return
    # Only their details are wanted, unless a bill turns out to need revising.
    bills = [*load.stored.of(BILL_FORMATS, about=()), *fresh]
    if fresh:
        _follow_links(load, bills, fresh)
    if bills:
        _join_services(load, bills, fresh)


def _names_services(source: Source) -> bool:
    return source.format not in BILL_FORMATS and any(
        SERVICE
        in ((batch.source_label, batch.target_label) if isinstance(batch, EdgeBatch) else [batch.label])
        for batch in source.batches
    )


def _to_change(load: Load, bill: Source) -> Source:
    """The whole of a source, in the form that the load will write."""
    if bill.name not in load.stored.formats:
        return bill
    return load.reading.revised.setdefault(bill.name, load.stored.before(bill.name) or bill)


def drop_lost_joins(load: Load) -> None:
    """For when sources are taken out. A join would keep its service in the graph."""
    bills = [bill for bill in load.stored.of(BILL_FORMATS, about=()) if bill.details.get(_SHIPPED_BY)]
    left = Services(load, _naming_services(load)).keys if bills else set()
    for bill in bills:
        if any(service not in left for service, *_ in bill.details[_SHIPPED_BY]):
            whole = _to_change(load, bill)
            joins = edges_in(replace(whole, batches=list(filter(_is_join, whole.batches))))
            _set_joins(load, bill, [edge for edge in joins if edge.source.key in left])


def _naming_services(load: Load) -> list[Source]:
    revised = load.reading.revised
    stored = [revised.get(one.name, one) for one in load.stored.of(load.estate_formats | _TABLE_FORMATS)]
    return [source for source in (*stored, *load.reading.sources) if _names_services(source)]


def _set_joins(load: Load, bill: Source, edges: list[Edge]) -> None:
    joins = sorted([edge.source.key, edge.target.key, edge.properties["via"]] for edge in edges)
    if joins != bill.details.get(_SHIPPED_BY, []):
        whole = _to_change(load, bill)
        kept = [batch for batch in whole.batches if not _is_join(batch)]
        made = (with_origins(batch, bill.name, bill.name) for batch in batched(distinct(edges)))
        whole.batches, whole.details[_SHIPPED_BY] = [*kept, *made], joins


def _join_services(load: Load, bills: list[Source], fresh: list[Source]) -> None:
    sources = _naming_services(load)
    services, projects = Services(load, sources), [project for bill in bills for project in projects_in(bill)]
    edges: dict[str, list[Edge]] = defaultdict(list)
    for project, matches in services.shipping(projects).items():
        edges[project.source] += services.ships_edges(project, matches)
    for bill in bills:
        _set_joins(load, bill, edges[bill.name])
    if sources and (alone := [one.name for one in fresh if one.details[PROJECTS] and not edges[one.name]]):
        load.reading.assumed.append(
            f"No service has the folder, image or name of {counted(len(alone), 'list')} of packages: {some(alone)}."
        )


def _is_join(batch: object) -> bool:
    return isinstance(batch, EdgeBatch) and (batch.source_label, batch.type) == (SERVICE, SHIPS)


def _follow_links(load: Load, bills: list[Source], fresh: list[Source]) -> None:
    documents: Documents = {}
    for source in fresh:
        if own := source.details.pop(DOCUMENTS, None):
            source.details[_DOCUMENT_IDS] = sorted(own)
            documents |= own
    wanted = {link.rpartition("#")[0] for source in fresh for link in source.details.get(LINKS, ())}
    for bill in bills:
        if wanted.difference(documents).intersection(bill.details.get(_DOCUMENT_IDS, ())):
            documents = _read_again(load, bill) | documents
    for bill in bills:
        if targets := dict(_targets(bill, documents)):
            _relink(_to_change(load, bill), targets)


def _read_again(load: Load, bill: Source) -> Documents:
    """A document's own ids change each time that it is generated, so the store doesn't keep them."""
    path = load.base / bill.name
    file = File(path, Load(load.options, load.base), path.parent, named=True)
    try:
        read = detect(file).read if file.exists else None
        return dict(read(file).details.get(DOCUMENTS, {})) if read else {}
    except FileError:
        return {}


def _targets(bill: Source, documents: Documents) -> Iterator[tuple[End, tuple[End, End | None]]]:
    """For each stand-in that can now be replaced, the element and the root of its document."""
    for link in bill.details.get(LINKS, ()):
        name, _, element = link.rpartition("#")
        if document := documents.get(name):
            found = document["elements"].get(element) if element else document["root"]
            if found:
                yield End(PACKAGE, link), (found, document["root"])


def _relink(source: Source, targets: dict[End, tuple[End, End | None]]) -> None:
    edges, handed_over = [], set()
    for edge in edges_in(source):
        start, root = targets.get(edge.source, (edge.source, None))
        end = targets.get(edge.target, (edge.target, None))[0]
        if start == end:
            # The other document describes this very package, and so is the one to say what it needs.
            handed_over.add(start)
            continue
        # A statement about an element of another document holds for what that document describes.
        about = {PRODUCT: root.key} if root and edge.type != DEPENDS_ON and PRODUCT in edge.properties else {}
        edges.append(replace(edge, source=start, target=end, properties={**edge.properties, **about}))
    nodes = [node for node in nodes_in(source) if node.end not in targets and node.end not in handed_over]
    source.batches = batched([*nodes, *edges])
    source.details[LINKS] = [link for link in source.details[LINKS] if End(PACKAGE, link) not in targets]


def edges_in(source: Source) -> Iterator[Edge]:
    for batch in source.batches:
        if isinstance(batch, EdgeBatch):
            for row in rows_of(batch.table):
                start, end = End(batch.source_label, row.pop(FROM)), End(batch.target_label, row.pop(TO))
                origin = Origin(row.pop(FILE, None), row.pop(LINE, None))
                yield Edge(start, batch.type, end, row, origin)


def bill_format(name: str, **recognition: Any) -> Format:
    """Its low priority has the services settled, by namespace for one, before they are joined."""
    return Format(name, after_reading=tie_bills, pack="ops", priority=-1, **recognition)
