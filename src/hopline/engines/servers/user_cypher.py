"""A user's Cypher, put in the server's own names, and its rows in the terms that every engine uses."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from hopline.core.errors import Refusal
from hopline.cypher.grammar import parse
from hopline.cypher.literals import backticked, written_text
from hopline.cypher.outline import Edit, Outline
from hopline.cypher.query_result import EdgeValue, NodeValue, PathValue, QueryRows
from hopline.cypher.tokens import QueryFault, Token
from hopline.engines.servers.query_builder import chunks
from hopline.engines.servers.read_scope import ReadScope
from hopline.engines.servers.server_connection import Rejected, Select
from hopline.engines.servers.server_syntax import RawEdge, RawNode, RawPath
from hopline.engines.servers.stored_form import BOOKKEEPING, EXACT, RECORD, unpacked
from hopline.engines.servers.stored_names import NameRole


def run_query(scope: ReadScope, text: str, parameters: Mapping[str, Any], max_rows: int) -> QueryRows:
    try:
        # A server's read-only mode may still read files, or change indexes outside the transaction.
        outline = parse(text)
        edits = [*_in_stored_names(scope, outline), *_converted(scope, outline, parameters)]
        if scope.overview.head.turn:
            edits += [*_without_bookkeeping(outline), *_without_records(outline)]
        statement = outline.statement([*edits, *outline.row_cap(max_rows + 1)])
        if outline.needs_cypher_25 and scope.syntax.dialect == "neo4j":
            statement = f"CYPHER 25 {statement}"  # A database's default may still be Cypher 5.
        sent = {
            token.value: scope.syntax.sent(parameters[token.value])
            for token in outline.parameters
            if token.value in parameters
        }
        found = scope.connection.raw(statement, sent, scope.seconds(), max_rows + 1)
    except (QueryFault, Rejected) as error:
        raise Refusal(str(error)) from None
    rows = scope.syntax.received(found.rows[:max_rows])
    nodes = _read_nodes(scope, list(dict.fromkeys(_nodes_in(rows))))
    # The server names a column by its text, which the edits may have changed.
    columns = outline.columns if edits and outline.columns and "*" not in outline.columns else found.columns
    named = [[_named(value, nodes, scope) for value in row] for row in rows]
    return QueryRows(columns, named, found.cut or len(found.rows) > max_rows)


def _in_stored_names(scope: ReadScope, outline: Outline) -> Iterator[Edit]:
    uses: dict[Token, NameRole] = {token: "property" for _, token in outline.properties}
    uses |= {token: "type" if kind == "edge" else "label" for kind, token in outline.labels}
    for token, role in uses.items():
        if (stored := scope.spelling.stored(role, token.value)) != token.value:
            yield Edit(token.start, token.end, backticked(stored))


def _converted(scope: ReadScope, outline: Outline, parameters: Mapping[str, Any]) -> Iterator[Edit]:
    for token in outline.parameters:
        if function := scope.syntax.converter(parameters.get(token.value)):
            yield Edit(token.start, token.end, f" {function}({outline.source[token.start : token.end]})")


def _without_records(outline: Outline) -> Iterator[Edit]:
    for nodes, condition, end in outline.scans:
        tests = []
        for variable, offset in nodes:
            name = outline.source[variable.start : variable.end] if variable else f"__node{offset}"
            tests.append(f"NOT {name}:{RECORD}")
            if not variable:
                yield Edit(offset, offset, name)
        if condition is None:
            yield Edit(end, end, f" WHERE {' AND '.join(tests)} ")
        else:
            yield Edit(condition, condition, f" {' AND '.join(tests)} AND (")
            yield Edit(end, end, ")")


def _without_bookkeeping(outline: Outline) -> Iterator[Edit]:
    """Leaves our own properties out of `keys()`. Whole nodes, edges and maps lose them in `_named`."""
    ours = f"__k IN [{', '.join(map(written_text, BOOKKEEPING))}] OR __k STARTS WITH {written_text(EXACT)}"
    for call in outline.calls:
        if call.name.lower() == "keys":
            yield Edit(call.offset, call.offset, "[__k IN ")
            yield Edit(call.end, call.end, f" WHERE NOT ({ours})]")


def _nodes_in(value: Any) -> Iterator[Any]:
    if isinstance(value, RawNode):
        yield value.id
    elif isinstance(value, list | tuple | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _nodes_in(item)


def _read_nodes(scope: ReadScope, ids: list[Any]) -> dict[Any, NodeValue]:
    """An edge has only the ids of its ends, so every node is read again."""
    nodes = {}
    for part in chunks(ids):
        query = scope.query()
        match = f"UNWIND {query.bind_plain(part)} AS wanted MATCH (n) WHERE {scope.syntax.raw_id}(n) = wanted"
        columns = ["wanted", "id(n)", f"n:{RECORD}", query.pairs("n"), *scope.identity_columns(query)]
        for raw_id, node, is_record, pairs, *identity in scope.read(query, Select(match, columns)):
            label, key, name = (
                (RECORD, str(node), str(node)) if is_record else scope.learn(node, identity).ref
            )
            nodes[raw_id] = NodeValue(
                f"{label}:{key}", name, label, unpacked(pairs, scope.syntax, scope.spelling)
            )
    if len(nodes) < len(ids):
        raise Refusal("The graph changed while the query ran. Run it again.")
    return nodes


def _named(value: Any, nodes: Mapping[Any, NodeValue], scope: ReadScope) -> Any:
    match value:
        case RawNode(node):
            return nodes[node]
        case RawEdge(relation, source, target, properties):
            shown = scope.spelling.shown("type", relation)
            return EdgeValue(shown, nodes[source.id], nodes[target.id], _named(properties, nodes, scope))
        case RawPath(stops, edges):
            return PathValue(_named(stops, nodes, scope), _named(edges, nodes, scope))
        case list():
            return [_named(item, nodes, scope) for item in value]
        case dict() if any(map(_is_bookkeeping, value)):
            return unpacked(
                (each for each in value.items() if each[0] not in BOOKKEEPING), scope.syntax, scope.spelling
            )
        case dict():
            return {key: _named(item, nodes, scope) for key, item in value.items()}
    return value


def _is_bookkeeping(name: str) -> bool:
    return name in BOOKKEEPING or name.startswith(EXACT)
