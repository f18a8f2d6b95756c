"""When two names are probably one unit's."""

from __future__ import annotations

import re
from functools import lru_cache

_WORD = re.compile(r"[A-Z]+(?![a-z])\d*|[A-Z]?[^\W_A-Z]+")
_ROLE = re.compile(
    r"(microservices?|webservice|services?|server|svc|srv|svr|api|application|app)?(deployment|depl|container)?$"
)


@lru_cache(maxsize=1 << 16)
def words_of(name: str) -> tuple[str, ...]:
    """`cartService.BASE_URL` as cart, service, base and url."""
    return tuple(word.lower() for word in _WORD.findall(name))


def key_words(key: str) -> str:
    """A key in the form that conventions match: `allowedOrigins[0]` is `allowed_origins`."""
    return "_".join(word for word in words_of(key) if not word.isdigit())


def squashed(name: str) -> str:
    """The form that `Cart.API`, `cart_api` and `cartapi` share."""
    return "".join(words_of(name)) or name


@lru_cache(maxsize=1 << 16)
def without_role(name: str) -> str:
    """The form that `cart`, `cart-service` and `CartApi` share."""
    return _ROLE.sub("", squashed(name)) or squashed(name)


def endings(name: str) -> list[str]:
    """The name without one or more of its first words, as `cartapi` is of `shop-cart-api`. `api` alone is none."""
    words = words_of(name)
    found = ("".join(words[start:]) for start in range(1, len(words)))
    return [ending for ending in found if not _ROLE.fullmatch(ending)]


def repository_of(image: str) -> str:
    """`example.com/shop/cart` of `example.com/shop/cart:1.2@sha256:...`."""
    folder, slash, last = re.sub(r"\$\{[^}]*\}", "$", image).partition("@")[0].rpartition("/")
    return (folder + slash + last.partition(":")[0]).lower()


def image_name(image: str) -> str:
    """`cart` of `example.com/shop/cart:1.2`. It is empty if a variable supplies it."""
    name = repository_of(image).rpartition("/")[2].lstrip("$")
    return "" if "$" in name else name
