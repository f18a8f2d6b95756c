"""Statements and their read clauses, and how variables pass from one clause to the next."""

from __future__ import annotations

import re
from collections.abc import Callable

from hopline.cypher.grammar.atoms import Atoms, member_of
from hopline.cypher.grammar.cursor import Scope
from hopline.cypher.outline import Call, Ending, LooseNode, Outline, Scan, Sort
from hopline.cypher.tokens import QueryFault, Token, tokenize, too_deep

LONGEST = 64 * 1024

_FENCE = re.compile(r"\s*+(`{3,}+)(?:(?:open)?cypher\b|[\w-]*+[ \t]*+(?=\r?\n))?", re.IGNORECASE)
_CLAUSES = "a clause such as MATCH, WITH or RETURN"


def parse(source: str) -> Outline:
    """The outline of one read-only statement. Raises `QueryFault` for anything else."""
    if len(source) > LONGEST or len(source.encode(errors="replace")) > LONGEST:
        raise QueryFault("The query is over 64 KB. Pass long lists and texts as parameters.", 0)
    start, end = _unfenced(source)
    tokens = tokenize(source, start, end)
    outline = Outline(source, start, end, parameters=[t for t in tokens if t.kind == "parameter"])
    parser = _Statement(tokens, outline)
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


class _Statement(Atoms):
    def __init__(self, tokens: list[Token], outline: Outline) -> None:
        super().__init__(tokens, outline)
        self._readers: dict[str, Callable[[], object]] = {
            "MATCH": self._match,
            "OPTIONAL": self._optional,
            "UNWIND": self._unwind,
            "WITH": self._with,
            "CALL": self._call_clause,
            "FILTER": self._filter,
            "LET": self._let,
            **dict.fromkeys(("ORDER", "SKIP", "OFFSET", "LIMIT"), self._order_and_page),
        }

    def statement(self) -> None:
        if self.sees("CYPHER") and self.peek(1).kind == "number":
            self.at += 2
        self._union(outermost=True)
        if self.sees(";"):
            self.outline.end = self.previous.end
            while self.accept(";"):
                pass
            if self.peek().kind != "end":
                raise QueryFault("A second statement starts here. Send one at a time.", self.peek().start)
        if self.peek().kind != "end":
            raise self.unexpected("the end of the query")

    def subquery_body(self) -> Scope:
        if self.peek().key in (*self._readers, "RETURN") and not self.sees("=", ahead=1):
            return self._union()
        if not (self.sees("(") or self.sees("=", ahead=1) or self.sees("(", ahead=1)):
            raise self.unexpected(_CLAUSES)
        self._condition_on(self.pattern(), "WHERE", "AND", "OR")
        return {}

    def _union(self, outermost: bool = False, isolated: bool = False) -> Scope:
        """Reads queries joined by UNION, and gives the variables that they return."""
        outer = self.scope
        branches: list[Scope] = []
        keeps_every_row = True
        while True:
            # CALL { … } sees the outer variables only through a WITH at its start.
            self.scope = {} if isolated and not self.sees("WITH") else dict(outer)
            branches.append(self._query(outermost))
            if not self.accept("UNION"):
                break
            if not self.accept("ALL"):
                self.accept("DISTINCT")
                keeps_every_row = False
        if outermost and not keeps_every_row:
            self.outline.endings.clear()
        self.scope = outer
        return branches[0] if len(branches) == 1 else dict.fromkeys(branches[0])

    def _query(self, outermost: bool) -> Scope:
        last = ""
        while reader := self._readers.get(self.peek().key):
            last = self.peek().key
            reader()
        if self.accept("RETURN"):
            columns, limit = self._projection()
            if outermost:
                self.outline.columns = self.outline.columns or columns
                self.outline.endings.append(Ending(self.previous.end, limit))
            return self.scope
        if (
            self.accept("FINISH")
            or (last and self.sees("}"))
            or (last and not outermost and self.sees("UNION"))
        ):
            return {}
        at_end = self.peek().kind == "end" or self.sees(";")
        if last == "CALL" and at_end:
            return {}
        raise self.unexpected("RETURN" if last and at_end else _CLAUSES)

    def _optional(self) -> None:
        self.expect("OPTIONAL")
        if self.sees("CALL"):
            self._call_clause()
            return
        before = dict(self.scope)
        self._match()
        self.scope |= before

    def _match(self) -> None:
        self.expect("MATCH")
        if not self.accept("REPEATABLE", "ELEMENTS"):
            self.accept("DIFFERENT", "RELATIONSHIPS")
        loose = self.pattern()
        while self.accept("USING"):
            self._planner_hint()
        self._condition_on(loose, "WHERE")
        if self.accept("HINT"):
            self._join_order()

    def _condition_on(self, loose: list[LooseNode], *keywords: str) -> None:
        start = None
        if self.accept_any(*keywords):
            start = self.previous.end
            self.expression()
        if loose:
            self.outline.scans.append(Scan(loose, start, self.previous.end))

    def _planner_hint(self) -> None:
        if self.accept("JOIN", "ON"):
            self.separated(self.name)
            return
        if not self.accept("SCAN"):
            self.accept_any("TEXT", "RANGE", "POINT")
            self.expect("INDEX")
            if not self.sees(":", ahead=1):
                self.expect("SEEK")
        self.name()
        self.expect(":")
        self.name("a label")
        if self.accept("("):
            self.separated(self.name)
            self.expect(")")

    def _join_order(self) -> None:
        while True:
            if self.accept("("):
                self._join_order()
                self.expect(")")
            else:
                self.name()
            if not self.accept_any("JOIN", "MULTI_JOIN"):
                return

    def _unwind(self) -> None:
        self.expect("UNWIND")
        items = self.expression()
        self.expect("AS")
        self.bind(self.name(), member_of(items))

    def _filter(self) -> None:
        self.expect("FILTER")
        self.accept("WHERE")
        self.expression()

    def _let(self) -> None:
        def binding() -> None:
            variable = self.name()
            self.expect("=")
            self.bind(variable, self.expression())

        self.expect("LET")
        self.separated(binding)

    def _with(self) -> None:
        self.expect("WITH")
        self._projection(filters=True)

    def _projection(self, filters: bool = False) -> tuple[list[str], list[Token]]:
        """Reads what follows WITH or RETURN, and gives its columns and the tokens of its LIMIT."""
        projected: Scope = {}
        columns: list[str] = []
        if not (self.peek().value in self.scope and self.ends_value(1)):
            self.accept("DISTINCT")
        self.separated(lambda: columns.append(self._item(projected)))
        # Ordering and filtering still see the variables that the projection drops.
        self.scope = self.scope | projected
        if self.accept("GROUP", "BY"):
            self.separated(self.expression)
            if self.accept("HAVING"):
                self.expression()
        limit = self._order_and_page(filters=filters)
        self.scope = projected
        return columns, limit

    def _item(self, projected: Scope) -> str:
        """Reads one projected item, and gives the name of its column."""
        if self.accept("*"):
            projected.update(self.scope)
            return "*"
        first = self.peek()
        term = self.expression()
        if self.accept("AS"):
            self.declared.add(self.name("an alias").value.upper())
        elif self.previous is not first or not first.is_name:
            return self.outline.source[first.start : self.previous.end]
        projected[self.previous.value] = term
        return self.previous.value

    def _order_and_page(self, *, filters: bool = False) -> list[Token]:
        sort = None
        if self.accept("ORDER"):
            self.expect("BY")
            self.separated(self._sort_key)
            sort = Sort(self.previous.end, self.peek().key in ("SKIP", "OFFSET", "LIMIT"))
        if self.accept_any("SKIP", "OFFSET"):
            self._count()
        limit = self._count() if self.accept("LIMIT") else []
        if filters:
            self.where()
        if sort:
            self.outline.sorts.append(sort._replace(clause_end=self.previous.end) if filters else sort)
        return limit

    def _count(self) -> list[Token]:
        start = self.at
        self.outline.counts.add(self.peek())
        self.expression()
        return self.tokens[start : self.at]

    def _sort_key(self) -> None:
        self.expression()
        self.accept_any("ASC", "ASCENDING", "DESC", "DESCENDING")

    def _call_clause(self) -> None:
        self.expect("CALL")
        if self.peek().key in ("{", "("):
            self._subquery()
        else:
            self._procedure()

    def _subquery(self) -> None:
        outer = self.scope
        if has_imports := self.accept("("):
            if not self.accept("*"):
                names: list[str] = []
                if not self.sees(")"):
                    self.separated(lambda: names.append(self.name().value))
                self.scope = {name: outer.get(name) for name in names}
            self.expect(")")
        self.expect("{")
        self.scope = outer | self._union(isolated=not has_imports)
        self.expect("}")
        if self.sees("IN"):
            raise QueryFault("IN TRANSACTIONS is for writes. Remove it.", self.peek().start)

    def _procedure(self) -> None:
        offset, name = self.peek().start, self.dotted_name()
        if self.sees("="):
            raise QueryFault("This changes a setting, which a query may not do. Remove it.", offset)
        if self.accept("("):
            self.arguments()
            self.expect(")")
        self.outline.calls.append(Call("procedure", name, offset, self.previous.end))
        self.where()
        if self.accept("YIELD"):
            if not self.accept("*"):
                self.separated(self._yielded)
            self.where()

    def _yielded(self) -> None:
        column = self.name("a column")
        self.bind(self.name("an alias") if self.accept("AS") else column)
