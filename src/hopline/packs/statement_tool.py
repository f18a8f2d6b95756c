"""Runs a pack tool that is a fixed Cypher statement."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any, get_args

from hopline.core.errors import Refusal, did_you_mean
from hopline.core.results import Result
from hopline.core.schema import Schema
from hopline.core.values import in_utc
from hopline.cypher import check_cypher
from hopline.cypher.query_result import Dialect
from hopline.packs.parameters import Parameter
from hopline.tools.cypher.guarded_query import rows_sentence, run_guarded
from hopline.tools.definition import Paged, Tool
from hopline.traversal.view import View

_ANY_ENGINE = "default"
_KEY_SUFFIX = "_key"


def with_statement(
    tool: Tool[Any],
    statement: str | Mapping[str, str],
    parameters: Mapping[str, Parameter],
    allow: Sequence[str],
) -> Tool[Any]:
    """The tool, running this statement. Raises ValueError, with a message for the author, where it is refused.

    `statement` may map each dialect, or `default`, to its own text. An entity `x` is resolved: `$x` is its name,
    and `$x_key` its key.
    """
    statements = {_ANY_ENGINE: statement} if isinstance(statement, str) else dict(statement)
    if not statements:
        raise ValueError("there is no statement")
    if many := [name for name, each in parameters.items() if each.many]:
        raise ValueError(f"a statement takes one entity for a parameter, so {many[0]} can't be many")
    for dialect, text in statements.items():
        _check(dialect, text, parameters, allow)

    def run(view: View, arguments: Paged) -> Result:
        text = statements.get(view.dialect) or statements.get(_ANY_ENGINE)
        if text is None:
            raise Refusal(f"{tool.name} has no statement for {view.dialect}.")
        return run_guarded(view, text, _bound(view, parameters, arguments), arguments, allow)

    def missing(schema: Schema) -> str | None:
        verdicts = [check_cypher(text, schema, allow=allow) for text in statements.values()]
        misfit = None if any(verdicts) else f"{tool.name} doesn't fit this graph. {verdicts[0].reason}"
        return tool.missing(schema) or misfit

    return replace(tool, run=run, sentence=rows_sentence, runs_cypher=True, missing=missing)


def _check(dialect: str, text: str, parameters: Mapping[str, Parameter], allow: Sequence[str]) -> None:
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


def _bound(view: View, parameters: Mapping[str, Parameter], arguments: Paged) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for key, parameter in parameters.items():
        value = getattr(arguments, key)
        if parameter.type == "entity":
            ref = view.resolve(value, parameter.label).ref if value else None
            values[key], values[key + _KEY_SUFFIX] = (ref.name, ref.key) if ref else (None, None)
        elif isinstance(value, datetime):
            values[key] = in_utc(value)
        elif isinstance(value, timedelta):
            # Bound as the moment that long ago, which every dialect can compare.
            values[key] = view.now - value
        else:
            values[key] = parameter.in_a_plan(value)
    return values
