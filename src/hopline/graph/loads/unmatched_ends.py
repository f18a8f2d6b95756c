"""Tells of the ends of edges that had no label and matched no node. Beside real nodes, one is often a misspelling."""

from __future__ import annotations

from hopline.core.batches import DEFAULT_LABEL
from hopline.core.phrases import counted, listed
from hopline.engines.reader import Reader

_MOST_LOOKED_AT = 2_000


def note_on_unmatched_ends(reader: Reader) -> list[str]:
    """One sentence for the load report, or none if every end matched."""
    labels = reader.schema().labels
    if DEFAULT_LABEL not in labels:
        return []
    in_general = f"An end of an edge that matches no node gets the label {DEFAULT_LABEL}."
    if labels[DEFAULT_LABEL].count > _MOST_LOOKED_AT:
        return [in_general]
    nodes = reader.scan(DEFAULT_LABEL).nodes
    declared_by = zip(reader.identify(nodes), reader.node_sources(nodes), strict=True)
    names = sorted(ref.name for ref, sources in declared_by if not sources)
    if not names:
        return []
    if len(names) == sum(shape.count for shape in labels.values()):
        return [f"No source declares nodes, so the ends of the edges get the label {DEFAULT_LABEL}."]
    made = counted(len(names), "node")
    return [
        f"Edges name {made} that no source declares, which got the label {DEFAULT_LABEL}: {listed(names)}."
    ]
