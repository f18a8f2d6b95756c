"""Reads a tenant of store format 1, in which a Ladybug database held the facts and the records.

Each label was a node table and each relation type a relation table. Records were nodes of one reserved table,
and one of them held the version and said which table and column had each name.
"""

from __future__ import annotations

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import file_digest, sha256
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa

from hopline.core.batches import FROM, KEY, TO
from hopline.core.columns import stack
from hopline.core.errors import EngineError
from hopline.core.records import Record
from hopline.core.schema import Triple
from hopline.core.values import decode
from hopline.engines.ladybug.availability import LadybugMissing
from hopline.engines.ladybug.session import Session, quoted, session
from hopline.engines.ladybug.table_layout import LadybugTable, TableLayout
from hopline.engines.protocol import Contents
from hopline.facts.fact_tables import Facts

_RECORDS = "MATCH (r:_HoplineRecord) RETURN r.kind, r.id, r.body, r.subject, r.revision"
_OWN_KIND = "store"


class Format1File:
    def __init__(self, folder: Path) -> None:
        self.path = folder / "graph.lbug"

    def contents(self) -> Contents:
        try:
            with self._opened() as opened:
                rows = sorted(opened.run(_RECORDS))
                records = [Record(kind, key, decode(body), about, at) for kind, key, body, about, at in rows]
                [own] = (record.body for record in records if record.kind == _OWN_KIND)
                facts = _read_facts(opened, TableLayout.from_json(own["layout"]))
        except LadybugMissing as missing:
            raise EngineError(
                f"{self.path.parent} is in store format 1, and reading that once, to upgrade it, takes Ladybug. "
                f"{missing} Or copy the store to a machine where Ladybug works, run any hopline command on each "
                "tenant there, and copy it back. Nothing was changed."
            ) from None
        return Contents(facts, [record for record in records if record.kind != _OWN_KIND], own["version"])

    def stamp(self) -> list[int]:
        return [
            each
            for path in [self.path, *self._logs()]
            for each in (path.stat().st_size, path.stat().st_mtime_ns)
        ]

    def digest(self) -> str:
        whole = sha256()
        for path in [self.path, *self._logs()]:
            with path.open("rb") as file:
                whole.update(file_digest(file, "sha256").digest())
        return whole.hexdigest()[:24]

    def remove(self) -> None:
        # The database goes first: while it is there, its logs are part of its digest.
        self.path.unlink()
        for pattern in ("graph.lbug*", "draft.lbug*", "database.lock*"):
            for path in self.path.parent.glob(pattern):
                path.unlink(missing_ok=True)

    def _logs(self) -> list[Path]:
        """What a writer that was cut short left beside the file."""
        logs = (Path(f"{self.path}.{ending}") for ending in ("wal", "wal.checkpoint", "shadow"))
        return [path for path in logs if path.exists()]

    @contextmanager
    def _opened(self) -> Iterator[Session]:
        if not (logs := self._logs()):
            with session(self.path, read_only=True) as opened:
                yield opened
            return
        # Replaying a log writes to the database, so it is done on a copy.
        with TemporaryDirectory(prefix="hopline-", ignore_cleanup_errors=True) as scratch:
            for path in (self.path, *logs):
                shutil.copyfile(path, Path(scratch) / path.name)
            with session(Path(scratch) / self.path.name, read_only=False) as opened:
                yield opened


def _read_facts(opened: Session, layout: TableLayout) -> Facts:
    def read(table: LadybugTable, pattern: str, ends: dict[str, str]) -> Iterator[pa.Table]:
        wanted = ends | {name: f"x.{quoted(column)}" for name, (column, _) in table.columns.items()}
        # Aliases, since Ladybug would take columns that differ only in punctuation for duplicates.
        returned = ", ".join(f"{value} AS c{at}" for at, value in enumerate(wanted.values()))
        rows = opened.arrow(f"MATCH {pattern} RETURN {returned}", list(wanted))
        if len(rows):
            columns = {name: table.from_ladybug(rows[name], name) for name in table.columns}
            yield stack([pa.table({end: rows[end] for end in ends} | columns)])

    def pattern(triple: Triple) -> str:
        tables = (layout.nodes[triple.source], layout.edges[triple.type], layout.nodes[triple.target])
        return "(a:{})-[x:{}]->(b:{})".format(*(quoted(table.name) for table in tables))

    nodes = {
        label: rows
        for label, table in layout.nodes.items()
        for rows in read(table, f"(x:{quoted(table.name)})", {})
    }
    triples = [
        Triple(source, name, target) for name, table in layout.edges.items() for source, target in table.pairs
    ]
    ends = {FROM: f"a.{quoted(KEY)}", TO: f"b.{quoted(KEY)}"}
    edges = {
        triple: rows for triple in triples for rows in read(layout.edges[triple.type], pattern(triple), ends)
    }
    return Facts(nodes, edges)
