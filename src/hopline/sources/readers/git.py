"""A repository's history: each change, the services that it touched, and who worked on which."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path

from hopline.core.batches import UNDECLARED, Edge, End, Node, Origin, Source
from hopline.core.errors import FileError
from hopline.core.phrases import counted
from hopline.sources.already_loaded import nodes_in
from hopline.sources.discovery.ownership import PathOwners
from hopline.sources.file import Fact, File, NotASource
from hopline.sources.readers.git_log import Commit, parse_log, run_git_log
from hopline.sources.vocabulary import (
    ALIASES,
    CHANGE,
    LIBRARY,
    PATHS,
    PERSON,
    SERVICE,
    TOUCHED,
    WORKED_ON,
    present,
    some,
)

_HOLD_SERVICES = frozenset(
    {
        "services",
        "service",
        "microservices",
        "apps",
        "src",
        "packages",
        "cmd",
        "components",
        "projects",
        "libs",
    }
)
_HOLD_NONE = frozenset({"docs", "doc", "test", "tests", "scripts", "examples", "vendor", "node_modules"})
_SHORT_SHA = 8


def read(file: File) -> Source:
    commits = _commits(file)
    if any(commit.is_cut_off for commit in commits):
        # Such a commit seems to add every file, which would make it a change to every service.
        fix = "git fetch --unshallow gets the rest"
        if not (commits := [commit for commit in commits if not commit.is_cut_off]):
            raise NotASource(file.path, f"It is a shallow clone, which doesn't show what was changed; {fix}.")
        file.warn(f"it is a shallow clone, and its oldest commit was left out; {fix}")
    owners = _Owners(file)
    touched = [(commit, owners.of(commit.paths)) for commit in commits]
    if not any(services for _, services in touched):
        how = (
            "Save it with git log --name-only"
            if file.path.name != ".git" and not any(commit.paths for commit in commits)
            else "Map its folders under sources.git.folders"
        )
        raise NotASource(file.path, f"No commit touches a service's folder. {how}.")
    if idle := sum(not services for _, services in touched):
        file.skip(f"{counted(idle, 'commit')} that touch no service's folder")
    if owners.guessed:
        file.assume(f"these folders are services: {some(sorted(owners.guessed), 8)}; if not, set git.folders")
    return file.source(
        _facts([pair for pair in touched if pair[1]], file.path.name != ".git"), commits=len(commits)
    )


def _commits(file: File) -> list[Commit]:
    most = file.options.git.max_commits
    if file.path.name == ".git":
        commits = list(parse_log(file.path, run_git_log(file.path, most + 1)))
        if len(commits) > most:
            file.warn(f"only the latest {counted(most, 'commit')} were read; raise git.max_commits for more")
        return commits[:most]
    with file.text.open() as lines:
        commits = list({commit.sha: commit for commit in parse_log(file.path, lines)}.values())
    for commit in commits:
        if commit.at is None or not (commit.author or commit.email):
            raise FileError(file.path, "This commit has no Author line or no Date line.", commit.line)
    return commits


class _Owners:
    """Says whose a file is: by the mapping, else by the units' paths, else by a folder that has a service's name."""

    def __init__(self, file: File) -> None:
        options, load = file.options, file.load
        mapping = {
            pattern.strip("/").removeprefix("./"): name for pattern, name in options.git.folders.items()
        }
        self._mapping = sorted(mapping.items(), key=lambda pair: (pair[0] == ".", -len(pair[0])))
        self._known = {
            name: name for name in (alias.removeprefix(f"{SERVICE}:") for alias in options.aliases)
        }
        self._paths: dict[str, list[End]] = defaultdict(list)
        self._has_units = False
        for source in (*load.stored.of(load.estate_formats - {file.format}), *load.reading.sources):
            self._add(source, load.base / source.details.get("root", ""), file)
        self._by_path = PathOwners(self._paths)
        self._of_file = cache(self._owners_of)
        self.guessed: set[str] = set()

    def _add(self, source: Source, root: Path, log: File) -> None:
        # A saved log may be kept anywhere, but a repository's own history says nothing of the files outside it.
        is_inside = root.is_relative_to(log.root)
        for node in nodes_in(source, [SERVICE, LIBRARY]):
            is_defined = "root" in source.details and UNDECLARED not in node.properties
            if node.label == SERVICE:
                self._known |= {
                    name: node.key for name in node.properties.get(ALIASES, ()) if name not in self._known
                }
                self._known[node.key] = node.key
            for path in node.properties.get(PATHS, [Path(source.name).name]) if is_defined else ():
                self._has_units = True
                if is_inside or log.path.name != ".git":
                    owners = self._paths[
                        (root / path).relative_to(log.root).as_posix() if is_inside else path
                    ]
                    owners += [node.end] * (node.end not in owners)

    def of(self, paths: list[str]) -> list[End]:
        return sorted({end for path in paths for end in self._of_file(path)})

    def _owners_of(self, path: str) -> Sequence[End]:
        parts = path.split("/")[:-1]
        for pattern, name in self._mapping:
            wanted = pattern.split("/") if pattern != "." else []
            if len(parts) >= len(wanted) and all(map(fnmatchcase, parts, wanted)):
                return (
                    [End(SERVICE, parts[len(wanted) - 1] if name == "*" and wanted else name)] if name else []
                )
        if owners := self._by_path.of(path):
            return owners
        inner = [part for part in parts if part not in _HOLD_SERVICES]
        if not inner or parts[0].startswith(".") or inner[0] in _HOLD_NONE - self._known.keys():
            return []
        if known := next((part for part in parts[:3] if part in self._known), None):
            return [End(SERVICE, self._known[known])]
        # Where files say what the services are, a folder is not one just because commits touch it.
        if self._has_units:
            return []
        self.guessed.add(inner[0])
        return [End(SERVICE, inner[0])]


def _facts(touched: list[tuple[Commit, list[End]]], is_saved: bool) -> Iterator[Fact]:
    people: dict[str, Node] = {}
    commits: Counter[tuple[End, End]] = Counter()
    latest: dict[tuple[End, End], datetime] = {}
    for commit, services in touched:
        # The log is newest first, so someone who has changed their name goes by the latest.
        name = commit.author or commit.email
        person = people.setdefault(
            commit.email.lower() or name, Node(PERSON, name, name, present(email=commit.email))
        )
        properties = present(sha=commit.sha, at=commit.at, author=person.name, summary=commit.summary)
        yield Node(CHANGE, commit.sha, commit.sha[:_SHORT_SHA], properties)
        for service in services:
            yield Edge(
                End(CHANGE, commit.sha),
                TOUCHED,
                service,
                origin=Origin(line=commit.line if is_saved else None),
            )
            commits[pair := (person.end, service)] += 1
            if commit.at:
                latest[pair] = max(commit.at, latest.get(pair, commit.at))
    yield from reversed(people.values())
    yield from (Node(str(label), key) for label, key in dict.fromkeys(service for _, service in commits))
    for (author, service), count in commits.items():
        yield Edge(author, WORKED_ON, service, {"commits": count, "last_at": latest[author, service]})
