"""Lists of services as people keep them: a column of services, with their owners, tiers and dependencies."""

from __future__ import annotations

import re
from collections.abc import Collection

import pyarrow.compute as pc

from hopline.core.batches import DEFAULT_LABEL, DEFAULT_TYPE, End, Source
from hopline.files import delimited
from hopline.files.table import Header
from hopline.sources.file import File
from hopline.sources.format import Format
from hopline.sources.tables import headings
from hopline.sources.tables.link_columns import holds_names, need_edges, owner_edges
from hopline.sources.tables.list_cells import names_in
from hopline.sources.tables.table_batches import edge_batches, node_batches, or_default, warn_of_repeats
from hopline.sources.tables.table_rows import Columns, Rows
from hopline.sources.vocabulary import OWNS, SERVICE, TEAM

_WHEN = ("date", "at", "time", "timestamp", "when", "month", "quarter", "year", *headings.WEEK)
_LIST_NAME = re.compile(
    r"(services|apps|systems|teams|owners|ownership|tiers|cmdb"
    r"|(service|app|application|system)s?.?(list|catalog(ue)?|inventory|register|registry|directory))$",
    re.IGNORECASE,
)
"""Not `applications`, `components` or `inventory` alone, which may be of jobs or parts."""
_OWN_COLUMNS = (
    *(*headings.SERVICE_KEY, *headings.SERVICES_OF_A_TEAM, *headings.OWNER, *headings.TIER),
    *headings.DEPENDENCIES,
    *("description", "notes", "language", "repo", "repository", "url", "runbook", "lifecycle"),
    *("slack", "slack_channel", "contact", "email", "lead", "tech_lead"),
)
"""The headings that give no reason to think that a row is anything but a service, or a team."""
_LIKE_LINKS = re.compile(
    r"depend[ae]n|depends|(up|down)stream|consumers|^(used|called).?by|^(uses|calls|needs|requires)$",
    re.IGNORECASE,
)


def read(file: File) -> Source:
    return _by_service(file) if file.header.has(headings.SERVICE_KEY) else _by_team(file)


def _by_team(file: File) -> Source:
    team, owned = (file.header.find(words) or 0 for words in (headings.OWNER, headings.SERVICES_OF_A_TEAM))
    rows = Rows(file, [team])
    teams = list(node_batches(file, TEAM, rows.table.text(team), rows.properties({team, owned})))
    rows.split(owned)
    services = rows.table.text(owned)
    edges = edge_batches(file, (TEAM, rows.table.text(team)), OWNS, (SERVICE, services), rows.origins)
    return file.source(batches=[*teams, *node_batches(file, SERVICE, services, {}), *edges])


def _by_service(file: File) -> Source:
    header = file.header
    key, needs = header.find(headings.SERVICE_KEY) or 0, header.find(headings.DEPENDENCIES)
    rows = Rows(file, [key])
    rows.join_repeated_columns()
    keys = rows.table.text(key)
    if file.name in file.load.stored.sizes:
        # It may have been loaded as a table of edges. The notes and retractions on those nodes must follow them.
        file.load.reading.rekeyed.update(
            (End(DEFAULT_LABEL, name), End(SERVICE, name)) for name in keys.to_pylist()
        )
    for position, heading in enumerate(header):
        if position != needs and _LIKE_LINKS.search(heading) and holds_names(rows, position):
            file.warn(f"the column {heading} made no edges; list what each service needs under depends_on")
    owners = list(owner_edges(rows, SERVICE, keys))
    if needs is not None and (pc.count_distinct(keys).as_py() < len(keys) or header.has(["weight"])):
        # A row is one dependency, so all but its owner and tier is about the edge.
        own = {header.find([word]) for word in (*headings.OWNER, *headings.TIER)}
        nodes = list(node_batches(file, SERVICE, keys, _described(rows, set(range(len(header))) - own)))
        rows.split(needs)
        type_ = header.find(headings.EDGE_TYPE)
        edges = edge_batches(
            file,
            (SERVICE, rows.table.text(key)),
            or_default(file, rows.text(type_), DEFAULT_TYPE, "type"),
            (None, rows.table.text(needs)),
            rows.properties({key, needs, type_, *own}) | rows.origins,
        )
        return file.source(batches=[*nodes, *edges, *owners])
    needed = list(need_edges(rows, SERVICE, keys))
    nodes = list(node_batches(file, SERVICE, keys, _described(rows, {key, needs if needed else None})))
    if not owners:  # With them, a service may have a row for each.
        warn_of_repeats(file, nodes)
    return file.source(batches=[*nodes, *needed, *owners])


def _described(rows: Rows, used: Collection[int | None]) -> Columns:
    """The properties, with a tier. A criticality in numbers gives none, since 1 may be the most or the least."""
    header, properties = rows.table.header, rows.properties(used)
    position = header.find(headings.TIER)
    if position is None or "tier" in properties:
        return properties
    is_clear = header.has(["tier"]) or holds_names(rows, position)
    return {**properties, "tier": rows.typed(position)} if is_clear else properties


def _is_service_list(file: File) -> bool:
    header = file.header
    is_described = header.has([*headings.OWNER, *headings.TIER])
    if ends := headings.ends_in(header):
        is_list = ends == (header.find(headings.SERVICE_KEY), header.find(headings.DEPENDENCIES))
        # These headings make a table of edges, until a row describes a service and no edge, which would be lost.
        return (
            is_list
            and not header.has(["service_label"])
            and (_has_leaves(file, ends[1]) if is_described else _has_typed_leaves(file, ends[1]))
        )
    is_dated = header.has(_WHEN) or header.has(headings.SHIFT_START, headings.SHIFT_END)
    if (
        is_dated
        or header.has(headings.NODE_KEY)
        or any(name.search(file.stem) for name, _ in headings.MEANT_AS)
    ):
        return False
    if header.has(headings.SERVICE_KEY):
        return (is_described or header.has(headings.DEPENDENCIES)) and _is_about_services(file)
    return header.has(headings.OWNER, headings.SERVICES_OF_A_TEAM) and _is_about_services(file)


def _is_about_services(file: File) -> bool:
    """Tickets, costs and parts have a component and an owner too, so those two columns aren't enough."""
    header = file.header
    is_telling = header.has(headings.DEPENDENCIES) or header.has(headings.OWNER, headings.TIER)
    is_first = header.find(headings.SERVICE_KEY) == 0
    has_no_others = all(Header([heading]).has(_OWN_COLUMNS) for heading in header if heading)
    last_words = file.stem.rstrip("0123456789()-_. ")
    return (is_first and is_telling) or has_no_others or bool(_LIST_NAME.search(last_words))


def _has_leaves(file: File, needs: int) -> bool:
    """Whether any row needs nothing. Such rows often come last, so a sample won't do. Bad rows are reported later."""
    if file.layout is None:
        return False
    cells = delimited.read_table(file.text, file.layout, lambda error: None).text(needs)
    return any(not names_in(cell or "") for cell in cells.unique().to_pylist())


def _has_typed_leaves(file: File, needs: int) -> bool:
    """A `type` in a row that needs nothing is the service's, such as `database`, and not an edge's."""
    type_ = file.header.find(["type"])
    sample = [row for row in file.layout.sample if len(row) == len(file.header)] if file.layout else []
    if type_ is None or not any(row[type_].strip() and not names_in(row[needs]) for row in sample):
        return False
    services = [row[file.header.find(headings.SERVICE_KEY) or 0] for row in sample]
    return len(set(services)) == len(services)


FORMATS = (
    Format("services", read=read, is_table=_is_service_list, priority=-1, pack="ops", joins_by_name=True),
)
