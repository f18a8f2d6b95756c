"""What was found and what couldn't be seen, for the load report and for the source's details."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from hopline.core.batches import Origin
from hopline.core.wording import counted
from hopline.sources.discovery.directory import Directory, is_internal
from hopline.sources.discovery.findings import Address, Link, Place
from hopline.sources.discovery.units import Unit
from hopline.sources.vocabulary import DEPENDS_ON, INFERRED, OBSERVED_BY, OWNS, some

_MOST_KEPT = 200


@dataclass
class Overview:
    units: list[Unit]
    links: list[Link]
    directory: Directory
    unmatched: list[tuple[Unit, Address]]
    libraries: int
    passed_over: dict[str, str]
    unrendered_charts: int
    cite: Callable[[Place], Origin]

    def __post_init__(self) -> None:
        pairs: dict[tuple[Unit, Unit], bool] = {}
        linked: set[Unit] = set()
        for link in self.links:
            source, targets = self.directory.units.get(link.source), self.directory.behind(link.target)
            if source and link.type == DEPENDS_ON:
                for target in targets:
                    pairs[source, target] = pairs.get((source, target), True) and INFERRED in link.properties
            elif source and link.type == OBSERVED_BY:
                linked.update(targets)
        linked.update(unit for pair in pairs for unit in pair)
        self._dependencies, self._inferred = len(pairs), sum(pairs.values())
        self._isolated = sorted(unit.end.key for unit in self.units if unit not in linked)
        self._owned = len(
            {link.target for link in self.links if link.type == OWNS} & self.directory.units.keys()
        )
        # One for each host, with the estate's own first: those are likelier to be a service that was missed.
        ordered = sorted(self.unmatched, key=lambda pair: not is_internal(pair[1].host))
        self._hosts = {address.host: (unit, address) for unit, address in reversed(ordered)}
        self._hosts = {address.host: self._hosts[address.host] for _, address in ordered}

    def details(self) -> dict[str, Any]:
        """What is stored. A host is part of a value, so only where it is written is kept."""
        unmatched = [
            {"unit": unit.end.key, "via": address.via, **self.cite(address.place)._asdict()}
            for unit, address in list(self._hosts.values())[:_MOST_KEPT]
        ]
        return {
            "services": len(self.units),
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
        found = f"Found {counted(len(self.units), 'service')} and {dependencies} between them"
        found += f" ({self._inferred:,} inferred)" if self._inferred else ""
        found += (
            f", and {counted(self.libraries, 'shared library', 'shared libraries')}" if self.libraries else ""
        )
        lines = [f"{found}. Owners are known for {self._owned or 'none'}."]
        if self._isolated:
            lines.append(f"No known dependency, either way: {some(self._isolated, 8)}.")
        if self._hosts:
            places = ((host, self.cite(address.place)) for host, (_, address) in self._hosts.items())
            hosts = some((f"{host} ({origin.file}:{origin.line})" for host, origin in places), 4)
            lines.append(f"Addresses that match no service: {hosts}.")
        if self.passed_over:
            files = (f"{self.cite(Place(path, 0)).file} ({why})" for path, why in self.passed_over.items())
            lines.append(f"Passed over {counted(len(self.passed_over), 'file')}: {some(files, 3)}.")
        if step := self._next_step():
            lines.append(f"What would help most: {step}")
        return lines

    def _next_step(self) -> str | None:
        is_thin = 4 * len(self._isolated) > len(self.units)
        missing = sum(map(is_internal, self._hosts))
        if is_thin and self.unrendered_charts:
            return "Load again with --render, so that Helm fills in its charts."
        if is_thin and not any(unit.has_code for unit in self.units):
            return "Load the services' source code or their traces too, since these files name few addresses."
        if is_thin or missing > max(2, len(self.units) // 5):
            return (
                "Load traces, or add the missing names and edges under sources.corrections in hopline.yaml."
            )
        if not self._owned:
            return "Add a CODEOWNERS file or team labels, so that answers can say who owns each service."
        return None
