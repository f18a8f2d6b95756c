"""Picks values out of a parsed document, each with its line."""

from __future__ import annotations

from collections.abc import Iterator

from hopline.files.documents import Document
from hopline.sources.discovery.findings import Place, Setting


def place_of(document: Document) -> Place:
    return Place(document.path.as_posix(), document.line)


def fields_at(document: Document, path: str) -> Iterator[Document]:
    """Each value at a dotted path. Lists on the way are entered, and `*` is any key."""
    # Most paths lead nowhere, and that is far quicker to see without the lines.
    value = document.value
    for key in path.split(".") if path else ():
        if key == "*" or not isinstance(value, dict):
            break
        if (value := value.get(key)) is None:
            return iter(())
    return _fields_at(document, path)


def _fields_at(document: Document, path: str) -> Iterator[Document]:
    key, _, rest = path.partition(".")
    for holder in document.items():
        if not path:
            if holder.value is not None:
                yield holder
        elif isinstance(holder.value, dict):
            for name in holder.value if key == "*" else [key] if key in holder.value else []:
                yield from _fields_at(holder.at(name), rest)


def texts_at(document: Document, path: str) -> list[str]:
    return [str(one.value) for one in fields_at(document, path) if not isinstance(one.value, dict | list)]


def text_at(document: Document, path: str) -> str:
    return next(iter(texts_at(document, path)), "")


def entries_at(document: Document, path: str) -> Iterator[tuple[str, Document]]:
    """Each key and value of the mappings at a path."""
    for mapping in fields_at(document, path):
        if isinstance(mapping.value, dict):
            yield from ((key, mapping.at(key)) for key in mapping.value)


def settings_at(document: Document, path: str) -> list[Setting]:
    """The plain entries of the mappings at a path, such as labels."""
    entries = (pair for pair in entries_at(document, path) if not isinstance(pair[1].value, dict | list))
    return [Setting(key, "" if one.value is None else str(one.value), place_of(one)) for key, one in entries]


def flattened(document: Document, key: str = "") -> Iterator[Setting]:
    """Every plain value under its dotted key. `{name: A, value: b}` is the setting A."""
    value = document.value
    if isinstance(value, list):
        for item in document.items():
            yield from flattened(item, key)
    elif isinstance(value, dict):
        is_variable = isinstance(value.get("name"), str) and "value" in value
        for name in ["value"] if is_variable else value:
            last = value["name"] if is_variable else name
            yield from flattened(document.at(name), f"{key}.{last}" if key else last)
    else:
        yield Setting(key, "" if value is None else str(value), place_of(document))


def port_numbers(texts: list[str]) -> set[int]:
    return {int(text) for text in texts if text.isascii() and text.isdigit() and len(text) < 6}
