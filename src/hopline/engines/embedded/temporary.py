"""A graph read on the spot. It lives in memory, and goes into a Ladybug file only if Cypher is run on it."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock
from typing import TYPE_CHECKING, Any

from hopline.core.batches import Source
from hopline.core.errors import HoplineError
from hopline.core.limits import Deadline
from hopline.core.policy import Access
from hopline.core.records import Record
from hopline.engines.embedded.index.index import build_index
from hopline.engines.embedded.index.reader import Readers
from hopline.engines.ladybug.database import Database
from hopline.engines.ladybug.queries import StoreQueries
from hopline.engines.protocol import EMBEDDED_NODE_BUDGET, Contents, Engine, Write
from hopline.engines.reader import Reader
from hopline.engines.writes import applied, oldest_load

if TYPE_CHECKING:
    from hopline.cypher.query_result import QueryRows


class TemporaryGraph(Engine):
    dialect = "ladybug"
    node_budget = EMBEDDED_NODE_BUDGET
    writable = False

    def __init__(self, name: str, sources: Sequence[Source], records: Sequence[Record] = ()) -> None:
        self._name = name
        self._contents, _ = applied(Contents(), Write(sources, restore=records))
        self._readers = Readers(build_index(self._contents))
        self._loaded_at = oldest_load(self._contents.records)
        self._lock = Lock()
        self._on_disk: tuple[TemporaryDirectory[str], StoreQueries] | None = None

    def read(self, access: Access, deadline: Deadline, node_budget: int) -> Reader:
        return self._readers.under(access)

    def suggested_pack(self) -> str | None:
        return self._readers.index.pack

    def loaded_at(self) -> str | None:
        return self._loaded_at

    def write(self, write: Write) -> int:
        raise HoplineError(
            f"{self._name} is read on the spot, so a change to it wouldn't be kept. "
            "Give --graph a store: a missing or empty folder becomes one at the first load."
        )

    def records(
        self, kind: str, *, ids: Collection[str] | None = None, subjects: Collection[str] | None = None
    ) -> list[Record]:
        return [
            record
            for record in self._contents.records
            if record.kind == kind
            and (ids is None or record.id in ids)
            and (subjects is None or record.subject in subjects)
        ]

    def contents(self) -> Contents:
        return self._contents

    def query(self, text: str, parameters: Mapping[str, Any], *, timeout: float, max_rows: int) -> QueryRows:
        with self._lock:
            if self._on_disk is None:
                scratch = TemporaryDirectory(prefix="hopline-", ignore_cleanup_errors=True)
                database = Database(Path(scratch.name))
                database.draft(self._contents)
                database.adopt_draft()
                self._on_disk = (scratch, StoreQueries(database))
            queries = self._on_disk[1]
        return queries.run(text, parameters, timeout=timeout, max_rows=max_rows)

    def close(self) -> None:
        with self._lock:
            on_disk, self._on_disk = self._on_disk, None
        if on_disk:
            on_disk[1].close()
            on_disk[0].cleanup()
