"""The packages that an advisory is about, and the statements that clear them."""

from __future__ import annotations

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from hopline.core.arrays import distinct, numbers
from hopline.core.errors import Refusal
from hopline.core.names import aliases_in
from hopline.engines.reader import Move
from hopline.packs.bundled.ops.shipments import Shipment, Shipments
from hopline.sources.packages.package_urls import PackageName
from hopline.sources.vocabulary import ADVISORY, AFFECTS, ALIASES, NOT_AFFECTED_BY, PRODUCT, VULNERABLE_TO
from hopline.traversal.package_lookup import Fitting, packages_called, within
from hopline.traversal.view import View

_VERSIONS = "versions"
_REASONS = ("state", "justification", "detail")


class Clearance(NamedTuple):
    """A statement that something is not affected."""

    source: str
    said: dict[str, Any]

    @property
    def reason(self) -> str:
        state, justification, detail = (str(self.said.get(name, "")) for name in _REASONS)
        words = (justification or state or "its version is unaffected").replace("_", " ")
        return f"{words}: {detail.rstrip('.')}" if detail else words


@dataclass
class AdvisoryFacts:
    summary: dict[str, Any]
    packages: Fitting = field(default_factory=Fitting)
    clearances: dict[int, list[Clearance]] = field(default_factory=lambda: defaultdict(list))
    only_cleared: set[int] = field(default_factory=set)
    """What is named only to say that it is not affected, such as a whole product."""

    def clearing(self, shipment: Shipment, walked: Shipments) -> str | None:
        """Why it is not affected, if a statement about the product, or about a package in that product, says so."""
        keys = {walked.refs[node].key for node in shipment.nodes}
        sources = {shipment.source, *(each.claim.source for each in shipment.chain)}
        for node in shipment.nodes:
            for one in self.clearances.get(node, ()):
                if one.source in sources or one.said.get(PRODUCT, walked.refs[node].key) in keys:
                    return one.reason
        return None


def advisory_called(view: View, text: str) -> AdvisoryFacts | None:
    """What all the records say that go by this id, or that have it or each other's as an alias."""
    reader = view.reader
    if ADVISORY not in view.schema.labels:
        return None

    def called(names: list[str]) -> list[int]:
        found = [node for nodes in (*reader.lookup(names), *map(reader.aliased, names)) for node in nodes]
        return reader.with_label(distinct(numbers(found)), ADVISORY).tolist() if found else []

    if not (nodes := called([text])):
        return None
    records = reader.node_properties(numbers(nodes))
    # A record that bundles several others, such as a distribution's update, is no alias of each.
    own = [
        record for record in records if record["name"].casefold() == text.casefold().removeprefix("advisory:")
    ]
    nodes = called([text, *(alias for record in own for alias in aliases_in(record.get(ALIASES)))])
    records = [*own, *reader.node_properties(numbers(nodes))]
    summary = {"id": own[0]["name"] if own else text.upper() if text[:3].upper() == "CVE" else text}
    for name in ("summary", "severity"):
        summary |= next(({name: record[name]} for record in records if name in record), {})
    if all("withdrawn" in record for record in records):
        summary["withdrawn"] = records[0]["withdrawn"]
    facts = AdvisoryFacts(summary)
    for entry in dict.fromkeys(entry for record in records for entry in aliases_in(record.get(AFFECTS))):
        url, _, versions = entry.partition(" ")
        facts.packages.add(within(reader, packages_called(reader, PackageName.of(url)), versions))
    _add_statements(view, nodes, facts)
    return facts


def _add_statements(view: View, advisories: list[int], facts: AdvisoryFacts) -> None:
    reader = view.reader
    types = frozenset({VULNERABLE_TO, NOT_AFFECTED_BY}.intersection(view.schema.types))
    links = reader.expand(numbers(advisories), Move(incoming=types))
    claims = reader.edge_claims(links.edge, (*_REASONS, PRODUCT, _VERSIONS))
    stated = list(zip(links.reached.tolist(), reader.types(links.edge), claims, strict=True))
    facts.packages.add(Fitting({node: True for node, type_, _ in stated if type_ == VULNERABLE_TO}))
    for node, type_, of_edge in stated:
        for claim in of_edge if type_ == NOT_AFFECTED_BY else ():
            holds = _holds_for(view, node, aliases_in(claim.said.get(_VERSIONS)))
            # What clears some versions can't clear an unknown one, if others are said to be affected.
            if holds or (holds is None and node not in facts.packages.certain):
                facts.clearances[node].append(Clearance(*claim))
    facts.only_cleared = facts.clearances.keys() - facts.packages.certain.keys()
    facts.packages.add(Fitting(dict.fromkeys(facts.only_cleared, True)))


def _holds_for(view: View, node: int, ranges: list[str]) -> bool | None:
    found = Fitting({} if ranges else {node: True})
    for versions in ranges:
        with suppress(Refusal):
            found.add(within(view.reader, {node: view.ref(node)}, versions))
    return found.certain[node] or None if found.certain else False
