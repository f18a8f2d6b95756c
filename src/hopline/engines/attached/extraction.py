"""Reads every table of a database. It runs as a process of its own, since Ladybug can crash beside a writer."""

from __future__ import annotations

import pickle
import re
import sys
from pathlib import Path

import pyarrow as pa

from hopline.core.batches import OWN_COLUMNS, RESERVED_LABEL_PREFIX
from hopline.core.columns import column, stored
from hopline.core.errors import EngineError
from hopline.core.schema import Triple
from hopline.cypher.literals import backticked
from hopline.engines.attached.attached_tables import ROW, SOURCE_ROW, TARGET_ROW, NodeTable, Tables
from hopline.engines.ladybug.session import Session, session

# Arrow gives these unchanged. The rest go through Python's values.
_SIMPLE = re.compile(r"STRING|BOOL|INT(8|16|32|64)|SERIAL|FLOAT|DOUBLE|DATE|TIMESTAMP")


def extract(opened: Session) -> Tables:
    listed = [
        (name, kind)
        for name, kind in opened.run("CALL show_tables() RETURN name, type")
        if not name.startswith(RESERVED_LABEL_PREFIX)
    ]
    tables = Tables({}, {})
    for name in (name for name, kind in listed if kind == "NODE"):
        rows = _read(opened, f"(x:{_quoted(name)})", name, {ROW: "x"})
        [[key]] = opened.run(f"CALL table_info({_text(name)}) WHERE `primary key` RETURN name")
        tables.nodes[_shown(name)] = NodeTable(rows, _shown(key))
    for name in (name for name, kind in listed if kind == "REL"):
        for source, target, *_ in opened.run(f"CALL show_connection({_text(name)}) RETURN *"):
            pattern = f"(a:{_quoted(source)})-[x:{_quoted(name)}]->(b:{_quoted(target)})"
            rows = _read(opened, pattern, name, {SOURCE_ROW: "a", TARGET_ROW: "b"})
            kept = [each for each in rows.column_names if each not in OWN_COLUMNS]
            tables.edges[Triple(_shown(source), _shown(name), _shown(target))] = rows.select(kept)
    return tables


def _read(opened: Session, pattern: str, table: str, places: dict[str, str]) -> pa.Table:
    types = dict(map(tuple, opened.run(f"CALL table_info({_text(table)}) RETURN name, type")))
    simple = {name: f"offset(id({of}))" for name, of in places.items()}
    simple |= {_shown(name): f"x.{_quoted(name)}" for name, kind in types.items() if _SIMPLE.fullmatch(kind)}
    returned = ", ".join(f"{value} AS c{at}" for at, value in enumerate(simple.values()))
    # Two reads of one table must give their rows in the same order.
    others = [name for name, kind in types.items() if not _SIMPLE.fullmatch(kind)]
    order = " ORDER BY offset(id(x))" if others else ""
    rows = opened.arrow(f"MATCH {pattern} RETURN {returned}{order}", list(simple))
    columns = {name: stored(rows[name]) for name in simple}
    for name in others:
        value = f"CAST(x.{_quoted(name)} AS STRING)" if types[name] == "UUID" else f"x.{_quoted(name)}"
        columns[_shown(name)] = column(
            [each for [each] in opened.run(f"MATCH {pattern} RETURN {value}{order}")]
        )
    return pa.table(columns)


def _shown(name: str) -> str:
    """Ladybug keeps the doubled backtick in some names doubled."""
    return name.replace("``", "`")


def _quoted(name: str) -> str:
    return backticked(_shown(name))


def _text(name: str) -> str:
    """These procedures take no parameters."""
    return "'" + name.replace("\\", "\\\\").replace("'", "\\'") + "'"


def main(path: str) -> None:
    reply: Tables | EngineError
    try:
        with session(Path(path), read_only=True) as opened:
            reply = extract(opened)
    except EngineError as error:
        reply = error
    pickle.dump(reply, sys.stdout.buffer)


if __name__ == "__main__":
    main(sys.argv[1])
