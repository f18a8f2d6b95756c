"""The edges that nothing declares: an address that reaches a unit, and what the conventions imply."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from hopline.core.batches import End
from hopline.sources.discovery.addresses import key_words
from hopline.sources.discovery.conventions import Conventions, first_sign, fits
from hopline.sources.discovery.directory import Directory, is_internal, is_local
from hopline.sources.discovery.findings import Address, Clues, Definition, Link, Place, infers
from hopline.sources.discovery.libraries import Library
from hopline.sources.discovery.spellings import without_role
from hopline.sources.discovery.units import Unit
from hopline.sources.discovery_options import Convention
from hopline.sources.vocabulary import DEPENDS_ON, INFERRED, OBSERVED_BY, VIA

_NO_HOSTS = frozenset({"0.0.0.0", "true", "false", "null", "none"})


class Inference:
    """Each pair of units gets one edge, from the surest evidence. Only manifests repeat one, each in its own source."""

    def __init__(
        self, units: list[Unit], declared: list[Link], directory: Directory, conventions: Conventions
    ) -> None:
        self.links: list[Link] = []
        self.unmatched: list[tuple[Unit, Address]] = []
        self._units, self._directory, self._conventions = units, directory, conventions
        self._declared = {(link.source, link.target) for link in declared if INFERRED not in link.properties}
        self._needs: dict[Unit, set[Unit]] = defaultdict(set)
        self._pairs: set[tuple[End, End]] = set()
        self._servers: dict[str, list[Unit]] = defaultdict(list)
        for unit in units:
            for kind in unit.kinds:
                self._servers[kind].append(unit)
        for link in (one for one in declared if one.type == DEPENDS_ON):
            if link.source in directory.units:
                self._note(directory.units[link.source], link.target)

    def run(self, libraries: list[Library], shared: Clues) -> None:
        for library in libraries:
            self._lend(library)
        for unit in self._units:
            self._from_addresses(unit)
        for unit in self._units:
            self._from_clients(unit)
        for unit in self._units:
            self._from_shared_settings(unit, shared)
        for unit in self._units:
            self._from_reach(unit)

    def _lend(self, library: Library) -> None:
        """A library's addresses are its users' if it has one user, or is the client of one service."""
        addresses = library.clues.addresses
        reached = {
            end for one in addresses for user in library.users[:1] for end in self._directory.find(one, user)
        }
        if len(library.users) == 1 or len(reached) == 1:
            for user in library.users:
                user.clues.addresses += addresses

    def _from_addresses(self, unit: Unit) -> None:
        held: list[tuple[Address, Definition | None]] = [
            (address, one) for one in unit.definitions for address in one.clues.addresses
        ]
        held += [(address, None) for address in unit.clues.addresses]
        given = {variable for one in unit.definitions for variable in one.variables}
        settled: set[str] = set()
        for address, definition in sorted(held, key=lambda pair: (pair[0].by_name, is_local(pair[0]))):
            # `localhost`, or a variable's name, stands in only where nothing gives the real address.
            is_stand_in = address.by_name or is_local(address)
            if is_stand_in and (key_words(address.via) in settled or address.variable in given):
                continue
            targets = self._directory.find(address, unit, definition)
            if targets and not is_stand_in and " " not in address.via:
                settled.add(key_words(address.via))
            if not targets and not is_stand_in and _is_worth_reporting(address, definition):
                self.unmatched.append((unit, address))
            for target in targets:
                if not (is_local(address) and self._has_a_server_like(unit, target)):
                    self._add(unit, target, address.place, address.via, definition)

    def _has_a_server_like(self, unit: Unit, target: End) -> bool:
        kinds = {kind for one in self._directory.behind(target) for kind in one.kinds}
        return any(kinds & other.kinds.keys() for other in self._needs[unit])

    def _from_clients(self, unit: Unit) -> None:
        for kind, servers in self._servers.items():
            row = self._conventions.servers[kind]
            place = self._as_client(unit, row)
            if place and kind not in unit.kinds and self._needs[unit].isdisjoint(servers):
                for server in self._meant_by(unit, servers):
                    self._add(unit, server.end, place, f"the {kind} convention")

    def _as_client(self, unit: Unit, row: Convention) -> Place | None:
        signs = unit.clues.signs
        return None if row.clients and first_sign(signs, row.unless) else first_sign(signs, row.clients)

    def _meant_by(self, unit: Unit, servers: list[Unit]) -> list[Unit]:
        """The server that is named after the unit, or else the only one, unless that is named after another."""
        if own := [one for one in servers if _is_named_after(one, unit)]:
            return own[:1]
        if len(servers) > 1:
            is_one_cluster = len({without_role(one.name.rstrip("0123456789")) for one in servers}) == 1
            return servers[:1] if is_one_cluster else [one for one in servers if one.has_code][:1]
        is_anothers = not servers[0].has_code and any(
            other.has_code and _is_named_after(servers[0], other) for other in self._units
        )
        return [] if is_anothers else servers

    def _from_shared_settings(self, unit: Unit, shared: Clues) -> None:
        """Settings that all get are used only by those with the library for them."""
        if not any(row.serves_settings for other in self._needs[unit] for row in other.kinds.values()):
            return
        for address in shared.addresses:
            for target in self._directory.find(address, unit):
                rows = [
                    row for one in self._directory.behind(target) for row in one.kinds.values() if row.clients
                ]
                if not rows or any(self._as_client(unit, row) for row in rows):
                    self._add(unit, target, address.place, address.via)

    def _from_reach(self, unit: Unit) -> None:
        """A gateway with no routes of its own serves whatever registers where it does."""
        for kind, row in unit.kinds.items():
            if not row.reaches or first_sign(unit.clues.signs, row.unless):
                continue
            place = first_sign(unit.clues.signs, row.signs) or unit.definitions[0].place
            for other in self._reached(unit, row):
                self._add(unit, other.end, place, f"the {kind} convention")

    def _reached(self, unit: Unit, row: Convention) -> Iterator[Unit]:
        if "everything" in row.reaches:
            yield from (other for other in self._units if other.variants & unit.variants)
        elif all(other.kinds for other in self._needs[unit]):
            registries = {one for one in self._needs[unit] if one.kinds.keys() & set(row.reaches)}
            yield from (other for other in self._units if not other.kinds and self._needs[other] & registries)

    def _add(
        self, unit: Unit, target: End, place: Place, via: str, definition: Definition | None = None
    ) -> None:
        pair, file = (unit.end, target), definition.file if definition else None
        if (
            self._directory.behind(target) == [unit]
            or pair in self._declared
            or (pair in self._pairs and not file)
        ):
            return
        self._note(unit, target)
        properties = {INFERRED: True, VIA: via} | ({"variable": via} if file else {})
        self.links.append(Link(unit.end, target, place, properties, file))

    def _note(self, unit: Unit, target: End) -> None:
        behind = self._directory.behind(target)
        self._needs[unit].update(behind)
        self._pairs.update((unit.end, end) for end in (target, *(one.end for one in behind)))


def _is_named_after(server: Unit, unit: Unit) -> bool:
    stem = without_role(unit.name)
    return server is not unit and len(stem) > 2 and without_role(server.name).startswith(stem)


def _is_worth_reporting(address: Address, definition: Definition | None) -> bool:
    """Code is full of the addresses of documents, so a public one counts only in a manifest."""
    is_name = address.host not in _NO_HOSTS and any(map(str.isalpha, address.host))
    return address.certain and is_name and (definition is not None or is_internal(address.host))


def with_telemetry_apart(link: Link, directory: Directory, conventions: Conventions) -> Link:
    """A dependency that only carries spans, logs or metrics becomes `OBSERVED_BY`, from the one that is observed."""
    source, targets = directory.units.get(link.source), directory.behind(link.target)
    if link.type != DEPENDS_ON or source is None or not targets or not infers(link.file):
        return link
    via = key_words(link.properties.get(VIA, ""))
    is_observer = any(row.telemetry for row in source.kinds.values())
    if source.does("scrapes") and not _serves_the_observer(source, via, targets):
        return replace(link, source=link.target, target=link.source, type=OBSERVED_BY)
    is_export = fits(via, conventions.telemetry_keys) and not all(
        one.has_code and not one.kinds for one in targets
    )
    if not is_observer and (is_export or all(one.does("receives") for one in targets)):
        return replace(link, type=OBSERVED_BY)
    return link


def _serves_the_observer(observer: Unit, via: str, targets: list[Unit]) -> bool:
    """Whether a scraper needs the target itself, as it needs its storage and its registry."""
    if "scrape" in via or "receivers" in via:
        return False
    rows = [row for one in targets for row in one.kinds.values()]
    return "exporters" in via or any(row.telemetry or observer.has_code for row in rows)
