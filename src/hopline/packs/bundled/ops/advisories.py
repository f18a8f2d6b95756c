"""The packages that an advisory is about, and the statements that clear them."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from hopline.core.arrays import distinct, numbers
from hopline.core.batches import UNDECLARED
from hopline.core.errors import Refusal
from hopline.core.names import aliases_in
from hopline.engines.reader import Move, Reader
from hopline.facts.fact_tables import Claim
from hopline.packs.bundled.ops.shipments import Shipment, Shipments
from hopline.sources.packages.distributions import DISTRIBUTION_TYPES, RELEASE, SOURCE_PACKAGE
from hopline.sources.packages.package_urls import PackageName
from hopline.sources.vocabulary import (
    ADVISORY,
    AFFECTS,
    ALIASES,
    NOT_AFFECTED_BY,
    PACKAGE,
    PRODUCT,
    VULNERABLE_TO,
)
from hopline.traversal.package_lookup import Fitting, packages_called, stated, versions_of, within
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
    releases: dict[int, set[str | None]] = field(default_factory=lambda: defaultdict(set))
    """The releases of its distribution in which each package is affected. None is all of them."""
    own_releases: dict[int, str] = field(default_factory=dict)

    def is_about(self, shipment: Shipment) -> bool:
        """False where it is about the same package in another release of the distribution."""
        said = shipment.chain[-1].claim.said if shipment.chain else {}
        release = said.get(RELEASE) or self.own_releases.get(shipment.package)
        affected = self.releases.get(shipment.package, {None})
        return not release or not affected.isdisjoint({release, None})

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
        _add_range(reader, entry, facts)
    _add_statements(view, nodes, facts)
    return facts


def _add_range(reader: Reader, entry: str, facts: AdvisoryFacts) -> None:
    url, _, versions = entry.partition(" ")
    url, _, release = url.partition("?distro=")
    name = PackageName.of(url)
    packages, source_versions = packages_called(reader, name), {}
    if name.url and name.url.type in DISTRIBUTION_TYPES:
        of_vendor = reader.search(url.rpartition("/")[0], PACKAGE).nodes.tolist()
        sources = {
            node: one.partition("@") for node, one in stated(reader, of_vendor, SOURCE_PACKAGE).items()
        }
        built = {node: version for node, (source, _, version) in sources.items() if source == name.name}
        packages |= zip(built, reader.identify(numbers(list(built))), strict=True)
        source_versions = {node: version for node, version in built.items() if version}
        facts.own_releases |= stated(reader, list(packages), RELEASE)
    for node, is_sure in within(reader, packages, versions, source_versions).certain.items():
        facts.packages.add(Fitting({node: is_sure and (not release or node in facts.own_releases)}))
        facts.releases[node].add(release or None)


def _add_statements(view: View, advisories: list[int], facts: AdvisoryFacts) -> None:
    reader = view.reader
    types = frozenset({VULNERABLE_TO, NOT_AFFECTED_BY}.intersection(view.schema.types))
    links = reader.expand(numbers(advisories), Move(incoming=types))
    claims = reader.edge_claims(links.edge, (*_REASONS, PRODUCT, _VERSIONS))
    statements = [
        (type_, claim, _subjects(view, node, aliases_in(claim.said.get(_VERSIONS)), type_))
        for node, type_, of_edge in zip(links.reached.tolist(), reader.types(links.edge), claims, strict=True)
        for claim in of_edge or [Claim("", {})]
    ]
    for subjects in (subjects for type_, _, subjects in statements if type_ == VULNERABLE_TO):
        facts.packages.add(subjects)
        for node in subjects.certain:
            facts.releases[node].add(None)
    for type_, claim, subjects in statements:
        for node, is_sure in subjects.certain.items() if type_ == NOT_AFFECTED_BY else ():
            # What clears some versions can't clear an unknown one, if others are said to be affected.
            if is_sure or node not in facts.packages.certain:
                facts.clearances[node].append(Clearance(*claim))
    facts.only_cleared = facts.clearances.keys() - facts.packages.certain.keys()
    facts.packages.add(Fitting(dict.fromkeys(facts.only_cleared, True)))


def _subjects(view: View, node: int, ranges: list[str], type_: str) -> Fitting:
    """What a statement holds for. A package URL with no version stands for each version in the ranges."""
    reader, packages = view.reader, {node: view.ref(node)}
    name = PackageName.of(packages[node].key)
    if (
        name.url
        and not versions_of(reader, packages)[node]
        and (ranges or stated(reader, [node], UNDECLARED))
    ):
        packages = packages_called(reader, name)
    elif type_ == VULNERABLE_TO:
        ranges = []
    found = Fitting({} if ranges else dict.fromkeys(packages, True))
    for versions in ranges:
        try:
            found.add(within(reader, packages, versions))
        except Refusal:
            # A range that can't be read may hold any version, but clears none.
            found.add(Fitting(dict.fromkeys(packages if type_ == VULNERABLE_TO else (), False)))
    return found
