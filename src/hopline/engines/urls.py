"""Opens the engine that a URL names."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from hopline.core.errors import HoplineError, MissingExtra, did_you_mean
from hopline.engines.engine_settings import EngineSettings
from hopline.engines.protocol import Engine
from hopline.engines.servers.server_address import parse_address

_FALKORDB = ("falkor", "falkors")
_BOLT = tuple(scheme + tls for scheme in ("neo4j", "bolt") for tls in ("", "+s", "+ssc"))


def engine_opener(url: str, writable: bool, settings: EngineSettings) -> Callable[[str], Engine]:
    """A function from a tenant's name to its engine. Nothing connects until an engine is used."""
    scheme, _, rest = url.partition("://")
    if scheme == "ladybug":
        from hopline.engines.attached.attached_database import attached_opener

        return attached_opener(Path(rest).expanduser().resolve(), writable, settings)
    if scheme in _FALKORDB:
        try:
            from hopline.engines.servers.falkor.falkor_connection import open_engine
        except ModuleNotFoundError as error:
            raise MissingExtra("falkordb", "FalkorDB") from error
        address = parse_address(url, "FALKORDB")
    elif scheme in _BOLT:
        try:
            from hopline.engines.servers.bolt.bolt_connection import open_engine
        except ModuleNotFoundError as error:
            raise MissingExtra("neo4j", "A Bolt server") from error
        address = parse_address(url, "NEO4J")
    else:
        known = did_you_mean(scheme, ("ladybug", *_FALKORDB, *_BOLT))
        raise HoplineError(f"No engine is known for {scheme}:// addresses. {known}")
    return lambda tenant: open_engine(address, tenant, writable, settings)
