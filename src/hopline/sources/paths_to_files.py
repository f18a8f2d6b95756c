"""Turns the paths that a user gives into files."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hopline.core.errors import FileError
from hopline.sources.file import STRANGER, File, Load

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

STORE_MARKER = "hopline-store.json"

_NEVER_SOURCES = frozenset({"node_modules", "__pycache__", "site-packages", "__MACOSX"})
_DATA_SUFFIXES = frozenset(
    {"", ".yaml", ".yml", ".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".psv", ".tab", ".txt", ".dat"}
    | {".graphml", ".xml", ".parquet", ".pq", ".log", ".gitlog", ".spdx", ".cdx", ".otlp"}
)

Ignores = Sequence[tuple[Path, "GitIgnoreSpec"]]


def find_files(paths: Sequence[Path], load: Load) -> list[File]:
    """Each file once, in the order given. A repository's history counts as the file `.git`."""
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
        excluded = [(path, _spec(load.options.exclude))] if load.options.exclude else []
        yield from _walk(path, path, (), excluded, load)
        if (path / ".git").exists() and load.options.git.history:
            yield File(path / ".git", load, path, named=False)


def _walk(folder: Path, root: Path, ignores: Ignores, excluded: Ignores, load: Load) -> Iterator[File]:
    ignores = [*ignores, *_ignores_in(folder)]
    try:
        entries = sorted(folder.iterdir())
    except OSError as error:
        raise FileError(folder, f"It can't be read: {error.strerror}.") from None
    for entry in entries:
        if entry.name.startswith(".") or entry.name in _NEVER_SOURCES or _is_ignored(entry, ignores):
            continue
        file = File(entry, load, root, named=False)
        if _is_ignored(entry, excluded):
            file.skip("excluded in the configuration")
            load.reading.emptied.update(
                name for name in load.stored.formats if (load.base / name).is_relative_to(entry)
            )
            continue
        if entry.is_symlink():
            target = file.beside(entry.name)
            if target is None or not target.exists:
                file.skip("a link that leads to no file in the folder")
                continue
            file = target
        if entry.is_dir():
            if not (entry / STORE_MARKER).exists():
                yield from _walk(entry, root, ignores, excluded, load)
        elif entry.is_file() and file.suffix in _DATA_SUFFIXES | load.suffixes:
            yield file
        else:
            file.skip(STRANGER)


def _ignores_in(folder: Path) -> Ignores:
    path = folder / ".gitignore"
    if path.is_symlink() or not path.is_file():
        return ()
    return [(folder, _spec(path.read_text("utf-8-sig", errors="replace").splitlines()))]


def _spec(lines: Iterable[str]) -> GitIgnoreSpec:
    from pathspec import GitIgnoreSpec

    patterns: list[Any] = []
    for line in lines:
        try:
            patterns += GitIgnoreSpec.from_lines([line]).patterns
        except ValueError:
            continue  # Git also passes over a pattern that it can't read.
    return GitIgnoreSpec(patterns)


def _is_ignored(entry: Path, ignores: Ignores) -> bool:
    """The nearest .gitignore that has a matching pattern decides."""
    for folder, spec in reversed(ignores):
        verdict = spec.check_file(entry.relative_to(folder).as_posix() + "/" * entry.is_dir()).include
        if verdict is not None:
            return verdict
    return False
