"""What the idioms have in common: looking at a query's tokens, and replacing some of them."""

from __future__ import annotations

from collections.abc import Iterator

from hopline.cypher.grammar.cursor import Cursor
from hopline.cypher.outline import Edit

Form = tuple[str, str]
"""What replaces a call's name and opening parenthesis, and what replaces its closing one."""


class Respelling(Cursor):
    """Each edit replaces whole tokens that no other does, so that idioms may nest. Places count from the cursor."""

    def instead(self, first: int, last: int, text: str) -> Edit:
        return Edit(self.peek(first).start, self.peek(last).end, text)

    def wrapped(self, form: Form) -> Iterator[Edit]:
        closer = self.past_bracket(1) - 1
        yield self.instead(0, 1, f" {form[0]}")
        yield self.instead(closer, closer, form[1])

    def items(self, bracket: int) -> list[range]:
        """The places of each comma-separated item in the bracket that opens here."""
        closer = self.past_bracket(bracket) - 1
        commas = [place for place in self.level(bracket) if self.sees(",", ahead=place)]
        bounds = zip([bracket, *commas], [*commas, closer], strict=True)
        return [range(before + 1, after) for before, after in bounds if after > before + 1]

    def level(self, bracket: int) -> Iterator[int]:
        """The places inside this bracket, but not inside any other."""
        place, closer = bracket + 1, self.past_bracket(bracket) - 1
        while place < closer:
            yield place
            place = self.past_bracket(place) if self.peek(place).key in ("(", "[", "{") else place + 1

    def written(self, place: int) -> str:
        token = self.peek(place)
        return self.outline.source[token.start : token.end]
