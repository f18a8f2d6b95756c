"""A table of cells, from delimited text or Parquet."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from hopline.core.errors import FileError

_NOTE = re.compile(r"(?<=\w)\s*\([^()]*\)$|[\s_]utc$|^#\s*", re.IGNORECASE)
"""As in `Start (UTC)`, or a header that is written as a comment."""


def folded(heading: str) -> str:
    """A heading without the case, spaces and punctuation in which its spellings differ."""
    return re.sub(r"[\s_-]+", "", heading).casefold()


class Header(tuple[str, ...]):
    def find(self, spellings: Iterable[str]) -> int | None:
        """The position of the first of the spellings that is a heading, or else is one without its note."""
        words = list(map(folded, spellings))
        return next((found[word] for found in self._positions for word in words if word in found), None)

    @cached_property
    def _positions(self) -> tuple[dict[str, int], dict[str, int]]:
        # Backwards, so that the first of two alike is the one that stays.
        numbered = list(enumerate(self))[::-1]
        exact = {folded(heading): position for position, heading in numbered}
        return exact, {folded(_NOTE.sub("", heading)): position for position, heading in numbered}

    def has(self, *columns: Iterable[str]) -> bool:
        return all(self.find(spellings) is not None for spellings in columns)


@dataclass(frozen=True)
class Table:
    """From text, every cell is a trimmed string, or null if empty. From Parquet, columns have their types."""

    path: Path
    header: Header
    columns: Sequence[pa.ChunkedArray]
    lines: pa.ChunkedArray | None = None
    """The line on which each row starts. Parquet has none."""
    delimiter: str | None = None

    def __len__(self) -> int:
        return len(self.columns[0])

    def text(self, position: int) -> pa.ChunkedArray:
        try:
            return self.columns[position].cast(pa.string())
        except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
            raise FileError(self.path, f"The column {self.header[position]} can't be read as text.") from None

    def line_of(self, row: int) -> int | None:
        return None if self.lines is None else int(self.lines[row].as_py())

    def error(self, row: int, cause: str) -> FileError:
        line = self.line_of(row)
        return FileError(self.path, cause if line else f"Row {row + 1}: {cause}", line)

    def where(self, mask: pa.ChunkedArray) -> Table:
        lines = None if self.lines is None else self.lines.filter(mask)
        return replace(self, columns=[column.filter(mask) for column in self.columns], lines=lines)

    def take(self, rows: pa.Array) -> Table:
        lines = None if self.lines is None else self.lines.take(rows)
        return replace(self, columns=[column.take(rows) for column in self.columns], lines=lines)


def first_true(mask: pa.ChunkedArray) -> int | None:
    position: int = pc.index(mask, True).as_py()
    return None if position < 0 else position
