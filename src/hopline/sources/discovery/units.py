"""A unit is one thing that runs, however many files define it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

from hopline.core.batches import End
from hopline.sources.deployed import Deployed
from hopline.sources.discovery.build_files import Project
from hopline.sources.discovery.conventions import Conventions, first_sign
from hopline.sources.discovery.findings import Clues, Definition, Platform
from hopline.sources.discovery.spellings import image_name, words_of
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
    telemetry: set[str] = field(default_factory=set)
    """What it does with others' spans, logs or metrics, if that is what it is there for."""
    gets_shared_settings: bool = False
    """Whether it mounts the folder that a configuration server would serve."""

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
    def is_deployed(self) -> bool:
        """Whether a deployment file starts it. If none does, it is known only from its code."""
        return any(one.platform is not Platform.CODE for one in self.definitions)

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
        stated = [one.product for one in self.definitions if one.product]
        return [*images, *bases, *stated, *([] if images else [self.name])]

    def absorb(self, other: Unit) -> None:
        """Takes the other's definitions, which leaves it with none."""
        self.definitions = sorted([*self.definitions, *other.definitions], key=lambda one: one.platform)
        other.definitions = []

    def find_kinds(self, conventions: Conventions) -> None:
        signs = self.clues.signs
        self.kinds = conventions.kinds_of(self.products, signs)
        if not self.kinds and not self.has_code:
            # An image of one's own is usually still called after its product, as `shop-redis` is.
            called = (self.name, *map(image_name, self.images[:1]))
            self.kinds = conventions.kinds_of([word for name in called for word in words_of(name)[-1:]], ())
        if not first_sign(signs, conventions.table.service_signs):
            self.telemetry = {job for row in self.kinds.values() for job in row.telemetry}


def deployed_of(units: list[Unit]) -> Deployed:
    hosts = (
        (one.platform.name, name.lower())
        for unit in units
        for one in unit.definitions
        if one.platform is not Platform.CODE
        for name in (one.name, *one.aliases, *one.hosts)
    )
    folders = (folder for unit in units if unit.is_deployed for folder in unit.folders)
    return Deployed(frozenset(hosts), frozenset(folders))


def _unique(texts: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(texts))
