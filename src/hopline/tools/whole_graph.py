"""What the tools that run a graph algorithm have in common."""

from __future__ import annotations

from hopline.core.errors import Refusal, did_you_mean
from hopline.core.phrases import listed
from hopline.core.results import Result, Row
from hopline.engines.reader import Procedures
from hopline.traversal.algorithms.network import Arcs, Network
from hopline.traversal.paths import rows_for
from hopline.traversal.relations import DirectedRelation
from hopline.traversal.view import View


def chosen_relations(
    view: View, given: list[DirectedRelation] | None, weight: str | None
) -> list[DirectedRelation]:
    """The relations that were named. By default it is every type, or with a weight every type that has it."""
    relations = view.relations(given)
    if weight is None:
        return relations
    properties = {relation.type: view.schema.edge_properties(relation.type) for relation in relations}
    weighted = [relation for relation in relations if weight in properties[relation.type]]
    if not weighted:
        numeric = {name for kinds in properties.values() for name, kind in kinds.items() if kind == "number"}
        raise Refusal(
            f"These relations have no property '{weight}' to weigh by. {did_you_mean(weight, numeric)}"
        )
    # A type that has no such property would count at a weight of 1, so it takes part only if it was asked for.
    return relations if given else weighted


def described(
    relations: list[DirectedRelation], weight: str | None, approximation: str | None = None
) -> Result:
    """An empty result that says what it covers, and whether it is an estimate."""
    values = {"relations": list(map(str, relations)), "approximate": approximation is not None}
    return Result(values=values | ({"weighted_by": weight} if weight else {}), message=approximation)


def by_server(view: View, own: Procedures) -> str:
    return (
        f"The graph is over the bound of {view.max_nodes:,} nodes, so these are {own.server}'s own figures."
    )


def nothing(result: Result, fact: str) -> Result:
    through = listed(result.values["relations"], joiner="or")
    result.outcome = "not_in_graph"
    result.message = (
        f"The graph records {fact}{through and f' through {through}'}. That may be a gap in the graph."
    )
    return result


def edge_rows(view: View, network: Network, arcs: Arcs) -> list[Row]:
    """A row for the far end of each arc, with the edge as its path."""
    hops = network.hops(view.reader, arcs.tail, arcs.head)
    return rows_for(view.reader, [hop.reached for hop in hops], [[hop] for hop in hops])


def plain(number: float) -> int | float:
    """A whole number without its `.0`, and any other without the noise of adding floats."""
    return int(number) if float(number).is_integer() else float(f"{number:.12g}")
