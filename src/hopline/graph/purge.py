"""Erases a source from the graph and from all of its history."""

from __future__ import annotations

import os
from pathlib import Path

from pydantic import BaseModel

from hopline.core.errors import HoplineError, did_you_mean
from hopline.core.phrases import listed
from hopline.core.records import SOURCE_KIND
from hopline.engines.tenant import Tenant
from hopline.graph.loads.provenance import Provenance
from hopline.graph.loads.stored_sources import source_records, withdraw
from hopline.sources.file import source_name


class PurgeReport(BaseModel):
    """What `purge` erased.

    Example:
        >>> report = graph.purge("examples/estate/rota.csv")
        >>> report.source, report.versions
        ('examples/estate/rota.csv', 1)
    """

    source: str
    """The source's name."""
    versions: int
    """How many of the kept versions had it."""
    graph_version: int
    """The graph's version afterwards."""
    warnings: list[str] = []
    """Such as that a sync would bring the source back."""


def purge(tenant: Tenant, given: str, base: Path) -> PurgeReport:
    """`given` is the source's name, or its file. After a crash, running it again finishes the job."""
    engine = tenant.facts
    known = engine.sources_in_history()
    name = given if given in known or not given else source_name(Path(given).resolve(), base)
    if name not in known:
        raise HoplineError(_unknown(given, known, base))
    if engine.records(SOURCE_KIND, ids=[name]):
        withdraw(tenant, [name], base)
    return PurgeReport(
        source=name,
        versions=engine.purge(name),
        graph_version=engine.versions()[-1].number,
        warnings=[
            f"It is still in the folder {folder}, so a sync brings it back. "
            "Delete the file, or list it under sources.exclude."
            for folder in _synced_folders(tenant, base / name, base)[:1]
        ],
    )


def _unknown(given: str, known: list[str], base: Path) -> str:
    if given and Path(given).is_dir():
        inside = [name for name in known if (base / name).is_relative_to(Path(given).resolve())]
        return (
            f"{given} is a folder, and purge erases one source at a time. It has {listed(inside) or 'none'}."
        )
    return f"No version that is kept has a source called {given}. {did_you_mean(given, known)}"


def _synced_folders(tenant: Tenant, file: Path, base: Path) -> list[str]:
    inputs = {each for record in source_records(tenant).values() for each in Provenance.of(record).inputs}
    return sorted(each for each in inputs if os.path.exists(file) and file.is_relative_to(base / each))  # noqa: PTH110
