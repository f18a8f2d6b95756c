"""How a Ladybug database's tables and columns are shown, and a query put in the database's own names."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from hopline.core.batches import KEY, NAME
from hopline.cypher.literals import RESERVED, backticked, written_name
from hopline.cypher.outline import Edit, ElementKind, Outline
from hopline.cypher.tokens import Token


@dataclass(frozen=True)
class TableNaming:
    shown: str
    """The label or the relationship type."""
    key: str = KEY
    name: str = NAME
    """The columns that identify and name a node."""
    renamed: Mapping[str, str] = field(default_factory=dict)
    """The property in each column that is not called after it."""
    tagged: frozenset[str] = frozenset()
    """Text columns that hold values of several kinds, as plain text or in `core.values.encode`'s form."""


@dataclass(frozen=True)
class DatabaseNaming:
    """By table name. A node table that is left out is matched only by a pattern that names it."""

    nodes: Mapping[str, TableNaming] = field(default_factory=dict)
    edges: Mapping[str, TableNaming] = field(default_factory=dict)

    def tables(self, kind: ElementKind | None) -> Mapping[str, TableNaming]:
        return self.edges if kind == "edge" else self.nodes


def translated(
    outline: Outline, naming: DatabaseNaming, parameters: Mapping[str, Any], most_rows: int
) -> str:
    """The statement as Ladybug must be given it, to mean what it says."""
    names = {token: token.value for token in outline.names if token.key in RESERVED}
    names |= dict(_stored_names(outline, naming))
    edits = [Edit(token.start, token.end, backticked(name)) for token, name in names.items()]
    if naming.nodes:
        shown_tables = "".join(f":{backticked(table)}" for table in naming.nodes)
        edits += [Edit(offset, offset, shown_tables) for offset in outline.scanning_nodes()]
    return outline.statement([*edits, *_parameter_uses(outline, parameters), *outline.row_cap(most_rows)])


def _stored_names(outline: Outline, naming: DatabaseNaming) -> Iterable[tuple[Token, str]]:
    for kind, token in outline.labels:
        for table, each in naming.tables(kind).items():
            if each.shown == token.value != table:
                yield token, table
    for element, token in outline.properties:
        owners = [
            t for t in naming.tables(element.kind).values() if not element.names or t.shown in element.names
        ]
        columns = {
            column for each in owners for column, shown in each.renamed.items() if shown == token.value
        }
        if len(columns) == 1:
            yield token, columns.pop()


def parameter_name(name: str) -> str:
    """Ladybug takes no keyword or quoted name after `$`."""
    return name if written_name(name) == name else f"_{name.encode(errors='replace').hex()}"


def _parameter_uses(outline: Outline, parameters: Mapping[str, Any]) -> Iterator[Edit]:
    for token in outline.parameters:
        use = f"${parameter_name(token.value)}"
        # Ladybug binds 100 as an 8-bit integer, so that `$n * 2` would overflow.
        if type(parameters.get(token.value)) is int and token not in outline.counts:
            use = f" CAST({use} AS INT64)"
        yield Edit(token.start, token.end, use)
