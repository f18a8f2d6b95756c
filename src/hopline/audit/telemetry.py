"""Runs and calls as OpenTelemetry spans, named by the conventions for generative AI."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from pydantic import BaseModel, ConfigDict

from hopline.core.errors import MissingExtra

_CONTENT = frozenset({"question", "arguments", "query", "message", "row_ids", "text"})
_PLAIN = frozenset(
    {"tenant", "principal", "run", "outcome", "rows", "total", "truncated", "reason", "graph_version"}
    | {"grounded", "fallback", "model", "steps"}
)


class TelemetrySettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    endpoint: str | None = None
    """An OTLP/HTTP traces address. Without one, spans go to the host program's tracer provider."""
    content: bool = False
    """Whether spans carry questions, arguments, ids and replies."""


class Spans:
    def __init__(self, settings: TelemetrySettings) -> None:
        self._attributes = _PLAIN | _CONTENT if settings.content else _PLAIN
        try:
            from opentelemetry import trace

            self._provider = _exporting_to(settings.endpoint) if settings.endpoint else None
        except ImportError:
            raise MissingExtra("otel", "Telemetry") from None
        self._trace = trace
        self._tracer = trace.get_tracer("hopline", tracer_provider=self._provider)

    @contextmanager
    def span(self, operation: str, name: str) -> Iterator[None]:
        kind = "tool" if operation == "execute_tool" else "agent"
        attributes = {"gen_ai.operation.name": operation, f"gen_ai.{kind}.name": name}
        # An exception's text may quote the graph, so only the fact of it is kept.
        with self._tracer.start_as_current_span(
            f"{operation} {name}",
            attributes=attributes,
            record_exception=False,
            set_status_on_exception=False,
        ) as span:
            try:
                yield
            except Exception as error:
                span.set_status(self._trace.StatusCode.ERROR, type(error).__name__)
                raise

    def describe(self, entry: Mapping[str, Any]) -> None:
        """Put an audit entry's fields on the span that is open."""
        if entry["event"] in ("call", "answer"):
            kept = {
                name: value for name, value in entry.items() if name in self._attributes and value is not None
            }
            self._trace.get_current_span().set_attributes(
                {
                    f"hopline.{name}": json.dumps(v) if isinstance(v, dict | list) else v
                    for name, v in kept.items()
                }
            )

    def close(self) -> None:
        if self._provider is not None:
            self._provider.force_flush()


def _exporting_to(endpoint: str) -> Any:
    from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
    from opentelemetry.sdk.resources import Resource
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor

    provider = TracerProvider(resource=Resource.create({"service.name": "hopline"}))
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter(endpoint)))
    return provider
