"""Records: what a store keeps beside its facts, such as memory, proposals and tasks."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

from hopline.core.batches import End
from hopline.core.schema import Triple
from hopline.core.values import encode

# Kinds that the store itself writes or reads.
SOURCE_KIND = "source"
"""One for each loaded source. Its id is the source's name."""
STALE = "stale"
"""The subject of a source's record while its last sync has failed."""
CHANGE_KIND = "change"
"""One for each recent graph version, holding the ids of the nodes that it touched."""
RETRACTION_KIND = "retraction"
"""An edge that stays out of the graph even if a source asserts it. Its body has `source`, `type` and
`target`, each end as `[label, key]`."""


@dataclass(frozen=True)
class Record:
    """A document with a revision, for compare-and-set. Walks and the schema never show one."""

    kind: str
    id: str
    body: dict[str, Any]
    """Any values that `core.values.encode` keeps."""
    subject: str = ""
    """What it is about, usually a node's id. Records can be fetched by subject."""
    revision: int = 0
    """0 until it is first stored. A write succeeds only if this is still the stored revision."""


def matching(
    records: Iterable[Record], kind: str, ids: Collection[str] | None, subjects: Collection[str] | None
) -> list[Record]:
    """Those of one kind that have one of the ids and one of the subjects. None allows any."""
    return [
        record
        for record in records
        if record.kind == kind
        and (ids is None or record.id in ids)
        and (subjects is None or record.subject in subjects)
    ]


def retraction(source: End, relation: str, target: End) -> Record:
    """The record that takes these edges out of the graph when it is stored."""
    body = {"source": list(source), "type": relation, "target": list(target)}
    return Record(RETRACTION_KIND, encode(body), body)


def retracted_edge(record: Record) -> tuple[Triple, str, str]:
    """A retraction's triple, and the keys of its two ends."""
    (source_label, source), (target_label, target) = record.body["source"], record.body["target"]
    return Triple(source_label, record.body["type"], target_label), source, target
