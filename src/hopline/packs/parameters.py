"""A pack tool's typed, bounded parameters, and the argument model that they make."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import UTC, date, datetime, timedelta
from functools import partial
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainSerializer,
    PlainValidator,
    WithJsonSchema,
    create_model,
    model_validator,
)

from hopline.core.filters import as_moment
from hopline.core.names import fold
from hopline.core.values import is_number
from hopline.tools.definition import Arguments, EntityName, Paged
from hopline.traversal.plans.language import AS_LIST
from hopline.traversal.plans.periods import duration, in_words, offset_from_now

MOST_ENTITIES = 50
_LONGEST_TEXT = 2_000
_MOST_PATHS = 5_000


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True, defer_build=True)


class Parameter(Section):
    """One with no `default` is required."""

    type: Literal[
        "entity", "integer", "number", "choice", "duration", "text", "paths", "boolean", "date", "datetime"
    ]
    """An `entity` is a name, key or id, resolved before anything runs. A `duration` is like `6h`, and a `datetime`
    is ISO 8601, `now` or `now-6h`. `paths` is a list of file paths.
    """
    description: str | None = None
    """What it means, for a model and for `hopline tools`."""
    default: Any = None
    """Its value where it is left out. With null, the test or branch that uses it is then dropped."""
    unset: str = "any"
    """What a sentence calls it where it was left out."""
    label: str | None = None
    """The label that an entity must have."""
    many: bool = False
    """Take a list of entities, by default 1 to 50."""
    min: Any = None
    """The smallest number, the shortest duration, or the fewest entities. An integer needs `min` and `max`."""
    max: Any = None
    """The largest number, the longest duration, or the most entities."""
    options: Annotated[
        dict[str, Any],
        BeforeValidator(
            lambda given: {str(each): each for each in given} if isinstance(given, list) else given
        ),
    ] = {}
    """What a `choice` may be: a list, or a mapping to what each stands for, as in `{serious: [critical, high]}`."""

    @model_validator(mode="after")
    def _is_sound(self) -> Self:
        if self.type != "entity" and (self.label or self.many):
            raise ValueError("only an entity has a label, or can be many")
        if (self.type == "choice") != bool(self.options):
            raise ValueError("a choice needs options, and nothing else has them")
        if self.type == "integer" and (self.min is None or self.max is None):
            raise ValueError("an integer needs a min and a max")
        bounds = [self._bound(given) for given in (self.min, self.max) if given is not None]
        if bounds != sorted(bounds):
            raise ValueError("min is more than max")
        return self

    def _bound(self, given: Any) -> Any:
        if self.type == "duration":
            return duration(given)
        if self.type not in ("integer", "number") and not self.many:
            raise ValueError("min and max are for a number, a duration or many entities")
        if not is_number(given) or (self.type != "number" and not isinstance(given, int)):
            raise ValueError(f"min and max must be {'numbers' if self.type == 'number' else 'whole numbers'}")
        return given

    @property
    def is_required(self) -> bool:
        return "default" not in self.model_fields_set

    @property
    def samples(self) -> list[Any]:
        """Arguments that between them show whether a plan can take all that this allows."""
        bounds = [bound for bound in (self.min, self.max) if bound is not None]
        by_type: dict[str, list[Any]] = {
            "entity": [["x"] if self.many else "x"],
            "integer": bounds,
            "number": bounds or [1.0],
            "choice": list(self.options),
            "duration": [timedelta(days=1)],
            "text": ["x"],
            "paths": [["x"]],
            "boolean": [True, False],
        }
        return by_type.get(self.type, [date(2000, 1, 1)])

    def in_a_plan(self, argument: Any) -> Any:
        if argument is None:
            return None
        if self.type == "choice":
            return self.options[argument]
        return in_words(argument) if self.type == "duration" else argument

    def as_field(self) -> tuple[Any, Any]:
        kind, details = self._annotation()
        if self.description:
            details["description"] = self.description
        if self.is_required:
            return kind, Field(**details)
        if self.default is None:
            return kind | None, Field(None, **details)
        return kind, Field(self.default, validate_default=True, **details)

    def _annotation(self) -> tuple[Any, dict[str, Any]]:
        if self.type == "entity":
            return self._entities()
        if self.type in ("integer", "number"):
            bounds = {
                rule: bound for rule, bound in (("ge", self.min), ("le", self.max)) if bound is not None
            }
            return (int, bounds) if self.type == "integer" else (float, bounds | {"allow_inf_nan": False})
        if self.type == "choice":
            return Annotated[Literal[tuple(self.options)], BeforeValidator(self._chosen)], {}
        if self.type == "duration":
            most = f", up to {in_words(duration(self.max))}" if self.max else ""
            as_text = (
                WithJsonSchema({"type": "string"}),
                PlainSerializer(lambda span: in_words(duration(span))),
            )
            kind = Annotated[timedelta, PlainValidator(partial(_span, self.min, self.max)), *as_text]
            return kind, {"title": "Duration", "description": f"Such as 30m, 6h or 90d{most}."}
        if self.type == "text":
            return str, {"min_length": 1, "max_length": _LONGEST_TEXT}
        if self.type == "paths":
            path = Annotated[str, Field(min_length=1, max_length=_LONGEST_TEXT)]
            return Annotated[list[path], Field(min_length=1, max_length=_MOST_PATHS), AS_LIST], {
                "title": "Paths"
            }
        if self.type == "datetime":
            return Annotated[datetime, BeforeValidator(_moment)], {}
        return {"boolean": bool, "date": date}[self.type], {}

    def _entities(self) -> tuple[Any, dict[str, Any]]:
        details: dict[str, Any] = {}
        if self.label:
            described = f"The name, key or id of {'each' if self.many else 'one'} {self.label}."
            details = {"description": described, "json_schema_extra": {"label": self.label}}
        if not self.many:
            return EntityName, details
        sizes = Field(min_length=self.min or 1, max_length=self.max or MOST_ENTITIES)
        return Annotated[list[EntityName], sizes, AS_LIST], details

    def _chosen(self, given: Any) -> Any:
        if str(given) in self.options:
            return str(given)
        return next((option for option in self.options if fold(option) == fold(str(given))), given)


def _moment(given: Any) -> datetime:
    offset = offset_from_now(given)
    if (moment := as_moment(given) if offset is None else datetime.now(UTC) + offset) is None:
        raise ValueError("it must be a time such as 2026-01-31T09:00:00Z, now or now-6h")
    return moment


def _span(least: Any, most: Any, given: Any) -> timedelta:
    span = duration(given)
    if least is not None and span < duration(least):
        raise ValueError(f"it must be at least {in_words(duration(least))}")
    if most is not None and span > duration(most):
        raise ValueError(f"it may be at most {in_words(duration(most))}")
    return span


def may_name_a_parameter(name: str) -> bool:
    """`principal` is the caller's to set, and never a tool's argument."""
    is_taken = name in (*Paged.model_fields, "principal") or hasattr(Paged, name)
    return name.isidentifier() and name.isascii() and not name.startswith(("_", "model_")) and not is_taken


def argument_model(tool: str, parameters: Mapping[str, Parameter], *, paged: bool) -> type[Arguments]:
    fields: dict[str, Any] = {name: parameter.as_field() for name, parameter in parameters.items()}
    return create_model(tool, __base__=Paged if paged else Arguments, **fields)
