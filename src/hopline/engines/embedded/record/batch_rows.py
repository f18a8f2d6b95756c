"""What each source claims, as immutable Parquet batches. Each is a patch on that source's earlier ones."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from sqlite3 import Connection
from typing import Any, NamedTuple

import pyarrow as pa

from hopline.core.batches import SOURCE
from hopline.core.schema import Triple
from hopline.engines.embedded.record.parquet_bytes import from_parquet, to_parquet
from hopline.facts.fact_tables import Facts, Subject
from hopline.facts.merge import assembled
from hopline.facts.patches import Patch, chained

FORMER_NAMES = 0
"""The number under which bare nodes' names are kept. No source has it."""

_MOST_ROWS = 500_000
_MOST_BYTES = 256 << 20

_SELECT = "SELECT id, number, label, type, target_label, withdrawn, claims FROM batches JOIN batch_contents USING (id)"


class StoredBatch(NamedTuple):
    id: int
    number: int
    subject: Subject
    withdrawn: bytes | None
    claims: bytes | None

    def patch(self) -> Patch:
        return Patch(*(saved and from_parquet(saved) for saved in (self.withdrawn, self.claims)))


class NewBatch(NamedTuple):
    source: str
    number: int
    subject: Subject
    size: int
    withdrawn: bytes | None
    claims: bytes | None


def encoded(source: str, number: int, subject: Subject, patch: Patch) -> Iterator[NewBatch]:
    """One batch or, for a large patch, several: those that withdraw, and then those that assert."""
    withdrawn, claims = (list(_pieces(table)) for table in patch)
    parts = [Patch(piece, None) for piece in withdrawn] + [Patch(None, piece) for piece in claims]
    for part in [patch] if len(withdrawn) == len(claims) == 1 else parts:
        saved = [None if table is None else to_parquet(table) for table in part]
        yield NewBatch(source, number, subject, part.size, *saved)


def _pieces(table: pa.Table | None) -> Iterator[pa.Table]:
    if table is not None and len(table):
        rows = max(1, min(_MOST_ROWS, len(table) * _MOST_BYTES // max(1, table.nbytes)))
        yield from (table.slice(start, rows) for start in range(0, len(table), rows))


def add_batches(database: Connection, batches: Iterable[NewBatch], version: int) -> None:
    for batch in batches:
        size_in_bytes = len(batch.withdrawn or b"") + len(batch.claims or b"")
        added = database.execute(
            "INSERT INTO batches (source, number, label, type, target_label, size, bytes, since) "
            "VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            (batch.source, batch.number, *_columns(batch.subject), batch.size, size_in_bytes, version),
        )
        database.execute(
            "INSERT INTO batch_contents VALUES (?, ?, ?)", (added.lastrowid, batch.withdrawn, batch.claims)
        )


def end_batches(database: Connection, ids: Iterable[int], version: int) -> None:
    """From this version on they don't apply. They stay for as long as an earlier one is kept."""
    database.executemany("UPDATE batches SET until = ? WHERE id = ?", [(version, each) for each in ids])


def current_sizes(database: Connection, number: int, subject: Subject | None = None) -> dict[int, int]:
    """The size of each current batch of a source, by id, oldest first."""
    query = "SELECT id, size FROM batches WHERE until IS NULL AND number = ?"
    if subject is None:
        return dict(sorted(database.execute(query, (number,))))
    query += " AND label = ? AND type IS ? AND target_label IS ?"
    return dict(sorted(database.execute(query, (number, *_columns(subject)))))


def select_batches(database: Connection, ids: Collection[int]) -> list[StoredBatch]:
    return [_batch(database.execute(f"{_SELECT} WHERE id = ?", (each,)).fetchone()) for each in sorted(ids)]


def select_version(database: Connection, version: int) -> list[StoredBatch]:
    query = f"{_SELECT} WHERE since <= :version AND (until IS NULL OR until > :version) ORDER BY id"
    return list(map(_batch, database.execute(query, {"version": version})))


def replayed(batches: Sequence[StoredBatch]) -> dict[int, Facts]:
    """What each source claims once these batches have applied, by its number."""
    patches: dict[int, dict[Subject, list[Patch]]] = defaultdict(lambda: defaultdict(list))
    for batch in batches:
        patches[batch.number][batch.subject].append(batch.patch())
    return {
        number: Facts.of(
            {s: rows for s, chain in chains.items() if (rows := chained(chain).rows) is not None}
        )
        for number, chains in sorted(patches.items())
    }


def facts_from(batches: Sequence[StoredBatch]) -> Facts:
    """The facts of the version that has these batches."""
    claims = replayed(batches)
    names = claims.pop(FORMER_NAMES, Facts())
    return assembled((_attributed(said, number) for number, said in claims.items()), names.nodes)


def _attributed(claims: Facts, number: int) -> Facts:
    tables = claims.tables.items()
    return Facts.of({s: table.append_column(SOURCE, pa.repeat(number, len(table))) for s, table in tables})


def _columns(subject: Subject) -> tuple[str, str | None, str | None]:
    return (subject, None, None) if isinstance(subject, str) else subject


def _batch(row: Sequence[Any]) -> StoredBatch:
    batch_id, number, label, relation, target_label, withdrawn, claims = row
    subject = label if relation is None else Triple(label, relation, target_label)
    return StoredBatch(batch_id, number, subject, withdrawn, claims)
