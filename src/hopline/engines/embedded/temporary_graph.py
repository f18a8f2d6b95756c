"""A graph read on the spot. It lives in memory, and goes into a Ladybug file only if Cypher is run on it."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from hopline.core.batches import Source
from hopline.core.errors import HoplineError
from hopline.core.records import Record, matching
from hopline.engines.embedded.index.index import build_index
from hopline.engines.embedded.index.index_reader import Readers
from hopline.engines.embedded.indexed_engine import IndexedEngine, ReadableVersion
from hopline.engines.ladybug.copies import CypherCopies
from hopline.engines.protocol import Contents, Write
from hopline.engines.writes import applied, oldest_load, suggested_pack


class TemporaryGraph(IndexedEngine):
    writable = False

    def __init__(self, name: str, sources: Sequence[Source], records: Sequence[Record] = ()) -> None:
        super().__init__(CypherCopies())
        self._name = name
        self._contents, _ = applied(Contents(), Write(sources, restore=records))
        stored = self._contents.records
        readers = Readers(build_index(self._contents))
        self._snapshot = ReadableVersion(readers, "temporary", suggested_pack(stored), oldest_load(stored))

    def snapshot(self) -> ReadableVersion:
        return self._snapshot

    def write(self, write: Write) -> int:
        raise HoplineError(
            f"{self._name} is read on the spot, so a change to it wouldn't be kept. "
            "Give --graph a store: a missing or empty folder becomes one at the first load."
        )

    def records(
        self, kind: str, *, ids: Collection[str] | None = None, subjects: Collection[str] | None = None
    ) -> list[Record]:
        return matching(self._contents.records, kind, ids, subjects)

    def contents(self) -> Contents:
        return self._contents

    def close(self) -> None:
        self._copies.close()
