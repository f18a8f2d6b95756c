"""Turns the maps that Ladybug returns for nodes, edges and paths into named values."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from decimal import Decimal
from typing import TYPE_CHECKING, Any, cast

from hopline.core.batches import OWN_COLUMNS
from hopline.core.values import decode
from hopline.cypher.literals import backticked
from hopline.cypher.query_result import EdgeValue, NodeValue, PathValue
from hopline.engines.ladybug.table_names import DatabaseNaming, TableNaming

if TYPE_CHECKING:
    import ladybug

_Address = tuple[int, int]
"""A node's table number, and its offset in that table."""

_LEFT_OUT = {"_ID", "_LABEL", "_SRC", "_DST", *OWN_COLUMNS}


def by_name(rows: list[Any], connection: ladybug.Connection, naming: DatabaseNaming) -> list[list[Any]]:
    """Every node is read again from its own table.

    An edge has only the addresses of its ends. And where a pattern spans tables that give one column name
    different types, Ladybug returns that column as text, or in a path as garbage.
    """
    nodes = _read_nodes(set(_addresses(rows)), connection, naming)

    def named(value: Any) -> Any:
        if isinstance(value, list):
            return [named(item) for item in value]
        if isinstance(value, Decimal) and value.as_tuple().exponent == 0:
            return int(value)  # A sum of integers has 128 bits, which the driver gives as a decimal.
        if not isinstance(value, dict):
            return value
        if value.keys() == {"_NODES", "_RELS"}:
            return _path(named(value["_NODES"]), named(value["_RELS"]))
        if "_LABEL" not in value or "_ID" not in value:
            return {key: named(item) for key, item in value.items() if key not in OWN_COLUMNS}
        if "_SRC" not in value:
            return nodes.get(_address(value["_ID"]))
        source, target = (nodes.get(_address(value.get(end))) for end in ("_SRC", "_DST"))
        if source is None or target is None:
            return None
        table = _table(naming.edges, value["_LABEL"])
        return EdgeValue(table.shown, source, target, _properties(value, table))

    return [named(row) for row in rows]


def _path(nodes: list[Any] | None, edges: list[Any] | None) -> PathValue | list[Any] | None:
    if nodes is None or edges is None or None in nodes or None in edges:
        return None  # An OPTIONAL MATCH that found nothing.
    # The variable of a repeated hop has the nodes between its edges only. Other engines give a list of edges.
    return PathValue(nodes, edges) if len(nodes) > len(edges) else edges


def _address(value: Any) -> _Address | None:
    is_address = isinstance(value, dict) and value.keys() == {"table", "offset"}
    return (value["table"], value["offset"]) if is_address else None


def _addresses(value: Any) -> Iterator[_Address]:
    if isinstance(value, dict) and "_LABEL" in value:
        ends = ("_SRC", "_DST") if "_SRC" in value else ("_ID",)
        yield from filter(None, (_address(value.get(end)) for end in ends))
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _addresses(item)


def _read_nodes(
    addresses: set[_Address], connection: ladybug.Connection, naming: DatabaseNaming
) -> dict[_Address | None, NodeValue]:
    def rows(query: str, **parameters: Any) -> list[Any]:
        with cast("ladybug.QueryResult", connection.execute(query, parameters)) as result:
            return result.get_all()

    offsets = defaultdict(list)
    for number, offset in addresses:
        offsets[number].append(offset)
    tables = rows("CALL show_tables() WHERE type = 'NODE' RETURN id, name") if offsets else []
    return {
        _address(found["_ID"]): _node(found, _table(naming.nodes, name))
        for number, name in tables
        if number in offsets
        for [found] in rows(
            f"UNWIND $offsets AS place WITH internal_id({number}, place) AS wanted "
            f"MATCH (n:{backticked(_as_written(name))}) WHERE id(n) = wanted RETURN n",
            offsets=offsets[number],
        )
    }


def _as_written(name: str) -> str:
    """Ladybug keeps a doubled backtick doubled."""
    return name.replace("``", "`")


def _table(tables: Mapping[str, TableNaming], name: str) -> TableNaming:
    return tables.get(name) or tables.get(_as_written(name)) or TableNaming(name)


def _node(found: dict[str, Any], table: TableNaming) -> NodeValue:
    key, name = found.get(table.key, found["_ID"]["offset"]), found.get(table.name)
    return NodeValue(
        f"{table.shown}:{key}", str(key if name is None else name), table.shown, _properties(found, table)
    )


def _properties(found: dict[str, Any], table: TableNaming) -> dict[str, Any]:
    present = {
        _as_written(key): value for key, value in found.items() if value is not None and key not in _LEFT_OUT
    }
    return {
        table.renamed.get(column, column): _untagged(value) if column in table.tagged else value
        for column, value in present.items()
    }


def _untagged(text: Any) -> Any:
    try:
        return decode(text)
    except (ValueError, TypeError):
        return text
