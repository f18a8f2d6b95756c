"""GraphML, with the conventions of TinkerPop, APOC, Gephi, yEd and NetworkX."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from hopline.core.batches import Source
from hopline.core.errors import FileError
from hopline.files import xml
from hopline.files.text import TextFile
from hopline.sources.file import File
from hopline.sources.format import Format
from hopline.sources.readers.graph_builder import GraphBuilder
from hopline.sources.vocabulary import GRAPHML_KEY

_CAPTIONS = ("NodeLabel", "EdgeLabel", "Label", "Label.Text")
"""Where yEd and yEd Live keep the text that is drawn."""


def _boolean(text: str) -> bool:
    if text.strip().lower() not in ("true", "false", "1", "0"):
        raise ValueError(text)
    return text.strip().lower() in ("true", "1")


def _integer(text: str) -> int | None:
    """Pandas and R write a missing integer as NaN."""
    return None if text.strip().lower() == "nan" else int(text.strip().removesuffix(".0"))


_PARSERS: dict[str, Callable[[str], Any]] = {
    "int": _integer,
    "integer": _integer,
    "long": _integer,
    "float": float,
    "double": float,
    "boolean": _boolean,
}


@dataclass
class _Key:
    name: str
    type: str = "string"
    owner: str = "all"
    default: Any = None


@dataclass
class _Element:
    name: str
    attributes: dict[str, str]
    line: int
    text: list[str] = field(default_factory=list)
    data: dict[str, Any] = field(default_factory=dict)


def read(file: File) -> Source:
    legacy = file.options.encoding or xml.declared_encoding(file.head)
    handler = _Handler(file)
    xml.parse(TextFile.of(file.path, legacy=legacy) if legacy else file.text, handler)
    handler.graph.settle_label_property()
    return handler.graph.source()


class _Handler:
    def __init__(self, file: File) -> None:
        self.graph = GraphBuilder(file)
        self._file = file
        # By owner as well as id: some writers use one id for a node's key and an edge's.
        self._keys: dict[tuple[str, str], _Key] = {}
        self._open: list[_Element] = []

    def start(self, name: str, attributes: dict[str, str], line: int) -> None:
        element = _Element(name, attributes, line)
        self._open.append(element)
        if name == "key":
            id_ = self._required(element, "id")
            type_ = "string" if "attr.list" in attributes else attributes.get("attr.type", "string")
            key = _Key(attributes.get("attr.name", id_), type_.lower(), attributes.get("for", "all"))
            self._keys[key.owner, id_] = key
            self._keys.setdefault(("all", id_), key)
        elif name == "hyperedge":
            self._file.warn("hyperedges were left out")

    def text(self, content: str) -> None:
        if self._open[-1].name in ("data", "default", *_CAPTIONS):
            self._open[-1].text.append(content)

    def end(self, name: str) -> None:
        element = self._open.pop()
        text = "".join(element.text)
        if name == "default" and self._open and self._open[-1].name == "key":
            attributes = self._open[-1].attributes
            key = self._keys[attributes.get("for", "all"), attributes["id"]]
            key.default = self._value(key, text, element)
        elif name == "data" and self._open:
            id_ = self._required(element, "key")
            key = self._keys.get((self._open[-1].name, id_)) or self._keys.get(("all", id_)) or _Key(id_)
            if (value := self._value(key, text, element)) is not None:
                self._open[-1].data[key.name] = value
        elif name in _CAPTIONS and (owner := self._nearest("node", "edge")):
            if caption := " ".join(element.attributes.get("Text", text).split()):
                owner.data.setdefault("name" if owner.name == "node" else "label", caption)
        elif name == "node":
            self._add_node(element)
        elif name == "edge":
            self._add_edge(element)

    def _value(self, key: _Key, text: str, element: _Element) -> Any:
        try:
            return _PARSERS.get(key.type, str)(text) if text.strip() else None
        except ValueError:
            cause = f"{key.name} is declared as {key.type}, and {text[:40]!r} is not one."
            raise FileError(self._file.path, cause, element.line) from None

    def _nearest(self, *names: str) -> _Element | None:
        return next((element for element in reversed(self._open) if element.name in names), None)

    def _data(self, element: _Element) -> dict[str, Any]:
        keys = (key for key in self._keys.values() if key.default is not None)
        return {key.name: key.default for key in keys if key.owner in (element.name, "all")} | element.data

    def _add_node(self, element: _Element) -> None:
        data = self._data(element)
        if "labelV" in data:
            labels = [str(data.pop("labelV"))]
        elif str(data.get("labels")).startswith(":"):
            labels = data.pop("labels").split(":")
        else:
            labels = element.attributes.get("labels", "").split(":")
        self.graph.node(self._required(element, "id"), labels, data, key=data.pop(GRAPHML_KEY, None))

    def _add_edge(self, element: _Element) -> None:
        data, graph = self._data(element), self._nearest("graph")
        name = next(
            (name for name in ("labelE", "label", "type", "relation") if isinstance(data.get(name), str)), ""
        )
        by_default = graph is None or graph.attributes.get("edgedefault") != "undirected"
        self.graph.edge(
            self._required(element, "source"),
            data.pop(name, None) or element.attributes.get("label"),
            self._required(element, "target"),
            data,
            element.line,
            directed=element.attributes.get("directed", str(by_default)).lower() in ("true", "1"),
        )

    def _required(self, element: _Element, attribute: str) -> str:
        if not element.attributes.get(attribute):
            raise FileError(self._file.path, f"This {element.name} has no {attribute}.", element.line)
        return element.attributes[attribute]


def _is_graphml(file: File) -> bool:
    return file.head.lstrip().startswith("<") and bool(re.search(r"<(\w+:)?graphml\b", file.head))


GRAPHML = Format("graphml", title="GraphML", read=read, is_file=_is_graphml, marker="<graphml", whole=True)
FORMATS = (GRAPHML,)
