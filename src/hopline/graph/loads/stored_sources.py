"""Lists the sources that a graph holds, compares them, and takes them out."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from hopline.core.batches import EdgeBatch, NodeBatch, Source
from hopline.core.errors import HoplineError, did_you_mean
from hopline.core.records import SOURCE_KIND, Record
from hopline.engines.protocol import Conflict, Write
from hopline.engines.tenant import Tenant
from hopline.graph.loads.reports import LoadReport, SourceReport, load_report, source_report, whole_graph
from hopline.sources.already_loaded import Stored
from hopline.sources.drift import TRACE_FORMATS, Drift, find_drift
from hopline.sources.file import Load, source_name
from hopline.sources.options import ReadOptions
from hopline.sources.packages.after_load import drop_lost_joins
from hopline.sources.registry import known_formats

ATTEMPTS = 10
"""How often a write starts again because another writer came first."""


def source_records(tenant: Tenant) -> dict[str, Record]:
    """By name, in the order in which they were first loaded."""
    records = sorted(tenant.facts.records(SOURCE_KIND), key=lambda record: record.body["number"])
    return {record.id: record for record in records}


def list_sources(tenant: Tenant) -> list[SourceReport]:
    if not (records := source_records(tenant)):
        whole_graph(tenant)  # Refuses a store that was never loaded, which may be a mistyped one.
    return [source_report(record) for record in records.values()]


def drift(tenant: Tenant) -> Drift:
    if not any(source.format in TRACE_FORMATS for source in list_sources(tenant)):
        raise HoplineError("No traces are loaded, so there is nothing to compare the declarations with.")
    return find_drift(tenant.facts.dump().sources)


def unload(tenant: Tenant, given: Sequence[str], base: Path) -> LoadReport:
    """Each is a source's name, its file, or a folder of them. If one matches nothing, nothing is taken out."""
    sources = list_sources(tenant)
    removed = list(dict.fromkeys(name for one in given for name in _matching(one, sources, base)))
    before = whole_graph(tenant).version
    return load_report(tenant, before, withdraw(tenant, removed, base), removed=removed)


def withdraw(tenant: Tenant, names: Sequence[str], base: Path) -> int:
    """Takes sources out, with what other sources inferred from them, and gives the new version."""
    for _ in range(ATTEMPTS):
        with suppress(Conflict):
            return tenant.facts.write(_withdrawal(tenant, names, base))
    raise HoplineError("Others kept changing the graph, so nothing was taken out. Try again.")


def _withdrawal(tenant: Tenant, names: Sequence[str], base: Path) -> Write:
    estate = frozenset(one.name for one in known_formats().values() if one.joins_by_name)
    version, records = whole_graph(tenant).version, source_records(tenant)
    left = {name: record.body["format"] for name, record in records.items() if name not in names}
    load = Load(ReadOptions(), base, stored=Stored(left, fetch=tenant.facts.sources), estate_formats=estate)
    drop_lost_joins(load)
    revised = load.reading.revised
    for source in revised.values():
        source.details |= counts_in(source)
    # These are written back as they were read, which must not undo another writer's reload of them.
    expected = version if revised else None
    return Write(list(revised.values()), revised=revised.keys(), withdraw=names, expected_version=expected)


def counts_in(source: Source) -> dict[str, int]:
    nodes = [batch.table for batch in source.batches if isinstance(batch, NodeBatch)]
    edges = [batch.table for batch in source.batches if isinstance(batch, EdgeBatch)]
    return {"nodes": sum(map(len, nodes)), "edges": sum(map(len, edges))}


def _matching(given: str, sources: list[SourceReport], base: Path) -> list[str]:
    if any(source.name == given for source in sources):
        return [given]
    if not given:
        raise HoplineError("A source's name can't be empty.")
    path = Path(given).resolve()
    files = [source for source in sources if "files" in source.details]
    if inside := [source.name for source in files if (base / source.name).is_relative_to(path)]:
        return inside
    for source in files:
        if source_name(path, base) in source.details["files"]:
            raise HoplineError(
                f"{given} is an overlay of {source.name}. To drop it, load {source.name} without it."
            )
    raise HoplineError(
        f"No source is called {given}. {did_you_mean(given, (source.name for source in sources))}"
    )
