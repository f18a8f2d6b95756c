"""Between merged rows and claims: one row for each thing that one source says.

Where sources disagree about a node, the one first loaded later wins. Edges with the same type and ends are
one edge if they come from different sources and disagree on nothing; otherwise they are parallel.
Where each source has the edge written is no disagreement.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hopline.core.batches import CLAIMS, FROM, KEY, NAME, ORIGIN_COLUMNS, SOURCE, TO, UNDECLARED
from hopline.core.columns import rows_of, stack, table_of
from hopline.core.values import decode, encode
from hopline.facts.fact_tables import (
    Facts,
    Subject,
    column_or_nulls,
    properties_in,
    with_column,
    without_columns,
)

_Row = dict[str, Any]
_Claims = dict[int, _Row]


def claims_of(merged: pa.Table) -> list[pa.Table]:
    """The claims behind a table of nodes or edges. Bare nodes have none."""
    single = column_or_nulls(merged, SOURCE, pa.int64())
    tables = [without_columns(merged.filter(single.is_valid()) if single.null_count else merged, [CLAIMS])]
    if CLAIMS in merged.column_names:
        identity = [name for name in (KEY, FROM, TO) if name in merged.column_names]
        shared = merged.select([*identity, CLAIMS]).filter(pc.is_valid(merged[CLAIMS]))
        rows = [
            {**{name: row[name] for name in identity}, **properties, SOURCE: number}
            for row in rows_of(shared)
            for number, properties in decode(row[CLAIMS])
        ]
        tables.append(table_of(rows))
    return [table for table in tables if len(table)]


def claims_by_source(facts: Facts) -> dict[int, Facts]:
    """What each source asserts, by its number. The tables have no `SOURCE`, and a node may have no `NAME`."""
    said: dict[int, dict[Subject, pa.Table]] = defaultdict(dict)
    for subject, table in facts.tables.items():
        for number, claims in _by_source(_with_given_names(table) if isinstance(subject, str) else table):
            said[number][subject] = claims
    return {number: Facts.of(tables) for number, tables in said.items()}


def former_names(facts: Facts) -> Facts:
    """`KEY` and `NAME` of each bare node that keeps the name which a source once gave it."""
    named: dict[Subject, pa.Table] = {}
    for label, table in facts.nodes.items():
        unclaimed = [column_or_nulls(table, name, pa.string()).is_null() for name in (SOURCE, CLAIMS)]
        bare = table.select([KEY, NAME]).filter(pc.and_(*unclaimed))
        named[label] = bare.filter(pc.not_equal(bare[NAME], bare[KEY]))
    return Facts.of(named)


def _with_given_names(nodes: pa.Table) -> pa.Table:
    """A name that only repeats the key was filled in by the merge."""
    return with_column(nodes, NAME, pc.if_else(pc.equal(nodes[NAME], nodes[KEY]), None, nodes[NAME]))


def _by_source(table: pa.Table) -> Iterator[tuple[int, pa.Table]]:
    if not (tables := claims_of(table)):
        return
    claims = stack(tables)
    if pc.min(claims[SOURCE]) != pc.max(claims[SOURCE]):
        claims = claims.sort_by(SOURCE)
    start = 0
    for run in pc.value_counts(claims[SOURCE]).to_pylist():
        yield run["values"], stack([claims.slice(start, run["counts"]).drop_columns(SOURCE)])
        start += run["counts"]


def merge_nodes(claims: Sequence[pa.Table]) -> pa.Table:
    """One row for each key."""
    table = stack(claims)
    if pc.count_distinct(table[KEY]).as_py() < len(table):
        table, repeated = _split(table, _group_counts(table, [KEY], ([], "count_all")))
        by_key: dict[str, _Claims] = defaultdict(lambda: defaultdict(dict))
        for row in rows_of(repeated):
            # A name that only repeats the key says nothing, and mustn't displace a real one.
            if row.get(NAME) == row[KEY]:
                del row[NAME]
            by_key[row[KEY]][row[SOURCE]].update(properties_in(row))
        table = stack([table, table_of([_merged({KEY: key}, said) for key, said in by_key.items()])])
    return with_column(table, NAME, pc.coalesce(column_or_nulls(table, NAME, pa.string()), table[KEY]))


def merge_edges(claims: Sequence[pa.Table]) -> pa.Table:
    table = stack(claims)
    if pc.min(table[SOURCE]) == pc.max(table[SOURCE]):
        return table
    table, shared = _split(table, _group_counts(table, [FROM, TO], (SOURCE, "count_distinct")))
    by_ends: dict[tuple[str, str], list[_Claims]] = defaultdict(list)
    for row in _in_a_fixed_order(rows_of(shared)):
        parallel = by_ends[row[FROM], row[TO]]
        number, properties = row[SOURCE], properties_in(row)
        same = next((said for said in parallel if number not in said and _agree(said, properties)), None)
        if same is None:
            parallel.append(same := {})
        same[number] = properties | {name: row[name] for name in ORIGIN_COLUMNS if name in row}
    merged = [
        _merged({FROM: ends[0], TO: ends[1]}, said) for ends, edges in by_ends.items() for said in edges
    ]
    return stack([table, table_of(merged)])


def _in_a_fixed_order(rows: list[_Row]) -> Iterator[_Row]:
    """So that the same claims always pair up the same way. Encoding is slow, so it only settles ties."""
    identity = itemgetter(SOURCE, FROM, TO)
    for _, group in groupby(sorted(rows, key=identity), key=identity):
        parallel = list(group)
        if len(parallel) > 1:
            parallel.sort(key=lambda row: (encode(properties_in(row)), encode(row)))
        yield from parallel


def _agree(said: _Claims, properties: _Row) -> bool:
    return all(
        same_value(other.get(name, value), value)
        for other in said.values()
        for name, value in properties.items()
    )


def same_value(one: Any, other: Any) -> bool:
    """Python takes True for 1, and NaN for unlike itself."""
    if isinstance(one, bool) != isinstance(other, bool):
        return False
    return bool(one == other) or encode(one) == encode(other)


def _merged(identity: _Row, said: _Claims) -> _Row:
    claims = sorted(said.items())
    row = dict(identity)
    declared = [properties for _, properties in claims if properties.get(UNDECLARED) is not True]
    for properties in declared or [properties for _, properties in claims]:
        row.update(properties_in(properties))
    if len(claims) > 1:
        return row | {CLAIMS: encode(claims)}
    [(number, properties)] = claims
    return row | properties | {SOURCE: number}


def _group_counts(table: pa.Table, keys: list[str], count: tuple[Any, str]) -> np.ndarray[Any, Any]:
    """For each row, the count over the rows that share its keys."""
    numbered = table.select([*keys, SOURCE]).append_column("row", pa.array(np.arange(len(table))))
    groups = numbered.group_by(keys, use_threads=False).aggregate([("row", "list"), count])
    rows = groups["row_list"].combine_chunks()
    counts = np.empty(len(table), np.int64)
    counts[rows.flatten().to_numpy()] = np.repeat(
        groups.columns[-1].to_numpy(), rows.value_lengths().to_numpy()
    )
    return counts


def _split(table: pa.Table, counts: np.ndarray[Any, Any]) -> tuple[pa.Table, pa.Table]:
    """The rows that stand alone, and the few that need merging one by one."""
    return table.filter(counts == 1), table.filter(counts > 1)
