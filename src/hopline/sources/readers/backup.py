"""Hopline's own export, which holds a whole store: its sources as they were loaded, and its records."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from pydantic import BaseModel, Field

from hopline.core.batches import FILE, LINE, Edge, End, Node, Origin, Source, batched
from hopline.core.errors import FileError, HoplineError
from hopline.core.records import CHANGE_KIND, RETRACTION_KIND, SOURCE_KIND, Record
from hopline.core.values import untag
from hopline.files.documents import Document
from hopline.sources.export.backup_writer import FORMAT_KEY, FORMAT_VERSION
from hopline.sources.file import Fact, File
from hopline.sources.format import Format

_BATCH_ROWS = 50_000


class _Details(BaseModel):
    """Those of a source's details that the store acts on."""

    files: list[str] = []
    pack: str = Field("", pattern=r"^[a-z]*$")
    """A bundled pack. A path here would make every later call read that file."""
    id_space: str = ""
    unlabelled: bool = False
    labelled: list[tuple[str, str, str]] = []


class _Retraction(BaseModel):
    source: tuple[str, str]
    type: str
    target: tuple[str, str]


def read_together(files: list[File]) -> Iterator[Source]:
    for file in files:
        if file.named:
            file.load.restores = True
            yield from _restored(file)
        else:
            file.skip("a Hopline export, which is restored only when it is named")


def _restored(file: File) -> Iterator[Source]:
    source: Source | None = None
    facts: list[Fact] = []
    for line in _checked(file):
        item = _item(line)
        if isinstance(item, Record):
            _restore_record(file, line, item)
            continue
        if source and (isinstance(item, Source) or len(facts) >= _BATCH_ROWS):
            source.batches += batched(facts)
            facts = []
        if isinstance(item, Source):
            yield (source := item)
        elif source is None:
            raise line.error("This fact comes before any source.")
        else:
            facts.append(item)
    if source:
        source.batches += batched(facts)


def _restore_record(file: File, line: Document, record: Record) -> None:
    if file.load.check_record:
        try:
            file.load.check_record(record)
        except HoplineError as error:
            raise line.error(str(error)) from None
    file.load.reading.records.append(record)


def _checked(file: File) -> Iterable[Document]:
    """The lines between the first and the last, which say that the export is readable and whole."""
    lines = file.documents()
    for first in islice(lines, 1):
        if not isinstance(first.value, dict) or first.value[FORMAT_KEY] != FORMAT_VERSION:
            raise first.error(f"This Hopline reads exports of format {FORMAT_VERSION} only. Upgrade it.")
    for count, line in enumerate(lines):
        if isinstance(line.value, dict) and "end" in line.value:
            if line.value["end"] != count or next(lines, None):
                raise line.error("Lines have been added to this export, or lost from it.")
            return
        yield line
    raise FileError(file.path, "The export has no last line, so it was cut short.")


def _item(line: Document) -> Source | Record | Fact:
    try:
        match line.value:
            case {"node": str(label), "key": str(key), "properties": dict(properties)} if label and key:
                return Node(label, key, None, _values(properties))
            case {
                "edge": str(type_),
                "from": [str() | None as source_label, str(source)],
                "to": [str() | None as target_label, str(target)],
                "properties": dict(properties),
            }:
                values = _values(properties)
                origin = _take_origin(values)
                return Edge(End(source_label, source), type_, End(target_label, target), values, origin)
            case {"source": str(name), "format": str(format_), "details": dict(details)}:
                line.at("details").parse(_Details)
                return Source(name, format_, [], _values(details))
            case {
                "record": str(kind),
                "id": str(id_),
                "subject": str(subject),
                "revision": int(revision),
                "body": dict(body),
            } if kind not in (SOURCE_KIND, CHANGE_KIND) and 0 <= revision < 2**62:
                if kind == RETRACTION_KIND:
                    line.at("body").parse(_Retraction)
                return Record(kind, id_, _values(body), subject, int(revision))
    except (ValueError, TypeError, ArithmeticError):
        raise line.error("A tagged value here is damaged.") from None
    raise line.error("This is not a source, a node, an edge or a record.")


def _take_origin(values: dict[str, Any]) -> Origin | None:
    match values.pop(FILE, None), values.pop(LINE, None):
        case None, None:
            return None
        case str() | None as file, int() | None as line:
            return Origin(file, line)
    raise ValueError("an origin is a file's name and a line number")


def _values(tagged: dict[str, Any]) -> dict[str, Any]:
    return {name: untag(value) for name, value in tagged.items()}


FORMATS = (
    Format(
        "hopline",
        title="its own exports",
        read_together=read_together,
        is_document=lambda document, _: FORMAT_KEY in document,
        priority=100,
    ),
)
