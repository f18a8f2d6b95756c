"""What a query mentions, and where. Parsing gives this in place of a syntax tree."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import combinations
from typing import Literal, NamedTuple

from hopline.cypher.tokens import Token

ElementKind = Literal["node", "edge"]


@dataclass(eq=False)
class Element:
    """A node or an edge that a pattern matches."""

    kind: ElementKind
    names: set[str] = field(default_factory=set)
    """Labels or types, of which it has at least one. Empty where it may have any."""


class LabelUse(NamedTuple):
    kind: ElementKind | None
    """None where the query doesn't show whether it is a label or a type."""
    token: Token


class PropertyUse(NamedTuple):
    element: Element
    token: Token


class RoutineCall(NamedTuple):
    kind: Literal["procedure", "function"]
    name: str
    offset: int
    end: int


@dataclass(frozen=True)
class PatternHop:
    """A relationship pattern with the nodes on either side, as written from left to right."""

    left: Element
    edge: Element
    right: Element
    head: Token | None
    """The `<` or `>`, unless it goes either way."""
    start: int
    end: int
    repeats: bool
    may_be_empty: bool


class PathPattern(NamedTuple):
    """One of the comma-separated parts of a MATCH."""

    name: str | None
    hops: list[PatternHop]
    is_shortest: bool
    """Whether it stands in `shortestPath()` or `allShortestPaths()`."""


class MatchClause(NamedTuple):
    paths: list[PathPattern]
    condition: int | None
    """The end of its WHERE keyword, if it has one."""
    end: int
    is_optional: bool

    def hops_that_may_coincide(self) -> Iterator[tuple[PatternHop, PatternHop]]:
        """Pairs that could match one edge. Two arrows head to tail could only on a loop, and are left out."""
        for one, other in combinations((hop for path in self.paths for hop in path.hops), 2):
            types = one.edge.names, other.edge.names
            is_onward = one.right is other.left and one.head and other.head and one.head.key == other.head.key
            if not (is_onward or one.edge is other.edge or (all(types) and types[0].isdisjoint(types[1]))):
                yield one, other


class LooseNode(NamedTuple):
    """A node that a pattern brings in with no label and no edge, so that it could match one of Hopline's records."""

    variable: Token | None
    offset: int
    """Where a label would go."""


class LooseMatch(NamedTuple):
    """A MATCH that has loose nodes."""

    nodes: list[LooseNode]
    condition: int | None
    """The end of its WHERE keyword, if it has one."""
    end: int


@dataclass(frozen=True)
class TextTest:
    """A comparison of a property with a string, or with a parameter that may hold one or several."""

    subject: PropertyUse
    operator: str
    value: Token
    ignores_case: bool = False


class Ending(NamedTuple):
    """The end of an outermost RETURN clause."""

    offset: int
    limit: list[Token]
    """The expression after LIMIT, if there is one."""


class Sort(NamedTuple):
    """An ORDER BY."""

    keys_end: int
    is_paged: bool
    clause_end: int | None = None
    """The end of the WITH that it belongs to, if it does."""


class Edit(NamedTuple):
    start: int
    end: int
    text: str


@dataclass
class Outline:
    source: str
    start: int
    end: int
    """`source[start:end]` is the statement, without a code fence or a final semicolon."""
    labels: list[LabelUse] = field(default_factory=list)
    properties: list[PropertyUse] = field(default_factory=list)
    calls: list[RoutineCall] = field(default_factory=list)
    hops: list[PatternHop] = field(default_factory=list)
    matches: list[MatchClause] = field(default_factory=list)
    text_tests: list[TextTest] = field(default_factory=list)
    parameters: list[Token] = field(default_factory=list)
    columns: list[str] = field(default_factory=list)
    """The alias of each returned item, or else its text."""
    counts: set[Token] = field(default_factory=set)
    """The first token after each SKIP and LIMIT."""
    names: list[Token] = field(default_factory=list)
    """Every variable, alias, label, type and key, as opposed to a keyword or a function."""
    scans: list[LooseMatch] = field(default_factory=list)
    endings: list[Ending] = field(default_factory=list)
    """Empty where UNION drops repeated rows, so that no branch's rows are the result's."""
    tokens: list[Token] = field(default_factory=list)
    label_tests: dict[int, int] = field(default_factory=dict)
    pattern_values: dict[int, int] = field(default_factory=dict)
    """From the start to the end of each test such as `n:Label`, and of each pattern that stands as a value."""
    comprehensions: set[int] = field(default_factory=set)
    map_projections: set[int] = field(default_factory=set)
    """Where each `[x IN list | …]`, and each `n {…}`, starts."""
    sorts: list[Sort] = field(default_factory=list)
    positions: set[Token] = field(default_factory=set)
    """The number in each subscript such as `list[2]`. Its meaning differs between engines."""
    computes_positions: bool = False
    """Whether there is a slice, or a subscript that isn't written out."""
    projects_all: bool = False
    """Whether it has `WITH *` or `RETURN *`."""
    joins_labels: bool = False
    """Whether a node pattern has the form `(n:A:B)`, whose meaning differs between engines."""
    needs_cypher_25: bool = False
    """Whether it has a form that only Cypher 25 has, and doesn't start by naming its version."""

    @property
    def counts_from_zero(self) -> bool:
        """Whether it shows, by `list[0]` or `split()`, that it isn't in Ladybug's dialect, which counts from 1."""
        has_first = any(int(position.value) == 0 for position in self.positions)
        return has_first or any(call.name.lower() == "split" for call in self.calls)

    def tokens_within(self, start: int, end: int) -> list[Token]:
        return [token for token in self.tokens if start <= token.start < end]

    def statement(self, edits: Iterable[Edit] = ()) -> str:
        """The statement's text, after edits that don't overlap. Insertions at one place keep their order."""
        pieces, at = [], self.start
        for edit in sorted(edits, key=lambda edit: (edit.start, edit.end)):
            pieces += [self.source[at : edit.start], edit.text]
            at = edit.end
        return "".join([*pieces, self.source[at : self.end]])

    def scanning_nodes(self) -> list[int]:
        """Where a label would go in each loose node."""
        return [node.offset for scan in self.scans for node in scan.nodes]

    def row_cap(self, rows: int) -> list[Edit]:
        """Edits that stop the query after this many rows, so that the engine never builds the rest."""
        edits = []
        for offset, limit in self.endings:
            if not limit:
                edits.append(Edit(offset, offset, f" LIMIT {rows}"))
            elif len(limit) == 1 and limit[0].kind == "number" and _exceeds(limit[0].value, rows):
                edits.append(Edit(limit[0].start, limit[0].end, str(rows)))
        return edits


def _exceeds(number: str, most: int) -> bool:
    return number.isdecimal() and float(number) > most
