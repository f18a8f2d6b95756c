"""Erases a source from every version. It is the one thing that changes a batch, or the past."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import replace
from sqlite3 import Connection

import pyarrow as pa
import pyarrow.compute as pc

from hopline.core.batches import KEY
from hopline.core.errors import HoplineError
from hopline.core.records import CHANGE_KIND, SOURCE_KIND
from hopline.engines.embedded.record import batch_rows, record_rows, version_rows
from hopline.engines.embedded.record.parquet_bytes import to_parquet
from hopline.engines.embedded.record.store_file import StoreFile
from hopline.engines.writes import RecordChanges
from hopline.facts.fact_tables import Subject


def kept_sources(database: Connection) -> list[str]:
    query = "SELECT id FROM records WHERE kind = ? UNION SELECT source FROM batches WHERE number <> ?"
    return [name for [name] in database.execute(query, (SOURCE_KIND, batch_rows.FORMER_NAMES))]


def erase_source(file: StoreFile, source: str) -> int:
    """Returns how many of the kept versions had it. It must not be loaded now."""
    with file.writing() as database:
        if record_rows.select_kind(database, SOURCE_KIND, [source]):
            raise HoplineError(f"{source} was loaded again meanwhile, so it wasn't erased. Try again.")
        spans = database.execute(
            "SELECT since, until FROM records WHERE until IS NOT NULL AND kind = ? AND id = ?",
            (SOURCE_KIND, source),
        ).fetchall()
        ids = [each for [each] in database.execute("SELECT id FROM batches WHERE source = ?", (source,))]
        kept = [version.number for version in version_rows.kept_versions(database)]
        affected = [number for number in kept if any(since <= number < until for since, until in spans)]
        _erase_former_names(database, ids)
        database.execute("DELETE FROM batches WHERE source = ?", (source,))
        database.execute("DELETE FROM records WHERE kind = ? AND id = ?", (SOURCE_KIND, source))
        _blank_change_log(database, spans)
        for number in affected:
            sources = record_rows.as_records(record_rows.select_past(database, SOURCE_KIND, number))
            version_rows.note_sources(database, number, sources)
        version_rows.renew_tokens(database)
    return len(affected)


def _erase_former_names(database: Connection, ids: list[int]) -> None:
    """A node that other sources' edges keep alive must not keep the name that this source gave it."""
    declared: dict[Subject, list[pa.Array]] = defaultdict(list)
    for batch in batch_rows.select_batches(database, ids):
        if isinstance(batch.subject, str) and (rows := batch.patch().rows) is not None:
            declared[batch.subject] += rows[KEY].chunks
    named = database.execute("SELECT id FROM batches WHERE number = ?", (batch_rows.FORMER_NAMES,)).fetchall()
    for batch in batch_rows.select_batches(database, [each for [each] in named]):
        if batch.subject in declared:
            keys = pa.chunked_array(declared[batch.subject])
            kept = [None if t is None else t.filter(pc.invert(pc.is_in(t[KEY], keys))) for t in batch.patch()]
            saved = [to_parquet(table) if table is not None and len(table) else None for table in kept]
            database.execute(
                "UPDATE batch_contents SET withdrawn = ?, claims = ? WHERE id = ?", (*saved, batch.id)
            )


def _blank_change_log(database: Connection, spans: list[tuple[int, int]]) -> None:
    """The log lists ids, and outlasts the versions themselves. So all up to the source's going is blanked."""
    newest = version_rows.newest_version(database).number
    last = max((until for _, until in spans), default=newest)
    entries = record_rows.as_records(record_rows.select_kind(database, CHANGE_KIND))
    blanked = [
        replace(entry, body={"nodes": None, "summary": None}) for entry in entries if int(entry.id) <= last
    ]
    record_rows.change_records(database, RecordChanges(blanked, []), newest)
