"""Node-link JSON, as NetworkX, D3, Cytoscape.js, graphology and the JSON Graph Format write it."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

from hopline.core.batches import NAME, Source
from hopline.files.documents import Document
from hopline.sources.file import File
from hopline.sources.readers.general import GraphBuilder

_ENDS = (("source", "target"), ("from", "to"))
_WRAPPERS = ("data", "attributes", "metadata", "properties")


def read(file: File) -> Source:
    graph = GraphBuilder(file)
    for document in file.documents():
        if isinstance(document.value, dict) and "source" not in document.value:
            _add_graph(graph, _unwrapped(document))
        else:
            for edge in document.items():
                _add_edge(graph, edge, [], directed=True)
    graph.settle_label_property()
    return graph.source()


def _unwrapped(document: Document) -> Document:
    for wrapper in ("elements", "graph"):
        if isinstance(inner := document.value.get(wrapper), dict) and isinstance(
            inner.get("nodes"), list | dict
        ):
            return document.at(wrapper)
    return document


def _add_graph(graph: GraphBuilder, document: Document) -> None:
    keys = []
    for default, node in _members(document, "nodes"):
        fields = _fields(node) if isinstance(node.value, dict) else {"id": node.value}
        key = next(
            (fields.pop(name) for name in ("id", "key") if name in fields), default or fields.get(NAME)
        )
        if key in (None, ""):
            raise node.error("This node has no id.")
        labels = fields.pop("labels") if isinstance(fields.get("labels"), list) else []
        keys.append(_text(key))
        graph.node(keys[-1], [str(label) for label in labels], fields)
    directed = str(document.value.get("directed")).lower() != "false"
    for name in ("links", "edges"):
        for _, edge in _members(document, name):
            _add_edge(graph, edge, keys, directed=directed)


def _members(document: Document, name: str) -> Iterator[tuple[str | None, Document]]:
    """Each item of a list, or each key and value of a mapping."""
    members = document.value.get(name)
    if isinstance(members, dict):
        yield from ((key, document.at(name, key)) for key in members)
    elif members:
        yield from ((None, item) for item in document.at(name).items())


def _add_edge(graph: GraphBuilder, edge: Document, keys: list[str], *, directed: bool) -> None:
    is_pair = isinstance(edge.value, list) and len(edge.value) == 2
    fields = dict(zip(_ENDS[0], edge.value, strict=True)) if is_pair else _fields(edge)
    names = next((pair for pair in _ENDS if all(fields.get(name) not in (None, "") for name in pair)), None)
    if names is None:
        raise edge.error("This edge needs a source and a target.")
    source, target = (_end(graph, fields.pop(name), keys) for name in names)
    kinds = (name for name in ("type", "relation", "label") if isinstance(fields.get(name), str))
    graph.edge(source, fields.pop(next(kinds, ""), None), target, fields, directed=directed)


def _end(graph: GraphBuilder, value: Any, keys: list[str]) -> str:
    key = _text(value.get("id", value.get(NAME)) if isinstance(value, dict) else value)
    # Older D3 files give a node's position in the list.
    is_position = key not in graph and isinstance(value, int) and 0 <= value < len(keys)
    return keys[value] if is_position and not keys[value].isdigit() else key


def _fields(item: Document) -> dict[str, Any]:
    if not isinstance(item.value, dict):
        raise item.error("This should be a mapping of keys to values.")
    fields = {name: value for name, value in item.value.items() if value is not None}
    for wrapper in _WRAPPERS:
        if isinstance(fields.get(wrapper), dict):
            fields = fields.pop(wrapper) | fields
    return fields


def _text(id_: Any) -> str:
    if isinstance(id_, float) and id_.is_integer():
        return str(int(id_))
    return id_ if isinstance(id_, str) else json.dumps(id_)
