"""Edits as statements. Each expects to match every row, so none is ever dropped in silence."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from hopline.core.batches import KEY, NAME, SOURCE, End
from hopline.core.values import encode
from hopline.cypher.literals import backticked
from hopline.engines.foreign import THEIRS
from hopline.engines.servers.graph_edits import EdgeEdit, GraphEdits, NodeEdit
from hopline.engines.servers.query_builder import edge_in_row
from hopline.engines.servers.server_connection import WriteStep
from hopline.engines.servers.server_syntax import ServerSyntax
from hopline.engines.servers.stored_form import KEY_HASH, PackedRow, hash_of, node_aids, packed
from hopline.engines.servers.stored_names import StoredNames
from hopline.engines.servers.stored_rows import Row

_NODE_BY_ID = "WITH row, row[0] AS wanted MATCH (n) WHERE id(n) = wanted"


def statements_for(
    edits: GraphEdits, ids: Mapping[End, int], syntax: ServerSyntax, spelling: StoredNames
) -> list[WriteStep]:
    """An end that has no id yet is found by its key."""
    writing = _StepBuilder(ids, syntax, spelling)
    for node in edits.nodes:
        writing.node(node)
    writing.next_stage()
    for edge in edits.edges:
        writing.add_edges(edge)
    writing.next_stage()
    for edge in edits.edges:
        writing.remove_edges(edge)
    writing.next_stage()
    writing.rows[f"{_NODE_BY_ID} DETACH DELETE n"] = [[node.id] for node in edits.gone]
    writing.next_stage()
    return writing.statements


class _StepBuilder:
    def __init__(self, ids: Mapping[End, int], syntax: ServerSyntax, spelling: StoredNames) -> None:
        self.statements: list[WriteStep] = []
        self.rows: dict[str, list[list[Any]]] = defaultdict(list)
        self._ids, self._syntax, self._spelling = ids, syntax, spelling

    def next_stage(self) -> None:
        self.statements += [
            WriteStep(clauses, rows, len(rows)) for clauses, rows in self.rows.items() if rows
        ]
        self.rows.clear()

    def node(self, edit: NodeEdit) -> None:
        assert edit.after is not None
        if not edit.is_ours:
            self._their_node(edit)
            return
        values = packed(edit.after, self._syntax, self._spelling)
        aids = self._syntax.sent(node_aids(edit.after[KEY], edit.after[NAME]))
        node = f"CREATE (n:{self._spelling.quoted('label', edit.label)})" if edit.id is None else _NODE_BY_ID
        self.rows[f"{node} SET n = row[1]{_conversions('n', 1, values)}"].append(
            [edit.id, values.values | aids]
        )

    def _their_node(self, edit: NodeEdit) -> None:
        """Only what differs is written, so another program's values never pass through our types."""
        before, after = _without_identity(edit.before), _without_identity(edit.after)
        differing = [name for name in before | after if encode(before.get(name)) != encode(after.get(name))]
        old, new = (
            packed({name: row[name] for name in differing if name in row}, self._syntax, self._spelling)
            for row in (before, after)
        )
        self.rows[f"{_NODE_BY_ID} SET n += row[1]{_conversions('n', 1, new)}"].append([edit.id, new.values])
        # One at a time, since FalkorDB 4.16 leaves some of several. By SET, since ArcadeDB ignores a REMOVE here.
        for name in old.values.keys() - new.values.keys():
            self.rows[f"{_NODE_BY_ID} SET n.{backticked(name)} = null"].append([edit.id])

    def add_edges(self, edit: EdgeEdit) -> None:
        if not edit.added:
            return
        (first, source), (second, target) = map(self._end, ("a", "b"), edit.ends)
        relation = self._spelling.quoted("type", edit.triple.type)
        # One MATCH for both ends would be planned as a product.
        clauses = f"WITH row, row[0] AS a_at, row[1] AS b_at {first} WITH row, a, b_at {second} "
        clauses += f"CREATE (a)-[r:{relation}]->(b) SET r = row[2]"
        for row in edit.added:
            values = packed(row, self._syntax, self._spelling)
            self.rows[clauses + _conversions("r", 2, values)].append([source, target, values.values])

    def remove_edges(self, edit: EdgeEdit) -> None:
        for edge in edit.removed:
            clauses = f"{edge_in_row(':' + self._spelling.quoted('type', edit.triple.type))} DELETE r"
            self.rows[clauses].append([*(self._ids[end] for end in edit.ends), edge])

    def _end(self, node: str, end: End) -> tuple[str, Any]:
        if (known := self._ids.get(end)) is not None:
            return f"MATCH ({node}) WHERE id({node}) = {node}_at", known
        label = self._spelling.quoted("label", str(end.label))
        match = f"MATCH ({node}:{label} {{{KEY_HASH}: {node}_at[0]}}) WHERE {node}.{KEY} = {node}_at[1]"
        return match, [hash_of(end.key), self._syntax.sent(end.key)]


def _without_identity(row: Row | None) -> Row:
    return {
        name: value
        for name, value in (row or {}).items()
        if name != KEY and (name, value) != (SOURCE, THEIRS)
    }


def _conversions(of: str, at: int, values: PackedRow) -> str:
    if not values.converted:
        return ""
    names = ((backticked(name), function) for name, function in sorted(values.converted))
    return "".join(f", {of}.{name} = {function}((row[{at}]).{name})" for name, function in names)
