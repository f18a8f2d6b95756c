"""The corners of a server's dialect, and how values travel to it and back."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping
from datetime import date
from typing import Any, Literal, NamedTuple

from hopline.core.schema import Kind
from hopline.cypher.query_result import Dialect

Testable = Literal["text", "number", "integer", "boolean", "list"]


class RawNode(NamedTuple):
    """A node in the result of a user's query, by the value of `ServerSyntax.raw_id`."""

    id: Any


class RawEdge(NamedTuple):
    type: str
    source: RawNode
    target: RawNode
    properties: Mapping[str, Any]


class RawPath(NamedTuple):
    nodes: list[RawNode]
    edges: list[RawEdge]


class ServerSyntax(ABC):
    """Expressions never fail, whatever the type of the value that they are given."""

    dialect: Dialect
    raw_id: str
    """The function that gives the id which the client reports for a node."""
    unites_labels = False
    """Whether it finds the nodes of several labels in one match without visiting all the others."""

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
