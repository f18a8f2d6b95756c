"""Runs git's read-only plumbing in a folder."""

from __future__ import annotations

import os
import subprocess
from pathlib import Path

# A repository's configuration can name a program that watches files, and a server to fetch from. Neither is used.
GIT = ("git", "-c", "protocol.allow=never", "-c", "core.fsmonitor=false", "--no-pager")
# In a git hook, these would point at another repository. Those that carry configuration stay.
_POINTING = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY")


def run_git(folder: Path, *arguments: str, given: str = "") -> subprocess.CompletedProcess[bytes]:
    """Raises `FileNotFoundError` where git is not installed."""
    environment = {name: value for name, value in os.environ.items() if name not in _POINTING}
    environment |= {"GIT_NO_LAZY_FETCH": "1", "GIT_OPTIONAL_LOCKS": "0", "LC_ALL": "C"}
    return subprocess.run(
        [*GIT, *arguments], cwd=folder, env=environment, input=os.fsencode(given), capture_output=True
    )


def tracked_files(folder: Path) -> list[str]:
    """Their paths from the folder. There are none outside a repository, or without git."""
    try:
        return os.fsdecode(run_git(folder, "ls-files", "-z").stdout).split("\0")[:-1]
    except FileNotFoundError:
        return []
