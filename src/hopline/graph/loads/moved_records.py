"""Has notes, tasks, proposals and retractions follow a node whose key a load has changed."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from hopline.core.batches import End, Source
from hopline.core.records import RETRACTION_KIND, Record, retracted_edge, retraction
from hopline.engines.protocol import Write
from hopline.engines.reader import Reader
from hopline.engines.tenant import Tenant
from hopline.graph.loads.reports import whole_graph
from hopline.graph.loads.stored_sources import source_records
from hopline.knowledge.proposal_records import SOURCE_PREFIX
from hopline.sources.file import Reading
from hopline.sources.packages.bill import BILL_FORMATS
from hopline.sources.packages.package_urls import parsed
from hopline.sources.renames import rename
from hopline.sources.vocabulary import PACKAGE

_KINDS = ("memory", "task", "proposal")

Moves = Mapping[End, End]


def follow_new_keys(tenant: Tenant, reading: Reading) -> int | None:
    """Called once the load is written. Gives the graph's version, if anything moved.

    A traced service gains a namespace when a namesake arrives, and a package that an earlier release stored gets its
    canonical URL when its file is read again.
    """
    if not (reading.rekeyed or any(source.format in BILL_FORMATS for source in reading.sources)):
        return None
    records = [record for kind in _KINDS for record in tenant.facts.records(kind)]
    if not records:
        return None
    reader = whole_graph(tenant)
    # Where namesakes in two namespaces shared the old key, there is no telling which was meant.
    heirs = Counter(old for old, _ in reading.rekeyed)
    wanted = {old: new for old, new in reading.rekeyed if heirs[old] == 1} | dict(_respelt_packages(records))
    moves = {
        old: new
        for old, new in wanted.items()
        if _is_in_a_file(reader, new) and not _is_in_a_file(reader, old)
    }
    changed = list(_moved(records, moves)) if moves else []
    if not changed:
        return None
    barred = {record.id: record for record in tenant.facts.records(RETRACTION_KIND)}
    now_barred = {new.id: new for new in (_moved_retraction(old, moves) for old in barred.values())}
    accepted = _accepted_facts(tenant, changed)
    rename(accepted, moves)
    return tenant.facts.write(
        Write(
            accepted,
            revised=[source.name for source in accepted],
            put=[*changed, *(now_barred[each] for each in now_barred.keys() - barred.keys())],
            delete=[barred[each] for each in barred.keys() - now_barred.keys()],
        )
    )


def _respelt_packages(records: Sequence[Record]) -> Iterator[tuple[End, End]]:
    for text in {text for record in records for text in _texts_in(record.body)}:
        label, _, key = text.partition(":")
        if label == PACKAGE and (url := parsed(key)) and str(url) != key:
            yield End(PACKAGE, key), End(PACKAGE, str(url))


def _texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in [*value, *value.values()] if isinstance(value, dict) else value:
            yield from _texts_in(item)


def _is_in_a_file(reader: Reader, end: End) -> bool:
    """An accepted edge keeps its ends in the graph after their files have let them go."""
    [nodes] = reader.lookup([_id_of(end)])
    found = zip(reader.identify(nodes), reader.node_sources(nodes), strict=True) if len(nodes) else ()
    sources = (name for ref, names in found if ref.id == _id_of(end) for name in names)
    return any(not name.startswith(SOURCE_PREFIX) for name in sources)


def _moved(records: Sequence[Record], moves: Moves) -> Iterator[Record]:
    """Those that name a node that has moved, as they should now read."""
    ids = {_id_of(old): _id_of(new) for old, new in moves.items()}

    def moved(value: Any) -> Any:
        if isinstance(value, str):
            return ids.get(value, value)
        if isinstance(value, list):
            return list(map(moved, value))
        if not isinstance(value, dict):
            return value
        fields = {moved(name): moved(item) for name, item in value.items()}
        label, key = fields.get("label"), fields.get("key")
        if isinstance(label, str) and isinstance(key, str) and (new := moves.get(End(label, key))):
            fields["key"] = new.key
        return fields

    for old in records:
        if (new := replace(old, body=moved(old.body), subject=moved(old.subject))) != old:
            yield new


def _moved_retraction(record: Record, moves: Moves) -> Record:
    triple, source_key, target_key = retracted_edge(record)
    source, target = End(triple.source, source_key), End(triple.target, target_key)
    return retraction(moves.get(source, source), triple.type, moves.get(target, target))


def _accepted_facts(tenant: Tenant, records: Sequence[Record]) -> list[Source]:
    names = {SOURCE_PREFIX + record.id for record in records} & source_records(tenant).keys()
    return tenant.facts.sources(sorted(names), None) if names else []


def _id_of(end: End) -> str:
    return f"{end.label}:{end.key}"
