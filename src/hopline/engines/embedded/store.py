"""The embedded engine. Ladybug holds the data, and reads come from the index beside it.

A load writes a whole new database file and renames it into place, so it is all or nothing and readers never
wait for it. Records, and a few new facts, are written in place in one transaction.
"""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hopline.core.errors import EngineError, NothingLoaded
from hopline.core.limits import Deadline
from hopline.core.policy import DEFAULT_TENANT, Access
from hopline.core.records import RETRACTION_KIND, SOURCE_KIND, Record
from hopline.engines.embedded import store_folder
from hopline.engines.embedded.index.folder import IndexFolder, Opened
from hopline.engines.embedded.index.index import build_index
from hopline.engines.embedded.index.reader import Readers
from hopline.engines.embedded.small_writes import as_overlay, touched_by
from hopline.engines.ladybug import records, tables
from hopline.engines.ladybug.database import LONGEST_WAIT_SECONDS, Database
from hopline.engines.ladybug.queries import StoreQueries
from hopline.engines.ladybug.session import Session
from hopline.engines.protocol import EMBEDDED_NODE_BUDGET, Contents, Engine, Write
from hopline.engines.reader import Reader
from hopline.engines.writes import (
    RecordChanges,
    applied,
    by_key,
    checked_records,
    logged_change,
    oldest_load,
    source_changes,
)

if TYPE_CHECKING:
    from hopline.cypher.query_result import QueryRows

# Every process that opens the index applies the overlay, so it is folded in before that gets slow.
_LARGEST_OVERLAY = 500


class EmbeddedStore(Engine):
    dialect = "ladybug"
    node_budget = EMBEDDED_NODE_BUDGET
    writable = True

    def __init__(self, root: Path, tenant: str) -> None:
        self._root, self._tenant = root, tenant
        self._folder = store_folder.tenant_folder(root, tenant)
        self._database = Database(self._folder)
        self._index = IndexFolder(self._folder / "index")
        self._queries = StoreQueries(self._database)
        self._unsaved: Readers | None = None
        if store_folder.is_store(root):
            store_folder.check_format(root)

    def read(self, access: Access, deadline: Deadline, node_budget: int) -> Reader:
        return self._readers().under(access)

    def suggested_pack(self) -> str | None:
        return self._readers().index.pack

    def loaded_at(self) -> str | None:
        return opened.head.loaded_at if (opened := self._index.last) else None

    def write(self, write: Write) -> int:
        with self._reporting_file_errors():
            store_folder.create_store(self._root)
            store_folder.check_format(self._root)
            self._folder.mkdir(exist_ok=True)
            with self._only_writer():
                if not self._database.path.exists():
                    return self._rewrite(write)
                opened = self._announce_kinds(write)
                if not write.changes_facts:
                    with self._database.writing() as session:
                        version, _ = records.read_own_record(session)
                        _commit(session, _record_changes(session, write, version))
                    return version
                return (opened and self._edit(write, opened)) or self._rewrite(write)

    def records(
        self, kind: str, *, ids: Collection[str] | None = None, subjects: Collection[str] | None = None
    ) -> list[Record]:
        opened = self._index.current()
        if (opened and kind not in opened.head.record_kinds) or not self._database.path.exists():
            return []
        with self._reporting_file_errors(), self._database.reading() as session:
            return records.read_kind(session, kind, ids, subjects)

    def contents(self) -> Contents:
        self._require_data()
        with self._reporting_file_errors():
            return self._database.contents()

    def query(self, text: str, parameters: Mapping[str, Any], *, timeout: float, max_rows: int) -> QueryRows:
        self._require_data()
        return self._queries.run(text, parameters, timeout=timeout, max_rows=max_rows)

    def close(self) -> None:
        self._index.close()
        self._queries.close()
        self._unsaved = None

    def _announce_kinds(self, write: Write) -> Opened | None:
        """Lists new kinds of record in the head before they are written, so that no reader misses one."""
        if (opened := self._index.current()) is None:
            # A damaged index could be put right later, and its head would then be trusted.
            self._index.invalidate()
        elif (head := opened.head.listing([*write.put, *write.restore])) != opened.head:
            self._index.publish(head)
            return opened._replace(head=head)
        return opened

    def _rewrite(self, write: Write) -> int:
        write.progress("Merging")
        before = self._database.contents()
        after, changes = applied(before, write)
        if after.version == before.version and self._database.path.exists():
            with self._database.writing() as session:
                _commit(session, changes)
            if opened := self._index.current():
                self._index.publish(replace(opened.head, loaded_at=oldest_load(after.records)))
            return after.version
        del before
        try:
            write.progress("Indexing")
            head = self._index.save(after)
            write.progress("Storing")
            self._database.draft(after)
            self._index.invalidate()
            self._database.adopt_draft()
        finally:
            self._database.discard_draft()
        self._index.publish(head)
        return after.version

    def _edit(self, write: Write, opened: Opened) -> int | None:
        """Makes the write in place, if it is small enough."""
        if len(opened.head.overlay) >= _LARGEST_OVERLAY:
            return None
        with self._database.writing() as session:
            version, layout = records.read_own_record(session)
            sources = records.read_kind(session, SOURCE_KIND)
            written = source_changes(write, sources)
            stored = [*sources, *records.read_kind(session, RETRACTION_KIND)]
            change = as_overlay(write, opened.readers.index, written.store, stored)
            if change is None or version != opened.head.version or not tables.fits(layout, change):
                return None
            changes = _record_changes(session, write, version) + written
            changes += logged_change(version + 1, touched_by(change))
            self._index.invalidate()
            with session.transaction():
                tables.edit_facts(session, layout, change)
                own = RecordChanges([records.own_record(version + 1, layout)], [])
                records.change_records(session, changes + own)
        self._index.publish(opened.head.after(change).listing(changes.store))
        return version + 1

    def _readers(self) -> Readers:
        """With no current index, waits for a write that is under way, and rebuilds if that doesn't bring one."""
        if opened := self._index.current():
            return opened.readers
        self._require_data()
        if not os.access(self._folder, os.W_OK):
            self._unsaved = self._unsaved or Readers(build_index(self._database.contents()))
            return self._unsaved
        with self._reporting_file_errors(), self._only_writer():
            if (opened := self._index.current()) is None:
                self._index.publish(self._index.save(self._database.contents()))
                opened = self._index.current()
        if opened is None:
            raise EngineError(f"The index in {self._folder} can't be read back after it was rebuilt.")
        return opened.readers

    def _require_data(self) -> None:
        if not self._database.path.exists():
            whose = "" if self._tenant == DEFAULT_TENANT else f" for tenant '{self._tenant}'"
            raise NothingLoaded(
                f"Nothing has been loaded into {self._root}{whose}. Run 'hopline load FILE' first, "
                "or name a source file or a demo with --graph."
            )

    @contextmanager
    def _only_writer(self) -> Iterator[None]:
        from filelock import FileLock

        with FileLock(self._folder / "write.lock", timeout=LONGEST_WAIT_SECONDS):
            yield

    @contextmanager
    def _reporting_file_errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise EngineError(f"The store at {self._root} can't be used: {error}") from error


def _record_changes(session: Session, write: Write, version: int) -> RecordChanges:
    stored = records.read_by_key(session, by_key([*write.put, *write.delete, *write.restore]))
    return checked_records(write, by_key(stored), version)


def _commit(session: Session, changes: RecordChanges) -> None:
    with session.transaction():
        records.change_records(session, changes)
