"""The parts of one query: conditions, the policy's predicate, and the values bound to them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, TypeVar

from hopline.core.batches import DEFAULT_LABEL
from hopline.core.filters import Condition, Filter
from hopline.core.policy import EVERYTHING, Access, AccessRule
from hopline.core.schema import kind_of
from hopline.cypher.literals import backticked
from hopline.engines.servers.server_syntax import ServerSyntax, Testable
from hopline.engines.servers.stored_form import BOOKKEEPING, EXACT, RECORD, as_number, moment_text, token_of
from hopline.engines.servers.stored_names import StoredNames

_COMPARISONS = {"eq": "=", "ne": "<>", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
_TEXT_TESTS = {"contains": "CONTAINS", "starts_with": "STARTS WITH", "ends_with": "ENDS WITH"}
_TESTABLE: dict[str, Testable] = {"text": "text", "number": "number", "boolean": "boolean", "list": "list"}
TRUE, FALSE = "true", "false"
MOST_BRANCHES = 100
"""Of a union in one statement."""
_IDS_AT_ONCE = 10_000

T = TypeVar("T")


def chunks(items: Sequence[T], size: int = _IDS_AT_ONCE) -> Iterator[Sequence[T]]:
    return (items[start : start + size] for start in range(0, len(items), size))


def all_of(tests: Iterable[str]) -> str:
    needed = [test for test in tests if test != TRUE]
    return FALSE if FALSE in needed else _joined(needed, " AND ") or TRUE


def any_of(tests: Iterable[str]) -> str:
    possible = [test for test in tests if test != FALSE]
    return TRUE if TRUE in possible else _joined(possible, " OR ") or FALSE


def where(*tests: str) -> str:
    return "" if (test := all_of(tests)) == TRUE else f" WHERE {test}"


def union(matches: Sequence[str], returned: str) -> str:
    """The rows of all the matches. Whatever follows is written once, and planned once, for them all."""
    if len(matches) == 1:
        return f"{matches[0]} WITH {returned}"
    return (
        f"CALL {{ {' UNION ALL '.join(f'{match} RETURN {returned}' for match in matches)} }} WITH {returned}"
    )


def _joined(tests: list[str], word: str) -> str:
    return f"({word.join(tests)})" if len(tests) > 1 else "".join(tests)


class QueryBuilder:
    """A test is true where `Condition.holds` is. Elsewhere it is false or null, so it can't just be negated."""

    def __init__(
        self, syntax: ServerSyntax, spelling: StoredNames, access: Access, *, unlabelled: bool
    ) -> None:
        self.parameters: dict[str, Any] = {}
        self.syntax, self.spelling = syntax, spelling
        self._access, self._unlabelled = access, unlabelled
        self._node_rules: dict[str, str] = {}

    def bind(self, value: Any) -> str:
        return self.bind_plain(self.syntax.sent(value))

    def bind_plain(self, value: Any) -> str:
        """For whole numbers and lists of them, which need no conversion."""
        self.parameters[name := f"p{len(self.parameters)}"] = value
        return f"${name}"

    def value(self, of: str, name: str) -> str:
        """Null for a hidden property."""
        return "null" if self.hides(name) else self._stored(of, name)[0]

    def exact(self, of: str, name: str) -> str:
        return "null" if self.hides(name) else self._stored(of, name)[1]

    def hides(self, name: str) -> bool:
        return name in self._access.hidden or self.spelling.stored("property", name) in BOOKKEEPING

    def keys(self, of: str) -> str:
        """The stored names of the properties that may leave the server."""
        hidden = [self.spelling.stored("property", name) for name in sorted(self._access.hidden)]
        left_out = self.bind([*BOOKKEEPING, *hidden, *(EXACT + name for name in hidden)])
        return f"[shown IN keys({of}) WHERE NOT shown IN {left_out}]"

    def pairs(self, of: str) -> str:
        return f"[k IN {self.keys(of)} | [k, {of}[k]]]"

    def nodes_by_id(self, ids: Sequence[int], node: str = "n") -> str:
        """The policy is tested again, since a server gives a deleted node's id to the next new one."""
        found = f"UNWIND {self.bind_plain(ids)} AS wanted MATCH ({node}) WHERE id({node}) = wanted"
        return f"{found} WITH {node}{where(self.sees_node(node))}"

    def edges_by_id(self, ids: Sequence[Sequence[int]]) -> str:
        """`r`, for each `[source, target, edge]`."""
        found = f"UNWIND {self.bind_plain(ids)} AS row {edge_in_row()}"
        return f"{found} WITH a, r, b{where(self.sees_node('a'), self.sees_edge('r'), self.sees_node('b'))}"

    def nodes_of(self, label: str | None, *tests: str) -> str:
        """Matches the visible nodes of a label as `n`."""
        if label is None:
            return f"MATCH (n){where(f'NOT n:{RECORD}', self.sees_node('n'), *tests)}"
        if self._may_be_unlabelled(label):
            return f"MATCH (n){where(self.has_label('n', label), self.sees_node('n'), *tests)}"
        return f"MATCH (n:{self.spelling.quoted('label', label)}){where(self.sees_node('n'), *tests)}"

    def nodes_of_any(self, labels: Sequence[str], *tests: str) -> list[str]:
        """As few matches as the server allows, since Neo4j takes longer to plan a small scan than to run it."""
        if len(labels) < 2 or not self.syntax.unites_labels:
            return [self.nodes_of(label, *tests) for label in labels]
        has_one = any_of(self.has_label("n", label) for label in labels)
        return [f"MATCH (n){where(has_one, self.sees_node('n'), *tests)}"]

    def has_label(self, node: str, label: str) -> str:
        test = f"{node}:{self.spelling.quoted('label', label)}"
        return any_of([test, f"size(labels({node})) = 0"]) if self._may_be_unlabelled(label) else test

    def sees_node(self, node: str) -> str:
        # Kept, so that the rules' values are bound once however many labels a query looks at.
        if node not in self._node_rules:
            self._node_rules[node] = self._any_rule(node, self._access.nodes, partial(self.has_label, node))
        return self._node_rules[node]

    def sees_edge(self, edge: str) -> str:
        def has_type(name: str) -> str:
            return f"type({edge}) = {self.bind(self.spelling.stored('type', name))}"

        return self._any_rule(edge, self._access.edges, has_type)

    def passes(self, of: str, conditions: Filter) -> str:
        """A caller's conditions, to which a hidden property is missing."""
        return all_of(
            (TRUE if each.holds(None) else FALSE)
            if self.hides(each.property)
            else self.holds(each, *self._stored(of, each.property))
            for each in conditions
        )

    def holds(self, condition: Condition, value: str, exact: str) -> str:
        op, wanted = condition.op, condition.value
        if op == "exists":
            return f"{value} IS {'NOT ' if wanted else ''}NULL"
        if op == "in":
            return self._among(value, exact, wanted)
        if op == "not_in":
            return f"({value} IS NOT NULL AND NOT coalesce({self._among(value, exact, wanted)}, false))"
        if op in _TEXT_TESTS:
            return any_of(self._text_tests(value, exact, op, wanted))
        tests = [self._moment_test(value, exact, op, wanted)]
        if kind := _TESTABLE.get(kind_of(wanted)):
            given = self.bind(as_number(wanted) if kind == "number" else wanted)
            tests.append(all_of([self._is(value, exact, kind), f"{value} {_COMPARISONS[op]} {given}"]))
        return any_of(tests)

    def text(self, value: str) -> str:
        """The value if it is text, and otherwise null."""
        return f"CASE WHEN {self.syntax.is_kind(value, 'text')} THEN {value} END"

    def _stored(self, of: str, name: str) -> tuple[str, str]:
        column = self.spelling.stored("property", name)
        return f"{of}.{backticked(column)}", f"{of}.{backticked(EXACT + column)}"

    def _may_be_unlabelled(self, label: str) -> bool:
        return self._unlabelled and label == DEFAULT_LABEL

    def _any_rule(self, of: str, rules: frozenset[AccessRule], is_of_kind: Callable[[str], str]) -> str:
        if rules == EVERYTHING.nodes:
            return TRUE

        def tests(rule: AccessRule) -> Iterator[str]:
            yield TRUE if rule.kind is None else is_of_kind(rule.kind)
            yield from (self.holds(each, *self._stored(of, each.property)) for each in rule.where)

        return any_of(all_of(tests(rule)) for rule in rules)

    def _is(self, value: str, exact: str, kind: Testable) -> str:
        native = self.syntax.is_kind(value, kind)
        # Text may be standing in for a value that the server has no type for.
        if kind == "text":
            return f"{native} AND {exact} IS NULL"
        return f"({native} OR {exact}[0] = 'number')" if kind == "number" else native

    def _among(self, value: str, exact: str, items: Sequence[Any]) -> str:
        by_kind: dict[Testable, list[Any]] = defaultdict(list)
        for item in items:
            if kind := _TESTABLE.get(kind_of(item)):
                by_kind[kind].append(as_number(item) if kind == "number" else item)
        tests = [
            all_of([self._is(value, exact, kind), f"{value} IN {self.bind(alike)}"])
            for kind, alike in by_kind.items()
        ]
        return any_of([*tests, *(self._moment_test(value, exact, "eq", item) for item in items)])

    def _moment_test(self, value: str, exact: str, op: str, wanted: Any) -> str:
        if (text := moment_text(wanted)) is None:
            return FALSE
        actual, given = self.syntax.moment(value, exact), self.syntax.given_moment(self.bind(text))
        # Equal moments may differ in how their zone is spelt, which "=" takes into account.
        if op == "eq":
            return all_of([f"{actual} >= {given}", f"{actual} <= {given}"])
        if op == "ne":
            return any_of([f"{actual} < {given}", f"{actual} > {given}"])
        return f"{actual} {_COMPARISONS[op]} {given}"

    def _text_tests(self, value: str, exact: str, op: str, wanted: Any) -> Iterator[str]:
        if isinstance(wanted, str):
            test = f"toLower({self.text(value)}) {_TEXT_TESTS[op]} {self.bind(wanted.lower())}"
            yield all_of([f"{exact} IS NULL", test])
        if op != "contains":
            return
        if kind := _TESTABLE.get(kind_of(wanted)):
            items = f"CASE WHEN {self.syntax.is_kind(value, 'list')} THEN {value} ELSE [] END"
            yield f"{self.bind(as_number(wanted) if kind == 'number' else wanted)} IN {items}"
        for token in sorted({token_of(wanted), f"@{moment_text(wanted)}"}):
            yield f"{self.bind(token)} IN coalesce({exact}, [])[2..]"


def edge_in_row(relation: str = "") -> str:
    """Matches `a`, `r` and `b` for a `row` of their ids. FalkorDB can't look an edge up by its id alone."""
    return (
        "WITH row[0] AS source, row[1] AS target, row[2] AS edge MATCH (a) WHERE id(a) = source "
        "WITH a, target, edge MATCH (b) WHERE id(b) = target "
        f"WITH a, b, edge MATCH (a)-[r{relation}]->(b) WHERE id(r) = edge"
    )
