"""Labels, types and property names as a server has them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from hashlib import sha256
from typing import Literal

from hopline.cypher.literals import backticked
from hopline.engines.servers.server_syntax import ServerSyntax

NameRole = Literal["label", "type", "property"]
StandIns = Mapping[str, Mapping[str, str]]
"""For each role, the stand-in for each name that has one."""

# What one server or another can't store: FalkorDB a backtick, Neo4j a backslash before "u", and ArcadeDB
# a type whose name won't do for a file, or a property that looks like one of its own.
_AWKWARD = re.compile(r"[`\\\x00-\x1f\ud800-\udfff]|^$|^@|^__")
_AWKWARD_IN_A_TYPE = re.compile(r"[~,*?<>|%]")
_LONGEST_BYTES = 60


class StoredNames:
    """Most names are stored as they are. An awkward one has a stand-in, which the graph's head remembers."""

    def __init__(self, syntax: ServerSyntax, aliases: StandIns) -> None:
        self.aliases = aliases
        self._syntax = syntax
        self._shown = {
            role: {stored: name for name, stored in each.items()} for role, each in aliases.items()
        }

    def stored(self, role: NameRole, name: str) -> str:
        if alias := self.aliases.get(role, {}).get(name):
            return alias
        return name if self._syntax.can_write(name) else _stand_in(role, name)

    def quoted(self, role: NameRole, name: str) -> str:
        return backticked(self.stored(role, name))

    def any_of(self, types: Iterable[str]) -> str:
        return "|".join(self.quoted("type", name) for name in sorted(types))

    def shown(self, role: NameRole, stored: str) -> str:
        return self._shown[role].get(stored, stored) if role in self._shown else stored

    def including(
        self, new: Mapping[NameRole, set[str]], present: Mapping[NameRole, set[str]]
    ) -> StoredNames:
        """With stand-ins for the names that a write brings. Those already in the graph stay as they are."""
        aliases = {role: dict(each) for role, each in self.aliases.items()}
        # ArcadeDB has one set of names for labels and types. A type gives way, unless it came first.
        taken: dict[NameRole, set[str]] = {"label": present["type"], "type": present["label"] | new["label"]}
        for role, names in new.items():
            for name in names - present[role]:
                clashes = self._syntax.dialect == "neo4j" and name in taken.get(role, ())
                if clashes or _is_awkward(role, name):
                    aliases.setdefault(role, {})[name] = _stand_in(role, name)
        return StoredNames(self._syntax, aliases)


def _is_awkward(role: NameRole, name: str) -> bool:
    if _AWKWARD.search(name) or len(name.encode()) > (4 if role == "property" else 1) * _LONGEST_BYTES:
        return True
    return role != "property" and bool(_AWKWARD_IN_A_TYPE.search(name))


def _stand_in(role: NameRole, name: str) -> str:
    readable = re.sub(r"[^A-Za-z0-9]+", "_", name)[:24].strip("_")
    return f"{readable or role}_{sha256(f'{role} {name}'.encode(errors='surrogatepass')).hexdigest()[:10]}"
