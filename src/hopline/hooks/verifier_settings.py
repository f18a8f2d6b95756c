"""The `verifiers:` section of the configuration."""

from __future__ import annotations

from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field, field_validator

VERIFIER_SECONDS = 1.0


class Endpoint(BaseModel):
    """A verifier that is reached over HTTP."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    url: str
    """Where to post each cited value."""
    timeout: float = Field(VERIFIER_SECONDS, gt=0, le=60)
    """How many seconds to wait before calling the value unverified."""
    token_env: str | None = None
    """The environment variable that holds its bearer token."""

    @field_validator("url")
    @classmethod
    def _is_http(cls, url: str) -> str:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError("a verifier's url starts with http:// or https://, and names a host")
        if parts.username is not None:
            raise ValueError("a verifier's url holds no password; name a variable in token_env")
        return url
