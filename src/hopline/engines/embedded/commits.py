"""Puts a write into the store of record. All the work comes first, and then one short transaction."""

from __future__ import annotations

from datetime import UTC, datetime
from functools import partial
from sqlite3 import Connection

from hopline.core.history import Retention
from hopline.core.records import SOURCE_KIND
from hopline.core.side_by_side import side_by_side
from hopline.engines.embedded.affected_part import affected_part
from hopline.engines.embedded.index.index import build_index
from hopline.engines.embedded.index.index_folder import IndexFolder, SavedIndex
from hopline.engines.embedded.record import batch_rows, record_rows, version_rows
from hopline.engines.embedded.record.batch_plan import plan_batches
from hopline.engines.embedded.record.store_file import StoreFile
from hopline.engines.protocol import Conflict, Contents, Write
from hopline.engines.writes import (
    RecordChanges,
    WriteOutcome,
    by_key,
    checked_records,
    outcome_of,
    source_names,
)
from hopline.facts.merge import check_names
from hopline.facts.patches import patches_for


def commit_records(file: StoreFile, write: Write) -> int:
    """A write that changes no facts. It takes no lock of ours, so it doesn't wait for a load."""
    with file.writing() as database:
        version = version_rows.newest_version(database).number
        changes = _checked(database, write, version)
        record_rows.change_records(database, changes, version)
        if any(record.kind == SOURCE_KIND for record in changes.store):
            _note_sources(database, version)
    return version


class FactCommit:
    """One write that may change facts. The caller must be the only one making such a write."""

    def __init__(self, file: StoreFile, folder: IndexFolder, write: Write, known: SavedIndex | None) -> None:
        self._file, self._folder, self._write = file, folder, write
        with file.reading() as database:
            self.version = version_rows.newest_version(database)
            """The version that is current: the new one, once `run` has made it."""
            rows = [
                row
                for kind in record_rows.KINDS_WITH_HISTORY
                for row in record_rows.select_kind(database, kind)
            ]
            rows += record_rows.select_keys(database, write.record_keys)
        self._records = record_rows.as_records(set(rows))
        self._sources = source_names(self._records)
        self.index = folder.open(self.version.token, known)
        """That version's, if it has one."""

    def run(self, retention: Retention) -> None:
        write, earlier = self._write, self.version
        write.progress("Merging")
        outcome, small = self._outcome()
        names = source_names(outcome.contents.records)
        planned = partial(
            plan_batches, self._file, outcome.difference, names, self._sources.keys() - names.keys()
        )
        if outcome.contents.version == earlier.number:
            ended = planned().ended
            with self._file.writing() as database:
                self._store_records(database, outcome)
                batch_rows.end_batches(database, ended, earlier.number)
                version = version_rows.newest_version(database)
            self.version = version
            return

        write.progress("Indexing")
        number, token = outcome.contents.version, version_rows.new_token()
        if small:
            arrivals = dict(names.items() - small.readers.index.sources.items())
            delta = small.delta.then(patches_for(outcome.difference), arrivals)
            index, plan = self._folder.save_delta(token, small.built, delta, number), planned()
        else:
            built = build_index(outcome.contents)
            index, plan = side_by_side(
                lambda: self._folder.save_built(token, built), planned, built.edges.size
            )

        write.progress("Storing")
        with self._file.writing() as database:
            self._store_records(database, outcome, token)
            batch_rows.end_batches(database, plan.ended, number)
            batch_rows.add_batches(database, plan.added, number)
            version_rows.drop_expired(database, retention)
            version = version_rows.newest_version(database)
        self.version, self.index = version, index

    def _outcome(self) -> tuple[WriteOutcome, SavedIndex | None]:
        """What the write does to a part of the graph, with the index that it came from, or else to all of it."""
        write, index, number = self._write, self.index, self.version.number
        for source in write.sources:
            for batch in source.batches:
                check_names(source, batch)
        arriving = sum(len(batch.table) for source in write.sources for batch in source.batches)
        replaced = write.replaced
        leaving = [source for source, name in self._sources.items() if name in replaced]
        with self._file.reading() as database:
            sizes = {
                i: size for each in leaving for i, size in batch_rows.current_sizes(database, each).items()
            }
            rows = max(arriving + len(write.retractions), sum(sizes.values()))
            if index is None or not index.delta.can_take(rows, index.built.index):
                index, batches = None, batch_rows.select_version(database, number)
            else:
                batches = batch_rows.select_batches(database, sizes)
        if index is None:
            return outcome_of(Contents(batch_rows.facts_from(batches), self._records, number), write), None
        loose = any(record.body["unlabelled"] for record in self._records if record.kind == SOURCE_KIND)
        part = affected_part(index.readers.index, write, batch_rows.replayed(batches), loose=loose)
        return outcome_of(Contents(part.facts, self._records, number), write, part.anchored), index

    def _store_records(self, database: Connection, outcome: WriteOutcome, token: str | None = None) -> None:
        """With a token, for a new version."""
        if version_rows.newest_version(database).token != self.version.token:
            raise Conflict("the store's file was replaced")
        # Records may have been written since they were read, which takes no lock.
        own = _checked(database, self._write, self.version.number)
        if token:
            # Versions are found by time, so a clock that was put back mustn't reorder them.
            now = max(datetime.now(UTC), self.version.written_at)
            version_rows.add_version(database, outcome.contents.version, token, now)
        record_rows.change_records(database, own + outcome.bookkeeping, outcome.contents.version)
        _note_sources(database, outcome.contents.version)


def _checked(database: Connection, write: Write, version: int) -> RecordChanges:
    rows = record_rows.select_keys(database, write.record_keys)
    return checked_records(write, by_key(record_rows.as_records(rows)), version)


def _note_sources(database: Connection, version: int) -> None:
    sources = record_rows.as_records(record_rows.select_kind(database, SOURCE_KIND))
    version_rows.note_sources(database, version, sources)
