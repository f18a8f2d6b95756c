"""Records as nodes of one reserved table. One of them, the store's own, holds the version and the layout."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence

import pyarrow as pa

from hopline.core.records import Record
from hopline.core.values import decode, encode
from hopline.engines.ladybug.layout import Layout
from hopline.engines.ladybug.session import Session
from hopline.engines.writes import RecordChanges, RecordKey

RECORD_TABLE = "_HoplineRecord"
_OWN_KIND, _OWN_ID = "store", "graph"
_RETURN = "RETURN r.kind, r.id, r.body, r.subject, r.revision"
_FEW_IDS = 8


def create_records(session: Session, records: Sequence[Record], version: int, layout: Layout) -> None:
    session.run(
        f"CREATE NODE TABLE {RECORD_TABLE}"
        "(key STRING PRIMARY KEY, kind STRING, id STRING, body STRING, subject STRING, revision INT64)"
    )
    rows = [_row(record) for record in (*records, own_record(version, layout))]
    session.fill_nodes(RECORD_TABLE, list(rows[0]), pa.Table.from_pylist(rows))


def own_record(version: int, layout: Layout) -> Record:
    return Record(_OWN_KIND, _OWN_ID, {"version": version, "layout": layout.as_json()})


def read_own_record(session: Session) -> tuple[int, Layout]:
    [record] = read_by_key(session, [(_OWN_KIND, _OWN_ID)])
    return record.body["version"], Layout.from_json(record.body["layout"])


def read_all(session: Session) -> list[Record]:
    return _records(session.run(f"MATCH (r:{RECORD_TABLE}) WHERE r.kind <> $kind {_RETURN}", kind=_OWN_KIND))


def read_by_key(session: Session, keys: Iterable[RecordKey]) -> list[Record]:
    query = f"MATCH (r:{RECORD_TABLE} {{key: $key}}) {_RETURN}"
    return _records(row for key in set(keys) for row in session.run(query, key=_key(*key)))


def read_kind(
    session: Session, kind: str, ids: Collection[str] | None = None, subjects: Collection[str] | None = None
) -> list[Record]:
    if ids is not None and len(ids) <= _FEW_IDS:
        found = read_by_key(session, [(kind, one) for one in ids])
        return [record for record in found if subjects is None or record.subject in subjects]
    wanted = {
        name: list(values) for name, values in (("id", ids), ("subject", subjects)) if values is not None
    }
    if not all(wanted.values()):
        return []
    tests = "".join(f" AND r.{name} IN ${name}" for name in wanted)
    query = f"MATCH (r:{RECORD_TABLE}) WHERE r.kind = $kind{tests} {_RETURN}"
    return _records(session.run(query, kind=kind, **wanted))


def change_records(session: Session, changes: RecordChanges) -> None:
    for key in changes.remove:
        session.run(f"MATCH (r:{RECORD_TABLE} {{key: $key}}) DELETE r", key=_key(*key))
    for record in changes.store:
        session.run(
            f"MERGE (r:{RECORD_TABLE} {{key: $key}}) "
            "SET r.kind = $kind, r.id = $id, r.body = $body, r.subject = $subject, r.revision = $revision",
            **_row(record),
        )


def _key(kind: str, record_id: str) -> str:
    return f"{kind}/{record_id}"


def _row(record: Record) -> dict[str, str | int]:
    return {"key": _key(record.kind, record.id), **vars(record), "body": encode(record.body)}


def _records(rows: Iterable[list[str]]) -> list[Record]:
    return [
        Record(kind, key, decode(body), subject, int(revision))
        for kind, key, body, subject, revision in sorted(rows)
    ]
