"""Records in the store of record, found by index."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from sqlite3 import Connection
from typing import Any

from hopline.core.records import RETRACTION_KIND, SOURCE_KIND, Record
from hopline.core.values import decode, encodable, encode
from hopline.engines.writes import RecordChanges, RecordKey

KINDS_WITH_HISTORY = (SOURCE_KIND, RETRACTION_KIND)
"""They are part of what a version's facts are. Of any other record, only the present state is kept."""

_SELECT = "SELECT kind, id, body, subject, revision FROM records"
_CURRENT = f"{_SELECT} WHERE until IS NULL AND kind = ?"
_AT_VERSION = "since <= :version AND (until IS NULL OR until > :version)"

RecordRow = tuple[str, str, str, str, int]


def select_kind(
    database: Connection,
    kind: str,
    ids: Collection[str] | None = None,
    subjects: Collection[str] | None = None,
) -> list[RecordRow]:
    if ids is not None:
        rows = _each(database, f"{_CURRENT} AND id = ?", kind, ids)
        return [row for row in rows if subjects is None or row[3] in subjects]
    if subjects is not None:
        return _each(database, f"{_CURRENT} AND subject = ?", kind, subjects)
    return database.execute(_CURRENT, (kind,)).fetchall()


def select_keys(database: Connection, keys: Iterable[RecordKey]) -> list[RecordRow]:
    return [row for kind, record_id in keys for row in select_kind(database, kind, [record_id])]


def select_all(database: Connection, version: int) -> list[RecordRow]:
    """The sources and retractions of that version, and every other record as it is now."""
    query = f"{_SELECT} WHERE kind NOT IN (:source, :retraction) OR ({_AT_VERSION})"
    given = {"source": SOURCE_KIND, "retraction": RETRACTION_KIND, "version": version}
    return database.execute(query, given).fetchall()


def select_past(database: Connection, kind: str, version: int) -> list[RecordRow]:
    """For one of the `KINDS_WITH_HISTORY`."""
    current = database.execute(f"{_CURRENT} AND since <= ?", (kind, version)).fetchall()
    query = f"{_SELECT} WHERE until > :version AND since <= :version AND kind = :kind"
    return current + database.execute(query, {"version": version, "kind": kind}).fetchall()


def as_records(rows: Iterable[RecordRow]) -> list[Record]:
    """By kind and id. It is apart from the selecting, so that the file needn't be held while bodies are decoded."""
    return [
        Record(kind, key, decode(body), subject, revision)
        for kind, key, body, subject, revision in sorted(rows)
    ]


def change_records(database: Connection, changes: RecordChanges, version: int) -> None:
    """`version` is the one that is current once the write commits."""
    stored = {(record.kind, record.id): record for record in changes.store}
    leaving = [*changes.remove, *stored]
    database.executemany(
        "UPDATE records SET until = ? WHERE until IS NULL AND kind = ? AND id = ? AND since < ?",
        [(version, kind, key, version) for kind, key in leaving if kind in KINDS_WITH_HISTORY],
    )
    database.executemany("DELETE FROM records WHERE until IS NULL AND kind = ? AND id = ?", leaving)
    database.executemany(
        "INSERT INTO records (kind, id, subject, revision, since, body) VALUES (?, ?, ?, ?, ?, ?)",
        [(r.kind, r.id, r.subject, r.revision, version, encode(r.body)) for r in stored.values()],
    )


def _each(database: Connection, query: str, kind: str, values: Collection[str]) -> list[Any]:
    # Text with a lone surrogate can't be bound, and so was never stored.
    wanted: Sequence[str] = [value for value in set(values) if encodable(value) == value]
    return [row for value in wanted for row in database.execute(query, (kind, value))]
