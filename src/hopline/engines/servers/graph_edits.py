"""What must be done to the stored part of a graph to make it the merged one."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from hopline.core.batches import FROM, KEY, NAME, SOURCE, TO, End
from hopline.core.columns import rows_of
from hopline.core.schema import Triple
from hopline.core.values import encode
from hopline.engines.foreign import THEIRS
from hopline.engines.servers.affected_subgraph import AffectedSubgraph
from hopline.engines.servers.census import Census, count_rows
from hopline.engines.servers.stored_names import NameRole
from hopline.engines.servers.stored_rows import Row
from hopline.facts.changes import changed_rows
from hopline.facts.fact_tables import Facts, properties_in, source_numbers


class NodeEdit(NamedTuple):
    label: str
    id: int | None
    before: Row | None
    after: Row | None
    is_ours: bool = True


class EdgeEdit(NamedTuple):
    """The edges of one type between two nodes. Those that stay as they are aren't listed."""

    triple: Triple
    source: str
    target: str
    removed: dict[int, Row]
    added: list[Row]

    @property
    def ends(self) -> tuple[End, End]:
        return End(self.triple.source, self.source), End(self.triple.target, self.target)

    def moves_claims(self, written: set[int]) -> bool:
        """Whether it brings or takes the claim of a source that running the load again wouldn't restore."""

        def others(rows: Iterable[Row]) -> Counter[int]:
            return Counter(number for row in rows for number in source_numbers(row) if number not in written)

        if not self.removed and all(row.get(SOURCE) in written for row in self.added):
            return False
        return others(self.removed.values()) != others(self.added)


@dataclass
class GraphEdits:
    nodes: list[NodeEdit] = field(default_factory=list)
    edges: list[EdgeEdit] = field(default_factory=list)
    gone: list[NodeEdit] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.nodes) + len(self.edges) + len(self.gone)

    def counted_into(self, census: Census) -> Census:
        census = census.copy()
        for node in (*self.nodes, *self.gone):
            for row, sign in ((node.before, -1), (node.after, 1)):
                count_rows(census, node.label, [row] if row and node.is_ours else [], sign)
        for edge in self.edges:
            count_rows(census, edge.triple, (r for r in edge.removed.values() if r.get(SOURCE) != THEIRS), -1)
            count_rows(census, edge.triple, edge.added, 1)
        return +census

    def names(self) -> dict[NameRole, set[str]]:
        """Those that the edits write."""
        rows = [*(node.after for node in self.nodes), *(row for edge in self.edges for row in edge.added)]
        shapes = {tuple(row) for row in rows if row}
        return {
            "label": {node.label for node in self.nodes},
            "type": {edge.triple.type for edge in self.edges if edge.added},
            "property": {name for shape in shapes for name in properties_in(dict.fromkeys(shape))},
        }


def edits_between(part: AffectedSubgraph, before: Facts, after: Facts) -> GraphEdits:
    edits = GraphEdits(edges=list(_edge_edits(part, before, after)))
    ids = {part.end(node): node for node in part.nodes}
    for label, changed in changed_rows(before.nodes, after.nodes):
        table = after.nodes.get(label)
        rows = [] if table is None else rows_of(table.filter(pc.is_in(table[KEY], changed[KEY])))
        merged = {row[KEY]: row for row in rows}
        for key in pc.unique(changed[KEY]).to_pylist():
            if (node := ids.get(End(label, key))) is None:
                edits.nodes.append(NodeEdit(label, None, None, merged[key]))
                continue
            _, stored, is_ours = part.nodes[node]
            row = merged.get(key) or ({KEY: key, NAME: stored[NAME]} if node in part.anchored else None)
            (edits.nodes if row else edits.gone).append(NodeEdit(label, node, stored, row, is_ours))
    return edits


def _edge_edits(part: AffectedSubgraph, before: Facts, after: Facts) -> Iterator[EdgeEdit]:
    stored: dict[tuple[Triple, str, str], dict[int, Row]] = defaultdict(dict)
    for at, edge in part.edges.items():
        stored[part.placed(edge)][at] = edge.row
    for triple, changed in changed_rows(before.edges, after.edges):
        merged: dict[tuple[str, str], list[Row]] = {
            ends: [] for ends in zip(changed[FROM].to_pylist(), changed[TO].to_pylist(), strict=True)
        }
        if (table := after.edges.get(triple)) is not None:
            for row in rows_of(table.filter(pc.is_in(_pairs(table), _pairs(changed)))):
                merged.get((row.pop(FROM), row.pop(TO)), []).append(row)
        for (source, target), rows in merged.items():
            removed, added = _differing(stored.get((triple, source, target), {}), rows)
            yield EdgeEdit(triple, source, target, removed, added)


def _pairs(table: pa.Table) -> pa.ChunkedArray:
    return pc.binary_join_element_wise(table[FROM], table[TO], "\0")


def _differing(stored: dict[int, Row], merged: list[Row]) -> tuple[dict[int, Row], list[Row]]:
    if not stored or not merged:
        return stored, merged
    waiting: dict[str, list[int]] = defaultdict(list)
    for edge, row in stored.items():
        waiting[encode(row)].append(edge)
    added = []
    for row in merged:
        if same := waiting.get(encode(row)):
            same.pop()
        else:
            added.append(row)
    return {edge: stored[edge] for edges in waiting.values() for edge in edges}, added
