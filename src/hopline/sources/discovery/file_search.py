"""Searches each file of a unit, or of a library, for addresses and for the signs of conventions."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from hopline.sources.discovery.addresses import AddressFinder
from hopline.sources.discovery.comments import tokens_for
from hopline.sources.discovery.conventions import fits
from hopline.sources.discovery.findings import Clues, Findings
from hopline.sources.discovery.libraries import Builds, Library
from hopline.sources.discovery.ownership import PathOwners
from hopline.sources.discovery.settings_files import is_settings, read_settings
from hopline.sources.discovery.source_code import CodeSearch
from hopline.sources.discovery.spellings import squashed
from hopline.sources.discovery.tree import Tree
from hopline.sources.discovery.units import Unit

_NOT_ITS_OWN_CODE = re.compile(
    r"^/(docs?|examples?|samples?|scripts|tools|target|build|dist|out|obj|coverage)/"
)
_GENERATED_FOLDER = re.compile(
    r"/(generated|genproto|gen|bower_components|(wwwroot|assets|static|public|js)/libs?|bin/(Debug|Release)|migrations)/"
)
_TEST_OR_GENERATED_NAME = re.compile(
    r"(^test_|[._-](test|spec|cy|e2e|stories|min|pb|pb2|pb2_grpc)\.|Tests?\.|^conftest"
    r"|^(playwright|cypress|jest|vitest|karma|protractor|wdio)\.)"
)
_SHARED_SETTINGS = re.compile(r"application(-\w+)?\.(ya?ml|properties)")
_OWN_SETTINGS = re.compile("bootstrap|logback|log4j|Dockerfile")
_SERVED_FILE = re.compile(r"(?:values[.-])?(.+?)(?:[.-]values)?\.(ya?ml|properties|env|conf|toml|json)")


class FileSearch:
    """Fills in the clues and the kinds of each unit, and the clues of each library."""

    def __init__(self, units: list[Unit], builds: Builds, tree: Tree, finder: AddressFinder) -> None:
        self.shared = Clues()
        """From the settings that a configuration server gives to all of its clients."""
        self.files: dict[Unit | Library, list[str]] = defaultdict(list)
        """Those that belong to each."""
        self._units, self._builds, self._tree, self._finder = units, builds, tree, finder
        names = {name.lower() for unit in units for name in unit.names}
        self._code = CodeSearch(finder, names)
        self._by_name: dict[str, list[Unit]] = defaultdict(list)
        owners: dict[str, list[tuple[str, Unit | Library]]] = defaultdict(list)
        for unit in units:
            for name in dict.fromkeys(map(squashed, unit.names)):
                self._by_name[name].append(unit)
            read = (path for one in unit.definitions for path in one.reads)
            for path in dict.fromkeys([*unit.folders, *read]):
                owners[path].append((path, unit))
        for folder, library in builds.libraries.items():
            owners[folder].append((folder, library))
        self._owners = PathOwners(owners)

    def run(self, findings: Findings) -> None:
        for unit in self._units:
            self._add_packages(unit)
        settings_files = []
        for path in self._tree.paths:
            owners = self._readers_of(path)
            if path in findings.used or (self._owners.of(path) and not owners):
                continue
            for owner in owners if tokens_for(path) or is_settings(path) else ():
                self.files[owner].append(path)
            if (tokens := tokens_for(path)) is None:
                settings_files.append(path)
            elif owners:
                clues = self._code.clues(path, self._tree.text(path), tokens)
                for owner in owners:
                    owner.clues.add(clues)
        self._find_kinds()
        self._search_settings(settings_files)
        self._find_kinds()
        self._add_libraries_clients()
        self._look_up_names()

    def _readers_of(self, path: str) -> list[Unit | Library]:
        """Those that hold a file or a link to it, other than as a test, an example or generated code."""
        found = (
            owner
            for one in self._tree.paths_of(path)
            for owned, owner in self._owners.of(one)
            if not _is_left_out(one, owned)
        )
        return list(dict.fromkeys(found))

    def _add_packages(self, unit: Unit) -> None:
        is_sign = self._finder.conventions.is_sign
        for project in (one for own in unit.projects for one in self._builds.inherited(own)):
            unit.clues.add(
                Clues(signs={name.lower(): at for name, at in project.packages.items() if is_sign(name)})
            )
        for definition in unit.definitions:
            unit.clues.add(Clues(signs=definition.clues.signs))
        for image in unit.products:
            unit.clues.signs.setdefault(
                f"image:{image.rpartition('/')[2].lower()}", unit.definitions[0].place
            )

    def _add_libraries_clients(self) -> None:
        """A shared module's starter or annotation sets up all that is built from it. A mere driver doesn't."""
        rows = self._finder.conventions.table.servers.values()
        clients = tuple(glob for row in rows if row.enabled_by for glob in row.clients)
        annotations = tuple(glob for row in rows for glob in row.clients if glob.startswith("@"))
        for library in self._builds.libraries.values():
            signs = {name.lower(): at for name, at in library.packages.items() if fits(name, clients)}
            signs |= {sign: at for sign, at in library.clues.signs.items() if fits(sign, annotations)}
            for user in library.users:
                user.clues.add(Clues(signs=signs))

    def _look_up_names(self) -> None:
        for unit in self._units:
            unit.clues.look_up(unit.clues.names)
        libraries = self._builds.libraries.values()
        for library in libraries:
            library.clues.look_up(library.clues.names)
        for library in (one for one in libraries if one.clues.names):
            # A module of clients may take its names from a module of constants.
            users = set(library.users)
            beside = (one.clues for one in libraries if not users.isdisjoint(one.users))
            for clues in (*(user.clues for user in library.users), *beside):
                clues.look_up(library.clues.names)

    def _find_kinds(self) -> None:
        for unit in self._units:
            unit.find_kinds(self._finder.conventions)

    def _search_settings(self, paths: list[str]) -> None:
        served = {path: units for path in paths if (units := list(self._units_served(path)))}
        served_folders = {posixpath.dirname(path) for path in served}
        for path in paths:
            folder, name = posixpath.split(path)
            owners = self._readers_of(path)
            if path in served:
                receivers = [unit.clues for unit in served[path]]
                for unit in served[path]:
                    unit.definitions[0].manifests.append(path)
                    self.files[unit].append(path)
                    unit.gets_shared_settings |= unit in owners
            elif folder in served_folders and _SHARED_SETTINGS.fullmatch(name):
                is_servers_own = folder.endswith("/resources")
                receivers = [owner.clues for owner in owners] if is_servers_own else [self.shared]
            elif folder in served_folders and not _OWN_SETTINGS.match(name) and _serve_settings(owners):
                receivers = []  # It is for an application that is not here.
            else:
                receivers = [owner.clues for owner in owners]
            if receivers and (settings := read_settings(self._tree, path)):
                clues = self._finder.clues(settings)
                for receiver in receivers:
                    receiver.add(clues)

    def _units_served(self, path: str) -> Iterator[Unit]:
        """A file that is named after a unit is that unit's, unless it is in the folder of one other that serves none.

        A product's own `.conf` file is that product's wherever it is kept.
        """
        if match := _SERVED_FILE.fullmatch(posixpath.basename(path)):
            owners = [owner for _, owner in self._owners.of(path) if isinstance(owner, Unit)]
            is_free = len(owners) != 1 or _serve_settings(owners)
            # The name may end with a profile, as in `cart-docker.yml`.
            names = (squashed(name) for name in (match[1], re.sub(r"[.-]\w+$", "", match[1])))
            for unit in next(filter(None, map(self._by_name.get, names)), []):
                if is_free or (match[2] == "conf" and unit.kinds and not unit.has_code):
                    yield unit


def _serve_settings(owners: Sequence[Unit | Library]) -> bool:
    return any(row.serves_settings for one in owners if isinstance(one, Unit) for row in one.kinds.values())


def _is_left_out(path: str, owned: str) -> bool:
    inside = path[len(owned) :]
    return bool(
        _NOT_ITS_OWN_CODE.search(inside)
        or _GENERATED_FOLDER.search(inside)
        or _TEST_OR_GENERATED_NAME.search(posixpath.basename(inside))
    )
