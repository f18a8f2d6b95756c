"""Node-link JSON, as NetworkX, D3, Cytoscape.js, graphology and the JSON Graph Format write it."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from hopline.core.batches import NAME, Source
from hopline.files.documents import Document
from hopline.sources.file import File
from hopline.sources.format import Format, Mapping
from hopline.sources.readers.graph_builder import GraphBuilder
from hopline.sources.shapes import first_of, mapping_at
from hopline.sources.vocabulary import UNDIRECTED

_ENDS = (("source", "target"), ("from", "to"), ("fromId", "toId"), ("startNode", "endNode"), ("start", "end"))
_EDGE_LISTS = ("links", "edges", "relationships")
_WRAPPERS = ("data", "attributes", "metadata", "properties")


class _Edge(NamedTuple):
    source: str
    target: str
    fields: dict[str, Any]
    line: int


def read(file: File) -> Source:
    graph = GraphBuilder(file)
    for document in file.documents():
        if isinstance(document.value, dict) and "source" not in document.value:
            for inner in _graphs(document):
                _add_graph(file, graph, inner, directed=_is_directed(document) and _is_directed(inner))
        else:
            for edge in document.items():
                _add_edge(graph, _edge_of(edge), {}, directed=True)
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


def _add_graph(file: File, graph: GraphBuilder, document: Document, *, directed: bool) -> None:
    nodes = list(_members(document, "nodes"))
    edges = [_edge_of(edge) for name in _EDGE_LISTS for _, edge in _members(document, name)]
    for _, element in _members(document, "elements"):
        if "source" in _fields(element):
            edges.append(_edge_of(element))
        else:
            nodes.append((None, element))
    keys = [_add_node(graph, node, default, position) for position, (default, node) in enumerate(nodes)]
    by_position = _keys_by_position(file, edges, keys)
    for edge in edges:
        _add_edge(graph, edge, by_position, directed=directed)
    # NetworkX's adjacency layout has a list for each node, and an undirected edge in those of both ends.
    listed: set[str] = set()
    for key, (_, neighbours) in zip(keys, _members(document, "adjacency"), strict=False):
        for neighbour in neighbours.items():
            fields = _fields(neighbour)
            if (other := _text(fields.pop("id", ""))) not in listed:
                graph.edge(key, _type(fields), other, fields, neighbour.line_of(()), directed=directed)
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


def _edge_of(edge: Document) -> _Edge:
    is_pair = isinstance(edge.value, list) and len(edge.value) == 2
    fields = dict(zip(_ENDS[0], edge.value, strict=True)) if is_pair else _fields(edge)
    names = next((pair for pair in _ENDS if all(fields.get(name) not in (None, "") for name in pair)), None)
    if names is None:
        raise edge.error("This edge needs a source and a target.")
    ends = (fields.pop(name) for name in names)
    source, target = (_text(end.get("id", end.get(NAME)) if isinstance(end, dict) else end) for end in ends)
    return _Edge(source, target, fields, edge.line_of(()))


def _keys_by_position(file: File, edges: list[_Edge], keys: list[str]) -> dict[str, str]:
    """Older D3 and NetworkX files give an end by its place in the list of nodes. All ends must agree on that."""
    ends = {end for edge in edges for end in (edge.source, edge.target)}
    if ends <= set(keys):
        return {}
    places = {str(position): key for position, key in enumerate(keys)}
    if not ends <= places.keys():
        return {}
    file.assume("edges give their ends by position in the list of nodes")
    return places


def _add_edge(graph: GraphBuilder, edge: _Edge, keys: dict[str, str], *, directed: bool) -> None:
    source, target, fields, line = edge
    # The JSON Graph Format and graphology let each edge say so for itself.
    if isinstance(fields.get("directed"), bool):
        directed = fields.pop("directed")
    directed = directed and fields.get(UNDIRECTED) is not True
    graph.edge(
        keys.get(source, source), _type(fields), keys.get(target, target), fields, line, directed=directed
    )


def _type(fields: dict[str, Any]) -> str | None:
    """Takes it out of the fields."""
    names = (name for name in ("type", "relation", "label") if isinstance(fields.get(name), str))
    return next((str(fields.pop(name)) for name in names), None)


def _fields(item: Document) -> dict[str, Any]:
    if not isinstance(item.value, dict):
        raise item.error("This should be a mapping of keys to values.")
    fields = {name: value for name, value in item.value.items() if value is not None}
    for wrapper in _WRAPPERS:
        if isinstance(fields.get(wrapper), dict):
            inner = fields.pop(wrapper)
            # Such as an edge's own `source` property, beside its end of that name.
            hidden = {
                f"{wrapper}.{name}": inner[name]
                for name in inner
                if fields.get(name, inner[name]) != inner[name]
            }
            fields = inner | hidden | fields
    return fields


def _text(id_: Any) -> str:
    if isinstance(id_, float) and id_.is_integer():
        return str(int(id_))
    return id_ if isinstance(id_, str) else json.dumps(id_)


def _is_node_link(document: Mapping, file: File) -> bool:
    graph = document.get("elements") or document.get("graph") or first_of(document.get("graphs"))
    if isinstance(elements := document.get("elements"), list):
        return any(isinstance(one, dict) and "id" in mapping_at(one, "data") for one in elements[:1])
    if isinstance(graph, dict) and "nodes" in graph:
        document = graph
    if isinstance(nodes := document.get("nodes"), list | dict):
        # Other programs keep `nodes` and `edges` in shapes of their own.
        first = first_of(nodes)
        is_foreign = isinstance(first, dict) and not first.keys() & {"id", "key", "name", "data"}
        has_edges = document.keys() & {"links", "edges", "relationships", "directed"}
        return bool(has_edges) and (file.named or not is_foreign)
    return file.named and file.syntax == "json" and {"source", "target"} <= document.keys()


# Other formats have `nodes` too, so they are asked first.
FORMATS = (
    Format(
        "node-link",
        title="node-link JSON",
        read=read,
        is_document=_is_node_link,
        marker='"multigraph"',
        priority=-1,
        whole=True,
    ),
)
