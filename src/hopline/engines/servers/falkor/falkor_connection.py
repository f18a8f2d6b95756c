"""Runs statements on FalkorDB. A write is one query, since nothing larger is atomic there."""

from __future__ import annotations

import json
import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypeVar

import redis
from falkordb import FalkorDB, Graph
from redis.backoff import NoBackoff
from redis.exceptions import AuthenticationError, ClusterError, NoPermissionError, RedisClusterException
from redis.retry import Retry

from hopline.core.errors import EngineError, HoplineError, OutOfTime
from hopline.engines.engine_settings import EngineSettings
from hopline.engines.servers.bounded_calls import RECONNECT_SECONDS, SharedClient, retried
from hopline.engines.servers.falkor.falkor_procedures import FalkorReader
from hopline.engines.servers.falkor.falkor_syntax import FalkorSyntax
from hopline.engines.servers.server_address import Login, ServerAddress, parse_place
from hopline.engines.servers.server_connection import (
    Indexes,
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

_PORT = 6379
_CONNECT_SECONDS = 5
_QUEUE_IS_FULL = "Max pending queries exceeded"
_SILENCE_SECONDS = 900
"""When a call that was given up on lets go of its socket."""
_LOST = (redis.ConnectionError, redis.TimeoutError, ClusterError, RedisClusterException, OSError)


def open_engine(
    address: ServerAddress, tenant: str, writable: bool, settings: EngineSettings
) -> ServerEngine:
    if not address.graph or address.options:
        raise HoplineError(
            f"A FalkorDB address is {address.scheme}://HOST:PORT/GRAPH, with nothing after the graph."
        )
    if settings.ca_file and address.scheme != "falkors":
        raise HoplineError("engine.ca_file is set, but falkor:// doesn't use TLS. Use falkors://.")

    def to(place: ServerAddress, login: Login) -> ServerConnection:
        return FalkorConnection(place, login, address.graph_of(tenant), settings)

    writer, reading = to(address, address.login), address.read_login or address.login
    places = (parse_place(text, "Each of engine.replicas") for text in settings.replicas)
    replicas = [to(replace(address, host=host, port=port), reading) for host, port in places]
    reader = to(address, reading) if address.read_login else writer
    return ServerEngine(ServerConnections(writer, reader, replicas), writable, settings, FalkorReader)


class FalkorConnection(ServerConnection):
    syntax = FalkorSyntax()
    serial_writes = True

    def __init__(self, address: ServerAddress, login: Login, graph: str, settings: EngineSettings) -> None:
        self.name = f"{address.scheme}://{address.place(_PORT)}/{graph}"
        self._address, self._login, self._graph, self._settings = address, login, graph, settings
        self._client: SharedClient[Any] = SharedClient(self._connect)

    def read(
        self,
        selects: Sequence[Select],
        parameters: Mapping[str, Any],
        seconds: float,
        *,
        integers: bool = False,
    ) -> Rows:
        # Each select gives one row that holds all of its own, since RESULTSET_SIZE would cut more in silence.
        def collected(select: Select) -> str:
            names = [f"c{at}" for at in range(len(select.columns))]
            # Numbers parse several times faster as JSON, but FalkorDB's JSON doesn't escape text.
            whole = f"toJSON([{', '.join(f'collect({name})' for name in names)}])"
            rows = whole if integers else f"collect([{', '.join(names)}])"
            return f"{select.match} WITH {select.projection()} RETURN {rows} AS found"

        text = " UNION ALL ".join(map(collected, selects))
        parts = self._run(lambda client: self._read(client, text, parameters, seconds), seconds).result_set
        if len(parts) < len(selects):
            if len(selects) == 1:
                raise EngineError(f"{self.name} returns no rows. Raise its RESULTSET_SIZE.")
            return [
                row for each in selects for row in self.read([each], parameters, seconds, integers=integers)
            ]
        if integers:
            return [row for [part] in parts for row in zip(*json.loads(part), strict=True)]  # type: ignore[misc]
        return [row for [part] in parts for row in part]

    def commit(self, statements: Sequence[WriteStep], seconds: float) -> None:
        def chained(at: int, statement: WriteStep) -> str:
            # Cypher has no way to raise an error but to cause one. It undoes the whole query.
            fits = (
                "1"
                if statement.expected is None
                else f"1 / CASE done WHEN {statement.expected} THEN 1 ELSE 0 END"
            )
            return f"UNWIND $rows{at} AS row {statement.clauses} WITH count(*) AS done WITH done WHERE {fits} = 1"

        text = " ".join(chained(at, statement) for at, statement in enumerate(statements))
        parameters = {f"rows{at}": statement.rows for at, statement in enumerate(statements)}
        try:
            self._write(f"{text} RETURN done", parameters, seconds)
        except Rejected as error:
            if "Division by zero" in str(error):
                raise Superseded from None
            raise

    def raw(self, text: str, parameters: Mapping[str, Any], seconds: float, most: int) -> RawRows:
        def work(client: Any) -> RawRows:
            result = self._read(client, text, parameters, seconds)
            rows, cut = result.result_set, False
            with suppress(redis.ResponseError):  # The user may not be allowed to ask.
                cut = 0 < len(rows) == self._row_limit(client)
            return RawRows([name for _, name in result.header], rows[:most], cut)

        return self._run(work, seconds)

    def add_index(self, label: str, name: str, seconds: float, *, unique: bool = False) -> None:
        try:
            self._write(self.syntax.create_index(label, name), {}, seconds)
        except Rejected as error:
            if "already indexed" not in str(error):
                raise

    def indexes(self, seconds: float) -> Indexes:
        match = "CALL db.indexes() YIELD label, types, entitytype WHERE entitytype = 'NODE'"
        rows = self.read([Select(match, ["label", "types"])], {}, seconds)
        return {
            (label, name): {"equals"} for label, types in rows for name in types if "RANGE" in types[name]
        }

    def close(self) -> None:
        self._client.close()

    def _connect(self) -> Any:
        options: dict[str, Any] = {
            "host": self._address.host,
            "port": self._address.port or _PORT,
            "username": self._login.username,
            "password": self._login.password,
            "socket_connect_timeout": _CONNECT_SECONDS,
            "socket_timeout": max(_SILENCE_SECONDS, self._settings.wait_seconds),
            "socket_keepalive": True,
            # The client would send a write again without knowing whether the first arrived.
            "retry": Retry(NoBackoff(), 0),
            "protocol": 2,
        }
        if self._address.scheme == "falkors":
            options |= {"ssl": True, "ssl_check_hostname": True, "ssl_ca_certs": self._settings.ca_file}
        try:
            return FalkorDB(**options)
        except NoPermissionError:
            # It asks for INFO, to tell a cluster from one server. A user with only GRAPH.RO_QUERY can't.
            return redis.Redis(**options, decode_responses=True)

    def _row_limit(self, client: Any) -> int:
        node = {}
        if hasattr(cluster := getattr(client, "connection", client), "get_node_from_key"):
            node = {"target_nodes": cluster.get_node_from_key(self._graph)}
        return int(client.execute_command("GRAPH.CONFIG", "GET", "RESULTSET_SIZE", **node)[1])

    def _read(self, client: Any, text: str, parameters: Mapping[str, Any], seconds: float) -> Any:
        # A new Graph each time, since one remembers label numbers that a reload may have changed.
        graph = Graph(client, self._graph)
        try:
            return graph.ro_query(text, dict(parameters) or None, timeout=math.ceil(seconds * 1000))
        except redis.ResponseError as error:
            if "TIMEOUT_MAX" not in str(error):
                raise
            return graph.ro_query(text, dict(parameters) or None)

    def _write(self, text: str, parameters: dict[str, Any], seconds: float) -> None:
        self._run(
            lambda client: Graph(client, self._graph).query(text, parameters or None), seconds, is_write=True
        )

    def _run(self, work: Callable[[Any], T], seconds: float, *, is_write: bool = False) -> T:
        def attempt() -> T:
            with self._client.using() as client:
                return work(client)

        def patience(error: Exception) -> float:
            if _QUEUE_IS_FULL in str(error):
                return seconds  # The query never started, so a write is safe to send again too.
            is_lost = isinstance(error, _LOST) and not isinstance(error, AuthenticationError)
            return RECONNECT_SECONDS if is_lost and not is_write else 0

        try:
            return retried(seconds, attempt, patience)
        except (redis.RedisError, *_LOST) as error:
            raise self._explained(error, is_write=is_write) from None

    def _explained(self, error: Exception, *, is_write: bool) -> Exception:
        said = self._address.without_passwords(str(error))
        if isinstance(error, AuthenticationError):
            return login_refused(self.name, "FALKORDB")
        if isinstance(error, _LOST):
            return unreachable(self.name, said, is_write=is_write)
        if isinstance(error, NoPermissionError):
            return EngineError(f"{self.name} doesn't allow this user that: {said}")
        if isinstance(error, redis.ReadOnlyError):
            return EngineError(f"{self.name} is a replica, which takes no writes. Name the primary instead.")
        if "unknown command" in said.lower():
            return EngineError(f"{self.name} is a Redis server without the FalkorDB module.")
        if _QUEUE_IS_FULL in said:
            return EngineError(
                f"{self.name} was too busy to take a query in the time allowed. Try again, or raise its "
                "MAX_QUEUED_QUERIES."
            )
        if said == "Query timed out":
            return OutOfTime()
        if said == "Invalid graph operation on empty key":
            return NoSuchGraph(f"There is no graph at {self.name}.")
        return Rejected(f"FalkorDB refused a query: {said[:600]}")
