"""A file as a reader sees it, and what a reader may say about it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, Literal

from hopline.core.batches import Batch, Edge, End, Node, Origin, Source, batched
from hopline.core.errors import FileError, HoplineError, MissingExtra
from hopline.core.records import Record
from hopline.files.documents import Document
from hopline.files.table import Header
from hopline.files.text import LARGEST_FILE, TextFile, head_text
from hopline.sources.already_loaded import Stored
from hopline.sources.deployed import Deployed
from hopline.sources.fact_checks import checked_facts
from hopline.sources.options import ReadOptions
from hopline.sources.origins import with_origins

if TYPE_CHECKING:
    from hopline.files.delimited import Layout

Syntax = Literal["yaml", "json", "delimited", "parquet"]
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
    found: list[str] = field(default_factory=list)
    """What discovery found, for the first lines of the report."""
    assumed: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    renumbered: list[str] = field(default_factory=list)
    """Warnings that a name has moved to another id, which edges that give that name must follow."""
    rekeyed: set[tuple[End, End]] = field(default_factory=set)
    """The old and the new key of each node that a stored source now has under another."""
    restored: set[str] = field(default_factory=set)
    """Those of the sources that came from an export."""
    emptied: set[str] = field(default_factory=set)
    """Files that were skipped because they assert nothing of their own, whatever they once did."""
    unreadable: dict[str, FileError] = field(default_factory=dict)
    """By name, the files that were skipped as blank, broken or of no known format."""
    links: dict[str, list[str]] = field(default_factory=dict)
    """The symbolic links that lead to each file or folder. All the paths are absolute."""
    deployed: Deployed = field(default_factory=Deployed)
    """What discovery found that the deployment files start."""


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
    names: dict[Path, str] = field(default_factory=dict)
    """What to call files that stand for something else, such as standard input or a URL."""
    estate_formats: frozenset[str] = frozenset()
    """The formats that are joined by name."""
    suffixes: frozenset[str] = frozenset()
    """The endings that formats ask to be shown in a folder."""
    top: Path | None = None
    """The top of the repository that the folder is a part of, if the CODEOWNERS there may be read."""
    deployed_before: Deployed = field(default_factory=Deployed)
    """What an earlier revision of the same folder started. What has been given up since is not discovered."""
    when_joined: list[Callable[[], None]] = field(default_factory=list)
    """What readers want done once all the sources are read and joined."""
    cleanup: ExitStack = field(default_factory=ExitStack)

    def name_of(self, path: Path) -> str:
        return self.names.get(path) or source_name(path, self.base)

    def say(self, notes: list[str], note: str) -> None:
        if note not in self.said:
            self.said.add(note)
            notes.append(note)


@dataclass(eq=False)
class File:
    """A file as a reader sees it: unpacked, decoded and within the limits.

    A plugin may use `name`, `suffix`, `head`, `text`, `header`, `documents`, `origin`, `assume`, `warn`, `error`
    and `source`.

    Example:
        >>> file.name, file.suffix
        ('examples/estate/compose.yaml', '.yaml')
        >>> "services:" in file.head
        True
    """

    path: Path
    load: Load
    root: Path
    """The folder given, or the one that holds the file given. Nothing outside it is read."""
    named: bool
    """Whether the user named it, as against it being found."""
    tolerant: bool = False
    """Whether it is skipped with a warning if it is broken, as one deep in a repository is."""
    whole: File | None = None
    """The file that this one is a part of, such as a sheet's workbook."""
    rows_at_lines: dict[int, int] | None = None
    """For a sheet that is read as text, the row that starts on each line."""
    format: str = ""
    syntax: Syntax = "yaml"
    layout: Layout | None = None
    header: Header = field(default_factory=Header)
    """The headings, if it is a table."""

    @property
    def options(self) -> ReadOptions:
        return self.load.options

    @property
    def header_line(self) -> int | None:
        return self.layout.above + 1 if self.layout else None

    @cached_property
    def name(self) -> str:
        """The name of its source."""
        return self.load.name_of(self.path)

    @cached_property
    def known_path(self) -> Path:
        """The path that the user knows it by, whose words may hint at what it holds."""
        given = self.load.names.get(self.path)
        return Path(given.partition("?")[0]) if given else self.path

    @cached_property
    def suffix(self) -> str:
        """Its ending in lower case, without `.gz`."""
        return Path(self.known_path.name.lower().removesuffix(".gz")).suffix

    @cached_property
    def stem(self) -> str:
        path = self.known_path
        return Path(path.stem if path.suffix.lower() == ".gz" else path.name).stem

    @property
    def exists(self) -> bool:
        try:
            return self.path.is_file()
        except OSError:  # Such as a name that is too long for any file.
            return False

    @cached_property
    def head(self) -> str:
        """Its first 64 KB, to recognise it by. A folder has none."""
        return "" if self.path.is_dir() else head_text(self.path)

    @property
    def is_template(self) -> bool:
        return bool(re.search(r"{{|{%", self.head))

    @cached_property
    def text(self) -> TextFile:
        """Its content: `text.read()` gives all of it, and `with text.open() as lines` a line at a time."""
        return self.text_within(LARGEST_FILE)

    def text_within(self, limit: int) -> TextFile:
        text = TextFile.of(self.path, limit=limit, legacy=self.options.encoding)
        if text.guessed:
            self.assume("it is not UTF-8, so it is in Windows-1252; if not, set the encoding option")
        return text

    @cached_property
    def yaml(self) -> list[Document]:
        from hopline.files import yaml

        def repeated(error: FileError) -> None:
            self.warn(f"line {error.line}: {error.cause} The later one is used")

        return yaml.load_documents(self.text_within(yaml.LARGEST_YAML), repeated)

    def use(self, layout: Layout) -> None:
        self.layout, self.header = layout, layout.header

    def documents(self) -> Iterator[Document]:
        """Each JSON or YAML document. It has `value`, and `line_of(["key", 0])` for any part of that.

        Example:
            >>> [document] = file.documents()
            >>> "stock" in document.value["services"]
            True
            >>> document.line_of(["services", "stock"])
            17
        """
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

    def origin(self, line: int | None = None) -> Origin:
        """Where an edge is asserted, given its line. Answers cite it: `Edge(..., origin=file.origin(12))`.

        Example:
            >>> file.origin(12)
            Origin(file='compose.yaml', line=12)
        """
        return Origin(self._cited_name, line)

    @cached_property
    def _cited_name(self) -> str:
        return self.load.names.get(self.path) or source_name(self.path, self.root)

    def error(self, cause: str, line: int | None = None) -> FileError:
        """The error to raise for a fault in the file, which stops the load. The cause is a whole sentence, and the
        line is optional.

        Example:
            >>> print(file.error("A service needs a name.", 12))
            /.../compose.yaml, line 12: A service needs a name.
        """
        return FileError(self.path, cause, line)

    def part(self, title: str, *, is_only: bool) -> File:
        """An empty table to write one part of this file to. It lasts as long as the load."""
        path = Path(self.load.cleanup.enter_context(TemporaryDirectory())).resolve() / "part.csv"
        self.load.names[path] = self.name if is_only else f"{self.name}/{title}"
        part = File(path, self.load, self.root, named=self.named, tolerant=self.tolerant, whole=self)
        # The words in both names hint at what a table is.
        part.suffix, part.stem = ".csv", f"{self.stem} {title}"
        part._cited_name = self._cited_name if is_only else f"{self._cited_name}/{title}"
        return part

    def assume(self, note: str) -> None:
        """Add a note to the load report on what was taken for granted.

        Example:
            >>> file.assume("a host with no zone is in eu")
        """
        self.load.say(self.load.reading.assumed, f"{self.name}: {note}.")

    def warn(self, note: str) -> None:
        """Add a note to the load report on what was left out or looks wrong.

        Example:
            >>> file.warn("2 hosts have no address, and were left out")
        """
        self.load.say(self.load.reading.warnings, f"{self.name}: {note}.")

    def skip(self, reason: str) -> None:
        self.load.say(self.load.reading.skipped, f"{self.name}: {reason.rstrip('.')}.")

    def take_back_notes(self) -> None:
        """What was noticed in a file doesn't matter once it turns out to be no source."""
        for notes in (self.load.reading.assumed, self.load.reading.warnings):
            while notes and notes[-1].startswith(f"{self.name}: "):
                self.load.said.discard(notes.pop())

    def give_up(self, error: FileError) -> None:
        """Stops the load for a file that the user named or that is plainly a source, and skips any other."""
        # A table with only its header says that there is nothing. A blank file says nothing.
        if not (isinstance(error, EmptyFile) and self.format and self.head.strip()):
            self.load.reading.unreadable[self.name] = error
        if isinstance(error, NotASource) and not self.named:
            (self.skip_as_empty if isinstance(error, EmptyFile) else self.skip)(error.cause)
        elif self.tolerant:
            self.warn(
                f"it was skipped. {f'Line {error.line}: ' if error.line else ''}{error.cause.rstrip('.')}"
            )
        else:
            raise error

    def require(self, extra: str, module: str) -> None:
        """Refuses the file, with the command to run, if the library that reads it is not installed."""
        if find_spec(module) is None:
            raise NotASource(self.path, str(MissingExtra(extra, "Reading it")))

    def skip_as_empty(self, reason: str) -> None:
        self.skip(reason)
        self.load.reading.emptied.add(self.name)

    def source(self, facts: Iterable[Fact] = (), batches: Iterable[Batch] = (), **details: Any) -> Source:
        """What a reader returns. The facts are the nodes and edges of the file; batches and details are for
        built-in readers.

        Example:
            >>> from hopline.plugins import Node
            >>> source = file.source([Node("Host", "10.0.0.7"), Node("Host", "10.0.0.8")])
        """
        try:
            made = [*batched(checked_facts(facts, self.format)), *batches]
        except FileError:
            raise
        except HoplineError as error:
            raise FileError(self.path, str(error)) from None
        made = [with_origins(batch, self._cited_name, self.name) for batch in made]
        return Source(self.name, self.format, made, {"files": [(self.whole or self).name], **details})


def _unwrapped(document: Document) -> Document:
    for envelope, key in _ENVELOPES if isinstance(document.value, dict) else ():
        if isinstance(inner := document.value.get(envelope), dict) and key in inner:
            return document.at(envelope)
    return document
