"""One tenant's folder: its store of record, the lock of its one writer, and the copies that may be thrown away."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock

from hopline.core.errors import EngineError, NothingLoaded
from hopline.core.policy import DEFAULT_TENANT
from hopline.engines.embedded import store_folder
from hopline.engines.embedded.index.index_folder import IndexFolder
from hopline.engines.embedded.migration import is_migrated_from, migrate
from hopline.engines.embedded.record.store_file import FORMAT, LONGEST_WAIT_SECONDS, StoreFile
from hopline.engines.embedded.record.version_rows import add_version, new_token
from hopline.engines.ladybug.format_1 import Format1File
from hopline.files.durable import move


class TenantFiles:
    def __init__(self, root: Path, tenant: str) -> None:
        self._root, self._tenant = root, tenant
        self.folder = store_folder.tenant_folder(root, tenant)
        self.file = StoreFile(self.folder / "store.sqlite")
        self.index = IndexFolder(self.folder / "index")
        self._draft = StoreFile(self.folder / "draft.sqlite")
        self._old = Format1File(self.folder)
        self._stand_in_lock = Lock()
        self._stand_in: tuple[list[int], TemporaryDirectory[str], StoreFile] | None = None
        if store_folder.is_store(root):
            store_folder.check_format(root)

    @property
    def is_ready(self) -> bool:
        """Whether the store of record is there, with no file of format 1 to deal with first."""
        return self.file.path.exists() and not self._old.path.exists()

    def for_reading(self) -> StoreFile:
        """Migrates a tenant of format 1: in place or, where its folder can't be written, into a temporary file."""
        with self.reporting_errors():
            if self._old.path.exists():
                if not os.access(self.folder, os.W_OK):
                    return self._read_only_stand_in()
                with self.only_writer():
                    self._leave_format_1()
            if self.file.path.exists():
                return self.file
        whose = "" if self._tenant == DEFAULT_TENANT else f" for tenant '{self._tenant}'"
        missing = "" if self._root.exists() else ", and there is no such file or folder"
        raise NothingLoaded(
            f"Nothing has been loaded into {self._root}{whose}{missing}. Run 'hopline load FILE' first, "
            "or name a source file or a demo with --graph."
        )

    @contextmanager
    def for_writing(self) -> Iterator[StoreFile]:
        """As the only writer. A new tenant's file is put in place only if its first write succeeds."""
        with self.reporting_errors():
            store_folder.create_store(self._root)
            store_folder.check_format(self._root)
            self.folder.mkdir(exist_ok=True)
            with self.only_writer():
                self._leave_format_1()
                if self.file.path.exists():
                    yield self.file
                    return
                with self._drafting() as draft:
                    with draft.writing() as database:
                        add_version(database, 0, new_token(), datetime.now(UTC))
                    yield draft

    def close(self) -> None:
        with self._stand_in_lock:
            stand_in, self._stand_in = self._stand_in, None
        if stand_in:
            stand_in[1].cleanup()

    @contextmanager
    def only_writer(self) -> Iterator[None]:
        from filelock import FileLock

        with FileLock(self.folder / "write.lock", timeout=LONGEST_WAIT_SECONDS):
            yield

    @contextmanager
    def reporting_errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise EngineError(f"The store at {self._root} can't be used: {error}") from error

    @contextmanager
    def _drafting(self) -> Iterator[StoreFile]:
        """An empty file, which becomes the store of record if the block ends well."""
        try:
            self._draft.create()
            yield self._draft
            if store_folder.check_format(self._root) < FORMAT:
                store_folder.mark_format(self._root)
            self.file.discard()  # The journal of a file that was deleted must not be played into this one.
            move(self._draft.path, self.file.path)
        finally:
            self._draft.discard()

    def _leave_format_1(self) -> None:
        """After a crash at any point, running it again finishes the job."""
        if not self._old.path.exists():
            return
        if self.file.path.exists():
            self._check_migrated()
        else:
            with self._drafting() as draft:
                migrate(self._old, draft)
        self.index.sweep(None, None)
        self._old.remove()

    def _check_migrated(self) -> None:
        if not is_migrated_from(self._old, self.file):
            raise EngineError(
                f"{self.folder} holds two graphs: {self._old.path.name} of format 1, and {self.file.path.name}. "
                "Move away the one that you don't want."
            )

    def _read_only_stand_in(self) -> StoreFile:
        if self.file.path.exists():
            self._check_migrated()
            return self.file
        with self._stand_in_lock:
            stamp = self._old.stamp()
            if self._stand_in is None or self._stand_in[0] != stamp:
                scratch = TemporaryDirectory(prefix="hopline-", ignore_cleanup_errors=True)
                file = StoreFile(Path(scratch.name) / self.file.path.name)
                file.create()
                migrate(self._old, file)
                self._stand_in = (stamp, scratch, file)
            return self._stand_in[2]
