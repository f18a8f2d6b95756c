"""What differs between two versions of a store, as one access sees each of them."""

from __future__ import annotations

from collections.abc import Collection

import numpy as np

from hopline.core.arrays import concatenated, distinct
from hopline.core.records import CHANGE_KIND
from hopline.engines.embedded.index.index_reader import IndexReader
from hopline.engines.protocol import Engine
from hopline.engines.reader import Links, Move
from hopline.engines.writes import KEPT_CHANGES
from hopline.facts.changes import Difference
from hopline.facts.fact_tables import Facts

_MOST_LOOKED_UP = 20_000


def difference_between(
    store: Engine, before: IndexReader, after: IndexReader, around: Collection[str] | None
) -> Difference:
    """`around` keeps it to the nodes with these ids, and their edges."""
    ids = _logged_ids(store, before.version, after.version) if around is None else around
    if ids is None:
        return Difference.between(before.facts(), after.facts())
    return Difference.between(_facts_around(before, ids), _facts_around(after, ids))


def _logged_ids(store: Engine, since: int, until: int) -> set[str] | None:
    """The nodes that those versions touched, so that the rest needn't be compared. None where the log can't say."""
    if until - since > KEPT_CHANGES:
        return None
    entries = store.records(CHANGE_KIND, ids=[str(version) for version in range(since + 1, until + 1)])
    if len(entries) < until - since or any(entry.body["nodes"] is None for entry in entries):
        return None
    ids = {node_id for entry in entries for node_id in entry.body["nodes"]}
    return ids if len(ids) <= _MOST_LOOKED_UP else None


def _facts_around(reader: IndexReader, ids: Collection[str]) -> Facts:
    """Every edge of the nodes is taken, since a change to a node may hide or show them all."""
    named = distinct(concatenated(reader.lookup(list(ids))))
    nodes = named.compress([ref.id in ids for ref in reader.identify(named)])
    types = frozenset(reader.schema().types)
    outgoing, incoming = (
        reader.expand(nodes, Move(outgoing=types)),
        reader.expand(nodes, Move(incoming=types)),
    )
    from_others = incoming[~np.isin(incoming.reached, nodes)].flipped()
    return reader.facts(nodes, Links.joined([outgoing, from_others]))
