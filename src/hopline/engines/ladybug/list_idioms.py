"""openCypher's comprehensions, map projections and positions, in Ladybug's words."""

from __future__ import annotations

from collections.abc import Iterator

from hopline.cypher.outline import Edit
from hopline.engines.ladybug.token_edits import Respelling

_PADDING = "'\x01'"


class ListIdioms(Respelling):
    def comprehension(self) -> Iterator[Edit]:
        """At the bracket of `[x IN list WHERE test | value]`."""
        variable, closer = self.written(1), self.past_bracket() - 1
        marks = {self.peek(place).key: place for place in self.level(0)}
        where, bar = marks.get("WHERE"), marks.get("|")
        yield self.instead(0, 2, f" {'list_transform(' if bar else ''}{'list_filter(' if where else ''}")
        if where:
            yield self.instead(where, where, f", {variable} -> ")
        if bar:
            yield self.instead(bar, bar, f"{')' if where else ''}, {variable} -> ")
        yield self.instead(closer, closer, ")" if where or bar else " ")

    def projection(self) -> Iterator[Edit]:
        """At the variable of `n {.name, other, key: value}`. Ladybug can't list the properties for `.*`."""
        owner, entries = self.written(0), self.items(1)
        if any(self.sees(".", "*", ahead=entry[0]) for entry in entries):
            return
        yield self.instead(0, 0, " ")
        for entry in entries:
            if self.sees(".", ahead=entry[0]):
                yield self.instead(entry[0], entry[0], f"{self.written(entry[1])}: {owner}.")
            elif len(entry) == 1:
                yield self.instead(entry[0], entry[0], f"{self.written(entry[0])}: {self.written(entry[0])}")

    def position(self) -> Iterator[Edit]:
        """Beside a position that can't be translated, 0 is left to fail, so that no query counts in two ways."""
        if self.outline.counts_from_zero and not self.outline.computes_positions:
            yield self.instead(0, 0, str(int(self.peek().value) + 1))

    def substring(self) -> Iterator[Edit]:
        """Ladybug counts from 1, and gives nothing from 0. Any other start may be meant in its way."""
        arguments = self.items(1)
        if len(arguments) == 3 and [self.written(place) for place in arguments[1]] == ["0"]:
            yield self.instead(arguments[1][0], arguments[1][0], "1")

    def split(self) -> Iterator[Edit]:
        """Ladybug's own drops empty parts, so each part is given a first character, which is then cut off."""
        closer = self.past_bracket(1) - 1
        last = self.peek(closer - 1)
        has_plain_separator = self.sees(",", ahead=closer - 2) and last.kind == "text" and last.value
        if len(self.items(1)) == 2 and has_plain_separator and not self.outline.computes_positions:
            separator = self.written(closer - 1)
            padded = f", {separator} + {_PADDING}), '^', {_PADDING})"
            unpadded = "__part -> substring(__part, 2, size(__part))"
            opening = "list_transform(string_split(regexp_replace(replace("
            yield from self.wrapped((opening, f"{padded}, {separator}), {unpadded})"))
