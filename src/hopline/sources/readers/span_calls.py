"""Works out from spans which service needs which."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from hopline.sources.readers.spans import UNKNOWN_SERVICE, Peer, Service, SpanId, TraceSpan

_MESSAGING = ("producer", "consumer")


class TracedCall(NamedTuple):
    """One sign that a service needs another."""

    dependant: Service
    needed: Service
    spans: tuple[SpanId, SpanId | None]
    """The span that shows it, and the one at the other end, if that end left one."""
    is_asynchronous: bool = False


@dataclass
class SpanFindings:
    """What the spans of one file show."""

    calls: dict[TracedCall, int] = field(default_factory=dict)
    """Each with its line."""
    inferable: dict[TracedCall, int] = field(default_factory=dict)
    """Calls to databases and brokers that are known only from their callers' attributes."""
    addresses: Counter[str] = field(default_factory=Counter)
    orphans: int = 0
    unexplained_links: int = 0


class SpanIndex:
    """The spans of all files, since each service often writes a file of its own."""

    def __init__(self, spans: Iterable[TraceSpan]) -> None:
        # A Zipkin client shares an id with the server that it calls.
        self._by_id: dict[SpanId, list[TraceSpan]] = defaultdict(list)
        self._named: dict[str, set[Service]] = defaultdict(set)
        for span in spans:
            self._by_id[span.id].append(span)
            self._named[span.service.name].add(span.service)
        self._answered = {
            (cause.id, cause.service)
            for alike in self._by_id.values()
            for span in alike
            for cause in (self._parent(span), *map(self._find, (*span.links, *span.follows)))
            if cause and cause.service != span.service
        }

    def findings(self, spans: Iterable[TraceSpan]) -> SpanFindings:
        found = SpanFindings()
        for span in spans:
            for call in self._between_spans(span, found):
                found.calls.setdefault(call, span.line)
            if span.peer and self._has_a_silent_peer(span):
                self._add_peer(span, span.peer, found)
        return found

    def _find(self, id_: SpanId, near: Service | None = None) -> TraceSpan | None:
        """Of two spans that share an id, the one in the same service, or else the server's."""
        alike = self._by_id.get(id_, [])
        return max(alike, key=lambda one: (one.service == near, one.kind == "server"), default=None)

    def _parent(self, span: TraceSpan) -> TraceSpan | None:
        if span.kind in ("server", "consumer"):
            others = (one for one in self._by_id[span.id] if one.kind in ("client", "producer"))
            if client := next(others, None):
                return client
        parent = self._find(span.parent, span.service) if span.parent else None
        # A span that is part of a call, and says nothing of its own side, is not called by its parent.
        return None if not span.kind and any(one.kind for one in self._by_id[span.id]) else parent

    def _between_spans(self, span: TraceSpan, found: SpanFindings) -> Iterator[TracedCall]:
        parent = self._parent(span)
        found.orphans += bool(span.parent and not parent and span.parent not in self._by_id)
        causes = [(parent, "parent")]
        causes += ((self._find(id_), "follows") for id_ in span.follows)
        causes += ((self._find(id_), "link") for id_ in span.links)
        for cause, how in causes:
            if cause is None or cause.service == span.service:
                continue
            is_request = (cause.kind, span.kind) == ("client", "server")
            if span.kind == "consumer" or cause.kind == "producer" or (how == "follows" and not is_request):
                # A producer goes on if its consumer is down. The consumer gets nothing if the producer is.
                yield TracedCall(span.service, cause.service, (span.id, cause.id), is_asynchronous=True)
            elif how == "parent" or is_request:
                yield TracedCall(cause.service, span.service, (span.id, cause.id))
            else:
                found.unexplained_links += 1

    def _has_a_silent_peer(self, span: TraceSpan) -> bool:
        """Whether the other end left no span. A broker leaves none even where the consumer does."""
        if span.kind == "server":
            return self._parent(span) is None
        return span.kind in _MESSAGING or (
            span.kind == "client" and (span.id, span.service) not in self._answered
        )

    def _add_peer(self, span: TraceSpan, peer: Peer, found: SpanFindings) -> None:
        other = self._traced(peer.service, span.service) or peer.service
        if other[:2] == span.service[:2] or UNKNOWN_SERVICE in (other.name, span.service.name):
            return
        ends = (other, span.service) if span.kind == "server" else (span.service, other)
        if peer.known_by == "address" and other.name not in self._named:
            found.addresses[other.name] += 1
        else:
            calls = found.calls if peer.known_by == "name" else found.inferable
            calls.setdefault(TracedCall(*ends, (span.id, None)), span.line)

    def _traced(self, named: Service, caller: Service) -> Service | None:
        """The service with spans that a peer's name means: the one in the same namespace, or the only one."""
        alike = sorted(self._named.get(named.name, ()))
        namespace = named.namespace or caller.namespace
        near = [one for one in alike if namespace in (one.namespace, one.cluster_namespace or one.namespace)]
        return near[0] if near else alike[0] if len(alike) == 1 and not named.namespace else None
