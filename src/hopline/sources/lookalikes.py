"""Spots ids, labels and types in tables that are probably one thing typed two ways. They are never merged."""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from hopline.core.batches import FROM, KEY, TO, NodeBatch, Source
from hopline.sources.vocabulary import some

MOST_ROWS_COMPARED = 20_000
"""Larger tables come from programs, which don't mistype."""

_TABLE_FORMATS = ("edges", "nodes", "triples", "table", "neo4j-csv", "gremlin-csv", "rota", "incidents")


def lookalikes(sources: Sequence[Source]) -> Iterator[str]:
    batches = [batch for source in sources if source.format in _TABLE_FORMATS for batch in source.batches]
    labels = [batch.label for batch in batches if isinstance(batch, NodeBatch)]
    types = [batch.type for batch in batches if not isinstance(batch, NodeBatch)]
    keys = [
        key
        for batch in (batches if sum(len(batch.table) for batch in batches) <= MOST_ROWS_COMPARED else ())
        for column in ((KEY,) if isinstance(batch, NodeBatch) else (FROM, TO))
        for key in batch.table[column].unique().to_pylist()
    ]
    for what, texts in (("labels", labels), ("types", types), ("ids", keys)):
        if groups := _alike(texts):
            listed = some(" and ".join(map(repr, sorted(group))) for group in groups)
            yield f"These {what} look alike, and were kept apart: {listed}."


def _alike(texts: Iterable[str]) -> list[set[str]]:
    """Groups that differ only in case, letter width, a full stop, or the `.0` that a spreadsheet adds."""
    groups: dict[str, set[str]] = defaultdict(set)
    for text in texts:
        groups[re.sub(r"\.0?$", "", unicodedata.normalize("NFKC", text).casefold())].add(text)
    return [group for group in groups.values() if len(group) > 1]
