"""Traces from OTLP, Jaeger and Zipkin, and their dependency lists, as edges with counts of calls."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from itertools import chain

from pydantic import Field

from hopline.core.batches import Edge, End, Node, Origin, Source
from hopline.core.errors import FileError
from hopline.core.phrases import counted
from hopline.files.documents import Document
from hopline.sources.file import EmptyFile, File
from hopline.sources.format import Format, Mapping
from hopline.sources.readers.jaeger_spans import first_record, is_jaeger, jaeger_spans
from hopline.sources.readers.otlp_spans import is_otlp, otlp_spans
from hopline.sources.readers.span_calls import SpanFindings, SpanIndex, TracedCall
from hopline.sources.readers.spans import UNKNOWN_SERVICE, Service, SpanId, TraceSpan
from hopline.sources.readers.trace_namespaces import CLUSTER_NAMESPACE, NAMESPACE, settle_namespaces
from hopline.sources.readers.zipkin_spans import is_zipkin, zipkin_spans
from hopline.sources.shapes import Name, Shape
from hopline.sources.vocabulary import ASYNCHRONOUS, DEPENDS_ON, INFERRED, SERVICE, present, some

Pair = tuple[str, str]

_PARSERS = {"otlp": otlp_spans, "jaeger": jaeger_spans, "zipkin": zipkin_spans}


class _Dependency(Shape):
    parent: Name
    child: Name
    call_count: int = Field(0, ge=0)


def read_together(files: list[File]) -> Iterator[Source]:
    """Each service often writes a file of its own, so a span's parent may be in any of them."""
    by_file: dict[File, list[TraceSpan]] = {}
    for file in files:
        try:
            by_file[file] = _spans(file)
        except FileError as error:
            file.give_up(error)
    index = SpanIndex(chain.from_iterable(by_file.values()))
    findings = {file: index.findings(spans) for file, spans in by_file.items()}
    totals: dict[Pair, set[TracedCall]] = defaultdict(set)
    for file, found in findings.items():
        if file.options.infer or (file.options.infer is None and not file.named):
            found.calls, found.inferable = found.calls | found.inferable, {}
        for call in found.calls:
            totals[_pair(call)].add(call)
    for file, spans in by_file.items():
        yield _source(file, spans, findings[file], totals)


def _items(file: File) -> Iterator[Document]:
    for document in file.documents():
        is_wrapped = isinstance(document.value, dict) and document.value.get("data")
        yield from (document.at("data") if is_wrapped else document).items()


def _spans(file: File) -> list[TraceSpan]:
    """Each once. Zipkin may report a span in several parts, of which some name no service."""
    found: dict[tuple[SpanId, Service], TraceSpan] = {}
    for span in (span for item in _items(file) for span in _PARSERS[file.format](item)):
        first = found.setdefault((span.id, span.service), span)
        if first is not span:
            merged = {
                name: getattr(first, name) or getattr(span, name) for name in ("kind", "parent", "peer")
            }
            found[span.id, span.service] = first._replace(**merged)
    if not found:
        raise EmptyFile(file.path, "It holds no spans. Logs and metrics don't show calls.")
    if unnamed := sorted(
        {service.name for _, service in found if service.name.startswith(f"{UNKNOWN_SERVICE}:")}
    ):
        file.warn(
            f"all programs that set no service.name are one node, {some(unnamed)}, so paths through it may be false"
        )
    named = {id_ for id_, service in found if service.name != UNKNOWN_SERVICE}
    return [span for span in found.values() if span.service.name != UNKNOWN_SERVICE or span.id not in named]


def _key(service: Service) -> str:
    """`settle_namespaces` takes the namespace off again where it isn't needed."""
    return f"{service.namespace}/{service.name}" if service.namespace else service.name


def _pair(call: TracedCall) -> Pair:
    return _key(call.dependant), _key(call.needed)


def _source(
    file: File, spans: list[TraceSpan], found: SpanFindings, totals: dict[Pair, set[TracedCall]]
) -> Source:
    lines: dict[Pair, int] = {}
    for call, line in found.calls.items():
        lines.setdefault(_pair(call), line)
    traced = dict.fromkeys(span.service for span in spans)
    ends = dict.fromkeys(end for call in found.calls for end in (call.dependant, call.needed))
    # Each file gives the counts of all, so that their edges agree and become one.
    edges = [
        _traced(pair, totals[pair], file.origin(line)) for pair, line in lines.items() if pair[0] != pair[1]
    ]
    inferable = {_pair(call) for call in found.inferable} - totals.keys()
    _report(file, found, inferable)
    details = present(spans=len(spans), inferable=len(inferable) or None)
    return file.source([*map(_node, traced | ends), *edges], **details)


def _node(service: Service) -> Node:
    in_cluster = service.cluster_namespace if service.cluster_namespace != service.namespace else None
    return Node(
        SERVICE,
        _key(service),
        service.name,
        present(**{NAMESPACE: service.namespace, CLUSTER_NAMESPACE: in_cluster}),
    )


def _report(file: File, found: SpanFindings, inferable: set[Pair]) -> None:
    if found.orphans:
        file.warn(
            f"the parent of {counted(found.orphans, 'span')} is not in the data, so calls may be missing"
        )
    if inferable:
        names = some(sorted({needed for _, needed in inferable}))
        file.skip(f"calls to {names}, which left no spans of their own. --infer adds them")
    if found.addresses:
        names = some(name for name, _ in found.addresses.most_common())
        file.skip(f"calls to {names}, known only by address. Set service.peer.name on those spans")
    if found.unexplained_links:
        file.skip(
            f"{counted(found.unexplained_links, 'link')} between services, of neither a message nor a request"
        )


def _traced(pair: Pair, calls: set[TracedCall], origin: Origin) -> Edge:
    answered = sum(call.spans[1] is not None for call in calls)
    is_asynchronous = all(call.is_asynchronous for call in calls)
    marks = {ASYNCHRONOUS: is_asynchronous or None, INFERRED: not answered or None}
    return _edge(pair, answered or len(calls), origin, kind="async" if is_asynchronous else "sync", **marks)


def _edge(pair: Pair, calls: int, origin: Origin, **properties: object) -> Edge:
    properties = present(calls=calls, weight=calls, **properties)
    return Edge(End(SERVICE, pair[0]), DEPENDS_ON, End(SERVICE, pair[1]), properties, origin)


def _read_dependencies(file: File) -> Source:
    calls: Counter[Pair] = Counter()
    origins: dict[Pair, Origin] = {}
    for item in _items(file):
        one = item.parse(_Dependency)
        calls[one.parent, one.child] += one.call_count
        origins.setdefault((one.parent, one.child), file.origin(item.line_of(())))
    nodes = [Node(SERVICE, name, name) for name in dict.fromkeys(name for pair in calls for name in pair)]
    return file.source([*nodes, *(_edge(pair, count, origins[pair]) for pair, count in calls.items())])


def _span_format(name: str, title: str, is_document: Callable[[Mapping, File], bool], marker: str) -> Format:
    return Format(
        name,
        title=title,
        read_together=read_together,
        after_reading=settle_namespaces,
        is_document=is_document,
        marker=marker,
        pack="ops",
        joins_by_name=True,
    )


FORMATS = (
    _span_format("otlp", "OTLP", is_otlp, "resourceSpans|resourceLogs"),
    _span_format("jaeger", "Jaeger", is_jaeger, '"traceID"'),
    _span_format("zipkin", "Zipkin", is_zipkin, '"localEndpoint"'),
    Format(
        "jaeger-dependencies",
        read=_read_dependencies,
        is_document=lambda document, _: {"parent", "child", "callCount"} <= first_record(document).keys(),
        marker='"callCount"',
        pack="ops",
        joins_by_name=True,
    ),
)
