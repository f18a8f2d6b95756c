"""Spots a value that was modelled as a node, such as a status that every ticket links to.

Such a node puts everything two hops from everything else, so paths and rankings through it mean little.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hopline.core.batches import FROM, TO, EdgeBatch, Source
from hopline.sources.vocabulary import DEPENDS_ON, MEMBER_OF, OWNS, PART_OF

FEWEST_LINKS = 30
MOST_VALUES = 12

_SAMPLE = 5_000


def attribute_hubs(sources: Sequence[Source]) -> Iterator[str]:
    """A warning for each relation whose few targets lead nowhere and share out nearly all of its sources."""
    batches = [
        (source, batch) for source in sources for batch in source.batches if isinstance(batch, EdgeBatch)
    ]
    for source, batch in batches:
        # Where the format fixes the model, a hub is a finding and not a mistake.
        is_modelled = source.details.get("pack")
        if is_modelled or batch.type in (OWNS, MEMBER_OF, PART_OF) or not (hub := _hub(batch)):
            continue
        key, links = hub
        starts = (
            other
            for _, other in batches
            if other.source_label in (None, batch.target_label or other.source_label)
        )
        if not any(pc.any(pc.equal(other.table[FROM], key)).as_py() for other in starts):
            name = f"{batch.target_label}:{key}" if batch.target_label else key
            yield (
                f"{source.name}: {links:,} of {len(batch.table):,} {batch.type} edges lead to {name}, which "
                "leads nowhere. If it is an attribute, such as a status, make it a property: as a node, "
                "it puts all of them two hops apart."
            )


def _hub(batch: EdgeBatch) -> tuple[str, int] | None:
    """The commonest target and its count, if it looks like a value."""
    table = batch.table
    if len(table) < FEWEST_LINKS:
        return None
    targets = pa.chunked_array([_sample(chunk, len(table)) for chunk in table[TO].chunks], pa.string())
    counts = pc.value_counts(targets)
    top = counts[int(np.argmax(counts.field("counts")))].as_py()
    if top["counts"] < len(targets) / MOST_VALUES:
        return None
    links = pc.sum(pc.equal(table[TO], top["values"])).as_py()
    origins = pc.count_distinct(table[FROM]).as_py()
    one_each = batch.type != DEPENDS_ON and len(counts) <= MOST_VALUES and origins >= 0.9 * len(table)
    return (top["values"], links) if links >= FEWEST_LINKS and (one_each or links >= 0.9 * origins) else None


def _sample(chunk: pa.Array, total: int) -> pa.Array:
    # Seeded and random, since a fixed stride can fall into step with rows that alternate.
    wanted = len(chunk) * _SAMPLE // total + 1
    return (
        chunk
        if wanted >= len(chunk)
        else chunk.take(np.random.default_rng(0).integers(len(chunk), size=wanted))
    )
