"""uv.lock."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from pydantic import Field

from hopline.core.batches import End
from hopline.sources.file import File
from hopline.sources.packages.lock_file import DEVELOPMENT_EXTRAS, Lock, TomlLock, lock_format
from hopline.sources.shapes import Name, Shape


class _UvDependency(Shape):
    """It has a version and a source only where its name is locked more than once."""

    name: Name
    version: str | None = None
    source: dict[str, Any] = {}
    extra: list[str] = []


class _UvPackage(_UvDependency):
    dependencies: list[_UvDependency] = []
    extras: dict[str, list[_UvDependency]] = Field({}, alias="optional-dependencies")
    groups: dict[str, list[_UvDependency]] = Field({}, alias="dev-dependencies")

    @property
    def folder(self) -> str | None:
        """Where it is, if it is one of the workspace's own."""
        return next(
            (str(self.source[key]) for key in ("editable", "virtual", "directory") if key in self.source),
            None,
        )


class _UvManifest(Shape):
    """A workspace's top may have groups without being a project."""

    groups: dict[str, list[_UvDependency]] = Field({}, alias="dependency-groups")


class _UvLock(Shape):
    version: int = Field(le=1)
    package: list[_UvPackage] = []
    manifest: _UvManifest = _UvManifest()


def read(file: File) -> Lock:
    lock, toml = Lock(file, "pypi"), TomlLock.of(file)
    parsed = toml.document.parse(_UvLock)
    packages = parsed.package
    ends = [
        lock.project(one.name, one.version, one.folder, toml.line_of(at))
        if one.folder
        else lock.package(one.name, one.version)
        for at, one in enumerate(packages)
    ]
    by_name: dict[str, list[int]] = defaultdict(list)
    for at, one in enumerate(packages):
        by_name[one.name].append(at)

    def meant(wanted: _UvDependency) -> Iterator[int]:
        for at in by_name[wanted.name]:
            if wanted.version in (None, packages[at].version) and wanted.source in ({}, packages[at].source):
                yield at

    roots = [end for end, one in zip(ends, packages, strict=True) if one.folder]
    for at, one in enumerate(packages):
        for wanted, via, is_development in _needs(one):
            for other in meant(wanted):
                lock.need(
                    ends[at], ends[other], toml.line_of(at, wanted.name), development=is_development, via=via
                )
    if parsed.manifest.groups or not roots:
        top: End = lock.project(None, None, ".", 1)
        roots.insert(0, top)
        for group, members in parsed.manifest.groups.items():
            for other in (at for wanted in members for at in meant(_UvDependency(name=wanted.name))):
                lock.need(top, ends[other], toml.line_of(other), development=True, via=f"group {group}")
    lock.keep_strays(roots)
    return lock


def _needs(package: _UvPackage) -> Iterator[tuple[_UvDependency, str | None, bool]]:
    """Each dependency, what brings it in, and whether that is for development. Only the extras in use are locked."""
    yield from ((wanted, None, False) for wanted in package.dependencies)
    for extra, members in package.extras.items():
        is_development = bool(package.folder) and extra in DEVELOPMENT_EXTRAS
        yield from ((wanted, f"extra {extra}", is_development) for wanted in members)
    for group, members in package.groups.items():
        yield from ((wanted, f"group {group}", True) for wanted in members)


FORMATS = (lock_format("uv-lock", "uv.lock", r"(?m)^requires-python = ", read, suffixes=(".lock",)),)
