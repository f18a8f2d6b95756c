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

_LEGACY = "cp1252"
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", _LEGACY)
_FIRST_LINE_BEYOND_ASCII = re.compile(rb"[\x80-\xff][^\n]*")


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
    return roughly_decoded(head_bytes(path))


def roughly_decoded(content: bytes) -> str:
    """Text that is only to be searched, so a byte that doesn't decode is no error."""
    return content.decode(_encoding_of(content), errors="replace")


def _encoding_of(content: bytes) -> str:
    """Chardet sees up to the first line that isn't ASCII, so a stray byte after that is an error, not evidence.

    Charset-normalizer was tried too, and takes some short files of valid UTF-8 for Windows-1252 or UTF-16.
    """
    import chardet

    telling = None if content.isascii() else _FIRST_LINE_BEYOND_ASCII.search(content)
    sample = content[: telling.end() + 1 if telling else 256]
    found = chardet.detect(sample, include_encodings=_ENCODINGS, max_bytes=MEGABYTE, compat_names=False)
    return "utf-8" if found["encoding"] in (None, "ascii") else str(found["encoding"])


@dataclass(frozen=True)
class TextFile:
    """A file that is known to be within its size limit and to decode."""

    path: Path
    encoding: str
    guessed: bool
    """Whether the encoding is only the likeliest one."""

    @classmethod
    def of(cls, path: Path, *, limit: int = LARGEST_FILE, legacy: str | None = None) -> TextFile:
        """`legacy` is the encoding of a file that turns out not to be Unicode."""
        sample = next((chunk for chunk in chunks(path, limit) if not chunk.isascii()), None)
        found = _encoding_of(sample or head_bytes(path))
        encoding = legacy if legacy and found == _LEGACY else found
        if (line := _first_bad_line(path, encoding, limit)) is not None:
            shown = encoding.upper().removesuffix("-SIG")
            raise FileError(
                path, f"This is not valid {shown}. Save it as UTF-8, or set the encoding option.", line
            )
        return cls(path, encoding, guessed=found == _LEGACY and not legacy)

    @contextmanager
    def open(self, newline: str | None = None) -> Iterator[IO[str]]:
        with (
            open_bytes(self.path) as stream,
            io.TextIOWrapper(stream, self.encoding, newline=newline) as text,
        ):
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
