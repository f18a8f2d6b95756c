"""A store as it was at an earlier version."""

from __future__ import annotations

from collections.abc import Collection

from hopline.core.cache import Cache
from hopline.core.history import NoHistory, Version
from hopline.core.policy import Access
from hopline.core.records import Record, matching
from hopline.engines.embedded.index.index import build_index
from hopline.engines.embedded.index.index_reader import Readers
from hopline.engines.embedded.indexed_engine import IndexedEngine, ReadableVersion
from hopline.engines.embedded.record import record_rows, version_rows
from hopline.engines.embedded.record.contents import read_contents
from hopline.engines.embedded.tenant_files import TenantFiles
from hopline.engines.ladybug.copies import CypherCopies
from hopline.engines.protocol import Contents, Engine, Write
from hopline.facts.changes import Difference


class PastVersion(IndexedEngine):
    """Its facts, sources and retractions are that version's. Memory, proposals and tasks are as they are now."""

    writable = False

    def __init__(
        self, number: int, present: IndexedEngine, files: TenantFiles, copies: CypherCopies, indexes: Cache
    ) -> None:
        """The copies, and the `indexes` of past versions by token, belong to the `present` store."""
        super().__init__(copies)
        self._number, self._present, self._files, self._indexes = number, present, files, indexes

    def snapshot(self) -> ReadableVersion:
        # Asked each time, since the version may have expired or had a source purged.
        with self._files.for_reading().reading() as database:
            version = version_rows.kept_version(database, self._number)
        if version is None:
            raise NoHistory(f"Version {self._number} is no longer kept.")
        if (present := self._present.snapshot()).token == version.token:
            return present
        readers = self._indexes.get(version.token, self._build_readers)
        return ReadableVersion(readers, version.token, version.pack, version.loaded_at)

    def _build_readers(self) -> Readers:
        _, contents = read_contents(self._files.for_reading(), self._number, sources_only=True)
        return Readers(build_index(contents))

    def write(self, write: Write) -> int:
        raise self._unchangeable()

    def records(
        self, kind: str, *, ids: Collection[str] | None = None, subjects: Collection[str] | None = None
    ) -> list[Record]:
        if kind not in record_rows.KINDS_WITH_HISTORY:
            return self._present.records(kind, ids=ids, subjects=subjects)
        with self._files.for_reading().reading() as database:
            rows = record_rows.select_past(database, kind, self._number)
        return matching(record_rows.as_records(rows), kind, ids, subjects)

    def contents(self) -> Contents:
        return read_contents(self._files.for_reading(), self._number)[1]

    def versions(self) -> list[Version]:
        return [version for version in self._present.versions() if version.number <= self._number]

    def present(self) -> Engine:
        return self._present

    def at_version(self, number: int) -> Engine:
        return self._present.at_version(number)

    def changes(
        self, access: Access, since: int, until: int, around: Collection[str] | None = None
    ) -> Difference:
        return self._present.changes(access, since, until, around)

    def sources_in_history(self) -> list[str]:
        raise self._unchangeable()

    def _unchangeable(self) -> NoHistory:
        return NoHistory(
            f"This is the graph as it was at version {self._number}, and the past can't be changed."
        )

    def close(self) -> None:
        """What it uses belongs to the store."""
