"""Nodes and edges that were read from a server, as rows of facts."""

from __future__ import annotations

from typing import Any, NamedTuple

from hopline.core.batches import CLAIMS, KEY, NAME, SOURCE
from hopline.core.values import decode, encode
from hopline.engines.foreign import THEIRS
from hopline.facts.fact_tables import properties_in, source_numbers

Row = dict[str, Any]


class StoredNode(NamedTuple):
    label: str
    row: Row
    is_ours: bool

    @property
    def is_bare(self) -> bool:
        return not source_numbers(self.row)

    @property
    def texts(self) -> set[str]:
        """Its key and name, and the names that it would take if other sources went."""
        claims = decode(self.row[CLAIMS]) if CLAIMS in self.row else ()
        return {self.row[KEY], self.row[NAME], *(said[NAME] for _, said in claims if NAME in said)}


class StoredEdge(NamedTuple):
    source: int
    target: int
    type: str
    row: Row


def as_theirs(row: Row) -> Row:
    """What the other program has changed since we merged our claims with its own becomes its claim."""
    if CLAIMS not in row:
        return row | {SOURCE: THEIRS}
    claims: dict[int, Row] = dict(decode(row[CLAIMS]))
    ours = {
        name: value for number in sorted(claims) if number != THEIRS for name, value in claims[number].items()
    }
    covered = {name: value for name, value in claims.get(THEIRS, {}).items() if name in ours}
    changed = {name: value for name, value in properties_in(row).items() if ours.get(name) != value}
    return row | {CLAIMS: encode(sorted((claims | {THEIRS: covered | changed}).items()))}
