"""Spots references between tables that lead to no row, which would otherwise pass for real but empty records."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from hopline.core.batches import FROM, KEY, TO, EdgeBatch, NodeBatch, Source
from hopline.core.phrases import counted, listed
from hopline.sources.already_loaded import Stored

_MOST_FACTS = 200_000
"""With more, the check would slow a small load into a large graph."""
_MOST_NAMED = 5


def dangling_keys(fresh: Sequence[Source], stored: Stored) -> Iterator[str]:
    """For mapped tables. A label that no table lists at all, such as a country, is meant to have no rows."""
    mapped = [source for source in fresh if source.format == "table"]
    if not mapped or stored.size > _MOST_FACTS:
        return
    listed_keys: dict[str | None, list[pa.Array]] = defaultdict(list)
    for source in (*fresh, *stored.of(set(stored.formats.values()))):
        for batch in source.batches:
            if isinstance(batch, NodeBatch):
                listed_keys[batch.label] += batch.table[KEY].chunks
    for source in mapped:
        for label, named in _ends_by_label(source).items():
            if label not in listed_keys:
                continue
            keys = pa.chunked_array(named).unique()
            missing = keys.filter(pc.invert(pc.is_in(keys, pa.chunked_array(listed_keys[label]))))
            if len(missing):
                first = listed(missing[:_MOST_NAMED].to_pylist(), len(missing))
                yield (
                    f"{source.name}: it refers to {counted(len(missing), f'{label} key')} that no source lists "
                    f"({first}). Each is a node with no properties."
                )


def _ends_by_label(source: Source) -> dict[str | None, list[pa.Array]]:
    ends: dict[str | None, list[pa.Array]] = defaultdict(list)
    for batch in source.batches:
        if isinstance(batch, EdgeBatch):
            ends[batch.source_label] += batch.table[FROM].chunks
            ends[batch.target_label] += batch.table[TO].chunks
    return ends
