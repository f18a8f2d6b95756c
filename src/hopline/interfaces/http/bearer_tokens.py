"""Bearer tokens. They are 256 random bits, so a plain hash is safe to store and to look up."""

from __future__ import annotations

import hashlib
import secrets

PREFIX = "hl_"


def new_token() -> str:
    return PREFIX + secrets.token_urlsafe(32)


def hash_of(token: str) -> str:
    return f"sha256:{hashlib.sha256(token.encode()).hexdigest()}"
