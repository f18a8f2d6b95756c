"""`RecordSearch` in SQL. The store's file has indexes on the fields by which proposals are looked for."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

from hopline.core.record_search import Fields, RecordSearch
from hopline.core.records import Record
from hopline.engines.embedded.record import record_rows
from hopline.engines.embedded.record.store_file import WRITTEN_AT, StoreFile, body_field

_ROWS_AT_ONCE = 100


class IndexedSearch(RecordSearch):
    def __init__(self, file: StoreFile, kind: str) -> None:
        self._file, self._kind = file, kind

    def get(self, record_id: str) -> Record | None:
        with self._file.reading() as database:
            rows = record_rows.select_kind(database, self._kind, [record_id])
        return next(iter(record_rows.as_records(rows)), None)

    def having(self, fields: Fields, most: int | None = None) -> list[Record]:
        return record_rows.as_records(
            row[:-1] for row in self._select(fields, "LIMIT ?", -1 if most is None else most)
        )

    def oldest_first(self, fields: Fields) -> Iterator[Record]:
        rest = f"AND {WRITTEN_AT} >= ? AND ({WRITTEN_AT} > ? OR id > ?) ORDER BY {WRITTEN_AT}, id LIMIT ?"
        at = last_id = ""
        while rows := self._select(fields, rest, at, at, last_id, _ROWS_AT_ONCE):
            for row in rows:
                yield from record_rows.as_records([row[:-1]])
            last_id, at = rows[-1][1], rows[-1][-1]

    def _select(self, fields: Fields, rest: str, *more: Any) -> list[Any]:
        """Each row is a record's, and then its time as the index has it."""
        # The values go through the same JSON reader as the bodies, so that odd text compares alike.
        tests = "".join(f" AND {body_field(field)} IS json_extract(?, '$')" for field in fields)
        query = (
            f"SELECT kind, id, body, subject, revision, {WRITTEN_AT} FROM records "
            f"WHERE until IS NULL AND kind = ?{tests} {rest}"
        )
        with self._file.reading() as database:
            return database.execute(query, (self._kind, *map(json.dumps, fields.values()), *more)).fetchall()
