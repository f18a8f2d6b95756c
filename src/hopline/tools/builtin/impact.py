"""`impact`: what depends on an entity, or what it depends on."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal

from pydantic import Field

from hopline.core.arrays import numbers
from hopline.core.phrases import counted, listed
from hopline.core.results import Result
from hopline.engines.reader import Move
from hopline.sources.vocabulary import ADVISORY, DEPENDS_ON, PACKAGE, SHIPS, VULNERABLE_TO, present
from hopline.tools.bounds import report_bounds
from hopline.tools.definition import EntityName, Paged, Relations, Tool, examples
from hopline.tools.sentences import capitalised, counted_as, names_in
from hopline.traversal.coverage import say_what_is_unseen
from hopline.traversal.paths import page_of, rows_for
from hopline.traversal.relations import DirectedRelation, move_along, relation_named
from hopline.traversal.view import ResolvedEntity, View
from hopline.traversal.walk import Walk


class ImpactArguments(Paged):
    entity: EntityName
    direction: Literal["dependents", "dependencies"] = Field(
        "dependents", description="dependents: what needs the entity. dependencies: what the entity needs."
    )
    depth: int = Field(4, ge=1, le=16, description="The most hops to follow.")
    relations: Relations = Field(
        None,
        description="Relation types that carry impact, in place of the usual ones. "
        "Direction out means that the arrow points from the dependant to what it needs.",
    )
    label: str | None = Field(
        None, description="List only entities with this label. The walk still crosses others."
    )


def impact(view: View, arguments: ImpactArguments) -> Result:
    return walked(view, view.resolve(arguments.entity), arguments)[0]


def walked(view: View, start: ResolvedEntity, arguments: ImpactArguments) -> tuple[Result, Walk, list[int]]:
    """The result, the walk that found it, and the node of each row."""
    relations = _carrying(view, arguments.relations)
    if start.ref.label == ADVISORY and arguments.relations is None:
        view.caveats.append("For the services that ship a package with this advisory, ask who_ships.")
        relations += [relation_named(VULNERABLE_TO)] * (VULNERABLE_TO in view.schema.types)
    if arguments.relations is None:
        view.caveats.extend(_doubts(view, start, relations, arguments.direction))
    label = arguments.label and view.label(arguments.label)
    inwards = arguments.direction == "dependents"
    move = move_along(relations, "out")
    walk = Walk(view, numbers([start.node]), move.reversed() if inwards else move).run(arguments.depth)

    levels = walk.levels
    if label:
        levels = [view.reader.with_label(nodes, label) for nodes in levels]
    nodes = page_of(view.reader, levels, arguments.offset, arguments.limit)
    result = Result(
        rows=rows_for(view.reader, nodes, walk.chains(nodes, backwards=inwards)),
        total=sum(map(len, levels)),
        values={
            "entity": start.ref.as_json(),
            "direction": arguments.direction,
            "relations": [str(relation) for relation in relations],
            "by_hops": {str(hops): len(level) for hops, level in enumerate(levels, 1) if len(level)},
            **present(label=label),
        },
    )
    if not result.total:
        result.outcome = "not_in_graph"
        what, name = f"no {label}" if label else "nothing", start.ref.name
        fact = f"{what} that depends on {name}" if inwards else f"{what} that {name} depends on"
        if not relations:
            result.message = f"The graph has no dependencies at all, so it knows of {fact}."
        elif result.values["relations"] == [DEPENDS_ON]:
            result.message = f"The graph records {fact}. That may be a gap in the graph."
        else:
            through = listed(result.values["relations"], joiner="or")
            result.message = f"The graph records {fact} through {through}. That may be a gap in the graph."
    if any(relation.type == DEPENDS_ON for relation in relations):
        say_what_is_unseen(view)
    report_bounds(result, view, arguments, walk.stopped, arguments.depth, "label or relations")
    return result, walk, nodes


def _doubts(
    view: View, start: ResolvedEntity, relations: list[DirectedRelation], direction: str
) -> Iterator[str]:
    """Where the usual relations may not be the ones that were meant."""
    if relations and not view.knows_what_carries_impact:
        yield "Nothing says which relations here are dependencies, so every arrow was read as one."
    if start.ref.label == PACKAGE and (PACKAGE, SHIPS, PACKAGE) in view.schema.triples:
        contained = view.reader.expand(numbers([start.node]), Move(outgoing=frozenset({SHIPS})))
        if direction == "dependencies" and len(contained):
            yield (
                f"Its bill also lists {counted(len(contained), 'package')} without saying what needs them. "
                f"To include those, follow {SHIPS} too."
            )


def _carrying(view: View, given: list[DirectedRelation] | None) -> list[DirectedRelation]:
    """A relation that is named without a direction keeps the one that its pack gives it."""
    usual = view.impact_relations()
    if given is None:
        return usual
    directed = {relation.type: relation for relation in usual}
    return [each if each.direction else directed.get(each.type, each) for each in view.relations(given)]


def impact_sentence(result: Result) -> str:
    name, by_hops = result.values["entity"]["name"], result.values["by_hops"]
    found = ("" if result.total_exact else "at least ") + counted_as(result.total, result.values.get("label"))
    if result.values["direction"] == "dependents":
        fact = f"{capitalised(found)} {'depends' if result.total == 1 else 'depend'} on {name}"
    else:
        fact = f"{name} depends on {found}"
    furthest = max(map(int, by_hops))
    reach = "directly" if furthest == 1 else f"within {counted(furthest, 'hop')}"
    return f"{fact} {reach}: {names_in(result)}." if result.rows else f"{fact} {reach}."


TOOLS = (
    Tool(
        "impact",
        "What is affected if an entity fails or changes (its dependents), or what it needs (its dependencies), "
        "directly or through others. Each row has the chain of hops that reaches it.",
        ImpactArguments,
        impact,
        examples=(
            *examples(
                "What breaks if {entity} goes down?",
                "What depends on {entity}?",
                "Why is {entity} installed?",
                direction="dependents",
            ),
            *examples("What does {entity} depend on?", "What does {entity} need?", direction="dependencies"),
        ),
        sentence=impact_sentence,
    ),
)
