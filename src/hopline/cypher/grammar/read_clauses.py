"""The read clauses, and how variables pass from one to the next."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable

from hopline.cypher.grammar.atoms import Atoms, member_of
from hopline.cypher.grammar.cursor import Scope
from hopline.cypher.outline import LooseMatch, LooseNode, MatchClause, Outline, PathPattern, RoutineCall, Sort
from hopline.cypher.tokens import QueryFault, Token

_MATCH_MODES = (
    ("REPEATABLE", "ELEMENTS"),
    ("REPEATABLE", "ELEMENT", "BINDINGS"),
    ("DIFFERENT", "RELATIONSHIPS"),
    ("DIFFERENT", "RELATIONSHIP", "BINDINGS"),
)


class Clauses(Atoms):
    def __init__(self, tokens: list[Token], outline: Outline) -> None:
        super().__init__(tokens, outline)
        self.clause_readers: dict[str, Callable[[], object]] = {
            "MATCH": self._match,
            "OPTIONAL": self._optional,
            "UNWIND": self._unwind,
            "WITH": self._with,
            "CALL": self._call_clause,
            "FILTER": self._filter,
            "LET": self._let,
            "FOR": self._for,
            **dict.fromkeys(("ORDER", "SKIP", "OFFSET", "LIMIT"), self._order_and_page),
        }

    @abstractmethod
    def called_query(self, *, isolated: bool) -> Scope:
        """Reads what is inside `CALL { … }`, and gives the variables that it returns."""

    def _optional(self) -> None:
        self.expect("OPTIONAL")
        if self.sees("CALL"):
            self._call_clause()
            return
        before = dict(self.scope)
        self._match(is_optional=True)
        self.scope |= before

    def _match(self, *, is_optional: bool = False) -> None:
        self.expect("MATCH")
        for mode in _MATCH_MODES:
            self.accept_from_cypher_25(*mode)
        paths: list[PathPattern] = []
        loose = self.pattern(paths)
        while self.accept("USING"):
            self._planner_hint()
        # SEARCH may stand on either side of WHERE.
        self._index_search()
        condition = self.peek().end if self.sees("WHERE") else None
        self.condition_on(loose, "WHERE")
        self.outline.matches.append(MatchClause(paths, condition, self.previous.end, is_optional))
        self._index_search()
        if self.accept("HINT"):
            self._join_order()

    def condition_on(self, loose: list[LooseNode], *keywords: str) -> None:
        start = None
        if self.accept_any(*keywords):
            start = self.previous.end
            self.expression()
        if loose:
            self.outline.scans.append(LooseMatch(loose, start, self.previous.end))

    def _index_search(self) -> None:
        if not self.accept_from_cypher_25("SEARCH"):
            return
        self.name()
        self.expect("IN", "(")
        if not self.accept("FULLTEXT"):
            self.expect("VECTOR")
        self.expect("INDEX")
        self.name("the name of an index")
        self.expect("FOR")
        self.expression()
        if self.accept("WITH", "ANALYZER"):
            self.expression()
        self.where()
        if self.accept_any("SKIP", "OFFSET"):
            self.expression()
        self.expect("LIMIT")
        self.expression()
        self.expect(")")
        if self.accept("SCORE", "AS"):
            self.bind(self.name())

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

    def _for(self) -> None:
        self.accept_from_cypher_25("FOR")
        variable = self.name()
        self.expect("IN")
        self.bind(variable, member_of(self.expression()))

    def _filter(self) -> None:
        self.accept_from_cypher_25("FILTER")
        self.accept("WHERE")
        self.expression()

    def _let(self) -> None:
        def binding() -> None:
            variable = self.name()
            self.expect("=")
            self.bind(variable, self.expression())

        self.accept_from_cypher_25("LET")
        self.separated(binding)

    def _with(self) -> None:
        self.expect("WITH")
        self.projection(filters=True)

    def projection(self, filters: bool = False) -> tuple[list[str], list[Token]]:
        """Reads what follows WITH or RETURN, and gives its columns and the tokens of its LIMIT."""
        projected: Scope = {}
        columns: list[str] = []
        if not (self.peek().value in self.scope and self.ends_value(1)):
            self.accept("DISTINCT")
        if self.peek().value not in self.scope and not self.sees("(", ahead=1):
            self.accept_from_cypher_25("ALL")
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
            self.outline.projects_all = True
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
        self.scope = outer | self.called_query(isolated=not has_imports)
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
        self.outline.calls.append(RoutineCall("procedure", name, offset, self.previous.end))
        self.where()
        if self.accept("YIELD"):
            if not self.accept("*"):
                self.separated(self._yielded)
            self.where()

    def _yielded(self) -> None:
        column = self.name("a column")
        self.bind(self.name("an alias") if self.accept("AS") else column)
