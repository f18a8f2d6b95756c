"""Walks up from packages to what ships them, within one bill of materials or lock file at a time.

Files share a package's node, but each resolves that package's dependencies in its own way. A walk over all
the edges would have one service ship the versions that another one locked.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from hopline.core.arrays import distinct, numbers
from hopline.core.errors import OutOfTime
from hopline.core.names import NodeRef
from hopline.core.results import Reason
from hopline.engines.reader import Move
from hopline.facts.fact_tables import Claim
from hopline.sources.vocabulary import DEPENDS_ON, DEVELOPMENT, HOP_MARKS, SERVICE, SHIPS, VIA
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
        self._into: dict[int, dict[str, list[ClaimedHop]]] = {}
        try:
            self._run(list(packages))
        except OutOfTime:
            self.stopped = "timeout"

    def _run(self, packages: list[int]) -> None:
        self._learn(packages)
        level = [
            Shipment(node, node, source, False, ())
            for node in packages
            for source in self._declared_in[node] or [""]
        ]
        seen = {each[:4] for each in level}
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
                    if each[:4] not in seen:
                        seen.add(each[:4])
                        above.append(each)
            if above and len(above[0].chain) > self._view.max_depth:
                self.stopped = "depth_limit"
            if len(seen) > self._view.max_nodes:
                self.stopped = "node_limit"
            level = above

    def _is_top(self, shipment: Shipment, longer: list[Shipment]) -> bool:
        """Whether it is what its file describes, with no service above. Another file may still link to it."""
        if not longer:
            return bool(shipment.chain) or not self._into[shipment.holder]
        is_linked = all(
            each.source != shipment.source and self.refs[each.holder].label != SERVICE for each in longer
        )
        return is_linked and bool(shipment.chain) and shipment.source in self._declared_in[shipment.holder]

    def _longer(self, shipment: Shipment) -> Iterator[Shipment]:
        node = shipment.holder
        # What a project needs for its own development doesn't pass to those who use that project.
        is_own_tool = (
            bool(shipment.chain) and self._starts_development(shipment) and self._is_project(shipment)
        )
        for source, claimed in self._into[node].items():
            # A file that refers to a package without listing it takes another file's word for what is inside.
            if source == shipment.source or source not in self._declared_in[node]:
                for each in claimed:
                    if not is_own_tool or self.refs[each.hop.origin].label == SERVICE:
                        is_development = shipment.is_development or each.claim.said.get(DEVELOPMENT) is True
                        chain = (each, *shipment.chain)
                        yield Shipment(each.hop.origin, shipment.package, source, is_development, chain)

    def _starts_development(self, shipment: Shipment) -> bool:
        return shipment.chain[0].claim.said.get(DEVELOPMENT) is True

    def _is_project(self, shipment: Shipment) -> bool:
        """A lock file's own projects have its name in their keys."""
        return self.refs[shipment.holder].key.partition("#")[0] == shipment.source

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
        claims = reader.edge_claims(links.edge, (*HOP_MARKS, VIA, DEVELOPMENT))
        for hop, of_edge in zip(hops_in(links), claims, strict=True):
            for claim in of_edge or [Claim("", {})]:
                self._into[hop.reached][claim.source].append(ClaimedHop(hop, claim))
