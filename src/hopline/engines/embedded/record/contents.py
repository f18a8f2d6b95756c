"""All that the store of record holds at one version."""

from __future__ import annotations

from collections.abc import Collection

from hopline.core.history import NoHistory
from hopline.core.records import SOURCE_KIND
from hopline.engines.embedded.record import batch_rows, record_rows, version_rows
from hopline.engines.embedded.record.store_file import StoreFile
from hopline.engines.embedded.record.version_rows import StoredVersion
from hopline.engines.protocol import Contents
from hopline.facts.fact_tables import Facts


def read_contents(
    file: StoreFile, number: int | None = None, *, sources_only: bool = False
) -> tuple[StoredVersion, Contents]:
    """By default the newest version. With `sources_only`, other records are left out."""
    with file.reading() as database:
        version = (
            version_rows.newest_version(database)
            if number is None
            else version_rows.kept_version(database, number)
        )
        if version is None:
            raise NoHistory(f"Version {number} is no longer kept.")
        batches = batch_rows.select_version(database, version.number)
        if sources_only:
            rows = record_rows.select_past(database, SOURCE_KIND, version.number)
        else:
            rows = record_rows.select_all(database, version.number)
    return version, Contents(batch_rows.facts_from(batches), record_rows.as_records(rows), version.number)


def read_claims(file: StoreFile, numbers: Collection[int]) -> dict[int, Facts]:
    """What the sources with these numbers assert now. No other source's batches are read."""
    with file.reading() as database:
        ids = [batch for number in numbers for batch in batch_rows.current_sizes(database, number)]
        batches = batch_rows.select_batches(database, ids)
    return batch_rows.replayed(batches)
