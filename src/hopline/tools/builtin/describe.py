"""`describe`: an entity's properties and its neighbourhood."""

from __future__ import annotations

from collections import Counter, defaultdict
from typing import Any

import numpy as np
from pydantic import Field

from hopline.core.arrays import numbers
from hopline.core.batches import NAME
from hopline.core.phrases import listed
from hopline.core.results import Reason, Result, Row
from hopline.core.values import encode, shown
from hopline.engines.reader import Move, Reader
from hopline.text.words import with_its_name
from hopline.tools.bounds import report_bounds
from hopline.tools.definition import EntityName, Paged, Tool, examples
from hopline.traversal.paths import Hop, hops_in, rows_for
from hopline.traversal.view import View

FEW = 5
HUB_DEGREE = 50

_Degrees = dict[tuple[str, bool], int]


class DescribeArguments(Paged):
    entity: EntityName
    depth: int = Field(1, ge=1, le=3, description="How many hops of neighbours to show.")
    """How many hops of neighbours to show. It shows five edges of each kind. A neighbour that has over 50 edges is
    counted, and not crossed."""


def describe(view: View, arguments: DescribeArguments) -> Result:
    reader, start = view.reader, view.resolve(arguments.entity)
    around = _Neighbourhood(view, start.node, min(arguments.depth, view.max_depth))
    page = around.chains[arguments.offset : arguments.offset + arguments.limit]
    rows = rows_for(reader, [chain[-1].reached for chain in page], page)
    edges = numbers([chain[-1].edge for chain in page])
    for row, chain, properties, sources in zip(
        rows, page, reader.edge_properties(edges), reader.edge_sources(edges), strict=True
    ):
        extra = {"edge": shown(properties), "sources": sources, "degree": around.hubs.get(chain[-1].reached)}
        row.update({name: value for name, value in extra.items() if value})

    [properties] = reader.node_properties(numbers([start.node]))
    [sources] = reader.node_sources(numbers([start.node]))
    values: dict[str, Any] = {
        "entity": start.ref.as_json(),
        "properties": shown({name: value for name, value in properties.items() if name != NAME}),
        "sources": sources or sorted({source for row in rows for source in row.get("sources", ())}),
        "relations": [
            {"type": relation, "direction": "out" if forward else "in", "count": count}
            for (relation, forward), count in sorted(
                around.degrees.items(), key=lambda item: (item[0][0], not item[0][1])
            )
        ],
    }
    result = Result(rows=rows, values=values, total=len(around.chains))
    report_bounds(result, view, arguments, around.stopped, arguments.depth, "depth")
    if around.left_out:
        result.total += around.left_out
        result.cut("row_limit", f"Only {FEW} of each relation are shown; follow lists them all.")
        result.total_exact = result.total_exact and arguments.depth == 1
    return result


class _Neighbourhood:
    """A few edges of each type and direction from every node shown. Hubs are counted but not crossed."""

    def __init__(self, view: View, start: int, depth: int) -> None:
        self.degrees = view.reader.degrees(start)
        self.chains: list[list[Hop]] = []
        self.hubs: dict[int, int] = {}
        self.left_out = 0
        self.stopped: Reason | None = None
        self._view, self._reader = view, view.reader
        self._seen_edges: set[int] = set()
        self._reached: dict[int, list[Hop]] = {start: []}
        frontier = [start]
        for _ in range(depth):
            frontier = self._next_level(frontier, start)

    def _next_level(self, frontier: list[int], start: int) -> list[int]:
        level: list[list[Hop]] = []
        for node in frontier:
            self._view.deadline.check()
            degrees = self.degrees if node == start else self._reader.degrees(node)
            if node != start and (degree := sum(degrees.values())) > HUB_DEGREE:
                self.hubs[node] = degree
            else:
                level += ([*self._reached[node], hop] for hop in self._few_of_each(node, degrees))
        ranks = self._reader.ranks(numbers([chain[-1].reached for chain in level]), "name")
        fresh = []
        for chain in (level[at] for at in ranks.argsort(kind="stable")):
            if (node := chain[-1].reached) not in self._reached:
                if len(self._reached) >= self._view.max_nodes:
                    self.stopped = "node_limit"
                    continue
                self._reached[node] = chain
                fresh.append(node)
            self.chains.append(chain)
        return fresh

    def _few_of_each(self, node: int, degrees: _Degrees) -> list[Hop]:
        chosen = []
        for (relation, forward), count in sorted(degrees.items()):
            move = Move(outgoing=frozenset({relation})) if forward else Move(incoming=frozenset({relation}))
            hops = [hop for hop in _first(self._reader, node, move) if hop.edge not in self._seen_edges]
            self._seen_edges.update(hop.edge for hop in hops)
            self.left_out += max(0, count - FEW)
            chosen += hops
        return chosen


def _first(reader: Reader, node: int, move: Move) -> list[Hop]:
    """The first few edges by the name at the far end. Parallel ones go by their properties, on any engine."""
    links = reader.expand(numbers([node]), move)
    ranks = reader.ranks(links.reached, "name")
    if len(links) > FEW:
        near = ranks <= np.partition(ranks, FEW - 1)[FEW - 1]
        links, ranks = links[near], ranks[near]
    keys = list(zip(ranks.tolist(), map(encode, reader.edge_properties(links.edge)), strict=True))
    return [hop for _, hop in sorted(zip(keys, hops_in(links), strict=True))[:FEW]]


def _each_once(rows: list[Row], edges: int) -> str:
    """Several edges may lead to one neighbour, as a person's shifts do to their team."""
    counts = Counter((row["id"], row["name"]) for row in rows)
    names = [name if count == 1 else f"{name} ({count} edges)" for (_, name), count in counts.items()]
    return listed(names, edges - len(rows) + len(names))


def _sentence(result: Result) -> str:
    entity, properties = result.values["entity"], result.values["properties"]
    facts = listed(
        [with_its_name(name, value) for name, value in properties.items() if len(str(value)) <= 80]
    )
    neighbours: dict[tuple[str, str], list[Row]] = defaultdict(list)
    for row in result.rows:
        if row["hops"] == 1:
            hop = row["path"][0]
            neighbours[hop["type"], "out" if hop["source_id"] == entity["id"] else "in"].append(row)
    links = [
        f"{each['type']} {'to' if each['direction'] == 'out' else 'from'} "
        + _each_once(neighbours[each["type"], each["direction"]], each["count"])
        for each in result.values["relations"]
    ]
    about = f"{entity['name']} ({entity['label']})"
    has = f"edges: {'; '.join(links)}" if links else "no edges in the graph"
    return f"{about} has {facts}. It has {has}." if facts else f"{about} has {has}."


TOOLS = (
    Tool(
        "describe",
        "One entity: its properties, how many edges of each relation it has, and a few of each.",
        DescribeArguments,
        describe,
        examples=examples(
            "Tell me about {entity}", "What is {entity}?", "What are the neighbours of {entity}?"
        ),
        sentence=_sentence,
    ),
)
