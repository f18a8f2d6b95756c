"""A difference between two versions as rows: one for each node, and one for each two nodes and relation."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import pyarrow as pa

from hopline.core.arrays import concatenated
from hopline.core.batches import FROM, KEY, NAME, TO
from hopline.core.columns import rows_of
from hopline.core.results import Row
from hopline.core.schema import Triple
from hopline.core.values import encode, shown
from hopline.facts.changes import CHANGES, Change, Difference, first_rows
from hopline.facts.claims import same_value
from hopline.facts.fact_tables import Subject, distinct_identities, is_among, properties_in
from hopline.sources.vocabulary import PACKAGE
from hopline.traversal.view import View

_Identity = tuple[str, ...]


@dataclass(frozen=True)
class ChangeGroup:
    """The nodes of one label, or the edges of one triple, to which one kind of change happened."""

    change: Change
    subject: Subject
    identities: pa.Table
    difference: Difference

    def __len__(self) -> int:
        return len(self.identities)

    @property
    def kind(self) -> Literal["node", "edge"]:
        return "node" if isinstance(self.subject, str) else "edge"

    @property
    def labels(self) -> tuple[str, ...]:
        return (
            (self.subject,) if isinstance(self.subject, str) else (self.subject.source, self.subject.target)
        )

    @property
    def relation(self) -> str | None:
        return None if isinstance(self.subject, str) else self.subject.type


def change_groups(difference: Difference) -> list[ChangeGroup]:
    """What was added, then removed, then changed. Nodes come before edges, and packages after all else."""
    groups = [
        ChangeGroup(change, subject, distinct_identities(table), difference)
        for change in CHANGES
        for subject, table in sorted(difference.rows(change).tables.items(), key=_nodes_first)
    ]
    return sorted(groups, key=lambda group: PACKAGE in group.labels)


def _nodes_first(entry: tuple[Subject, pa.Table]) -> tuple[bool, Subject]:
    return isinstance(entry[0], Triple), entry[0]


def page_of_changes(
    groups: Sequence[ChangeGroup], before: View, after: View, offset: int, limit: int
) -> list[Row]:
    rows: list[Row] = []
    for group in groups:
        if offset < len(group) and len(rows) < limit:
            page = first_rows(group.identities, offset + limit - len(rows)).slice(offset)
            rows += _rows(group, page, before if group.change == "removed" else after)
        offset = max(0, offset - len(group))
    return rows


def _rows(group: ChangeGroup, page: pa.Table, view: View) -> Iterator[Row]:
    old, new = (_properties(facts.tables.get(group.subject), page) for facts in group.difference)
    identities = [tuple(row.values()) for row in page.to_pylist()]
    if isinstance(group.subject, Triple):
        heads = _edge_heads(view, group.subject, identities)
    else:
        names = old if group.change == "removed" else new
        heads = [
            {"id": f"{group.subject}:{key}", "name": names[key,][0][NAME], "label": group.subject}
            for [key] in identities
        ]
    for identity, head in zip(identities, heads, strict=True):
        yield {
            "change": group.change,
            "kind": group.kind,
            **head,
            **_values(group, old[identity], new[identity]),
        }


def _properties(table: pa.Table | None, page: pa.Table) -> dict[_Identity, list[dict[str, Any]]]:
    """Those of each node on the page, or of each of its parallel edges."""
    found: dict[_Identity, list[dict[str, Any]]] = defaultdict(list)
    for row in [] if table is None else rows_of(table.filter(is_among(table, page))):
        identity = (row[KEY],) if KEY in row else (row[FROM], row[TO])
        found[identity].append(dict(sorted(properties_in(row).items())))
    return found


def _edge_heads(view: View, triple: Triple, ends: Sequence[_Identity]) -> list[Row]:
    pairs = [(f"{triple.source}:{source}", f"{triple.target}:{target}") for source, target in ends]
    nodes = concatenated(view.reader.lookup([end for pair in pairs for end in pair]))
    names = {ref.id: ref.name for ref in view.reader.identify(nodes)}
    return [
        {
            "source": names[source],
            "type": triple.type,
            "target": names[target],
            "source_id": source,
            "target_id": target,
        }
        for source, target in pairs
    ]


def _values(group: ChangeGroup, old: list[dict[str, Any]], new: list[dict[str, Any]]) -> Row:
    """The `properties` of what came or went, or the values that differ, `before` and `after`."""
    if group.change != "changed":
        held = old or new
        if group.kind == "node":
            held = [{name: value for name, value in held[0].items() if name != NAME}]
        return {"properties": _one_or_all(held)} if any(held) else {}
    if len(old) != 1 or len(new) != 1:
        return {"before": sorted(shown(old), key=encode), "after": sorted(shown(new), key=encode)}
    differing = [
        name for name in sorted(old[0] | new[0]) if not same_value(old[0].get(name), new[0].get(name))
    ]
    return {
        "before": {name: shown(old[0].get(name)) for name in differing},
        "after": {name: shown(new[0].get(name)) for name in differing},
    }


def _one_or_all(parallel: list[dict[str, Any]]) -> Any:
    return shown(parallel[0]) if len(parallel) == 1 else sorted(shown(parallel), key=encode)
