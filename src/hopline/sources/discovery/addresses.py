"""Finds the hosts that a setting names. The value goes no further than this."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from hopline.sources.discovery.conventions import Conventions, fits
from hopline.sources.discovery.findings import Address, Clues, Place, Setting
from hopline.sources.discovery.spellings import key_words, squashed

UNKNOWN = "\0"
"""Stands in a value for a part that can't be known, such as a variable that nothing sets."""

_HOST = r"[a-z0-9_][\w.-]{0,252}+(?!\0)"
_PORT = r"(?::(\d{2,5})(?!\d))?"
_FORMS = [
    re.compile(form, re.IGNORECASE)
    for form in (
        rf"://(?:[^/\s]{{0,256}}@|/(?=[\w.-]+:\d))?+({_HOST}){_PORT}(?!@)",  # In a URL, or gRPC's dns:///.
        rf"@(?:tcp\(|//)?({_HOST})(?=:\d|[/)]){_PORT}",  # After credentials.
        rf"(?:^|(?<=[\s,;=\"'\[(]))({_HOST}):(?:(\d{{2,5}})(?![\w.@-])|\0)",  # With a port.
        rf"\b(?:host|server|data source|address)\s?=\s?(?:tcp:)?({_HOST})(?:[:,](\d{{2,5}}))?",
    )
]
_ONE_NAME = re.compile(r"[A-Za-z][\w-]{2,62}")
_BARE_HOST = re.compile(rf"({_HOST}):?", re.IGNORECASE)
_AFTER_UNKNOWN_PREFIX = re.compile(r"(?:^|[/@,])\0-([A-Za-z][\w-]*+)(?!\0)")
"""As in `${RELEASE}-cart`."""
_PLACEHOLDER = re.compile(
    r"\$\{(?:env[:.])?([\w.-]*)(?::?\?[^{}]*+|:?[-=]|(:))?([^{}]*)\}|\$\((\w+)\)|\$([A-Z_]\w*)"
)
_NAMING_VARIABLE = re.compile(
    r"(\w+?)(?:_API|_BASE|_GRPC|_HTTP)*_(?:HOST|HOSTNAME|ADDR|ADDRESS|URL|URI|ENDPOINT)"
)
_TOO_GENERAL = frozenset(
    {"app", "web", "frontend", "client", "ui", "server", "service", "site", "base", "proxy"}
)
_WAITS_FOR_HOST = frozenset({"nc", "nslookup", "ping", "dig", "-h", "-z", "-zv", "-vz", "hosts"})
_OWN_PORT_KEYS = frozenset({"server.port", "quarkus.http.port", "micronaut.server.port", "port"})
_LONGEST_VALUE = 8_192
_DEEPEST_PLACEHOLDER = 5


def hosts_in(value: str) -> Iterator[tuple[str, int | None]]:
    """Each host that is plainly one, with its port: in a URL or a connection string, or before a port."""
    for form in _FORMS:
        for match in form.finditer(value):
            yield match[1].lower().rstrip("."), int(match[2]) if match[2] else None


def expanded(value: str, known: Mapping[str, str]) -> str:
    """With `${name}`, `${name:default}`, `${name:-default}`, `$(name)` and `$NAME` filled in."""

    def fill(match: re.Match[str]) -> str:
        return known.get(match[1] or match[4] or match[5] or "") or match[3] or UNKNOWN

    for _ in range(_DEEPEST_PLACEHOLDER):
        if "$" not in value:
            break
        value = _PLACEHOLDER.sub(fill, value)[:_LONGEST_VALUE]
    return value


def named_by_variable(variable: str, place: Place) -> Iterator[Address]:
    """`CART_URL` names cart, if its value is kept somewhere that can't be read."""
    if (match := _NAMING_VARIABLE.fullmatch(variable)) and squashed(match[1]) not in _TOO_GENERAL:
        yield Address(match[1].lower(), variable, place, by_name=True, variable=variable)


def arguments_as_settings(arguments: Iterable[Setting]) -> Iterator[Setting]:
    """A command line, so that `--db-host=db` and `--db-host db` are both the setting `db-host`."""
    flag = None
    for argument in arguments:
        for word in _split(argument.value):
            name, equals, value = word.partition("=")
            if equals and re.fullmatch(r"-*[A-Za-z][\w.-]*", name):
                flag = None
                yield Setting(name.lstrip("-"), value, argument.place)
            elif word in _WAITS_FOR_HOST or re.fullmatch(r"--?[A-Za-z][\w.-]*", word):
                flag = "host" if word in _WAITS_FOR_HOST else word.lstrip("-")
            else:
                yield Setting(flag or argument.key, word, argument.place)
                flag = None


def _split(command: str) -> list[str]:
    try:
        words = shlex.split(command[:_LONGEST_VALUE], comments=True)
    except ValueError:
        words = [command]
    return [part.strip("\"';") for word in words for part in word.split()]


class AddressFinder:
    """Turns settings into addresses and signs."""

    def __init__(self, conventions: Conventions) -> None:
        self.conventions = conventions

    def clues(self, settings: Sequence[Setting], known: Mapping[str, str] | None = None) -> Clues:
        """`known` fills placeholders. By default the settings fill each other's."""
        values = {key: value for key, value, _ in settings}
        found = Clues()
        for setting in settings:
            key = setting.key.lower()
            for sign in (key, f"{key}={setting.value[:5].lower()}"):
                if "." in key and (sign is key or sign.endswith(("=true", "=false"))):
                    self._add_sign(found, sign, setting.place)
            if key in _OWN_PORT_KEYS:
                found.ports.update(
                    map(int, re.findall(r"\b[0-9]{2,5}\b(?!\.)", expanded(setting.value, values)))
                )
            if _ONE_NAME.fullmatch(setting.value):
                found.names[key_words(setting.key)] = setting.value
            found.addresses += self._addresses(setting, values if known is None else known)
        return found

    def is_ignored(self, key: str, value: str = "") -> bool:
        table, words = self.conventions.table, key_words(key)
        return fits(words, table.ignored_keys) or ("://" not in value and fits(words, table.url_only_keys))

    def connects(self, call: str) -> bool:
        return fits(key_words(call.rpartition(".")[2]), self.conventions.table.connecting_calls)

    def is_address_key(self, key: str) -> bool:
        parts = key.split(".")
        return any(
            fits(key_words(".".join(parts[-count:])), self.conventions.table.address_keys) for count in (1, 2)
        )

    def _add_sign(self, clues: Clues, sign: str, place: Place) -> None:
        if self.conventions.is_sign(sign):
            clues.signs.setdefault(sign, place)

    def _addresses(self, setting: Setting, known: Mapping[str, str]) -> Iterator[Address]:
        key, written, place = setting
        if self.is_ignored(key, written):
            return
        value = expanded(written[:_LONGEST_VALUE], known)
        placeholder = _PLACEHOLDER.search(written) if "$" in written else None
        variable = placeholder[1] if placeholder else None
        is_certain = "://" in value or self.is_address_key(key)
        found = [
            Address(host, key, place, port, is_certain, variable=variable) for host, port in hosts_in(value)
        ]
        if self.is_address_key(key) or ".svc" in value:
            found += (replace(one, variable=variable) for one in self._bare_hosts(setting, value, known))
        yield from found
        for name in _AFTER_UNKNOWN_PREFIX.findall(value) if is_certain else ():
            yield Address(name.lower(), key, place, variable=variable)
        if not found and UNKNOWN in value:
            yield from named_by_variable(key.rpartition(".")[2], place)
            yield from named_by_variable(variable or "", place)
        for pattern in self.conventions.names_in_keys:
            if not found and (match := pattern.search(key)):
                yield Address(match[1].lower(), key, place)

    def _bare_hosts(self, setting: Setting, value: str, known: Mapping[str, str]) -> Iterator[Address]:
        """A bare word counts only under a key that is named as an address: `DB_HOST`, not `DB_USER`."""
        key = setting.key
        beside = {"host": "port", "Host": "Port", "HOST": "PORT"}.get(key[-4:])
        port = expanded(known.get(key[:-4] + beside, ""), known) if beside else ""
        number = int(port) if re.fullmatch("[0-9]{2,5}", port) else None
        for word in re.split(r"[\s,;]+", value):
            match = _BARE_HOST.fullmatch(word.strip("\"'[]"))
            if match and not word.isdigit() and (self.is_address_key(key) or ".svc" in word):
                yield Address(match[1].lower().rstrip("."), key, setting.place, number, bool(beside))
