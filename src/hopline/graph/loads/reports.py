"""What a load gives back. `model_dump(mode="json")` is the public JSON."""

from __future__ import annotations

from collections import Counter
from datetime import datetime
from typing import Any

from pydantic import BaseModel

from hopline.core.limits import Deadline
from hopline.core.policy import EVERYTHING
from hopline.core.records import CHANGE_KIND, Record
from hopline.engines.reader import Reader
from hopline.engines.tenant import Tenant
from hopline.graph.loads.provenance import PROVENANCE, Provenance

_SECONDS_TO_COUNT = 60


class SourceReport(BaseModel):
    """One source. Its counts are of what it asserts, some of which other sources may assert too.

    Example:
        >>> [(each.name, each.edges) for each in graph.sources() if each.format == "rota"]
        [('examples/estate/rota.csv', 4)]
    """

    name: str
    """Its name: for a file, its path from the folder that holds the store."""
    format: str
    """The format that it was read as."""
    nodes: int | None
    """How many nodes it asserts."""
    edges: int | None
    """How many edges it asserts."""
    loaded_at: datetime
    """When it was last read, or found to be unchanged."""
    details: dict[str, Any]
    """What its reader noted, which depends on the format."""
    options: dict[str, Any] = {}
    """The options that it was loaded with. A reload keeps them."""
    stale: str | None = None
    """Why the last `sync` couldn't read it. Its facts are those of `loaded_at`."""


class Tally(BaseModel):
    """How many nodes or edges changed in one way.

    Example:
        >>> removed = graph.unload("examples/estate/incidents.csv").changes.nodes.removed
        >>> removed.count, removed.examples
        (2, ['Incident:INC-31', 'Incident:INC-32'])
    """

    count: int = 0
    """How many."""
    examples: list[str | list[str]] = []
    """The first few: a node's id, or an edge's source id, type and target id."""


class LoadChanges(BaseModel):
    """What a load did to the nodes, or to the edges.

    Example:
        >>> edges = graph.unload("examples/estate/incidents.csv").changes.edges
        >>> edges.added.count, edges.removed.count, edges.changed.count
        (0, 3, 0)
    """

    added: Tally = Tally()
    """Those that are new."""
    removed: Tally = Tally()
    """Those that have gone."""
    changed: Tally = Tally()
    """Those whose properties differ."""


class GraphDifference(BaseModel):
    """What a load did to the graph.

    Example:
        >>> changes = graph.unload("examples/estate/incidents.csv").changes
        >>> changes.nodes.removed.count, changes.edges.removed.count
        (2, 3)
    """

    nodes: LoadChanges = LoadChanges()
    """What it did to the nodes."""
    edges: LoadChanges = LoadChanges()
    """What it did to the edges."""


class LoadReport(BaseModel):
    """What a load or an unload did.

    Example:
        >>> report = graph.load("examples/estate")
        >>> report.nodes, report.labels["Service"], report.changes.nodes.added.count
        (24, 8, 0)
    """

    found: list[str] = []
    """What discovery found in a folder, what it couldn't see, and what would help most."""
    sources: list[SourceReport] = []
    """The sources that were loaded."""
    unchanged: list[str] = []
    """Those of the sources that were not parsed, since their files are as they were."""
    removed: list[str] = []
    """The sources that were taken out."""
    changes: GraphDifference = GraphDifference()
    """What was added, removed and changed."""
    records: int = 0
    """How many memories, proposals and tasks came from an export."""
    nodes: int
    """How many nodes the whole graph has afterwards."""
    edges: int
    """How many edges it has."""
    labels: dict[str, int]
    """Its nodes, counted by label."""
    types: dict[str, int]
    """Its edges, counted by type."""
    assumed: list[str] = []
    """What was taken for granted in reading the files."""
    warnings: list[str] = []
    """What was left out, or looks wrong."""
    skipped: list[str] = []
    """The files that were passed over, each with the reason."""
    graph_version: int
    """The graph's version afterwards."""


class SyncReport(BaseModel):
    """What `sync` did.

    Example:
        >>> report = graph.sync()
        >>> len(report.loads), report.stale, report.graph_version
        (1, {}, 1)
    """

    loads: list[LoadReport] = []
    """One for each earlier load that was made again."""
    stale: dict[str, str] = {}
    """Each source that couldn't be read, with the cause. It keeps its old facts."""
    left: list[str] = []
    """The sources that can't be read again, such as standard input."""
    warnings: list[str] = []
    """What to do so that more of those can be."""
    graph_version: int
    """The graph's version afterwards."""


def source_report(record: Record) -> SourceReport:
    details, provenance = dict(record.body["details"]), Provenance.of(record)
    details.pop(PROVENANCE, None)
    return SourceReport(
        name=record.id,
        format=record.body["format"],
        nodes=details.pop("nodes", None),
        edges=details.pop("edges", None),
        loaded_at=record.body["loaded_at"],
        details=details,
        options=provenance.configured | provenance.options,
        stale=provenance.failure,
    )


def whole_graph(tenant: Tenant) -> Reader:
    return tenant.facts.read(EVERYTHING, Deadline(_SECONDS_TO_COUNT), tenant.facts.node_budget)


def load_report(tenant: Tenant, before: int, version: int, **fields: Any) -> LoadReport:
    """The report of a write that took the graph from one version to another, or left it as it was."""
    schema = whole_graph(tenant).schema()
    labels = Counter({label: shape.count for label, shape in sorted(schema.labels.items())})
    types: Counter[str] = Counter()
    for triple, shape in sorted(schema.triples.items()):
        types[triple.type] += shape.count
    logged = tenant.facts.records(CHANGE_KIND, ids=[str(version)]) if version != before else []
    return LoadReport(
        nodes=labels.total(),
        edges=types.total(),
        labels=dict(labels.most_common()),
        types=dict(types.most_common()),
        changes=GraphDifference.model_validate(logged[0].body.get("summary") or {} if logged else {}),
        graph_version=version,
        **fields,
    )
