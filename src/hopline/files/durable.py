"""File changes that survive a crash whole or not at all."""

from __future__ import annotations

import gzip
import os
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TextIO

from hopline.core.errors import FileError


@contextmanager
def draft_of(path: Path) -> Iterator[Path]:
    """A path to write to, which takes the file's place if the block ends well, and is removed if not."""
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}")
    try:
        yield draft
        move(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def replace_text(path: Path, text: str) -> None:
    with draft_of(path) as draft:
        draft.write_bytes(text.encode())


@contextmanager
def replacing(path: Path) -> Iterator[TextIO]:
    """A stream of UTF-8 for a file that the user named, which keeps its mode. One ending in `.gz` is gzipped."""
    real = path.resolve()
    is_device = path.exists() and not path.is_file()  # A pipe or a device can't be swapped for a file.
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        real.parent.mkdir(parents=True, exist_ok=True)
        with (
            nullcontext(path) if is_device else draft_of(real) as draft,
            opener(draft, "wt", encoding="utf-8", errors="backslashreplace", newline="") as out,
        ):
            if real.is_file() and not is_device:
                draft.chmod(real.stat().st_mode)
            yield out
    except OSError as error:
        raise FileError(path, f"It can't be written: {error.strerror or error}.") from None


def move(finished: Path, path: Path) -> None:
    with finished.open("r+b") as file:
        os.fsync(file.fileno())
    finished.replace(path)
    _sync_folder(path.parent)


def _sync_folder(folder: Path) -> None:
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
