"""Tells that files are as they were, without parsing them."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from importlib.metadata import entry_points
from pathlib import Path

from hopline.core.values import encode
from hopline.files.entry_points import CONVENTIONS, READERS
from hopline.sources.paths_to_files import STORE_MARKER

_NEVER_READ = frozenset({"node_modules", "__pycache__", "site-packages", ".venv"})
# Enough to show a new commit, without the index and objects that git rewrites as it pleases.
_OF_GIT = ("HEAD", "packed-refs", "refs", "shallow")


def state_of(paths: Iterable[Path], settings: object) -> str:
    """Changes with any file's size or times, with the settings, and with the code that would read them."""
    return _digest([_readers(), settings, [list(_states(path)) for path in paths]])


def content_of(path: Path, settings: object) -> str:
    """The same by a file's bytes, for one that was fetched or saved anew."""
    with path.open("rb") as file:
        return _digest([_readers(), settings, hashlib.file_digest(file, "sha256").hexdigest()])


@cache
def _readers() -> str:
    """An upgrade may correct a reader without changing the version's number, so this goes by the files."""
    package = Path(__file__).parents[2]
    plugins = [
        each.dist for group in (READERS, CONVENTIONS) for each in entry_points(group=group) if each.dist
    ]
    code = [list(_states(package / part)) for part in ("sources", "files")]
    return _digest([code, sorted(f"{each.name} {each.version}" for each in plugins)])


def _states(path: Path) -> Iterator[str]:
    with suppress(OSError):  # What can't be looked at can't be read either, and the load will say so.
        if not path.is_dir():
            status = path.stat()
            # The change time catches an edit that put the modification time back.
            yield f"{path} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
        elif not (path.is_symlink() or path.name in _NEVER_READ or (path / STORE_MARKER).exists()):
            for name in _OF_GIT if path.name == ".git" else sorted(os.listdir(path)):  # noqa: PTH208
                yield from _states(path / name)


def _digest(value: object) -> str:
    return hashlib.sha256(encode(value).encode(errors="backslashreplace")).hexdigest()[:24]
