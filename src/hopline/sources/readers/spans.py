"""A span of any format, cut down to what says who needs whom, by OpenTelemetry's conventions."""

from __future__ import annotations

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, Literal, NamedTuple
from urllib.parse import urlsplit

SpanId = tuple[str, str]
Tags = Mapping[str, str]

UNKNOWN_SERVICE = "unknown_service"

# Each attribute, and then the names that it had before.
_PEER = ("service.peer.name", "peer.service")
_DATABASE = ("db.system.name", "db.system", "db.type")
_DATABASE_NAME = ("db.namespace", "db.name", "db.instance")
_HOST = (
    "server.address",
    "net.peer.name",
    "peer.hostname",
    "network.peer.address",
    "net.sock.peer.addr",
    "net.peer.ip",
    "peer.ipv4",
)
_PORT = ("server.port", "net.peer.port", "peer.port", "network.peer.port", "net.sock.peer.port")
_URL = ("url.full", "http.url", "db.connection_string")
_OPERATION = ("messaging.operation.type", "messaging.operation", "messaging.operation.name")

_KIND_OF_OPERATION = {
    **dict.fromkeys(("create", "send", "publish"), "producer"),
    **dict.fromkeys(("receive", "process", "deliver", "poll", "consume"), "consumer"),
}
_USUAL_PORTS = frozenset(
    {
        "",
        "0",
        "80",
        "443",
        "1433",
        "1521",
        "3306",
        "4222",
        "5432",
        "5672",
        "6379",
        "9042",
        "9092",
        "9200",
        "11211",
        "27017",
    }
)
"""An address is written with and without these, so they are no part of a name."""
_LOOPBACK = re.compile(r"localhost|127\.[\d.]+|::1|/.*")
"""A path is a socket on the caller's own machine."""
_IN_PROCESS = frozenset({"sqlite", "h2", "h2database", "hsqldb", "derby", "duckdb"})
_IN_CLUSTER = re.compile(r"(?:.*\.)?([^.]+)\.([^.]+)\.svc(\..*)?")


class Service(NamedTuple):
    name: str
    namespace: str = ""
    cluster_namespace: str = ""
    """Its Kubernetes namespace, which is also its `namespace` if it gives no other."""


class Peer(NamedTuple):
    """What a span says is at the other end."""

    service: Service
    known_by: Literal["name", "system", "address"]
    """A name is stated. A database or broker is known by its system. An address alone could be anything."""


class TraceSpan(NamedTuple):
    id: SpanId
    kind: str
    line: int
    parent: SpanId | None = None
    links: tuple[SpanId, ...] = ()
    """Spans that it is related to, in a way that only their kinds can tell."""
    follows: tuple[SpanId, ...] = ()
    """Spans that caused this one without waiting for it."""
    service: Service = Service(UNKNOWN_SERVICE)
    peer: Peer | None = None


def span_id(trace: str, span: str) -> SpanId:
    """Hexadecimal may be in either case, and with or without its leading zeros."""
    return trace.lower().lstrip("0"), span.lower().lstrip("0")


def tags_of(attributes: list[Any]) -> dict[str, str]:
    """OTLP's attributes or Jaeger's tags, as text."""
    return {str(one.get("key")): _text(one.get("value")) for one in attributes if isinstance(one, dict)}


def _text(value: Any) -> str:
    if isinstance(value, dict):
        value = next(iter(value.values()), None)
    return str(value) if isinstance(value, str | int) else ""


def with_meaning(span: TraceSpan, resource: Tags, tags: Tags) -> TraceSpan:
    """The span with its service and its peer, and with the kind that its part in messaging gives it."""
    in_cluster = resource.get("k8s.namespace.name", "")
    name = resource.get("service.name", "").strip() or UNKNOWN_SERVICE
    service = Service(name, resource.get("service.namespace") or in_cluster, in_cluster)
    # Current conventions give a span that sends or receives a message the kind CLIENT.
    kind = _KIND_OF_OPERATION.get(_first(tags, _OPERATION).lower(), span.kind)
    return span._replace(kind=kind, service=service, peer=_peer(service, kind, tags))


def _first(tags: Tags, names: tuple[str, ...]) -> str:
    return next(filter(None, map(tags.get, names)), "").strip()


def _peer(caller: Service, kind: str, tags: Tags) -> Peer | None:
    name = _first(tags, _PEER)
    # Exporters put an address here when they have no name.
    if name and not re.fullmatch(r"[\d.]+(:\d+)?|.*:\d+|unknown|localhost", name):
        return Peer(Service(name, tags.get("service.peer.namespace", "")), "name")
    if kind not in ("client", "producer", "consumer"):
        return None
    system = _first(tags, (*_DATABASE, "messaging.system")).lower()
    host, port = _address(tags, name)
    if host and not _LOOPBACK.fullmatch(host):
        return Peer(_at(host, port, caller), "system" if system else "address")
    if not system:
        return None
    if host or system in _IN_PROCESS:
        return Peer(caller._replace(name=f"{system} on {caller.name}"), "system")
    database = _first(tags, _DATABASE_NAME)
    return Peer(Service(f"{system} {database}" if database and not database.isdigit() else system), "system")


def _address(tags: Tags, otherwise: str) -> tuple[str, str]:
    """The host and the port. Nothing else of a URL is kept, since it may hold a password."""
    host, port = _first(tags, _HOST), _first(tags, _PORT)
    url = _first(tags, _URL).removeprefix("jdbc:")
    written = (
        url if "://" in url and not re.search("[a-z]", host, re.IGNORECASE) else f"//{host or otherwise}"
    )
    with suppress(ValueError):
        parts = urlsplit(written)
        host, port = parts.hostname or host, str(parts.port or port)
    return ("" if host == "unknown" else host.lower().rstrip(".")), port


def _at(host: str, port: str, caller: Service) -> Service:
    if match := _IN_CLUSTER.fullmatch(host):
        return Service(match[1], match[2], match[2])
    if "." not in host and ":" not in host:
        # A bare name is a container, or a Service in the caller's own Kubernetes namespace.
        return Service(host, caller.cluster_namespace, caller.cluster_namespace)
    return Service(host if port in _USUAL_PORTS else f"{host}:{port}")
