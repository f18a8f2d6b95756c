"""The spans in OTLP JSON."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from hopline.files.documents import Document
from hopline.sources.file import File
from hopline.sources.format import Mapping
from hopline.sources.readers.spans import TraceSpan, span_id, tags_of, with_meaning
from hopline.sources.shapes import Shape

_KINDS = {"2": "server", "3": "client", "4": "producer", "5": "consumer"}
_SCOPES = ("scopeSpans", "scope_spans", "instrumentationLibrarySpans", "instrumentation_library_spans")


class _Link(Shape):
    trace_id: str = ""
    span_id: str = ""


class _OtlpSpan(Shape):
    trace_id: str
    span_id: str
    parent_span_id: str = ""
    kind: str = ""
    links: list[_Link] = []
    attributes: list[Any] = []


class _Scope(Shape):
    spans: list[Any] = []


class _Resource(Shape):
    attributes: list[Any] = []


class _ResourceSpans(Shape):
    resource: _Resource = _Resource()
    scope_spans: list[_Scope] = []
    instrumentation_library_spans: list[_Scope] = []


class _Otlp(Shape):
    resource_spans: list[_ResourceSpans] = []
    batches: list[_ResourceSpans] = []
    """Tempo's name for them."""


def is_otlp(document: Mapping, file: File) -> bool:
    signals = {"resourceSpans", "resource_spans", "batches", "resourceLogs", "resourceMetrics"}
    return any(isinstance(document.get(signal), list) for signal in signals)


def otlp_spans(document: Document) -> Iterator[TraceSpan]:
    document.parse(_Otlp)
    for group in _members(document, "resourceSpans", "resource_spans", "batches"):
        resource = tags_of(group.parse(_ResourceSpans).resource.attributes)
        for item in (item for scope in _members(group, *_SCOPES) for item in _members(scope, "spans")):
            span = item.parse(_OtlpSpan)
            kind = _KINDS.get(span.kind.removesuffix(".0")) or span.kind.lower().removeprefix("span_kind_")
            bare = TraceSpan(
                span_id(span.trace_id, span.span_id),
                kind,
                item.line_of(()),
                parent=span_id(span.trace_id, span.parent_span_id)
                if span.parent_span_id.strip("0")
                else None,
                links=tuple(span_id(link.trace_id, link.span_id) for link in span.links),
            )
            yield with_meaning(bare, resource, tags_of(span.attributes))


def _members(document: Document, *names: str) -> Iterator[Document]:
    """The items of whichever of these lists it has."""
    for name in names:
        if document.value and document.value.get(name):
            yield from document.at(name).items()
