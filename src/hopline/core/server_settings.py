"""The `tokens:` and `server:` sections of the configuration."""

from __future__ import annotations

from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, model_validator

TOKEN_REQUESTS_PER_MINUTE = 6_000

_HostName = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9._-]+$", to_lower=True)]


class Token(BaseModel):
    """Who holds a bearer token. The token itself is stored nowhere."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, hide_input_in_errors=True)

    hash: str = Field(pattern=r"^sha256:[0-9a-f]{64}$")
    principal: str | None = None
    owner: bool = False
    tenant: str | None = None

    @model_validator(mode="after")
    def _names_its_holder(self) -> Self:
        # A forgotten line mustn't make a token that sees everything.
        if self.owner == (self.principal is not None):
            raise ValueError("a token needs either 'principal: NAME' or 'owner: true'")
        return self


class ServerSettings(BaseModel):
    """What `hopline serve` accepts. The rate and the concurrency are counted for each token."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    hosts: tuple[_HostName, ...] = ()
    """The DNS names that the service is reached by, without scheme or port."""
    max_body_bytes: int = Field(1_000_000, ge=1_000)
    requests_per_minute: int | None = Field(None, ge=1)
    """By default 6,000 for a token, and no limit for the local caller of a service with no tokens."""
    concurrent_requests: int = Field(64, ge=1, le=1_024)
