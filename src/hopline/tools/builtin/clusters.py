"""`clusters`: communities, islands and cycles, each with a summary."""

from __future__ import annotations

from typing import Any

import numpy as np
from pydantic import Field

from hopline.core.arrays import Mask, Numbers
from hopline.core.phrases import counted, listed
from hopline.core.results import Result, Row
from hopline.tools.bounds import report_bounds
from hopline.tools.definition import EntityName, Paged, Relations, Tool, examples
from hopline.tools.sentences import chain_text, names_in
from hopline.tools.whole_graph import by_server, chosen_relations, described, nothing
from hopline.traversal.algorithms.cluster_summaries import Clusters, Method, clusters_of
from hopline.traversal.algorithms.network import TooLarge
from hopline.traversal.paths import rows_for
from hopline.traversal.plans.language import Plan, Scan, Where
from hopline.traversal.relations import DirectedRelation, move_along
from hopline.traversal.view import ResolvedEntity, View

_NOUNS = {
    "communities": ("community", "communities"),
    "weak": ("connected group", "connected groups"),
    "strong": ("group that forms a cycle", "groups that form cycles"),
}
_MOST_SAID = 4
_MOST_MATCHES_NAMED = 5


class ClustersArguments(Paged):
    method: Method = Field(
        "communities",
        description="communities: densely linked groups. weak: islands with no edge between them. "
        "strong: groups in which each reaches every other, that is, cycles.",
    )
    """`communities` are groups with more edges inside them than chance would give. `weak` clusters are islands, with no
    edge to any other part of the graph. `strong` ones are cycles: each member reaches every other along the arrows."""
    relations: Relations = None
    weight: str | None = Field(
        None, description="An edge property that says how strong a tie is, for communities."
    )
    entity: EntityName | None = Field(None, description="List the members of this entity's cluster.")
    label: str | None = Field(None, description="Only clusters, or members, that include this label.")
    where: Where = Field(
        [], description="Only clusters, or members, that include an entity that passes this."
    )
    min_size: int | None = Field(None, ge=1, le=10**9, description="Default: 1, and 2 for strong.")
    """The fewest members that a listed cluster may have. By default 1, and 2 for `strong`."""


def clusters(view: View, arguments: ClustersArguments) -> Result:
    view = view.without_packages(
        view.resolve(arguments.entity).ref.label if arguments.entity else arguments.label, arguments.relations
    )
    entity = view.resolve(arguments.entity) if arguments.entity else None
    relations = chosen_relations(view, arguments.relations, arguments.weight)
    try:
        wanted = _wanted(view, arguments)
        found = clusters_of(view, arguments.method, move_along(relations, "out"), arguments.weight)
    except TooLarge:
        if not (servers := _servers_clusters(view, arguments, relations, entity)):
            raise
        return servers
    result = described(relations, arguments.weight, found.partition.approximation)
    result.values = {"method": arguments.method, "clusters": len(found.sizes), **result.values}
    if found.partition.modularity is not None:
        result.values["modularity"] = found.partition.modularity
    fits = None if wanted is None else np.isin(found.nodes, wanted)
    if not len(found.nodes) or (fits is not None and not fits.any()):
        return nothing(result, f"no such {arguments.label or 'entity'} that is connected")
    if entity:
        return _members(view, arguments, found, fits, entity, result)
    return _overview(view, arguments, found, fits, result)


def _wanted(view: View, arguments: ClustersArguments) -> Numbers | None:
    if not arguments.label and not arguments.where:
        return None
    from hopline.traversal.plans.matches import Match
    from hopline.traversal.plans.scope import PlanScope

    match = Match(PlanScope(view), Plan(start=Scan(label=arguments.label, where=arguments.where)))
    nodes = match.nodes
    if match.stopped:
        raise TooLarge(view)
    return nodes


def _overview(
    view: View, page: ClustersArguments, found: Clusters, fits: Mask | None, result: Result
) -> Result:
    """A row for each cluster, named after its most central member."""
    kept = found.sizes >= (page.min_size or (2 if page.method == "strong" else 1))
    matching = (
        found.sizes if fits is None else np.bincount(found.partition.cluster[fits], minlength=len(kept))
    )
    listed_ = np.flatnonzero(kept & (matching > 0))
    shown = listed_[np.argsort(-matching[listed_], kind="stable")][page.offset :][: page.limit].tolist()
    centres = [int(found.nodes[found.members(cluster)[0]]) for cluster in shown]
    rows = rows_for(view.reader, centres, found.cycles(view.reader, shown))
    for row, cluster in zip(rows, shown, strict=True):
        row |= found.summary(view, cluster)
        if fits is not None:
            members = found.members(cluster)
            named = view.reader.identify(found.nodes[members[fits[members]][:_MOST_MATCHES_NAMED]])
            row |= {"matching": int(matching[cluster]), "matches": [ref.name for ref in named]}
    result.rows, result.total = rows, len(listed_)
    return report_bounds(result, view, page, narrow="min_size, label or where")


def _members(
    view: View,
    page: ClustersArguments,
    found: Clusters,
    fits: Mask | None,
    entity: ResolvedEntity,
    result: Result,
) -> Result:
    """A row for each member of the entity's cluster, most central first."""
    if not len(place := np.flatnonzero(found.nodes == entity.node)):
        return nothing(result, f"nothing connected to {entity.ref.name}")
    cluster = int(found.partition.cluster[place[0]])
    members = found.members(cluster)
    members = members if fits is None else members[fits[members]]
    shown = members[page.offset :][: page.limit]
    rows = rows_for(view.reader, found.nodes[shown].tolist())
    result.rows = [
        row | {"degree": int(edges)} for row, edges in zip(rows, found.inner_degree[shown], strict=True)
    ]
    result.total = len(members)
    result.values |= {"entity": entity.ref.as_json(), **found.summary(view, cluster)}
    return report_bounds(result, view, page, narrow="label or where")


def _servers_clusters(
    view: View, page: ClustersArguments, relations: list[DirectedRelation], entity: ResolvedEntity | None
) -> Result | None:
    """Sizes and a few members by name, with no summary. With a label, only its entities are counted."""
    own, end = view.reader.procedures(), page.offset + page.limit
    if not own or page.method == "strong" or page.weight or page.where or page.min_size:
        return None
    found = own.groups(
        "components" if page.method == "weak" else "communities",
        frozenset(each.type for each in relations),
        label=view.label(page.label) if page.label else None,
        holding=entity.node if entity else None,
        most=1 if entity else end,
        members=end if entity else _MOST_MATCHES_NAMED,
    )
    if not found:
        return None
    result = described(relations, None, by_server(view, own))
    result.values["method"] = page.method
    if not found.groups:
        return nothing(result, f"no such {page.label or 'entity'} that is connected")
    if entity:
        [(size, members)] = found.groups
        result.rows, result.total = rows_for(view.reader, members[page.offset :].tolist()), size
        result.values |= {"entity": entity.ref.as_json(), "size": size}
        return report_bounds(result, view, page, narrow="label")
    for number, (size, members) in enumerate(found.groups[page.offset :], page.offset + 1):
        rows = rows_for(view.reader, members.tolist())
        result.rows.append(
            rows[0] | {"cluster": number, "size": size, "members": [row["name"] for row in rows]}
        )
    result.total = result.values["clusters"] = found.total
    return report_bounds(result, view, page, narrow="label")


def _sentence(result: Result) -> str:
    values = result.values
    one, many = _NOUNS[values["method"]]
    if "entity" in values:
        return _membership(result, values, one)
    if not result.rows:
        return f"The graph records {counted(result.total, one, many)}."
    groups = [_group(row) for row in result.rows[:_MOST_SAID]]
    rest = f"; and {result.total - len(groups):,} more" if result.total > len(groups) else ""
    return f"Found {counted(result.total, one, many)}: {'; '.join(groups)}{rest}."


def _membership(result: Result, values: dict[str, Any], noun: str) -> str:
    name = values["entity"]["name"]
    if values["size"] == 1:
        return f"The graph puts {name} in no {noun} with anything else."
    said = f"{name} is in a {noun}, with {counted(values['size'], 'member')}"
    return f"{said}{'' if result.total == values['size'] else ', among them'}: {names_in(result) or 'none asked for'}."


def _group(row: Row) -> str:
    if row["size"] == 1:
        return f"{row['name']} alone"
    word, names = ("around", row["central"]) if "central" in row else ("including", row["members"])
    said = f"{row['size']:,} {word} {listed(names[:3])}"
    if "matches" in row:
        said += f" (with {listed(row['matches'], row['matching'])})"
    return f"{said} ({chain_text(row)})" if row["path"] else said


TOOLS = (
    Tool(
        "clusters",
        "How the graph divides into communities, islands or cycles. Each cluster has its size, main labels, "
        "central members and links to others. Use it for themes and overviews.",
        ClustersArguments,
        clusters,
        examples=(
            *examples(
                "What communities are there?",
                "What are the main themes in the graph?",
                "What themes run through our {label}?",
                "How do the {label} cluster?",
                "What are the clusters?",
                "Which things naturally group together?",
                "Which community is {entity} in?",
                "What is in the same cluster as {entity}?",
                method="communities",
            ),
            *examples(
                "Are there any disconnected islands?",
                "How many connected components are there?",
                "Which parts of the graph are isolated?",
                "Which {label} are cut off from the rest?",
                method="weak",
            ),
            *examples(
                "Are there any cycles?",
                "Are there circular dependencies?",
                "What are the strongly connected components?",
                "Is {entity} part of a loop?",
                method="strong",
            ),
        ),
        sentence=_sentence,
    ),
)
