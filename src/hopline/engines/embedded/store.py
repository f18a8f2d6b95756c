"""The embedded engine. SQLite is the store of record; the index and Ladybug are copies, checked before each use."""

from __future__ import annotations

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from hopline.core.batches import End, Source
from hopline.core.cache import Cache
from hopline.core.errors import NothingLoaded
from hopline.core.history import DEFAULT_RETENTION, Retention, Version
from hopline.core.policy import Access
from hopline.core.record_search import RecordSearch
from hopline.core.records import SOURCE_KIND, STALE, Record
from hopline.engines.embedded.affected_part import nodes_called
from hopline.engines.embedded.commits import FactCommit, commit_records
from hopline.engines.embedded.index.index import build_index
from hopline.engines.embedded.index.index_folder import SavedIndex
from hopline.engines.embedded.index.index_reader import Readers
from hopline.engines.embedded.indexed_engine import IndexedEngine, ReadableVersion
from hopline.engines.embedded.past_version import PastVersion
from hopline.engines.embedded.record import record_rows, version_rows
from hopline.engines.embedded.record.contents import read_claims, read_contents
from hopline.engines.embedded.record.erasure import erase_source, kept_sources
from hopline.engines.embedded.record.indexed_search import IndexedSearch
from hopline.engines.embedded.record.store_file import Stamp, StoreFile
from hopline.engines.embedded.record.version_rows import StoredVersion
from hopline.engines.embedded.tenant_files import TenantFiles
from hopline.engines.embedded.version_changes import difference_between
from hopline.engines.ladybug.copies import CypherCopies
from hopline.engines.protocol import Contents, Write, restorable
from hopline.facts.changes import Difference
from hopline.facts.claims import claims_by_source
from hopline.facts.fact_tables import Facts

_PAST_INDEXES = 3


class _Opened(NamedTuple):
    snapshot: ReadableVersion
    saved: SavedIndex | None
    """None for an index that could be kept only in memory."""
    stamp: Stamp | None = None
    """That of the store's file when this was last found to be its newest version."""

    @staticmethod
    def of(version: StoredVersion, readers: Readers, saved: SavedIndex | None) -> _Opened:
        return _Opened(ReadableVersion(readers, version.token, version.pack, version.loaded_at), saved)

    def is_intact(self) -> bool:
        return self.saved is None or self.saved.built.is_intact()


class EmbeddedStore(IndexedEngine):
    writable = True

    def __init__(self, root: Path, tenant: str, retention: Retention = DEFAULT_RETENTION) -> None:
        self._files = TenantFiles(root, tenant)
        super().__init__(CypherCopies(self._files.folder / "cypher"))
        self._retention = retention
        self._opened: _Opened | None = None
        self._past_indexes = Cache(_PAST_INDEXES)

    def snapshot(self) -> ReadableVersion:
        # The stamp comes first: a write that lands after it then makes the next call look again.
        stamp, opened = self._files.file.stamp(), self._opened
        if not (stamp and opened and opened.stamp == stamp and opened.is_intact()):
            file = self._files.for_reading()
            # A writer may sweep away an index between our reading its name and opening it, so ask twice.
            opened = self._open_index(file) or self._open_index(file) or self._rebuild_index(file)
            with file.reading() as database:
                stale = len(record_rows.select_kind(database, SOURCE_KIND, subjects=[STALE]))
            snapshot = opened.snapshot._replace(stale_sources=stale)
            self._opened = opened = opened._replace(snapshot=snapshot, stamp=stamp)
        return opened.snapshot

    def write(self, write: Write) -> int:
        if not write.changes_facts and self._files.is_ready:
            return commit_records(self._files.file, write)
        with self._files.for_writing() as file:
            if not write.changes_facts:
                return commit_records(file, write)
            commit = FactCommit(file, self._files.index, write, self._opened and self._opened.saved)
            try:
                commit.run(self._retention)
            finally:
                self._files.index.sweep(commit.version.token, commit.index)
        if commit.index:
            self._opened = _Opened.of(commit.version, commit.index.readers, commit.index)
        return commit.version.number

    def records(
        self, kind: str, *, ids: Collection[str] | None = None, subjects: Collection[str] | None = None
    ) -> list[Record]:
        try:
            file = self._files.for_reading()
        except NothingLoaded:
            return []
        with file.reading() as database:
            rows = record_rows.select_kind(database, kind, ids, subjects)
        return record_rows.as_records(rows)

    def record_search(self, kind: str) -> RecordSearch:
        return (
            IndexedSearch(self._files.for_reading(), kind)
            if self._files.is_ready
            else super().record_search(kind)
        )

    def contents(self) -> Contents:
        return read_contents(self._files.for_reading())[1]

    def sources(self, names: Collection[str], about: Collection[End] | None = None) -> list[Source]:
        listed = sorted(self.records(SOURCE_KIND, ids=names), key=lambda record: record.body["number"])
        if not listed:
            return []
        if about is None:
            claims = read_claims(self._files.for_reading(), [record.body["number"] for record in listed])
        else:
            claims = claims_by_source(nodes_called(self.snapshot().readers.index, about))
        return [restorable(record, claims.get(record.body["number"], Facts())) for record in listed]

    def versions(self) -> list[Version]:
        with self._files.for_reading().reading() as database:
            return [Version(each.number, each.written_at) for each in version_rows.kept_versions(database)]

    def at_version(self, number: int) -> PastVersion:
        return PastVersion(number, self, self._files, self._copies, self._past_indexes)

    def changes(
        self, access: Access, since: int, until: int, around: Collection[str] | None = None
    ) -> Difference:
        before, after = (
            self.at_version(number).snapshot().readers.under(access) for number in (since, until)
        )
        return difference_between(self, before, after, around)

    def sources_in_history(self) -> list[str]:
        with self._files.for_reading().reading() as database:
            return kept_sources(database)

    def purge(self, source: str) -> int:
        self._files.for_reading()
        with self._files.for_writing() as file:
            # The copies go first too, so that a crash can't leave the source in them alone.
            self._discard_copies()
            versions = erase_source(file, source)
            self._discard_copies()
        return versions

    def close(self) -> None:
        self._opened, self._past_indexes = None, Cache(_PAST_INDEXES)
        self._copies.close()
        self._files.close()

    def _discard_copies(self) -> None:
        self._files.index.sweep(None, None)
        self._copies.discard_all()

    def _open_index(self, file: StoreFile) -> _Opened | None:
        """The newest version's index, if it is in memory or can be opened."""
        with file.reading() as database:
            version = version_rows.newest_version(database)
        opened = self._opened
        if opened and opened.snapshot.token == version.token and opened.is_intact():
            return _Opened.of(version, opened.snapshot.readers, opened.saved)
        saved = self._files.index.open(version.token, opened and opened.saved)
        return saved and _Opened.of(version, saved.readers, saved)

    def _rebuild_index(self, file: StoreFile) -> _Opened:
        """Waits for a write that is under way, which may bring an index. On a read-only or full disk, in memory."""
        with suppress(OSError), self._files.only_writer():
            if opened := self._open_index(file):
                return opened
            version, contents = read_contents(file, sources_only=True)
            index, saved = build_index(contents), None
            with suppress(OSError):
                saved = self._files.index.save_built(version.token, index)
            self._files.index.sweep(version.token, saved)
            return _Opened.of(version, saved.readers if saved else Readers(index), saved)
        version, contents = read_contents(file, sources_only=True)
        return _Opened.of(version, Readers(build_index(contents)), None)
