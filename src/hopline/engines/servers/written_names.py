"""The keys and names that a write mentions."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

import pyarrow.compute as pc

from hopline.core.batches import FROM, KEY, NAME, TO, End, NodeBatch
from hopline.core.columns import values_of
from hopline.core.records import retracted_edge
from hopline.engines.protocol import Write

Texts = dict[str | None, set[str]]
"""Keys and names by label. Under None are those that any label may have."""


def texts_in(write: Write, *, names_too: bool) -> Texts:
    texts: Texts = defaultdict(set)
    batches = [batch for source in write.sources for batch in source.batches if len(batch.table)]
    for batch in batches:
        if isinstance(batch, NodeBatch):
            columns: Sequence[tuple[str | None, str]] = [(batch.label, KEY)]
            if names_too:
                columns = [(None, name) for name in (KEY, NAME) if name in batch.table.column_names]
        else:
            columns = [(batch.source_label, FROM), (batch.target_label, TO)]
        for label, name in columns:
            texts[label].update(pc.unique(batch.table[name]).drop_null().to_pylist())
    for triple, source, target in map(retracted_edge, write.retractions):
        texts[triple.source].add(source)
        texts[triple.target].add(target)
    return texts


def declared_in(write: Write) -> dict[End, set[str]]:
    """Each node that the write declares, with its key and names."""
    texts: dict[End, set[str]] = defaultdict(set)
    for batch in (
        batch for source in write.sources for batch in source.batches if isinstance(batch, NodeBatch)
    ):
        keys = values_of(batch.table[KEY])
        names = values_of(batch.table[NAME]) if NAME in batch.table.column_names else keys
        for key, name in zip(keys, names, strict=True):
            texts[End(batch.label, key)] |= {key, name or key}
    return texts
