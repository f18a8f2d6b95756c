"""One tenant's database file, and the lock that lets processes share it.

Ladybug allows one writer or many readers, never both, and its own lock doesn't keep a reader from a writer.
So the file is opened for each use, under a lock of ours on a separate file.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from hopline.core.errors import EngineError
from hopline.engines.ladybug import records, tables
from hopline.engines.ladybug.session import Session, session
from hopline.engines.protocol import Contents
from hopline.facts.fact_tables import Facts
from hopline.files.durable import move

LONGEST_WAIT_SECONDS = 600


class Database:
    def __init__(self, folder: Path) -> None:
        self.path = folder / "graph.lbug"
        self._draft = folder / "draft.lbug"
        self._lock_path = folder / "database.lock"

    @contextmanager
    def shared(self) -> Iterator[None]:
        """Keeps writers out. A log that a killed writer left is replayed first."""
        # No one can write on a read-only file system, and no lock can be taken there.
        if not os.access(self.path.parent, os.W_OK):
            yield
            return
        while True:
            with self._locked(write=False):
                if not self._has_log():
                    yield
                    return
            with self._locked(write=True):
                self._replay_log()

    @contextmanager
    def reading(self) -> Iterator[Session]:
        with self.shared(), session(self.path, read_only=True) as opened:
            yield opened

    @contextmanager
    def writing(self) -> Iterator[Session]:
        with self._locked(write=True), session(self.path, read_only=False) as opened:
            yield opened

    def contents(self) -> Contents:
        if not self.path.exists():
            return Contents()
        with self.reading() as opened:
            version, layout = records.read_own_record(opened)
            return Contents(tables.read_facts(opened, layout), records.read_all(opened), version)

    def draft(self, contents: Contents) -> None:
        """Write a whole new file beside this one. Only one process at a time may."""
        try:
            self._fill(contents, _buffer_for(contents.facts))
        except EngineError as error:
            if "buffer pool is full" not in str(error):
                raise
            self._fill(contents, 0)

    def adopt_draft(self) -> None:
        with self._locked(write=True):
            # The old file's log must not be replayed into the new one.
            self._replay_log()
            move(self._draft, self.path)

    def discard_draft(self) -> None:
        for path in self._draft.parent.glob(f"{self._draft.name}*"):
            path.unlink()

    def _fill(self, contents: Contents, buffer_bytes: int) -> None:
        self.discard_draft()
        with session(self._draft, read_only=False, buffer_bytes=buffer_bytes) as opened:
            with opened.transaction():
                layout = tables.copy_facts(opened, contents.facts)
                records.create_records(opened, contents.records, contents.version, layout)
            # Closing would do this too, but would say nothing of a full disk.
            opened.run("CHECKPOINT")

    def _has_log(self) -> bool:
        """Whether a writer was cut short. Ladybug won't open such a file read-only."""
        log, *checkpoint = (Path(f"{self.path}.{end}") for end in ("wal", "wal.checkpoint", "shadow"))
        return (log.exists() and log.stat().st_size > 0) or any(path.exists() for path in checkpoint)

    def _replay_log(self) -> None:
        if self._has_log():
            with session(self.path, read_only=False) as opened:
                opened.run("CHECKPOINT")
            if self._has_log():
                raise EngineError(f"Ladybug could not replay the log of {self.path}. Is the disk full?")

    @contextmanager
    def _locked(self, *, write: bool) -> Iterator[None]:
        from filelock import ReadWriteLock, Timeout

        # A lock object of its own for each use, so that threads wait for each other as processes do.
        lock = ReadWriteLock(self._lock_path, LONGEST_WAIT_SECONDS, is_singleton=False)
        with closing(lock), ExitStack() as held:
            try:
                held.enter_context(lock.write_lock() if write else lock.read_lock())
            except Timeout:
                raise EngineError(f"{self.path} has been busy for {LONGEST_WAIT_SECONDS} seconds.") from None
            yield


def _buffer_for(facts: Facts) -> int:
    """Bytes that Ladybug was measured to need for these facts. Left alone, it keeps every page that it writes."""
    every = [*facts.nodes.values(), *facts.edges.values()]
    edges = sum(map(len, facts.edges.values()))
    return (256 << 20) + 100 * edges + sum(table.nbytes + (4 << 20) * table.num_columns for table in every)
