"""Copies a tenant of format 1 into a store of record, and checks that nothing was lost."""

from __future__ import annotations

from datetime import UTC, datetime

from hopline.core.batches import KEY, NAME
from hopline.core.errors import EngineError
from hopline.core.records import SOURCE_KIND
from hopline.core.values import encode
from hopline.engines.embedded.record import batch_rows, record_rows, version_rows
from hopline.engines.embedded.record.batch_plan import plan_batches
from hopline.engines.embedded.record.contents import read_contents
from hopline.engines.embedded.record.store_file import StoreFile
from hopline.engines.ladybug.format_1 import Format1File
from hopline.engines.protocol import Contents
from hopline.engines.writes import RecordChanges, source_names
from hopline.facts.changes import Difference
from hopline.facts.claims import claims_by_source
from hopline.facts.fact_tables import Facts


def migrate(old: Format1File, empty: StoreFile) -> None:
    """The old file is only read. Its version is the first that the new one keeps."""
    contents = old.contents()
    plan = plan_batches(empty, Difference(Facts(), contents.facts), source_names(contents.records))
    # Format 1 doesn't say when a version was made. The last load is the nearest that it knows.
    loads = (record.body["loaded_at"] for record in contents.records if record.kind == SOURCE_KIND)
    written_at = max(loads, default=datetime.now(UTC))
    with empty.writing() as database:
        version_rows.add_version(database, contents.version, old.digest(), written_at)
        version_rows.note_sources(database, contents.version, contents.records)
        record_rows.change_records(database, RecordChanges(contents.records, []), contents.version)
        batch_rows.add_batches(database, plan.added, contents.version)
    if not _is_same(contents, read_contents(empty)[1]):
        raise EngineError(
            f"{old.path} did not read back the same in the new format, so it was left as it is."
        )


def is_migrated_from(old: Format1File, file: StoreFile) -> bool:
    """Whether the file is this old one, with no change of facts since."""
    with file.reading() as database:
        token = version_rows.newest_version(database).token
    return token == old.digest()


def _is_same(old: Contents, new: Contents) -> bool:
    def records(contents: Contents) -> list[str]:
        return sorted(encode(vars(record)) for record in contents.records)

    def names(contents: Contents) -> Facts:
        return Facts({label: table.select([KEY, NAME]) for label, table in contents.facts.nodes.items()})

    before, after = claims_by_source(old.facts), claims_by_source(new.facts)
    return (
        records(old) == records(new)
        and Difference.between(names(old), names(new)).is_empty
        and before.keys() == after.keys()
        and all(Difference.between(before[source], after[source]).is_empty for source in before)
    )
