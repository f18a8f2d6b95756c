"""What every request passes before it reaches a route. A route needs a caller unless it is listed as open here."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Collection
from contextlib import ExitStack, suppress

from fastapi import HTTPException
from pydantic_core import from_json
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from hopline.interfaces.http.callers import MCP_PATH, Callers
from hopline.interfaces.http.host_checks import check_addressed_to_us
from hopline.interfaces.http.sign_in import METADATA_PATH

BODY_SECONDS = 30

_OPEN_PATHS = ("/", "/health", METADATA_PATH, METADATA_PATH + MCP_PATH)
_OPEN_FOLDER = "/static/"
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"
)
_HEADERS = [
    (b"content-security-policy", _POLICY.encode()),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"cross-origin-opener-policy", b"same-origin"),
]


class Gate:
    def __init__(self, app: ASGIApp, callers: Callers, hosts: Collection[str], max_body_bytes: int) -> None:
        self._app, self._callers, self._hosts, self._max_body_bytes = app, callers, hosts, max_body_bytes

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
            return
        request, path = Request(scope, receive), scope["path"]
        is_open = path in _OPEN_PATHS or path.startswith(_OPEN_FOLDER)
        send = _with_headers(send, b"no-cache" if is_open else b"no-store")
        try:
            check_addressed_to_us(request.headers, self._hosts, any_address=self._callers.need_tokens)
            if is_open:
                await self._app(scope, receive, send)
                return
            request.state.requester, allowance = await self._callers.admit(request)
            with ExitStack() as under_way, suppress(ClientDisconnect):
                under_way.enter_context(allowance.spend())
                body = await self._body(request)
                # Once the client has its reply it may ask again, however long the app takes to tidy up.
                await _until_client_leaves(self._app, scope, body, receive, send, on_reply=under_way.close)
        except HTTPException as refusal:
            await JSONResponse({"detail": refusal.detail}, refusal.status_code, refusal.headers)(
                scope, receive, send
            )

    async def _body(self, request: Request) -> bytes:
        body = bytearray()
        try:
            async with asyncio.timeout(BODY_SECONDS):
                async for chunk in request.stream():
                    body += chunk
                    if len(body) > self._max_body_bytes:
                        raise HTTPException(
                            413, f"The body is over the limit of {self._max_body_bytes:,} bytes."
                        )
            # Python's own parser takes NaN and half a surrogate pair, which can't be written back as JSON.
            if body and request.scope["path"] != MCP_PATH:
                from_json(body, allow_inf_nan=False, cache_strings=False)
        except TimeoutError:
            raise HTTPException(408, f"The body didn't arrive within {BODY_SECONDS} s.") from None
        except ValueError as error:
            raise HTTPException(400, f"The body isn't valid JSON: {error}.") from None
        return bytes(body)


def _with_headers(send: Send, caching: bytes) -> Send:
    async def sending(message: Message) -> None:
        if message["type"] == "http.response.start":
            own = [header for header in message.get("headers", ()) if header[0] != b"cache-control"]
            message["headers"] = [*own, *_HEADERS, (b"cache-control", caching)]
        await send(message)

    return sending


async def _until_client_leaves(
    app: ASGIApp, scope: Scope, body: bytes, receive: Receive, send: Send, on_reply: Callable[[], None]
) -> None:
    """Runs the app on a body that is already read, and cancels it if the connection closes before the reply ends."""
    unread: list[Message] = [{"type": "http.request", "body": body}]
    replied = False
    closed = asyncio.ensure_future(receive())

    async def receiving() -> Message:
        return unread.pop() if unread else await asyncio.shield(closed)

    async def sending(message: Message) -> None:
        nonlocal replied
        replied = message["type"] == "http.response.body" and not message.get("more_body")
        await send(message)
        if replied:
            on_reply()

    work = asyncio.ensure_future(app(scope, receiving, sending))
    try:
        await asyncio.wait([work, closed], return_when=asyncio.FIRST_COMPLETED)
        if not replied:
            work.cancel()
        await asyncio.wait([work])
        if not work.cancelled():
            work.result()
    finally:
        work.cancel()
        closed.cancel()
