"""What readers of general graphs share: nodes with ids that are unique in the file, and their edges."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import isnan
from typing import Any

from hopline.core.batches import DEFAULT_LABEL, DEFAULT_TYPE, NAME, Edge, End, Node, Source
from hopline.core.phrases import counted
from hopline.files.table import Header
from hopline.sources.file import EmptyFile, File
from hopline.sources.vocabulary import CONNECTED_TO, LABELS, NAME_COLUMNS, UNDIRECTED

Properties = dict[str, Any]

_FEW_LABELS = 50


def _without_nan(properties: Properties) -> Properties:
    """Pandas, R and NetworkX write NaN where there is no value."""
    return {
        name: value for name, value in properties.items() if not (isinstance(value, float) and isnan(value))
    }


class GraphBuilder:
    def __init__(self, file: File) -> None:
        self._file = file
        self._nodes: dict[str, tuple[Sequence[str], Properties]] = {}
        self._keys: dict[str, str] = {}
        self._edges: list[tuple[str, str | None, str, Properties, int | None]] = []

    def __contains__(self, key: str) -> bool:
        return key in self._nodes

    def node(self, id_: str, labels: Sequence[str], properties: Properties, key: str | None = None) -> None:
        """The node's key is its id unless another is given."""
        old_labels, old = self._nodes.get(id_, ((), {}))
        self._nodes[id_] = [label for label in labels if label] or old_labels, old | _without_nan(properties)
        if key:
            self._keys[id_] = key

    def edge(
        self,
        source: str,
        type_: str | None,
        target: str,
        properties: Properties,
        line: int | None,
        *,
        directed: bool = True,
    ) -> None:
        if not directed:
            self._file.assume(
                "an undirected edge is kept once, the way it was written, and marked undirected"
            )
            properties = {**properties, UNDIRECTED: True}
        if not type_:
            type_ = DEFAULT_TYPE if directed else CONNECTED_TO
            self._file.assume(f"an edge with no type is {type_}")
        self._edges.append((source, type_, target, _without_nan(properties), line))

    def settle_label_property(self) -> None:
        """`label` is a caption in Gephi and a kind elsewhere. Kinds repeat, or stand beside a name."""
        having = [
            found
            for labels, found in self._nodes.values()
            if not labels and isinstance(found.get("label"), str)
        ]
        values = {found["label"] for found in having}
        has_names = all(NAME in found for found in having) and len(values) <= _FEW_LABELS
        if not having or not (has_names or len(values) <= len(having) * 0.75):
            return
        for key, (labels, found) in self._nodes.items():
            if not labels and isinstance(found.get("label"), str):
                self.node(key, [found.pop("label")], {})

    def source(self) -> Source:
        if not self._nodes and not self._edges:
            raise EmptyFile(self._file.path, "It holds no nodes and no edges.")
        return self._file.source(self._facts())

    def _facts(self) -> Iterator[Node | Edge]:
        for id_, (labels, properties) in self._nodes.items():
            if not labels:
                self._file.assume(f"a node with no label is an {DEFAULT_LABEL}")
            several = {LABELS: list(labels)} if len(labels) > 1 else {}
            label, key = self._end(id_)
            yield Node(str(label), key, self._name(properties), properties | several)
        for source, type_, target, properties, line in self._edges:
            yield Edge(self._end(source), str(type_), self._end(target), properties, self._file.origin(line))
        missing = {key for edge in self._edges for key in (edge[0], edge[2])} - self._nodes.keys()
        if missing and self._nodes:
            self._file.warn(
                f"edges refer to {counted(len(missing), 'node')} that it doesn't list, such as {min(missing)}"
            )

    def _name(self, properties: Properties) -> str | None:
        if NAME in properties:
            return None
        header = Header(name for name, value in properties.items() if isinstance(value, str) and value)
        if (position := header.find([*NAME_COLUMNS, "label"])) is None:
            return None
        self._file.assume(f"a node with no name goes by its {header[position]}")
        return str(properties[header[position]])

    def _end(self, id_: str) -> End:
        if id_ not in self._nodes:
            return End(None, id_)
        return End(next(iter(self._nodes[id_][0]), DEFAULT_LABEL), self._keys.get(id_, id_))
