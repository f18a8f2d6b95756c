"""What a reader declares. Built-in readers and plugins declare it in the same way."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY, dataclass
from typing import Any

from hopline.core.batches import Source
from hopline.sources.file import File, Load

Mapping = dict[str, Any]


@dataclass(frozen=True)
class Format:
    """A file format: how it is recognised, and how it is read.

    Give `read` or `read_together`, and at least one of `is_file`, `is_document` and `is_table`.

    Example:
        >>> from hopline.plugins import Format, Node
        >>> def read(file):
        ...     return file.source(Node("Host", name) for name in file.text.read().split()[1:])
        >>> HOSTS = Format("hosts", read=read, is_file=lambda file: file.head.startswith("#hosts"))
    """

    name: str
    """Its name, which `hopline sources` shows."""
    _: KW_ONLY
    read: Callable[[File], Source] | None = None
    """Reads one file. It ends with `file.source(facts)`, or raises `FileError`."""
    read_together: Callable[[list[File]], Iterable[Source]] | None = None
    """Reads all of a load's files at once, where they refer to each other. Formats may share one."""
    unpack: Callable[[File], list[File]] | None = None
    """In place of reading it, gives the tables that it holds, each of which is then recognised and read."""
    after_reading: Callable[[Load], None] | None = None
    """Runs once in every load, after all readers, to join its sources to those of other formats and loads."""
    is_file: Callable[[File], object] | None = None
    """Whether a file is of this format, going by `File.head`. It is asked first, and of every file."""
    is_document: Callable[[Mapping, File], object] | None = None
    """Whether a JSON or YAML document, or the first item of a list, is of this format."""
    is_table: Callable[[File], object] | None = None
    """Whether a table is of this format, going by `File.header`."""
    title: str = ""
    """What to call it in the list of formats that a refusal gives."""
    suffixes: tuple[str, ...] = ()
    """Endings, such as `.dot`, of the files to look at in a folder, beyond those of JSON, YAML, XML and tables."""
    marker: str = ""
    """A pattern which shows that a document was meant to be of this format, even if it doesn't parse."""
    priority: int = 0
    """Formats with a higher one are asked first, and read first."""
    pack: str | None = None
    """The bundled pack that a graph with such a source gets, unless the user names another."""
    whole: bool = False
    """Whether one file is a whole graph, so that having no edges is worth a warning."""
    joins_by_name: bool = False
    """Whether it names services, teams and people as someone typed them, so that case and emails are matched."""

    def __post_init__(self) -> None:
        if [self.read, self.read_together, self.unpack].count(None) != 2:
            raise ValueError(f"The format {self.name} needs either read or read_together")
