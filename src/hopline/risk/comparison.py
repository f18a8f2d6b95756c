"""What differs between the base and the head: files, services and dependencies."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from hopline.risk.scratch_copy import ChangedFile, ScratchCopy
from hopline.risk.shared_files import (
    objects_edited,
    services_using,
    units_edited,
    variables_edited,
    words_edited,
)
from hopline.risk.snapshot import Snapshot, only_in
from hopline.sources.discovery.ownership import paths_by_link
from hopline.sources.vocabulary import LIBRARY, PATHS, SERVICE
from hopline.traversal.paths import HopKey


@dataclass(frozen=True)
class RevisionDifference:
    base: Snapshot
    head: Snapshot
    files: list[ChangedFile]
    copy: ScratchCopy
    relocked: dict[str, list[str]]
    """By lock file, the services whose packages differ."""
    lost_hosts: set[str]
    """The host names, in lower case, that a platform gave at the base and doesn't at the head."""
    links: dict[str, list[str]]
    """The symbolic links that lead to each file or folder of the copy, by their absolute paths."""

    def names_lost_by(self, unit: str) -> list[str]:
        """Those of its names at the base that have stopped being host names."""
        return [name for name in self.base.things[unit].names if name.lower() in self.lost_hosts]

    @cached_property
    def removed(self) -> set[str]:
        """The ids of what the base declares and the head doesn't, plumbing included."""
        return self._only_in(self.base, self.head)

    @cached_property
    def added(self) -> set[str]:
        return self._only_in(self.head, self.base)

    def _only_in(self, one: Snapshot, other: Snapshot) -> set[str]:
        # A library is in the graph only while something is built from it, so its own files must have changed too.
        changed = {unit for file in self.files for unit in one.units_of(file.path)}
        return {
            each
            for each, thing in one.things.items()
            if one.declares(each) and not other.declares(each)
            if thing.ref.label != LIBRARY or each in changed
        }

    @cached_property
    def lost_selections(self) -> set[HopKey]:
        """The base's edges from each Kubernetes Service that is still there, and now selects no workload."""
        idle = self.head.kubernetes_services - {source for source, _, _ in self.head.edges}
        return {key for key in self.base.edges if key[0] in idle}

    @cached_property
    def renamed(self) -> dict[str, str]:
        """The new id of each removed unit that lives on: one alone of those added has a name or a path of its own."""
        added = {each: set(_marks(self.head, each)) for each in self.added}
        renamed = {}
        for old in self.removed:
            marks = set(_marks(self.base, old))
            if len(heirs := [new for new in added if marks & added[new]]) == 1:
                renamed[old] = heirs[0]
        return renamed

    def touched(self) -> tuple[dict[str, list[str]], list[str]]:
        """The changed files of each unit that the change touches, and the changed files that belong to none."""
        touched: dict[str, list[str]] = defaultdict(list)
        unmatched = []
        for file in self.files:
            owners = self._owners_of(file)
            units = list(owners)
            if len(owners) > 1 and file.existed:
                units = units_edited(*self._versions(file), owners)
            for unit in dict.fromkeys([*units, *(reached := self._reached_by(file, is_owned=bool(owners)))]):
                touched[unit].append(file.path)
            if not owners and not reached:
                unmatched.append(file.path)
        for unit in self.added | self.removed:
            if unit.partition(":")[0] in (SERVICE, LIBRARY):
                touched.setdefault(unit, [])
        for _, _, workload in self.lost_selections:
            touched.setdefault(workload, [])
        return dict(touched), unmatched

    def _owners_of(self, file: ChangedFile) -> dict[str, list[str]]:
        """The units that hold it, or a link to it, with their names. A submodule exists in neither copy."""
        sides = [side for side, is_there in ((self.base, file.existed), (self.head, file.exists)) if is_there]
        folder = f"{self.copy.folder.as_posix()}/"
        linked = (path.removeprefix(folder) for path in paths_by_link(folder + file.path, self.links))
        return {
            unit: side.names_around(unit)
            for path in (file.path, *linked)
            if not path.startswith("../")
            for side in sides or [self.head]
            for unit in side.units_of(path)
        }

    def _reached_by(self, file: ChangedFile, *, is_owned: bool) -> list[str]:
        """The units that a file changes without being theirs."""
        if file.path in self.relocked:
            return self.relocked[file.path]
        before, after = self._versions(file)
        if after.name == ".env":
            variables = variables_edited(before, after)
            manifests = [path for path in after.parent.glob("*compose*.y*ml") if not path.is_symlink()]
            names = {name for manifest in manifests for name in services_using(variables, manifest)}
            return self.head.services_called(names)
        if is_owned:
            return []
        if after.stem == "kustomization":
            return self.head.services_called(words_edited(before, after))
        changed_edges = (*only_in(self.head, self.base), *only_in(self.base, self.head))
        rewired = [hop["source_id"] for hop in changed_edges if hop["file"] == file.path]
        objects = objects_edited(before, after)
        return [*rewired, *(unit for side in (self.base, self.head) for unit in side.served_by(objects))]

    def _versions(self, file: ChangedFile) -> tuple[Path, Path]:
        return self.copy.before(file.path), self.copy.after(file.path)


def _marks(side: Snapshot, unit: str) -> Iterator[tuple[str, str]]:
    """What tells a unit from others of its label: its names, and the paths that it alone owns."""
    thing = side.things[unit]
    own_paths = (path for path in thing.properties.get(PATHS) or () if side.units_of(path) == [unit])
    return ((thing.ref.label, mark) for mark in (*thing.names, *own_paths))
