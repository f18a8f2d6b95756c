"""Where the hops of a result were asserted, and which of them are inferred or asynchronous."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from hopline.core.arrays import numbers
from hopline.core.batches import FILE, LINE
from hopline.core.results import Citation, Row
from hopline.engines.reader import Move, Reader
from hopline.facts.fact_tables import Claim
from hopline.sources.vocabulary import ASYNCHRONOUS, HOP_MARKS, INFERRED, VIA
from hopline.traversal.paths import HopKey
from hopline.traversal.view import View

_MOST_PLACES_A_HOP = 5


def cite(view: View, rows: Sequence[Row], edges_shown: Mapping[HopKey, set[int]]) -> list[Citation]:
    """The citations for the hops in these rows, in their order. It also sets the marks of each hop.

    `edges_shown` says which edge a hop stands for, since two nodes may have several of one type. Any other hop,
    such as one that Cypher returned, stands for all the edges between its ends.
    """
    hops: dict[HopKey, list[dict[str, Any]]] = defaultdict(list)
    for hop in hops_inside(rows):
        hops[hop["source_id"], hop["type"], hop["target_id"]].append(hop)
    if not hops:
        return []
    edges = {**_edges_between(view.reader, [key for key in hops if key not in edges_shown]), **edges_shown}
    wanted = sorted({edge for key in hops for edge in edges.get(key, ())})
    claims_of = dict(zip(wanted, view.reader.edge_claims(numbers(wanted), (*HOP_MARKS, VIA)), strict=True))

    citations: list[Citation] = []
    hidden = view.caller.access.hidden
    for key, copies in hops.items():
        claims = [claim for edge in edges.get(key, ()) for claim in claims_of[edge]]
        if marks := _marks(claims):
            for hop in copies:
                hop.update(marks)
        citations += _citations(key, claims, hidden)
    return citations


def cite_claims(view: View, hops: Iterable[tuple[dict[str, Any], Claim]]) -> list[Citation]:
    """As `cite`, for hops that each rest on the word of one source, whoever else asserts the same edge."""
    claims: dict[HopKey, list[Claim]] = defaultdict(list)
    for hop, claim in hops:
        hop.update(_marks([claim]))
        claims[hop["source_id"], hop["type"], hop["target_id"]].append(claim)
    hidden = view.caller.access.hidden
    return [each for key, said in claims.items() for each in _citations(key, said, hidden, most=len(said))]


def hops_inside(holders: Iterable[dict[str, Any] | list[Any]]) -> list[dict[str, Any]]:
    """The hops in these rows, at any depth. One that several paths share as one object is given once."""
    found: dict[int, dict[str, Any]] = {}
    _gather_hops(holders, found, are_rows=True)
    return list(found.values())


def _gather_hops(items: Iterable[Any], found: dict[int, dict[str, Any]], *, are_rows: bool = False) -> None:
    for item in items:
        if isinstance(item, str):
            continue
        if isinstance(item, list):
            _gather_hops(item, found)
        elif isinstance(item, dict) and id(item) not in found:
            if are_rows or not _is_hop(item):
                _gather_hops(item.values(), found)
            else:
                found[id(item)] = item


def _is_hop(value: dict[str, Any]) -> bool:
    return type(value.get("source_id")) is type(value.get("type")) is type(value.get("target_id")) is str


def _edges_between(reader: Reader, hops: Sequence[HopKey]) -> dict[HopKey, set[int]]:
    if not hops:
        return {}
    ids = list({end for source, _, target in hops for end in (source, target)})
    nodes = np.unique(np.concatenate(reader.lookup(ids)))
    id_of = dict(zip(nodes.tolist(), (ref.id for ref in reader.identify(nodes)), strict=True))
    source_ids = {source for source, _, _ in hops}
    sources = numbers([node for node, node_id in id_of.items() if node_id in source_ids])
    types = frozenset(relation for _, relation, _ in hops).intersection(reader.schema().types)
    links = reader.expand(sources, Move(outgoing=types))
    links = links[np.isin(links.reached, nodes)]
    found: dict[HopKey, set[int]] = defaultdict(set)
    for source, relation, target, edge in zip(
        links.origin.tolist(),
        reader.types(links.edge),
        links.reached.tolist(),
        links.edge.tolist(),
        strict=True,
    ):
        found[id_of[source], relation, id_of[target]].add(edge)
    return found


def _marks(claims: Sequence[Claim]) -> dict[str, bool]:
    """One source that declares an edge makes it certain. One that sees its queue makes it asynchronous."""
    inferred = asynchronous = 0
    for _, said in claims:
        inferred += said.get(INFERRED) is True
        asynchronous += said.get(ASYNCHRONOUS) is True
    if not inferred and not asynchronous:
        return {}
    is_marked = {INFERRED: inferred == len(claims), ASYNCHRONOUS: asynchronous > 0}
    return {mark: True for mark in HOP_MARKS if is_marked[mark]}


def _citations(
    hop: HopKey, claims: Sequence[Claim], hidden: frozenset[str], most: int = _MOST_PLACES_A_HOP
) -> list[Citation]:
    """One for each place, those that declare the edge first. A policy can hide `file` and `line` here too."""
    if "file" in hidden:
        return []
    found = []
    for source, said in claims:
        if FILE in said or LINE in said:
            via = said.get(VIA)
            citation = Citation(
                source_id=hop[0],
                type=hop[1],
                target_id=hop[2],
                file=said.get(FILE) or source.rstrip("/").rpartition("/")[2],
                line=None if "line" in hidden else said.get(LINE) or None,
                inferred=said.get(INFERRED) is True,
                via=via if isinstance(via, str) else None,
            )
            found.append(citation)
    if len(found) < 2:
        return found
    places: dict[tuple[str, int | None], Citation] = {}
    for citation in sorted(found, key=_best_first):
        places.setdefault((citation.file, citation.line), citation)
    return list(places.values())[:most]


def _best_first(citation: Citation) -> tuple[bool, str, int, str]:
    return citation.inferred, citation.file, citation.line or 0, citation.via or ""
