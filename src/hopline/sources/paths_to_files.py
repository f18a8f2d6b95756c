"""Turns the paths that a user gives into files."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hopline.core.errors import FileError
from hopline.files.git import tracked_files
from hopline.sources.discovery.ownership import upwards
from hopline.sources.file import STRANGER, File, Load

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

STORE_MARKER = "hopline-store.json"
WHOLE_FOLDER = "/**"
"""Ends the name of a folder's own source."""

_NEVER_SOURCES = frozenset({"node_modules", "__pycache__", "site-packages", "__MACOSX"})
_DATA_SUFFIXES = frozenset(
    {"", ".yaml", ".yml", ".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".psv", ".tab", ".txt", ".dat"}
    | {".graphml", ".xml", ".parquet", ".pq", ".log", ".gitlog", ".spdx", ".cdx", ".otlp"}
)
_MARKS_A_REPOSITORY = re.compile(
    r"Dockerfile|pom\.xml|package\.json|go\.mod|pyproject\.toml|build\.gradle|.*\.csproj"
)
_TESTS_OR_VENDORED = re.compile(
    r"(__)?tests?(__)?|test-?data|e2e|cypress|(__)?(fixtures|mocks)(__)?|vendor|third[-_]party|bower_components|venv"
    r"|.*\.\w*Tests?|_?(unit|integration|e2e|acceptance)[-_]?[tT]ests?"
)
_COMPOSE_FOR_TESTS = re.compile(r"(docker-)?compose[._-](.*[._-])?(tests?|e2e|ci)([._-].*)?\.ya?ml")
_HIDDEN_CODEOWNERS = (".github/CODEOWNERS", ".gitlab/CODEOWNERS")

Ignores = Sequence[tuple[str, "GitIgnoreSpec"]]


@dataclass(eq=False)
class Folder(File):
    """A folder that was given. As a source it holds what no one file says, such as the edges found in code."""

    contents: list[str] = field(default_factory=list)
    """The absolute path of each file that discovery may read."""

    @cached_property
    def name(self) -> str:
        return self.load.name_of(self.path) + WHOLE_FOLDER


@contextmanager
def passing_over_faults(file: File) -> Iterator[None]:
    """A fault in a file deep in a repository is a warning. In any other file it stops the load."""
    try:
        yield
    except FileError as error:
        if not file.tolerant:
            raise
        file.give_up(error)


def find_files(paths: Sequence[Path], load: Load) -> list[File]:
    """Each file once, in the order given. A folder counts as a file too, and its history as the file `.git`."""
    found: dict[Path, File] = {}
    for given in paths:
        for file in _files_at(given, load):
            if file.named or file.path not in found:
                found[file.path] = file
    return list(found.values())


def _files_at(given: Path, load: Load) -> Iterator[File]:
    try:
        path = given.resolve(strict=True)
    except FileNotFoundError:
        raise FileError(given, "There is no such file or folder.") from None
    except (OSError, RuntimeError) as error:
        raise FileError(given, f"It can't be read: {getattr(error, 'strerror', error)}.") from None
    if path.is_file() or path.name == ".git":
        yield File(path, load, path.parent, named=True)
    elif not path.is_dir():
        raise FileError(given, "It is a pipe or a device. Save its content to a file first.")
    elif (path / STORE_MARKER).exists():
        raise FileError(given, "This is a Hopline store, not a source. To copy it, use hopline export.")
    else:
        yield from _files_in(path, load)
        if (path / ".git").exists() and load.options.git.history:
            yield File(path / ".git", load, path, named=False)


def _files_in(root: Path, load: Load) -> Iterator[File]:
    top = root.as_posix().rstrip("/")
    paths = _FolderWalk(root, load).files()
    is_repository = (root / ".git").exists() or any(
        _MARKS_A_REPOSITORY.match(path.rpartition("/")[2]) for path in paths
    )
    folder = Folder(root, load, root, named=False)
    # Reading a folder replaces all that was discovered in it, even with nothing.
    load.reading.emptied.update(
        name
        for name in load.stored.formats
        if name.endswith(WHOLE_FOLDER) and (load.base / name).is_relative_to(root)
    )
    for path in paths:
        *folders, name = path[len(top) + 1 :].split("/")
        if _is_test_or_vendored(folders) or (is_repository and _COMPOSE_FOR_TESTS.fullmatch(name)):
            if is_repository:
                load.reading.emptied.add(load.name_of(Path(path)))
                continue
        else:
            folder.contents.append(path)
        suffix = os.path.splitext(name.lower().removesuffix(".gz"))[1]  # noqa: PTH122
        is_data = not name.startswith(".") and (suffix in _DATA_SUFFIXES or suffix in load.suffixes)
        if is_data or not (is_repository or name.startswith(".")):
            file = File(Path(path), load, root, named=False, tolerant=is_repository and bool(folders))
            if is_data:
                yield file
            else:
                file.skip(STRANGER)
    hidden = (folder.beside(root / name) for name in _HIDDEN_CODEOWNERS)
    folder.contents += (
        f"{top}/{name}" for name, file in zip(_HIDDEN_CODEOWNERS, hidden, strict=True) if file and file.exists
    )
    yield folder


def _is_test_or_vendored(folders: list[str]) -> bool:
    # Below Java's `src/main`, folders are the parts of a package's name.
    above_packages = folders[: folders.index("main")] if "main" in folders else folders
    is_integration_test = ("src", "it") in pairwise(above_packages)
    return is_integration_test or any(map(_TESTS_OR_VENDORED.fullmatch, above_packages))


class _FolderWalk:
    """Finds the files of a folder, and notes its links in the load's reading."""

    def __init__(self, root: Path, load: Load) -> None:
        self._root, self._top, self._load = root, root.as_posix().rstrip("/"), load
        self._excluded = [(self._top, _spec(load.options.exclude))] if load.options.exclude else []
        self._links: list[tuple[File, File | None]] = []

    @cached_property
    def _tracked(self) -> set[str]:
        """The files that git tracks, and their folders. A .gitignore doesn't apply to those."""
        return {f"{self._top}/{path}" for file in tracked_files(self._root) for path in upwards(file)}

    def files(self) -> list[str]:
        """The path of each. That of a link is the path of the file that it leads to."""
        paths = list(self._files_below(self._top, ()))
        walked = {one for path in paths for one in upwards(path)} if self._links else set()
        for link, target in self._links:
            # A linked folder is walked where it lies, unless it is passed over there. One above its link is a loop.
            if target and target.path.as_posix() in walked and not link.path.is_relative_to(target.path):
                self._load.reading.links.setdefault(target.path.as_posix(), []).append(link.path.as_posix())
            else:
                link.skip("a link that leads to no file in the folder")
        return paths

    def _files_below(self, folder: str, ignores: Ignores, *, is_ignored: bool = False) -> Iterator[str]:
        load, entries = self._load, self._entries(folder)
        if any(entry.name == STORE_MARKER for entry in entries):
            return
        ignores = [*ignores, *_ignores_in(folder, entries)]
        for entry in entries:
            path, is_folder = f"{folder}/{entry.name}", entry.is_dir()
            is_hidden = entry.name.startswith(".") and (is_folder or not entry.name.startswith(".env"))
            if is_hidden or entry.name in _NEVER_SOURCES:
                continue
            is_listed = is_ignored or _is_ignored(path, is_folder, ignores)
            if is_listed and path not in self._tracked:
                continue
            if _is_ignored(path, is_folder, self._excluded):
                self._file(path).skip("excluded in the configuration")
                load.reading.emptied.update(
                    name for name in load.stored.formats if (load.base / name).is_relative_to(path)
                )
            elif entry.is_symlink():
                link = self._file(path)
                self._links.append((link, target := link.beside(entry.name)))
                if target and target.exists:
                    yield target.path.as_posix()
            elif is_folder:
                yield from self._files_below(path, ignores, is_ignored=is_listed)
            elif entry.is_file():
                yield path

    def _entries(self, folder: str) -> list[os.DirEntry[str]]:
        try:
            return sorted(os.scandir(folder or "/"), key=lambda entry: entry.name)
        except OSError as error:
            # Such as a database's volume, which belongs to another user.
            if Path(folder) != self._root and (self._root / ".git").exists():
                self._file(folder).skip(f"a folder that can't be read: {error.strerror}")
                return []
            raise FileError(Path(folder), f"It can't be read: {error.strerror}.") from None

    def _file(self, path: str) -> File:
        return File(Path(path), self._load, self._root, named=False)


def _ignores_in(folder: str, entries: list[os.DirEntry[str]]) -> Ignores:
    if not any(entry.name == ".gitignore" and entry.is_file(follow_symlinks=False) for entry in entries):
        return ()
    return [(folder, _spec(Path(folder, ".gitignore").read_text("utf-8-sig", errors="replace").splitlines()))]


def _spec(lines: Iterable[str]) -> GitIgnoreSpec:
    from pathspec import GitIgnoreSpec

    patterns: list[Any] = []
    for line in lines:
        try:
            patterns += GitIgnoreSpec.from_lines([line]).patterns
        except ValueError:
            continue  # Git also passes over a pattern that it can't read.
    return GitIgnoreSpec(patterns)


def _is_ignored(path: str, is_folder: bool, ignores: Ignores) -> bool:
    """The nearest .gitignore that has a matching pattern decides."""
    for folder, spec in reversed(ignores):
        verdict = spec.check_file(path[len(folder) + 1 :] + "/" * is_folder).include
        if verdict is not None:
            return verdict
    return False
