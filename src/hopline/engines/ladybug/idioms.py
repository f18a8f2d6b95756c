"""Everyday openCypher that Ladybug spells in another way, put in its own words.

Only what would fail there, or give nonsense, is touched: Ladybug takes `size((a)-->())` for the length of "True".
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from hopline.cypher.grammar.cursor import Cursor
from hopline.cypher.outline import Edit, Outline
from hopline.cypher.quoting import written_text
from hopline.cypher.tokens import Token

if TYPE_CHECKING:
    from hopline.engines.ladybug.naming import Naming

# What replaces a call's name and opening parenthesis, and what replaces its closing one.
_Form = tuple[str, str]

_OF_NOTHING: dict[str, _Form] = {"datetime": ("current_timestamp(", ")"), "date": ("current_date(", ")")}
_OF_A_PATTERN: dict[str, _Form] = {"size": ("COUNT { MATCH ", " }"), "exists": ("EXISTS { MATCH ", " }")}
_OF_ONE_VALUE: dict[str, _Form] = {
    "type": ("label(", ")"),
    "tofloat": ("CAST(", " AS DOUBLE)"),
    "round": ("round(", ", 0)"),
    "head": ("list_extract(", ", 1)"),
    "last": ("list_extract(", ", -1)"),
    "exists": ("((", ") IS NOT NULL)"),
}
_SEARCHES = {"SHORTESTPATH": "* SHORTEST ", "ALLSHORTESTPATHS": "* ALL SHORTEST "}
# Ladybug's nearest way differs a little from these, so the choice is the author's.
_ADVICE = {
    "function TOSTRING does": "Use CAST(x AS STRING).",
    "function TOINTEGER does": "Use CAST(x AS INT64), which rounds.",
    "function SPLIT does": "Use string_split(text, separator), which leaves out empty parts.",
    "function DATETIME does": "Use timestamp('2026-01-31 09:00:00').",
    "function STARTNODE does": "Name the ends in the pattern.",
    "function ENDNODE does": "Name the ends in the pattern.",
    "parsing interval": "Write a span as interval('2 days').",
    "TIMESTAMP but (NODE": "Use date_part('year', x) for a part of a time.",
    "DATE but (NODE": "Use date_part('year', x) for a part of a date.",
    "<CALL db.": "The schema tool lists labels, types and properties.",
}


def advice_on(rejection: str) -> str:
    """What to write instead, as a line to add to Ladybug's message, or nothing."""
    return next((f"\n{advice}" for sign, advice in _ADVICE.items() if sign in rejection), "")


def respelt(outline: Outline, naming: Naming) -> str:
    return outline.statement(_Idioms(outline.tokens, outline).edits(naming))


class _Idioms(Cursor):
    """Each edit replaces whole tokens that no other does, so that idioms may nest."""

    def edits(self, naming: Naming) -> Iterator[Edit]:
        outline = self.outline
        functions = {call.offset for call in outline.calls if call.kind == "function"}
        for self.at, token in enumerate(self.tokens):  # noqa: B020
            if token.key == "!=":
                yield _instead(token, token, "<>")
            elif token.start in outline.label_tests:
                yield from self._label_test(outline.label_tests[token.start], naming)
            elif token.start in functions and self.sees("(", ahead=1):
                yield from self._labels() if token.key == "LABELS" else self._call()
            elif token.key in _SEARCHES and self.sees("(", "(", ahead=1):
                yield from self._search()
            elif token.key in ("EXISTS", "COUNT") and self.sees("{", "(", ahead=1):
                yield _instead(self.peek(1), self.peek(1), "{ MATCH ")

    def _wrapped(self, form: _Form, closing_tokens: int = 1) -> Iterator[Edit]:
        closer = self.past_bracket(1) - 1
        yield _instead(self.peek(), self.peek(1), f" {form[0]}")
        yield _instead(self.peek(closer), self.peek(closer + closing_tokens - 1), form[1])

    def _call(self) -> Iterator[Edit]:
        end = self.peek(self.past_bracket(1) - 2).end
        if self.outline.pattern_values.get(self.peek(2).start) == end:
            forms = _OF_A_PATTERN
        else:
            forms = {0: _OF_NOTHING, 1: _OF_ONE_VALUE}.get(self._argument_count(), {})
        if form := forms.get(self.peek().value.lower()):
            yield from self._wrapped(form)

    def _argument_count(self) -> int:
        ahead, closer = 2, self.past_bracket(1) - 1
        count = int(ahead < closer)
        while ahead < closer:
            count += self.sees(",", ahead=ahead)
            ahead = self.past_bracket(ahead) if self.peek(ahead).key in ("(", "[", "{") else ahead + 1
        return count

    def _labels(self) -> Iterator[Edit]:
        """Ladybug's own gives text, so `labels(n)[0]` would be no letter of it."""
        after = self.past_bracket(1)
        if (
            self.sees("[", ahead=after)
            and self.peek(after + 1).value == "0"
            and self.sees("]", ahead=after + 2)
        ):
            yield from self._wrapped(("label(", ")"), closing_tokens=4)
        elif self.peek(after).key not in ("=", "<>") or self.sees("[", ahead=after + 1):
            yield from self._wrapped(("[label(", ")]"))

    def _label_test(self, end: int, naming: Naming) -> Iterator[Edit]:
        """`n:A`, `n:A|B` or `n:A:B`. A longer label expression is left for the engine to reject."""
        last = next(ahead for ahead in range(len(self.tokens)) if self.peek(ahead).end == end)
        names = [self.peek(ahead) for ahead in range(2, last + 1, 2)]
        joints = {self.peek(ahead).key for ahead in range(3, last, 2)}
        if (
            last % 2
            or not all(name.is_name for name in names)
            or not (joints <= {":", "&"} or joints == {"|"})
        ):
            return
        tables = {each.shown: table for table, each in (*naming.edges.items(), *naming.nodes.items())}
        variable = self.outline.source[self.peek().start : self.peek().end]
        tests = (f"label({variable}) = {written_text(tables.get(name.value, name.value))}" for name in names)
        yield _instead(
            self.peek(), self.peek(last), f" ({(' OR ' if '|' in joints else ' AND ').join(tests)})"
        )

    def _search(self) -> Iterator[Edit]:
        """`shortestPath((a)-[*..4]-(b))` in a MATCH."""
        hop = self.past_bracket(2)
        bracket = next((ahead for ahead in range(hop, hop + 3) if self.sees("[", ahead=ahead)), None)
        inside = () if bracket is None else range(bracket, self.past_bracket(bracket))
        if token := next((self.peek(ahead) for ahead in inside if self.sees("*", ahead=ahead)), None):
            yield from self._wrapped(("", " "))
            yield _instead(token, token, _SEARCHES[self.peek().key])


def _instead(first: Token, last: Token, text: str) -> Edit:
    return Edit(first.start, last.end, text)
