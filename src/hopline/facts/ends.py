"""Finds the node that an edge means, where its source gave no label."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hopline.core.arrays import Numbers, distinct
from hopline.core.batches import DEFAULT_LABEL, KEY, NAME, EdgeBatch, Source
from hopline.core.errors import HoplineError
from hopline.facts.fact_tables import with_column

_MISSING, _SEVERAL = -1, -2


def given_labels(source: Source) -> list[list[str]]:
    """The type, the side and the label of each kind of end that the source labelled itself."""
    ends = {
        (batch.type, side, label)
        for batch in source.batches
        if isinstance(batch, EdgeBatch)
        for side, label in (("source", batch.source_label), ("target", batch.target_label))
        if label
    }
    return sorted(map(list, ends))


class NodeDirectory:
    """The nodes of every label, by key and by name."""

    def __init__(self, nodes: Mapping[str, pa.Table]) -> None:
        self.unmatched: list[pa.Array] = []
        """The ends so far that matched nothing."""
        self._labels = list(nodes)
        self._label_of = np.repeat(np.arange(len(nodes)), [len(table) for table in nodes.values()])
        self._columns = {
            name: pa.chunked_array([c for table in nodes.values() for c in table[name].chunks], pa.string())
            for name in (KEY, NAME)
        }

    def place(self, edges: pa.Table, end: str, fallback: str | None) -> Iterator[tuple[str, pa.Table]]:
        """The edges, split by the label found for one end.

        An end that matches nothing takes the `fallback` label. One that matches several nodes does too, but
        is an error if there is none.
        """
        texts = edges[end]
        found = self._find(texts, KEY)
        if len(missing := np.flatnonzero(found == _MISSING)):
            found[missing] = self._find(texts.take(missing), NAME)
            self.unmatched += texts.filter(found == _MISSING).chunks
            if (found[missing] >= 0).any():
                keys = self._columns[KEY].take(pa.array(found, mask=found < 0))
                edges = with_column(edges, end, pc.coalesce(keys, texts))
        if fallback is None and len(unclear := np.flatnonzero(found == _SEVERAL)):
            raise HoplineError(self._ambiguity(texts[int(unclear[0])].as_py()))
        # Both negative markers index past the real labels.
        labels = np.append(self._label_of, [-1, -1])[found]
        present = distinct(labels) if labels.min() < labels.max() else labels[:1]
        for label in present.tolist():
            part = edges if len(present) == 1 else edges.filter(labels == label)
            yield (self._labels[label] if label >= 0 else fallback or DEFAULT_LABEL), part

    def _find(self, texts: pa.ChunkedArray, column: str) -> Numbers:
        found: Numbers = (
            pc.index_in(texts, self._columns[column]).fill_null(_MISSING).to_numpy().astype(np.intp)
        )
        repeated = self._repeated_keys if column == KEY else _repeated(self._columns[NAME])
        if len(repeated):
            found[pc.is_in(texts, repeated).to_numpy()] = _SEVERAL
        return found

    @cached_property
    def _repeated_keys(self) -> pa.Array:
        return _repeated(self._columns[KEY]) if len(self._labels) > 1 else pa.array([], pa.string())

    def _ambiguity(self, text: str) -> str:
        keys, names = self._columns[KEY], self._columns[NAME]
        rows = np.flatnonzero(pc.or_(pc.equal(keys, text), pc.equal(names, text)).to_numpy())[:5]
        ids = " or ".join(f"{self._labels[self._label_of[row]]}:{keys[int(row)]}" for row in rows)
        return f"an edge names '{text}', which could be {ids}. Give the label of that end, or a unique id"


def _repeated(values: pa.ChunkedArray) -> pa.Array:
    counts = pc.value_counts(values)
    return counts.field("values").filter(pc.greater(counts.field("counts"), 1))
