"""The index on disk: a built file, and a small head that names it and holds the overlay.

The head is the only sign that the index is current. A writer removes it before changing facts and writes it
afterwards, so a crash in between costs a rebuild and never gives a stale read.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from hopline.core.records import Record
from hopline.core.values import decode, encode
from hopline.engines.embedded.index.file import checksum, open_index, save_index
from hopline.engines.embedded.index.index import build_index
from hopline.engines.embedded.index.overlay import Overlay, overlaid
from hopline.engines.embedded.index.reader import Readers
from hopline.engines.protocol import Contents
from hopline.engines.writes import oldest_load
from hopline.files.durable import remove, replace_text

# Raise this when the index file changes shape. An index of another layout is simply rebuilt.
_LAYOUT = 2


@dataclass(frozen=True)
class Head:
    file: str
    stamp: list[int]
    checksum: int
    version: int
    overlay: Overlay
    loaded_at: str | None = None
    record_kinds: Sequence[str] = ()
    """Every kind that the database may hold, so that asking for another needn't open it."""

    def listing(self, records: Iterable[Record]) -> Head:
        return replace(self, record_kinds=sorted({*self.record_kinds, *(record.kind for record in records)}))

    def after(self, change: Overlay) -> Head:
        return replace(self, version=self.version + 1, overlay=self.overlay.then(change))


class Opened(NamedTuple):
    head: Head
    readers: Readers


class IndexFolder:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._head_path = str(folder / "head")
        self._last: tuple[bytes, str, list[int], Opened] | None = None

    def current(self) -> Opened | None:
        """None where the index is missing, cut, corrupt or being replaced."""
        try:
            text = self._head_text()
            # Read once: another thread may replace it.
            if (last := self._last) and last[0] == text and _stamp(last[1]) == last[2]:
                return last[3]
            return self._open(text)
        except (OSError, ValueError):
            return None

    @property
    def last(self) -> Opened | None:
        """What `current` last found, without looking again."""
        return last[3] if (last := self._last) else None

    def _head_text(self) -> bytes:
        # Every call comes through here, and the buffered `open` would cost several times as much.
        descriptor = os.open(self._head_path, os.O_RDONLY | getattr(os, "O_BINARY", 0))
        try:
            return os.read(descriptor, os.fstat(descriptor).st_size)
        finally:
            os.close(descriptor)

    def _open(self, text: bytes) -> Opened | None:
        seal, _, body = text.partition(b" ")
        if seal != _seal(body).encode():
            return None
        saved = decode(body)
        head = Head(**{**saved, "overlay": Overlay.from_json(saved["overlay"])})
        path = self._folder / head.file
        # A file that nothing has written to since we did needn't be read through.
        if (stamp := _stamp(str(path))) != head.stamp and checksum(path) != head.checksum:
            return None
        opened = Opened(head, Readers(overlaid(open_index(path), head.overlay, head.version)))
        self._last = (text, str(path), stamp, opened)
        return opened

    def save(self, contents: Contents) -> Head:
        """Build and write an index, which no one reads until its head is published."""
        self._folder.mkdir(parents=True, exist_ok=True)
        path = self._folder / f"{os.urandom(8).hex()}.index"
        try:
            save_index(build_index(contents), path)
        except OSError:
            path.unlink(missing_ok=True)
            raise
        head = Head(
            path.name,
            _stamp(str(path)),
            checksum(path),
            contents.version,
            Overlay(),
            oldest_load(contents.records),
        )
        return head.listing(contents.records)

    def invalidate(self) -> None:
        remove(Path(self._head_path))

    def publish(self, head: Head) -> None:
        body = encode({**vars(head), "overlay": vars(head.overlay)})
        replace_text(Path(self._head_path), f"{_seal(body.encode())} {body}")
        for path in self._folder.glob("*.index"):
            if path.name != head.file:
                with suppress(OSError):  # Windows keeps a file that another process has mapped.
                    path.unlink()

    def close(self) -> None:
        self._last = None


def _seal(body: bytes) -> str:
    return f"{_LAYOUT}-{crc32(body)}"


def _stamp(path: str) -> list[int]:
    status = os.stat(path)  # noqa: PTH116
    return [status.st_size, status.st_mtime_ns]
