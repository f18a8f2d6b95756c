"""uv.lock."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from pydantic import Field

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


class _Reason(NamedTuple):
    """Why a package needs another: always, for development, or for one of its extras."""

    wanted: _UvDependency
    is_development: bool = False
    extra: str | None = None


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
        reasons: dict[int, list[_Reason]] = defaultdict(list)
        for reason in _reasons(one):
            for other in meant(reason.wanted):
                reasons[other].append(reason)
        for other, several in reasons.items():
            shipped = [each for each in several if not each.is_development]
            extras = [each.extra for each in shipped]
            lock.need(
                ends[at],
                ends[other],
                toml.line_of(at, packages[other].name),
                development=not shipped,
                extras=sorted({extra for each in several for extra in each.wanted.extra}),
                with_extra=extras if all(extras) else None,
            )
    if parsed.manifest.groups or not roots:
        top = lock.project(None, None, ".", 1)
        roots.insert(0, top)
        for members in parsed.manifest.groups.values():
            for other in (at for wanted in members for at in meant(_UvDependency(name=wanted.name))):
                lock.need(top, ends[other], toml.line_of(other), development=True)
    lock.keep_strays(roots)
    return lock


def _reasons(package: _UvPackage) -> Iterator[_Reason]:
    yield from map(_Reason, package.dependencies)
    for extra, members in package.extras.items():
        is_development = bool(package.folder) and extra in DEVELOPMENT_EXTRAS
        yield from (_Reason(wanted, is_development, extra) for wanted in members)
    yield from (_Reason(wanted, True) for members in package.groups.values() for wanted in members)


FORMATS = (
    lock_format("uv-lock", r"\Aversion = \d+\s+(revision|requires-python) = ", read, suffixes=(".lock",)),
)
