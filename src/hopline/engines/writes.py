"""The meaning of a `Write`, worked out on values: revisions, source numbers and the change log."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any, NamedTuple

import pyarrow as pa

from hopline.core.batches import EdgeBatch
from hopline.core.records import CHANGE_KIND, RETRACTION_KIND, SOURCE_KIND, Record
from hopline.core.values import to_json
from hopline.engines.protocol import Conflict, Contents, Write
from hopline.facts.changes import Difference
from hopline.facts.ends import given_labels
from hopline.facts.fact_tables import Facts
from hopline.facts.merge import Merge, merged

RecordKey = tuple[str, str]

KEPT_CHANGES = 1_000
MOST_LISTED_NODES = 5_000


@dataclass(frozen=True)
class RecordChanges:
    """Records as they are to be stored, and the keys of those to remove."""

    store: Sequence[Record]
    remove: Sequence[RecordKey]

    def __add__(self, other: RecordChanges) -> RecordChanges:
        return RecordChanges([*self.store, *other.store], [*self.remove, *other.remove])

    def applied_to(self, records: Iterable[Record]) -> list[Record]:
        removed = set(self.remove)
        kept = {key: record for key, record in by_key(records).items() if key not in removed}
        return [record for _, record in sorted((kept | by_key(self.store)).items())]


def by_key(records: Iterable[Record]) -> dict[RecordKey, Record]:
    return {(record.kind, record.id): record for record in records}


def checked_records(write: Write, stored: Mapping[RecordKey, Record], version: int) -> RecordChanges:
    """The write's own changes to records. `stored` holds at least those that it puts, deletes or restores."""
    if write.expected_version not in (None, version):
        raise Conflict(f"the graph is at version {version}, not {write.expected_version}")
    for record in (*write.put, *write.delete):
        current = stored.get((record.kind, record.id))
        if record.revision != (current.revision if current else 0):
            raise Conflict(f"{record.kind} {record.id} has changed")
    revised = [replace(record, revision=record.revision + 1) for record in write.put]
    # An older export mustn't undo a decision, a correction or a claim.
    restored = [r for key, r in by_key(write.restore).items() if r.revision >= stored.get(key, r).revision]
    return RecordChanges([*restored, *revised], list(by_key(write.delete)))


def source_changes(write: Write, sources: Sequence[Record]) -> RecordChanges:
    """A record for each source that is written. A source keeps its number for as long as it stays loaded."""
    known = {record.id: record.body for record in sources}
    revisions = {record.id: record.revision for record in sources}
    free = max((body["number"] for body in known.values()), default=0) + 1
    written: dict[str, Record] = {}
    for offset, source in enumerate(write.sources):
        earlier = known.get(source.name, {})
        edges = [batch for batch in source.batches if isinstance(batch, EdgeBatch)]
        unlabelled = any(None in (batch.source_label, batch.target_label) for batch in edges)
        unlabelled = unlabelled or source.details.get("unlabelled", False)
        body = {
            "number": earlier.get("number", free + offset),
            "format": source.format,
            "details": source.details,
            "loaded_at": earlier["loaded_at"]
            if earlier and source.name in write.revised
            else datetime.now(UTC),
            "unlabelled": unlabelled or (write.extend and earlier.get("unlabelled", False)),
        }
        if body["unlabelled"]:
            # A dump has the labels that were found too, so it says which ones were given.
            given = (
                source.details.get("labelled", [])
                if source.details.get("unlabelled")
                else given_labels(source)
            )
            kept = earlier.get("labelled", []) if write.extend else []
            body["labelled"] = [*kept, *(end for end in given if end not in kept)]
        written[source.name] = Record(
            SOURCE_KIND, source.name, body, revision=revisions.get(source.name, 0) + 1
        )
    gone = [(SOURCE_KIND, name) for name in write.withdraw if name in known and name not in written]
    return RecordChanges(list(written.values()), gone)


def logged_change(
    version: int, node_ids: Iterable[str] | None, summary: Mapping[str, Any] | None = None
) -> RecordChanges:
    """The log entry for a version. Its `nodes` is None where too many were touched to list.

    Its `summary` is as `Difference.summary` gives it, or None where that isn't known.
    """
    body = {"nodes": None if node_ids is None else sorted(set(node_ids)), "summary": summary}
    entry = Record(CHANGE_KIND, str(version), body, revision=1)
    return RecordChanges([entry], [(CHANGE_KIND, str(version - KEPT_CHANGES))])


def source_names(records: Iterable[Record]) -> dict[int, str]:
    return {record.body["number"]: record.id for record in records if record.kind == SOURCE_KIND}


def suggested_pack(records: Iterable[Record]) -> str | None:
    """The pack that the loaded sources ask for, if any does."""
    packs = (record.body["details"].get("pack") for record in records if record.kind == SOURCE_KIND)
    return min(filter(None, packs), default=None)


def oldest_load(records: Iterable[Record]) -> str | None:
    """When the source that has waited longest was last loaded. An accepted proposal is never loaded again."""
    sources = [record.body for record in records if record.kind == SOURCE_KIND]
    oldest = min((body["loaded_at"] for body in sources if body["format"] != "proposal"), default=None)
    return None if oldest is None else str(to_json(oldest.replace(microsecond=0)))


class WriteOutcome(NamedTuple):
    """What a write does to some contents."""

    contents: Contents
    difference: Difference
    """Empty where the version didn't move."""
    own: RecordChanges
    """The records that the write itself puts, deletes or restores."""
    bookkeeping: RecordChanges
    """Those of its sources, and its entry in the change log."""


def applied(before: Contents, write: Write) -> tuple[Contents, RecordChanges]:
    """The contents after the write, and all its changes to records."""
    outcome = outcome_of(before, write)
    return outcome.contents, outcome.own + outcome.bookkeeping


def outcome_of(
    before: Contents, write: Write, anchored: Mapping[str, pa.Array] | None = None
) -> WriteOutcome:
    """The version moves only if the facts do. `before` may be part of a graph, with `anchored` as in `Merge`."""
    old_sources = [record for record in before.records if record.kind == SOURCE_KIND]
    own = checked_records(write, by_key(before.records), before.version)
    bookkeeping = source_changes(write, old_sources)
    records = (own + bookkeeping).applied_to(before.records)
    unchanged = WriteOutcome(replace(before, records=records), Difference(Facts(), Facts()), own, bookkeeping)
    if not write.changes_facts:
        return unchanged

    number = {name: number for number, name in source_names([*old_sources, *records]).items()}
    merge = Merge(
        incoming={number[source.name]: source for source in write.sources},
        dropped=[number[name] for name in write.replaced if name in number],
        unlabelled=[record.body["number"] for record in old_sources if record.body["unlabelled"]],
        labelled={record.body["number"]: record.body.get("labelled", ()) for record in old_sources},
        retractions=[record for record in records if record.kind == RETRACTION_KIND],
        anchored=anchored or {},
    )
    facts = merged(before.facts, merge)
    difference = Difference.between(before.facts, facts)
    if difference.is_empty and before.version:
        return unchanged
    # Restored proposals count another graph's versions, so the log mustn't speak for this one.
    touched = None if write.restore else _touched(difference)
    entry = logged_change(before.version + 1, touched, difference.summary())
    after = Contents(facts, entry.applied_to(records), before.version + 1)
    return WriteOutcome(after, difference, own, bookkeeping + entry)


def _touched(difference: Difference) -> set[str] | None:
    ids: set[str] = set()
    for label, keys in difference.touched_keys():
        if len(keys) > 2 * MOST_LISTED_NODES:
            return None
        ids.update(f"{label}:{key}" for key in keys.to_pylist())
        if len(ids) > MOST_LISTED_NODES:
            return None
    return ids
