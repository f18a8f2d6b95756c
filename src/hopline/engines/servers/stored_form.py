"""Nodes and edges as a server holds them. These names are part of the stored format.

A property is stored as it is where the server gives it back unchanged. Otherwise its name holds the nearest
thing, for other programs and for comparisons, and `__exact:NAME` holds `[kind, tagged form, *tokens]`. The tokens
are for conditions: a moment's is its ISO 8601 text, and a list has one for each item.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from datetime import date, datetime
from hashlib import blake2b
from typing import Any, NamedTuple

from hopline.core.batches import CLAIMS, FROM, KEY, ORIGIN_COLUMNS, OWN_COLUMNS, SOURCE, TO
from hopline.core.filters import as_moment
from hopline.core.names import fold
from hopline.core.schema import kind_of
from hopline.core.values import decode, encode, is_number, to_json
from hopline.engines.servers.server_syntax import ServerSyntax
from hopline.engines.servers.stored_names import StoredNames
from hopline.engines.summary import as_float

RECORD = "_HoplineRecord"
EXACT = "__exact:"
KEY_HASH = "__key_hash"
NAME_HASH = "__name_hash"
"""Of the folded key and name. Numbers are indexed alike everywhere, while text has limits on each server."""
FOLDED = "__folded"
"""The folded key and name, a line each."""
IS_NODE = "__node"
"""Lets another program's pattern with no label tell a node from a record."""

NODE_AIDS = (KEY_HASH, NAME_HASH, FOLDED, IS_NODE)
BOOKKEEPING = (KEY, SOURCE, CLAIMS, *ORIGIN_COLUMNS, *NODE_AIDS)


class PackedRow(NamedTuple):
    values: dict[str, Any]
    converted: tuple[tuple[str, str], ...]
    """Properties that are sent as text, each with the function that makes the value from it."""


def hash_of(text: str) -> int:
    # 48 bits, since FalkorDB indexes numbers as doubles.
    return int.from_bytes(blake2b(fold(text).encode(errors="replace"), digest_size=6).digest())


def well_formed(text: str) -> str:
    """With "?" for each half of a surrogate pair, which UTF-8 can't carry."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def moment_text(value: Any) -> str | None:
    try:
        moment = as_moment(value)
    except OverflowError:
        return None
    return None if moment is None else moment.replace(tzinfo=None).isoformat()


def token_of(item: Any) -> str:
    """Equal for the items of a list that a condition takes for equal."""
    if isinstance(item, date):
        return f"@{moment_text(item)}"
    is_whole = is_number(item) and math.isfinite(as_number(item)) and item == int(item)
    return encode(int(item) if is_whole else as_number(item) if is_number(item) else item)


def as_number(value: Any) -> int | float:
    """The nearest that a server has."""
    return value if isinstance(value, int) and -(2**63) <= value < 2**63 else as_float(value)


def node_aids(key: str, name: str) -> dict[str, Any]:
    return {
        KEY_HASH: hash_of(key),
        NAME_HASH: hash_of(name),
        FOLDED: f"{fold(key)}\n{fold(name)}",
        IS_NODE: True,
    }


def packed(row: Mapping[str, Any], syntax: ServerSyntax, spelling: StoredNames) -> PackedRow:
    """A row of facts as properties."""
    values: dict[str, Any] = {}
    converted = []
    for name, value in row.items():
        if name in (FROM, TO):
            continue
        column = name if name in OWN_COLUMNS else spelling.stored("property", name)
        if not _is_kept(value, syntax):
            values[EXACT + column] = syntax.sent([kind_of(value), encode(value), *_tokens(value)])
            value = _nearest(value)
        values[column] = syntax.sent(value)
        if function := syntax.converter(value):
            converted.append((column, function))
    return PackedRow(values, tuple(converted))


def unpacked(pairs: Iterable[Any], syntax: ServerSyntax, spelling: StoredNames) -> dict[str, Any]:
    """Properties by name, from `[stored name, value]` pairs."""
    stored = dict(pairs)
    return {
        spelling.shown("property", column): value_of(stored[column], stored.get(EXACT + column), syntax)
        for column in sorted(stored)
        if not column.startswith(EXACT) and stored[column] is not None
    }


def value_of(value: Any, exact: Any, syntax: ServerSyntax) -> Any:
    return syntax.received(value) if exact is None else decode(exact[1])


def _is_kept(value: Any, syntax: ServerSyntax) -> bool:
    kind = type(value)
    if kind is int:
        return bool(-(2**63) <= value < 2**63)
    if kind is list:
        return _is_plain_list(value) and all(_is_kept(item, syntax) for item in value)
    if kind is str:
        return bool(value == well_formed(value))
    return kind is bool or (kind in (float, date, datetime) and syntax.keeps(value))


def _is_plain_list(items: list[Any]) -> bool:
    kinds = set(map(type, items))
    return len(kinds) <= 1 and kinds <= {str, int, float, bool}


def _nearest(value: Any) -> Any:
    if is_number(value):
        return as_number(value)
    if isinstance(value, list) and all(type(item) is float for item in value):
        return value
    if isinstance(value, date):
        return value
    plain = to_json(value)
    return plain if isinstance(plain, str) else encode(plain)


def _tokens(value: Any) -> list[str]:
    if isinstance(value, date):
        return [str(moment_text(value))]
    # A list of floats is a list on the server too, so it needs none.
    return (
        [token_of(item) for item in value] if isinstance(_nearest(value), str) and type(value) is list else []
    )
