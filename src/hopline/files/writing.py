"""Writes a file whole or not at all."""

from __future__ import annotations

import gzip
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from hopline.core.errors import FileError


@contextmanager
def replacing(path: Path) -> Iterator[TextIO]:
    """UTF-8 text that takes the file's place only once it is complete. A name ending in `.gz` is gzipped."""
    real = path.resolve()
    in_place = path.exists() and not path.is_file()  # A pipe or a device can't be swapped for a file.
    draft = path if in_place else real.with_name(f".{real.name}.{os.getpid()}.part")
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        real.parent.mkdir(parents=True, exist_ok=True)
        with opener(draft, "wt", encoding="utf-8", errors="backslashreplace", newline="") as out:
            if not in_place and real.exists():
                draft.chmod(real.stat().st_mode)
            yield out
        if not in_place:
            with draft.open("ab") as written:
                os.fsync(written.fileno())
            draft.replace(real)
    except OSError as error:
        raise FileError(path, f"It can't be written: {error.strerror or error}.") from None
    finally:
        if not in_place and draft.exists():
            draft.unlink()
