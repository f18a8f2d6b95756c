"""Decides whether a query may run."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hopline.core.schema import Schema
    from hopline.cypher.outline import Outline
    from hopline.cypher.tokens import QueryFault


@dataclass(frozen=True)
class Verdict:
    """What `check_cypher` decided. It is true when the query is allowed.

    Example:
        >>> verdict = hopline.check_cypher("MATCH (n {name: $name}) RETURN n;")
        >>> bool(verdict), verdict.query, list(verdict.parameters)
        (True, 'MATCH (n {name: $name}) RETURN n', ['name'])
    """

    allowed: bool
    """Whether the query may run."""
    query: str
    """The text to run: repaired, and with no code fence or final semicolon. As given, if it is refused."""
    reason: str | None = None
    """Why it is refused, where, and what to do instead."""
    line: int | None = None
    """The line of the fault in the text as given, counted from 1."""
    column: int | None = None
    """Its column, counted from 1."""
    repairs: tuple[str, ...] = ()
    """A sentence for each arrow that was turned."""
    warnings: tuple[str, ...] = ()
    """Where the query doesn't fit a schema that is only a sample, and so may yet be right."""
    parameters: tuple[str, ...] = ()
    """The names of the parameters that the query needs."""

    def __bool__(self) -> bool:
        return self.allowed


def check_cypher(
    query: str, schema: Schema | Iterable[Sequence[str]] | None = None, *, allow: Iterable[str] = ()
) -> Verdict:
    """Decide whether a Cypher query only reads, and whether it fits a schema.

    Nothing is run, so this can stand in front of any driver. Run the verdict's `query`, not the text that you
    gave.

    Args:
        query: One statement.
        schema: The graph's `(label, type, label)` triples. With them, unknown names are refused, and an arrow
            that fits only the other way round is turned.
        allow: More procedures and namespaced functions to allow, by name or as in `apoc.coll.*`.

    Example:
        >>> hopline.check_cypher("MATCH (n) DELETE n").allowed
        False
        >>> hopline.check_cypher("MATCH (s:Service)-[:OWNS]->(t) RETURN t", [("Team", "OWNS", "Service")]).query
        'MATCH (s:Service)<-[:OWNS]-(t) RETURN t'
    """
    # Every command loads the tools, and few run Cypher.
    from hopline.cypher.allowlist import check_calls
    from hopline.cypher.grammar import parse
    from hopline.cypher.tokens import QueryFault

    try:
        outline = parse(query)
        check_calls(outline.calls, allow)
        parameters = tuple(dict.fromkeys(token.value for token in outline.parameters))
        verdict = Verdict(True, outline.statement(), parameters=parameters)
        return verdict if schema is None else _fitted(verdict, outline, schema)
    except QueryFault as fault:
        return _refused(query, fault)


def _fitted(verdict: Verdict, outline: Outline, schema: Schema | Iterable[Sequence[str]]) -> Verdict:
    from hopline.cypher.schema_check import SchemaCheck

    check = SchemaCheck(schema)
    check.run(outline)
    query = outline.statement(check.edits)
    return replace(verdict, query=query, repairs=tuple(check.repairs), warnings=tuple(check.doubts))


def _refused(query: str, fault: QueryFault) -> Verdict:
    line = query.count("\n", 0, fault.offset) + 1
    column = fault.offset - query.rfind("\n", 0, fault.offset)
    return Verdict(False, query, f"At line {line}, column {column}: {fault}", line, column)
