"""Property values in their two JSON forms: plain for readers, and tagged for storage."""

from __future__ import annotations

import base64
import json
import math
from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from enum import Enum
from typing import Any

Properties = Mapping[str, Any]

LONGEST_SHOWN_TEXT = 2_000
LONGEST_SHOWN_VECTOR = 64
_EXACT_IN_A_FLOAT = 2**53


def in_utc(moment: datetime) -> datetime:
    """The same moment in UTC. One with no offset is taken to be in UTC already."""
    try:
        return moment.replace(tzinfo=UTC) if moment.tzinfo is None else moment.astimezone(UTC)
    except OverflowError:
        # Systems write the first or the last day, in local time, for "always" and "never".
        return datetime.min.replace(tzinfo=UTC) if moment.year == 1 else datetime.max.replace(tzinfo=UTC)


def is_number(value: object) -> bool:
    return isinstance(value, int | float | Decimal) and not isinstance(value, bool)


def storable(value: Any) -> Any:
    """A program's own value, such as an enum, a set or a model, in the types that a graph holds."""
    if isinstance(value, Enum):
        return storable(value.value)
    if isinstance(value, Mapping):
        return {str(key): storable(item) for key, item in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        items = list(map(storable, value))
        return sorted(items, key=repr) if isinstance(value, set | frozenset) else items
    if value is None or isinstance(value, str | int | float | bytes | date | time | timedelta | Decimal):
        return value
    from pydantic_core import to_jsonable_python

    return to_jsonable_python(value, fallback=str)


def to_json(value: Any) -> Any:
    """The value as valid JSON: ISO 8601 for time, text for NaN and infinity, base64 for bytes."""
    match value:
        case None | bool() | int() | str():
            return value
        case float():
            return value if math.isfinite(value) else json.dumps(value)
        case datetime():
            return in_utc(value).isoformat().replace("+00:00", "Z")
        case date() | time():
            return value.isoformat()
        case timedelta():
            return _iso_duration(value)
        case bytes() | bytearray():
            return base64.b64encode(value).decode()
        case Mapping():
            return {str(key): to_json(item) for key, item in value.items()}
        case list() | tuple():
            return [to_json(item) for item in value]
    return str(value)


def is_long_vector(items: Sequence[Any]) -> bool:
    return len(items) > LONGEST_SHOWN_VECTOR and all(isinstance(item, float) for item in items)


def shown(value: Any) -> Any:
    """`to_json`, with a short note in place of a vector, blob or text that would flood a reader."""
    if isinstance(value, str):
        is_long = len(value) > LONGEST_SHOWN_TEXT
        return encodable(f"{value[:200]}… <text of {len(value):,} characters>" if is_long else value)
    if isinstance(value, float) and value.is_integer() and abs(value) < _EXACT_IN_A_FLOAT:
        # One fraction makes a whole column floats, and 2.0 for 2 would tell of it even where it is hidden.
        return int(value)
    if isinstance(value, bytes | bytearray) and len(value) > LONGEST_SHOWN_VECTOR:
        return f"<{len(value):,} bytes>"
    if isinstance(value, list | tuple):
        if is_long_vector(value):
            return f"<vector of {len(value):,} numbers>"
        return [shown(item) for item in value]
    if isinstance(value, Mapping):
        return {encodable(str(key)): shown(item) for key, item in value.items()}
    return to_json(value)


def encodable(text: str) -> str:
    """The text with any lone surrogate spelt as an escape, since UTF-8 can't hold one."""
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()


def _iso_duration(span: timedelta) -> str:
    size = abs(span)
    seconds = f"{size.seconds}.{size.microseconds:06}".rstrip("0").rstrip(".")
    return f"{'-' if span < timedelta() else ''}P{size.days}DT{seconds}S"


_UNTAG: dict[str, Callable[[Any], Any]] = {
    "$datetime": datetime.fromisoformat,
    "$date": date.fromisoformat,
    "$time": time.fromisoformat,
    "$duration": lambda microseconds: timedelta(microseconds=microseconds),
    "$decimal": Decimal,
    "$bytes": base64.b64decode,
    "$float": float,
    "$map": lambda pairs: {key: untag(item) for key, item in pairs},
}
# A datetime is also a date, so it comes first.
_TAGS = ((datetime, "$datetime"), (date, "$date"), (time, "$time"), (Decimal, "$decimal"), (bytes, "$bytes"))


def tag(value: Any) -> Any:
    """The value as JSON that `untag` turns back into it. Stores and exports hold this form."""
    if value is None or type(value) in (str, int, bool):
        return value
    if isinstance(value, Mapping):
        tagged = {str(key): tag(item) for key, item in value.items()}
        looks_tagged = len(tagged) == 1 and next(iter(tagged)) in _UNTAG
        return {"$map": [list(pair) for pair in tagged.items()]} if looks_tagged else tagged
    if isinstance(value, list | tuple):
        return [tag(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return {"$float": str(value)}
    if isinstance(value, timedelta):
        return {"$duration": value // timedelta(microseconds=1)}
    for kind, name in _TAGS:
        if isinstance(value, kind):
            return {name: to_json(value)}
    return to_json(value)


def untag(value: Any) -> Any:
    if isinstance(value, list):
        return [untag(item) for item in value]
    if not isinstance(value, dict):
        return value
    if len(value) == 1 and (name := next(iter(value))) in _UNTAG:
        return _UNTAG[name](value[name])
    return {key: untag(item) for key, item in value.items()}


def encode(value: Any) -> str:
    """The tagged form as text. Equal values give equal text."""
    return json.dumps(tag(value), separators=(",", ":"), sort_keys=True)


def decode(text: str | bytes) -> Any:
    return untag(json.loads(text))
