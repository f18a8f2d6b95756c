"""npm's package-lock.json, of versions 1 to 3."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from typing import Any

from pydantic import Field

from hopline.core.batches import End
from hopline.files.documents import Document
from hopline.sources.discovery.ownership import upwards
from hopline.sources.file import EmptyFile, File
from hopline.sources.packages.lock_file import Lock, lock_format
from hopline.sources.shapes import Incidental, Shape

_INSTALLED = "node_modules/"


class _NpmEntry(Shape):
    """A folder of the installed tree, or a package.json."""

    name: str | None = None
    version: str | None = None
    resolved: Incidental[str] = ""
    link: bool = False
    dev: bool = False
    extraneous: bool = False
    dependencies: dict[str, Any] = {}
    optional_dependencies: dict[str, Any] = {}
    peer_dependencies: dict[str, Any] = {}
    dev_dependencies: dict[str, Any] = {}

    def wanted(self) -> Iterator[tuple[str, str]]:
        """Each name that it asks for, with the section that has it."""
        yield from (("dependencies", name) for name in self.dependencies)
        yield from (("optionalDependencies", name) for name in self.optional_dependencies)
        peers = (name for name in self.peer_dependencies if name not in self.dev_dependencies)
        yield from (("peerDependencies", name) for name in peers)
        yield from (("devDependencies", name) for name in self.dev_dependencies)


class _NestedEntry(Shape):
    """Version 1 nests what later versions list by path."""

    version: str = ""
    dev: bool = False
    requires: Incidental[dict[str, Any]] = {}
    dependencies: dict[str, _NestedEntry] = {}


class _NpmLock(_NestedEntry):
    name: str | None = None
    packages: dict[str, _NpmEntry] | None = None
    lockfile_version: int = Field(1, le=3)


def read(file: File) -> Lock:
    lock, document = Lock(file, "npm"), json_in(file)
    parsed = document.parse(_NpmLock)
    places: dict[str, tuple[str, ...]] = {}
    entries = parsed.packages or _by_path(parsed, lock, places)

    def line_of(path: str, section: str = "", name: str = "") -> int:
        if parsed.packages:
            return document.line_of(("packages", path, section, name))
        return document.line_of((*places[path], "requires", name) if path else ("dependencies", name))

    ends: dict[str, End] = {}
    shipped: set[End] = set()
    for path, entry in entries.items():
        if entry.link or entry.extraneous:
            continue
        if _INSTALLED in path:
            ends[path] = lock.package(entry.name or path.rpartition(_INSTALLED)[2], entry.version)
            (lock.for_development if entry.dev else shipped).add(ends[path])
        else:
            name = entry.name or (None if path else parsed.name)
            ends[path] = lock.project(name, entry.version, path or ".", line_of(path))
    lock.for_development -= shipped
    for path, end in ends.items():
        for section, name in entries[path].wanted():
            if (found := _installed(entries, path, name)) in ends:
                line = line_of(path, section, name)
                lock.need(end, ends[found], line, development=section == "devDependencies")
    lock.keep_strays([end for path, end in ends.items() if _INSTALLED not in path])
    return lock


def json_in(file: File) -> Document:
    file.syntax = "json"
    if (document := next(file.documents(), None)) is None:
        raise EmptyFile(file.path, "The file is empty.")
    return document


def _installed(entries: dict[str, _NpmEntry], start: str, name: str) -> str:
    """Where Node finds a name: in the nearest node_modules at or above the folder that asks for it."""
    for folder in upwards(start):
        path = posixpath.normpath(f"{folder}/{_INSTALLED}{name}")
        if entry := entries.get(path):
            return entry.resolved if entry.link else path
    return "?"


def _by_path(parsed: _NpmLock, lock: Lock, places: dict[str, tuple[str, ...]]) -> dict[str, _NpmEntry]:
    manifest = lock.manifest("package.json")
    entries = {"": json_in(manifest).parse(_NpmEntry) if manifest else _NpmEntry(version=parsed.version)}

    def add(holder: _NestedEntry, folder: str, place: tuple[str, ...]) -> None:
        for alias, entry in holder.dependencies.items():
            path, name, version = f"{folder}{_INSTALLED}{alias}", alias, entry.version
            if version.startswith("npm:"):
                name, _, version = version.removeprefix("npm:").rpartition("@")
            entries[path] = _NpmEntry(name=name, version=version, dev=entry.dev, dependencies=entry.requires)
            places[path] = (*place, "dependencies", alias)
            add(entry, f"{path}/", places[path])

    add(parsed, "", ())
    return entries


# Bun's lock file has the same key, and its workspaces next.
FORMATS = (lock_format("package-lock", r'(?s)\A(?!.{0,80}"workspaces").*"lockfileVersion"\s*:', read),)
