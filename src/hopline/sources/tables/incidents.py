"""Incidents, and the services that each affected."""

from __future__ import annotations

import re
from collections.abc import Iterator

import pyarrow as pa

from hopline.core.batches import Edge, End, Node, Source
from hopline.core.columns import rows_of
from hopline.core.values import to_json
from hopline.sources.file import Fact, File
from hopline.sources.tables import headings
from hopline.sources.tables.moments import moments
from hopline.sources.tables.rows import Rows
from hopline.sources.vocabulary import AFFECTED, INCIDENT, SERVICE, distinct, present


def read(file: File) -> Source:
    return file.source(_facts(file))


def _facts(file: File) -> Iterator[Fact]:
    columns = (headings.INCIDENT_KEY, headings.SERVICES, headings.INCIDENT_TIME, headings.SUMMARY)
    key, services, at, summary = map(file.header.find, columns)
    rows = Rows(file, [position for position in (key, at) if position is not None])
    if key is None:
        file.assume("it has no id column, so an incident is known by its time and summary")
    own = {"key": rows.text(key), "services": rows.text(services), "summary": rows.text(summary)}
    cells = rows_of(pa.table({name: column for name, column in own.items() if column is not None}))
    properties = rows.properties({key, services, at, summary})
    extras = rows_of(pa.table(properties)) if properties else [{}] * len(cells)
    edges = []
    for row, extra, moment in zip(cells, extras, filter(None, moments(rows, at or 0)), strict=True):
        when = rows.typist.placed(moment)
        id_ = row.get("key") or f"{to_json(when)} {row.get('summary', '')}".strip()
        yield Node(INCIDENT, id_, None, {"name": id_} | extra | present(at=when, summary=row.get("summary")))
        names = filter(None, map(str.strip, re.split(r"[;,|\n]", row.get("services", ""))))
        edges += [Edge(End(INCIDENT, id_), AFFECTED, End(SERVICE, name)) for name in names]
    yield from (Node(SERVICE, name) for name in dict.fromkeys(edge.target.key for edge in edges))
    yield from distinct(edges)
