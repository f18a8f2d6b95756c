"""Graphviz DOT, in which build tools and package managers print their dependencies."""

from __future__ import annotations

import html
import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from threading import Lock
from typing import Any, NamedTuple

from hopline.core.batches import Source
from hopline.core.phrases import counted
from hopline.files.text import MEGABYTE
from hopline.sources.file import File
from hopline.sources.format import Format
from hopline.sources.readers.graph_builder import GraphBuilder

LARGEST_DOT = 2 * MEGABYTE
DEEPEST_NESTING = 10
MOST_WORK = 4 * MEGABYTE
"""Pydot's grammar reads a subgraph twice, so its text counts double for each level."""
MOST_EDGES = 1_000_000

Attributes = dict[str, str]

_SUFFIXES = (".dot", ".gv")
_QUOTED = r'"(?:[^"\\]|\\.)*"'
_COMMENT = r"/\*.*?\*/|//[^\n]*|^#[^\n]*"
_START = re.compile(rf"(strict\s+)?(di)?graph\b\s*({_QUOTED}|[\w.]+)?\s*\{{", re.IGNORECASE)
_NODE_BEFORE_PORT = re.compile(rf"{_QUOTED}|<.*>|[^:]*", re.DOTALL)
_GENERATED_ID = re.compile(r"(n|node|v|id|x|0x)?_?[0-9]+|(node)?0x[0-9a-f]+", re.IGNORECASE)
_TYPE = re.compile(r"[A-Z]{2,}(_[A-Z]+)*")
_KEPT = ("label", "tooltip", "comment", "URL", "weight", "type", "style")
"""The other attributes of Graphviz only say how to draw."""
_PARSING = Lock()


class _Arrow(NamedTuple):
    tail: str
    head: str
    attributes: Attributes
    line: int | None


def read(file: File) -> Source:
    file.require("dot", "pydot")
    builder = GraphBuilder(file)
    for graph in _parsed(file):
        drawing = _Drawing(file)
        drawing.add(graph.obj_dict, {})
        _add(file, builder, drawing, is_directed=graph.get_type() == "digraph", is_strict=graph.get_strict())
    return builder.source()


@cache
def _grammar() -> Any:
    """Pydot keeps no positions, and its own entry point prints an error where we need it raised."""
    from pydot.dot_parser import GraphParser

    def note_position(text: str, position: int, edges: Any) -> None:
        for edge in edges:
            edge.obj_dict["line"] = text.count("\n", 0, position) + 1

    GraphParser.edge_stmt.add_parse_action(note_position)
    return GraphParser.parser


def _parsed(file: File) -> list[Any]:
    from pyparsing import ParseBaseException

    text = file.text_within(LARGEST_DOT).read()
    _check_nesting(file, text)
    try:
        with _PARSING:
            return list(_grammar().parse_string(text, parse_all=True))
    except ParseBaseException as error:
        cause = f"It can't be read as DOT, at column {error.col}. If Graphviz draws it, load what dot -Tcanon writes."
        raise file.error(cause, error.lineno) from None


def _check_nesting(file: File, text: str) -> None:
    depth = work = counted_to = 0
    for token in re.finditer(rf"{_QUOTED}|{_COMMENT}|[{{}}]", text, re.DOTALL | re.MULTILINE):
        work, counted_to = work + (token.end() - counted_to) * 2 ** (depth - 1), token.end()
        depth += {"{": 1, "}": -1}.get(token[0], 0)
        if depth > DEEPEST_NESTING or work > MOST_WORK:
            line = text.count("\n", 0, token.start()) + 1
            raise file.error("Its subgraphs are nested too deeply for its size.", line)


class _Drawing:
    """The nodes and arrows of a graph and of all its subgraphs."""

    def __init__(self, file: File) -> None:
        self._file = file
        self.nodes: dict[str, Attributes] = {}
        self.arrows: list[_Arrow] = []
        self._members: dict[str, list[str]] = {}

    def add(self, graph: Any, defaults: Attributes) -> list[str]:
        """Returns the graph's nodes, since an arrow to a subgraph leads to each of them."""
        # A named subgraph may be opened again, and keeps the nodes that it had.
        name = _unquoted(graph["name"]) if graph["type"] == "subgraph" else ""
        own = self._members.setdefault(name, []) if name else []
        for kind, statement in _statements(graph):
            attributes = {
                _unquoted(name): _unquoted(str(value)) for name, value in statement["attributes"].items()
            }
            if kind == "subgraphs":
                own += self.add(statement, defaults)
            elif kind == "edges":
                tails, heads = (self._ends(point, defaults) for point in statement["points"])
                if len(self.arrows) + len(tails) * len(heads) > MOST_EDGES:
                    raise self._file.error(f"It has more than the limit of {MOST_EDGES:,} edges.")
                line = statement.get("line")
                self.arrows += (
                    _Arrow(tail, head, defaults | attributes, line) for tail in tails for head in heads
                )
                own += [*tails, *heads]
            elif statement["name"].lower() == "edge":
                defaults = defaults | attributes
            elif statement["name"].lower() not in ("node", "graph"):
                own += self._ends(statement["name"], defaults)
                self.nodes[own[-1]] |= attributes
        return list(dict.fromkeys(own))

    def _ends(self, point: Any, defaults: Attributes) -> list[str]:
        if not isinstance(point, str):
            return self.add(point, defaults)
        name = _unquoted(next(_NODE_BEFORE_PORT.finditer(point))[0])
        self.nodes.setdefault(name, {})
        return [name]


def _statements(graph: Any) -> list[tuple[str, Any]]:
    kinds = ("nodes", "edges", "subgraphs")
    found = [(kind, one) for kind in kinds for alike in graph[kind].values() for one in alike]
    return sorted(found, key=lambda pair: pair[1]["sequence"])


def _unquoted(text: str) -> str:
    if text.startswith('"'):
        return text[1:-1].replace('\\"', '"')
    return html.unescape(re.sub(r"<[^<>]*>", " ", text[1:-1])).strip() if text.startswith("<") else text


def _caption(name: str, attributes: Attributes) -> str:
    """The text that is drawn, on one line."""
    label = attributes.get("label", "").replace("\\N", name)
    return " ".join(re.sub(r"\\(.)", lambda match: " " if match[1] in "nlr" else match[1], label).split())


def _keys(file: File, captions: dict[str, str]) -> dict[str, str]:
    """Ids such as `n1` mean nothing outside their file, where another has the same ones for other things."""
    numbered = {name for name, caption in captions.items() if caption and _GENERATED_ID.fullmatch(name)}
    counts = Counter(captions[name] if name in numbered else name for name in captions)
    if numbered:
        file.assume("a node with a numbered id, such as n1, is known by its label")
    return {
        name: captions[name] if counts[captions[name]] == 1 else f"{captions[name]} ({name})"
        for name in numbered
    }


def _add(file: File, builder: GraphBuilder, drawing: _Drawing, *, is_directed: bool, is_strict: bool) -> None:
    captions = {name: _caption(name, attributes) for name, attributes in drawing.nodes.items()}
    keys = {name: name for name in captions} | _keys(file, captions)
    for name, attributes in drawing.nodes.items():
        kept = {key: value for key, value in _properties(attributes).items() if key not in ("label", "style")}
        builder.node(keys[name], [], kept | {"name": captions[name] or name})
    arrows = list(_as_drawn(file, drawing.arrows))
    if is_strict:
        ends = tuple if is_directed else frozenset
        arrows = list({ends((arrow.tail, arrow.head)): arrow for arrow in arrows}.values())
    for tail, head, attributes, line in arrows:
        properties = _properties(attributes)
        type_ = properties.pop("label") if _TYPE.fullmatch(properties.get("label", "")) else None
        has_direction = attributes.get("dir", "forward" if is_directed else "none") != "none"
        builder.edge(keys[tail], type_, keys[head], properties, line, directed=has_direction)


def _as_drawn(file: File, arrows: list[_Arrow]) -> Iterator[_Arrow]:
    """Each arrow the way that it points in the picture."""
    visible = [arrow for arrow in arrows if "invis" not in arrow.attributes.get("style", "")]
    if len(visible) < len(arrows):
        file.skip(f"{counted(len(arrows) - len(visible), 'invisible edge')}, there only for the layout")
    for arrow in visible:
        direction = arrow.attributes.get("dir")
        if direction != "back":
            yield arrow
        if direction in ("back", "both"):
            file.assume(f"an edge with dir={direction} leads the way that its arrowheads point")
            yield arrow._replace(tail=arrow.head, head=arrow.tail)


def _properties(attributes: Attributes) -> dict[str, Any]:
    kept: dict[str, Any] = {
        name: attributes[name].strip() for name in _KEPT if attributes.get(name, "").strip()
    }
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", kept.get("weight", "")):
        kept["weight"] = float(kept["weight"])
    return kept


def _is_dot(file: File) -> bool:
    start = re.sub(rf"\A(\s|{_COMMENT})*+", "", file.head, flags=re.DOTALL | re.MULTILINE)
    return bool(_START.match(start) or (file.suffix in _SUFFIXES and re.search(r"graph\b", start)))


FORMATS = (Format("dot", title="Graphviz DOT", read=read, is_file=_is_dot, suffixes=_SUFFIXES, whole=True),)
