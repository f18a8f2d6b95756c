"""Everyday openCypher that Ladybug spells in another way, put in its own words.

Only what would fail there, or give nonsense, is touched: Ladybug takes `size((a)-->())` for the length of "True".
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from hopline.core.batches import OWN_COLUMNS
from hopline.cypher.literals import written_text
from hopline.cypher.outline import Edit, Outline
from hopline.engines.ladybug.list_idioms import ListIdioms
from hopline.engines.ladybug.optimiser import sort_edits
from hopline.engines.ladybug.time_idioms import TimeIdioms
from hopline.engines.ladybug.token_edits import Form

if TYPE_CHECKING:
    from hopline.engines.ladybug.table_names import DatabaseNaming

_OF_A_PATTERN: dict[str, Form] = {"size": ("COUNT { MATCH ", " }"), "exists": ("EXISTS { MATCH ", " }")}
_OF_ONE_VALUE: dict[str, Form] = {
    "type": ("label(", ")"),
    "tofloat": ("CAST(", " AS DOUBLE)"),
    "round": ("round(", ", 0)"),
    "head": ("list_extract(", ", 1)"),
    "last": ("list_extract(", ", -1)"),
    "keys": ("list_filter(keys(", f"), __name -> NOT __name IN {sorted(OWN_COLUMNS)})"),
    "sum": ("coalesce(sum(", "), 0)"),
    "exists": ("((", ") IS NOT NULL)"),
}
_SEARCHES = {"SHORTESTPATH": "* SHORTEST ", "ALLSHORTESTPATHS": "* ALL SHORTEST "}
# Ladybug's nearest way differs a little from these, so the choice is the author's.
_ADVICE = {
    "function TOSTRING does": "Use CAST(x AS STRING).",
    "function TOINTEGER does": "Use CAST(x AS INT64), which rounds.",
    "function SPLIT does": "Use string_split(text, separator), which leaves out empty parts.",
    "function DATETIME does": "Give the time as text, as in datetime('2026-01-31T09:00:00Z').",
    "function REDUCE does": "Use list_sum(list), or list_reduce(list, (total, x) -> …).",
    "Function LENGTH did": "Use size(x) for a text or a list.",
    "takes 1-based position": "Lists count from 1 on this engine.",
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


def respelt(outline: Outline, naming: DatabaseNaming) -> str:
    return outline.statement([*_Idioms(outline.tokens, outline).edits(naming), *sort_edits(outline)])


class _Idioms(ListIdioms, TimeIdioms):
    def edits(self, naming: DatabaseNaming) -> Iterator[Edit]:
        outline = self.outline
        functions = {call.offset for call in outline.calls if call.kind == "function"}
        properties = {use.token for use in outline.properties}
        for self.at, token in enumerate(self.tokens):  # noqa: B020
            if token.start in outline.label_tests:
                yield from self._label_test(outline.label_tests[token.start], naming)
            elif token.start in functions and self.sees("(", ahead=1):
                yield from self._call()
            elif token.start in outline.comprehensions:
                yield from self.comprehension()
            elif token.start in outline.map_projections:
                yield from self.projection()
            elif token.is_name and self.sees(".", ahead=1) and self.peek(2) in properties:
                yield from self.part_of_property()
            else:
                yield from self._punctuation()

    def _punctuation(self) -> Iterator[Edit]:
        key = self.peek().key
        if key == "!=":
            yield self.instead(0, 0, "<>")
        elif self.peek() in self.outline.first_items and not self.outline.counts_positions:
            # Ladybug counts from 1. Beside a position that may be meant in its way, 0 is left to fail.
            yield self.instead(0, 0, "1")
        elif key in _SEARCHES and self.sees("(", "(", ahead=1):
            yield from self._search()
        elif key in ("EXISTS", "COUNT") and self.sees("{", "(", ahead=1):
            yield self.instead(1, 1, "{ MATCH ")

    def _call(self) -> Iterator[Edit]:
        name, end = self.peek().value.lower(), self.peek(self.past_bracket(1) - 2).end
        if name == "labels":
            yield from self._labels()
        elif name == "substring":
            yield from self.substring()
        elif name in _OF_A_PATTERN and self.outline.pattern_values.get(self.peek(2).start) == end:
            yield from self.wrapped(_OF_A_PATTERN[name])
        elif name in _OF_ONE_VALUE and len(self.items(1)) == 1:
            yield from self.wrapped(_OF_ONE_VALUE[name])
        else:
            yield from self.time_call()

    def _labels(self) -> Iterator[Edit]:
        """Ladybug's own gives text, so `labels(n)[0]` would be no letter of it."""
        after = self.past_bracket(1)
        if self.peek(after).key not in ("=", "<>") or self.sees("[", ahead=after + 1):
            yield from self.wrapped(("[label(", ")]"))

    def _label_test(self, end: int, naming: DatabaseNaming) -> Iterator[Edit]:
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
        variable = self.written(0)
        tests = (f"label({variable}) = {written_text(tables.get(name.value, name.value))}" for name in names)
        yield self.instead(0, last, f" ({(' OR ' if '|' in joints else ' AND ').join(tests)})")

    def _search(self) -> Iterator[Edit]:
        """`shortestPath((a)-[*..4]-(b))` in a MATCH."""
        hop = self.past_bracket(2)
        bracket = next((ahead for ahead in range(hop, hop + 3) if self.sees("[", ahead=ahead)), None)
        inside = () if bracket is None else range(bracket, self.past_bracket(bracket))
        if star := next((ahead for ahead in inside if self.sees("*", ahead=ahead)), None):
            yield from self.wrapped(("", " "))
            yield self.instead(star, star, _SEARCHES[self.peek().key])
