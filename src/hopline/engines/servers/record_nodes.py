"""Records as nodes with a reserved label. They have no edges, so no walk meets one."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from hashlib import sha256
from typing import Any

from hopline.core.records import Record
from hopline.core.values import decode, encode
from hopline.engines.servers.server_connection import Select, ServerConnection, WriteStep
from hopline.engines.servers.stored_form import RECORD
from hopline.engines.writes import RecordChanges, RecordKey

INDEXED = ("__id", "__kind", "__subject")
BY_ID = f"MATCH (r:{RECORD} {{__id: row[0]}})"


def digest(*parts: str) -> str:
    """Ids and subjects may be any text of any length, which an index can't take."""
    return sha256(encode(parts).encode()).hexdigest()[:32]


def read_by_key(connection: ServerConnection, keys: Iterable[RecordKey], seconds: float) -> list[Record]:
    return _read_by(connection, "__id", {digest(*key) for key in keys}, seconds)


def read_kind(
    connection: ServerConnection,
    kind: str,
    seconds: float,
    ids: Collection[str] | None = None,
    subjects: Collection[str] | None = None,
) -> list[Record]:
    if ids is not None:
        found = read_by_key(connection, ((kind, one) for one in ids), seconds)
        return [record for record in found if subjects is None or record.subject in subjects]
    if subjects is not None:
        return _read_by(connection, "__subject", {digest(kind, subject) for subject in subjects}, seconds)
    return _read_by(connection, "__kind", {digest(kind)}, seconds)


def read_all(connection: ServerConnection, seconds: float) -> list[Record]:
    return _records(connection, f"MATCH (r:{RECORD}) WHERE r.__kind IS NOT NULL", {}, seconds)


def revision_checks(records: Sequence[Record]) -> list[WriteStep]:
    """They pass if each record still has the revision that its writer read."""
    rows = [[digest(record.kind, record.id), record.revision] for record in records]
    new, old = ([row for row in rows if bool(row[1]) == was_stored] for was_stored in (False, True))
    return [
        WriteStep(f"{BY_ID} WHERE r.__revision > 0", new, expected=0),
        WriteStep(f"{BY_ID} WHERE r.__revision = row[1]", old, expected=len(old)),
    ]


def record_statements(changes: RecordChanges) -> list[WriteStep]:
    stored = {digest(record.kind, record.id): _properties(record) for record in changes.store}
    removed = {digest(*key) for key in changes.remove} - stored.keys()
    return [
        WriteStep(f"{BY_ID} DELETE r", [[key] for key in removed]),
        WriteStep(f"MERGE (r:{RECORD} {{__id: row[0]}}) SET r += row[1]", list(map(list, stored.items()))),
    ]


def _properties(record: Record) -> dict[str, Any]:
    return {
        "__kind": digest(record.kind),
        "__subject": digest(record.kind, record.subject),
        "__revision": record.revision,
        "__record": encode([record.kind, record.id, record.body, record.subject]),
    }


def _read_by(connection: ServerConnection, name: str, digests: set[str], seconds: float) -> list[Record]:
    match = f"UNWIND $digests AS wanted MATCH (r:{RECORD} {{{name}: wanted}})"
    return _records(connection, match, {"digests": list(digests)}, seconds) if digests else []


def _records(
    connection: ServerConnection, match: str, parameters: dict[str, Any], seconds: float
) -> list[Record]:
    def record(text: str, revision: int) -> Record:
        kind, key, body, subject = decode(text)
        return Record(kind, key, body, subject, revision)

    rows = connection.read([Select(match, ["r.__record", "r.__revision"])], parameters, seconds)
    return sorted((record(*row) for row in rows), key=lambda each: (each.kind, each.id))
