"""What a load was given: files, folders, URLs and standard input, each as a path that can be read."""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from hopline.core.credentials import masked
from hopline.core.errors import HoplineError
from hopline.sources.download import download, is_url, without_login
from hopline.sources.file import source_name

STANDARD_INPUT = "-"


@dataclass(frozen=True)
class Input:
    path: Path
    """As it was given, or a temporary copy."""
    name: str
    """That of its source or, for a folder, what its sources' names start with."""
    address: str | None
    """How to read it again. None for standard input, and for a URL with a credential written into it."""
    is_copy: bool = False
    is_url: bool = False
    token_env: str | None = None

    def holds(self, source: str, base: Path) -> bool:
        """Whether the source of this name comes from it."""
        return source == self.name or (not self.is_copy and (base / source).is_relative_to(base / self.name))


@dataclass(frozen=True)
class Wanted:
    """One thing to load, before it is fetched."""

    given: str | os.PathLike[str]
    name: str | None = None
    token_env: str | None = None

    @property
    def is_url(self) -> bool:
        return isinstance(self.given, str) and is_url(self.given)

    @property
    def source(self) -> str | None:
        """The name of its source, unless it is a path."""
        if self.is_url:
            return self.name or masked(without_login(str(self.given)))
        return (self.name or "stdin") if self.given == STANDARD_INPUT else None


def wanted_from(
    paths: Sequence[str | os.PathLike[str]], name: str | None, token_env: str | None
) -> list[Wanted]:
    if odd := [path for path in paths if not isinstance(path, str | os.PathLike)]:
        raise HoplineError(f"A {type(odd[0]).__name__} is no path. Give each by itself, as in load(*paths).")
    wanted = [Wanted(path, name, token_env) for path in dict.fromkeys(paths)]
    if name is not None and (len(wanted) != 1 or wanted[0].source is None or not name.strip()):
        raise HoplineError("A name is for one URL, or for standard input. A file goes by its path.")
    if token_env is not None and not (token_env.isidentifier() and any(each.is_url for each in wanted)):
        raise HoplineError("A token is for a URL, and is given by the name of the variable that holds it.")
    return wanted


@contextmanager
def gathered(wanted: Sequence[Wanted], base: Path) -> Iterator[list[Input]]:
    with TemporaryDirectory(prefix="hopline-") as folder:
        # Each has a folder of its own, so that no reader takes one for a file beside another.
        yield [_input(each, Path(folder, str(number), "input"), base) for number, each in enumerate(wanted)]


def _input(wanted: Wanted, copy: Path, base: Path) -> Input:
    if (name := wanted.source) is None:
        path = Path(wanted.given)
        name = source_name(Path(os.path.realpath(path)), base)
        return Input(path, name, name)
    copy.parent.mkdir()
    if wanted.is_url:
        url = str(wanted.given)
        download(url, copy, name, wanted.token_env)
        return Input(
            copy,
            name,
            None if _holds_a_credential(url) else url,
            is_copy=True,
            is_url=True,
            token_env=wanted.token_env,
        )
    if sys.stdin is None or sys.stdin.isatty():
        raise HoplineError("'-' reads standard input, and nothing is piped to it.")
    with copy.open("wb") as file:
        shutil.copyfileobj(sys.stdin.buffer, file)
    return Input(copy, name, None, is_copy=True)


def _holds_a_credential(url: str) -> bool:
    return masked(without_login(url)) != url
