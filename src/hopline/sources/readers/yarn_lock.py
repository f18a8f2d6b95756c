"""yarn.lock, of Yarn 1 and of later versions. Only each package.json says what is for development."""

from __future__ import annotations

import json
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import BeforeValidator, RootModel

from hopline.core.batches import End
from hopline.files.documents import Document
from hopline.files.yaml import parse_text
from hopline.sources.file import EmptyFile, File
from hopline.sources.packages.lock_file import Lock, lock_format
from hopline.sources.readers.npm_lock import json_in
from hopline.sources.shapes import Incidental, Shape

_WORKSPACE = "@workspace:"
_NAME = re.compile(r"(?:@?[^@]+@npm:(?=@?[^@]+@))?(@?[^@]*)")
"""The package in `name@range`, or in the alias `other@npm:name@range`."""
_CLASSIC_FIELD = re.compile(r'( +(?:"[^"]*"|[^\s":]+)) (.*)')


class _YarnEntry(Shape):
    """What an entry of the lock file and a package.json both have."""

    version: str | None = None
    dependencies: dict[str, str] = {}
    optional_dependencies: dict[str, str] = {}


class _Locked(_YarnEntry):
    resolution: str = ""


def _patterns(value: Any) -> Any:
    return value.get("packages", []) if isinstance(value, dict) else value


class _YarnProject(_YarnEntry):
    name: str | None = None
    dev_dependencies: dict[str, str] = {}
    workspaces: Incidental[Annotated[list[str], BeforeValidator(_patterns)]] = []


def read(file: File) -> Lock:
    lock, document = Lock(file, "npm"), _document_in(file)
    entries = document.parse(RootModel[dict[str, _Locked]]).root
    is_classic = entries.pop("__metadata", None) is None
    members = {one.resolution.partition(_WORKSPACE)[2]: key for key, one in entries.items()}
    members.pop("", None)
    manifests = dict(_classic_projects(lock)) if is_classic else {one: _project(lock, one) for one in members}
    index = _YarnIndex(lock)
    projects = {}
    for folder, manifest in manifests.items():
        name = manifest.name or (_name_in(members[folder]) if folder in members else None)
        line = document.line_of((members.get(folder, ""),))
        projects[folder] = index.members[name] = lock.project(name, manifest.version, folder, line)
    packages = {}
    for key, entry in entries.items():
        if _WORKSPACE not in entry.resolution:
            packages[key] = lock.package(_name_in(entry.resolution or key), entry.version)
            index.add(key, packages[key], document.line_of((key,)))

    for key, end in packages.items():
        for section, name, wanted in _wanted(entries[key]):
            index.need(end, name, wanted, document.line_of((key, section, name)))
    for folder, manifest in manifests.items():
        shipped = {*manifest.dependencies, *manifest.optional_dependencies}
        # Later versions list a member's dependencies, but not which are for development.
        listed = entries[members[folder]] if folder in members else manifest
        for section, name, wanted in _wanted(listed):
            at = document.line_of((members[folder], section, name)) if folder in members else None
            is_for_development = name in manifest.dev_dependencies and name not in shipped
            index.need(projects[folder], name, wanted, at, development=is_for_development)
    lock.keep_strays(list(projects.values()))
    return lock


class _YarnIndex:
    """What each `name@range` is locked to."""

    def __init__(self, lock: Lock) -> None:
        self.members: dict[str | None, End] = {}
        self._lock = lock
        self._by_name: dict[str, dict[str, tuple[End, int]]] = defaultdict(dict)

    def add(self, key: str, package: End, line: int) -> None:
        for descriptor in key.split(", "):
            name, _, wanted = descriptor[1:].partition("@")
            self._by_name[descriptor[:1] + name][wanted.removeprefix("npm:")] = package, line

    def need(self, source: End, name: str, wanted: str, line: int | None, development: bool = False) -> None:
        """With no `line`, it cites the entry that is needed."""
        locked = self._by_name[name]
        found = locked.get(wanted.removeprefix("npm:"))
        if not found and name in self.members:
            found = self.members[name], 1
        elif not found and len({package for package, _ in locked.values()}) == 1:
            found = next(iter(locked.values()))  # `resolutions` replaced the range.
        if found:
            self._lock.need(source, found[0], line or found[1], development=development)


def _wanted(entry: _YarnEntry) -> Iterator[tuple[str, str, str]]:
    """The section, name and range of each dependency."""
    sections = {"dependencies": entry.dependencies, "optionalDependencies": entry.optional_dependencies}
    if isinstance(entry, _YarnProject):
        sections["devDependencies"] = entry.dev_dependencies
    return ((section, name, wanted) for section, one in sections.items() for name, wanted in one.items())


def _name_in(descriptor: str) -> str:
    match = _NAME.match(descriptor.partition(", ")[0])
    return match[1] if match else descriptor


def _document_in(file: File) -> Document:
    documents = parse_text(file.path, "\n".join(map(_as_yaml, file.text.read().split("\n"))))
    if not documents:
        raise EmptyFile(file.path, "It locks no packages.")
    return documents[0]


def _as_yaml(line: str) -> str:
    """Yarn 1's lines are YAML's but for the colon after a field's name, and the quotes round each part of a key."""
    if line.endswith(":") and not line.startswith((" ", "#")):
        return json.dumps(line[:-1].replace('"', "")) + ":"
    field = _CLASSIC_FIELD.fullmatch(line)
    return f"{field[1]}: {field[2]}" if field else line


def _project(lock: Lock, folder: str) -> _YarnProject:
    manifest = lock.manifest(posixpath.join(folder, "package.json"))
    return json_in(manifest).parse(_YarnProject) if manifest else _YarnProject()


def _classic_projects(lock: Lock) -> Iterator[tuple[str, _YarnProject]]:
    """Yarn 1 doesn't lock a workspace's members, so the top package.json has to say where they are."""
    top, home = _project(lock, "."), lock.file.path.parent
    yield ".", top
    patterns = (one.strip("/") for one in top.workspaces if ".." not in one and one.strip("./"))
    # Python takes `**` only as a whole part of a path.
    found = (path for one in patterns for path in home.glob(re.sub(r"(?<=[^/])\*+|\*+(?=[^/*])", "*", one)))
    for path in sorted(set(found) - {home}):
        folder = path.relative_to(home)
        if "node_modules" not in folder.parts and (path / "package.json").is_file():
            yield folder.as_posix(), _project(lock, folder.as_posix())


FORMATS = (lock_format("yarn-lock", r"(?m)^# yarn lockfile v1|^__metadata:$", read, suffixes=(".lock",)),)
