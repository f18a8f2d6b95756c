"""What the algorithms that a server runs itself give back. The figures are the server's own."""

from __future__ import annotations

from typing import NamedTuple

from hopline.core.arrays import Numbers


class ServerScores(NamedTuple):
    nodes: Numbers
    """The best first."""
    scores: list[float]
    total: int
    """How many nodes were ranked."""
    approximation: str | None = None
    """How the scores were estimated, where they aren't exact."""


class ServerGroup(NamedTuple):
    size: int
    members: Numbers
    """The first few by name."""


class ServerGroups(NamedTuple):
    groups: list[ServerGroup]
    """The largest first."""
    total: int
