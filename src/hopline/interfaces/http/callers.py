"""Who a request is from, and how much each caller may ask."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from fastapi import HTTPException
from starlette.requests import HTTPConnection

from hopline.core.errors import HoplineError
from hopline.core.server_settings import TOKEN_REQUESTS_PER_MINUTE
from hopline.engines.tenant import checked_name
from hopline.graph.graph import Graph
from hopline.interfaces.caller_context import Seat
from hopline.interfaces.http.addresses import is_loopback
from hopline.interfaces.http.bearer_tokens import hash_of

_LOCAL = "local"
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


class Callers:
    """The holders of the configured tokens or, where there are none, whoever is on this machine."""

    def __init__(self, graph: Graph) -> None:
        tokens, settings = graph.config.tokens, graph.config.server
        self.need_tokens = bool(tokens)
        self._seats = {} if tokens else {_LOCAL: Seat(graph)}
        for name, token in tokens.items():
            if token.hash in self._seats:
                raise HoplineError(f"Token '{name}' has the same hash as another, so its holder is unclear.")
            self._seats[token.hash] = seat = Seat(graph, token.principal, token.tenant)
            try:
                checked_name(seat.caller.tenant)
            except HoplineError as error:
                raise HoplineError(f"Token '{name}' can't be used. {error}") from None
        per_minute = settings.requests_per_minute or (TOKEN_REQUESTS_PER_MINUTE if tokens else None)
        self.allowances = {
            seat: Allowance(per_minute, settings.concurrent_requests) for seat in self._seats.values()
        }

    def seat_of(self, request: HTTPConnection) -> Seat:
        if not self.need_tokens:
            is_local = request.client is not None and is_loopback(request.client.host)
            if not is_local or any(name in request.headers for name in _PROXY_HEADERS):
                raise HTTPException(403, "With no tokens configured, only direct local callers are served.")
            return self._seats[_LOCAL]
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer" and (seat := self._seats.get(hash_of(token.strip()))):
            return seat
        problem = "That token isn't known." if token else "Send a token as 'Authorization: Bearer TOKEN'."
        raise HTTPException(401, problem, {"WWW-Authenticate": "Bearer"})
