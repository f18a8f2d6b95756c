"""The versions that a store keeps, and the dropping of those that it no longer does."""

from __future__ import annotations

import os
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from sqlite3 import Connection
from typing import Any, NamedTuple

from hopline.core.history import Retention
from hopline.core.records import Record
from hopline.engines.writes import oldest_load, suggested_pack

_SELECT = "SELECT version, token, written_at, pack, loaded_at FROM versions"


class StoredVersion(NamedTuple):
    number: int
    token: str
    """No other version of any store has it, so a copy that is named by it is a copy of these facts."""
    written_at: datetime
    pack: str | None
    loaded_at: str | None


def new_token() -> str:
    return os.urandom(12).hex()


def newest_version(database: Connection) -> StoredVersion:
    return _version(database.execute(f"{_SELECT} ORDER BY version DESC LIMIT 1").fetchone())


def kept_version(database: Connection, number: int) -> StoredVersion | None:
    row = database.execute(f"{_SELECT} WHERE version = ?", (number,)).fetchone()
    return row and _version(row)


def kept_versions(database: Connection) -> list[StoredVersion]:
    """Oldest first."""
    return list(map(_version, database.execute(f"{_SELECT} ORDER BY version")))


def add_version(database: Connection, number: int, token: str, written_at: datetime) -> None:
    database.execute(
        "INSERT INTO versions (version, token, written_at) VALUES (?, ?, ?)",
        (number, token, _text(written_at)),
    )


def note_sources(database: Connection, number: int, sources: Sequence[Record]) -> None:
    """Keeps with a version what every call needs to know of its sources."""
    database.execute(
        "UPDATE versions SET pack = ?, loaded_at = ? WHERE version = ?",
        (suggested_pack(sources), oldest_load(sources), number),
    )


def renew_tokens(database: Connection) -> None:
    """Disowns every copy of every version."""
    numbers = database.execute("SELECT version FROM versions").fetchall()
    database.executemany(
        "UPDATE versions SET token = ? WHERE version = ?", [(new_token(), n) for [n] in numbers]
    )


def drop_expired(database: Connection, retention: Retention) -> None:
    """Takes out the versions that are past any bound, and the rows that only they had."""
    newest = newest_version(database).number
    oldest = max(
        newest - retention.versions + 1, _current_at(database, retention), _fitting(database, retention)
    )
    database.execute("DELETE FROM versions WHERE version < ?", (oldest,))
    database.execute("DELETE FROM batches WHERE until <= ?", (oldest,))
    database.execute("DELETE FROM records WHERE until <= ?", (oldest,))


def _current_at(database: Connection, retention: Retention) -> int:
    """The version that was current when the kept period began."""
    start = _text(datetime.now(UTC) - timedelta(days=retention.days))
    later = database.execute(
        "SELECT version FROM versions WHERE written_at > ? ORDER BY version LIMIT 1", (start,)
    )
    return int(row[0]) - 1 if (row := later.fetchone()) else newest_version(database).number


def _fitting(database: Connection, retention: Retention) -> int:
    """The oldest version from which the batches that are no longer current fit in the allowed space."""
    [total] = database.execute("SELECT total(bytes) FROM batches WHERE until IS NOT NULL").fetchone()
    excess, oldest = total - retention.megabytes * 1_000_000, 0
    past = database.execute("SELECT until, bytes FROM batches WHERE until IS NOT NULL ORDER BY until")
    while excess > 0:
        oldest, size = past.fetchone()
        excess -= size
    past.close()
    return oldest


def _text(moment: datetime) -> str:
    """Of one length, so that the texts sort as the moments do."""
    return moment.astimezone(UTC).isoformat(timespec="microseconds")


def _version(row: Sequence[Any]) -> StoredVersion:
    number, token, written_at, pack, loaded_at = row
    return StoredVersion(number, token, datetime.fromisoformat(written_at), pack, loaded_at)
