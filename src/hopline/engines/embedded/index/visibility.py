"""A policy as masks over the index, and the schema of what it leaves."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable
from functools import cached_property, reduce
from typing import TypeVar

import numpy as np
import pyarrow as pa

from hopline.core.arrays import Mask
from hopline.core.columns import MIXED, values_of
from hopline.core.policy import EVERYTHING, Access, AccessRule
from hopline.core.schema import Kind, KindSummary, Schema, kind_of, merge_kinds
from hopline.engines.embedded.index.adjacency import Adjacency
from hopline.engines.embedded.index.bisection import as_mask
from hopline.engines.embedded.index.blocks import Blocks
from hopline.engines.embedded.index.column_filters import passing
from hopline.engines.embedded.index.index import Index
from hopline.facts.fact_tables import property_names

Key = TypeVar("Key", bound=Hashable)


class Visibility:
    """Each mask is None where nothing is hidden. What a delta took out is hidden from everyone."""

    def __init__(self, index: Index, access: Access) -> None:
        self._index, self._hidden = index, access.hidden
        self._allowed_nodes = _matching(index.nodes, access.nodes, lambda label: label)
        self._allowed_edges = _matching(index.edges, access.edges, lambda triple: triple.type)
        self.nodes = self._allowed_nodes
        if self.nodes is None and len(index.nodes.outdated):
            self.nodes = index.nodes.by_number(np.ones(index.nodes.size, bool))

    @cached_property
    def outgoing(self) -> list[Mask | None]:
        """One for each of the index's outgoing adjacencies."""
        return list(map(self._open_positions, self._index.outgoing))

    @cached_property
    def incoming(self) -> list[Mask | None]:
        return list(map(self._open_positions, self._index.incoming))

    def _open_positions(self, side: Adjacency) -> Mask | None:
        """The edges that can be taken from a visible node. In adjacency order, a walk reads it in runs."""
        masks = [
            side.open_positions(),
            None if self._allowed_nodes is None else self._allowed_nodes[side.node],
            None if self._allowed_edges is None else self._allowed_edges[side.edge],
        ]
        applying = [mask for mask in masks if mask is not None]
        return reduce(np.logical_and, applying) if applying else None

    @cached_property
    def schema(self) -> Schema:
        index = self._index
        labels = _shapes(index.nodes, index.nodes.by_row(self._allowed_nodes), self._hidden)
        triples = _shapes(index.edges, index.edges.by_row(self._visible_edges()), self._hidden)
        return Schema(dict(sorted(labels.items())), dict(sorted(triples.items())))

    def _visible_edges(self) -> Mask | None:
        if self._allowed_nodes is None:
            return self._allowed_edges
        edges = np.zeros(self._index.edges.size, bool)
        for side, is_open in zip(self._index.outgoing, self.outgoing, strict=True):
            near_end = self._allowed_nodes[: len(side.start) - 1].repeat(np.diff(side.start))
            edges[side.edge] = near_end if is_open is None else near_end & is_open
        return edges


def _matching(
    blocks: Blocks[Key], rules: frozenset[AccessRule], name_of: Callable[[Key], str]
) -> Mask | None:
    if rules == EVERYTHING.nodes:
        return None
    visible = np.zeros(blocks.size, bool)
    for block, kind in enumerate(blocks.kinds):
        for rule in rules:
            if rule.kind in (None, name_of(kind)):
                table = blocks.table(block)
                columns = {name: table[name] for name in property_names(table)}
                visible[blocks.span(block)] |= passing(columns, len(table), rule.where)
    return blocks.by_number(visible)


def _shapes(blocks: Blocks[Key], visible_rows: Mask | None, hidden: frozenset[str]) -> dict[Key, KindSummary]:
    parts: dict[Key, list[KindSummary]] = defaultdict(list)
    for block, kind in enumerate(blocks.kinds):
        table = blocks.table(block)
        rows = None if visible_rows is None else visible_rows[blocks.span(block)]
        if count := len(table) if rows is None else int(np.count_nonzero(rows)):
            names = [name for name in property_names(table) if name not in hidden]
            kinds = {name: _kind(table[name], None if count == len(table) else rows) for name in names}
            parts[kind].append(KindSummary(count, {name: found for name, found in kinds.items() if found}))
    return {
        kind: KindSummary(
            sum(shape.count for shape in shapes), merge_kinds(shape.properties for shape in shapes)
        )
        for kind, shapes in parts.items()
    }


def _kind(values: pa.ChunkedArray, rows: Mask | None) -> Kind | None:
    """The kind of the values in some rows, of which there is at least one. None where they have no value."""
    if values.null_count == len(values):
        return None
    if rows is not None and values.null_count and not (as_mask(values.is_valid()) & rows).any():
        return None
    if values.type == MIXED:
        shown = values if rows is None else values.filter(rows)
        kinds = {kind_of(value) for value in values_of(shown.drop_null())}
        return kinds.pop() if len(kinds) == 1 else "mixed"
    for belongs, kind in _KINDS:
        if belongs(values.type):
            return kind
    return "number"


_KINDS: tuple[tuple[Callable[[pa.DataType], bool], Kind], ...] = (
    (pa.types.is_string, "text"),
    (pa.types.is_boolean, "boolean"),
    (pa.types.is_date, "date"),
    (pa.types.is_timestamp, "datetime"),
    (pa.types.is_list, "list"),
)
