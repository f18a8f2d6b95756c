"""Algorithms that a server runs itself, for a graph that is too large to copy.

They ignore policies, so only a reader that sees everything offers them. Their figures are the server's own.
Each gives None where the server's procedure can't do what is asked.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal, NamedTuple, Protocol

if TYPE_CHECKING:
    from hopline.core.arrays import Numbers
    from hopline.engines.reader import Links, Move


class Scores(NamedTuple):
    nodes: Numbers
    """The best first."""
    scores: list[float]
    total: int
    """How many nodes were ranked."""
    approximation: str | None = None
    """How the scores were estimated, where they aren't exact."""


class Group(NamedTuple):
    size: int
    members: Numbers
    """The first few by name."""


class Groups(NamedTuple):
    groups: list[Group]
    """The largest first."""
    total: int


class Procedures(Protocol):
    server: str
    """Whose procedures these are, for saying so."""

    def scores(
        self, method: Literal["pagerank", "betweenness"], types: frozenset[str], label: str | None, most: int
    ) -> Scores | None:
        """Along the arrows, and with no weights."""

    def groups(
        self,
        method: Literal["components", "communities"],
        types: frozenset[str],
        *,
        label: str | None,
        holding: int | None,
        most: int,
        members: int,
    ) -> Groups | None:
        """Groups of nodes, whichever way the arrows point. Only those of the `label` are counted and listed."""

    def routes(
        self, source: int, target: int, move: Move, *, depth: int, count: int, weight: str | None
    ) -> list[Links] | None:
        """The best routes, each as its hops in order."""
