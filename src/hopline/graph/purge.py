"""Erases a source from the graph and from all of its history."""

from __future__ import annotations

from pathlib import Path

from pydantic import BaseModel

from hopline.core.errors import HoplineError, did_you_mean
from hopline.core.records import SOURCE_KIND
from hopline.engines.protocol import Write
from hopline.engines.tenant import Tenant
from hopline.sources.file import source_name


class PurgeReport(BaseModel):
    """What `purge` erased."""

    source: str
    """The source's name."""
    versions: int
    """How many of the kept versions had it."""
    graph_version: int
    """The graph's version afterwards."""


def purge(tenant: Tenant, given: str, base: Path) -> PurgeReport:
    """`given` is the source's name, or its file. After a crash, running it again finishes the job."""
    engine = tenant.facts
    known = engine.sources_in_history()
    name = given if given in known or not given else source_name(Path(given).resolve(), base)
    if name not in known:
        raise HoplineError(
            f"No version that is kept has a source called {given}. {did_you_mean(given, known)}"
        )
    if engine.records(SOURCE_KIND, ids=[name]):
        engine.write(Write(withdraw=[name]))
    return PurgeReport(source=name, versions=engine.purge(name), graph_version=engine.versions()[-1].number)
