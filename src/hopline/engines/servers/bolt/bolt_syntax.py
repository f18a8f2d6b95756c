"""Neo4j's dialect as of 5.13, and the driver's values."""

from __future__ import annotations

import re
from collections.abc import Mapping
from datetime import date, datetime, time, timedelta
from typing import Any
from uuid import UUID

from neo4j import graph, spatial, vector
from neo4j import time as times

from hopline.core.schema import Kind
from hopline.core.values import in_utc, is_number, to_json
from hopline.engines.servers.server_syntax import RawEdge, RawNode, RawPath, ServerSyntax, Testable
from hopline.engines.servers.stored_form import as_number, well_formed

_TYPES: dict[Testable, tuple[str, ...]] = {
    "text": ("STRING",),
    "number": ("INTEGER", "FLOAT"),
    "integer": ("INTEGER",),
    "boolean": ("BOOLEAN",),
    "list": ("LIST<ANY>",),
}
_KINDS: dict[str, Kind] = {
    "STRING": "text",
    "INTEGER": "number",
    "FLOAT": "number",
    "BOOLEAN": "boolean",
    "DATE": "date",
    "ZONED DATETIME": "datetime",
    "LOCAL DATETIME": "datetime",
    "LIST": "list",
    "VECTOR": "list",
}


def _is_any(value: str, *types: str) -> str:
    # Null is of every type, unless the test says otherwise.
    return "(" + " OR ".join(f"({value} IS :: {name} NOT NULL)" for name in types) + ")"


class BoltSyntax(ServerSyntax):
    dialect = "neo4j"
    raw_id = "elementId"
    unites_labels = True

    def can_write(self, name: str) -> bool:
        # Neo4j reads "\u0060" as a backtick, even between backticks.
        return bool(name) and "\\u" not in name.lower() and "\0" not in name and name == well_formed(name)

    def is_kind(self, value: str, kind: Testable) -> str:
        return _is_any(value, *_TYPES[kind])

    def type_name(self, value: str) -> str:
        return f"valueType({value})"

    def kind_named(self, type_name: str) -> Kind:
        return _KINDS.get(re.split("<| NOT NULL", type_name)[0], "other")

    def moment(self, value: str, exact: str) -> str:
        return (
            f"CASE WHEN {_is_any(value, 'DATE')} THEN datetime({{date: {value}, timezone: 'UTC'}}) "
            f"WHEN {_is_any(value, 'ZONED DATETIME', 'LOCAL DATETIME')} "
            f"THEN datetime({{datetime: {value}, timezone: 'UTC'}}) END"
        )

    def given_moment(self, iso_text: str) -> str:
        return f"datetime({{datetime: localdatetime({iso_text}), timezone: 'UTC'}})"

    def keeps(self, value: float | date) -> bool:
        return True

    def sent(self, value: Any) -> Any:
        match value:
            case str():
                return well_formed(value)
            case list() | tuple():
                return [self.sent(item) for item in value]
            case Mapping():
                return {str(key): self.sent(item) for key, item in value.items()}
            case datetime():
                return in_utc(value)
            case None | bool() | date() | time() | timedelta() | bytes():
                return value
        return as_number(value) if is_number(value) else to_json(value)

    def received(self, value: Any) -> Any:
        match value:
            case list():
                return [self.received(item) for item in value]
            case dict():
                return {key: self.received(item) for key, item in value.items()}
            case graph.Node():
                return RawNode(value.element_id)
            case graph.Relationship():
                source, target = map(self.received, value.nodes)
                return RawEdge(value.type, source, target, self.received(dict(value)))
            case graph.Path():
                return RawPath(self.received(list(value.nodes)), self.received(list(value.relationships)))
        return _plain(value)


def _plain(value: Any) -> Any:
    match value:
        case times.DateTime():
            return in_utc(value.to_native())
        case times.Date() | times.Time() | vector.Vector():
            return value.to_native()
        case times.Duration() if value.months:
            return value.iso_format()
        case times.Duration():
            return timedelta(days=value.days, seconds=value.seconds, microseconds=value.nanoseconds // 1000)
        case spatial.Point():
            axes = ("longitude", "latitude", "height") if isinstance(value, spatial.WGS84Point) else "xyz"
            return dict(zip(axes, value, strict=False))
        case UUID():
            return str(value)
        case bytearray():
            return bytes(value)
    return value
