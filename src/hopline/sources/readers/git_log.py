"""Commits, from a repository or from the saved output of `git log`."""

from __future__ import annotations

import codecs
import os
import re
import subprocess
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from hopline.core.errors import FileError
from hopline.files.git import GIT
from hopline.files.text import composed
from hopline.files.times import parse_time
from hopline.sources.file import EmptyFile, NotASource

# A repository's own configuration can name programs for diffs and signatures. None may run.
_LOG = (
    *(*GIT, "-c", "core.quotePath=true", "log"),
    *("--no-ext-diff", "--no-textconv", "--no-show-signature", "--no-notes", "--no-color"),
    *("--decorate=short", "--no-abbrev-commit", "--no-merges", "--no-renames", "--root", "--encoding=UTF-8"),
    *("--pretty=fuller", "--date=iso-strict", "--use-mailmap", "--name-only"),
)
_SECONDS_ALLOWED = 600
_CHANGED_FILE = re.compile(
    r"(?:[A-Z]\d*|\d+\t\d+|-\t-|:\d{6} [^\t]+)\t(?P<tabbed>.+)| (?P<stat>\S.*?) +\| .*|(?P<bare>\S.*)"
)


@dataclass
class Commit:
    sha: str
    line: int
    is_cut_off: bool
    """Whether a shallow clone lacks its parents."""
    author: str = ""
    email: str = ""
    at: datetime | None = None
    summary: str = ""
    paths: list[str] = field(default_factory=list)


def run_git_log(git_folder: Path, most: int) -> list[str]:
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    environment |= {
        "GIT_NO_LAZY_FETCH": "1",
        "LC_ALL": "C",
        "GIT_CEILING_DIRECTORIES": str(git_folder.parents[1]),
    }
    try:
        done = subprocess.run(
            [*_LOG, f"--max-count={most}"],
            cwd=git_folder.parent,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_SECONDS_ALLOWED,
        )
    except FileNotFoundError:
        raise NotASource(
            git_folder, "Reading a repository's history needs git, which is not installed."
        ) from None
    except subprocess.TimeoutExpired:
        raise FileError(git_folder, "git log took too long. Lower sources.git.max_commits.") from None
    complaint = done.stderr.decode(errors="replace").partition("\n")[0].removeprefix("fatal: ")
    if "does not have any commits" in complaint:
        raise EmptyFile(git_folder, "The repository has no commits.")
    if done.returncode:
        raise NotASource(git_folder, f"git can't read its history: {complaint}.")
    return done.stdout.decode(errors="replace").split("\n")


def parse_log(path: Path, lines: Iterable[str]) -> Iterator[Commit]:
    """Git's default layout or `fuller`, with `--name-only`, `--name-status`, `--numstat` or `--stat`."""
    commit, in_header = None, False
    for number, line in enumerate((composed(line.rstrip()) for line in lines), 1):
        if match := re.match(r"commit ([0-9a-f]{7,64})\b", line):
            yield from filter(None, [commit])
            commit, in_header = Commit(match[1], number, "(grafted" in line), True
        elif commit is None or not line:
            in_header = False
        elif in_header:
            _add_header(commit, line, FileError(path, "This date is not understood. Use --date=iso.", number))
        elif line.startswith("    "):
            commit.summary = commit.summary or line.strip()
        elif match := _CHANGED_FILE.fullmatch(line):
            commit.paths += _paths(match["tabbed"] or match["stat"] or match["bare"])
    yield from filter(None, [commit])


def _add_header(commit: Commit, line: str, bad_date: FileError) -> None:
    name, _, value = (part.strip() for part in line.partition(":"))
    if name == "Author":
        commit.author, _, commit.email = (part.strip() for part in value.removesuffix(">").partition("<"))
    elif name in ("Date", "AuthorDate", "CommitDate"):
        # The commit date comes last and wins: it is nearer to when the change landed.
        moment = parse_time(value, "dmy")
        if not isinstance(moment, datetime) or moment.tzinfo is None:
            raise bad_date
        commit.at = moment


def _paths(text: str) -> list[str]:
    """One path, or both of a rename: `a<tab>b`, `a => b` or `src/{a => b}/main.py`."""
    if match := re.fullmatch(r"(.*)\{(.*) => (.*)\}(.*)", text):
        return [(match[1] + middle + match[4]).replace("//", "/") for middle in (match[2], match[3])]
    return [_unquoted(path) for path in re.split(r"\t| => ", text)]


def _unquoted(path: str) -> str:
    if not (path.startswith('"') and path.endswith('"') and path.isascii()):
        return path
    return (
        codecs.decode(path[1:-1], "unicode_escape", "replace")
        .encode("latin-1", "replace")
        .decode(errors="replace")
    )
