"""A position in the tokens, the variables in scope there, and the wording of refusals."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from hopline.cypher.outline import Element, LooseNode, Outline, PropertyUse
from hopline.cypher.tokens import DEEPEST, QueryFault, Token, too_deep

_ADVICE = {
    "changes the graph, and queries here only read. Use MATCH and RETURN": (
        "CREATE INSERT MERGE SET REMOVE DELETE DETACH NODETACH FOREACH"
    ),
    "reaches files or extensions. Query only what is in the graph, with MATCH and RETURN": (
        "LOAD COPY EXPORT IMPORT INSTALL UNINSTALL"
    ),
    "reaches another graph. Remove it: a query runs on this graph only": "USE ATTACH",
    "controls transactions. Remove it: each query runs in a read-only one of its own": (
        "BEGIN COMMIT ROLLBACK CHECKPOINT"
    ),
    "administers the database, and queries here only read the graph. Use MATCH and RETURN": (
        "ALTER DROP RENAME GRANT DENY REVOKE START STOP TERMINATE ENABLE UPDATE ANALYZE COMMENT"
    ),
    "inspects the server. Use the schema tool for labels, types and properties": "SHOW",
    "gives a plan, not an answer. Remove it": "EXPLAIN PROFILE",
}
REFUSED_CLAUSES = {word: f"{word} {advice}." for advice, words in _ADVICE.items() for word in words.split()}

_CLOSERS = {"(": ")", "[": "]", "{": "}"}


class Many(NamedTuple):
    """A list of nodes or of edges."""

    element: Element


class Lookup(NamedTuple):
    """The value of a property."""

    use: PropertyUse
    ignores_case: bool = False


class Given(NamedTuple):
    """A string or a parameter, or a list of them."""

    tokens: list[Token]


Term = Element | Many | Lookup | Given | None
"""As much as the checks need to know about an expression's value."""
Scope = dict[str, Term]


class Cursor:
    def __init__(self, tokens: list[Token], outline: Outline) -> None:
        self.tokens, self.outline = tokens, outline
        outline.tokens = tokens
        self.at = 0
        self.scope: Scope = {}
        self.declared: set[str] = set()
        """Every variable so far, in upper case, whether or not it is still in scope."""
        self.loose: dict[Element, LooseNode] = {}
        """New nodes that their pattern has given no label or edge so far."""
        self._keys = tuple(token.key for token in tokens)
        self._closers = _pair_brackets(tokens)
        self._depth = 0

    def peek(self, ahead: int = 0) -> Token:
        return self.tokens[min(self.at + ahead, len(self.tokens) - 1)]

    @property
    def previous(self) -> Token:
        return self.tokens[self.at - 1]

    def take(self) -> Token:
        token = self.peek()
        self.at += 1
        return token

    def sees(self, *keys: str, ahead: int = 0) -> bool:
        """Whether these words and symbols come next, in this order."""
        start = self.at + ahead
        return self._keys[start : start + len(keys)] == keys

    def accept(self, *keys: str) -> bool:
        if seen := self.sees(*keys):
            self.at += len(keys)
        return seen

    def accept_any(self, *keys: str) -> bool:
        if seen := self.peek().key in keys:
            self.at += 1
        return seen

    def accept_from_cypher_25(self, *keys: str) -> bool:
        """For the forms that Cypher 5 lacks."""
        self.outline.needs_cypher_25 |= (seen := self.accept(*keys))
        return seen

    def expect(self, *keys: str) -> None:
        for key in keys:
            if not self.accept(key):
                raise self.unexpected(key if key.isalpha() else f"'{key}'")

    def name(self, what: str = "a name") -> Token:
        """A name that the query's author or the graph chose."""
        self.outline.names.append(token := self.word(what))
        return token

    def word(self, what: str) -> Token:
        if not self.peek().is_name:
            raise self.unexpected(what)
        token = self.peek()
        if (token.key in REFUSED_CLAUSES or token.key == "CALL") and self._may_follow_a_value():
            advice = REFUSED_CLAUSES.get(token.key, "CALL can't stand here.")
            raise QueryFault(f"{advice} If it is a name, put it in backticks.", token.start)
        return self.take()

    def _may_follow_a_value(self) -> bool:
        """Whether an engine could take the keyword just read for a name, and so the next word for a clause.

        Once `not` is a variable, `WHERE not DELETE [n][0]` has two readings. So has `n IS TYPED DELETE [n][0]`,
        where TYPED may be a label.
        """
        key = self.previous.key
        return key in self.declared or key in ("TYPED", "LABELED") or self.sees("IS", "NOT", ahead=-2)

    def past_bracket(self, ahead: int = 0) -> int:
        """How far ahead the first token is after the bracket that opens `ahead` tokens from here."""
        return self._closers.get(self.at + ahead, len(self.tokens)) + 1 - self.at

    def separated(self, item: Callable[[], object]) -> None:
        item()
        while self.accept(","):
            item()

    def bind(self, variable: Token, term: Term = None) -> None:
        self.scope[variable.value] = term
        self.declared.add(variable.value.upper())

    @contextmanager
    def inner_scope(self) -> Iterator[None]:
        outer, self.scope = self.scope, dict(self.scope)
        yield
        self.scope = outer

    @contextmanager
    def deeper(self, levels: int = 1) -> Iterator[None]:
        """Counts the nesting that has no brackets: CASE, and runs of NOT or of signs."""
        self._depth += levels
        if self._depth > DEEPEST:
            raise too_deep(self.previous.start)
        yield
        self._depth -= levels

    def unexpected(self, wanted: str) -> QueryFault:
        token = self.peek()
        if token.key in REFUSED_CLAUSES:
            return QueryFault(REFUSED_CLAUSES[token.key], token.start)
        source = self.outline.source[token.start : min(token.end, token.start + 40)]
        found = "the query ends" if token.kind == "end" else f"found {source}"
        return QueryFault(
            f"Expected {wanted}, but {found}. Correct the syntax: only a query that is understood can run.",
            token.start,
        )


def _pair_brackets(tokens: list[Token]) -> dict[int, int]:
    """Where each bracket closes. A mismatch is left for the grammar, which can say what it expected."""
    closers: dict[int, int] = {}
    opened: list[int] = []
    for index, token in enumerate(tokens):
        if token.key in _CLOSERS:
            opened.append(index)
        elif opened and token.key == _CLOSERS[tokens[opened[-1]].key]:
            closers[opened.pop()] = index
    return closers
