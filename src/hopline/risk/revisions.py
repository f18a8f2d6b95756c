"""Two revisions of a repository, from git. Only its read-only plumbing is run, so the repository stays as it is."""

from __future__ import annotations

import os
import posixpath
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from hopline.core.errors import HoplineError
from hopline.core.phrases import listed
from hopline.files.git import run_git
from hopline.sources.discovery.code_owners import CODEOWNERS_FILES
from hopline.sources.discovery.corrections import CONFIGURATION

_LINK_MODE, _SUBMODULE_MODE, _ABSENT_MODE = "120000", "160000", "000000"
_BLOBS_AT_ONCE = 500
_DEEPEN = "Run git fetch --unshallow. In GitHub Actions set fetch-depth: 0, and in GitLab GIT_DEPTH: 0."


class Entry(NamedTuple):
    """A file in one revision."""

    path: str
    mode: str
    blob: str

    @property
    def is_link(self) -> bool:
        return self.mode == _LINK_MODE

    @property
    def has_content(self) -> bool:
        return self.mode not in (_SUBMODULE_MODE, _ABSENT_MODE)


class Repository:
    """A folder of a git repository, with the owners and rules at its top. Every path is relative to that folder."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.expanduser().resolve()
        if not self.folder.is_dir():
            raise HoplineError(f"{folder} is not a folder. Give -g the folder of a git repository.")
        done = self._run("rev-parse", "--is-inside-work-tree", "--is-shallow-repository", "--show-prefix")
        if b"not a git repository" in done.stderr or done.stdout.startswith(b"false"):
            raise HoplineError(f"{self.folder} is not a git repository. Give -g the folder of a clone.")
        _, is_shallow, prefix = os.fsdecode(self._checked(done)).split("\n")[:3]
        self._is_shallow = is_shallow == "true"
        self.prefix = prefix
        """Where the folder lies in its repository. Empty at the top."""
        self.way_up = "../" * prefix.count("/")
        self._scope = ["--", ".", *(self.way_up + name for name in (*CODEOWNERS_FILES, CONFIGURATION))]

    def commit(self, ref: str) -> str:
        """The hash that a branch, tag or other revision stands for."""
        if found := self._commit(ref):
            return found
        if self._commit(f"origin/{ref}"):
            raise HoplineError(f"There is no '{ref}' in this clone, but there is origin/{ref}. Use that.")
        if self._is_shallow:
            raise HoplineError(f"There is no '{ref}' in this shallow clone. {_DEEPEN}")
        cure = "Check its spelling with git branch --all, or run git fetch."
        raise HoplineError(f"There is no branch, tag or commit '{ref}' in {self.folder}. {cure}")

    def _commit(self, ref: str) -> str:
        done = self._run("rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")
        found = done.stdout.decode().strip()
        # A range, or a ref that starts with ^, gives more than a hash.
        return found if not done.returncode and found.isalnum() else ""

    def merge_base(self, base: str, head: str) -> str:
        """Where the head left the base. What the base has gained since is no part of the change."""
        if found := self._run("merge-base", self.commit(base), self.commit(head)).stdout.decode().strip():
            return found
        if self._is_shallow:
            raise HoplineError(
                f"This shallow clone doesn't reach back to where {head} left {base}. {_DEEPEN}"
            )
        raise HoplineError(
            f"{base} and {head} share no history. Give --base the branch that the change is for."
        )

    def refuse_conflicts(self) -> None:
        """A file with an unresolved conflict holds both sides, and so is neither revision's."""
        if paths := {
            line.partition("\t")[2] for line in self._fields("ls-files", "-z", "--unmerged", *self._scope)
        }:
            cure = "Resolve it and run git add, or give --head a commit."
            raise HoplineError(f"There is an unresolved merge conflict in {listed(sorted(paths))}. {cure}")

    def converting_line_endings(self, paths: Sequence[str]) -> set[str]:
        """Of these files, those whose line endings git changes between a commit and the working tree."""
        setting = self._run("config", "core.autocrlf").stdout.strip().lower()
        is_automatic = setting not in (b"", b"false", b"no", b"off", b"0")
        given = "".join(f"{path}\0" for path in paths)
        fields = self._fields("check-attr", "-z", "--stdin", "text", "eol", given=given)
        return {
            path
            for path, text, eol in zip(paths, fields[2::6], fields[5::6], strict=True)
            if text != "unset" and (is_automatic or {text, eol} != {"unspecified"})
        }

    def entries(self, commit: str) -> list[Entry]:
        found = []
        for line in self._fields("ls-tree", "-r", "-z", "--full-name", commit, *self._scope):
            details, _, path = line.partition("\t")
            mode, _, blob = details.split()
            found.append(Entry(self._relative(path), mode, blob))
        return found

    def differences(self, base: str, head: str | None) -> list[tuple[Entry, Entry]]:
        """Each path that differs, before and after. With no head, each that may differ in the working tree."""
        command = ["diff-tree", "-r", base, head] if head else ["diff-index", base]
        fields = self._fields(*command, "-z", "--no-renames", "--ignore-submodules=dirty", *self._scope)
        found = {}
        for details, path in zip(fields[::2], map(self._relative, fields[1::2]), strict=True):
            old_mode, new_mode, old_blob, new_blob, _ = details.removeprefix(":").split()
            found[path] = Entry(path, old_mode, old_blob), Entry(path, new_mode, new_blob)
        for path in [] if head else self._listed("--others", "--exclude-standard"):
            absent = Entry(path, _ABSENT_MODE, "")
            found[path] = found.get(path, (absent,))[0], Entry(path, "100644", "")
        return [found[path] for path in sorted(found)]

    def contents(self, entries: Sequence[Entry]) -> Iterator[tuple[Entry, bytes]]:
        """Each file as it is stored. Unlike a checkout or an archive, this runs no filter and leaves nothing out."""
        for start in range(0, len(entries), _BLOBS_AT_ONCE):
            some = entries[start : start + _BLOBS_AT_ONCE]
            done = self._run("cat-file", "--batch", given="".join(f"{entry.blob}\n" for entry in some))
            at = 0
            for entry in some:
                header = done.stdout[at : done.stdout.find(b"\n", at)]
                if b" blob " not in header:
                    raise HoplineError(
                        f"This clone lacks the content of {entry.path}. Clone it with no --filter."
                    )
                first = at + len(header) + 1
                at = first + int(header.split()[2]) + 1
                yield entry, done.stdout[first : at - 1]

    def _listed(self, *options: str) -> list[str]:
        return list(
            map(self._relative, self._fields("ls-files", "-z", "--full-name", *options, *self._scope))
        )

    def _relative(self, from_the_top: str) -> str:
        if from_the_top.startswith(self.prefix):
            return from_the_top.removeprefix(self.prefix)
        return posixpath.relpath(f"/{from_the_top}", f"/{self.prefix}")

    def _fields(self, *arguments: str, given: str = "") -> list[str]:
        return os.fsdecode(self._checked(self._run(*arguments, given=given))).split("\0")[:-1]

    def _checked(self, done: subprocess.CompletedProcess[bytes]) -> bytes:
        if done.returncode:
            complaint = " ".join(done.stderr.decode(errors="replace").removeprefix("fatal: ").split())
            raise HoplineError(f"git can't read {self.folder}: {complaint}")
        return done.stdout

    def _run(self, *arguments: str, given: str = "") -> subprocess.CompletedProcess[bytes]:
        try:
            return run_git(self.folder, *arguments, given=given)
        except FileNotFoundError:
            raise HoplineError("hopline risk needs git, which is not installed.") from None
