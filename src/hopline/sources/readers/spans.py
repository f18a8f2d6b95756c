"""Spans from OTLP and Jaeger JSON, cut down to what says who called whom."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from pydantic import Field

from hopline.files.documents import Document
from hopline.sources.shapes import Shape

SpanId = tuple[str, str]

_OTLP_KINDS = {"2": "server", "3": "client", "4": "producer", "5": "consumer"}
_UNKNOWN_SERVICE = "unknown_service"


class Span(NamedTuple):
    id: SpanId
    service: str
    namespace: str | None
    kind: str
    parent: SpanId | None
    follows: tuple[SpanId, ...]
    """Spans that caused this one without waiting for it."""
    peer: str | None
    """The database, broker or service that a client span says it called."""


class _Attribute(Shape):
    key: str
    value: Any = None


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
    spans: list[_OtlpSpan] = []


class _Resource(Shape):
    attributes: list[_Attribute] = []


class _ResourceSpans(Shape):
    resource: _Resource = _Resource()
    scope_spans: list[_Scope] = []
    instrumentation_library_spans: list[_Scope] = []


class _Otlp(Shape):
    resource_spans: list[_ResourceSpans] = []
    batches: list[_ResourceSpans] = []
    """Tempo's name for them."""


def otlp_spans(document: Document) -> Iterator[Span]:
    content = document.parse(_Otlp)
    for group in (*content.resource_spans, *content.batches):
        resource = {one.key: _text(one.value) for one in group.resource.attributes}
        service = resource.get("service.name") or _UNKNOWN_SERVICE
        for scope in (*group.scope_spans, *group.instrumentation_library_spans):
            for span in scope.spans:
                kind = _OTLP_KINDS.get(span.kind.removesuffix(".0")) or span.kind.lower().removeprefix(
                    "span_kind_"
                )
                yield Span(
                    _id(span.trace_id, span.span_id),
                    service,
                    resource.get("service.namespace"),
                    kind,
                    _id(span.trace_id, span.parent_span_id) if span.parent_span_id.strip("0") else None,
                    tuple(_id(link.trace_id, link.span_id) for link in span.links if kind == "consumer"),
                    _peer(_tags(span.attributes)) if kind in ("client", "producer", "consumer") else None,
                )


def _id(trace: str, span: str) -> SpanId:
    """Hexadecimal may be in either case, and Jaeger's with or without its leading zeros."""
    return trace.lower().lstrip("0"), span.lower().lstrip("0")


class _Process(Shape):
    service_name: str = _UNKNOWN_SERVICE


class _Reference(Shape):
    ref_type: str = "CHILD_OF"
    trace_id: str = Field("", alias="traceID")
    span_id: str = Field(alias="spanID")


class _JaegerSpan(Shape):
    trace_id: str = Field("", alias="traceID")
    span_id: str = Field(alias="spanID")
    parent_span_id: str = Field("", alias="parentSpanID")
    process_id: str = Field("", alias="processID")
    process: _Process = _Process()
    references: list[_Reference] = []
    tags: list[Any] = []


class _JaegerTrace(Shape):
    trace_id: str = Field("", alias="traceID")
    spans: list[_JaegerSpan]
    processes: dict[str, _Process] = {}


def jaeger_spans(document: Document) -> Iterator[Span]:
    trace = document.parse(_JaegerTrace)
    for span in trace.spans:
        trace_id, tags = span.trace_id or trace.trace_id, _tags(span.tags)
        causes = [(one.ref_type, _id(one.trace_id or trace_id, one.span_id)) for one in span.references]
        if span.parent_span_id.strip("0") and not causes:
            causes = [("CHILD_OF", _id(trace_id, span.parent_span_id))]
        kind = tags.get("span.kind", "")
        yield Span(
            _id(trace_id, span.span_id),
            trace.processes.get(span.process_id, span.process).service_name or _UNKNOWN_SERVICE,
            None,
            kind,
            next((cause for how, cause in causes if how == "CHILD_OF"), None),
            tuple(cause for how, cause in causes if how != "CHILD_OF"),
            _peer(tags) if kind in ("client", "producer", "consumer") else None,
        )


def _text(value: Any) -> str:
    if isinstance(value, dict):
        value = value.get("stringValue") or value.get("string_value")
    return value if isinstance(value, str) else ""


def _tags(attributes: list[Any]) -> dict[str, str]:
    return {str(one.get("key")): _text(one.get("value")) for one in attributes if isinstance(one, dict)}


def _peer(tags: Mapping[str, str]) -> str | None:
    if peer := tags.get("peer.service"):
        return peer
    system = tags.get("db.system.name") or tags.get("db.system") or tags.get("messaging.system")
    host = tags.get("server.address") or tags.get("net.peer.name") or ""
    is_name = host[:1].isalpha() and host != "localhost" and ":" not in host
    return (host if is_name else system) if system else None
