"""Loads sources into a graph, lists them and takes them out."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel

from hopline.core.batches import NodeBatch
from hopline.core.records import SOURCE_KIND
from hopline.engines.protocol import Progress, Write
from hopline.engines.tenant import Tenant
from hopline.sources.options import ReadOptions
from hopline.sources.reading import read


class LoadReport(BaseModel):
    sources: list[str]
    nodes: int
    edges: int
    assumed: list[str]
    warnings: list[str]
    skipped: list[str]
    graph_version: int


def load(
    tenant: Tenant, paths: Sequence[Path], options: ReadOptions, base: Path, progress: Progress
) -> LoadReport:
    reading = read(paths, options, base=base, progress=progress)
    covered = {name for source in reading.sources for name in source.details.get("files", ())}
    withdraw = [record.id for record in tenant.facts.records(SOURCE_KIND) if record.id in covered]
    version = tenant.facts.write(
        Write(reading.sources, withdraw=withdraw, restore=reading.records, progress=progress)
    )
    batches = [batch for source in reading.sources for batch in source.batches]
    return LoadReport(
        sources=[source.name for source in reading.sources],
        nodes=sum(len(batch.table) for batch in batches if isinstance(batch, NodeBatch)),
        edges=sum(len(batch.table) for batch in batches if not isinstance(batch, NodeBatch)),
        assumed=reading.assumed,
        warnings=reading.warnings,
        skipped=reading.skipped,
        graph_version=version,
    )
