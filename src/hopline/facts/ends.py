"""Finds the node that an edge means, where its source gave no label."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from hopline.core.batches import DEFAULT_LABEL, FROM, KEY, NAME, TO, EdgeBatch, Source
from hopline.core.errors import HoplineError
from hopline.core.side_by_side import side_by_side
from hopline.facts.fact_tables import with_column

_MISSING, _SEVERAL = -1, -2
_Codes = NDArray[np.int32]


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
        # Both negative markers index the two zeros at the end.
        codes = np.array([*range(1, len(nodes) + 1), 0], np.int32)
        self._label_of = codes.repeat([*map(len, nodes.values()), 2])
        self._columns = {
            name: pa.chunked_array([c for table in nodes.values() for c in table[name].chunks], pa.string())
            for name in (KEY, NAME)
        }

    def place(self, edges: pa.Table, end: str, fallback: str | None) -> Iterator[tuple[str, pa.Table]]:
        """The edges, split by the label found for one end.

        An end that matches nothing takes the `fallback` label. One that matches several nodes does too, but
        is an error if there is none.
        """
        keys, labels = self._locate(edges[end], fallback)
        for code, part in _split(with_column(edges, end, keys), labels):
            yield self._label(code, fallback), part

    def place_both(self, edges: pa.Table) -> Iterator[tuple[str, str, pa.Table]]:
        """The same for edges that give neither label."""
        (sources, source_labels), (targets, target_labels) = side_by_side(
            lambda: self._locate(edges[FROM], None), lambda: self._locate(edges[TO], None), len(edges)
        )
        width = len(self._labels) + 1
        placed = with_column(with_column(edges, FROM, sources), TO, targets)
        for code, part in _split(placed, source_labels * width + target_labels):
            source, target = divmod(code, width)
            yield self._label(source, None), self._label(target, None), part

    def _locate(self, texts: pa.ChunkedArray, fallback: str | None) -> tuple[pa.ChunkedArray, _Codes]:
        """The key that each text means, and its label's position counted from 1, or 0 for none."""
        found, keys = self._find(texts, KEY), texts
        if len(missing := np.flatnonzero(found == _MISSING)):
            found[missing] = self._find(texts.take(missing), NAME)
            self.unmatched.extend(texts.filter(found == _MISSING).chunks)
            if (found[missing] >= 0).any():
                keys = pc.coalesce(self._columns[KEY].take(pa.array(found, mask=found < 0)), texts)
        if fallback is None and len(unclear := np.flatnonzero(found == _SEVERAL)):
            raise HoplineError(self._ambiguity(texts[int(unclear[0])].as_py()))
        return keys, self._label_of[found]

    def _label(self, code: int, fallback: str | None) -> str:
        return self._labels[code - 1] if code else fallback or DEFAULT_LABEL

    def _find(self, texts: pa.ChunkedArray, column: str) -> _Codes:
        rows = pc.index_in(texts, self._columns[column])
        found: _Codes = np.require(
            (rows.fill_null(_MISSING) if rows.null_count else rows).to_numpy(), requirements="W"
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
        ids = " or ".join(f"{self._label(self._label_of[row], None)}:{keys[int(row)]}" for row in rows)
        return f"an edge names '{text}', which could be {ids}. Give the label of that end, or a unique id"


def _split(edges: pa.Table, codes: _Codes) -> Iterator[tuple[int, pa.Table]]:
    if codes.min() == codes.max():
        yield int(codes[0]), edges
    else:
        yield from ((code, edges.filter(codes == code)) for code in np.unique(codes).tolist())


def _repeated(values: pa.ChunkedArray) -> pa.Array:
    counts = pc.value_counts(values)
    return counts.field("values").filter(pc.greater(counts.field("counts"), 1))
