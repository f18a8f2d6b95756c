"""Makes every earlier load again. What can't be read keeps its facts, and is marked as stale."""

from __future__ import annotations

import os
import shlex
from collections import defaultdict
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import replace

from hopline.core.errors import FileError
from hopline.engines.protocol import Conflict, Write
from hopline.graph.loads.inputs import Wanted
from hopline.graph.loads.load import Loader
from hopline.graph.loads.provenance import Provenance
from hopline.graph.loads.reports import SyncReport, whole_graph
from hopline.graph.loads.stored_sources import source_records
from hopline.sources.download import is_url

_UNKNOWN_ORIGIN = (
    "An earlier release loaded some sources without noting their folders or options, so sync leaves them as they "
    "are until you load them once more."
)


def sync(loader: Loader) -> SyncReport:
    report = SyncReport(graph_version=whole_graph(loader.tenant).version)
    loads: dict[str, dict[str, Provenance]] = defaultdict(dict)
    for name, record in source_records(loader.tenant).items():
        provenance = Provenance.of(record)
        if provenance.inputs:
            loads[provenance.load][name] = provenance
        elif record.body["format"] != "proposal":
            report.left.append(name)
            if not provenance.load and "files" in record.body["details"]:
                report.warnings = [_UNKNOWN_ORIGIN]
    # Folders go first, so that a file in one that was given options of its own ends up with them.
    for sources in sorted(loads.values(), key=lambda sources: not _has_a_folder(loader, sources)):
        options = next(iter(sources.values())).options
        _load_again(replace(loader, options=options, is_unattended=True), sources, report)
    _mark_stale(loader, report.stale)
    report.graph_version = whole_graph(loader.tenant).version
    return report


def _has_a_folder(loader: Loader, sources: Mapping[str, Provenance]) -> bool:
    return any(os.path.isdir(loader.base / one) for each in sources.values() for one in each.inputs)  # noqa: PTH112


def _load_again(loader: Loader, sources: dict[str, Provenance], report: SyncReport) -> None:
    """An input that fails is set aside, and the rest are loaded without it."""
    while sources:
        wanted = {
            address: Wanted(address, name, each.token_env)
            if is_url(address)
            else Wanted(loader.base / address)
            for name, each in sources.items()
            for address in each.inputs
        }
        try:
            report.loads.append(loader.load(list(wanted.values())))
            return
        except FileError as error:
            at_fault = [
                address for address, each in wanted.items() if _is_at_fault(loader, each, error)
            ] or wanted
            failed = [name for name, each in sources.items() if _any_among(each.inputs, at_fault)]
            report.stale |= dict.fromkeys(failed, f"{error}{_cure(loader, at_fault)}")
            sources = {name: each for name, each in sources.items() if name not in failed}


def _cure(loader: Loader, addresses: Collection[str]) -> str:
    """What is missing keeps its facts, since it may only be on a disk that isn't mounted."""
    missing = [one for one in addresses if not is_url(one) and not os.path.exists(loader.base / one)]  # noqa: PTH110
    if not missing:
        return ""
    return f" If it was moved or deleted, take its old facts out: hopline unload {shlex.join(missing)}"


def _is_at_fault(loader: Loader, wanted: Wanted, error: FileError) -> bool:
    if wanted.source:
        return error.path == wanted.source
    return (loader.base / error.path).is_relative_to(wanted.given)


def _any_among(addresses: Collection[str], others: Collection[str]) -> bool:
    return any(address in others for address in addresses)


def _mark_stale(loader: Loader, causes: Mapping[str, str]) -> None:
    marked = [
        Provenance.of(record).model_copy(update={"failure": causes[name]}).stored_in(record)
        for name, record in source_records(loader.tenant).items()
        if name in causes
    ]
    # A conflict means that someone has just loaded one of them, and the next sync marks the rest.
    if marked:
        with suppress(Conflict):
            loader.tenant.facts.write(Write(put=marked))
