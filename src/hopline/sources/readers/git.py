"""A repository's history: each change, the services that it touched, and who worked on which."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from fnmatch import fnmatchcase
from functools import cache

from hopline.core.batches import Edge, End, Node, Source
from hopline.core.errors import FileError
from hopline.core.wording import counted
from hopline.sources.already_loaded import nodes_in
from hopline.sources.file import Fact, File, NotASource
from hopline.sources.readers.git_log import Commit, parse_log, run_git_log
from hopline.sources.vocabulary import CHANGE, PERSON, SERVICE, TOUCHED, WORKED_ON, present, some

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
    folders = _Folders(file)
    touched = [(commit, folders.services(commit.paths)) for commit in commits]
    if not any(services for _, services in touched):
        how = (
            "Save it with git log --name-only"
            if file.path.name != ".git" and not any(commit.paths for commit in commits)
            else "Map its folders under sources.git.folders"
        )
        raise NotASource(file.path, f"No commit touches a service's folder. {how}.")
    if idle := sum(not services for _, services in touched):
        file.skip(f"{counted(idle, 'commit')} that touch no service's folder")
    if folders.guessed:
        file.assume(
            f"these folders are services: {some(sorted(folders.guessed), 8)}; if not, set git.folders"
        )
    return file.source(_facts([pair for pair in touched if pair[1]]), commits=len(commits))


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


class _Folders:
    """Says which service a folder holds: by the mapping, else by a service's name, else by its own."""

    def __init__(self, file: File) -> None:
        options = file.options
        mapping = {
            pattern.strip("/").removeprefix("./"): name for pattern, name in options.git.folders.items()
        }
        self._mapping = sorted(mapping.items(), key=lambda pair: (pair[0] == ".", -len(pair[0])))
        self._known = {alias.removeprefix(f"{SERVICE}:") for alias in options.aliases} | {
            node.key
            for source in (
                *file.load.stored.of(file.load.estate_formats - {file.format}),
                *file.load.reading.sources,
            )
            for node in nodes_in(source, [SERVICE])
        }
        self._service = cache(self._service_in)
        self.guessed: set[str] = set()

    def services(self, paths: list[str]) -> list[str]:
        return sorted({name for path in paths if (name := self._service(path.rpartition("/")[0]))})

    def _service_in(self, folder: str) -> str | None:
        parts = folder.split("/") if folder else []
        for pattern, name in self._mapping:
            wanted = pattern.split("/") if pattern != "." else []
            if len(parts) >= len(wanted) and all(map(fnmatchcase, parts, wanted)):
                return parts[len(wanted) - 1] if name == "*" and wanted else name
        inner = [part for part in parts if part not in _HOLD_SERVICES]
        if not inner or parts[0].startswith(".") or inner[0] in _HOLD_NONE - self._known:
            return None
        if known := next((part for part in parts[:3] if part in self._known), None):
            return known
        self.guessed.add(inner[0])
        return inner[0]


def _facts(touched: list[tuple[Commit, list[str]]]) -> Iterator[Fact]:
    people: dict[str, Node] = {}
    commits: Counter[tuple[End, str]] = Counter()
    latest: dict[tuple[End, str], datetime] = {}
    for commit, services in touched:
        # The log is newest first, so someone who has changed their name goes by the latest.
        name = commit.author or commit.email
        person = people.setdefault(
            commit.email.lower() or name, Node(PERSON, name, name, present(email=commit.email))
        )
        properties = present(sha=commit.sha, at=commit.at, author=person.name, summary=commit.summary)
        yield Node(CHANGE, commit.sha, commit.sha[:_SHORT_SHA], properties)
        for service in services:
            yield Edge(End(CHANGE, commit.sha), TOUCHED, End(SERVICE, service))
            commits[pair := (person.end, service)] += 1
            if commit.at:
                latest[pair] = max(commit.at, latest.get(pair, commit.at))
    yield from reversed(people.values())
    yield from (Node(SERVICE, service) for service in dict.fromkeys(service for _, service in commits))
    for (author, service), count in commits.items():
        yield Edge(
            author, WORKED_ON, End(SERVICE, service), {"commits": count, "last_at": latest[author, service]}
        )
