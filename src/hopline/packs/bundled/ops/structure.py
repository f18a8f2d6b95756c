"""The shape of the dependencies: routes along them, what carries most, and what has no way round."""

from __future__ import annotations

from typing import Any

import numpy as np

from hopline.core.arrays import Numbers, distinct, numbers
from hopline.core.errors import Refusal
from hopline.core.phrases import counted, listed
from hopline.core.results import Result
from hopline.packs.bundled.ops import estate
from hopline.packs.bundled.ops.estate import GAP
from hopline.sources.vocabulary import DEPENDS_ON, HOP_MARKS, PLUMBING
from hopline.tools.bounds import report_bounds
from hopline.tools.builtin.path import PathArguments, path
from hopline.tools.sentences import total_of
from hopline.traversal.algorithms.dominators import Dominators, entry_points
from hopline.traversal.algorithms.network import TooLarge, bounds, read_network
from hopline.traversal.algorithms.reach import Reach, reach
from hopline.traversal.coverage import say_what_is_unseen
from hopline.traversal.paths import rows_for
from hopline.traversal.view import View
from hopline.traversal.walk import Walk

_WEIGHT = "weight"
_CALLS = "calls"
_DOMINATOR_EDGES_A_SECOND = 150_000
_MOST_SAID = 5


def path_between(view: View, arguments: Any) -> Result:
    """How one depends on the other, whichever way round that is. Sharing a dependency is no route."""
    view = view.of_services(view.resolve(arguments.source), view.resolve(arguments.target))
    properties = view.schema.edge_properties(DEPENDS_ON)
    # Traces weigh an edge by its calls. A busy edge is no dearer than a quiet one.
    has_costs = _WEIGHT in properties and _CALLS not in properties
    weight = _WEIGHT if has_costs and arguments.by == "weight" else None
    asked = arguments.model_dump(exclude={"by"}) | {"relations": [DEPENDS_ON], "weight": weight}
    result = path(view, PathArguments(**asked, direction="out"))
    direction = "dependencies"
    if not result.total:
        back = path(view, PathArguments(**asked, direction="in"))
        result, direction = (back, "dependents") if back.total or back.truncated else (result, direction)
    for row in result.rows:
        row.setdefault(_WEIGHT, row["hops"])
    result.values["direction"] = direction
    if not result.total:
        ends = listed([result.values[end]["name"] for end in ("source", "target")])
        gap = "That may be a gap in the search." if result.truncated else GAP
        result.message = f"The graph records no chain of dependencies between {ends}, either way round. {gap}"
        say_what_is_unseen(view)
    return result


def route_sentence(result: Result) -> str:
    values = result.values
    if values["source"] == values["target"]:
        return f"Both names mean {values['source']['name']}."
    way = 1 if values["direction"] == "dependencies" else -1
    dependant, needed = (values["source"]["name"], values["target"]["name"])[::way]
    routes = []
    for row in result.rows[:3]:
        *on_the_way, last = row["path"][::way]
        between = [hop["target"] for hop in on_the_way if hop["target_id"].partition(":")[0] not in PLUMBING]
        marks = [mark for mark in HOP_MARKS if any(hop.get(mark) for hop in row["path"])]
        stops = [dependant, *between, last["target"]]
        weight = [f"weight {row[_WEIGHT]:,}"] if "weighted_by" in values else []
        notes = ", ".join([counted(row["hops"], "hop"), *weight, *marks])
        routes.append(f"{' → '.join(stops)} ({notes})")
    return (
        f"{dependant} depends on {needed}: {'; '.join(routes)}."
        if routes
        else f"{dependant} depends on {needed}."
    )


def load_bearing(view: View, arguments: Any) -> Result:
    """Entities by how many others depend on them: the total that `blast_radius` gives at the same depth."""
    label = arguments.label and view.label(arguments.label)
    view = view.without_packages(label).of_services(listing=label)
    reader, depth = view.reader, min(arguments.depth, view.max_depth)
    say_what_is_unseen(view)

    def compute() -> tuple[Numbers, Reach]:
        network = read_network(view, estate.dependencies(view))
        return network.nodes, reach(network, depth, view.deadline)

    nodes, found = reader.cache.get(
        ("load_bearing", depth, label in PLUMBING and label, *bounds(view)), compute
    )
    fits = (found.total > 0) & (np.isin(nodes, reader.with_label(nodes, label)) if label else True)
    places = np.flatnonzero(fits)
    page = places[np.lexsort((-found.direct[places], -found.total[places]))][arguments.offset :][
        : arguments.limit
    ]
    rows = rows_for(reader, nodes[page].tolist())
    for row, place in zip(rows, page, strict=True):
        row |= {"dependents": int(found.total[place]), "direct": int(found.direct[place])}
    estate.add_tiers_and_owners(view, rows, nodes[page].tolist())
    values = {"approximate": found.approximation is not None}
    result = Result(rows=rows, total=len(places), values=values, message=found.approximation)
    if not result.total:
        result.outcome = "not_in_graph"
        result.message = f"The graph records no {label or 'entity'} that another depends on. {GAP}"
    return report_bounds(
        result, view, arguments, "depth_limit" if found.goes_further else None, depth, "label"
    )


def load_sentence(result: Result) -> str:
    about = "about " if result.values["approximate"] else ""
    top = [f"{row['name']} ({about}{row['dependents']:,})" for row in result.rows[:_MOST_SAID]]
    are_direct = top and all(row["direct"] == row["dependents"] for row in result.rows)
    how = " directly" if are_direct else ", directly or not"
    return f"By how many others depend on them{how}: {listed(top) or 'none here'}."


def single_points_of_failure(view: View, arguments: Any) -> Result:
    """Dominators: what lies on every route to some other dependency, from the entity or from all entry points."""
    ends = {name: view.resolve(text) for name in ("entity", "target") if (text := getattr(arguments, name))}
    view = (view if ends else view.without_packages()).of_services(*ends.values())
    reader, move = view.reader, estate.dependencies(view)
    say_what_is_unseen(view)
    starts = numbers([ends["entity"].node]) if "entity" in ends else entry_points(read_network(view, move))
    walk = Walk(view, starts, move).run(arguments.depth)
    reached = walk.reached()
    links = reader.expand(distinct(np.append(starts, reached)), move)
    if not links.complete or walk.stopped == "node_limit":
        raise TooLarge(view)
    if len(links) > _DOMINATOR_EDGES_A_SECOND * view.deadline.seconds:
        raise Refusal(
            f"{len(links):,} dependencies are too many for the time allowed. Name an entity, or lower depth."
        )
    view.deadline.check()

    result = Result(values={name: end.ref.as_json() for name, end in ends.items()})
    if not len(reached) or ("target" in ends and ends["target"].node not in reached):
        needed = f"on {ends['target'].ref.name}" if "target" in ends else "at all"
        result.outcome = "not_in_graph"
        result.message = f"The graph records no dependency of {_origin(result)} {needed}. {GAP}"
        return report_bounds(result, view, arguments, walk.stopped, arguments.depth)
    tree = Dominators(starts, reached, links)
    found = tree.guarding(ends["target"].node) if "target" in ends else _worst_first(view, walk, tree)
    page = found[arguments.offset :][: arguments.limit]
    result.rows, result.total = rows_for(reader, page, walk.chains(page)), len(found)
    for row, node in zip(result.rows, page, strict=True):
        first = estate.first_names(reader, numbers(tree.next_behind(node)))
        row |= {"cuts_off": tree.behind[node], "only_way_to": first}
    estate.add_tiers_and_owners(view, result.rows, page)
    return report_bounds(result, view, arguments, walk.stopped, arguments.depth, "entity or target")


def _worst_first(view: View, walk: Walk, tree: Dominators) -> list[int]:
    nodes, behind = numbers(list(tree.behind)), numbers(list(tree.behind.values()))
    ordered: list[int] = nodes[
        np.lexsort((view.reader.ranks(nodes, "name"), walk.hops_to(nodes), -behind))
    ].tolist()
    return ordered


def _origin(result: Result) -> str:
    return str(result.values["entity"]["name"]) if "entity" in result.values else "the entry points"


def failure_sentence(result: Result) -> str:
    origin, target = _origin(result), result.values.get("target")
    if not result.total:
        goal = target["name"] if target else "another"
        return (
            f"No one dependency lies on every route from {origin} to {goal}. "
            "The graph doesn't say which routes can stand in for each other."
        )
    if target:
        names = listed([row["name"] for row in result.rows], result.total)
        return f"Every route from {origin} to {target['name']} passes through {names}."
    points = [
        f"{row['name']} is the only way to {listed(row['only_way_to'], row['cuts_off'], most=3)}"
        for row in result.rows[:_MOST_SAID]
    ]
    rest = [f"and {result.total - len(points):,} more"] if result.total > len(points) else []
    found = total_of(result, "single point of failure", "single points of failure")
    return (
        f"Found {found} from {origin}: {'; '.join(points + rest)}. "
        "These are ranked by what they cut off, and not by how much depends on them."
    )
