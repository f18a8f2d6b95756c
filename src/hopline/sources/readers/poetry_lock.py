"""poetry.lock. Only the pyproject.toml beside it says which dependencies are direct."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Annotated, Any, NamedTuple

from pydantic import Field

from hopline.core.batches import End
from hopline.core.errors import Refusal
from hopline.sources.file import File
from hopline.sources.packages.lock_file import DEVELOPMENT_EXTRAS, Lock, TomlLock, lock_format, toml_in
from hopline.sources.packages.package_urls import python_name
from hopline.sources.shapes import Name, Several, Shape, short_for

_MAIN = "main"
_REQUIREMENT = re.compile(r"\s*(?P<name>[\w.-]+)\s*(\[(?P<extras>[^\]]*)\])?\s*\(?(?P<version>[^;@)]*)")


class _Constraint(Shape):
    version: str = "*"
    optional: bool = False
    extras: list[str] = []


_Constraints = dict[str, Several[Annotated[_Constraint, short_for("version")]]]


class _PoetryPackage(Shape):
    name: Name
    version: str
    category: str = _MAIN
    groups: list[str] = [_MAIN]
    dependencies: _Constraints = {}
    extras: dict[str, list[str]] = {}


class _PoetryLock(Shape):
    package: list[_PoetryPackage] = []
    metadata: dict[str, Any]


class _PoetryTable(Shape):
    name: str | None = None
    version: str | None = None
    dependencies: _Constraints = {}
    dev_dependencies: _Constraints = Field({}, alias="dev-dependencies")
    group: dict[str, _PoetryTable] = {}


class _ProjectTable(Shape):
    name: str | None = None
    version: str | None = None
    dependencies: list[str] = []
    extras: dict[str, list[str]] = Field({}, alias="optional-dependencies")


class _ToolTable(Shape):
    poetry: _PoetryTable = _PoetryTable()


class _Pyproject(Shape):
    project: _ProjectTable = _ProjectTable()
    tool: _ToolTable = _ToolTable()
    groups: dict[str, list[Any]] = Field({}, alias="dependency-groups")


class _Wanted(NamedTuple):
    name: str
    constraint: _Constraint
    is_development: bool = False


def read(file: File) -> Lock:
    lock, toml = Lock(file, "pypi"), TomlLock.of(file)
    packages = toml.document.parse(_PoetryLock).package
    manifest = lock.manifest("pyproject.toml")
    stated = toml_in(manifest).parse(_Pyproject) if manifest else _Pyproject()
    project, poetry = stated.project, stated.tool.poetry
    root = lock.project(project.name or poetry.name, project.version or poetry.version, ".", 1)
    ends = [lock.package(one.name, one.version) for one in packages]
    by_name: dict[str, list[int]] = defaultdict(list)
    for at, one in enumerate(packages):
        by_name[python_name(one.name)].append(at)
        if one.category == "dev" or _MAIN not in one.groups:
            lock.for_development.add(ends[at])

    # A package needs an optional dependency only once something has asked for the extra that has it.
    waiting: list[tuple[End, int | None, _Wanted]] = [(root, None, wanted) for wanted in _direct(stated)]
    waiting += ((ends[at], at, wanted) for at, one in enumerate(packages) for wanted in _needs(one, None))
    extras_asked: set[tuple[int, str]] = set()
    for source, holder, wanted in waiting:
        for at in _fitting(by_name[python_name(wanted.name)], packages, wanted.constraint.version):
            line = toml.line_of(at) if holder is None else toml.line_of(holder, wanted.name)
            lock.need(source, ends[at], line, development=wanted.is_development)
            for extra in map(python_name, wanted.constraint.extras):
                if (at, extra) not in extras_asked:
                    extras_asked.add((at, extra))
                    waiting += ((ends[at], at, more) for more in _needs(packages[at], extra))
    lock.keep_strays([root])
    return lock


def _direct(stated: _Pyproject) -> Iterator[_Wanted]:
    poetry = stated.tool.poetry
    tables = [(poetry.dependencies, False), (poetry.dev_dependencies, True)]
    tables += ((group.dependencies, name != _MAIN) for name, group in poetry.group.items())
    for table, is_development in tables:
        yield from (_Wanted(name, one, is_development) for name, several in table.items() for one in several)
    lists = [(stated.project.dependencies, False), *((group, True) for group in stated.groups.values())]
    lists += ((members, extra in DEVELOPMENT_EXTRAS) for extra, members in stated.project.extras.items())
    for requirements, is_development in lists:
        for wanted in _parsed(requirements):
            yield wanted._replace(is_development=is_development)


def _parsed(requirements: list[Any]) -> Iterator[_Wanted]:
    for text in requirements:
        if isinstance(text, str) and (match := _REQUIREMENT.match(text)):
            extras = re.findall(r"[\w.-]+", match["extras"] or "")
            yield _Wanted(match["name"], _Constraint(version=match["version"].strip() or "*", extras=extras))


def _needs(package: _PoetryPackage, extra: str | None) -> Iterator[_Wanted]:
    """What it always needs, or what one of its extras adds."""
    members = [text for name, texts in package.extras.items() if python_name(name) == extra for text in texts]
    added = {python_name(wanted.name): wanted for wanted in _parsed(members)}
    # An extra may only gather others, as in `all = ["name[a,b]"]`.
    if itself := added.get(python_name(package.name)):
        yield itself
    for name, constraints in package.dependencies.items():
        for one in constraints:
            if python_name(name) in added if extra else not one.optional:
                yield _Wanted(name, one)


def _fitting(places: list[int], packages: list[_PoetryPackage], constraint: str) -> list[int]:
    """A name is locked more than once where platforms need different versions."""
    if len(places) < 2:
        return places
    from hopline.sources.packages.version_ranges import Versions

    try:
        return [at for at in places if Versions(constraint).holds(packages[at].version, "pypi")] or places
    except Refusal:
        return places


FORMATS = (lock_format("poetry-lock", r"@generated by Poetry", read, suffixes=(".lock",)),)
