"""What the user says that discovery got wrong, under `sources.corrections` in hopline.yaml."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from hopline.core.errors import did_you_mean
from hopline.core.names import fold
from hopline.files.documents import Document
from hopline.files.yaml import load_document
from hopline.sources.discovery.directory import Directory
from hopline.sources.discovery.findings import Definition, Link, Place, Platform
from hopline.sources.discovery.tree import Tree
from hopline.sources.discovery.units import Unit
from hopline.sources.discovery_options import ConventionTable, Corrections
from hopline.sources.file import Load
from hopline.sources.options import ReadOptions
from hopline.sources.vocabulary import DEPENDS_ON, OBSERVED_BY, VIA

CONFIGURATION = "hopline.yaml"


class Corrector:
    """Applies the corrections in each folder's own hopline.yaml, and those of the configuration in force."""

    def __init__(self, tree: Tree, load: Load) -> None:
        self._load, self._has_folder = load, bool(tree.roots)
        self._sections: list[tuple[Corrections, Document]] = []
        self.conventions: list[ConventionTable] = []
        for path in (path for root in tree.roots if (path := f"{root}/{CONFIGURATION}") in tree):
            document = load_document(Path(path))
            if isinstance(document.value, dict) and document.value.get("sources"):
                self._add(document.at("sources").parse(ReadOptions), document.at("sources"))
        self._add(load.options, Document(load.base / CONFIGURATION, None, 0))

    def _add(self, options: ReadOptions, document: Document) -> None:
        self.conventions.append(options.conventions)
        if all(options.corrections != known for known, _ in self._sections):
            self._sections.append((options.corrections, document))

    def merged(self, units: list[Unit]) -> list[Unit]:
        """With one unit for each name under `same` and its others. That name becomes its key."""
        for name, other, place in self._pairs("same"):
            found = list(dict.fromkeys([*_called(name, units), *_called(other, units)]))
            if not found:
                self._warn(other, place, units)
                continue
            first, *rest = found
            for unit in rest:
                first.definitions += unit.definitions
                first.projects += unit.projects
                first.folders += unit.folders
                first.clues.add(unit.clues)
            if first.end.key != name:
                first.definitions.insert(
                    0, Definition(name, Platform.CODE, first.definitions[0].place, "code")
                )
            first.definitions[0].aliases.append(other)
            units = [unit for unit in units if unit not in rest]
        return units

    def corrected(self, links: list[Link], units: list[Unit], directory: Directory) -> list[Link]:
        for source, target, place in self._units_of("drop", units):
            kept = [
                link
                for link in links
                if link.type not in (DEPENDS_ON, OBSERVED_BY)
                or link.source != source.end
                or target not in directory.behind(link.target)
            ]
            if len(kept) == len(links):
                self._say(place, f"no dependency of {source.name} on {target.name} was found to drop")
            links = kept
        for source, target, place in self._units_of("add", units):
            links = [
                link for link in links if link.file or (link.source, link.target) != (source.end, target.end)
            ]
            links.append(Link(source.end, target.end, place, {VIA: "a correction"}))
        return links

    def _pairs(self, section: str) -> Iterator[tuple[str, str, Place]]:
        for corrections, document in self._sections:
            for name, others in getattr(corrections, section).items():
                for position, other in enumerate(others):
                    line = document.line_of(["corrections", section, name, position])
                    yield name, other, Place(document.path.as_posix(), line)

    def _units_of(self, section: str, units: list[Unit]) -> Iterator[tuple[Unit, Unit, Place]]:
        for name, other, place in self._pairs(section):
            ends = {one: _called(one, units) for one in (name, other)}
            if wrong := [one for one, found in ends.items() if len(found) != 1]:
                self._warn(wrong[0], place, units)
            else:
                yield ends[name][0], ends[other][0], place

    def _warn(self, name: str, place: Place, units: list[Unit]) -> None:
        keys = [unit.end.key for unit in units]
        problem = "several services are" if _called(name, units) else "no service is"
        self._say(
            place, f"{problem} called {name}, so this correction was not made. {did_you_mean(name, keys)}"
        )

    def _say(self, place: Place, note: str) -> None:
        # Corrections are about a repository, and a lone file that is loaded beside it has few of its services.
        if self._has_folder:
            line = f", line {place.line}" if place.line else ""
            self._load.say(
                self._load.reading.warnings, f"{CONFIGURATION}{line}: {note.rstrip('. ')}.".replace("?.", "?")
            )


def _called(name: str, units: list[Unit]) -> list[Unit]:
    by_key = [unit for unit in units if unit.end.key == name]
    return by_key or [unit for unit in units if fold(name) in map(fold, unit.names)]
