"""A policy as masks over the index, and the schema of what it leaves."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable
from functools import cached_property
from typing import TypeVar

import numpy as np
import pyarrow as pa

from hopline.core.arrays import Mask
from hopline.core.columns import MIXED, values_of
from hopline.core.policy import EVERYTHING, Access, Match
from hopline.core.schema import Kind, Schema, Shape, kind_of, merge_kinds
from hopline.engines.embedded.index.adjacency import Adjacency
from hopline.engines.embedded.index.blocks import Blocks
from hopline.engines.embedded.index.conditions import passing
from hopline.engines.embedded.index.index import Index
from hopline.facts.fact_tables import property_names

Key = TypeVar("Key", bound=Hashable)


class Visibility:
    """Each mask is None where nothing is hidden."""

    def __init__(self, index: Index, access: Access) -> None:
        self._index, self._hidden = index, access.hidden
        self.nodes = _matching(index.nodes, access.nodes, lambda label: label)
        self._edges = _matching(index.edges, access.edges, lambda triple: triple.type)

    @cached_property
    def outgoing(self) -> Mask | None:
        return self._open_positions(self._index.outgoing)

    @cached_property
    def incoming(self) -> Mask | None:
        return self._open_positions(self._index.incoming)

    def _open_positions(self, side: Adjacency) -> Mask | None:
        """The edges that can be taken from a visible node. In adjacency order, a walk reads it in runs."""
        if self.nodes is None:
            return None if self._edges is None else self._edges[side.edge]
        far_end: Mask = self.nodes[side.node]
        return far_end if self._edges is None else far_end & self._edges[side.edge]

    @cached_property
    def schema(self) -> Schema:
        index = self._index
        edges = None
        if (open_positions := self.outgoing) is not None:
            if self.nodes is not None:
                open_positions = open_positions & np.repeat(self.nodes, np.diff(index.outgoing.start))
            edges = np.zeros(index.edges.size, bool)
            edges[index.outgoing.edge] = open_positions
        elif index.removed_edges:
            edges = np.ones(index.edges.size, bool)
            edges[list(index.removed_edges)] = False
        labels = _shapes(index.nodes, self.nodes, self._hidden)
        triples = _shapes(index.edges, edges, self._hidden)
        return Schema(dict(sorted(labels.items())), dict(sorted(triples.items())))


def _matching(blocks: Blocks[Key], rules: frozenset[Match], name_of: Callable[[Key], str]) -> Mask | None:
    if rules == EVERYTHING.nodes:
        return None
    visible = np.zeros(blocks.size, bool)
    for block, kind in enumerate(blocks.kinds):
        for rule in rules:
            if rule.kind in (None, name_of(kind)):
                table = blocks.table(block)
                columns = {name: table[name] for name in property_names(table)}
                visible[blocks.span(block)] |= passing(columns, len(table), rule.where)
    return visible


def _shapes(blocks: Blocks[Key], visible: Mask | None, hidden: frozenset[str]) -> dict[Key, Shape]:
    parts: dict[Key, list[Shape]] = defaultdict(list)
    for block, kind in enumerate(blocks.kinds):
        table = blocks.table(block)
        rows = None if visible is None else visible[blocks.span(block)]
        if count := len(table) if rows is None else int(np.count_nonzero(rows)):
            names = [name for name in property_names(table) if name not in hidden]
            shown = (
                table.select(names) if count == len(table) or not names else table.select(names).filter(rows)
            )
            kinds = {name: _kind(shown[name]) for name in names if shown[name].null_count < count}
            parts[kind].append(Shape(count, kinds))
    return {
        kind: Shape(sum(shape.count for shape in shapes), merge_kinds(shape.properties for shape in shapes))
        for kind, shapes in parts.items()
    }


def _kind(values: pa.ChunkedArray) -> Kind:
    if values.type == MIXED:
        kinds = {kind_of(value) for value in values_of(values.drop_null())}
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
