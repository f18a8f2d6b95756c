"""FalkorDB's dialect, and its values."""

from __future__ import annotations

import math
from collections.abc import Mapping
from datetime import date, datetime, timedelta
from typing import Any

from dateutil.relativedelta import relativedelta
from falkordb import Edge, Node, Path

from hopline.core.errors import Refusal
from hopline.core.schema import Kind
from hopline.core.values import in_utc, is_number, to_json
from hopline.engines.servers.server_syntax import RawEdge, RawNode, RawPath, ServerSyntax, Testable
from hopline.engines.servers.stored_form import as_number, well_formed

# A query ends at the first NUL, so text holds this instead: it sorts as low, and Unicode assigns it nothing.
_NUL = "\x01\ufdd0"
_FIRST_PADDED_YEAR = 1000
_TYPES: dict[Testable, str] = {
    "text": "= 'String'",
    "number": "IN ['Integer', 'Float']",
    "integer": "= 'Integer'",
    "boolean": "= 'Boolean'",
    "list": "= 'List'",
}
_KINDS: dict[str, Kind] = {
    "String": "text",
    "Integer": "number",
    "Float": "number",
    "Boolean": "boolean",
    "Date": "date",
    "Datetime": "datetime",
    "List": "list",
    "Vectorf32": "list",
}


class _Infinite(float):
    """The client writes parameters with `str`, and FalkorDB doesn't read "inf"."""

    def __str__(self) -> str:
        return "1e999" if self > 0 else "-1e999"


class FalkorSyntax(ServerSyntax):
    dialect = "falkordb"
    raw_id = "id"

    def can_write(self, name: str) -> bool:
        return "`" not in name and "\0" not in name and name == well_formed(name)

    def is_kind(self, value: str, kind: Testable) -> str:
        return f"typeOf({value}) {_TYPES[kind]}"

    def type_name(self, value: str) -> str:
        return f"typeOf({value})"

    def kind_named(self, type_name: str) -> Kind:
        return _KINDS.get(type_name, "other")

    def moment(self, value: str, exact: str) -> str:
        text = f"toStringOrNull({value})"
        return (
            f"CASE WHEN {exact}[0] IN ['date', 'datetime'] THEN {exact}[2] "
            f"WHEN typeOf({value}) = 'Date' THEN {text} + 'T00:00:00' "
            f"WHEN typeOf({value}) = 'Datetime' THEN {text} END"
        )

    def given_moment(self, iso_text: str) -> str:
        return iso_text

    def keeps(self, value: float | date) -> bool:
        """Replies have 15 digits, and a moment has whole seconds."""
        if isinstance(value, float):
            return float(f"{value:.15g}") == value
        return value.year >= _FIRST_PADDED_YEAR and not getattr(value, "microsecond", 0)

    def sent(self, value: Any) -> Any:
        """Only what the client writes as a literal: it would put any other object's `str` into the query."""
        if isinstance(value, str):
            return well_formed(value).replace("\0", _NUL)
        if value is None or isinstance(value, bool):
            return value
        if is_number(value):
            number = as_number(value)
            return "NaN" if math.isnan(number) else _Infinite(number) if math.isinf(number) else number
        if isinstance(value, list | tuple):
            return [self.sent(item) for item in value]
        if isinstance(value, Mapping):
            if odd := [key for key in map(str, value) if not key or not self.can_write(key)]:
                raise Refusal(f"FalkorDB can't take {odd[0]!r} as a key in a parameter.")
            return {str(key): self.sent(item) for key, item in value.items()}
        if isinstance(value, datetime):
            return in_utc(value).replace(tzinfo=None).isoformat(timespec="seconds")
        return self.sent(to_json(value))

    def converter(self, value: Any) -> str | None:
        if not isinstance(value, date):
            return None
        return "localdatetime" if isinstance(value, datetime) else "date"

    def received(self, value: Any) -> Any:
        match value:
            case str():
                return value.replace(_NUL, "\0")
            case list():
                return [self.received(item) for item in value]
            case dict():
                return {key: self.received(item) for key, item in value.items()}
            case Node():
                return RawNode(value.id)
            case Edge():
                ends = RawNode(value.src_node), RawNode(value.dest_node)
                return RawEdge(value.relation, *ends, self.received(value.properties))
            case Path():
                return RawPath(self.received(value.nodes()), self.received(value.edges()))
            case relativedelta():
                # The client makes this by subtracting the epoch from a moment.
                epoch = date(1970, 1, 1)
                days = epoch + relativedelta(years=value.years, months=value.months, days=value.days) - epoch
                return days + timedelta(hours=value.hours, minutes=value.minutes, seconds=value.seconds)
        return value
