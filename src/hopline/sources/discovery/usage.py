"""An address that several units are given belongs to those whose own files mention it.

That holds for an environment file or a ConfigMap that they share, for a library of clients, for a Dapr component,
and for a class of constants that lists every service.
"""

from __future__ import annotations

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from hopline.sources.discovery.comments import tokens_for
from hopline.sources.discovery.conventions import Conventions, fits
from hopline.sources.discovery.directory import Directory
from hopline.sources.discovery.findings import Address, Clues, NamedSettings, Place
from hopline.sources.discovery.libraries import Library
from hopline.sources.discovery.spellings import key_words, squashed, words_of
from hopline.sources.discovery.tree import Tree
from hopline.sources.discovery.units import Unit

_FEWEST_IN_A_CATALOGUE = 4
"""A file with constants for this many hosts lists what there is, and not what its unit needs."""
_NAMED_BY_FOLDER = ("index.*", "__init__.py", "mod.rs", "*.go")


class Usage:
    """`files` are those that were searched for each unit and library."""

    def __init__(
        self,
        files: dict[Unit | Library, list[str]],
        tree: Tree,
        directory: Directory,
        conventions: Conventions,
    ) -> None:
        self._files, self._tree, self._directory, self._conventions = files, tree, directory, conventions
        self._words: dict[Unit | Library | str, Counter[str]] = {}

    def share_out(self, units: list[Unit], libraries: list[Library], named: list[NamedSettings]) -> None:
        for library in (one for one in libraries if one.folder in self._tree.roots):
            # A module at the top of a repository also holds all of the deployment's files, which aren't its own.
            self._files[library] = [
                path
                for path in self._files[library]
                if tokens_for(path) or posixpath.dirname(path) == library.folder
            ]
        for unit in units:
            self._drop_unused_constants(unit)
        self._drop_unread_settings(units, libraries)
        for library in libraries:
            self._lend(library)
        for settings in (one for one in named if one.addresses):
            for unit in (one for one in units if self._asks_for(settings, one)):
                unit.clues.addresses += settings.addresses

    def _asks_for(self, settings: NamedSettings, unit: Unit) -> bool:
        if settings.users:
            return not set(map(squashed, settings.users)).isdisjoint(map(squashed, unit.names))
        return unit.has_code and self._count(settings.name, unit) > 0

    def _drop_unused_constants(self, unit: Unit) -> None:
        listed = _catalogued(unit.clues.addresses)
        unit.clues.addresses = [
            one
            for one in unit.clues.addresses
            if one not in listed or self._count(one.variable or "", unit) > 1
        ]

    def _drop_unread_settings(self, units: list[Unit], libraries: list[Library]) -> None:
        """A setting that nobody mentions may be read by a framework, so all keep it."""
        code: dict[Unit, list[Unit | Library]] = {unit: [unit] for unit in units}
        for library in libraries:
            for user in library.users:
                code[user].append(library)
        holders: dict[tuple[Place, str], dict[Unit, None]] = defaultdict(dict)
        for unit in units:
            for address in (address for clues in _all_clues(unit) for address in clues.addresses):
                if not tokens_for(address.place.path):
                    holders[address.place, address.via][unit] = None
        unread: set[tuple[Unit, Place, str]] = set()
        for (place, key), sharers in holders.items():
            if len(sharers) < 2 or fits(key_words(key), self._conventions.table.framework_keys):
                continue
            name = key.rpartition(".")[0].rpartition(".")[2] or key
            readers = {one for one in sharers if self._is_read(name, code[one], place.path)}
            others = (one for one in sharers if one not in readers and self._is_known(one))
            unread.update((one, place, key) for one in others if readers)
        for unit in units:
            for clues in _all_clues(unit):
                clues.addresses = [
                    one
                    for one in clues.addresses
                    if (unit, one.place, one.via) not in unread
                    and (len(holders[one.place, one.via]) < 2 or self._could_use(unit, one))
                ]

    def _is_known(self, unit: Unit) -> bool:
        """Whether there is a way to tell what it reads."""
        return bool(unit.projects or unit.kinds) or any(map(tokens_for, self._files[unit]))

    def _could_use(self, unit: Unit, address: Address) -> bool:
        """A database's image calls only its own kind, as a replica or a job that fills one does."""
        stores = {kind for kind in unit.kinds if fits(kind, self._conventions.table.store_words)}
        if unit.has_code or not stores:
            return True
        targets = (one for end in self._directory.find(address, unit) for one in self._directory.behind(end))
        return any(stores & one.kinds.keys() for one in targets)

    def _lend(self, library: Library) -> None:
        """If no user mentions any, they all count where the library has one user or is the client of one service."""
        own_files = set(self._files[library])
        addresses = [
            address
            for address in library.clues.addresses
            if address.place.path in own_files
            and any(self._directory.find(address, user) for user in library.users[:1])
        ]
        listed = _catalogued(library.clues.addresses)
        names = {one: one.variable if one in listed else _imported_as(one.place.path) for one in addresses}
        used = {
            user: [one for one, name in names.items() if name and self._count(name, user)]
            for user in library.users
        }
        is_plain = len(library.users) == 1 or len({one.host for one in addresses}) == 1
        for user, own in used.items():
            user.clues.addresses += addresses if is_plain and not any(used.values()) else own

    def _is_read(self, name: str, owners: list[Unit | Library], written_in: str) -> bool:
        as_written = sum(self._count(name, written_in) for one in owners if written_in in self._files[one])
        return sum(self._count(name, one) for one in owners) > as_written

    def _count(self, name: str, where: Unit | Library | str) -> int:
        """How often a file, or all of one's files, have the name in any spelling: `CART_URL` or `cart.url`."""
        if where not in self._words:
            paths = [where] if isinstance(where, str) else self._files[where]
            self._words[where] = _words_in("\n".join(map(self._tree.text, paths)))
        return self._words[where]["".join(words_of(name))]


def _words_in(text: str) -> Counter[str]:
    found: Counter[str] = Counter()
    for name, count in Counter(re.findall(r"[A-Za-z][\w.-]*", text)).items():
        parts = name.lower().replace("_", "").replace("-", "").split(".")
        for word in {*parts, "".join(parts), "".join(parts[-2:])}:
            found[word] += count
    return found


def _all_clues(unit: Unit) -> Iterator[Clues]:
    yield unit.clues
    yield from (definition.clues for definition in unit.definitions)


def _catalogued(addresses: list[Address]) -> set[Address]:
    by_file: dict[str, list[Address]] = defaultdict(list)
    for address in (one for one in addresses if one.is_constant):
        by_file[address.place.path].append(address)
    catalogues = (
        some for some in by_file.values() if len({one.host for one in some}) >= _FEWEST_IN_A_CATALOGUE
    )
    return {address for catalogue in catalogues for address in catalogue}


def _imported_as(path: str) -> str | None:
    """What code that uses a source file would call it."""
    folder, name = posixpath.split(path)
    if not tokens_for(path):
        return None
    return posixpath.basename(folder) if fits(name, _NAMED_BY_FOLDER) else posixpath.splitext(name)[0]
