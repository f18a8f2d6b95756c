"""Which Host and Origin headers are ours. A page on another site must not reach the service through a browser."""

from __future__ import annotations

from collections.abc import Collection
from ipaddress import IPv4Address, IPv6Address, ip_address
from urllib.parse import urlsplit

from fastapi import HTTPException
from starlette.datastructures import Headers


def is_loopback(host: str) -> bool:
    address = _address(host)
    return host.lower() == "localhost" or (address is not None and address.is_loopback)


def check_addressed_to_us(headers: Headers, names: Collection[str], *, any_address: bool) -> None:
    """Another site can point its own DNS name at us, so names must be listed. It can't do that with a number."""
    authority = headers.get("host", "").lower()
    host = _host_in(f"//{authority}")
    if not (is_loopback(host) or host in names or (any_address and _address(host))):
        raise HTTPException(
            421, "This service doesn't answer to that Host. List the name under server.hosts."
        )
    if not _is_from_our_page(headers, authority, names, has_tokens=any_address):
        raise HTTPException(403, "Requests from a page on another origin are refused.")


def _is_from_our_page(headers: Headers, authority: str, names: Collection[str], *, has_tokens: bool) -> bool:
    """A proxy may rewrite Host or drop its port, so Origin needn't be equal to it."""
    origin = headers.get("origin", "").lower()
    if not origin or origin in (f"http://{authority}", f"https://{authority}") or _host_in(origin) in names:
        return True
    # The browser's own verdict, which no page can set. It is sent only over HTTPS and to loopback.
    if site := headers.get("sec-fetch-site"):
        return site == "same-origin"
    # A page on another port of our host passes too, but it has no token: a browser doesn't add one by itself.
    return has_tokens and _host_in(origin) == authority.strip("[]")


def _host_in(url: str) -> str:
    try:
        parts = urlsplit(url)
    except ValueError:
        return ""
    return "" if "@" in parts.netloc else parts.hostname or ""


def _address(host: str) -> IPv4Address | IPv6Address | None:
    try:
        address = ip_address(host)
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address
