"""Runs statements on a Bolt server. A write is one managed transaction."""

from __future__ import annotations

import logging
import re
import time
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

import neo4j
from neo4j import exceptions

from hopline.core.errors import EngineError, HoplineError, OutOfTime
from hopline.core.limits import Deadline
from hopline.core.policy import DEFAULT_TENANT
from hopline.engines.engine_settings import EngineSettings
from hopline.engines.servers.bolt.bolt_syntax import BoltSyntax
from hopline.engines.servers.bounded_calls import RECONNECT_SECONDS, SharedClient, retried
from hopline.engines.servers.server_address import Login, ServerAddress
from hopline.engines.servers.server_connection import (
    Indexes,
    IndexUse,
    NoSuchGraph,
    RawRows,
    Rejected,
    Rows,
    Select,
    ServerConnection,
    ServerConnections,
    Superseded,
    WriteStep,
    login_refused,
    unreachable,
)
from hopline.engines.servers.server_engine import ServerEngine

T = TypeVar("T")

_PORT = 7687
_CONNECT_SECONDS = 5
_POLL_SECONDS = 0.05
_WRITE_RETRY_SECONDS = 15.0
_SHORTEST_TIMEOUT = 0.001
"""A timeout of 0 would mean none."""
_DATABASE_NAME = re.compile(r"[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]")
_NEO4J_AGENT = re.compile(r"Neo4j/\S+")
"""Other servers say the same, and add their own name."""
_DEFAULT_DATABASE = "neo4j"
_INDEX_TYPES = ("RANGE", "TEXT")
# By provider, since another server's index of the same type may answer only exact matches.
_TEXT_TEST_OF_PROVIDER: dict[str, IndexUse] = {
    "range-1.0": "starts with",
    **dict.fromkeys(("text-1.0", "text-2.0", "text-3.0"), "contains"),
}

# With no handler, each retry would be printed on standard error.
logging.getLogger("neo4j").addHandler(logging.NullHandler())


class _ListedIndex(NamedTuple):
    on: tuple[str, str]
    state: str
    provider: str


def open_engine(
    address: ServerAddress, tenant: str, writable: bool, settings: EngineSettings
) -> ServerEngine:
    if settings.replicas:
        raise HoplineError(
            "engine.replicas is for FalkorDB. With neo4j://, the driver finds the replicas itself."
        )
    if settings.ca_file and not address.scheme.endswith("+s"):
        raise HoplineError(
            "engine.ca_file needs an address that checks certificates: neo4j+s:// or bolt+s://."
        )
    database = address.graph_of(tenant) or None
    if tenant != DEFAULT_TENANT:
        database = replace(address, graph=address.graph or _DEFAULT_DATABASE).graph_of(tenant)
        # Neo4j ignores letter case in these, so "Acme" would be given the data of "acme".
        if tenant != tenant.lower() or not _DATABASE_NAME.fullmatch(database.lower()):
            raise HoplineError(
                f"Tenant '{tenant}' would need the database '{database}', and Neo4j tells apart only names of up "
                "to 63 small letters, digits and inner hyphens. Choose another name."
            )
    # One set of bookmarks, so that the user who reads sees what the user who writes has written.
    bookmarks = neo4j.GraphDatabase.bookmark_manager()

    def as_user(login: Login) -> ServerConnection:
        return BoltConnection(
            address, login, database, bookmarks, settings, may_create=tenant != DEFAULT_TENANT
        )

    writer = as_user(address.login)
    reader = as_user(address.read_login) if address.read_login else writer
    return ServerEngine(ServerConnections(writer, reader), writable, settings)


class BoltConnection(ServerConnection):
    syntax = BoltSyntax()
    serial_writes = False

    def __init__(
        self,
        address: ServerAddress,
        login: Login,
        database: str | None,
        bookmarks: neo4j.api.BookmarkManager,
        settings: EngineSettings,
        *,
        may_create: bool,
    ) -> None:
        self.name = f"{address.scheme}://{address.place(_PORT)}/{database or ''}"
        self._address, self._login, self._database = address, login, database
        self._bookmarks, self._settings, self._may_create = bookmarks, settings, may_create
        self._driver = SharedClient(self._connect)
        self._is_neo4j: bool | None = None

    def read(
        self,
        selects: Sequence[Select],
        parameters: Mapping[str, Any],
        seconds: float,
        *,
        integers: bool = False,
    ) -> Rows:
        def returned(select: Select) -> str:
            if not integers:
                return f"{select.match} RETURN {select.projection()}"
            # The driver reads a few long lists several times faster than a record for each row.
            columns = ", ".join(f"collect(c{at}) AS c{at}" for at in range(len(select.columns)))
            return f"{select.match} WITH {select.projection()} RETURN {columns}"

        text = " UNION ALL ".join(map(returned, selects))
        found = [list(record) for record in self._records(text, parameters, seconds)]
        return [list(row) for columns in found for row in zip(*columns, strict=True)] if integers else found

    def commit(self, statements: Sequence[WriteStep], seconds: float) -> None:
        def work(tx: neo4j.ManagedTransaction) -> None:
            for clauses, rows, expected in statements:
                [[done]] = tx.run(f"UNWIND $rows AS row {clauses} RETURN count(*)", rows=rows).values()
                if expected not in (None, done):
                    raise Superseded

        self._in_transaction(work, seconds)

    def raw(self, text: str, parameters: Mapping[str, Any], seconds: float, most: int) -> RawRows:
        def work(session: neo4j.Session) -> RawRows:
            # Never committed, since not every server holds a session to its access mode.
            tx = session.begin_transaction(timeout=seconds)
            try:
                result = tx.run(text, dict(parameters))
                return RawRows(list(result.keys()), [list(record) for record in result.fetch(most)])
            finally:
                tx.close()

        return self._run(work, seconds, neo4j.READ_ACCESS)

    def add_index(self, label: str, name: str, seconds: float, *, unique: bool = False) -> None:
        text = f"CREATE INDEX IF NOT EXISTS FOR (n:{label}) ON (n.{name})"
        if unique:
            text = f"CREATE CONSTRAINT IF NOT EXISTS FOR (n:{label}) REQUIRE n.{name} IS UNIQUE"
        index, deadline = (label.strip("`"), name), Deadline(seconds)
        try:
            self._in_transaction(lambda tx: tx.run(text).consume(), seconds)
        except Rejected:
            # Two processes that create one at the same moment can both find it missing.
            if index not in self.indexes(seconds):
                raise
        # Neo4j fills it in the background. A statement that is planned meanwhile scans the label for each row.
        while any(each.on == index and each.state == "POPULATING" for each in self._listed_indexes(seconds)):
            deadline.check()
            time.sleep(_POLL_SECONDS)

    def indexes(self, seconds: float) -> Indexes:
        found: dict[tuple[str, str], set[IndexUse]] = defaultdict(set)
        for index in self._listed_indexes(seconds):
            found[index.on].add("equals")
            if index.state == "ONLINE" and (use := _TEXT_TEST_OF_PROVIDER.get(index.provider)):
                found[index.on].add(use)
        return dict(found)

    def _listed_indexes(self, seconds: float) -> list[_ListedIndex]:
        """Those on one property of nodes."""
        return [
            _ListedIndex(
                (each["labelsOrTypes"][0], *each["properties"]), each["state"], each["indexProvider"]
            )
            for each in self._records("SHOW INDEXES", {}, seconds)
            if each["entityType"] == "NODE" and each["type"] in _INDEX_TYPES and len(each["properties"]) == 1
        ]

    def chains_hops(self, seconds: float) -> bool:
        if self._is_neo4j is None:
            agent = self._run(lambda s: s.run("RETURN 1").consume().server.agent, seconds, neo4j.READ_ACCESS)
            self._is_neo4j = bool(_NEO4J_AGENT.fullmatch(agent))
        return self._is_neo4j

    def create(self, seconds: float) -> None:
        with suppress(NoSuchGraph):
            self.read([Select("", ["1"])], {}, seconds)
            return
        missing = f"There is no database at {self.name}, and Hopline can't create it. Create it first."
        if not self._may_create:
            raise EngineError(missing)
        query = neo4j.Query("CREATE DATABASE $name IF NOT EXISTS WAIT", timeout=seconds)
        try:
            self._run(
                lambda s: s.run(query, name=self._database).consume(), seconds, neo4j.WRITE_ACCESS, "system"
            )
        except EngineError as error:
            raise EngineError(f"{missing} {error}") from None

    def close(self) -> None:
        self._driver.close()

    def _connect(self) -> neo4j.Driver:
        address, login = self._address, self._login
        scheme, trust = address.scheme, dict[str, Any]()
        if self._settings.ca_file:
            # The driver takes certificates of our own only with the scheme that doesn't choose any.
            scheme = scheme.removesuffix("+s")
            trust = {"encrypted": True, "trusted_certificates": neo4j.TrustCustomCAs(self._settings.ca_file)}
        return neo4j.GraphDatabase.driver(
            f"{scheme}://{address.place(_PORT)}{'?' if address.options else ''}{address.options}",
            auth=(login.username or "neo4j", login.password) if login.password else None,
            connection_timeout=_CONNECT_SECONDS,
            # Every query would earn a notice of a property that the graph doesn't have.
            notifications_min_severity="OFF",
            telemetry_disabled=True,
            **trust,
        )

    def _records(self, text: str, parameters: Mapping[str, Any], seconds: float) -> list[neo4j.Record]:
        """One round trip, where a managed transaction would take three."""
        query = neo4j.Query(text, timeout=max(seconds, _SHORTEST_TIMEOUT))
        return self._run(
            lambda session: list(session.run(query, dict(parameters))), seconds, neo4j.READ_ACCESS
        )

    def _in_transaction(self, work: Callable[[neo4j.ManagedTransaction], T], seconds: float) -> T:
        bounded = neo4j.unit_of_work(timeout=max(seconds, _SHORTEST_TIMEOUT))(work)
        return self._run(lambda session: session.execute_write(bounded), seconds, neo4j.WRITE_ACCESS)

    def _run(
        self, work: Callable[[neo4j.Session], T], seconds: float, mode: str, database: str | None = None
    ) -> T:
        options: dict[str, Any] = {
            "database": database or self._database,
            "default_access_mode": mode,
            "bookmark_manager": self._bookmarks,
            "max_transaction_retry_time": min(_WRITE_RETRY_SECONDS, seconds / 4),
            # The driver would wait a second, which is longer than most calls take.
            "initial_retry_delay": 0.05,
            "fetch_size": 10_000,
        }

        def attempt() -> T:
            with self._driver.using() as driver, driver.session(**options) as session:
                return work(session)

        def patience(error: Exception) -> float:
            """The driver itself tries a write again, where that is safe."""
            may_pass = (
                isinstance(error, exceptions.DriverError | exceptions.Neo4jError) and error.is_retryable()
            )
            return RECONNECT_SECONDS if may_pass and mode == neo4j.READ_ACCESS else 0

        try:
            return retried(seconds, attempt, patience)
        except (exceptions.GqlError, OSError, ValueError) as error:
            raise self._explained(error, is_write=mode == neo4j.WRITE_ACCESS) from None

    def _explained(self, error: Exception, *, is_write: bool) -> Exception:
        from_server = error if isinstance(error, exceptions.Neo4jError) else None
        code, text = (from_server.code or "", from_server.message) if from_server else ("", str(error))
        said = self._address.without_passwords(" ".join(str(text).split()))[:600]
        if isinstance(error, exceptions.AuthError) or code.endswith("AuthenticationRateLimit"):
            return login_refused(self.name, "NEO4J")
        if isinstance(error, exceptions.BrokenRecordError):
            return Rejected(f"The server sent a value that Python can't hold: {error.__cause__}.")
        if isinstance(error, exceptions.ConfigurationError) and "Bolt Protocol" in said:
            return EngineError(f"{self.name} is too old: Hopline needs Neo4j 5.13 or later.")
        if from_server is None:
            return unreachable(self.name, said, is_write=is_write)
        if code.endswith("DatabaseNotFound"):
            return NoSuchGraph(f"There is no database at {self.name}.")
        # ArcadeDB locks nothing until a commit, so two writers can both find a record missing.
        if is_write and "Duplicated key" in said:
            return Superseded()
        # The second is how Neo4j ends a transaction whose time ran out while it waited for a lock.
        if "TransactionTimedOut" in code or code.endswith("LockClientStopped"):
            return OutOfTime()
        if ".Security." in code:
            return EngineError(f"{self.name} doesn't allow this user that: {said}")
        if isinstance(error, exceptions.TransientError):
            return EngineError(f"{self.name} can't answer just now: {said}")
        return Rejected(f"The server refused a query: {said}")
