"""The spans in Zipkin's JSON, version 2."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from hopline.files.documents import Document
from hopline.sources.file import File
from hopline.sources.format import Mapping
from hopline.sources.readers.spans import TraceSpan, span_id, with_meaning
from hopline.sources.shapes import Name, Shape


class _Endpoint(Shape):
    service_name: str = ""
    ipv4: str = ""
    ipv6: str = ""
    port: str = ""


class _ZipkinSpan(Shape):
    trace_id: Name
    id: Name
    parent_id: str = ""
    kind: str = ""
    local_endpoint: _Endpoint = _Endpoint()
    remote_endpoint: _Endpoint = _Endpoint()
    tags: dict[str, Any] = {}


def is_zipkin(document: Mapping, file: File) -> bool:
    is_version_2 = document.keys() & {"localEndpoint", "remoteEndpoint", "kind", "tags", "shared"}
    return {"traceId", "id"} <= document.keys() and bool(is_version_2)


def zipkin_spans(document: Document) -> Iterator[TraceSpan]:
    """The document is one span, or one trace as a list of them."""
    for item in document.items():
        span = item.parse(_ZipkinSpan)
        remote, tags = span.remote_endpoint, {name: str(value) for name, value in span.tags.items()}
        said = {
            "peer.service": remote.service_name,
            "net.peer.ip": remote.ipv4 or remote.ipv6,
            "net.peer.port": remote.port,
        }
        bare = TraceSpan(
            span_id(span.trace_id, span.id),
            span.kind.strip().lower(),
            item.line_of(()),
            parent=span_id(span.trace_id, span.parent_id) if span.parent_id.strip("0") else None,
        )
        # OpenTelemetry's exporter puts the resource's attributes among the tags.
        yield with_meaning(bare, tags | {"service.name": span.local_endpoint.service_name}, said | tags)
