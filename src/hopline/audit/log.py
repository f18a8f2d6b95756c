"""The audit file: appended to by any number of processes, rotated by size, and read back in order."""

from __future__ import annotations

import errno
import json
import os
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from hopline.core.errors import HoplineError

FILE_NAME = "audit.jsonl"
_COMPACT = json.JSONEncoder(separators=(",", ":"))
_APPEND = os.O_WRONLY | os.O_APPEND | os.O_CREAT | getattr(os, "O_BINARY", 0)


class AuditSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    path: Path | None = None
    """The log's file. By default, `audit.jsonl` in the store, or else in the user's state folder."""
    max_bytes: int = Field(50_000_000, ge=1_000)
    """The size at which the file is full, and a new one is started."""
    keep: int = Field(10, ge=1)
    """How many full files are kept beside the current one."""


class AuditLog:
    def __init__(self, path: Path, settings: AuditSettings) -> None:
        self.path, self._settings = path, settings

    def append(self, entry: Mapping[str, Any]) -> None:
        """A call that can't be recorded fails, so that nothing is read unseen."""
        line = _COMPACT.encode(entry).encode() + b"\n"
        try:
            if os.name == "posix":
                # One write to a file opened for appending doesn't interleave with another's.
                size = self._write(line)
            else:
                with self._locked():
                    size = self._write(line)
            if size > self._settings.max_bytes:
                self._rotate()
        except OSError as error:
            raise HoplineError(f"The audit log {self.path} can't be written: {error.strerror}.") from error

    def entries(self, holding: bytes = b"") -> Iterator[dict[str, Any]]:
        """Those whose line holds these bytes, oldest first. A line that a crash cut short is passed over."""
        for path in (self._older, *map(self._rotated, range(self._settings.keep, 0, -1)), self.path):
            with suppress(FileNotFoundError), path.open("rb") as file:
                for line in file:
                    if holding in line:
                        with suppress(ValueError):
                            yield json.loads(line)

    def _write(self, line: bytes) -> int:
        try:
            descriptor = os.open(self.path, _APPEND, 0o600)
        except FileNotFoundError:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            descriptor = os.open(self.path, _APPEND, 0o600)
        try:
            if (written := os.write(descriptor, line)) < len(line):
                os.ftruncate(descriptor, os.lseek(descriptor, 0, os.SEEK_CUR) - written)
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            return os.lseek(descriptor, 0, os.SEEK_CUR)
        finally:
            os.close(descriptor)

    def _rotate(self) -> None:
        with self._locked(), suppress(FileNotFoundError):
            # Another process may have rotated it while this one waited.
            if self.path.stat().st_size > self._settings.max_bytes:
                self._salvage(self._rotated(self._settings.keep))
                for age in range(self._settings.keep - 1, 0, -1):
                    with suppress(FileNotFoundError):
                        self._rotated(age).replace(self._rotated(age + 1))
                self.path.replace(self._rotated(1))

    def _salvage(self, oldest: Path) -> None:
        """Before the oldest file goes, each caller's share of it is set aside."""
        from hopline.audit.fair_share import fair_share
        from hopline.files.durable import replacing

        if oldest.exists():
            self._older.touch(0o600)
            lines = (self._older.read_bytes() + oldest.read_bytes()).splitlines(keepends=True)
            with replacing(self._older) as file:
                file.writelines(line.decode() for line in fair_share(lines, self._settings.max_bytes))

    @property
    def _older(self) -> Path:
        return self.path.with_name(f"{self.path.name}.older")

    def _rotated(self, age: int) -> Path:
        return self.path.with_name(f"{self.path.name}.{age}")

    def _locked(self) -> AbstractContextManager[object]:
        from filelock import FileLock

        return FileLock(f"{self.path}.lock", timeout=30)
