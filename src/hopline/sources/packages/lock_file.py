"""What the readers of lock files share."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from hopline.core.batches import End, Node, Source
from hopline.files.documents import Document
from hopline.sources.file import EmptyFile, File
from hopline.sources.format import Format
from hopline.sources.packages.after_load import bill_format
from hopline.sources.packages.bill import LOCK_FILES, Bill, folder_of, source_of
from hopline.sources.packages.package_urls import package_url
from hopline.sources.vocabulary import PACKAGE, present

DEVELOPMENT_EXTRAS = frozenset(
    {"dev", "develop", "test", "tests", "testing", "lint", "typing", "doc", "docs"}
)
"""The extras in which Python's projects listed their tools before there were groups."""


class Lock(Bill):
    def __init__(self, file: File, ecosystem: str) -> None:
        super().__init__(file)
        self.files = [file.name]
        """The lock file, and the manifests that were looked for beside it."""
        self._ecosystem = ecosystem
        self._packages: dict[tuple[str, str | None], End] = {}

    def package(self, name: str, version: str | None) -> End:
        if (name, version) not in self._packages:
            key = package_url(self._ecosystem, name, version)
            self._packages[name, version] = self.add(Node(PACKAGE, key, name, present(version=version)))
        return self._packages[name, version]

    def project(
        self, name: str | None, version: str | None, below: str, line: int | None, covers: str | None = None
    ) -> End:
        """One of the file's own projects, in a folder `below` it. Its key is its place, as its name may be anyone's."""
        folder = folder_of(self.file, below)
        key = self.file.name if below == "." else f"{self.file.name}#{below}"
        name = name or (self.file.path.parent / below).resolve().name
        end = self.add(Node(PACKAGE, key, name, present(version=version, type="application")))
        names = list(dict.fromkeys([name, name.rpartition("/")[2]]))
        self.describe([end], line, folder=folder, is_locked=True, covers=covers, names=names)
        return end

    def manifest(self, path: str) -> File | None:
        """The file that says what a lock file leaves out, such as which dependencies are direct."""
        found = None if self.file.path in self.file.load.names else self.file.beside(path)
        if found:
            self.files.append(found.name)
        return found if found and found.exists else None

    def keep_strays(self, roots: list[End], line: int | None = None) -> None:
        """What is locked is installed, even where nothing is known to pull it in."""
        if roots:
            self.hang_from(roots[0], self.unreached(roots), line, needed=True)


def lock_format(name: str, sign: str, read: Callable[[File], Lock], **more: Any) -> Format:
    """`sign` is a pattern in its start by which it is known under another name, as from a pipe."""
    file_name = LOCK_FILES[name]

    def is_file(file: File) -> bool:
        is_renamed = file.named or file.suffix == "." + file_name.rpartition(".")[2]
        return file.known_path.name.lower() == file_name.lower() or (
            is_renamed and bool(re.search(sign, file.head[:2_000]))
        )

    def read_source(file: File) -> Source:
        if not (file.named or file.options.lock_files):
            raise EmptyFile(file.path, "lock_files is off")
        # A repository is worth loading even while one of its lock files is half merged.
        file.tolerant = not file.named
        lock = read(file)
        return source_of(file, [lock], files=lock.files)

    return bill_format(name, title=file_name, is_file=is_file, read=read_source, **more)


@dataclass(frozen=True)
class TomlLock:
    """A lock file that is a list of `[[package]]` tables."""

    document: Document
    text_lines: list[str]
    starts: list[int]

    @staticmethod
    def of(file: File) -> TomlLock:
        lines = file.text.read().split("\n")
        starts = [at for at, line in enumerate(lines) if line.strip() == "[[package]]"]
        return TomlLock(toml_in(file), lines, [*starts, len(lines)])

    def line_of(self, package: int, dependency: str | None = None) -> int | None:
        """Where a package's table starts, or where in it a dependency is first named."""
        if package + 1 >= len(self.starts):
            return None
        start, end = self.starts[package : package + 2]
        quoted = (f'"{dependency}"', f'"{dependency} ')
        for at in range(start + 2, end) if dependency else ():
            line = self.text_lines[at]
            if line.startswith(f"{dependency} = ") or any(spelling in line for spelling in quoted):
                return at + 1
        return start + 1


def toml_in(file: File) -> Document:
    import tomllib

    try:
        return Document(file.path, tomllib.loads(file.text.read()), 1)
    except tomllib.TOMLDecodeError as error:
        cause, _, place = str(error).partition(" (at ")
        line = re.match(r"line (\d+)", place)
        raise file.error(
            f"This is not valid TOML: {cause[:1].lower()}{cause[1:]}.", int(line[1]) if line else None
        ) from None
