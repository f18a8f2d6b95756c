"""What the engines that read from a local index have in common."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from hopline.core.limits import Deadline
from hopline.core.policy import EVERYTHING, Access
from hopline.engines.embedded.index.index_reader import Readers
from hopline.engines.ladybug.copies import CypherCopies
from hopline.engines.protocol import EMBEDDED_NODE_BUDGET, Engine
from hopline.engines.reader import Reader

if TYPE_CHECKING:
    from hopline.cypher.query_result import QueryRows


class ReadableVersion(NamedTuple):
    """One version, ready to be read."""

    readers: Readers
    token: str
    """Names these facts among all that the engine's Cypher copies may hold."""
    pack: str | None
    loaded_at: str | None
    stale_sources: int = 0


class IndexedEngine(Engine):
    """Walks run on the index, and Cypher on a Ladybug copy of what the caller sees in it."""

    dialect = "ladybug"
    node_budget = EMBEDDED_NODE_BUDGET
    filters_cypher = True

    def __init__(self, copies: CypherCopies) -> None:
        self._copies = copies
        self._loaded_at: str | None = None
        self._stale_sources = 0

    @abstractmethod
    def snapshot(self) -> ReadableVersion:
        """The version to read now. Every call asks, so it must be cheap."""

    def read(self, access: Access, deadline: Deadline, node_budget: int) -> Reader:
        snapshot = self.snapshot()
        self._loaded_at, self._stale_sources = snapshot.loaded_at, snapshot.stale_sources
        return snapshot.readers.under(access)

    def suggested_pack(self) -> str | None:
        return self.snapshot().pack

    def loaded_at(self) -> str | None:
        return self._loaded_at

    def stale_sources(self) -> int:
        return self._stale_sources

    def query(self, text: str, parameters: Mapping[str, Any], *, timeout: float, max_rows: int) -> QueryRows:
        return self.query_visible(EVERYTHING, text, parameters, timeout=timeout, max_rows=max_rows)

    def query_visible(
        self, access: Access, text: str, parameters: Mapping[str, Any], *, timeout: float, max_rows: int
    ) -> QueryRows:
        snapshot = self.snapshot()
        facts = snapshot.readers.under(access).facts
        return self._copies.run(
            snapshot.token, access, facts, text, parameters, timeout=timeout, max_rows=max_rows
        )
