"""The record that marks a graph as Hopline's, and holds what every call needs to know of it."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any

from hopline.core.errors import HoplineError
from hopline.core.schema import Schema
from hopline.core.values import decode, encode
from hopline.engines.servers import census as counts
from hopline.engines.servers.record_nodes import BY_ID
from hopline.engines.servers.server_connection import NoSuchGraph, Select, ServerConnection, WriteStep
from hopline.engines.servers.stored_form import RECORD
from hopline.engines.servers.stored_names import StandIns

FORMAT = 1
_ID = "head"


@dataclass(frozen=True)
class HeadRecord:
    turn: str = ""
    """Changes with every commit that may change facts. It is empty for a graph that we never wrote to."""
    version: int = 0
    foreign: bool = False
    """Whether the graph held another program's data when we first wrote to it."""
    unfinished: Sequence[str] = ()
    """The sources of a load in batches that hasn't ended."""
    sources: Mapping[int, str] = field(default_factory=dict)
    pack: str | None = None
    loaded_at: str | None = None
    aliases: StandIns = field(default_factory=dict)
    census: counts.Census = field(default_factory=Counter)
    """Of what we wrote. Each commit keeps it true, so that no one has to scan for the schema."""

    @cached_property
    def schema(self) -> Schema:
        return counts.schema_of(self.census)

    def next(self, **changes: Any) -> HeadRecord:
        return replace(self, turn=os.urandom(8).hex(), **changes)

    def creation(self) -> WriteStep:
        clauses = f"MERGE (r:{RECORD} {{__id: row[0]}}) ON CREATE SET r += row[1]"
        return WriteStep(clauses, [[_ID, self._properties()]])

    def update(self) -> WriteStep:
        return WriteStep(f"{BY_ID} SET r += row[1]", [[_ID, self._properties()]])

    def is_current(self) -> WriteStep:
        return WriteStep(f"{BY_ID} WHERE r.__turn = row[1]", [[_ID, self.turn]], expected=1)

    def _properties(self) -> dict[str, Any]:
        body = {each.name: getattr(self, each.name) for each in fields(self)}
        body |= {"sources": list(self.sources.items()), "census": counts.as_json(self.census)}
        return {"__turn": self.turn, "__head": encode(body), "__format": FORMAT}


def lock() -> WriteStep:
    """Makes other writers wait until the transaction ends."""
    return WriteStep(f"{BY_ID} SET r.__lock = row[1]", [[_ID, os.urandom(8).hex()]])


def read_head(connection: ServerConnection, known: HeadRecord, seconds: float) -> HeadRecord:
    """The `known` head again, if it is still the graph's."""
    columns = ["r.__format", "CASE WHEN r.__turn <> $turn THEN r.__head END"]
    select = Select(f"MATCH (r:{RECORD} {{__id: $id}})", columns)
    try:
        rows = connection.read([select], {"id": _ID, "turn": known.turn}, seconds)
    except NoSuchGraph:
        rows = []
    if not rows:
        return HeadRecord()
    [[found, text]] = rows
    if found > FORMAT:
        raise HoplineError(
            f"{connection.name} has format {found}, and this Hopline reads up to format {FORMAT}. Upgrade Hopline."
        )
    if text is None:
        return known
    body = decode(text)
    return HeadRecord(**body | {"sources": dict(body["sources"]), "census": counts.from_json(body["census"])})


def count_nodes(connection: ServerConnection, seconds: float) -> int:
    """Leaving out records. Servers keep these counts, so this doesn't scan."""
    selects = [Select(f"MATCH (n{label})", ["count(n)"]) for label in ("", f":{RECORD}")]
    try:
        counted = [count for [count] in connection.read(selects, {}, seconds)]
    except NoSuchGraph:
        return 0
    return int(max(counted) - min(counted))
