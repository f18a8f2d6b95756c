"""Walks up from packages to what ships them, within one bill of materials or lock file at a time.

Files share a package's node, but each resolves that package's dependencies in its own way. A walk over all
the edges would have one service ship the versions that another one locked.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple

from hopline.core.arrays import distinct, numbers
from hopline.core.batches import UNDECLARED
from hopline.core.errors import OutOfTime
from hopline.core.names import NodeRef, aliases_in
from hopline.core.results import Reason
from hopline.engines.reader import Move
from hopline.facts.fact_tables import Claim
from hopline.sources.packages.distributions import RELEASE
from hopline.sources.vocabulary import (
    DEPENDS_ON,
    DEVELOPMENT,
    EXTRAS,
    HOP_MARKS,
    SERVICE,
    SHIPS,
    VIA,
    WITH_EXTRA,
)
from hopline.traversal.package_lookup import stated
from hopline.traversal.paths import Hop, hops_in
from hopline.traversal.view import View


class ClaimedHop(NamedTuple):
    hop: Hop
    claim: Claim


class Shipment(NamedTuple):
    """How one thing contains one package."""

    holder: int
    package: int
    source: str
    """The file whose word the first hop is."""
    is_development: bool
    chain: tuple[ClaimedHop, ...]
    """From the holder down."""

    @property
    def with_extra(self) -> frozenset[str]:
        """The holder's extras that bring the package in, if it takes one."""
        return frozenset(aliases_in(self.chain[0].claim.said.get(WITH_EXTRA)) if self.chain else ())

    @property
    def state(self) -> tuple[object, ...]:
        """All that decides where the walk may go from here."""
        starts_development = bool(self.chain) and self.chain[0].claim.said.get(DEVELOPMENT) is True
        return (
            self.holder,
            self.package,
            self.source,
            self.is_development,
            starts_development,
            self.with_extra,
        )

    @property
    def nodes(self) -> list[int]:
        return [self.holder, *(each.hop.reached for each in self.chain)]


class Shipments:
    def __init__(self, view: View, packages: Iterable[int]) -> None:
        self.to_services: list[Shipment] = []
        self.to_others: list[Shipment] = []
        """Those that end at the top of a file which no service is known to ship."""
        self.stopped: Reason | None = None
        self.refs: dict[int, NodeRef] = {}
        self._view = view
        self._move = Move(incoming=frozenset({DEPENDS_ON, SHIPS}.intersection(view.schema.types)))
        self._declared_in: dict[int, list[str]] = {}
        self._only_mentioned: set[int] = set()
        self._into: dict[int, dict[str, list[ClaimedHop]]] = {}
        try:
            self._run(list(packages))
        except OutOfTime:
            self.stopped = "timeout"

    def _run(self, packages: list[int]) -> None:
        self._learn(packages)
        urls = [node for node in packages if self.refs[node].key.startswith("pkg:")]
        self._only_mentioned = set(stated(self._view.reader, urls, UNDECLARED))
        level = [
            Shipment(node, node, source, False, ())
            for node in packages
            for source in self._declared_in[node] or [""]
        ]
        seen = {each.state for each in level}
        while level and not self.stopped:
            self._view.deadline.check()
            self._learn(each.holder for each in level)
            above = []
            for shipment in level:
                if self.refs[shipment.holder].label == SERVICE:
                    self.to_services.append(shipment)
                    continue
                longer = list(self._longer(shipment))
                if self._is_top(shipment, longer):
                    self.to_others.append(shipment)
                for each in longer:
                    if each.state not in seen:
                        seen.add(each.state)
                        above.append(each)
            if above and len(above[0].chain) > self._view.max_depth:
                self.stopped = "depth_limit"
            if len(seen) > self._view.max_nodes:
                self.stopped = "node_limit"
            level = above

    def _is_top(self, shipment: Shipment, longer: list[Shipment]) -> bool:
        """Whether it is what its file describes, with no service above. Another file may still link to it."""
        if not longer:
            is_inner = shipment.with_extra and self.refs[shipment.holder].key.startswith("pkg:")
            # A file that only mentions a package, as a statement about an advisory does, doesn't contain it.
            is_alone = not self._into[shipment.holder] and shipment.holder not in self._only_mentioned
            return not is_inner and (bool(shipment.chain) or is_alone)
        is_linked = all(
            each.source != shipment.source and self.refs[each.holder].label != SERVICE for each in longer
        )
        return is_linked and bool(shipment.chain) and shipment.source in self._declared_in[shipment.holder]

    def _longer(self, shipment: Shipment) -> Iterator[Shipment]:
        node = shipment.holder
        for source, claimed in self._into[node].items():
            # A file that refers to a package without listing it takes another file's word for what is inside.
            if source == shipment.source or source not in self._declared_in[node]:
                for each in filter(partial(self._passes_up, shipment), claimed):
                    is_development = shipment.is_development or each.claim.said.get(DEVELOPMENT) is True
                    chain = (each, *shipment.chain)
                    yield Shipment(each.hop.origin, shipment.package, source, is_development, chain)

    def _passes_up(self, shipment: Shipment, above: ClaimedHop) -> bool:
        """Whoever uses a project gets neither its tools nor the extras that they didn't ask for."""
        if not shipment.chain or self.refs[above.hop.origin].label == SERVICE:
            return True
        # A lock file's own projects have its name in their keys.
        is_project = self.refs[shipment.holder].key.partition("#")[0] == shipment.source
        if is_project and shipment.chain[0].claim.said.get(DEVELOPMENT) is True:
            return False
        return not shipment.with_extra or not shipment.with_extra.isdisjoint(above.claim.said.get(EXTRAS, ()))

    def _learn(self, nodes: Iterable[int]) -> None:
        """Reads what is not yet known of these nodes: who lists each, and who says what leads to it."""
        reader, new = self._view.reader, distinct(numbers([node for node in nodes if node not in self._into]))
        if not len(new):
            return
        self.refs.update(zip(new.tolist(), reader.identify(new), strict=True))
        self._declared_in.update(zip(new.tolist(), reader.node_sources(new), strict=True))
        self._into.update((node, defaultdict(list)) for node in new.tolist())
        # What calls a service doesn't ship that service's packages.
        links = reader.expand(
            new.compress([self.refs[node].label != SERVICE for node in new.tolist()]), self._move
        )
        if not links.complete:
            self.stopped = "node_limit"
        links = links[reader.ranks(links.reached, "id").argsort(kind="stable")].flipped()
        self.refs.update(zip(links.origin.tolist(), reader.identify(links.origin), strict=True))
        claims = reader.edge_claims(links.edge, (*HOP_MARKS, VIA, DEVELOPMENT, EXTRAS, WITH_EXTRA, RELEASE))
        for hop, of_edge in zip(hops_in(links), claims, strict=True):
            for claim in of_edge or [Claim("", {})]:
                self._into[hop.reached][claim.source].append(ClaimedHop(hop, claim))
