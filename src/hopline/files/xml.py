"""XML as a stream of events, with no entities and no external references."""

from __future__ import annotations

import re
from typing import Protocol
from xml.parsers import expat

from hopline.core.errors import FileError
from hopline.files.text import MEGABYTE, TextFile

DEEPEST_NESTING = 200


class XmlHandler(Protocol):
    """Names come without their namespace."""

    def start(self, name: str, attributes: dict[str, str], line: int) -> None: ...

    def text(self, content: str) -> None: ...

    def end(self, name: str) -> None: ...


def declared_encoding(head: str) -> str | None:
    """The encoding that the declaration names, if it is a known one that is not Unicode."""
    match = re.match(r"""\s*<\?xml[^>]*encoding=["']([\w-]+)""", head)
    try:
        "".encode(match[1] if match else "utf-8")
    except LookupError:
        return None
    return match[1] if match and not match[1].lower().startswith("utf") else None


def parse(file: TextFile, handler: XmlHandler) -> None:
    # Expat itself opens no file and no address. Refusing entities also rules out their expansion.
    parser = expat.ParserCreate(encoding="utf-8")
    depth = 0

    def start(name: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        if (depth := depth + 1) > DEEPEST_NESTING:
            cause = f"It is nested more than {DEEPEST_NESTING} levels deep."
            raise FileError(file.path, cause, parser.CurrentLineNumber)
        handler.start(name.rpartition(":")[2], attributes, parser.CurrentLineNumber)

    def end(name: str) -> None:
        nonlocal depth
        depth -= 1
        handler.end(name.rpartition(":")[2])

    def refuse_entity(*_: object) -> None:
        raise FileError(file.path, "It uses an XML entity, which is not allowed.", parser.CurrentLineNumber)

    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler = handler.text
    parser.EntityDeclHandler = parser.SkippedEntityHandler = refuse_entity
    try:
        with file.open() as stream:
            parser.Parse(stream.read(MEGABYTE).lstrip())
            while chunk := stream.read(MEGABYTE):
                parser.Parse(chunk)
        parser.Parse("", True)
    except expat.ExpatError as error:
        cause = f"This is not valid XML: {expat.ErrorString(error.code)}."
        raise FileError(file.path, cause, error.lineno) from None
