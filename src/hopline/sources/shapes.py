"""The base of the models that describe other people's formats."""

from __future__ import annotations

from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator
from pydantic.alias_generators import to_camel

T = TypeVar("T")


class Shape(BaseModel):
    """The part of a format that we read, in camelCase or snake_case. Null is the same as absent."""

    model_config = ConfigDict(alias_generator=to_camel, validate_by_name=True, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, value: Any) -> Any:
        if isinstance(value, dict) and None in value.values():
            return {key: item for key, item in value.items() if item is not None}
        return {} if value is None else value


def _listed(value: Any) -> Any:
    return [item for item in value if item is not None] if isinstance(value, list) else [value]


Several = Annotated[list[T], BeforeValidator(_listed)]
"""A list, or one item without the brackets."""
Name = Annotated[str, Field(min_length=1)]
