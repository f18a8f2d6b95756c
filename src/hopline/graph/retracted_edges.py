"""Finds the edges that a write asserts in vain, because a reviewer has retracted them."""

from __future__ import annotations

from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from hopline.core.batches import FROM, TO, EdgeBatch, End, Source
from hopline.core.phrases import counted, listed
from hopline.core.records import RETRACTION_KIND, retracted_edge
from hopline.engines.tenant import Tenant

Link = tuple[End, str, End]


def retracted_among(tenant: Tenant, sources: Sequence[Source]) -> set[Link]:
    """An end that has no label is matched by its key alone."""
    batches = [batch for source in sources for batch in source.batches if isinstance(batch, EdgeBatch)]
    records = tenant.facts.records(RETRACTION_KIND) if batches else []
    barred = [retracted_edge(record) for record in records]
    starts = pa.array([source for _, source, _ in barred], pa.string())
    found = set()
    for batch in batches if barred else ():
        near = batch.table.select([FROM, TO]).filter(pc.is_in(batch.table[FROM], starts))
        pairs = set(zip(near[FROM].to_pylist(), near[TO].to_pylist(), strict=True))
        found |= {
            (End(triple.source, source), triple.type, End(triple.target, target))
            for triple, source, target in barred
            if (source, target) in pairs
            and batch.type == triple.type
            and batch.source_label in (None, triple.source)
            and batch.target_label in (None, triple.target)
        }
    return found


def retraction_warnings(links: set[Link]) -> list[str]:
    if not links:
        return []
    return [
        f"Left out {counted(len(links), 'edge')} that a reviewer retracted: {listed_links(links)}. "
        "To bring one back, accept a proposal to add it."
    ]


def listed_links(links: set[Link]) -> str:
    return listed(sorted(f"{near.key} -[{relation}]-> {far.key}" for near, relation, far in links), most=5)
