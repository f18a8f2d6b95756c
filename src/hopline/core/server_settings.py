"""The `tokens:`, `oidc:` and `server:` sections of the configuration."""

from __future__ import annotations

from typing import Annotated, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints, model_validator

TOKEN_REQUESTS_PER_MINUTE = 6_000

_HostName = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9._-]+$", to_lower=True)]


class TokenHolder(BaseModel):
    """Who holds a bearer token. The token itself is stored nowhere."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, hide_input_in_errors=True)

    hash: str = Field(pattern=r"^sha256:[0-9a-f]{64}$")
    """The token's hash, as `hopline token` prints it. The token itself is stored nowhere."""
    principal: str | None = None
    """The principal that its holder acts as."""
    owner: bool = False
    """In place of `principal`: its holder sees and may do everything."""
    tenant: str | None = None
    """The tenant that it opens. By default, the principal's."""

    @model_validator(mode="after")
    def _names_its_holder(self) -> Self:
        # A forgotten line mustn't make a token that sees everything.
        if self.owner == (self.principal is not None):
            raise ValueError("a token needs either 'principal: NAME' or 'owner: true'")
        return self


def checked_issuer_url(url: str) -> str:
    """Whoever can alter the issuer's keys on their way here can sign in as anyone."""
    parts = urlsplit(url)
    is_local = parts.scheme == "http" and parts.hostname in ("localhost", "127.0.0.1", "::1")
    if not (is_local or (parts.scheme == "https" and parts.hostname)):
        raise ValueError("an identity provider's address starts with https://, unless it is on this machine")
    return url


class RoleRule(BaseModel):
    """Gives a role to everyone whose token has this value in this claim. With no claim, to everyone."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    role: str
    """A member of `roles`."""
    claim: str | None = None
    """Such as `groups`, or `realm_access.roles` for a nested one."""
    value: str | bool | int | None = None
    """What the claim must be, or hold if it is a list."""

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        # A forgotten line mustn't give the role to everyone.
        if {"claim", "value"} & self.model_fields_set and None in (self.claim, self.value):
            raise ValueError("a rule needs both 'claim' and 'value', or neither")
        return self


class OidcSettings(BaseModel):
    """Accept the bearer tokens of an OpenID Connect provider."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    issuer: Annotated[str, AfterValidator(checked_issuer_url)]
    """Exactly as tokens give it in `iss`."""
    audience: str = Field(min_length=1)
    """What a token for this service has in `aud`."""
    roles: tuple[RoleRule, ...] = Field(min_length=1)
    """The first that applies gives the role. Someone to whom none applies is refused."""
    attributes: dict[str, str] = {}
    """For each attribute that a role's rules use, the claim that holds it."""
    name_claim: str = "email"
    """The claim that names a person in decisions and the audit log. Where a token lacks it, `sub` does."""
    scopes: tuple[str, ...] = ()
    """What MCP clients are told to ask the provider for."""
    url: str | None = Field(None, pattern=r"^https?://[^\s\"?#]+$")
    """Where clients reach this service, if a proxy changes its scheme or path."""


class ServerSettings(BaseModel):
    """What `hopline serve` accepts. The rate and the concurrency are counted for each token."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    hosts: tuple[_HostName, ...] = ()
    """The DNS names that the service is reached by, without scheme or port."""
    max_body_bytes: int = Field(1_000_000, ge=1_000)
    """The largest request body."""
    requests_per_minute: int | None = Field(None, ge=1)
    """By default 6,000 for a token, and no limit for the local caller of a service with no tokens."""
    concurrent_requests: int = Field(64, ge=1, le=1_024)
    """The most requests under way at once, for each token."""
