"""`path`: the best routes between two entities."""

from __future__ import annotations

from pydantic import Field

from hopline.core.limits import DEEPEST
from hopline.core.phrases import counted
from hopline.core.results import Result
from hopline.sources.vocabulary import SERVICE
from hopline.tools.bounds import report_bounds
from hopline.tools.definition import EntityName, Paged, Relations, Tool, examples
from hopline.tools.sentences import chain_text
from hopline.tools.whole_graph import chosen_relations
from hopline.traversal.paths import rows_for
from hopline.traversal.relations import Direction, move_along
from hopline.traversal.routes import RouteSearch
from hopline.traversal.view import View


class PathArguments(Paged):
    source: EntityName
    target: EntityName
    relations: Relations = None
    direction: Direction = Field("both", description="out follows the arrows, in goes against them.")
    weight: str | None = Field(
        None, description="An edge property to minimise, in place of the number of hops."
    )
    count: int = Field(1, ge=1, le=50, description="How many routes to find.")
    depth: int = Field(32, ge=1, le=DEEPEST, description="The most hops in a route.")


def path(view: View, arguments: PathArguments) -> Result:
    source, target = view.resolve(arguments.source), view.resolve(arguments.target)
    if source.ref.label == target.ref.label == SERVICE and arguments.relations is None:
        # Nearly any two services have some package in common.
        view = view.without_packages()
        source, target = view.resolve(source.ref.id), view.resolve(target.ref.id)
    relations = chosen_relations(view, arguments.relations, arguments.weight)
    search = RouteSearch(view, move_along(relations, arguments.direction), arguments.depth, arguments.weight)
    routes = search.best(source.node, target.node, arguments.count)

    page = routes[arguments.offset : arguments.offset + arguments.limit]
    rows = rows_for(view.reader, [target.node] * len(page), [route.chain for route in page])
    values = {
        "source": source.ref.as_json(),
        "target": target.ref.as_json(),
        "relations": list(map(str, relations)),
    }
    result = Result(rows=rows, total=len(routes), values=values)
    if arguments.weight is not None:
        result.values["weighted_by"] = arguments.weight
        for row, route in zip(rows, page, strict=True):
            row["weight"] = int(route.cost) if route.cost.is_integer() else route.cost
    if not routes:
        result.outcome = "not_in_graph"
        result.message = (
            f"No route from {source.ref.name} to {target.ref.name} was found in the graph. "
            f"That may be a gap in the {'search' if search.stopped else 'graph'}."
        )
    return report_bounds(result, view, arguments, search.stopped, arguments.depth, "relations or direction")


def path_sentence(result: Result) -> str:
    source, target = result.values["source"]["name"], result.values["target"]["name"]
    if result.values["source"] == result.values["target"]:
        return f"Both names mean {source}."
    routes = [
        counted(row["hops"], "hop")
        + (f", {result.values['weighted_by']} {row['weight']:,}" if "weight" in row else "")
        + f": {chain_text(row)}"
        for row in result.rows
    ]
    lead = "The best route" if result.total == 1 else f"The {result.total} best routes"
    return (
        f"{lead} from {source} to {target} {'has' if result.total == 1 else 'have'} {'; '.join(routes[:3])}."
    )


TOOLS = (
    Tool(
        "path",
        "How two entities are connected: the best routes between them, by hops or by a weight.",
        PathArguments,
        path,
        examples=(
            *examples(
                "How is {source} connected to {target}?",
                "What is the shortest path from {source} to {target}?",
                "How far is {source} from {target}?",
                "What lies between {source} and {target}?",
                "What do {source} and {target} have to do with each other?",
            ),
            *examples(
                "Does {source} depend on {target}?", "Why does {source} need {target}?", direction="out"
            ),
        ),
        sentence=path_sentence,
    ),
)
