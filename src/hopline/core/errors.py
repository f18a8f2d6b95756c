"""Errors, sorted by who must act.

A `HoplineError` is for the person running Hopline: it is raised in Python and is exit status 2 on the
command line. A `Refusal` is for whoever asked, often a model: it becomes the outcome of a result.
"""

from __future__ import annotations

from collections.abc import Iterable
from difflib import get_close_matches
from os import PathLike


class HoplineError(Exception):
    """Bad usage, a bad file, or an engine that can't be reached. Its message names the cause.

    An unknown name or a bad argument in a call is not an error: it is the result's `outcome`.

    Example:
        >>> try:
        ...     graph.load("missing.csv")
        ... except hopline.HoplineError as error:
        ...     print(error)
        missing.csv: ...
    """


class FileError(HoplineError):
    """A source, pack or configuration file can't be used.

    Example:
        >>> from hopline.plugins import FileError
        >>> print(FileError("hosts.txt", "A host needs an address.", 3))
        hosts.txt, line 3: A host needs an address.
    """

    def __init__(self, path: str | PathLike[str], cause: str, line: int | None = None) -> None:
        super().__init__(path, cause, line)
        self.path, self.cause, self.line = str(path), cause, line

    def __str__(self) -> str:
        place = self.path if self.line is None else f"{self.path}, line {self.line}"
        return f"{place}: {self.cause}"


class EngineError(HoplineError):
    """The store or the server failed, or can't be reached."""


class NothingLoaded(HoplineError):
    """The graph was never written."""


class MissingExtra(HoplineError):
    """A feature needs packages that the default install leaves out."""

    def __init__(self, extra: str, feature: str) -> None:
        super().__init__(
            f"{feature} needs the {extra} extra. Install it with: pip install 'hopline[{extra}]'"
        )


class Refusal(Exception):
    """A call that won't run as asked. The message says what to do instead."""


class OutOfTime(Exception):
    """A call passed its deadline."""


def cure_for(error: ImportError) -> str:
    """What to do about a library that is missing, or whose native code won't load."""
    if "DLL load failed" in str(error):
        return "Install the Microsoft Visual C++ Redistributable, which Hopline's libraries need on Windows."
    return (
        "A library that Hopline needs is missing or damaged, or was built for another Python or processor. "
        "Install Hopline again, in a new virtual environment."
    )


def near_miss(given: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest of the known words. It is empty where none is near."""
    by_lower = {word.lower(): word for word in sorted(known)}
    near = get_close_matches(given.lower(), by_lower, n=3, cutoff=0.7)
    return f"Did you mean {' or '.join(by_lower[word] for word in near)}?" if near else ""


def did_you_mean(given: str, known: Iterable[str], most: int = 12) -> str:
    """The same, but where none is near it lists them."""
    by_lower = {word.lower(): word for word in sorted(known)}
    if offer := near_miss(given, by_lower.values()):
        return offer
    if not by_lower:
        return "There are none."
    more = f" and {len(by_lower) - most} more" if len(by_lower) > most else ""
    return f"Choose from: {', '.join(list(by_lower.values())[:most])}{more}."
