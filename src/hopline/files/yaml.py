"""YAML, built straight from the parser's events.

That gives every key its line, stops at the limits before anything recurses or expands, and constructs no
object whatever tags a file holds.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from hopline.core.errors import FileError
from hopline.files.documents import Document, Items, Location, M, Map
from hopline.files.text import MEGABYTE, TextFile

LARGEST_YAML = 128 * MEGABYTE
DEEPEST_NESTING = 100
MOST_ALIASED_VALUES = 2_000_000

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_NULLS = frozenset({"", "~", "null", "Null", "NULL"})
_INTEGER = re.compile(r"[-+]?(0|[1-9][0-9]{0,99})")
_FLOAT = re.compile(r"[-+]?((0|[1-9][0-9]*)(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?")
_WORDS = {"true": True, "false": False, ".inf": float("inf"), "-.inf": float("-inf"), ".nan": float("nan")}


def load_model(path: Path, model: type[M]) -> M:
    """A file of one document as a model. An empty file is an empty mapping."""
    return load_document(path).parse(model)


def line_of(path: Path, location: Location) -> int | None:
    """The line of a key or item, such as `("tools", 2, "steps")`, or of the nearest thing around it."""
    try:
        return load_document(path).line_of(location)
    except FileError:
        return None


def load_document(path: Path) -> Document:
    """A settings file. Numbers, `true` and `false` are typed; `no`, `007`, dates and all keys stay text."""

    def refuse(error: FileError) -> None:
        raise error

    text = TextFile.of(path, limit=LARGEST_YAML).read()
    documents = _Builder(path, _typed, refuse).build(text)
    if len(documents) > 1:
        raise documents[1].error("A second document starts here, and the file may hold only one.")
    return documents[0] if documents else Document(path, Map(), 1)


def load_documents(file: TextFile, on_repeated_key: Callable[[FileError], None]) -> list[Document]:
    """Every document that isn't empty, with all scalars but null as text."""
    return _Builder(file.path, str, on_repeated_key).build(file.read())


def parse_text(path: Path, text: str) -> list[Document]:
    """As `load_documents`, for YAML that is held in a file's value. Of a repeated key, the later one stays."""
    return _Builder(path, str, lambda error: None).build(text)


def _typed(text: str) -> Any:
    if _INTEGER.fullmatch(text):
        return int(text)
    return float(text) if _FLOAT.fullmatch(text) else _WORDS.get(text.lower(), text)


@dataclass
class _Open:
    """A mapping or list whose end is still to come."""

    value: Map | Items
    start: Any
    size: int = 1
    """How many values it would hold with every alias written out."""
    key: str | None = None
    key_line: int = 0


class _Builder:
    def __init__(
        self, path: Path, plain: Callable[[str], Any], on_repeated_key: Callable[[FileError], None]
    ) -> None:
        self._path, self._plain, self._on_repeated_key = path, plain, on_repeated_key
        self._open: list[_Open] = []
        self._anchors: dict[str, tuple[Any, int]] = {}
        self._aliased = 0
        self._documents: list[Document] = []

    def build(self, text: str) -> list[Document]:
        try:
            for event in yaml.parse(text, _LOADER):
                self._take(event)
        except yaml.MarkedYAMLError as error:
            raise self._syntax_error(error, text) from None
        except yaml.reader.ReaderError as error:
            line = text.encode().count(b"\n", 0, error.position) + 1
            raise FileError(self._path, f"This is not valid YAML: {error.reason}.", line) from None
        return self._documents

    def _syntax_error(self, error: yaml.MarkedYAMLError, text: str) -> FileError:
        lines = text.split("\n")
        line = min(error.problem_mark.line + 1 if error.problem_mark else 1, len(lines))
        cause = f"This is not valid YAML: {error.problem}"
        if marks := [number for number, each in enumerate(lines, 1) if each.startswith("<<<<<<< ")]:
            cause, line = "This is an unresolved merge conflict", marks[0]
        elif lines[line - 1].lstrip(" ").startswith("\t"):
            cause += ". Indent with spaces, not tabs"
        elif lines[line - 1].startswith("```"):
            cause += ". Remove the code fence"
        elif error.context and error.context_mark and error.context_mark.line + 1 != line:
            cause += f" ({error.context} from line {error.context_mark.line + 1})"
        return FileError(self._path, f"{cause}.", line)

    def _take(self, event: Any) -> None:
        if isinstance(event, yaml.ScalarEvent):
            self._add(self._scalar(event), 1, event)
        elif isinstance(event, yaml.CollectionStartEvent):
            if len(self._open) >= DEEPEST_NESTING:
                raise self._error(f"It is nested more than {DEEPEST_NESTING} levels deep.", event)
            self._open.append(_Open(Map() if isinstance(event, yaml.MappingStartEvent) else Items(), event))
        elif isinstance(event, yaml.CollectionEndEvent):
            done = self._open.pop()
            self._add(done.value, done.size, done.start)
        elif isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                # The name isn't quoted: it may be a password that starts with a star.
                cause = (
                    "This alias has no finished anchor before it. Put a value that starts with * in quotes."
                )
                raise self._error(cause, event)
            value, size = self._anchors[event.anchor]
            self._aliased += size
            if self._aliased > MOST_ALIASED_VALUES:
                raise self._error(f"Its aliases expand to more than {MOST_ALIASED_VALUES:,} values.", event)
            self._add(value, size, event)

    def _scalar(self, event: Any) -> Any:
        is_key = self._open and isinstance(self._open[-1].value, Map) and self._open[-1].key is None
        if event.style or event.tag == "tag:yaml.org,2002:str":
            return event.value
        if ":\u00a0" in event.value and " " not in event.value.partition(":\u00a0")[0]:
            raise self._error("A no-break space follows the colon. Use an ordinary space.", event)
        if is_key:
            return event.value.strip()
        return None if event.value in _NULLS else self._plain(event.value)

    def _add(self, value: Any, size: int, event: Any) -> None:
        line = event.start_mark.line + 1
        if event.anchor:
            self._anchors[event.anchor] = value, size
        if not self._open:
            if value is not None:
                self._documents.append(Document(self._path, value, line))
            return
        parent = self._open[-1]
        parent.size += size
        if isinstance(parent.value, Items):
            parent.value.lines[len(parent.value)] = line
            parent.value.append(value)
        elif parent.key is not None:
            self._set(parent.value, parent.key, parent.key_line, value, getattr(event, "tag", None))
            parent.key = None
        elif isinstance(value, Map | Items):
            raise self._error("A key must be text. If this is a template, render it first.", event)
        else:
            parent.key, parent.key_line = str(value), line

    def _set(self, mapping: Map, key: str, line: int, value: Any, tag: str | None) -> None:
        if key == "<<":
            for merged in value if isinstance(value, Items) else [value]:
                if not isinstance(merged, Map):
                    raise FileError(self._path, "<< merges a mapping or a list of mappings.", line)
                # A merged key gets no line, so a key of the mapping's own may replace it.
                mapping.update({name: item for name, item in merged.items() if name not in mapping})
            return
        if key in mapping.lines:
            cause = f"The key {key!r} is already on line {mapping.lines[key]}."
            self._on_repeated_key(FileError(self._path, cause, line))
        mapping[key], mapping.lines[key] = value, line
        if tag:
            mapping.tags[key] = tag

    def _error(self, cause: str, event: Any) -> FileError:
        return FileError(self._path, cause, event.start_mark.line + 1)
