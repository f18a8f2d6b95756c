"""A tool made from a fixed Cypher statement with typed parameters."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from datetime import date, datetime
from typing import Annotated, Any, Literal, get_args

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError, create_model

from hopline.core.errors import Refusal, did_you_mean
from hopline.core.results import Result
from hopline.core.schema import Schema
from hopline.core.values import in_utc
from hopline.cypher import check_cypher
from hopline.cypher.query_result import Dialect
from hopline.tools.cypher.tool import rows_sentence, run_guarded
from hopline.tools.definition import EntityName, Example, Paged, Tool
from hopline.traversal.view import View

_ANY_ENGINE = "default"
_KEY_SUFFIX = "_key"
_TYPES: dict[str, Any] = {
    "entity": EntityName,
    "text": str,
    "integer": Annotated[int, Field(gt=-(2**63), lt=2**63)],
    "number": Annotated[float, Field(allow_inf_nan=False)],
    "boolean": bool,
    "date": date,
    "datetime": datetime,
    "list": list[str],
}


class StatementParameter(BaseModel):
    """One with no `default` is required. An entity `x` is resolved: `$x` is its name and `$x_key` its key."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    type: Literal["entity", "text", "integer", "number", "boolean", "date", "datetime", "list"] = "text"
    description: str | None = None
    default: Any = None
    label: str | None = None
    """The label that an entity must have."""


def statement_tool(
    name: str,
    description: str,
    statement: str | Mapping[str, str],
    parameters: Mapping[str, StatementParameter],
    *,
    examples: Sequence[Example] = (),
    allow: Iterable[str] = (),
) -> Tool[Any]:
    """Raises ValueError, with a message for the author, where the guard refuses the statement.

    `statement` may map each dialect, or `default`, to its own text.
    """
    allow = tuple(allow)
    statements = {_ANY_ENGINE: statement} if isinstance(statement, str) else dict(statement)
    if not statements:
        raise ValueError("there is no statement")
    for dialect, text in statements.items():
        _check(dialect, text, parameters, allow)
    fields: dict[str, Any] = {key: _field(key, parameter) for key, parameter in parameters.items()}

    def run(view: View, arguments: Paged) -> Result:
        text = statements.get(view.dialect) or statements.get(_ANY_ENGINE)
        if text is None:
            raise Refusal(f"{name} has no statement for {view.dialect}.")
        return run_guarded(view, text, _bound(view, parameters, arguments), arguments, allow)

    def missing(schema: Schema) -> str | None:
        verdicts = [check_cypher(text, schema, allow=allow) for text in statements.values()]
        return None if any(verdicts) else f"{name} doesn't fit this graph. {verdicts[0].reason}"

    arguments = create_model(name, __base__=Paged, **fields)
    return Tool(name, description, arguments, run, examples, rows_sentence, unfiltered=True, missing=missing)


def _check(
    dialect: str, text: str, parameters: Mapping[str, StatementParameter], allow: Sequence[str]
) -> None:
    dialects = (*get_args(Dialect), _ANY_ENGINE)
    if dialect not in dialects:
        raise ValueError(f"'{dialect}' is not a dialect. {did_you_mean(dialect, dialects)}")
    verdict = check_cypher(text, allow=allow)
    if not verdict.allowed:
        raise ValueError(f"the statement is refused. {verdict.reason}")
    owners = {key + _KEY_SUFFIX: key for key, each in parameters.items() if each.type == "entity"}
    if clashing := owners.keys() & parameters.keys():
        raise ValueError(f"the parameter {min(clashing)} has the name of an entity's key. Rename it")
    owners |= {key: key for key in parameters}
    if unknown := [key for key in verdict.parameters if key not in owners]:
        raise ValueError(
            f"the statement uses ${unknown[0]}, which is no parameter. {did_you_mean(unknown[0], owners)}"
        )
    if unused := parameters.keys() - {owners[key] for key in verdict.parameters}:
        raise ValueError(f"the statement never uses ${min(unused)}")


def _field(key: str, parameter: StatementParameter) -> tuple[Any, Any]:
    if not key.isidentifier() or key.startswith("_") or key in Paged.model_fields or hasattr(Paged, key):
        raise ValueError(f"'{key}' can't name a parameter. Rename it")
    kind = _TYPES[parameter.type]
    described: dict[str, Any] = {"description": parameter.description} if parameter.description else {}
    if "default" not in parameter.model_fields_set:
        return kind, Field(**described)
    if parameter.default is None:
        return kind | None, Field(None, **described)
    try:
        return kind, Field(TypeAdapter(kind).validate_python(parameter.default), **described)
    except ValidationError:
        raise ValueError(f"the default of {key} is not of type {parameter.type}") from None


def _bound(view: View, parameters: Mapping[str, StatementParameter], arguments: Paged) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for key, parameter in parameters.items():
        value = values[key] = getattr(arguments, key)
        if parameter.type == "entity":
            ref = view.resolve(value, parameter.label).ref if value else None
            values[key], values[key + _KEY_SUFFIX] = (ref.name, ref.key) if ref else (None, None)
        elif isinstance(value, datetime):
            values[key] = in_utc(value)
    return values
