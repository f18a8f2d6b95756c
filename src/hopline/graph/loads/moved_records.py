"""Has notes, tasks, proposals and retractions follow a node whose key a load has changed."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from hopline.core.batches import KEY, End, NodeBatch, Source
from hopline.core.records import RETRACTION_KIND, Record, retracted_edge, retraction
from hopline.engines.protocol import Write
from hopline.engines.tenant import Tenant
from hopline.engines.writes import by_key, checked_records
from hopline.graph.loads.stored_sources import source_records
from hopline.knowledge.proposal_records import SOURCE_PREFIX
from hopline.sources.packages.bill import BILL_FORMATS
from hopline.sources.packages.package_urls import parsed
from hopline.sources.renames import rename
from hopline.sources.vocabulary import PACKAGE

_KINDS = ("memory", "task", "proposal")

Moves = Mapping[End, End]


def with_records_moved(
    tenant: Tenant, write: Write, rekeyed: Collection[tuple[End, End]], version: int
) -> Write:
    """A load's write, together with the changes to records that follow from it, so that both land or neither does.

    A traced service gains a namespace when a namesake arrives: `rekeyed` has its old and new end. And a package that
    an earlier release stored gets its canonical URL when its file is read again. `version` is the graph's before
    anything was read.
    """
    if not (rekeyed or any(source.format in BILL_FORMATS for source in write.sources)):
        return write
    stored = [record for kind in _KINDS for record in tenant.facts.records(kind)]
    if not (moves := _moves(tenant, write, rekeyed, [*stored, *write.restore])):
        return write
    # A record that the write restores from a backup is moved on its way in.
    restored = by_key(checked_records(Write(restore=write.restore), by_key(stored), version).store)
    records = [record for key, record in by_key(stored).items() if key not in restored]
    changed = [new for old, new in zip(records, _moved(records, moves), strict=True) if new != old]
    retractions = by_key(tenant.facts.records(RETRACTION_KIND))
    moved_retractions = by_key(_moved(retractions.values(), moves))
    accepted = _accepted_facts(tenant, changed, write)
    rename([*accepted, *(each for each in write.sources if each.name.startswith(SOURCE_PREFIX))], moves)
    return replace(
        write,
        sources=[*write.sources, *accepted],
        revised=[*write.revised, *(source.name for source in accepted)],
        put=[
            *write.put,
            *changed,
            *(new for key, new in moved_retractions.items() if key not in retractions),
        ],
        delete=[*write.delete, *(old for key, old in retractions.items() if key not in moved_retractions)],
        restore=list(_moved(write.restore, moves)),
        expected_version=version,
    )


def _moves(
    tenant: Tenant, write: Write, rekeyed: Collection[tuple[End, End]], records: Sequence[Record]
) -> Moves:
    """Each old end that no file will declare after the write, with the new end that one will."""
    if not records:
        return {}
    # Where namesakes in two namespaces shared the old key, there is no telling which was meant.
    heirs = Counter(old for old, _ in rekeyed)
    wanted = {old: new for old, new in rekeyed if heirs[old] == 1} | dict(_respelt_packages(records))
    declared = _declared_by_files(tenant, write, {*wanted, *wanted.values()}) if wanted else set()
    return {old: new for old, new in wanted.items() if new in declared and old not in declared}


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


def _declared_by_files(tenant: Tenant, write: Write, ends: set[End]) -> set[End]:
    """Those of the ends that a file will declare after the write. An accepted proposal is no file."""
    staying = source_records(tenant).keys() - write.replaced
    sources = [*write.sources, *tenant.facts.sources(staying, ends)]
    return ends & {
        End(batch.label, key)
        for source in sources
        if not source.name.startswith(SOURCE_PREFIX)
        for batch in source.batches
        if isinstance(batch, NodeBatch)
        for key in batch.table[KEY].to_pylist()
    }


def _moved(records: Iterable[Record], moves: Moves) -> Iterator[Record]:
    """Each record as it should read once the nodes have moved."""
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
            fields |= {"label": new.label, "key": new.key}
        return fields

    for record in records:
        if record.kind == RETRACTION_KIND:
            yield _moved_retraction(record, moves)
        elif record.kind in _KINDS:
            yield replace(record, body=moved(record.body), subject=moved(record.subject))
        else:
            yield record


def _moved_retraction(record: Record, moves: Moves) -> Record:
    triple, source_key, target_key = retracted_edge(record)
    source, target = End(triple.source, source_key), End(triple.target, target_key)
    if source not in moves and target not in moves:
        return record
    return retraction(moves.get(source, source), triple.type, moves.get(target, target))


def _accepted_facts(tenant: Tenant, records: Sequence[Record], write: Write) -> list[Source]:
    """What the accepted proposals among the records added, unless the write replaces that anyway."""
    names = {SOURCE_PREFIX + record.id for record in records} - write.replaced
    return tenant.facts.sources(names) if names else []


def _id_of(end: End) -> str:
    return f"{end.label}:{end.key}"
