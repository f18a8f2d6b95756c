"""Tells of the ends of edges that had no label and matched no node. Beside real nodes, one is often a misspelling."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from hopline.core.arrays import distinct
from hopline.core.batches import DEFAULT_LABEL, FROM, TO, EdgeBatch, Source
from hopline.core.phrases import counted, listed
from hopline.engines.tenant import Tenant
from hopline.graph.loads.reports import whole_graph

_MOST_LOOKED_UP = 1_000


def note_on_unmatched_ends(tenant: Tenant, written: Sequence[Source]) -> list[str]:
    """One sentence for the load report, or none if every end matched."""
    ends = [
        batch.table[column]
        for source in written
        for batch in source.batches
        if isinstance(batch, EdgeBatch)
        for column, label in ((FROM, batch.source_label), (TO, batch.target_label))
        if label is None
    ]
    if not ends:
        return []
    reader = whole_graph(tenant)
    labels = reader.schema().labels
    if DEFAULT_LABEL not in labels:
        return []
    if sum(map(len, ends)) > _MOST_LOOKED_UP:
        return [f"An end of an edge that matches no node gets the label {DEFAULT_LABEL}."]
    ids = {f"{DEFAULT_LABEL}:{key}" for column in ends for key in column.to_pylist()}
    nodes = distinct(np.concatenate(reader.lookup(sorted(ids))))
    declared_by = zip(reader.identify(nodes), reader.node_sources(nodes), strict=True) if len(nodes) else ()
    names = sorted(ref.name for ref, sources in declared_by if not sources)
    if not names:
        return []
    if len(names) == sum(shape.count for shape in labels.values()):
        return [f"No source declares nodes, so the ends of the edges get the label {DEFAULT_LABEL}."]
    made = counted(len(names), "node")
    return [
        f"Edges name {made} that no source declares, which got the label {DEFAULT_LABEL}: {listed(names)}."
    ]
