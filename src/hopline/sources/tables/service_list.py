"""Lists of services as people keep them: a column of services, with their owners, tiers and dependencies."""

from __future__ import annotations

from collections.abc import Collection

import pyarrow.compute as pc

from hopline.core.batches import DEFAULT_TYPE, Source
from hopline.sources.file import File
from hopline.sources.format import Format
from hopline.sources.tables import headings
from hopline.sources.tables.link_columns import holds_names, need_edges, owner_edges
from hopline.sources.tables.table_batches import edge_batches, node_batches, or_default, warn_of_repeats
from hopline.sources.tables.table_rows import Columns, Rows
from hopline.sources.vocabulary import SERVICE

_WHEN = ("date", "at", "time", "timestamp", "when", *headings.SHIFT_START)


def read(file: File) -> Source:
    header = file.header
    key, needs = header.find(headings.SERVICE_KEY) or 0, header.find(headings.DEPENDENCIES)
    rows = Rows(file, [key])
    keys = rows.table.text(key)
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
    if not header.has(headings.SERVICE_KEY) or header.has(["service_label"]):
        return False
    is_described = header.has([*headings.OWNER, *headings.TIER])
    if ends := headings.ends_in(header):
        return is_described and ends == (
            header.find(headings.SERVICE_KEY),
            header.find(headings.DEPENDENCIES),
        )
    is_a_log = header.has(_WHEN) or any(pattern.search(file.stem) for pattern, _ in headings.MEANT_AS)
    is_other = is_a_log or header.has(headings.NODE_KEY)
    return (is_described or header.has(headings.DEPENDENCIES)) and not is_other


FORMATS = (
    Format("services", read=read, is_table=_is_service_list, priority=-1, pack="ops", joins_by_name=True),
)
