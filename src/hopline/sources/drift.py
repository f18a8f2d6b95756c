"""Where traces and declarations disagree about which service needs which."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from pydantic import BaseModel

from hopline.core.batches import FROM, TO, EdgeBatch, End, Source
from hopline.core.columns import rows_of
from hopline.sources.already_loaded import nodes_in
from hopline.sources.vocabulary import DEPENDS_ON, INFERRED, KUBERNETES_SERVICE, SERVICE

TRACE_FORMATS = frozenset({"otlp", "jaeger", "zipkin", "jaeger-dependencies"})

_GO_BETWEENS = ("Api", KUBERNETES_SERVICE)

Pair = tuple[str, str]


class Dependency(BaseModel):
    source: str
    target: str
    sources: list[str]
    """The files that assert it."""
    calls: int | None = None
    kind: str | None = None


class Drift(BaseModel):
    undeclared: list[Dependency]
    """Calls in the traces that nothing declares."""
    unobserved: list[Dependency]
    """Declared between two services that both appear in the traces, but never seen."""
    untraced: list[Dependency]
    """Declared, with an end that leaves no spans, such as a database. The traces say nothing of these."""


def find_drift(sources: Sequence[Source]) -> Drift:
    traces = [source for source in sources if source.format in TRACE_FORMATS]
    declared = _declared([source for source in sources if source.format not in TRACE_FORMATS])
    seen: dict[Pair, set[str]] = defaultdict(set)
    # Files that were loaded together repeat one total.
    calls: dict[Pair, set[int]] = defaultdict(set)
    kinds: dict[Pair, set[str]] = defaultdict(set)
    for source, batch in _dependencies(traces):
        for row in rows_of(batch.table):
            seen[pair := (row[FROM], row[TO])].add(source.name)
            calls[pair].add(row.get("calls", 0))
            kinds[pair].update(filter(None, [row.get("kind")]))
    traced = _with_spans(traces)
    drift = Drift(undeclared=[], unobserved=[], untraced=[])
    for pair in sorted(seen.keys() ^ declared.keys()):
        found = Dependency(source=pair[0], target=pair[1], sources=sorted(seen.get(pair) or declared[pair]))
        if pair[0] == pair[1]:
            continue
        if pair in seen:
            found.calls, found.kind = sum(calls[pair]), max(kinds[pair], default=None)
            drift.undeclared.append(found)
        else:
            (drift.unobserved if traced.issuperset(pair) else drift.untraced).append(found)
    return drift


def _with_spans(traces: Sequence[Source]) -> set[str]:
    """The traced services, without those that only their callers' spans name."""
    rows = [row for _, batch in _dependencies(traces) for row in rows_of(batch.table)]
    seen = {row[FROM] for row in rows} | {row[TO] for row in rows if not row.get(INFERRED)}
    return {node.key for source in traces for node in nodes_in(source)} - ({row[TO] for row in rows} - seen)


def _dependencies(sources: Iterable[Source]) -> Iterator[tuple[Source, EdgeBatch]]:
    for source in sources:
        yield from (
            (source, one) for one in source.batches if isinstance(one, EdgeBatch) and one.type == DEPENDS_ON
        )


def _declared(sources: Iterable[Source]) -> dict[Pair, set[str]]:
    """Pairs of services, joined directly or through an API or a Kubernetes Service."""
    needs: dict[End, list[tuple[End, str]]] = defaultdict(list)
    for source, batch in _dependencies(sources):
        if {batch.source_label, batch.target_label} <= {SERVICE, *_GO_BETWEENS}:
            for one, other in zip(batch.table[FROM].to_pylist(), batch.table[TO].to_pylist(), strict=True):
                needs[End(batch.source_label, one)].append((End(batch.target_label, other), source.name))
    declared: dict[Pair, set[str]] = defaultdict(set)
    for start in (end for end in needs if end.label == SERVICE):
        for middle, name in needs[start]:
            for target, _ in [(middle, name)] if middle.label == SERVICE else needs.get(middle, ()):
                if target.label == SERVICE:
                    declared[start.key, target.key].add(name)
    return declared
