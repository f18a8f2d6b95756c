"""Links and distances that a reply states by its layout: a tree, a table's row, a heading over a list."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from hopline.grounding.evidence import Evidence, keys_in
from hopline.grounding.figures import NUMBER, value_of
from hopline.grounding.mentions import NAME, NAMES, Line, Reading
from hopline.grounding.walks import Walks
from hopline.grounding.words import NEGATION, key_of

_HEAD = re.compile(rf"[^\w\U000f0000-\U000ffffd]*({NAME})(?=\s*(?:$|[(:—–-]))")
_PAIR = re.compile(rf"(?:^\W*?|, |: | and )({NAME})(?: [—–-] ({NAME})\s*$| \((?:[^()]*, )?({NAME})\))")
_ASIDE = re.compile(rf"(?<!via )(?<!through )(?<![→>] )(?<!on )({NAME}) \(([^()]*)\)")
_HOPS = re.compile(rf"(?<![\d–-])({NUMBER.pattern})[ -]hops?\b(?! or)", re.IGNORECASE)
_DIRECT = re.compile(r"\bdirect(?:ly)?\b", re.IGNORECASE)
_MIXED = re.compile(
    r"indirect|transitiv|within|up to|\+|\b(?:and|or|then|further|more|from|via)\b", re.IGNORECASE
)
_OF_A_ROUTE = re.compile(r"\b(?:via|through|path|chain|depends on)\b", re.IGNORECASE)
_OF_DISTANCE = re.compile(r"(?:hops?|distance|depth)(?: away)?", re.IGNORECASE)


def misplaced(reading: Reading, evidence: Evidence) -> Iterator[str]:
    layout = _Layout(reading, evidence)
    for one, other in (*layout.branches(), *layout.pairs(), *layout.cells()):
        if not layout.are_linked(one, other):
            yield f"No result links {reading.quoted(one)} with {reading.quoted(other)}."
    for name, hops in layout.distances():
        if (known := layout.hops_to(name)) not in (None, hops):
            yield f"The result has {reading.quoted(name)} at a distance of {known}, not {hops:g}."


def _distance_in(text: str) -> float | None:
    """The one distance that some words give, such as "2 hops" or "directly affected"."""
    if _MIXED.search(text) or NEGATION.search(text):
        return None
    said = {value_of(found[1]) for found in _HOPS.finditer(text)} | ({1} if _DIRECT.search(text) else set())
    return said.pop() if len(said) == 1 else None


class _Layout:
    def __init__(self, reading: Reading, evidence: Evidence) -> None:
        self._reading, self._evidence, self._walks = reading, evidence, Walks(evidence)
        results = [step.result for step in evidence.answering]
        self._rows = {key_of(str(row.get("name"))): row for result in results for row in result.rows}
        # With several results, a distance could be from any of their starts.
        is_one_walk = len(results) == len(evidence.steps) == 1 and "by_hops" in results[0].values
        self._hops = {key_of(row["name"]): row["hops"] for row in results[0].rows} if is_one_walk else {}

    def are_linked(self, one: str, other: str) -> bool:
        ends = [self._reading.mentions[mask] for mask in (one, other)]
        keys = {end.key for end in ends}
        if len(keys) == 1 or keys & self._walks.starts or not all(end.is_entity for end in ends):
            return True
        own = [row for key, row in self._rows.items() if key in keys]
        if len(own) == len(self._evidence.steps) == 1:
            # Another row's path may pass through this one, but its owner isn't thereby this one's.
            return keys <= keys_in(own) or self._walks.share_a_row(*keys) or self._walks.are_adjacent(*keys)
        return self._walks.are_joined(*keys)

    def hops_to(self, name: str) -> int | None:
        return self._hops.get(self._reading.mentions[name].key)

    def branches(self) -> Iterator[tuple[str, str]]:
        """Each name in a tree or a nested list, with the one that it hangs from."""
        above: list[tuple[int, str | None]] = []
        for line in self._reading.lines:
            depth, head = line.passage.depth, _HEAD.match(line.text)
            while above and above[-1][0] >= depth:
                above.pop()
            if head and above and above[-1][1] and above[-1][0]:
                yield above[-1][1], head[1]
            above.append((depth, head[1] if head else None))

    def pairs(self) -> Iterator[tuple[str, str]]:
        """As in "Dara - checkout-team" and "cart (tier 1, checkout-team)"."""
        for line in self._reading.lines:
            for found in _PAIR.finditer(line.text):
                if not self._is_a_row(other := found[2] or found[3]) and self._is_a_row(found[1]):
                    yield found[1], other

    def cells(self) -> Iterator[tuple[str, str]]:
        """The name that heads a table's row, with the others in it. Columns of rows may be separate lists."""
        for head, title, text in self._table_cells():
            if not NEGATION.search(text) and (re.fullmatch(NAMES, text) or _OF_A_ROUTE.search(title)):
                for other in re.findall(NAME, text):
                    if _OF_A_ROUTE.search(title) or self._is_a_row(head) != self._is_a_row(other):
                        yield head, other

    def distances(self) -> Iterator[tuple[str, float]]:
        for head, title, text in self._table_cells():
            if _OF_DISTANCE.fullmatch(title) and text.isdecimal():
                yield head, int(text)
        lines = self._reading.lines
        for at, line in enumerate(lines):
            for name, aside in _ASIDE.findall(line.text):
                if not re.search(NAME, aside) and (hops := _distance_in(aside)):
                    yield name, hops
            title, _, rest = line.text.partition(":")
            introduces = (
                line.passage.kind == "heading" or ":" in line.text or line.is_set_as("stressed", title)
            )
            is_short = len(title.split()) <= 6 and not any(map(self._is_a_row, re.findall(NAME, title)))
            if introduces and is_short and line.passage.column is None and (hops := _distance_in(title)):
                inline = re.fullmatch(rf"\s*({NAMES})\.?\s*", rest)
                names = (
                    re.findall(NAME, inline[1])
                    if inline
                    else []
                    if rest.strip()
                    else _heads_under(lines[at:])
                )
                yield from ((name, hops) for name in names)

    def _is_a_row(self, name: str) -> bool:
        return self._reading.mentions[name].key in self._rows

    def _table_cells(self) -> Iterator[tuple[str, str, str]]:
        """For each row that has a cell of one name: the first such name, and each other cell's title and text."""
        rows: dict[tuple[int, int], dict[int, str]] = defaultdict(dict)
        for line in self._reading.lines:
            if place := line.passage.column:
                rows[place.table, place.row][place.number] = line.text.strip()
        for (table, row), cells in rows.items():
            heads = [at for at, text in cells.items() if re.fullmatch(NAME, text)]
            for at, text in cells.items() if row and heads else ():
                if at != heads[0]:
                    yield cells[heads[0]], rows.get((table, 0), {}).get(at, ""), text


def _heads_under(lines: Sequence[Line]) -> list[str]:
    """The names that start the items of the list right under the first line."""
    title, *rest = lines
    names = []
    for line in rest:
        if line.passage.kind != "item" or line.passage.depth <= title.passage.depth:
            break
        if line.passage.siblings == rest[0].passage.siblings and (head := _HEAD.match(line.text)):
            names.append(head[1])
    return names
