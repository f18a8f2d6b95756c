"""Reads arguments as they were meant, where a model's way of writing them can mean only one thing."""

from __future__ import annotations

import json
import re
from collections.abc import Collection, Iterator, Mapping
from functools import lru_cache
from typing import Any, ClassVar, Literal, get_args, get_origin

from pydantic import BaseModel, ConfigDict, model_validator
from pydantic.fields import FieldInfo

# Upstream and downstream are left out on purpose: people use each of them for both directions.
_OTHER_WORDS = {
    "out": ("outgoing", "outbound", "->"),
    "in": ("incoming", "inbound", "<-"),
    "both": ("any", "either", "undirected"),
    "dependents": ("dependants",),
    "mean": ("avg", "average"),
    "eq": ("=", "==", "equals"),
    "ne": ("!=", "<>", "neq"),
    "lt": ("<",),
    "le": ("<=", "lte"),
    "gt": (">",),
    "ge": (">=", "gte"),
    "not_in": ("nin",),
}
_JSON_START = re.compile(r'\s*(\[\s*["{\]]|\{\s*["}])')


class CoercingModel(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True, defer_build=True)

    other_keys: ClassVar[Mapping[str, str]] = {}
    """Keys that are taken for one of the fields, unless that is given too."""

    @classmethod
    def _from_text(cls, text: str) -> Any:
        """The mapping that some text is short for."""
        return text

    @classmethod
    def _amended(cls, given: dict[str, Any]) -> dict[str, Any]:
        """A last look at the mapping, once its keys and choices are spelt right."""
        return given

    @model_validator(mode="before")
    @classmethod
    def _as_meant(cls, given: Any) -> Any:
        if isinstance(given, str):
            given = cls._from_text(given)
        if not isinstance(given, Mapping):
            return given
        fields = _fields(cls)
        meant: dict[str, Any] = {}
        for key, value in given.items():
            name = own if (own := cls.other_keys.get(key)) and own not in {*given, *meant} else key
            if name not in fields:
                meant[name] = value
            elif not _is_left_out(value, fields[name][0]):
                meant[name] = as_choice(value, fields[name][1])
        return cls._amended(meant)


@lru_cache(maxsize=512)
def _fields(model: type[BaseModel]) -> dict[str, tuple[FieldInfo, tuple[Any, ...]]]:
    """Each field by its key, with the words that it is limited to."""
    return {
        field.alias or name: (field, tuple(_choices(field.annotation)))
        for name, field in model.model_fields.items()
    }


def _choices(annotation: Any) -> Iterator[Any]:
    for inner in get_args(annotation):
        yield from [inner] if get_origin(annotation) is Literal else _choices(inner)


def _is_left_out(value: Any, field: FieldInfo) -> bool:
    # Under a strict schema a model must send every key, and fills those it doesn't need with null or "".
    return value is None or (isinstance(value, str) and not value and field.default in (None, []))


def as_choice(given: Any, choices: Collection[Any]) -> Any:
    """The one choice that the word stands for, whatever its letter case. Otherwise the word as it was."""
    if not choices or not isinstance(given, str) or given in choices:
        return given
    word = given.lower().removeprefix("$").replace(" ", "_")
    fitting = [each for each in choices if word in (str(each).lower(), *_OTHER_WORDS.get(each, ()))]
    return fitting[0] if len(fitting) == 1 else given


def unpacked(given: Any) -> Any:
    """Small models send a nested list or object as JSON text."""
    if isinstance(given, str) and _JSON_START.match(given):
        try:
            return json.loads(given)
        except (ValueError, RecursionError):
            return given
    return given
