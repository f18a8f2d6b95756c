"""A file as a reader sees it, and what a reader may say about it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from hopline.core.batches import Batch, Edge, End, Node, Source, batched
from hopline.core.errors import FileError, HoplineError
from hopline.core.records import Record
from hopline.files.documents import Document
from hopline.files.table import Header
from hopline.files.text import LARGEST_FILE, TextFile, head_text
from hopline.sources.already_loaded import Stored
from hopline.sources.options import ReadOptions

if TYPE_CHECKING:
    from hopline.files.delimited import Layout

Syntax = Literal["yaml", "json", "delimited", "parquet", "xml", "text"]
Fact = Node | Edge

STRANGER = "not a source"
"""Why a file was skipped, where there is no more to say."""

_ENVELOPES = (
    ("sbom", "spdxVersion"),  # GitHub's API.
    ("predicate", "spdxVersion"),  # An in-toto attestation.
    ("predicate", "bomFormat"),
    ("result", "resourceSpans"),  # Jaeger's third API.
    ("trace", "resourceSpans"),  # Tempo's second.
)
"""A key that wraps a document, and a key that the document has."""


def source_name(path: Path, base: Path) -> str:
    is_inside = base != base.parent and path.is_relative_to(base)
    return (path.relative_to(base) if is_inside else path).as_posix()


class NotASource(FileError):
    """An error for a file that the user named. One found in a folder is skipped."""


class EmptyFile(NotASource):
    pass


@dataclass
class Reading:
    """What was read, and what the user should know about it."""

    sources: list[Source] = field(default_factory=list)
    revised: dict[str, Source] = field(default_factory=dict)
    """By name, stored sources that were changed so as to join those that were read."""
    records: list[Record] = field(default_factory=list)
    assumed: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    emptied: set[str] = field(default_factory=set)
    """Files that were skipped because they assert nothing of their own, whatever they once did."""


@dataclass
class Load:
    """What the files of one load share."""

    options: ReadOptions
    base: Path
    check_record: Callable[[Record], None] | None = None
    """Raises `HoplineError` for a damaged record. What one must hold is known only to the layers above."""
    stored: Stored = field(default_factory=Stored)
    reading: Reading = field(default_factory=Reading)
    references: Counter[End] = field(default_factory=Counter)
    """How often each thing was referred to by a format that expects it to be declared."""
    restores: bool = False
    """Whether an export was read. Unlike any other file, it may hold nothing."""
    said: set[str] = field(default_factory=set)

    def name_of(self, path: Path) -> str:
        return source_name(path, self.base)

    def say(self, notes: list[str], note: str) -> None:
        if note not in self.said:
            self.said.add(note)
            notes.append(note)


@dataclass(eq=False)
class File:
    path: Path
    load: Load
    root: Path
    """The folder given, or the one that holds the file given. Nothing outside it is read."""
    named: bool
    """Whether the user named it, as against it being found."""
    format: str = ""
    syntax: Syntax = "yaml"
    layout: Layout | None = None
    header: Header = field(default_factory=Header)

    @property
    def options(self) -> ReadOptions:
        return self.load.options

    @property
    def header_line(self) -> int | None:
        return self.layout.above + 1 if self.layout else None

    @cached_property
    def name(self) -> str:
        return self.load.name_of(self.path)

    @cached_property
    def suffix(self) -> str:
        return Path(self.path.name.lower().removesuffix(".gz")).suffix

    @cached_property
    def stem(self) -> str:
        return Path(self.path.stem if self.path.suffix.lower() == ".gz" else self.path.name).stem

    @property
    def exists(self) -> bool:
        try:
            return self.path.is_file()
        except OSError:  # Such as a name that is too long for any file.
            return False

    @cached_property
    def head(self) -> str:
        return head_text(self.path)

    @property
    def is_template(self) -> bool:
        return bool(re.search(r"{{|{%", self.head))

    @cached_property
    def text(self) -> TextFile:
        return self._open(LARGEST_FILE)

    def _open(self, limit: int) -> TextFile:
        text = TextFile.of(self.path, limit=limit, legacy=self.options.encoding)
        if text.guessed:
            self.assume("it is not UTF-8, so it is in Windows-1252; if not, set the encoding option")
        return text

    @cached_property
    def yaml(self) -> list[Document]:
        from hopline.files import yaml

        def repeated(error: FileError) -> None:
            self.warn(f"line {error.line}: {error.cause} The later one is used")

        return yaml.load_documents(self._open(yaml.LARGEST_YAML), repeated)

    def use(self, layout: Layout) -> None:
        self.layout, self.header = layout, layout.header

    def documents(self) -> Iterator[Document]:
        if self.syntax == "yaml":
            return iter(self.yaml)
        from hopline.files import json

        return map(_unwrapped, json.load_documents(self.text))

    def beside(self, reference: str | Path) -> File | None:
        """The file that this one refers to, unless it lies outside the folder given."""
        try:
            path = (self.path.parent / reference).resolve()
        except (OSError, ValueError, RuntimeError):
            return None
        return File(path, self.load, self.root, named=False) if path.is_relative_to(self.root) else None

    def assume(self, note: str) -> None:
        self.load.say(self.load.reading.assumed, f"{self.name}: {note}.")

    def warn(self, note: str) -> None:
        self.load.say(self.load.reading.warnings, f"{self.name}: {note}.")

    def skip(self, reason: str) -> None:
        self.load.say(self.load.reading.skipped, f"{self.name}: {reason.rstrip('.')}.")

    def take_back_notes(self) -> None:
        """What was noticed in a file doesn't matter once it turns out to be no source."""
        for notes in (self.load.reading.assumed, self.load.reading.warnings):
            while notes and notes[-1].startswith(f"{self.name}: "):
                self.load.said.discard(notes.pop())

    def skip_as_empty(self, reason: str) -> None:
        self.skip(reason)
        self.load.reading.emptied.add(self.name)

    def source(self, facts: Iterable[Fact] = (), batches: Iterable[Batch] = (), **details: Any) -> Source:
        try:
            made = [*batched(facts), *batches]
        except FileError:
            raise
        except HoplineError as error:
            raise FileError(self.path, str(error)) from None
        return Source(self.name, self.format, made, {"files": [self.name], **details})


def _unwrapped(document: Document) -> Document:
    for envelope, key in _ENVELOPES if isinstance(document.value, dict) else ():
        if isinstance(inner := document.value.get(envelope), dict) and key in inner:
            return document.at(envelope)
    return document
