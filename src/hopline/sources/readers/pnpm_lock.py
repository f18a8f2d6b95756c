"""pnpm-lock.yaml, of versions 5 to 9."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from typing import Annotated

from hopline.core.batches import End
from hopline.sources.file import EmptyFile, File
from hopline.sources.packages.lock_file import Lock, lock_format
from hopline.sources.shapes import Shape, short_for

_SINCE_6 = re.compile(r"/?(?P<name>(@[^/@]+/)?[^/@]+)@(?P<version>[^(]+).*")
_UNTIL_5 = re.compile(r"[^/]*/(?P<name>(@[^/]+/)?[^/]+)/(?P<version>[^_/]+)(_.*)?")


class _Resolved(Shape):
    version: str


_Section = dict[str, Annotated[_Resolved, short_for("version")]]


class _PnpmEntry(Shape):
    name: str | None = None
    version: str | None = None
    dependencies: _Section = {}
    optional_dependencies: _Section = {}
    dev_dependencies: _Section = {}

    def wanted(self) -> Iterator[tuple[str, str, str]]:
        """The section, name and resolution of each dependency."""
        for section, entries in (
            ("dependencies", self.dependencies),
            ("optionalDependencies", self.optional_dependencies),
            ("devDependencies", self.dev_dependencies),
        ):
            yield from ((section, name, entry.version) for name, entry in entries.items())


class _PnpmLock(_PnpmEntry):
    lockfile_version: float
    importers: dict[str, _PnpmEntry] = {}
    packages: dict[str, _PnpmEntry] = {}
    snapshots: dict[str, _PnpmEntry] = {}


def read(file: File) -> Lock:
    if not file.yaml:
        raise EmptyFile(file.path, "The file is empty.")
    # An earlier document locks pnpm itself.
    lock, document = Lock(file, "npm"), file.yaml[-1]
    parsed = document.parse(_PnpmLock)
    importers = parsed.importers or {".": parsed}
    section = "snapshots" if parsed.snapshots else "packages"
    snapshots = parsed.snapshots or parsed.packages
    projects = {
        path: lock.project(None, None, path, document.line_of(("importers", path))) for path in importers
    }
    packages = {key: lock.package(*_identity(key, parsed)) for key in snapshots}

    def find(folder: str, name: str, resolution: str) -> End | None:
        if resolution.startswith("link:"):
            return projects.get(posixpath.normpath(f"{folder}/{resolution.removeprefix('link:')}"))
        # An alias, or a package from elsewhere, resolves to a whole key.
        keys = (f"{name}@{resolution}", f"/{name}@{resolution}", f"/{name}/{resolution}", resolution)
        return next((packages[key] for key in keys if key in packages), None)

    holders = [
        *(
            (projects[path], one, path, ("importers", path) if parsed.importers else ())
            for path, one in importers.items()
        ),
        *((packages[key], one, ".", (section, key)) for key, one in snapshots.items()),
    ]
    for end, entry, folder, place in holders:
        for kind, name, resolution in entry.wanted():
            if target := find(folder, name, resolution):
                lock.need(
                    end, target, document.line_of((*place, kind, name)), development=kind == "devDependencies"
                )
    lock.keep_strays(list(projects.values()))
    return lock


def _identity(key: str, parsed: _PnpmLock) -> tuple[str, str | None]:
    """A package from git or a tarball has its address in the key, and its name and version beside it."""
    stated = parsed.packages.get(key) or parsed.packages.get(key.partition("(")[0]) or _PnpmEntry()
    match = (_SINCE_6 if parsed.lockfile_version >= 6 else _UNTIL_5).fullmatch(key)
    name, version = (match["name"], match["version"]) if match else (key, None)
    return stated.name or name, stated.version or version


FORMATS = (lock_format("pnpm-lock", r"(?m)^lockfileVersion:", read),)
