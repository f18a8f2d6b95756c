"""Another program's tables, and the facts that they make once each node has a key and a name."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from hopline.core.batches import FROM, KEY, NAME, OWN_COLUMNS, TO
from hopline.core.columns import stack, values_of
from hopline.core.errors import HoplineError, did_you_mean
from hopline.core.schema import Kind, Triple, kind_of
from hopline.core.values import to_json
from hopline.engines.engine_settings import LabelSettings
from hopline.engines.foreign import Caption, Naming, Profile, naming_of
from hopline.facts.fact_tables import Facts, with_column, without_columns
from hopline.facts.merge import unified

# Where a node, or each end of an edge, is in its table.
ROW, SOURCE_ROW, TARGET_ROW = "__row", "__source_row", "__target_row"


class NodeTable(NamedTuple):
    rows: pa.Table
    primary_key: str


class Tables(NamedTuple):
    nodes: dict[str, NodeTable]
    edges: dict[Triple, pa.Table]


def namings_of(
    tables: Tables, settings: Mapping[str, LabelSettings], hidden: Collection[str]
) -> dict[str, Naming]:
    namings = {}
    for label, (rows, primary_key) in tables.nodes.items():
        given = settings.get(label, LabelSettings())
        names = [name for name in rows.column_names if name != ROW]
        for name in (given.name, given.key):
            if name and name not in names:
                raise HoplineError(
                    f"engine.labels: {label} has no property '{name}'. {did_you_mean(name, names)}"
                )
        if given.key and pc.count_distinct(_texts(rows[given.key])).as_py() < len(rows):
            raise HoplineError(f"engine.labels: '{given.key}' can't be the key of {label}: it isn't unique.")
        profiles = {name: _profile(rows[name]) for name in names if _is_wordlike(rows[name])}
        chosen = {label: LabelSettings(name=given.name, key=given.key or primary_key)}
        namings[label] = naming_of(label, len(rows), profiles, chosen, hidden)
    return namings


def captions_of(tables: Tables, namings: Mapping[str, Naming]) -> dict[str, Caption]:
    def kind_of_name(rows: pa.Table) -> Kind | None:
        if NAME not in rows.column_names:
            return None
        return kind_of(next(iter(values_of(rows[NAME].drop_null()[:1])), ""))

    return {
        label: Caption(name or key, kind_of_name(tables.nodes[label].rows))
        for label, (name, key) in namings.items()
    }


def facts_of(tables: Tables, namings: Mapping[str, Naming]) -> Facts:
    nodes = {}
    for label, (rows, _) in tables.nodes.items():
        if len(rows):
            name, key = namings[label]
            keys = _texts(rows[key or ROW])
            names = pc.coalesce(_texts(rows[name]), keys) if name else keys
            properties = without_columns(rows, {ROW, *OWN_COLUMNS})
            nodes[label] = stack([with_column(with_column(properties, KEY, keys), NAME, names)])

    def keys_at(label: str, places: pa.ChunkedArray) -> pa.ChunkedArray:
        return nodes[label][KEY].take(pc.index_in(places, tables.nodes[label].rows[ROW]))

    edges = {
        triple: rows.drop_columns([SOURCE_ROW, TARGET_ROW])
        .append_column(FROM, keys_at(triple.source, rows[SOURCE_ROW]))
        .append_column(TO, keys_at(triple.target, rows[TARGET_ROW]))
        for triple, rows in tables.edges.items()
        if len(rows)
    }
    return Facts(nodes, unified(edges))


def _is_wordlike(values: pa.ChunkedArray) -> bool:
    return values.type in (pa.string(), pa.int64()) and bool(values.null_count < len(values))


def _profile(values: pa.ChunkedArray) -> Profile:
    longest = pc.max(pc.utf8_length(_texts(values))).as_py()
    return Profile(values.type == pa.string(), pc.count_distinct(values).as_py(), longest)


def _texts(values: pa.ChunkedArray) -> pa.ChunkedArray:
    if _is_wordlike(values):
        return values.cast(pa.string())
    return pa.chunked_array(
        [[None if each is None else str(to_json(each)) for each in values_of(values)]], pa.string()
    )
