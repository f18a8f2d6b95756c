"""One tenant's SQLite file: its schema, and a transaction on it.

The file is opened for each use, with a rollback journal. So between uses it is the whole store, with no log beside
it: it can be copied or put back, a read needs no free disk and no writable folder, and one `stat` tells a reader
whether anything was written. Writers work everything out first, and lock the file only to commit.
"""

from __future__ import annotations

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from hopline.core.errors import EngineError

FORMAT = 2
LONGEST_WAIT_SECONDS = 600

# A write within one tick of the file system's clock may leave a file's times as they were.
_TICK_NS = 50_000_000
_COARSE_TICK_NS = 2_000_000_000


def body_field(field: str) -> str:
    """SQL for a field of a record's body. An index serves only a query that spells it the same way."""
    return f"json_extract(body, '$.{field}')"


# Without its Z, a time on the second sorts before the times with a fraction.
WRITTEN_AT = "rtrim(json_extract(body, '$.at.\"$datetime\"'), 'Z')"
_STATUS, _SUBJECT, _OBJECT = map(body_field, ("verdict.status", "subject.key", "object.key"))
_PROPOSALS = "WHERE until IS NULL AND kind = 'proposal'"

# A row with `since` and `until` belongs to the versions from the first up to, but not including, the second.
# `until` is NULL while the row is current. docs/store.md explains the rest.
_SCHEMA = f"""
PRAGMA application_id = {int.from_bytes(b"Hopl")};
PRAGMA user_version = {FORMAT};
PRAGMA auto_vacuum = FULL;
BEGIN;
CREATE TABLE versions (
    version INTEGER PRIMARY KEY,
    token TEXT NOT NULL,        -- random; it names the copies made of this version
    written_at TEXT NOT NULL,   -- ISO 8601, in UTC
    pack TEXT,                  -- the pack that its sources ask for
    loaded_at TEXT              -- when the source that had waited longest was last loaded
);
CREATE TABLE batches (
    id INTEGER PRIMARY KEY AUTOINCREMENT,   -- a source's batches apply in this order
    source TEXT NOT NULL,
    number INTEGER NOT NULL,    -- the source's; of two claims, that of the higher number wins
    label TEXT NOT NULL,        -- of the nodes, or of the edges' sources
    type TEXT,                  -- NULL for nodes
    target_label TEXT,
    size INTEGER NOT NULL,      -- in rows
    bytes INTEGER NOT NULL,
    since INTEGER NOT NULL,
    until INTEGER
);
CREATE INDEX current_batches ON batches (number, label, type, target_label) WHERE until IS NULL;
CREATE INDEX past_batches ON batches (until, bytes) WHERE until IS NOT NULL;
CREATE TABLE batch_contents (
    id INTEGER PRIMARY KEY REFERENCES batches ON DELETE CASCADE,
    withdrawn BLOB,             -- Parquet: the keys, or ends, of which the source's earlier claims go
    claims BLOB                 -- Parquet: the rows that it then asserts
);
CREATE TABLE records (
    kind TEXT NOT NULL,
    id TEXT NOT NULL,
    subject TEXT NOT NULL,
    revision INTEGER NOT NULL,
    since INTEGER NOT NULL,
    until INTEGER,
    body TEXT NOT NULL          -- JSON
);
CREATE UNIQUE INDEX records_by_id ON records (kind, id) WHERE until IS NULL;
CREATE INDEX records_by_subject ON records (kind, subject) WHERE until IS NULL;
CREATE INDEX past_records ON records (until) WHERE until IS NOT NULL;
CREATE INDEX proposals_by_time ON records (kind, {WRITTEN_AT}, id) {_PROPOSALS};
CREATE INDEX proposals_by_status ON records (kind, {_STATUS}, {WRITTEN_AT}, id) {_PROPOSALS};
CREATE INDEX proposals_by_subject ON records (kind, {_STATUS}, {_SUBJECT}, {_OBJECT}) {_PROPOSALS};
CREATE INDEX proposals_by_object ON records (kind, {_STATUS}, {_OBJECT}) {_PROPOSALS};
COMMIT;
"""

Stamp = tuple[int, int, int, int]


class StoreFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._name, self._address = str(path), path.absolute().as_uri()

    def create(self) -> None:
        """An empty file with the schema. Whatever is at the path goes."""
        self.discard()
        with self._connected("rwc") as database:
            database.executescript(_SCHEMA)

    def discard(self) -> None:
        for path in (self.path, Path(f"{self.path}-journal")):
            path.unlink(missing_ok=True)

    def stamp(self) -> Stamp | None:
        """It differs after any later write, or is None where that can't be promised yet or there is no file."""
        try:
            status = os.stat(self._name)  # noqa: PTH116
        except OSError:
            return None
        tick = _TICK_NS if status.st_mtime_ns % 1_000_000_000 else _COARSE_TICK_NS
        if abs(time.time_ns() - status.st_mtime_ns) < tick:
            return None
        return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """A consistent view. No write commits meanwhile, so fetch inside the block and compute outside it."""
        with self._connected() as database:
            database.execute("BEGIN")
            yield database

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """Everything is on disk once the block ends well, and otherwise nothing is."""
        with self._connected() as database:
            database.execute("PRAGMA synchronous = EXTRA")
            database.execute("PRAGMA foreign_keys = ON")
            database.execute("PRAGMA secure_delete = ON")
            database.execute("BEGIN IMMEDIATE")
            yield database
            database.execute("COMMIT")

    @contextmanager
    def _connected(self, mode: str = "rw") -> Iterator[sqlite3.Connection]:
        address = f"{self._address}?mode={mode}"
        try:
            # Closing rolls back whatever wasn't committed.
            with closing(
                sqlite3.connect(address, timeout=LONGEST_WAIT_SECONDS, isolation_level=None, uri=True)
            ) as database:
                yield database
        except sqlite3.Error as error:
            raise EngineError(f"The store's file {self.path} can't be used: {error}.") from error
