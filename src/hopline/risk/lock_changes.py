"""Which services a change to a lock file is about. One lock file may serve a whole workspace."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from pathlib import PurePosixPath

from hopline.core.batches import Edge, End, Source
from hopline.sources.file import File
from hopline.sources.packages.after_load import edges_in
from hopline.sources.packages.bill import LOCK_FILES
from hopline.sources.vocabulary import DEVELOPMENT, SERVICE


def is_idle_lock(edited: Collection[str]) -> Callable[[File], bool]:
    """Lock files are slow to read. Only an edited one matters, with those below it that take services from it."""
    locks = [path for path in map(PurePosixPath, edited) if path.name in LOCK_FILES.values()]
    return lambda file: (
        file.path.name in LOCK_FILES.values()
        and not any(
            file.path.name == lock.name and PurePosixPath(file.name).is_relative_to(lock.parent)
            for lock in locks
        )
    )


def services_relocked(before: Iterable[Source], after: Iterable[Source]) -> dict[str, list[str]]:
    """By lock file, the ids of the services whose packages differ.

    It is all of the file's services where no package differs, since a commit or a checksum may.
    """
    old, new = (
        {source.name: _packages(source) for source in side if source.format in LOCK_FILES}
        for side in (before, after)
    )
    found = {}
    for path in old.keys() | new.keys():
        was, now = old.get(path, {}), new.get(path, {})
        differing = [end for end in was.keys() | now.keys() if was.get(end) != now.get(end)] or now
        found[path] = sorted(f"{SERVICE}:{end.key}" for end in differing if end)
    return found


def _packages(lock: Source) -> dict[End | None, set[End]]:
    """What each service is built with, and under None all that is locked."""
    needs: dict[End, list[Edge]] = defaultdict(list)
    for edge in edges_in(lock):
        needs[edge.source].append(edge)
    found: dict[End | None, set[End]] = {None: {edge.target for edges in needs.values() for edge in edges}}
    for service in [end for end in needs if end.label == SERVICE]:
        own = {edge.target for edge in needs[service]}
        found[service], waiting = set(own), list(own)
        for end in waiting:
            for edge in needs.get(end, ()):
                # Its own tools build it, but another project's don't.
                if edge.target not in found[service] and (end in own or not edge.properties.get(DEVELOPMENT)):
                    found[service].add(edge.target)
                    waiting.append(edge.target)
    return found
