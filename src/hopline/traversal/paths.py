"""Chains of hops, and the rows that show them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

import numpy as np

from hopline.core.arrays import Numbers, first_of_each, numbers
from hopline.core.results import Row
from hopline.engines.reader import Links, Reader
from hopline.traversal.contraction import ContractedReader
from hopline.traversal.package_lookup import told_apart


class Hop(NamedTuple):
    """One edge of a chain, from the node before it to the node after it."""

    origin: int
    reached: int
    edge: int
    forward: bool

    def flipped(self) -> Hop:
        return Hop(self.reached, self.origin, self.edge, not self.forward)


Chain = Sequence[Hop]
HopKey = tuple[str, str, str]
"""A hop as a result names it: the source's id, the type and the target's id."""

# Threads share a reader, and rows are plain JSON, so neither can hold what one call has shown.
_recording: ContextVar[tuple[Reader, dict[HopKey, set[int]]] | None] = ContextVar("recording", default=None)


@contextmanager
def edges_shown(reader: Reader) -> Iterator[dict[HopKey, set[int]]]:
    """Gathers the edge behind each hop that `rows_for` shows from this reader, for citations."""
    edges: dict[HopKey, set[int]] = defaultdict(set)
    token = _recording.set((reader, edges))
    try:
        yield edges
    finally:
        _recording.reset(token)


def hops_in(links: Links) -> Iterator[Hop]:
    return map(
        Hop, links.origin.tolist(), links.reached.tolist(), links.edge.tolist(), links.forward.tolist()
    )


def backwards(chain: Chain) -> list[Hop]:
    return [hop.flipped() for hop in reversed(chain)]


def best_into_each(reader: Reader, links: Links) -> Links:
    """One link into each node reached, ascending: from the lowest id, then by type, then along the arrow."""
    if len(links) < 2:
        return links
    links = links[np.lexsort((reader.ranks(links.origin, "id"), links.reached))]
    first = first_of_each(links.reached)
    group = first.cumsum() - 1
    tied = links.origin == links.origin[first][group]
    if np.count_nonzero(tied) == group[-1] + 1:
        return links[first]
    links = links[tied]
    links = links[np.lexsort((~links.forward, np.array(reader.types(links.edge)), links.reached))]
    return links[first_of_each(links.reached)]


def first_by_name(reader: Reader, nodes: Numbers, most: int) -> Numbers:
    """The first few of the nodes by name and then id, without sorting them all."""
    if len(nodes) < 2:
        return nodes[:most]
    ranks = reader.ranks(nodes, "name")
    chosen = ranks.argpartition(most)[:most] if most < len(nodes) else np.arange(len(nodes))
    return nodes[chosen[ranks[chosen].argsort()]]


def page_of(reader: Reader, groups: Iterable[Numbers], offset: int, limit: int) -> list[int]:
    """One page of the nodes, taken group by group and by name within each."""
    chosen: list[int] = []
    for nodes in groups:
        if offset < len(nodes) and len(chosen) < limit:
            chosen += first_by_name(reader, nodes, offset + limit - len(chosen))[offset:].tolist()
        offset = max(0, offset - len(nodes))
    return chosen


def rows_for(reader: Reader, nodes: Sequence[int], chains: Sequence[Chain] | None = None) -> list[Row]:
    """A row for each node, with its chain as `path`. Each edge is shown in its stored direction.

    Where a hop crosses plumbing, `path` has every stored edge, and `hops` counts them as one.
    """
    if chains is None:
        chains = [()] * len(nodes)
    lengths = list(map(len, chains))
    if isinstance(reader, ContractedReader):
        chains, reader = [_stored_hops(reader, chain) for chain in chains], reader.stored
    hops = list({hop for chain in chains for hop in chain})
    mentioned = list({*nodes, *(hop.origin for hop in hops), *(hop.reached for hop in hops)})
    refs = reader.identify(numbers(mentioned)) if mentioned else []
    longer = told_apart(dict(zip(mentioned, refs, strict=True)))
    named = {
        node: (f"{label}:{key}", longer.get(node, name), label)
        for node, (label, key, name) in zip(mentioned, refs, strict=True)
    }
    shown, recording = {}, _recording.get()
    for hop, relation in zip(hops, reader.types(numbers([hop.edge for hop in hops])), strict=True):
        source, target = named[hop.origin], named[hop.reached]
        if not hop.forward:
            source, target = target, source
        shown[hop] = {
            "source": source[1],
            "type": relation,
            "target": target[1],
            "source_id": source[0],
            "target_id": target[0],
        }
        if recording and recording[0] is reader:
            recording[1][source[0], relation, target[0]].add(hop.edge)
    return [
        {
            "id": node_id,
            "name": name,
            "label": label,
            "hops": length,
            "path": [shown[hop] for hop in chain],
        }
        for (node_id, name, label), chain, length in zip(
            map(named.__getitem__, nodes), chains, lengths, strict=True
        )
    ]


def _stored_hops(reader: ContractedReader, chain: Chain) -> list[Hop]:
    hops: list[Hop] = []
    for hop in chain:
        if hop.edge >= 0:
            hops.append(hop)
        else:
            run = [Hop(*edge, forward=True) for edge in reader.run_behind(hop.edge)]
            hops += run if hop.forward else backwards(run)
    return hops
