"""Who a request is from, and how much each caller may ask."""

from __future__ import annotations

import asyncio
import logging
import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from fastapi import HTTPException
from starlette.requests import HTTPConnection

from hopline.core.cache import Cache
from hopline.core.errors import HoplineError
from hopline.core.server_settings import TOKEN_REQUESTS_PER_MINUTE
from hopline.engines.tenant import checked_name
from hopline.graph.graph import Graph
from hopline.graph.internals import runtime_of
from hopline.interfaces.http.bearer_tokens import hash_of
from hopline.interfaces.http.host_checks import is_loopback
from hopline.interfaces.http.sign_in import METADATA_PATH, IdentityProvider, InvalidToken, public_url
from hopline.interfaces.requester import Requester

MCP_PATH = "/mcp"
MOST_SIGNED_IN = 1_024
"""Past this, the one who has been idle longest starts afresh at their next request."""
_PROXY_HEADERS = ("forwarded", "x-forwarded-for", "x-real-ip")


class Allowance:
    """A bucket that holds a minute's requests and refills evenly, and a count of those under way."""

    def __init__(
        self, per_minute: int | None, at_once: int, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._per_minute, self._at_once, self._clock = per_minute, at_once, clock
        self._left, self._filled = float(per_minute or 0), clock()
        self._under_way = 0

    @contextmanager
    def spend(self) -> Iterator[None]:
        if self._under_way >= self._at_once:
            raise _too_many(f"{self._at_once:,} requests at once", 1)
        if self._per_minute:
            self._take(self._per_minute)
        self._under_way += 1
        try:
            yield
        finally:
            self._under_way -= 1

    def _take(self, per_minute: int) -> None:
        now, per_second = self._clock(), per_minute / 60
        self._left, self._filled = min(per_minute, self._left + (now - self._filled) * per_second), now
        if self._left < 1:
            raise _too_many(f"{per_minute:,} requests a minute", (1 - self._left) / per_second)
        self._left -= 1


def _too_many(limit: str, wait: float) -> HTTPException:
    return HTTPException(429, f"You are over the limit of {limit}.", {"Retry-After": str(math.ceil(wait))})


class Admission(NamedTuple):
    requester: Requester
    allowance: Allowance


class Callers:
    """Those with a configured token or who signed in. Where neither is set up, whoever is on this machine."""

    def __init__(self, graph: Graph) -> None:
        self._runtime = runtime_of(graph)
        config = self._runtime.config
        self.need_tokens = bool(config.tokens or config.oidc)
        self._local = None if self.need_tokens else self._admission(Requester(self._runtime))
        self._provider = IdentityProvider(config.oidc) if config.oidc else None
        self._signed_in = Cache(MOST_SIGNED_IN)
        self._by_hash: dict[str, Admission] = {}
        for name, token in config.tokens.items():
            if token.hash in self._by_hash:
                raise HoplineError(f"Token '{name}' has the same hash as another, so its holder is unclear.")
            requester = Requester(self._runtime, token.principal, token.tenant, name)
            try:
                checked_name(requester.caller.tenant)
            except HoplineError as error:
                raise HoplineError(f"Token '{name}' can't be used. {error}") from None
            self._by_hash[token.hash] = self._admission(requester)

    @property
    def most(self) -> int:
        """How many callers may be known at one time."""
        return max(1, len(self._by_hash) + (MOST_SIGNED_IN if self._provider else 0))

    async def admit(self, request: HTTPConnection) -> Admission:
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        is_bearer, token = scheme.lower() == "bearer", token.strip()
        # A token that was revoked must never fall back to the local caller, who may be the owner.
        if self._local and not is_bearer:
            is_local = request.client is not None and is_loopback(request.client.host)
            if not is_local or any(name in request.headers for name in _PROXY_HEADERS):
                raise HTTPException(
                    403,
                    "With no tokens configured, only direct local callers are served. "
                    "To serve others, or through a proxy, make one with 'hopline token'.",
                )
            return self._local
        if not (is_bearer and token):
            raise self._unknown(request, "Send a token as 'Authorization: Bearer TOKEN'.")
        if known := self._by_hash.get(hash_of(token)):
            return known
        if self._provider is None:
            raise self._unknown(request, "That token isn't known.")
        try:
            return await asyncio.to_thread(self._sign_in, self._provider, token)
        except InvalidToken as problem:
            raise self._unknown(request, str(problem)) from None
        except HoplineError as error:
            logging.getLogger("hopline").error("%s", error)
            raise HTTPException(
                503, "Sign-in isn't possible just now. The cause is in the server's log."
            ) from None

    def _sign_in(self, provider: IdentityProvider, token: str) -> Admission:
        principal, holder = provider.sign_in(token)

        def first_request() -> Admission:
            requester = Requester(self._runtime, principal, None, holder)
            try:
                checked_name(requester.caller.tenant)
            except HoplineError as error:
                raise HTTPException(
                    403, f"You are signed in, but can't be given your role. {error}"
                ) from None
            return self._admission(requester)

        # By person and not by token, so that a renewed token keeps its allowance and its MCP calls.
        return self._signed_in.get((principal.model_dump_json(), holder), first_request)

    def _admission(self, requester: Requester) -> Admission:
        settings = self._runtime.config.server
        per_minute = settings.requests_per_minute or (TOKEN_REQUESTS_PER_MINUTE if self.need_tokens else None)
        return Admission(requester, Allowance(per_minute, settings.concurrent_requests))

    def _unknown(self, request: HTTPConnection, problem: str) -> HTTPException:
        challenge = "Bearer"
        if oidc := self._runtime.config.oidc:
            resource = MCP_PATH if request.scope["path"] == MCP_PATH else ""
            challenge += f' resource_metadata="{public_url(oidc, request)}{METADATA_PATH}{resource}"'
        return HTTPException(401, problem, {"WWW-Authenticate": challenge})
