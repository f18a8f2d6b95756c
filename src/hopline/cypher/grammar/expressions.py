"""Operators, and what may follow a value. Nothing is evaluated, so precedence plays no part."""

from __future__ import annotations

from abc import ABC, abstractmethod

from hopline.cypher.grammar.cursor import Cursor, Given, Lookup, Many, Term
from hopline.cypher.outline import Element, ElementKind, LabelUse, PropertyUse, TextTest

_LOGICAL = {"AND", "OR", "XOR"}
_TEXT_TESTS = {"=", "IN", "CONTAINS", "STARTS", "ENDS"}
_OPERATORS = {*_LOGICAL, *_TEXT_TESTS, *"<>+-*/%^|&", "<>", "!=", "<=", ">=", "=~", "||"}
_NORMAL_FORMS = ("NFC", "NFD", "NFKC", "NFKD")
# The words that may follow the first one in a type's name, as in LOCAL DATETIME.
_TYPE_WORDS = ("INTEGER", "TIME", "DATETIME", "VALUE", "NODE", "RELATIONSHIP", "MAP", "LIST", "ARRAY")
_AFTER_A_VALUE = {*_OPERATORS, *",)]};:.", "AS", "IS", "THEN", "ELSE", "END"} - {"+", "-", "*"}


class Expressions(Cursor, ABC):
    @abstractmethod
    def atom(self) -> Term: ...

    def expression(self, until: str = "") -> Term:
        """Reads an expression. `until` is a "|" or ":" that belongs to what surrounds it."""
        terms, operators = [self._operand(until)], []
        while operator := self._operator(until):
            operators.append(operator)
            terms.append(self._operand(until))
        self._note_text_tests(terms, operators)
        return None if operators else terms[0]

    def where(self, until: str = "") -> None:
        if self.accept("WHERE"):
            self.expression(until)

    def ends_value(self, ahead: int) -> bool:
        """Whether the word before this token is a whole value, so that it can't be a keyword."""
        token = self.peek(ahead)
        return token.kind == "end" or token.key in _AFTER_A_VALUE

    def _operator(self, until: str) -> str | None:
        if self.accept("NOT", "IN"):
            return "NOT IN"
        key = self.peek().key
        if key not in _OPERATORS or key == until:
            return None
        self.take()
        if key in ("STARTS", "ENDS"):
            self.expect("WITH")
        elif key in ("<", ">") and self.accept(key):
            return key * 2
        return key

    def _operand(self, until: str) -> Term:
        prefixes = 0
        while self.peek().key in ("-", "+") or (self.sees("NOT") and not self._is_variable_not()):
            self.take()
            prefixes += 1
        with self.deeper(prefixes):
            term = self.atom()
        while True:
            if self.accept("."):
                term = None if self.accept("*") else self.lookup(term)
            elif self.accept("["):
                term = self._subscript(term)
            elif self._predicate(term, until):
                term = None
            else:
                return None if prefixes else term

    def _is_variable_not(self) -> bool:
        return self.peek().value in self.scope and self.ends_value(1)

    def lookup(self, owner: Term) -> Term:
        key = self.name("a property name")
        if not isinstance(owner, Element):
            return None
        self.outline.properties.append(use := PropertyUse(owner, key))
        return Lookup(use)

    def _subscript(self, owner: Term) -> Term:
        first = self.peek()
        if first.kind == "number" and first.value.isdecimal() and self.sees("]", ahead=1):
            self.outline.positions.add(first)
        elif first.kind != "text" and first.key != "-":
            self.outline.computes_positions = True
        if first.key not in ("..", ":"):
            self.expression(until=":")
        is_slice = self.accept_any("..", ":")
        if is_slice and not self.sees("]"):
            self.expression()
        self.expect("]")
        if not isinstance(owner, Many):
            return None
        return owner if is_slice else owner.element

    def _predicate(self, subject: Term, until: str) -> bool:
        """Reads a test that follows its subject, such as `:Label` or `IS NULL`, or Ladybug's factorial."""
        kind = subject.kind if isinstance(subject, Element) else None
        variable = self.previous
        if (kind or until != ":") and self.accept(":"):
            self.label_expression(kind, until)
            if kind and variable.is_name:
                self.outline.label_tests[variable.start] = self.previous.end
        elif self.accept("::"):
            self._value_type()
        elif self.accept("IS"):
            self.after_is(kind)
        else:
            return self.accept("!")
        return True

    def after_is(self, kind: ElementKind | None) -> None:
        self.accept("NOT")
        if self.accept_any("::", "TYPED"):
            self._value_type()
        elif self.accept_any(*_NORMAL_FORMS):
            self.expect("NORMALIZED")
        elif self.accept_from_cypher_25("LABELED"):
            self.label_expression(kind)
        elif not self.accept_any("NULL", "NORMALIZED"):
            if kind is None:
                raise self.unexpected("NULL")
            self.label_expression(kind)

    def _value_type(self) -> None:
        with self.deeper():
            is_vector = self.word("a type").key == "VECTOR"
            while self.accept_any(*_TYPE_WORDS) or self._time_zone() or self.accept("NOT", "NULL"):
                pass
            if self.accept("<"):
                self._value_type()
                self.expect(">")
            if is_vector and self.accept("("):
                self.separated(self.expression)
                self.expect(")")
            self.accept("NOT", "NULL")
            self.accept("!")
            if self.sees("|") and self.peek(1).kind == "word" and not self._starts_projection():
                self.take()
                self._value_type()

    def _time_zone(self) -> bool:
        spellings = (("TIMEZONE",), ("TIME", "ZONE"))
        return any(self.accept(word, *zone) for word in ("WITH", "WITHOUT") for zone in spellings)

    def label_expression(self, kind: ElementKind | None, until: str = "") -> set[str]:
        """Reads labels or types. Gives those of which a match has at least one, or none where any will do."""
        names: set[str] = set()
        any_will_do = False
        while True:
            found = self._label(kind)
            names |= found
            any_will_do |= not found
            if self.sees("|") and not (until == "|" and self._starts_projection()):
                self.take()
                self.accept(":")
            elif not self.accept_any(":", "&"):
                return set() if any_will_do else names

    def _label(self, kind: ElementKind | None) -> set[str]:
        negated = False
        while self.accept("!"):
            negated = True
        if self.accept("%"):
            return set()
        if self.accept("$", "("):
            self.expression()
            self.expect(")")
            return set()
        if self.accept("("):
            names = self.label_expression(kind)
            self.expect(")")
        else:
            token = self.name("a relationship type" if kind == "edge" else "a label")
            self.outline.labels.append(LabelUse(kind, token))
            names = {token.value}
        return set() if negated else names

    def _starts_projection(self) -> bool:
        """Whether the next "|" ends a comprehension's filter, as opposed to joining two labels or types."""
        after = self.peek(1)
        if not after.is_name:
            return after.key not in ("!", "%", ":")
        is_literal = after.key in ("CASE", "NOT", "TRUE", "FALSE", "NULL")
        return is_literal or after.value in self.scope or self.peek(2).key in ("(", ".", "{")

    def _note_text_tests(self, terms: list[Term], operators: list[str]) -> None:
        around = ["AND", *operators, "AND"]
        for index, operator in enumerate(operators):
            if operator in _TEXT_TESTS and {around[index], around[index + 2]} <= _LOGICAL:
                self.note_text_test(terms[index], operator, terms[index + 1])
                if operator == "=":
                    self.note_text_test(terms[index + 1], operator, terms[index])

    def note_text_test(self, subject: Term, operator: str, value: Term) -> None:
        if isinstance(subject, Lookup) and isinstance(value, Given):
            self.outline.text_tests += [
                TextTest(subject.use, operator, token, subject.ignores_case) for token in value.tokens
            ]
