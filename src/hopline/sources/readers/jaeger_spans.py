"""The spans in Jaeger's JSON."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from pydantic import Field

from hopline.files.documents import Document
from hopline.sources.file import File
from hopline.sources.format import Mapping
from hopline.sources.readers.spans import TraceSpan, span_id, tags_of, with_meaning
from hopline.sources.shapes import Shape, first_of


class _Process(Shape):
    service_name: str = ""
    tags: list[Any] = []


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


def first_record(document: Mapping) -> Mapping:
    """Jaeger's API wraps its answer in `data`."""
    first = first_of(document.get("data", document))
    return first if isinstance(first, dict) else {}


def is_jaeger(document: Mapping, file: File) -> bool:
    return {"spans", "traceID"} <= first_record(document).keys()


def jaeger_spans(document: Document) -> Iterator[TraceSpan]:
    trace = document.parse(_JaegerTrace)
    for position, span in enumerate(trace.spans):
        trace_id, tags = span.trace_id or trace.trace_id, tags_of(span.tags)
        causes = [(one.ref_type, span_id(one.trace_id or trace_id, one.span_id)) for one in span.references]
        parents = [cause for how, cause in causes if how == "CHILD_OF"]
        if span.parent_span_id.strip("0") and not causes:
            parents = [span_id(trace_id, span.parent_span_id)]
        process = trace.processes.get(span.process_id, span.process)
        bare = TraceSpan(
            span_id(trace_id, span.span_id),
            tags.get("span.kind", "").lower(),
            document.line_of(("spans", position)),
            parent=next(iter(parents), None),
            links=tuple(parents[1:]),
            follows=tuple(cause for how, cause in causes if how != "CHILD_OF"),
        )
        yield with_meaning(bare, tags_of(process.tags) | {"service.name": process.service_name}, tags)
