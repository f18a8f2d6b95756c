"""Loads sources into a graph, lists them and takes them out."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from hopline.core.batches import EdgeBatch, NodeBatch, Source
from hopline.core.errors import HoplineError, did_you_mean
from hopline.core.limits import Deadline
from hopline.core.policy import EVERYTHING
from hopline.core.records import SOURCE_KIND
from hopline.core.schema import Schema
from hopline.core.wording import counted
from hopline.engines.protocol import Conflict, Progress, Write
from hopline.engines.tenant import Tenant
from hopline.engines.writes import dump
from hopline.knowledge.backup_check import check_record
from hopline.sources.already_loaded import Stored
from hopline.sources.drift import TRACE_FORMATS, Drift, find_drift
from hopline.sources.file import Reading, source_name
from hopline.sources.options import ReadOptions
from hopline.sources.reading import read

_ATTEMPTS = 10
_SECONDS_TO_COUNT = 60
_DECLARING_FORMATS = frozenset({"compose", "backstage", "kubernetes"})


class SourceReport(BaseModel):
    """One source. Its counts are of what it asserts, some of which other sources may assert too."""

    name: str
    format: str
    nodes: int | None
    edges: int | None
    loaded_at: datetime
    details: dict[str, Any]


class LoadReport(BaseModel):
    """What a load or an unload did. `nodes`, `edges`, `labels` and `types` count the whole graph afterwards."""

    sources: list[SourceReport] = []
    removed: list[str] = []
    records: int = 0
    """How many memories, proposals and tasks came from an export."""
    nodes: int
    edges: int
    labels: dict[str, int]
    types: dict[str, int]
    assumed: list[str] = []
    warnings: list[str] = []
    skipped: list[str] = []
    graph_version: int


def load(
    tenant: Tenant, paths: Sequence[Path], options: ReadOptions, base: Path, progress: Progress
) -> LoadReport:
    for _ in range(_ATTEMPTS):
        with suppress(Conflict):
            return _load(tenant, paths, options, base, progress)
    raise HoplineError(
        "Others kept changing the sources that these files join, so nothing was loaded. Try again."
    )


def _load(
    tenant: Tenant, paths: Sequence[Path], options: ReadOptions, base: Path, progress: Progress
) -> LoadReport:
    contents = cache(tenant.facts.contents)
    records = tenant.facts.records(SOURCE_KIND)
    details = {record.id: record.body["details"] for record in records}
    gone = _gone(details, paths, base)
    stored = Stored(
        {record.id: record.body["format"] for record in records if record.id not in gone},
        sum(one.get("nodes", 0) + one.get("edges", 0) for one in details.values()),
        lambda: dump(contents()).sources,
    )
    reading = read(paths, options, base=base, progress=progress, stored=stored, check_record=check_record)
    names = [source.name for source in reading.sources]
    covered = {name for source in reading.sources for name in source.details.get("files", ())}
    removed = sorted((details.keys() & (gone | covered | reading.emptied)).difference(names))
    written = [*reading.sources, *reading.revised.values()]
    for source in written:
        source.details |= _counts(source)
    version = tenant.facts.write(
        Write(
            written,
            revised=reading.revised.keys(),
            withdraw=removed,
            restore=reading.records,
            # A revised source is written back whole, which must not undo another writer's reload of it.
            expected_version=contents().version if reading.revised else None,
            progress=progress,
        )
    )
    loaded = {source.name: source for source in list_sources(tenant)}
    return LoadReport(
        sources=[loaded[name] for name in names if name in loaded],
        removed=removed,
        records=len(reading.records),
        assumed=reading.assumed,
        warnings=[
            *reading.warnings,
            *_drift_warning(tenant, reading, {source.format for source in loaded.values()}),
        ],
        skipped=reading.skipped,
        graph_version=version,
        **_totals(tenant),
    )


def _counts(source: Source) -> dict[str, int]:
    nodes = [batch.table for batch in source.batches if isinstance(batch, NodeBatch)]
    edges = [batch.table for batch in source.batches if isinstance(batch, EdgeBatch)]
    return {"nodes": sum(map(len, nodes)), "edges": sum(map(len, edges))}


def _gone(details: dict[str, Any], paths: Sequence[Path], base: Path) -> set[str]:
    """Sources whose file has left a folder that is being loaded again."""
    folders = [path.resolve() for path in paths if path.is_dir()]
    files = {name: base / name for name in details if "files" in details[name]}
    return {
        name for name, file in files.items() if any(map(file.is_relative_to, folders)) and not file.exists()
    }


def _schema(tenant: Tenant) -> Schema:
    return tenant.facts.read(EVERYTHING, Deadline(_SECONDS_TO_COUNT), tenant.facts.node_budget).schema()


def _totals(tenant: Tenant) -> dict[str, Any]:
    schema = _schema(tenant)
    labels = Counter({label: shape.count for label, shape in sorted(schema.labels.items())})
    types: Counter[str] = Counter()
    for triple, shape in sorted(schema.triples.items()):
        types[triple.type] += shape.count
    counts = {"labels": dict(labels.most_common()), "types": dict(types.most_common())}
    return {"nodes": labels.total(), "edges": types.total(), **counts}


def _drift_warning(tenant: Tenant, reading: Reading, stored_formats: set[str]) -> Iterator[str]:
    has_changed = any(source.format in TRACE_FORMATS | _DECLARING_FORMATS for source in reading.sources)
    if has_changed and stored_formats & TRACE_FORMATS and stored_formats & _DECLARING_FORMATS:
        found = drift(tenant)
        if found.undeclared or found.unobserved:
            unseen = counted(len(found.unobserved), "declared dependency", "declared dependencies")
            yield (
                f"The traces show {counted(len(found.undeclared), 'call')} that nothing declares, and "
                f"miss {unseen}. To list them: hopline sources --drift"
            )


def list_sources(tenant: Tenant) -> list[SourceReport]:
    """In the order in which they were first loaded."""
    if not (records := tenant.facts.records(SOURCE_KIND)):
        _schema(tenant)  # Refuses a store that was never loaded, which may be a mistyped one.
    reports = []
    for record in sorted(records, key=lambda record: record.body["number"]):
        details = dict(record.body["details"])
        reports.append(
            SourceReport(
                name=record.id,
                format=record.body["format"],
                nodes=details.pop("nodes", None),
                edges=details.pop("edges", None),
                loaded_at=record.body["loaded_at"],
                details=details,
            )
        )
    return reports


def drift(tenant: Tenant) -> Drift:
    if not any(source.format in TRACE_FORMATS for source in list_sources(tenant)):
        raise HoplineError("No traces are loaded, so there is nothing to compare the declarations with.")
    return find_drift(tenant.facts.dump().sources)


def unload(tenant: Tenant, given: Sequence[str], base: Path) -> LoadReport:
    """Each is a source's name, its file, or a folder of them. If one matches nothing, nothing is taken out."""
    sources = list_sources(tenant)
    removed = list(dict.fromkeys(name for one in given for name in _matching(one, sources, base)))
    version = tenant.facts.write(Write(withdraw=removed))
    return LoadReport(removed=removed, graph_version=version, **_totals(tenant))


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
