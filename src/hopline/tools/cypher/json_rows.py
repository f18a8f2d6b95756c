"""A query's rows as JSON, with the paths among them as evidence."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any

from hopline.core.batches import NAME
from hopline.core.results import Row
from hopline.core.values import is_long_vector, shown
from hopline.cypher.query_result import EdgeValue, NodeValue, PathValue

LONGEST_LIST = 1_000


class RowWriter:
    def __init__(self, columns: Sequence[str]) -> None:
        self.columns = list(_distinct(columns))
        self.longest_cut = 0
        """The length of the longest list that was cut, if any was."""

    def row(self, values: Sequence[Any]) -> Row:
        """The columns, and then `path` and its end where the row has one. A column is never displaced."""
        row = dict(zip(self.columns, map(self._json, values), strict=True))
        if path := next((value for value in values if isinstance(value, PathValue)), None):
            edges, end = path.edges, _identity(path.nodes[-1])
        elif edges := next(filter(None, map(_chain, values)), ()):
            end = {}
        else:
            return row
        evidence = {"hops": len(edges), "path": list(map(_hop, edges))}
        if row.keys().isdisjoint(end):
            evidence |= end
        return row | {name: value for name, value in evidence.items() if name not in row}

    def _json(self, value: Any) -> Any:
        match value:
            case NodeValue():
                properties = {
                    key: item for key, item in value.properties.items() if (key, item) != (NAME, value.name)
                }
                return _identity(value) | {"properties": self._json(properties)}
            case EdgeValue():
                return _hop(value) | {"properties": self._json(value.properties)}
            case PathValue():
                return list(map(_hop, value.edges))
            case Mapping():
                return {str(key): self._json(item) for key, item in value.items()}
            case list() | tuple() if not is_long_vector(value):
                if len(value) <= LONGEST_LIST:
                    return list(map(self._json, value))
                self.longest_cut = max(self.longest_cut, len(value))
                return [*map(self._json, value[:LONGEST_LIST]), f"… <{len(value) - LONGEST_LIST:,} more>"]
        return shown(value)


def _distinct(columns: Sequence[str]) -> Iterator[str]:
    taken: set[str] = set()
    for column in columns:
        name, number = column, 1
        while name in taken:
            number += 1
            name = f"{column}_{number}"
        taken.add(name)
        yield name


def _chain(value: Any) -> Sequence[EdgeValue]:
    """The value as edges that join end to end, if it is one edge or such a list."""
    edges = value if isinstance(value, list) else [value]
    if len(edges) > LONGEST_LIST or not all(isinstance(edge, EdgeValue) for edge in edges):
        return ()
    ends = [{edge.source.id, edge.target.id} for edge in edges]
    joints = [before & after for before, after in pairwise(ends)]
    # The edges around one node all touch, but are no chain.
    is_star = any(len(before) == 1 and before == after for before, after in pairwise(joints))
    return edges if all(joints) and not is_star else ()


def _identity(node: NodeValue) -> Row:
    return {"id": node.id, "name": node.name, "label": node.label}


def _hop(edge: EdgeValue) -> Row:
    source, target = edge.source, edge.target
    return {
        "source": source.name,
        "type": edge.type,
        "target": target.name,
        "source_id": source.id,
        "target_id": target.id,
    }
