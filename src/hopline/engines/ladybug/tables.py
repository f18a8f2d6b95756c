"""Facts into and out of Ladybug's tables."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pyarrow as pa

from hopline.core.batches import FROM, KEY, TO
from hopline.core.columns import stack, table_of
from hopline.core.schema import Triple
from hopline.engines.embedded.index.overlay import Overlay
from hopline.engines.ladybug.layout import Layout, Table
from hopline.engines.ladybug.session import Session, quoted
from hopline.facts.fact_tables import Facts

_KEY = quoted(KEY)


def copy_facts(session: Session, facts: Facts) -> Layout:
    """Fill an empty database."""
    layout = Layout()
    for label, rows in facts.nodes.items():
        _declare_nodes(session, layout, label, rows)
    for triple, rows in facts.edges.items():
        _declare_edges(session, layout, triple, rows)
    for label, rows in facts.nodes.items():
        table = layout.nodes[label]
        session.fill_nodes(
            table.name, [column for column, _ in table.columns.values()], _for_copy(table, rows, [])
        )
    for triple, rows in facts.edges.items():
        table = layout.edges[triple.type]
        # Table names hold no quote or backslash, and COPY's options take no parameters.
        ends = f"(from='{layout.nodes[triple.source].name}', to='{layout.nodes[triple.target].name}')"
        with _ends_set_aside(session, table):
            session.copy(table.name, _for_copy(table, rows, [FROM, TO]), ends)
    return layout


@contextmanager
def _ends_set_aside(session: Session, table: Table) -> Iterator[None]:
    """COPY fills a column called `from` or `to` with the edge's end, so these go by other names meanwhile."""
    aside = {"from": FROM, "to": TO}
    names = [
        (column, aside[column.lower()]) for column, _ in table.columns.values() if column.lower() in aside
    ]
    for column, other in names:
        session.run(f"ALTER TABLE {quoted(table.name)} RENAME {quoted(column)} TO {quoted(other)}")
    yield
    for column, other in names:
        session.run(f"ALTER TABLE {quoted(table.name)} RENAME {quoted(other)} TO {quoted(column)}")


def read_facts(session: Session, layout: Layout) -> Facts:
    def read(table: Table, pattern: str, ends: dict[str, str]) -> Iterator[pa.Table]:
        wanted = ends | {name: f"x.{quoted(column)}" for name, (column, _) in table.columns.items()}
        # Aliases, since Ladybug would take columns that differ only in punctuation for duplicates.
        returned = ", ".join(f"{value} AS c{at}" for at, value in enumerate(wanted.values()))
        rows = session.arrow(f"MATCH {pattern} RETURN {returned}", list(wanted))
        if len(rows):
            columns = {name: table.from_ladybug(rows[name], name) for name in table.columns}
            yield stack([pa.table({end: rows[end] for end in ends} | columns)])

    nodes = {
        label: rows
        for label, table in layout.nodes.items()
        for rows in read(table, f"(x:{quoted(table.name)})", {})
    }
    triples = [
        Triple(source, name, target) for name, table in layout.edges.items() for source, target in table.pairs
    ]
    ends = {FROM: f"a.{_KEY}", TO: f"b.{_KEY}"}
    edges = {
        triple: rows
        for triple in triples
        for rows in read(layout.edges[triple.type], _pattern(layout, triple), ends)
    }
    return Facts(nodes, edges)


def fits(layout: Layout, change: Overlay) -> bool:
    """Whether the change needs no column to take another type."""
    trial = Layout.from_json(layout.as_json())
    rows = [(trial.nodes, label, row) for label, row in change.nodes]
    rows += [(trial.edges, triple.type, row) for triple, row in change.edges]
    for tables, name, row in rows:
        table, values = tables.setdefault(name, Table(name)), table_of([row])
        if not table.fits(values):
            return False
        table.add_columns(values)
    return True


def edit_facts(session: Session, layout: Layout, change: Overlay) -> None:
    """Make a small change in place, adding to the layout where it needs a new table or column."""
    for label, row in change.nodes:
        _declare_nodes(session, layout, label, table_of([row]))
    for triple, row in change.edges:
        _declare_edges(session, layout, triple, table_of([row]))
    for triple, source, target in change.removed:
        where = f"a.{_KEY} = $source AND b.{_KEY} = $target"
        session.run(f"MATCH {_pattern(layout, triple)} WHERE {where} DELETE x", source=source, target=target)
    for label, row in change.nodes:
        assignments, values = _assignments(layout.nodes[label], row)
        session.run(f"CREATE (:{quoted(layout.nodes[label].name)} {assignments})", **values)
    for triple, row in change.edges:
        source, target = (quoted(layout.nodes[label].name) for label in (triple.source, triple.target))
        assignments, values = _assignments(layout.edges[triple.type], row)
        # One MATCH with both ends would be planned as a product of the two tables.
        session.run(
            f"MATCH (a:{source} {{{_KEY}: $source}}) WITH a MATCH (b:{target} {{{_KEY}: $target}}) "
            f"CREATE (a)-[:{quoted(layout.edges[triple.type].name)} {assignments}]->(b)",
            source=row[FROM],
            target=row[TO],
            **values,
        )


def _declare_nodes(session: Session, layout: Layout, label: str, rows: pa.Table) -> None:
    if label in layout.nodes:
        _add_columns(session, layout.nodes[label], rows)
        return
    table = layout.nodes[label] = layout.new_table(label)
    columns = [_definition(table, name) for name in table.add_columns(rows)]
    session.run(f"CREATE NODE TABLE {quoted(table.name)}({', '.join(columns)}, PRIMARY KEY ({_KEY}))")


def _declare_edges(session: Session, layout: Layout, triple: Triple, rows: pa.Table) -> None:
    pair = [triple.source, triple.target]
    ends = "FROM {} TO {}".format(*(quoted(layout.nodes[label].name) for label in pair))
    if (table := layout.edges.get(triple.type)) is None:
        table = layout.edges[triple.type] = layout.new_table(triple.type)
        columns = [_definition(table, name) for name in table.add_columns(rows)]
        session.run(f"CREATE REL TABLE {quoted(table.name)}({', '.join([ends, *columns])})")
    else:
        _add_columns(session, table, rows)
        if pair in table.pairs:
            return
        session.run(f"ALTER TABLE {quoted(table.name)} ADD {ends}")
    table.pairs.append(pair)


def _add_columns(session: Session, table: Table, rows: pa.Table) -> None:
    for name in table.add_columns(rows):
        session.run(f"ALTER TABLE {quoted(table.name)} ADD {_definition(table, name)}")


def _definition(table: Table, name: str) -> str:
    return f"{quoted(table.columns[name][0])} {table.declared_type(name)}"


def _pattern(layout: Layout, triple: Triple) -> str:
    tables = (layout.nodes[triple.source], layout.edges[triple.type], layout.nodes[triple.target])
    return "(a:{})-[x:{}]->(b:{})".format(*(quoted(table.name) for table in tables))


def _for_copy(table: Table, rows: pa.Table, ends: list[str]) -> pa.Table:
    columns = [*(rows[end] for end in ends), *(table.to_ladybug(rows, name) for name in table.columns)]
    return pa.table(columns, names=[f"c{at}" for at in range(len(columns))])


def _assignments(table: Table, row: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    names = [name for name in row if name not in (FROM, TO)]
    rows = table_of([row])
    pairs = ", ".join(f"{quoted(table.columns[name][0])}: $v{at}" for at, name in enumerate(names))
    return f"{{{pairs}}}", {
        f"v{at}": table.to_ladybug(rows, name)[0].as_py() for at, name in enumerate(names)
    }
