"""Node-link JSON, as NetworkX, D3, Cytoscape.js, graphology and the JSON Graph Format write it."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

from hopline.core.batches import NAME, Source
from hopline.files.documents import Document
from hopline.sources.file import File
from hopline.sources.readers.general import GraphBuilder

_ENDS = (("source", "target"), ("from", "to"), ("fromId", "toId"), ("startNode", "endNode"), ("start", "end"))
_WRAPPERS = ("data", "attributes", "metadata", "properties")


def read(file: File) -> Source:
    graph = GraphBuilder(file)
    for document in file.documents():
        if isinstance(document.value, dict) and "source" not in document.value:
            for inner in _graphs(document):
                _add_graph(graph, inner, directed=_is_directed(document) and _is_directed(inner))
        else:
            for edge in document.items():
                _add_edge(graph, edge, [], directed=True)
    graph.settle_label_property()
    return graph.source()


def _graphs(document: Document) -> list[Document]:
    return [
        inner
        for wrapper in ("elements", "graph", "graphs")
        if wrapper in document.value
        for inner in document.at(wrapper).items()
        if isinstance(inner.value, dict) and isinstance(inner.value.get("nodes"), list | dict)
    ] or [document]


def _is_directed(document: Document) -> bool:
    options = document.value.get("options")
    is_undirected = isinstance(options, dict) and options.get("type") == "undirected"
    return not is_undirected and str(document.value.get("directed")).lower() != "false"


def _add_graph(graph: GraphBuilder, document: Document, *, directed: bool) -> None:
    nodes = list(_members(document, "nodes"))
    edges = [edge for name in ("links", "edges", "relationships") for _, edge in _members(document, name)]
    for _, element in _members(document, "elements"):
        if "source" in _fields(element):
            edges.append(element)
        else:
            nodes.append((None, element))
    keys = [_add_node(graph, node, default, position) for position, (default, node) in enumerate(nodes)]
    for edge in edges:
        _add_edge(graph, edge, keys, directed=directed)
    # NetworkX's adjacency layout has a list for each node, and an undirected edge in those of both ends.
    listed: set[str] = set()
    for key, (_, neighbours) in zip(keys, _members(document, "adjacency"), strict=False):
        for fields in map(_fields, neighbours.items()):
            if (other := _text(fields.pop("id", ""))) not in listed:
                graph.edge(key, _type(fields), other, fields, directed=directed)
        listed.update(() if directed else [key])


def _add_node(graph: GraphBuilder, node: Document, default: str | None, position: int) -> str:
    fields = _fields(node) if isinstance(node.value, dict) else {"id": node.value}
    key = next((fields.pop(name) for name in ("id", "key") if name in fields), default)
    if key is None and (key := fields.get(NAME)) is not None and _text(key) in graph:
        key = f"{key}/{position}"  # Edges give such nodes by position, so two may share a name.
    if key in (None, ""):
        raise node.error("This node has no id.")
    labels = fields.pop("labels") if isinstance(fields.get("labels"), list) else []
    graph.node(_text(key), [str(label) for label in labels], fields)
    return _text(key)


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
    graph.edge(source, _type(fields), target, fields, directed=directed)


def _type(fields: dict[str, Any]) -> str | None:
    """Takes it out of the fields."""
    names = (name for name in ("type", "relation", "label") if isinstance(fields.get(name), str))
    return next((str(fields.pop(name)) for name in names), None)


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
