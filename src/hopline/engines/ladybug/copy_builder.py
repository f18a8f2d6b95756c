"""Fills a new Ladybug database with facts. It runs in a worker process, since a full disk can abort Ladybug."""

from __future__ import annotations

import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa

from hopline.core.batches import FROM, KEY, TO
from hopline.core.errors import EngineError
from hopline.core.schema import Triple
from hopline.engines.ladybug.copy_folder import CopyFolder
from hopline.engines.ladybug.session import Session, quoted, session
from hopline.engines.ladybug.table_layout import LadybugTable, TableLayout
from hopline.engines.ladybug.table_names import DatabaseNaming, TableNaming
from hopline.facts.fact_tables import Facts


def build_copy(folder: CopyFolder, facts: Facts) -> None:
    """The caller holds the folder's lock. If this fails, the folder is left empty, as a sign that it was tried."""
    try:
        try:
            layout = _fill(folder.database, facts, _buffer_for(facts))
        except EngineError as error:
            if "buffer pool is full" not in str(error):
                raise
            layout = _fill(folder.database, facts, 0)
        folder.finish(DatabaseNaming(_named(layout.nodes), _named(layout.edges)))
    except Exception as error:  # Whatever it is, the parent can only learn of it from the reply.
        _empty(folder.path)
        raise EngineError(f"The copy of the graph that Cypher runs on can't be built: {error}") from None


def _empty(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(exist_ok=True)


def _fill(path: Path, facts: Facts, buffer_bytes: int) -> TableLayout:
    _empty(path.parent)
    with session(path, read_only=False, buffer_bytes=buffer_bytes) as opened:
        with opened.transaction():
            layout = _declare(opened, facts)
            _copy_rows(opened, layout, facts)
        # Closing would do this too, but would say nothing of a full disk.
        opened.run("CHECKPOINT")
    return layout


def _buffer_for(facts: Facts) -> int:
    """Bytes that Ladybug was measured to need for these facts. Left alone, it keeps every page that it writes."""
    edges = sum(map(len, facts.edges.values()))
    tables = facts.tables.values()
    return (256 << 20) + 100 * edges + sum(table.nbytes + (4 << 20) * table.num_columns for table in tables)


def _declare(opened: Session, facts: Facts) -> TableLayout:
    layout = TableLayout()
    for label, rows in facts.nodes.items():
        table = layout.nodes[label] = layout.new_table(label, rows)
        parts = [*_column_definitions(table), f"PRIMARY KEY ({quoted(KEY)})"]
        opened.run(f"CREATE NODE TABLE {quoted(table.name)}({', '.join(parts)})")
    for triple, rows in facts.edges.items():
        if triple.type not in layout.edges:
            layout.edges[triple.type] = layout.new_table(triple.type, rows)
        layout.edges[triple.type].pairs.append([triple.source, triple.target])
    for table in layout.edges.values():
        ends = [
            "FROM {} TO {}".format(*(quoted(layout.nodes[end].name) for end in pair)) for pair in table.pairs
        ]
        opened.run(
            f"CREATE REL TABLE {quoted(table.name)}({', '.join([*ends, *_column_definitions(table)])})"
        )
    return layout


def _column_definitions(table: LadybugTable) -> list[str]:
    return [f"{quoted(column)} {kind.replace('MIXED', 'STRING')}" for column, kind in table.columns.values()]


def _copy_rows(opened: Session, layout: TableLayout, facts: Facts) -> None:
    for label, rows in facts.nodes.items():
        table = layout.nodes[label]
        opened.fill_nodes(
            table.name, [column for column, _ in table.columns.values()], _for_copy(table, rows, [])
        )
    for triple, rows in facts.edges.items():
        table = layout.edges[triple.type]
        with _ends_set_aside(opened, table):
            opened.copy(table.name, _for_copy(table, rows, [FROM, TO]), _end_tables(layout, triple))


def _end_tables(layout: TableLayout, triple: Triple) -> str:
    # Table names hold no quote or backslash, and COPY's options take no parameters.
    return f"(from='{layout.nodes[triple.source].name}', to='{layout.nodes[triple.target].name}')"


@contextmanager
def _ends_set_aside(opened: Session, table: LadybugTable) -> Iterator[None]:
    """COPY fills a column called `from` or `to` with the edge's end, so these go by other names meanwhile."""
    aside = {"from": FROM, "to": TO}
    names = [
        (column, aside[column.lower()]) for column, _ in table.columns.values() if column.lower() in aside
    ]
    for column, other in names:
        opened.run(f"ALTER TABLE {quoted(table.name)} RENAME {quoted(column)} TO {quoted(other)}")
    yield
    for column, other in names:
        opened.run(f"ALTER TABLE {quoted(table.name)} RENAME {quoted(other)} TO {quoted(column)}")


def _for_copy(table: LadybugTable, rows: pa.Table, ends: list[str]) -> pa.Table:
    columns = [*(rows[end] for end in ends), *(table.to_ladybug(rows, name) for name in table.columns)]
    return pa.table(columns, names=[f"c{at}" for at in range(len(columns))])


def _named(tables: Mapping[str, LadybugTable]) -> dict[str, TableNaming]:
    return {
        table.name: TableNaming(
            shown,
            renamed={column: name for name, (column, _) in table.columns.items() if column != name},
            tagged=frozenset(column for column, kind in table.columns.values() if kind == "MIXED"),
        )
        for shown, table in tables.items()
    }
