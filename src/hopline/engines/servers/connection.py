"""What an adapter provides: a way to run statements on one graph, and the corners of its dialect."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from hopline.core.errors import EngineError, Refusal
from hopline.core.schema import Kind
from hopline.cypher.query_result import Dialect

if TYPE_CHECKING:
    from hopline.engines.procedures import Procedures
    from hopline.engines.servers.reader import ServerReader

Rows = list[list[Any]]
Testable = Literal["text", "number", "integer", "boolean", "list"]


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


class Statement(NamedTuple):
    """Clauses to run for each `row`. If they don't give the `expected` number of matches, the commit fails."""

    clauses: str
    rows: Sequence[Any]
    expected: int | None = None


class RawNode(NamedTuple):
    """A node in the result of a user's query, by the value of `Syntax.raw_id`."""

    id: Any


class RawEdge(NamedTuple):
    type: str
    source: RawNode
    target: RawNode
    properties: Mapping[str, Any]


class RawPath(NamedTuple):
    nodes: list[RawNode]
    edges: list[RawEdge]


class RawRows(NamedTuple):
    columns: list[str]
    rows: Rows
    cut: bool = False
    """Whether a limit of the server's own may have left rows out."""


class Syntax(ABC):
    """Expressions never fail, whatever the type of the value that they are given."""

    dialect: Dialect
    raw_id: str
    """The function that gives the id which the client reports for a node."""

    @abstractmethod
    def can_write(self, name: str) -> bool:
        """Whether a label, a type or a property of this name can stand between backticks."""

    @abstractmethod
    def is_kind(self, value: str, kind: Testable) -> str: ...

    @abstractmethod
    def type_name(self, value: str) -> str: ...

    @abstractmethod
    def kind_named(self, type_name: str) -> Kind: ...

    @abstractmethod
    def moment(self, value: str, exact: str) -> str:
        """A date or datetime in a form that orders as time does, or else null. `exact` is from `stored`."""

    @abstractmethod
    def given_moment(self, iso_text: str) -> str:
        """That form for ISO 8601 text in UTC, with no offset."""

    @abstractmethod
    def keeps(self, value: float | date) -> bool:
        """Whether a number or a moment comes back from the server unchanged."""

    @abstractmethod
    def sent(self, value: Any) -> Any:
        """The value as a parameter."""

    def converter(self, value: Any) -> str | None:
        """The function that turns the parameter back into the value, where it can't be sent as it is."""
        return None

    @abstractmethod
    def received(self, value: Any) -> Any:
        """A value from the client in Python's own types, with `RawNode`, `RawEdge` and `RawPath` among them."""

    def create_index(self, label: str, name: str) -> str:
        return f"CREATE INDEX FOR (n:{label}) ON (n.{name})"


class Connection(ABC):
    """To one graph, as one user. Threads may share it. Running out of time raises `OutOfTime`."""

    syntax: Syntax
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
    def commit(self, statements: Sequence[Statement], seconds: float) -> None:
        """All or nothing. Raises `Superseded` where a statement's expectation fails."""

    @abstractmethod
    def raw(self, text: str, parameters: Mapping[str, Any], seconds: float, most: int) -> RawRows:
        """A user's query, in a way that keeps no change."""

    @abstractmethod
    def add_index(self, label: str, name: str, seconds: float, *, unique: bool = False) -> None:
        """Does nothing where there is one. Both names are in backticks."""

    @abstractmethod
    def indexes(self, seconds: float) -> Collection[tuple[str, str]]:
        """Each label and property that an exact match can be looked up by."""

    @abstractmethod
    def close(self) -> None: ...

    def create(self, seconds: float) -> None:
        """Make the graph, where a write wouldn't."""
        return

    def procedures(self, reader: ServerReader) -> Procedures | None:
        return None


class Connections(NamedTuple):
    writer: Connection
    reader: Connection
    """It sees every acknowledged write."""
    replicas: Sequence[Connection] = ()
