"""One tenant's graph on a Cypher server."""

from __future__ import annotations

import time
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count
from threading import Lock
from typing import TYPE_CHECKING, Any

from hopline.core.batches import SOURCE, End, Source
from hopline.core.cache import Cache
from hopline.core.errors import EngineError, NothingLoaded, OutOfTime
from hopline.core.limits import Deadline
from hopline.core.phrases import listed
from hopline.core.policy import EVERYTHING, Access
from hopline.core.records import SOURCE_KIND, Record
from hopline.engines.engine_settings import EngineSettings
from hopline.engines.foreign import THEIRS, foreign_source
from hopline.engines.protocol import SERVER_NODE_BUDGET, Conflict, Contents, Engine, Write
from hopline.engines.reader import Reader
from hopline.engines.servers import record_nodes
from hopline.engines.servers.graph_overview import GraphOverview
from hopline.engines.servers.head_record import HeadRecord, count_nodes, read_head
from hopline.engines.servers.read_scope import ReadScope
from hopline.engines.servers.schema_discovery import overview_of
from hopline.engines.servers.server_connection import (
    MAYBE_WRITTEN,
    NoSuchGraph,
    ServerConnection,
    ServerConnections,
    Vanished,
)
from hopline.engines.servers.server_reader import ServerReader

if TYPE_CHECKING:
    from hopline.cypher.query_result import QueryRows

_REPLY_SECONDS = 8.0
"""How long a server has for a read that takes it no work, with time to connect."""
_SHORTEST_WAIT_SECONDS = 2.0
_REPLICA_REST_SECONDS = 10.0
_FRESH_SECONDS = 0.5


@dataclass
class _KeptOverview:
    overview: GraphOverview | None = None
    made: float = 0.0
    lock: Lock = field(default_factory=Lock)


class ServerEngine(Engine):
    node_budget = SERVER_NODE_BUDGET

    def __init__(
        self,
        connections: ServerConnections,
        foreign_too: bool,
        settings: EngineSettings,
        reader_type: type[ServerReader] = ServerReader,
    ) -> None:
        self._reader_type = reader_type
        self.dialect = connections.reader.syntax.dialect
        self._connections, self._foreign_too, self._settings = connections, foreign_too, settings
        self._name = connections.reader.name
        self._reply_seconds = min(_REPLY_SECONDS, settings.wait_seconds)
        self._head, self._head_read = HeadRecord(), 0.0
        self._written_version = 0
        self._overviews = Cache(64)
        self._turns = count()
        self._resting: dict[ServerConnection, float] = {}

    @cached_property
    def writable(self) -> bool:  # type: ignore[override]
        with self._waiting(self._reply_seconds):
            head = self._read_head(self._connections.reader, self._reply_seconds)
            if not head.turn and count_nodes(self._connections.reader, self._reply_seconds):
                # Those nodes may be the first of another process of ours.
                head = self._read_head(self._connections.reader, self._reply_seconds)
                return self._foreign_too or (bool(head.turn) and not head.foreign)
        return self._foreign_too or not head.foreign

    def read(self, access: Access, deadline: Deadline, node_budget: int) -> Reader:
        return self._reader_type(self._scope(access, deadline), deadline, node_budget)

    def suggested_pack(self) -> str | None:
        if (
            self._head.turn
            and time.monotonic() - self._head_read > _FRESH_SECONDS
            and not self._connections.replicas
        ):
            # If the server is in trouble, the read that follows says so.
            with suppress(EngineError, OutOfTime):
                self._read_head(self._connections.reader, _FRESH_SECONDS)
        return self._head.pack

    def loaded_at(self) -> str | None:
        return self._head.loaded_at

    def write(self, write: Write) -> int:
        from hopline.engines.servers.server_writer import ServerWriter

        connection, seconds = self._connections.writer, self._settings.wait_seconds

        def scope_of(head: HeadRecord) -> ReadScope:
            return self._patient_scope(connection, head)

        with self._waiting(self._reply_seconds):
            head = self._read_head(connection, self._reply_seconds)
        with self._waiting(seconds, MAYBE_WRITTEN):
            self._head = ServerWriter(connection, scope_of, seconds, foreign_too=self._foreign_too).run(
                write, head
            )
        self._written_version = self._head.version
        return self._head.version

    def records(
        self, kind: str, *, ids: Collection[str] | None = None, subjects: Collection[str] | None = None
    ) -> list[Record]:
        # Calls list the sources for their caveats, which mustn't send every one of them to the primary.
        replica = self._from_replica() if kind == SOURCE_KIND and ids is None else None
        connection = replica[0] if replica else self._connections.reader
        with self._waiting(self._reply_seconds):
            try:
                return record_nodes.read_kind(connection, kind, self._reply_seconds, ids, subjects)
            except NoSuchGraph:
                return []

    def contents(self) -> Contents:
        from hopline.engines.servers.affected_subgraph import AffectedSubgraph

        connection, seconds = self._connections.reader, self._settings.wait_seconds
        with self._waiting(seconds):
            head = self._read_head(connection, self._reply_seconds)
            part = AffectedSubgraph(scope := self._patient_scope(connection, head))
            self._require_data(scope.overview)
            if head.unfinished:
                raise EngineError(
                    f"A load of {listed(list(head.unfinished))} into {self._name} is under way or was interrupted. "
                    "Let it finish, run it again, or take it out with 'hopline unload'."
                )
            part.read_all()
            kept = record_nodes.read_all(connection, seconds)
            if self._read_head(connection, self._reply_seconds).turn != head.turn:
                raise EngineError(f"{self._name} changed while it was being read. Try again.")
        has_theirs = scope.overview.foreign or any(
            edge.row.get(SOURCE) == THEIRS for edge in part.edges.values()
        )
        theirs = [foreign_source(self._name)] if has_theirs else []
        return Contents(part.facts(), [*theirs, *kept], head.version)

    def sources(self, names: Collection[str], about: Collection[End] | None = None) -> list[Source]:
        """A source whose load hasn't finished is left out, since what is stored of it is no version of it."""
        from hopline.engines.servers.affected_subgraph import AffectedSubgraph

        connection = self._connections.reader
        with self._waiting(self._settings.wait_seconds):
            head = self._read_head(connection, self._reply_seconds)
            if not (whole := set(head.sources.values()).intersection(names).difference(head.unfinished)):
                return []
            records = self.records(SOURCE_KIND, ids=whole)
            part = AffectedSubgraph(self._patient_scope(connection, head))
            try:
                if about is None:
                    part.read_claimed({record.body["number"] for record in records})
                else:
                    part.read_nodes(about)
            except Vanished as change:
                raise Conflict(str(change)) from None
        return Contents(part.facts(), records).dump().sources

    def query(self, text: str, parameters: Mapping[str, Any], *, timeout: float, max_rows: int) -> QueryRows:
        from hopline.engines.servers.user_cypher import run_query

        return run_query(self._scope(EVERYTHING, Deadline(timeout)), text, parameters, max_rows)

    def close(self) -> None:
        writer, reader, replicas = self._connections
        for connection in {writer, reader, *replicas}:
            connection.close()

    def _scope(self, access: Access, deadline: Deadline) -> ReadScope:
        def remaining() -> float:
            deadline.check()
            return deadline.remaining

        seconds = min(max(deadline.seconds, _SHORTEST_WAIT_SECONDS), self._reply_seconds)
        with self._waiting(seconds):
            connection, head = self._from_replica() or (self._connections.reader, None)
            head = head or self._read_head(connection, seconds)
        with self._waiting(self._settings.wait_seconds):
            overview = self._overview(connection, head, access)
        self._require_data(overview)
        return ReadScope(connection, overview, access, self._settings, remaining)

    def _patient_scope(self, connection: ServerConnection, head: HeadRecord) -> ReadScope:
        """With a fresh overview, since a write must know of the nodes that other programs have added."""
        overview = overview_of(connection, head, EVERYTHING, self._settings)
        return ReadScope(
            connection, overview, EVERYTHING, self._settings, lambda: self._settings.wait_seconds
        )

    def _from_replica(self) -> tuple[ServerConnection, HeadRecord] | None:
        """Replicas take turns. One that is down, or behind what this process wrote, is passed over."""
        ready = [each for each in self._connections.replicas if self._resting.get(each, 0) < time.monotonic()]
        if not ready:
            return None
        replica = ready[next(self._turns) % len(ready)]
        try:
            head = read_head(replica, self._head, _SHORTEST_WAIT_SECONDS)
            has_data = head.turn or (not self._head.turn and count_nodes(replica, _SHORTEST_WAIT_SECONDS))
        except (EngineError, OutOfTime):
            self._resting[replica] = time.monotonic() + _REPLICA_REST_SECONDS
            return None
        if not has_data or head.version < self._written_version:
            return None
        self._head = head
        return replica, head

    def _read_head(self, connection: ServerConnection, seconds: float) -> HeadRecord:
        head = self._head = read_head(connection, self._head, seconds)
        self._head_read = time.monotonic()
        return head

    def _overview(self, connection: ServerConnection, head: HeadRecord, access: Access) -> GraphOverview:
        kept = self._overviews.get((head.turn, access), _KeptOverview)
        # Callers who arrive together wait for one survey, instead of each making their own.
        if not kept.lock.acquire(timeout=self._settings.wait_seconds):
            raise OutOfTime
        try:
            if kept.overview and time.monotonic() - kept.made < self._settings.schema_seconds:
                return kept.overview
            overview = overview_of(connection, head, access, self._settings)
            if head.turn or overview.foreign:
                kept.overview, kept.made = overview, time.monotonic()
            return overview
        finally:
            kept.lock.release()

    def _require_data(self, overview: GraphOverview) -> None:
        if not (overview.head.turn or overview.foreign):
            raise NothingLoaded(
                f"Nothing has been loaded into {self._name}. Check the name of the graph, "
                "or run 'hopline load FILE' first."
            )

    @contextmanager
    def _waiting(self, seconds: float, remark: str = "") -> Iterator[None]:
        try:
            yield
        except OutOfTime:
            raise EngineError(f"{self._name} gave no answer within {seconds:g} s.{remark}") from None
