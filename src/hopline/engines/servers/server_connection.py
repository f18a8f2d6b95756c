"""What an adapter provides: a way to run statements on one graph."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from hopline.core.errors import EngineError, Refusal
from hopline.engines.servers.server_syntax import ServerSyntax

Rows = list[list[Any]]
IndexUse = Literal["equals", "starts with", "contains"]
Indexes = Mapping[tuple[str, str], Collection[IndexUse]]
"""For each label and property, the tests that an index answers."""


MAYBE_WRITTEN = " The write may or may not have been made; it is safe to run a load again."


class Rejected(EngineError):
    """The server is well, but won't run this statement."""


class NoSuchGraph(EngineError):
    """The server has no graph or database of this name."""


class Vanished(Refusal, EngineError):
    """Something was deleted between two queries. As a refusal, it lets the call be made again."""


class Superseded(Exception):
    """Another writer got there first. Nothing was written."""


@dataclass(frozen=True)
class Select:
    """A read. `order` refers to the columns as c0, c1 and so on."""

    match: str
    columns: Sequence[str]
    limit: int | None = None
    order: str = ""

    def projection(self) -> str:
        named = ", ".join(f"{column} AS c{at}" for at, column in enumerate(self.columns))
        order = f" ORDER BY {self.order}" if self.order else ""
        return named + order + ("" if self.limit is None else f" LIMIT {self.limit}")


class WriteStep(NamedTuple):
    """Clauses to run for each `row`. If they don't give the `expected` number of matches, the commit fails."""

    clauses: str
    rows: Sequence[Any]
    expected: int | None = None


class RawRows(NamedTuple):
    columns: list[str]
    rows: Rows
    cut: bool = False
    """Whether a limit of the server's own may have left rows out."""


class ServerConnection(ABC):
    """To one graph, as one user. Threads may share it. Running out of time raises `OutOfTime`."""

    syntax: ServerSyntax
    name: str
    """The graph's address, with no password."""
    serial_writes: bool
    """Whether the server runs a graph's writes one at a time, so that they need no lock."""

    @abstractmethod
    def read(
        self,
        selects: Sequence[Select],
        parameters: Mapping[str, Any],
        seconds: float,
        *,
        integers: bool = False,
    ) -> Rows:
        """The rows of all the selects, from one query. `integers` promises that they hold nothing else."""

    @abstractmethod
    def commit(self, statements: Sequence[WriteStep], seconds: float) -> None:
        """All or nothing. Raises `Superseded` where a statement's expectation fails."""

    @abstractmethod
    def raw(self, text: str, parameters: Mapping[str, Any], seconds: float, most: int) -> RawRows:
        """A user's query, in a way that keeps no change."""

    @abstractmethod
    def add_index(self, label: str, name: str, seconds: float, *, unique: bool = False) -> None:
        """Does nothing where there is one. Both names are in backticks."""

    @abstractmethod
    def indexes(self, seconds: float) -> Indexes: ...

    @abstractmethod
    def close(self) -> None: ...

    def chains_hops(self, seconds: float) -> bool:
        """Whether several hops are better sent as one statement of subqueries."""
        return False

    def create(self, seconds: float) -> None:
        """Make the graph, where a write wouldn't."""
        return


class ServerConnections(NamedTuple):
    writer: ServerConnection
    reader: ServerConnection
    """It sees every acknowledged write."""
    replicas: Sequence[ServerConnection] = ()


def unreachable(graph: str, cause: str, *, is_write: bool) -> EngineError:
    return EngineError(f"{graph} can't be reached: {cause.rstrip('.')}.{MAYBE_WRITTEN if is_write else ''}")


def login_refused(graph: str, variable_prefix: str) -> EngineError:
    return EngineError(
        f"{graph} refused the user name or password. Give them in the address, or in "
        f"{variable_prefix}_USERNAME and {variable_prefix}_PASSWORD."
    )
