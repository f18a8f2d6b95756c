"""The index on disk. For a version there is a delta file, named by the version's token, which names a built file.

So an index is found only through the store's own word for what is current. One that is left from a crash, from
another store or from before a rollback has another name, and is never opened.
"""

from __future__ import annotations

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from hopline.engines.embedded.index.delta import Delta, with_delta
from hopline.engines.embedded.index.index import Index
from hopline.engines.embedded.index.index_format import delta_bytes, open_index, read_delta, write_index
from hopline.engines.embedded.index.index_reader import Readers

# Raise this when either file changes shape. An index of another layout is simply rebuilt.
_LAYOUT = 3
_SEAL_BYTES = 4


@dataclass(frozen=True)
class BuiltFile:
    """A built index and the file that it is mapped from."""

    index: Index
    path: str
    stamp: list[int]
    checksum: int

    def is_intact(self) -> bool:
        """Whether nothing has written to the file since it was checked. Every call asks, so it is one `stat`."""
        try:
            return _stamp(self.path) == self.stamp
        except OSError:
            return False


class SavedIndex(NamedTuple):
    built: BuiltFile
    delta: Delta
    readers: Readers


class IndexFolder:
    """Only one process at a time may save or sweep."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def open(self, token: str, known: SavedIndex | None = None) -> SavedIndex | None:
        """None where the version's index is missing, cut or corrupt. What is `known` isn't checked again."""
        try:
            saved = self._delta_path(token).read_bytes()
            if saved[-_SEAL_BYTES:] != _seal(saved[:-_SEAL_BYTES], token):
                return None
            delta, notes = read_delta(saved[:-_SEAL_BYTES])
            path = self._folder / notes["file"]
            if known and known.built.path == str(path) and known.built.is_intact():
                built = known.built
            # A file that nothing has written to since we did needn't be read through.
            elif (stamp := _stamp(str(path))) == notes["stamp"] or _checksum(path) == notes["checksum"]:
                built = BuiltFile(open_index(path), str(path), stamp, notes["checksum"])
            else:
                return None
        except (OSError, ValueError):
            return None
        return SavedIndex(built, delta, Readers(with_delta(built.index, delta, notes["version"])))

    def save_built(self, token: str, index: Index) -> SavedIndex:
        self._folder.mkdir(parents=True, exist_ok=True)
        # A new name, since another process may have a damaged file of this version mapped.
        path = self._folder / f"{os.urandom(8).hex()}.index"
        with path.open("wb") as file:
            write_index(index, file)
            file.flush()
            os.fsync(file.fileno())
        built = BuiltFile(open_index(path), str(path), _stamp(str(path)), _checksum(path))
        return self.save_delta(token, built, Delta(), index.version)

    def save_delta(self, token: str, built: BuiltFile, delta: Delta, version: int) -> SavedIndex:
        readers = Readers(with_delta(built.index, delta, version))
        notes = {"file": Path(built.path).name, "stamp": built.stamp, "checksum": built.checksum}
        # It needs no fsync: a file that a power cut spoils fails its seal, and is rebuilt.
        saved = delta_bytes(delta, notes | {"version": version})
        self._delta_path(token).write_bytes(saved + _seal(saved, token))
        return SavedIndex(built, delta, readers)

    def sweep(self, token: str | None, kept: SavedIndex | None) -> None:
        """Removes every file but those of this version's index."""
        needed = (self._delta_path(token), Path(kept.built.path)) if token and kept else ()
        for path in self._folder.glob("*"):
            if path not in needed:
                with suppress(OSError):  # Windows keeps a file that another process has mapped.
                    path.unlink()

    def _delta_path(self, token: str) -> Path:
        return self._folder / f"{token}.delta"


def _seal(body: bytes, token: str) -> bytes:
    return crc32(f"{_LAYOUT} {token}".encode(), crc32(body)).to_bytes(_SEAL_BYTES, "little")


def _checksum(path: Path) -> int:
    total = 0
    with path.open("rb") as file:
        while piece := file.read(1 << 20):
            total = crc32(piece, total)
    return total


def _stamp(path: str) -> list[int]:
    status = os.stat(path)  # noqa: PTH116
    return [status.st_size, status.st_mtime_ns]
