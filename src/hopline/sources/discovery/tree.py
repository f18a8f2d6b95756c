"""The files of the folders being loaded. One that is broken or huge is passed over and counted."""

from __future__ import annotations

import posixpath
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path

from hopline.core.errors import FileError
from hopline.files.documents import Document
from hopline.files.text import MEGABYTE, roughly_decoded
from hopline.files.yaml import parse_text
from hopline.sources.discovery.ownership import is_inside, paths_by_link, upwards

LARGEST_SEARCHED = MEGABYTE


class Tree:
    """Only files that the walk of a folder gave can be read, so no reference leads outside it."""

    def __init__(
        self, roots: Iterable[str], paths: Iterable[str], links: Mapping[str, Sequence[str]]
    ) -> None:
        self._links = links
        self.roots = list(roots)
        self.paths = sorted(set(paths))
        self.passed_over: dict[str, str] = {}
        """Why each was."""
        self._known = set(self.paths)
        self._by_name: dict[str, list[str]] = defaultdict(list)
        self._documents: dict[str, list[Document]] = {}
        for path in self.paths:
            self._by_name[posixpath.basename(path)].append(path)

    def __contains__(self, path: str) -> bool:
        return path in self._known

    @cached_property
    def folders(self) -> set[str]:
        parents = {posixpath.dirname(path) for path in self.paths}
        return {folder for parent in parents for folder in upwards(parent) if self.root_of(folder)}

    def root_of(self, path: str) -> str | None:
        return next((root for root in self.roots if is_inside(path, root)), None)

    def paths_of(self, path: str) -> list[str]:
        """A file's own path, and those that symbolic links give it."""
        return [path, *paths_by_link(path, self._links)] if self._links else [path]

    def named(self, *patterns: str) -> list[str]:
        """The files whose names match any of the globs."""
        names = (name for name in self._by_name if any(fnmatchcase(name, one) for one in patterns))
        return sorted(path for name in names for path in self._by_name[name])

    def under(self, folder: str) -> list[str]:
        # "0" is the character after "/".
        return self.paths[bisect_left(self.paths, f"{folder}/") : bisect_left(self.paths, f"{folder}0")]

    def text(self, path: str) -> str:
        """A file's text, which is empty if the file is missing, binary or too large."""
        if path not in self._known:
            return ""
        try:
            with Path(path).open("rb") as stream:
                content = stream.read(LARGEST_SEARCHED + 1)
        except OSError as error:
            self.passed_over[path] = f"it can't be read: {error.strerror}"
            return ""
        if len(content) > LARGEST_SEARCHED:
            self.passed_over[path] = "it is over 1 MB"
            return ""
        text = roughly_decoded(content)
        return "" if "\0" in text else text.replace("\r\n", "\n")

    def documents(self, path: str, text: str | None = None) -> list[Document]:
        """A YAML or JSON file's documents, or those of `text` in its place."""
        if path not in self._documents:
            try:
                self._documents[path] = parse_text(Path(path), self.text(path) if text is None else text)
            except FileError as error:
                self.passed_over[path] = f"line {error.line} is not valid"
                self._documents[path] = []
        return self._documents[path]


def resolved(folder: str, reference: str) -> str:
    """The path that a file in the folder means by a relative one."""
    return posixpath.normpath(posixpath.join(folder, reference.replace("\\", "/")))


def matches_with_lines(pattern: re.Pattern[str], text: str) -> Iterator[tuple[re.Match[str], int]]:
    line, position = 1, 0
    for match in pattern.finditer(text):
        line += text.count("\n", position, match.start())
        position = match.start()
        yield match, line
