"""`graph_changes`: the nodes and edges that were added, removed or changed between two versions."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Literal

from pydantic import Field

from hopline.core.errors import Refusal
from hopline.core.history import NoHistory, Version
from hopline.core.phrases import counted, listed
from hopline.core.results import Result, Row, Unresolved
from hopline.facts.changes import CHANGES, Change
from hopline.tools.bounds import report_bounds
from hopline.tools.definition import EntityName, Paged, Tool, examples
from hopline.traversal.change_rows import ChangeGroup, change_groups, page_of_changes
from hopline.traversal.citations import cite
from hopline.traversal.version_lookup import oldest_is, point_in_history, shown_time, version_at
from hopline.traversal.view import ResolvedEntity, View, known_name

_POINT = "a version's number, an ISO 8601 time, or how long ago, such as 7d"
_MOST_NAMED = 5


class GraphChangesArguments(Paged):
    since: int | str | None = Field(
        None, description=f"Compare from here: {_POINT}. By default one version back."
    )
    until: int | str | None = Field(None, description=f"Compare up to here: {_POINT}. By default now.")
    entity: EntityName | None = Field(None, description="Only this entity and its edges.")
    change: Change | None = Field(None, description="Only what was added, removed or changed.")
    kind: Literal["node", "edge"] | None = Field(None, description="Only nodes, or only edges.")
    label: str | None = Field(None, description="Only nodes with this label, and edges with such an end.")
    relation: str | None = Field(None, description="Only edges of this type.")


def graph_changes(view: View, arguments: GraphChangesArguments) -> Result:
    try:
        since, until = _span(view, arguments)
        before, after = view.at_version(since.number), view.at_version(until.number)
        entity = None if arguments.entity is None else _in_either(arguments.entity, after, before)
        groups = change_groups(after.changes_since(before, None if entity is None else {entity.ref.id}))
    except NoHistory as problem:
        raise Refusal(str(problem)) from None
    groups = _wanted(groups, arguments, before, after)
    rows = page_of_changes(groups, before, after, arguments.offset, arguments.limit)
    result = Result(
        rows=rows,
        total=sum(map(len, groups)),
        values={
            **({"entity": entity.ref.as_json()} if entity else {}),
            "since": {"version": since.number, "at": shown_time(since.written_at)},
            "until": {"version": until.number, "at": shown_time(until.written_at)},
            **{change: _counts(groups, change) for change in CHANGES},
        },
    )
    # An edge that is gone is cited where it stood.
    for version, gone in ((after, False), (before, True)):
        edges = [row for row in rows if row["kind"] == "edge" and (row["change"] == "removed") == gone]
        result.citations += cite(version, [{"hops": edges}], {})
    if not result.total:
        about = f" about {entity.ref.name}" if entity else ""
        some = " of that kind" if arguments.kind or arguments.label or arguments.relation else ""
        result.outcome = "not_in_graph"
        result.message = f"Nothing{some}{about} was {arguments.change or 'changed'} {_period(result)}."
    return report_bounds(result, view, arguments, narrow="entity, change, kind, label or relation")


def _span(view: View, arguments: GraphChangesArguments) -> tuple[Version, Version]:
    versions = [version for version in view.versions() if version.number <= view.reader.version]
    until = versions[-1]
    if arguments.until is not None:
        if (found := version_at(versions, arguments.until)) is None:
            raise NoHistory(
                f"The graph's history doesn't go back to {arguments.until}. {oldest_is(versions)}"
            )
        until = found.version
    if arguments.since is None:
        found = version_at(versions, until.number - 1) if until != versions[0] else None
    else:
        found = version_at(versions, arguments.since)
    since = found.version if found else versions[0]
    if since.number == 0 and until.number > 1 and _is_a_time(arguments.since):
        # Against the empty graph, nothing could ever count as removed or changed.
        since = versions[1]
        view.caveats.append(
            f"The graph was first loaded at {shown_time(since.written_at)}, so this starts from there."
        )
        return since, until
    if since.number > until.number:
        raise NoHistory(f"since is version {since.number}, which comes after until, version {until.number}.")
    if since.number == 0 and until.number:
        first = shown_time(versions[1].written_at)
        view.caveats.append(f"The graph was first loaded at {first}, so all of it counts as added.")
    elif found is None:
        view.caveats.append(f"Earlier changes aren't known. {oldest_is(versions)}")
    return since, until


def _is_a_time(point: int | str | None) -> bool:
    return point is not None and not isinstance(point_in_history(point), int)


def _in_either(name: str, after: View, before: View) -> ResolvedEntity:
    try:
        return after.resolve(name)
    except Unresolved as now:
        if now.outcome == "unknown_entity" and len(before.lookup([name])[0]):
            return before.resolve(name)
        raise


def _wanted(
    groups: list[ChangeGroup], arguments: GraphChangesArguments, before: View, after: View
) -> list[ChangeGroup]:
    """A label or a relation may be in only one of the two versions."""
    label = relation = None
    if arguments.label:
        label = known_name(arguments.label, {*before.schema.labels, *after.schema.labels}, "label")
    if arguments.relation:
        relation = known_name(arguments.relation, {*before.schema.types, *after.schema.types}, "relation")
    return [
        group
        for group in groups
        if arguments.change in (None, group.change)
        and arguments.kind in (None, group.kind)
        and label in (None, *group.labels)
        and relation in (None, group.relation)
    ]


def _counts(groups: Sequence[ChangeGroup], change: Change) -> dict[str, int]:
    counts = Counter[str]()
    for group in groups:
        counts[group.kind] += len(group) if group.change == change else 0
    return {"nodes": counts["node"], "edges": counts["edge"]}


def _period(result: Result) -> str:
    since, until = result.values["since"], result.values["until"]
    if since == until:
        return f"in that time: it stayed at version {since['version']}, of {since['at']}"
    start = f"version {since['version']} ({since['at']})" if since["version"] else "the start"
    return f"from {start} to version {until['version']} ({until['at']})"


def _said(row: Row) -> str:
    return (
        str(row["name"]) if row["kind"] == "node" else f"{row['source']} -[{row['type']}]-> {row['target']}"
    )


def changes_sentence(result: Result) -> str:
    about = f" around {result.values['entity']['name']}" if "entity" in result.values else ""
    sentences = [f"The graph has {counted(result.total, 'change')}{about} {_period(result)}."]
    for change in CHANGES:
        counts = result.values[change]
        if parts := [counted(counts[f"{kind}s"], kind) for kind in ("node", "edge") if counts[f"{kind}s"]]:
            names = [_said(row) for row in result.rows if row["change"] == change][:_MOST_NAMED]
            some = f": {listed(names, sum(counts.values()))}" if names else ""
            sentences.append(f"{change.capitalize()} {' and '.join(parts)}{some}.")
    return " ".join(sentences)


TOOLS = (
    Tool(
        "graph_changes",
        "How the graph itself differs from an earlier version: the nodes and edges that were added, removed or "
        "changed since a time or a version.",
        GraphChangesArguments,
        graph_changes,
        examples=(
            *examples(
                "What changed in the graph?",
                "What changed in the graph since {since}?",
                "What is different since {since}?",
                "How has the graph around {entity} changed since {since}?",
            ),
            *examples("What was added since {since}?", "What is new since {since}?", change="added"),
            *examples("What was removed since {since}?", "What has gone since {since}?", change="removed"),
        ),
        sentence=changes_sentence,
        reads_history=True,
    ),
)
