"""Raw Cypher on one of our own database files, run in a worker that can be killed."""

from __future__ import annotations

from collections.abc import Mapping
from threading import Lock
from typing import TYPE_CHECKING, Any

from hopline.engines.ladybug.database import Database
from hopline.engines.ladybug.layout import Layout, Table
from hopline.engines.ladybug.records import read_own_record
from hopline.engines.ladybug.session import session

if TYPE_CHECKING:
    from hopline.cypher.query_result import QueryRows
    from hopline.engines.ladybug.table_names import Naming
    from hopline.engines.ladybug.worker import QueryWorker


class StoreQueries:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._lock = Lock()
        self._worker: QueryWorker | None = None
        self._named: tuple[tuple[int, int], Naming] | None = None

    def run(self, text: str, parameters: Mapping[str, Any], *, timeout: float, max_rows: int) -> QueryRows:
        from hopline.engines.ladybug.worker import QueryWorker

        with self._lock:
            worker = self._worker = self._worker or QueryWorker()
        with self._database.shared():
            naming = self._naming()
            return worker.run(
                self._database.path, text, parameters, timeout=timeout, max_rows=max_rows, naming=naming
            )

    def close(self) -> None:
        with self._lock:
            worker, self._worker = self._worker, None
        if worker:
            worker.close()

    def _naming(self) -> Naming:
        status = self._database.path.stat()
        stamp, named = (status.st_ino, status.st_mtime_ns), self._named
        if named is None or named[0] != stamp:
            with session(self._database.path, read_only=True) as opened:
                named = self._named = (stamp, _naming_of(read_own_record(opened)[1]))
        return named[1]


def _naming_of(layout: Layout) -> Naming:
    from hopline.engines.ladybug.table_names import Naming, TableNaming

    def named(tables: Mapping[str, Table]) -> dict[str, TableNaming]:
        return {
            table.name: TableNaming(
                shown,
                renamed={column: name for name, (column, _) in table.columns.items() if column != name},
                tagged=frozenset(column for column, kind in table.columns.values() if kind == "MIXED"),
            )
            for shown, table in tables.items()
        }

    return Naming(named(layout.nodes), named(layout.edges))
