"""A server's URL, and the logins that go with it."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from urllib.parse import unquote, urlsplit

from hopline.core.errors import HoplineError
from hopline.core.policy import DEFAULT_TENANT

_TENANT = "{tenant}"


@dataclass(frozen=True)
class Login:
    username: str | None = None
    password: str | None = field(default=None, repr=False)


@dataclass(frozen=True)
class ServerAddress:
    scheme: str
    host: str
    port: int | None
    graph: str
    options: str = field(repr=False)
    login: Login
    read_login: Login | None

    def graph_of(self, tenant: str) -> str:
        if _TENANT in self.graph:
            return self.graph.replace(_TENANT, tenant)
        # Two hyphens, so that no tenant's name leads to a neighbour such as "estate-staging".
        return self.graph if tenant == DEFAULT_TENANT else f"{self.graph}--{tenant}"

    def place(self, default_port: int) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{host}:{self.port or default_port}"

    def without_passwords(self, text: str) -> str:
        for login in (self.login, self.read_login):
            if login and login.password:
                text = text.replace(login.password, "***")
        return text


def parse_address(url: str, prefix: str) -> ServerAddress:
    """A login in the URL wins over the environment variables that start with the prefix."""
    scheme, _, rest = url.partition("://")
    # Split at the last "@" first: a password may hold "/", "?" or "#", and must not be taken for a host.
    credentials, _, rest = rest.rpartition("@")
    username, _, password = map(unquote, credentials.partition(":"))
    host, port = parse_place(rest, f"The {scheme}:// address")
    parts = urlsplit(f"//{rest}")
    usual, reading = _login_from(prefix), _login_from(f"{prefix}_READ")
    return ServerAddress(
        scheme,
        host,
        port,
        unquote(parts.path).strip("/"),
        parts.query,
        Login(username or usual.username, password or usual.password),
        None if reading == Login() else reading,
    )


def parse_place(text: str, what: str) -> tuple[str, int | None]:
    """The error doesn't quote the text, since a mistyped URL may have its password anywhere."""
    try:
        parts = urlsplit(f"//{text}")
        if parts.hostname:
            return parts.hostname, parts.port
    except ValueError:
        pass
    raise HoplineError(f"{what} needs a host, and a port from 1 to 65535 if it has one, as in HOST:PORT.")


def _login_from(prefix: str) -> Login:
    return Login(os.environ.get(f"{prefix}_USERNAME") or None, os.environ.get(f"{prefix}_PASSWORD") or None)
