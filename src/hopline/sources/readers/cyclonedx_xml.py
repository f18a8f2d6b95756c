"""Gives CycloneDX XML the shape of its JSON form, so that one reader serves both."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import Any

from hopline.files import xml
from hopline.files.documents import Document, Items, Map
from hopline.files.text import TextFile
from hopline.sources.file import File

_LISTS = frozenset(
    {"components", "services", "licenses", "properties", "externalReferences", "dependencies", "compositions"}
    | {"vulnerabilities", "references", "ratings", "affects", "versions", "formulation"}
)


@dataclass
class _XmlElement:
    name: str
    attributes: dict[str, str]
    line: int
    text: list[str] = field(default_factory=list)
    children: list[_XmlElement] = field(default_factory=list)


class _ElementTree:
    def __init__(self) -> None:
        self.open = [_XmlElement("", {}, 1)]

    def start(self, name: str, attributes: dict[str, str], line: int) -> None:
        self.open[-1].children.append(element := _XmlElement(name, attributes, line))
        self.open.append(element)

    def text(self, content: str) -> None:
        self.open[-1].text.append(content)

    def end(self, name: str) -> None:
        self.open.pop()


def is_xml(file: File) -> bool:
    is_markup = file.head.lstrip().startswith("<")
    return is_markup and bool(re.search(r"<(\w+:)?bom\b[^>]*cyclonedx\.org/schema/bom/", file.head))


def document_in(file: File) -> Document:
    tree, legacy = _ElementTree(), file.options.encoding or xml.declared_encoding(file.head)
    xml.parse(TextFile.of(file.path, legacy=legacy) if legacy else file.text, tree)
    [root] = tree.open[0].children
    return Document(file.path, _value(root), root.line)


def _value(element: _XmlElement) -> Any:
    text = " ".join("".join(element.text).split())
    if element.name == "dependencies":
        entries = _dependencies(element)
        return _items([_dependency(entry) for entry in entries], entries)
    if element.name == "licenses":
        return [{child.name: _value(child)} for child in element.children]
    if element.name in _LISTS:
        return _items([_value(child) for child in element.children], element.children)
    if element.name == "property":
        return {**element.attributes, "value": text}
    if not element.children and (text or not element.attributes):
        return text or None
    mapping = Map()
    mapping.update(element.attributes)
    for child in element.children:
        mapping[child.name], mapping.lines[child.name] = _value(child), child.line
    return mapping


def _items(values: list[Any], elements: list[_XmlElement]) -> Items:
    items = Items()
    items.extend(values)
    items.lines = dict(enumerate(element.line for element in elements))
    return items


def _dependencies(holder: _XmlElement, is_top: bool = True) -> list[_XmlElement]:
    """XML may nest a whole tree, where JSON has one entry for each thing with dependencies."""
    found = []
    for child in holder.children:
        if child.name == "dependency" and (is_top or child.children):
            found += [child, *_dependencies(child, is_top=False)]
    return found


def _dependency(element: _XmlElement) -> dict[str, Any]:
    entry: dict[str, Any] = dict(element.attributes)
    for name, key in (("dependency", "dependsOn"), ("provides", "provides")):
        children = [child for child in element.children if child.name == name]
        entry[key] = _items([child.attributes.get("ref") for child in children], children)
    return entry
