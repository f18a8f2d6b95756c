"""A whole statement: queries joined by UNION, chosen by WHEN, or chained by NEXT."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from hopline.cypher.grammar.cursor import Scope
from hopline.cypher.grammar.read_clauses import Clauses
from hopline.cypher.outline import Ending, Outline
from hopline.cypher.tokens import QueryFault, tokenize, too_deep

LONGEST = 64 * 1024

_FENCE = re.compile(r"\s*+(`{3,}+)(?:(?:open)?cypher\b|[\w-]*+[ \t]*+(?=\r?\n))?", re.IGNORECASE)
_CLAUSES = "a clause such as MATCH, WITH or RETURN"
_AFTER_A_QUERY = ("}", "UNION", "WHEN", "ELSE", "NEXT")


def parse(source: str) -> Outline:
    """The outline of one read-only statement. Raises `QueryFault` for anything else."""
    if len(source) > LONGEST or len(source.encode(errors="replace")) > LONGEST:
        raise QueryFault("The query is over 64 KB. Pass long lists and texts as parameters.", 0)
    start, end = _unfenced(source)
    tokens = tokenize(source, start, end)
    outline = Outline(source, start, end, parameters=[t for t in tokens if t.kind == "parameter"])
    parser = _StatementParser(tokens, outline)
    try:
        parser.statement()
    except RecursionError:
        raise too_deep(parser.peek().start) from None
    return outline


def _unfenced(source: str) -> tuple[int, int]:
    """The span of the text inside a Markdown code fence, or of all of it."""
    fence = _FENCE.match(source)
    if fence is None or not source[fence.end() :].rstrip().endswith(fence[1]):
        return 0, len(source)
    inside = source[fence.end() :].rstrip().removesuffix(fence[1]).rstrip()
    end = fence.end() + len(inside)
    return end - len(inside.lstrip()), end


class _Returned(NamedTuple):
    """What a query, or several together, give to whatever follows."""

    variables: Scope
    columns: Sequence[str] = ()
    endings: Sequence[Ending] = ()


def _any_of(branches: list[_Returned]) -> _Returned:
    if len(branches) == 1:
        return branches[0]
    endings = [ending for branch in branches for ending in branch.endings]
    return _Returned(dict.fromkeys(branches[0].variables), branches[0].columns, endings)


class _StatementParser(Clauses):
    def statement(self) -> None:
        if names_version := self.sees("CYPHER") and self.peek(1).kind == "number":
            self.at += 2
        returned = self._chain(outermost=True)
        self.outline.columns, self.outline.endings = list(returned.columns), list(returned.endings)
        self.outline.needs_cypher_25 &= not names_version
        if self.sees(";"):
            self.outline.end = self.previous.end
            while self.accept(";"):
                pass
            if self.peek().kind != "end":
                raise QueryFault("A second statement starts here. Send one at a time.", self.peek().start)
        if self.peek().kind != "end":
            raise self.unexpected("the end of the query")

    def subquery_body(self) -> Scope:
        starts_query = self.peek().key in (*self.clause_readers, "RETURN", "WHEN", "{")
        if starts_query and not self.sees("=", ahead=1):
            return self._chain().variables
        if not (self.sees("(") or self.sees("=", ahead=1) or self.sees("(", ahead=1)):
            raise self.unexpected(_CLAUSES)
        self.condition_on(self.pattern(), "WHERE", "AND", "OR")
        return {}

    def called_query(self, *, isolated: bool) -> Scope:
        return self._chain(isolated=isolated).variables

    def _chain(self, *, outermost: bool = False, isolated: bool = False) -> _Returned:
        """Queries joined by NEXT. Each sees what the one before it returns, and only the last gives rows."""
        outer = self.scope
        returned = self._alternatives(outermost, isolated)
        while self.accept_from_cypher_25("NEXT"):
            self.scope = ({} if isolated else outer) | returned.variables
            returned = self._alternatives(outermost, isolated=False)
        self.scope = outer
        return returned

    def _alternatives(self, outermost: bool, isolated: bool) -> _Returned:
        if not self.sees("WHEN"):
            return self._union(outermost, isolated)
        branches = []
        while self.accept_from_cypher_25("WHEN"):
            self.expression()
            self.expect("THEN")
            branches.append(self._branch(outermost, isolated))
        if self.accept("ELSE"):
            branches.append(self._branch(outermost, isolated))
        return _any_of(branches)

    def _union(self, outermost: bool, isolated: bool) -> _Returned:
        branches, keeps_every_row = [self._branch(outermost, isolated)], True
        while self.accept("UNION"):
            if not self.accept("ALL"):
                self.accept("DISTINCT")
                keeps_every_row = False
            branches.append(self._branch(outermost, isolated))
        return _any_of(branches) if keeps_every_row else _any_of(branches)._replace(endings=())

    def _branch(self, outermost: bool, isolated: bool) -> _Returned:
        with self.inner_scope():
            if self.accept_from_cypher_25("{"):
                returned = self._chain(outermost=outermost, isolated=isolated)
                self.expect("}")
                return returned
            # CALL { … } sees the outer variables only through a WITH at its start.
            if isolated and not self.sees("WITH"):
                self.scope = {}
            return self._query(outermost)

    def _query(self, outermost: bool) -> _Returned:
        last = ""
        while reader := self.clause_readers.get(self.peek().key):
            last = self.peek().key
            reader()
        if self.accept("RETURN"):
            columns, limit = self.projection()
            return _Returned(self.scope, columns, [Ending(self.previous.end, limit)])
        # A subquery such as EXISTS { MATCH … } needs no RETURN.
        if self.accept("FINISH") or (last and not outermost and self.peek().key in _AFTER_A_QUERY):
            return _Returned({})
        at_end = self.peek().kind == "end" or self.sees(";")
        if last == "CALL" and at_end:
            return _Returned({})
        raise self.unexpected("RETURN" if last and at_end else _CLAUSES)
