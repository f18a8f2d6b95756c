"""JSON: one document, JSON Lines, or several documents end to end."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from hopline.core.errors import FileError
from hopline.files.documents import Document, Location
from hopline.files.text import MEGABYTE, TextFile, composed

LARGEST_DOCUMENT = 1_024 * MEGABYTE

_DECODER = json.JSONDecoder()
_SPACE = re.compile(r"\s*")
_SPACE_OR_PUNCTUATION = re.compile(r"[\s,:]*")


@dataclass(frozen=True)
class _Spread(Document):
    """A document over several lines. They are counted only for the parts that are asked about."""

    text: str
    start: int
    prefix: tuple[str | int, ...] = ()
    places: dict[int, dict[str | int, tuple[int, int]]] = field(default_factory=dict, repr=False)
    """By where an object or array starts, the position and line of each value in it. Parts share it."""

    def at(self, *location: str | int) -> Document:
        value = self.value
        for step in location:
            value = value[step]
        return replace(self, value=value, prefix=(*self.prefix, *location))

    def line_of(self, location: Location) -> int:
        position, line = self.start, self.line
        for step in (*self.prefix, *location):
            position, line = self._places_in(position, line).get(step, (position, line))
        return line

    def _places_in(self, start: int, line: int) -> dict[str | int, tuple[int, int]]:
        if start not in self.places:
            self.places[start], counted = {}, start
            for key, position in self._members(start):
                line, counted = line + self.text.count("\n", counted, position), position
                self.places[start][key] = position, line
        return self.places[start]

    def _members(self, position: int) -> Iterator[tuple[str | int, int]]:
        """The key and position of each value in the object or array at a position."""
        opener, index = self.text[position], 0
        position += 1
        while opener in "{[" and self.text[position := self._skip(position)] not in "}]":
            key: str | int = index
            if opener == "{":
                key, position = _DECODER.raw_decode(self.text, position)
                position = self._skip(position)
            yield key, position
            position, index = _DECODER.raw_decode(self.text, position)[1], index + 1

    def _skip(self, position: int) -> int:
        return _end_of(_SPACE_OR_PUNCTUATION, self.text, position)


def load_documents(file: TextFile) -> Iterator[Document]:
    """Each document in turn. JSON Lines is read a line at a time."""
    with file.open() as stream:
        number = 0
        while line := stream.readline(LARGEST_DOCUMENT):
            number += 1
            if line.isspace():
                continue
            try:
                value = json.loads(composed(line))
            except (ValueError, RecursionError):
                yield from _spread_documents(
                    file.path, composed(line + stream.read(LARGEST_DOCUMENT)), number
                )
            else:
                yield Document(file.path, value, number)


def _spread_documents(path: Path, text: str, first_line: int) -> Iterator[Document]:
    if len(text) >= LARGEST_DOCUMENT:
        cause = f"One JSON document may be {LARGEST_DOCUMENT // MEGABYTE:,} MB at most."
        raise FileError(path, cause, first_line)
    line, counted, end = first_line, 0, 0
    while (start := _end_of(_SPACE, text, end)) < len(text):
        line, counted = line + text.count("\n", counted, start), start
        value, end = _decode(path, text, start, first_line)
        yield _Spread(path, value, line, text, start)


def _decode(path: Path, text: str, start: int, first_line: int) -> tuple[Any, int]:
    try:
        return _DECODER.raw_decode(text, start)
    except json.JSONDecodeError as error:
        cause = f"{error.msg.removesuffix(' at').lower()} at column {error.colno}"
        if not text[error.pos :].strip():
            cause = "it ends early, as if cut short"
        elif text[error.pos] in "]}" and text[: error.pos].rstrip().endswith(","):
            cause = "a comma follows the last item"
        elif text.startswith(("//", "/*", "```"), error.pos):
            cause = "JSON allows no comments or code fences"
        raise FileError(path, f"This is not valid JSON: {cause}.", first_line + error.lineno - 1) from None
    except RecursionError:
        raise FileError(path, "It is nested too deeply.", first_line) from None
    except ValueError:
        raise FileError(path, "It holds a number with too many digits.", first_line) from None


def _end_of(pattern: re.Pattern[str], text: str, position: int) -> int:
    return match.end() if (match := pattern.match(text, position)) else position
