"""Traces and Jaeger's dependency lists, as edges from caller to callee with their counts."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from pydantic import Field

from hopline.core.batches import Edge, End, Node, Source
from hopline.core.wording import counted
from hopline.files.documents import Document
from hopline.sources.file import EmptyFile, File
from hopline.sources.format import Format, Mapping
from hopline.sources.readers.spans import Span, SpanId, jaeger_spans, otlp_spans
from hopline.sources.shapes import Name, Shape, first_of
from hopline.sources.vocabulary import DEPENDS_ON, INFERRED, SERVICE, namespaced, present

Pair = tuple[str, str]


class _Call(NamedTuple):
    caller: SpanId
    callee: SpanId | None
    """None where only the caller's span says whom it called."""
    is_async: bool


class _Dependency(Shape):
    parent: Name
    child: Name
    call_count: int = Field(0, ge=0)


def read_together(files: list[File]) -> Iterator[Source]:
    """Each service often writes a file of its own, so a span's parent may be in any of them."""
    yield from (_dependencies(file) for file in files if file.format == "jaeger-dependencies")
    by_file = {file: _spans(file) for file in files if file.format != "jaeger-dependencies"}
    traces = _Traces({key: span for spans in by_file.values() for key, span in spans.items()})
    calls = {file: traces.calls(file, spans) for file, spans in by_file.items()}
    totals: dict[Pair, set[_Call]] = defaultdict(set)
    for found in calls.values():
        for pair, made in found.items():
            totals[pair] |= made
    for file, spans in by_file.items():
        if spans:
            # Each file gives the counts of all, so that their edges agree and become one.
            names = {traces.key(file, span): span.service for span in spans.values()}
            nodes = [Node(SERVICE, key, name) for key, name in names.items()]
            yield file.source(
                [*nodes, *(_traced(pair, totals[pair]) for pair in calls[file])], spans=len(spans)
            )
        elif file.named:
            raise EmptyFile(file.path, "It holds no spans. Logs and metrics don't show calls.")
        else:
            file.skip_as_empty("it holds no spans")


def _items(file: File) -> Iterator[Document]:
    for document in file.documents():
        is_wrapped = isinstance(document.value, dict) and document.value.get("data")
        yield from (document.at("data") if is_wrapped else document).items()


def _spans(file: File) -> dict[tuple[SpanId, str], Span]:
    """By id and service, since Zipkin's clients share an id with the server that they call."""
    parse = otlp_spans if file.format == "otlp" else jaeger_spans
    return {(span.id, span.service): span for item in _items(file) for span in parse(item)}


def _dependencies(file: File) -> Source:
    calls: Counter[Pair] = Counter()
    for item in _items(file):
        one = item.parse(_Dependency)
        calls[one.parent, one.child] += one.call_count
    nodes = [Node(SERVICE, name, name) for name in dict.fromkeys(name for pair in calls for name in pair)]
    return file.source([*nodes, *(_edge(pair, count) for pair, count in calls.items())])


def _edge(pair: Pair, calls: int, **properties: object) -> Edge:
    properties = present(calls=calls, weight=calls, **properties)
    return Edge(End(SERVICE, pair[0]), DEPENDS_ON, End(SERVICE, pair[1]), properties)


def _traced(pair: Pair, calls: set[_Call]) -> Edge:
    answered = sum(call.callee is not None for call in calls)
    kind = "async" if all(call.is_async for call in calls) else "sync"
    return _edge(pair, answered or len(calls), kind=kind, **{INFERRED: not answered or None})


class _Traces:
    def __init__(self, spans: dict[tuple[SpanId, str], Span]) -> None:
        self._by_id: dict[SpanId, Span] = {}
        self._clients: dict[SpanId, Span] = {}
        namespaces: dict[str, set[str]] = defaultdict(set)
        for span in spans.values():
            if (other := self._by_id.setdefault(span.id, span)) is not span:
                client, server = (other, span) if span.kind == "server" else (span, other)
                self._clients[span.id], self._by_id[span.id] = client, server
            if span.namespace:
                namespaces[span.service].add(span.namespace)
        # A namespace joins the key only where it must, since few other sources would have the same one.
        self._shared_names = {service for service, found in namespaces.items() if len(found) > 1}
        self._answered = {cause for span in spans.values() for cause, _ in self._causes_of(span)}

    def _causes_of(self, span: Span) -> Iterator[tuple[SpanId, bool]]:
        """Each span that led to this one, and whether it went on without waiting."""
        if span.parent:
            yield span.parent, span.kind == "consumer"
        yield from ((cause, True) for cause in span.follows if cause != span.parent)

    def key(self, file: File, span: Span) -> str:
        namespace = span.namespace if span.service in self._shared_names else None
        return namespaced(span.service, namespace, file.options.namespace)

    def _callers(self, span: Span) -> Iterator[tuple[Span | None, bool]]:
        if (client := self._clients.get(span.id)) and client.service != span.service:
            yield client, False
            return
        for cause, is_async in self._causes_of(span):
            caller = self._by_id.get(cause)
            yield caller, is_async or (caller is not None and caller.kind == "producer")

    def calls(self, file: File, spans: dict[tuple[SpanId, str], Span]) -> dict[Pair, set[_Call]]:
        calls: dict[Pair, set[_Call]] = defaultdict(set)
        orphans = 0
        for span in spans.values():
            own = self.key(file, span)
            for caller, is_async in self._callers(span):
                if caller is None:
                    orphans += 1
                elif (other := self.key(file, caller)) != own:
                    calls[other, own].add(_Call(caller.id, span.id, is_async))
            if file.options.infer and span.peer and span.peer != own and self._calls_outside(span):
                calls[own, span.peer].add(_Call(span.id, None, span.kind != "client"))
        if orphans:
            file.warn(f"the parent of {counted(orphans, 'span')} is not in the data, so calls may be missing")
        return calls

    def _calls_outside(self, span: Span) -> bool:
        """A broker leaves no span even where the consumer does."""
        return span.kind != "client" or span.id not in self._answered


def _is_otlp(document: Mapping, file: File) -> bool:
    signals = {"resourceSpans", "resource_spans", "batches", "resourceLogs", "resourceMetrics"}
    return any(isinstance(document.get(signal), list) for signal in signals)


def _jaeger_item(document: Mapping) -> Mapping:
    """Jaeger's API wraps its answer in `data`."""
    first = first_of(document.get("data", document))
    return first if isinstance(first, dict) else {}


def _trace_format(
    name: str, title: str, is_document: Callable[[Mapping, File], object], marker: str
) -> Format:
    return Format(
        name,
        title=title,
        read_together=read_together,
        is_document=is_document,
        marker=marker,
        pack="ops",
        joins_by_name=True,
    )


FORMATS = (
    _trace_format("otlp", "OTLP", _is_otlp, "resourceSpans|resourceLogs"),
    _trace_format(
        "jaeger", "Jaeger", lambda it, _: {"spans", "traceID"} <= _jaeger_item(it).keys(), '"traceID"'
    ),
    _trace_format(
        "jaeger-dependencies",
        "",
        lambda it, _: {"parent", "child", "callCount"} <= _jaeger_item(it).keys(),
        '"callCount"',
    ),
)
