"""Carries out a `Write` on a server.

It reads what the write touches, merges here, and commits the difference on condition that no other commit has
changed facts meanwhile; if one has, it starts again. A small write is one commit. A large one is several, in an
order that leaves a graph from which the same write, run again, reaches the same end.
"""

from __future__ import annotations

import random
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

from hopline.core.batches import KEY, End
from hopline.core.errors import EngineError, HoplineError
from hopline.core.records import RETRACTION_KIND, SOURCE_KIND, Record
from hopline.engines.protocol import Contents, Write
from hopline.engines.servers import record_nodes
from hopline.engines.servers.affected_subgraph import AffectedSubgraph
from hopline.engines.servers.edit_statements import statements_for
from hopline.engines.servers.graph_edits import GraphEdits, edits_between
from hopline.engines.servers.head_record import HeadRecord, count_nodes, lock, read_head
from hopline.engines.servers.query_builder import chunks
from hopline.engines.servers.read_scope import ReadScope
from hopline.engines.servers.server_connection import (
    Select,
    ServerConnection,
    Superseded,
    Vanished,
    WriteStep,
)
from hopline.engines.servers.stored_form import KEY_HASH, NAME_HASH, RECORD, hash_of
from hopline.engines.servers.stored_names import NameRole, StoredNames
from hopline.engines.writes import (
    RecordChanges,
    applied,
    by_key,
    checked_records,
    logged_change,
    oldest_load,
    source_names,
    suggested_pack,
)

T = TypeVar("T")

BATCH = 10_000
_MOST_STATEMENTS = 60
_MOST_REPEATS = 20
"""Failures in a row that no other writer's commit explains."""
# A load that commits nothing for this long is taken to be dead. If it isn't, it only has to plan again.
_QUIET_SECONDS = 2.0


class ServerWriter:
    """For one write."""

    def __init__(
        self,
        connection: ServerConnection,
        scope_of: Callable[[HeadRecord], ReadScope],
        seconds: float,
        *,
        foreign_too: bool,
    ) -> None:
        self.head = HeadRecord()
        self._connection, self._scope_of, self._seconds = connection, scope_of, seconds
        self._foreign_too = foreign_too

    def run(self, write: Write, head: HeadRecord) -> HeadRecord:
        """The head afterwards."""
        self.head, patience = head, time.monotonic() + 10 * self._seconds
        repeats = 0
        while time.monotonic() < patience and repeats < _MOST_REPEATS:
            if write.changes_facts:
                self._wait_for_other_load(write)
            turn = self.head.turn
            try:
                self._attempt(write)
            except (Superseded, Vanished):
                time.sleep(random.uniform(0, 0.02))
            else:
                return self.head
            self.head = read_head(self._connection, self.head, self._seconds)
            repeats = repeats + 1 if self.head.turn == turn else 0
        raise EngineError(f"Other writers kept changing {self._connection.name}. Try again.")

    def _wait_for_other_load(self, write: Write) -> None:
        changed = time.monotonic()
        while self.head.unfinished and time.monotonic() - changed < _QUIET_SECONDS:
            write.progress("Waiting for another load")
            time.sleep(0.1)
            if (now := read_head(self._connection, self.head, self._seconds)) is not self.head:
                self.head, changed = now, time.monotonic()

    def _attempt(self, write: Write) -> None:
        is_new = not self.head.turn
        if is_new:
            self.head = HeadRecord(foreign=count_nodes(self._connection, self._seconds) > 0)
            # Those nodes may be the first of another process of ours.
            if self.head.foreign and read_head(self._connection, self.head, self._seconds).turn:
                raise Superseded
        if self.head.foreign and not self._foreign_too:
            raise HoplineError(
                f"{self._connection.name} holds data that Hopline didn't load, so it is read-only. "
                "Set 'writable: true' in the configuration to change it."
            )
        checked = [*write.put, *write.delete]
        stored = (
            [] if is_new else record_nodes.read_by_key(self._connection, write.record_keys, self._seconds)
        )
        # The head holds what the sources' records say of load times and packs.
        if write.changes_facts or any(record.kind == SOURCE_KIND for record in write.put):
            self._change_facts(write, stored)
            return
        changes = checked_records(write, by_key(stored), self.head.version)
        self._claim()
        unchanged = [] if write.expected_version is None else [self.head.is_current()]
        self._commit(
            [*unchanged, *record_nodes.revision_checks(checked), *record_nodes.record_statements(changes)]
        )

    def _claim(self) -> None:
        """Marks the graph as written to by us, unless it is already."""
        if self.head.turn:
            return
        self._connection.create(self._seconds)
        for name in record_nodes.INDEXED:
            self._connection.add_index(RECORD, name, self._seconds, unique=name == "__id")
        self.head = self.head.next()
        self._connection.commit([self.head.creation()], self._seconds)

    def _change_facts(self, write: Write, checked: Sequence[Record]) -> None:
        write.progress("Merging")
        head, scope = self.head, self._scope_of(self.head)
        kinds = (SOURCE_KIND, RETRACTION_KIND) if head.turn else ()
        stored = [
            record
            for kind in kinds
            for record in record_nodes.read_kind(self._connection, kind, self._seconds)
        ]
        part = AffectedSubgraph(scope)
        if scope.overview.schema.labels:
            part.read_touched(write, [record for record in stored if record.kind == SOURCE_KIND])
        before = Contents(part.facts(), list(by_key([*stored, *checked]).values()), head.version)
        after, changes = applied(before, write)
        edits = edits_between(part, before.facts, after.facts)
        names = write.source_names
        if names.intersection(head.unfinished):
            # What the interrupted load touched is not known.
            after = replace(after, version=head.version + 1)
            changes += logged_change(after.version, None)

        spelling = scope.spelling.including(edits.names(), _names_in(scope))
        self._claim()
        for label in sorted({node.label for node in edits.nodes if node.is_ours} - head.schema.labels.keys()):
            for name in (KEY_HASH, NAME_HASH):
                self._connection.add_index(spelling.quoted("label", label), name, self._seconds)
        write.progress("Storing")
        ids = {part.end(node): node for node in part.nodes}
        if len(edits) > BATCH or len(self._statements(edits, ids, spelling)) > _MOST_STATEMENTS:
            self._store_in_batches(write, edits, ids, spelling, [*stored, *after.records])
            edits = GraphEdits()
        self._apply(
            edits,
            ids,
            spelling,
            [
                *record_nodes.revision_checks([*write.put, *write.delete]),
                *record_nodes.record_statements(changes),
            ],
            version=after.version,
            unfinished=[name for name in self.head.unfinished if name not in names],
            sources=source_names(after.records),
            pack=suggested_pack(after.records),
            loaded_at=oldest_load(after.records),
        )

    def _store_in_batches(
        self,
        write: Write,
        edits: GraphEdits,
        ids: dict[End, int],
        spelling: StoredNames,
        records: Sequence[Record],
    ) -> None:
        # The sources' records go first, so that a second run knows which claims are theirs.
        names = write.source_names
        written = [
            _marked_unfinished(record)
            for record in by_key(records).values()
            if record.kind == SOURCE_KIND and record.id in names
        ]
        unfinished = sorted({*self.head.unfinished, *names})
        sources = {**self.head.sources, **source_names(written)}
        first = record_nodes.record_statements(RecordChanges(written, []))
        self._apply(GraphEdits(), ids, spelling, first, unfinished=unfinished, sources=sources)
        numbers = {number for number, name in sources.items() if name in names}
        done = 0
        for batch in _batches(edits, numbers):
            self._apply(batch, ids, spelling, [])
            ids.update(self._ids_of_new(batch, spelling))
            done += len(batch)
            write.progress(f"Storing: {100 * done // len(edits)}%")

    def _ids_of_new(self, edits: GraphEdits, spelling: StoredNames) -> Iterator[tuple[End, int]]:
        new = [(node.label, node.after[KEY]) for node in edits.nodes if node.after and node.id is None]
        for label in {label for label, _ in new}:
            match = (
                f"UNWIND $hashes AS wanted MATCH (n:{spelling.quoted('label', label)} {{{KEY_HASH}: wanted}})"
            )
            hashes = list({hash_of(key) for of, key in new if of == label})
            rows = self._connection.read(
                [Select(match, [f"n.{KEY}", "id(n)"])], {"hashes": hashes}, self._seconds
            )
            yield from ((End(label, self._connection.syntax.received(key)), node) for key, node in rows)

    def _statements(self, edits: GraphEdits, ids: dict[End, int], spelling: StoredNames) -> list[WriteStep]:
        return statements_for(edits, ids, self._connection.syntax, spelling)

    def _apply(
        self,
        edits: GraphEdits,
        ids: dict[End, int],
        spelling: StoredNames,
        others: list[WriteStep],
        **changes: object,
    ) -> None:
        head = self.head.next(
            census=edits.counted_into(self.head.census), aliases=spelling.aliases, **changes
        )
        self._commit(
            [self.head.is_current(), *others, *self._statements(edits, ids, spelling), head.update()]
        )
        self.head = head

    def _commit(self, statements: list[WriteStep]) -> None:
        locking = [] if self._connection.serial_writes else [lock()]
        if needed := [statement for statement in statements if statement.rows]:
            self._connection.commit([*locking, *needed], self._seconds)


def _marked_unfinished(source: Record) -> Record:
    """So that a later load doesn't take the source's files for stored already, and skip them."""
    return replace(source, body={**source.body, "details": {**source.body["details"], "unfinished": True}})


def _batches(edits: GraphEdits, written: set[int]) -> Iterator[GraphEdits]:
    yield from (GraphEdits(nodes=list(some)) for some in _runs(edits.nodes, lambda node: node.label))
    moved = [edge for edge in edits.edges if edge.moves_claims(written)]
    rest = [edge for edge in edits.edges if not edge.moves_claims(written)] if moved else edits.edges
    yield from (GraphEdits(edges=list(some)) for some in _runs(rest, lambda edge: edge.triple))
    # Another source's edge that moves to a new end must leave and arrive in one commit.
    yield from [GraphEdits(edges=moved)] if moved else []
    yield from (GraphEdits(gone=list(some)) for some in chunks(edits.gone, BATCH))


def _runs(items: Sequence[T], kind_of: Callable[[T], object]) -> Iterator[Sequence[T]]:
    """Batches with few enough labels or triples, since each of those takes statements of its own."""
    start, kinds = 0, set()
    for at, item in enumerate(items):
        kinds.add(kind_of(item))
        if at - start == BATCH or len(kinds) > _MOST_STATEMENTS // 3:
            yield items[start:at]
            start, kinds = at, {kind_of(item)}
    yield from [items[start:]] if items else []


def _names_in(scope: ReadScope) -> dict[NameRole, set[str]]:
    schema = scope.overview.schema
    return {"label": set(schema.labels), "type": set(schema.types), "property": set(schema.properties)}
