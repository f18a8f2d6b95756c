"""What a plan may say. Its JSON schema has no recursion and no free-form map, so that any model can fill it in."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import date
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Discriminator,
    Field,
    GetJsonSchemaHandler,
    Tag,
    WithJsonSchema,
    model_validator,
)
from pydantic.json_schema import SkipJsonSchema

from hopline.core.errors import did_you_mean
from hopline.core.filters import Condition, Operator
from hopline.traversal.plans.times import duration, offset_from_now
from hopline.traversal.relations import Direction

MOST_HOPS = 16
MOST_STEPS = 8
MOST_BRANCHES = 6
MOST_STARTS = 1_000
START, END, EDGE = "start", "end", "edge"
ROW_KEYS = ("id", "name", "label", "hops", "path")
OTHER_PATHS, EXAMPLES = "also", "examples"
ENTITY, LOWER_BOUNDS = "entity", "lower_bounds"

Test = Literal[Operator, "last", "next"]
ORDERINGS = ("lt", "le", "gt", "ge")
_OR_MISSING = "or_missing"
_SCALARS = [{"type": "string"}, {"type": "number"}, {"type": "boolean"}]
_TEXTS = {"type": "array", "items": {"type": "string"}}
_ONE_OR_MORE = WithJsonSchema({"anyOf": [{"type": "string"}, _TEXTS]})


class Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _null_is_left_out(cls, given: Any) -> Any:
        if not isinstance(given, Mapping):
            return given
        return {
            key: value for key, value in given.items() if value is not None or key not in cls.model_fields
        }

    @classmethod
    def __get_pydantic_json_schema__(cls, core_schema: Any, handler: GetJsonSchemaHandler) -> dict[str, Any]:
        """Leaves out what would cost a model tokens and tell it nothing."""
        schema = handler(core_schema)
        own = handler.resolve_ref_schema(schema)
        own.pop("description", None)
        for field in own.get("properties", {}).values():
            field.pop("title", None)
            field.pop("maxItems", None)
            if not field.get("default"):
                field.pop("default", None)
            if members := field.pop("anyOf", None) or field.pop("oneOf", None):
                members = [member for member in members if member != {"type": "null"}]
                field.update(members[0] if len(members) == 1 else {"anyOf": members})
        return schema


def as_list(given: Any) -> Any:
    return given if isinstance(given, list | tuple) else [given]


class Clause(Part):
    """A test of one property."""

    property: str
    op: Test = "eq"
    value: Annotated[Any, WithJsonSchema({"anyOf": [*_SCALARS, _TEXTS]})]
    or_missing: bool = False

    @model_validator(mode="before")
    @classmethod
    def _as_meant(cls, given: Any) -> Any:
        """Models write `"false"` for false, and mix up `eq` and `in`."""
        if not isinstance(given, Mapping):
            return given
        op, value = given.get("op") or "eq", given.get("value")
        if op == "exists" and value in (None, "true", "false"):
            return {**given, "value": value != "false"}
        if op in ("in", "not_in") and value is not None:
            return {**given, "value": as_list(value)}
        if op in ("eq", "ne") and isinstance(value, list):
            return {**given, "op": "in" if op == "eq" else "not_in"}
        return given

    @model_validator(mode="after")
    def _value_fits(self) -> Self:
        if self.op == "last" or self.op == "next":
            duration(self.value)
            return self
        Condition(self.property, self.op, self.value)
        if isinstance(self.value, list) and not all(
            isinstance(item, str | int | float | date) for item in self.value
        ):
            raise ValueError(f"'{self.op}' on {self.property} takes a list of plain values")
        if self.op in ORDERINGS:
            offset_from_now(self.value)
        return self


def _clauses(given: Any) -> Any:
    """Reads the mapping form, `{tier: 1, at: {last: 6h}}`, as a list of clauses."""
    if not isinstance(given, Mapping):
        return given
    if {"property", "value"} <= given.keys() <= Clause.model_fields.keys():
        return [given]
    clauses = []
    for name, test in given.items():
        if not isinstance(test, Mapping):
            test = {"in" if isinstance(test, list | tuple) else "eq": test}
        if not test.keys() - {_OR_MISSING}:
            raise ValueError(f"the condition on {name} is empty")
        for op, value in test.items():
            if op != _OR_MISSING and op not in get_args(Test):
                raise ValueError(
                    f"'{op}' on {name} is not a test. {did_you_mean(str(op), get_args(Test), 20)}"
                )
            if value is None:
                raise ValueError(
                    f"'{op}' on {name} has no value. To test for a missing one, use exists: false"
                )
            if op != _OR_MISSING:
                clauses.append(
                    {"property": name, "op": op, "value": value, _OR_MISSING: test.get(_OR_MISSING)}
                )
    return clauses


Where = Annotated[list[Clause], Field(max_length=32), BeforeValidator(_clauses)]
Names = Annotated[list[str], Field(max_length=32), BeforeValidator(as_list)]


class Step(Part):
    """From the entities so far to those that a relation leads to."""

    relation: Annotated[Names, _ONE_OR_MORE] = []
    direction: Direction | None = Field(None, description="out follows the arrow. Default: what fits.")
    label: str | None = None
    where: Where = []
    edge_where: Where = []
    min_hops: int | None = Field(None, ge=0, le=MOST_HOPS)
    max_hops: int | None = Field(None, ge=0, le=MOST_HOPS)
    name: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, given: Any) -> Any:
        return {"relation": given} if isinstance(given, str) else given

    @model_validator(mode="after")
    def _is_sound(self) -> Self:
        if self.fewest > self.most:
            raise ValueError(f"min_hops is {self.fewest}, which is more than max_hops")
        if self.name is not None and (not self.name.isidentifier() or self.name in (START, END, EDGE)):
            raise ValueError(f"a step's name is one word other than {START}, {END} and {EDGE}")
        return self

    @property
    def fewest(self) -> int:
        return int(self.max_hops != 0) if self.min_hops is None else self.min_hops

    @property
    def most(self) -> int:
        return max(self.fewest, 1) if self.max_hops is None else self.max_hops

    @property
    def is_open_ended(self) -> bool:
        """Whether `max_hops` is a bound on a search, and not the exact shape of what is wanted."""
        return bool(self.max_hops) and (self.min_hops is None or self.most > max(self.fewest, 1))


class Scan(Part):
    """Every entity that fits."""

    label: str | None = None
    where: Where = []


Entities = Annotated[
    list[Annotated[str, Field(min_length=1, max_length=2_000)]],
    Field(min_length=1, max_length=MOST_STARTS),
    BeforeValidator(as_list),
    _ONE_OR_MORE,
]
Start = Annotated[
    Annotated[Entities, Tag("entities")] | Annotated[Scan, Tag("scan")],
    Discriminator(lambda given: "scan" if isinstance(given, Mapping | Scan) else "entities"),
]
Steps = Annotated[list[Step], Field(max_length=MOST_STEPS), BeforeValidator(as_list)]


class Branch(Part):
    """Another walk. With no start, it is tried from each match."""

    start: Start | None = None
    steps: Steps = []

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if self.start is None and not self.steps:
            raise ValueError("a branch needs a start, steps or both")
        return self


class Aggregate(Part):
    """Over the whole match, taking each entity or edge once."""

    op: Literal["count", "sum", "min", "max", "mean"] = "count"
    of: str | None = Field(None, description="A field. count also takes edge, start or a step's name.")
    where: Where = []
    period: str | None = Field(None, description="Compare the last period, such as 1y, with the one before.")
    dated_by: str | None = Field(None, description="The time property that period goes by.")
    name: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, given: Any) -> Any:
        return {"op": given} if isinstance(given, str) else given

    @model_validator(mode="after")
    def _is_sound(self) -> Self:
        if self.op != "count" and self.of is None:
            raise ValueError(f"{self.op} needs 'of', the field to take it over")
        if (self.period is None) != (self.dated_by is None):
            raise ValueError("period and dated_by go together")
        if self.period is not None:
            duration(self.period)
        return self

    @property
    def keys(self) -> tuple[str, ...]:
        """The names of its values: one, or this period's, the one before and the change between them."""
        name = self.name or (self.op if self.of is None else f"{self.op}_{self.of}")
        return (name, f"{name}_previous", f"{name}_change_pct") if self.period else (name,)


# A model writes these as the one list `combine`, which takes a third of the tokens to describe.
Branches = SkipJsonSchema[Annotated[list[Branch], Field(max_length=MOST_BRANCHES), BeforeValidator(as_list)]]


class Plan(Part):
    start: Start = Field(description="Entities by name, key or id; or a label with a filter.")
    steps: Steps = Field(
        [],
        description="Each takes one hop unless it gives a range. label and where test the entity that it ends on, "
        "and edge_where every edge. Ops last and next take a duration (6h, 90d). A time is ISO 8601, now or now-6h.",
    )
    union: Branches = []
    intersect: Branches = []
    subtract: Branches = []
    properties: Names = Field(
        [],
        description="Fields to show. A field is a property of the match, edge.PROPERTY, STEP.PROPERTY, "
        "or days_since, days_until, year or month of one, as in days_since(opened).",
    )
    order_by: Names = Field([], description="Fields, or aggregates' names. A leading - is descending.")
    aggregates: Annotated[list[Aggregate], Field(max_length=24), BeforeValidator(as_list)] = []
    group_by: str | None = Field(
        None, description="A field, start, end or a step's name. Each row is a group."
    )

    @model_validator(mode="after")
    def _is_sound(self) -> Self:
        if any(branch.start is None for branch in self.union):
            raise ValueError("each branch of a union needs a start")
        _each_once([step.name for step in self.steps if step.name], "steps")
        keys = [key for aggregate in self.aggregates for key in aggregate.keys]
        _each_once(keys, "aggregates")
        reserved = (
            ENTITY,
            LOWER_BOUNDS,
            *(() if self.group_by is None else (*ROW_KEYS, OTHER_PATHS, self.group_by)),
        )
        if taken := [key for key in keys if key in reserved]:
            raise ValueError(f"a result already has '{taken[0]}', so give the aggregate another name")
        return self


def _each_once(names: list[str], what: str) -> None:
    if repeated := [name for name in names if names.count(name) > 1]:
        raise ValueError(f"two {what} are called '{repeated[0]}'. Give each a name of its own")
