"""Opens a file however it was saved: gzipped or not, and in any common encoding."""

from __future__ import annotations

import codecs
import gzip
import io
import re
import unicodedata
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, cast

from hopline.core.errors import FileError

MEGABYTE = 1 << 20
LARGEST_FILE = 16_384 * MEGABYTE
LARGEST_EXPANSION = 500
"""How many times its own size a gzipped file may unpack to. Real data stays under 100."""
HEAD_BYTES = 1 << 16
FALLBACK_ENCODING = "cp1252"

# UTF-32's little-endian mark starts with UTF-16's, so it comes first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_UTF8_LETTER = re.compile(rb"[\xc3-\xc5\xd0\xd1][\x80-\xbf]|[\xe2-\xec][\x80-\xbf]{2}")


def is_gzipped(path: Path) -> bool:
    with path.open("rb") as stream:
        return stream.read(2) == b"\x1f\x8b"


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """The file's content, unpacked. A failure to open or read it is a `FileError`."""
    try:
        with gzip.open(path) if is_gzipped(path) else path.open("rb") as stream:
            yield cast("IO[bytes]", stream)
    except FileNotFoundError:
        raise FileError(path, "There is no such file.") from None
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise FileError(path, "The gzip data is damaged or cut short.") from None
    except OSError as error:
        raise FileError(path, f"It can't be read: {error.strerror or error}.") from None


def chunks(path: Path, limit: int = LARGEST_FILE) -> Iterator[bytes]:
    """The content in pieces, refused as soon as it is known to pass a limit."""
    with open_bytes(path) as stream:
        on_disk, size = path.stat().st_size, 0
        while chunk := stream.read(MEGABYTE):
            size += len(chunk)
            if max(size, on_disk) > limit:
                raise FileError(path, f"It is over the limit of {limit // MEGABYTE:,} MB for its format.")
            if size > max(64 * MEGABYTE, on_disk * LARGEST_EXPANSION):
                raise FileError(
                    path, f"It unpacks to over {LARGEST_EXPANSION} times its size. Unpack it yourself first."
                )
            yield chunk


def head_bytes(path: Path) -> bytes:
    with open_bytes(path) as stream:
        return stream.read(HEAD_BYTES)


def head_text(path: Path) -> str:
    """The start of the file, decoded well enough to tell its format."""
    head = head_bytes(path)
    encoding, mark = _evident_encoding(head)
    return head[mark:].decode(encoding or "utf-8", errors="replace")


def _evident_encoding(head: bytes) -> tuple[str | None, int]:
    """The encoding that the first bytes give away, and the length of the byte-order mark."""
    for mark, encoding in _MARKS:
        if head.startswith(mark):
            return encoding, len(mark)
    for encoding, high_bytes, low_bytes in (
        ("utf-16-le", head[1:64:2], head[0:64:2]),
        ("utf-16-be", head[0:64:2], head[1:64:2]),
    ):
        if high_bytes.count(0) > len(high_bytes) / 2 and 0 not in low_bytes:
            return encoding, 0
    return None, 0


@dataclass(frozen=True)
class TextFile:
    """A file that is known to be within its size limit and to decode."""

    path: Path
    encoding: str
    mark: int
    """The length of the byte-order mark."""
    guessed: bool
    """Whether the encoding is only the likeliest one."""

    @classmethod
    def of(cls, path: Path, *, limit: int = LARGEST_FILE, legacy: str | None = None) -> TextFile:
        """`legacy` is the encoding of a file that turns out not to be Unicode."""
        evident, mark = _evident_encoding(head_bytes(path))
        encoding = evident or "utf-8"
        line = _first_bad_line(path, encoding, limit)
        if line is None:
            return cls(path, encoding, mark, guessed=False)
        if not evident and (legacy or not _UTF8_LETTER.search(head_bytes(path))):
            fallback = legacy or FALLBACK_ENCODING
            if _first_bad_line(path, fallback, limit) is None:
                return cls(path, fallback, 0, guessed=not legacy)
        cause = f"This is not valid {encoding.upper()}. Save it as UTF-8, or set the encoding option."
        raise FileError(path, cause, line)

    @contextmanager
    def open(self, newline: str | None = None) -> Iterator[IO[str]]:
        with open_bytes(self.path) as stream:
            stream.read(self.mark)
            with io.TextIOWrapper(stream, self.encoding, newline=newline) as text:
                yield text

    def read(self) -> str:
        with self.open() as stream:
            return composed(stream.read())


def composed(text: str) -> str:
    """An accent as part of its letter, so that a name saved on macOS equals the same name typed elsewhere."""
    return unicodedata.normalize("NFC", text)


def _first_bad_line(path: Path, encoding: str, limit: int) -> int | None:
    decoder = codecs.getincrementaldecoder(encoding)()
    offset = 0
    try:
        for chunk in chunks(path, limit):
            decoder.decode(chunk)
            offset += len(chunk)
        decoder.decode(b"", final=True)
    except UnicodeDecodeError as error:
        return _line_at(path, offset + error.start)
    return None


def _line_at(path: Path, offset: int) -> int:
    line = 1
    for chunk in chunks(path):
        line += chunk.count(b"\n", 0, offset)
        if (offset := offset - len(chunk)) <= 0:
            break
    return line
