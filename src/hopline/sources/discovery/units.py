"""Makes one unit of the definitions that share a key, a name or an image."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from hopline.core.batches import End
from hopline.sources.discovery.build_files import Project
from hopline.sources.discovery.conventions import Conventions
from hopline.sources.discovery.findings import Clues, Definition, Platform
from hopline.sources.discovery.spellings import image_name, repository_of, squashed
from hopline.sources.discovery_options import Convention


@dataclass(eq=False)
class Unit:
    """One thing that runs."""

    definitions: list[Definition]
    """The first gives it its key and name."""
    projects: list[Project] = field(default_factory=list)
    folders: list[str] = field(default_factory=list)
    """Those of its code and configuration."""
    clues: Clues = field(default_factory=Clues)
    """From its own files. Each definition has those from its manifest."""
    kinds: dict[str, Convention] = field(default_factory=dict)
    """The rows of the conventions that it is the server of."""

    @property
    def end(self) -> End:
        return self.definitions[0].end

    @property
    def name(self) -> str:
        return self.definitions[0].name

    @property
    def names(self) -> list[str]:
        """All that people call it, its own name first."""
        return _unique(name for one in self.definitions for name in (one.name, one.key, *one.aliases))

    @property
    def images(self) -> list[str]:
        return _unique(image for one in self.definitions for image in one.images)

    @property
    def namespace(self) -> str | None:
        return next((one.namespace for one in self.definitions if one.namespace), None)

    @property
    def variants(self) -> set[str]:
        return {one.variant for one in self.definitions}

    @property
    def ports(self) -> set[int]:
        return self.clues.ports.union(*(one.ports | one.clues.ports for one in self.definitions))

    @property
    def has_code(self) -> bool:
        return any(project.has_code for project in self.projects)

    @property
    def products(self) -> list[str]:
        """The images that say what it is. Its name stands in where nothing else does."""
        if self.has_code:
            return []
        # A workload's other containers are sidecars.
        images = [image for one in self.definitions for image in one.images[:1] if image_name(image)]
        bases = [image for project in self.projects for image in project.base_images]
        return [*images, *bases, *([] if images else [self.name])]

    def does(self, telemetry: str) -> bool:
        return any(telemetry in row.telemetry for row in self.kinds.values())


def _unique(texts: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(texts))


def merge_definitions(definitions: list[Definition], conventions: Conventions) -> list[Unit]:
    by_key: dict[str, Unit] = {}
    for definition in sorted(definitions, key=lambda one: one.platform):
        by_key.setdefault(definition.key, Unit([])).definitions.append(definition)
    units = list(by_key.values())

    by_name: dict[str, list[Unit]] = defaultdict(list)
    for unit in units:
        by_name[squashed(unit.name)].append(unit)
    for namesakes in by_name.values():
        # A name in several namespaces is several things, and nothing says which of them the others mean.
        is_clear = len({unit.namespace for unit in namesakes} - {None}) < 2
        _merge([unit for unit in namesakes if is_clear or not unit.namespace])

    by_image: dict[str, list[Unit]] = defaultdict(list)
    for unit in units:
        found = (one for one in unit.definitions if not (one.file and one.file.named))
        for image in {repository_of(image) for one in found for image in one.images[:1] if image_name(image)}:
            by_image[image].append(unit)
    for image, sharers in by_image.items():
        if _are_one_by_image(image, [unit for unit in sharers if unit.definitions], conventions):
            _merge([unit for unit in sharers if unit.definitions])
    return [unit for unit in units if unit.definitions]


def _are_one_by_image(image: str, units: list[Unit], conventions: Conventions) -> bool:
    """Many things run a product's image, so it shows little unless one of them is called after the product."""
    variants = [variant for unit in units for variant in unit.variants]
    if len(variants) != len(set(variants)):
        return False
    if conventions.kinds_of([image], ()) or "/" not in image.removeprefix("docker.io/library/"):
        is_one_per_platform = len({unit.definitions[0].platform for unit in units}) == len(units)
        return is_one_per_platform and any(
            squashed(unit.name) == squashed(image_name(image)) for unit in units
        )
    return True


def _merge(units: list[Unit]) -> None:
    """Moves the definitions of the others to the first, unless one deployment has both."""
    for other in units[1:]:
        first = units[0]
        is_housed_twice = first.namespace and other.namespace and first.namespace != other.namespace
        if not is_housed_twice and (first.variants.isdisjoint(other.variants) or _is_copy(first, other)):
            first.definitions = sorted([*first.definitions, *other.definitions], key=lambda one: one.platform)
            other.definitions = []


def _is_copy(one: Unit, other: Unit) -> bool:
    """Whether two Kubernetes workloads of one name are one, of which only one folder's copy states a namespace."""
    images, folders = [], []
    for unit in (one, other):
        own = [each for each in unit.definitions if each.platform is Platform.KUBERNETES]
        images.append({repository_of(image) for each in own for image in each.images})
        folders.append({each.place.path.rpartition("/")[0] for each in own})
    is_same_kind = (
        one.end.key.rpartition("/")[2] == other.end.key.rpartition("/")[2]
        and one.namespace != other.namespace
    )
    return is_same_kind and bool(images[0] & images[1]) and folders[0].isdisjoint(folders[1])
