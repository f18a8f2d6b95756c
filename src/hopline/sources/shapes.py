"""The base of the models that describe other people's formats."""

from __future__ import annotations

from collections.abc import Callable
from typing import Annotated, Any, TypeVar

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    WrapValidator,
    model_validator,
)
from pydantic.alias_generators import to_camel
from pydantic_core import PydanticUseDefault

T = TypeVar("T")


class Shape(BaseModel):
    """The part of a format that we read, in camelCase or snake_case. Null is the same as absent."""

    model_config = ConfigDict(
        alias_generator=to_camel, validate_by_name=True, coerce_numbers_to_str=True, defer_build=True
    )

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, value: Any) -> Any:
        if isinstance(value, dict) and None in value.values():
            return {key: item for key, item in value.items() if item is not None}
        return {} if value is None else value


def first_of(value: Any) -> Any:
    """A list's first item, and any other value as it is."""
    return value[0] if isinstance(value, list) and value else value


def mapping_at(document: dict[str, Any], key: str) -> dict[str, Any]:
    """The mapping under a key, or an empty one if something else is there."""
    inner = document.get(key)
    return inner if isinstance(inner, dict) else {}


def short_for(key: str) -> BeforeValidator:
    """The long form of a setting that may be given as just its main key's value."""
    return BeforeValidator(lambda value: value if isinstance(value, dict) else {key: value})


def _listed(value: Any) -> Any:
    return [item for item in value if item is not None] if isinstance(value, list) else [value]


def _or_default(value: Any, validate: Callable[[Any], Any]) -> Any:
    try:
        return validate(value)
    except ValidationError:
        raise PydanticUseDefault from None


Incidental = Annotated[T, WrapValidator(_or_default)]
"""A field that no id or edge rests on. An odd value there is no reason to refuse a file, and is left out."""
Several = Annotated[list[T], BeforeValidator(_listed)]
"""A list, or one item without the brackets."""
Name = Annotated[str, Field(min_length=1)]
