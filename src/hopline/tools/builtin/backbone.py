"""`backbone`: the minimum spanning forest."""

from __future__ import annotations

from math import fsum

from pydantic import Field

from hopline.core.phrases import counted
from hopline.core.results import Result
from hopline.tools.bounds import report_bounds
from hopline.tools.definition import Paged, Relations, Tool, examples
from hopline.tools.whole_graph import chosen_relations, described, edge_rows, nothing, plain
from hopline.traversal.algorithms.forest import spanning_forest
from hopline.traversal.algorithms.network import read_network
from hopline.traversal.relations import move_along
from hopline.traversal.view import View


class BackboneArguments(Paged):
    relations: Relations = None
    weight: str | None = Field(None, description="The edge property to minimise. Without it, each edge is 1.")
    heaviest: bool = Field(False, description="Keep the strongest ties: maximise the weight.")


def backbone(view: View, arguments: BackboneArguments) -> Result:
    view = view.without_packages(None, arguments.relations)
    relations = chosen_relations(view, arguments.relations, arguments.weight)
    move = move_along([each.model_copy(update={"direction": None}) for each in relations], "both")
    network = read_network(view, move, arguments.weight)
    network = network.negated() if arguments.heaviest else network
    forest = spanning_forest(network, view.deadline)
    result = described(relations, arguments.weight)
    if not forest.trees:
        return nothing(result, "no two entities that are connected")
    page = forest.arcs.only(slice(arguments.offset, arguments.offset + arguments.limit))
    rows = edge_rows(view, network, page)
    result.rows = [
        row | {"weight": plain(abs(weight))} for row, weight in zip(rows, page.weights, strict=True)
    ]
    result.total = len(forest.arcs.weights)
    result.values |= {
        "total_weight": plain(abs(fsum(forest.arcs.weights.tolist()))),
        "entities": result.total + forest.trees,
        "trees": forest.trees,
    }
    return report_bounds(result, view, arguments, narrow="relations")


def _sentence(result: Result) -> str:
    values = result.values
    said = f"The backbone joins {values['entities']:,} entities with {counted(result.total, 'edge')}"
    if values["trees"] > 1:
        said += f", in {values['trees']:,} separate trees"
    if "weighted_by" in values:
        said += f", at a total {values['weighted_by']} of {values['total_weight']:,}"
    return f"{said}."


TOOLS = (
    Tool(
        "backbone",
        "The minimum spanning forest: the fewest, lightest edges that keep connected everything that is. "
        "Each row is one edge.",
        BackboneArguments,
        backbone,
        examples=examples(
            "What is the backbone of the network?",
            "What is the minimum spanning tree?",
            "What is the cheapest way to connect everything?",
            "What is the smallest set of links that keeps everything connected?",
            "Show the skeleton of the graph",
        ),
        sentence=_sentence,
    ),
)
