"""The `cypher` tool: guard, run, and show by name."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

from pydantic import Field

from hopline.core.errors import Refusal
from hopline.core.phrases import joined, listed
from hopline.core.results import Result, Row
from hopline.cypher import check_cypher
from hopline.tools.bounds import report_bounds
from hopline.tools.definition import Paged, Tool
from hopline.tools.sentences import chain_text, total_of
from hopline.traversal.view import View

_FURTHEST_ROW = 100_000
_NOTHING: tuple[Any, ...] = (None, 0, [])


class CypherArguments(Paged):
    query: str = Field(min_length=1, description="One Cypher statement that only reads.")
    parameters: dict[str, Any] = Field(
        default_factory=dict, description="A value for each $name in the query."
    )


def cypher_tool(allow: Iterable[str] = ()) -> Tool[CypherArguments]:
    """`allow` extends the guard's allowlist of procedures and namespaced functions."""
    return Tool(
        "cypher",
        "Run one read-only Cypher statement, for a question that no other tool covers. "
        "It is checked against the schema first. Return a path to show how things connect.",
        CypherArguments,
        partial(_cypher, tuple(allow)),
        sentence=rows_sentence,
        runs_cypher=True,
    )


def _cypher(allow: tuple[str, ...], view: View, arguments: CypherArguments) -> Result:
    return run_guarded(view, arguments.query, arguments.parameters, arguments, allow)


def run_guarded(
    view: View, query: str, parameters: Mapping[str, Any], page: Paged, allow: Iterable[str]
) -> Result:
    from hopline.cypher.grammar import parse
    from hopline.tools.cypher.json_rows import LONGEST_LIST, RowWriter
    from hopline.tools.cypher.pitfalls import ladybug_pitfalls
    from hopline.tools.cypher.value_hints import near_misses

    verdict = check_cypher(query, view.reader.stored_schema(), allow=allow)
    if not verdict.allowed:
        raise Refusal(verdict.reason)
    if missing := [f"${name}" for name in verdict.parameters if name not in parameters]:
        raise Refusal(f"The query uses {listed(missing)}, but no value was given. Add it to parameters.")
    if page.offset > _FURTHEST_ROW:
        raise Refusal(f"The offset can be at most {_FURTHEST_ROW:,}. Narrow the query instead.")
    if not view.schema.labels and parse(verdict.query).scanning_nodes():
        # On a server, with no label to keep such a pattern to, it would match Hopline's own records.
        return Result(outcome="not_in_graph", message="The graph is empty.", values={"query": verdict.query})
    used = {name: parameters[name] for name in verdict.parameters}
    found = view.query(verdict.query, used, max_rows=page.offset + page.limit)

    writer = RowWriter(found.columns)
    result = Result(
        rows=list(map(writer.row, found.rows[page.offset :])),
        values={"query": verdict.query},
        total=len(found.rows) + found.truncated,
        total_exact=not found.truncated,
    )
    report_bounds(result, view, page, narrow="filtering or aggregating")
    if found.truncated and not result.truncated:
        result.cut("row_limit", "The server's own limit on rows cut this result.")
    if writer.longest_cut:
        result.cut(
            "row_limit", f"A list of {writer.longest_cut:,} was cut to {LONGEST_LIST:,}; UNWIND it to page."
        )
    if not result.total:
        result.outcome = "not_in_graph"
        result.message = "Nothing in the graph matches the query, which may be a gap in the graph."
    if verdict.repairs:
        result.message = joined(*verdict.repairs, f"The query that ran: {verdict.query}", result.message)

    # An aggregate over no match is still a row, such as a count of zero.
    looks_empty = len(found.rows) < 2 and all(any(value in _NOTHING for value in row) for row in found.rows)
    misses = near_misses(view, verdict.query, used, thorough=looks_empty)
    has_empty_column = any(all(value is None for value in column) for column in zip(*found.rows, strict=True))
    result.hint = joined(result.hint, *misses, *(verdict.warnings if looks_empty or has_empty_column else ()))
    if view.dialect == "ladybug":
        result.hint = joined(result.hint, *ladybug_pitfalls(verdict.query))
    return result


def rows_sentence(result: Result) -> str:
    rows = [_said(row) for row in result.rows]
    if not rows:
        return result.message or ""
    said = (
        rows[0]
        if result.total == 1
        else f"Found {total_of(result, 'row')}: {listed([f'({row})' for row in rows])}"
    )
    return f"{said}. {result.message or ''}".rstrip()


def _said(row: Row) -> str:
    path = row.get("path")
    if not (path and _is_chain(path)):
        return ", ".join(f"{column}: {_words(value)}" for column, value in row.items())
    evidence = ("hops", "id", "name", "label") if "id" in row and "label" in row else ("hops",)
    others = (
        f"{column}: {_words(value)}"
        for column, value in row.items()
        if column not in evidence and value != path
    )
    return ", ".join([chain_text(row), *others])


def _is_chain(value: Any) -> bool:
    return isinstance(value, list) and all(map(_is_hop, value))


def _is_hop(value: Any) -> bool:
    return isinstance(value, dict) and value.keys() >= {"source", "type", "target", "source_id", "target_id"}


def _words(value: Any) -> str:
    if isinstance(value, list):
        return listed([_words(item) for item in value]) or "none"
    if _is_hop(value):
        return f"{value['source']} -[{value['type']}]-> {value['target']}"
    if isinstance(value, dict):
        return str(value["name"]) if value.keys() >= {"id", "name", "label"} else f"({_said(value)})"
    return "none" if value is None else str(value)
