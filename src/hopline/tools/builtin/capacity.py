"""`capacity`: the most that can flow between two entities, and where it is limited."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from pydantic import Field

from hopline.core.arrays import numbers
from hopline.core.errors import Refusal
from hopline.core.phrases import counted, listed
from hopline.core.results import Result, Row
from hopline.tools.bounds import report_bounds
from hopline.tools.definition import EntityName, Paged, Relations, Tool, examples
from hopline.tools.whole_graph import chosen_relations, described, edge_rows, nothing, plain
from hopline.traversal.algorithms.flow import maximum_flow
from hopline.traversal.algorithms.network import Arcs, read_network
from hopline.traversal.relations import Direction, move_along
from hopline.traversal.view import View

_USUAL_WEIGHT = "capacity"


class CapacityArguments(Paged):
    source: EntityName
    target: EntityName
    relations: Relations = None
    direction: Direction = Field("out", description="out follows the arrows, in goes against them.")
    weight: str | None = Field(
        None,
        description="The edge property that holds a capacity. Default: capacity, if edges have it. "
        "Otherwise each edge carries 1, which counts independent routes.",
    )


def capacity(view: View, arguments: CapacityArguments) -> Result:
    source, target = view.resolve(arguments.source), view.resolve(arguments.target)
    if source.node == target.node:
        raise Refusal(f"Both names mean {source.ref.name}. A flow needs two entities.")
    kinds = (view.schema.edge_properties(each.type) for each in view.relations(arguments.relations))
    weight = arguments.weight or (_USUAL_WEIGHT if any(_USUAL_WEIGHT in each for each in kinds) else None)
    relations = chosen_relations(view, arguments.relations, weight)
    network = read_network(view, move_along(relations, arguments.direction), weight)
    start, end = network.places(numbers([source.node, target.node])).tolist()
    flow = maximum_flow(network, start, end, view.deadline) if min(start, end) >= 0 else None

    result = described(relations, weight, flow.approximation if flow else None)
    result.values = {"source": source.ref.as_json(), "target": target.ref.as_json(), **result.values}
    if flow is None:
        return nothing(result, f"no route from {source.ref.name} to {target.ref.name}")
    # Parallel edges are one row. The matrices are in id order, so a stable sort breaks ties by id.
    limits = flow.cut.matrix().tocoo()
    edges = replace(flow.cut, weights=np.ones(len(flow.cut.edge))).matrix().data
    order = np.argsort(-limits.data, kind="stable")[arguments.offset :][: arguments.limit]
    arcs = Arcs(limits.row, limits.col, limits.data).only(order)
    result.rows = [
        row | {"capacity": plain(limit), "edges": int(count)}
        for row, limit, count in zip(edge_rows(view, flow.cut, arcs), arcs.weights, edges[order], strict=True)
    ]
    result.total, result.values["flow"] = limits.nnz, plain(flow.value)
    return report_bounds(result, view, arguments)


def _sentence(result: Result) -> str:
    values = result.values
    ends, flow = f"from {values['source']['name']} to {values['target']['name']}", values["flow"]
    least = "at least " if values["approximate"] else ""
    if "weighted_by" in values:
        said = f"The maximum flow {ends} is {least}{flow:,} by {values['weighted_by']}"
    else:
        said = f"The graph has {least}{counted(flow, 'independent route')} {ends}"
    cut = listed([_link(row, "weighted_by" in values) for row in result.rows], result.total, most=6)
    return f"{said}, limited by {cut}." if result.rows else f"{said}."


def _link(row: Row, weighted: bool) -> str:
    [hop] = row["path"]
    return f"{hop['source']} → {hop['target']}" + (f" ({row['capacity']:,})" if weighted else "")


TOOLS = (
    Tool(
        "capacity",
        "The maximum flow from one entity to another. The rows are the minimum cut: the edges that limit it.",
        CapacityArguments,
        capacity,
        examples=examples(
            "What is the maximum flow from {source} to {target}?",
            "How much capacity is there between {source} and {target}?",
            "How much can we send from {source} to {target}?",
            "What limits the throughput from {source} to {target}?",
            "What is the minimum cut between {source} and {target}?",
            "How many independent routes lead from {source} to {target}?",
            "Which links must fail to disconnect {source} from {target}?",
        ),
        sentence=_sentence,
    ),
)
