"""Finds the hosts that an environment value names. The value goes no further than this."""

from __future__ import annotations

import re
from collections.abc import Iterator

_ADDRESS_VARIABLE = re.compile(
    r"HOST|ADDR|URL|URI|ENDPOINT|SERVER|BROKER|BOOTSTRAP|CONNECT|UPSTREAM|BACKEND|NODES|SEEDS|PEERS|DSN|TARGET"
    r"|PROXY|SERVICE$|SVC$",
    re.IGNORECASE,
)
_NOT_AN_ADDRESS = re.compile(
    r"(PASS(WORD|WD)?|SECRET|TOKEN|KEY|USER(NAME)?|(?<!HOST)(?<!HOST_)NAME|TYPE|DRIVER|CONNECTION)$",
    re.IGNORECASE,
)
_HOST = r"[a-z0-9_][\w.-]{0,252}"
_SURE = re.compile(
    rf"://(?:[^/\s]{{0,256}}@)?({_HOST})"  # In a URL.
    rf"|@(?:tcp\()?({_HOST})(?::\d|[/)])"  # After credentials.
    rf"|(?:^|[\s,;=\"'\[])({_HOST}):\d{{2,5}}(?![\w.@-])"  # With a port.
    rf"|\b(?:host|server|data source|address)\s?=\s?(?:tcp:)?({_HOST})",  # In a connection string.
    re.IGNORECASE,
)


def hosts_in(variable: str, value: str) -> Iterator[str]:
    """A bare word counts only where the variable is named as an address: `DB_HOST`, not `DB_USER`."""
    for match in _SURE.finditer(value):
        yield next(filter(None, match.groups())).lower().rstrip(".")
    is_address = _ADDRESS_VARIABLE.search(variable) and not _NOT_AN_ADDRESS.search(variable)
    for word in re.split(r"[\s,;]+", value):
        if re.fullmatch(rf"{_HOST}:?", word, re.IGNORECASE) and (is_address or ".svc" in word):
            yield word.lower().rstrip(".:")
