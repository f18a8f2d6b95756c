"""A verifier behind an HTTP endpoint."""

from __future__ import annotations

import json
import os
from contextlib import closing
from dataclasses import asdict, dataclass
from http.client import HTTPConnection, HTTPSConnection
from typing import Any
from urllib.parse import urlsplit

from hopline.hooks.live_values import Cited
from hopline.hooks.verifier_settings import Endpoint

_LARGEST_REPLY = 64 * 1024


class BadReply(Exception):
    """Anything but status 200 with a JSON object that has `value`."""


@dataclass(frozen=True)
class HttpVerifier:
    """It follows no redirect and uses no proxy, so the value and the token go only where they were sent."""

    endpoint: Endpoint

    def __call__(self, cited: Cited) -> Any:
        url = urlsplit(self.endpoint.url)
        headers = {"Content-Type": "application/json", "Accept": "application/json"}
        if self.endpoint.token_env:
            headers["Authorization"] = f"Bearer {os.environ[self.endpoint.token_env]}"
        connect = HTTPSConnection if url.scheme == "https" else HTTPConnection
        with closing(connect(url.netloc, timeout=self.endpoint.timeout)) as connection:
            target = (url.path or "/") + (f"?{url.query}" if url.query else "")
            connection.request("POST", target, json.dumps(asdict(cited)), headers)
            response = connection.getresponse()
            if response.status != 200:
                raise BadReply(f"status {response.status}")
            body = response.read(_LARGEST_REPLY + 1)
        reply = json.loads(body) if len(body) <= _LARGEST_REPLY else None
        if not isinstance(reply, dict) or "value" not in reply:
            raise BadReply('the reply is not a small JSON object with "value"')
        return reply["value"]
