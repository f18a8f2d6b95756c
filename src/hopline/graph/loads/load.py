"""One load: reads what has changed, and writes it all or nothing."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from hopline.core.errors import HoplineError, NothingLoaded, did_you_mean
from hopline.core.phrases import counted
from hopline.engines.protocol import Conflict, Progress, Write
from hopline.engines.tenant import Tenant
from hopline.graph.loads.input_group import InputGroup, grouped
from hopline.graph.loads.inputs import Input, Wanted, gathered
from hopline.graph.loads.moved_records import with_records_moved
from hopline.graph.loads.provenance import Provenance
from hopline.graph.loads.reports import LoadReport, load_report, source_report, whole_graph
from hopline.graph.loads.stored_sources import ATTEMPTS, counts_in, drift, source_records
from hopline.graph.loads.unmatched_ends import note_on_unmatched_ends
from hopline.graph.retracted_edges import retracted_among, retraction_warnings
from hopline.sources.already_loaded import Stored
from hopline.sources.drift import TRACE_FORMATS
from hopline.sources.file import Reading
from hopline.sources.options import ReadOptions
from hopline.sources.paths_to_files import WHOLE_FOLDER
from hopline.sources.vocabulary import OWNS, SERVICE

_DECLARING_FORMATS = frozenset({"compose", "backstage", "kubernetes", "repository"})


@dataclass(frozen=True)
class Loader:
    tenant: Tenant
    base: Path
    """Sources are named by their paths from here."""
    configured: Provenance | None
    """What the configuration's `sources:` sets, and where. None where there is no configuration."""
    options: Mapping[str, Any] = field(default_factory=dict)
    progress: Progress = lambda stage: None
    is_unattended: bool = False
    """Whether nobody may read the report, so that a source whose file is now blank or junk must stop the load."""

    def load(self, wanted: Sequence[Wanted]) -> LoadReport:
        if not wanted:
            raise HoplineError("Name at least one file or folder to load.")
        with gathered([self._with_its_token(each) for each in wanted], self.base) as inputs:
            for _ in range(ATTEMPTS):
                with suppress(Conflict):
                    return self._attempt(inputs)
        raise HoplineError(
            "Others kept changing the sources that these files join, so nothing was loaded. Try again."
        )

    def _with_its_token(self, wanted: Wanted) -> Wanted:
        """A token that was given before goes only to the URL that it was given for."""
        if (
            wanted.is_url
            and not wanted.token_env
            and (record := source_records(self.tenant).get(wanted.source or ""))
        ):
            earlier = Provenance.of(record)
            return replace(wanted, token_env=earlier.token_env if earlier.inputs == [wanted.given] else None)
        return wanted

    def _attempt(self, inputs: Sequence[Input]) -> LoadReport:
        facts, before = self.tenant.facts, self._version()
        records = source_records(self.tenant)
        details = {name: record.body["details"] for name, record in records.items()}
        gone = _gone(details, inputs, self.base)
        stored = Stored(
            {name: record.body["format"] for name, record in records.items() if name not in gone},
            {name: one.get("nodes", 0) + one.get("edges", 0) for name, one in details.items()},
            facts.sources,
            lambda: before > 0 and self._has_services(),
        )
        groups = grouped(inputs, records, self.base, self.configured, self.options)
        reading = _read_in_turn(groups, stored, self.progress)
        # Edges that give names in place of ids follow a name only when they are read again.
        doubted = {
            name: Provenance.of(record).without_fingerprints().stored_in(record)
            for name, record in records.items()
            if reading.renumbered and record.body["unlabelled"]
        }
        if any(name in doubted for group in groups for name in group.unchanged):
            groups = grouped(inputs, records | doubted, self.base, self.configured, self.options)
            reading = _read_in_turn(groups, stored, self.progress)
        spoiled = [fault for group in groups for fault in group.spoiled(reading, gone)]
        if spoiled and self.is_unattended:
            raise spoiled[0]
        reading.warnings += (str(fault) for fault in spoiled if fault.path not in reading.emptied)
        names = [source.name for source in reading.sources]
        covered = {name for source in reading.sources for name in source.details.get("files", ())}
        removed = sorted((records.keys() & (gone | covered | reading.emptied)).difference(names))
        written = [*reading.sources, *reading.revised.values()]
        for source in written:
            source.details |= counts_in(source)
        unchanged = {
            name: now for group in groups for name, now in group.unchanged.items() if name not in removed
        }
        checked = [
            provenance.stored_in(records[name], loaded_at=datetime.now(UTC))
            for name, provenance in unchanged.items()
            if name not in reading.revised
        ]
        checked += (doubted[name] for name in doubted.keys() - {*names, *removed, *reading.revised})
        write = Write(
            written,
            revised=reading.revised.keys(),
            withdraw=removed,
            put=checked,
            restore=reading.records,
            # These are written back as they were read, which must not undo another writer's reload of them.
            expected_version=before if reading.revised or checked else None,
            progress=self.progress,
        )
        version = facts.write(with_records_moved(self.tenant, write, reading.rekeyed, before))
        reading.warnings += retraction_warnings(retracted_among(self.tenant, reading.sources))
        loaded = source_records(self.tenant)
        formats = {record.body["format"] for record in loaded.values()}
        reading.assumed += note_on_unmatched_ends(self.tenant, reading.sources)
        return load_report(
            self.tenant,
            before,
            version,
            sources=[source_report(loaded[name]) for name in (*names, *unchanged) if name in loaded],
            unchanged=list(unchanged),
            removed=removed,
            records=len(reading.records),
            found=reading.found,
            assumed=reading.assumed,
            warnings=[*reading.warnings, *_drift_warning(self.tenant, reading, formats)],
            skipped=reading.skipped,
        )

    def _has_services(self) -> bool:
        schema = whole_graph(self.tenant).schema()
        return SERVICE in schema.labels or OWNS in schema.types

    def _version(self) -> int:
        try:
            return whole_graph(self.tenant).version
        except NothingLoaded:
            return 0


def checked_options(options: Mapping[str, Any]) -> dict[str, Any]:
    try:
        return ReadOptions(**options).model_dump(mode="json", exclude_unset=True)
    except ValidationError as error:
        problem = error.errors()[0]
        if problem["type"] == "extra_forbidden" and len(problem["loc"]) == 1:
            offer = did_you_mean(str(problem["loc"][0]), ReadOptions.model_fields)
            raise HoplineError(f"There is no option {problem['loc'][0]}. {offer}") from None
        cause = problem["msg"].removeprefix("Value error, ")
        raise HoplineError(f"The option {problem['loc'][0]} is wrong: {cause}.") from None


def _read_in_turn(groups: Sequence[InputGroup], stored: Stored, progress: Progress) -> Reading:
    """Each group joins what the earlier ones gave, as it would if it were loaded after them."""
    whole = groups[0].read(stored, progress)
    for group in groups[1:]:
        part = group.read(stored.followed_by([*whole.sources, *whole.revised.values()]), progress)
        for name, value in vars(part).items():
            gathered_so_far = getattr(whole, name)
            if isinstance(value, list):
                gathered_so_far.extend(value)
            elif isinstance(value, set | dict):
                gathered_so_far.update(value)
        for source in whole.sources:
            whole.revised.pop(source.name, None)
    return whole


def _gone(details: dict[str, Any], inputs: Sequence[Input], base: Path) -> set[str]:
    """Sources whose file has left a folder that is being loaded again."""
    folders = [each for each in inputs if each.path.is_dir()]
    return {
        name
        for name in details
        if "files" in details[name]
        and not name.endswith(WHOLE_FOLDER)
        and any(folder.holds(name, base) for folder in folders)
        and not (base / next(iter(details[name]["files"]), name)).exists()
    }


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
