"""A copy of a repository outside it, which holds first the base and then the head.

Both are read from this one folder, so that what git doesn't track, and the folder's name, are the same for both.
"""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from hopline.risk.revisions import Entry, Repository

_STORE = ".hopline"
_NEVER_READ = frozenset(
    {
        ".png",
        ".jpg",
        ".jpeg",
        ".gif",
        ".webp",
        ".ico",
        ".svg",
        ".pdf",
        ".mp4",
        ".woff",
        ".woff2",
        ".ttf",
        ".eot",
    }
    | {".jar", ".war", ".dll", ".exe", ".so"}
)


class ChangedFile(NamedTuple):
    path: str
    existed: bool
    exists: bool


class ScratchCopy:
    def __init__(self, repository: Repository, scratch: Path, base: str) -> None:
        self._repository, self._base = repository, base
        name = (repository.folder / repository.way_up).resolve().name or "repository"
        self.top = scratch.resolve() / "copy" / name
        """Where the repository's top is. Only the owners and the rules are copied from above `folder`."""
        self.folder = self.top / repository.prefix
        self._replaced = scratch.resolve() / "replaced" / repository.prefix
        self._changed: set[str] = set()
        self.folder.mkdir(parents=True)
        wanted = [entry for entry in repository.entries(base) if _is_read(entry)]
        for entry, content in repository.contents(wanted):
            self._put(entry, content)

    def move_to(self, head: str | None) -> list[ChangedFile]:
        """Makes the copy that of the head commit, or with none of the working tree, and gives what changed."""
        pairs = self._repository.differences(self._base, head)
        if head:
            arriving = list(self._repository.contents([new for _, new in pairs if _is_read(new)]))
        else:
            pairs = [(old, new) for old, new in pairs if _STORE not in PurePosixPath(new.path).parts]
            on_disk = dict(self._from_working_tree([new for _, new in pairs if new.has_content]))
            pairs = self._really_changed(pairs, on_disk)
            arriving = [(new, on_disk[new]) for _, new in pairs if new in on_disk and _is_read(new)]
        self._changed = {old.path for old, _ in pairs}
        for old, _ in pairs:
            self._set_aside(old)
        for entry, content in arriving:
            self._put(entry, content)
        return [ChangedFile(old.path, old.has_content, new.has_content) for old, new in pairs]

    def after(self, path: str) -> Path:
        """Where the head's version of a file is. A link that leads out of the copy is no file."""
        file = _joined(self.folder, path)
        return (
            file
            if Path(os.path.realpath(file)).is_relative_to(self.top)
            else self._replaced / _STORE / file.name
        )

    def before(self, path: str) -> Path:
        """Where the base's version of a file is, once the copy has moved to the head."""
        return _joined(self._replaced, path) if path in self._changed else self.after(path)

    def _from_working_tree(self, entries: list[Entry]) -> Iterator[tuple[Entry, bytes]]:
        for entry in entries:
            path = self._repository.folder / entry.path
            if path.is_symlink() and entry.is_link:
                yield entry, os.fsencode(path.readlink())
            elif path.is_file() and not path.is_symlink():
                yield entry, path.read_bytes()

    def _really_changed(
        self, pairs: list[tuple[Entry, Entry]], on_disk: dict[Entry, bytes]
    ) -> list[tuple[Entry, Entry]]:
        """Git lists a file whose time has changed, and a checkout may have given it other line endings."""
        doubtful = {
            old: new for old, new in pairs if old.has_content and old.mode == new.mode and new in on_disk
        }
        converted = self._repository.converting_line_endings([old.path for old in doubtful])
        same = {
            old
            for old, content in self._repository.contents(list(doubtful))
            if _is_same(content, on_disk[doubtful[old]], is_converted=old.path in converted)
        }
        return [(old, new) for old, new in pairs if old not in same]

    def _place_of(self, entry: Entry) -> Path | None:
        """None where the path would lead out of the copy, or through a link."""
        path = _joined(self.folder, entry.path)
        parent = Path(os.path.realpath(path.parent))
        is_inside = parent == path.parent and parent.is_relative_to(self.top)
        return path if is_inside and not self.folder.is_relative_to(path) else None

    def _put(self, entry: Entry, content: bytes) -> None:
        if (path := self._place_of(entry)) is None or path.is_symlink():
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.is_dir():
            shutil.rmtree(path)  # A folder that the change emptied, and whose name is now a file's.
        if not entry.is_link:
            path.write_bytes(content)
        elif os.name == "posix" and content and b"\0" not in content:
            path.symlink_to(os.fsdecode(content))

    def _set_aside(self, entry: Entry) -> None:
        if not _is_read(entry) or (path := self._place_of(entry)) is None:
            return
        if path.is_symlink():
            path.unlink()
        elif path.is_file():
            kept = _joined(self._replaced, entry.path)
            kept.parent.mkdir(parents=True, exist_ok=True)
            path.rename(kept)
        # Git has no empty folders, and discovery might take one for a service's.
        for folder in path.parents:
            if folder == self.folder or not folder.is_dir() or any(folder.iterdir()):
                break
            folder.rmdir()


def _is_same(stored: bytes, on_disk: bytes, *, is_converted: bool) -> bool:
    return stored == on_disk or (is_converted and stored == on_disk.replace(b"\r\n", b"\n"))


def _joined(folder: Path, path: str) -> Path:
    return Path(os.path.normpath(folder / path))


def _is_read(entry: Entry) -> bool:
    # Git has already left out what it ignores. A .gitignore in the copy could only hide files that git tracks.
    path = PurePosixPath(entry.path)
    return entry.has_content and path.suffix.lower() not in _NEVER_READ and path.name != ".gitignore"
