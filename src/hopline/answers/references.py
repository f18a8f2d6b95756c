"""Writes out the references in a reply, such as `{{r1.total}}`, from the results that they name."""

from __future__ import annotations

import ast
import operator
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any

from hopline.answers.passages import Span
from hopline.core.filters import as_moment
from hopline.core.phrases import listed
from hopline.core.results import Result
from hopline.tools.sentences import chain_text

GUIDE = """\
- Each result has a `ref`. Write {{r1.total}} and Hopline puts the value there, so it can't be miscopied. Prefer that:
  {{r1.KEY}} for one of its values, {{r1.rows.name}} for a column, {{r1.rows[0].FIELD}}, {{r1.rows[FIELD == "x"].name}}
  (also != < >), {{r1.rows["NAME"].path}} for the edges to a row, {{table(r1.rows[:10], "name", "FIELD")}}, and on those
  + - * / count() sum() mean() min() max() days(from, to) percent(part, whole), which writes the % too."""

_REFERENCE = re.compile(r"\{\{([^{}\n]{1,300})\}\}")
_OPERATORS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
_OVER_ALL_ROWS: dict[str, Callable[[list[Any]], Any]] = {
    "count": len,
    "sum": sum,
    "mean": fmean,
    "min": min,
    "max": max,
}


class BadReference(Exception):
    """The message says what there is instead."""


@dataclass
class Expansion:
    text: str
    spans: list[Span] = field(default_factory=list)
    """The parts of the text that Hopline wrote."""
    computed: list[float] = field(default_factory=list)
    """The numbers among them that are no field of a result."""
    problems: list[str] = field(default_factory=list)


class _Percent(float):
    pass


def expand(reply: str, results: Mapping[str, Result], sentence: Callable[[Result], str]) -> Expansion:
    """What a reference brings in is never read again, so a graph's own text can't pose as one."""
    expansion, done = Expansion(""), 0
    for found in _REFERENCE.finditer(reply):
        expansion.text += reply[done : found.start()]
        done = found.end()
        try:
            node = ast.parse(found[1].strip(), mode="eval").body
            value = _Evaluation(results).of(node)
            text = sentence(value) if isinstance(value, Result) else written(value)
        except BadReference as error:
            expansion.problems.append(f"{found[0]} can't be written out. {error}")
        except (SyntaxError, ArithmeticError, TypeError, ValueError, RecursionError) as error:
            expansion.problems.append(f"{found[0]} can't be worked out: {error}.")
        else:
            if text.startswith("|") and expansion.text.rpartition("\n")[2].strip():
                expansion.text += "\n\n"
            expansion.spans.append((len(expansion.text), len(expansion.text) + len(text)))
            expansion.text += (
                f"{text}\n\n" if text.startswith("|") and reply[done : done + 1].strip("\n") else text
            )
            if isinstance(node, ast.Call | ast.BinOp) and isinstance(value, int | float):
                expansion.computed.append(value)
    expansion.text += reply[done:]
    return expansion


def written(value: Any) -> str:
    if isinstance(value, _Markdown):
        return str(value)
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, _Percent):
        return f"{round(value, 1):g}%"
    if isinstance(value, int | float):
        rounded = float(f"{value:.3g}") if abs(value) < 1 else round(value, 2)
        # Years and most ids read wrongly with separators.
        return format(int(value) if value == int(value) else rounded, "," if 1e4 <= abs(value) < 1e9 else "")
    if isinstance(value, list):
        if value and all(isinstance(hop, dict) and "source_id" in hop for hop in value):
            return chain_text({"path": value})
        return listed(list(dict.fromkeys(map(written, value))), most=len(value)) or "none"
    if isinstance(value, dict):
        fields = (f"{name}: {written(item)}" for name, item in value.items())
        return written(value["name"]) if "name" in value else ", ".join(fields)
    return "no value" if value is None else " ".join(str(value).split())


class _Markdown(str):
    pass


class _Evaluation:
    """A number can't be written into a sum, or any figure could pass for a result."""

    def __init__(self, results: Mapping[str, Result]) -> None:
        self._results = results

    def of(self, node: ast.expr) -> Any:
        match node:
            case ast.Name(id=name):
                return _pick(self._results, name)
            case ast.Attribute(value=holder, attr=name):
                return _field(self.of(holder), name)
            case ast.Subscript(value=holder, slice=index):
                return _select(self.of(holder), index)
            case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATORS:
                return _OPERATORS[type(op)](_number(self.of(left)), _number(self.of(right)))
            case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]):
                return self._call(name, arguments)
        raise BadReference("Use only results, their fields, and arithmetic on those.")

    def _call(self, name: str, arguments: list[ast.expr]) -> Any:
        match name, arguments:
            case "table", [rows, *columns]:
                return _table(self.of(rows), [ast.literal_eval(column) for column in columns])
            case "percent", [part, whole]:
                return _Percent(100 * _number(self.of(part)) / _number(self.of(whole)))
            case "days", [start, end]:
                first, last = as_moment(self.of(start)), as_moment(self.of(end))
                if first is None or last is None:
                    raise BadReference("days takes two dates.")
                return (last.date() - first.date()).days
            case _, [values] if name in _OVER_ALL_ROWS:
                self._refuse_cut_rows(values)
                return _OVER_ALL_ROWS[name]([each for each in _list(self.of(values)) if each is not None])
        raise BadReference(f"The functions are {', '.join(_OVER_ALL_ROWS)}, percent, days and table.")

    def _refuse_cut_rows(self, node: ast.expr) -> None:
        parts = list(ast.walk(node))
        if any(isinstance(part, ast.Slice) for part in parts) or "rows" not in ast.unparse(node):
            return
        for result in (self._results.get(part.id) for part in parts if isinstance(part, ast.Name)):
            if result and result.truncated and len(result.rows) < result.total:
                raise BadReference(
                    f"It has only {len(result.rows)} of {result.total:,} rows. Let a tool add up."
                )


def _pick(fields: Mapping[str, Any], name: str) -> Any:
    if name not in fields:
        raise BadReference(f"There is no '{name}', only {listed(list(fields), most=30) or 'nothing'}.")
    return fields[name]


def _field(holder: Any, name: str) -> Any:
    if isinstance(holder, Result):
        return _pick(
            holder.values | {"total": holder.total, "rows": holder.rows, "values": holder.values}, name
        )
    if isinstance(holder, list):
        cells = [_field(item, name) for item in holder]
        return [each for cell in cells for each in (cell if isinstance(cell, list) else [cell])]
    if not isinstance(holder, dict):
        raise BadReference(f"{written(holder)} has no '{name}'.")
    value = _pick(holder, name)
    return _Markdown(chain_text(holder)) if name == "path" and value and "id" in holder else value


def _select(holder: Any, index: ast.expr) -> Any:
    match index:
        case ast.Slice(lower=lower, upper=upper, step=None):
            first, last = (None if end is None else ast.literal_eval(end) for end in (lower, upper))
            return _list(holder)[first:last]
        case ast.Compare(left=ast.Name(id=name), ops=[op], comparators=[given]) if type(op) in _OPERATORS:
            wanted = {"true": True, "false": False}.get(ast.unparse(given))
            wanted = ast.literal_eval(given) if wanted is None else wanted
            return [row for row in _list(holder) if _passes(_field(row, name), type(op), wanted)]
    key = ast.literal_eval(index)
    if isinstance(holder, list) and isinstance(key, int):
        if not -len(holder) <= key < len(holder):
            raise BadReference(f"There are {len(holder)}, counted from 0.")
        return holder[key]
    if isinstance(holder, list):
        named = [row for row in holder if isinstance(row, dict) and key in (row.get("name"), row.get("id"))]
        if len(named) > 1:
            raise BadReference(f"Several rows are called '{key}'. Give the number of one.")
        return named[0] if named else _field(holder, key)
    return _field(holder, str(key))


def _passes(cell: Any, test: type, wanted: Any) -> bool:
    if isinstance(cell, list) and test in (ast.Eq, ast.NotEq):
        return (wanted in cell) == (test is ast.Eq)
    return cell is not None and bool(_OPERATORS[test](cell, wanted))


def _table(rows: Any, columns: list[str]) -> _Markdown:
    rows = _list(rows.rows if isinstance(rows, Result) else rows)
    if not rows:
        raise BadReference("There are no rows.")
    columns = columns or [name for name in rows[0] if name not in ("id", "label", "path", "also")]
    lines = [columns, ["---"] * len(columns), *([_field(row, name) for name in columns] for row in rows)]
    cells = ((written(cell).replace("|", "\\|") for cell in line) for line in lines)
    return _Markdown("\n".join(f"| {' | '.join(line)} |" for line in cells))


def _list(value: Any) -> list[Any]:
    if not isinstance(value, list):
        raise BadReference("That is not a list.")
    return value


def _number(value: Any) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise BadReference("Arithmetic takes numbers.")
    return value
