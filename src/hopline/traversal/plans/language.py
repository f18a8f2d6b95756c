"""What a plan may say. Its JSON schema has no recursion and no free-form map, so that any model can fill it in.

A field's `description` goes to a model with every request, so it is short. The docstring under a field is for people,
and takes its place in the reference.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from datetime import date
from typing import Annotated, Any, ClassVar, Literal, Self, get_args

from pydantic import (
    BeforeValidator,
    Discriminator,
    Field,
    GetJsonSchemaHandler,
    Tag,
    WithJsonSchema,
    model_validator,
)
from pydantic.json_schema import SkipJsonSchema

from hopline.core.coercion import CoercingModel, as_choice, unpacked
from hopline.core.errors import did_you_mean
from hopline.core.filters import Condition, Operator
from hopline.traversal.plans.periods import duration, offset_from_now
from hopline.traversal.relations import Direction, type_and_direction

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
_JOINING = re.compile(r"\$?(or|and|not|any|all)", re.IGNORECASE)
_CALL = re.compile(r"(\w+)\((.*)\)", re.DOTALL)
_SCALARS = [{"type": "string"}, {"type": "number"}, {"type": "boolean"}]
_TEXTS = {"type": "array", "items": {"type": "string"}}
_ONE_OR_MORE = WithJsonSchema({"anyOf": [{"type": "string"}, _TEXTS]})


class PlanPart(CoercingModel):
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


AS_LIST = BeforeValidator(lambda given: as_list(unpacked(given)))


class Clause(PlanPart):
    """A filter is a list of tests that must all hold. It may also be a mapping, such as `{tier: 1, at: {last: 6h}}`.

    [Write a filter](../plans.md#filters) has examples.
    """

    other_keys: ClassVar[Mapping[str, str]] = {"field": "property", "key": "property", "operator": "op"}

    property: str
    """The property to test."""
    op: Test = "eq"
    """How to compare it. `contains`, `starts_with` and `ends_with` ignore letter case, and the others don't. `last`
    and `next` test for a time within a duration of now, ends included."""
    value: Annotated[Any, WithJsonSchema({"anyOf": [*_SCALARS, _TEXTS]})]
    """What to compare it with. It is read as the property's kind, so `"1"` matches 1. `in` and `not_in` take a list,
    and `exists` takes true or false."""
    or_missing: bool = False
    """Also pass where the property is missing. Without this, a missing one fails every test but `exists: false`."""

    @classmethod
    def _amended(cls, given: dict[str, Any]) -> dict[str, Any]:
        """Models write `"false"` for false, and mix up `eq` and `in`."""
        op, value = given.get("op", "eq"), given.get("value")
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
    if isinstance(given := unpacked(given), str):
        raise ValueError(
            'a filter is a list of tests, such as [{"property": "size", "op": "gt", "value": 3}]'
        )
    if isinstance(given, Mapping):
        return [given] if _is_a_clause(given) else list(_from_mapping(given))
    if not isinstance(given, list | tuple):
        return given
    return [
        clause
        for each in given
        for clause in (_from_mapping(each) if isinstance(each, Mapping) and _is_short(each) else [each])
    ]


def _is_a_clause(given: Mapping[str, Any]) -> bool:
    keys = {Clause.other_keys.get(key, key) for key in given}
    # `{key: colour, value: red}` may well test two properties.
    return {"property", "value"} <= keys <= Clause.model_fields.keys() and (
        "property" in given or "op" in keys
    )


def _is_short(given: Mapping[str, Any]) -> bool:
    return bool(given) and not given.keys() & {*Clause.model_fields, *Clause.other_keys}


def _from_mapping(given: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    tests = get_args(Test)
    for name, test in given.items():
        if (
            _JOINING.fullmatch(str(name))
            and isinstance(test, list)
            and any(isinstance(each, Mapping) for each in test)
        ):
            raise ValueError(
                f"'{name}' can't join tests: all those of a filter must hold. For alternatives, give a property "
                "a list of values, or add a union"
            )
        if not isinstance(test, Mapping):
            test = {"in" if isinstance(test, list | tuple) else "eq": test}
        if not test.keys() - {_OR_MISSING}:
            raise ValueError(f"the condition on {name} is empty")
        for op, value in test.items():
            if op != _OR_MISSING and as_choice(op, tests) not in tests:
                raise ValueError(f"'{op}' on {name} is not a test. {did_you_mean(str(op), tests, 20)}")
            if value is None:
                raise ValueError(
                    f"'{op}' on {name} has no value. To test for a missing one, use exists: false"
                )
            if op != _OR_MISSING:
                yield {"property": name, "op": op, "value": value, _OR_MISSING: test.get(_OR_MISSING)}


Where = Annotated[list[Clause], Field(max_length=32), BeforeValidator(_clauses)]
Names = Annotated[list[str], Field(max_length=32), AS_LIST]


class PlanStep(PlanPart):
    """A step goes from the entities so far to those that a relation leads to.

    `"OWNS"` or `"OWNS:in"` alone may stand in place of the mapping.
    """

    other_keys: ClassVar[Mapping[str, str]] = {"type": "relation", "relations": "relation"}

    relation: Annotated[Names, _ONE_OR_MORE] = []
    """The type of edge to follow, or several of which any will do. By default, every type."""
    direction: Direction | None = None
    """`out` follows the stored arrow, `in` goes against it, and `both` does either. By default, the one that fits the
    schema. Where both fit, a single relation is followed `out`, and the result says so; several, or none, are followed
    both ways."""
    label: str | None = None
    """The label that an entity must have where the step ends."""
    where: Where = []
    """A filter on the entity where the step ends."""
    edge_where: Where = []
    """A filter on every edge that the step crosses."""
    min_hops: int | None = Field(None, ge=0, le=MOST_HOPS)
    """The fewest hops. By default, 1. With 0, the entities so far match too."""
    max_hops: int | None = Field(None, ge=0, le=MOST_HOPS)
    """The most hops. By default, `min_hops`, and at least 1."""
    name: str | None = None
    """One word by which a field can refer to this step, as in `NAME.status`."""

    @classmethod
    def _from_text(cls, text: str) -> Any:
        return type_and_direction(text)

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


class Scan(PlanPart):
    """A walk starts from every entity that fits."""

    label: str | None = None
    """The label that they must have. By default, any."""
    where: Where = []
    """A filter on their properties."""


Entities = Annotated[
    list[Annotated[str, Field(min_length=1, max_length=2_000)]],
    Field(min_length=1, max_length=MOST_STARTS),
    BeforeValidator(as_list),
    _ONE_OR_MORE,
]
Start = Annotated[
    Annotated[Entities, Tag("entities")] | Annotated[Scan, Tag("scan")],
    Discriminator(lambda given: "scan" if isinstance(given, Mapping | Scan) else "entities"),
    BeforeValidator(unpacked),
]
Steps = Annotated[list[PlanStep], Field(max_length=MOST_STEPS), AS_LIST]


class Branch(PlanPart):
    """Another walk. With no start, it is tried from each match."""

    start: Start | None = None
    """Where this walk starts. With none, it is tried from each match of the main walk. A union needs one."""
    steps: Steps = []
    """Its steps."""

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if self.start is None and not self.steps:
            raise ValueError("a branch needs a start, steps or both")
        return self


class Aggregate(PlanPart):
    """An aggregate covers every match, and takes each entity or edge once, however many walks reach it.

    `"count"` or `"sum(amount)"` alone may stand in place of the mapping.
    """

    other_keys: ClassVar[Mapping[str, str]] = {
        "field": "of",
        "property": "of",
        "function": "op",
        "as": "name",
    }

    op: Literal["count", "count_distinct", "sum", "min", "max", "mean"] = "count"
    """What to work out. `count_distinct` counts different values. `min` and `max` also take times and text. Missing
    values are skipped."""
    of: str | None = Field(None, description="A field, edge, start or STEP.")
    """The [field](../plans.md#fields) to take it over. Only `count` needs none, and then counts the matches. Given
    `start`, `edge` or a step's name, it counts the entities or edges there. Given a property, it counts those that have
    it."""
    where: Where = []
    """A filter on those entities or edges, for this aggregate alone."""
    period: str | None = Field(None, description="Such as 1y: compared with the one before.")
    """A duration such as `1y`. It gives three values: `NAME` for the last period, `NAME_previous` for the one before,
    and `NAME_change_pct`."""
    dated_by: str | None = None
    """The property whose time puts each entity or edge in a period. It goes with `period`."""
    name: str | None = None
    """Its key in `values`, or in each group's row. By default `count`, or `OP_FIELD` as in `sum_amount`."""

    @classmethod
    def _from_text(cls, text: str) -> Any:
        return {"op": call[1], "of": call[2]} if (call := _CALL.fullmatch(text)) else {"op": text}

    @classmethod
    def _amended(cls, given: dict[str, Any]) -> dict[str, Any]:
        return given | {"of": None} if given.get("of") == "*" else given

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
Branches = SkipJsonSchema[Annotated[list[Branch], Field(max_length=MOST_BRANCHES), AS_LIST]]


class Plan(PlanPart):
    start: Start = Field(description="Names, or a label and filter.")
    """Where the walk starts: an entity, a list of them, or every entity that fits a label and a filter."""
    steps: Steps = Field(
        [],
        description="One hop each, unless a range. label and where test its end. last and next take a duration (90d). "
        "A time is ISO 8601 or now-6h.",
    )
    """Up to 8 steps, taken in order. The entities where the last one ends are the matches."""
    union: Branches = []
    intersect: Branches = []
    subtract: Branches = []
    properties: Names = Field(
        [],
        description="Fields: P, edge.P, start.P, STEP.P, days_since(P), days_until(P), days_between(P,Q), year(P), "
        "month(P).",
    )
    """The [fields](../plans.md#fields) to show on each row, such as `amount`, `edge.since` or `days_since(opened)`."""
    order_by: Names = Field([], description="Fields or aggregates; -P descends.")
    """The fields or aggregates to sort by. `-amount` puts the largest first, and `-hops` the furthest. Missing values
    go last, and ties go by hops, name and id."""
    aggregates: Annotated[list[Aggregate], Field(max_length=24), AS_LIST] = []
    """Counts, sums and the like, which go in `values`. The rows are then the top three, as examples to cite, unless you
    give a `limit`."""
    group_by: Annotated[Names, _ONE_OR_MORE] = Field(
        [], description="One or two fields, start, end or steps' names."
    )
    """One or two fields. Each row is then a group with its own aggregates, by default a count. `start`, `end` or a
    step's name groups by the entity there."""
    having: Where = Field([], description="Tests on a group's aggregates.")
    """A filter on each group's aggregates."""
    each: Literal["edge", "pair"] | None = Field(
        None, description="A row for each last edge, or start and end."
    )
    """`edge` gives a row for each edge of the last step, which must be one hop. `pair` gives one for each start and
    end. A plain `count` then counts those rows."""

    @model_validator(mode="after")
    def _is_sound(self) -> Self:
        if any(branch.start is None for branch in self.union):
            raise ValueError("each branch of a union needs a start")
        if len(self.group_by) > 2:
            raise ValueError("group_by takes one or two fields. Filter on the others")
        if self.each and self.group_by:
            raise ValueError("each and group_by both say what a row is, so give one of them")
        if self.having and not (self.group_by or self.each):
            raise ValueError("having tests the aggregates of groups, so it needs group_by")
        _each_once(self.group_by, "fields of group_by")
        _each_once([step.name for step in self.steps if step.name], "steps")
        keys = [key for aggregate in self.aggregates for key in aggregate.keys]
        _each_once(keys, "aggregates")
        reserved = (
            ENTITY,
            LOWER_BOUNDS,
            *((*ROW_KEYS, OTHER_PATHS, *self.group_by) if self.group_by or self.each else ()),
        )
        if taken := [key for key in keys if key in reserved]:
            raise ValueError(f"a result already has '{taken[0]}', so give the aggregate another name")
        return self


def _each_once(names: list[str], what: str) -> None:
    if repeated := [name for name in names if names.count(name) > 1]:
        raise ValueError(f"two {what} are called '{repeated[0]}'. Give each a name of its own")
