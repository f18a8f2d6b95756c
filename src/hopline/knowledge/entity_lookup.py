"""Finds in the graph what a text names, and what a record names by id."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

import numpy as np

from hopline.core.arrays import Numbers, distinct, numbers
from hopline.engines.reader import Move
from hopline.text.name_finder import find_names
from hopline.traversal.paths import hops_in
from hopline.traversal.view import ResolvedEntity, View


class EdgeIds(NamedTuple):
    """The edges of one type from one node to another, by id."""

    source: str
    type: str
    target: str


def mentions(view: View, text: str) -> dict[str, Numbers]:
    """The names in a text, in order, with the nodes that each can mean. A name inside a longer one isn't one."""
    return {name.written: name.matches for name in find_names(text, view.lookup, inside_words=True)}


def by_id(view: View, ids: Collection[str]) -> dict[str, ResolvedEntity]:
    """Those of the nodes that exist and are visible."""
    if not (wanted := set(ids)):
        return {}
    near = view.entities(distinct(np.concatenate(view.reader.lookup(list(wanted)))))
    return {entity.ref.id: entity for entity in near if entity.ref.id in wanted}


def properties_by_id(view: View, found: Collection[ResolvedEntity]) -> dict[str, dict[str, Any]]:
    rows = view.reader.node_properties(numbers([entity.node for entity in found])) if found else []
    return {entity.ref.id: row for entity, row in zip(found, rows, strict=True)}


def edges_of(view: View, links: Iterable[EdgeIds]) -> dict[EdgeIds, list[int]]:
    """The visible edges of each link that has any."""
    links = set(links)
    ends = by_id(view, {end for link in links for end in (link.source, link.target)})
    by_type: dict[str, dict[tuple[int, int], EdgeIds]] = defaultdict(dict)
    for link in links:
        if link.source in ends and link.target in ends:
            by_type[link.type][ends[link.source].node, ends[link.target].node] = link
    found: dict[EdgeIds, list[int]] = defaultdict(list)
    for relation, pairs in by_type.items():
        sources, targets = (distinct(numbers(side)) for side in zip(*pairs, strict=True))
        move = Move(outgoing=frozenset({relation}))
        met = view.reader.expand(sources, move)
        if not met.complete:
            # One end is a hub on a server. The other usually isn't.
            met = view.reader.expand(targets, move.reversed()).flipped()
        for hop in hops_in(met[np.isin(met.reached, targets)]):
            if wanted := pairs.get((hop.origin, hop.reached)):
                found[wanted].append(hop.edge)
    return dict(found)


def edge_properties(view: View, edges: dict[EdgeIds, list[int]]) -> dict[EdgeIds, list[dict[str, Any]]]:
    every = numbers([edge for parallel in edges.values() for edge in parallel])
    rows = iter(view.reader.edge_properties(every) if len(every) else ())
    return {link: [next(rows) for _ in parallel] for link, parallel in edges.items()}
