"""openCypher's times and durations, in Ladybug's words."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime

from hopline.core.values import in_utc
from hopline.cypher.outline import Edit
from hopline.engines.ladybug.token_edits import Respelling

_PARTS = {"year", "quarter", "month", "day", "hour", "minute", "second"}
_TIMES = {"DATE", "DATETIME", "LOCALDATETIME"}
_UNITS = ("years", "months", "weeks", "days", "hours", "minutes", "seconds")
_ISO_SPAN = re.compile(
    "P(?:#Y)?(?:#M)?(?:#W)?(?:#D)?(?:T(?:#H)?(?:#M)?(?:#S)?)?".replace("#", "([0-9]{1,9})")
)


class TimeIdioms(Respelling):
    def time_call(self) -> Iterator[Edit]:
        name, arguments = self.peek().key, self.items(1)
        if name in _TIMES:
            yield from self._part(self.past_bracket(1))
        if name in _TIMES and not arguments:
            yield from self.wrapped(("current_date(" if name == "DATE" else "current_timestamp(", ")"))
        elif name == "DURATION" and len(arguments) == 1:
            yield from self._span_of_map() if self.sees("{", ahead=2) else self._span_of_text()
        elif name in _TIMES and len(arguments) == 1 and not self.sees("{", ahead=2):
            yield from self._time(is_literal=len(arguments[0]) == 1 and self.peek(2).kind == "text")

    def part_of_property(self) -> Iterator[Edit]:
        """At the variable of `n.born.year`."""
        return self._part(3)

    def _part(self, dot: int) -> Iterator[Edit]:
        if self.sees(".", ahead=dot) and (part := self.peek(dot + 1).value) in _PARTS:
            yield Edit(self.peek().start, self.peek().start, f" date_part('{part}', ")
            yield self.instead(dot, dot + 1, ")")

    def _time(self, *, is_literal: bool) -> Iterator[Edit]:
        if self.sees("DATE"):
            # Ladybug's own reads text alone.
            yield from self.wrapped(("CAST(", " AS DATE)"))
            return
        # Without the zone's type between, an offset would be dropped.
        yield from self.wrapped(("CAST(CAST(", " AS TIMESTAMP_TZ) AS TIMESTAMP)"))
        if is_literal:
            with suppress(ValueError):
                moment = in_utc(datetime.fromisoformat(self.peek(2).value))
                yield self.instead(2, 2, f"'{moment.replace(tzinfo=None).isoformat(' ')}'")

    def _span_of_text(self) -> Iterator[Edit]:
        found = (
            self.peek(2).kind == "text"
            and self.sees(")", ahead=3)
            and _ISO_SPAN.fullmatch(self.peek(2).value)
        )
        if found and any(found.groups()):
            amounts = zip(_UNITS, found.groups(), strict=True)
            yield self.instead(0, 3, f" ({' + '.join(f'{_opening(unit)}{n}))' for unit, n in amounts if n)})")

    def _span_of_map(self) -> Iterator[Edit]:
        entries, closer = self.items(2), self.past_bracket(2) - 1
        if not entries or not all(self.peek(entry[0]).value in _UNITS for entry in entries):
            return
        yield self.instead(0, 2, " (")
        for entry in entries:
            yield self.instead(entry[0], entry[0] + 1, _opening(self.peek(entry[0]).value))
            yield self.instead(entry.stop, entry.stop, "))" if entry.stop == closer else ")) + ")


def _opening(unit: str) -> str:
    """An amount and two parentheses complete it."""
    return "to_days(7 * (" if unit == "weeks" else f"to_{unit}(("
