"""The values that operators join: literals, variables, calls, comprehensions and subqueries."""

from __future__ import annotations

from abc import abstractmethod

from hopline.cypher.grammar.cursor import Given, Lookup, Many, Scope, Term
from hopline.cypher.grammar.patterns import Patterns
from hopline.cypher.outline import Element, RoutineCall

_SUBQUERIES = {"EXISTS", "COUNT", "COLLECT", "SIZE"}
_CASE_FOLDS = {"tolower", "toupper", "lower", "upper", "lcase", "ucase"}
_COMPARISONS = ("=", "<>", "!=", "<", ">", "<=", ">=", "=~")
_QUANTIFIERS = {"all", "any", "none", "single", "filter", "extract"}


class Atoms(Patterns):
    @abstractmethod
    def subquery_body(self) -> Scope: ...

    def atom(self) -> Term:
        token = self.peek()
        if token.is_name:
            return self._named()
        if token.kind in ("text", "parameter"):
            return Given([self.take()])
        if token.kind == "number":
            self.take()
        elif token.key == "[":
            return self._list()
        elif token.key == "{":
            self.map_literal()
        elif self.sees_pattern() or self.sees("(", ":"):
            with self.inner_scope():
                self.path()
            self.outline.pattern_values[token.start] = self.previous.end
        elif self.accept("("):
            term = self.expression()
            self.expect(")")
            return term
        else:
            raise self.unexpected("a value")
        return None

    def _named(self) -> Term:
        token = self.peek()
        if token.key == "CASE" and not (token.value in self.scope and self.ends_value(1)):
            with self.deeper():
                self._case()
            return None
        if token.key in _SUBQUERIES and self.sees("{", ahead=1) and not self._projects():
            self.at += 2
            with self.inner_scope():
                self.subquery_body()
            self.expect("}")
            return None
        if self._sees_call():
            return self._call()
        if self.sees("-", "[", ":", ahead=1):
            with self.inner_scope():
                self.path()
            return None
        is_literal = token.key in ("TRUE", "FALSE", "NULL")
        term = self.scope.get((self.take() if is_literal else self.name()).value)
        if self.accept("{"):
            self.outline.map_projections.add(token.start)
            self._map_projection(term)
            return None
        return term

    def _projects(self) -> bool:
        return self.sees(".", ahead=2) or (self.peek(2).is_name and self.sees(":", ahead=3))

    def _sees_call(self) -> bool:
        ahead = 1
        while self.sees(".", ahead=ahead) and self.peek(ahead + 1).is_name:
            ahead += 2
        return self.sees("(", ahead=ahead)

    def dotted_name(self) -> str:
        parts = [self.word("a name").value]
        while self.accept("."):
            parts.append(self.word("a name").value)
        return ".".join(parts)

    def _call(self) -> Term:
        offset, written = self.peek().start, self.dotted_name()
        name, first = written.lower(), None
        self.expect("(")
        if name in _QUANTIFIERS and self._sees_iteration():
            self._iteration()
        elif name in ("reduce", "allreduce") and self.sees("=", ahead=1):
            self._reduction()
        elif name == "trim" and self._sees_trim_specification():
            self._trim()
        elif not self.accept("*"):
            first = self.arguments()
            if name == "cast" and self.accept("AS"):
                self._column_type()
        self.expect(")")
        self.outline.calls.append(RoutineCall("function", written, offset, self.previous.end))
        return _result_of(name, first)

    def arguments(self) -> Term:
        """Reads up to the closing parenthesis, and gives the first argument."""
        if self.sees(")"):
            return None
        if not self.ends_value(1):
            self.accept("DISTINCT")
        first = self._argument(None)
        while self.accept(","):
            self._argument(first)
        return first

    def _argument(self, first: Term) -> Term:
        if self.sees(":", "=", ahead=1):
            self.name()
            self.expect(":", "=")
        if not self.sees("-", ">", ahead=self.past_bracket() if self.sees("(") else 1):
            return self.expression()
        with self.inner_scope():
            if self.accept("("):
                self.separated(lambda: self.bind(self.name()))
                self.expect(")")
            else:
                self.bind(self.name(), member_of(first))
            self.expect("-", ">")
            self.expression()
        return None

    def _column_type(self) -> None:
        """A Ladybug type, such as DECIMAL(5, 2) or STRUCT(a INT64)[]."""
        self.word("a type")
        while self.peek().key in ("(", "["):
            end = self.at + self.past_bracket()
            while self.at < end:
                token = self.peek()
                if not (token.is_name or token.kind == "number" or token.key in tuple("()[],")):
                    raise self.unexpected("a type")
                self.take()

    def _sees_trim_specification(self) -> bool:
        named = self.peek().key in ("BOTH", "LEADING", "TRAILING") and self.peek().value not in self.scope
        return named or self.sees("FROM", ahead=1)

    def _trim(self) -> None:
        self.accept_any("BOTH", "LEADING", "TRAILING")
        if not self.sees("FROM"):
            self.expression()
        self.expect("FROM")
        self.expression()

    def _reduction(self) -> None:
        with self.inner_scope():
            total = self.name()
            self.expect("=")
            self.expression()
            self.bind(total)
            self.expect(",")
            self._iteration(may_end_with_test=True)

    def _sees_iteration(self) -> bool:
        return self.peek().is_name and self.sees("IN", ahead=1)

    def _iteration(self, *, may_end_with_test: bool = False) -> None:
        """`x IN list`, then an optional filter and an optional projection. `allReduce` ends with a test."""
        with self.inner_scope():
            variable = self.name()
            self.expect("IN")
            self.bind(variable, member_of(self.expression(until="|")))
            self.where(until="|")
            if self.accept("|"):
                self.expression()
            if may_end_with_test and self.accept_from_cypher_25(","):
                self.expression()

    def _list(self) -> Term:
        self.expect("[")
        items: list[Term] = []
        is_named_path = self.peek().is_name and self.sees("=", ahead=1) and self.sees_pattern(ahead=2)
        if self._sees_iteration():
            self.outline.comprehensions.add(self.previous.start)
            self._iteration()
        elif is_named_path or self.sees_pattern():
            self._pattern_comprehension()
        elif not self.sees("]"):
            items.append(self.expression())
        while self.accept(","):
            items.append(self.expression())
        self.expect("]")
        return Given([token for item in items if isinstance(item, Given) for token in item.tokens])

    def _pattern_comprehension(self) -> None:
        with self.inner_scope():
            self.path()
            self.where(until="|")
            if self.accept("|"):
                self.expression()

    def _map_projection(self, owner: Term) -> None:
        def entry() -> None:
            if self.accept("."):
                if not self.accept("*"):
                    self.lookup(owner)
            elif self.name("a key") and self.accept(":"):
                self.expression()

        if not self.sees("}"):
            self.separated(entry)
        self.expect("}")

    def _case(self) -> None:
        self.expect("CASE")
        if not self.sees("WHEN"):
            self.expression()
        self.expect("WHEN")
        while True:
            self.separated(self._condition)
            self.expect("THEN")
            self.expression()
            if not self.accept("WHEN"):
                break
        if self.accept("ELSE"):
            self.expression()
        self.expect("END")

    def _condition(self) -> None:
        if self.sees("IS", "NULL") or self.sees("IS", "NOT") or self.sees("IS", "TYPED"):
            self.take()
            self.after_is(None)
            return
        if not (self.accept("STARTS", "WITH") or self.accept("ENDS", "WITH")):
            self.accept_any(*_COMPARISONS)
        self.expression()


def member_of(term: Term) -> Term:
    if isinstance(term, Many):
        return term.element
    return term if isinstance(term, Given) else None


def _result_of(function: str, argument: Term) -> Term:
    if function == "nodes":
        return Many(Element("node"))
    if function in ("relationships", "rels"):
        return Many(Element("edge"))
    if function == "collect" and isinstance(argument, Element):
        return Many(argument)
    if function in ("head", "last") and isinstance(argument, Many):
        return argument.element
    if function in _CASE_FOLDS and isinstance(argument, Lookup):
        return argument._replace(ignores_case=True)
    return argument if function in _CASE_FOLDS and isinstance(argument, Given) else None
