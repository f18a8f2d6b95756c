"""Incidents, and the services that each affected."""

from __future__ import annotations

from collections.abc import Iterator

import pyarrow as pa

from hopline.core.batches import Edge, End, Node, Source
from hopline.core.columns import rows_of
from hopline.core.values import to_json
from hopline.files.table import folded
from hopline.files.times import as_datetime
from hopline.sources.file import Fact, File
from hopline.sources.format import Format
from hopline.sources.options import find_zone
from hopline.sources.tables import headings
from hopline.sources.tables.list_cells import ANY_SEPARATOR, names_in
from hopline.sources.tables.moments import moments, time_columns, zone_in
from hopline.sources.tables.rota_table import is_rota
from hopline.sources.tables.table_rows import Rows
from hopline.sources.vocabulary import AFFECTED, INCIDENT, SERVICE, distinct, present


def read(file: File) -> Source:
    return file.source(_facts(file))


def _facts(file: File) -> Iterator[Fact]:
    columns = (headings.INCIDENT_KEY, _service_headings(file), headings.SUMMARY)
    key, services, summary = map(file.header.find, columns)
    at = time_columns(file.header, headings.INCIDENT_TIME)
    if key is not None and key == summary:
        # A lone `Incident` column holds ids, or else titles, which may recur.
        sample = file.layout.sample if file.layout else ()
        has_titles = any(" " in cell for row in sample for cell in row[key : key + 1])
        key, summary = (None, summary) if has_titles else (key, None)
    rows = Rows(file, [position for position in (key, at[0]) if position is not None])
    rows.join_repeated_columns()
    if key is None:
        file.assume("it has no id column, so an incident is known by its time and summary")
    if zone := zone_in(file.header, at):
        rows.typist.zone = find_zone(zone)
    own = {"key": rows.text(key), "services": rows.text(services), "summary": rows.text(summary)}
    cells = rows_of(pa.table({name: column for name, column in own.items() if column is not None}))
    extras = rows.each_properties({key, services, *at, summary})
    # PagerDuty's column holds one service, whose name is free text.
    separator = r"[;\n]" if folded(file.header[services or 0]) == "servicename" else ANY_SEPARATOR
    edges = []
    for position, (row, extra, moment) in enumerate(zip(cells, extras, moments(rows, at), strict=True)):
        when = rows.typist.placed(as_datetime(moment))
        id_ = row.get("key") or f"{to_json(when)} {row.get('summary', '')}".strip()
        yield Node(INCIDENT, id_, None, {"name": id_} | extra | present(at=when, summary=row.get("summary")))
        names = names_in(row.get("services", ""), separator)
        origin = file.origin(rows.table.line_of(position))
        edges += [Edge(End(INCIDENT, id_), AFFECTED, End(SERVICE, name), origin=origin) for name in names]
    yield from (Node(SERVICE, name) for name in dict.fromkeys(edge.target.key for edge in edges))
    yield from distinct(edges)


def _service_headings(file: File) -> tuple[str, ...]:
    """Any log may have a `system` or an `application`, so those count only in a file named for incidents."""
    return headings.SERVICES + (headings.SERVICE_KEY if headings.INCIDENTS_NAME.search(file.stem) else ())


def _is_incidents(file: File) -> bool:
    says_so = headings.INCIDENTS_NAME.search(" ".join([file.stem, *file.header]))
    looks_so = file.header.has(["severity", "urgency"]) or (
        file.header.has(["summary"]) and not is_rota(file)
    )
    is_named_a_rota = headings.ROTA_NAME.search(file.stem) and is_rota(file)
    return (
        file.header.has(_service_headings(file), headings.INCIDENT_TIME)
        and bool(says_so or looks_so)
        and not is_named_a_rota
    )


FORMATS = (
    Format("incidents", read=read, is_table=_is_incidents, priority=1, pack="ops", joins_by_name=True),
)
