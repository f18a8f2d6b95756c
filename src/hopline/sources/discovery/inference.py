"""The edges that nothing declares: an address that reaches a unit, and what the conventions imply."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from hopline.core.batches import UNDECLARED, End
from hopline.sources.discovery.conventions import Conventions, first_sign, fits
from hopline.sources.discovery.directory import Directory, is_internal, is_local
from hopline.sources.discovery.findings import Address, Clues, Definition, Link, Place, Platform, infers
from hopline.sources.discovery.spellings import key_words, squashed, without_role, words_of
from hopline.sources.discovery.units import Unit
from hopline.sources.discovery_options import Convention
from hopline.sources.vocabulary import DEPENDS_ON, INFERRED, OBSERVED_BY, VIA

_NO_HOSTS = frozenset({"0.0.0.0", "true", "false", "null", "none", "stdin", "stdout", "stderr"})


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

    def run(self, shared: Clues) -> None:
        for unit in self._units:
            self._from_addresses(unit)
        for unit in self._units:
            self._from_clients(unit)
        for unit in self._units:
            self._from_shared_settings(unit, shared)
        for unit in self._units:
            self._from_reach(unit)
        self._from_store_names()

    def _from_addresses(self, unit: Unit) -> None:
        held: list[tuple[Address, Definition | None]] = [
            (address, one) for one in unit.definitions for address in one.clues.addresses
        ]
        held += [(address, None) for address in unit.clues.addresses]
        given = {variable for one in unit.definitions for variable in one.variables}
        settled: set[str] = set()
        unmatched = []
        for address, definition in sorted(held, key=lambda pair: (pair[0].by_name, is_local(pair[0]))):
            # `localhost`, or a variable's name, stands in only where nothing gives the real address.
            is_stand_in = address.by_name or is_local(address)
            if is_stand_in and (key_words(address.via) in settled or address.variable in given):
                continue
            targets = self._directory.find(address, unit, definition)
            if targets and not is_stand_in and " " not in address.via:
                settled.add(key_words(address.via))
            if not targets and not is_stand_in and _is_worth_reporting(address, definition):
                unmatched.append(address)
            for target in targets:
                if not (is_local(address) and self._has_a_server_like(unit, target)):
                    self._add(unit, target, address.place, address.via, definition)
        # A setting that another file or branch settles is no gap.
        self.unmatched += ((unit, one) for one in unmatched if key_words(one.via) not in settled)

    def _has_a_server_like(self, unit: Unit, target: End) -> bool:
        kinds = {kind for one in self._directory.behind(target) for kind in one.kinds}
        return any(kinds & other.kinds.keys() for other in self._needs[unit])

    def _from_clients(self, unit: Unit) -> None:
        for kind, servers in self._servers.items():
            row = self._conventions.table.servers[kind]
            place = _as_client(unit, row)
            if place and kind not in unit.kinds and self._needs[unit].isdisjoint(servers):
                for server in self._meant_by(unit, servers):
                    self._add(unit, server.end, place, f"the {kind} convention")

    def _meant_by(self, unit: Unit, servers: list[Unit]) -> list[Unit]:
        """The server that is named after the unit, or else the only one, unless that is named after another."""
        if own := [one for one in servers if _is_named_after(one, unit)]:
            return own[:1]
        if len(servers) > 1:
            is_one_cluster = len({without_role(one.name.rstrip("0123456789")) for one in servers}) == 1
            return servers[:1] if is_one_cluster else [one for one in servers if one.has_code][:1]
        is_anothers = not servers[0].has_code and any(
            _is_named_after(servers[0], other) and not other.kinds.keys() & servers[0].kinds.keys()
            for other in self._units
        )
        return [] if is_anothers else servers

    def _from_shared_settings(self, unit: Unit, shared: Clues) -> None:
        """Settings that all get are used only by those with the library for them."""
        is_served = any(row.serves_settings for other in self._needs[unit] for row in other.kinds.values())
        for address in shared.addresses if is_served or unit.gets_shared_settings else ():
            for target in self._directory.find(address, unit):
                rows = [
                    row for one in self._directory.behind(target) for row in one.kinds.values() if row.clients
                ]
                if not rows or any(_as_client(unit, row) for row in rows):
                    self._add(unit, target, address.place, address.via)

    def _from_reach(self, unit: Unit) -> None:
        """A gateway with no routes of its own serves whatever asks for it, or registers where it does."""
        for kind, row in unit.kinds.items():
            for other in self._units if row.fronts else ():
                if label := first_sign(other.clues.signs, row.fronts):
                    self._add(unit, other.end, label, f"the {kind} convention")
            if not row.reaches or first_sign(unit.clues.signs, row.unless):
                continue
            place = first_sign(unit.clues.signs, row.signs) or unit.definitions[0].place
            for other in self._reached(unit, row):
                self._add(unit, other.end, place, f"the {kind} convention")

    def _reached(self, unit: Unit, row: Convention) -> Iterator[Unit]:
        if "everything" in row.reaches:
            yield from (other for other in self._units if other.variants & unit.variants)
        elif all(other.kinds or not other.has_code for other in self._needs[unit]):
            registries = {one for one in self._needs[unit] if one.kinds.keys() & set(row.reaches)}
            yield from (other for other in self._units if not other.kinds and self._needs[other] & registries)

    def _from_store_names(self) -> None:
        """`orders-db`, which nothing is known to need, is the store of `orders` if that one's code is elsewhere."""
        needed = {other for others in self._needs.values() for other in others}
        for store in (one for one in self._units if one not in needed and not one.has_code):
            *stem, last = words_of(store.name) or [""]
            definition = store.definitions[0]
            is_in_folder = not (definition.file and definition.file.named)
            if stem and is_in_folder and fits(last, self._conventions.table.store_words):
                owner = Address("-".join(stem), "", definition.place, by_name=True)
                for end in self._directory.find(owner, store):
                    for unit in (
                        one for one in self._directory.behind(end) if not one.has_code and not one.kinds
                    ):
                        self._add(unit, store.end, definition.place, "the store's name")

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


def implied_servers(units: list[Unit], conventions: Conventions) -> list[Unit]:
    """A broker or a registry that several programs are clients of is there, though no file here starts it."""
    found = []
    for kind, row in conventions.table.servers.items():
        if not row.shared or any(kind in one.kinds or kind in squashed(one.name) for one in units):
            continue
        places = [place for one in units if one.has_code and (place := _as_client(one, row))]
        if len(places) > 1:
            definition = Definition(kind, Platform.CODE, places[0], "code", properties={UNDECLARED: True})
            found.append(Unit([definition], kinds={kind: row}, telemetry=set(row.telemetry)))
    return found


def _as_client(unit: Unit, row: Convention) -> Place | None:
    signs = unit.clues.signs
    return None if row.clients and first_sign(signs, row.unless) else first_sign(signs, row.clients)


def _is_named_after(server: Unit, unit: Unit) -> bool:
    stem = without_role(unit.name)
    return server is not unit and len(stem) > 2 and without_role(server.name).startswith(stem)


def _is_worth_reporting(address: Address, definition: Definition | None) -> bool:
    """Code is full of the addresses of documents, so a public one counts only in a manifest."""
    is_name = address.host not in _NO_HOSTS and len(address.host) > 1 and address.host[0].isalpha()
    return address.certain and is_name and (definition is not None or is_internal(address.host))


def with_telemetry_apart(link: Link, directory: Directory, conventions: Conventions) -> Link:
    """A dependency that only carries spans, logs or metrics becomes `OBSERVED_BY`, from the one that is observed."""
    source, targets = directory.units.get(link.source), directory.behind(link.target)
    if link.type != DEPENDS_ON or source is None or not targets or not infers(link.file):
        return link
    via = key_words(link.properties.get(VIA, ""))
    is_observer = bool(source.telemetry)
    is_scraped = "scrapes" in source.telemetry and not _serves_the_observer(source, via, targets)
    is_shown = "shows" in source.telemetry and all(one.projects and not one.kinds for one in targets)
    if is_scraped or is_shown:
        return replace(link, source=link.target, target=link.source, type=OBSERVED_BY)
    is_export = fits(via, conventions.table.telemetry_keys) and not all(
        one.has_code and not one.kinds for one in targets
    )
    if not is_observer and (is_export or all("receives" in one.telemetry for one in targets)):
        return replace(link, type=OBSERVED_BY)
    return link


def _serves_the_observer(observer: Unit, via: str, targets: list[Unit]) -> bool:
    """Whether a scraper needs the target itself, as it needs its storage and its registry."""
    if "scrape" in via or "receivers" in via or any(row.reaches for row in observer.kinds.values()):
        return False
    is_infrastructure = any(one.telemetry or (one.kinds and observer.has_code) for one in targets)
    return is_infrastructure or "exporters" in via or "storage" in via
