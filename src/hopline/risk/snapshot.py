"""The services and dependencies of one revision, by id, so that two revisions can be compared."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from hopline.core.arrays import NONE, Numbers, distinct
from hopline.core.batches import UNDECLARED, End
from hopline.core.errors import HoplineError
from hopline.core.names import NodeRef, aliases_in
from hopline.core.results import Row
from hopline.engines.reader import Links, Reader
from hopline.packs.bundled.ops.change import units_by_path
from hopline.packs.bundled.ops.estate import add_tiers_and_owners
from hopline.sources.discovery.ownership import PathOwners
from hopline.sources.vocabulary import (
    ALIASES,
    BUILT_FROM,
    DEPENDS_ON,
    ENTRANCES,
    KUBERNETES_SERVICE,
    LIBRARY,
    PACKAGE,
    PLUMBING,
    SERVICE,
)
from hopline.traversal.citations import cite
from hopline.traversal.paths import HopKey, edges_shown, hops_in, rows_for
from hopline.traversal.view import View

Dependency = dict[str, Any]
"""A hop as results show it, with the `file`, `line` and `via` that assert it."""


class Thing(NamedTuple):
    """A service, a library or a piece of plumbing."""

    ref: NodeRef
    properties: dict[str, Any]

    @property
    def end(self) -> End:
        return End(self.ref.label, self.ref.key)

    @property
    def names(self) -> list[str]:
        """All that it goes by. A Kubernetes Service goes by its name without the `svc/`."""
        return [self.ref.name.rpartition("/")[2], *aliases_in(self.properties.get(ALIASES))]

    @property
    def is_declared(self) -> bool:
        return self.properties.get(UNDECLARED) is not True


class Snapshot:
    """It is read through a view, so it holds only what the caller may see."""

    def __init__(self, view: View) -> None:
        self.view, reader = view, view.reader
        types = frozenset({DEPENDS_ON, BUILT_FROM}).intersection(view.schema.types)
        stored = _outside_packages(reader, reader.edges(types))
        units = [reader.scan(label).nodes for label in (SERVICE, LIBRARY) if label in view.schema.labels]
        nodes = distinct(np.concatenate([NONE, *units, stored.origin, stored.reached]))
        found = list(map(Thing, reader.identify(nodes), reader.node_properties(nodes)))
        self.things = {thing.ref.id: thing for thing in found}
        self._ids = dict(zip(nodes.tolist(), self.things, strict=True))
        self.edges = _described(view, view.reader, stored)
        """As they are stored."""
        through = view.of_services().reader
        self.dependencies = _described(view, through, _outside_packages(reader, through.edges(types)))
        """Between services and libraries, through any plumbing."""

    def units_of(self, path: str) -> list[str]:
        """The ids of the services and libraries that a file belongs to."""
        return sorted(self._ids[node] for node in self._owners.of(path) if node in self._ids)

    @cached_property
    def _owners(self) -> PathOwners[int]:
        return PathOwners(units_by_path(self.view))

    def names_around(self, unit: str) -> list[str]:
        """A unit's own names, and those of the plumbing that is joined to it."""
        return [name for each in (unit, *self._plumbing_beside[unit]) for name in self.things[each].names]

    @cached_property
    def _plumbing_beside(self) -> dict[str, list[str]]:
        beside = defaultdict(list)
        for source, _, target in self.edges:
            for one, other in ((source, target), (target, source)):
                if self.things[other].ref.label in PLUMBING:
                    beside[one].append(other)
        return beside

    @cached_property
    def services(self) -> list[str]:
        return [node_id for node_id, thing in self.things.items() if thing.ref.label == SERVICE]

    @cached_property
    def standing(self) -> dict[str, Row]:
        """Each service's `name`, with its `tier`, `critical` and `owners` where the revision gives any."""
        nodes = [node for node, each in self._ids.items() if self.things[each].ref.label == SERVICE]
        rows: list[Row] = [{"name": self.things[self._ids[node]].ref.name} for node in nodes]
        add_tiers_and_owners(self.view, rows, nodes)
        return {self._ids[node]: row for node, row in zip(nodes, rows, strict=True)}

    @cached_property
    def kubernetes_services(self) -> set[str]:
        labelled = (each for each, thing in self.things.items() if thing.ref.label == KUBERNETES_SERVICE)
        return set(filter(self.declares, labelled))

    @cached_property
    def cluster_names(self) -> set[str]:
        """The host names that its Kubernetes Services give."""
        return {self.things[each].names[0] for each in self.kubernetes_services}

    def services_called(self, names: set[str]) -> list[str]:
        return [unit for unit in self.services if not names.isdisjoint(self.things[unit].names)]

    def served_by(self, objects: set[str]) -> list[str]:
        """The services that are joined to a piece of plumbing with one of these names, or behind such an entrance."""
        named = (
            {each for each, thing in self.things.items() if thing.names[0] in objects} if objects else set()
        )
        named |= {
            target
            for source, _, target in self.edges
            if source in named and self.things[source].ref.label in ENTRANCES
        }
        return [unit for unit in self.services if not named.isdisjoint(self._plumbing_beside[unit])]

    def declares(self, node_id: str) -> bool:
        return node_id in self.things and self.things[node_id].is_declared


def _outside_packages(reader: Reader, links: Links) -> Links:
    """What a bill of materials lists is no dependency between services."""
    packages: Numbers = reader.with_label(distinct(np.append(links.origin, links.reached)), PACKAGE)
    return links[~np.isin(links.origin, packages) & ~np.isin(links.reached, packages)]


def _described(view: View, reader: Reader, links: Links) -> dict[HopKey, Dependency]:
    if not links.complete:
        raise HoplineError(
            f"The repository's graph is over the bound of {view.max_nodes:,} nodes. Raise limits.nodes."
        )
    with edges_shown(view.reader) as edges:
        rows = rows_for(reader, links.reached.tolist(), [[hop] for hop in hops_in(links)])
    # The best citation of each hop comes first, and so is written last.
    cited = {(each.source_id, each.type, each.target_id): each for each in reversed(cite(view, rows, edges))}
    found = {}
    for row in rows:
        first, last = row["path"][0], row["path"][-1]
        dependency = first | {"target": last["target"], "target_id": last["target_id"]}
        citation = cited.get(key_of(first))
        place = citation.model_dump(include={"file", "line", "via"}) if citation else {}
        found[key_of(dependency)] = dependency | dict.fromkeys(("file", "line", "via")) | place
    return dict(sorted(found.items()))


def key_of(hop: Dependency) -> HopKey:
    return hop["source_id"], hop["type"], hop["target_id"]


def only_in(one: Snapshot, other: Snapshot) -> Iterable[Dependency]:
    return (hop for key, hop in one.dependencies.items() if key not in other.dependencies)
