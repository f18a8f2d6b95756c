"""Everyday openCypher that Ladybug spells in another way, put in its own words.

Only what would fail there, or give nonsense, is touched: Ladybug takes `size((a)-->())` for the length of "True".
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from hopline.core.batches import OWN_COLUMNS
from hopline.cypher.grammar import parse
from hopline.cypher.literals import written_text
from hopline.cypher.outline import Edit, Outline
from hopline.engines.ladybug.conversions import TO_INTEGER, TO_STRING
from hopline.engines.ladybug.distinct_edges import distinct_edge_edits
from hopline.engines.ladybug.list_idioms import ListIdioms
from hopline.engines.ladybug.optimiser import sort_edits
from hopline.engines.ladybug.path_idioms import path_edits
from hopline.engines.ladybug.time_idioms import TimeIdioms
from hopline.engines.ladybug.token_edits import Form

if TYPE_CHECKING:
    from hopline.engines.ladybug.table_names import DatabaseNaming

_OF_A_PATTERN: dict[str, Form] = {"size": ("COUNT { MATCH ", " }"), "exists": ("EXISTS { MATCH ", " }")}
_OF_ONE_VALUE: dict[str, Form] = {
    "type": ("label(", ")"),
    "tofloat": ("CAST(", " AS DOUBLE)"),
    "tointeger": TO_INTEGER,
    "tostring": TO_STRING,
    "isempty": ("(size(", ") = 0)"),
    "tail": ("list_slice(", ", 2, -1)"),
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
    "function SPLIT does": (
        "split() needs its separator and all list positions written out, as in split(text, ',')[1]. "
        "Or use string_split(text, separator), which leaves out empty parts and counts from 1."
    ),
    "function DATETIME does": "Give the time as text, as in datetime('2026-01-31T09:00:00Z').",
    "function REDUCE does": "Use list_sum(list), or list_reduce(list, (total, x) -> …).",
    "Function LENGTH did": "Use size(x) for a text or a list.",
    "takes 1-based position": "Lists count from 1 on this engine.",
    "function STARTNODE does": "Name the ends in the pattern.",
    "function ENDNODE does": "Name the ends in the pattern.",
    "parsing interval": "Write a span as interval('2 days').",
    "TIMESTAMP but (NODE": "Use date_part('year', x) for a part of a time.",
    "DATE but (NODE": "Use date_part('year', x) for a part of a date.",
    "CALL {>": "There are no subqueries with CALL. Use OPTIONAL MATCH and WITH, or COUNT { MATCH … }.",
    "COLLECT {": "Use OPTIONAL MATCH and collect().",
    "is not in scope": "If it is in a pattern comprehension, use OPTIONAL MATCH and collect().",
    "-{>": "Repeat a hop as in -[:TYPE*1..3]-.",
    "->{>": "Repeat a hop as in -[:TYPE*1..3]->.",
    "duration.between(": "Subtract the two times, or their years.",
    "(RECURSIVE_REL)": "Use length(x) for a path or a repeated hop, and relationships(x) for its edges.",
    "+(STRING,": "Use toString(x) to join a value to a text.",
    "Cannot bind  as node": "To sort by a pattern's count, give it a name with AS first.",
    "parsed_parameter_expression.h": (
        "A parameter can't stand inside all(), any(), none() or a list comprehension. "
        "Name it first, as in WITH $most AS most."
    ),
    "<CALL db.": "The schema tool lists labels, types and properties.",
}


def advice_on(rejection: str) -> str:
    """What to write instead, as a line to add to Ladybug's message, or nothing."""
    return next((f"\n{advice}" for sign, advice in _ADVICE.items() if sign in rejection), "")


def respelt(outline: Outline, naming: DatabaseNaming) -> Outline:
    """Each pass reads what the last one wrote, so that none has to know of another's edits."""
    outline = parse(outline.statement(path_edits(outline)))
    outline = parse(
        outline.statement([*_Idioms(outline.tokens, outline).edits(naming), *sort_edits(outline)])
    )
    return parse(outline.statement(distinct_edge_edits(outline)))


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
        elif self.peek() in self.outline.positions:
            yield from self.position()
        elif key in _SEARCHES and self.sees("(", "(", ahead=1):
            yield from self._search()
        elif key in ("EXISTS", "COUNT") and self.sees("{", "(", ahead=1):
            yield self.instead(1, 1, "{ MATCH ")

    def _call(self) -> Iterator[Edit]:
        name, end = self.peek().value.lower(), self.peek(self.past_bracket(1) - 2).end
        if name == "labels":
            yield from self._labels()
        elif name == "type" and self._may_be_unmatched():
            yield self.instead(0, 3, self._unless_null(self.written(2), f"label({self.written(2)})"))
        elif name == "split":
            yield from self.split()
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
        if self.peek(after).key in ("=", "<>") and not self.sees("[", ahead=after + 1):
            return
        if self._may_be_unmatched():
            yield self.instead(0, 3, self._unless_null(self.written(2), f"[label({self.written(2)})]"))
        else:
            yield from self.wrapped(("[label(", ")]"))

    def _may_be_unmatched(self) -> bool:
        """At a call: whether its argument is a variable, which an OPTIONAL MATCH may have left null."""
        return self._has_optional_match() and self.peek(2).is_name and self.sees(")", ahead=3)

    def _has_optional_match(self) -> bool:
        return any(clause.is_optional for clause in self.outline.matches)

    def _unless_null(self, variable: str, value: str) -> str:
        """For a null, Ladybug's `label()` gives the label that a match would have had."""
        if not self._has_optional_match():
            return f" ({value})"
        return f" (CASE WHEN {variable} IS NULL THEN NULL ELSE {value} END)"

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
        yield self.instead(
            0, last, self._unless_null(variable, (" OR " if "|" in joints else " AND ").join(tests))
        )

    def _search(self) -> Iterator[Edit]:
        """`shortestPath((a)-[*..4]-(b))` in a MATCH."""
        hop = self.past_bracket(2)
        bracket = next((ahead for ahead in range(hop, hop + 3) if self.sees("[", ahead=ahead)), None)
        inside = () if bracket is None else range(bracket, self.past_bracket(bracket))
        if star := next((ahead for ahead in inside if self.sees("*", ahead=ahead)), None):
            yield from self.wrapped(("", " "))
            yield self.instead(star, star, _SEARCHES[self.peek().key])
