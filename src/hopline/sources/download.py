"""Fetches a source from a URL. Credentials come from the environment, and appear in no message."""

from __future__ import annotations

import os
import re
import time
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from hopline.core.errors import FileError
from hopline.files.text import LARGEST_FILE

if TYPE_CHECKING:
    from httpx2 import URL, Response

_SECONDS_OF_SILENCE = 30
_SECONDS_IN_ALL = 600
_MOST_PAGES = 1_000
_URL = re.compile(r"(?i)(?:https?|webcal)://")
_LOGIN = re.compile(r"(?<=://)[^/]*@")
_VARIABLE = re.compile(r"\$\{(\w+)\}")
_BACKSTAGE_CURSOR = re.compile(rb'"pageInfo"\s*:\s*\{[^{}]*"nextCursor"\s*:\s*"([^"]+)"')


def is_url(text: str) -> bool:
    return bool(_URL.match(text))


def without_login(url: str) -> str:
    """A login that only names variables stays."""
    return _LOGIN.sub(lambda login: login[0] if login[0].endswith("}@") else "", url, count=1)


def download(url: str, path: Path, name: str, token_env: str | None) -> None:
    """Saves every page of it, end to end. `${NAME}` in the URL stands for that environment variable."""
    import httpx2

    filled = _VARIABLE.sub(lambda found: _variable(found[1], name), re.sub(r"(?i)^webcal", "https", url))
    headers = {"Authorization": f"Bearer {_variable(token_env, name).strip()}"} if token_env else {}
    end = time.monotonic() + _SECONDS_IN_ALL
    try:
        first = httpx2.URL(filled)
        with (
            httpx2.Client(
                headers=headers,
                auth=(first.username, first.password) if first.userinfo else None,
                timeout=_SECONDS_OF_SILENCE,
                follow_redirects=True,
            ) as client,
            path.open("wb") as file,
        ):
            page: URL | None = first
            for _ in range(_MOST_PAGES):
                assert page is not None
                with client.stream("GET", page) as reply:
                    page = _next_page(reply, _save(reply, file, name, end))
                if page is None:
                    return
                if (page.scheme, page.netloc) != (first.scheme, first.netloc):
                    raise FileError(name, "Its next page is on another host, which isn't fetched.")
    except (httpx2.HTTPError, httpx2.InvalidURL, UnicodeError) as error:
        # The library's own words may quote the URL or a header, with what was filled into them.
        is_network = isinstance(error, httpx2.NetworkError | httpx2.RemoteProtocolError)
        raise FileError(
            name, f"It can't be fetched: {error if is_network else type(error).__name__}."
        ) from None
    raise FileError(name, f"It has more than {_MOST_PAGES:,} pages. Ask for larger ones.")


def _variable(variable: str, name: str) -> str:
    if not (value := os.environ.get(variable)):
        raise FileError(name, f"The environment variable {variable} isn't set.")
    return value


def _save(reply: Response, file: BinaryIO, name: str, end: float) -> bytes:
    """Gives the page's last bytes."""
    if reply.status_code != 200:  # Any other success, such as 206 or 202, brings a part or a promise.
        cure = " Name a variable that holds a token with --token-env." * (reply.status_code in (401, 403))
        raise FileError(name, f"The server answered {reply.status_code} {reply.reason_phrase}.{cure}")
    if file.tell():
        file.write(b"\n")
    tail = b""
    for chunk in reply.iter_bytes():
        file.write(chunk)
        tail = (tail + chunk)[-16_384:]
        if file.tell() > LARGEST_FILE or time.monotonic() > end:
            raise FileError(name, f"It doesn't end within {_SECONDS_IN_ALL} s and {LARGEST_FILE >> 30} GB.")
    return tail


def _next_page(reply: Response, tail: bytes) -> URL | None:
    """The first page alone would load as if it were the whole graph."""
    if link := reply.links.get("next"):
        return reply.url.join(link["url"])
    cursor = _BACKSTAGE_CURSOR.search(tail)
    return reply.url.copy_set_param("cursor", cursor[1].decode()) if cursor else None
