"""What was found and what couldn't be seen, for the load report and for the source's details."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from hopline.core.batches import FROM, TO, EdgeBatch, End, Origin, Source
from hopline.core.columns import rows_of
from hopline.core.phrases import counted
from hopline.sources.already_loaded import nodes_in
from hopline.sources.discovery.directory import is_internal
from hopline.sources.discovery.findings import Address, Place
from hopline.sources.discovery.units import Unit
from hopline.sources.vocabulary import DEPENDS_ON, INFERRED, OBSERVED_BY, OWNS, PLUMBING, SERVICE, some

_MOST_KEPT = 200


def _edges(sources: list[Source], type_: str) -> Iterator[tuple[End, End, bool]]:
    """The ends of each edge of a type, and whether it is inferred. An end with no label may name a service."""
    services = {node.key for source in sources for node in nodes_in(source, [SERVICE])}

    def end(label: str | None, key: str) -> End:
        return End(SERVICE if label is None and key in services else label, key)

    for batch in (batch for source in sources for batch in source.batches):
        if isinstance(batch, EdgeBatch) and batch.type == type_:
            for row in rows_of(batch.table):
                yield end(batch.source_label, row[FROM]), end(batch.target_label, row[TO]), INFERRED in row


def _between_services(sources: list[Source], type_: str) -> dict[tuple[End, End], bool]:
    """Each pair of services that edges of a type join, across any plumbing, and whether only inferred ones do."""
    onward: dict[End, set[End]] = defaultdict(set)
    for source, target, _ in _edges(sources, DEPENDS_ON):
        if source.label in PLUMBING:
            onward[source].add(target)
    pairs: dict[tuple[End, End], bool] = {}
    for source, target, is_inferred in _edges(sources, type_):
        reached = [target] if source.label == SERVICE else []
        for end in reached:
            reached += onward[end].difference(reached)
            if end.label == SERVICE and end != source:
                pairs[source, end] = pairs.get((source, end), True) and is_inferred
    return pairs


@dataclass
class Overview:
    """`sources` are all those of the load, since a catalog or traces beside the code say more of the same services."""

    sources: list[Source]
    units: list[Unit]
    unmatched: list[tuple[Unit, Address]]
    libraries: int
    passed_over: dict[str, str]
    unrendered_charts: int
    cite: Callable[[Place], Origin]

    def __post_init__(self) -> None:
        self._services = {node.end for source in self.sources for node in nodes_in(source, [SERVICE])}
        pairs = _between_services(self.sources, DEPENDS_ON)
        self._dependencies, self._inferred = len(pairs), sum(pairs.values())
        linked = {end for pair in pairs for end in pair}
        linked.update(observer for _, observer in _between_services(self.sources, OBSERVED_BY))
        self._isolated = sorted(end.key for end in self._services - linked)
        self._owned = len(self._services.intersection(owned for _, owned, _ in _edges(self.sources, OWNS)))
        # One for each host, with the estate's own first: those are likelier to be a service that was missed.
        self._hosts: dict[str, tuple[Unit, Address]] = {}
        for unit, address in sorted(self.unmatched, key=lambda pair: not is_internal(pair[1].host)):
            self._hosts.setdefault(address.host, (unit, address))

    def details(self) -> dict[str, Any]:
        """What is stored. A host is part of a value, so only where it is written is kept."""
        unmatched = [
            {"unit": unit.end.key, "via": address.via, **self.cite(address.place)._asdict()}
            for unit, address in list(self._hosts.values())[:_MOST_KEPT]
        ]
        return {
            "services": len(self._services),
            "dependencies": self._dependencies,
            "inferred": self._inferred,
            "libraries": self.libraries,
            "owned": self._owned,
            "isolated": self._isolated[:_MOST_KEPT],
            "unmatched": unmatched,
            "passed_over": len(self.passed_over),
            "next_step": self._next_step(),
        }

    def lines(self) -> list[str]:
        """The start of the load report."""
        dependencies = counted(self._dependencies, "dependency", "dependencies")
        found = f"Found {counted(len(self._services), 'service')} and {dependencies} between them"
        found += f" ({self._inferred:,} inferred)" if self._inferred else ""
        found += (
            f", and {counted(self.libraries, 'shared library', 'shared libraries')}" if self.libraries else ""
        )
        lines = [f"{found}. Owners are known for {self._owned or 'none'}."]
        if self._isolated:
            lines.append(f"No known dependency, either way: {some(self._isolated, 8)}.")
        if self._hosts:
            places = ((host, self.cite(address.place)) for host, (_, address) in self._hosts.items())
            hosts = some(
                (f"{host} ({':'.join(map(str, filter(None, origin)))})" for host, origin in places), 4
            )
            lines.append(f"Addresses that match no service: {hosts}.")
        if self.passed_over:
            files = (f"{self.cite(Place(path, 0)).file} ({why})" for path, why in self.passed_over.items())
            lines.append(f"Passed over {counted(len(self.passed_over), 'file')}: {some(files, 3)}.")
        if step := self._next_step():
            lines.append(f"What would help most: {step}")
        return lines

    def _next_step(self) -> str | None:
        is_thin = 4 * len(self._isolated) > len(self._services)
        missing = sum(map(is_internal, self._hosts))
        if is_thin and self.unrendered_charts:
            return "Load again with --render, so that Helm fills in its charts."
        if is_thin and not any(unit.has_code for unit in self.units):
            return "Load the services' source code or their traces too, since these files name few addresses."
        if is_thin or missing > max(2, len(self._services) // 5):
            return (
                "Load traces, or add the missing names and edges under sources.corrections in hopline.yaml."
            )
        if not self._owned:
            return "Add a CODEOWNERS file or team labels, so that answers can say who owns each service."
        return None
