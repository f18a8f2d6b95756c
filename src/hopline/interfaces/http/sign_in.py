"""Sign-in with a company's identity provider: its bearer tokens are checked, and their claims give a principal."""

from __future__ import annotations

import json
from collections.abc import Mapping
from functools import cached_property
from typing import Any, NamedTuple
from urllib.request import urlopen

import jwt
from fastapi import HTTPException
from starlette.requests import HTTPConnection

from hopline.core.errors import HoplineError
from hopline.core.policy import Principal
from hopline.core.server_settings import OidcSettings, RoleRule, checked_issuer_url

# Never HS256 or "none": with those, whoever knows the public key could sign.
_ALGORITHMS = ("RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA")
_CLOCK_SKEW_SECONDS = 30
_FETCH_SECONDS = 5
METADATA_PATH = "/.well-known/oauth-protected-resource"
PRINCIPAL_PREFIX = "oidc:"
"""Keeps a signed-in person's memory apart from that of a configured principal with the same name."""

Claims = Mapping[str, Any]


class InvalidToken(Exception):
    """The message is for the caller."""


class SignedIn(NamedTuple):
    principal: Principal
    holder: str


class IdentityProvider:
    def __init__(self, settings: OidcSettings) -> None:
        self._settings = settings

    def sign_in(self, token: str) -> SignedIn:
        """It may fetch the issuer's keys, so it blocks. Raises `HoplineError` where they can't be had."""
        settings, claims = self._settings, self._claims(token)
        role = next((rule.role for rule in settings.roles if _applies(rule, claims)), None)
        if role is None:
            raise HTTPException(403, "You are signed in, but no rule under oidc.roles gives you a role.")
        attributes = {name: _claim(claims, claim) for name, claim in settings.attributes.items()}
        # People change their addresses, and an address may pass to someone else. The subject does neither.
        principal = Principal(name=PRINCIPAL_PREFIX + claims["sub"], role=role, attributes=attributes)
        return SignedIn(principal, str(_claim(claims, settings.name_claim) or claims["sub"]))

    def _claims(self, token: str) -> Claims:
        try:
            jwt.get_unverified_header(token)  # What is no JWT needs no keys.
            return jwt.decode(
                token,
                self._keys.get_signing_key_from_jwt(token).key,
                _ALGORITHMS,
                audience=self._settings.audience,
                issuer=self._settings.issuer,
                leeway=_CLOCK_SKEW_SECONDS,
                options={"require": ["exp", "iss", "aud", "sub"]},
            )
        except jwt.PyJWKClientConnectionError as error:
            raise self._unreachable(error) from None
        except jwt.DecodeError:
            raise InvalidToken("That token isn't known.") from None
        except (jwt.PyJWTError, TypeError) as error:
            raise InvalidToken(f"That token isn't accepted: {str(error).rstrip('.')}.") from None

    @cached_property
    def _keys(self) -> jwt.PyJWKClient:
        """Found at the first sign-in, so that the service starts, and its own tokens work, while the issuer is down."""
        issuer = self._settings.issuer
        try:
            with urlopen(
                f"{issuer.rstrip('/')}/.well-known/openid-configuration", timeout=_FETCH_SECONDS
            ) as reply:
                document = json.load(reply)
            if document["issuer"] != issuer:
                raise ValueError(
                    f"it calls itself {document['issuer']}, which oidc.issuer must match exactly"
                )
            return jwt.PyJWKClient(checked_issuer_url(document["jwks_uri"]), timeout=_FETCH_SECONDS)
        except (OSError, ValueError, LookupError, TypeError) as error:
            raise self._unreachable(error) from None

    def _unreachable(self, cause: Exception) -> HoplineError:
        return HoplineError(f"The keys of {self._settings.issuer} can't be read: {cause}")


def public_url(settings: OidcSettings, request: HTTPConnection) -> str:
    return (settings.url or str(request.base_url)).rstrip("/")


def resource_metadata(settings: OidcSettings, resource: str) -> dict[str, Any]:
    """The document of RFC 9728, from which a remote MCP client learns where to sign in."""
    return {
        "resource": resource,
        "resource_name": "Hopline",
        "authorization_servers": [settings.issuer],
        "bearer_methods_supported": ["header"],
        **({"scopes_supported": list(settings.scopes)} if settings.scopes else {}),
    }


def _applies(rule: RoleRule, claims: Claims) -> bool:
    if rule.claim is None:
        return True
    found = _claim(claims, rule.claim)
    if rule.claim in ("scope", "scp") and isinstance(found, str):
        found = found.split()
    return rule.value in (found if isinstance(found, list) else [found])


def _claim(claims: Claims, name: str) -> Any:
    """Dots lead into a nested claim, as in `realm_access.roles`, unless a claim has that very name."""
    if name in claims:
        return claims[name]
    found: Any = claims
    for part in name.split("."):
        found = found.get(part) if isinstance(found, Mapping) else None
    return found
