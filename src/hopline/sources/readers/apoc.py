"""What `apoc.export.json` writes, in each of its layouts."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from hopline.core.batches import Source
from hopline.files.documents import Document
from hopline.sources.file import File
from hopline.sources.format import Format, Mapping
from hopline.sources.readers.graph_builder import GraphBuilder
from hopline.sources.shapes import Name, Shape


class _Node(Shape):
    id: Name
    labels: list[str] = []
    properties: dict[str, Any] = {}


class _Relationship(Shape):
    label: Name
    start: _Node
    end: _Node
    properties: dict[str, Any] = {}


def read(file: File) -> Source:
    graph = GraphBuilder(file)
    for record in (record for document in file.documents() for record in _records(document)):
        if isinstance(record.value, dict) and record.value.get("type") == "relationship":
            edge = record.parse(_Relationship)
            # An export of a query's relationships has its nodes only here.
            for node in (edge.start, edge.end):
                if node.id not in graph:
                    graph.node(node.id, node.labels, _typed(node.properties))
            graph.edge(edge.start.id, edge.label, edge.end.id, _typed(edge.properties), record.line_of(()))
        else:
            node = record.parse(_Node)
            graph.node(node.id, node.labels, _typed(node.properties))
    return graph.source()


def _records(document: Document) -> Iterator[Document]:
    if not isinstance(document.value, dict) or "id" in document.value:
        yield from document.items()
        return
    for part in (document.at(name) for name in ("nodes", "rels") if document.value.get(name)):
        yield from map(part.at, part.value) if isinstance(part.value, dict) else part.items()


def _typed(properties: dict[str, Any]) -> dict[str, Any]:
    """JSON has no times, so APOC writes them as text. One that gives its offset becomes a time again."""
    return {name: _time(value) or value for name, value in properties.items()}


def _time(value: object) -> datetime | None:
    if not isinstance(value, str) or value[10:11] != "T":
        return None
    try:
        moment = datetime.fromisoformat(value.partition("[")[0])
    except ValueError:
        return None
    return moment if moment.tzinfo and 1 < moment.year < 9999 else None


def _is_apoc(document: Mapping, file: File) -> bool:
    is_record = document.get("type") in ("node", "relationship") and "id" in document
    return is_record or {"nodes", "rels"} <= document.keys()


FORMATS = (Format("apoc", title="APOC", read=read, is_document=_is_apoc, whole=True),)
