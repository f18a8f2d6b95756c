"""A stand-in for a tenant's engines: the real facts, with records that last for one case."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, cast

from hopline.core.arrays import Numbers
from hopline.core.cache import Cache
from hopline.core.errors import HoplineError
from hopline.core.history import Version
from hopline.core.limits import Deadline
from hopline.core.policy import Access
from hopline.core.records import CHANGE_KIND, RETRACTION_KIND, SOURCE_KIND, Record, matching
from hopline.core.schema import Schema
from hopline.engines.protocol import Contents, Engine, Write
from hopline.engines.reader import Layer, Links, Marks, Move, Reader
from hopline.engines.tenant import Tenant
from hopline.engines.writes import by_key, checked_records
from hopline.facts.changes import Difference

if TYPE_CHECKING:
    from hopline.cypher.query_result import QueryRows

_ABOUT_FACTS = (SOURCE_KIND, CHANGE_KIND, RETRACTION_KIND)


class Scratch(Engine):
    """It never calls `write` on the engines behind it. Memory, proposals and tasks start empty."""

    writable = False

    def __init__(self, real: Tenant) -> None:
        self.real = real
        self.dialect, self.node_budget = real.facts.dialect, real.facts.node_budget
        self.filters_cypher = real.facts.filters_cypher
        self.renamed: dict[str, str] = {}
        """The relations that readers are shown under another name."""
        self._records: list[Record] = []

    def read(self, access: Access, deadline: Deadline, node_budget: int) -> Reader:
        reader = self.real.facts.read(access, deadline, node_budget)
        return cast(Reader, _Renaming(reader, self.renamed)) if self.renamed else reader

    def write(self, write: Write) -> int:
        if write.changes_facts:
            raise HoplineError("An evaluation can't change facts.")
        self._records = checked_records(write, by_key(self._records), 0).applied_to(self._records)
        return 0

    def records(
        self, kind: str, *, ids: Collection[str] | None = None, subjects: Collection[str] | None = None
    ) -> list[Record]:
        if kind in _ABOUT_FACTS:
            return self.real.records.read(kind, ids=ids, subjects=subjects)
        return matching(self._records, kind, ids, subjects)

    def contents(self) -> Contents:
        return self.real.facts.contents()

    def query(self, text: str, parameters: Mapping[str, Any], *, timeout: float, max_rows: int) -> QueryRows:
        return self.real.facts.query(text, parameters, timeout=timeout, max_rows=max_rows)

    def query_visible(
        self, access: Access, text: str, parameters: Mapping[str, Any], *, timeout: float, max_rows: int
    ) -> QueryRows:
        return self.real.facts.query_visible(access, text, parameters, timeout=timeout, max_rows=max_rows)

    def versions(self) -> list[Version]:
        return self.real.facts.versions()

    def at_version(self, number: int) -> Engine:
        return self.real.facts.at_version(number)

    def changes(
        self, access: Access, since: int, until: int, around: Collection[str] | None = None
    ) -> Difference:
        return self.real.facts.changes(access, since, until, around)

    def loaded_at(self) -> str | None:
        return self.real.facts.loaded_at()

    def close(self) -> None:
        """The engines behind it belong to the graph."""


class _Renaming:
    """A reader as it would be after a migration. It overrides each method that takes or gives a relation."""

    def __init__(self, reader: Reader, renamed: Mapping[str, str]) -> None:
        self._reader, self._new = reader, dict(renamed)
        self._old = {new: old for old, new in renamed.items()}
        # What was worked out under the old names mustn't be used, and the real cache mustn't learn the new.
        self.cache = self.lasting_cache = Cache(32)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._reader, name)

    def schema(self) -> Schema:
        schema = self._reader.schema()
        triples = {
            each._replace(type=self._shown(each.type)): shape for each, shape in schema.triples.items()
        }
        return replace(schema, triples=triples)

    def types(self, edges: Numbers) -> list[str]:
        return list(map(self._shown, self._reader.types(edges)))

    def degrees(self, node: int) -> dict[tuple[str, bool], int]:
        return {(self._shown(name), out): count for (name, out), count in self._reader.degrees(node).items()}

    def expand(self, frontier: Numbers, move: Move) -> Links:
        return self._reader.expand(frontier, self._move(move))

    def advance(self, frontier: Numbers, move: Move, seen: Marks) -> Layer:
        return self._reader.advance(frontier, self._move(move), seen)

    def edges(self, types: frozenset[str]) -> Links:
        return self._reader.edges(self._stored(types))

    def procedures(self) -> None:
        return None

    def _shown(self, relation: str) -> str:
        return self._new.get(relation, relation)

    def _stored(self, types: frozenset[str]) -> frozenset[str]:
        return frozenset(self._old.get(each, each) for each in types if each not in self._new)

    def _move(self, move: Move) -> Move:
        return replace(move, outgoing=self._stored(move.outgoing), incoming=self._stored(move.incoming))
